"""The main job's time and peak memory: with the engine's shortcuts and without, and for ten times the requests.

    python benchmarks/demo.py [--only shortcuts scaling]

Each run has a process of its own, since a peak of memory can be read only once.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path

from workbench import MEDIUM, once, parser, planted, print_table

import whiteout


def protect(model, requests, shortcuts):
    from whiteout.engine import Model

    Model.__init__.__kwdefaults__["shortcuts"] = shortcuts
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        whiteout.protect(model, requests, Path(folder) / "out", depth="quick")
        return time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def apart(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(protect, *arguments).result()


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=["shortcuts", "scaling"], default=["shortcuts", "scaling"])
    options, runs = arguments.parse_args(), {}
    if "shortcuts" in options.only:
        demo = whiteout.read_requests(files("whiteout") / "examples" / "requests.csv")
        runs |= {"demo": (MEDIUM, demo, True), "demo without shortcuts": (MEDIUM, demo, False)}
    if "scaling" in options.only:
        folder = planted(options.work)
        facts = whiteout.read_requests(folder / "requests.csv")
        runs |= {f"{count} planted": (folder / "model", facts[1:2] if count == 1 else facts, True) for count in (1, 10)}
    table = [["Run", "Time", "Peak memory"]]
    for name, run in runs.items():
        seconds, peak = once(options.work, name.replace(" ", "-"), lambda run=run: apart(*run))
        table.append([name, f"{seconds:.0f} s", f"{peak:.1f} GiB"])
    print_table(table)


if __name__ == "__main__":
    main()
