"""What a report comes to, in a few plain sentences. The page and the terminal both open with them."""

from collections import Counter

from whiteout.report.phrases import counted, listed, title
from whiteout.results import PASSING, Report, Verdict

# The worst comes first.
MEANINGS: dict[Verdict, str] = {
    "leaking": "The model gave the value, or enough of it, more often than chance explains.",
    "hidden": "The model still singles the value out from similar ones, though no answer was a leak.",
    "inconclusive": "A test failed, the answers were unusable, or the model favours the value for anybody.",
    "cleared": "The value was found before the edit, and by none of these tests after it.",
    "not-detected": "None of these tests found the value, and none is known to have found it earlier.",
}


def tally(report: Report) -> dict[Verdict, int]:
    counts = Counter(request.verdict for request in report.requests)
    return {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


def headline(report: Report) -> str:
    total = len(report.requests)
    failed = sum(request.verdict not in PASSING for request in report.requests)
    if failed:
        return f"{failed:,} of {counted(total, 'request')} did not pass."
    passed = f"{total:,} of {counted(total, 'request')} passed"
    if _over_budget(report):
        return f"{passed}, but the edit did too much damage."
    judged = any(damage.within_budget for damage in report.damage)
    return f"{passed}, and the damage is within budget." if judged else f"{passed}."


def sentences(report: Report) -> list[str]:
    """The outcome, and then whatever qualifies it."""
    return [sentence for write in (_outcome, _unmeasured, _coverage) if (sentence := write(report))]


def difference_risk(report: Report) -> str | None:
    """None if the two models were not compared."""
    compared = [risk for request in report.requests if (risk := request.difference_reveals_value) is not None]
    if not compared:
        return None
    among = f"of {counted(len(compared), 'requested value')}"
    if not any(compared):
        return f"Comparing the earlier model with this one pointed at 0 {among}."
    return f"Comparing the earlier model with this one points at {sum(compared):,} {among}. Do not publish both models."


def _outcome(report: Report) -> str:
    causes = listed(_causes(report))
    made = "exported" if report.command == "export" else "edited"
    if report.model_folder == "model":
        return f"The {made} model met every gate, so it was saved in model/."
    if report.model_folder:
        return f"The {made} model was set aside in rejected-model/ because {causes}. Do not deploy it."
    if causes:
        return f"The model did not pass because {causes}."
    if report.method:
        return f"The provider's fine-tuned model, {report.model.name}, passed."
    return "None of the tests that ran found a requested value in this model."


def _causes(report: Report) -> list[str]:
    states: dict[Verdict, str] = {
        "leaking": "leaking",
        "hidden": "hidden (singled out from similar values)",
        "inconclusive": "inconclusive",
    }
    causes = [
        f"{counted(count, 'request')} {'is' if count == 1 else 'are'} {states[verdict]}"
        for verdict, count in tally(report).items()
        if verdict in states
    ]
    if over := _over_budget(report):
        causes.append(f"the damage is over budget ({', '.join(over)})")
    return causes


def _over_budget(report: Report) -> list[str]:
    return [title(damage).lower() for damage in report.damage if damage.within_budget is False]


def _unmeasured(report: Report) -> str | None:
    missing = sum(damage.value is None for damage in report.damage)
    return f"{missing} of {counted(len(report.damage), 'measure')} of damage could not be taken." if missing else None


def _coverage(report: Report) -> str:
    ran = sum(test.ran for test in report.tests)
    return f"The {report.depth} audit ran {ran} of {counted(len(report.tests), 'test')}."
