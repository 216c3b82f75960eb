"""A job's time and peak memory, for one request and for ten.

    python benchmarks/scaling.py [--jobs audit protect]

The ten are the five people of people.csv and the demo's five. Each run has a process of its own, since a peak of
memory can be read only once.
"""

import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.resources import files
from itertools import product
from multiprocessing import get_context
from pathlib import Path

from workbench import MEDIUM, once, parser, print_table

import whiteout


def run(job, requests, out):
    shutil.rmtree(out, ignore_errors=True)
    started = time.monotonic()
    getattr(whiteout, job)(MEDIUM, requests, out=out, depth="quick")
    return time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def apart(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(run, *arguments).result()


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--jobs", nargs="+", choices=["audit", "protect"], default=["audit", "protect"])
    options = arguments.parse_args()
    sheets = (Path(__file__).with_name("people.csv"), files("whiteout") / "examples" / "requests.csv")
    requests = [request for sheet in sheets for request in whiteout.read_requests(sheet)]
    table = [["Job", "Requests", "Time", "Peak memory"]]
    for job, count in product(options.jobs, (1, 10)):
        name = f"scaling-{job}-{count}"
        seconds, peak = once(options.work, name, partial(apart, job, requests[:count], options.work / name))
        table.append([job, count, f"{seconds:.0f} s", f"{peak:.1f} GiB"])
    print_table(table)


if __name__ == "__main__":
    main()
