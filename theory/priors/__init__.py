"""Priors on the shrinkage coefficient kappa, for both papers."""
