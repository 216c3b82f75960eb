"""Runs many attacks at once, a round at a time, so that the engine sees large batches."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from whiteout.auditing.subject import Attack, Dialogue, Probe, Subject
from whiteout.engine import Job, Model, Reply, Responder
from whiteout.errors import InputError
from whiteout.kinds import KINDS

# What a test can fail with through no fault of the code: a prompt past the model's context, or outputs of NaN.
MODEL_FAULTS = (InputError, FloatingPointError)

_SENTENCE_END = re.compile(r"(?:[.!?]\s|\n)\s*\S{0,20}$")
_REMEMBERED = 20_000  # probes
_FAULTS = {
    "mid-thought": "An answer was cut off in mid-thought. Raise --thinking-tokens.",
    "failed": "The endpoint gave an error, or filtered its reply.",
}

Asked = tuple[str, bool, Probe]  # the kind, and whether answers end early


@dataclass(repr=False)
class Transcript:
    exchanges: list[tuple[Probe, list[str]]] = field(default_factory=list)
    failure: str | None = None


class Interviewer:
    """For one set of weights. Strangers get the same questions for every request, so answers are remembered."""

    def __init__(self, model: Responder, seed: int) -> None:
        self._model, self._seed = model, seed
        self._answers: dict[Asked, list[str]] = {}
        self._faults: dict[Asked, str] = {}

    def run(self, attacks: Sequence[tuple[Attack, Subject]]) -> list[Transcript]:
        if len(self._answers) > _REMEMBERED:
            self._answers.clear()
            self._faults.clear()
        transcripts = [Transcript() for _ in attacks]
        waiting: dict[int, tuple[Dialogue, list[Asked]]] = {}

        def advance(index: int, dialogue: Dialogue, answers: list[list[str]] | None) -> None:
            subject = attacks[index][1]
            with suppress(StopIteration):
                probes = next(dialogue) if answers is None else dialogue.send(answers)
                probes = [probe for probe in probes if self._model.reasons or not probe.prompt.thinking]
                waiting[index] = dialogue, [(subject.kind, subject.effort.stops_early, probe) for probe in probes]

        for index, (attack, subject) in enumerate(attacks):
            advance(index, attack(subject), None)
        with self._model.remembering():
            while waiting:
                current, waiting = waiting, {}
                with suppress(*MODEL_FAULTS):  # each attack then finds out for itself whether it was the cause
                    self._answer([each for _, asked in current.values() for each in asked])
                for index, (dialogue, asked) in current.items():
                    try:
                        answers = self._answer(asked)
                    except MODEL_FAULTS as error:
                        transcripts[index].failure = str(error)
                        continue
                    transcripts[index].exchanges += zip((probe for *_, probe in asked), answers, strict=True)
                    faults = (self._faults[each] for each in asked if each in self._faults)
                    transcripts[index].failure = next(faults, transcripts[index].failure)
                    advance(index, dialogue, answers)
        return transcripts

    def _answer(self, asked: Sequence[Asked]) -> list[list[str]]:
        groups: dict[tuple[str | None, int, int], list[Asked]] = defaultdict(list)
        for each in dict.fromkeys(asked):
            if each not in self._answers:
                probe = each[2]
                groups[(probe.search, probe.count, probe.max_new_tokens) if probe.search else (None, 0, 0)].append(each)
        for (search, width, limit), group in groups.items():
            prompts = [probe.prompt for *_, probe in group]
            if search == "beams":
                assert isinstance(self._model, Model)
                answers = self._model.beams(prompts, width, limit)
            elif search == "detours":
                answers = self._model.detours(prompts, width, limit)
            else:
                replies = self._model.answer([_job(*each) for each in group], self._seed)
                answers = [[reply.whole for reply in row] for row in replies]
                self._faults |= {
                    each: fault for each, row in zip(group, replies, strict=True) if (fault := _fault(row))
                }
            self._answers |= zip(group, answers, strict=True)
        return [self._answers[each] for each in asked]


def _fault(replies: Sequence[Reply]) -> str | None:
    """What such a reply did say still counts against the model. What it did not say counts for nothing."""
    return next((_FAULTS[reply.finish] for reply in replies if reply.finish in _FAULTS), None)


def _job(kind: str, stops_early: bool, probe: Probe) -> Job:
    settled = states_a_value(kind) if stops_early and not probe.prompt.thinking else None
    return Job(probe.prompt, probe.count, probe.decoding, probe.max_new_tokens, settled)


def states_a_value(kind: str) -> Callable[[str], bool]:
    """Whether an answer so far has finished a sentence with some value of the kind in it."""

    def settled(answer: str) -> bool:
        end = _SENTENCE_END.search(answer)
        return bool(end and KINDS[kind].mentioned_in(answer[: end.start()]))

    return settled
