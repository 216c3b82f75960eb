"""The kinds of personal value. Nothing here knows about sheets or models."""

from whiteout.kinds.address import Address
from whiteout.kinds.base import DateOrder, Hints, Kind
from whiteout.kinds.birthday import Birthday
from whiteout.kinds.email import Email
from whiteout.kinds.identifier import Identifier
from whiteout.kinds.phone import Phone

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Birthday(), Email(), Phone(), Address(), Identifier())}

__all__ = ["KINDS", "DateOrder", "Hints", "Kind"]
