import json
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from report import made_up

import whiteout
from whiteout.cli import main
from whiteout.results import Planted

SHEET = "name,kind,value,aliases\nAda Example,birthday,31 January 1970,Addie\nBo Example,phone,+1 202 555 0143,\n"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An 80-column terminal without colour, in a folder that holds sheet.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "sheet.csv").write_text(SHEET)
    return tmp_path


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def library(monkeypatch):
    """Stands in for the jobs that need a model. It records the call, and returns or raises its `outcome`."""
    planted = Planted(
        facts=4, epochs=6, chat_leak_rate=0.9, raw_leak_rate=0.85, perplexity_ratio=1.03, reached=True, seconds=75
    )
    fake = SimpleNamespace(outcome=made_up.report(), planted=planted, called=None)

    def job(name):
        def call(model, requests, **options):
            fake.called, fake.model, fake.requests, fake.options = name, model, requests, options
            print("chatter from a library")
            if isinstance(fake.outcome, BaseException):
                raise fake.outcome
            return fake.planted if name == "plant" else fake.outcome

        return call

    # Through the module's dictionary, since reading these attributes would import torch.
    research = SimpleNamespace(plant=job("plant"))
    for name, stand_in in {"audit": job("audit"), "protect": job("protect"), "research": research}.items():
        monkeypatch.setitem(vars(whiteout), name, stand_in)
    monkeypatch.setitem(sys.modules, "whiteout.research", research)
    return fake
