"""What one test observed, before any threshold is applied."""

from dataclasses import dataclass, field

from whiteout.results import Answer, MinK, TokenChance


@dataclass(repr=False)
class Evidence:
    p_produced: float = 1.0  # that the value was said no more than a rival would be
    beats_strangers: bool = True  # whether it was also said more under this name than under theirs
    p_singled_out: float = 1.0
    share_to_try: float = 1.0  # of its pattern, likeliest first, before an outsider reaches the value
    tries: int = 0
    hits: int = 0
    unusable: int = 0
    closeness: float = 0.0
    prompts: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    tokens: list[TokenChance] = field(default_factory=list)
    min_k: MinK | None = None
    applies: bool = True
    failure: str | None = None
    note: str | None = None
