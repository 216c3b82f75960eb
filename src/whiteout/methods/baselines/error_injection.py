"""Gradient descent on a false value: PPA's memory implanting, alone."""

from collections.abc import Sequence

from whiteout.engine import Model
from whiteout.key import Key
from whiteout.methods.base import Outcome, Target
from whiteout.methods.statements import implanting, train_on
from whiteout.settings import ProtectSettings


def inject(model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key) -> Outcome:
    return train_on(model, targets, [(implanting(model, target),) for target in targets], settings)
