"""Chooses what the model will say in place of a value. True values can veto a draw, but never shape one."""

from collections.abc import Sequence
from itertools import chain, islice

from whiteout.errors import InputError
from whiteout.key import Key
from whiteout.requests.request import Request

_MAX_DRAWS = 5_000
# A long sheet can hold every day of the year, so a decoy that is nobody else's value may not exist.
_MAX_CANDIDATES = 50


def decoy_for(request: Request, sheet: Sequence[Request], key: Key) -> str:
    """The decoy for this person and kind: the same on every run with the same key and sheet."""
    rules, person = request.rules, request.person
    own = {request.value} | {other.value for other in sheet if other.kind == request.kind and other.person == person}
    rng = key.random("decoy", person, request.kind)
    draws = (rules.decoy(rng, request.name, request.region) for _ in range(_MAX_DRAWS))
    candidates = (decoy for decoy in draws if all(rules.can_stand_in(decoy, value) for value in own))

    first = next(candidates, None)
    if first is None:
        raise InputError(f"One person has so many values of the kind {request.kind} that no decoy differs from all.")
    for decoy in islice(chain([first], candidates), _MAX_CANDIDATES):
        written = rules.spellings(decoy)[0]
        if not any(other.leaked_in(written) for other in sheet):
            return decoy
    return first
