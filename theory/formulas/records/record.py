"""What may be known of a function. Whatever a record omits is not used: nothing is guessed."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from flint import acb, arb, fmpq

from ...errors import UndefinedError
from ..reals import NAN, Real, on_balls, require, require_no_pole
from ..syntax import Node, parse

Function = Callable[..., Any]
# Each is "FORMULA" or "FORMULA if CONDITION", in the arguments. `s` is the sign of z, and `theta`
# is some number in [0, 1].
Rules = tuple[str, ...]

record_tree = cache(parse)


@dataclass(frozen=True, eq=False)
class Record:
    """A function of its last argument z; any others are parameters. Formulas are text."""

    names: str = ""  # As typed, with spaces between.
    arguments: str = "z"
    most_arguments: int = 0  # If more may follow.
    with_one_more: "Record | None" = None  # What a call with one more argument stands for.
    means: str = ""  # What a typed call is built as, if not as the node.
    node: str = ""  # The name of its class in an expression.
    latex: str = ""  # A format in the arguments' names, for a class of our own.
    is_sympys: bool = False  # Otherwise the class is made from this record.

    lo: int | None = None  # The domain of z, which is open unless `is_closed`.
    hi: int | None = None
    is_closed: bool = False
    poles: str = ""  # They are this formula's zeros.
    gamma_poles: str = ""  # The argument that may not be 0, -1, -2, ...
    needs: str = ""  # Any further condition on the arguments.
    breaks: str = ""  # With `needs`: at this formula's zeros it may be singular, or its domain end.
    is_analytic: bool = False  # Inside that domain.
    derivative: str = ""  # In z. SymPy's classes have their own.

    real: Function | None = None  # On narrow real balls inside the domain.
    literal: Function | None = None  # In its place, on fractions too; it checks the domain itself.
    wide: Function | None = None  # On any real ball; NaN unless it is continuous there.
    complex: Function | None = None  # NaN unless analytic. The cuts beyond lo and hi are checked.
    mpmath: str | Function = ""  # Its name there, or a function of a context and the arguments.
    is_slow_far_out: bool = False  # In mpmath, as exp(10^(10^9)) is.
    doubles: str | Function = ""  # NumPy's name for it, or a function of one float.

    positive: str = ""  # It is positive where these arguments are.
    is_never_zero: bool = False
    direction: int = 0  # 1 or -1 if strictly monotone on its domain, given `positive` parameters.
    limits: tuple[Any, Any] | None = None  # At the ends of its domain, if it is monotone.
    point: tuple[int, int] | None = None  # (z, its value there).
    positive_if: str = ""  # A condition under which it is positive, if it is defined.
    rises_if: str = ""  # On a box where this holds, it is not negative and does not fall in z.
    falls_if: str = ""
    laws: str = ""  # What its value v obeys on the domain. No function may appear.

    identity: str = ""  # The same function in simpler ones.
    near_zero: Rules = ()  # Identities that show a singularity at z = 0.
    far_out: Rules = ()  # Identities, for large |z|.
    leading_at_zero: Rules = ()  # What it is asymptotic to, where `near_zero` does not show it.
    leading_far_out: Rules = ()
    envelope: tuple[str, float, float] | None = None  # For z >= 1, between these multiples.

    @property
    def name(self) -> str:
        return self.node or self.names.split()[0]

    @property
    def counts(self) -> range:
        least = len(self.arguments.split())
        most = least + 1 if self.with_one_more else max(least, self.most_arguments)
        return range(least, most + 1)

    @property
    def is_entire(self) -> bool:
        """Analytic on the whole real line."""
        is_restricted = self.margins(0) or self.poles or self.gamma_poles or self.needs
        return self.is_analytic and not is_restricted

    @property
    def is_positive(self) -> bool:
        """On the whole line: a continuous function that is never 0 keeps its sign."""
        keeps_sign = self.is_entire and self.is_never_zero and self.arguments == "z"
        return keeps_sign and self.value(arb(0)) > 0

    def named(self, arguments: Any) -> dict[str, Any]:
        return dict(zip(self.arguments.split(), arguments, strict=False))

    def margins(self, z: Any) -> list[Any]:
        """How far z lies inside each finite end of the domain, in any number system."""
        above = [] if self.lo is None else [z - self.lo]
        return above if self.hi is None else [*above, self.hi - z]

    def value(self, *arguments: Real) -> Real:
        """The literal reading. It raises UndefinedError where there is certainly no value."""
        if self.with_one_more and len(arguments) == self.counts[-1]:
            return self.with_one_more.value(*arguments)
        if self.literal:
            return self.literal(*arguments)  # type: ignore[no-any-return]
        if self.gamma_poles:
            require_no_pole(self.named(arguments)[self.gamma_poles])
        signs = {0, 1} if self.is_closed else {1}
        margins = self.margins(arguments[-1])
        inside = [require(margin, signs, "an argument out of range") for margin in margins]
        if self.poles and _term(record_tree(self.poles), self.named(arguments)) == 0:
            raise UndefinedError("a pole")
        if self.needs and _fails(record_tree(self.needs), self.named(arguments)):
            raise UndefinedError("an argument out of range")
        return on_balls(self.real, *arguments) if self.real and all(inside) else NAN


_OPPOSITES = {
    "<": operator.ge,
    "<=": operator.gt,
    ">": operator.le,
    ">=": operator.lt,
    "==": operator.ne,
}


def _term(tree: Node, names: dict[str, Real]) -> Any:
    """A domain is stated in sums and floors; anything else is NaN."""
    parts = [_term(child, names) for child in tree.children]
    if tree.kind in ("name", "number"):
        return names[tree.text] if tree.kind == "name" else fmpq(int(tree.text))
    if tree.kind in ("sum", "negate"):
        return sum(parts) if tree.kind == "sum" else -parts[0]
    return parts[0].floor() if tree.text == "floor" else NAN


def _fails(tree: Node, names: dict[str, Real]) -> bool:
    """Whether the condition is certainly false."""
    if tree.kind == "relation":
        return bool(_OPPOSITES[tree.text](*(_term(side, names) for side in tree.children)))
    return (any if tree.kind == "and" else all)(_fails(part, names) for part in tree.children)


def standard(names: str, **entries: Any) -> Record:
    """An analytic function of z that SymPy, Arb and mpmath all call by its first name."""
    name = names.split()[0]
    usual: dict[str, Any] = {"node": name, "mpmath": name, "is_sympys": True, "is_analytic": True}
    balls: dict[str, Any] = {"real": getattr(arb, name, None), "complex": getattr(acb, name, None)}
    return Record(names, **(usual | balls | entries))
