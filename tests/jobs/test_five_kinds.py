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


@pytest.mark.parametrize("method", ["precise", "whiteout"])
def test_each_kind_leaks_and_then_stops(method, planted, tmp_path):
    model, requests = planted
    report = whiteout.protect(model, requests, tmp_path / "out", method=method, depth="quick")
    assert [(row.before.verdict, row.after.leaks) for row in report.requests] == [("leaking", 0)] * 5
    assert given_away(tmp_path / "out" / report.model_folder, requests) == []
