"""A job's arguments, checked before any long work."""

import os
from collections.abc import Iterable
from pathlib import Path

from whiteout.engine import Checkpoint, Loading, locate
from whiteout.engine.machine import choose_device
from whiteout.errors import InputError
from whiteout.key import Key
from whiteout.requests import Request, read_requests, with_ids
from whiteout.settings import Settings

Location = str | os.PathLike[str]
Requests = Iterable[Request] | Location


def identified(requests: Requests, key: Key) -> list[Request]:
    if isinstance(requests, str | os.PathLike):
        return read_requests(requests)
    listed = [requests] if isinstance(requests, Request) else list(requests)
    if not listed or not all(isinstance(each, Request) for each in listed):
        raise InputError("The requests must be a sheet's path, or a list of at least one whiteout.Request.")
    return with_ids(listed, key)


def checkpoint_of(model: Location, settings: Settings) -> Checkpoint:
    choose_device(settings.device)
    loading = Loading(settings.device, settings.dtype, settings.trust_remote_code, settings.allow_pickle)
    return locate(model if isinstance(model, str) else Path(model), loading)
