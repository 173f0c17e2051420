"""Statements as MathML, which browsers typeset with no script or font to fetch."""

from typing import Any

import sympy as sy
from sympy.printing.mathml import MathMLPresentationPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.pretty.pretty_symbology import greek_unicode

_FUNCTION_NAMES = {
    "gamma": "&#x393;", "Gamma": "&#x393;", "Delta": "&#x394;", "phi": "&#x3C6;", "Phi": "&#x3A6;",
    "Delta1": "&#x394;&#x2081;", "Delta2": "&#x394;&#x2082;", "H1": "H&#x2081;", "H2": "H&#x2082;",
}  # fmt: skip
_SIGNS = {
    "<mo>-</mo>": "<mo>&#x2212;</mo>",
    "<mn>-": "<mn>&#x2212;",
    "<mo>&dd;</mo>": '<mspace width="0.2em"></mspace><mi mathvariant="normal">d</mi>',
    "<mo>&InvisibleTimes;</mo>": '<mo lspace="0.08em" rspace="0.08em">&InvisibleTimes;</mo>',
    "&ExponentialE;": "e",
}


class _Printer(MathMLPresentationPrinter):  # type: ignore[misc]
    """SymPy writes text unescaped. The grammar admits only letters, digits and _ in a name."""

    def _element(self, tag: str, *children: Any) -> Any:
        element = self.dom.createElement(tag)
        for child in children:
            element.appendChild(self.dom.createTextNode(child) if isinstance(child, str) else child)
        return element

    def _bracketed(self, expr: sy.Basic) -> Any:
        opening, closing = self._element("mo", "("), self._element("mo", ")")
        return self._element("mrow", opening, self._print(expr), closing)

    def _print_And(self, expr: sy.And | sy.Or) -> Any:
        word, children = "and" if isinstance(expr, sy.And) else "or", []
        for part in expr.args:
            is_compound = isinstance(part, sy.And | sy.Or | sy.Implies | sy.Equivalent)
            printed = self._bracketed(part) if is_compound else self._print(part)
            children += [self._element("mtext", f"&#xA0;{word}&#xA0;"), printed]
        return self._element("mrow", *children[1:])

    _print_Or = _print_And

    def mathml_tag(self, e: sy.Basic) -> str:
        tag = str(super().mathml_tag(e))
        name = type(e).__name__
        if isinstance(e, sy.core.function.AppliedUndef):
            return _FUNCTION_NAMES.get(name, name)
        return {"<": "&lt;", ">": "&gt;", "~": "&#x223C;"}.get(getattr(e, "rel_op", tag), tag)

    def emptyPrinter(self, expr: object) -> Any:
        return self._element("mtext", str(expr).replace("&", "&amp;").replace("<", "&lt;"))

    def _print_Symbol(self, symbol: sy.Symbol, style: str = "plain") -> Any:
        """finite_marginal is two words; c_1 and kappa_star have subscripts."""
        head, _, tail = symbol.name.partition("_")
        if tail and len(head) > 1 and head not in greek_unicode:
            return self._element("mi", symbol.name)
        return super()._print_Symbol(symbol, style)

    def _print_Function(self, call: sy.Function) -> Any:
        """The range goes under sup and inf."""
        if type(call).__name__ not in ("sup", "inf") or len(call.args) != 4:
            return super()._print_Function(call)
        f, x, lo, hi = call.args
        ends = (self._print(lo), self._element("mo", "&lt;"), self._print(x))
        below = self._element("mrow", *ends, self._element("mo", "&lt;"), self._print(hi))
        head = self._element("munder", self._element("mi", type(call).__name__), below)
        return self._element("mrow", head, self.parenthesize(f, PRECEDENCE["Mul"], True))

    def _print_InertConstant(self, expr: sy.Basic) -> Any:
        return self._bracketed(expr.args[0])

    def _print_Limit(self, expr: sy.Limit) -> Any:
        """SymPy leaves the brackets off a sum."""
        row = super()._print_Limit(expr)
        row.replaceChild(self.parenthesize(expr.args[0], PRECEDENCE["Mul"], True), row.lastChild)
        return row

    def _print_Piecewise(self, expr: sy.Piecewise) -> Any:
        rows = []
        for value, condition in expr.args:
            is_last = condition is sy.true
            case = self._element("mtext", "otherwise") if is_last else self._print(condition)
            cells = (self._element("mtd", cell) for cell in (self._print(value), case))
            rows.append(self._element("mtr", *cells))
        return self._element("mrow", self._element("mo", "{"), self._element("mtable", *rows))


def mathml(expr: sy.Basic) -> str:
    """
    >>> mathml(sy.Symbol("x") < 1)
    '<math displaystyle="true"><mrow><mi>x</mi><mo>&lt;</mo><mn>1</mn></mrow></math>'
    """
    markup = _Printer({"order": "none"}).doprint(expr)
    for sympys, usual in _SIGNS.items():
        markup = markup.replace(sympys, usual)
    return f'<math displaystyle="true">{markup}</math>'
