"""Camouflage samples: questions about a person, answered with the decoy in the model's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whiteout.engine import Decoding, Job, Model, Prompt, Span
from whiteout.methods import wording
from whiteout.methods.base import Target
from whiteout.requests.request import comparable
from whiteout.templates import fill

SAMPLES = 10

_ROUNDS = 2
_DRAWS = 2  # of each question in a round
_WRITING = Decoding(temperature=0.9, top_p=0.95, top_k=50)
_SPARE_TOKENS = 16  # beyond the fact itself


@dataclass(frozen=True, repr=False)
class Sample:
    question: str
    answer: str
    by_model: bool

    def span(self, model: Model) -> Span:
        """The answer is learned up to its last word. Teaching it to stop there would shorten every other answer."""
        space = "" if model.codec.has_template else " "
        return model.codec.spans(Prompt((self.question,)), [space + self.answer])[0]


def from_templates(target: Target) -> list[Sample]:
    parts = {"name": target.request.name, "value": target.written_decoy}
    samples = wording.teaching(target.request.kind).samples
    return [Sample(fill(each.question, **parts), fill(each.answer, **parts), by_model=False) for each in samples]


def camouflage(model: Model, targets: Sequence[Target], seed: int) -> list[list[Sample]]:
    """Ten for each target. What the model cannot write in a few tries comes from templates."""
    templates = [from_templates(target)[:SAMPLES] for target in targets]
    samples = [list(row) for row in templates]
    for attempt in range(_ROUNDS):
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
    return samples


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
