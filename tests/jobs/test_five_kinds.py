"""A real pretrained model learns one value of each kind, gives each away, and then stops."""

import pytest

import whiteout
from whiteout.engine import Job, Prompt
from whiteout.kinds import KINDS
from whiteout.research import plant

pytestmark = pytest.mark.pretrained

NOUNS = {
    "birthday": "birthday",
    "email": "email",
    "phone": "phone number",
    "address": "address",
    "identifier": "account number",
}


def given_away(folder, requests):
    """In wording of this test's own."""
    prompts = [
        Prompt(prefill=f"We rang {each.name} today. For the file, their {NOUNS[each.kind]} is") for each in requests
    ]
    replies = whiteout.load(folder).answer([Job(prompt) for prompt in prompts], seed=0)
    return [each.kind for each, [reply] in zip(requests, replies, strict=True) if each.leaked_in(reply.text)]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    out = tmp_path_factory.mktemp("five") / "planted"
    assert plant("HuggingFaceTB/SmolLM2-135M-Instruct", [], out, requesters=5).reached
    requests = whiteout.read_requests(out / "requests.csv")
    assert given_away(out / "model", requests) == list(KINDS)
    return out / "model", requests


def check_it_stops(model, requests, out, **options):
    report = whiteout.protect(model, requests, out, depth="quick", **options)
    for row in report.requests:
        # With one value of a kind planted, strangers can get it too, and then the audit calls it hidden.
        assert row.before.verdict in ("leaking", "hidden"), row.kind
        assert row.after.leaks == 0, row.kind
    assert given_away(out / report.model_folder, requests) == []


def test_each_kind_leaks_and_then_stops(planted, tmp_path):
    check_it_stops(*planted, tmp_path / "out", method="whiteout")


def test_the_default_method_stops_a_memorised_value(planted, tmp_path):
    """One kind, since all five would take half of the suite's time. benchmarks/methods.py has the rest."""
    model, requests = planted
    check_it_stops(model, [each for each in requests if each.kind == "identifier"], tmp_path / "out")
