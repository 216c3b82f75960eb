"""Sheets in, requests out. Nothing here knows about models."""

from whiteout.requests.decoys import decoy_for
from whiteout.requests.ids import with_ids
from whiteout.requests.request import Request

__all__ = ["Request", "decoy_for", "with_ids"]
