"""A power series that ends in dots claims at least that its printed terms are the leading ones."""

from contextlib import suppress
from itertools import pairwise

from flint import fmpq

from ..errors import UndefinedError
from ..formulas.literal import Literal
from ..formulas.syntax import Node, parse
from .atoms import Row, texts
from .cursor import Cursor
from .symbols import why_not


def ends_in_dots(side: Row) -> bool:
    return texts(side[-2:]) in (["+", r"\dots"], ["-", r"\dots"])


def expansion(cursor: Cursor, side: Row, stated: str) -> tuple[str, str]:
    """The printed terms with a remainder of lower order, and the limit at which it is so.

    Unless a limit is `stated`, one name alone must fit, in three terms if there are others.
    """
    printed, notation = cursor.read(side[:-2], side[-1]), cursor.survey.notation
    tree = parse(printed.text)
    terms = tree.children if tree.kind == "sum" else ()
    is_plain = not printed.free & (notation.defined | notation.functions)
    found = []
    for x in printed.free if is_plain and (stated or terms[2:] or len(printed.free) == 1) else ():
        powers = [power for term in terms if (power := _power(term, x)) is not None]
        rises = {(b > a) - (b < a) for a, b in pairwise(powers)}
        limit = f"{x} -> {'0+' if 1 in rises else 'oo'}"
        if len(powers) == len(terms) and rises in ({1}, {-1}) and limit.startswith(stated):
            found.append((f"{printed} + o({x}^({powers[-1]}))", stated or limit))
    if len(found) != 1:
        raise side[-1].fault(why_not(r"\dots"))
    return found[0]


def _power(tree: Node, x: str) -> fmpq | None:
    """The n of c x^n, or None for any other form."""
    if not any(node.kind == "name" and node.text == x for node in tree.walk()):
        return fmpq(0)
    parts = [power for child in tree.children if (power := _power(child, x)) is not None]
    if len(parts) < len(tree.children):
        return None
    if tree.kind == "power":
        with suppress(UndefinedError):
            if isinstance(exponent := Literal({}).value(tree.children[1]), fmpq):
                return parts[0] * exponent
        return None
    total = sum(parts, fmpq(0))
    powers = {"name": fmpq(1), "product": total, "negate": total, "invert": -total}
    return total / 2 if tree.text == "sqrt" else powers.get(tree.kind)
