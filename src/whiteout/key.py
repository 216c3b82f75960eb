"""The one secret behind default ids, decoys and every other choice that an outsider must not be able to repeat."""

import base64
import hashlib
import hmac
import json
import os
import random
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.fernet import Fernet
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from platformdirs import user_config_path

from whiteout.errors import InputError


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    def digest(self, *parts: str) -> str:
        """A keyed hash. The first part names the purpose, so that no two uses share a result."""
        return hmac.new(self.secret, json.dumps(parts).encode(), hashlib.sha256).hexdigest()

    def random(self, *parts: str) -> random.Random:
        return random.Random(self.digest(*parts))

    def cipher(self, purpose: str) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(bytes.fromhex(self.digest("cipher", purpose))))

    @property
    def signer(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.digest("signing")))

    @property
    def public(self) -> str:
        """What others check a signature with."""
        return self.signer.public_key().public_bytes_raw().hex()

    @property
    def fingerprint(self) -> str:
        return self.digest("fingerprint")[:16]


def existing_key() -> Key | None:
    is_there = os.environ.get("WHITEOUT_KEY", "").strip() or (user_config_path("whiteout") / "key").exists()
    return load_key() if is_there else None


def load_key() -> Key:
    """`WHITEOUT_KEY`, or else the key file in the user's configuration folder, made on first use."""
    if secret := os.environ.get("WHITEOUT_KEY", "").strip():
        return Key(os.fsencode(secret))
    path = user_config_path("whiteout") / "key"
    try:
        if not path.exists():
            _create(path)
        stored = path.read_bytes().strip()
    except OSError as error:
        raise InputError(f"Cannot use the key file {path}: {error.strerror}. Set WHITEOUT_KEY instead.") from None
    if not stored:
        raise InputError(f"The key file {path} is empty. Restore it from a backup, or delete it to get a new key.")
    return Key(stored)


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # A temporary file is owner-only from birth, and a link never replaces a key that another process just made.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32))
        draft.flush()
        os.link(draft.name, path)
