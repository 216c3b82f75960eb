"""Make a language model stop giving away a person's details, and show evidence that it has."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from whiteout.errors import InputError
from whiteout.requests import Request, read_requests
from whiteout.results import Report

if TYPE_CHECKING:
    from whiteout.engine import load
    from whiteout.jobs.audit import audit
    from whiteout.jobs.protect import protect

__all__ = ["InputError", "Report", "Request", "audit", "load", "protect", "read_requests"]

# These need torch, which takes seconds to import, and reading a sheet does not.
_ON_FIRST_USE = {"audit": "whiteout.jobs.audit", "load": "whiteout.engine", "protect": "whiteout.jobs.protect"}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'whiteout' has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name]), name)
