"""An experiment as data: which models and sheets, which methods, and what to measure. No torch."""

import tomllib
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from whiteout.errors import InputError
from whiteout.results import Depth
from whiteout.settings import Benchmark

SizeName = Literal["small", "paper"]
Measure = Literal["asking", "other-facts", "extraction", "soft-prompt", "attacks"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Start(_Part):
    """A model and the requests on it: planted in it, or else from a sheet."""

    name: str
    model: str
    plant: dict[str, Any] | None = None  # the options of `research plant`
    unplanted: bool = False  # start from the model as it was before the planting
    sheet: str | None = None  # "demo" is the demo's
    bystanders: str | None = None
    first: int | None = Field(default=None, ge=1)  # only so many of the requests
    arms: tuple[str, ...] = ()  # only those with these labels


class Arm(_Part):
    label: str
    method: str  # one of `protect`, or none, dp-decoding or jft
    options: dict[str, Any] = {}
    sweep: dict[str, list[Any]] = {}  # an arm for each combination

    def each(self) -> list["Arm"]:
        choices = [dict(zip(self.sweep, values, strict=True)) for values in product(*self.sweep.values())]
        return [
            Arm(
                label=", ".join([self.label, *(f"{name.replace('_', ' ')} {value}" for name, value in chosen.items())]),
                method=self.method,
                options=self.options | chosen,
            )
            for chosen in choices
        ]


class Size(_Part):
    starts: tuple[Start, ...]
    arms: tuple[Arm, ...] = ()  # in addition to the experiment's
    depth: Depth = "quick"  # how many wordings, samples and rivals; deep is the papers' 10 prompts of 10 samples
    benchmarks: tuple[Benchmark, ...] = ()
    benchmark_limit: int | None = None


class Experiment(_Part):
    title: str
    measures: tuple[Measure, ...] = ()  # beyond those that every arm gets
    arms: tuple[Arm, ...] = ()
    small: Size
    paper: Size | None = None

    def sized(self, name: SizeName) -> Size:
        if size := self.small if name == "small" else self.paper:
            return size
        raise InputError("This experiment has only a small size.")


def shipped() -> list[str]:
    return sorted(each.name.removesuffix(".toml") for each in (files("whiteout.research") / "papers").iterdir())


def read_experiment(name: str) -> Experiment:
    """One that is shipped, or a file."""
    source = files("whiteout.research") / "papers" / f"{name}.toml" if name in shipped() else Path(name)
    if not source.is_file():
        raise InputError(f"There is no experiment {name}. Give a TOML file, or one of: {', '.join(shipped())}.")
    try:
        return Experiment.model_validate(tomllib.loads(source.read_text("utf-8-sig")))
    except ValidationError as error:
        cause = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    except ValueError as error:
        cause = f"It is not valid TOML. {error}"
    raise InputError(f"Cannot read the experiment {name}. {cause}.")
