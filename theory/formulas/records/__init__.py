"""One record for each function; every table of functions is derived from these. No SymPy here."""

from . import elementary, gamma, hypergeometric, piecewise

_GROUPS = (elementary, gamma, hypergeometric, piecewise)
RECORDS = [record for group in _GROUPS for record in group.RECORDS]
BY_NAME = {name: record for record in RECORDS for name in (*record.names.split(), record.name)}
