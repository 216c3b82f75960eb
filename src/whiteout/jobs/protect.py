"""The main job: audit, edit, save, and audit what was saved."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

from whiteout.auditing.auditor import Auditor
from whiteout.engine import Model
from whiteout.folders import publishing
from whiteout.jobs.inputs import Location, Requests, checkpoint_of, identified
from whiteout.key import load_key
from whiteout.methods import choose_method
from whiteout.methods.base import Outcome, Target
from whiteout.report import write_report
from whiteout.requests import decoy_for
from whiteout.results import MethodRecord, Report
from whiteout.settings import ProtectSettings


def protect(model: Location, requests: Requests, out: Location, **options: Any) -> Report:
    """Write an edited model and its evidence to `out`. Options are those of `whiteout protect`, with underscores."""
    settings, key = ProtectSettings.of(options), load_key()
    sheet = identified(requests, key)
    targets = [Target(request, decoy_for(request, sheet, key)) for request in sheet]
    method, auditor = choose_method(targets, settings), Auditor(sheet, settings, key)
    original = checkpoint_of(model, settings)

    with publishing(Path(out), inputs=[original.folder], size=original.size) as draft:
        saved = replace(original, folder=draft / "candidate")
        with closing(Model(original)) as loaded:
            auditor.record_before(loaded)
            started = monotonic()
            outcome = method(loaded, targets, settings, key)
            seconds = monotonic() - started
            loaded.save(saved.folder)
        with closing(Model(saved)) as loaded:
            report = _with_edit(auditor.report(loaded), outcome, targets, settings, seconds)
        saved.folder.rename(draft / str(report.model_folder))
        write_report(report, draft)
    return report


def _with_edit(
    report: Report, outcome: Outcome, targets: list[Target], settings: ProtectSettings, seconds: float
) -> Report:
    rows = []
    for row, edit, target in zip(report.requests, outcome.edits, targets, strict=True):
        unchecked = ["The decoy's street is invented, but was not checked against real ones."] * (row.kind == "address")
        shown = {"decoy": target.decoy if settings.show_values else None, "notes": edit.notes + unchecked}
        rows.append(row.model_copy(update={"edit": edit.model_copy(update=shown)}))
    method = MethodRecord(
        name=settings.method, settings=outcome.settings, steps=outcome.steps, seconds=round(seconds, 1)
    )
    edited = report.model.model_copy(update={"name": f"{report.model.name}, edited"})
    return report.model_copy(update={"command": "protect", "method": method, "model": edited, "requests": rows})
