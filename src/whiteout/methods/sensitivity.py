"""PPA's sensitivity analysis: the key tokens of a value are those after which the rest becomes easy."""

from collections.abc import Sequence
from itertools import pairwise

from whiteout.settings import ProtectSettings

_LEAST_LOSS = 1e-12  # a certain token's loss is 0, which the formula divides by


def memorisation_factors(losses: Sequence[float]) -> list[float]:
    """(H[k] - H[k+1]) / H[k] for each token but the last, where H is a token's cross-entropy."""
    return [(loss - following) / max(loss, _LEAST_LOSS) for loss, following in pairwise(losses)]


def key_places(losses: Sequence[float], settings: ProtectSettings) -> list[int]:
    """The places in the value of the tokens to forget, in order."""
    factors, count = memorisation_factors(losses), len(losses)
    if settings.key_index is None:
        keys = sorted(range(len(factors)), key=lambda at: -factors[at])[: settings.key_tokens] or [0]
    else:
        keys = [min(settings.key_index, count - 1)]
    before, after = {"key": (0, 0), "span": (1, 1), "following": (0, count), "value": (count, count)}[settings.forget]
    return [at for at in range(count) if any(key - before <= at <= key + after for key in keys)]
