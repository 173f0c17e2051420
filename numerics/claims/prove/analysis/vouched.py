"""A term without names may be known by its enclosure alone."""

from contextlib import suppress

import sympy as sy
from flint import arb

from .....theory.errors import PrecisionError
from .....theory.formulas.evidence import Number
from .....theory.formulas.functions import substitute
from .....theory.formulas.terms import Term
from ..reasoner import Premises

_BITS = 80


class Vouched(Term):
    """(term,): it is finite, but no rule has looked inside it, so none may."""

    def _sympystr(self, printer: object) -> str:
        return str(self.args[0])


def proven_value(term: Term, at: Premises) -> Number | None:
    if at.prover.evaluate is not None and not term.free_symbols:
        with suppress(PrecisionError):
            number = at.prover.evaluate(unvouched(term), _BITS)
            return number if number.proven else None
    return None


def enclosure(term: Term, at: Premises) -> arb | None:
    number = proven_value(term, at)
    return number.ball if number is not None and number.ball.is_finite() else None


def unvouched(f: sy.Expr) -> sy.Expr:
    return substitute(f, {term: term.args[0] for term in f.atoms(Vouched)}) if f.has(Vouched) else f
