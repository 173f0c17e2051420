"""The one model of both papers, and the families that build it."""

import inspect
from collections.abc import Callable, Collection, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial, update_wrapper

import sympy as sy

from .. import limits
from ..errors import InputError
from ..formulas.build import FormulaBuilder, suggestion
from ..formulas.conditions import Condition, condition_of
from ..formulas.domains import domain
from ..formulas.functions import power
from ..formulas.guard import refusing_failures
from ..formulas.mixtures import Mixture
from ..formulas.numbers import Typed, exact, typed
from ..formulas.printing import formula_text
from ..formulas.symbols import KAPPA, LAMBDA, P, T, named
from ..formulas.syntax import Node
from ..formulas.terms import Integral
from . import examination
from .ends import order_at
from .grammar import DensityBuilder
from .shape import OpenShapeError, Shape, Support, Tail
from .split import log_derivative, split

VARIABLES = frozenset({KAPPA, LAMBDA, T})


@dataclass(frozen=True, repr=False)
class Prior:
    """The density `constant * kappa^(a-1) (1-kappa)^(b-1) h(kappa)` on (0, 1). See `Shape`.

    One with a `support` has no such parts, and asking for them is an error; `inside` has them.
    `found` is None if the shape depends on parameters that have no value yet.
    `changes` tells apart the priors that `reshaped` makes from one.
    `trees` are the arguments as typed, against which all the rest is cross-examined.
    `defaulted` names the arguments that were left out. `parse_prior` reads `str(prior)` back.
    """

    family: "Family"
    arguments: tuple[tuple[str, sy.Expr], ...]
    trees: tuple[tuple[str, Node], ...] = field(compare=False)
    defaulted: frozenset[str] = field(compare=False)
    found: Shape | None = field(compare=False)
    changes: tuple[object, ...] = ()

    @property
    def shape(self) -> Shape:
        if self.found is None:
            raise InputError(f"{self} has no shape until {', '.join(self.parameters)} has a value")
        return self.found

    @property
    def _whole(self) -> Shape:
        if self.support:
            raise InputError(
                f"{self} is 0 outside {self.support}, but this needs the form "
                "kappa^(a-1) (1-kappa)^(b-1) h(kappa), with h > 0 on all of (0, 1)"
            )
        return self.shape

    @property
    def a(self) -> sy.Expr:
        return self._whole.a

    @property
    def b(self) -> sy.Expr:
        return self._whole.b

    @property
    def h(self) -> sy.Expr:
        return self._whole.h

    @property
    def constant(self) -> sy.Expr:
        return self._whole.constant

    @cached_property
    def split_h(self) -> sy.Expr:
        """h in KAPPA and KAPPA_BAR, the form that the engines evaluate."""
        return split(self.h)

    @property
    def support(self) -> Support | None:
        return self.shape.support

    @property
    def is_whole(self) -> bool:
        """Whether it has a, b and h."""
        return self.found is not None and self.support is None

    @property
    def is_split(self) -> bool:
        """Whether a and b are the density's own exponents. A `Mixture` has 1 in their place."""
        return self.is_whole and not self.h.has(Mixture)

    @property
    def has_slab(self) -> bool:
        return self.support is not None and self.support.is_slab

    @property
    def tail(self) -> Tail | None:
        return self.shape.tail if self.is_split else None

    @property
    def tau(self) -> sy.Expr | None:
        """The global scale, if the family has one."""
        return dict(self.arguments).get("tau")

    @property
    def divide_by_mass(self) -> bool:
        return self.shape.divide_by_mass

    @property
    def undivided(self) -> "Prior":
        return self.reshaped("undivided", self.shape._replace(divide_by_mass=False))

    @property
    def presumed(self) -> tuple[Condition, ...]:
        return self.found.presumed if self.found else ()

    def reshaped(self, change: object, shape: Shape) -> "Prior":
        return replace(self, found=shape, changes=(*self.changes, change))

    def inside(self, p: object = 0) -> "Prior":
        """For a support, z's density times kappa^(p/2), whose moments at p = 0 give the prior's."""
        return _inside(self, exact(p)) if self.support else self

    @property
    def density(self) -> sy.Expr:
        return self.constant * KAPPA ** (self.a - 1) * (1 - KAPPA) ** (self.b - 1) * self.h

    @cached_property
    def split_H(self) -> sy.Expr:
        """H = kappa h'/h, in the same form."""
        H = sy.Add(*(KAPPA * term for term in sy.Add.make_args(log_derivative(self.split_h))))
        examination.examine_H(self, H)
        return H

    @property
    def typed_arguments(self) -> dict[str, Typed]:
        trees = dict(self.trees)
        return {name: Typed(value, trees[name]) for name, value in self.arguments}

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names still without a value, p among them if the prior depends on it."""
        free = set().union(*(value.free_symbols for _, value in self.arguments)) - VARIABLES
        return tuple(sorted(symbol.name for symbol in free))

    @property
    def assumptions(self) -> tuple[sy.Basic, ...]:
        """What the family requires of the parameters that are still symbolic."""
        values = (value for name, value in self.arguments if name in self.family.positive)
        return tuple(value > 0 for value in values if value.is_positive is None)

    @property
    def ranges(self) -> list[Condition]:
        """Where the free parameters give each argument a value, and one that the family allows."""
        needs = [need for _, value in self.arguments for need in domain(value)]
        own = (need for need in needs if need.free_symbols and not need.free_symbols & VARIABLES)
        return [*dict.fromkeys((*own, *map(condition_of, self.assumptions)))]

    def bind(self, **values: object) -> "Prior":
        """Give values to symbolic parameters, or new values to the family's own.

        >>> from shrinkproof import parse_prior
        >>> parse_prior("u_shaped(a=0, b=(5*p+4)/(6*p))").bind(p=10, a=-1)
        u_shaped(a=-1, b=9/10)
        """
        free, arguments = self.parameters, self.typed_arguments
        for name in values.keys() - {*free, *arguments, P.name}:
            raise InputError(f"{self} has no parameter {name}{suggestion(name, arguments)}")
        symbols = {name: typed(value) for name, value in values.items() if name in free}
        own = values.keys() & arguments.keys() - {*free}
        changed = {name: typed(values[name], self.family.grammar(name)) for name in own}
        if not symbols and not changed:
            return self
        kept = {n: v for n, v in arguments.items() if n not in self.defaulted or n in values}
        return self.family(**{n: v.at(symbols) for n, v in (kept | changed).items()})

    def freeing(self, names: Set[str]) -> "Prior":
        """Those of these numbers that were left to their defaults become free parameters.

        >>> from shrinkproof import parse_prior
        >>> parse_prior("horseshoe").freeing({"tau", "x"})
        horseshoe(tau=tau)
        """
        freed = (self.defaulted & names) - {*self.parameters, *self.family.variables}
        return self.bind(**{name: named(name) for name in freed})

    def has_finite_marginal(self, p: object) -> bool | None:
        """Whether kappa^(p/2) times the density is integrable at both ends; None if unknown.

        With p = 0 this is propriety.
        """
        if self.support:
            return self.inside(p).has_finite_marginal(0)
        ends = ((order_at(self.h, 0), exact(p) / 2 + self.a), (order_at(self.h, 1), self.b))
        answers = [order.integrable(exponent) if order else None for order, exponent in ends]
        return False if False in answers else None if None in answers else True

    def in_full(self, *varied: str) -> str:
        """As a result shows it: with each default filled in, but for the names that it varies.

        >>> from shrinkproof import horseshoe, u_shaped
        >>> horseshoe().in_full(), horseshoe().in_full("tau"), u_shaped(a=0).in_full()
        ('horseshoe(tau=1)', 'horseshoe', 'u_shaped(a=0, h=1)')
        """
        symbolic = {name for name, value in self.arguments if value.is_Symbol} & self.defaulted
        return self._without(symbolic | ({*varied} - {*self.parameters}))

    def __repr__(self) -> str:
        return self._without(self.defaulted)

    def _without(self, names: Collection[str]) -> str:
        shown = [
            formula_text(value) if name == "f" else f"{name}={formula_text(value)}"
            for name, value in self.arguments
            if name not in names
        ]
        return f"{self.family.name}({', '.join(shown)})" if shown else self.family.name

    def _repr_latex_(self) -> str | None:
        if not self.is_whole:
            return None
        return rf"$\pi(\kappa) \propto {sy.latex(self.density / self.constant)}$"


@lru_cache(maxsize=256)
def _inside(prior: Prior, p: sy.Expr) -> Prior:
    shape = prior.shape
    assert shape.support
    lo, gap, *_ = shape.support
    if lo == 0:
        shape = shape._replace(a=shape.a + p / 2, constant=shape.constant * power(gap, p / 2))
    else:
        shape = shape._replace(h=shape.h * power(lo + gap * KAPPA, p / 2))
    return prior.reshaped(p, shape._replace(support=None, tail=None))


class Family:
    """A formula and its parameter ranges. Calling it gives a `Prior`.

    Arguments may be numbers, text or SymPy expressions. One left out stays symbolic.
    """

    def __init__(
        self,
        formula: Callable[..., Shape],
        positive: str,
        variables: dict[str, Set[sy.Symbol]],
    ) -> None:
        self.formula, self.positive, self.variables = formula, positive.split(), variables
        self.name = formula.__name__
        self.signature = inspect.signature(formula)
        update_wrapper(self, formula)

    def grammar(self, name: str) -> type[FormulaBuilder]:
        return DensityBuilder if self.variables.get(name) == VARIABLES else FormulaBuilder

    def default(self, name: str) -> sy.Expr:
        default = self.signature.parameters[name].default
        return named(name) if default is inspect.Parameter.empty else exact(default)

    def __call__(self, *positional: object, **keywords: object) -> Prior:
        names = list(self.signature.parameters)
        try:
            given = self.signature.bind_partial(*positional, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{self.name}({', '.join(names)}): {error}") from None
        with_trees = {n: typed(given.get(n, self.default(n)), self.grammar(n)) for n in names}
        arguments = {name: value.expr for name, value in with_trees.items()}
        trees = tuple((name, value.tree) for name, value in with_trees.items())
        defaulted = frozenset(arguments.keys() - given.keys())
        with refusing_failures(f"this {self.name} prior", limits.PRIOR_STEPS):
            for name, value in arguments.items():
                self._check(name, value)
            prior = Prior(self, tuple(arguments.items()), trees, defaulted, None)
            try:
                prior = replace(prior, found=self.formula(**arguments))
            except OpenShapeError:
                return prior
            _ = prior.inside().split_h
        examination.examine(prior)
        return prior

    def _check(self, name: str, value: sy.Expr) -> None:
        allowed = self.variables.get(name, frozenset())
        if name in self.variables and value == named(name):
            raise InputError(f"{self.name} needs a formula for {name}")
        for variable in (value.free_symbols & VARIABLES) - allowed:
            kind = f"a function of {min(map(str, allowed))}" if allowed else "a constant"
            raise InputError(f"{name} must be {kind}, but it contains {variable}")
        if any(step.has(*VARIABLES) for step in value.atoms(sy.floor, sy.sign)):
            raise InputError(
                f"{name} cannot hold the sign, floor or ceil of a variable, as the engines would "
                "not find its jumps; write each one with abs(z)/z"
            )
        if (
            _has_infinity(value)
            or value.has(sy.zoo, sy.nan, sy.I)
            or value.is_extended_real is False
        ):
            raise InputError(f"{name} must be finite and real; got {formula_text(value)}")
        if name in self.positive and value.is_positive is False:
            raise InputError(f"{name} must be positive; got {formula_text(value)}")

    def __reduce__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<family {self.name}({', '.join(self.signature.parameters)})>"


def _has_infinity(value: sy.Basic) -> bool:
    """Other than as a limit of an integral, or in a condition."""
    parts = value.args[:1] if isinstance(value, Integral) else value.args
    is_number = not isinstance(value, Condition)
    return is_number and (value in (sy.oo, -sy.oo) or any(map(_has_infinity, parts)))


def family(positive: str = "", **variables: Set[sy.Symbol]) -> Callable[..., Family]:
    """Declare a family: the parameters that must be positive, and those that are functions."""
    return partial(Family, positive=positive, variables=variables)
