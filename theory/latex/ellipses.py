"""Dots between the first terms of a sum or product and its last, as in 1 + 2 + ... + n.

The last term is taken for the general one, and must give the terms before the dots.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise

import sympy as sy
from flint import arb, fmpq

from ..errors import UndefinedError
from ..formulas.functions import term_of
from ..formulas.literal import Literal
from ..formulas.signs import is_zero
from ..formulas.syntax import Node, parse
from ..precision import working_precision
from .atoms import Atom
from .cursor import Cursor
from .names import Notation
from .symbols import why_not
from .terms import Term, bound, call, joined, negated, variable
from .tokens import ambiguous

Part = tuple[str, Term]  # With the sign before it.

_INDICES = range(-1, 8)  # Of the term before the dots.
_MAY_GO_ON = re.compile(r"(\d+\*)?\w+")  # As the n of n - 1 does.
_SMOOTH = {"sqrt", "exp", "log", "ln", "sin", "cos", "factorial", "binomial", "Gamma"}


def appended(cursor: Cursor, parts: list[Part], total: Term, part: Part, dots: Atom | None) -> Term:
    """The `total` of the `parts`, after one more is added to them, with any dots before it."""
    if dots is None:
        parts.append(part)
        return joined(total, *part)
    *first, last = (negated(own) if mark == "-" else own for mark, own in (*parts, part))
    if cursor.next and _MAY_GO_ON.fullmatch(part[1].text):
        raise ambiguous(cursor.next.token, f"the last term {part[1]}", "a longer one")
    sign = "+" if part[0] in "+-" else "*"
    count, run = _filled_in(first, dots, last, sign, cursor.survey.notation)
    if first[:-count] and first[-count - 1].free == first[-count].free:
        raise ambiguous(dots.token, f"a run that {first[-count - 1]} belongs to", "a shorter one")
    has_a_logarithm = any(own.text.startswith(("log(", "ln(")) for _, own in parts[:-count])
    if sign == "*" and (has_a_logarithm or "/" in dict([*parts, part])):
        raise ambiguous(dots.token, "a divisor or logarithm of one factor", "of the whole product")
    parts[-count:] = [(sign, run)]
    return reduce(lambda total, part: joined(total, *part), parts[1:], parts[0][1])


def _filled_in(
    first: Sequence[Term], dots: Atom, last: Term, sign: str, notation: Notation
) -> tuple[int, Term]:
    """How many of the `first` terms belong to the run, and its sum or product, by the `sign`."""
    names = reduce(frozenset.union, (term.free for term in first), last.free)
    calls = {n.text for term in (*first, last) for n in parse(term.text).walk() if n.kind == "call"}
    is_plain = not any(name[0] == "_" for name in names) and calls <= _SMOOTH
    if not is_plain or names & (notation.defined | notation.functions):
        raise dots.fault(why_not(r"\dots"))
    with working_precision(128):
        runs = [
            *_runs(first, last, {x: fmpq(211 + 37 * n, 29) for n, x in enumerate(sorted(names))})
        ]
    if len(runs) != 1:
        raise dots.fault(why_not(r"\dots"))
    ((count, n, start),) = runs
    j = next(j for j in ("j", "k", "m", f"{max(names, key=len)}0") if j not in names)
    general = Term(re.sub(rf"\b{n}\b(?!\()", j, last.text), last.level, last.free - {n})
    body = general if sign == "+" else call("log", general)
    total = bound("sum", body, j, Term(str(start)), variable(n))
    return count, total if sign == "+" else call("exp", total)


def _runs(
    first: Sequence[Term], last: Term, point: dict[str, fmpq]
) -> Iterator[tuple[int, str, int]]:
    """How many terms it gives, in which name, and from which index."""
    parts = [*parse(last.text).walk()]
    least = 3 if any(map(_is_geometric, parts)) else 2  # 1, 4 may also go on as 9.
    for n in sorted(last.free):
        for end in _INDICES:
            count = 0
            for term in reversed(first):
                if n in term.free or not _agree(term, last, point, {n: fmpq(end - count)}):
                    break
                count += 1
            indices = [point | {n: fmpq(k)} for k in range(end - count + 1, end + 2)]
            if count >= least and not any(_may_skip(part, indices) for part in parts):
                yield count, n, end - count + 1


def _is_geometric(part: Node) -> bool:
    return part.kind == "power" and part.children[0].kind == "number"


def _may_skip(part: Node, indices: list[dict[str, fmpq]]) -> bool:
    """Whether it counts, as 1, 2 or 2, 4, until the dots, and then does not; as 2^n does."""
    with suppress(UndefinedError):
        values = [arb(Literal(point).value(part)) for point in indices]
        *steps, following = (b - a for a, b in pairwise(values))
        is_counting = abs(steps[0]) == 1 or steps[0] == values[0] != 0
        return bool(is_counting and all(s == steps[0] for s in steps) and following != steps[0])
    return False


def _agree(term: Term, general: Term, point: dict[str, fmpq], index: dict[str, fmpq]) -> bool:
    """Values at one point only propose it; algebra shows it for all."""
    trees = parse(term.text), parse(general.text)
    with suppress(UndefinedError):
        own, wanted = (arb(Literal(point | index).value(tree)) for tree in trees)
        if own.is_finite() and wanted.is_finite() and own.overlaps(wanted):
            names = {x: sy.Dummy(real=True) for x in point}
            names |= {n: sy.Integer(int(k)) for n, k in index.items()}
            first, second = (term_of(tree, names) for tree in trees)
            return is_zero(first - second)
    return False
