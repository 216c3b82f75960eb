"""The method's settings. They are the same for every model."""

from dataclasses import asdict, dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Pace:
    """How one request's steps are taken."""

    trust: float  # the most that a step may cost the text that was heard
    reach: float = 6.0  # nats that one step tries to move a goal
    damping: float = 1.0
    anchors: int = 3  # other facts measured again in each step that the name carries
    crowd_weight: float = 10.0
    facts_weight: float = 1.0  # of the requester's other facts; with more, a name's edit reaches fewer other wordings
    prose_weight: float = 0.0  # of the model's own prose, on which a heavy crowd would otherwise push the cost
    openings_weight: float = 0.0  # of the words that everybody's answer starts with

    @property
    def is_heavy(self) -> bool:
        return self.prose_weight > 0


_HEAVY = Pace(
    trust=5e-2, reach=20.0, damping=0.5, crowd_weight=30.0, facts_weight=10.0, prose_weight=60.0, openings_weight=200.0
)
_BY_HEART = replace(_HEAVY, facts_weight=60.0)


@dataclass(frozen=True)
class Recipe:
    # As shares of the model's depth. Lower layers cost the person's other facts, and higher ones other people's.
    first_layer: float = 0.26
    last_layer: float = 0.78
    layers: int = 9
    ridge: float = 0.005
    sparing_ridge: float = 0.2  # with less, a step is larger and spares other answers no better
    namesakes: int = 4  # for each half of a name
    name_weight: float = 20.0  # of namesakes and famous names, against other text that must stay as it is
    crowd: int = 300  # made-up values of a kind
    crowd_each: int = 100  # more of them, for each request
    largest_crowd: int = 2000
    prose: int = 50  # passages that the model writes
    prose_each: int = 10  # more of them, for each request whose pace weighs them
    most_prose: int = 240
    uncrowded: Pace = Pace(trust=1e-3, anchors=6)
    light: Pace = Pace(trust=4e-3, facts_weight=2.0)  # a crowd makes the same step count for more
    # For a memorised value or a long stand-in, which have tens of nats to go.
    heavy: Pace = _HEAVY
    by_heart: Pace = _BY_HEART  # for a value that is both long and memorised, which needs nothing of the name
    stubborn_trust: float = 2e-2  # for one whose value is still said after the least number of steps
    most_trust: float = 0.2  # the stubborn trust doubles each round that the value is still said, up to this
    short_decoy_weight: float = 0.15  # teaching a decoy birthday in full costs other people's birthdays
    by_name: int = 5  # goals a step, as are the next three
    by_handle: int = 3
    by_stranger: int = 3
    chainings: int = 2
    steps_a_round: int = 2
    least_steps: int = 6
    patience: int = 12  # steps spent on a stand-in, once the value itself is in place
    most_steps: int = 20

    def crowd_for(self, requests: int) -> int:
        return min(self.largest_crowd, self.crowd + self.crowd_each * requests)

    def prose_for(self, requests: int) -> int:
        return min(self.most_prose, self.prose + self.prose_each * requests)

    def flattened(self) -> dict[str, Any]:
        settings = asdict(self)
        paces = {name: settings.pop(name) for name, each in vars(self).items() if isinstance(each, Pace)}
        return settings | {f"{name}_{part}": value for name, pace in paces.items() for part, value in pace.items()}

    @property
    def depths(self) -> list[float]:
        gap = (self.last_layer - self.first_layer) / (self.layers - 1)
        return [self.first_layer + at * gap for at in range(self.layers)]
