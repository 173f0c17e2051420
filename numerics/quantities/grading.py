"""How many of another program's digits are right."""

import math
import statistics
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from typing import Literal

import sympy as sy

from ...theory import limits
from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.printing import decimal_text
from ...theory.priors.prior import Prior
from ..arithmetic.value import Value
from .functions import compute

_DOUBLE_DIGITS = 17
SPARE_DIGITS = 3
_BANDS = (0, 1, 10, 1000, 10**6)

Status = Literal["pass", "fail", "not-finite", "beyond-doubles", "undecided"]
Record = dict[str, object]
Fault = Callable[[int, str], InputError]  # The error for a row's number and its problem.


@dataclass(frozen=True)
class Request:
    """What a row asks for, but for its point."""

    quantity: str
    prior: Prior
    p: sy.Expr | None
    variable: str | None
    k: sy.Expr
    q: sy.Expr | None = None


@dataclass(frozen=True)
class Result:
    row: int
    request: Request
    point: sy.Expr | None
    got: Decimal


@dataclass(frozen=True)
class GradedRow:
    """`correct_digits` is -log10 of the relative error; of the absolute one if the truth is 0."""

    result: Result
    reference: Value | None
    correct_digits: float | None
    status: Status

    @property
    def failed(self) -> bool:
        return self.status in ("fail", "not-finite")

    def __bool__(self) -> bool:
        return not self.failed and self.status != "undecided"

    @property
    def region(self) -> str:
        request, point = self.result.request, self.result.point
        parts = [request.quantity, request.prior.family.name]
        if request.prior.tau and request.prior.tau < 1e-3:
            parts.append("tau < 1e-3")
        if request.p is not None and request.p > 100:
            parts.append("p > 100")
        if point is not None:
            name = (
                f"|{request.variable}|" if request.variable in ("x", "theta") else request.variable
            )
            band = bisect_left(_BANDS, abs(float(point)))
            upper = f" <= {_BANDS[band]:g}" if band < len(_BANDS) else ""
            parts.append(f"{_BANDS[band - 1]:g} < {name}{upper}" if band else f"{name} = 0")
        return ", ".join(parts)

    def record(self) -> Record:
        request, point = self.result.request, self.result.point
        level = "" if request.q is None else f", q={decimal_text(request.q)}"
        return {
            "row": self.result.row + 1,
            "quantity": request.quantity,
            "prior": request.prior.in_full(),
            "p": request.p,
            "at": None if point is None else f"{request.variable}={decimal_text(point)}{level}",
            "result": str(self.result.got).lower(),
            "reference": self.reference,
            "proven": bool(self.reference is not None and self.reference.proven),
            "correct_digits": self.correct_digits,
            "status": self.status,
            "region": self.region,
        }


@dataclass(frozen=True, repr=False)
class Grades:
    column: str
    least_digits: float
    rows: tuple[GradedRow, ...]

    @property
    def passed(self) -> bool:
        return all(self.rows)

    def __bool__(self) -> bool:
        return self.passed

    def count(self, status: Status) -> int:
        return sum(row.status == status for row in self.rows)

    def worst(self, count: int = 5) -> list[GradedRow]:
        scored = [row for row in self.rows if row.correct_digits is not None]
        return sorted(scored, key=lambda row: row.correct_digits or 0)[:count]

    def by_region(self) -> list[Record]:
        regions = defaultdict(list)
        for row in self.rows:
            regions[row.region].append(row)
        return [_summary(region, rows) for region, rows in regions.items()]

    def __repr__(self) -> str:
        extras: dict[Status, str] = {
            "not-finite": "NaN, missing or infinite",
            "beyond-doubles": "beyond the range of doubles, and not counted",
            "undecided": "without a reference value",
        }
        notes = [f"{n} {text}" for status, text in extras.items() if (n := self.count(status))]
        total = f"{self.count('pass')} of {len(self.rows)} results in {self.column!r}"
        return "; ".join([f"{total} have at least {self.least_digits:g} correct digits", *notes])


def _summary(region: str, rows: list[GradedRow]) -> Record:
    digits = [row.correct_digits for row in rows if row.correct_digits is not None]
    return {
        "region": region,
        "rows": len(rows),
        "least_digits": min(digits, default=None),
        "median_digits": round(statistics.median(digits), 1) if digits else None,
        "not_finite": sum(row.status == "not-finite" for row in rows),
        "failed": sum(row.failed for row in rows),
    }


def grade_rows(
    submitted: Iterable[Result], least_digits: float, fault: Fault
) -> tuple[GradedRow, ...]:
    """Each result beside a value computed afresh."""
    groups: dict[Request, list[Result]] = defaultdict(list)
    for result in submitted:
        groups[result.request].append(result)
    rows = []
    for results in groups.values():
        written = max(len(result.got.as_tuple().digits) for result in results)
        wanted = max(_DOUBLE_DIGITS, math.ceil(least_digits), written)
        digits = min(wanted + SPARE_DIGITS, limits.DIGITS)
        for result, reference in zip(results, _references(fault, results, digits), strict=True):
            rows.append(_graded(result, reference, least_digits))
    return tuple(sorted(rows, key=lambda r: r.result.row))


def _references(fault: Fault, results: list[Result], digits: int) -> list[Value | None]:
    """All in one call; after a failure, in halves, to find the rows that are to blame."""
    request = results[0].request
    at = {request.variable: [result.point for result in results]} if request.variable else {}
    try:
        values = compute(
            request.quantity, request.prior, request.p, at, digits, "ball", request.k, request.q
        )
    except (InputError, PrecisionError) as error:
        if len(results) > 1:
            halves = results[: len(results) // 2], results[len(results) // 2 :]
            return [value for half in halves for value in _references(fault, half, digits)]
        if isinstance(error, InputError):
            raise fault(results[0].row, str(error)) from None
        return [None]
    return list(values) if at else [values] * len(results)


def _graded(result: Result, reference: Value | None, least_digits: float) -> GradedRow:
    if reference is None:
        return GradedRow(result, None, None, "undecided")
    got, double = result.got, float(reference)
    if reference.number.is_infinite:
        return GradedRow(result, reference, None, "pass" if float(got) == double else "fail")
    is_beyond = reference != 0 and not sys.float_info.min <= abs(double) <= sys.float_info.max
    digits = _correct_digits(got, reference) if got.is_finite() else None
    if digits is not None and digits >= least_digits:
        return GradedRow(result, reference, digits, "pass")
    if is_beyond and math.isclose(float(got), double, rel_tol=0, abs_tol=sys.float_info.min):
        return GradedRow(result, reference, None, "beyond-doubles")
    return GradedRow(result, reference, digits, "not-finite" if digits is None else "fail")


def _correct_digits(got: Decimal, reference: Value) -> float:
    with localcontext(prec=6, Emin=MIN_EMIN, Emax=MAX_EMAX) as context:
        context.clear_traps()
        truth = Decimal(str(reference))
        error = abs((got - truth) / (truth or 1))
        digits = float(-error.log10()) if error.is_finite() else 0.0
    return math.floor(10 * min(max(digits, 0.0), reference.digits - SPARE_DIGITS)) / 10
