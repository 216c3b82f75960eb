"""Reads options from a TOML file. No message quotes the file's values."""

import codecs
import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from whiteout.cli.flags import flag_name, value_type
from whiteout.errors import InputError


def read_config(path: Path, options: type[BaseModel]) -> dict[str, Any]:
    """A key is spelt as its flag (`show-values`) or as its Python name (`show_values`)."""
    names = {spelling: name for name in options.model_fields for spelling in (name, flag_name(name))}
    table = _table(path)
    if unknown := [key for key in table if key not in names]:
        hints = [f"{key}{_suggestion(key, list(names))}" for key in unknown]
        raise InputError(f"{path} has keys that are not options of this command: {', '.join(hints)}.")
    given: dict[str, Any] = {}
    for key, value in table.items():
        name = names[key]
        if name in given:
            raise InputError(f"{path} sets {flag_name(name)} twice.")
        if isinstance(value, str) and (value_type(options.model_fields[name]) is Path or name == "before"):
            value = _located(value, path.parent, may_be_hub_name=name == "before")
        given[name] = value
    return given


def _table(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        # Notepad writes a byte-order mark, and Windows PowerShell writes UTF-16.
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return tomllib.loads(content.decode("utf-16" if wide else "utf-8-sig"))
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "It is not UTF-8 text"
    except tomllib.TOMLDecodeError as error:
        cause = f"It is not valid TOML. {error}"
    raise InputError(f"Cannot read the options in {path}: {cause}.")


def _suggestion(key: str, known: list[str]) -> str:
    return "".join(f" (did you mean {match}?)" for match in get_close_matches(key, known, n=1, cutoff=0.75))


def _located(text: str, folder: Path, may_be_hub_name: bool) -> str:
    # Unlike Path.expanduser, this leaves an unknown user's name alone and does not raise.
    path = folder / os.path.expanduser(text)  # noqa: PTH111
    is_hub_name = may_be_hub_name and not text.startswith((".", "~")) and not path.exists()
    return text if is_hub_name else str(path.absolute())
