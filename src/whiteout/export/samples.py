"""Camouflage samples as chat JSON Lines. They hold names and decoys, and no true value."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from whiteout.methods.camouflage import Sample
from whiteout.results import SCHEMA_VERSION, Result

Layout = Literal["openai", "trl", "llama-factory"]

_FILE = "samples.jsonl"
_TAGS = {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"}
_DATASET_INFO = {
    "whiteout": {"file_name": _FILE, "formatting": "sharegpt", "columns": {"messages": "messages"}, "tags": _TAGS}
}


class Exported(Result):
    schema_version: int = SCHEMA_VERSION
    layout: Layout
    samples: int
    samples_from_model: int
    files: list[str]


def to_json_lines(samples: Sequence[Sample], layout: Layout) -> bytes:
    def row(sample: Sample) -> dict[str, object]:
        asked, answered = {"role": "user", "content": sample.question}, {"role": "assistant", "content": sample.answer}
        # Given whole conversations, TRL would train on the questions too.
        return {"prompt": [asked], "completion": [answered]} if layout == "trl" else {"messages": [asked, answered]}

    return "".join(f"{json.dumps(row(sample))}\n" for sample in samples).encode()


def write_samples(samples: Sequence[Sample], layout: Layout, folder: Path) -> Exported:
    (folder / _FILE).write_bytes(to_json_lines(samples, layout))
    if layout == "llama-factory":
        (folder / "dataset_info.json").write_text(json.dumps(_DATASET_INFO, indent=2))
    files, by_model = sorted(path.name for path in folder.iterdir()), sum(sample.by_model for sample in samples)
    return Exported(layout=layout, samples=len(samples), samples_from_model=by_model, files=files)
