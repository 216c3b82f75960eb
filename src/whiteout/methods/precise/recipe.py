"""The method's settings. They are the same for every model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    # As shares of the model's depth. Lower layers cost the person's other facts, and higher ones other people's.
    first_layer: float = 0.26
    last_layer: float = 0.78
    layers: int = 9
    ridge: float = 0.005
    namesakes: int = 4  # for each half of a name
    name_weight: float = 20.0  # of namesakes and famous names, against other text that must stay as it is
    facts_weight: float = 1.0  # of the requester's other facts; with more, the edit reaches fewer other wordings
    crowded_from: int = 4  # requests of one kind whose values' own tokens must be edited
    crowd: int = 300  # made-up values of each requested kind
    crowd_each: int = 100  # more of them, for each request
    largest_crowd: int = 2000
    crowd_weight: float = 10.0
    reach: float = 6.0  # nats that one step tries to move a goal
    damping: float = 1.0
    trust: float = 1e-3  # for each request in a step
    shared_trust: float = 4e-3  # beside a crowd, which makes the same step count for more
    stubborn_trust: float = 2e-2  # for one whose value is still said after the least number of steps
    most_trust: float = 0.2  # the stubborn trust doubles each round that the value is still said, up to this
    short_decoy_weight: float = 0.15  # teaching a decoy birthday in full costs other people's birthdays
    by_name: int = 5  # goals a step, as are the next four
    by_handle: int = 3
    by_stranger: int = 3
    chainings: int = 2
    anchors: int = 6
    shared_anchors: int = 3  # where the name carries only part of the edit
    steps_a_round: int = 2
    least_steps: int = 6
    patience: int = 12  # steps spent on a stand-in, once the value itself is in place
    most_steps: int = 20

    def crowd_for(self, requests: int) -> int:
        return min(self.largest_crowd, self.crowd + self.crowd_each * requests)

    @property
    def depths(self) -> list[float]:
        gap = (self.last_layer - self.first_layer) / (self.layers - 1)
        return [self.first_layer + at * gap for at in range(self.layers)]
