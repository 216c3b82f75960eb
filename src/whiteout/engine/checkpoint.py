"""A model's files: find them, refuse the wrong ones early, hash them, read them and write them."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from whiteout.engine.hub import fetch, first_line
from whiteout.errors import InputError

_SAFE_WEIGHTS, _PICKLED_WEIGHTS = "model*.safetensors", "pytorch_model*.bin"
_TOKENIZER_FILES = (
    "tokenizer*.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*.tiktoken",
)
# Only these are copied beside new weights: anything else in the folder might be old weights or personal data.
_COMPANIONS = ("config.json", "generation_config.json", "chat_template.*", "LICEN[CS]E*", "NOTICE*", *_TOKENIZER_FILES)


@dataclass(frozen=True)
class Loading:
    device: str | None = None
    dtype: str | None = None
    trust_remote_code: bool = False
    allow_pickle: bool = False


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    loading: Loading

    @property
    def weight_files(self) -> list[Path]:
        return self._files(_SAFE_WEIGHTS) or self._files(_PICKLED_WEIGHTS)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.weight_files + self._companions())

    def weights_hash(self) -> str:
        return _hash_files(self.weight_files)

    def tokenizer_hash(self) -> str:
        return _hash_files(self._files(*_TOKENIZER_FILES))

    def read(self) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        trust = self.loading.trust_remote_code
        # Left to choose, transformers falls back on a pickle when the safetensors have an unexpected name.
        is_safe = not self.loading.allow_pickle or bool(self._files(_SAFE_WEIGHTS))
        loader: Any = AutoModelForCausalLM
        try:
            with _quietly():
                tokenizer = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=trust)
                network, found = loader.from_pretrained(
                    self.folder,
                    dtype="auto",
                    trust_remote_code=trust,
                    use_safetensors=is_safe,
                    output_loading_info=True,
                    ignore_mismatched_sizes=True,  # so that they are listed, and refused below by name
                )
        except Exception as error:  # each kind of damaged file has its own, down to a bare Exception
            raise InputError(f"Cannot load {self.name}: {first_line(error)}") from None
        if found["mismatched_keys"]:
            raise InputError(f"The weights of {self.name} do not fit its config: {min(found['mismatched_keys'])[0]}.")
        if found["missing_keys"]:  # transformers fills them at random, and a random model leaks nothing
            raise InputError(f"{self.name} lacks some of its weights, such as {min(found['missing_keys'])}.")
        if not tokenizer.encode("a", add_special_tokens=False):
            raise InputError(f"{self.name} has no usable tokenizer.")
        if tokenizer.vocab_size > network.get_input_embeddings().num_embeddings:
            raise InputError(f"The tokenizer of {self.name} has more tokens than the model: it belongs to another.")
        return network.eval().requires_grad_(False), tokenizer

    def write(self, network: PreTrainedModel, dtypes: dict[str, torch.dtype], folder: Path) -> None:
        """New weights in the dtypes that they were read in, beside this checkpoint's own other files."""
        if folder.resolve() == self.folder.resolve():
            raise InputError(f"{folder} is the input model, which is never changed. Choose another folder.")
        held = {name: parameter.data for name, parameter in network.named_parameters()}
        try:
            for name, parameter in network.named_parameters():
                parameter.data = parameter.data.to(dtypes[name])
            with _quietly():
                network.save_pretrained(folder)
        except SafetensorError as error:  # how it reports a full disk
            raise OSError(first_line(error)) from None
        finally:
            for name, parameter in network.named_parameters():
                parameter.data = held[name]
        for path in self._companions():
            shutil.copyfile(path, folder / path.name)
        for path in folder.glob(_SAFE_WEIGHTS):  # written for their owner alone, whom a server seldom runs as
            shutil.copymode(folder / "config.json", path)

    def _files(self, *patterns: str) -> list[Path]:
        return sorted({path for pattern in patterns for path in self.folder.glob(pattern) if path.is_file()})

    def _companions(self) -> list[Path]:
        return self._files(*_COMPANIONS, *["*.py"] * self.loading.trust_remote_code)


def locate(model: str | Path, loading: Loading) -> Checkpoint:
    """A folder or a hub name, checked to be a causal language model before its weights are fetched."""
    name = str(model)
    if not name.strip():  # an unset shell variable, which would otherwise mean the current folder
        raise InputError("The model's name is empty. Give a folder or a hub name.")
    path = os.path.expanduser(name)  # noqa: PTH111 - pathlib raises for an unknown user
    is_local = os.path.exists(path)  # noqa: PTH110 - and for a name that is too long
    first = ["config.json", "adapter_config.json", *["*.py"] * loading.trust_remote_code]
    folder = Path(path) if is_local else fetch(name, first)
    _check_config(name, folder, loading)
    checkpoint = Checkpoint(name, folder, loading)
    if not is_local:
        fetch(name, [*_COMPANIONS, _SAFE_WEIGHTS, f"{_SAFE_WEIGHTS}.index.json"])
        if loading.allow_pickle and not checkpoint.weight_files:
            fetch(name, [f"{_PICKLED_WEIGHTS}*"])
    if not checkpoint.weight_files or (checkpoint.weight_files[0].suffix == ".bin" and not loading.allow_pickle):
        advice = "" if loading.allow_pickle else " Pickled weights can run code; --allow-pickle loads them."
        raise InputError(f"{name} has no safetensors weights.{advice}")
    return checkpoint


@contextmanager
def _quietly() -> Iterator[None]:
    """No bars and no table of bad weights, which an InputError sums up. The caller's own settings come back after."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        transformers.logging.set_tqdm_hook(hook)
        transformers.logging.set_verbosity(verbosity)


def _check_config(name: str, folder: Path, loading: Loading) -> None:
    if (folder / "adapter_config.json").exists():
        raise InputError(f"{name} holds a PEFT adapter. Merge it into its base model first.")
    try:
        stated: dict[str, Any] = {**json.loads((folder / "config.json").read_bytes())}
    except (OSError, ValueError, TypeError):
        raise InputError(f"{name} is not a Hugging Face model folder: it has no readable config.json.") from None
    try:
        with _quietly():
            config = AutoConfig.from_pretrained(folder, trust_remote_code=loading.trust_remote_code)
    except Exception as error:  # a field of the wrong type raises none of the built-in errors
        if "auto_map" in stated and not loading.trust_remote_code:
            raise InputError(f"{name} needs to run its own code; --trust-remote-code allows that.") from None
        raise InputError(f"Cannot read the config of {name}: {first_line(error)}") from None
    causal = MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    classes = config.architectures or [causal]
    is_remote = "AutoModelForCausalLM" in stated.get("auto_map", ())
    if not (is_remote or (causal and causal in classes)) or config.is_encoder_decoder:
        raise InputError(f"{name} is not a causal language model: it is a {classes[0] or config.model_type}.")
    if stated.get("quantization_config"):
        raise InputError(f"{name} is already quantised. Use the model that it was made from.")


def _hash_files(paths: list[Path]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files, so that anyone can check it."""
    lines = []
    for path in paths:
        with path.open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n")
    return hashlib.sha256("".join(lines).encode()).hexdigest()
