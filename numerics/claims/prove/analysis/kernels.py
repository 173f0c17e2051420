"""Integrals that a change of variable brings to a classical one."""

from collections.abc import Iterator
from functools import reduce

import sympy as sy

from .....theory.formulas.domains import derivative, stated_condition
from .....theory.formulas.functions import exp, record_tree, substitute, term_of
from .....theory.formulas.kernels import classical
from .....theory.formulas.products import Product
from ..reasoner import Premises
from .pieces import ZERO, Piece


def by_kernels(piece: Piece, at: Premises) -> Iterator[tuple[str, sy.Expr]]:
    """A kernel's name and the integral's value, for each change of variable that reaches one."""
    for changed in changes(piece, at):
        if found := at.attempt(lambda p=changed: _matched(p, at)):
            yield found


def changes(piece: Piece, at: Premises) -> Iterator[Piece]:
    """The same integral on (0, 1) or (0, oo)."""
    for start in (piece, *_unwrapped(piece, at)):
        standard = [*start.from_ends(at)]
        yield from standard
        if start.hi == sy.oo and start.lo != -sy.oo and at.known_sign(start.lo) == 1:
            yield next(start.inverted(at).from_ends(at))
        yield from (other.on_other_range(at) for other in standard[:1])


def _unwrapped(piece: Piece, at: Premises) -> Iterator[Piece]:
    """With a logarithm, an exponential or a tangent as the variable."""
    f, x, lo, hi = piece
    if f.has(sy.log(x)) and (lo == 0 or at.known_sign(lo) == 1):
        yield piece.changed(exp, (-sy.oo if lo == 0 else sy.log(lo), sy.log(hi)), at)
    inner = (
        part
        for outer in f.atoms(sy.Add, sy.exp)
        for arg in outer.args
        for part in arg.atoms(sy.exp)
    )
    if any(part.has(x) for part in inner):
        yield piece.changed(sy.log, (exp(lo), exp(hi)), at)
    if f.has(sy.sin(x), sy.cos(x), sy.tan(x)) and (lo, hi) == (0, sy.pi / 2):
        yield piece.changed(sy.atan, (ZERO, sy.oo), at)


def _matched(piece: Piece, at: Premises) -> tuple[str, sy.Expr] | None:
    """A power of log q is a derivative in the exponent of q: each kernel is analytic in those."""
    product, nudges = piece.product(at), {}
    for base, n in [*product.powers.items()]:
        if isinstance(base, sy.log) and n.is_Integer and n > 0:
            nudges[nudge := sy.Dummy(real=True)] = int(n)
            product = product.times(Product(powers={base: -n, base.args[0]: nudge}))
    if (found := classical(product, piece.x, piece.hi, at)) is None:
        return None
    kernel, constant, names = found
    unmoved = dict.fromkeys(nudges, ZERO)
    at.require(stated_condition(record_tree(kernel.needs), names).at(unmoved))
    value = constant * term_of(record_tree(kernel.value), names)
    for nudge, n in nudges.items():
        value = reduce(derivative, [nudge] * n, value)
    return kernel.name, substitute(value, unmoved)
