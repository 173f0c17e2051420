"""Formulas: from text to SymPy, with exact numbers and nothing executed."""
