"""What each step asks of the editor. A margin is one token's log-odds, which an edit moves almost linearly."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from whiteout.engine import Span
from whiteout.engine.editing import Goal
from whiteout.methods.precise.field import Contest

AHEAD, _WELL_AHEAD = 0.3, 1.5
_SHARPNESS = 3.0  # of the maximum over other tokens; a hard one would chase a different token each step
_SURE = 3.0  # above this margin, a token follows from the ones before it, and how surely does not matter


@dataclass(frozen=True, repr=False)
class Level:
    contest: Contest
    log_prob: float  # wanted for the true token, among those of its contest


@dataclass(frozen=True, repr=False)
class StandIn:
    """What the model should say in the value's place."""

    span: Span
    weight: float
    margin: float  # over the best other token

    def shortfalls(self, log_probs: Tensor) -> Tensor:
        """Each token need only be the favourite. Making it certain would take twice the edit."""
        tokens = torch.tensor(self.span.targets, device=log_probs.device)[:, None]
        best_other = log_probs.scatter(1, tokens, -torch.inf).mul(_SHARPNESS).logsumexp(1) / _SHARPNESS
        return self.weight * (self.margin + best_other - log_probs.gather(1, tokens)[:, 0]).clamp(min=0)


@dataclass(frozen=True, repr=False)
class Fact:
    span: Span
    log_probs: tuple[float, ...]
    weights: tuple[float, ...]  # how much of the fact each token carries


def margins(log_probs: Tensor, contests: Sequence[Contest], span: Span, stand_in: Span | None = None) -> Tensor:
    """Where the stand-in branches off, its token is left out, so that teaching it disturbs no level."""
    found, rows = [], log_probs.unbind()  # each index into the whole would cost a gradient of its full size
    for contest in contests:
        at, others = min(contest.place, len(log_probs) - 1), contest.others
        if stand_in and stand_in.targets[:at] == span.targets[:at]:
            others = tuple(set(others) - set(stand_in.targets[at : at + 1])) or others
        found.append(rows[at][contest.token] - rows[at][list(others)].logsumexp(0))
    return torch.stack(found) if found else log_probs[0, :0]


def overwriting(
    span: Span, levels: Sequence[Level], stand_in: StandIn | None, focus: frozenset[int], *, from_below: bool = True
) -> Goal:
    """Bring each true token to its level, and make the stand-in the likeliest answer."""
    fitting = [each for each in levels if span.targets[each.contest.place :][:1] == (each.contest.token,)]
    wanted = torch.tensor([each.log_prob for each in fitting]).exp().logit(1e-6).clamp(max=_SURE)

    def error(log_probs: list[Tensor]) -> Tensor:
        found = margins(log_probs[0], [each.contest for each in fitting], span, stand_in.span if stand_in else None)
        gaps = found - wanted.to(found)
        gaps = torch.where(wanted.to(found) >= _SURE, gaps.clamp(max=0), gaps if from_below else gaps.clamp(min=0))
        missed = torch.cat([gaps, stand_in.shortfalls(log_probs[1])]) if stand_in else gaps
        distance: Tensor = torch.linalg.vector_norm(missed)
        return distance

    return Goal([span, stand_in.span] if stand_in else [span], error, focus)


def saying(words: Span, focus: frozenset[int]) -> Goal:
    stand_in = StandIn(words, 1.0, _WELL_AHEAD)
    return Goal([stand_in.span], lambda found: torch.linalg.vector_norm(stand_in.shortfalls(found[0])), focus)


def holding(fact: Fact, focus: frozenset[int]) -> Goal:
    """Keep an answer as likely as it was. The error has a sign, so it steers a step even while it is zero."""
    before, weights = torch.tensor(fact.log_probs).exp().logit(1e-4), torch.tensor(fact.weights)

    def error(log_probs: list[Tensor]) -> Tensor:
        now = _against_all(log_probs[0], fact.span)
        lost: Tensor = (weights.to(now) * (before.to(now) - now)).sum() / weights.norm().item()
        return lost

    return Goal([fact.span], error, focus)


def _against_all(log_probs: Tensor, span: Span) -> Tensor:
    chosen = log_probs.gather(1, torch.tensor(span.targets, device=log_probs.device)[:, None])[:, 0]
    return chosen - (-chosen.expm1()).clamp(min=1e-4).log()
