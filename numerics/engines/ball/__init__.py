"""Proven enclosures, in python-flint's ball arithmetic. docs/enclosures.md gives the argument."""
