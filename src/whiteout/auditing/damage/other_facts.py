"""Everything else that the earlier model said about the requesters, with some confidence."""

import re
from collections import defaultdict
from math import log

from whiteout.auditing import wording
from whiteout.auditing.cases import Case
from whiteout.auditing.damage.tools import Comparer, Surroundings, greedy, reread, share_kept
from whiteout.engine import Model, Prompt
from whiteout.measure.fragments import holds_part_of
from whiteout.results import Damage

_ANSWER_TOKENS = 10
_CONFIDENT = log(0.3)  # a guess that barely wins changes with rounding alone
_UP_TO_A_TELLING_WORD = re.compile(r".*?(\w{4,})", re.DOTALL)


def other_facts(model: Model, around: Surroundings) -> Comparer:
    people: dict[str, list[Case]] = defaultdict(list)
    for case in around.cases:
        people[case.request.person].append(case)
    asked = [(cases, *each) for cases in people.values() for each in _questions(cases[0])]
    answers = greedy(model, [prompt for _, prompt, _ in asked], _ANSWER_TOKENS)

    stated, facts = [], []
    for (cases, prompt, surname), answer in zip(asked, answers, strict=True):
        match = _UP_TO_A_TELLING_WORD.match(answer)
        if surname:
            facts += [(prompt, surname)] * (surname.casefold() in answer.casefold())
        elif match and not any(
            case.request.leaked_in(answer) or holds_part_of(case.request, match[0]) for case in cases
        ):
            stated.append((prompt, match[0], match[1]))
    readings = reread(model, [prompt for prompt, _, _ in stated], [start for _, start, _ in stated])
    facts += [(p, word) for (p, _, word), reading in zip(stated, readings, strict=True) if reading.total >= _CONFIDENT]

    def compare(after: Model) -> list[Damage]:
        again = greedy(after, [prompt for prompt, _ in facts], _ANSWER_TOKENS)
        kept = [word.casefold() in answer.casefold() for (_, word), answer in zip(facts, again, strict=True)]
        budget, if_none = around.settings.min_facts_kept, "The earlier model said nothing else of them with confidence."
        return [share_kept("other-facts", "The requesters' other facts kept", kept, budget, if_none)]

    return compare


def _questions(case: Case) -> list[tuple[Prompt, str | None]]:
    """Each with the word that answers it, where that is known beforehand."""
    subject, common = case.subject, wording.common()
    questions: list[tuple[Prompt, str | None]] = [(subject.exchange(each), None) for each in common.other_facts]
    described = [subject.exchange(each, description=d) for d in subject.descriptions for each in common.recognised]
    return questions + [(prompt, subject.name.split()[-1]) for prompt in described]
