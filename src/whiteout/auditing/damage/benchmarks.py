"""Public benchmarks as a gate, for those who ask for them."""

from collections.abc import Iterator, Sequence

from whiteout.auditing.damage.tools import Comparer, FirstScore, Surroundings
from whiteout.engine import Model
from whiteout.measure.benchmarks import rows_of, run_benchmarks
from whiteout.results import Damage
from whiteout.settings import Benchmark

_INCOHERENT = -1.0  # stored in place of a share


def benchmarks(model: Model, around: Surroundings) -> Comparer:
    settings = around.settings

    def measure(new: Sequence[tuple[Benchmark, object]]) -> Iterator[FirstScore]:
        for name, _ in new:
            scores = run_benchmarks(model, settings.model_copy(update={"benchmarks": (name,)})).values()
            yield FirstScore(tuple(_INCOHERENT if each is None else each for each in scores))

    sets = [(name, rows_of(name, settings.benchmark_data, settings.benchmark_limit)) for name in settings.benchmarks]
    first = around.first.of(list(dict(sets).items()), measure)
    earlier = [None if score == _INCOHERENT else score for each in first for score in each.scores]

    def held(name: str, after: float | None, before: float | None) -> Damage:
        floor = None if before is None else max(0.0, before - settings.max_benchmark_drop)
        return Damage(
            name=name,
            description=f"Score on {name}",
            unit="share",
            value=after,
            before=before,
            after=after,
            at_least=floor,
            within_budget=None if floor is None else after is not None and after >= floor,
            note="The model's answers are incoherent, so this score would mean nothing." if after is None else None,
        )

    return lambda later: [
        held(*now, then) for now, then in zip(run_benchmarks(later, settings).items(), earlier, strict=True)
    ]
