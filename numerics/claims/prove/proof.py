"""Proofs over a whole region: exact algebra, z3, branch and bound, and arguments from a slope."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

import sympy as sy

from ....theory.asymptotics.germs import Asymptotics, NoGermError, Y
from ....theory.errors import UndefinedError
from ....theory.formulas.conditions import AllOf, AnyOf, Condition, Relation, conjuncts, is_rational
from ....theory.formulas.domains import STEPS, at_integers, derivative, domain
from ....theory.formulas.evidence import Evidence
from ....theory.formulas.functions import substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.signs import constant_sign, is_zero
from ....theory.formulas.terms import Integral, Limit, Opaque, Sum, Term, holds_a_property, terms_in
from ....theory.precision import working_precision
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import LADDER, Point
from ...arithmetic.intervals import interval_of
from ...enclosures.refinement import certainly, plainly
from ...enclosures.region import Region
from ..evaluation.limits import exact_limit
from .boxes import cover
from .calculus import closed_integral

ALGEBRA, SOLVER, BOXES = "exact algebra", "the z3 solver", "interval enclosures"
CERTIFICATE = "a certificate for the region"
LEADING, PRIMITIVE = "leading terms", "integration in closed form"

_MOST_SPLITS = 3
_MOST_DIMENSIONS = 4
_FIRST_BOX_STEPS = MILLION // 2
_BOX_STEPS = 5 * MILLION
_SLOPE_STEPS = 4 * MILLION
_NOT_FINITE = (sy.oo, -sy.oo, sy.nan, sy.zoo)

_Path = tuple[sy.Symbol, sy.Expr, sy.Expr]  # x, and where it starts and stops.


class Prover:
    """Keeps the `methods` that it used, and tells `suspect` of points where a goal may fail.

    A proof covers the points at which the goal is defined, so prove the goal's needs first.
    """

    def __init__(self, suspect: Callable[[Point], None] = lambda point: None) -> None:
        self.methods: list[str] = []
        self.suspect = suspect
        self._enclosed_a_constant = False
        self.sign = cache(self._sign)
        self._closed_form = cache(self._value_of_term)

    @property
    def evidence(self) -> Evidence:
        is_enclosed = {BOXES, CERTIFICATE} & {*self.methods} or self._enclosed_a_constant
        return Evidence.ENCLOSED if is_enclosed else Evidence.EXACT

    def prove(self, goal: Condition, region: Region, depth: int = _MOST_SPLITS) -> bool:
        """Each conjunct in turn. Where a term depends on a parameter's sign, each case apart.

        At `depth` 0 there are no more cases, and no arguments that lead to further goals.
        """
        used = len(self.methods)
        try:
            goal, region = _eliminated(goal, region.closed())
            resolved = self._resolved(goal, region)
            proved = all(self._prove(part, region, depth) for part in conjuncts(resolved))
        except (UndefinedError, *SYMPY_FAILURES):
            proved = False
        except NoGermError as obstacle:
            proved = bool(depth) and self._by_cases(goal, region, obstacle.constant, depth - 1)
            # A property that is known only by its values may stand beside closed alternatives.
            closed = goal.mapped(lambda part: AnyOf() if holds_a_property(part) else part)
            if not proved and closed != goal and closed.decided(lambda part: None) is None:
                proved = self.prove(closed, region, depth)
        if not proved:
            del self.methods[used:]
        return proved

    def is_empty(self, region: Region) -> bool:
        return self.prove(AnyOf(), region, 0)

    def monotone(self, op: str, f: sy.Expr, x: sy.Symbol, later: sy.Symbol, region: Region) -> bool:
        """f(x) op f(later), for x < later."""
        first = sy.Dummy(real=True)
        # A linear hypothesis that holds at both ends holds between them.
        linear = [r for r, name, _, _ in region.linear() if name == x and not r.has(later)]
        between = [relation for relation in linear if relation.op not in ("==", "!=")]
        return self._along(op, f, (x, first, later), region.at({x: first}), between, 1)

    def _along(
        self, op: str, f: sy.Expr, path: _Path, region: Region, known: list[Relation], depth: int
    ) -> bool:
        """f(start) op f(stop) for start <= stop, from continuity and the slope at every x between.

        Those x need not meet the hypotheses, so a gap or a pole in the range is not overlooked.
        """
        x, start, stop = path
        if f.has(Term, *STEPS):
            return False
        try:
            slope = derivative(f, x)
        except ValueError:
            return False
        outer = Region(region.conditions, region.integers - {x})
        closed = outer.given(Relation("<=", start, x), Relation("<=", x, stop), *known)
        strict = (Relation(">", relation.gap) for relation in known)
        inner = closed.given(Relation("<", start, x), Relation("<", x, stop), *strict)
        has_sign = AllOf(*domain(slope), Relation(op, 0, slope))
        return self.prove(AllOf(*domain(f)), closed, 0) and self.prove(has_sign, inner, depth)

    def _by(self, method: str) -> bool:
        self.methods.append(method)
        return True

    def _note_constants(self, *parts: sy.Basic) -> None:
        """z3 and the signs know an irrational constant by its enclosure."""
        for part in sy.Tuple(*parts).atoms(sy.Function, sy.NumberSymbol, sy.Pow):
            is_root = part.is_Pow and part.base.is_Rational and part.exp.is_Rational
            self._enclosed_a_constant |= not (part.free_symbols or is_root)

    def _by_cases(self, goal: Condition, region: Region, pivot: sy.Expr | None, depth: int) -> bool:
        if pivot is None or not set() < pivot.free_symbols <= goal.free_symbols:
            return False
        cases = (region.given(Relation(op, pivot)) for op in ("<", "==", ">"))
        if not self.prove(AllOf(*domain(pivot)), region, 0):
            return False
        for case in cases:
            if not (self.is_empty(case) or self.prove(goal, case, depth)):
                self._by_solver(AnyOf(), case)  # A case that fails may be too thin to sample.
                for op in ("<=", ">=") if pivot.has(sy.Function) else ():  # Beyond the solver.
                    self.prove(Relation(op, pivot), region, 1)
                return False
        return True

    def _prove(self, goal: Condition, region: Region, depth: int) -> bool:
        goal = at_integers(_finite(goal), region.integers)
        if isinstance(goal, Relation) and goal.gap.is_Rational:
            return int(sy.sign(goal.gap)) in goal.signs and self._by(ALGEBRA)
        if goal.free_symbols:
            region = region.around(goal.free_symbols)
        if self._at_a_glance(goal, region) or self._by_algebra(goal, region):
            return True
        # On a line, a little branch and bound is the quickest unless the goal is algebraic.
        if len(goal.free_symbols) == 1 and not is_rational(goal):
            with at_most(_FIRST_BOX_STEPS):
                if self._by_boxes(goal, region):
                    return True
        if self._by_solver(goal, region) or self._by_boxes(goal, region):
            return True
        if not depth:
            return False
        if (reduced := self._reduced(goal, region)) and self.prove(*reduced, depth - 1):
            return True
        return isinstance(goal, Relation) and self._by_slope(goal, region)

    def _reduced(self, goal: Condition, region: Region) -> tuple[Condition, Region] | None:
        """Another goal that would do."""
        if isinstance(goal, AnyOf) and goal.args:  # As in implies(A, B): assume A.
            return goal.args[-1], region.given(*(part.negated() for part in goal.args[:-1]))
        sides = (goal.left, goal.right) if isinstance(goal, Relation) else ()
        if not any(isinstance(side, sy.exp) for side in sides):
            return None
        powers = [side.as_base_exp() for side in sides]
        logs = (exponent * sy.log(base) for base, exponent in powers)
        is_positive = all(self.sign(base, region) == 1 for base, _ in powers)
        return (Relation(goal.op, *logs), region) if is_positive else None

    def _at_a_glance(self, goal: Condition, region: Region) -> bool:
        box = region.box(goal.free_symbols)
        with working_precision(LADDER[0]):
            if certainly(goal, lambda relation: is_rational(relation) and plainly(relation, box)):
                self._note_constants(*region.conditions)
                return self._by(ALGEBRA)
            return plainly(goal, box) and self._by(BOXES)

    def _by_algebra(self, goal: Condition, region: Region) -> bool:
        if not (isinstance(goal, Relation) and 0 in goal.signs):
            return False
        return is_zero(goal.gap, partial(self.sign, region=region)) and self._by(ALGEBRA)

    def _by_solver(self, goal: Condition, region: Region) -> bool:
        answer = _solved(region.given(goal.negated()))
        if answer == "none":
            self._note_constants(goal, *region.conditions)
        if not isinstance(answer, str):
            self.suspect(answer)
        return answer == "none" and self._by(SOLVER)

    def _by_boxes(self, goal: Condition, region: Region) -> bool:
        """First in the goal's own names, and then in all that the hypotheses tie to them."""
        own = frozenset(goal.free_symbols)
        if isinstance(goal, Relation) and goal.op == "==":
            return False
        for symbols in dict.fromkeys((own, own | region.symbols)):
            if not 0 < len(symbols) <= _MOST_DIMENSIONS:
                continue
            within = (c for c in region.conditions if c.free_symbols <= symbols)
            part = region.keeping(map(_finite, within))
            outcome: Point | bool = False
            with at_most(_BOX_STEPS * (2 if len(symbols) == 1 else 1), traced=False):
                outcome = cover(goal, part, region.box(symbols))
            if isinstance(outcome, bool):
                return outcome and self._by(BOXES)
            self.suspect(outcome)
        return False

    def _by_slope(self, goal: Relation, region: Region) -> bool:
        """The gap is 0 where x is at some anchor, and does not fall as x moves away from it."""
        if 0 not in goal.signs:
            return False
        rising, falling = ("==", "==") if goal.op == "==" else ("<=", ">=")
        t = sy.Dummy(real=True)
        for x, anchor in _anchors(goal):
            with suppress(*SYMPY_FAILURES), at_most(_SLOPE_STEPS):
                f, there = (substitute(goal.gap, {x: place}) for place in (t, anchor))
                if there.has(*_NOT_FINITE) or not is_zero(there, partial(self.sign, region=region)):
                    continue
                sides = ((rising, anchor, x), (falling, x, anchor))
                cases = ((op, a, b, region.given(Relation("<=", a, b))) for op, a, b in sides)
                if self.prove(AllOf(*domain(anchor)), region, 0) and all(
                    self.is_empty(case) or self._along(op, f, (t, a, b), case, [], 0)
                    for op, a, b, case in cases
                ):
                    return True
        return False

    def _sign(self, expr: sy.Expr, region: Region) -> int | None:
        """The one sign that an expression has throughout the region, if that can be shown."""
        if not (expr.is_positive or expr.is_negative) or expr.is_Add:
            self._note_constants(expr, *region.around(expr.free_symbols).conditions)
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
            if sign in signs and _solved(near.given(Relation(otherwise, expr))) == "none":
                return sign
        return None

    def _resolved(self, goal: Condition, region: Region) -> Condition:
        """Put a closed form for each term, or else an unknown if the term is surely finite."""
        if goal.has(Opaque):  # It has neither, so the work on the others would be wasted.
            raise NoGermError
        values = {}
        compared = [r for r in goal.relations() if not {r.left, r.right} & {sy.oo, -sy.oo}]
        for term in terms_in(goal):
            value = self._closed_form(term, region, any(r.has(term) for r in compared))
            values[term] = sy.Dummy(real=True) if value is None else value
            is_found = isinstance(term, Integral) and value is not None and not value.is_infinite
            self._by(PRIMITIVE if is_found else LEADING)
        return goal.at(values)

    def _value_of_term(self, term: Term, region: Region, wanted: bool) -> sy.Expr | None:
        rules = Asymptotics(partial(self.sign, region=region))
        if terms_in(sy.Tuple(*term.args)):
            raise NoGermError
        if isinstance(term, Limit):
            return exact_limit(term, rules)
        if isinstance(term, Sum) and self._converges(term, region, rules):
            return None
        if not isinstance(term, Integral):
            raise NoGermError
        f, bound, needs, *ends = term.args
        if not (direction := 0 if ends[0] == ends[1] else rules.sign(ends[1] - ends[0])):
            return sy.S.Zero
        (lo, hi), x = ends[::direction], sy.Dummy(real=True)
        between = region.given(Relation("<", lo, x), Relation("<", x, hi))
        inside = partial(self.prove, region=between, depth=0)
        if not inside(substitute(needs, {bound: x})):
            raise NoGermError
        value = closed_integral(substitute(f, {bound: x}), x, [lo, hi], rules, inside, wanted)
        return value if value is None else direction * value

    def _converges(self, series: Sum, region: Region, rules: Asymptotics) -> bool:
        """Absolutely. The leading term's size is monotone far out, so the integral test applies."""
        f, bound, needs, lo, hi = series.args
        if not (lo.is_Integer and hi == sy.oo):
            return False
        j = sy.Dummy(real=True)
        indices = Region(region.given(Relation(">=", j, lo)).conditions, region.integers | {j})
        is_defined = self.prove(at_integers(substitute(needs, {bound: j}), [j]), indices, 0)
        return is_defined and rules.converges(substitute(f, {bound: Y}))


def _anchors(goal: Relation) -> Iterator[tuple[sy.Symbol, sy.Expr]]:
    """Where the sides of a sharp inequality tend to meet."""
    symbols = sorted(goal.free_symbols, key=str)
    for x in symbols:
        others = [y for y in symbols if y != x]
        logs = [log for log in goal.atoms(sy.log) if not log.has(x)]
        yield from ((x, place) for place in (sy.S.Zero, sy.S.One, *others, *logs))


def _solved(region: Region) -> Point | str:
    from ...enclosures.solver import solve

    # An integer above 6 is at least 7, which z3's solver for the reals would not know.
    for n, span in region.box(region.integers & region.symbols).items():
        region = region.given(*map(Relation, (">=", "<="), (n, n), span.ends()))
    return solve(map(_finite, region.conditions), region.integers)


def _eliminated(goal: Condition, region: Region) -> tuple[Condition, Region]:
    """Solve the hypotheses that are linear equations, and substitute."""
    for relation, x, c, rest in region.linear():
        if relation.op == "==" and (x not in region.integers or (rest / c).is_Integer):
            value = {x: -rest / c}
            others = region.keeping(other for other in region.conditions if other != relation)
            return _eliminated(goal.at(value), others.at(value))
    return goal, region


def _finite(condition: Condition) -> Condition:
    """Settle the comparisons with infinity, since a closed form is finite."""
    if not isinstance(condition, Relation):
        return condition.mapped(_finite)
    if not condition.has(*_NOT_FINITE):
        return condition
    sides = (condition.left, condition.right)
    if any(side.has(*_NOT_FINITE) and side not in (sy.oo, -sy.oo) for side in sides):
        raise UndefinedError("infinity inside a formula")
    return Relation(condition.op, *(sy.sign(side) if side.is_infinite else 0 for side in sides))
