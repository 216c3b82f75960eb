import os
import shutil
import subprocess
import tempfile

import pytest

_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
_FLAGS += "--disable-component-update --disable-sync"


@pytest.fixture
def chromium(tmp_path):
    """Opens a local file in a real browser, and returns what the browser printed."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")

    def open_page(page, *flags):
        profile = tempfile.mkdtemp(dir=tmp_path)
        # Chromium refuses to start its sandbox as root.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [program, *_FLAGS.split(), f"--user-data-dir={profile}", *as_root, *flags, page.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout

    return open_page
