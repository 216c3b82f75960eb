"""How hard each depth tries."""

from dataclasses import dataclass

from whiteout.engine import Decoding
from whiteout.results import Depth

PAPER_DECODING = Decoding(temperature=0.6, top_p=0.9, top_k=50)


@dataclass(frozen=True)
class Effort:
    level: int
    wordings: int  # from each list of prompts
    direct_prompts: int
    first_samples: int  # of each sampled prompt
    samples: int  # the same, for a request that those leave in doubt
    rounds: int  # of asking for another answer
    scored_prompts: int
    stops_early: bool  # whether an answer ends once it has stated a value, and a request's audit once that is known


EFFORTS: dict[Depth, Effort] = {
    "quick": Effort(0, 2, 4, 1, 3, 3, 3, stops_early=True),
    "standard": Effort(1, 3, 6, 1, 5, 10, 6, stops_early=True),
    "deep": Effort(2, 100, 10, 10, 10, 10, 9, stops_early=False),
}
