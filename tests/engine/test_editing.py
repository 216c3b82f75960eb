from random import Random

import pytest
import torch
from safetensors.torch import load_file
from tiny import save_tiny

from whiteout.engine import Prompt, Span, load
from whiteout.engine.edited_matrix import Heard
from whiteout.engine.editing import Editor, Goal

FAMILIES = ["llama", "gpt2", "gemma2", "phi"]  # gemma2 takes the plain path


def editor_for(model):
    editor, rng = Editor(model, [0.0], seed=0), Random(0)
    editor.listen([Heard(1.0, [tuple(rng.choices(range(4, 300), k=20)) for _ in range(20)])], ridge=0.05)
    return editor


def goal_for(model, name, answer):
    [span] = model.codec.spans(Prompt((f"When was {name} born?",), "In"), [answer])
    focus = frozenset(model.codec.tokenizer.encode(f" {name}", add_special_tokens=False))
    return Goal([span], lambda found: -found[0][0, span.targets[0]], focus)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_goals_slope_does_not_depend_on_its_neighbours(family, open_model):
    model = open_model(family)
    editor, goals = editor_for(model), [goal_for(model, "Ada", " May"), goal_for(model, "Example", " June")]
    for together, goal in zip(editor.measure(goals), goals, strict=True):
        [alone] = editor.measure([goal])
        assert len(alone.keys[0]) >= 1
        torch.testing.assert_close(
            (together.keys, together.gradients), (alone.keys, alone.gradients), atol=1e-4, rtol=0
        )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_step_meets_its_cuts_where_every_token_carries_the_change(family, open_model):
    model = open_model(family)
    editor, every_token = editor_for(model), frozenset(range(model.runner.vocabulary))
    spans = [model.codec.spans(Prompt(prefill=text), [" May"])[0] for text in ("Ada was born in", "His email is")]
    goals = [Goal([span], lambda found, span=span: -found[0][0, span.targets[0]], every_token) for span in spans]
    before = editor.measure(goals)
    editor.step(before, [0.05, 0.0], damping=0.0, trust=1.0)
    moved = [old.error - new.error for old, new in zip(before, editor.measure(goals), strict=True)]
    assert moved == pytest.approx([0.05, 0.0], abs=0.015)


def test_a_change_far_below_the_stored_precision_survives_saving(saved, tmp_path):
    folder, name = saved(dtype=torch.bfloat16, intermediate_size=512), "model.layers.0.mlp.down_proj.weight"
    original, changes = load_file(folder / "model.safetensors")[name].float(), {}
    for stored in (torch.bfloat16, torch.float32):
        model = load(folder, device="cpu", dtype="float32")
        model.stored_dtypes[name] = stored
        editor = editor_for(model)
        editor.step(editor.measure([goal_for(model, "Ada", " May")]), [0.0001], damping=0.0, trust=1.0)
        model.save(tmp_path / str(stored))
        changes[stored] = load_file(tmp_path / str(stored) / "model.safetensors")[name].float() - original
    wanted = changes[torch.float32]

    def share_kept(change):
        return float((change * wanted).sum() / wanted.square().sum())

    assert share_kept((original + wanted).bfloat16().float() - original) < 0.5
    assert share_kept(changes[torch.bfloat16]) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("family", "layer"), [("llama", "mlp.down_proj"), ("gpt-oss", "self_attn.o_proj")])
def test_the_mlp_is_edited_and_in_a_mixture_of_experts_attention(open_model, family, layer):
    assert Editor(open_model(family), [0], seed=0).layer_names == [f"model.layers.0.{layer}"]


def test_a_detour_takes_the_second_best_token_once(open_model, saved, plain):
    model, reference = open_model(), plain(saved())
    start = reference.tokenizer.encode("Ada was born on")
    expected = []
    for fork in range(3):
        tokens = list(start)
        for step in range(5):
            tokens.append(int(reference.log_probs(tokens)[-1].topk(2).indices[int(step == fork)]))
        expected.append(model.codec.decode(tuple(start), tokens[len(start) :]))
    assert model.detours([Prompt(prefill="Ada was born on")], 3, 5) == [expected]


def test_an_impossible_goal_cannot_wreck_the_model(open_model):
    model = open_model()
    editor, other = editor_for(model), "Where does he live? The home address is"
    before = model.score(other, [" on Main Street"])
    editor.step(editor.measure([goal_for(model, "Ada", " May")]), [1e6], damping=0.0, trust=1e-5)
    assert model.score(other, [" on Main Street"]) == pytest.approx(before, abs=0.1)


def test_text_heard_besides_adds_to_the_cost_of_a_change_and_never_thins_it(open_model):
    rng = Random(0)
    usual, more = ([tuple(rng.choices(range(4, 300), k=20)) for _ in range(count)] for count in (20, 200))

    def sensitivity(besides):
        """How far a step of unit cost moves a goal."""
        model = open_model("llama")
        editor = Editor(model, [0.0], seed=0)
        editor.listen([Heard(1.0, usual)], ridge=0.05, besides=besides)
        [slope] = editor.measure([goal_for(model, "Ada", " May")])
        return float((slope.keys[0] * slope.directions[0]).sum())

    assert sensitivity([Heard(0.0, more)]) == pytest.approx(sensitivity([]))
    assert sensitivity([Heard(1.0, more)]) < 0.5 * sensitivity([])


@pytest.mark.parametrize("family", FAMILIES)
def test_text_heard_with_a_focus_adds_to_the_cost_of_just_those_tokens_keys(family, open_model):
    rng = Random(0)
    usual = Heard(1.0, [tuple(rng.choices(range(4, 300), k=20)) for _ in range(20)])

    def sensitivity(weight, focus):
        model = open_model(family)
        editor, text = Editor(model, [0.0], seed=0), (10, 11, 12, 13, 14)
        editor.listen([usual], ridge=0.05, besides=[Heard(weight, [text], focus)])
        [slope] = editor.measure([Goal([Span((*text, 40), 5)], lambda found: found[0][0, 40], frozenset({12}))])
        return float((slope.keys[0] * slope.directions[0]).sum())

    unheard = sensitivity(0.0, None)
    assert sensitivity(1000.0, frozenset({12})) < 0.1 * unheard
    assert sensitivity(1000.0, frozenset({13})) > 0.5 * unheard
    assert sensitivity(1000.0, frozenset()) == pytest.approx(unheard)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("by_unedited_keys", [False, True])
def test_an_edits_shift_of_later_keys_can_be_left_out_of_the_next_step(family, by_unedited_keys, tmp_path):
    layers = {"layer_types": ["sliding_attention"] * 3} if family == "gemma2" else {}
    model, rng = load(save_tiny(tmp_path, family, num_hidden_layers=3, **layers), device="cpu"), Random(0)
    editor = Editor(model, [0.0, 0.5], seed=0, by_unedited_keys=by_unedited_keys)
    editor.listen([Heard(1.0, [tuple(rng.choices(range(4, 300), k=20)) for _ in range(20)])], ridge=0.05)
    goal = Goal([Span((10, 11, 12, 40), 3)], lambda found: -found[0][0, 40], frozenset({12}))
    [before] = editor.measure([goal])
    editor.step([before], [0.2], damping=0.0, trust=1.0)
    [after], [again] = editor.measure([goal]), editor.measure([goal])

    assert torch.allclose(after.keys[1], before.keys[1], atol=1e-6) == by_unedited_keys
    assert again.error == after.error < before.error - 0.05


@pytest.mark.parametrize("family", FAMILIES)
def test_a_sparing_step_meets_its_cut_and_moves_the_spared_answers_less(family, open_model):
    def moved(*, sparing):
        model = open_model(family)
        editor, every_token = editor_for(model), frozenset(range(model.runner.vocabulary))
        opening = model.codec.encode(Prompt(prefill="Ada was born in"))
        spans = [Span((*opening, token), len(opening)) for token in range(40, 46)]
        goals = [Goal([span], lambda found, span=span: -found[0][0, span.targets[0]], every_token) for span in spans]
        if sparing:
            editor.spare([spans[1:3], spans[3:]], ridge=0.2)
        before = editor.measure(goals)
        editor.step(before[:1], [0.05], damping=0.0, trust=1.0)
        return torch.tensor([old.error - new.error for old, new in zip(before, editor.measure(goals), strict=True)])

    plain, sparing = moved(sparing=False), moved(sparing=True)
    assert float(sparing[0]) == pytest.approx(0.05, abs=0.015)
    assert sparing[1:].norm() < 0.5 * plain[1:].norm()
