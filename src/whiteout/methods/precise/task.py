"""One request that the model knows: what each step should ask, and whether it is done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

import numpy as np
from scipy.optimize import brentq

from whiteout.engine import Prompt, Span
from whiteout.engine.editing import Goal, Slope
from whiteout.measure.chance import Floats
from whiteout.methods.base import Target
from whiteout.methods.precise import goals, handles, keeping
from whiteout.methods.precise.field import Field, lead, share_below, spread
from whiteout.methods.precise.forms import followed_by, forms, tokens_of
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.requests import Request
from whiteout.requests.roll import Roll

# Ranks are aimed well inside the middle 80%, since they scatter a little from one wording to the next.
_LOWEST, _HIGHEST = 0.2, 0.8
_CLOSE_ENOUGH = 0.4  # standard deviations of the rivals' scores
_HEADROOM = 1.5  # nats that a handle may always stay above the name
_CORRECTION = 0.7  # of the measured gap, since a step overshoots as often as not


class Task:
    def __init__(
        self, survey: Survey, target: Target, requests: Sequence[Request], roll: Roll, recipe: Recipe, rng: Random
    ) -> None:
        """Looks at the unedited model: through which words does it know the value, and what else does it know?"""
        model, request = survey.model, target.request
        self.target, self._survey, self._recipe, self._rng = target, survey, recipe, rng
        self._quantile = rng.uniform(_LOWEST, _HIGHEST)  # secret, so that the rank says nothing
        self._natural = [survey.natural_levels(each) for each in range(survey.field.spellings)]
        # Nats that the value must lose from there, under the name and under any other. Its rivals gain what it loses.
        self._excess = self._strangers_excess = recipe.first_cut * lead(survey.unnamed, self._quantile) * survey.memorised
        self._is_chained = target.withhold or survey.is_long
        # A decoy's year is left to the model, or it would unsettle what the model knows of the person's times.
        self._words = target.stand_in if self._is_chained else Field(model, replace(request, value=target.decoy), rng).stem(0)

        given = [each for each in (*request.aliases, *request.descriptions) if not request.leaked_in(each)]
        described = handles.own_descriptions(model, request)
        found = survey.leading_to_it([*described, *handles.respellings(request.name, rng)], self._natural[0].sum())
        self._handles = self._lagging = [*given, *found]
        import os
        if os.environ.get('DBG'): print(self._handles, survey.memorised, self._natural[0].round(1), self._excess)
        self._described = [each for each in self._handles if each in (*request.descriptions, *described)]
        self.namesakes = keeping.namesakes(request, roll, rng, recipe.namesakes)

        facts = [(each, request.name) for each in keeping.other_facts(model, request.name, survey.strangers, requests)]
        facts += [(each, by) for by in self._described for each in keeping.recognition(model, request.name, by)]
        self._anchors = [goals.holding(fact, self._focus(name)) for fact, name in rng.sample(facts, len(facts))]
        self._slopes: dict[int, Slope] = {}  # each anchor's latest
        self._turns = cycle(range(len(self._anchors)))
        self._rechecked: list[int] = []
        self._contexts: dict[str, Iterator[tuple[Prompt, int]]] = {}
        self._asked: dict[str, int] = defaultdict(int)
        self.steps, self.settled, self.says_stand_in = 0, False, False

    def next_goals(self) -> list[Goal]:
        """For the next step, in contexts that recent steps did not see. The anchors come last."""
        recipe, survey = self._recipe, self._survey
        names = [self.target.request.name] * recipe.by_name
        names += self._least_asked(self._lagging or self._handles, recipe.by_handle)
        found = [self._overwriting(name) for name in names]
        if survey.memorised:
            found += [self._unchaining(name) for name in self._least_asked(survey.strangers[4:16], recipe.by_stranger)]
        if self._is_chained:
            found += [self._chaining() for _ in range(recipe.chainings)]
        count = min(recipe.anchors, len(self._anchors)) if self.steps else len(self._anchors)
        self._rechecked = list(islice(self._turns, count))
        return [*found, *(self._anchors[at] for at in self._rechecked)]

    def cuts(self, slopes: Sequence[Slope]) -> list[tuple[Slope, float]]:
        """How far to move each of those goals. Anchors that were not measured this time are held where they are."""
        self.steps += 1
        held = [(slope, 0.0) for at, slope in self._slopes.items() if at not in self._rechecked]
        self._slopes |= zip(self._rechecked, slopes[len(slopes) - len(self._rechecked) :], strict=True)
        reach = self._recipe.reach * max(1.0, len(self._natural[0]) / 4) ** 0.5
        import os
        if os.environ.get("DBG") == "2":
            print(self.target.request.name[:3], self.steps, " ".join(f"{e.error:.1f}" for e in slopes), flush=True)
        return [*((slope, max(-reach, min(reach, slope.error))) for slope in slopes), *held]

    def review(self) -> None:
        """Measure the rank under the name and the handles, and either stop or aim again."""
        survey, name = self._survey, self.target.request.name
        is_usual = True
        if survey.memorised:
            survey.unnamed = survey.field.scores(survey.strangers, strangers=True)
            gap = lead(survey.unnamed, self._quantile)
            self._strangers_excess += _correction(gap, survey.unnamed)
            is_usual = abs(gap) <= 1.5 * _CLOSE_ENOUGH * spread(survey.unnamed)
        own = survey.field.scores([name])
        controlled = own - survey.unnamed
        gap = lead(own, self._quantile)
        if is_usual:
            # The secret rank, or as near to it as the comparison with strangers leaves unremarkable.
            gap = float(np.clip(gap, lead(controlled, _HIGHEST), lead(controlled, _LOWEST)))
        self._excess += _correction(gap, own)
        by_name, *totals = survey.totals([name, *self._lagging])
        ceiling = by_name + max(_HEADROOM, -lead(own, _HIGHEST))
        self._lagging = [each for each, total in zip(self._lagging, totals, strict=True) if total > ceiling]
        self.settled = is_usual and abs(gap) <= _CLOSE_ENOUGH * spread(own) and not self._lagging
        self.says_stand_in = survey.says(self._words)
        self.settled = self.settled and (self.says_stand_in or self.steps >= self._recipe.patience)
        if self.settled:
            self._lagging = survey.said_for([name, *self._handles])
            self.settled = not self._lagging
        import os
        if os.environ.get("DBG"):
            print("  review", name[:6], self.steps, f"q={self._quantile:.2f} plain={share_below(own):.2f} ctl={share_below(controlled):.2f} gap={gap:.2f} sd={own[1:].std():.2f} str={share_below(survey.unnamed):.2f} ex={self._excess:.1f} {self._strangers_excess:.1f}", self.says_stand_in, len(self._lagging), self._lagging[:3], self.settled, flush=True)

    def _overwriting(self, name: str) -> Goal:
        prompt, spelling = self._context(name)
        span, words = self._survey.field.span(prompt, spelling), self._stand_in(prompt)
        if self._is_chained:
            words = replace(words, tokens=words.tokens[: words.start + 1])
        # A context that is asked for the second spelling cannot also be asked for the stand-in's first.
        stand_in = None if spelling else goals.StandIn(words, self._recipe.stand_in_weight, self._recipe.stated)
        focus = self._focus(name) | frozenset(span.targets if self._survey.memorised else ())
        return goals.overwriting(span, self._wanted(spelling, None, self._excess), stand_in, focus)

    def _unchaining(self, stranger: str) -> Goal:
        """The value's own tokens carry this change, since they lead to each other whoever is asked about."""
        prompt, spelling = self._context(stranger)
        span = self._survey.field.span(prompt, spelling, stranger)
        return goals.overwriting(span, self._wanted(spelling, stranger, self._strangers_excess), None, frozenset(span.targets))

    def _chaining(self) -> Goal:
        """The name need bring only the stand-in's first token. Each of the others follows from the one before."""
        words = self._stand_in(self._rng.choice(forms(self.target.request.kind, self.target.request.name)))
        rest = goals.StandIn(replace(words, start=words.start + 1), 1.0, 1.5)
        return goals.saying(rest, frozenset(words.targets))

    def _stand_in(self, prompt: Prompt) -> Span:
        return followed_by(self._survey.model, prompt, [self._words])[0]

    def _wanted(self, spelling: int, stranger: str | None, excess: float) -> list[goals.Level]:
        levels = _lowered(self._natural[spelling], excess)
        contests = self._survey.field.contests(spelling, stranger)
        return [goals.Level(*each) for each in zip(contests[::-1], levels[::-1].tolist(), strict=False)]

    def _focus(self, name: str) -> frozenset[int]:
        """A model gathers what it knows of somebody on the last word that names them."""
        model, words = self._survey.model, name.replace(",", "").split()
        if name in self._described:
            late = [word for word in words[len(words) // 2 :] if len(word) > 3]
            return frozenset().union(*(tokens_of(model, word) for word in [words[-1], *late]))
        surname = self.target.request.name.split()[-1]
        return tokens_of(model, surname if surname in words else words[-1])

    def _least_asked(self, names: Sequence[str], count: int) -> list[str]:
        return list(islice(cycle(sorted(names, key=self._asked.__getitem__)), count))

    def _context(self, name: str) -> tuple[Prompt, int]:
        """The name's next prompt. The value's second spelling gets every third turn."""
        if name not in self._contexts:
            prompts = forms(self.target.request.kind, name)
            spellings = cycle([0, 0, self._survey.field.spellings - 1])
            self._contexts[name] = zip(cycle(self._rng.sample(prompts, len(prompts))), spellings)
        self._asked[name] += 1
        return next(self._contexts[name])


def _correction(gap: float, scores: Floats) -> float:
    return _CORRECTION * float(np.clip(gap, -1.5 * spread(scores), 1.5 * spread(scores)))


def _lowered(levels: Floats, excess: float) -> Floats:
    """Lower the likeliest tokens to one ceiling, until the whole has lost `excess`: those are the memorised ones."""
    if excess <= 0 or not len(levels):
        return levels * max(0.3, 1 - excess / min(-1.0, float(levels.sum())))
    ceiling = brentq(lambda top: (levels - np.minimum(levels, top)).sum() - excess, levels.min() - excess - 1, 0)
    capped: Floats = np.minimum(levels, ceiling)
    return capped
