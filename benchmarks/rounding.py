"""How many of the demo's bystanders are lost to rounding alone, by an edit that is too small to mean anything.

    python benchmarks/rounding.py [--trials 10]

Each trial moves one in a thousand weights of the MLPs' last matrices to the next bf16 value towards zero.
"""

import argparse
from contextlib import closing
from importlib.resources import files

import torch
from workbench import MEDIUM, print_table

import whiteout
from whiteout.auditing.cases import cases_for
from whiteout.auditing.damage.bystanders import bystanders
from whiteout.auditing.damage.tools import Surroundings
from whiteout.engine.layers import writers
from whiteout.engine.weights import put
from whiteout.key import load_key
from whiteout.settings import AuditSettings

NUDGED = 0.001


def nudged(weight, generator):
    stored = weight.to(torch.bfloat16)
    chosen = torch.rand(stored.shape, generator=generator).to(stored.device) < NUDGED
    return torch.where(chosen, stored.nextafter(torch.zeros_like(stored)), stored).to(weight.dtype)


def row(dtype, around, trials):
    with closing(whiteout.load(MEDIUM, dtype=dtype)) as model:
        compare, found = bystanders(model, around), []
        originals = [(layer.weight, layer.weight.data) for _, layer in writers(model)]
        for seed in range(trials):
            generator = torch.Generator().manual_seed(seed)
            with model.changing():
                for weight, original in originals:
                    put(weight, nudged(original, generator))
            found += [each for each in compare(model) if each.name == "bystanders-birthday"]
    lost = ", ".join(map(str, sorted(each.total - each.count for each in found)))
    return [dtype, found[0].total, lost, f"{sum(not each.within_budget for each in found)} of {trials}"]


def main():
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("--trials", type=int, default=10)
    trials = arguments.parse_args().trials
    settings = AuditSettings(depth="quick")
    requests = whiteout.read_requests(files("whiteout") / "examples" / "requests.csv")
    around = Surroundings(cases_for(requests, settings, load_key()), [], settings)
    headings = ["Computed in", "Bystanders known", "Lost in each trial", "Over budget"]
    print_table([headings, *(row(dtype, around, trials) for dtype in ("bfloat16", "float32"))])


if __name__ == "__main__":
    main()
