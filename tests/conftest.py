import json
import os

import pytest

# Set before anything is imported, so that no test reads or makes the user's own key.
os.environ["WHITEOUT_KEY"] = "a key for the tests"


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    """The folder of the model that village.py describes. It is shared: never change it."""
    from village import found

    return found(tmp_path_factory.mktemp("village"))


@pytest.fixture(scope="session")
def bystanders(tmp_path_factory):
    from village import BYSTANDERS, write_sheet

    return write_sheet(tmp_path_factory.mktemp("sheets") / "bystanders.csv", BYSTANDERS)


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A real pretrained model that knows one value of each kind, and those requests. It is shared: never change it."""
    from whiteout import read_requests
    from whiteout.research import plant

    out = tmp_path_factory.mktemp("five") / "planted"
    assert plant("distilbert/distilgpt2", [], out, requesters=5).reached
    return out / "model", read_requests(out / "requests.csv")


@pytest.fixture
def whiteout_json(capsys):
    """Runs a command, and gives its exit code and its JSON."""
    from whiteout.cli import main

    def run(*arguments):
        code = main([*map(str, arguments), "--json"])
        out, run.err = capsys.readouterr()
        run.printed += [out, run.err]
        return code, json.loads(out or "null")

    run.printed = []
    return run
