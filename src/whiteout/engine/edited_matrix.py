"""One matrix under edit: its change so far, and what a change to it would cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from whiteout.engine.layers import by_output
from whiteout.engine.prompts import Tokens
from whiteout.engine.weights import put, whole

_LARGEST_KEY = 3.0  # times the median norm; a first token's key is thousands of times larger, and would drown the rest


@dataclass(frozen=True, repr=False)
class Heard:
    """Texts that must stay as they are."""

    weight: float
    texts: Sequence[Tokens]
    focus: frozenset[int] | None = None  # the only tokens whose keys count


class EditedMatrix:
    """Seen as [outputs, keys] however its layer stores it."""

    def __init__(self, layer: Any, stored: torch.dtype, seed: int) -> None:
        self.layer, self._stored = layer, stored
        self.original = whole(layer.weight)
        self.change = torch.zeros_like(by_output(layer, self.original), dtype=torch.float32)
        keys = self.change.shape[1]
        self.moments = self.change.new_zeros(keys, keys)  # of the keys heard; later, what turns a key into a direction
        self.steering: Tensor | None = None  # turns a gradient into an output that spares other answers
        self._heard = self._loudness = self._energy = 0.0
        # Rounding to the nearest stored value would lose every small change, so each weight has its own threshold.
        size = self.original.to(stored).abs()
        gap = (size - size.nextafter(torch.zeros_like(size))).float()
        uniform = torch.rand(gap.shape, generator=torch.Generator().manual_seed(seed)).to(gap.device)
        self._dithered = self.original.float() + 0.999 * (uniform - 0.5) * gap

    def hear(self, heard: Heard, tokens: Sequence[int], keys: Tensor, output: Tensor, *, sets_scale: bool) -> None:
        keys = keys.flatten(0, -2).float()
        norms = keys.norm(dim=-1, keepdim=True)
        keys = keys * (_LARGEST_KEY * norms.median() / norms.clamp(min=1e-12)).clamp(max=1)
        counted = keys if heard.focus is None else keys[[at for at, each in enumerate(tokens) if each in heard.focus]]
        self.moments.addmm_(counted.T, counted, alpha=heard.weight)
        if sets_scale:
            self._heard += len(keys)
            self._energy += float(keys.square().mean(-1).sum())
            self._loudness += len(keys) * float(output.float().square().sum(-1).median())

    def invert(self, ridge: float) -> None:
        self.moments.diagonal().add_(ridge * self._energy)
        self.moments /= self._heard
        # Layers differ greatly in scale, so a change is measured against what its layer usually writes.
        self.moments = torch.cholesky_inverse(torch.linalg.cholesky(self.moments)) * (self._loudness / self._heard)

    def steer_clear(self, moments: Tensor, ridge: float) -> None:
        """`moments` are of gradients, with a mean diagonal of 1. A change along a random output costs what it did."""
        moments.diagonal().add_(ridge)
        self.steering = torch.cholesky_inverse(torch.linalg.cholesky(moments / (1 + ridge)))

    def write(self) -> None:
        changed = self._dithered + by_output(self.layer, self.change)
        put(self.layer.weight, changed.to(self._stored).to(self.original.dtype))
