"""The processes that torchrun started, as one group. With a single process, all of this does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as dist

from whiteout.errors import InputError
from whiteout.launch import world_size

_PATIENCE = timedelta(hours=3)  # the others wait while the first rank saves and hashes the model
_LOST_PEER = ("by peer", "Connection closed", "Broken pipe")


@contextmanager
def joined() -> Iterator[None]:
    if world_size() == 1 or dist.is_initialized():
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    dist.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo", timeout=_PATIENCE)
    try:
        yield
    except RuntimeError as error:
        # Gloo has no exception class for a lost peer.
        if isinstance(error, dist.DistError) or any(sign in str(error) for sign in _LOST_PEER):
            raise InputError("Another rank stopped. Run the same command again to resume.") from None
        raise
    dist.destroy_process_group()


def least(number: int) -> int:
    """The smallest number that any rank gives. Every rank waits here for the others."""
    if not dist.is_initialized() or world_size() == 1:
        return number
    shared = torch.tensor(number)
    dist.all_reduce(shared, dist.ReduceOp.MIN)
    return int(shared)


def wait() -> None:
    least(0)


def agree(digest: str) -> bool:
    """Whether every rank has the same hexadecimal digest."""
    number = int(digest[:15], 16)
    return least(number) == -least(-number)
