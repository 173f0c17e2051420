"""The names that a claim about a prior can use."""
