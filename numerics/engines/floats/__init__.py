"""The float engine: every quantity in doubles, on arrays."""
