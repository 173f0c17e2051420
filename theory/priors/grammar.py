"""The grammar of a density: that of formulas, with `cases` and `integral`."""

from dataclasses import replace
from itertools import pairwise

import sympy as sy

from ..formulas.build import FormulaBuilder
from ..formulas.conditions import AllOf, AnyOf, Cases, Condition, Relation
from ..formulas.symbols import named
from ..formulas.syntax import Node
from ..formulas.terms import Integral

_MOST_CASES = 12


class DensityBuilder(FormulaBuilder):
    def build_call(self, node: Node) -> sy.Expr:
        if node.text == "cases":
            return self._cases(node)
        return self._integral(node) if node.text == "integral" else super().build_call(node)

    def _cases(self, node: Node) -> sy.Expr:
        node.require_count(range(3, 2 * _MOST_CASES + 2, 2))
        *tests, last = node.children
        result = self.term(last)
        for test, value in reversed([*zip(tests[::2], tests[1::2], strict=True)]):
            result = Cases(self._condition(test), self.term(value), result)
        return result

    def _condition(self, node: Node) -> Condition:
        if node.kind in ("and", "or"):
            return (AllOf if node.kind == "and" else AnyOf)(*map(self._condition, node.children))
        if node.kind == "not":
            return self._condition(node.children[0]).negated()
        if node.kind != "relation" or "~" in node.text:
            raise node.fault("expected a condition, such as lambda < 1,")
        pairs = pairwise(map(self.term, node.children))
        chain = [Relation(op, *pair) for op, pair in zip(node.text.split(), pairs, strict=True)]
        return chain[0] if len(chain) == 1 else AllOf(*chain)

    def _integral(self, node: Node) -> sy.Expr:
        node.require_count([4])
        formula, variable, *ends = node.children
        if variable.kind != "name" or variable.text in ("pi", "oo"):
            raise variable.fault("expected the name of the variable of integration")
        x = sy.Dummy(variable.text, real=True)
        inner = type(self)(lambda name: x if name == variable.text else self.lookup(name))
        if (f := inner.term(formula)).has(Integral):
            raise formula.fault("a density cannot hold one integral inside another,")
        if any(named(variable.text) in self.term(end).free_symbols for end in ends):
            raise variable.fault(f"a limit cannot depend on {variable.text}")
        return Integral.over(f, x, AllOf(), *map(self.term, ends))

    @classmethod
    def tree(cls, node: Node, bound: frozenset[str] = frozenset()) -> Node:
        """A variable of integration gets a name that cannot be typed, and so captures none."""
        if node.kind == "name":
            return replace(node, text=f"{node.text}'") if node.text in bound else node
        own = {node.children[1].text} if (node.kind, node.text) == ("call", "integral") else set()
        parts = (cls.tree(x, bound | own if i < 2 else bound) for i, x in enumerate(node.children))
        return replace(node, children=tuple(parts))
