"""The columns that record a person's decision: `confirmed` and `verified_by`."""

import pytest

from whiteout.requests import Request, read_sheet

ADA = "Ada Example"
EMAIL = (ADA, "email", "quill@example.org")
HEADER = "name,kind,value,count,where found,confidence,confirmed\n"


def row(decision, value="quill@example.org"):
    return f"{ADA},email,{value},3,2024-01-31.mbox:12,0.95,{decision}\n"


@pytest.mark.parametrize(
    ("yes", "no"), [("yes", "no"), (" Y ", "N"), ("TRUE", "False"), ("1", "0"), ("Ja", "Nein"), ("Yes.", "No.")]
)
def test_only_the_rows_that_say_yes_are_requests(yes, no, save):
    sheet = read_sheet(save(HEADER + row(yes) + row(no, "not even an address")))
    assert [(r.name, r.kind, r.value) for r in sheet.requests] == [EMAIL]
    assert sheet.notes == ["Row 3: Left out, since confirmed says no."]


def test_every_undecided_row_is_named(problems):
    found = problems(HEADER + row("") + row("yes") + row("maybe") + row("n/a"))
    assert [(problem.row, problem.column) for problem in found] == [(number, '"confirmed"') for number in (2, 4, 5)]


def test_tick_boxes_and_json_booleans_are_decisions(facts, workbook):
    rows = [["name", "email", "confirmed"], [ADA, "quill@example.org", True], [ADA, "heron@example.net", False]]
    assert facts(workbook(rows), "sheet.xlsx") == [EMAIL]
    assert facts([dict(zip(rows[0], each, strict=True)) for each in rows[1:]], "sheet.json") == [EMAIL]


def test_an_object_that_lacks_the_field_is_undecided(problems):
    objects = [{"name": ADA, "email": "quill@example.org", "confirmed": "yes"}, {"name": ADA, "email": "b@example.net"}]
    assert [problem.row for problem in problems(objects, "sheet.json")] == [2]


def test_a_sheet_of_nothing_but_no_says_so(problems):
    assert "every row says no" in problems(HEADER + row("no"))[0].cause


def test_where_a_value_was_found_is_no_value_in_a_wide_sheet_either(facts):
    assert facts(f"name,email,where found,confirmed\n{ADA},quill@example.org,inbox@example.net:4,yes\n") == [EMAIL]


def test_a_column_about_the_requester_is_no_decision(facts):
    assert facts(f"name,email,requester confirmed\n{ADA},quill@example.org,by letter\n") == [EMAIL]


@pytest.mark.parametrize("heading", ["verified_by", "Verified by", "ID checked by"])
def test_the_verifier_survives_a_merge(heading, save):
    text = f"name,email,{heading}\n{ADA},quill@example.org,\n{ADA},quill@example.org,dpo@example.com\n"
    (request,) = read_sheet(save(text)).requests
    assert request.verified_by == "dpo@example.com"
    assert "dpo" not in repr(request)


def test_a_blank_verifier_is_none():
    assert Request(*EMAIL, verified_by=" ").verified_by is None


def test_a_verifier_may_not_give_the_value_away(problems):
    (problem,) = problems(f"name,email,verified_by\n{ADA},quill@example.org,reply from quill@example.org\n")
    assert "verified_by column gives away the email" in problem.cause
