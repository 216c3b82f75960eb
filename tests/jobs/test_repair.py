"""An edit for this week's request that brings back one of last week's."""

from dataclasses import replace
from random import Random

import pytest
from village import lessons, stating

import whiteout
from whiteout.engine import Model
from whiteout.engine.tuning import tuning
from whiteout.evidence import verify
from whiteout.methods import METHODS
from whiteout.methods.base import Outcome
from whiteout.results import Edit

EARLIER = whiteout.Request("Ines Whitlowe", "birthday", "1961-09-23")
NEW = whiteout.Request("Hugh Sollerby", "birthday", "1958-04-02")


def teach_the_earlier_value(model, targets, settings, key):
    rng = Random(0)
    with tuning(model, lora_rank=None, seed=0) as trainer:
        for _ in range(60):
            taught = [stating(model, EARLIER.name, EARLIER.value, rng) for _ in range(4)]
            trainer.step(lessons(model, rng) + taught, 1e-3)
        trainer.keep()
    return Outcome([Edit(settled=True)] * len(targets), {}, 60)


@pytest.fixture
def second_week(village, tmp_path, monkeypatch):
    """Runs it with these edits by turns, and gives the report and whom each edit was for."""
    options, asked = {"depth": "quick", "ledger": tmp_path / "ledger.db", "max_perplexity_rise": 100}, []
    options |= {"min_bystanders_kept": 0, "min_facts_kept": 0}
    assert whiteout.protect(village, [EARLIER], tmp_path / "first", **options).exit_code == 0

    def run(*edits):
        def edit(model, targets, *rest):
            asked.append([target.request.name for target in targets])
            return edits[len(asked) - 1](model, targets, *rest)

        monkeypatch.setitem(METHODS, "precise", replace(METHODS["precise"], edit=edit))
        return whiteout.protect(tmp_path / "first" / "model", [NEW], tmp_path / "second", **options), asked

    return run


def test_it_is_edited_again_and_the_evidence_is_of_the_last_model(second_week, village, tmp_path):
    def undo(model, targets, settings, key):
        with model.changing():
            model.network.load_state_dict(whiteout.load(village).network.state_dict())
        return Outcome([Edit(settled=True)], {}, 1)

    report, asked = second_week(teach_the_earlier_value, undo)
    assert asked == [[NEW.name], [EARLIER.name]]
    assert (report.exit_code, report.method.steps) == (0, 61)
    assert ["edited again" in " ".join(row.edit.notes) for row in report.requests] == [False, True]
    assert report.model.weights_sha256 == report.before_model.weights_sha256
    assert verify(tmp_path / "second").problems == []
    assert [path.parent.name for path in (tmp_path / "second").rglob("*.safetensors")] == ["model"]


def test_a_repair_that_fails_rejects_the_model_and_is_not_tried_again_on_resuming(second_week, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    edits = teach_the_earlier_value, teach_the_earlier_value
    with monkeypatch.context() as patch:
        patch.setattr("whiteout.jobs.protect.write_evidence", interrupt)
        with pytest.raises(KeyboardInterrupt):
            second_week(*edits)
    report, asked = second_week(*edits)
    assert asked == [[NEW.name], [EARLIER.name]]
    assert (report.requests[1].verdict, report.exit_code, report.model_folder) == ("leaking", 3, "rejected-model")


def test_a_repair_cut_off_while_saving_goes_on_from_the_first_edit(second_week, tmp_path, monkeypatch):
    save, saved = Model.save, []

    def stopping_the_second(model, folder):
        save(model, folder)
        saved.append(folder)
        if len(saved) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Model, "save", stopping_the_second)
    edits = [teach_the_earlier_value] * 3
    with pytest.raises(KeyboardInterrupt):
        second_week(*edits)
    assert second_week(*edits)[1] == [[NEW.name], [EARLIER.name], [EARLIER.name]]
    assert verify(tmp_path / "second").problems == []
