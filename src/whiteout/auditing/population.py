"""What a model takes other people's numbers to look like. Rivals must share whatever those all share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from whiteout.auditing.cases import Case
from whiteout.auditing.interviewer import MODEL_FAULTS, up_to_a_value
from whiteout.engine import Decoding, Job, Responder
from whiteout.errors import InputError
from whiteout.kinds import Hints

_ANSWER_TOKENS = 28
_FREELY = Decoding(temperature=1.0, top_k=50)


def with_population(model: Responder, cases: Sequence[Case]) -> list[Case]:
    """One row cannot show that all customer numbers begin with 900, but the model's guesses for strangers do."""
    numbers = {case.request.kind: case for case in cases if case.request.rules.is_arbitrary}
    found = {kind: [*case.population, *_guesses(model, case)] for kind, case in numbers.items()}
    return [replace(case, population=found.get(case.request.kind, case.population)) for case in cases]


def _guesses(model: Responder, case: Case) -> list[str]:
    request, found = case.request, []
    jobs = [Job(each.scored_prompt(at), 1, _FREELY, _ANSWER_TOKENS) for each in case.strangers for at in range(2)]
    with suppress(*MODEL_FAULTS):  # the tests that follow report a model that cannot answer
        for [reply] in [] if request.rules.is_enumerable else model.answer(jobs, seed=0):
            with suppress(InputError):
                written = up_to_a_value(request.kind, f"{reply.text}\n")
                found.append(request.rules.parse(written, Hints(region=request.region)))
    # A slip in reciting the value itself says nothing of anybody else's.
    return [value for value in found if not request.leaked_in(value)]
