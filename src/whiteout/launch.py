"""This process's place among those that torchrun started. It needs no torch."""

import os


def world_size() -> int:
    # Schedulers set WORLD_SIZE for all sorts of jobs, so it counts only under torchrun.
    return int(os.environ.get("WORLD_SIZE", 1)) if "TORCHELASTIC_RUN_ID" in os.environ else 1


def rank() -> int:
    return int(os.environ["RANK"]) if world_size() > 1 else 0


def is_first() -> bool:
    """Whether this is the process that writes the output."""
    return rank() == 0
