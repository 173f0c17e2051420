"""Every quantity, written once, as a formula in moments. An engine only supplies the moments."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import sympy as sy

from .formulas.functions import substitute
from .formulas.symbols import P, W, X
from .priors.prior import Prior


class Moment(NamedTuple):
    """The integral over (0, 1) of kappa^(p/2 + k) (1-kappa)^j kernel density.

    The density includes the prior's constant. The kernel is exp(-w kappa) ("plain"),
    exp(-w) ("end"), or the first less the second ("excess"). `times_H` adds the factor
    H = kappa h'/h. M_k is `Moment(k)`.
    """

    k: int
    j: int = 0
    kernel: Literal["plain", "end", "excess"] = "plain"
    times_H: bool = False


class MomentSymbol(sy.Symbol):  # type: ignore[misc]
    """Stands for a moment in a formula."""

    @property
    def moment(self) -> Moment:
        k, j, kernel, times_H = self.name.removeprefix("M_").split("_")
        return Moment(int(k), int(j), kernel, times_H == "True")


def M(moment: Moment) -> MomentSymbol:
    return MomentSymbol("M_" + "_".join(map(str, moment)), real=True)


_A = sy.Symbol("a", real=True)
_S = P / 2 + _A
LO, GAP, HI_BAR = SUPPORT = sy.symbols("_lo _gap _hi_bar", positive=True)  # See `Support`.


@dataclass(frozen=True)
class Quantity:
    """A formula in moments, p, the prior's a, and one variable: W, or X with w = x^2/2."""

    name: str
    formula: sy.Expr
    variable: sy.Symbol = W
    depends_on_constant: bool = False
    rate: sy.Expr = sy.S.One  # The moments are taken at this multiple of w.

    @cached_property
    def moments(self) -> dict[sy.Symbol, Moment]:
        return {s: s.moment for s in sorted(self.formula.atoms(MomentSymbol), key=str)}

    @property
    def w(self) -> sy.Expr:
        """The moments' w in terms of the variable."""
        return self.rate * (W if self.variable == W else X**2 / 2)

    def for_prior(self, prior: Prior, p: int) -> sy.Expr:
        """The formula with only the moments and the variable left in it."""
        a = {_A: prior.a} if self.formula.has(_A) else {}
        return substitute(self.formula, {P: sy.Integer(p)} | a)

    def inside(self, prior: Prior, p: int) -> tuple["Quantity", Prior, int]:
        """The same request, made of a prior that is positive on all of (0, 1)."""
        if prior.support is None:
            return self, prior, p
        if any(moment.kernel != "plain" for moment in self.moments.values()):
            _ = prior.h  # These terms are about h. It has none, and says so.
        quantity, k = self.in_z
        values = dict(zip((*SUPPORT, P), (*prior.support[:3], sy.Integer(p)), strict=True))
        formula = substitute(quantity.formula, values)
        return replace(quantity, formula=formula, rate=values[GAP]), prior.inside(p + 2 * k), 0

    @cached_property
    def in_z(self) -> tuple["Quantity", int]:
        """In moments of z, which are taken with a further kappa^k; and that k.

        The formula is multiplied out, so that what lo adds to every moment cancels exactly.
        """
        k = min(moment.k for moment in self.moments.values())
        degree = max(moment.k - k + moment.j for moment in self.moments.values())
        sums = {s: moment_in_z(m.k - k, m.j, degree) for s, m in self.moments.items()}
        formula, is_log = self.formula.xreplace(sums), self.formula.has(sy.log)
        if self.depends_on_constant:  # It is a multiple of one moment, or the logarithm of that.
            formula = formula - LO * self.w if is_log else formula * sy.exp(-LO * self.w)
        else:
            top, bottom = sy.fraction(sy.together(sy.exp(formula) if is_log else formula))
            formula = sy.factor_terms(sy.expand(top)) / bottom
            formula = sy.log(formula, evaluate=False) if is_log else formula
        return replace(self, formula=formula, rate=GAP), k

    def divided_by(self, mass: sy.Expr) -> "Quantity":
        """The same quantity for the density divided by `mass`."""
        return replace(self, formula=self.formula.xreplace({m: m / mass for m in self.moments}))


def moment_in_z(k: int, j: int, degree: int) -> sy.Expr:
    """`Moment(k, j)`, without its factor exp(-w lo), as a sum of z's moments of one degree."""
    z, z_bar = sy.Dummy(), sy.Dummy()
    kappa, kappa_bar = LO * z_bar + (LO + GAP) * z, HI_BAR * z + (HI_BAR + GAP) * z_bar
    terms = sy.Poly(kappa**k * kappa_bar**j * (z + z_bar) ** (degree - k - j), z, z_bar).terms()
    return sy.Add(*(c * M(Moment(*powers)) for powers, c in terms))


M0, M1, M2 = (M(Moment(k)) for k in range(3))

_WEIGHT = M(Moment(0, 1)) / M0  # E[1 - kappa], with no subtraction to lose a weight of 1e-300.
# Var(kappa) = -Cov(kappa, 1 - kappa), which keeps its digits with the mass at either end.
_KAPPA_VARIANCE = M1 / M0 * _WEIGHT - M(Moment(1, 1)) / M0

MARGINAL = Quantity("marginal", M0 * (2 * sy.pi) ** (-P / 2), depends_on_constant=True)
_LOG_NORMALISER = P / 2 * sy.log(2 * sy.pi)
LOG_MARGINAL = Quantity("log_marginal", sy.log(M0) - _LOG_NORMALISER, depends_on_constant=True)
DELTA = Quantity("delta", P - 2 * W * M2 / M1 + W * M1 / M0)
_EXCESS1, _EXCESS2 = (M(Moment(k, -1, "excess")) for k in (1, 2))
DELTA1 = Quantity("delta1", _EXCESS1 / M0 - 2 * _EXCESS2 / M1)  # (3.14)
DELTA2 = Quantity(
    "delta2",
    (2 * (_S + 1) * M(Moment(1, 0, "end")) - 2 * M(Moment(1, 0, "excess", True))) / M1
    + (M(Moment(0, 0, "excess", True)) - _S * M(Moment(0, 0, "end"))) / M0,
)  # (3.15)
PHI = Quantity("phi", 2 * W * M1 / M0)
# Stein's identity: risk = p - E[gain(W)], with W = |Y|^2/2.
GAIN = Quantity("gain", 2 * M1 / M0 * DELTA.formula)
WEIGHT = Quantity("weight", _WEIGHT, X)
WEIGHT_AT_W = Quantity("the weight", _WEIGHT)
# log(weight/(1 - weight)) increases with |x|, and is nearly linear in x^2 about its root.
LOG_ODDS = Quantity("the weight's log odds", sy.log(M(Moment(0, 1)) / M1, evaluate=False), X)
MEAN = Quantity("mean", X * _WEIGHT, X)
VARIANCE = Quantity("variance", _WEIGHT + X**2 * _KAPPA_VARIANCE, X)


def moment(k: int) -> Quantity:
    """M_k itself."""
    return Quantity(f"M{k}", M(Moment(k)), depends_on_constant=True)
