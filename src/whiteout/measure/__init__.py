"""Leak rates, ranks and damage, for the audit and the methods alike. It holds no wording."""
