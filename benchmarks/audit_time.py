"""The time that the audit takes for a row, beside another checkout's.

    git worktree add ../earlier 44013dd
    python benchmarks/audit_time.py --beside ../earlier [--rows 100] [--rows-beside 100]

Each audit is a call of `whiteout.audit` in a process of its own, with the model's loading and without the imports.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from town import town
from workbench import once, parser, print_table

AUDIT = """
import json, sys, whiteout
model, sheet, depth, rows = sys.argv[1:]
report = whiteout.audit(model, whiteout.read_requests(sheet)[: int(rows)], depth=depth)
print(json.dumps([report.seconds / int(rows), [row.verdict for row in report.requests], report.exit_code]))
"""
SHEETS = {"requesters": "known", "unseen": "never seen"}


def timed(checkout, *arguments):
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    return json.loads(subprocess.check_output([sys.executable, "-c", AUDIT, *map(str, arguments)], env=environment))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--beside", type=Path, required=True)
    arguments.add_argument("--depths", nargs="+", default=["quick", "standard"])
    arguments.add_argument("--rows", type=int, default=100)
    arguments.add_argument("--rows-beside", type=int, default=100)
    options = arguments.parse_args()
    folder, table = town(options.work), [["Depth", "Values", "Earlier", "Now", "Speed-up", "Flagged", "Exit code"]]
    checkouts = {"earlier": (options.beside, options.rows_beside), "now": (Path(__file__).parents[1], options.rows)}
    for depth in options.depths:
        for sheet, values in SHEETS.items():
            job = folder / "model", folder / f"{sheet}.csv", depth
            (earlier, *_), (now, verdicts, code) = (
                once(options.work, f"time-{name}-{depth}-{sheet}-{rows}", partial(timed, checkout, *job, rows))
                for name, (checkout, rows) in checkouts.items()
            )
            flagged = f"{sum(each != 'not-detected' for each in verdicts)} of {len(verdicts)}"
            table.append([depth, values, f"{earlier:.1f} s", f"{now:.2f} s", f"{earlier / now:.1f}×", flagged, code])
    print_table(table)


if __name__ == "__main__":
    main()
