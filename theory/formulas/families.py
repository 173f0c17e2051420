"""A normal form for special functions whose arguments differ by whole numbers or a transformation.

Calls of one family are written through the value and the derivative at one base, as two unknowns.

A step may divide by a polynomial d that is 0 somewhere. What is then shown is that d times the
expression vanishes identically. Each call is continuous in all its arguments, and d is not 0 on any
open set, so the expression vanishes too. Any other divisor must be known not to be 0.
"""

from collections.abc import Iterator

import sympy as sy

from .conditions import Cases
from .domains import stated_condition
from .functions import rebuild, record_of, record_tree, substitute, term_of
from .records.identities import Identities
from .special import SignOf, besseli, besselk, by_signs, holds, identities_of
from .symbols import Term

_MOST_STEPS = 12
_MOST_IMAGES = 8
_Z = sy.Dummy(real=True)


class _NoFormError(Exception):
    """A step would divide by what may be 0."""


def normal_form(expr: sy.Expr, sign: SignOf) -> sy.Expr | None:
    """An expression that vanishes identically only if `expr` is 0 wherever it is defined."""
    if expr.has(Cases, Term) or not _calls(expr):
        return None
    try:
        return _Families(sign).rewritten(expr)
    except _NoFormError:
        return None


def _calls(expr: sy.Expr) -> list[sy.Expr]:
    known = (f for f in expr.atoms(sy.Function) if identities_of(f) != Identities())
    return list(sy.ordered(known))


def _shifts(call: sy.Expr, base: sy.Expr) -> list[int] | None:
    """By how much each argument exceeds the base's, if steps lead from one to the other."""
    if call.func != base.func:
        return None
    movable = {name for name, _, _ in identities_of(call).steps}
    gaps = [sy.cancel(x - y) for x, y in zip(call.args, base.args, strict=True)]
    for name, gap in record_of(call).named(gaps).items():
        if gap != 0 and not (name in movable and gap.is_Integer and abs(gap) <= _MOST_STEPS):
            return None
    return [*map(int, gaps)]


def is_thin(divisor: sy.Expr) -> bool:
    """Whether its zeros hold no open set: it is a varying rational function, or a sine of one."""
    inner = sy.cancel(divisor.args[0] / sy.pi if isinstance(divisor, sy.sin) else divisor)
    is_rational = all(power.exp.is_Integer for power in inner.atoms(sy.Pow))
    return bool(inner.free_symbols) and is_rational and not inner.atoms(sy.Function)


class _Families:
    def __init__(self, sign: SignOf) -> None:
        self.sign = sign
        self.unknowns: dict[sy.Expr, tuple[sy.Expr, sy.Expr]] = {}

    def rewritten(self, expr: sy.Expr) -> sy.Expr:
        for _ in range(3):
            expr = self._put(expr, self._splits(_calls(expr)))
        chosen: list[sy.Expr] = []
        for _ in range(2):  # An image may bring in another function.
            images = {call: self._image(call, chosen) for call in _calls(expr)}
            expr = self._put(expr, images)
        families: list[list[sy.Expr]] = []
        for call in filter(self._is_regular, _calls(expr)):
            family = next((f for f in families if _shifts(call, f[0]) is not None), None)
            if family is None:
                families.append(family := [])
            family.append(call)
        values: dict[sy.Expr, sy.Expr] = {}
        for family in sorted(families, key=lambda family: family[0].func is besseli):
            base = self._base(family, families)
            values |= {call: self._through(base, call) for call in family}
        return self._put(expr, values)

    def _put(self, expr: sy.Expr, values: dict[sy.Expr, sy.Expr]) -> sy.Expr:
        """Only as terms and factors: an outer function need not be continuous."""
        if expr in values:
            return values[expr]
        is_rational = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
        if not (is_rational or isinstance(expr, sy.log)):
            return expr
        return self._finite(rebuild(expr, [self._put(part, values) for part in expr.args]))

    def _finite(self, expr: sy.Expr) -> sy.Expr:
        if expr.has(sy.zoo, sy.nan, sy.oo, -sy.oo):
            raise _NoFormError
        return expr

    def _may_divide(self, form: sy.Expr) -> bool:
        """By each of its denominators. The gamma function has no zero."""
        divisors = (p.base for p in form.atoms(sy.Pow) if p.exp.is_Integer and p.exp < 0)
        return not form.has(sy.zoo, sy.nan) and all(
            isinstance(d, sy.gamma) or d is sy.pi or is_thin(d) or self.sign(d) in (1, -1)
            for d in divisors
        )

    def _is_regular(self, call: sy.Expr) -> bool:
        text, names = identities_of(call).regular, record_of(call).named(call.args)
        return not text or holds(stated_condition(record_tree(text), names), self.sign)

    def _splits(self, calls: list[sy.Expr]) -> dict[sy.Expr, sy.Expr]:
        """Gauss's multiplication formula, where z is a multiple of another call's."""
        found = {}
        for call in calls:
            rate = sy.expand(call.args[-1]).as_coeff_Add()[1]
            kin = (c for c in calls if c.func == call.func and c.args[:-1] == call.args[:-1])
            rates = (sy.expand(other.args[-1]).as_coeff_Add()[1] for other in kin)
            ratios = [sy.cancel(rate / other) for other in rates if other != 0 != rate]
            for m, rule in identities_of(call).splits:
                is_multiple = any(ratio.is_Rational and ratio.p % m == 0 for ratio in ratios)
                if is_multiple and (form := by_signs([rule], call, self.sign)) is not None:
                    found[call] = form
        return found

    def _image(self, call: sy.Expr, chosen: list[sy.Expr]) -> sy.Expr:
        """Through a call in the family of one that was chosen; or else it is chosen itself."""
        for form, inner in self._orbit(call):
            if inner is None:
                return form
            if any(_shifts(inner, other) is not None for other in chosen):
                return form
        chosen.append(call)
        return call

    def _orbit(self, call: sy.Expr) -> Iterator[tuple[sy.Expr, sy.Expr | None]]:
        """Equal forms, each with the call of the same function that it holds, if any."""
        forms = [(call, call)]
        for form, inner in forms:
            for rule in identities_of(call).images if len(forms) < _MOST_IMAGES else ():
                image = by_signs([rule], inner, self.sign)
                if image is None or not self._may_divide(image):
                    continue
                kin = [c for c in _calls(image) if c.func == call.func]
                if not kin and identities_of(call).images == (rule,) and _calls(image):
                    yield self._put(form, {inner: image}), None
                for old in kin if len(kin) == 1 else ():
                    new = rebuild(old, [*map(sy.cancel, old.args)])
                    if new.func == call.func and all(new != seen for _, seen in forms):
                        forms.append((self._put(form, {inner: image.xreplace({old: new})}), new))
        yield from forms

    def _base(self, family: list[sy.Expr], families: list[list[sy.Expr]]) -> sy.Expr:
        """The call from which the steps reach all. Bessel's I and K share theirs."""
        first, twins = family[0], (besseli, besselk)
        if first.func in twins:
            alike = (first.func(*c.args) for f in families for c in f if c.func in twins)
            family = [call for call in alike if _shifts(call, first) is not None]
        ways = {name: way for name, way, _ in identities_of(first).steps}
        columns = zip(*(_shifts(call, first) or () for call in family), strict=True)
        named = zip(record_of(first).named(first.args).items(), columns, strict=True)
        arguments = [x + (min if ways.get(name) == 1 else max)(by) for (name, x), by in named]
        base = first.func(*map(sy.cancel, arguments), evaluate=False)
        value, slope = base, sy.Dummy(real=True)
        if first.func is besseli and (k := self.unknowns.get(besselk(*base.args))):
            slope = (value * k[1] + 1 / base.args[-1]) / k[0]  # The Wronskian; K is positive.
        self.unknowns[base] = value, slope
        return base

    def _through(self, base: sy.Expr, call: sy.Expr) -> sy.Expr:
        known, v, w = identities_of(base), sy.Dummy(real=True), sy.Dummy(real=True)
        names = record_of(base).named(base.args)
        shifts = record_of(base).named(_shifts(call, base))
        z, value, slope = names["z"], v, w
        if known.bend:
            names["z"] = _Z
            bend = term_of(record_tree(known.bend), names | {"v": v, "w": w})
        for name, way, text in known.steps:
            for _ in range(shifts[name] * way):
                here = names | {"v": v, "w": w} | ({"z": z} if known.bend else {})
                used = (term_of(record_tree(t), here) for t in (text, known.bend) if t)
                # A step in z divides only by z, at which there would be a pole.
                if name != "z" and not all(map(self._may_divide, used)):
                    raise _NoFormError
                value = term_of(record_tree(text), names | {"v": value, "w": slope})
                if known.bend:
                    value = sy.cancel(value)
                    slope = value.diff(_Z) + value.diff(v) * w + value.diff(w) * bend
                names[name] += way
        at_base = dict(zip((v, w), self.unknowns[base], strict=True))
        return self._finite(substitute(value, at_base | {_Z: z}))
