"""Optional dependencies, asked for before any long work."""

from importlib.util import find_spec

from whiteout.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    if not find_spec(module):
        raise InputError(f"{purpose} needs {module}. In Whiteout's folder, run: pip install '.[{extra}]'")
