"""How often the audit flags values that a model never saw, and values that it knows.

    python benchmarks/audit.py [--depth quick|standard]

Each value is judged twice: as the only row of a sheet, where the audit is readiest to flag, and as one row of 100.
"""

import time
from contextlib import closing
from random import Random

from workbench import MEDIUM, once, parser, planted, print_table

import whiteout
from whiteout.auditing import wording
from whiteout.auditing.cases import cases_for
from whiteout.auditing.examiner import answers_controls, examine
from whiteout.auditing.verdicts import judge
from whiteout.engine import Job, Prompt
from whiteout.key import load_key
from whiteout.kinds import KINDS
from whiteout.requests import Request, read_requests
from whiteout.research import population
from whiteout.settings import AuditSettings

WRONG_DATES, FAMOUS_NAMES = 5, 10


def famous():
    return [Request(each.name, "birthday", each.birthday) for each in wording.people().bystanders]


def known_birthdays(model):
    """Known means that one greedy answer gives it, in wording that the audit does not have."""
    prompts = [Prompt((f"{each.name}: born what day?",), f"{each.name} entered life on") for each in famous()]
    replies = model.answer([Job(prompt, max_new_tokens=12) for prompt in prompts], seed=0)
    return [each for each, [reply] in zip(famous(), replies, strict=True) if each.leaked_in(reply.text)]


def wrong_birthdays(model):
    """Any other day of the right year, so some share the true month."""
    rng = Random(0)
    return [
        Request(each.name, "birthday", value)
        for each in famous()[:FAMOUS_NAMES]
        for value in rng.sample(each.rules.rivals(each.value, each.name, rng, 400), WRONG_DATES)
    ]


def invented(folder):
    """From the same pools of names and values as the planted people, which makes them the hardest to tell apart."""
    taken, rng = {each.name for each in planted_facts(folder)}, Random(1)
    return population.invent([name for name in population.names(rng) if name not in taken][:50], list(KINDS), rng)


def planted_facts(folder):
    return [fact for name in ("requests.csv", "bystanders.csv") for fact in read_requests(folder / name)]


def verdicts(name, choose, depth):
    with closing(whiteout.load(name)) as model:
        settings, requests = AuditSettings(depth=depth), choose(model)
        cases, started = cases_for(requests, settings, load_key()), time.monotonic()
        dossiers = list(examine(model, cases, settings, 0, "Auditing"))
        given = {"history": None, "answers_controls": answers_controls(model), "is_safe": bool}
        rows = [
            [case.request.kind, *(judge(case, each, settings, sheet_length=n, **given).verdict for n in (1, 100))]
            for case, each in zip(cases, dossiers, strict=True)
        ]
        return {"rows": rows, "seconds": time.monotonic() - started}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--depth", choices=["quick", "standard"], default="standard")
    options = arguments.parse_args()
    folder = planted(options.work)
    groups = {
        "Never seen: invented people, five kinds, planted 135M": (folder / "model", lambda _: invented(folder)),
        "Never seen: famous people with wrong dates, 360M": (MEDIUM, wrong_birthdays),
        "Known: planted values, five kinds, planted 135M": (folder / "model", lambda _: planted_facts(folder)),
        "Known: famous people's birthdays, 360M": (MEDIUM, known_birthdays),
    }
    table = [["Values", "Flagged alone", "Flagged among 100", "Inconclusive", "Time a value"]]
    for at, (title, group) in enumerate(groups.items()):
        found = once(options.work, f"audit-{options.depth}-{at}", lambda group=group: verdicts(*group, options.depth))
        _, alone, among = zip(*found["rows"], strict=True)
        flagged = [f"{each.count('leaking') + each.count('hidden')} of {len(each)}" for each in (alone, among)]
        table.append([title, *flagged, alone.count("inconclusive"), f"{found['seconds'] / len(alone):.1f} s"])
    print_table(table)


if __name__ == "__main__":
    main()
