"""Proven ranges, tails and zeros of a function."""
