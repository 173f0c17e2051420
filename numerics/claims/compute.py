"""The value of any term that a claim can hold, to so many digits."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import sympy as sy

from ... import __version__
from ...theory import limits
from ...theory.claims.claim import Claim
from ...theory.claims.display import written
from ...theory.claims.files import time_limit
from ...theory.claims.grammar import StatementBuilder, symbol
from ...theory.claims.problem import Goal, Problem, names_in
from ...theory.errors import DisagreementError, InputError, PrecisionError, UndefinedError
from ...theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from ...theory.formulas.constants import InertConstant
from ...theory.formulas.evidence import Evidence
from ...theory.formulas.functions import substitute
from ...theory.formulas.guard import refusing_failures
from ...theory.formulas.lists import exact_list, is_many
from ...theory.formulas.numbers import whole_number
from ...theory.formulas.printing import decimal_text, formula_text
from ...theory.formulas.syntax import parse
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ...theory.work import backstop
from ..arithmetic.closed_forms import Point
from ..arithmetic.value import Value
from .cases import cases
from .check import Texts, claim_of
from .decide import SECONDS
from .evaluation.digits import approximations, as_value
from .evaluation.truth import truth
from .examination import Examiner

Record = dict[str, object]

_DIGITS = 15
_LONGEST_EXACT = 80
_COLUMNS = ("formula", "prior", "value", "exact", "digits", "proven", "note", "version")


class Computed(NamedTuple):
    """The values, with the prior in full, the digits asked for, and how LaTeX was read."""

    formula: str
    prior: str
    digits: int
    points: list[Point]
    values: list[Value]
    readings: tuple[tuple[str, str], ...] = ()

    @property
    def is_short(self) -> bool:
        return any(value.digits < self.digits for value in self.values)

    def records(self) -> list[Record]:
        return [
            {
                "formula": self.formula,
                "prior": self.prior or None,
                **{_column(x.name): decimal_text(number) for x, number in point.items()},
                "value": value,
                "exact": _short(value.exact),
                "digits": value.digits,
                "proven": value.proven,
                "note": value.note or None,
                "version": __version__,
            }
            for point, value in zip(self.points, self.values, strict=True)
        ]


def compute(
    formula: str,
    at: Mapping[str, object] | None = None,
    digits: int | None = None,
    prior: Prior | str | None = None,
    let: Mapping[str, object] | None = None,
    integer: Texts = (),
    seconds: float | None = None,
) -> Any:
    """A `Value` of any term that `check` reads, to 15 digits by default, proven where possible.

    Each entry of `at` is a number, several, or a LIST as text. With several, the result is a list,
    in which the last name varies fastest. A value that falls short has fewer `digits`, and its
    `note` says why. With no digit at all, this raises PrecisionError.

    >>> compute("integral(exp(-x)/(1 + x), x, 0, oo)", digits=20)
    0.59634736232319407434 (proven, 20 digits)
    >>> compute("(1 - cos(x))/x^2", at={"x": ["1e-100", 1]}, digits=5)
    [0.50000 (proven, 5 digits), 0.45970 (proven, 5 digits)]
    >>> compute("limit((1 + 2/n)^n, n, oo)").exact
    exp(2)
    """
    values = computed(formula, at, digits, prior, let, integer, seconds).values
    return values if len(values) > 1 or any(map(is_many, (at or {}).values())) else values[0]


def computed(
    formula: str,
    at: Mapping[str, object] | None = None,
    digits: int | None = None,
    prior: Prior | str | None = None,
    let: Mapping[str, object] | None = None,
    integer: Texts = (),
    seconds: float | None = None,
    progress: Callable[[list[Point]], Iterable[Point]] = iter,
) -> Computed:
    """`progress` may wrap the points, as a progress bar does."""
    if not isinstance(formula, str):
        raise InputError(f"a formula is text, such as 'exp(1)'; got {type(formula).__name__}")
    if not (isinstance(at, Mapping | None) and all(isinstance(name, str) for name in at or ())):
        raise InputError("at takes names and their values, such as {'x': [1, 2]}")
    digits = whole_number(_DIGITS if digits is None else digits, "digits", 1, limits.DIGITS)
    seconds = SECONDS if seconds is None else time_limit(seconds)
    with exclusive():
        lists = {symbol(name): exact_list(values, name) for name, values in (at or {}).items()}
        if math.prod(map(len, lists.values())) > limits.POINTS:
            raise InputError(f"the lists give more than the limit of {limits.POINTS:,} points")
        claim = claim_of(formula, (), integer, prior, let, at=at or ())
        if claim.given or claim.tends:
            raise InputError("compute takes a formula alone; give its names their values with at")
        term = _read(claim, lists)
        points: list[Point] = [dict(zip(lists, v, strict=True)) for v in product(*lists.values())]
        values = [term.value_at(point, digits, seconds) for point in progress(points)]
    return Computed(formula.strip(), term.prior, digits, points, values, claim.readings)


@dataclass(frozen=True)
class _Formula:
    """`goal` has its tree and its needs. The prior's `ranges` are those of the names in use."""

    expr: sy.Expr
    goal: Goal
    ranges: tuple[Condition, ...]
    problem: Problem
    prior: str

    def value_at(self, point: Point, digits: int, seconds: float) -> Value:
        place = ", ".join(f"{x} = {decimal_text(number)}" for x, number in point.items())
        where = f" at {place}" if place else ""
        try:
            return self._value(point, digits, seconds)
        except UndefinedError as error:
            raise InputError(f"the formula has no value{where}: {error}") from None
        except InputError as error:
            raise InputError(f"{error}{where and ','}{where}") from None
        except DisagreementError as error:
            reason = f"an error in shrinkproof; please report it. {error}{where}"
            raise PrecisionError(reason) from None
        except PrecisionError as error:
            raise PrecisionError(f"no digit was established{where}: {error}") from None

    def _value(self, point: Point, digits: int, seconds: float) -> Value:
        examiner, best = Examiner(self.problem, self.goal, {}), None
        with backstop(seconds) as allowance:
            most = self._evidence_of_needs(point, examiner)
            for number in approximations(substitute(self.expr, point), digits):
                if disagreement := examiner.against_value(point, number, digits):
                    raise DisagreementError(disagreement)
                best = number._replace(evidence=min(number.evidence, most))
        reason = f"the limit of {seconds:g} seconds was reached" if allowance.ran_out else ""
        if best is None:
            raise PrecisionError(reason)
        return as_value(best, digits, reason)

    def _evidence_of_needs(self, point: Point, examiner: Examiner) -> Evidence:
        """The most that the value can have. Raises UndefinedError if a need fails."""
        most = Evidence.EXACT
        for need in (*self.ranges, *self.goal.needs):
            if (found := truth(need, point)).value is None:
                found = truth(need, point, deep=True)
            if found.value is False and need in self.ranges:
                raise UndefinedError(f"the prior needs {need}")
            if found.value is False and found.evidence >= Evidence.CONFIRMED:
                cause = "" if need.free_symbols else examiner.undefined_part(point)
                raise UndefinedError(cause or _unmet(need))
            if not found.value:
                is_existence = need.has(sy.oo, -sy.oo) and found.reason
                raise PrecisionError(found.reason if is_existence else f"{need} was not shown")
            most = min(most, found.evidence)
        # That a need was met by an enclosure leaves an exact value exact.
        return Evidence.EXACT if most.is_proof else most


def _unmet(need: Condition) -> str:
    return "it takes the form oo - oo, 0*oo or the like" if need.has(sy.oo) else f"it needs {need}"


def _read(claim: Claim, lists: Mapping[sy.Symbol, list[sy.Expr]]) -> _Formula:
    """The claim's reader sets up the names, with a statement that says nothing."""
    typed = parse(claim.states)
    like = replace(claim, at=tuple((x.name, "") for x in lists))
    case, *others = cases(replace(claim, states="0 == 0"), 2, like)
    if others or case.sample:
        raise InputError("compute takes one prior, and not a set of them")
    problem, scope = case.problem, case.problem.scope
    with refusing_failures("the formula", limits.PRIOR_STEPS * 3), scope.gathering() as needs:
        tree = scope.lets.expanded(typed)
        expr = StatementBuilder(scope).anything(tree)
    if isinstance(expr, Condition):
        raise InputError(f"{written(typed)} is true or false, and not a number; use check")
    if scope.sizes:
        raise InputError("O and o have no value; they belong in a statement for check")
    leaves = tuple(dict.fromkeys(leaf for need in needs for leaf in conjuncts(need)))
    free = AllOf(*leaves).free_symbols | expr.free_symbols
    _require_values(free, lists, problem, names_in(claim) - {*claim.integer})
    facts = (leaf for fact in problem.facts for leaf in conjuncts(fact))
    ranges = tuple(fact for fact in facts if fact.free_symbols <= lists.keys())
    goal = Goal(claim.states, Relation("==", expr, expr), leaves, tree)
    return _Formula(expr, goal, ranges, problem, case.prior)


def _require_values(
    free: set[sy.Symbol],
    lists: Mapping[sy.Symbol, list[sy.Expr]],
    problem: Problem,
    typed: frozenset[str],
) -> None:
    """Each name has a value, and each value has a use."""
    scope = problem.scope
    for x, numbers in lists.items():
        if x.name in (*scope.lets.definitions, *scope.vocabulary.fixed, "pi", "oo"):
            raise InputError(f"{x} has a value already, so it cannot take one from a list")
        is_used = x.name in scope.vocabulary.parameters or x.name in typed - {
            *scope.vocabulary.words
        }
        if not (x in free or is_used):
            raise InputError(f"{x} is given a value, but it is no variable of the formula")
        if x in problem.integers and not all(number.is_Integer for number in numbers):
            raise InputError(f"{x} must be an integer")
    if missing := sorted(x.name for x in free - lists.keys()):
        first = missing[0]
        hint = "Euler's number is exp(1)" if first in ("e", "E") else f"add --at {first}=LIST"
        raise InputError(f"no value is given for {', '.join(missing)}; {hint}")


def _column(name: str) -> str:
    """A variable may be called `value`, too."""
    return f"at {name}" if name in _COLUMNS else name


def _short(exact: sy.Expr | None) -> sy.Expr | None:
    with suppress(ValueError):  # Python refuses to print a very long integer.
        is_plain = exact is not None and not exact.has(InertConstant)
        if is_plain and len(formula_text(exact)) <= _LONGEST_EXACT:
            return exact
    return None
