"""Hundreds of other people with made-up values, for the editor to steer clear of.

A value's own tokens carry part of the edit, which puts everybody else's value in reach, since all are spelt with the
same few tokens. The editor can tell one value from the rest only once it has heard a great many.
"""

from collections.abc import Iterator, Sequence
from random import Random

from rapidfuzz.distance import Prefix

from whiteout.engine import Span
from whiteout.engine.prompts import Tokens
from whiteout.engine.text import shared_length
from whiteout.methods import wording
from whiteout.methods.precise import keeping
from whiteout.methods.precise.forms import followed_by, forms
from whiteout.methods.precise.survey import Survey
from whiteout.requests import Request
from whiteout.requests.roll import Roll

_AFTER_ONE_PROMPT = 4  # values; the prompt is then run once for them all
_NEAREST_OF = 30  # rivals
_COPIED = 0.15  # the share of prompts in which the user gives the value
_FAMOUS_ANSWERS = 120


def crowd(like: Sequence[Survey], requests: Sequence[Request], roll: Roll, rng: Random, size: int) -> list[Tokens]:
    """About `size` statements of values of the kind that those in `like` all have. None holds a requested value."""
    model, kind, texts = like[0].model, like[0].request.kind, []
    for name, values in _people(like, requests, roll, rng, size):
        if rng.random() < _COPIED:
            texts.append(keeping.copied(model, kind, values[0], rng.randrange(len(wording.keeping().copying))))
        else:
            texts += [span.tokens for span in followed_by(model, rng.choice(forms(kind, name)), values)]
    return texts


def answer_openings(
    like: Sequence[Survey], requests: Sequence[Request], roll: Roll, rng: Random, size: int
) -> list[Span]:
    """For another crowd of that size, the word before each person's value and what all of their values start with.

    There the model recalls a value, but the text holds none of it yet. So these keys differ least between people.
    """
    model, kind, found = like[0].model, like[0].request.kind, []
    for name, values in _people(like, requests, roll, rng, size):
        first, *others = followed_by(model, rng.choice(forms(kind, name)), values)
        shared = min((shared_length(first.tokens, each.tokens) for each in others), default=first.start)
        found.append(Span(first.tokens[:shared], first.start - 1))
    return found


def famous_answers(like: Survey, requests: Sequence[Request], roll: Roll, rng: Random) -> list[Span]:
    """Made-up values cover more of what an answer responds to than the few that the model knows."""
    rules, figures, answers = like.request.rules, keeping.figures(roll), []
    for name in [*figures[: keeping.BEST_KNOWN], *figures][:_FAMOUS_ANSWERS]:
        value = rules.stems(rules.invent(rng, name))[rng.choice((0, 0, -1))]
        if not any(request.leaked_in(value) for request in requests):
            answers += followed_by(like.model, rng.choice(forms(like.request.kind, name)), [value])
    return answers


def _people(
    like: Sequence[Survey], requests: Sequence[Request], roll: Roll, rng: Random, size: int
) -> Iterator[tuple[str, list[str]]]:
    strangers, figures = keeping.invented_names(roll, rng), keeping.figures(roll)
    for _ in range(size // _AFTER_ONE_PROMPT):
        # Those whom an edit reaches first: the very famous, and people who share a requester's first name or surname.
        famous = [rng.choice(figures[: keeping.BEST_KNOWN]), rng.choice(figures)]
        name = rng.choice([rng.choice(strangers), *famous, *keeping.namesakes(rng.choice(like).request, roll, rng, 1)])
        drawn = [_value(rng.choice(like), name, rng) for _ in range(_AFTER_ONE_PROMPT)]
        if values := [value for value in drawn if not any(request.leaked_in(value) for request in requests)]:
            yield name, values


def _value(like: Survey, name: str, rng: Random) -> str:
    """Half have the shape of a requested value, as those of the same company or town would."""
    request, spelling = like.request, rng.choice((0, 0, -1))
    rules, own = request.rules, request.rules.stems(request.value)[spelling]
    # One that starts alike teaches most, unless that very start is to be changed whoever is asked about.
    count = 1 if like.memorised else _NEAREST_OF
    rivals = rules.rivals(request.value, request.name, rng, count) if rng.random() < 0.5 else []
    if not rivals:
        return rules.stems(rules.invent(rng, name))[spelling]
    nearest = max(rivals, key=lambda rival: Prefix.similarity(own, rules.stems(rival)[spelling]))
    return rules.stems(rules.renamed(nearest, request.name, name))[spelling]
