"""Exact mathematics in SymPy: formulas, priors, conditions and claims."""
