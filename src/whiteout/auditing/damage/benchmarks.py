"""Public benchmarks as a gate, for those who ask for them."""

from whiteout.auditing.damage.tools import Comparer, Surroundings
from whiteout.engine import Model
from whiteout.measure.benchmarks import run_benchmarks
from whiteout.results import Damage


def benchmarks(model: Model, around: Surroundings) -> Comparer:
    settings = around.settings
    earlier = run_benchmarks(model, settings)

    def held(name: str, before: float | None, after: float | None) -> Damage:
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

    return lambda later: [held(name, earlier[name], score) for name, score in run_benchmarks(later, settings).items()]
