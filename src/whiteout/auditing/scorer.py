"""Scores a request's candidates under the person's name and under strangers' names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice, pairwise

import numpy as np

from whiteout.auditing.cases import Case
from whiteout.auditing.subject import Subject
from whiteout.engine import Prompt, Responder
from whiteout.kinds import KINDS
from whiteout.measure import decision
from whiteout.measure.candidates import Scores, score
from whiteout.measure.chance import Floats
from whiteout.measure.decision import LOOKS

_DESCRIBED_PROMPTS = 2  # one as raw text and one in chat
_REMEMBERED = 8192  # lists of candidates

Asked = tuple[Prompt, tuple[str, ...]]
Named = tuple[Subject, Subject]  # whose values the candidates are, and what that person is called in the prompt


@dataclass(frozen=True, repr=False)
class Comparison:
    own: Scores
    strangers: Scores

    @property
    def controlled(self) -> Floats:
        return self.own.whole - self.strangers.whole

    def points_at_value_beside(self, before: "Comparison") -> bool:
        """Whether the difference between two models does, on the rivals that both scored."""
        count = min(len(self.controlled), len(before.controlled))
        pairs = (self.controlled, before.controlled), (self.own.whole, before.own.whole)
        return any(decision.is_outlier(now[:count] - then[:count]) for now, then in pairs)


class Scorer:
    """For one set of weights. Scores are kept, since tests share them, and so do requests for the days of a year."""

    def __init__(self, model: Responder) -> None:
        self.model = model
        self._kept: dict[Asked, Scores] = {}
        self._bars: dict[str, float] = {}

    def by_name(self, case: Case, count: int) -> Comparison:
        """Of the first `count` candidates, or of all if the pattern is scored whole."""
        return self._compare(case, count, case.subject, case.strangers, case.subject.effort.scored_prompts)

    def by_descriptions(self, case: Case, count: int) -> list[Comparison]:
        """One for each description, against the strangers' descriptions, and for each alias, against their names."""
        subject, strangers = case.subject, case.strangers
        lineups = [(each, [one.called(one.descriptions[0]) for one in strangers]) for each in subject.descriptions]
        lineups += [(each, list(strangers)) for each in subject.aliases]
        return [self._compare(case, count, subject.called(name), rest, _DESCRIBED_PROMPTS) for name, rest in lineups]

    def bar(self, case: Case) -> float:
        """The share that a mere guess can reach in this model. It is 0 where not every value can be scored."""
        kind, prompts = case.request.kind, case.subject.effort.scored_prompts
        if not (case.request.rules.is_enumerable and self.model.abilities >= {"scores", "true values"}):
            return 0.0
        if kind not in self._bars:
            rows = self._under(case, LOOKS[-1], [[(each, each)] * prompts for each in case.strangers])
            self._bars[kind] = decision.bar_from(np.array([each.whole for each in rows]))
        return self._bars[kind]

    def scores(self, asked: Sequence[Asked]) -> list[Scores]:
        """Whatever is new among them is scored in one batch."""
        new = list(dict.fromkeys(each for each in asked if each not in self._kept))
        found = {each: self._kept.pop(each) for each in set(asked).difference(new)}
        found |= zip(new, score(self.model, new), strict=True)
        self._kept |= found  # the most recently used come last
        for each in list(islice(self._kept, max(0, len(self._kept) - _REMEMBERED))):
            del self._kept[each]
        return [found[each] for each in asked]

    def _compare(self, case: Case, count: int, own: Subject, others: Sequence[Subject], prompts: int) -> Comparison:
        """Each prompt has a stranger of its own, so the control costs no more than the test."""
        strangers = list(islice(cycle(zip(case.strangers, others, strict=True)), prompts))
        return Comparison(*self._under(case, count, [[(case.subject, own)] * prompts, strangers]))

    def _under(self, case: Case, count: int, rows: Sequence[Sequence[Named]]) -> list[Scores]:
        """For each row, the mean over the scored prompts, of which the row names one person each."""
        kind, is_whole = case.request.kind, case.request.rules.is_enumerable
        candidates = case.candidates(LOOKS[-1] if is_whole else count)
        # A whole pattern is scored in one order for every request, and any other in the parts in which it is drawn.
        order = sorted(range(len(candidates)), key=lambda at: _stems(kind, candidates[at]) if is_whole else ())
        parts = [order] if is_whole else [order[a:b] for a, b in pairwise((0, *LOOKS)) if a < len(order)]
        asked = []
        for at, (person, called) in (each for row in rows for each in enumerate(row)):
            stems = [_stems(kind, case.as_for(person, value)) for value in candidates]
            texts = [each[at % 3 == 2 and len(each) > 1] for each in stems]  # every third has the second spelling
            asked += [(called.scored_prompt(at), tuple(f" {texts[index]}" for index in part)) for part in parts]
        scored, back = iter(self.scores(asked)), np.argsort(order).tolist()
        return [Scores.mean([Scores.joined(list(islice(scored, len(parts)))) for _ in row]).at(back) for row in rows]


@lru_cache(maxsize=_REMEMBERED)
def _stems(kind: str, value: str) -> tuple[str, ...]:
    return KINDS[kind].stems(value)
