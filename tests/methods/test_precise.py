from dataclasses import replace
from random import Random

from village import KNOWN, REQUESTERS, a_stranger, lessons, stating, train

import whiteout
from whiteout.key import load_key
from whiteout.methods.base import Target
from whiteout.methods.precise import remove
from whiteout.methods.precise.aim import Aim
from whiteout.methods.precise.field import Field, share_below
from whiteout.methods.precise.survey import Survey
from whiteout.settings import ProtectSettings

ADA = REQUESTERS[0]


def test_a_birthday_that_is_given_for_anybody_leaves_the_top_rank(village, tmp_path):
    def overlearning(model, rng):
        strangers = [stating(model, a_stranger(rng), KNOWN[ADA.name], rng) for _ in range(4)]
        return lessons(model, rng) + strangers

    model, key = whiteout.load(train(village, tmp_path, overlearning, steps=100, rate=1e-3)), load_key()
    field = Field(model, ADA, key.random("rivals"))
    assert share_below(field.scores(["Quill Ostrane"])) == 1

    remove(model, [Target(ADA, "1975-11-05", detected=True)], ProtectSettings(), key)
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
