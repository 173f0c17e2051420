"""Proofs from hints and earlier claims, and for every function that meets some hypotheses."""
