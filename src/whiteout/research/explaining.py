"""PPA's sensitivity analysis, token by token, for each request."""

from contextlib import closing
from typing import Any

from whiteout.engine import Model
from whiteout.jobs.inputs import Location, Requests, checkpoint_of, identified
from whiteout.key import load_key
from whiteout.methods.sensitivity import key_places, memorisation_factors
from whiteout.methods.statements import truth
from whiteout.requests import Request
from whiteout.results import MASK, Explained, Explanation, Sensitivity
from whiteout.settings import ProtectSettings

_LEVELS = 4


def explain(model: Location, requests: Requests, **options: Any) -> Explanation:
    settings = ProtectSettings.of(options)
    sheet = identified(requests, load_key())
    with closing(Model(checkpoint_of(model, settings))) as loaded:
        return Explanation(confidential=settings.show_values, requests=[_row(loaded, each, settings) for each in sheet])


def _row(model: Model, request: Request, settings: ProtectSettings) -> Explained:
    """Anybody with the model could find the value that has these exact losses, so masked tokens get only a level."""
    [reading] = model.read([truth(model, request)])
    span, losses, shown = reading.span, [-each for each in reading.log_probs], settings.show_values
    factors, keys = [*memorisation_factors(losses), None], key_places(losses, settings)
    tokens = [
        Sensitivity(
            token=model.codec.decode(span.tokens[: span.start + at], [token]) if shown else "•",
            level=min(_LEVELS - 1, int(_LEVELS * max(0.0, factor or 0.0))),
            is_key=at in keys,
            loss=losses[at] if shown else None,
            factor=factor if shown else None,
        )
        for at, (token, factor) in enumerate(zip(span.targets, factors, strict=True))
    ]
    value = request.value if shown else MASK
    return Explained(id=request.id, name=request.name, kind=request.kind, value=value, tokens=tokens)
