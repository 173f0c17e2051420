"""Posterior draws and quantiles, and fits to data."""
