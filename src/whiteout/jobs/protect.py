"""The main job: audit, edit, save, and audit what was saved."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

from whiteout.auditing.auditor import Auditor
from whiteout.auditing.verdicts import is_detected
from whiteout.engine import Model
from whiteout.folders import publishing
from whiteout.jobs.inputs import Location, Requests, checkpoint_of, identified
from whiteout.jobs.planning import plan
from whiteout.key import load_key
from whiteout.methods import choose_method
from whiteout.methods.base import Method, Outcome, Target
from whiteout.report import write_report
from whiteout.requests import decoy_for
from whiteout.results import MethodRecord, Report
from whiteout.settings import ProtectSettings

_UNCHECKED = "The decoy's street is invented, but was not checked against real ones."


def protect(model: Location, requests: Requests, out: Location, **options: Any) -> Report:
    """Write an edited model and its evidence to `out`. Options are those of `whiteout protect`, with underscores."""
    settings, key = ProtectSettings.of(options), load_key()
    sheet = identified(requests, key)
    targets = [
        Target(request, decoy_for(request, sheet, key), withhold=(request.answer or settings.answer) == "withhold")
        for request in sheet
    ]
    method, auditor = choose_method(targets, settings), Auditor(sheet, settings, key)
    original = checkpoint_of(model, settings)

    with publishing(Path(out), inputs=[original.folder], size=original.size) as draft:
        saved = replace(original, folder=draft / "candidate")
        with closing(Model(original)) as loaded:
            if settings.dry_run:
                return _dry_run(loaded, auditor.report(loaded), method, targets, settings)
            auditor.record_before(loaded)
            targets = [replace(each, detected=auditor.detected_before(each.request)) for each in targets]
            started = monotonic()
            outcome = method.edit(loaded, targets, settings, key)
            seconds = monotonic() - started
            loaded.save(saved.folder)
        with closing(Model(saved)) as loaded:
            report = _with_edit(auditor.report(loaded), outcome, targets, settings, seconds)
        saved.folder.rename(draft / str(report.model_folder))
        write_report(report, draft)
    return report


def _dry_run(model: Model, report: Report, method: Method, targets: list[Target], settings: ProtectSettings) -> Report:
    rows = zip(targets, report.requests, strict=True)
    targets = [replace(target, detected=is_detected(row.after)) for target, row in rows]
    return report.model_copy(update={"plan": plan(model, settings.method, method, targets, report.seconds)})


def _with_edit(
    report: Report, outcome: Outcome, targets: list[Target], settings: ProtectSettings, seconds: float
) -> Report:
    rows = []
    for row, edit, target in zip(report.requests, outcome.edits, targets, strict=True):
        decoy = None if target.withhold else target.decoy
        notes = edit.notes + [_UNCHECKED] * bool(decoy and row.kind == "address")
        shown = {"decoy": decoy if settings.show_values else None, "notes": notes}
        rows.append(row.model_copy(update={"edit": edit.model_copy(update=shown)}))
    method = MethodRecord(
        name=settings.method, settings=outcome.settings, steps=outcome.steps, seconds=round(seconds, 1)
    )
    edited = report.model.model_copy(update={"name": f"{report.model.name}, edited"})
    return report.model_copy(update={"command": "protect", "method": method, "model": edited, "requests": rows})
