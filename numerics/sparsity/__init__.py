"""Finite-n risk of a global-local prior, in estimation and in testing."""
