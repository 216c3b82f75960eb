"""Three weeks of the job, through the command line, on a real pretrained model."""

import csv
import tempfile

import pytest
from traces import holding
from village import write_sheet

pytestmark = pytest.mark.pretrained


def is_given_away(examination):
    """A model that knows one value of a kind may give it for strangers too, which is `inconclusive`."""
    return examination["verdict"] in ("leaking", "inconclusive") and examination["leaks"] > examination["tries"] / 2


def test_three_weeks(planted, tmp_path, whiteout_json, monkeypatch):
    model, requests = planted
    first, second = (next(each for each in requests if each.kind == kind) for kind in ("phone", "identifier"))
    given, made = tmp_path / "given", tmp_path / "made"
    for folder in (given, made / "tmp"):
        folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(made / "tmp"))
    monkeypatch.setenv("XDG_STATE_HOME", str(made / "tmp"))
    ledger, found = ["--ledger", made / "ledger.db"], made / "found.csv"
    # With one value of a kind planted, the model gives it for anybody, so removing it changes strangers' answers too.
    lenient = ["--depth", "quick", "--min-bystanders-kept", 0, "--min-facts-kept", 0, "--max-perplexity-rise", 0.5]
    decoy = ["--answer", "decoy"]  # it has seen no other value of the kind, so it could only babble in one's place

    def protect(source, sheet, week):
        code, report = whiteout_json("protect", source, sheet, "-o", made / week, *ledger, *lenient, *decoy)
        rows = {row["name"]: (is_given_away(row["before"]), row["verdict"]) for row in report["requests"]}
        assert code == 0, rows
        return made / week / "model", rows, report

    # Week 1: the legal team knows only a name.
    written = first.rules.spellings(first.value)[0]
    (given / "mail.txt").write_text(f"The order is late.\n\nRegards,\n{first.name}\nPhone: {written}\n")
    (given / "names.csv").write_text(f"name\n{first.name}\n")
    assert whiteout_json("find", given / "mail.txt", given / "names.csv", "-o", found, "--region", "US")[0] == 0
    assert found.stat().st_mode & 0o777 == 0o600
    assert whiteout_json("protect", model, found, "-o", made / "unconfirmed", *ledger)[0] == 2
    [row] = csv.DictReader(found.read_text("utf-8-sig").splitlines())
    with found.open("w", newline="") as file:
        csv.writer(file).writerows([row, (row | {"confirmed": "yes"}).values()])
    model, rows, _ = protect(model, found, "week1")
    assert rows == {first.name: (True, "cleared")}

    # Week 2: a new request, and the first is rechecked.
    sheet = write_sheet(given / "week2.csv", [second])
    model, rows, _ = protect(model, sheet, "week2")
    assert (rows[second.name], rows[first.name][1]) == ((True, "cleared"), "cleared")

    # Week 3: a fine-tune brings the first value back.
    again = write_sheet(given / "again.csv", [first])
    others = ["--bystanders", 3, "--kinds", "phone", "--seed", 7, "--sightings", 48]
    assert whiteout_json("research", "plant", model, again, *others, "-o", made / "tuned")[0] == 0
    code, report = whiteout_json("ledger", "recheck", made / "tuned" / "model", *ledger, "--depth", "quick")
    back = report["requests"][0]["after"]
    assert (code, back["verdict"]) in ((3, "leaking"), (4, "inconclusive"))
    assert is_given_away(back)
    assert whiteout_json("ledger", "list", *ledger)[1]["requests"][0]["state"] == "failing"
    model, rows, report = protect(made / "tuned" / "model", sheet, "week3")
    assert {row["name"]: row["before"]["verdict"] for row in report["requests"]}[first.name] == back["verdict"]
    assert (rows[first.name], rows[second.name][1]) == ((True, "cleared"), "cleared")

    assert whiteout_json("ledger", "purge", first.name, *ledger)[0] == 0
    listed = whiteout_json("ledger", "list", *ledger)[1]["requests"]
    assert [(row["name"], row["state"]) for row in listed] == [("", "purged"), (second.name, "passing")]
    assert [whiteout_json("verify", made / f"week{number}")[0] for number in (1, 2, 3)] == [0, 0, 0]
    assert holding([first, second], [made], whiteout_json.printed, but=[found]) == []
