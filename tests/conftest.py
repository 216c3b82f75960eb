import os

import pytest

# Set before anything is imported, so that no test reads or makes the user's own key.
os.environ["WHITEOUT_KEY"] = "a key for the tests"


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    """The folder of the model that village.py describes. It is shared: never change it."""
    from village import found

    return found(tmp_path_factory.mktemp("village"))


@pytest.fixture(scope="session")
def bystanders(tmp_path_factory):
    from village import BYSTANDERS, write_sheet

    return write_sheet(tmp_path_factory.mktemp("sheets") / "bystanders.csv", BYSTANDERS)
