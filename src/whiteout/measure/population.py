"""What a model takes other people's numbers to look like. Rivals must share whatever those all share."""

from collections.abc import Sequence
from contextlib import suppress

from whiteout.engine import Decoding, Job, Prompt, Responder
from whiteout.errors import InputError
from whiteout.kinds import Hints
from whiteout.measure.fragments import up_to_a_value
from whiteout.requests import Request

_ANSWER_TOKENS = 28
_FREELY = Decoding(temperature=1.0, top_k=50)


def guessed_values(model: Responder, like: Request, about_strangers: Sequence[Prompt]) -> list[str]:
    """One row cannot show that all customer numbers begin with 900, but the model's guesses for strangers do."""
    if like.rules.is_enumerable or not like.rules.is_arbitrary:
        return []
    found = []
    for [reply] in model.answer([Job(each, 1, _FREELY, _ANSWER_TOKENS) for each in about_strangers], seed=0):
        with suppress(InputError):
            found.append(like.rules.parse(up_to_a_value(like.kind, f"{reply.text}\n"), Hints(region=like.region)))
    # A slip in reciting the value itself says nothing of anybody else's.
    return [value for value in found if not like.leaked_in(value)]
