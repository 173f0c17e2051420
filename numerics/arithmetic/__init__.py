"""The evaluator of formulas, its number systems, and a value with its evidence."""
