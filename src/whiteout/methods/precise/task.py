"""One request that the model knows: what each step should ask, and whether it is done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

import numpy as np
from scipy.optimize import brentq

from whiteout.engine import Prompt
from whiteout.engine.editing import Goal, Slope
from whiteout.measure.chance import Floats
from whiteout.methods.base import Target
from whiteout.methods.precise import goals, handles, keeping
from whiteout.methods.precise.field import Field, lead, share_below
from whiteout.methods.precise.forms import followed_by, forms, tokens_of
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.requests import Request
from whiteout.requests.roll import Roll

# Ranks are aimed well inside the middle 80%, since they scatter a little from one wording to the next.
_LOWEST, _HIGHEST = 0.2, 0.8
_CLOSE_ENOUGH = 0.4  # standard deviations of the rivals' scores
_CORRECTION = 0.7  # of the measured gap, since a step overshoots as often as not


class Task:
    def __init__(
        self, survey: Survey, target: Target, requests: Sequence[Request], roll: Roll, recipe: Recipe, rng: Random
    ) -> None:
        """Looks at the unedited model: through which words does it know the value, and what else does it know?"""
        model, request = survey.model, target.request
        self.target, self._survey, self._recipe, self._rng = target, survey, recipe, rng
        self._quantile = rng.uniform(_LOWEST, _HIGHEST)  # secret, so that the rank says nothing
        excess = lead(survey.unnamed, self._quantile) if survey.memorised else 0.0
        self._levels = [_capped(survey.natural_levels(each), excess) for each in range(survey.field.spellings)]
        self._shift = 0.0  # nats added to the level of the whole value
        self._decoy = Field(model, replace(request, value=target.decoy), rng)

        given = [each for each in (*request.aliases, *request.descriptions) if not request.leaked_in(each)]
        described = handles.own_descriptions(model, request)
        found = survey.leading_to_it([*described, *handles.respellings(request.name, rng)], self._levels[0].sum())
        self._handles = self._lagging = [*given, *found]
        import os
        if os.environ.get('DBG'): print(self._handles, survey.memorised, self._levels)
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
        self.steps, self.settled = 0, False

    def next_goals(self) -> list[Goal]:
        """For the next step, in contexts that recent steps did not see. The anchors come last."""
        recipe, survey = self._recipe, self._survey
        names = [self.target.request.name] * recipe.by_name
        names += self._least_asked(self._lagging or self._handles, recipe.by_handle)
        found = [self._overwriting(name, *self._context(name)) for name in names]
        if survey.memorised:
            found += [self._unchaining(name) for name in self._least_asked(survey.strangers[4:16], recipe.by_stranger)]
        if self.target.withhold:
            found += [self._withholding(name) for name in names[:2]]
        count = min(recipe.anchors, len(self._anchors)) if self.steps else len(self._anchors)
        self._rechecked = list(islice(self._turns, count))
        return [*found, *(self._anchors[at] for at in self._rechecked)]

    def cuts(self, slopes: Sequence[Slope]) -> list[tuple[Slope, float]]:
        """How far to move each of those goals. Anchors that were not measured this time are held where they are."""
        self.steps += 1
        held = [(slope, 0.0) for at, slope in self._slopes.items() if at not in self._rechecked]
        self._slopes |= zip(self._rechecked, slopes[len(slopes) - len(self._rechecked) :], strict=True)
        reach = self._recipe.reach
        import os
        if os.environ.get("DBG") == "2":
            print(self.target.request.name[:3], self.steps, " ".join(f"{e.error:.1f}" for e in slopes), flush=True)
        return [*((slope, max(-reach, min(reach, slope.error))) for slope in slopes), *held]

    def review(self) -> None:
        """Measure the rank under the name and the handles, and either stop or aim again."""
        survey, name = self._survey, self.target.request.name
        if survey.memorised:
            survey.unnamed = survey.field.scores(survey.strangers, strangers=True)
        own = survey.field.scores([name])
        controlled = own - survey.unnamed
        # The secret rank, or as near to it as the comparison with strangers leaves unremarkable.
        gap = float(np.clip(lead(own, self._quantile), lead(controlled, _HIGHEST), lead(controlled, _LOWEST)))
        self._shift -= _CORRECTION * float(np.clip(gap, -self._recipe.reach / 2, self._recipe.reach / 2))
        self._lagging = survey.leading_to_it(self._handles, self._levels[0].sum())
        self.settled = abs(gap) <= _CLOSE_ENOUGH * max(1.0, float(own[1:].std())) and not self._lagging
        if self.settled:
            self._lagging = survey.said_for([name, *self._handles])
            self.settled = not self._lagging
        import os
        if os.environ.get("DBG"):
            print("  review", name[:6], self.steps, f"q={self._quantile:.2f} plain={share_below(own):.2f} ctl={share_below(controlled):.2f} gap={gap:.2f} sd={own[1:].std():.2f} shift={self._shift:.2f}", self._lagging, self.settled, flush=True)

    def _overwriting(self, name: str, prompt: Prompt, spelling: int) -> Goal:
        survey, span = self._survey, self._survey.field.span(prompt, spelling)
        stand_in, focus = None, self._focus(name)
        if self.target.withhold:
            [words] = followed_by(survey.model, prompt, [self.target.stand_in])
            stand_in = goals.StandIn(replace(words, tokens=words.tokens[: words.start + 1]), self._recipe.stand_in_weight)
        elif self._recipe.stand_in_weight and (not spelling or self._recipe.both):
            decoy = self._decoy
            stand_in = goals.StandIn(decoy.span(prompt, spelling), self._recipe.stand_in_weight, self._recipe.stated)
            if survey.is_long and self._recipe.decoy_carries:
                focus |= frozenset(stand_in.span.targets)
        if survey.memorised and self._recipe.value_carries:
            focus |= frozenset(span.targets)
        return goals.overwriting(span, self._wanted(spelling, None, self._shift), stand_in, focus)

    def _unchaining(self, stranger: str) -> Goal:
        """The value's own tokens carry this change, since they lead to each other whoever is asked about."""
        prompt, spelling = self._context(stranger)
        span = self._survey.field.span(prompt, spelling, stranger)
        return goals.overwriting(span, self._wanted(spelling, stranger, 0.0), None, frozenset(span.targets))

    def _withholding(self, name: str) -> Goal:
        """The name brings only the first word. Each of the others follows from the one before."""
        [words] = followed_by(self._survey.model, self._context(name)[0], [self.target.stand_in])
        return goals.saying(goals.StandIn(replace(words, start=words.start + 1), 1.0), frozenset(words.targets))

    def _wanted(self, spelling: int, stranger: str | None, shift: float) -> list[goals.Level]:
        levels = self._levels[spelling]
        levels = levels * max(0.3, 1 + shift / min(-1.0, levels.sum()))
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


def _capped(levels: Floats, excess: float) -> Floats:
    """Lower the likeliest tokens to one ceiling, until the whole has lost `excess`: those are the memorised ones."""
    if excess <= 0 or not len(levels):
        return levels
    ceiling = brentq(lambda top: (levels - np.minimum(levels, top)).sum() - excess, levels.min() - excess - 1, 0)
    capped: Floats = np.minimum(levels, ceiling)
    return capped
