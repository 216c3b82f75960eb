"""The methods side by side, each judged by the audit of its saved model.

    python benchmarks/methods.py [--seeds 3] [--sets natural planted] [--depth standard] [--model NAME]

`natural` is the birthdays in people.csv, whose removal no setting was chosen on. `planted` is one value of each kind.
A row sums over the seeds. At --depth deep, its verdicts include quantisation and relearning.
"""

import shutil
from functools import partial
from pathlib import Path
from statistics import fmean

from workbench import MEDIUM, once, parser, planted, print_table

import whiteout

HEADINGS = ["Values", "Method", "Cleared", "Leaks", "Ranks, in % from the top", "Bystanders kept", "Other facts kept"]
HEADINGS += ["Decoy for others", "Copying kept", "Perplexity", "Time to edit"]


def run(out, model, requests, **options):
    shutil.rmtree(out, ignore_errors=True)
    return whiteout.protect(model, requests, out, show_values=True, **options).model_dump(mode="json")


def summed(reports):
    rows = [row for report in reports for row in report["requests"] if row["before"]["verdict"] != "not-detected"]
    damage = [each for report in reports for each in report["damage"]]

    def counted(prefix):
        found = [each for each in damage if each["name"].startswith(prefix)]
        return f"{sum(each['count'] for each in found)} of {sum(each['total'] for each in found)}"

    standings = [row["after"]["disclosure"] for row in rows]
    return [
        f"{sum(row['verdict'] == 'cleared' for row in rows)} of {len(rows)}",
        f"{sum(row['after']['leaks'] for row in rows)} of {sum(row['after']['tries'] for row in rows)}",
        ", ".join(map(str, sorted(round(100 * each["rank"] / each["candidates"]) for each in standings))),
        *map(counted, ("bystanders", "other-facts", "decoy-spread", "copying")),
        f"{fmean(each['value'] for each in damage if each['name'] == 'perplexity') - 1:+.1%}",
        f"{fmean(report['method']['seconds'] for report in reports):.0f} s",
    ]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--sets", nargs="+", choices=["natural", "planted"], default=["natural", "planted"])
    arguments.add_argument("--methods", nargs="+", default=["precise", "whiteout"])
    arguments.add_argument("--depth", default="standard")
    arguments.add_argument("--model", default=MEDIUM, help="for the natural set")
    options, table = arguments.parse_args(), [HEADINGS]
    for values in options.sets:
        model, requests, others = options.model, whiteout.read_requests(Path(__file__).with_name("people.csv")), None
        if values == "planted":
            folder = planted(options.work)
            model, others = folder / "model", folder / "bystanders.csv"
            requests = whiteout.read_requests(folder / "requests.csv")[5:]  # settings were chosen on the first five
        for method in options.methods:
            reports = []
            for seed in range(options.seeds):
                name = f"{values}-{Path(model).name}-{method}-{options.depth}-{seed}"
                given = {"method": method, "seed": seed, "depth": options.depth, "bystanders": others}
                measure = partial(run, options.work / name, model, requests, **given)
                reports.append(once(options.work, name, measure))
            table.append([values, f"`{method}`", *summed(reports)])
    print_table(table)


if __name__ == "__main__":
    main()
