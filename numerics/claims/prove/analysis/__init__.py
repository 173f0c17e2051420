"""Integrals, sums, suprema, limits and orders. Each rule proves its own side conditions."""
