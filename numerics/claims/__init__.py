"""Deciding a claim: a search for a witness, then for a proof."""
