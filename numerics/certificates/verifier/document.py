"""The parts of a certificate: read strictly, and written as exact decimals."""

import re
from decimal import Decimal
from typing import Any

import sympy as sy
from flint import arb, fmpq

from ....theory.errors import InputError

FORMAT, VERSION, REGION_VERSION = "shrinkproof-certificate", 1, 2
MOST_BITS = 512
MOST_POINTS = 100_000
BOUND_DIGITS = 6
_DECIMAL = re.compile(r"-?[0-9]{1,400}(\.[0-9]{1,400})?([eE][-+]?[0-9]{1,3})?")
_FRACTION = re.compile(r"-?[0-9]{1,400}(/[1-9][0-9]{0,400})?")
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}

Document = dict[str, Any]


class Rejected(Exception):
    """A step of the argument does not go through."""


class MalformedError(InputError):
    """A part is missing, or is not of its kind."""


def require(holds: object, otherwise: str) -> None:
    if holds is not True:
        raise Rejected(otherwise)


def malformed(name: str, wanted: str) -> MalformedError:
    return MalformedError(f'malformed certificate: "{name}" must be {wanted}')


def field(part: object, name: str, kind: type) -> Any:
    value = part.get(name) if isinstance(part, dict) else None
    if type(value) is not kind:
        raise malformed(name, _KINDS[kind])
    if isinstance(value, list) and len(value) > MOST_POINTS:
        raise malformed(name, f"a list of at most {MOST_POINTS:,} entries")
    return value


def count(part: object, name: str, least: int, most: int) -> int:
    value: int = field(part, name, int)
    if not least <= value <= most:
        raise malformed(name, f"from {least} to {most:,}")
    return value


def choice(part: object, name: str, *known: str) -> str:
    value: str = field(part, name, str)
    if value not in known:
        raise malformed(name, f"one of {', '.join(known)}")
    return value


def number(part: object, name: str) -> fmpq:
    return _exact(field(part, name, str), name)


def fraction(part: object, name: str) -> sy.Expr:
    return exact_fraction(field(part, name, str), name)


def exact_fraction(text: object, name: str, *, may_be_infinite: bool = False) -> sy.Expr:
    if may_be_infinite and text in ("oo", "-oo"):
        return sy.oo if text == "oo" else -sy.oo
    if not (isinstance(text, str) and _FRACTION.fullmatch(text)):
        raise malformed(name, 'written as a fraction in quotes, such as "5/2"')
    return sy.Rational(text)


def ascending(part: object, name: str) -> list[fmpq]:
    values = [_exact(text, name) for text in field(part, name, list)]
    require(values == sorted(set(values)), f'the numbers in "{name}" do not increase')
    return values


def _exact(text: object, name: str) -> fmpq:
    if not (isinstance(text, str) and _DECIMAL.fullmatch(text)):
        raise malformed(name, 'written as a decimal in quotes, such as "2.5"')
    return fmpq(*Decimal(text).as_integer_ratio())


def rounded_down(ball: arb, *, negated: bool = False) -> str:
    """A short decimal at or below the whole ball, or the negative of that decimal.

    >>> rounded_down(arb(2) / 3), rounded_down(-arb(2) / 3), rounded_down(arb(10) ** -400)[-5:]
    ('0.666666', '-0.666667', 'e-401')
    """
    low = ball.lower()
    require(low.is_finite(), "a bound is not finite")
    if low == 0:
        return "0"
    size = abs(low).log_base(10).lower()
    require(abs(size) < 10**15, "a bound is too large or too small to write")
    exponent = int(size.floor().unique_fmpz() or 0) + 1 - BOUND_DIGITS
    scaled = low * arb(10) ** -exponent if exponent < 0 else low / arb(10) ** exponent
    digits = int(scaled.lower().floor().unique_fmpz() or 0)
    return decimal_text(Decimal(f"{-digits if negated else digits}e{exponent}"))


def rounded_up(ball: arb) -> str:
    return rounded_down(-ball, negated=True)


def decimal_text(value: Decimal) -> str:
    digits, _, exponent = format(value, "f" if -5 < value.adjusted() < 9 else "e").partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return f"{digits}e{int(exponent)}" if exponent else digits
