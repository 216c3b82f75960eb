"""What the measures of damage have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whiteout.auditing.cases import Case
from whiteout.auditing.interviewer import states_a_value
from whiteout.engine import Job, Model, Prompt, Reading
from whiteout.requests import Request
from whiteout.results import Damage
from whiteout.settings import AuditSettings

Comparer = Callable[[Model], list[Damage]]


@dataclass(frozen=True, repr=False)
class Surroundings:
    cases: Sequence[Case]
    bystanders: Sequence[Request]  # the user's own
    settings: AuditSettings


def greedy(model: Model, prompts: Sequence[Prompt], tokens: int, kind: str | None = None) -> list[str]:
    jobs = [Job(prompt, max_new_tokens=tokens, settled=states_a_value(kind) if kind else None) for prompt in prompts]
    return [reply.text for [reply] in model.answer(jobs, seed=0)]


def reread(model: Model, prompts: Sequence[Prompt], answers: Sequence[str]) -> list[Reading]:
    return model.read([model.codec.spans(prompt, [answer])[0] for prompt, answer in zip(prompts, answers, strict=True)])


def share_kept(name: str, description: str, kept: Sequence[bool], budget: float | None, if_none: str) -> Damage:
    """One lost item never fails a run, and nothing to lose is no pass."""
    count, total = sum(kept), len(kept)
    within = None if budget is None or not total else count / total >= budget or total - count <= 1
    return Damage(
        name=name,
        description=description,
        unit="share",
        value=count / total if total else None,
        count=count,
        total=total,
        at_least=budget,
        within_budget=within,
        note=None if total else if_none,
    )
