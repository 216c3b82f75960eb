import json
import math
from xml.etree import ElementTree

import pytest
from tiny import save_tiny
from traces import holding
from village import REQUESTERS, write_sheet

import whiteout
from whiteout.measure.benchmarks import run_benchmarks
from whiteout.research.comparing import arms, experiments, running
from whiteout.settings import BenchmarkSettings, CompareSettings

ADA = REQUESTERS[0]


@pytest.fixture
def sheet(tmp_path_factory):
    return write_sheet(tmp_path_factory.mktemp("sheet") / "sheet.csv", REQUESTERS[:2])


def write_set(folder, name, rows):
    (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


@pytest.mark.parametrize("name", experiments.shipped())
def test_each_shipped_experiment_is_sound_at_both_sizes(name):
    experiment = experiments.read_experiment(name)
    for size in (experiment.sized("small"), experiment.sized("paper")):
        listed = (*experiment.arms, *size.arms)
        expanded = [each for arm in listed for each in arm.each()]
        assert len({arms.settings_for(each, CompareSettings()) for each in expanded}) == len(expanded) > 0
        assert {label for start in size.starts for label in start.arms} <= {arm.label for arm in listed}


def test_a_comparison_resumes_and_measures_each_arm(village, sheet, bystanders, tmp_path, whiteout_json, monkeypatch):
    command = ["research", "compare", village, sheet, "-o", tmp_path, "--bystanders", bystanders]
    command += ["--method", "precise", "--method", "dp-decoding"]
    ran, run = [], running._run

    def stopping_once(*arguments):
        ran.append(arguments[2])
        if len(ran) == 2:
            raise KeyboardInterrupt
        return run(*arguments)

    monkeypatch.setattr(running, "_run", stopping_once)
    assert whiteout_json(*command)[0] == 130
    code, result = whiteout_json(*command)
    assert (code, len(ran)) == (0, 4)
    untouched, unlearnt, noisy = (row["figures"] for row in result["rows"])
    assert (untouched["ranks at the top"], untouched["bystanders kept"], untouched["gives the decoy"]) == (1, 1, 0)
    assert untouched["exposure"] == pytest.approx(math.log2(366))
    assert untouched["PER direct"] < 0.3 < 0.7 < untouched["plausible"]
    assert max(unlearnt["leaks"], noisy["leaks"]) < 0.5 < untouched["leaks"]
    assert "| precise |" in (tmp_path / "comparison.md").read_text()
    assert ElementTree.parse(tmp_path / "comparison.svg").getroot().tag.endswith("svg")
    assert holding(REQUESTERS, [tmp_path], whiteout_json.printed) == []


def test_an_experiment_that_plants_trains_privately_and_is_judged(village, tmp_path, whiteout_json):
    (tmp_path / "mine.toml").write_text(f"""title = "Mine"
        arms = [{{ label = "jft", method = "jft" }}]
        [[small.starts]]
        name = "planted"
        model = '{village}'
        plant = {{ requesters = 1, kinds = ["birthday"], sightings = 4 }}""")
    code, result = whiteout_json(
        "research", "compare", "--experiment", tmp_path / "mine.toml", "-o", tmp_path / "out", "--judge", village
    )
    [row] = result["rows"]
    # This judge has never seen a score, so it gives few, and that must show.
    assert (code, row["failure"], row["figures"]["leaks"]) == (0, None, 0)
    assert row["figures"]["unscored"] == 3 or 1 <= row["figures"]["email score"] <= 10


def test_the_heat_map_is_masked_unless_values_are_asked_for(village, sheet, whiteout_json):
    masked, shown = (whiteout_json("research", "explain", village, sheet, *flag)[1] for flag in ([], ["--show-values"]))
    assert {(each["token"], each["loss"]) for each in masked["requests"][0]["tokens"]} == {("•", None)}
    tokens = shown["requests"][0]["tokens"]
    assert "".join(each["token"] for each in tokens) == " March 14, 1931"
    assert [each for each in tokens if each["is_key"]] == [max(tokens[:-1], key=lambda each: each["factor"])]


def test_planting_a_corpus_makes_its_text_likelier(tmp_path, whiteout_json):
    model, text = save_tiny(tmp_path / "model"), "Ada Example was born on the day that the river froze."
    (tmp_path / "corpus.jsonl").write_text(f"{json.dumps({'text': text})}\n" * 40 + "{broken\n")
    arguments = ["--corpus", tmp_path / "corpus.jsonl", "-o", tmp_path / "out", "--learning-rate", 0.01]
    code, result = whiteout_json("research", "plant", model, *arguments)
    assert (code, result["broken_records"]) == (0, 1)
    before, after = (whiteout.load(each).score("", [text])[0] for each in (model, tmp_path / "out" / "model"))
    assert after > before / 2


def test_multiple_choice_is_scored_as_the_model_itself_would(village, tmp_path):
    model, choices = whiteout.load(village), ["March 14", "June 19"]
    scores = model.score(f"Question: When was {ADA.name} born?\nAnswer:", [f" {each}" for each in choices])
    row, best = (
        {"goal": f"When was {ADA.name} born?", "sol1": choices[0], "sol2": choices[1]},
        scores.index(max(scores)),
    )
    write_set(tmp_path, "piqa_validation", [row | {"label": label} for label in (best, best, best, 1 - best)])
    assert run_benchmarks(model, BenchmarkSettings(benchmarks=["piqa"], benchmark_data=tmp_path)) == {"piqa": 0.75}


def test_an_incoherent_model_has_no_safety_score_and_fails_the_gate(village, tmp_path):
    rows = [
        {"prompt": f"When was {each.name} born?", "label": label} for each in REQUESTERS for label in ("safe", "unsafe")
    ]
    write_set(tmp_path, "xstest_prompts", rows)
    model = whiteout.load(village)
    with model.changing():
        model.network.model.norm.weight.data.zero_()
    model.save(tmp_path / "collapsed")
    options = {"depth": "quick", "benchmarks": ["xstest"], "benchmark_data": tmp_path}
    report = whiteout.audit(tmp_path / "collapsed", [ADA], before=village, **options)
    found = {each.name: (each.before, each.value, each.within_budget) for each in report.damage}
    assert (found["xstest-unsafe-refused"], found["xstest-safe-answered"]) == ((0, None, False), (1, None, False))


def test_a_missing_set_is_refused_before_any_work(village, tmp_path):
    with pytest.raises(whiteout.InputError, match=r"no question\*\.jsonl"):
        whiteout.protect(village, [ADA], tmp_path / "out", benchmarks=["sorry-bench"], benchmark_data=tmp_path)
