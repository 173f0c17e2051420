"""One record for each function; every table of functions is derived from these. No SymPy here."""

from . import abramowitz, bessel, elementary, gamma, hypergeometric, incomplete, piecewise, zeta

_GROUPS = (elementary, gamma, incomplete, bessel, hypergeometric, abramowitz, zeta, piecewise)
RECORDS = [record for group in _GROUPS for record in group.RECORDS]
BY_NAME = {name: record for record in RECORDS for name in (*record.names.split(), record.name)}
