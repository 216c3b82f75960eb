"""The papers' experiments."""

from whiteout.research.comparing.running import compare
from whiteout.research.explaining import explain
from whiteout.research.planting import plant

__all__ = ["compare", "explain", "plant"]
