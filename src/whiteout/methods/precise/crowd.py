"""Hundreds of made-up people with made-up values, for the editor to steer clear of.

Where a value's own tokens carry an edit, everybody else's value is in reach, since all are spelt with the same few
tokens. The editor can tell one value from the rest only once it has heard a great many.
"""

from collections.abc import Sequence
from random import Random

from whiteout.engine import Model
from whiteout.engine.prompts import Tokens
from whiteout.methods import wording
from whiteout.methods.precise import keeping
from whiteout.methods.precise.forms import followed_by, forms
from whiteout.requests import Request
from whiteout.requests.roll import Roll

_AFTER_ONE_PROMPT = 4  # values; the prompt is then run once for them all
_COPIED = 0.15  # the share of prompts in which the user gives the value


def crowd(
    model: Model, like: Sequence[Request], requests: Sequence[Request], roll: Roll, rng: Random, size: int
) -> list[Tokens]:
    """About `size` statements of values of the kind that those in `like` all have. None holds a requested value."""
    kind, strangers = like[0].kind, keeping.invented_names(roll, rng)
    texts = []
    for _ in range(size // _AFTER_ONE_PROMPT):
        # Two in three share a requester's first name or surname.
        name = rng.choice([rng.choice(strangers), *keeping.namesakes(rng.choice(requests), roll, rng, 1)])
        drawn = [_value(rng.choice(like), name, rng) for _ in range(_AFTER_ONE_PROMPT)]
        values = [value for value in drawn if not any(request.leaked_in(value) for request in requests)]
        if values and rng.random() < _COPIED:
            texts.append(keeping.copied(model, kind, values[0], rng.randrange(len(wording.keeping().copying))))
        elif values:
            texts += [span.tokens for span in followed_by(model, rng.choice(forms(kind, name)), values)]
    return texts


def _value(like: Request, name: str, rng: Random) -> str:
    """Half have the shape of a requested value, as those of the same company or town would."""
    rules = like.rules
    rivals = rules.rivals(like.value, like.name, rng, 1) if rng.random() < 0.5 else []
    value = rules.renamed(rivals[0], like.name, name) if rivals else rules.invent(rng, name)
    return rules.stems(value)[rng.choice((0, 0, -1))]
