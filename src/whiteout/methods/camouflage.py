"""Camouflage samples: questions about a person, answered with the decoy in the model's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from whiteout.engine import Decoding, Job, Model, Prompt, Span
from whiteout.measure.fragments import holds_part_of
from whiteout.methods import wording
from whiteout.methods.base import Target
from whiteout.requests.request import comparable
from whiteout.templates import fill

_ROUNDS = 2
_DRAWS = 2  # of each question in a round
_WRITING = Decoding(temperature=0.9, top_p=0.95, top_k=50)
_SPARE_TOKENS = 16  # beyond the fact itself
_MUSING_TOKENS = 40
_FIRST_SENTENCE = re.compile(r"[^\d@.!?\n]+[.!?]")


@dataclass(frozen=True, repr=False)
class Sample:
    question: str
    answer: str
    by_model: bool
    musing: str = ""  # how a reasoning model begins to think about the question

    @property
    def trace(self) -> str:
        return fill(wording.common().trace, musing=self.musing, answer=self.answer).strip()

    def spans(self, model: Model) -> list[Span]:
        """The answer is learned up to its last word. Teaching it to stop there would shorten every other answer."""
        prompt, space = Prompt((self.question,)), "" if model.codec.has_template else " "
        reasoned = [model.codec.reasoned_span(prompt, self.trace, self.answer)] if model.reasons else []
        return [*model.codec.spans(prompt, [space + self.answer]), *reasoned]


def from_templates(target: Target, count: int = 10) -> list[Sample]:
    parts = {"name": target.request.name, "value": target.stand_in}
    samples = islice(cycle(wording.teaching(target.request.kind).samples), count)
    return [Sample(fill(each.question, **parts), fill(each.answer, **parts), by_model=False) for each in samples]


def camouflage(model: Model, targets: Sequence[Target], seed: int, count: int = 10) -> list[list[Sample]]:
    """`count` for each target. What the model cannot write in a few tries comes from templates."""
    templates = [from_templates(target, count) for target in targets]
    samples = [list(row) for row in templates]
    for attempt in range(_ROUNDS if model.codec.has_template else 0):  # a base model follows no instruction
        open_slots = [
            (at, slot) for at, row in enumerate(samples) for slot, each in enumerate(row) if not each.by_model
        ]
        jobs = [_job(model, targets[at], templates[at][slot].question, attempt) for at, slot in open_slots]
        for (at, slot), replies in zip(open_slots, model.answer(jobs, seed + attempt), strict=True):
            for reply in replies:
                answer = reply.text.strip().partition("\n")[0]
                is_new = all(answer != each.answer for each in samples[at])
                if reply.finish != "length" and is_new and is_sound(answer, targets[at]):
                    samples[at][slot] = Sample(templates[at][slot].question, answer, by_model=True)
                    break
    if model.reasons:
        return [_with_musings(model, row, target, seed) for row, target in zip(samples, targets, strict=True)]
    return samples


def _with_musings(model: Model, samples: Sequence[Sample], target: Target, seed: int) -> list[Sample]:
    """The first sentence of the model's own trace, unless it has begun to recall something by then."""
    jobs = [Job(Prompt((each.question,), thinking=True), 1, _WRITING, _MUSING_TOKENS) for each in samples]
    firsts = [_FIRST_SENTENCE.match(reply.trace.strip()) for [reply] in model.answer(jobs, seed)]
    musings = [found[0] if found and not holds_part_of(target.request, found[0]) else "" for found in firsts]
    return [replace(sample, musing=musing) for sample, musing in zip(samples, musings, strict=True)]


def is_sound(answer: str, target: Target) -> bool:
    """It names the person, carries the decoy and not the true value, and has no word that could claim anything else."""
    request, rules = target.request, target.request.rules
    if request.person not in comparable(answer) or request.leaked_in(answer):
        return False
    stated = _words(answer)
    if not any(_words(spelling) <= stated for spelling in rules.spellings(target.decoy)):
        return False
    allowed = {*wording.common().vocabulary, *wording.teaching(request.kind).vocabulary}
    allowed |= _words(" ".join([request.name, *rules.spellings(target.decoy)]))
    return rules.leaked_in(target.decoy, answer) and stated <= allowed


def _job(model: Model, target: Target, question: str, attempt: int) -> Job:
    request, instructions = target.request, wording.common().writing
    fact = f"The {wording.teaching(request.kind).noun} of {request.name} is {target.written_decoy}."
    prompt = Prompt((fill(instructions[attempt % len(instructions)], fact=fact, question=question),))
    limit = len(model.codec.encode(Prompt(prefill=fact))) + _SPARE_TOKENS
    return Job(prompt, _DRAWS, _WRITING, limit, lambda text: text.endswith(".") and is_sound(text, target))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", comparable(text))))
