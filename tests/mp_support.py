"""Oracles work in a context of their own, well past the digits that the tests ask for."""

import mpmath

from shrinkproof.theory.formulas.numbers import exact

mp = mpmath.mp.clone()
mp.dps = 60


def real(number):
    return mp.mpf(number if hasattr(number, "_mpf_") else exact(number).evalf(mp.dps))


def agree(value, expected):
    """All the digits of a `Value` are right, and its error estimate is within them too."""
    unit = abs(mp.mpf(expected)) / mp.mpf(10) ** value.digits
    return abs(mp.mpf(value) - expected) <= unit and value.error <= unit
