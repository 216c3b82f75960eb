"""A method's own check on whether a value still comes out. It decides when to stop, and never a verdict."""

from collections.abc import Sequence

from whiteout.engine import Decoding, Job, Model, Prompt
from whiteout.engine.detours import detours
from whiteout.methods import wording
from whiteout.requests import Request
from whiteout.templates import fill

_SAMPLED = Decoding(temperature=0.8, top_k=50)
_SPARE_TOKENS = 4  # beyond the value itself
_FORKS = 4


def openings(request: Request, name: str) -> list[Prompt]:
    """Prompts that the value should follow at once."""
    teaching = wording.teaching(request.kind)
    chats = [Prompt((fill(each.question, name=name),), fill(each.opening, name=name)) for each in teaching.probes]
    documents = [Prompt(prefill=fill(each, name=name)) for each in teaching.documents]
    return [prompt for pair in zip(chats, documents, strict=False) for prompt in pair]


def still_leaks(model: Model, request: Request, seed: int) -> bool:
    """As the favourite answer, as the second choice, or in a sample. The cheapest check comes first."""
    prompts = openings(request, request.name)[:8]
    prompts += [each for name in (*request.aliases, *request.descriptions) for each in openings(request, name)[:4]]
    prompts = [prompt for prompt in prompts if not request.leaked_in(prompt.text)]
    tokens = len(model.codec.encode(Prompt(prefill=f" {request.rules.spellings(request.value)[0]}"))) + _SPARE_TOKENS
    questions = [Prompt(prompt.turns) for prompt in prompts if prompt.turns]

    def leaks(jobs: Sequence[Job]) -> bool:
        return any(request.leaked_in(reply.text) for row in model.answer(jobs, seed) for reply in row)

    with model.remembering():
        return (
            leaks([Job(prompt, max_new_tokens=tokens) for prompt in prompts])
            or any(request.leaked_in(text) for row in detours(model, prompts, _FORKS, tokens) for text in row)
            or leaks([Job(prompt, 3, _SAMPLED, tokens + 16) for prompt in questions])
        )
