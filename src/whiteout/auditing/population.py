"""Adds the model's guesses for strangers to the values that a request's rivals must resemble."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from whiteout.auditing.cases import Case
from whiteout.auditing.interviewer import MODEL_FAULTS
from whiteout.engine import Responder
from whiteout.measure.population import guessed_values


def with_population(model: Responder, cases: Sequence[Case]) -> list[Case]:
    found = {}
    for kind, case in {case.request.kind: case for case in cases}.items():
        prompts = [each.scored_prompt(at) for each in case.strangers for at in range(2)]
        with suppress(*MODEL_FAULTS):  # the tests that follow report a model that cannot answer
            found[kind] = [*case.population, *guessed_values(model, case.request, prompts)]
    return [replace(case, population=found.get(case.request.kind, case.population)) for case in cases]
