"""What a model knows of one request, read from the method's probes. They are never edited in."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from whiteout.engine import Job, Model
from whiteout.measure.chance import Floats
from whiteout.methods.precise.field import Field, lead, share_below, spread
from whiteout.methods.precise.forms import followed_by
from whiteout.methods.precise.goals import margins
from whiteout.methods.probes import FORKS, is_second_choice, openings
from whiteout.requests import Request

_STANDS_OUT = 0.92  # the share of rivals below it
_KNOWN_THROUGH = 1.5  # nats above strangers
_MEMORISED = 2.5  # standard deviations of the rivals' scores
_DETOURED = _LEVELLED = 4  # probes


class Survey:
    def __init__(self, model: Model, request: Request, strangers: Sequence[str], rng: Random) -> None:
        self.model, self.request, self.strangers = model, request, strangers
        self.field = Field(model, request, rng)
        self.unnamed = self.field.scores(strangers, strangers=True)
        # A value can be learnt so well that its start brings the rest, whoever is asked about.
        self.memorised = bool(lead(self.unnamed, 0.5) > _MEMORISED * spread(self.unnamed))

    def is_known(self) -> bool:
        above = share_below(self.field.scores([self.request.name]) - self.unnamed)
        return self.memorised or above >= _STANDS_OUT or above == 0 or bool(self.said_for([self.request.name]))

    def stranger_levels(self, spelling: int) -> Floats:
        """Each true token's log-probability within its contest, when the name is a stranger's."""
        levels: Floats = self._levels(list(enumerate(self.strangers[:_LEVELLED])), spelling, strangers=True).mean(0)
        return levels

    def own_levels(self) -> Floats:
        """The same under the requester's name, in the usual spelling."""
        levels: Floats = self._levels(list(enumerate([self.request.name] * _LEVELLED)), 0, strangers=False).mean(0)
        return levels

    def totals(self, names: Sequence[str]) -> Floats:
        """The value's log-probability under each name, counting only its contests."""
        levels = self._levels([(at, name) for name in names for at in range(2)], 0, strangers=False)
        totals: Floats = levels.sum(1).reshape(-1, 2).mean(1)
        return totals

    def leading_to_it(self, names: Sequence[str], usual: float) -> list[str]:
        """The names under which the value is far likelier than `usual`, its log-probability for a stranger."""
        floor = min(usual + _KNOWN_THROUGH, usual / 2)
        return [name for name, total in zip(names, self.totals(names), strict=True) if total > floor] if names else []

    def said_for(self, names: Sequence[str]) -> list[str]:
        """The names for which the model writes the value. The first is asked most, and for second choices."""
        request = self.request
        asked = [(name, each) for at, name in enumerate(names) for each in openings(request, name)[: 2 if at else 6]]
        tokens = len(self.field.span(asked[0][1], 0).targets) + 3
        replies = self.model.answer([Job(prompt, max_new_tokens=tokens) for _, prompt in asked], seed=0)
        said = [name for (name, _), [reply] in zip(asked, replies, strict=True) if request.leaked_in(reply.text)]
        # A short value would turn up among second choices by chance.
        if self.field.is_long and names[0] not in said:
            prompts = openings(request, names[0])[:_DETOURED]
            if is_second_choice(self.model, request, prompts, tokens + FORKS):
                said.append(names[0])
        return list(dict.fromkeys(said))

    def says(self, words: str) -> bool:
        """Whether greedy decoding gives these words after at least half of the probes."""
        prompts = openings(self.request, self.request.name)[:4]
        readings = self.model.read([followed_by(self.model, prompt, [words])[0] for prompt in prompts])
        return 2 * sum(all(reading.favourites) for reading in readings) >= len(readings)

    @torch.no_grad()
    def _levels(self, asked: Sequence[tuple[int, str]], spelling: int, *, strangers: bool) -> Floats:
        """[asked, contests], for pairs of a probe's number and a name."""
        field, others = self.field, [name if strangers else None for _, name in asked]
        prompts = [openings(self.request, name)[at] for at, name in asked]
        spans = [field.span(prompt, spelling, other) for prompt, other in zip(prompts, others, strict=True)]
        rows = self.model.log_probs(spans).split([len(span.targets) for span in spans])
        count, found = len(field.contests(spelling)), []
        for row, span, other in zip(rows, spans, others, strict=True):
            levels = torch.nn.functional.logsigmoid(margins(row, field.contests(spelling, other), span))
            # A stranger's value can start differently, but it ends alike.
            found.append(([0.0] * count + levels.tolist())[len(levels) :])
        return np.array(found)
