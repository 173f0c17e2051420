"""Hold a verdict against the claim as it was typed, read by the literal evaluator.

Balls cannot confirm a tie, such as (x - pi)^2 = 0 at pi. So besides its truth value, each side and
each integrand is compared with the form that was built from it.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sy
from flint import arb, fmpq

from ...theory.claims.display import written
from ...theory.claims.lets import BINDERS
from ...theory.claims.orders import EVENTUALLY
from ...theory.claims.problem import Goal, Problem
from ...theory.errors import InputError, PrecisionError, UndefinedError
from ...theory.formulas.conditions import Condition, Monotone, is_rational
from ...theory.formulas.evidence import Evidence, Number
from ...theory.formulas.functions import substitute
from ...theory.formulas.literal import Literal, Names, compared
from ...theory.formulas.reals import INFINITY, NAN, Real
from ...theory.formulas.records import BY_NAME
from ...theory.formulas.symbols import names_of
from ...theory.formulas.syntax import Node
from ...theory.formulas.terms import Term
from ...theory.precision import bits_for, working_precision
from ..arithmetic.closed_forms import LADDER, Point, ball_at
from .evaluation.truth import TERM_BITS, truth
from .evaluation.values import value_of
from .task import primed

# Of a bound variable. No kink is likely to lie at one.
_TRIED = [fmpq(n, 1009) for n in (-7321, -1693, -311, 53, 379, 821, 1721, 3301, 11003, 130003)]
_TRIED_INDICES = [fmpq(n) for n in (-3, -2, -1, 0, 1, 2, 3, 4, 7, 20)]
_BRANCHING = ("abs", "Abs", "min", "Min", "max", "Max", "sign", "floor", "ceil", "cases")


@dataclass(frozen=True)
class Examiner:
    """`others` has values for the names that occur only in unrelated hypotheses.

    Each method returns how the typed claim disagrees with the verdict, or nothing.
    """

    problem: Problem
    goal: Goal
    others: Point

    def against_failure(self, point: Point) -> str:
        at = _AtPoint(self.problem, {**self.others, **point}, deep=True)
        for bits in LADDER[:3]:
            with working_precision(bits):
                try:
                    is_allowed = at.is_allowed()
                    holds = is_allowed is not False and at.literal().truth(self.goal.tree)
                except UndefinedError:
                    return "the statement has no value there"
                if is_allowed is False:
                    return "a hypothesis fails there"
                if holds or holds is False:
                    return "the statement holds there" if holds else at.difference(self.goal.tree)
        with working_precision(LADDER[0]):
            return at.difference(self.goal.tree)

    def against_truth(self, point: Point) -> str:
        """The point need not meet the hypotheses."""
        at = _AtPoint(self.problem, {**self.others, **point}, deep=False)
        with working_precision(2 * LADDER[0]):
            try:
                if at.is_allowed() and at.literal().truth(self.goal.tree) is False:
                    return "the statement fails there"
            except UndefinedError:
                return "the statement has no value there"
        return ""

    def against_forms(self, point: Point) -> str:
        at = _AtPoint(self.problem, {**self.others, **point}, deep=False)
        trees = [self.goal.tree, *(hypothesis.tree for hypothesis in self.problem.hypotheses)]
        with working_precision(2 * LADDER[0]):
            return next(filter(None, map(at.difference, trees)), "")

    def against_value(self, point: Point, number: Number, digits: int) -> str:
        """For a goal whose tree is a term."""
        at, tree = _AtPoint(self.problem, point, deep=False), self.goal.tree
        with working_precision(2 * LADDER[0] + bits_for(digits)):
            try:
                typed = arb(at.literal().value(tree))
            except UndefinedError:
                return "the formula has no value"
            ours = arb(_real(number.value)) if number.is_infinite else number.ball
            if typed.is_finite() and not ours.is_nan() and not typed.overlaps(ours):
                return f"{written(tree)} has another value"
        with working_precision(LADDER[0]):
            return at.difference(Node("relation", 0, "", (tree,)))

    def undefined_part(self, point: Point) -> str:
        """Why the typed term has no value, if the literal evaluator can say."""
        with working_precision(LADDER[0]):
            try:
                _AtPoint(self.problem, point, deep=False).literal().value(self.goal.tree)
            except UndefinedError as error:
                return str(error)
        return ""

    @property
    def is_plain_relation(self) -> bool:
        """Whether it asserts each of its equations and inequalities outright."""

        def is_plain(node: Node) -> bool:
            if node.kind in ("and", "let"):
                return all(map(is_plain, node.children))
            return node.kind == "relation" and "!=" not in node.text

        return is_plain(self.goal.tree)

    @property
    def most_evidence(self) -> Evidence:
        """A branch is chosen by an enclosure, and a limit may need the sign of any constant."""
        trees = [self.goal.tree, *(hypothesis.tree for hypothesis in self.problem.hypotheses)]
        for call in (node for tree in trees for node in tree.walk() if node.kind == "call"):
            parts = (self.problem.form_of(part) for child in call.children for part in child.walk())
            irrational = (p for p in parts if isinstance(p, sy.Expr) and not is_rational(p))
            if call.text in (*BINDERS, EVENTUALLY):
                irrational = (p for p in irrational if not (p.free_symbols or p.has(Term)))
            if call.text in (*_BRANCHING, *BINDERS, EVENTUALLY) and any(True for _ in irrational):
                return Evidence.ENCLOSED
        return Evidence.EXACT


@dataclass(frozen=True)
class _AtPoint:
    """Integrals, limits and a prior's words have no literal reading, so the checker gives those."""

    problem: Problem
    point: Point
    deep: bool

    def literal(self) -> Literal:
        return Literal({x.name: _real(value) for x, value in self.point.items()}, self._supplied)

    def is_allowed(self) -> bool | None:
        """A hypothesis that is undefined does not hold. Both points of a pair must meet them."""
        answers: set[bool | None] = set()
        for at in (self, *(self._later(x) for x in self.point if primed(x) in self.point)):
            try:
                answers |= {at.literal().truth(h.tree) for h in self.problem.hypotheses}
            except UndefinedError:
                return False
        return False if False in answers else None if None in answers else True

    def difference(self, tree: Node) -> str:
        for part, names in self._parts(tree, self.literal().names):
            built = self.problem.form_of(part)
            if not isinstance(built, sy.Expr):
                continue
            literal, typed, ours = Literal(names, self._supplied), NAN, NAN
            with suppress(UndefinedError):
                if not built.has(Term, sy.oo, -sy.oo):
                    typed, ours = arb(literal.value(part)), _at(built, names)
                elif _is_integral(part) and len(names) == len(self.point):
                    typed = literal.riemann_sum(*part.children)
                    ours = arb(self._supplied(part, names)) if typed.is_finite() else NAN
            if typed.is_finite() and not ours.is_nan() and not typed.overlaps(ours):
                return f"{written(part)} has another value"
        return ""

    def _parts(self, node: Node, names: Names) -> Iterator[tuple[Node, Names]]:
        """Integrals, the sides of relations, and the arguments of all but plain functions."""
        is_call = node.kind == "call" and node.text not in BY_NAME
        for index, child in enumerate(node.children):
            settings = [names]
            if is_call and node.text in (*BINDERS[:-1], EVENTUALLY) and index == 0:
                bound = [n.text for n in node.children[1 : None if node.text == EVENTUALLY else 2]]
                is_whole = node.text == "sum" or self.problem.scope.integers.intersection(bound)
                tried = _TRIED_INDICES if is_whole else _TRIED
                places = range(0, len(tried), 4 if len(names) > len(self.point) else 1)
                settings = [
                    {**names, **{n: tried[k - i] for i, n in enumerate(bound)}} for k in places
                ]
            for setting in settings:
                if is_call or node.kind == "relation" or _is_integral(child):
                    yield child, setting
                yield from self._parts(child, setting)

    def _later(self, x: sy.Symbol) -> "_AtPoint":
        return replace(self, point={**self.point, x: self.point[primed(x)]})

    def _supplied(self, node: Node, names: Names) -> Real:
        built = self.problem.form_of(node)
        if isinstance(built, Monotone):
            return self._monotone(node, built)
        if built is None or not {x.name for x in built.free_symbols} <= names.keys():
            return NAN
        if isinstance(built, sy.Expr) and not built.has(Term):
            return _at(built, names)
        if len(names) > len(self.point) or not self._is_own(built, names):
            return NAN  # It is inside a sum or a derivative, which will be asked for as a whole.
        with suppress(InputError, PrecisionError):
            if isinstance(built, Condition):
                found = truth(built, self.point, deep=self.deep)
                is_firm = found.value is not None and found.evidence >= Evidence.CONFIRMED
                return fmpq(bool(found.value)) if is_firm else NAN
            number = value_of(substitute(built, self.point), TERM_BITS[self.deep])
            if number.evidence >= Evidence.CONFIRMED:
                return _real(number.value) if number.is_exact else number.ball
        return NAN

    def _is_own(self, built: sy.Basic, names: Names) -> bool:
        """Whether its names have the values of the point itself."""
        pairs = ((names[x.name], _real(self.point[x])) for x in built.free_symbols)
        return all(arb(a).mid() == arb(b).mid() for a, b in pairs)

    def _monotone(self, node: Node, built: Monotone) -> Real:
        x = built.args[2]
        if primed(x) not in self.point:
            return NAN
        first, second = self, self._later(x)
        if compared("<", (_real(first.point[x]), _real(second.point[x]))) is False:
            return fmpq(1)
        f = node.children[0]
        holds = compared(built.op, (first.literal().value(f), second.literal().value(f)))
        return NAN if holds is None else fmpq(holds)


def _is_integral(node: Node) -> bool:
    return node.kind == "call" and node.text == "integral"


def _real(value: sy.Expr) -> Real:
    if value.is_Rational:
        return fmpq(int(value.p), int(value.q))
    if value in (sy.oo, -sy.oo):
        return INFINITY if value == sy.oo else -INFINITY
    return value_of(value, LADDER[1]).ball


def _at(expr: sy.Expr, names: Mapping[str, Real]) -> arb:
    symbols = sorted(names_of(expr), key=str)
    return ball_at(expr, {x: arb(names.get(x.name, NAN)) for x in symbols})
