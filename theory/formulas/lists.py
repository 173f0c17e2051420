"""Several numbers: the LIST notation, and whatever a caller passes in its place."""

import re
from collections.abc import Iterable
from decimal import Decimal, localcontext
from itertools import islice
from typing import TypeGuard

import sympy as sy

from .. import limits
from ..errors import InputError
from .build import decimal
from .numbers import exact_number, whole_number

_TOP_LEVEL_COMMA = re.compile(r",(?![^(),]*\))")


def is_many(values: object) -> TypeGuard[Iterable[object]]:
    """Text is one value, and so is NumPy's scalar array."""
    is_one = isinstance(values, str | bytes) or getattr(values, "ndim", None) == 0
    return isinstance(values, Iterable) and not is_one


def parse_list(text: str, most: int = limits.POINTS) -> list[sy.Expr]:
    """Read `0,1,2.5`, `7..20`, `start:stop:count` or `start:stop:count:log`, or a mixture.

    Geometric points are rounded to 15 digits, so that each is a decimal that can be retyped.

    >>> parse_list("0:1:3, 7..9"), parse_list("1:100:3:log")
    ([0, 1/2, 1, 7, 8, 9], [1, 10, 100])
    """
    points: list[sy.Expr] = []
    for item in _TOP_LEVEL_COMMA.split(text):
        points += _read_item(item.strip(), most - len(points), most)
    return points


def exact_list(values: object, name: str, most: int = limits.POINTS) -> list[sy.Expr]:
    """One number, several, or a LIST as text.

    >>> exact_list(25, "x"), exact_list("25", "x"), exact_list([2, "1/5"], "x")
    ([25], [25], [2, 1/5])
    """
    if isinstance(values, str):
        return parse_list(values, most)
    given = islice(values, most + 1) if is_many(values) else [values]
    numbers = [exact_number(value, name) for value in given]
    if not numbers:
        raise InputError(f"{name} has no values")
    if len(numbers) > most:
        raise InputError(f"a list may have {most:,} values; {name} has more")
    return numbers


def _read_item(item: str, room: int, most: int) -> list[sy.Expr]:
    def counted(count: int) -> int:
        if count > room:
            raise InputError(f"a list may have {most:,} values; {item[:40]!r} goes past that")
        return count

    if not item:
        raise InputError("a list has an empty entry; write 0,1,2.5 or 7..20 or start:stop:count")
    if ".." in item:
        first, last = (exact_number(end.strip(), "a range's end") for end in item.split("..", 1))
        if not (first.is_Integer and last.is_Integer and first <= last):
            raise InputError(f"the range {item[:40]!r} needs whole numbers, the smaller first")
        return [sy.Integer(first.p + i) for i in range(counted(last.p - first.p + 1))]
    if ":" not in item:
        return [exact_number(item, "a list entry")] * counted(1)
    parts = [part.strip() for part in item.split(":")]
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise InputError(f"{item[:40]!r} should be start:stop:count or start:stop:count:log")
    start, stop = (exact_number(end, "a range's end") for end in parts[:2])
    count = counted(whole_number(parts[2], f"the count in {item[:40]!r}", 2, most))
    return (_geometric if parts[3:] else _arithmetic)(start, stop, count)


def _arithmetic(start: sy.Expr, stop: sy.Expr, count: int) -> list[sy.Expr]:
    step = (stop - start) / (count - 1)
    if start.is_Rational and step.is_Rational:  # The same points, without SymPy's dispatch.
        first, stride = start.p * step.q, step.p * start.q
        return [sy.Rational(first + i * stride, start.q * step.q) for i in range(count)]
    return [start + i * step for i in range(count)]


def _geometric(start: sy.Expr, stop: sy.Expr, count: int) -> list[sy.Expr]:
    if not (start > 0 and stop > 0):
        raise InputError(f"geometric spacing needs positive ends; got {start} and {stop}")
    inner = []
    with localcontext(prec=40):
        point, last = (Decimal(str(end.evalf(40))) for end in (start, stop))
        ratio = (last / point) ** (Decimal(1) / (count - 1))
        for _ in range(count - 2):
            point *= ratio
            inner.append(decimal(f"{point:.14e}"))
    return [start, *inner, stop]


def parse_assignments(texts: list[str], most: int = limits.POINTS) -> dict[str, list[sy.Expr]]:
    """Read several `NAME=LIST` options."""
    lists: dict[str, list[sy.Expr]] = {}
    for text in texts:
        name, equals, values = (part.strip() for part in text.partition("="))
        if not (equals and name.isidentifier()):
            raise InputError(f"expected NAME=LIST, such as w=0,1,2.5; got {text[:40]!r}")
        if name in lists:
            raise InputError(f"{name} is given twice")
        lists[name] = parse_list(values, most)
    return lists
