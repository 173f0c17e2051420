"""Statements: the grammar of formulas, with relations, calculus and a claim's own names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice, pairwise

import sympy as sy
from sympy.core.symbol import Str

from ..errors import InputError
from ..formulas.build import FormulaBuilder, suggestion
from ..formulas.functions import FUNCTIONS, gamma, substitute
from ..formulas.syntax import Node, parse
from .conditions import AllOf, AnyOf, Condition, Monotone, Relation, as_sympy, condition_of
from .domains import derivative, domain, floor, hyp1f1, kinks, power_domain
from .terms import Integral, Limit, Slope, Sum, Term, Vocabulary, terms_in

MONOTONE = ("increasing", "decreasing", "strictly_increasing", "strictly_decreasing")
_MOST_DERIVATIVES = 12
_MOST_EXPANSIONS = 2_000
_MOST_LET_DEPTH = 24
_MOST_PARTS = 20_000
_SIDES = {"left": "<", "right": ">"}
_FUNCTIONS = FUNCTIONS | {
    "sign": (sy.sign, range(1, 2)),
    "factorial": (lambda n: gamma(n + 1), range(1, 2)),
    "binomial": (lambda n, k: gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1), range(2, 3)),
    "digamma": (lambda z: sy.polygamma(0, z, evaluate=False), range(1, 2)),
    "hyp1f1": (hyp1f1, range(3, 4)),
}
# The numbers of arguments of the forms that have a method of their own.
_FORMS = {
    **dict.fromkeys(("integral", "sum"), (4,)),
    **dict.fromkeys((*MONOTONE, "implies", "iff"), (2,)),
    **dict.fromkeys(("floor", "ceil"), (1,)),
    "limit": (3, 4),
    "diff": (2, 3),
    "cases": (3, 5, 7, 9),
}


# A let function's arguments. Their needs count where they are used, which may be in an integral.
Arguments = Mapping[str, tuple[sy.Expr, Sequence[Condition]]]


@dataclass
class Scope:
    """What the names of one claim mean. `ranges` are its hypotheses, which give a limit its side.

    `needs` gathers, as the text is read, the conditions under which it is defined.
    """

    integers: set[str]
    lets: dict[str, tuple[tuple[str, ...], str]] = field(default_factory=dict)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    ranges: list[Condition] = field(default_factory=list)
    needs: list[Condition] = field(default_factory=list)
    expanding: list[str] = field(default_factory=list)
    constants: dict[str, sy.Expr] = field(default_factory=dict)
    typed: dict[Relation, Node] = field(default_factory=dict)
    expansions: int = 0

    def define(self, head: str, body: str) -> None:
        node = parse(head)
        if node.kind not in ("name", "call") or any(c.kind != "name" for c in node.children):
            raise InputError("the left side must be a name, or a function such as f(x)")
        if node.text in ("pi", "oo"):
            raise InputError(f"{node.text} cannot be redefined")
        parse(body)
        self.lets[node.text] = tuple(child.text for child in node.children), body

    def lookup(self, name: str) -> sy.Expr:
        """A name's `let` value, or else its symbol."""
        return StatementBuilder(name, self).term(parse(name)) if name in self.lets else symbol(name)

    @contextmanager
    def gathering(self) -> Iterator[list[Condition]]:
        """Keep apart the needs of what is read inside."""
        outer, self.needs = self.needs, []
        try:
            yield self.needs
        finally:
            self.needs = outer


def symbol(name: str) -> sy.Symbol:
    return sy.Symbol(name, real=True)


class StatementBuilder(FormulaBuilder):
    functions = _FUNCTIONS

    def __init__(self, source: str, scope: Scope, arguments: Arguments | None = None) -> None:
        super().__init__(source, symbol)
        self.scope, self.arguments = scope, arguments or {}

    def anything(self, node: Node) -> sy.Basic:
        """A term or a condition."""
        if node.kind == "relation":
            pairs = pairwise(map(self.term, node.children))
            chain = [Relation(op, *pair) for op, pair in zip(node.text.split(), pairs, strict=True)]
            for relation, sides in zip(chain, pairwise(node.children), strict=True):
                self.scope.typed.setdefault(relation, Node("relation", 0, relation.op, sides))
            return chain[0] if len(chain) == 1 else AllOf(*chain)
        if node.kind == "and":
            return AllOf(*map(self.statement, node.children))
        if node.kind == "or":
            return self.alternatives(node.children)
        if node.kind == "not":
            return self.condition(node.children[0]).negated()
        return super().term(node)

    def term(self, node: Node) -> sy.Expr:
        built = self.anything(node)
        if isinstance(built, Condition):
            raise self.fault(node, "expected a number or a formula, not a condition,")
        return built

    def statement(self, node: Node) -> Condition:
        built = self.anything(node)
        if not isinstance(built, Condition):
            raise self.fault(node, "expected a relation, such as x <= y,")
        return built

    def condition(self, node: Node) -> Condition:
        built = self.statement(node)
        if built.has(Monotone):
            raise self.fault(node, "monotonicity can only be claimed, alone or joined by and,")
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
        return self.combined(sy.Add, node)

    def build_product(self, node: Node) -> sy.Expr:
        return self.combined(sy.Mul, node)

    def combined(self, operation: Callable[..., sy.Expr], node: Node) -> sy.Expr:
        """A term that cancels, as in I - I or 0*I, must be finite."""
        parts = [self.term(child) for child in node.children]
        whole = operation(*parts)
        for term in terms_in(sy.Tuple(*parts)):
            if whole.count(term) < sum(part.count(term) for part in parts):
                self.scope.needs += [Relation("<", term, sy.oo), Relation(">", term, -sy.oo)]
        return whole

    def build_invert(self, node: Node) -> sy.Expr:
        divisor = self.term(node.children[0])
        self.scope.needs.append(Relation("!=", divisor))
        return 1 / divisor

    def build_power(self, node: Node) -> sy.Expr:
        base, exponent = map(self.term, node.children)
        self.scope.needs.append(power_domain(base, exponent))
        # The parent's checks, on parts that are built already.
        parts = dict(zip("be", (base, exponent), strict=True))
        children = tuple(Node("name", node.position, name) for name in parts)
        return FormulaBuilder(self.source, parts.__getitem__).build_power(
            Node("power", node.position, "", children)
        )

    def build_name(self, node: Node) -> sy.Basic:
        if node.text in self.arguments:
            value, needs = self.arguments[node.text]
            self.scope.needs += needs
            return value
        let, word = self.scope.lets.get(node.text), self.scope.vocabulary.words.get(node.text)
        if let and not let[0]:
            return self.expand(node)
        return self.word(node) if word and 0 in word.counts else super().build_name(node)

    def build_call(self, node: Node) -> sy.Basic:
        name, scope = node.text, self.scope
        if name in scope.lets and scope.lets[name][0]:
            return self.expand(node)
        if name in _FORMS:
            self.require_count(node, _FORMS[name])
            return getattr(self, "monotone" if name in MONOTONE else f"form_{name}")(node)
        if name in scope.vocabulary.words:
            return self.word(node)
        if name not in self.functions:
            hint = suggestion(name, [*self.functions, *_FORMS, *scope.vocabulary.words])
            hint = hint or f" (a product is {name}*(...))"
            hint += "" if scope.vocabulary.words else "; a prior's quantities need a prior"
            raise self.fault(node, f"unknown function {name}{hint},")
        function, counts = self.functions[name]
        return self.apply(node, function, counts)

    def require_count(self, node: Node, counts: Sequence[int]) -> None:
        if len(node.children) not in counts:
            wanted = " or ".join(map(str, counts))
            raise self.fault(node, f"{node.text} takes {wanted} argument{'s' * (wanted != '1')}")

    def apply(self, node: Node, function: Callable[..., sy.Expr], counts: range) -> sy.Expr:
        """Apply a function to unknowns first, so that nothing cancels before its needs are seen."""
        self.require_count(node, counts)
        values = {sy.Dummy(real=True): self.term(child) for child in node.children}
        template = function(*values)
        self.scope.needs += [substitute(need, values) for need in domain(template)]
        return substitute(template, values)

    def word(self, node: Node) -> sy.Basic:
        word = self.scope.vocabulary.words[node.text]
        self.require_count(node, word.counts)
        arguments = [self.term(child) for child in node.children]
        self.scope.needs += map(condition_of, word.domain(*arguments))
        built = word.build(*arguments)
        self.scope.needs += [*domain(built), *map(exists, terms_in(built))]
        return built if isinstance(built, sy.Expr) else condition_of(built)

    def expand(self, node: Node) -> sy.Basic:
        """A `let` name is read afresh where it is used, with its arguments in place."""
        scope, (names, body) = self.scope, self.scope.lets[node.text]
        self.require_count(node, [len(names)])
        arguments = {}
        for name, child in zip(names, node.children, strict=True):
            with scope.gathering() as needs:
                arguments[name] = self.term(child), needs
        scope.expansions += 1
        if node.text in scope.expanding:
            raise self.fault(node, f"{node.text} is defined in terms of itself")
        if scope.expansions > _MOST_EXPANSIONS or len(scope.expanding) > _MOST_LET_DEPTH:
            raise self.fault(node, "the let names expand to too long a formula")
        scope.expanding.append(node.text)
        try:
            built = StatementBuilder(body, scope, arguments).anything(parse(body))
        finally:
            scope.expanding.pop()
        self.require_short(node, built)
        if isinstance(built, sy.Rational) and not names:
            scope.constants[node.text] = built
        return built

    def require_short(self, node: Node, built: sy.Basic) -> None:
        """A formula can double in length at each level of f(f(f(x))), or with each derivative."""
        if next(islice(sy.preorder_traversal(built), _MOST_PARTS, None), None) is not None:
            raise self.fault(node, f"{node.text} expands to too long a formula")

    def body(self, node: Node) -> tuple[sy.Expr, sy.Symbol, list[Condition]]:
        """The f and x of a call such as integral(f, x, ...), and what f needs of x."""
        formula, variable = node.children[:2]
        name = variable.text
        if variable.kind != "name" or name in (*self.scope.lets, "pi", "oo"):
            raise self.fault(variable, f"{node.text} needs a variable's name, with no value,")
        # A let function's own parameter may be the variable, as in f(x) = diff(g(x), x).
        x = sy.Dummy(name, real=True) if name in self.arguments else symbol(name)
        inner = StatementBuilder(self.source, self.scope, {**self.arguments, name: (x, ())})
        with self.scope.gathering() as needs:
            f = inner.term(formula)
        self.scope.needs += [need for need in needs if x not in need.free_symbols]
        return f, x, list(dict.fromkeys(need for need in needs if x in need.free_symbols))

    def recorded(self, term: sy.Expr) -> sy.Expr:
        self.scope.needs += map(exists, terms_in(term))
        return term

    def form_floor(self, node: Node) -> sy.Expr:
        return floor(self.term(node.children[0]))

    def form_ceil(self, node: Node) -> sy.Expr:
        return -floor(-self.term(node.children[0]))

    def form_integral(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        lo, hi = map(self.term, node.children[2:])
        faster = self.scope.vocabulary.integral(f, x, lo, hi)
        return self.recorded(
            Integral.over(f, x, AllOf(*needs), lo, hi) if faster is None else faster
        )

    def form_sum(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        return self.recorded(Sum.over(f, x, AllOf(*needs), *map(self.term, node.children[2:])))

    def form_limit(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        place = self.term(node.children[2])
        if x in place.free_symbols:
            raise self.fault(node.children[2], f"a limit's point cannot depend on {x}")
        inside = [c for c in self.scope.ranges if x in c.free_symbols and not c.has(Term)]
        for side in node.children[3:]:
            if side.kind != "name" or side.text not in _SIDES:
                raise self.fault(side, "a limit's side is left or right")
            inside.append(Relation(_SIDES[side.text], x, place))
        whole = int(x.name in self.scope.integers)
        return self.recorded(Limit.over(f, x, AllOf(*inside, *needs), place, sy.Integer(whole)))

    def form_diff(self, node: Node) -> sy.Expr:
        f, x, needs = self.body(node)
        order = self.term(node.children[2]) if node.children[2:] else sy.S.One
        if not (order.is_Integer and 1 <= order <= _MOST_DERIVATIVES):
            raise self.fault(node, f"a derivative's order is from 1 to {_MOST_DERIVATIVES}")
        for _ in range(int(order)):
            if any(x in term.free_symbols for term in terms_in(f)):
                f = Slope.over(f, x, AllOf(), x)
                needs.append(exists(f))
            else:
                needs += [Relation("!=", kink) for kink in kinks(f, x)]
                f = derivative(f, x)
                self.require_short(node, f)
                needs += domain(f)
        place = {x: self.build_name(node.children[1])}
        self.scope.needs += [substitute(need, place) for need in needs]
        return substitute(f, place)

    def form_cases(self, node: Node) -> sy.Expr:
        """cases(condition, value, ..., otherwise). A value's needs count only in its own case."""
        pieces = []
        earlier: list[Condition] = []
        for i in range(0, len(node.children), 2):
            *test, value = node.children[i : i + 2]
            where = self.condition(test[0]) if test else AllOf()
            if where.has(Term):
                raise self.fault(test[0], "a case's condition must be in closed form")
            with self.scope.gathering() as needs:
                pieces.append((self.term(value), as_sympy(where)))
            self.scope.needs.append(AnyOf(*earlier, where.negated(), AllOf(*needs)))
            earlier.append(where)
        return sy.Piecewise(*pieces)

    def form_implies(self, node: Node) -> Condition:
        premise = self.condition(node.children[0])
        with self.scope.gathering() as needs:
            conclusion = self.condition(node.children[1])
        self.scope.needs += [AnyOf(premise.negated(), need) for need in needs]
        return AnyOf(premise.negated(), conclusion)

    def form_iff(self, node: Node) -> Condition:
        first, second = map(self.condition, node.children)
        return AllOf(AnyOf(first.negated(), second), AnyOf(second.negated(), first))

    def monotone(self, node: Node) -> Condition:
        f, x, needs = self.body(node)
        if isinstance(x, sy.Dummy):
            raise self.fault(node, f"{x.name} must be one of the claim's variables")
        self.scope.needs += needs
        return Monotone(Str(node.text), f, x)


def exists(term: Term) -> Relation:
    """True wherever the term has a value, finite or not. It survives if the term cancels."""
    return Relation("<=", term, sy.oo)
