"""Audit any model, however it was edited."""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from whiteout.auditing.auditor import Auditor
from whiteout.engine import Model
from whiteout.folders import publishing
from whiteout.jobs.inputs import Location, Requests, checkpoint_of, identified
from whiteout.key import load_key
from whiteout.report import write_report
from whiteout.results import Report
from whiteout.settings import AuditSettings


def audit(
    model: Location, requests: Requests, *, before: Location | None = None, out: Location | None = None, **options: Any
) -> Report:
    """Test a model for each requested value. The options are those of `whiteout audit`, with underscores."""
    settings, key = AuditSettings.of(options), load_key()
    auditor = Auditor(identified(requests, key), settings, key)
    checkpoint = checkpoint_of(model, settings)
    earlier = checkpoint_of(before, settings) if before else None
    inputs = [each.folder for each in (checkpoint, earlier) if each]

    with publishing(Path(out), inputs=inputs, beside_others=True) if out else nullcontext() as draft:
        if earlier:
            with closing(Model(earlier)) as loaded:
                auditor.record_before(loaded)
        with closing(Model(checkpoint)) as loaded:
            report = auditor.report(loaded)
        if draft:
            write_report(report, draft)
    return report
