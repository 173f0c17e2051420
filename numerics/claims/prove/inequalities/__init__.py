"""Rules that lead from a relation to further goals, one in each file, and the search among them."""
