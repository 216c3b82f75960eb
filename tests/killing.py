"""Runs the main job in this process, and kills or crashes it at a chosen event."""

import os
import signal
import sqlite3
import sys

from village import REQUESTERS

from whiteout.cli import main

SHEET = REQUESTERS[:2]
WRITES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.copyfile")


def job(folder, arguments, last_event, crashes):
    """In a process of its own. An event is a change to a file of the job's, or a statement to its ledger."""
    import torch

    torch.set_num_threads(1)
    events, connect = [], sqlite3.connect

    def happened(what):
        events.append(what)
        if len(events) == last_event and crashes:
            raise RuntimeError(" ".join(each.value for each in SHEET))
        if len(events) == last_event:
            os.kill(os.getpid(), signal.SIGKILL)

    def watch(event, details):
        is_write = event in WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if is_write and str(details[0]).startswith(str(folder / "out")):
            happened(event)

    def traced(*given, **options):
        connection = connect(*given, **options)
        connection.set_trace_callback(lambda text: text.startswith(("SELECT", "PRAGMA")) or happened("sql"))
        return connection

    (folder / "tmp").mkdir(parents=True, exist_ok=True)
    os.environ["TMPDIR"] = os.environ["XDG_STATE_HOME"] = str(folder / "tmp")
    sys.modules["tempfile"].tempdir = None
    log = os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    sqlite3.connect = traced
    sys.addaudithook(watch)
    code = main([*map(str, arguments), "-o", str(folder / "out"), "--ledger", str(folder / "ledger.db")])
    (folder / "events").write_text(str(len(events)))
    sys.exit(code)
