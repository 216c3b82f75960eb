"""The smallest change to some MLPs that meets a few goals, where "small" means that other text hardly notices.

An MLP's last matrix maps keys, its hidden activations, to what it adds to the residual stream. The editor first
listens to text that must stay as it is, and learns which directions of key that text uses. Each step is then one
Gauss-Newton step in that metric: it meets all of its goals to first order, along directions that the text does not use.

It can also spare answers like the one that it changes, by writing along outputs to which those hardly respond.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from whiteout.engine.edited_matrix import EditedMatrix, Heard
from whiteout.engine.layers import writers
from whiteout.engine.model import Model
from whiteout.engine.prompts import Prompt, Span
from whiteout.engine.text import shared_length
from whiteout.engine.tree import Node, to_compute
from whiteout.engine.weights import put, restoring

_LEAST_DAMPING = 0.3  # of the usual goal's; one that hardly responds would otherwise call for a huge change
_SPARED_AT_ONCE = 16


@dataclass(frozen=True, repr=False)
class Goal:
    spans: Sequence[Span]
    error: Callable[[list[Tensor]], Tensor]  # from each span's log-probabilities, [targets, vocabulary], to be made 0
    focus: frozenset[int]  # the tokens whose keys carry the change


@dataclass(frozen=True, repr=False)
class Slope:
    """For each edited matrix, a row for each token in the goal's focus."""

    error: float
    keys: tuple[Tensor, ...]
    directions: tuple[Tensor, ...]  # of key, along which a change reaches this token and little else
    gradients: tuple[Tensor, ...]  # of the error, at the matrix's output


class _Pass(NamedTuple):
    logits: Tensor
    tokens: list[int]
    inputs: list[Tensor]  # of each edited matrix, as are the outputs
    outputs: list[Tensor]


class Editor:
    def __init__(self, model: Model, depths: Sequence[float], seed: int, *, by_unedited_keys: bool = False) -> None:
        """`depths` run from 0, the first layer, to 1, the last.

        A large change to one layer shifts the keys of later ones, for other people's text too. The shift was never
        heard, so it would look free to write along, and each step would enlarge it. `by_unedited_keys` prevents that,
        at the price of a second forward pass for each measurement.
        """
        self.model, self._by_unedited_keys = model, by_unedited_keys
        found = writers(model)
        # What the last layer writes at one token reaches no other.
        places = {min(round(depth * (len(found) - 1)), max(0, len(found) - 2)) for depth in depths}
        chosen = [found[at] for at in sorted(places)]
        self._matrices = [EditedMatrix(each, model.stored_dtypes[f"{name}.weight"], seed) for name, each in chosen]
        self._is_changed = False
        self.layer_names = [name for name, _ in chosen]
        self._template = shared_length(*(model.codec.encode(Prompt((text,))) for text in ("a", "?")))

    def listen(self, texts: Sequence[Heard], ridge: float, besides: Sequence[Heard] = ()) -> None:
        """Once, before any step. `ridge` is the cost of an unused direction.

        Costs are a mean over `texts`. Those `besides` only add to them, so no amount of them thins the others out.
        """
        for at, heard in enumerate([*texts, *besides]):
            self._hear(heard, sets_scale=at < len(texts))
        for matrix in self._matrices:
            matrix.invert(ridge)

    def spare(self, groups: Sequence[Sequence[Span]], ridge: float) -> None:
        """Learn which outputs these answers respond to, with an equal say for each group, and avoid them in every step.

        `ridge` is the cost of an output to which none responds.
        """
        totals = self._responses(groups[0])
        for answers in groups[1:]:
            for total, moments in zip(totals, self._responses(answers), strict=True):
                total += moments
        for matrix in reversed(self._matrices):
            matrix.steer_clear(totals.pop().div_(len(groups)), ridge)

    def measure(self, goals: Sequence[Goal]) -> list[Slope]:
        """Each goal's error now, and how it would respond to a change."""
        if max(len(span.tokens) for goal in goals for span in goal.spans) <= self.model.runner.exact_length:
            return self._measure(goals, packed=True)
        return [slope for goal in goals for slope in self._measure([goal], packed=False)]

    def step(self, slopes: Sequence[Slope], cuts: Sequence[float], damping: float, trust: float) -> None:
        """Lower each error by its cut. A cut of 0 steers the change clear of that goal.

        The step is shortened until its effect on the text that was heard, in energy relative to what the layers
        write, is at most `trust`. A goal that hardly responds would otherwise wreck the model. After `spare`, each
        output's energy counts by how much the spared answers respond to it.
        """
        keys, directions, gradients = (
            [torch.cat(layer) for layer in zip(*(getattr(slope, part) for slope in slopes), strict=True)]
            for part in ("keys", "directions", "gradients")
        )
        outputs = [
            gradient if matrix.steering is None else gradient @ matrix.steering
            for matrix, gradient in zip(self._matrices, gradients, strict=True)
        ]
        owners = torch.tensor([at for at, slope in enumerate(slopes) for _ in slope.keys[0]], dtype=torch.long)
        member = nn.functional.one_hot(owners, len(slopes)).to(keys[0])  # [tokens, goals]
        layers = zip(keys, directions, gradients, outputs, strict=True)
        effects = sum(((g @ o.T) * (k @ d.T)).to(member.device) for k, d, g, o in layers)
        kernel = member.T @ effects @ member  # how a unit step for one goal moves each goal's error
        pulling = kernel.diagonal()[[at for at, cut in enumerate(cuts) if cut] or [0]]
        damped = kernel + damping * torch.diag(kernel.diagonal() + _LEAST_DAMPING * pulling.median() + 1e-12)
        solution = torch.linalg.solve(damped, torch.tensor(cuts).to(kernel))
        amounts = member @ solution * (trust / (solution @ kernel @ solution).clamp(min=trust)).sqrt()
        if not amounts.isfinite().all():
            raise FloatingPointError("The edit is not a number.")
        self._is_changed = True
        with self.model.changing(release=False):
            for matrix, output, direction in zip(self._matrices, outputs, directions, strict=True):
                matrix.change.addmm_((output * amounts[:, None].to(output.device)).T, direction, alpha=-1)
                matrix.write()

    def _hear(self, heard: Heard, *, sets_scale: bool) -> None:
        def hear(matrix: EditedMatrix, tokens: Sequence[int], keys: Tensor, output: Tensor) -> None:
            matrix.hear(heard, tokens, keys, output, sets_scale=sets_scale)

        with self._watching(hear):
            # Only one token is read, since the output layer is wasted work here.
            self.model.read([Span((*tokens, 0), len(tokens)) for tokens in heard.texts])

    def _responses(self, answers: Sequence[Span]) -> list[Tensor]:
        """For each matrix, the moments of the answers' gradients at its output, scaled to a mean diagonal of 1."""
        goals = [Goal([span], partial(_log_prob, span), frozenset(span.tokens)) for span in answers]
        moments = [matrix.change.new_zeros(len(matrix.change), len(matrix.change)) for matrix in self._matrices]
        for at in range(0, len(goals), _SPARED_AT_ONCE):
            for slope in self.measure(goals[at : at + _SPARED_AT_ONCE]):
                for total, gradient in zip(moments, slope.gradients, strict=True):
                    total.addmm_(gradient.T, gradient)
        return [total.div_(total.diagonal().mean().clamp(min=1e-30)) for total in moments]

    def _measure(self, goals: Sequence[Goal], *, packed: bool) -> list[Slope]:
        paths, owner_of = self._forest(goals)
        wanted = _read_nodes(paths)
        nodes = to_compute(wanted)  # before they are run, which leaves none to compute
        logits, tokens, inputs, outputs = self._run(wanted)
        log_probs = logits.log_softmax(-1)
        row_of = {node: row for row, node in enumerate(wanted)}
        rows = [[row_of[node] for node in path] for goal in paths for path in goal]
        index = torch.tensor([row for path in rows for row in path], device=log_probs.device)
        pieces = iter(log_probs.index_select(0, index).split([len(path) for path in rows]))
        errors = torch.stack([goal.error([next(pieces) for _ in goal.spans]) for goal in goals])
        gradients = torch.autograd.grad(errors.sum(), outputs)
        if self._by_unedited_keys and self._is_changed:
            inputs = self._unedited_keys(goals)

        owners = [owner_of.get(node) for node in nodes] if packed else [0] * len(tokens)
        # A text's first token is where attention rests. Its key is huge, and nothing like the same word's elsewhere.
        row_length = outputs[0].shape[1]
        firsts = [node.depth == 1 for node in nodes] if packed else [not at % row_length for at in range(len(tokens))]
        carriers = [
            [row for row, token in enumerate(tokens) if owners[row] == at and token in goal.focus and not firsts[row]]
            for at, goal in enumerate(goals)
        ]
        kept, sizes = [row for each in carriers for row in each], [len(each) for each in carriers]
        keys, slopes = ([each.flatten(0, -2)[kept].float() for each in part] for part in (inputs, gradients))
        directions = [key @ matrix.moments for key, matrix in zip(keys, self._matrices, strict=True)]
        by_goal = (zip(*(layer.split(sizes) for layer in part), strict=True) for part in (keys, directions, slopes))
        return [Slope(*each) for each in zip(errors.tolist(), *by_goal, strict=True)]

    @torch.no_grad()
    def _unedited_keys(self, goals: Sequence[Goal]) -> list[Tensor]:
        with restoring(matrix.layer.weight for matrix in self._matrices):
            for matrix in self._matrices:
                put(matrix.layer.weight, matrix.original)
            return self._run(_read_nodes(self._forest(goals)[0])).inputs

    def _run(self, wanted: Sequence[Node]) -> _Pass:
        run: list[int] = []
        inputs: list[Tensor] = []
        outputs: list[Tensor] = []

        def keep(matrix: EditedMatrix, tokens: Sequence[int], keys: Tensor, output: Tensor) -> None:
            run[:] = tokens
            inputs.append(keys.detach())
            outputs.append(output.requires_grad_())

        with self.model.changing(release=False), self._watching(keep):
            return _Pass(self.model.runner.logits_with_gradients(wanted), run, inputs, outputs)

    def _forest(self, goals: Sequence[Goal]) -> tuple[list[list[list[Node]]], dict[Node, int]]:
        """Goals share only the chat template's opening, so one backward pass gives each its own gradient."""
        root, paths = Node(), []
        owner_of: dict[Node, int] = {}
        template = self.model.codec.encode(Prompt(("a",)))[: self._template]
        for at in range(len(goals)):
            tokens = goals[at].spans[0].tokens
            shared = min(shared_length(template, tokens), *(span.start - 1 for span in goals[at].spans))
            fork = root.descend(tokens[:shared])
            fork.children, others = {}, fork.children
            paths.append([root.predictors(span) for span in goals[at].spans])
            fork.children = others
            owner_of |= {node: at for path in paths[-1] for node in path[-1].path()[shared:]}
        return paths, owner_of

    @contextmanager
    def _watching(self, watch: Callable[[EditedMatrix, Sequence[int], Tensor, Tensor], None]) -> Iterator[None]:
        """`watch` is given each matrix as it runs, with the pass's tokens, their keys and the matrix's output."""
        tokens: list[int] = []

        def note_tokens(module: nn.Module, arguments: tuple[Tensor]) -> None:
            tokens[:] = arguments[0].flatten().tolist()

        def hook(matrix: EditedMatrix, module: nn.Module, arguments: tuple[Tensor], output: Tensor) -> None:
            watch(matrix, tokens, arguments[0], output)

        with ExitStack() as hooks:
            hooks.enter_context(self.model.network.get_input_embeddings().register_forward_pre_hook(note_tokens))
            for matrix in self._matrices:
                hooks.enter_context(matrix.layer.register_forward_hook(partial(hook, matrix)))
            yield


def _read_nodes(paths: Sequence[Sequence[Sequence[Node]]]) -> list[Node]:
    return list(dict.fromkeys(node for goal in paths for path in goal for node in path))


def _log_prob(span: Span, found: list[Tensor]) -> Tensor:
    return found[0].gather(1, torch.tensor(span.targets, device=found[0].device)[:, None]).sum()
