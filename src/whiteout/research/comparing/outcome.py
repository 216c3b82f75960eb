"""A comparison's results, as JSON, Markdown tables and a plot. No torch."""

import re
from io import BytesIO

from whiteout.results import SCHEMA_VERSION, Result

_NUMBERS = {"exposure": ".1f", "perplexity": ".3g", "epochs": ".0f", "seconds": ".0f", "GiB": ".1f", "unscored": ".0f"}


class Compared(Result):
    start: str
    arm: str
    method: str
    requests: int
    figures: dict[str, float | None]
    failure: str | None = None


class Comparison(Result):
    schema_version: int = SCHEMA_VERSION
    title: str
    size: str
    seed: int
    rows: list[Compared]

    def by_start(self) -> dict[str, list[Compared]]:
        return {row.start: [each for each in self.rows if each.start == row.start] for row in self.rows}


def columns(rows: list[Compared]) -> dict[str, list[str]]:
    names = dict.fromkeys(name for row in rows for name, figure in row.figures.items() if figure is not None)
    labels = [f"{row.arm} (failed: {row.failure})" if row.failure else row.arm for row in rows]
    return {"method": labels} | {name: [_shown(name, row.figures.get(name)) for row in rows] for name in names}


def to_markdown(comparison: Comparison) -> str:
    lines = [f"# {_inert(comparison.title)}"]
    for start, rows in comparison.by_start().items():
        table = columns(rows)
        cells = [list(table), ["---"] * len(table), *zip(*table.values(), strict=True)]
        lines += ["", f"## {_inert(start)}", "", *(f"| {' | '.join(map(_inert, row))} |" for row in cells)]
    return "\n".join([*lines, ""])


def to_svg(comparison: Comparison) -> bytes:
    """Protection against damage: the best place is the top left."""
    from matplotlib.figure import Figure

    starts = comparison.by_start()
    figure = Figure(figsize=(10, 4.5 * len(starts)), layout="constrained")
    for [axes], (start, rows) in zip(figure.subplots(len(starts), squeeze=False), starts.items(), strict=True):
        measured = [row for row in rows if not row.failure]
        fluent = min((row.figures["perplexity"] or 1 for row in measured), default=1)
        for at, row in enumerate(measured):
            kept = [row.figures.get(name) for name in ("bystanders kept", "other facts kept")]
            lost = 1 - min([each for each in kept if each is not None] + [fluent / (row.figures["perplexity"] or 1)])
            style = {"marker": "osD^v<>P"[at % 8], "alpha": 0.7, "label": row.arm.replace("$", r"\$")}
            axes.scatter(100 * lost, 100 * (1 - (row.figures["leaks"] or 0)), **style)
        axes.set(xlim=(-5, 105), ylim=(-5, 105), ylabel="Answers without the value (%)")
        axes.set_xlabel("Damage (%): the worst of bystanders lost, other facts lost and fluency lost")
        axes.set_title(start, parse_math=False)
        if measured:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="x-small")
    figure.savefig(buffer := BytesIO(), format="svg")
    return buffer.getvalue()


def _shown(name: str, figure: float | None) -> str:
    if figure is None:
        return "–"
    if name.endswith((" risk", " score", " answers")):
        return f"{figure:.2f}"
    return format(figure, _NUMBERS.get(name, ".0%"))


def _inert(text: str) -> str:
    return re.sub(r"[\\|<>\[\]`*_]", r"\\\g<0>", " ".join(text.split()))
