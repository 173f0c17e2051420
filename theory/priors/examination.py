"""The typed formula is the meaning: read it literally, and cross-examine what SymPy built from it.

Two balls that do not overlap prove an error of ours. A named family's own formulas are not typed;
the tests examine those.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy as sy
from flint import arb, fmpq

from ..errors import InputError, PrecisionError, UndefinedError
from ..formulas.literal import Literal, Names
from ..formulas.mixtures import Mixture
from ..formulas.numbers import tree_of, with_names
from ..formulas.printing import place_text
from ..formulas.quadrature import estimate
from ..formulas.reals import NAN
from ..formulas.symbols import KAPPA, KAPPA_BAR, LAMBDA, T
from ..formulas.syntax import Node, parse
from ..precision import working_precision
from ..work import at_most
from .places import Setting, bits_at, kappa_at, places

if TYPE_CHECKING:
    from .prior import Prior

Forms = tuple[Node, ...]

_T = parse("(1 - kappa)/(kappa*tau^2)")
# For each variable: its value in terms of t, and the density of t if f is the variable's own.
_VARIABLES = {
    T: (parse("t"), parse("f")),
    LAMBDA: (parse("sqrt(t)"), parse("f/(2*sqrt(t))")),
    KAPPA: (parse("1/(1 + t)"), parse("f/(1 + t)^2")),
}
_TAIL = parse("K*t^(-a - 1)*L")
_OF_KAPPA, _OF_Z, _KAPPA_AT_Z = map(parse, ("f/(kappa*tau)^2", "gap*f", "lo + gap*kappa"))
_H_OF_DENSITY = parse("f/(constant*kappa^(a - 1)*(1 - kappa)^(b - 1))")
_OUTSIDE = parse("lo*kappa"), parse("1 - hi_bar*kappa")
_KAPPA, _ONE = parse("kappa"), parse("1")
_SLOPE = Node("call", 0, "diff", (parse("h"), _KAPPA, _ONE, _KAPPA))
_H = with_names(parse("kappa*slope/h"), {"slope": _SLOPE})
_QUADRATURE_BITS = 32
_SECOND_LOOK = 16  # Times the precision. A difference quotient may have missed a fast wave.


def examine(prior: "Prior") -> None:
    """Raise InputError if an argument has no value, and PrecisionError if a form is wrong."""
    for name, (value, tree) in prior.typed_arguments.items():
        if name not in prior.family.variables and not _is_plain(tree, value):
            _compare(prior, name, tree, [tree_of(value)], tree)
    if (h := _typed_h(prior)) is not None and not prior.shape.h.has(Mixture):
        inner = prior.inside()
        forms = [tree_of(form) for form in dict.fromkeys((inner.h, inner.split_h))]
        if prior.tail:
            parts = {"K": prior.tail.K, "a": prior.a, "L": prior.tail.L}
            tail = with_names(_TAIL, {name: tree_of(part) for name, part in parts.items()})
            forms.append(_h_of_density(prior, tail))
        _compare(prior, "h" if prior.tau is None else "the density", h, forms, _guide(prior, h))
        _examine_outside(prior)


def _examine_outside(prior: "Prior") -> None:
    if prior.support:
        lo, _, hi_bar, _ = prior.support
        ends = {"lo": tree_of(lo), "hi_bar": tree_of(hi_bar)}
        for margin, kappa in zip((lo, hi_bar), _OUTSIDE, strict=True):
            at = {"kappa": with_names(kappa, ends)}
            f = with_names(_of_kappa(prior, _typed_density(prior)), at)
            if margin != 0:
                _compare(prior, "the range", f, [tree_of(sy.S.Zero)], _KAPPA)


def _guide(prior: "Prior", h: Node) -> Node:
    """The built form has a kink where a case ends, and is quicker to read than an integral."""
    calls = {node.text for node in h.walk() if node.kind == "call"}
    return tree_of(prior.inside().h) if calls & {"cases", "integral"} else h


def examine_H(prior: "Prior", split_H: sy.Expr) -> None:
    """Against difference quotients of the typed h, or of an integral's examined closed form."""
    if (h := _typed_h(prior)) is not None:
        guide = _guide(prior, h)
        meant = guide if any(node.text == "integral" for node in h.walk()) else h
        _compare(prior, "H", with_names(_H, {"h": meant}), [tree_of(split_H)], guide)


def _is_plain(tree: Node, value: sy.Expr) -> bool:
    return (value.is_Rational or value.is_Symbol) and tree == tree_of(value)


def _typed_h(prior: "Prior") -> Node | None:
    """For a density, what is left once the constant and the powers that were found are out."""
    trees = dict(prior.trees)
    if "f" in trees:
        return _h_of_density(prior, _typed_density(prior))
    if "L" in trees:
        return _h_of_density(prior, with_names(_TAIL, trees | {"K": _ONE}))
    return None if "h" not in trees or _is_plain(trees["h"], prior.split_h) else trees["h"]


def _typed_density(prior: "Prior") -> Node:
    """Of t."""
    (variable,) = dict(prior.arguments)["f"].free_symbols & _VARIABLES.keys()
    of_t, density = _VARIABLES[variable]
    return with_names(density, {"f": with_names(dict(prior.trees)["f"], {variable.name: of_t})})


def _of_kappa(prior: "Prior", of_t: Node) -> Node:
    tau = {"tau": dict(prior.trees)["tau"]}
    return with_names(_OF_KAPPA, tau | {"f": with_names(of_t, {"t": with_names(_T, tau)})})


def _h_of_density(prior: "Prior", of_t: Node) -> Node:
    f = _of_kappa(prior, of_t)
    if prior.support:
        ends = {"lo": tree_of(prior.support.lo), "gap": tree_of(prior.support.gap)}
        f = with_names(_OF_Z, ends | {"f": with_names(f, {"kappa": with_names(_KAPPA_AT_Z, ends)})})
    found = {name: tree_of(getattr(prior.shape, name)) for name in ("constant", "a", "b")}
    return with_names(_H_OF_DENSITY, found | {"f": f})


def _compare(prior: "Prior", name: str, meant: Node, forms: list[Node], guide: Node) -> None:
    """At the places of `guide`."""
    with at_most(traced=False):
        for setting in _settings(prior, meant):
            if (fault := _first_fault(meant, tuple(forms), guide, setting)) is None:
                continue
            u, problem = fault
            where = f" {place_text(u * math.log(2))}" if "kappa" in _names(meant) else ""
            if problem is None:
                raise PrecisionError(
                    f"an error of ours, so no result is given: {name} was built wrongly for "
                    f"{prior}, and differs from the typed formula{where}; please report this"
                )
            raise InputError(f"{name} is not real{where} as it was typed, for {problem}")


def _names(tree: Node) -> set[str]:
    """Those that are free. A variable of integration has a prime."""
    names = {node.text for node in tree.walk() if node.kind == "name"} - {"pi", "oo"}
    return {name for name in names if not name.endswith("'")}


def _settings(prior: "Prior", tree: Node) -> Iterator[Setting]:
    """Parameters without values; then with some of each sign, where the family allows those."""
    yield ()
    names = sorted(_names(tree) - {"kappa"})
    margins = [value for name, value in prior.trees if name in prior.family.positive]
    for side in (1, -1) if names else ():
        setting = {name: fmpq(side * (37 + 19 * i), 53) for i, name in enumerate(names)}
        setting |= {name: fmpq(7) for name in ("p", "t", "lambda") if name in names}
        with working_precision(64), suppress(UndefinedError):
            if not any(Literal(setting).value(margin) <= 0 for margin in margins):
                yield tuple(setting.items())


@lru_cache(maxsize=1024)
def _first_fault(
    meant: Node, forms: Forms, guide: Node, setting: Setting
) -> tuple[float, str | None] | None:
    """A place, and why there is no value there; no reason means that a form has another value."""
    for u in places(guide, setting) if "kappa" in _names(meant) else [0.0]:
        try:
            tries = (bits_at(u), _SECOND_LOOK * bits_at(u))
            if all(_disagree(meant, forms, setting, kappa_at(u), bits) for bits in tries):
                return u, None
        except UndefinedError as problem:
            # With a setting, the fault may lie with the values that we chose.
            if not (setting or _is_defined_beside(meant, u)):
                return u, str(problem)
    return None


def _is_defined_beside(meant: Node, u: float) -> bool:
    """A density needs no value at a single point."""
    with suppress(UndefinedError):
        nudge = min(kappa := kappa_at(u), 1 - kappa) / 2**40
        return not any(_disagree(meant, (), (), kappa + d, bits_at(u)) for d in (-nudge, nudge))
    return False


def _disagree(meant: Node, forms: Forms, setting: Setting, kappa: fmpq, bits: int) -> bool:
    reader = Literal({**dict(setting), KAPPA.name: kappa, KAPPA_BAR.name: 1 - kappa}, _integral)
    with working_precision(bits):
        value = arb(reader.value(meant))
        for form in forms if value.is_finite() else ():
            with suppress(UndefinedError):  # Then no engine gets a value from it either.
                if not value.overlaps(arb(reader.value(form))):
                    return True
    return False


def _integral(node: Node, names: Names) -> arb:
    """By quadrature, to a few digits, and with a margin since its error is only estimated."""
    if (node.kind, node.text) != ("call", "integral"):
        return NAN
    f, x, *ends = node.children
    value = estimate(
        lambda place: arb(Literal({**names, x.text: place}).value(f)),
        lambda: [arb(Literal(names).value(end)) for end in ends],
        _QUADRATURE_BITS,
    )
    return value * arb(1, 2.0 ** (10 - _QUADRATURE_BITS))
