"""Seeded statements and priors whose truth is known by construction.

A recipe takes a random stream and the truth wanted. It gets its answer from a theorem, from exact
fractions or from a closed form in mpmath, and never from shrinkproof or SymPy.
"""
