"""What a family's formula gives."""

from typing import NamedTuple

import sympy as sy

from ..formulas.conditions import Condition
from ..formulas.printing import formula_text
from ..formulas.symbols import KAPPA, KAPPA_BAR


class OpenShapeError(Exception):
    """The shape depends on parameters that have no value yet."""


class Tail(NamedTuple):
    """The second paper's form: t = lambda^2 has density K t^(-a-1) L(t), at global scale tau."""

    K: sy.Expr
    L: sy.Expr
    tau: sy.Expr


class Support(NamedTuple):
    """kappa = lo + gap z and 1 - kappa = hi_bar + gap (1 - z), for a z in (0, 1).

    tau scales the variance (1 - kappa)/kappa. Under a slab it scales (1 - z)/z, and lo stays.
    """

    lo: sy.Expr
    gap: sy.Expr
    hi_bar: sy.Expr
    is_slab: bool = False

    @property
    def ends(self) -> dict[sy.Expr, sy.Expr]:
        """kappa and 1 - kappa, in a split form whose variable is z."""
        return {KAPPA: self.lo + self.gap * KAPPA, KAPPA_BAR: self.hi_bar + self.gap * KAPPA_BAR}

    def __str__(self) -> str:
        return f"{formula_text(self.lo)} < kappa < {formula_text(1 - self.hi_bar)}"


class Shape(NamedTuple):
    """The density `constant * kappa^(a-1) (1-kappa)^(b-1) h(kappa)` on (0, 1).

    With `divide_by_mass`, the density and `tail.K` are to be divided by its integral, which has no
    closed form. Where a and b were read off a formula, they hold for the parameters that meet all
    `presumed`. With a `support`, this is the density of z, which is written as kappa.
    """

    a: sy.Expr
    b: sy.Expr
    h: sy.Expr = sy.S.One
    constant: sy.Expr = sy.S.One
    tail: Tail | None = None
    divide_by_mass: bool = False
    presumed: tuple[Condition, ...] = ()
    support: Support | None = None
