"""Draws from the posterior of kappa and beta."""
