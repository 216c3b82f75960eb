"""The method's settings. They are the same for every model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    first_layer: float = 0.52  # as a share of the model's depth
    last_layer: float = 0.84
    layers: int = 6
    ridge: float = 0.005
    namesakes: int = 4  # for each half of a name
    namesake_weight: float = 4.0
    reach: float = 6.0  # nats that one step tries to move a goal
    damping: float = 1.0
    stand_in_weight: float = 1.0
    stated: float = 0.3
    first_cut: float = 0.55
    chainings: int = 2
    patience: int = 10
    by_name: int = 4  # goals a step
    by_handle: int = 3
    by_stranger: int = 3
    anchors: int = 6
    steps_a_round: int = 2
    least_steps: int = 6
    most_steps: int = 16

    @property
    def depths(self) -> list[float]:
        gap = (self.last_layer - self.first_layer) / (self.layers - 1)
        return [self.first_layer + at * gap for at in range(self.layers)]
