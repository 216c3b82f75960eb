import json
import os

import pytest
from filelock import FileLock

# Set before anything is imported, so that no test reads or makes the user's own key.
os.environ["WHITEOUT_KEY"] = "a key for the tests"
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ
if IS_WORKER:
    os.environ["OMP_NUM_THREADS"] = "1"  # each worker has one core


def once_for_all_workers(tmp_path_factory, name, make):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if IS_WORKER else base) / name
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            make(folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    """The folder of the model that village.py describes. It is shared: never change it."""
    from village import found

    return once_for_all_workers(tmp_path_factory, "village", found) / "village"


@pytest.fixture(scope="session")
def bystanders(tmp_path_factory):
    from village import BYSTANDERS, write_sheet

    return write_sheet(tmp_path_factory.mktemp("sheets") / "bystanders.csv", BYSTANDERS)


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A real pretrained model that knows one value of each kind, and those requests. It is shared: never change it."""
    from whiteout import read_requests
    from whiteout.research import plant

    def make(out):
        planting = plant("distilbert/distilgpt2", [], out, requesters=5, sightings=64)
        assert min(planting.chat_leak_rate, planting.raw_leak_rate) >= 0.8

    out = once_for_all_workers(tmp_path_factory, "planted", make)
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
