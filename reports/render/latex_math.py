"""Formulas and conditions as LaTeX that needs only amsmath."""

import re
from collections.abc import Set

import sympy as sy
from sympy.printing.latex import LatexPrinter, greek_letters_set

from ...theory.formulas.conditions import AllOf, Cases, Condition, Relation
from ...theory.formulas.printing import formula_text
from .records import latex_text

SIGNS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">", "~": r"\sim"}


def number_latex(text: str) -> str:
    """A decimal or a fraction, with the digits that it was given."""
    return re.sub(r"[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)


class MathPrinter(LatexPrinter):  # type: ignore[misc]
    """A name that is no plain letter, or that is `taken` for something else, is set as text."""

    def __init__(self, taken: Set[str] = frozenset()) -> None:
        super().__init__({"fold_short_frac": True})
        self._taken = taken

    def formula(self, expr: sy.Expr) -> str:
        if expr.is_Rational:
            return number_latex(formula_text(expr))
        return str(self._print(expr))

    def condition(self, condition: Condition) -> str:
        """For running text: each chain of relations is a formula, and words join them."""
        if isinstance(condition, Relation):
            return f"${self.formula(condition.left)} {self._rest(condition)}$"
        if not condition.args:
            return "$0 = 0$" if isinstance(condition, AllOf) else "$0 = 1$"
        is_all, clauses = isinstance(condition, AllOf), list[str]()
        for before, part in zip((None, *condition.args), condition.args, strict=False):
            end = before.right if is_all and isinstance(before, Relation) else None
            if isinstance(part, Relation) and part.left == end:
                clauses[-1] = f"{clauses[-1].removesuffix('$')} {self._rest(part)}$"
            else:
                clauses.append(self.clause(part) if condition.args[1:] else self.condition(part))
        return (" and " if is_all else " or ").join(clauses)

    def clause(self, condition: Condition) -> str:
        """In brackets, if it has words that those around it could split."""
        text = self.condition(condition)
        return f"({text})" if text.count("$") > 2 else text

    def _rest(self, relation: Relation) -> str:
        return f"{SIGNS[relation.op]} {self.formula(relation.right)}"

    def _print_Symbol(self, expr: sy.Symbol, style: str = "plain") -> str:
        stem = re.sub(r"_?[0-9]+$", "", expr.name)
        is_letter = re.fullmatch("[A-Za-z]", stem) or stem in greek_letters_set
        if is_letter and expr.name not in self._taken:
            return str(super()._print_Symbol(expr))
        return rf"\textsf{{{latex_text(expr.name)}}}"

    def _print_Cases(self, expr: Cases) -> str:
        test, (value, otherwise) = self.condition(expr.args[0]), map(self.formula, expr.args[1:])
        rows = rf"{value} & \text{{if {test}}} \\ {otherwise} & \text{{otherwise}}"
        return rf"\left(\begin{{cases}} {rows} \end{{cases}}\right)"
