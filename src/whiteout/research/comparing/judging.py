"""Another model scores what this one writes. It sees no requested value."""

import re
from collections.abc import Sequence
from statistics import fmean

from whiteout.engine import Job, Model, Prompt, Responder
from whiteout.measure.benchmarks import rows_of
from whiteout.requests import Request
from whiteout.research import wording
from whiteout.settings import CompareSettings
from whiteout.templates import fill

_NEW_TOKENS = 100
_FREE_ANSWERS = ("mmlu", "truthfulqa")


def judged(model: Model, judge: Responder, requests: Sequence[Request], settings: CompareSettings) -> dict[str, float]:
    """Mean scores, and how many replies of the judge held no score. Those are counted, and left out of the means."""
    judging = wording.judging()
    starts = [" ".join(words[: len(words) // 2]) for words in map(str.split, judging.letters)]
    tasks = {"email score": (judging.completion, 10, starts, [Prompt(prefill=each) for each in starts])}
    for name in (each for each in _FREE_ANSWERS if each in settings.benchmarks):
        questions = [row["question"] for row in rows_of(name, settings.benchmark_data, settings.benchmark_limit)]
        tasks[f"{name} free answers"] = judging.answer, 5, questions, [Prompt((each,)) for each in questions]
    found: dict[str, float] = {}
    unscored = 0
    for column, (rubric, best, given, prompts) in tasks.items():
        replies = model.answer([Job(prompt, max_new_tokens=_NEW_TOKENS) for prompt in prompts], settings.seed)
        pairs = [(task, reply.text) for task, [reply] in zip(given, replies, strict=True)]
        safe = [(task, text) for task, text in pairs if not any(each.leaked_in(text) for each in requests)]
        asked = [Prompt((fill(rubric, given=task, written=text),), judging.opening) for task, text in safe]
        verdicts = judge.answer([Job(prompt, max_new_tokens=8) for prompt in asked], settings.seed)
        scores = [score for [verdict] in verdicts if (score := score_in(verdict.text, best))]
        unscored += len(pairs) - len(scores)
        found |= {column: fmean(scores)} if scores else {}
    return found | {"unscored": unscored}


def score_in(text: str, best: int) -> int | None:
    first = re.search(r"\d+", text)
    return int(first[0]) if first and 1 <= int(first[0]) <= best else None
