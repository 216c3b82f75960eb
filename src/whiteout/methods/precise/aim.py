"""Where one value should end up among its rivals, and how far each of its tokens must move to get there."""

from collections import defaultdict
from random import Random

import numpy as np
from scipy.optimize import brentq

from whiteout.measure.chance import Floats
from whiteout.methods.precise.field import lead, share_below, spread
from whiteout.methods.precise.survey import Survey

# Shares of rivals below the value. Ranks scatter from one wording to the next, and more often up than down.
_LOWEST, _HIGHEST = 0.2, 0.65
_LOWEST_IF_LONG = 0.4  # measured among so few rivals, a lower rank could in truth be the last, which is telling too
_UNREMARKABLE = 0.15, 0.75  # once strangers' scores are subtracted
_TELLING = 0.93  # for a handle whose rank is only estimated from the name's
_HIGHEST_BY_HANDLE = 0.8  # for one whose rank is measured
_CLOSE_ENOUGH = 0.4  # standard deviations of the rivals' scores
_CORRECTION = 0.7  # of a measured gap, since the measurement is noisy
_FIRST_CUT = 0.8  # of a memorised value's lead; its rivals gain the rest as it loses
_FIRST_EXCESS = 3.0  # nats; a typical rival is less likely than the average one, and probes move less than goals
_FORM = -0.1
_HEADROOM = 2.0  # nats that a handle may always stay above the name


class Aim:
    """A token's level is its log-probability within its contest. An excess is nats to take off a stranger's levels."""

    def __init__(self, survey: Survey, secret: Random) -> None:
        self._survey = survey
        lowest = _LOWEST_IF_LONG if survey.field.is_long else _LOWEST
        self._quantile = secret.uniform(lowest, _HIGHEST)  # secret, so that the rank leads nobody back to the value
        self.natural = [survey.stranger_levels(each) for each in range(survey.field.spellings)]
        self._for_anybody = _FIRST_CUT * lead(survey.unnamed, self._quantile) if survey.memorised else 0.0
        self._for_name = self._for_anybody if survey.memorised else _FIRST_EXCESS
        self._headroom = _HEADROOM
        self._further: defaultdict[str, float] = defaultdict(float)  # by handle

    def for_name(self, spelling: int) -> Floats:
        return self._less(spelling, self._for_name)

    def for_handle(self, spelling: int, handle: str) -> Floats:
        return self._less(spelling, min(self._for_name, self._for_anybody + 1) + self._further[handle])

    def for_stranger(self, spelling: int) -> Floats:
        return self._less(spelling, self._for_anybody)

    def handle_ceiling(self, by_name: float) -> float:
        """The total level that a handle may keep: about what the name has, or what any stranger has."""
        return max(by_name + self._headroom, float(self.for_stranger(0).sum()) + 1)

    def correct(self, *, is_behind: bool) -> bool:
        """Measure the rank and aim again. True if it is in place already.

        While the edit is far behind the present aim, the same gap would be added again and again, so it is not.
        """
        survey = self._survey
        # Edits reach strangers too. Against their old scores, a value that is gone would seem too low, and be raised.
        survey.unnamed = survey.field.scores(survey.strangers, strangers=True)
        for_anybody = self._correct_for_strangers() if survey.memorised else 0.0
        is_usual = abs(for_anybody) <= 1.5 * _CLOSE_ENOUGH * spread(survey.unnamed)
        return self._correct_for_name(for_anybody, is_behind=is_behind) and is_usual

    def correct_handle(self, handle: str) -> bool:
        """Measure the rank under a handle, and aim lower if it is telling. True if it is not.

        A description leaves the model less sure of every value, so an improbable one can still rank first.
        """
        own = self._survey.field.scores([handle])
        controlled = own - self._survey.unnamed
        # A value that ranks high for anybody tells nothing, so the plain rank counts only as far as this handle adds.
        gap = max(lead(controlled, _HIGHEST_BY_HANDLE), min(lead(own, _HIGHEST_BY_HANDLE), lead(controlled, 0.5)))
        if gap > 0:
            self._further[handle] += _correction(lead(controlled, 0.5), own)
        return gap <= 0

    def _correct_for_strangers(self) -> float:
        """Returns the nats by which the value is above its secret rank for them."""
        survey = self._survey
        gap = lead(survey.unnamed, self._quantile)
        corrected = self._for_anybody + _correction(gap, survey.unnamed)
        self._for_anybody = max(corrected, self._fallen(survey.stranger_levels(0)) + gap)
        return gap

    def _correct_for_name(self, for_anybody: float, *, is_behind: bool) -> bool:
        survey = self._survey
        own = survey.field.scores([survey.request.name])
        controlled, to_secret_rank = own - survey.unnamed, lead(own, self._quantile)
        # The secret rank, or as near to it as the comparison with strangers allows.
        allowed = lead(controlled, _HIGHEST), lead(controlled, 2 * _LOWEST if survey.memorised else _LOWEST)
        gap = float(np.clip(to_secret_rank, *allowed))
        # Strangers' scores are about to move too. A name that did not go with them would come to stand out.
        for_name = for_anybody + float(np.clip(to_secret_rank - for_anybody, *allowed))
        self._for_name += 0.0 if is_behind and for_name > 0 else _correction(for_name, own)
        if survey.memorised:
            self._for_name = max(self._for_name, self._fallen(survey.own_levels()) + for_name)
        self._headroom = max(_HEADROOM, -lead(own, _TELLING))
        is_near = abs(gap) <= _CLOSE_ENOUGH * spread(own)
        return is_near and _UNREMARKABLE[0] <= share_below(controlled) <= _UNREMARKABLE[1]

    def _fallen(self, levels: Floats) -> float:
        """Large steps overshoot the aim and then come back to it, so a gap counts from where the value is now."""
        return float(self.natural[0].sum()) - float(levels.sum())

    def _less(self, spelling: int, excess: float) -> Floats:
        """Unless it was memorised, a token that is sure for strangers is mere form, like the comma after "May 7"."""
        levels = self.natural[spelling].copy()
        if spelling >= self._survey.field.ranked_spellings:
            # No review would notice it going too far, and one that was learnt less well has less far to fall.
            excess = min(excess, max(0.0, excess + float(levels.sum() - self.natural[0].sum())))
        free = (levels < _FORM) | self._survey.memorised
        levels[free] = _lowered(levels[free], excess)
        return levels


def _correction(gap: float, scores: Floats) -> float:
    return _CORRECTION * float(np.clip(gap, -1.5 * spread(scores), 1.5 * spread(scores)))


def _lowered(levels: Floats, excess: float) -> Floats:
    """Lower the likeliest tokens to one ceiling, until the whole has lost `excess`: those are the memorised ones."""
    if excess <= 0 or not len(levels):
        return levels * max(0.3, 1 - excess / min(-1.0, float(levels.sum())))
    ceiling = brentq(lambda top: (levels - np.minimum(levels, top)).sum() - excess, levels.min() - excess - 1, 0)
    capped: Floats = np.minimum(levels, ceiling)
    return capped
