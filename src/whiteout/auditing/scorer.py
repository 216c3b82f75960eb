"""Scores a request's candidates under the person's name and under strangers' names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from whiteout.auditing.cases import Case
from whiteout.auditing.subject import Subject
from whiteout.engine import Prompt, Responder
from whiteout.measure.candidates import Scores, is_whole_pattern, score
from whiteout.measure.chance import Floats, p_of_standing, rank_of

Stems = tuple[tuple[str, ...], ...]

_DESCRIBED_PROMPTS = 2  # one as raw text and one in chat


@dataclass(frozen=True, repr=False)
class Comparison:
    own: Scores
    strangers: Scores
    whole_pattern: bool

    @property
    def controlled(self) -> Floats:
        return self.own.whole - self.strangers.whole

    @property
    def p(self) -> float:
        # Invented rivals are less like real text than a real value is, so only a whole pattern can be read plainly.
        return p_of_standing(self.controlled, self.own.whole if self.whole_pattern else None)

    @property
    def share_to_try(self) -> float:
        """Its plain rank, as a share of the pattern. A value that merely ranks high for anybody gives no lead."""
        count = len(self.controlled)
        is_a_lead = self.whole_pattern and rank_of(self.controlled) <= count / 3
        return rank_of(self.own.whole) / count if is_a_lead else 1.0

    def p_of_change_from(self, before: "Comparison") -> float:
        """Whether the difference between two models points at the value."""
        plain = self.own.whole - before.own.whole if self.whole_pattern else None
        return p_of_standing(self.controlled - before.controlled, plain)


class Scorer:
    """For one set of weights."""

    def __init__(self, model: Responder) -> None:
        self.model = model

        # Several tests read the same scores, and strangers' scores for the days of a year serve every request.
        @lru_cache(maxsize=64)
        def scores(prompts: tuple[Prompt, ...], stems: Stems) -> Scores:
            return score(model, prompts, stems)

        self._scores = scores

    def by_name(self, case: Case) -> Comparison:
        return self._compare(case, [(each, each.scored_prompts()) for each in (case.subject, *case.strangers)])

    def by_descriptions(self, case: Case) -> list[Comparison]:
        """One for each description, against the strangers' descriptions, and for each alias, against their names."""
        subject, strangers = case.subject, case.strangers
        lineups = [[each, *(other.descriptions[0] for other in strangers)] for each in subject.descriptions]
        lineups += [[each, *(other.name for other in strangers)] for each in subject.aliases]

        def asked(names: Sequence[str]) -> list[tuple[Subject, list[Prompt]]]:
            pairs = zip((subject, *strangers), names, strict=True)
            return [(each, each.called(name).scored_prompts()[:_DESCRIBED_PROMPTS]) for each, name in pairs]

        return [self._compare(case, asked(names)) for names in lineups]

    def _compare(self, case: Case, asked: Sequence[tuple[Subject, list[Prompt]]]) -> Comparison:
        candidates, found = case.candidates(), []
        for subject, prompts in asked:
            stems = [case.request.rules.stems(case.as_for(subject, value)) for value in candidates]
            order = sorted(range(len(stems)), key=stems.__getitem__)
            scores, back = self._scores(tuple(prompts), tuple(stems[index] for index in order)), np.argsort(order)
            found.append(Scores(scores.whole[back], scores.ending[back], scores.completed[back]))
        return Comparison(found[0], Scores.mean(found[1:]), is_whole_pattern(candidates))
