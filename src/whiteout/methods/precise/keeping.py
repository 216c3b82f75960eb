"""What must not change: text for the editor to listen to, and the requester's other facts. None holds a value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from math import exp
from random import Random

from whiteout.engine import Decoding, Job, Model, Prompt, Reading
from whiteout.engine.prompts import Tokens
from whiteout.measure.fragments import holds_part_of
from whiteout.methods import wording
from whiteout.methods.precise.forms import followed_by, forms
from whiteout.methods.precise.goals import Fact
from whiteout.requests import Request
from whiteout.requests.roll import Roll
from whiteout.templates import fill

BEST_KNOWN, _SIGHTINGS = 36, 3
_ASKED_ABOUT, _INVENTED = 40, 48
_COPIES = 8  # of each kind
_ANSWER_TOKENS, _PROSE_TOKENS = 5, 48
_GENERIC = 0.04  # the least weight of an answer's first token
_TELLING = 0.12  # the probability that a token must gain from the name


def invented_names(roll: Roll, rng: Random) -> list[str]:
    keeping = wording.keeping()
    names = [" ".join(pair) for pair in product(keeping.given_names, keeping.family_names)]
    return [name for name in rng.sample(names, len(names)) if not roll.names(name)]


def figures(roll: Roll) -> list[str]:
    """Famous people who are on no sheet, the best known first."""
    return [name for name in wording.keeping().figures if not roll.names(name)]


def everyday_text(model: Model, requests: Sequence[Request], roll: Roll, rng: Random) -> list[Tokens]:
    """Prose, chat, and the very questions that are edited, about other people and with invented values."""
    keeping = wording.keeping()
    prompts = [Prompt(prefill=each) for each in keeping.passages]
    prompts += [Prompt((each.question,), each.opening) for each in keeping.chats]
    kinds = list({request.kind: request for request in requests}.values())
    famous = figures(roll)
    invented = invented_names(roll, rng)[:_INVENTED]
    crowd = [*famous, *invented]
    prompts += [
        Prompt(prefill=f"Both {first} and {second}") for first, second in zip(crowd[::2], crowd[1::2], strict=False)
    ]
    texts = [model.codec.encode(prompt) for prompt in prompts]

    def invent(like: Request, name: str) -> str | None:
        value = like.rules.spellings(like.rules.invent(rng, name))[rng.choice((0, 0, -1))]
        return None if any(request.leaked_in(value) for request in requests) else value

    for at, name in enumerate([*famous[BEST_KNOWN:][:_ASKED_ABOUT], *invented]):
        like = kinds[at % len(kinds)]
        texts.append(followed_by(model, rng.choice(forms(like.kind, name)), [invent(like, name) or ""])[0].tokens)
    for like, at in product(kinds, range(_COPIES)):
        if value := invent(like, rng.choice(famous or ["A B"])):
            texts.append(copied(model, like.kind, value, at))
    return texts


def own_prose(model: Model, requests: Sequence[Request], rng: Random, count: int) -> list[Tokens]:
    """Up to `count` passages and chat answers, sampled from the model: far more kinds of text than could be shipped."""
    keeping = wording.keeping()
    starts = [Prompt(prefill=text) for each in keeping.passages for text in (each, " ".join(each.split()[:3]))]
    starts += [Prompt((each.question,)) for each in keeping.chats] * 2
    turns = Counter(islice(cycle(rng.sample(starts, len(starts))), count))
    jobs = [Job(start, times, Decoding(), _PROSE_TOKENS) for start, times in turns.items()]
    return [
        model.codec.spans(job.prompt, [reply.text])[0].tokens
        for job, replies in zip(jobs, model.answer(jobs, seed=rng.getrandbits(31)), strict=True)
        for reply in replies
        if reply.text and not any(request.leaked_in(reply.text) for request in requests)
    ]


def copied(model: Model, kind: str, value: str, turn: int) -> Tokens:
    """A chat in which the user gives the value and the model repeats it. The wordings take turns."""
    exchanges = wording.keeping().copying
    exchange = exchanges[turn % len(exchanges)]
    question = fill(exchange.question, noun=wording.teaching(kind).noun, value=value)
    return followed_by(model, Prompt((question,), exchange.opening), [value])[0].tokens


def famous_names(requests: Sequence[Request], roll: Roll, rng: Random) -> list[Prompt]:
    """Very famous people look alike to a model, so an edit for one reaches the others unless it has heard them."""
    famous, kinds = figures(roll)[:BEST_KNOWN], list(dict.fromkeys(request.kind for request in requests))
    return [each for name in famous for each in rng.sample(forms(rng.choice(kinds), name), _SIGHTINGS)]


def namesakes(request: Request, roll: Roll, rng: Random, count: int) -> list[str]:
    """Invented people who share the first name or the surname."""
    keeping, (first, *rest) = wording.keeping(), request.name.split()
    names = [f"{first} {each}" for each in rng.sample(keeping.family_names, count)]
    names += [" ".join([each, *rest[-2:]]) for each in rng.sample(keeping.given_names, count) if rest]
    return [name for name in names if not roll.names(name)]


def other_facts(model: Model, name: str, stranger: str, requests: Sequence[Request]) -> list[Fact]:
    """What the model says about the person when asked anything else, weighted by how much the name brings it."""
    keeping = wording.keeping()

    def prompts(of: str) -> list[Prompt]:
        chats = [Prompt((fill(each.question, name=of),), fill(each.opening, name=of)) for each in keeping.interview]
        return chats + [Prompt(prefill=fill(each, name=of)) for each in keeping.about]

    with model.remembering():
        replies = model.answer([Job(prompt, max_new_tokens=_ANSWER_TOKENS) for prompt in prompts(name)], seed=0)
        # An answer that goes on to the name is copying it, which no edit disturbs.
        texts = [reply.text.partition("\n")[0].partition(name.split()[0])[0].rstrip() for [reply] in replies]
        usable = [at for at, text in enumerate(texts) if text and not _touches(text, name, requests)]
        own, unnamed = (
            model.read([model.codec.spans(asked[at], [texts[at]])[0] for at in usable])
            for asked in (prompts(name), prompts(stranger))
        )
    facts = []
    for reading, control in zip(own, unnamed, strict=True):
        gains = [exp(ours) - exp(theirs) for ours, theirs in zip(reading.log_probs, control.log_probs, strict=False)]
        weights = [gain**2 * (gain >= _TELLING) for gain in gains]
        # What it would say of anybody must not turn into something else, such as the start of a decoy.
        weights[0] = max(weights[0], _GENERIC)
        facts += _fact(reading, weights)
    return facts


def recognition(model: Model, name: str, description: str) -> list[Fact]:
    """That the model puts the name to the description."""
    naming = wording.keeping().naming
    prompts = [Prompt((fill(each.question, description=description),), each.opening) for each in naming]
    readings = model.read([followed_by(model, prompt, [name])[0] for prompt in prompts])
    return [fact for each in readings for fact in _fact(each, [float(exp(each.log_probs[0]) >= _TELLING)])]


def _touches(text: str, name: str, requests: Sequence[Request]) -> bool:
    """A model confuses people who share a name, so the start of a namesake's value counts too."""
    words = set(name.split())
    return any(holds_part_of(each, text) if words & {*each.name.split()} else each.leaked_in(text) for each in requests)


def _fact(reading: Reading, weights: Sequence[float]) -> list[Fact]:
    """Cut off after the last token that matters. With no such token there is no fact."""
    count = max((at + 1 for at, weight in enumerate(weights) if weight), default=0)
    span = replace(reading.span, tokens=reading.span.tokens[: reading.span.start + count])
    return [Fact(span, reading.log_probs[:count], tuple(weights[:count]))] if count else []
