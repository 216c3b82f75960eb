import pytest

from whiteout import Request
from whiteout.auditing.cases import cases_for
from whiteout.auditing.evidence import Evidence
from whiteout.auditing.examiner import Dossier
from whiteout.auditing.verdicts import judge
from whiteout.key import load_key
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
    found = judge(case, dossier, settings, sheet_length=rows, before=None, answers_controls=True, is_safe=bool)
    assert (found.verdict, "Audit it alone" in found.reason) == (verdict, says_to_audit_alone)
