"""Proven moments of one prior, at any w."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.symbols import KAPPA, KAPPA_BAR
from ....theory.precision import working_precision
from ....theory.priors.prior import Prior
from ...arithmetic.balls import enclose
from ...arithmetic.program import UnsupportedError
from .mesh import Planner
from .pieces import Integrand
from .rule import Rule
from .series import Series

_GUARD_BITS = 40
_MOST_CELLS_KEPT = 512


@contextmanager
def proving(bits: int) -> Iterator[None]:
    """Work at this precision, where a function that balls lack is an obstacle to proof."""
    try:
        with working_precision(bits):
            yield
    except UnsupportedError as error:
        raise ProofError(f"ball arithmetic {error}") from None


class Moments:
    """For each (k, j), the prior's integral of kappa^(p/2 + k) (1-kappa)^j exp(-w kappa).

    They aim at `bits` correct bits, or raise ProofError. A finite ball also proves that the
    integral converges. `h` is a split form to use in place of the prior's.

    >>> from shrinkproof import half_cauchy
    >>> [ball.str(10, radius=False) for ball in Moments(half_cauchy(), 1, 50).at(0)]
    ['2.000000000', '1.333333333', '1.066666667']
    """

    def __init__(
        self,
        prior: Prior,
        p: int,
        bits: int,
        powers: Sequence[tuple[int, int]] = ((0, 0), (1, 0), (2, 0)),
        h: sy.Expr | None = None,
    ) -> None:
        s, (ks, js) = sy.Rational(p, 2) + prior.a, zip(*powers, strict=True)
        f = prior.constant * KAPPA ** (s + min(ks)) * KAPPA_BAR ** (prior.b + min(js))
        f *= prior.split_h if h is None else h
        size = int(abs(s) + prior.b + max(ks))
        self.precision = bits + _GUARD_BITS + size.bit_length()
        with proving(self.precision):
            self.f = Integrand(f, [(k - min(ks), j - min(js)) for k, j in powers])
        self.planner = Planner(self.f, bits, size)
        self._series = lru_cache(_MOST_CELLS_KEPT)(self._new_series)

    def rule(self, ws: Sequence[arb]) -> Rule:
        return Rule(self.f, self.planner.mesh(ws), ws)

    def once(self, w: Any) -> list[arb]:
        """The moments at an isolated w, from a rule of its own."""
        with proving(self.precision):
            ball = enclose(w)
            rule = self.rule([ball])
            kernel = [(-ball * node.kappa).exp() for node in rule.nodes]
            return rule.sums(kernel, [log.exp() for log in rule.log_errors[0]])

    def at(self, w: Any) -> list[arb]:
        """The moments at w, from a series that is kept for the other points of its cell."""
        with proving(self.precision):
            ball = enclose(w)
            values = self._series(*self.planner.cell(ball))(ball)
        return values if values and self.planner.are_narrow(values) else self.once(ball)

    def _new_series(self, low: int, high: int) -> Series:
        cell = arb(low), arb(high)
        return Series(self.rule(cell), *cell, self.planner)
