"""The `export` commands."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from whiteout.cli import views
from whiteout.cli.arguments import MaybeRequests, Requests, Weights, read
from whiteout.cli.layout import place, spaced, text
from whiteout.cli.options import SheetOptions, settings_of
from whiteout.cli.output import Output
from whiteout.errors import InputError
from whiteout.report.phrases import counted
from whiteout.settings import ExportSettings, Settings


class GgufOptions(ExportSettings, SheetOptions):
    out: Path = Field(description="A new folder for the GGUF file, its Modelfile and its report.")
    ledger: Path | None = Field(None, description="Also test for this ledger's requests.")


class SamplesOptions(Settings, SheetOptions):
    out: Path = Field(description="A new folder for the samples.")
    format: Literal["openai", "trl", "llama-factory"] = Field("openai", description="The trainer that will read them.")
    samples: int = Field(10, ge=1, le=1000, description="For each request.")
    writer: str | None = Field(None, description="A model to word them, in place of templates.", title="MODEL")
    ledger: Path | None = Field(None, description="Also write this ledger's requests, and keep their decoys.")


def gguf(model: Weights, requests: MaybeRequests = None, *, options: GgufOptions) -> Output:
    """Convert and quantise a model for llama.cpp and Ollama, and audit that file."""
    if not (requests or options.ledger):
        raise InputError("Quantising can bring a value back, so the file is audited. Give REQUESTS or --ledger.")
    sheet = read(requests, options) if requests else None
    from whiteout.jobs.exporting import export_gguf

    report = export_gguf(model, sheet, options.out, ledger=options.ledger, **settings_of(options, ExportSettings))
    return Output(report, views.of_report(report, options.out), report.exit_code)


def samples(requests: Requests, *, options: SamplesOptions) -> Output:
    """Write camouflage samples for another trainer. They hold decoys only."""
    sheet = read(requests, options)
    from whiteout.jobs.exporting import export_samples

    given = settings_of(options, Settings) | options.model_dump(include={"samples", "ledger"})
    found = export_samples(sheet, options.out, options.format, writer=options.writer, **given)
    done = text(f"Wrote {counted(found.samples, 'sample')}. Audit the model that is trained on them.")
    return Output(found, spaced([done], [place("Folder", options.out)]))
