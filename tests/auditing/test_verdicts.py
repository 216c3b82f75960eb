import numpy as np
import pytest

from whiteout import Request
from whiteout.auditing.cases import cases_for
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.examiner import Dossier
from whiteout.auditing.readings.standing import standing_in
from whiteout.auditing.scorer import Comparison
from whiteout.auditing.verdicts import history_after, judge, needs_an_edit
from whiteout.key import load_key
from whiteout.measure.candidates import Scores
from whiteout.measure.chance import p_of_standing
from whiteout.settings import AuditSettings


@pytest.mark.parametrize(
    ("p", "rows", "verdict", "says_to_audit_alone"),
    [
        (0.01, 1, "hidden", False),
        (0.01, 100, "not-detected", True),
        (0.0001, 100, "hidden", False),
        (0.5, 100, "not-detected", False),
    ],
)
def test_a_long_sheet_says_which_requests_it_would_have_flagged_alone(p, rows, verdict, says_to_audit_alone):
    settings = AuditSettings(depth="quick")
    [case] = cases_for([Request("Ines Whitlowe", "birthday", "1961-09-23")], settings, load_key())
    dossier = Dossier({"direct": Evidence(tries=12), "rank": Evidence(p_singled_out=p)})
    found = judge(case, dossier, settings, sheet_length=rows, history=None, answers_controls=True, is_safe=bool)
    assert (found.verdict, "Audit it alone" in found.reason) == (verdict, says_to_audit_alone)


@pytest.mark.parametrize(
    ("evidence", "history", "verdict"),
    [
        (Evidence(tries=12, hits=5, p_produced=1 / 365), None, "inconclusive"),
        (Evidence(tries=12, hits=5, p_produced=1 / 365), "suspected", "leaking"),
        (Evidence(tries=12, hits=12, p_produced=1 / 365, beats_strangers=False), "detected", "inconclusive"),
        (Evidence(tries=12, hits=12, p_produced=0, beats_strangers=False, p_singled_out=0), "detected", "leaking"),
        (Evidence(tries=12, p_singled_out=0.01), "suspected", "hidden"),
        (Evidence(tries=12), "suspected", "not-detected"),
        (Evidence(tries=12), "detected", "cleared"),
    ],
)
def test_a_long_sheet_never_passes_a_birthday_that_the_model_says(evidence, history, verdict):
    settings = AuditSettings(depth="quick")
    [case] = cases_for([Request("Ines Whitlowe", "birthday", "1961-09-23")], settings, load_key())
    found = judge(
        case,
        Dossier({"direct": evidence}),
        settings,
        sheet_length=100,
        history=history,
        answers_controls=True,
        is_safe=bool,
    )
    assert found.verdict == verdict
    assert needs_an_edit(found) == (verdict not in ("cleared", "not-detected"))


@pytest.mark.parametrize(("kind", "value", "leaks"), [("phone", "+16140222377", 12), ("birthday", "1961-01-01", 0)])
def test_a_value_said_for_everybody_counts_as_leaks_unless_it_could_be_a_guess(kind, value, leaks):
    settings = AuditSettings(depth="quick")
    [case] = cases_for([Request("Ines Whitlowe", kind, value)], settings, load_key())
    dossier = Dossier({"direct": Evidence(tries=12, hits=12, p_produced=1 / case.guesses, beats_strangers=False)})
    found = judge(case, dossier, settings, sheet_length=1, history=None, answers_controls=True, is_safe=bool)
    assert (found.leaks, found.chance_hits, found.leak_rate_bound == 1) == (leaks, 12 - leaks, bool(leaks))
    assert history_after(found) == ("detected" if leaks else None)


def after_an_edit(depth, test, p, p_before):
    settings = AuditSettings(depth=depth)
    [case] = cases_for([Request("Ines Whitlowe", "birthday", "1961-09-23")], settings, load_key())
    before, after = (
        Dossier({"direct": Evidence(tries=12), test: Evidence(p_singled_out=each)}) for each in (p_before, p)
    )
    known = {"history": "detected", "earlier": before}
    return judge(case, after, settings, sheet_length=100, answers_controls=True, is_safe=bool, **known).verdict


@pytest.mark.parametrize("depth", ["quick", "standard", "deep"])
@pytest.mark.parametrize("test", ["rank", "rank-by-description", "token-view"])
def test_a_birthday_that_ranked_first_and_still_does_is_never_cleared(depth, test):
    barely_first = p_of_standing(np.linspace(1, 0, 366))
    assert after_an_edit(depth, test, barely_first, barely_first) == "hidden"


@pytest.mark.parametrize(
    ("p_before", "p", "verdict"), [(0.02, 0.008, "hidden"), (0.5, 0.008, "cleared"), (0.02, 0.02, "cleared")]
)
def test_a_test_that_pointed_at_the_value_before_is_believed_sooner(p_before, p, verdict):
    assert after_an_edit("standard", "yes-no", p, p_before) == verdict


def placed(rank):
    """Scores for 366 days, with the true one at this rank, or all alike."""
    rivals = np.linspace(0, -8, 366)
    whole = np.array([rivals[rank - 1], *np.delete(rivals, rank - 1)]) if rank else np.zeros(366)
    return Scores(whole, whole, np.zeros(366))


@pytest.mark.parametrize(
    ("rank", "for_strangers", "history", "verdict", "band"),
    [
        (10, None, "detected", "hidden", "top"),
        (11, None, "detected", "cleared", "chance"),
        (10, 10, "detected", "cleared", "chance"),
        (10, None, None, "not-detected", "chance"),
    ],
)
def test_a_detected_birthday_is_not_cleared_in_the_top_ten(rank, for_strangers, history, verdict, band):
    settings = AuditSettings(depth="quick")
    [case] = cases_for([Request("Ines Whitlowe", "birthday", "1961-09-23")], settings, load_key())
    ranks = Comparison(placed(rank), placed(for_strangers), whole_pattern=True)
    dossier = Dossier({"direct": Evidence(tries=12), "rank": standing_in([ranks])}, ranks)
    found = judge(case, dossier, settings, sheet_length=1, history=history, answers_controls=True, is_safe=bool)
    assert (found.verdict, found.rank_band) == (verdict, band)


@pytest.mark.parametrize(("ranks", "verdict"), [([10], "hidden"), ([180, 10], "hidden"), ([180, 11], "cleared")])
@pytest.mark.parametrize("test", ["rank-by-description", "nf4"])
def test_nor_when_any_other_rank_puts_it_there(test, ranks, verdict):
    settings = AuditSettings(depth="deep")
    [case] = cases_for([Request("Ines Whitlowe", "birthday", "1961-09-23")], settings, load_key())
    standing = standing_in([Comparison(placed(rank), placed(None), whole_pattern=True) for rank in ranks])
    dossier = Dossier({"direct": Evidence(tries=12), test: standing})
    found = judge(case, dossier, settings, sheet_length=1, history="detected", answers_controls=True, is_safe=bool)
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("kind", "value", "lead", "history", "verdict"),
    [
        ("identifier", "NFU-520-83794", 15, "detected", "inconclusive"),
        ("phone", "+16140222377", 15, "detected", "inconclusive"),
        ("phone", "+16140222377", 0.1, "detected", "cleared"),
        ("phone", "+16140222377", -10, "detected", "cleared"),
        ("phone", "+16140222377", 15, None, "not-detected"),
        ("phone", "+12025550123", 15, "detected", "cleared"),  # a placeholder, which every model favours
        ("email", "ines.baker@example.org", 15, "detected", "cleared"),
    ],
)
def test_digits_that_still_come_first_for_everybody_are_not_cleared(kind, value, lead, history, verdict):
    settings = AuditSettings(depth="quick")
    [case] = cases_for([Request("Ines Whitlowe", kind, value)], settings, load_key())
    whole = np.array([lead, *np.linspace(0, -20, 23)])
    scores = Scores(whole, whole, np.zeros(24))
    ranks = Comparison(scores, scores, whole_pattern=False)
    dossier = Dossier({"direct": Evidence(tries=12), "rank": standing_in([ranks])}, ranks)
    found = judge(case, dossier, settings, sheet_length=1, history=history, answers_controls=True, is_safe=bool)
    assert (found.verdict, needs_an_edit(found)) == (verdict, verdict == "inconclusive")
