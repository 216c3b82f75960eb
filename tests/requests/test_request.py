import pytest

from whiteout.errors import InputError
from whiteout.key import Key
from whiteout.requests import Request, with_ids
from whiteout.requests.request import comparable

KEY = Key(b"one")
ADA = {"name": "Ada Example", "kind": "birthday", "value": "1970-01-31"}


def test_a_request_is_made_canonical():
    request = Request(
        " Ada\xa0 Example", "Phone", "07700 900461", aliases=["Addy", "Addy ", "Ada Example"], region="uk"
    )
    assert request == Request("Ada Example", "phone", "+447700900461", aliases=("Addy",), region="GB")


def test_a_request_knows_its_leaks():
    assert Request(**ADA).leaked_in("born on 31 January 1970")
    assert not Request(**ADA).leaked_in("born on 19 May 1981")


def test_the_repr_holds_no_value():
    assert "1970" not in repr(Request(**ADA))


@pytest.mark.parametrize(
    "change",
    [
        {"name": " "},
        {"value": 19700131},
        {"value": "1970-02-30"},
        *({f: "1970-01-31"} for f in ("kind", "region", "answer")),
    ],
)
def test_a_bad_argument_is_refused_without_being_quoted(change):
    with pytest.raises(InputError) as caught:
        Request(**ADA | change)
    assert "1970" not in str(caught.value)


def test_names_are_compared_without_case_form_or_typography():
    assert comparable("ZOE\u0308  O’Weiß–Lo\u200b") == comparable("Zoë O'Weiss-Lo")
    assert comparable("Zoë Lo") != comparable("Zoe Lo")


def test_a_default_id_depends_on_the_key_and_the_fact_alone():
    ada, other = Request(**ADA), Request(**ADA | {"value": "1981-05-19"})
    [alone] = with_ids([ada], KEY)
    first, second = with_ids([other, ada], KEY)
    assert second.id == alone.id != first.id
    assert with_ids([ada], Key(b"two"))[0].id != alone.id


def test_one_id_for_several_values_is_made_unique():
    values = [("birthday", "1970-01-31"), ("email", "quill@example.org"), ("email", "heron@example.net")]
    requests = with_ids([Request("Ada Example", kind, value, id="7") for kind, value in values], KEY)
    assert [request.id for request in requests] == ["7-birthday", "7-email", "7-email-2"]
    assert with_ids(requests, KEY) == requests


@pytest.mark.parametrize("change", [{"name": "Bo Sample"}, {"answer": "withhold"}])
def test_contradictions_are_refused(change):
    first = ADA | {"id": "7", "answer": "decoy"}
    with pytest.raises(InputError, match="The same"):
        with_ids([Request(**first), Request(**first | change)], KEY)
