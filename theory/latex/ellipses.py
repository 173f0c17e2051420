"""Dots between the first terms of a sum or product and its last, as in 1 + 2 + ... + n.

The last term is taken for the general one, and must give the terms before the dots.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import takewhile

from flint import arb, fmpq

from ..errors import UndefinedError
from ..formulas.literal import Literal
from ..formulas.syntax import parse
from ..precision import working_precision
from .atoms import Atom
from .names import Notation
from .symbols import why_not
from .terms import Term, bound, call, joined, negated, variable

Part = tuple[str, Term]  # With the sign before it.

_INDICES = range(-1, 8)  # Of the term before the dots.


def appended(
    parts: list[Part], total: Term, sign: str, term: Term, dots: Atom | None, notation: Notation
) -> Term:
    """The `total` of the `parts`, after one more is added to them, with any dots before it."""
    if dots is None:
        parts.append((sign, term))
        return joined(total, sign, term)
    since = takewhile(lambda part: part[0] != "/", reversed([*parts, (sign, term)]))
    *first, last = [negated(own) if mark == "-" else own for mark, own in since][::-1]
    sign = "*" if sign == "*" else "+"
    count, run = _filled_in(first, dots, last, sign, notation)
    parts[-count:] = [(sign, run)]
    return reduce(lambda total, part: joined(total, *part), parts[1:], parts[0][1])


def _filled_in(
    first: Sequence[Term], dots: Atom, last: Term, sign: str, notation: Notation
) -> tuple[int, Term]:
    """How many of the `first` terms belong to the run, and its sum or product, by the `sign`."""
    names = reduce(frozenset.union, (term.free for term in first), last.free)
    is_plain = not any(name[0] == "_" for name in names)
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
    for n in sorted(last.free):
        for end in _INDICES:
            count = 0
            for term in reversed(first):
                if n in term.free or not _agree(term, last, point, {n: fmpq(end - count)}):
                    break
                count += 1
            # 1, 2 may go on as 3 or as 4, and so may lead to 2^n in two ways.
            are_bare = all(not term.free and "^" not in term.text for term in first[-2:])
            if count >= (3 if are_bare and re.search(r"\^|factorial", last.text) else 2):
                yield count, n, end - count + 1


def _agree(term: Term, general: Term, point: dict[str, fmpq], index: dict[str, fmpq]) -> bool:
    with suppress(UndefinedError):
        own, wanted = (arb(Literal(point | index).value(parse(t.text))) for t in (term, general))
        return bool(abs(own - wanted) <= abs(own) / 2**100)
    return False
