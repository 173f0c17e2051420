"""Proofs over a whole region. This is trusted, and never imports the search."""
