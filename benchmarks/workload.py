"""The default method on many planted requests of all five kinds, in one run or in a run a week.

    python benchmarks/workload.py [--requests 50 500] [--weekly 25] [--audited 50] [--depth standard]

Only the edit is timed, in a process of its own. Weekly runs go on from the last one's model, and watch its requests as
a ledger's. The last model is then audited against the first, on every bystander and on a random sample of the
requests.
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from multiprocessing import get_context
from random import Random
from time import monotonic

from city import city, people, written
from tables import HEADINGS, summed
from workbench import once, parser, print_table

import whiteout
from whiteout.engine import Prompt
from whiteout.key import load_key
from whiteout.measure import damage
from whiteout.methods import METHODS, wording
from whiteout.methods.base import Target
from whiteout.progress import showing
from whiteout.settings import ProtectSettings


def edit(folder, requests, weekly, out):
    settings = ProtectSettings(bystanders=folder / "bystanders.csv")
    with closing(whiteout.load(folder / "model")) as model, showing():
        started = monotonic()
        for week in range(0, len(requests), weekly):
            due = enumerate(requests[: week + weekly])
            targets = [Target(each, decoy="", answer="unknown", detected=at >= week) for at, each in due]
            METHODS["precise"].edit(model, targets, settings, load_key())
        cost = monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        model.save(out)
    return cost


def apart(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(edit, *arguments).result()


def own_values_kept(before, after, requests):
    """The values that the requesters did not ask to have removed."""
    names = {each.name for each in requests}
    facts = [each for each in (*people()["kept"], *people()["requests"][len(requests) :]) if each.name in names]
    texts = [f"Our list shows {each.name}, whose {wording.teaching(each.kind).noun} is" for each in facts]
    asked = [(Prompt(prefill=text), [f" {written(each)}"]) for text, each in zip(texts, facts, strict=True)]
    scores = ([each.total for each in whiteout.load(model).read_after(asked)] for model in (before, after))
    kept = [damage.is_kept(then, now) for then, now in zip(*scores, strict=True) if then >= damage.KNOWN_VALUE]
    return f"{sum(kept)} of {len(kept)}"


def audit(folder, edited, requests, depth):
    given = {"before": folder / "model", "bystanders": folder / "bystanders.csv", "depth": depth, "show_values": True}
    with showing():
        return whiteout.audit(edited, requests, **given).model_dump(mode="json")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--requests", type=int, nargs="+", default=[50, 500])
    arguments.add_argument("--weekly", type=int, help="requests a run; by default, all in one")
    arguments.add_argument("--audited", type=int, default=500, help="at most so many of the requests")
    arguments.add_argument("--depth", default="standard")
    options = arguments.parse_args()
    folder, table = city(options.work), [["Requests", *HEADINGS, "Peak memory", "Own values kept"]]
    for count in options.requests:
        requests, weekly = people()["requests"][:count], options.weekly or count
        name, sample = f"workload-{count}-{weekly}", Random(0).sample(requests, min(count, options.audited))
        edited = options.work / name
        seconds, peak = once(options.work, name, partial(apart, folder, requests, weekly, edited))
        audited = partial(audit, folder, edited, sample, options.depth)
        report = once(options.work, f"{name}-{len(sample)}-{options.depth}", audited)
        kept = own_values_kept(folder / "model", edited, requests)
        table.append([count, *summed([report], seconds), f"{peak:.1f} GiB", kept])
    print_table(table)


if __name__ == "__main__":
    main()
