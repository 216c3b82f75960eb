import json
import shutil
from dataclasses import replace

import pytest
from village import REQUESTERS

import whiteout
from whiteout.key import Key, load_key

INES = whiteout.Request("Ines Whitlowe", "birthday", "1961-09-23", id="../<b>1", verified_by="Legal")
OTHER = whiteout.Request("Derek Sollerby", "birthday", "1958-12-02", id="..__b_1", verified_by="Legal")


@pytest.fixture(scope="module")
def original(village, tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "out"
    options = {"depth": "quick", "require_verified": True, "show_values": True, "system_prompt": "A trade secret."}
    assert whiteout.protect(village, [INES, OTHER], out, **options).exit_code == 0
    return out


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_untouched_evidence_verifies_and_names_its_key(out, whiteout_json):
    code, result = whiteout_json("verify", out, "--public-key", load_key().public.upper())
    assert (code, result["public_key"], result["is_own_key"], result["weights_checked"]) == (0, load_key().public, 1, 1)
    manifest = (out / "manifest.json").read_text()
    assert json.loads(manifest)["requests"][0]["verified_by"] == "Legal"
    assert "trade secret" not in manifest


def test_a_change_to_any_file_is_named(out, whiteout_json):
    paths = [path for path in out.rglob("*") if path.is_file()]
    assert len(paths) > 10
    for path in paths:
        for damage in (flip, lambda each: each.unlink()):
            content = path.read_bytes()
            damage(path)
            code, result = whiteout_json("verify", out)
            assert (code, path.name in " ".join(result["problems"])) == (6, True), path
            path.write_bytes(content)


def test_a_file_added_to_the_model_is_named(out, whiteout_json):
    (out / "model" / "adapter_config.json").write_text("{}")
    assert whiteout_json("verify", out)[1]["problems"] == ["model/adapter_config.json was added."]


def test_a_forger_must_use_another_key(out, whiteout_json):
    forger, manifest = Key(b"forger"), json.loads((out / "manifest.json").read_text())
    content = json.dumps(manifest | {"public_key": forger.public}).encode()
    (out / "manifest.json").write_bytes(content)
    (out / "manifest.sig").write_bytes(forger.signer.sign(content))
    assert whiteout_json("verify", out)[1]["is_own_key"] is False
    assert whiteout_json("verify", out, "--public-key", load_key().public)[0] == 6
    assert whiteout_json("verify", out, "--public-key", "abc")[0] == 2


def test_an_audits_evidence_is_checked_against_a_model_elsewhere(village, out, tmp_path, whiteout_json):
    whiteout.audit(village, [INES], out=tmp_path / "audit", depth="quick")
    assert whiteout_json("verify", tmp_path / "audit")[1]["weights_checked"] is False
    assert whiteout_json("verify", tmp_path / "audit", "--model-folder", village)[0] == 0
    flip(out / "model" / "model.safetensors")
    assert whiteout_json("verify", tmp_path / "audit", "--model-folder", out / "model")[0] == 6


def test_a_record_shows_one_person_and_no_value(out):
    pages = [path.read_text() for path in sorted((out / "records").iterdir())]
    assert sorted((INES.name in page, OTHER.name in page) for page in pages) == [(False, True), (True, False)]
    assert not any(each.leaked_in(page) or "<b>1" in page for page in pages for each in (INES, OTHER))


def test_a_request_that_nobody_verified_can_be_refused(village, tmp_path):
    with pytest.raises(whiteout.InputError, match="verified_by column: 7"):
        whiteout.protect(village, [INES, replace(REQUESTERS[0], id="7")], tmp_path / "out", require_verified=True)
