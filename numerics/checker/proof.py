"""Proofs over a whole region: exact algebra, then z3, then branch and bound."""

from collections.abc import Callable
from functools import cache, partial

import sympy as sy

from ...theory.claims.conditions import AllOf, AnyOf, Condition, Relation, conjuncts
from ...theory.claims.domains import STEPS, derivative, domain
from ...theory.claims.terms import Integral, Limit, Opaque, Term, UndefinedError, terms_in
from ...theory.errors import InputError
from ...theory.formulas.functions import substitute
from ..precision import working_precision
from .algebra import is_zero
from .balls import LADDER, Point, constant_sign
from .boxes import cover
from .calculus import closed_integral
from .clock import at_most
from .enclosures import plainly
from .germs import Asymptotics, NoGermError
from .intervals import interval_of
from .limits import exact_limit
from .region import Region

ALGEBRA, SOLVER, BOXES = "exact algebra", "the z3 solver", "interval enclosures"
LEADING, PRIMITIVE = "leading terms", "integration in closed form"

_MOST_SPLITS = 3
_MOST_DIMENSIONS = 4
_BOX_SECONDS = 3.0


class Prover:
    """Keeps the `methods` that its proofs used, and `suspects`: points where a goal may fail.

    A proof covers the points at which the goal is defined, so prove the goal's needs first.
    """

    def __init__(self) -> None:
        self.methods: dict[str, None] = {}
        self.suspects: list[Point] = []
        self.sign = cache(self._sign)

    def prove(self, goal: Condition, region: Region, splits: int = _MOST_SPLITS) -> bool:
        """Each conjunct in turn. Where a term depends on a parameter's sign, each case apart."""
        try:
            goal, region = _eliminated(goal, _closed(region))
            resolved, known = self._resolved(goal, region)
            return all(self._prove(part, known) for part in conjuncts(resolved))
        except (UndefinedError, InputError):
            return False
        except NoGermError as obstacle:
            pivot = obstacle.constant
            if pivot is None or not splits or not set() < pivot.free_symbols <= goal.free_symbols:
                return False
        cases = (region.given(Relation(op, pivot)) for op in ("<", "==", ">"))
        return self.prove(AllOf(*domain(pivot)), region, 0) and all(
            self.is_empty(case) or self.prove(goal, case, splits - 1) for case in cases
        )

    def is_empty(self, region: Region) -> bool:
        return self._prove(AnyOf(), _closed(region))

    def _by(self, method: str) -> bool:
        self.methods[method] = None
        return True

    def _prove(self, goal: Condition, region: Region) -> bool:
        goal = _for_integers(_finite(goal), region.integers)
        symbols = goal.free_symbols
        if isinstance(goal, Relation) and goal.gap.is_Rational:
            return int(sy.sign(goal.gap)) in goal.signs and self._by(ALGEBRA)
        region = region.around(symbols) if symbols else region
        with working_precision(LADDER[0]):
            if plainly(goal, region.box(symbols)):
                return self._by(ALGEBRA if _is_algebraic(goal) else BOXES)
        is_equation = isinstance(goal, Relation) and goal.op == "=="
        if is_equation and is_zero(goal.gap, partial(self.sign, region=region)):
            return self._by(ALGEBRA)
        if self._refutes([*region.conditions, goal.negated()], region):
            return self._by(SOLVER)
        if isinstance(goal, Relation) and goal.op in ("<=", ">="):
            if is_zero(goal.gap, partial(self.sign, region=region)):
                return self._by(ALGEBRA)
        for part in _equations(goal):  # As in implies(A, x == y): assume the others false.
            others = (other.negated() for other in goal.args if other != part)
            if self.prove(part, region.given(*others)):
                return True
        return not is_equation and self._by_boxes(goal, region)

    def _refutes(self, conditions: list[Condition], region: Region, suspect: bool = True) -> bool:
        from .solver import solve

        answer = solve([_finite(c) for c in (*conditions, *_rounded(region))], region.integers)
        if suspect and not isinstance(answer, str):
            self.suspects.append(answer)
        return answer == "none"

    def _by_boxes(self, goal: Condition, region: Region) -> bool:
        """First in the goal's own names, and then in all that the hypotheses tie to them."""
        own = goal.free_symbols
        for symbols in dict.fromkeys(map(frozenset, (own, own | region.symbols))):
            if not 0 < len(symbols) <= _MOST_DIMENSIONS:
                continue
            part = region.keeping(
                _finite(c) for c in region.conditions if c.free_symbols <= symbols
            )
            outcome: Point | bool = False
            with at_most(_BOX_SECONDS):
                outcome = cover(goal, part, region.box(symbols))
            if outcome is True:
                return self._by(BOXES)
            if outcome is False:
                break
            self.suspects.append(outcome)
        return False

    def _sign(self, expr: sy.Expr, region: Region) -> int | None:
        """The one sign that an expression has throughout the region, if that can be shown."""
        if not expr.free_symbols:
            return constant_sign(expr)
        with working_precision(LADDER[0]):
            signs = interval_of(expr, region.box(expr.free_symbols)).signs()
        if len(signs) == 1:
            return signs.pop()
        if is_zero(expr):
            return 0
        near = region.around(expr.free_symbols)
        for sign, otherwise in ((1, "<="), (-1, ">="), (0, "!=")):
            if sign in signs and self._refutes(
                [*near.conditions, Relation(otherwise, expr)], near, False
            ):
                return sign
        return None

    def _resolved(self, goal: Condition, region: Region) -> tuple[Condition, Region]:
        """Put a closed form for each term, or else an unknown if the term is surely finite."""
        values = {}
        for term in terms_in(goal):
            value = self._closed_form(term, region)
            values[term] = sy.Dummy(real=True) if value is None else value
            if isinstance(term, Opaque) and term.routine.always == "positive":
                region = region.given(Relation(">", values[term]))
        return substitute(goal, values), region

    def _closed_form(self, term: Term, region: Region) -> sy.Expr | None:
        if isinstance(term, Opaque) and term.routine.always and not terms_in(sy.Tuple(*term.args)):
            return None
        rules = Asymptotics(partial(self.sign, region=region))
        if isinstance(term, Limit):
            return self._by(LEADING) and exact_limit(term, rules)
        if not isinstance(term, Integral) or terms_in(sy.Tuple(*term.args)):
            raise NoGermError
        f, bound, needs, *ends = term.args
        if not (direction := 0 if ends[0] == ends[1] else rules.sign(ends[1] - ends[0])):
            return sy.S.Zero
        lo, hi = ends[::direction]
        x = sy.Dummy(real=True)
        between = region.given(Relation("<", lo, x), Relation("<", x, hi))
        inside: Callable[[Condition], bool] = lambda goal: self.prove(goal, between, 0)
        if not inside(substitute(needs, {bound: x})):
            raise NoGermError
        value = closed_integral(substitute(f, {bound: x}), x, lo, hi, rules, inside)
        self._by(LEADING if value is None or value.is_infinite else PRIMITIVE)
        return value if value is None else direction * value

    def monotone(self, op: str, f: sy.Expr, x: sy.Symbol, later: sy.Symbol, region: Region) -> bool:
        """f(x) op f(later), from continuity and the slope's sign at every point between the two.

        The points between need not meet the hypotheses, so a gap in the range is not overlooked.
        """
        if f.has(Term, *STEPS):
            return False
        # A linear hypothesis that holds at both ends holds between them, and strictly so inside.
        linear = [r for r, name, _, _ in region.linear() if name == x and r.op not in ("==", "!=")]
        linear = [r for r in linear if not r.has(later)]
        first = sy.Dummy(real=True)
        outer = Region(region.at({x: first}).conditions, region.integers - {x})
        closed = outer.given(Relation("<=", first, x), Relation("<=", x, later), *linear)
        inner = closed.given(Relation("<", first, x), Relation("<", x, later))
        inner = inner.given(*(Relation(">", relation.gap) for relation in linear))
        try:
            slope = derivative(f, x)
        except ValueError:
            return False
        return self.prove(AllOf(*domain(f)), closed) and self.prove(
            AllOf(*domain(slope), Relation(op, 0, slope)), inner
        )


def _closed(region: Region) -> Region:
    """Dropping a hypothesis only makes the proof more general."""
    return region.keeping(c for c in region.conditions if not c.has(Term))


def _eliminated(goal: Condition, region: Region) -> tuple[Condition, Region]:
    """Solve the hypotheses that are linear equations, and substitute."""
    for relation, x, c, rest in region.linear():
        if relation.op == "==" and (x not in region.integers or (rest / c).is_Integer):
            value = {x: -rest / c}
            others = region.keeping(c for c in region.conditions if c != relation)
            return _eliminated(substitute(goal, value), others.at(value))
    return goal, region


def _finite(condition: Condition) -> Condition:
    """Settle the comparisons with infinity, since a closed form is finite."""
    if not isinstance(condition, Relation):
        return condition.func(*map(_finite, condition.args))
    sides = (condition.left, condition.right)
    if not condition.has(sy.oo, -sy.oo, sy.nan, sy.zoo):
        return condition
    if any(
        side.has(sy.oo, -sy.oo, sy.nan, sy.zoo) and side not in (sy.oo, -sy.oo) for side in sides
    ):
        raise UndefinedError("infinity inside a formula")
    return Relation(condition.op, *(sy.sign(side) if side.is_infinite else 0 for side in sides))


def _for_integers(goal: Condition, integers: frozenset[sy.Symbol]) -> Condition:
    """Let SymPy use what holds at the integers, as in floor(n) = n and sin(pi n) = 0."""
    twins = {n: sy.Dummy(integer=True) for n in integers & goal.free_symbols}
    return substitute(substitute(goal, twins), {twin: n for n, twin in twins.items()})


def _rounded(region: Region) -> list[Condition]:
    """An integer above 6 is at least 7, which z3's real solver would not know."""
    spans = region.box(region.integers & region.symbols)
    ends = [(n, *span.ends()) for n, span in spans.items()]
    return [r for n, lo, hi in ends for r in (Relation(">=", n, lo), Relation("<=", n, hi))]


def _is_algebraic(goal: Condition) -> bool:
    return all(
        relation.gap.is_rational_function() and not relation.atoms(sy.Function, sy.NumberSymbol)
        for relation in goal.relations()
    )


def _equations(goal: Condition) -> list[Condition]:
    parts = goal.args if isinstance(goal, AnyOf) else ()
    return [part for part in parts if isinstance(part, Relation) and part.op == "=="]
