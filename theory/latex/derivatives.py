"""Derivatives that are written as fractions, and their values at a point."""

from dataclasses import replace
from itertools import count

from .atoms import Atom, is_sum, texts
from .calculus import closed, whole_body
from .cursor import Cursor
from .names import SCALES, has_power, is_round, lone_name, name_of
from .terms import Term, call, joined, variable
from .tokens import ambiguous

_TWO = Term("2")


def derivative(cursor: Cursor, fraction: Atom) -> Term:
    (d, *_), variables = fraction.parts[0], fraction.parts[1][1::2]
    orders = ["".join(texts(x.sup)) if has_power(x) else "1" for x in variables]
    total = "".join(texts(d.sup)) or "1"
    is_square = (total, orders) == ("1", ["2"]) and variables[0].text in SCALES
    is_whole = all(n.isdigit() for n in (total, *orders))
    if not (is_square or (is_whole and int(total) == sum(map(int, orders)))):
        raise fraction.fault("a derivative needs the same whole order above and below,")
    if fraction.has_scripts or d.sub is not None or d.primes:
        raise fraction.fault("a script on a derivative is not read,")
    value = body = _body(cursor, fraction, name_of(variables[0]))
    for atom, order in reversed([*zip(variables, orders, strict=True)]):
        closed(cursor, fraction, "diff", body, name_of(atom))
        x = variable(name_of(atom))
        value = call("diff", value, x, *[Term(order)] * (order != "1" and not is_square))
        value = joined(value, "/", joined(_TWO, "*", x)) if is_square else value
    bar = cursor.next
    return _at_a_point(cursor, value) if bar and bar.is_("|", r"\rvert") else value


def _body(cursor: Cursor, fraction: Atom, x: str) -> Term:
    if above := fraction.parts[0][1:]:
        body = cursor.read(above, fraction)
        is_function = name_of(above[0]) in cursor.survey.notation.functions
        bracket = cursor.next if is_round(cursor.next) and len(above) == 1 else None
        if bracket and (is_function or not is_sum(bracket.parts[0])):
            raise ambiguous(bracket.token, "a factor", "the point of the derivative")
        return body
    if not (cursor.next and cursor.next.is_bracket) or cursor.next.has_scripts:
        return whole_body(cursor, fraction)
    body = cursor.read(cursor.pop().parts[0], fraction)
    if cursor.factor_follows or (cursor.next and cursor.next.is_("/", r"\cdot")):
        raise ambiguous(fraction.token, f"diff({body}, {x})*...", f"diff(({body})*..., {x})")
    return body


def _at_a_point(cursor: Cursor, slope: Term) -> Term:
    """It gets a definition of its own, which can be taken anywhere."""
    bar, notation = cursor.pop(), cursor.survey.notation
    below = bar.sub or ()
    x = lone_name(below[:1]) if texts(below[1:2]) == ["="] else ""
    if bar.sup is not None or x not in slope.free - notation.defined - notation.functions:
        raise bar.fault("a derivative at a point needs its variable's value, as in |_{x=0},")
    taken = {head.partition("(")[0] for head in notation.helpers} | notation.functions
    name = next(own for n in count(1) if (own := f"slope_at_{n}") not in taken)
    notation.helpers[f"{name}({x})"] = slope.text
    value = call(name, cursor.read(below[2:], bar))
    return replace(value, free=value.free | slope.free - {x}, fixed=frozenset({x}))
