"""The forms that bind a name: integrals, sums, limits, suprema and [F]_a^b."""

import math
import re
from dataclasses import replace
from itertools import pairwise, takewhile

from ..formulas.records import BY_NAME
from .atoms import Atom, Row, has_relation, items, split, texts
from .cursor import Cursor
from .names import (
    FUNCTION_LETTERS,
    INDEX_LETTERS,
    has_power,
    is_differential,
    is_round,
    lone_name,
    name_of,
    names_in,
)
from .symbols import ARROWS, BLACKBOARD
from .terms import Level, Term, bound, call, joined, negated
from .tokens import ambiguous

_ONE, _INFINITY = Term("1"), Term("oo")
_SIDES = {"+": (Term("right"),), "-": (Term("left"),), "": ()}


def number_set(row: Row) -> str:
    r"""Such as "R+" for \mathbb{R}_+, or nothing."""
    if len(row) != 1 or row[0].text not in BLACKBOARD:
        return ""
    scripts = (*texts(row[0].sub), *texts(row[0].sup))
    return "".join((*texts(row[0].parts[0]), *scripts)).replace(">0", "+")


def interval(cursor: Cursor, row: Row) -> tuple[Term, str, Term, str] | None:
    """Its ends, each with < or <=."""
    if lo := {"R": negated(_INFINITY), "R+": Term("0")}.get(number_set(row)):
        return lo, "<", _INFINITY, "<"
    is_fence = len(row) == 1 and row[0].text in ("()", "[]", "(]", "[)") and not row[0].has_scripts
    if not is_fence or len(ends := items(row[0].parts[0])) != 2:
        return None
    lo, hi = (cursor.read(end, row[0]) for end in ends)
    return lo, "<=" if row[0].text[0] == "[" else "<", hi, "<=" if row[0].text[1] == "]" else "<"


def closed(cursor: Cursor, sign: Atom, form: str, body: Term, x: str, *places: Term) -> Term:
    if f"_{x}" in body.free:
        raise sign.fault(f"a name with the subscript {x} is a sequence, which is not read,")
    if x in ("pi", "e"):
        raise ambiguous(sign.token, f"{x} as a variable", "the constant")
    may_be_a_density = form == "diff" or f"pi_{x}" in cursor.survey.notation.functions
    if may_be_a_density and re.search(r"\bpi\b", body.text) and x not in body.free:
        raise ambiguous(sign.token, "the constant pi", f"a function of {x}")
    notation = cursor.survey.notation
    usual = {"f"} - notation.variables - notation.defined - notation.functions
    unread = {name for name, sources in notation.unread.items() if x in sources}
    for y in sorted(body.free & (notation.dependent | usual | unread) - {x}):
        raise ambiguous(sign.token, f"{y} as a constant", f"a function of {x}")
    if (own := cursor.survey.notation.outline(x)).arguments:
        raise ambiguous(sign.token, f"{x} as a variable", "the function")
    sources = sorted(own.names - BY_NAME.keys())  # Of a substitution, one of which it replaces.
    for y in sorted(body.free & cursor.survey.notation.defined):
        names = cursor.survey.notation.outline(y).names
        if x in names and names & cursor.survey.notation.random:
            raise ambiguous(sign.token, f"{y} as data", f"a function of {x}")
    rest = replace(body, free=body.free - {x})
    if sources and all(cursor.survey.may_depend(rest, y) for y in sources):
        raise ambiguous(sign.token, f"{sources[0]} as a constant", f"a function of {x}")
    is_plain = form in ("integral", "sum") and not x[0].isupper()  # Unlike the F of dF.
    hides_a_function = not is_plain or body.free & FUNCTION_LETTERS
    if body.free and hides_a_function and not cursor.survey.may_depend(body, x):
        raise ambiguous(sign.token, f"{body} as a constant", f"a function of {x}")
    return replace(bound(form, body, x, *places), open_ended=frozenset({x}))


def _body(cursor: Cursor) -> Term:
    return negated(cursor.product()) if cursor.take("-") else cursor.product()


def whole_body(cursor: Cursor, sign: Atom) -> Term:
    """Of a form that is not linear, so that it matters whether it reaches over the next."""
    term = takewhile(lambda atom: not atom.is_("+", "-"), reversed(cursor.pending[:-1]))
    for before, atom in pairwise((*cursor.pending[-1:], *term)):
        is_set_apart = atom.is_(r"\cdot") or (atom.is_("/") and before.is_bracket)
        is_set_apart = is_set_apart and is_derivative(sign)
        if is_set_apart or (_binds(atom) and not _binds(before)):
            raise ambiguous(atom.token, f"a part of the {sign.token.text} before", "outside it")
    return _body(cursor)


def _binds(atom: Atom) -> bool:
    is_named = atom.sub is not None and atom.text in ("lim", "sup", "inf", "max", "min")
    return is_named or atom.is_(r"\int", r"\sum", r"\prod") or is_derivative(as_fraction(atom))


def _ends(cursor: Cursor, atom: Atom) -> tuple[set[str], list[Term]]:
    """The limits below and above, and any names given with them, as in t = 0."""
    rows = (atom.sub or (), atom.sup or ())
    names = [lone_name(row[:1]) if texts(row[1:2]) == ["="] else "" for row in rows]
    ends = [cursor.read(row[2 * bool(x) :], atom) for row, x in zip(rows, names, strict=True)]
    return {*names} - {""}, ends


def integral(cursor: Cursor, sign: Atom) -> Term:
    named: set[str] = set()
    if sign.sub and sign.sup:
        named, (lo, hi) = _ends(cursor, sign)
    elif not sign.sup and (ends := interval(cursor, sign.sub or ())):
        lo, _, hi, _ = ends
    elif not sign.sup and has_relation(sign.sub or ()):
        name, lo, _, hi, _ = _range(cursor, sign)
        named = {name}
    else:
        raise sign.fault("this integral needs both of its limits,")
    integrand, x = _up_to_differential(cursor, sign)
    is_crossed = integrand[2:] and {name_of(integrand[-1])} == named
    if is_crossed and is_differential(*integrand[-2:]) and name_of(x) not in lo.free | hi.free:
        integrand, x = [*integrand[:-1], x], integrand[-1]  # Its limits say which is its own.
    while integrand and integrand[-1].is_(r"\cdot", r"\quad"):
        integrand = integrand[:-1]
    if has_power(x):
        name, power = name_of(x), cursor.read(x.sup or (), x)
        raise ambiguous(x.token, f"d({name}^{power})", f"(d {name})^{power}")
    integrand = integrand or _after_the_differential(cursor, x)
    if not name_of(x) or (is_round(cursor.next) and name_of(x) not in names_in(integrand)):
        raise x.fault("only an integral in a plain variable is read, as with dx,")
    for other in sorted(named - {name_of(x)}):
        raise ambiguous(sign.token, f"limits for {other}", f"for {name_of(x)}")
    body = cursor.read(integrand, sign) if integrand else _ONE
    if not integrand and cursor.factor_follows:
        raise ambiguous(x.token, "an integral of what follows", "that of 1, times what follows")
    value = closed(cursor, sign, "integral", body, name_of(x), lo, hi)
    inner = {name_of(y) for d, y in pairwise(integrand) if is_differential(d, y)}
    return replace(value, open_ended=value.open_ended | inner)


def _after_the_differential(cursor: Cursor, x: Atom) -> Row:
    """All the rest, if it is one product with x in it; x has no meaning outside."""
    rest = cursor.pending[::-1]
    is_product = not any(atom.is_("+", "-") for atom in rest) and not is_round(cursor.next)
    if not (is_product and name_of(x) in names_in(rest)):
        return ()
    cursor.pending.clear()
    return rest


def _up_to_differential(cursor: Cursor, sign: Atom) -> tuple[Row, Atom]:
    """An inner integral takes the first one. It may also end a numerator."""
    is_upright = any(atom.kind == "word" and atom.text == "d" for atom in cursor.pending)
    taken: list[Atom] = []
    inner = 0
    while cursor.next:
        atom = cursor.pop()
        above = atom.parts[0] if atom.text == r"\frac" and not atom.has_scripts else ()
        is_above = len(above) > 1 and is_differential(above[-2], above[-1])
        is_above = is_above and not any(part.is_(r"\int", "+", "-") for part in above)
        is_here = is_differential(atom, cursor.next) and (atom.kind == "word" or not is_upright)
        is_here = is_here and cursor.pending[-1].text != "d"  # Then this d is a factor.
        is_above = is_above and not is_derivative(atom)
        if (is_here or is_above) and not inner:
            if is_here:
                return taken, cursor.pop()
            numerator = above[:-2] or [Atom("number", "1", atom.token)]
            return [*taken, replace(atom, parts=(numerator, atom.parts[1]))], above[-1]
        inner += atom.is_(r"\int") - (is_here or is_above)
        taken.append(atom)
    raise sign.fault("this integral has no differential, such as dx, to say where it ends,")


def _range(cursor: Cursor, sign: Atom) -> tuple[str, Term, bool, Term, bool]:
    """From a subscript such as 0 < x < 1: the name, and each end with whether it is left out."""
    sides, relations = split(sign.sub or (), lambda atom: atom.is_relation)
    signs, names = texts(relations), [*map(lone_name, sides)]
    if signs == [r"\in"] and names[0] and (ends := interval(cursor, sides[1])):
        return names[0], ends[0], ends[1] == "<", ends[2], ends[3] == "<"
    if signs in ([">"], [r"\ge"]) and names[0]:
        return names[0], cursor.read(sides[1], sign), signs == [">"], _INFINITY, False
    if len(signs) == 2 and {*signs} <= {"<", r"\le"} and names[1]:
        lo, hi = cursor.read(sides[0], sign), cursor.read(sides[2], sign)
        return names[1], lo, signs[0] == "<", hi, signs[1] == "<"
    raise sign.fault(f"{sign.token.text} needs one name and both ends of its range,")


def series(cursor: Cursor, sign: Atom) -> Term:
    """A sum, or a product, which has a value only if its factors are positive."""
    below = sign.sub or ()
    if sign.sup and texts(below[1:2]) == ["="] and (j := lone_name(below[:1])):
        lo, hi = cursor.read(below[2:], sign), cursor.read(sign.sup, sign)
    elif sign.sup or r"\in" in texts(below):
        raise sign.fault("a sum needs its index and both ends, as in j=1 to n,")
    else:
        j, lo, skips_lo, hi, skips_hi = _range(cursor, sign)
        if (skips_lo and not lo.text.isdigit()) or (skips_hi and hi != _INFINITY):
            raise sign.fault("write this sum's first and last index,")
        lo = joined(lo, "+", _ONE) if skips_lo else lo
    if sign.is_(r"\sum"):
        return closed(cursor, sign, "sum", _body(cursor), j, lo, hi)
    ahead = cursor.pending[::-1]
    logarithm = closed(cursor, sign, "sum", call("log", whole_body(cursor, sign)), j, lo, hi)
    *others, last = (a for a in ahead[: len(ahead) - len(cursor.pending)] if not a.is_("!"))
    if others and j not in names_in([last]):
        raise ambiguous(last.token, "a factor of each term", "of the whole product")
    return replace(call("exp", logarithm), open_ended=logarithm.open_ended)


def extremum(cursor: Cursor, sign: Atom) -> Term:
    x, lo, _, hi, _ = _range(cursor, sign)
    if x in INDEX_LETTERS:
        raise ambiguous(sign.token, f"{sign.text} over whole {x}", f"over real {x}")
    form = "sup" if sign.text in ("max", "sup") else "inf"
    return closed(cursor, sign, form, whole_body(cursor, sign), x, lo, hi)


def approach(cursor: Cursor, row: Row, owner: Atom) -> tuple[str, Term, str]:
    r"""From x \to 0^+: the name, the place, and the side as + or - or nothing."""
    if len(row) < 3 or not row[1].is_(*ARROWS) or not (x := lone_name(row[:1])):
        raise owner.fault(r"expected a name and its limit, such as x \to 0,")
    place, side = row[2:], ARROWS[row[1].text]
    if texts(place[-1].sup) in (["+"], ["-"]):
        place, side = [*place[:-1], replace(place[-1], sup=None)], texts(place[-1].sup)[0]
    elif place[-1].is_("+", "-"):
        place, side = place[:-1], place[-1].text
    elif texts(place[-1].sub) in (["+"], ["-"]) and place[-1].kind in ("number", "fence"):
        place, side = [*place[:-1], replace(place[-1], sub=None)], texts(place[-1].sub)[0]
    elif texts(place[-2:]) in (["+", "0"], ["-", "0"]) and not place[-1].has_scripts:
        place, side = place[:-2] or place[-1:], place[-2].text
    point = cursor.read(place, owner)
    return x, point, "" if point.text in ("oo", "-oo") else side


def limit_of(cursor: Cursor, sign: Atom, body: Term, row: Row) -> Term:
    x, place, side = approach(cursor, row, sign)
    return closed(cursor, sign, "limit", body, x, place, *_SIDES[side])


def limit(cursor: Cursor, sign: Atom) -> Term:
    return limit_of(cursor, sign, _body(cursor), sign.sub or ())


def as_fraction(atom: Atom) -> Atom:
    r"""(d/dx) or \partial_x as the fraction that it stands for. Any other atom is unchanged."""
    if atom.is_(r"\partial") and lone_name(atom.sub or ()) and atom.sup is None:
        d = replace(atom, sub=None)
        return replace(d, kind="command", text=r"\frac", parts=([d], [d, *(atom.sub or ())]))
    inside = atom.parts[0] if is_round(atom) else ()
    if len(inside) != 4 or not inside[1].is_("/"):
        return atom
    fraction = replace(atom, kind="command", text=r"\frac", parts=(inside[:1], inside[2:]))
    return fraction if is_derivative(fraction) else atom


def is_derivative(atom: Atom) -> bool:
    """Whether it is a fraction such as d/dx, df/dx or d^2 f/(dx dy)."""
    if atom.text != r"\frac" or not all(atom.parts):
        return False
    (first, *above), below = atom.parts
    if above and above[0].is_infix:  # As in (d - 2)/(dn).
        return False
    are_ds = all(d.text == first.text and not d.has_scripts for d in below[::2])
    is_paired = len(below) % 2 == 0 and all(map(name_of, below[1::2]))
    return first.text in ("d", r"\partial") and are_ds and is_paired


def variable_of(cursor: Cursor, body: Term, mark: Atom, role: str) -> str:
    """Where none is written: the formula's variable of integration, or else the only name."""
    free = {name for name in body.free if name[0] != "_"} - cursor.survey.notation.functions
    names = sorted(free & cursor.survey.of_integrals or free & cursor.survey.integrated or free)
    if len(names) > 1:
        raise ambiguous(mark.token, f"{role} {names[0]}", f"{role} {names[1]}")
    if not names or names[0] in cursor.survey.notation.defined:
        raise mark.fault(f"it is not said what this is {role.split()[-1]},")
    return names[0]


def _size(end: Term) -> float:
    """NaN unless it is a plain number."""
    return float(end.text) if re.fullmatch(r"-?[0-9.]+", end.text) else math.nan


def between(cursor: Cursor, body: Term, ends: Atom) -> Term:
    """[F]_a^b, as limits from inside, since F may have no value at an end."""
    named, (lo, hi) = _ends(cursor, ends)
    x = named.pop() if named else variable_of(cursor, body, ends, "limits for")
    if named:
        raise ends.fault("both limits must be values of one name,")
    if hi.text == "0" and lo.free and lo.text[0] != "-":
        raise ambiguous(ends.token, "a limit at 0 from above", "one from below")
    is_falling = _size(lo) > _size(hi) or lo.text == "oo" or hi.text == "-oo"
    values = [
        closed(cursor, ends, "limit", body, x, end, *_SIDES["" if "oo" in end.text else s])
        for end, s in zip((hi, lo), "+-" if is_falling else "-+", strict=True)
    ]
    fixed = frozenset({x} - lo.free - hi.free)
    return replace(
        joined(values[0], "-", values[1]), level=Level.SUM, open_ended=frozenset(), fixed=fixed
    )
