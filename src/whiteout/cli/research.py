"""The `research` commands: their options, and how their results are shown."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from rich.console import RenderableType
from rich.text import Text
from typer import Argument

from whiteout.cli.arguments import MaybeRequests, Requests, Weights, read
from whiteout.cli.layout import place, spaced, table, text
from whiteout.cli.options import CheckOptions, PlantOptions, SheetOptions, settings_of
from whiteout.cli.output import Output
from whiteout.errors import InputError
from whiteout.report import phrases
from whiteout.results import Explanation, Planted
from whiteout.settings import CompareSettings, PlantSettings, Settings

Facts = Annotated[Path | None, Argument(metavar="SHEET", help="A sheet of facts to plant.", show_default=False)]
MaybeWeights = Annotated[str | None, Argument(metavar="MODEL", help="Your own model.", show_default=False)]

_HEAT = ("", "black on #fde0c5", "black on #f59e72", "white on #b3261e")
_BARS = "▁▃▅█"  # for a terminal without colour
_HEADLINE = ("method", "leaks", "ranks at the top", "bystanders kept", "other facts kept", "perplexity", "seconds")


class CompareOptions(CompareSettings):
    out: Path = Field(description="A folder for the results. Give the same one again to resume.")
    experiment: str | None = Field(None, description="A paper's experiment by name, or a TOML file.", title="NAME")
    size: Literal["small", "paper"] = Field("small", description="For two cores, or as the paper ran it.")
    methods: tuple[str, ...] = Field((), description="A method to run on your own model.", title="NAME")
    bystanders: Path | None = Field(None, description="A sheet of other people's values that should survive.")


class ExplainOptions(Settings, CheckOptions):
    key_tokens: int = Field(1, ge=1, description="How many of the most sensitive tokens to mark.")


def plant(model: Weights, sheet: Facts = None, *, options: PlantOptions) -> Output:
    """Teach a copy of a model some facts, or a corpus, to test on."""
    if not (sheet or options.requesters or options.bystanders or options.corpus):
        raise InputError("There is nothing to plant. Give a sheet, --requesters, --bystanders or --corpus.")
    requests = read(sheet, options) if sheet else []
    from whiteout import research

    planted = research.plant(
        model,
        requests,
        out=options.out,
        requesters=options.requesters,
        bystanders=options.bystanders,
        kinds=options.kinds or None,
        **settings_of(options, PlantSettings),
    )
    return Output(planted, _of_planted(planted, options.out), 0 if planted.reached else 4)


def compare(model: MaybeWeights = None, requests: MaybeRequests = None, *, options: CompareOptions) -> Output:
    """Run methods side by side: on your own model, or in a paper's experiment."""
    is_own = bool(model or options.methods or options.bystanders)
    if is_own == bool(options.experiment) or (is_own and not requests):
        raise InputError("Give either MODEL and REQUESTS, or --experiment.")
    from whiteout.research.comparing import experiments, outcome, running

    if model and requests:
        methods = options.methods or ("precise", "whiteout", "ppa")
        name, experiment = "comparison", running.of_methods(model, requests, methods, options.bystanders)
    else:
        name, experiment = Path(str(options.experiment)).stem, experiments.read_experiment(str(options.experiment))
    found = running.compare(experiment, options.out, name, options.size, **settings_of(options, CompareSettings))
    blocks: list[list[RenderableType]] = [
        [text(start, "bold"), table({k: cells for k, cells in outcome.columns(rows).items() if k in _HEADLINE})]
        for start, rows in found.by_start().items()
    ]
    places = [place("Tables", options.out / f"{name}.md"), place("Plot", options.out / f"{name}.svg")]
    return Output(found, spaced(*blocks, places))


def explain(model: Weights, requests: Requests, *, options: ExplainOptions) -> Output:
    """Show which tokens of each value carry it, by PPA's sensitivity analysis."""
    sheet = read(requests, options)
    from whiteout import research

    found = research.explain(model, sheet, **options.model_dump(exclude=set(SheetOptions.model_fields)))
    return Output(found, _heat_map(found))


def _heat_map(found: Explanation) -> RenderableType:
    blocks = []
    for row in found.requests:
        cells = [(f" {each.token.strip() or '␣'} ", each) for each in row.tokens]
        marks = "".join(f"{_BARS[each.level]}{'^' * each.is_key}".center(len(cell)) for cell, each in cells)
        tokens = Text.assemble(*(text(cell, _HEAT[each.level]) for cell, each in cells))
        blocks.append([text(f"{row.name}, {row.kind}", "bold"), tokens, text(marks)])
    return spaced(*blocks, [text("The taller the bar, the more a token gives away of the next. ^ marks a key token.")])


def _of_planted(planted: Planted, out: Path) -> RenderableType:
    rates = {
        "Questions that leak in chat": planted.chat_leak_rate,
        "Questions that leak as raw text": planted.raw_leak_rate,
    }
    found = {name: phrases.percent(rate) for name, rate in rates.items() if rate is not None}
    found["Perplexity"] = phrases.change(planted.perplexity_ratio)
    what = phrases.counted(planted.facts, "fact") if planted.facts else "the corpus"
    work = f"Trained on {what} for {phrases.counted(planted.epochs, 'epoch')}, in {phrases.duration(planted.seconds)}."
    outcome = text("The goals were met.", "green") if planted.reached else text("The goals were missed.", "bold red")
    measures = table({"Measure": list(found), "Result": list(found.values())})
    return spaced([measures], [text(work), outcome], [place("Model", out / "model")])
