"""A prior as the subject of a claim: its formulas in the claim's symbols, and its routines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy as sy

from ....theory.errors import InputError, UndefinedError
from ....theory.formulas.conditions import AllOf, Condition
from ....theory.formulas.evidence import Number
from ....theory.formulas.functions import substitute
from ....theory.formulas.mixtures import Mixture
from ....theory.formulas.symbols import KAPPA, named
from ....theory.formulas.terms import Integral, Routine
from ....theory.priors.prior import VARIABLES, Prior
from ....theory.priors.split import join


@dataclass(frozen=True)
class PriorRoutine(Routine):
    """A number that depends on a prior. Its last arguments are the prior's free parameters."""

    name: str
    prior: Prior

    def measure(self, prior: Prior, arguments: Sequence[sy.Expr], bits: int) -> Number:
        """The value for a prior with numbers for all its parameters."""
        raise NotImplementedError

    def parted(self, arguments: Sequence[sy.Expr]) -> tuple[Prior, Sequence[sy.Expr]]:
        """The prior with its parameters' values, and the arguments before them."""
        own = len(arguments) - len(self.prior.parameters)
        return bound(self.prior, tuple(arguments[own:])), arguments[:own]

    def integrals(self, arguments: Sequence[sy.Expr]) -> list[sy.Expr]:
        if self.prior.found is None or self.prior.found.h.has(Mixture):
            return []
        prior = self.prior.inside()
        values = zip(reversed(prior.parameters), reversed(arguments), strict=False)
        shape = Subject(prior, dict(values).__getitem__).own(prior.density / prior.constant)
        return [Integral.over(shape, KAPPA, AllOf(), sy.S.Zero, sy.S.One)]

    def formulas(self, arguments: Sequence[sy.Expr]) -> list[sy.Expr]:
        values = zip(reversed(self.prior.parameters), reversed(arguments), strict=False)
        own = {named(name): value for name, value in values}
        return [formula.xreplace(own) for _, formula in self.prior.arguments]

    def read(self, arguments: Sequence[sy.Expr], bits: int) -> Number:
        try:
            return self.measure(*self.parted(arguments), bits)
        except InputError as error:
            raise UndefinedError(str(error)) from None


@lru_cache(maxsize=4096)
def bound(prior: Prior, values: tuple[sy.Expr, ...]) -> Prior:
    return prior.bind(**dict(zip(prior.parameters, values, strict=True)))


@dataclass(frozen=True)
class Subject:
    """`lookup` gives the claim's symbol for a name, or the value that the claim gave it.

    A `sampled` prior stands for a whole set, so nothing will be proved about it.
    """

    prior: Prior
    lookup: Callable[[str], sy.Expr]
    sampled: bool = False

    @property
    def p(self) -> sy.Expr:
        return self.lookup("p")

    def own(self, formula: sy.Expr, kappa: sy.Expr | None = None) -> sy.Expr:
        """One of the prior's formulas in the claim's symbols, at `kappa` if that is given."""
        values = {symbol: self.lookup(symbol.name) for symbol in formula.free_symbols - VARIABLES}
        return substitute(formula, values if kappa is None else values | {KAPPA: kappa})

    def h(self, kappa: sy.Expr) -> sy.Expr:
        return self.own(self.prior.h, kappa)

    def H(self, kappa: sy.Expr) -> sy.Expr:
        return self.own(join(self.prior.split_H), kappa)

    def density(self, kappa: sy.Expr) -> sy.Expr:
        """Before any division by its mass."""
        return self.own(self.prior.density, kappa)

    def needs(self, is_split: bool = True) -> list[Condition]:
        """What the parameters must meet for the prior to exist, and for its a and b to be right."""
        return [*map(self.own, (*self.prior.ranges, *(self.prior.presumed if is_split else ())))]

    def term(self, routine: PriorRoutine, *arguments: sy.Expr) -> sy.Expr:
        return routine(*arguments, *map(self.lookup, routine.prior.parameters))
