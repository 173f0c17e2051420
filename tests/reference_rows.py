"""Stored values, each from two independent quadratures that agree to `digits`."""

import csv
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    id: str
    quantity: str
    prior: str
    p: int | None
    at: dict[str, str]
    value: str
    digits: int

    def matches(self, printed):
        """Within one unit of the last stored digit."""
        expected = Decimal(self.value)
        unit = Decimal(f"1e{expected.adjusted() - self.digits + 1}")
        return abs(Decimal(str(printed)) - expected) <= unit


def _read(name):
    with (Path(__file__).parent / "reference" / name).open(newline="") as file:
        return [
            Row(
                row["id"],
                row["quantity"],
                row["prior"],
                int(row["p"]) if row["p"] else None,
                dict([row["at"].split("=")]) if row["at"] else {},
                row["value"],
                int(row["digits"]),
            )
            for row in csv.DictReader(file)
        ]


U_SHAPED = _read("u-shaped.csv")
SPARSE = _read("sparse.csv")
