"""Ways to edit a model. Each is a function that changes the loaded weights, with a line in this table."""

from collections.abc import Sequence

from whiteout.errors import InputError
from whiteout.methods.base import Cost, Method, Target
from whiteout.methods.overwriting import overwrite
from whiteout.methods.precise import remove
from whiteout.settings import ProtectSettings

_FINE_TUNING = ("preset", "tuning", "learning_rate", "max_epochs")
_METHODS = {
    "precise": Method(remove, Cost(12_000, 10_000, 1.5), can_withhold=True, skips_unknown=True),
    "whiteout": Method(overwrite, Cost(0, 15_000, 2.0), options=_FINE_TUNING),
}


def choose_method(targets: Sequence[Target], settings: ProtectSettings) -> Method:
    if settings.method not in _METHODS:
        raise InputError(f"Unknown method {settings.method!r}. Choose from: {', '.join(_METHODS)}.")
    method = _METHODS[settings.method]
    # Stating a decoy for somebody who asked that none be stated could itself be unlawful.
    if not method.can_withhold and any(target.withhold for target in targets):
        raise InputError(f"An answer is to be withheld, and the method {settings.method} always states a decoy.")
    for option in _FINE_TUNING:
        if option not in method.options and getattr(settings, option) != ProtectSettings.model_fields[option].default:
            raise InputError(f"The method {settings.method} has no option {option}. It belongs to --method whiteout.")
    return method
