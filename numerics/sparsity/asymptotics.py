"""Limits of expressions in the parts of the risk, for the checker.

Extrapolation fails here: a ratio can sit at 1.0000 for eight decades of sparsity and then diverge.
So each part is replaced by its sharp form and the limit of that is taken exactly. The forms are
not proved, so one is used only after quadrature has been seen to close in on it for this prior.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.functions import power, substitute
from ...theory.formulas.symbols import P
from ...theory.sparsity.measures import DEFAULTS, TAU, N, Setting
from ...theory.sparsity.sharp import STEP, is_asymptotic, limit_by_forms, sharp_form
from .model import Model
from .second_method import is_confirmed

_RUNGS = (sy.Float("1e-75", 20), sy.Float("1e-600", 20))
# Pairs of places on a user's path, the farther pair first. The digits let 1 + step differ from 1.
_STEPS = [[sy.Float(f"1e-{n}", n + 20) for n in pair] for pair in ((150, 1200), (40, 320))]
_CLOSE, _CLOSING, _REACHED = 0.04, 0.6, 0.005


class Use(NamedTuple):
    """A part of one prior's risk, along a path."""

    model: Model
    part: str
    path: Setting

    @property
    def is_constant(self) -> bool:
        return not any(value.has(STEP) for value in self.path.values())

    def form(self) -> sy.Expr | None:
        if self.is_constant:
            with suppress(PrecisionError):
                return sy.Rational(self.model.part(self.part, self.path))
        if self.is_constant or not is_asymptotic(self.part, self.path):
            return None
        return sharp_form(self.part, self.model.tail, self.path)

    def setting(self, step: sy.Expr) -> Setting:
        return {symbol: substitute(f, {STEP: step}) for symbol, f in self.path.items()}

    def at(self, step: sy.Expr) -> sy.Float:
        return self.model.part(self.part, self.setting(step))


def limit_of_uses(f: sy.Expr, uses: Mapping[sy.Expr, Use]) -> sy.Expr | None:
    """The limit of f, in which each key stands for its part; None if it is not known."""
    forms = {term: use.form() for term, use in uses.items()}
    if None in forms.values():
        return None
    return limit_by_forms(f, {x: uses[x].model.with_constants(form) for x, form in forms.items()})


def follows_its_form(use: Use) -> bool:
    """Whether quadrature closes in on the sharp form along this very path too."""
    if use.is_constant:
        return is_confirmed(use.model, use.part, use.path)
    for steps in _STEPS:
        with suppress(InputError, PrecisionError):  # The path may run out of reach.
            return _closes_in(*(_gap_at(use.model, use.part, use.setting(step)) for step in steps))
    return False


def _gap_at(model: Model, part: str, setting: Setting) -> float:
    form = model.with_constants(sharp_form(part, model.tail, setting))
    return abs(float(model.part(part, setting) / form.evalf(15)) - 1)


def _closes_in(near: float, far: float) -> bool:
    return far < max(min(_CLOSE, _CLOSING * near), _REACHED)


def confirmed_gap(use: Use) -> float:
    """How far quadrature is from the sharp form at tau^(2a) = p = 1e-600. Raises if too far."""
    constants = tuple((symbol, f) for symbol, f in use.path.items() if not f.has(STEP))
    return _gap(use.model, use.part, constants)


@lru_cache(maxsize=1024)
def _gap(model: Model, part: str, constants: tuple[tuple[sy.Symbol, sy.Expr], ...]) -> float:
    a = model.tail.a if model.tail else sy.S.Half
    gaps = []
    for p in _RUNGS:
        setting = {symbol: substitute(f, {P: p}) for symbol, f in DEFAULTS.items()}
        setting |= {P: p, N: p**-2, TAU: power(p, 1 / (2 * a)), **dict(constants)}
        try:
            gaps.append(_gap_at(model, part, setting))
        except InputError as error:
            raise PrecisionError(f"the sharp form of {part} cannot be tested: {error}") from None
    if not _closes_in(*gaps):
        raise PrecisionError(
            f"quadrature does not close in on the sharp form of {part} for {model.prior}: "
            f"it is off by {gaps[0]:.1%}, then by {gaps[1]:.1%}"
        )
    return gaps[1]
