"""What only a process of its own can show: imports, signals, pipes and encodings."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

WHITEOUT = [sys.executable, "-m", "whiteout"]
WAITING = """
import signal, sys, tempfile, time, whiteout
from whiteout.cli import main

# Whatever started the tests may have left these ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

def protect(*arguments, **options):
    with tempfile.TemporaryDirectory(dir="."):
        print("working", flush=True)
        time.sleep(600)

whiteout.protect = protect
sys.exit(main(["protect", "example/model", "sheet.csv", "-o", "new"]))
"""


@pytest.mark.parametrize(
    ("arguments", "code"), [("--help", 0), ("protect --help", 0), ("check sheet.csv", 0), ("audit model none.csv", 2)]
)
def test_torch_is_not_imported(arguments, code):
    command = [sys.executable, "-X", "importtime", "-m", "whiteout", *arguments.split()]
    ran = subprocess.run(command, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == code
    assert "typer" in imported
    assert not imported & {"torch", "transformers"}


def test_version_and_bare_command(cli):
    assert cli("--version").out == f"whiteout {version('whiteout')}\n"
    assert cli() == cli("--help")


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_a_signal_unwinds_the_work_without_a_traceback(folder, sent, code):
    with subprocess.Popen([sys.executable, "-c", WAITING], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "working\n"
        assert len(list(folder.iterdir())) == 2
        process.send_signal(sent)
        assert process.stderr.read() == "Stopped.\n"
    assert process.returncode == code
    assert [path.name for path in folder.iterdir()] == ["sheet.csv"]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_left_does_not_change_the_exit_code(flags):
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*WHITEOUT, "check", "sheet.csv", *flags], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_console_that_cannot_show_a_name_does_not_crash(folder):
    (folder / "sheet.csv").write_text("name,birthday\nZoë Exemple,1970-01-31\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([*WHITEOUT, "check", "sheet.csv"], capture_output=True, env=environment)
    assert ran.returncode == 0
    assert rb"Zo\xeb Exemple" in ran.stdout
