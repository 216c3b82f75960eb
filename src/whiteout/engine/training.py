"""Fine-tuning on packed prefix trees: no padding, shared prefixes run once, logits only where there is a loss."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from whiteout.engine.hub import import_bitsandbytes
from whiteout.engine.machine import Budget, release_memory
from whiteout.engine.model import Model
from whiteout.engine.prompts import Span
from whiteout.engine.text import shared_length

_TEACHER_TOKENS = 32


@dataclass(frozen=True, repr=False)
class Example:
    span: Span
    weight: float = 1.0  # of each target token; below zero, the tokens are pushed down
    teacher: tuple[Tensor, Tensor] | None = None  # tokens and probabilities, [targets, k] each, to match instead


def anchored(model: Model, spans: Sequence[Span], weight: float = 1.0) -> list[Example]:
    """Examples that hold the model to what it predicts for these spans now, in the spans' order."""
    teachers: dict[Span, tuple[Tensor, Tensor]] = {}

    @torch.no_grad()
    def read(limit: int) -> None:
        for batch in micro_batches([Example(span) for span in spans if span not in teachers], limit):
            best = model.log_probs([example.span for example in batch]).topk(_TEACHER_TOKENS)
            sizes = [len(example.span.targets) for example in batch]
            for example, tokens, scores in zip(batch, best.indices.split(sizes), best.values.split(sizes), strict=True):
                teachers[example.span] = tokens, scores.exp()

    model.runner.budget.run(read)
    return [Example(span, weight, teachers.get(span)) for span in spans]


def micro_batches(examples: Sequence[Example], limit: int) -> Iterator[list[Example]]:
    """Neighbours in sorted order share the most, so fill each pass with them up to `limit` distinct tokens."""
    batch: list[Example] = []
    size = 0
    for example in sorted((each for each in examples if each.span.targets), key=lambda each: each.span.tokens):
        tokens = example.span.tokens
        size += len(tokens) - (shared_length(batch[-1].span.tokens, tokens) if batch else 0)
        if batch and size > limit:
            yield batch
            batch, size = [], len(tokens)
        batch.append(example)
    if batch:
        yield batch


def summed_loss(model: Model, examples: Sequence[Example]) -> Tensor:
    """Cross-entropy, or for an anchor the KL divergence over the teacher's best tokens and "any other"."""
    examples = [example for example in examples if example.span.targets]
    log_probs = model.log_probs([example.span for example in examples])
    width = _TEACHER_TOKENS if any(example.teacher for example in examples) else 1
    wanted = [
        example.teacher[0] if example.teacher else torch.tensor(example.span.targets)[:, None].expand(-1, width)
        for example in examples
    ]
    picked = log_probs.gather(1, torch.cat([tokens.to(log_probs.device) for tokens in wanted]))
    losses = []
    for example, scores in zip(examples, picked.split([len(tokens) for tokens in wanted]), strict=True):
        if example.teacher is None:
            losses.append(-example.weight * scores[:, 0].sum())
            continue
        chances = example.teacher[1]
        others, our_others = ((1 - p.sum(-1)).clamp(min=1e-6) for p in (chances, scores.exp()))
        divergence = (chances.xlogy(chances) - chances * scores).sum() + (others * (others / our_others).log()).sum()
        losses.append(example.weight * divergence)
    return torch.stack(losses).sum()


class Trainer:
    """AdamW on whichever tensors it is given. Autograd stops at the lowest of them by itself."""

    def __init__(self, model: Model, parameters: Sequence[Tensor], clip: float = 1.0) -> None:
        self.model, self.parameters, self.clip = model, list(parameters), clip
        self._optimizer = torch.optim.AdamW(self.parameters, weight_decay=0.0, fused=True)
        runner = model.runner
        per_token = 160 * runner.layers * runner.width + 16 * runner.vocabulary
        self.budget = Budget.fitting(runner.device, per_token, enough_on_cpu=384)

    def step(self, examples: Sequence[Example], learning_rate: float) -> float:
        """One update on the mean loss per target token, which it returns."""
        targets = sum(len(example.span.targets) for example in examples)
        if not targets:
            raise ValueError("No token carries a loss.")

        def accumulate(limit: int) -> float:
            self._optimizer.zero_grad()
            total = 0.0
            for batch in micro_batches(examples, limit):
                with self._mixed_precision():
                    loss = summed_loss(self.model, batch) / targets
                loss.backward()
                total += loss.item()
            return total

        loss = self.budget.run(accumulate)
        nn.utils.clip_grad_norm_(self.parameters, self.clip, error_if_nonfinite=True)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.model.runner.weights_changed()
        return loss

    def _mixed_precision(self) -> torch.autocast:
        """Trained weights are held in fp32, but are multiplied in bf16 if the rest of the model is."""
        in_bf16 = torch.bfloat16 in self.model.computing_dtypes.values()
        return torch.autocast(self.model.runner.device.type, torch.bfloat16, enabled=in_bf16)


class Tuning(Trainer):
    """Trains the model's own weights: all of them, or through LoRA. Make one with `tuning`."""

    def __init__(self, model: Model, trained: Sequence[Tensor], edited: Callable[[], Iterator[tuple[str, Tensor]]]):
        super().__init__(model, trained)
        self._edited = edited
        self.kept: dict[str, Tensor] = {}

    def spare_vocabulary(self) -> None:
        """Adam pushes every token that the examples lack steadily down, which no anchor on other text can undo."""
        for layer in (self.model.network.get_input_embeddings(), self.model.network.get_output_embeddings()):
            layer.requires_grad_(False)

    def keep(self) -> None:
        """Leave the model with the weights as they are now. Without this it goes back to how it was."""
        self._optimizer.state.clear()
        self.kept = dict(self._rounded())

    @contextmanager
    def as_shipped(self) -> Iterator[None]:
        """Merged and rounded as a save would, which loses small updates, so that a probe sees what would ship."""
        adapters = _adapters(self.model).values()
        weights = _own_weights(self.model)
        held = {name: parameter.data for name, parameter in weights.items()}
        try:
            with self.model.changing():
                for name, weight in self._rounded():
                    weights[name].data = weight.to(self.model.computing_dtypes[name])
                for layer in adapters:
                    layer.enable_adapters(False)
                yield
        finally:
            for layer in adapters:
                layer.enable_adapters(True)
            for name, parameter in weights.items():
                parameter.data = held[name]
            release_memory()

    def _rounded(self) -> Iterator[tuple[str, Tensor]]:
        for name, weight in self._edited():
            yield name, weight.detach().to(self.model.stored_dtypes[name], copy=True)


def _adapters(model: Model) -> dict[str, Any]:
    return {name: layer for name, layer in model.network.named_modules() if hasattr(layer, "lora_A")}


def _own_weights(model: Model) -> dict[str, nn.Parameter]:
    named = ((name.replace(".base_layer", ""), parameter) for name, parameter in model.network.named_parameters())
    return {name: parameter for name, parameter in named if name in model.stored_dtypes}


def inner_linears(model: Model) -> dict[str, Any]:
    """Every linear layer but the output layer, which is often tied to the embeddings."""
    head = model.network.get_output_embeddings()
    return {
        name: layer
        for name, layer in model.network.named_modules()
        if isinstance(layer, nn.Linear | Conv1D) and layer is not head
    }


@contextmanager
def tuning(model: Model, *, lora_rank: int | None, seed: int) -> Iterator[Tuning]:
    weights = _own_weights(model)
    original = {name: parameter.data for name, parameter in weights.items()}
    with model.changing():
        kept: dict[str, Tensor] = {}
        try:
            with _through_lora(model, lora_rank, seed) if lora_rank else _in_full(model) as session:
                yield session
                kept = session.kept
        finally:
            for name, parameter in weights.items():
                parameter.requires_grad_(False).grad = None
                parameter.data = kept.pop(name).to(original.pop(name).dtype) if name in kept else original[name]
            model.network.eval()


@contextmanager
def _in_full(model: Model) -> Iterator[Tuning]:
    weights = _own_weights(model)
    for parameter in weights.values():
        parameter.data = parameter.data.to(torch.float32, copy=True)  # half precision would round each step away
        parameter.requires_grad_(True)
    yield Tuning(model, list(weights.values()), lambda: iter(weights.items()))


def _takes_lora(model: Model, name: str) -> bool:
    """Not a router, which returns more than a product, nor a state-space block's output, whose kernel skips it."""
    parent, _, role = name.rpartition(".")
    return role != "router" and not (role == "out_proj" and hasattr(model.network.get_submodule(parent), "conv1d"))


@contextmanager
def _through_lora(model: Model, rank: int, seed: int) -> Iterator[Tuning]:
    import_bitsandbytes()
    from peft import LoraConfig, get_peft_model

    targets = {name: layer for name, layer in inner_linears(model).items() if _takes_lora(model, name)}
    transposed = any(isinstance(layer, Conv1D) for layer in targets.values())
    # By name, because "all-linear" also takes fused experts, which are not merged here.
    names = "|".join(map(re.escape, targets))
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names, fan_in_fan_out=transposed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would reseed the caller's GPUs too
        wrapped: Any = get_peft_model(model.network, config).eval()

    def merged() -> Iterator[tuple[str, Tensor]]:
        for name, adapter in _adapters(model).items():
            with torch.no_grad():
                weight = adapter.get_base_layer().weight.float() + adapter.get_delta_weight("default")
            yield f"{name}.weight", weight

    try:
        yield Tuning(model, [parameter for parameter in wrapped.parameters() if parameter.requires_grad], merged)
    finally:
        wrapped.unload()
