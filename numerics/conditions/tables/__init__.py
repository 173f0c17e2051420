"""Condition tables: a sweep over parameters, with sharp boundaries and certified verdicts."""
