"""Deciding every claim of a paper."""
