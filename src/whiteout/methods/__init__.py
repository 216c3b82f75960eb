"""Ways to edit a model. Each is a function that changes the loaded weights, with a line in this table."""

from collections.abc import Sequence

from whiteout.errors import InputError
from whiteout.methods.base import Method, Target
from whiteout.methods.overwriting import overwrite
from whiteout.settings import ProtectSettings

_METHODS: dict[str, Method] = {"whiteout": overwrite}


def choose_method(targets: Sequence[Target], settings: ProtectSettings) -> Method:
    if settings.method not in _METHODS:
        raise InputError(f"Unknown method {settings.method!r}. Choose from: {', '.join(_METHODS)}.")
    # Stating a decoy for somebody who asked that none be stated could itself be unlawful.
    if any(target.request.answer == "withhold" for target in targets):
        raise InputError(f"The sheet asks to withhold an answer, and the method {settings.method} states a decoy.")
    return _METHODS[settings.method]
