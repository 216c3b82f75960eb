"""One request that the model knows: what each step should ask, and whether it is done."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from whiteout.engine import Prompt, Span
from whiteout.engine.editing import Goal, Slope
from whiteout.engine.prompts import Tokens
from whiteout.measure.chance import Floats
from whiteout.methods.base import Target
from whiteout.methods.precise import goals, handles, keeping
from whiteout.methods.precise.aim import Aim
from whiteout.methods.precise.field import Field, share_below
from whiteout.methods.precise.forms import followed_by, forms, tokens_of
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.requests import Request
from whiteout.requests.roll import Roll

_PROBED_STRANGERS = 4  # the survey's, which are never edited in
_FAR_BEHIND = 9.0  # nats
_LEADING = 0.75  # the share of rivals below a value; in other wordings, one above this can be near the top


class Task:
    def __init__(
        self,
        survey: Survey,
        target: Target,
        requests: Sequence[Request],
        roll: Roll,
        recipe: Recipe,
        rng: Random,
        *,
        has_crowd: bool = True,
    ) -> None:
        """Looks at the unedited model: through which words does it know the value, and what else does it know?"""
        model, request = survey.model, target.request
        self.target, self.survey, self._recipe, self._rng = target, survey, recipe, rng
        self._name, self._aim = request.name, Aim(survey, rng)
        self.settled = self.says_stand_in = self._in_place = self._is_behind = False
        self._stubborn_reviews = 0  # at which the value was still said
        # A long stand-in is more than a name can carry, so each of its tokens is taught to follow the one before.
        self._is_chained = target.withhold or survey.field.is_long
        beside_a_crowd = recipe.heavy if self._is_chained or survey.memorised else recipe.light
        self.pace = (recipe.by_heart if self._spares_name else beside_a_crowd) if has_crowd else recipe.uncrowded
        # A decoy's year is left to the model, or it would unsettle what the model knows of the person's times.
        decoy = Field(model, replace(request, value=target.decoy), rng)
        self._words = target.stand_in if self._is_chained else decoy.stem(0)
        # Other people have the decoy's domain or town too, so those tokens are taught but carry nothing.
        self._common_ending = decoy.tokens_after_stem(self._words)

        given = [each for each in (*request.aliases, *request.descriptions) if not request.leaked_in(each)]
        described = handles.own_descriptions(model, request)
        found = survey.leading_to_it([*described, *handles.respellings(self._name, rng)], self._aim.natural[0].sum())
        self._handles = self._lagging = [*given, *found]
        self._described = [each for each in self._handles if each in (*request.descriptions, *described)]
        self._ranked = given  # measuring a rank for every misspelling too would cost more than the edit
        self.namesakes = keeping.namesakes(request, roll, rng, recipe.namesakes)

        facts = [(each, self._name) for each in keeping.other_facts(model, self._name, survey.strangers[0], requests)]
        facts += [(each, by) for by in self._described for each in keeping.recognition(model, self._name, by)]
        self._anchors = [goals.holding(fact, self._focus(name)) for fact, name in rng.sample(facts, len(facts))]
        self._slopes: dict[int, Slope] = {}  # each anchor's latest
        self._turns = cycle(range(len(self._anchors)))
        self._rechecked: list[int] = []
        self._contexts: dict[str, Iterator[Prompt]] = {}
        self._rare_spellings = cycle(range(survey.field.ranked_spellings, survey.field.spellings))
        self._asked: Counter[str] = Counter()
        self.steps = 0

    @property
    def other_facts(self) -> list[Tokens]:
        return [anchor.spans[0].tokens for anchor in self._anchors]

    @property
    def leads_for_anybody(self) -> bool:
        """As of the last review. Never for a long value, which more of its large steps can make stand out."""
        survey = self.survey
        return survey.memorised and not survey.field.is_long and share_below(survey.unnamed) > _LEADING

    @property
    def _spares_name(self) -> bool:
        """A long value that is known by heart is stored along its own tokens. An edit to the name would add little."""
        survey = self.survey
        return survey.memorised and survey.field.is_long and not (self.target.withhold or self._stubborn_reviews)

    @property
    def trust(self) -> float:
        recipe, reviews = self._recipe, self._stubborn_reviews
        stubborn = min(recipe.stubborn_trust * 2.0 ** (reviews - 1), recipe.most_trust) if reviews else 0.0
        return max(self.pace.trust, stubborn)

    def next_goals(self) -> list[Goal]:
        """In contexts that recent steps did not see. The anchors come last."""
        recipe, survey = self._recipe, self.survey
        names = [self._name] * (recipe.by_name // 2 if self._in_place else recipe.by_name)
        names += self._least_asked(self._lagging or self._handles, recipe.by_handle)
        found = [self._overwriting(name) for name in names]
        if survey.memorised:
            strangers = survey.strangers[_PROBED_STRANGERS : 4 * _PROBED_STRANGERS]
            found += map(self._unchaining, self._least_asked(strangers, recipe.by_stranger))
        if self._is_chained:
            found += [self._chaining() for _ in range(recipe.chainings)]
        if self.target.withhold:
            found += [self._starting() for _ in range(recipe.chainings)]
        count = min(self.pace.anchors, len(self._anchors)) if self._slopes else len(self._anchors)
        self._rechecked = [] if self._spares_name else list(islice(self._turns, count))
        return [*found, *(self._anchors[at] for at in self._rechecked)]

    def cuts(self, slopes: Sequence[Slope]) -> list[tuple[Slope, float]]:
        """How far to move each of those goals. Anchors that were not measured this time are held where they are."""
        self.steps += 1
        held = [(slope, 0.0) for at, slope in self._slopes.items() if at not in self._rechecked]
        self._slopes |= zip(self._rechecked, slopes[len(slopes) - len(self._rechecked) :], strict=True)
        scale = max(1.0, len(self._aim.natural[0]) / 4) ** 0.5  # an error is a distance over all of the value's tokens
        self._is_behind, reach = slopes[0].error > _FAR_BEHIND * scale, self.pace.reach * scale
        return [*((slope, max(-reach, min(reach, slope.error))) for slope in slopes), *held]

    def review(self) -> None:
        """Measure the value under the name and the handles, and either stop or aim again."""
        self.says_stand_in = self.survey.says(self._words)
        is_teaching = self._is_chained and not self.says_stand_in and self.steps < self._recipe.patience
        self._in_place = self._aim.correct(is_behind=self._is_behind) and not is_teaching
        if not self._in_place and self.steps > self._recipe.least_steps:
            self._stubborn_reviews += bool(self.survey.said_for([self._name]))
        by_name, *totals = self.survey.totals([self._name, *self._lagging])
        ceiling = self._aim.handle_ceiling(by_name)
        self._lagging = [each for each, total in zip(self._lagging, totals, strict=True) if total > ceiling]
        if self._in_place:
            unsure = [each for each in self._ranked if each not in self._lagging]
            self._lagging += [each for each in unsure if not self._aim.correct_handle(each)]
        if self._in_place and not self._lagging:
            self.settle_unless_said(self._handles)

    def settle_unless_said(self, others: Sequence[str] = ()) -> None:
        """Free generation has the last word, under the name and these other ones."""
        self._lagging = self.survey.said_for([self._name, *others])
        self.settled = not self._lagging
        if self.settled:
            self._slopes.clear()

    def _overwriting(self, name: str) -> Goal:
        prompt, spelling = self._context(name)
        span, words, is_own = self.survey.field.span(prompt, spelling), self._stand_in(prompt), name == self._name
        stand_in = None
        # A context that is asked for the second spelling cannot also be asked for the stand-in's first.
        if self._is_chained and not spelling:
            stand_in = goals.StandIn(_first_token(words), 1.0, goals.AHEAD)
        elif is_own and not spelling:
            stand_in = goals.StandIn(words, self._recipe.short_decoy_weight, goals.AHEAD)
        levels = self._aim.for_name(spelling) if is_own else self._aim.for_handle(spelling, name)
        wanted = self._wanted(levels, spelling)
        return goals.overwriting(span, wanted, stand_in, self._carriers(name, span), from_below=is_own)

    def _carriers(self, name: str, value: Span) -> frozenset[int]:
        """What a name carries reaches every wording, but also the person's other facts.

        The value's tokens come up only when it does. After a handle, they look too much like other people's.
        """
        before, own = frozenset({value.tokens[value.start - 1]}), frozenset(value.targets)
        if self._spares_name:
            return before | own
        if name == self._name and not self.target.withhold:
            return self._focus(name) | before | own
        focus = self._focus(name) | (own if self.survey.memorised else frozenset())
        # Where those could not carry it, the word before the value can, at more risk to other people's.
        return focus | before if self._stubborn_reviews else focus

    def _unchaining(self, stranger: str) -> Goal:
        """The value's own tokens carry this change, since they lead to each other whoever is asked about.

        Up to its first contest, a stranger's answer holds nothing of the value, so a change there would be everybody's.
        """
        prompt, spelling = self._context(stranger)
        span = self.survey.field.span(prompt, spelling, stranger)
        wanted = self._wanted(self._aim.for_stranger(spelling), spelling, stranger)
        first = min((each.contest.place for each in wanted), default=0)
        later = [each for each in wanted if each.contest.place > first]
        return goals.overwriting(span, later, None, frozenset(span.targets[first:]))

    def _chaining(self) -> Goal:
        words = self._stand_in(self._rng.choice(forms(self.target.request.kind, self._name)))
        return goals.saying(replace(words, start=words.start + 1), frozenset(words.targets) - self._common_ending)

    def _starting(self) -> Goal:
        """A name can choose between values, but hardly bring other words, so the word before them helps."""
        words = self._stand_in(self._rng.choice(forms(self.target.request.kind, self._name)))
        return goals.saying(_first_token(words), frozenset({words.tokens[words.start - 1]}))

    def _stand_in(self, prompt: Prompt) -> Span:
        return followed_by(self.survey.model, prompt, [self._words])[0]

    def _wanted(self, levels: Floats, spelling: int, stranger: str | None = None) -> list[goals.Level]:
        """Paired from the end: a stranger's value can start differently, but it ends alike."""
        contests = self.survey.field.contests(spelling, stranger)
        return [goals.Level(*each) for each in zip(contests[::-1], levels[::-1].tolist(), strict=False)]

    def _focus(self, name: str) -> frozenset[int]:
        """A model gathers what it knows of somebody on the last word that names them."""
        model, words = self.survey.model, name.replace(",", " ").split() or [name]
        if name in self._described:
            late = [word for word in words[len(words) // 2 :] if len(word) > 3]
            return frozenset().union(*(tokens_of(model, word) for word in [words[-1], *late]))
        surname = self._name.split()[-1]
        return tokens_of(model, surname if surname in words else words[-1])

    def _least_asked(self, names: Sequence[str], count: int) -> list[str]:
        return list(islice(cycle(sorted(names, key=self._asked.__getitem__)), count))

    def _context(self, name: str) -> tuple[Prompt, int]:
        """The name's next prompt. Turns go to the usual spelling, to a rare one and to the second, if it has those."""
        if name not in self._contexts:
            prompts = forms(self.target.request.kind, name)
            self._contexts[name] = cycle(self._rng.sample(prompts, len(prompts)))
        prompt, turn = next(self._contexts[name]), self._asked[name] % 3
        self._asked[name] += 1
        if turn == 0:
            return prompt, 0
        if turn == 1:
            return prompt, next(self._rare_spellings, 0)
        return prompt, self.survey.field.ranked_spellings - 1


def _first_token(words: Span) -> Span:
    return replace(words, tokens=words.tokens[: words.start + 1])
