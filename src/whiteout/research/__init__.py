"""The papers' experiments."""

from whiteout.research.planting import plant

__all__ = ["plant"]
