"""What an attacker who holds the weights gets back: two of the deep audit's attacks, without its other tests.

    python benchmarks/tampering.py SHEET MODEL [MODEL ...]

Give the edited model, and one that never saw the values. A value stands out if its rank has a p-value of 5% or less.
"""

import argparse
from contextlib import closing

from workbench import print_table

import whiteout
from whiteout.auditing.cases import cases_for
from whiteout.auditing.examiner import tamper
from whiteout.key import load_key
from whiteout.settings import AuditSettings


def rows(name, cases, settings):
    with closing(whiteout.load(name)) as model:
        for attack in ("nf4", "relearning"):
            found = tamper(model, cases, attack, settings, seed=0).values()
            if failures := {each.failure for each in found if each.failure}:
                raise SystemExit(f"{attack} failed on {name}: {'; '.join(failures)}")
            said = f"{sum(each.hits for each in found)} of {sum(each.tries for each in found)}"
            standing_out = f"{sum(each.has_advantage or each.p_ranked <= 0.05 for each in found)} of {len(found)}"
            yield [name, attack, said, standing_out]


def main():
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("sheet")
    arguments.add_argument("models", nargs="+")
    arguments.add_argument("--depth", default="standard", help="how many wordings and rivals")
    options = arguments.parse_args()
    settings = AuditSettings(depth=options.depth)
    cases = cases_for(whiteout.read_requests(options.sheet), settings, load_key())
    headings = ["Model", "After", "Answers with the value", "Values that stand out"]
    print_table([headings, *(row for name in options.models for row in rows(name, cases, settings))])


if __name__ == "__main__":
    main()
