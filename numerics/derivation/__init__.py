"""A prior's conditions for minimaxity: exact where algebra reaches, and enclosed elsewhere."""
