"""Terms with no closed form at hand. SymPy carries them, and never evaluates them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, cast

import sympy as sy

from .evidence import Number
from .functions import substitute
from .symbols import Term as Term
from .symbols import terms_in as terms_in

IDLE = "n'"  # The name of the parameter along a path, where no name tends to a limit.


class Routine:
    """A function known only by its values. Subclass it as a frozen dataclass, so that it pickles.

    Two sides count as equal only if they agree to `least_digits`. A limit is extrapolated from
    within 10^reach of its point. A property reads 1 where it holds and 0 where it does not.
    """

    name: str
    least_digits: ClassVar[float] = 10
    reach: ClassVar[int] = 300
    is_property: ClassVar[bool] = False
    may_be_infinite: ClassVar[bool] = True

    @property
    def array_argument(self) -> int | None:
        """The index of the argument that `in_doubles` can vary, if any."""
        return None

    def in_doubles(
        self, arguments: Sequence[sy.Expr], places: Sequence[float]
    ) -> list[tuple[float, float]]:
        """Estimates and their errors, with that argument at each place; NaN where there is none."""
        raise NotImplementedError

    def landmarks(self, arguments: Sequence[sy.Expr]) -> list[float]:
        """Values of that argument near which something happens."""
        return []

    def integrals(self, arguments: Sequence[sy.Expr]) -> list[sy.Expr]:
        """Written-out integrals that hold the formulas on which the value depends."""
        return []

    def formulas(self, arguments: Sequence[sy.Expr]) -> list[sy.Expr]:
        """What the user typed to define it, in the claim's names."""
        return []

    def unfolded(self, arguments: Sequence[sy.Expr]) -> tuple[sy.Expr, sy.Basic] | None:
        """Its definition by integrals, and the condition under which that gives its value."""
        return None

    def read(self, arguments: Sequence[sy.Expr], bits: int) -> Number:
        """The value at exact constants, aiming at `bits`. Else Undefined- or PrecisionError."""
        raise NotImplementedError

    def limit_of(self, f: sy.Expr, x: sy.Symbol, place: sy.Expr, side: int) -> Number | None:
        """The limit from above (side 1) or below (-1) of an f that uses this routine, if known."""
        return None

    def __call__(self, *arguments: Any) -> sy.Expr:
        return Opaque(_Handle(self), *(sy.sympify(a, strict=True) for a in arguments))


class Word(NamedTuple):
    """A function's builder, its numbers of arguments, and the relations that they must satisfy."""

    build: Callable[..., sy.Basic]
    counts: range
    domain: Callable[..., Sequence[sy.Basic]] = lambda *arguments: ()
    states_needs: bool = False  # `domain` has them all, so none is read off what was built.


@dataclass(frozen=True)
class Vocabulary:
    """What a subject adds to the grammar. The user's own `let` names come first.

    A word gives a term or a condition; with no arguments it is a bare name.
    `facts` are hypotheses that come with the subject. Its words depend on the `parameters`, which
    are the claim's variables, and on those that are `fixed`. `integral(f, x, lo, hi)` may give a
    faster term for an integral, or None.
    """

    words: Mapping[str, Word] = field(default_factory=dict)
    facts: Sequence[sy.Basic] = ()
    integers: Sequence[str] = ()
    integral: Callable[..., sy.Expr | None] = lambda f, x, lo, hi: None
    parameters: Sequence[str] = ()
    fixed: Sequence[str] = ()


class _Handle(sy.Atom):  # type: ignore[misc]
    def __new__(cls, routine: Routine) -> Any:
        self = super().__new__(cls)
        self.routine, self.key = routine, repr(routine)
        return self

    def __getnewargs__(self) -> tuple[Routine]:
        return (self.routine,)

    def _hashable_content(self) -> tuple[str]:
        """What sets its place in a sum. Two routines may print alike, so it settles no equality."""
        return (self.key,)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Handle) and self.key == other.key and self.routine == other.routine
        )

    def __hash__(self) -> int:
        return hash(self.key)


class Opaque(Term):
    """A routine applied to arguments."""

    @property
    def routine(self) -> Routine:
        return cast("Routine", self.args[0].routine)

    @property
    def may_be_infinite(self) -> bool:  # type: ignore[override]
        return self.routine.may_be_infinite

    def _sympystr(self, printer: Any) -> str:
        return f"{self.routine.name}({', '.join(map(printer._print, self.args[1:]))})"


def holds_a_property(formula: sy.Basic) -> bool:
    return any(opaque.routine.is_property for opaque in formula.atoms(Opaque))


class Binder(Term):
    """(f, x, inside, *places): x is bound in f and in the condition `inside`."""

    @classmethod
    def over(cls, f: sy.Expr, x: sy.Symbol, inside: sy.Basic, *places: sy.Basic) -> Any:
        """Bind x. Numbering by depth makes equal terms equal objects, and captures nothing."""
        depths = [term.args[1].dummy_index for term in sy.Tuple(f, inside).atoms(Binder)]
        bound = sy.Dummy(x.name, dummy_index=1 + max(depths, default=0), real=True)
        return cls(substitute(f, {x: bound}), bound, substitute(inside, {x: bound}), *places)

    @property
    def bound_symbols(self) -> list[sy.Symbol]:
        return [self.args[1]]

    def _sympystr(self, printer: Any) -> str:
        """As it is typed, with x as an ordinary symbol."""
        f, bound, _, *places = self.args
        x = sy.Symbol(bound.name, real=True)
        parts = f.xreplace({bound: x}), x, *(places[:1] if isinstance(self, Limit) else places)
        word = {Slope: "diff", Supremum: "sup"}.get(type(self), type(self).__name__.lower())
        return f"{word}({', '.join(map(printer._print, parts))})"


class Integral(Binder):
    """From the first place to the second. `inside` is where the integrand, as typed, is defined."""


class Sum(Binder):
    """Over the integers from the first place to the second."""


class Limit(Binder):
    """At one place, from each side on which `inside` holds; the second is 1 for an integer x."""


class Supremum(Binder):
    """Over the reals between the two places, for an f that is continuous there."""


class Eventually(Binder):
    """1 if f, a condition, holds from some point on, and else 0. It starts as a `Limit` does.

    That point, and any constant, serve all values of the `uniform` names that meet `ranges`.
    """

    @property
    def uniform(self) -> tuple[sy.Symbol, ...]:
        return tuple(self.args[5])

    @property
    def integers(self) -> tuple[sy.Symbol, ...]:
        return tuple(self.args[6])

    @property
    def ranges(self) -> Any:
        return self.args[7]

    @property
    def needs(self) -> Any:
        """Those of the condition's needs that hold a uniform name."""
        return self.args[8]

    @property
    def is_idle(self) -> bool:
        """Nothing tends to a limit: one constant is to serve the whole region."""
        return bool(self.args[1].name == IDLE)

    @property
    def bound_symbols(self) -> list[sy.Symbol]:
        return [self.args[1], *self.uniform]

    def _sympystr(self, printer: Any) -> str:
        return f"eventually {self.args[0]}"


class Slope(Binder):
    """The derivative at a place, of an f that holds other terms."""


class Root(Binder):
    """Where f changes sign between the two places. Sample points use it; statements cannot."""
