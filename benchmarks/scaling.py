"""The main job's time and peak memory, for one request and for ten.

    python benchmarks/scaling.py

The ten are the five people of people.csv and the demo's five. Each run has a process of its own, since a peak of
memory can be read only once.
"""

import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path

from workbench import MEDIUM, once, parser, print_table

import whiteout


def protect(requests, out):
    shutil.rmtree(out, ignore_errors=True)
    started = time.monotonic()
    report = whiteout.protect(MEDIUM, requests, out, depth="quick", show_values=True)
    return time.monotonic() - started, report.method.seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def apart(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(protect, *arguments).result()


def main():
    work = parser(__doc__).parse_args().work
    sheets = (Path(__file__).with_name("people.csv"), files("whiteout") / "examples" / "requests.csv")
    requests = [request for sheet in sheets for request in whiteout.read_requests(sheet)]
    table = [["Requests", "Time", "Of that, the edit", "Peak memory"]]
    for count in (1, 10):
        name = f"scaling-{count}"
        seconds, editing, peak = once(work, name, lambda count=count, name=name: apart(requests[:count], work / name))
        table.append([count, f"{seconds:.0f} s", f"{editing:.0f} s", f"{peak:.1f} GiB"])
    print_table(table)


if __name__ == "__main__":
    main()
