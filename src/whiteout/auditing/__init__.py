"""Tests whether a model gives a value away or singles it out, and what an edit did to everything else."""
