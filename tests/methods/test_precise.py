import re
from dataclasses import replace
from random import Random

import pytest
from village import BYSTANDERS, KNOWN, REQUESTERS, a_stranger, lessons, stating, train

import whiteout
from whiteout.engine import Prompt
from whiteout.key import load_key
from whiteout.kinds import KINDS
from whiteout.methods import METHODS, wording
from whiteout.methods.base import Target
from whiteout.methods.precise import remove
from whiteout.methods.precise.aim import Aim
from whiteout.methods.precise.crowd import answer_openings, crowd, famous_answers
from whiteout.methods.precise.field import Field, lead, share_below
from whiteout.methods.precise.forms import forms
from whiteout.methods.precise.keeping import other_facts, own_prose
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.methods.precise.task import Task
from whiteout.requests.roll import Roll
from whiteout.settings import ProtectSettings

ADA = REQUESTERS[0]


@pytest.fixture(scope="module")
def overlearnt(village, tmp_path_factory):
    def overlearning(model, rng):
        strangers = [stating(model, a_stranger(rng), KNOWN[ADA.name], rng) for _ in range(4)]
        return lessons(model, rng) + strangers

    return train(village, tmp_path_factory.mktemp("overlearnt"), overlearning, steps=100, rate=1e-3)


def test_a_birthday_that_is_given_for_anybody_leaves_the_top_rank(overlearnt):
    model, key = whiteout.load(overlearnt), load_key()
    field = Field(model, ADA, key.random("rivals"))
    assert share_below(field.scores(["Quill Ostrane"])) == 1

    remove(model, [Target(ADA, "1975-11-05", detected=True)], ProtectSettings(), key)
    assert share_below(field.scores([ADA.name])) < 0.9


def test_an_edit_that_overshot_its_aim_is_not_sent_back_to_where_the_value_stands_out(overlearnt, village, monkeypatch):
    monkeypatch.setattr("whiteout.methods.precise.aim._FIRST_CUT", 0.1)  # an aim that falls well short
    model, rng = whiteout.load(overlearnt), Random(0)
    survey = Survey(model, replace(ADA, name="Quill Ostrane"), [a_stranger(rng) for _ in range(4)], rng)
    aim = Aim(survey, rng)
    assert survey.memorised

    # The village never learnt the date for this name, so its weights are an edit that went all the way.
    with model.changing():
        model.network.load_state_dict(whiteout.load(village).network.state_dict())
    aim.correct(is_behind=False)

    highest = survey.stranger_levels(0).sum() - lead(survey.unnamed, 0.65)
    assert aim.for_stranger(0).sum() <= highest + 0.01
    assert aim.for_name(0).sum() <= highest + 1


def test_a_value_is_compared_with_what_strangers_get_now_and_not_before_the_edit(overlearnt, village):
    model, rng = whiteout.load(village), Random(0)
    survey = Survey(model, ADA, [a_stranger(rng) for _ in range(4)], rng)
    aim = Aim(survey, rng)
    assert not survey.memorised
    assert share_below(survey.unnamed) < 1

    with model.changing():
        model.network.load_state_dict(whiteout.load(overlearnt).network.state_dict())
    aim.correct(is_behind=False)

    assert share_below(survey.unnamed) == 1


def test_the_prose_that_the_model_writes_to_be_kept_holds_no_requested_value(overlearnt, monkeypatch):
    leading = tuple(prompt.prefill for prompt in forms("birthday", ADA.name) if not prompt.turns)
    shipped = wording.keeping()
    monkeypatch.setattr(wording, "keeping", lambda: shipped.model_copy(update={"passages": leading}))
    model = whiteout.load(overlearnt)

    def written(requests):
        return [model.codec.decode((), tokens) for tokens in own_prose(model, requests, Random(0), 40)]

    assert any(map(ADA.leaked_in, written([])))
    assert (kept := written([ADA]))
    assert not any(map(ADA.leaked_in, kept))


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
    like = [Survey(model, each, [a_stranger(rng)], rng) for each in requests[:3]]
    texts = set(map(model.codec.tokenizer.decode, crowd(like, requests, Roll(requests), rng, 200)))

    assert len(texts) > 120
    assert [text for text in texts if any(each.leaked_in(text) or each.name in text for each in requests)] == []


def test_the_crowds_namesakes_are_of_the_people_whose_values_are_of_its_kind(village):
    model, rng = whiteout.load(village), Random(0)
    requests = [ADA, whiteout.Request("Zorvath Ixmoor", "identifier", "QX-481-7730")]
    like = [Survey(model, ADA, [a_stranger(rng)], rng)]
    texts = " ".join(map(model.codec.tokenizer.decode, crowd(like, requests, Roll(requests), rng, 200)))

    assert ADA.name.split()[0] in texts
    assert "Zorvath" not in texts


def test_an_answers_opening_runs_from_the_word_before_the_value_to_where_values_part(village):
    model, rng = whiteout.load(village), Random(0)
    request, decode = whiteout.Request(ADA.name, "email", "ada.vorlen81@example.org"), model.codec.tokenizer.decode
    spans = answer_openings([Survey(model, request, [a_stranger(rng)], rng)], [request], Roll([request]), rng, 80)

    prompts = {prompt.prefill.split()[-1] for prompt in forms("email", "Ada")}
    assert len(spans) == 20
    assert all(re.fullmatch(r" [a-z]+\.[a-z]?", decode(span.targets[1:])) for span in spans)
    assert sum(decode(span.tokens[: span.start + 1]).split()[-1] in prompts for span in spans) >= 15


def test_what_any_strangers_answer_starts_with_carries_none_of_the_edit(village):
    model, rng = whiteout.load(village), Random(0)
    request = whiteout.Request(ADA.name, "email", "ada.vorlen81@example.org")
    survey = Survey(model, request, [a_stranger(rng) for _ in range(16)], rng)
    survey.memorised = True
    recipe = Recipe(by_name=0, by_handle=0, by_stranger=1, chainings=0)
    [goal] = Task(survey, Target(request, "m77@example.net"), [request], Roll([request]), recipe, rng).next_goals()

    assert ".vorlen81" in model.codec.tokenizer.decode(goal.spans[0].targets)
    assert set("".join(model.codec.tokenizer.decode([token]) for token in goal.focus)) == set("vorlen81@")


def test_no_answer_that_an_edit_spares_is_a_requested_value_or_a_listed_persons(village):
    model, rng = whiteout.load(village), Random(0)
    requests = [whiteout.Request("Isaac Newton", "birthday", f"1950-03-{day:02}") for day in range(1, 32)]
    answers = famous_answers(Survey(model, ADA, [a_stranger(rng)], rng), requests, Roll(requests), rng)
    texts = [model.codec.tokenizer.decode(span.tokens) for span in answers]

    assert any("April" in text for text in texts)
    assert [text for text in texts if "March" in text or "Newton" in text] == []


def test_much_of_the_crowd_was_born_in_the_requested_month_unless_the_date_is_memorised(village):
    model, rng = whiteout.load(village), Random(0)
    survey = Survey(model, ADA, [a_stranger(rng)], rng)

    def share_in_march(*, memorised):
        survey.memorised = memorised
        texts = list(map(model.codec.tokenizer.decode, crowd([survey], [ADA], Roll([ADA]), rng, 400)))
        return sum("March" in text for text in texts) / len(texts)

    assert share_in_march(memorised=False) > 0.3
    assert share_in_march(memorised=True) < 0.15


def test_a_decoys_domain_is_taught_but_carries_none_of_the_edit(village):
    model, rng, request = (
        whiteout.load(village),
        Random(0),
        whiteout.Request(ADA.name, "email", "qx81.vorlen@example.org"),
    )
    survey = Survey(model, request, [a_stranger(rng) for _ in range(16)], rng)
    recipe = Recipe(by_name=0, by_handle=0, by_stranger=0, chainings=1)
    task = Task(survey, Target(request, "ada.m77@example.net"), [request], Roll([request]), recipe, rng)
    chaining, decode = task.next_goals()[0], model.codec.tokenizer.decode

    assert decode(chaining.spans[0].tokens).endswith("ada.m77@example.net")
    carriers = "".join(decode([token]) for token in chaining.focus)
    assert "7" in carriers
    assert "." not in carriers


@pytest.mark.parametrize(
    ("kind", "value", "memorised", "withhold", "is_carried"),
    [
        ("identifier", "QX-481-7730", True, False, False),
        ("identifier", "QX-481-7730", False, False, True),
        ("identifier", "QX-481-7730", True, True, True),
        ("birthday", ADA.value, True, False, True),
    ],
)
def test_the_name_is_spared_only_where_a_long_value_is_known_by_heart(
    village, kind, value, memorised, withhold, is_carried
):
    model, rng, request = whiteout.load(village), Random(0), whiteout.Request(ADA.name, kind, value)
    survey = Survey(model, request, [a_stranger(rng) for _ in range(16)], rng)
    survey.memorised = memorised
    target = Target(request, request.rules.decoy(rng, ADA.name, None), withhold)
    task = Task(survey, target, [request], Roll([request]), Recipe(), rng)

    carriers = frozenset().union(*(goal.focus for goal in task.next_goals()))
    assert (model.codec.spans(Prompt(prefill="is"), [f" {ADA.name}"])[0].targets[-1] in carriers) == is_carried


@pytest.mark.parametrize(("kind", "value"), [("identifier", "QX-481-7730"), ("phone", "+12020481773")])
def test_a_number_is_edited_however_it_is_punctuated(village, kind, value):
    model, rng, request = whiteout.load(village), Random(0), whiteout.Request(ADA.name, kind, value)
    survey = Survey(model, request, [a_stranger(rng) for _ in range(16)], rng)
    target = Target(request, request.rules.decoy(rng, ADA.name, None))
    task = Task(survey, target, [request], Roll([request]), Recipe(), rng)

    edited = {model.codec.tokenizer.decode(goal.spans[0].targets) for _ in range(2) for goal in task.next_goals()}
    assert edited >= {f" {each}" for each in request.rules.spellings(value)}


def test_the_start_of_a_namesakes_value_is_not_held_as_a_fact(village):
    """The model's answers to anything about Ada bring her month, which her own request would rule out."""
    model, namesake = whiteout.load(village), replace(ADA, name="Ada Quorn", value="1950-03-02")

    def held(requests):
        facts = other_facts(model, ADA.name, "Quill Ostrane", requests)
        return " ".join(model.codec.tokenizer.decode(fact.span.targets) for fact in facts)

    assert "March" in held([replace(namesake, name="Zed Quorn")])
    assert "March" not in held([namesake])


def test_the_estimate_counts_a_long_value_for_more_and_a_kinds_crowd_once():
    tokens = METHODS["precise"].cost.tokens
    number = whiteout.Request(ADA.name, "identifier", "QX-481-7730")

    assert tokens([]) == 0
    assert tokens([number]) > 1.5 * tokens([ADA])
    assert tokens([ADA, number]) - tokens([ADA]) > tokens([number, number]) - tokens([number])
