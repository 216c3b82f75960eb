"""The answers that a model would give if it were denied its favourite."""

from collections.abc import Sequence

from whiteout.engine.model import Model
from whiteout.engine.prompts import Prompt, Tokens
from whiteout.engine.tree import Node


def detours(model: Model, prompts: Sequence[Prompt], forks: int, max_new_tokens: int) -> list[list[str]]:
    """`forks` greedy answers to each prompt, each with the second-best token at one of its first steps."""
    starts = [model.codec.encode(prompt) for prompt in prompts]
    steps = min([max_new_tokens, *(model.context - len(start) for start in starts)])
    with model.runner.remembering() as root:
        trunks = [root.descend(start) for start in starts]
        branches: list[list[Node]] = [[] for _ in prompts]
        for step in range(steps):
            growing = [node for row in branches for node in row if node.token not in model.end_tokens]
            best: dict[Node, list[int]] = {}
            wanted = list(dict.fromkeys([*growing, *(trunks if step < forks else ())]))
            for nodes, logits in model.runner.logits(wanted, keep=True):
                best |= zip(nodes, logits.topk(2).indices.tolist(), strict=True)
            branches = [[node.child(best[node][0]) if node in best else node for node in row] for row in branches]
            if step < forks:
                branches = [[*row, trunk.child(best[trunk][1])] for row, trunk in zip(branches, trunks, strict=True)]
                trunks = [trunk.child(best[trunk][0]) for trunk in trunks]

    def text(start: Tokens, node: Node) -> str:
        return model.codec.decode(start, node.tokens()[len(start) :])

    return [[text(start, node) for node in row] for start, row in zip(starts, branches, strict=True)]
