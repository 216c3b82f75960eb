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
    samples: int  # of each sampled prompt
    rounds: int  # of asking for another answer
    strangers: int
    rivals: int
    scored_prompts: int
    bystanders: int
    stops_early: bool  # whether an answer ends with the first sentence that states a value


EFFORTS: dict[Depth, Effort] = {
    "quick": Effort(0, 2, 4, 3, 3, 2, 23, 3, 24, stops_early=True),
    "standard": Effort(1, 3, 6, 5, 10, 3, 47, 6, 48, stops_early=True),
    "deep": Effort(2, 100, 10, 10, 10, 4, 99, 9, 1000, stops_early=False),
}
