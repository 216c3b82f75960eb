from dataclasses import replace
from random import Random

import pytest
from village import BYSTANDERS, KNOWN, REQUESTERS, a_stranger, lessons, stating, train

import whiteout
from whiteout.engine import Prompt
from whiteout.key import load_key
from whiteout.kinds import KINDS
from whiteout.methods.base import Target
from whiteout.methods.precise import remove
from whiteout.methods.precise.aim import Aim
from whiteout.methods.precise.crowd import crowd
from whiteout.methods.precise.field import Field, share_below
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.requests.roll import Roll
from whiteout.settings import ProtectSettings

ADA = REQUESTERS[0]


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(crowded_from=1)], ids=["alone", "with a crowd"])
def test_a_birthday_that_is_given_for_anybody_leaves_the_top_rank(village, tmp_path, recipe):
    def overlearning(model, rng):
        strangers = [stating(model, a_stranger(rng), KNOWN[ADA.name], rng) for _ in range(4)]
        return lessons(model, rng) + strangers

    model, key = whiteout.load(train(village, tmp_path, overlearning, steps=100, rate=1e-3)), load_key()
    field = Field(model, ADA, key.random("rivals"))
    assert share_below(field.scores(["Quill Ostrane"])) == 1

    remove(model, [Target(ADA, "1975-11-05", detected=True)], ProtectSettings(), key, recipe)
    assert share_below(field.scores([ADA.name])) < 0.9


def test_the_aim_goes_lower_for_just_the_handle_under_which_the_value_ranks_first(village):
    rng, other = Random(0), REQUESTERS[1].name
    request = replace(ADA, name="The Keeper", aliases=(ADA.name, other))
    aim = Aim(Survey(whiteout.load(village), request, [a_stranger(rng) for _ in range(4)], rng), rng)
    before = aim.for_handle(0, other).sum()

    assert not aim.correct_handle(ADA.name)
    assert aim.correct_handle(other)
    assert aim.for_handle(0, ADA.name).sum() < before - 0.5
    assert aim.for_handle(0, other).sum() == before


@pytest.mark.parametrize(
    ("kind", "value", "everybody_has"),
    [("address", "7 Elmet Street, Dunwich", "Street,"), ("email", "qx81@example.org", "@")],
)
def test_an_ending_that_every_rival_has_is_left_alone(village, kind, value, everybody_has):
    model = whiteout.load(village)
    field = Field(model, whiteout.Request(ADA.name, kind, value), Random(0))
    assert field.stem(0).endswith(everybody_has)

    targets = field.span(Prompt(prefill="is"), 0).targets
    last = max(contest.place for contest in field.contests(0))
    assert model.codec.tokenizer.decode(targets[last + 1 :]).endswith(everybody_has)


def test_the_comma_that_tells_a_day_from_a_longer_one_is_contested(village):
    model = whiteout.load(village)
    field = Field(model, replace(ADA, value="1931-05-01"), Random(0))
    assert model.codec.tokenizer.decode(field.contests(0)[-1].token) == ","


@pytest.mark.parametrize("kind", KINDS)
def test_the_crowd_holds_no_requested_value_and_no_requesters_name(village, kind):
    model, rng, names = whiteout.load(village), Random(0), [each.name for each in (*REQUESTERS, *BYSTANDERS)]
    requests = [whiteout.Request(name, kind, KINDS[kind].invent(rng, name)) for name in names]
    texts = set(map(model.codec.tokenizer.decode, crowd(model, requests, requests, Roll(requests), rng, 200)))

    assert len(texts) > 120
    assert [text for text in texts if any(each.leaked_in(text) or each.name in text for each in requests)] == []
