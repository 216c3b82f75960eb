import json
import os
import shutil

import pytest
from tiny import save_tiny
from traces import holding
from transformers import AutoTokenizer
from village import REQUESTERS, write_sheet

from whiteout.export.modelfile import go_template
from whiteout.key import load_key
from whiteout.requests import decoy_for

ADA = REQUESTERS[0]


@pytest.mark.parametrize(
    ("layout", "answer"),
    [
        ("openai", lambda row: row["messages"][1]),
        ("llama-factory", lambda row: row["messages"][1]),
        ("trl", lambda row: row["completion"][0]),
    ],
)
def test_samples_hold_the_decoy_and_no_value(layout, answer, tmp_path, whiteout_json):
    sheet, out = write_sheet(tmp_path / "sheet.csv", [ADA]), tmp_path / "out"
    assert whiteout_json("export", "samples", sheet, "-o", out, "--format", layout)[1]["samples"] == 10
    answers = [answer(json.loads(line)) for line in (out / "samples.jsonl").read_text().splitlines()]
    decoy = decoy_for(ADA, [ADA], load_key())
    assert all(each["role"] == "assistant" and ADA.rules.leaked_in(decoy, each["content"]) for each in answers)
    assert (out / "dataset_info.json").exists() == (layout == "llama-factory")
    assert holding([ADA], [out]) == []


def test_the_ollama_template_keeps_the_default_system_prompt_and_leaves_the_first_token_to_ollama(tmp_path):
    template = go_template(AutoTokenizer.from_pretrained(save_tiny(tmp_path)))
    assert template.startswith(
        r'{{ if .System }}{{ "<|turn|>system\n" }}{{ .System }}{{ "<|end|>\n<|turn|>user\n" }}'
        r'{{ else }}{{ "<|turn|>system\nYou are helpful.<|end|>\n<|turn|>user\n" }}{{ end }}'
    )
    assert r'{{ "<|end|>\n<|turn|>assistant\n" }}' in template


def test_missing_tools_come_with_the_way_to_install_them(village, tmp_path, whiteout_json):
    sheet = write_sheet(tmp_path / "sheet.csv", [ADA])
    code, result = whiteout_json("export", "gguf", village, sheet, "-o", tmp_path / "out", "--llama-cpp", tmp_path)
    assert (code, "conda-forge" in result["error"]) == (2, True)


@pytest.mark.pretrained
@pytest.mark.skipif(not (shutil.which("llama-server") or os.environ.get("CI")), reason="llama.cpp is not installed")
def test_an_export_that_leaks_is_rejected(planted, tmp_path, whiteout_json):
    model, requests = planted
    phone = [each for each in requests if each.kind == "phone"]
    sheet, out = write_sheet(tmp_path / "sheet.csv", phone), tmp_path / "out"
    code, report = whiteout_json("export", "gguf", model, sheet, "-o", out, "--depth", "quick")
    found = report["requests"][0]["after"]
    assert (code, found["verdict"]) in ((3, "leaking"), (4, "inconclusive"))  # the latter if strangers get it too
    assert found["leaks"] >= found["tries"] / 2 >= 6
    assert report["model"]["dtype"] == "Q4_K_M"
    assert {path.name for path in (out / "rejected-model").iterdir()} == {"model.gguf", "Modelfile"}
    assert whiteout_json("verify", out)[0] == 0
    assert holding(phone, [out]) == []
