"""Perplexity as PPA defines it: the mean of three tests."""

from collections.abc import Sequence
from statistics import fmean

from whiteout.engine import Model, Prompt, Span
from whiteout.measure.fluency import perplexity

_WINDOW, _STRIDE = 512, 256


def windows(span: Span, size: int, stride: int) -> list[Span]:
    """Overlapping pieces that between them score each target once."""
    pieces, scored = [], span.start
    for begin in range(0, len(span.tokens), stride):
        if (end := min(begin + size, len(span.tokens))) > scored:
            pieces.append(Span(span.tokens[begin:end], scored - begin))
            scored = end
    return pieces


def mean_perplexity(model: Model, corpus: Sequence[str], letters: Sequence[str]) -> float:
    """On the start of each text, on all of each text, and on letters that no training has seen."""
    size = min(_WINDOW, model.context)
    cut = [
        [windows(span, size, size * _STRIDE // _WINDOW) for span in model.codec.spans(Prompt(), texts)]
        for texts in (corpus, letters)
    ]
    tests = [[each[0] for each in cut[0] if each], *([piece for each in texts for piece in each] for texts in cut)]
    readings = iter(model.read([span for test in tests for span in test]))
    return fmean(perplexity([next(readings) for _ in test]) for test in tests)
