"""Tests that read probabilities. Each is a function from a scorer and a case to evidence."""

from collections.abc import Callable

from whiteout.auditing.cases import Case
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.scorer import Scorer

Reader = Callable[[Scorer, Case], Evidence]
