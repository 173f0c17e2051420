"""Statements: the grammar of formulas, with relations, calculus and a claim's own names."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import islice, pairwise

import sympy as sy
from sympy.core.symbol import Str

from ..formulas.arbitrary import Arbitrary
from ..formulas.build import FormulaBuilder, suggestion
from ..formulas.conditions import (
    AllOf,
    AnyOf,
    Cases,
    Condition,
    Dominated,
    Monotone,
    Relation,
    condition_of,
)
from ..formulas.constants import strict_sign
from ..formulas.domains import derivative, domain, kinks, power_domain
from ..formulas.functions import power, substitute
from ..formulas.syntax import Node, parse
from ..formulas.terms import Integral, Limit, Slope, Sum, Supremum, Term, Vocabulary, terms_in
from .lets import MONOTONE, MOST_PARTS, Lets, typed_name
from .orders import ORDERS, Size, dominated, has_order, loses_a_sign

_MOST_DERIVATIVES = 12
_SHARES = (sy.Rational(1, 11), sy.Rational(10, 11))
_MOST_WRITTEN_OUT = 12  # Terms of a sum.
_SIDES = {"left": "<", "right": ">"}
# The numbers of arguments of the forms that have a method of their own.
_FORMS = {
    **dict.fromkeys(("integral", "sum", "sup", "inf"), (4,)),
    **dict.fromkeys(ORDERS, (1,)),
    **dict.fromkeys((*MONOTONE, "implies", "iff"), (2,)),
    "limit": (3, 4),
    "diff": (4,),
    "cases": (3, 5, 7, 9),
}


@dataclass
class Scope:
    """What the names of one claim mean. `ranges` are its hypotheses, which give a limit its side.

    `needs` gathers, as the text is read, the conditions under which it is defined. `built` keeps
    what each part of the tree became, by the part's id, so that the two can be compared.
    `unknowns` are functions. `constants` are the numbers named by let.
    `sizes` has an unknown for each O(g) and o(g).
    """

    integers: set[str]
    lets: Lets = field(default_factory=Lets)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    unknowns: set[str] = field(default_factory=set)
    ranges: list[Condition] = field(default_factory=list)
    needs: list[Condition] = field(default_factory=list)
    constants: dict[str, sy.Expr] = field(default_factory=dict)
    sizes: dict[sy.Expr, Size] = field(default_factory=dict)
    typed: dict[Relation, Node] = field(default_factory=dict)
    built: dict[int, tuple[Node, sy.Basic]] = field(default_factory=dict)

    def lookup(self, name: str) -> sy.Expr:
        """A name's `let` value, or else its symbol."""
        if name not in self.lets.definitions:
            return symbol(name)
        return StatementBuilder(self).term(self.lets.expanded(parse(name)))

    @contextmanager
    def gathering(self) -> Iterator[list[Condition]]:
        """Keep apart the needs of what is read inside."""
        outer, self.needs = self.needs, []
        try:
            yield self.needs
        finally:
            self.needs = outer


@lru_cache(maxsize=4096)
def _plainly_fails(need: Condition, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> bool:
    def sign(relation: Relation) -> int | None:
        return None if relation.free_symbols or relation.has(Term) else strict_sign(relation.gap)

    return any(need.at({x: lo + (hi - lo) * share}).decided(sign) is False for share in _SHARES)


@cache
def _template(
    function: Callable[..., sy.Expr], count: int
) -> tuple[list[sy.Symbol], sy.Expr, list[Condition]]:
    """Unknowns, the function of them, and what that needs."""
    unknowns = [sy.Dummy(real=True) for _ in range(count)]
    template = function(*unknowns)
    return unknowns, template, domain(template)


def symbol(name: str) -> sy.Symbol:
    return sy.Symbol(name, real=True)


class StatementBuilder(FormulaBuilder):
    """For a tree whose `let` names are written out. A `bound` name hides a word of the prior."""

    needs_signed_constants = False

    def __init__(self, scope: Scope, bound: frozenset[str] = frozenset()) -> None:
        super().__init__(symbol)
        self.scope, self.bound = scope, bound

    def anything(self, node: Node) -> sy.Basic:
        """A term or a condition."""
        built = self.logical(node)
        self.scope.built[id(node)] = node, built
        return built

    def logical(self, node: Node) -> sy.Basic:
        if node.kind == "relation" and ("~" in node.text or any(map(has_order, node.children))):
            return self.order_relation(node)
        if node.kind == "relation":
            pairs = pairwise(map(self.term, node.children))
            chain = [Relation(op, *pair) for op, pair in zip(node.text.split(), pairs, strict=True)]
            for relation, sides in zip(chain, pairwise(node.children), strict=True):
                link = replace(node, text=relation.op, children=sides)
                self.scope.typed.setdefault(relation, link)
            return chain[0] if len(chain) == 1 else AllOf(*chain)
        if node.kind == "and":
            return AllOf(*map(self.statement, node.children))
        if node.kind == "or":
            return self.alternatives(node.children)
        if node.kind == "not":
            return self.condition(node.children[0]).negated()
        return super().term(node)

    def order_relation(self, node: Node) -> Condition:
        if any(map(has_order, node.children[:-1])):
            raise node.fault("O and o may stand only on the right of the last relation,")
        with self.scope.gathering() as needs:
            sides = [*map(self.term, node.children)]
        unknowns = [e for e in self.scope.sizes if sides[-1].has(e)]
        if any(loses_a_sign(sides[-1], unknown, AllOf(*needs)) for unknown in unknowns):
            raise node.fault("O and o cannot stand in a log or a root that cancels,")
        self.scope.needs += (need for need in needs if not need.has(*self.scope.sizes))
        links: list[Condition] = []
        for op, (left, right) in zip(node.text.split(), pairwise(sides), strict=True):
            if right.has(*unknowns) and op in ("~", "!="):
                raise node.fault(f"O and o cannot follow {op}")
            if right.has(*unknowns):
                link, more = dominated(op, left, right, self.scope.sizes)
                self.scope.needs += more
                links.append(link)
            else:
                links.append(
                    Dominated(left, right, 0, right, 0) if op == "~" else Relation(op, left, right)
                )
        return AllOf(*links)

    def form_order(self, node: Node) -> sy.Expr:
        if self.bound or has_order(node.children[0]):
            raise node.fault(f"{node.text} cannot stand inside another O, an integral or the like,")
        unknown = sy.Dummy(node.text, real=True)
        self.scope.sizes[unknown] = Size(node.text == "o", self.term(node.children[0]))
        return unknown

    def term(self, node: Node) -> sy.Expr:
        built = self.anything(node)
        if isinstance(built, Condition):
            raise node.fault("expected a number or a formula, not a condition,")
        return built

    def statement(self, node: Node) -> Condition:
        built = self.anything(node)
        if not isinstance(built, Condition):
            raise node.fault("expected a relation, such as x <= y,")
        return built

    def condition(self, node: Node) -> Condition:
        built = self.statement(node)
        if built.has(Monotone):
            raise node.fault("monotonicity can only be claimed, alone or joined by and,")
        if built.has(Dominated):
            raise node.fault("an order can only be claimed, alone or joined by and,")
        return built

    def alternatives(self, nodes: Sequence[Node]) -> Condition:
        """As in x == 0 or 1/x > 1: a part need not be defined where a plainer one holds."""
        parts = []
        for node in nodes:
            with self.scope.gathering() as needs:
                parts.append((self.condition(node), needs))
        earlier: list[Condition] = []
        for part, needs in sorted(parts, key=lambda pair: len(pair[1])):
            self.scope.needs += [AnyOf(*earlier, need) if earlier else need for need in needs]
            earlier.append(part)
        return AnyOf(*earlier)

    def build_sum(self, node: Node) -> sy.Expr:
        parts = [self.term(child) for child in node.children]
        if len(large := [part for part in parts if terms_in(part)]) > 1:  # No oo - oo.
            below = AllOf(*(Relation("<", part, sy.oo) for part in large))
            above = AllOf(*(Relation(">", part, -sy.oo) for part in large))
            self.unless_finite(large, below, above)
        return sy.Add(*parts)

    def build_product(self, node: Node) -> sy.Expr:
        parts = [self.term(child) for child in node.children]
        if sum(not (part.is_Rational and part != 0) for part in parts) > 1:  # No 0 oo.
            self.unless_finite(parts, AllOf(*(Relation("!=", part) for part in parts)))
        return sy.Mul(*parts)

    def unless_finite(self, parts: Sequence[sy.Expr], *alternatives: Condition) -> None:
        """SymPy cancels terms as it would numbers, also once a name in them has got a value."""
        if terms := [term for term in terms_in(sy.Tuple(*parts)) if term.may_be_infinite]:
            holders = [part for part in parts if part.has(*terms)]  # As min(1, oo) is finite.
            ways = (AllOf(*map(finite, terms)), *alternatives, AllOf(*map(finite, holders)))
            self.scope.needs.append(AnyOf(*dict.fromkeys(ways)))

    def build_invert(self, node: Node) -> sy.Expr:
        divisor = self.term(node.children[0])
        self.scope.needs.append(Relation("!=", divisor))
        return power(divisor, -sy.S.One)

    def build_power(self, node: Node) -> sy.Expr:
        base, exponent = map(self.term, node.children)
        self.scope.needs.append(power_domain(base, exponent))
        if not (exponent.is_Rational and exponent != 0):  # No oo^0 or 1^oo.
            determinate = AllOf(Relation("!=", exponent), Relation("!=", base, 1))
            self.unless_finite((base, exponent), determinate)
        return self.power(node, base, exponent)

    def build_let(self, node: Node) -> sy.Basic:
        built = self.anything(node.children[0])
        if isinstance(built, sy.Rational) and node.text.isidentifier():
            self.scope.constants[node.text] = built
        return built

    def build_name(self, node: Node) -> sy.Basic:
        if node.text in self.scope.unknowns:
            raise node.fault(f"{node.text} is a function, so it needs an argument,")
        word = None if node.text in self.bound else self.scope.vocabulary.words.get(node.text)
        return self.word(node) if word and 0 in word.counts else super().build_name(node)

    def build_call(self, node: Node) -> sy.Basic:
        name, scope = node.text, self.scope
        if name in _FORMS:
            node.require_count(_FORMS[name])
            shared = {**dict.fromkeys(MONOTONE, "monotone"), **dict.fromkeys(ORDERS, "order")}
            return getattr(self, f"form_{shared.get(name, name)}")(node)
        if name in scope.vocabulary.words and (name == "h" or name not in scope.unknowns):
            return self.word(node)
        if name in scope.unknowns:
            node.require_count([1])
            return Arbitrary.of(name, self.term(node.children[0]))
        if name not in self.functions:
            hint = suggestion(name, [*self.functions, *_FORMS, *scope.vocabulary.words])
            hint = hint or f" (a product is {name}*(...))"
            hint += "" if scope.vocabulary.parameters else "; a prior's quantities need a prior"
            raise node.fault(f"unknown function {name}{hint},")
        return self.apply(node, *self.functions[name])

    def apply(self, node: Node, function: Callable[..., sy.Expr], counts: range) -> sy.Expr:
        """Apply a function to unknowns first, so that nothing cancels before its needs are seen."""
        node.require_count(counts)
        unknowns, template, needs = _template(function, len(node.children))
        values = dict(zip(unknowns, map(self.term, node.children), strict=True))
        if len(values) > 1 and not isinstance(template, sy.Min | sy.Max):  # Its parts may cancel.
            self.unless_finite([*values.values()])
        self.scope.needs += [substitute(need, values) for need in needs]
        return substitute(template, values)

    def word(self, node: Node) -> sy.Basic:
        word = self.scope.vocabulary.words[node.text]
        node.require_count(word.counts)
        arguments = [self.term(child) for child in node.children]
        self.scope.needs += map(condition_of, word.domain(*arguments))
        built = word.build(*arguments)
        if not word.states_needs:
            self.scope.needs += [*domain(built), *map(exists, terms_in(built))]
        return built if isinstance(built, sy.Expr) else condition_of(built)

    def require_short(self, node: Node, built: sy.Basic) -> None:
        """A formula can double in length with each derivative, and grow faster with each sum."""
        if next(islice(sy.preorder_traversal(built), MOST_PARTS, None), None) is not None:
            raise node.fault(f"{node.text} expands to too long a formula")

    def body(self, node: Node) -> tuple[sy.Expr, sy.Symbol, list[Condition]]:
        """The f and x of a call such as integral(f, x, ...), and what f needs of x."""
        formula, variable = node.children[:2]
        name, x, vocabulary = variable.text, symbol(variable.text), self.scope.vocabulary
        if name != typed_name(name) and typed_name(name) in vocabulary.parameters:
            raise variable.fault(f"an argument holds {typed_name(name)} too; rename one of them,")
        with self.scope.gathering() as needs:
            f = StatementBuilder(self.scope, self.bound | {name}).term(formula)
        is_word = name in vocabulary.words and vocabulary.words[name].counts == range(1)
        is_idle = (is_word or name in vocabulary.fixed) and not f.has(x)
        varies = node.text not in ("integral", "sum")
        if (is_idle and varies) or (is_word and node.text in MONOTONE):
            raise variable.fault(f"{name} has a value in this prior; leave it free to vary it,")
        self.scope.needs += [need for need in needs if x not in need.free_symbols]
        return f, x, list(dict.fromkeys(need for need in needs if x in need.free_symbols))

    def recorded(self, term: sy.Expr) -> sy.Expr:
        self.scope.needs += map(exists, terms_in(term))
        return term

    def form_integral(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        lo, hi = map(self.term, node.children[2:])
        # The faster term keeps no needs, so it is not for an integrand that plainly lacks a value.
        faster = self.scope.vocabulary.integral(f, x, lo, hi)
        if faster is None or any(_plainly_fails(need, x, lo, hi) for need in needs):
            return self.recorded(Integral.over(f, x, AllOf(*needs), lo, hi))
        return self.recorded(faster)

    def form_sum(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        lo, hi = map(self.term, node.children[2:])
        is_short = lo.is_Integer and hi.is_Integer and 0 <= hi - lo < _MOST_WRITTEN_OUT
        indices = [{x: sy.Integer(j)} for j in range(lo, hi + 1)] if is_short else []
        parts = [substitute(f, index) for index in indices]
        if not is_short or terms_in(f) or any(part.has(sy.zoo, sy.nan, sy.I) for part in parts):
            return self.recorded(Sum.over(f, x, AllOf(*needs), lo, hi))
        self.scope.needs += [need.at(index) for index in indices for need in needs]
        self.require_short(node, total := sy.Add(*parts))
        return total

    def form_sup(self, node: Node, way: int = 1) -> sy.Expr:
        f, x, needs = self.body(node)
        if typed_name(x.name) in self.scope.integers:
            raise node.fault(f"{node.text} is over all real values, but {x} is an integer,")
        lo, hi = map(self.term, node.children[2:])
        self.scope.needs.append(Relation("<=", lo, hi))
        return way * self.recorded(Supremum.over(way * f, x, AllOf(*needs), lo, hi))

    def form_inf(self, node: Node) -> sy.Expr:
        return self.form_sup(node, -1)

    def form_limit(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        place = self.term(node.children[2])
        if x in place.free_symbols:
            raise node.children[2].fault(f"a limit's point cannot depend on {x}")
        typed = symbol(typed_name(x.name))
        ranges = [c for c in self.scope.ranges if typed in c.free_symbols]
        if place.is_infinite or node.children[3:]:  # The side is known without the costly ones.
            ranges = [condition for condition in ranges if not condition.has(Term)]
        inside = [condition.at({typed: x}) for condition in ranges]
        for side in node.children[3:]:
            if side.kind != "name" or side.text not in _SIDES:
                raise side.fault("a limit's side is left or right")
            inside.append(Relation(_SIDES[side.text], x, place))
        whole = int(typed.name in self.scope.integers)
        return self.recorded(Limit.over(f, x, AllOf(*inside, *needs), place, sy.Integer(whole)))

    def form_diff(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        order = self.term(node.children[2])
        if not (order.is_Integer and 1 <= order <= _MOST_DERIVATIVES):
            raise node.fault(f"a derivative's order is from 1 to {_MOST_DERIVATIVES}")
        needs += (finite(term) for term in terms_in(f) if term.may_be_infinite)
        for _ in range(int(order)):
            if any(x in term.free_symbols for term in terms_in(f)):
                f = Slope.over(f, x, AllOf(), x)
                needs.append(exists(f))
            else:
                needs += [Relation("!=", kink) for kink in kinks(f, x)]
                f = derivative(f, x)
                self.require_short(node, f)
                needs += domain(f)
        place = {x: self.term(node.children[3])}
        self.scope.needs += [substitute(need, place) for need in needs]
        return substitute(f, place)

    def form_cases(self, node: Node) -> sy.Expr:
        """cases(condition, value, ..., otherwise). A value's needs count only in its own case."""
        *tests, last = node.children
        pieces = []
        earlier: list[Condition] = []
        for test, value in [*zip(tests[::2], tests[1::2], strict=True), (None, last)]:
            where = self.condition(test) if test else AllOf()
            if test and where.has(Term):
                raise test.fault("a case's condition must be in closed form")
            with self.scope.gathering() as needs:
                pieces.append((where, self.term(value)))
            self.scope.needs.append(AnyOf(*earlier, where.negated(), AllOf(*needs)))
            earlier.append(where)
        result = pieces.pop()[1]
        for where, term in reversed(pieces):
            result = Cases(where, term, result)
        return result

    def form_implies(self, node: Node) -> Condition:
        premise = self.condition(node.children[0])
        with self.scope.gathering() as needs:
            conclusion = self.condition(node.children[1])
        self.scope.needs += [AnyOf(premise.negated(), need) for need in needs]
        return AnyOf(premise.negated(), conclusion)

    def form_iff(self, node: Node) -> Condition:
        first, second = map(self.condition, node.children)
        return AllOf(AnyOf(first.negated(), second), AnyOf(second.negated(), first))

    def form_monotone(self, node: Node) -> Condition:
        f, x, needs = self.body(node)
        self.scope.needs += needs
        return Monotone(Str(node.text), f, x)


def finite(term: sy.Expr) -> Condition:
    return AllOf(Relation("<", term, sy.oo), Relation(">", term, -sy.oo))


def exists(term: Term) -> Relation:
    """True wherever the term has a value, finite or not. It survives if the term cancels."""
    return Relation("<=", term, sy.oo)
