"""Two CPU ranks under torchrun."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from village import REQUESTERS, write_sheet

import whiteout
from whiteout.evidence import verify

SHEET = [REQUESTERS[0], whiteout.Request("Ines Whitlowe", "birthday", "1961-09-23")]


@pytest.fixture
def start(village, tmp_path):
    def launch(*options):
        with socket.create_server(("127.0.0.1", 0)) as vacant:
            port = vacant.getsockname()[1]
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
        torchrun += ["--master-addr", "127.0.0.1", "--master-port", port, "-m", "whiteout", "protect", village]
        command = [*torchrun, write_sheet(tmp_path / "sheet.csv", SHEET), "-o", tmp_path / "out", "--json", *options]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*map(str, command), "--depth", "quick", "--device", "cpu"], env=environment, **pipes)

    return launch


def verdicts(report):
    return [(row["before"]["verdict"], row["before"]["leaks"], row["verdict"]) for row in report["requests"]]


def test_two_ranks_give_the_verdicts_of_one(start, village, tmp_path):
    out, err = start().communicate(timeout=900)
    assert out, err
    report = json.loads(out)
    alone = whiteout.protect(village, SHEET, tmp_path / "alone", depth="quick", device="cpu").model_dump(mode="json")
    assert (report["world_size"], verdicts(report)) == (2, verdicts(alone))
    assert verify(tmp_path / "out").problems == []


def test_a_rank_that_dies_ends_the_job_and_it_resumes(start, tmp_path):
    options = ["--method", "unlearning", "--max-epochs", 3, "--learning-rate", 0.01]
    job = start(*options)
    while not any(tmp_path.glob("out/.unfinished/steps/[!.]*")):
        assert job.poll() is None, job.communicate()[1]
        time.sleep(0.05)
    max(psutil.Process(job.pid).children(), key=lambda child: child.pid).kill()
    job.communicate(timeout=120)
    assert job.returncode != 0
    assert not list(tmp_path.glob("out/*model"))

    out, err = start(*options).communicate(timeout=900)
    assert "Resuming" in err
    report = json.loads(out)
    assert report["model"]["weights_sha256"] != report["before_model"]["weights_sha256"]
    assert verify(tmp_path / "out").problems == []
