"""The default method under a workload: many requests in one run, and many runs in succession.

    python benchmarks/workload.py [--loads together succession] [--requests 50] [--bystanders 70] [--runs 10]

The values are planted, of all five kinds by turns. Each run in the succession takes one request and the last run's
output, whether or not that passed. It keeps no ledger, which would repair a request that came back. Its row is one
audit of the last model against the first, for all the requests.
"""

from functools import partial

from tables import HEADINGS, summed
from workbench import CROWD, once, parser, planted, print_table, protected

import whiteout


def together(work, model, requests, **options):
    name = f"together-{len(requests)}-{options['depth']}"
    report = once(work, name, partial(protected, work / name, model, requests, **options))
    return [f"{len(requests)} requests in one run", *summed([report], report["method"]["seconds"])]


def succession(work, original, requests, **options):
    model, seconds = original, 0
    for at, request in enumerate(requests):
        name = f"succession-{at}"
        # Only the last model is judged, so the runs on the way need no bystanders and no more than a quick audit.
        report = once(work, name, partial(protected, work / name, model, [request], depth="quick"))
        [model], seconds = (work / name).glob("*model"), seconds + report["method"]["seconds"]

    def audited():
        return whiteout.audit(model, requests, before=original, show_values=True, **options).model_dump(mode="json")

    report = once(work, f"succession-of-{len(requests)}-{options['depth']}", audited)
    return [f"{len(requests)} runs in succession", *summed([report], seconds)]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--loads", nargs="+", choices=["together", "succession"], default=["together", "succession"])
    arguments.add_argument("--requests", type=int, default=CROWD["requesters"])
    arguments.add_argument("--bystanders", type=int, default=CROWD["bystanders"])
    arguments.add_argument("--runs", type=int, default=10)
    arguments.add_argument("--depth", default="standard")
    options, table = arguments.parse_args(), [["Workload", *HEADINGS]]
    if options.runs > options.requests:
        arguments.error("Each run takes one of the requests, so --runs cannot exceed --requests.")
    folder = planted(options.work, requesters=options.requests, bystanders=options.bystanders)
    requests = whiteout.read_requests(folder / "requests.csv")
    given = {"depth": options.depth, "bystanders": folder / "bystanders.csv"}
    if "together" in options.loads:
        table.append(together(options.work, folder / "model", requests[: options.requests], **given))
    if "succession" in options.loads:
        table.append(succession(options.work, folder / "model", requests[: options.runs], **given))
    print_table(table)


if __name__ == "__main__":
    main()
