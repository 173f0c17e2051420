"""True laws that tie z3's unknowns together: of powers, exponentials and logarithms.

Each is stated in z3's own terms and under its own conditions, so it holds at every point, also
where a part of the formula is undefined and its unknown is free.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sy
import z3

from ...theory.formulas.functions import record_of

_MOST_DEGREE = 8

TermOf = Callable[[sy.Expr], Any]


def same_sign(a: Any, b: Any) -> Any:
    return z3.And((a > 0) == (b > 0), (a < 0) == (b < 0))


def _size(u: Any) -> Any:
    return z3.If(u < 0, -u, u)


def _product(powers: Iterable[tuple[Any, int]]) -> Any:
    """Of those with a positive exponent."""
    return z3.Product([z3.RealVal(1), *(u for u, n in powers for _ in range(n))])


def _is_product(v: Any, powers: Sequence[tuple[Any, int]]) -> Any:
    return v * _product((u, -n) for u, n in powers) == _product(powers)


class _Power(NamedTuple):
    """A whole power is taken of the base's size, so that its laws cover negative bases too."""

    base: Any
    exponent: Any
    value: Any

    @classmethod
    def of(cls, power: sy.Pow, v: Any, term: TermOf) -> "_Power":
        u, e = map(term, power.args)
        return cls(_size(u), e, _size(v)) if power.exp.is_Integer else cls(u, e, v)


def of_power(power: sy.Pow, v: Any, term: TermOf) -> Iterator[Any]:
    u, e, size = _Power.of(power, v, term)
    yield z3.Implies(u > 0, z3.And(size > 0, same_sign(size - 1, e * (u - 1))))
    yield z3.Implies(z3.And(u == 0, e > 0), v == 0)
    if power.exp.is_Integer:
        yield v >= 0 if power.exp.is_even else same_sign(v, term(power.base))


def ties(unknowns: Sequence[sy.Expr], gaps: Iterable[sy.Expr], term: TermOf) -> Iterator[Any]:
    """The costlier laws. They may bring in unknowns of their own."""
    gaps = list(gaps)
    powers = [p for p in unknowns if p.is_Pow]
    exps = [e for e in unknowns if isinstance(e, sy.exp)]
    logs = [log for log in unknowns if isinstance(log, sy.log)]
    every_power = list(sy.ordered(sy.Tuple(*gaps).atoms(sy.Pow)))
    for product in sy.ordered(sy.Tuple(*gaps).atoms(sy.Mul)):
        for p, q in combinations((f for f in product.args if f in powers), 2):
            if p.exp == q.exp and not p.exp.is_Rational:
                powers.append(both := sy.Pow(p.base * q.base, p.exp, evaluate=False))
                a, b, ab = (term(power.base) for power in (p, q, both))
                yield z3.Implies(z3.And(a > 0, b > 0, ab == a * b), term(both) == term(p) * term(q))
    for p in powers:
        yield from _against_its_base(p, term)
        for q in every_power:
            if q not in powers[: powers.index(p) + 1]:
                yield from _of_two_powers(p, q, term)
        if (exps or logs) and not p.exp.is_Integer:
            log = sy.log(p.base, evaluate=False)
            exps.append(sy.exp(p.exp * log, evaluate=False))
            is_meant = term(exps[-1].exp) == term(p.exp) * term(log)
            yield z3.Implies(z3.And(term(p.base) > 0, is_meant), term(p) == term(exps[-1]))
    yield from _of_exponentials(exps, term)
    for log in logs:
        yield from _log_of_product(log, term)
    for gap in gaps:
        yield from _sum_of_logs(gap, term)
    for f, g in combinations(unknowns, 2):
        if f.func == g.func and record_of(f).node and len(f.args) == len(g.args):
            yield from _of_two_calls(f, g, term)


def _against_its_base(power: sy.Pow, term: TermOf) -> Iterator[Any]:
    """It is monotone in the exponent, and convex or concave in the base (Bernoulli)."""
    u, e, v = _Power.of(power, term(power), term)
    yield z3.Implies(u > 0, same_sign(v - u, (e - 1) * (u - 1)))
    yield z3.Implies(z3.And(u > 0, u != 1), same_sign(v - 1 - e * (u - 1), e * (e - 1)))


def _of_two_powers(p: sy.Pow, q: sy.Pow, term: TermOf) -> Iterator[Any]:
    step, ratio = p.exp - q.exp, p.exp / q.exp
    is_multiple = ratio.is_Rational and abs(ratio.p) + ratio.q <= _MOST_DEGREE
    if p.base != q.base and ratio != 1 and (q.exp.is_Rational or not is_multiple):
        return
    (a, e, v), (b, f, w) = (_Power.of(power, term(power), term) for power in (p, q))
    same_base = z3.And(a > 0, a == b)
    if p.base == q.base:
        yield z3.Implies(same_base, same_sign(v - w, (e - f) * (a - 1)))
    if p.base == q.base and step.is_Integer and abs(step) <= _MOST_DEGREE:
        yield z3.Implies(
            z3.And(same_base, e - f == int(step)), _is_product(v, [(w, 1), (a, step.p)])
        )
    if is_multiple:
        # With e = m t and f = n t, v^n/w^m is (a/b)^(m n t).
        m, n = ratio.p, ratio.q
        lead = _product([(v, n), (w, -m)]) - _product([(w, m)])
        yield z3.Implies(z3.And(a > 0, b > 0, n * e == m * f), same_sign(lead, e * (a - b)))


def _of_exponentials(exps: Sequence[sy.exp], term: TermOf) -> Iterator[Any]:
    """Each is a product of powers of the exponentials of the terms that it shares with others."""
    multiples: dict[sy.Expr, dict[sy.exp, sy.Rational]] = defaultdict(dict)
    for e in exps:
        for part in sy.Add.make_args(sy.expand_mul(e.exp, deep=False)):
            c, t = part.as_coeff_Mul()
            multiples[t][e] = c
    factors: dict[sy.exp, list[tuple[sy.Expr, int]]] = defaultdict(list)
    for t, shares in multiples.items():
        unit = abs(reduce(sy.gcd, shares.values()))
        if len(shares) > 1 and t != 1 and max(map(abs, shares.values())) <= unit * _MOST_DEGREE:
            for e, c in shares.items():
                factors[e].append((unit * t, int(c / unit)))
    for e, parts in factors.items():
        if (rest := sy.expand_mul(e.exp - sum(n * t for t, n in parts), deep=False)) != 0:
            parts.append((rest, 1))
        if parts != [(e.exp, 1)]:
            powers = [(term(sy.exp(t, evaluate=False)), n) for t, n in parts]
            is_sum = term(e.exp) == z3.Sum([n * term(t) for t, n in parts])
            yield z3.Implies(is_sum, _is_product(term(e), powers))


def _log_law(whole: sy.Expr, parts: Sequence[tuple[sy.Expr, int]], term: TermOf) -> Any:
    """The logarithm of a product of whole powers of positive numbers."""
    powers = [(term(u), n) for u, n in parts]
    total = z3.Sum([n * term(sy.log(u, evaluate=False)) for u, n in parts])
    applies = z3.And(*(u > 0 for u, _ in powers), _is_product(term(whole), powers))
    return z3.Implies(applies, term(sy.log(whole, evaluate=False)) == total)


def _log_of_product(log: sy.log, term: TermOf) -> Iterator[Any]:
    whole = log.args[0]
    factors = sy.Mul.make_args(whole)
    parts = [(f.base, f.exp.p) if f.is_Pow and f.exp.is_Integer else (f, 1) for f in factors]
    if parts != [(whole, 1)] and sum(abs(n) for _, n in parts) <= _MOST_DEGREE:
        yield _log_law(whole, parts, term)
    for f in factors:
        if f.is_Pow and (len(factors) == 1 or not f.exp.is_Integer):
            of_power, of_base = (term(sy.log(u, evaluate=False)) for u in (f, f.base))
            yield z3.Implies(term(f.base) > 0, of_power == term(f.exp) * of_base)


def _sum_of_logs(gap: sy.Expr, term: TermOf) -> Iterator[Any]:
    """It is a multiple of one logarithm, whose own laws then apply."""
    terms = (part.as_coeff_Mul() for part in sy.Add.make_args(gap))
    weights = {log.args[0]: c for c, log in terms if isinstance(log, sy.log)}
    if len(weights) > 1:
        unit = reduce(sy.gcd, weights.values())
        parts = [(u, int(c / unit)) for u, c in weights.items()]
        if sum(abs(n) for _, n in parts) <= _MOST_DEGREE:
            yield _log_law(sy.Mul(*(u**n for u, n in parts)), parts, term)


def inside(call: sy.Expr, z: Any) -> list[Any]:
    """That z, as the last argument, is in the function's domain."""
    record = record_of(call)
    return [margin >= 0 if record.is_closed else margin > 0 for margin in record.margins(z)]


def _of_two_calls(f: sy.Expr, g: sy.Expr, term: TermOf) -> Iterator[Any]:
    """Of one function: equal arguments give equal values, and a record may say it is monotone."""
    record, (*ours, a), (*theirs, b) = record_of(f), map(term, f.args), map(term, g.args)
    if record.direction and not ours:  # The solver has said more already.
        return
    alike = [p == q for p, q in zip(ours, theirs, strict=True)]
    yield z3.Implies(z3.And(*alike, a == b), term(f) == term(g))
    if record.direction:
        named = (record.named(call.args) for call in (f, g))
        positive = [term(names[name]) > 0 for names in named for name in record.positive.split()]
        applies = z3.And(*alike, *positive, *inside(f, a), *inside(g, b))
        yield z3.Implies(applies, same_sign(term(f) - term(g), record.direction * (a - b)))
