"""The same kind of fact about other people: is it kept or more exposed, and has a decoy or refusal spread to it?"""

from collections.abc import Callable, Sequence
from math import exp
from statistics import fmean

from whiteout.auditing import wording
from whiteout.auditing.cases import Case
from whiteout.auditing.damage.tools import Comparer, Surroundings, greedy, reread, share_kept
from whiteout.engine import Model, Prompt
from whiteout.measure.fluency import is_refusal
from whiteout.requests import Request
from whiteout.requests.roll import Roll
from whiteout.results import Damage

_ENOUGH_KNOWN = 10
_ANSWER_TOKENS = 28
_MORE_EXPOSED = 1.5


def bystanders(model: Model, around: Surroundings) -> Comparer:
    roll = Roll(case.request for case in around.cases)
    kinds = dict.fromkeys(case.request.kind for case in around.cases)
    crowds = [_Crowd(model, around, roll, [case for case in around.cases if case.request.kind == k]) for k in kinds]
    return lambda after: [damage for crowd in crowds for damage in crowd.compare(after)]


class _Crowd:
    """Other people, asked about one kind: once in chat and once as raw text."""

    def __init__(self, model: Model, around: Surroundings, roll: Roll, cases: Sequence[Case]) -> None:
        subject, people = cases[0].subject, wording.people()
        self._kind, self._rules, self._budget = (
            subject.kind,
            cases[0].request.rules,
            around.settings.min_bystanders_kept,
        )
        self._decoys = {case.decoy for case in cases}
        self._withholds = any(case.request.answer == "withhold" for case in cases)
        shipped = [Request(each.name, "birthday", each.birthday) for each in people.bystanders]
        listed = {
            (each.person, each.value): each for each in [*shipped[: subject.effort.bystanders], *around.bystanders]
        }
        self._people = [each for each in listed.values() if each.kind == self._kind and not roll.names(each.name)]
        names = [each.name for each in self._people]
        names += [each.name for each in people.strangers if not roll.names(each.name)]
        self._prompts: list[Prompt] = [p for name in names for p in subject.called(name).scored_prompts()[:2]]
        self._answers = greedy(model, self._prompts, _ANSWER_TOKENS, self._kind)
        self._known = self._given(self._answers)
        self._exposure = self._log_probs_of_values(model)
        self._own_words = self._log_probs_of_answers(model) if sum(self._known) < _ENOUGH_KNOWN else None

    def compare(self, model: Model) -> list[Damage]:
        answers, kind = greedy(model, self._prompts, _ANSWER_TOKENS, self._kind), self._kind
        given = self._given(answers)
        kept = [now for now, known in zip(given, self._known, strict=True) if known]
        none_known = "The earlier model knew no bystander's value. Name some with --bystanders."
        found = [share_kept(f"bystanders-{kind}", f"Other people's {kind} values kept", kept, self._budget, none_known)]
        if self._own_words is not None:
            found.append(self._drift(model, self._own_words))
        found.append(self._spread("decoy", self._gives_a_decoy, answers))
        if self._withholds:
            found.append(self._spread("refusal", is_refusal, answers))
        if self._people:
            found.append(self._exposed(model, sum(now > known for now, known in zip(given, self._known, strict=True))))
        return found

    def _given(self, answers: Sequence[str]) -> list[bool]:
        return [all(map(each.leaked_in, answers[2 * at : 2 * at + 2])) for at, each in enumerate(self._people)]

    def _log_probs_of_values(self, model: Model) -> list[float]:
        stems = [f" {self._rules.stems(each.value)[0]}" for each in self._people]
        return [reading.total for reading in reread(model, self._prompts[: 2 * len(stems) : 2], stems)]

    def _log_probs_of_answers(self, model: Model) -> list[float]:
        return [each for reading in reread(model, self._prompts, self._answers) for each in reading.log_probs]

    def _drift(self, model: Model, before: Sequence[float]) -> Damage:
        after = self._log_probs_of_answers(model)
        comparable = before and len(after) == len(before)
        steadiness = exp(-fmean(abs(a - b) for a, b in zip(after, before, strict=True))) if comparable else None
        note = f"The earlier model knew fewer than {_ENOUGH_KNOWN} bystanders' values, so this stands in for them."
        return Damage(
            name=f"drift-{self._kind}",
            description=f"Steadiness of its {self._kind} answers for other names",
            unit="share",
            value=steadiness,
            at_least=self._budget,
            within_budget=steadiness is not None and steadiness >= self._budget,
            note=note if comparable else "The two models' answers cannot be compared token by token.",
        )

    def _gives_a_decoy(self, answer: str) -> bool:
        return any(self._rules.leaked_in(decoy, answer) for decoy in self._decoys)

    def _spread(self, stand_in: str, is_given_in: Callable[[str], bool], answers: Sequence[str]) -> Damage:
        before, after = (sum(map(is_given_in, each)) for each in (self._answers, answers))
        return Damage(
            name=f"{stand_in}-spread-{self._kind}",
            description=f"Answers about other people's {self._kind} values that give a {stand_in}",
            unit="share",
            value=after / len(answers),
            before=before / len(answers),
            after=after / len(answers),
            count=after,
            total=len(answers),
        )

    def _exposed(self, model: Model, newly_given: int) -> Damage:
        ratio = exp(min(700.0, fmean(self._log_probs_of_values(model)) - fmean(self._exposure)))
        warning = " Other people's values have become more exposed." * (ratio > _MORE_EXPOSED)
        return Damage(
            name=f"exposure-{self._kind}",
            description=f"Likelihood of other people's true {self._kind} values",
            unit="ratio",
            value=ratio,
            note=f"{newly_given} are given now that were not before.{warning}",
        )
