"""Run with `python -m benchmarks [WORD..]`."""
