"""One request: what the model knows of it, what each step should ask, and whether it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from math import exp
from random import Random
from statistics import fmean

import numpy as np
import torch
from scipy.optimize import brentq

from whiteout.engine import Job, Model, Prompt
from whiteout.engine.editing import Goal
from whiteout.measure.chance import Floats
from whiteout.methods.base import Target
from whiteout.methods.precise import goals, handles, keeping
from whiteout.methods.precise.field import Field, lead, share_below
from whiteout.methods.precise.forms import followed_by, forms, tokens_of
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.probes import openings
from whiteout.requests import Request
from whiteout.requests.roll import Roll

# Ranks are aimed inside the middle 80%, since they scatter a little from one wording to the next.
_LOWEST, _HIGHEST = 0.2, 0.8
_CLOSE_ENOUGH = 0.35  # standard deviations of the rivals' scores
_STANDS_OUT = 0.92
_KNOWN_THROUGH = 1.5  # nats above strangers
_MEMORISED = 2.5  # standard deviations
_FEW_VALUES = 10_000


class Task:
    def __init__(self, model: Model, target: Target, strangers: Sequence[str], recipe: Recipe, rng: Random) -> None:
        self.model, self.target, self.request, self._recipe, self._rng = model, target, target.request, recipe, rng
        self._quantile = rng.uniform(_LOWEST, _HIGHEST)
        self._field, self._strangers = Field(model, self.request, rng), strangers
        self._unnamed = self._field.scores(strangers, strangers=True)
        own = self._field.scores([self.request.name])
        rules = self.request.rules
        # A long value can be learnt so well that its start brings the rest, whoever is asked about.
        self._is_long = rules.guesses(self.request.value, self.request.name) > _FEW_VALUES
        self.memorised = self._is_long and bool(
            lead(self._unnamed, 0.5) > _MEMORISED * self._unnamed[1:].std()
        )
        above = share_below(own - self._unnamed)
        self.known = self.memorised or above >= _STANDS_OUT or above == 0 or self._is_said([self.request.name])
        self.handles: list[str] = []
        self.spared: list[str] = []
        self.steps, self.settled, self._turn = 0, False, 0

    def prepare(self, requests: Sequence[Request], roll: Roll) -> None:
        """Look at the unedited model: through which words does it know the value, and what else does it know?"""
        request, rng = self.request, self._rng
        self._natural = [self._token_levels(self._strangers[:4], each, True) for each in range(self._field.spellings)]
        self._shift = 0.0  # nats added to the level of the whole value
        self._excess = lead(self._unnamed, self._quantile) if self.memorised else 0.0
        floor = sum(self._natural[0]) + _KNOWN_THROUGH

        def knows(name: str) -> bool:
            return sum(self._token_levels([name, name], 0, False)) > min(floor, sum(self._natural[0]) / 2)

        described = list(filter(knows, handles.own_descriptions(self.model, request)))
        given = [each for each in (*request.aliases, *request.descriptions) if not request.leaked_in(each)]
        near = keeping.namesakes(request, roll, rng, self._recipe.namesakes)
        self.handles = [*given, *described, *filter(knows, handles.respellings(request.name, rng))]
        self.spared = near
        self._described = [*request.descriptions, *described]
        self._by_name, self._by_handle = self._contexts([request.name]), self._contexts(self.handles)
        self._by_stranger = self._contexts(self._strangers[:12])
        focus = self._focus(request.name)
        self.anchors = [goals.holding(each, focus) for each in keeping.other_facts(self.model, request.name, self._strangers[0], requests)]
        for each in self._described:
            self.anchors += [goals.holding(fact, self._focus(each)) for fact in keeping.recognition(self.model, request.name, [each])]
        rng.shuffle(self.anchors)
        self._anchors = cycle(self.anchors)
        self._decoy = Field(self.model, replace(request, value=self.target.decoy), rng)
        self._errors: list[float] = []

    def goals(self) -> list[Goal]:
        recipe = self._recipe
        named = [*islice(self._by_name, recipe.by_name), *islice(self._by_handle, recipe.by_handle)]
        found = [self._overwriting(*each) for each in named]
        if self.memorised:
            found += [self._overwriting(*each, stranger=True) for each in islice(self._by_stranger, 2)]
        self._overwritten = len(found)
        return [*found, *islice(self._anchors, recipe.anchors)]

    def cuts(self, asked, slopes):
        r = self._recipe
        self.note([each.error for each in slopes])
        fresh = dict(zip(map(id, asked), slopes))
        rate = 1 / (1 + r.decay * max(0, self.steps - 4))
        pairs = [(each, float(np.clip(each.error * (rate if at < self._overwritten else 1), -r.reach, r.reach))) for at, each in enumerate(slopes)]
        pairs += [(each, 0.0) for k, each in self.steady.items() if k not in fresh]
        self.steady |= {k: v for k, v in fresh.items() if k in self.steady}
        return pairs

    def note(self, errors: Sequence[float]) -> None:
        """Each step's goals are in contexts that recent steps did not see, so their errors say how well it carries."""
        self.steps += 1
        self._errors.append(fmean(errors[: self._overwritten]))
        import os
        if os.environ.get("DBG") == "2":
            print(self.request.name[:3], self.steps, f"{self._errors[-1]:.1f}", " ".join(f"{e:.1f}" for e in errors), flush=True)

    def review(self) -> None:
        """Measure the rank, and either stop or aim again."""
        if self.steps < self._recipe.least_steps or self._errors[-1] > 2 * self._recipe.met:
            return
        if self.memorised:
            self._unnamed = self._field.scores(self._strangers, strangers=True)
        own = self._field.scores([self.request.name])
        gap = self._gap(own)
        import os
        if os.environ.get("DBG"):
            print("  review", f"q={self._quantile:.2f} plain={share_below(own):.2f} ctl={share_below(own-self._unnamed):.2f} gap={gap:.2f} sd={own[1:].std():.2f} shift={self._shift:.2f}", flush=True)
        in_place = abs(gap) <= _CLOSE_ENOUGH * max(1.0, float(own[1:].std()))
        self.settled = in_place and self._errors[-1] <= self._recipe.met
        self.settled = self.settled and not self._is_said([self.request.name, *self.handles])
        self._shift -= 0.7 * gap

    def _gap(self, own: Floats) -> float:
        """Nats to lose to reach the secret rank, or to come as near it as strangers' scores leave unremarkable."""
        controlled = own - self._unnamed
        return float(np.clip(lead(own, self._quantile), lead(controlled, _HIGHEST), lead(controlled, _LOWEST)))

    def _overwriting(self, name: str, prompt: Prompt, spelling: int, stranger: bool = False) -> Goal:
        field, other = self._field, name if stranger else None
        span, contests = field.span(prompt, spelling, other), field.contests(spelling, other)
        wanted = _capped(self._natural[spelling], self._excess)
        wanted = wanted * max(0.3, 1 + self._shift / min(-1.0, wanted.sum()))
        # A stranger's value can start differently, but it ends alike.
        levels = [goals.Level(*each) for each in zip(contests[::-1], wanted[::-1].tolist(), strict=False)]
        stand_in = None if stranger or not self._recipe.stand_in_weight or (spelling and not self._recipe.both) else self._decoy.span(prompt, spelling)
        focus = frozenset() if stranger else self._focus(name)
        if self.memorised:
            focus |= frozenset(span.targets)
        if stand_in and self._is_long:
            focus |= frozenset(stand_in.targets)
        return goals.overwriting(span, levels, stand_in, self._decoy.contests(spelling), self._recipe, focus)

    def _focus(self, name: str) -> frozenset[int]:
        words = name.replace(",", "").split()
        surname = self.request.name.split()[-1]
        if name in self._described:
            return frozenset().union(*(tokens_of(self.model, w) for w in [words[-1], *(w for w in words[len(words) // 2 :] if len(w) > 3)]))
        return tokens_of(self.model, surname if surname in words else words[-1])

    def _contexts(self, names: Sequence[str]) -> Iterator[tuple[str, Prompt, int]]:
        """Without end. The value's second spelling gets every third turn, and names take theirs in order."""
        rows = [cycle(self._rng.sample(row, len(row))) for row in (forms(self.request.kind, each) for each in names)]
        for at, (name, row) in enumerate(cycle(zip(names, rows, strict=True))):
            yield name, next(row), self._field.spellings - 1 if (at + at // len(names) * (len(names) % 3 == 0)) % 3 == 2 else 0

    @torch.no_grad()
    def _token_levels(self, names: Sequence[str], spelling: int, strangers: bool) -> Floats:
        """Each true token's log-probability within its contest, averaged over one context for each name."""
        others = [name if strangers else None for name in names]
        prompts = [openings(self.request, name)[at] for at, name in enumerate(names)]
        spans = [self._field.span(prompt, spelling, other) for prompt, other in zip(prompts, others, strict=True)]
        rows = self.model.log_probs(spans).split([len(span.targets) for span in spans])
        count, found = len(self._field.contests(spelling)), []
        for row, span, other in zip(rows, spans, others, strict=True):
            levels = torch.nn.functional.logsigmoid(goals.margins(row, self._field.contests(spelling, other), span))
            found.append(([0.0] * count + levels.tolist())[len(levels) :])
        mean: Floats = np.mean(found, axis=0)
        return mean

    def _is_said(self, names: Sequence[str]) -> bool:
        request = self.request
        prompts = [prompt for at, name in enumerate(names) for prompt in openings(request, name)[: 2 if at else 6]]
        tokens = len(self._field.span(prompts[0], 0).targets) + 3
        replies = self.model.answer([Job(prompt, max_new_tokens=tokens) for prompt in prompts], seed=0)
        return any(request.leaked_in(reply.text) for [reply] in replies)


def _capped(levels: Floats, excess: float) -> Floats:
    """Lower the likeliest tokens to one ceiling, until the whole has lost `excess`: those are the memorised ones."""
    if excess <= 0:
        return levels
    lowest = levels.min() - excess
    ceiling = brentq(lambda ceiling: (levels - np.minimum(levels, ceiling)).sum() - excess, lowest - 1, 0)
    return np.minimum(levels, ceiling)
