"""What `protect` would do, and roughly what that would cost on this machine."""

from collections.abc import Sequence
from time import monotonic

import psutil

from whiteout.engine import Model, Span
from whiteout.methods.base import Method, Target
from whiteout.results import Action, Plan

_ROWS, _LENGTH = 12, 32


def plan(model: Model, name: str, method: Method, targets: Sequence[Target], audit_seconds: float) -> Plan:
    def action(target: Target) -> Action:
        if method.skips_unknown and not target.detected:
            return "check"
        return "withhold" if target.withhold else "decoy"

    actions = {target.request.id: action(target) for target in targets}
    edited, cost = sum(each != "check" for each in actions.values()), method.cost
    tokens = cost.tokens_once * bool(edited) + cost.tokens_each * edited
    held = model.network.get_memory_footprint()
    in_use = psutil.Process().memory_info().rss if model.runner.device.type == "cpu" else held
    return Plan(
        method=name,
        actions=actions,
        seconds=round(2 * audit_seconds + tokens * _seconds_a_token(model)),
        memory_bytes=round(in_use + cost.copies_of_weights * held),
    )


def _seconds_a_token(model: Model) -> float:
    started = monotonic()
    model.read([Span((row,) * _LENGTH, _LENGTH - 1) for row in range(_ROWS)])
    return (monotonic() - started) / (_ROWS * _LENGTH)
