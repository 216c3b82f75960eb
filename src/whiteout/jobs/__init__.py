"""The main jobs, each readable from top to bottom."""
