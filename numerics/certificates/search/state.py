"""What every part of the search shares: the work budget, the samples of Delta, short numbers."""

from dataclasses import dataclass, field
from decimal import Decimal, localcontext

from flint import arb, fmpq

from ..verifier.document import decimal_text
from ..verifier.enclosures import ZERO, Enclosures


class Stuck(Exception):
    """The search ends here. The message is the reason, for the user."""


class NeedsPrecision(Stuck):
    """More bits might go further."""


@dataclass
class Budget:
    """Counts the points at which moments are enclosed, so that a verdict needs no clock."""

    total: int
    spent: int = 0

    def spend(self, points: int, doing: str) -> None:
        self.spent += points
        if self.spent > self.total:
            raise Stuck(f"the work budget of {self.total:,} points ran out while {doing}")


@dataclass
class Search:
    known: Enclosures
    budget: Budget
    samples: dict[fmpq, arb] = field(default_factory=dict)
    examined: fmpq = ZERO  # The dips up to here have been searched for a witness.

    def delta(self, w: fmpq) -> arb:
        if w not in self.samples:
            self.budget.spend(1, f"bounding Delta near w = {shown(w)}")
            self.samples[w] = self.known.at(w).delta
        return self.samples[w]

    def gain(self, w: fmpq) -> float:
        return float(2 * self.delta(w) * self.known.at(w).r[0])

    def dips(self, beyond: fmpq = ZERO) -> list[fmpq]:
        """The points so far at which Delta < 0 is proven, the deepest first."""
        negative = (w for w, delta in self.samples.items() if delta < 0 and w > beyond)
        return sorted(negative, key=lambda w: self.samples[w].mid())


def _decimal(x: fmpq | arb | float, digits: int) -> Decimal:
    with localcontext(prec=digits):
        if isinstance(x, fmpq):
            return Decimal(int(x.p)) / int(x.q)
        return +Decimal(x.mid().str(digits + 3, radius=False) if isinstance(x, arb) else x)


def short(x: fmpq | arb | float, digits: int = 2) -> fmpq:
    """The nearest number with so many significant digits."""
    return fmpq(*_decimal(x, digits).as_integer_ratio())


def between(left: fmpq, right: fmpq) -> fmpq:
    """A number of few digits in the middle fifth."""
    middle, digits = (left + right) / 2, 1
    while 10 * abs(short(middle, digits) - middle) > right - left:
        digits += 1
    return short(middle, digits)


def text(x: fmpq) -> str:
    """A terminating decimal, in full."""
    return decimal_text(_decimal(x, 400))


def shown(x: fmpq | arb | float, digits: int = 4) -> str:
    return decimal_text(_decimal(x, digits))
