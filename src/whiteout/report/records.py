"""One page for each request, to send to that person. It shows no value and nobody else."""

import re
import shutil
from pathlib import Path

from whiteout.report.page import render
from whiteout.results import Report


def write_records(report: Report, folder: Path, public_key: str) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)  # from a run that was stopped
    folder.mkdir()
    paths: dict[str, Path] = {}
    for number, request in enumerate(report.requests, 1):
        # An id is the user's own text, and some file systems take "A1" and "a1" for one name.
        stem = re.sub(r"[^A-Za-z0-9_-]", "_", request.id)[:80]
        while stem.casefold() in paths:
            stem += f"-{number}"
        paths[stem.casefold()] = path = folder / f"{stem}.html"
        path.write_bytes(render("letter.html", report=report, request=request, public_key=public_key).encode())
    return list(paths.values())
