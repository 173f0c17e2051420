"""A parsed formula as LaTeX, in the order typed. `mathml.py` reads what this writes."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...theory.formulas.records import BY_NAME
from ...theory.formulas.syntax import Kind, Node
from .changes import Changes, operands
from .latex_math import SIGNS, number_latex
from .records import GREEK

# Formats, by a name and its number of arguments.
Notation = Mapping[tuple[str, int], str]

_BREAK = "\n"  # A line may end here.
_MINUS = "{-}"  # With no operand before it.
_SPACINGS = {"relation": r"\mathrel", "sum": r"\mathbin"}
_LOGIC: tuple[Kind, ...] = ("or", "and", "not")
_LOOSE: tuple[Kind, ...] = (*_LOGIC, "relation", "sum", "negate")
_IS_TALL = re.compile(r"\\(frac|int|sum|binom|begin|lim|sup|inf)(?![a-z])")
_ARROWS = {"implies": r"\Rightarrow", "iff": r"\Leftrightarrow"}
_OPERATORS = ("integral", "sum", "sup", "inf", "limit", "diff")
_SIDES = {"left": r"\uparrow", "right": r"\downarrow"}
_LETTERS = {"gamma": r"\Gamma", "Beta": "B", "digamma": r"\psi", "hyperu": "U"}
_LETTERS |= {"Max": r"\max", "Min": r"\min"}
_NOTATION: Notation = {
    ("oo", 0): r"\infty ",
    ("max_H2", 0): r"\max(H_{{2}})",
    ("sqrt", 1): r"\sqrt{{{0}}}",
    ("Abs", 1): r"\left|{0}\right|",
    ("floor", 1): r"\left\lfloor {0}\right\rfloor ",
    ("ceil", 1): r"\left\lceil {0}\right\rceil ",
    ("log2", 1): r"\log_{{2}}\left({0}\right)",
    ("log10", 1): r"\log_{{10}}\left({0}\right)",
    ("binomial", 2): r"\binom{{{0}}}{{{1}}}",
    ("hyp1f1", 3): r"{{}}_1F_1\left({0}; {1}; {2}\right)",
}


def _whole(latex: str) -> str:
    return latex.replace(_BREAK, "")


def _bracketed(latex: str) -> str:
    return rf"\left({_whole(latex)}\right)" if _IS_TALL.search(latex) else f"({_whole(latex)})"


def _marked(latex: str) -> str:
    return _BREAK.join(rf"\changed{{{piece}}}" for piece in latex.split(_BREAK))


def _is_atom(node: Node) -> bool:
    """Whether it has no part that an exponent or a bar could be taken to bind."""
    return node.kind == "name" or (node.kind == "number" and "e" not in node.text.lower())


def _is_negative(node: Node) -> bool:
    return node.kind == "negate" or (node.kind == "product" and _is_negative(node.children[0]))


def name_latex(name: str) -> str:
    r"""
    >>> print(*map(name_latex, ("c1", "kappa_star", "finite_marginal")))
    c_{1} \kappa _{*} \mathrm{finite\_marginal}
    """
    parts = re.fullmatch(r"([A-Za-z]+)(?:_([A-Za-z0-9]+)|([0-9]+))?", name)
    if not parts or (len(parts[1]) > 1 and parts[1] not in GREEK):
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    letter, index = f"\\{parts[1]} " if parts[1] in GREEK else parts[1], parts[2] or parts[3]
    if not index:
        return letter
    below = "*" if index == "star" else index if index.isdigit() else name_latex(index)
    return f"{letter}_{{{below}}}"


@dataclass(frozen=True)
class Typesetter:
    r"""`own` names are a claim's, even if a known function has the same one.

    What `changes` holds is set in \changed{...}, which the document defines.

    >>> from shrinkproof.theory.formulas.syntax import parse
    >>> Typesetter().pieces(parse("(1 - x)^(b - 1) < 1"))
    ['(1{} - x)^{b{} - 1}', '{} < 1']
    """

    changes: Changes = field(default_factory=Changes)
    notation: Notation = field(default_factory=dict)
    own: Set[str] = frozenset()
    is_script: bool = False

    def pieces(self, node: Node) -> list[str]:
        """Each is a formula by itself, and a line may end after it."""
        return self._latex(node).split(_BREAK)

    def _latex(self, node: Node) -> str:
        if id(node) in self.changes.nodes:
            return _marked(replace(self, changes=Changes())._latex(node))
        return self._unmarked(node)

    def _unmarked(self, node: Node) -> str:
        match node.kind:
            case "number":
                return number_latex(node.text)
            case "name" | "call":
                return self._named(node)
            case "keyword":
                return f"{name_latex(node.text)} = {self._latex(node.children[0])}"
            case "not":
                return r"\text{not }" + self._inside(node.children[0], (*_LOGIC, "relation"))
            case "power":
                return self._power(*node.children)
            case "product":
                return self._product(node)
        return self._chain(node, "sum" if node.kind == "negate" else node.kind)

    def _inside(self, node: Node, loose: Sequence[Kind] = _LOOSE) -> str:
        """In brackets, if it is of a kind that its surroundings would split."""
        latex = self._latex(node)
        is_arrow = node.kind == "call" and node.text in _ARROWS
        if is_arrow or (node.kind in loose and node.kind in _LOGIC):
            return f"({latex})"
        is_loose = node.kind in loose or ("negate" in loose and _is_negative(node))
        return _bracketed(latex) if is_loose else latex

    def _script(self, node: Node) -> str:
        return _whole(replace(self, is_script=True)._latex(node))

    def _chain(self, node: Node, kind: Kind) -> str:
        loose = {"sum": _LOOSE, "relation": (*_LOGIC, "relation")}.get(kind, ("or", "and"))
        latex = ""
        for sign, part in operands(node, kind):
            is_leading = not latex and sign != "-"
            shown = rf"\text{{ {sign} }}" if kind in _LOGIC else SIGNS.get(sign, sign)
            shown = shown if latex else _MINUS
            if id(part) in self.changes.signs:
                spacing = _SPACINGS.get(kind) if latex else ""
                shown = f"{spacing}{{{_marked(shown)}}}" if spacing else _marked(shown)
            if is_leading:
                latex = self._inside(part, [other for other in loose if other != "negate"])
            else:
                latex += f"{_BREAK}{{}} " * bool(latex) + f"{shown} {self._inside(part, loose)}"
        return latex

    def _power(self, base: Node, exponent: Node) -> str:
        is_plain = _is_atom(base) or (base.kind == "call" and base.text not in _OPERATORS)
        latex = _whole(self._latex(base))
        is_bare = is_plain and not latex.startswith(r"\frac")
        return f"{latex if is_bare else _bracketed(latex)}^{{{self._script(exponent)}}}"

    def _product(self, node: Node) -> str:
        """Each run of factors stands over the divisors that follow it."""
        runs: list[tuple[list[Node], list[Node]]] = []
        first, *others = node.children
        is_signed = first.kind == "negate" and id(first) not in self.changes.nodes
        head = first.children[0] if is_signed else first
        for part in (head, *others):
            if part.kind == "invert":
                runs[-1][1].append(part.children[0])
            elif runs and not runs[-1][1]:
                runs[-1][0].append(part)
            else:
                runs.append(([part], []))
        sign = _marked(_MINUS) if id(head) in self.changes.signs else _MINUS
        parts = [self._quotient(*run, is_alone=len(runs) == 1) for run in runs]
        return sign * is_signed + _juxtaposed(parts)

    def _quotient(self, above: list[Node], below: list[Node], is_alone: bool) -> str:
        if not below:
            return self._factors(above)
        is_small = len(above) == len(below) == 1 and _is_atom(above[0]) and _is_atom(below[0])
        if self.is_script or (is_small and is_alone):
            is_tight = len(below) == 1 and (_is_atom(below[0]) or below[0].kind == "power")
            divisor = self._term(below) if is_tight else _bracketed(self._term(below))
            slashed = f"{self._factors(above, is_last=False)}/{divisor}"
            return slashed if is_alone else _bracketed(slashed)
        return rf"\frac{{{self._term(above)}}}{{{self._term(below)}}}"

    def _term(self, factors: list[Node]) -> str:
        return _whole(self._factors(factors) if factors[1:] else self._latex(factors[0]))

    def _factors(self, nodes: list[Node], is_last: bool = True) -> str:
        """An operator other than an integral would reach over the factors after it."""
        parts = []
        for node in nodes:
            is_open = node.kind == "call" and node.text in _OPERATORS[1:]
            latex = self._inside(node, (*_LOOSE, "product"))
            is_followed = not (is_last and node is nodes[-1])
            parts.append(_bracketed(latex) if is_open and is_followed else latex)
        return _juxtaposed(parts)

    def _named(self, node: Node) -> str:
        arguments = [_whole(self._latex(child)) for child in node.children]
        if template := self.notation.get((node.text, len(arguments))):
            return template.format(*arguments)
        head, is_known = name_latex(node.text), node.text not in self.own
        if is_known and node.kind == "call" and (form := self._form(node)):
            return form
        record = BY_NAME.get(node.text) if is_known and node.kind == "call" else None
        if record and record.with_one_more and len(arguments) == record.counts[-1]:
            record = record.with_one_more
        if record and record.latex and len(arguments) in record.counts:
            return str(record.latex.format(**record.named(arguments)))
        name = record.name if record else node.text
        if is_known and (template := _NOTATION.get((name, len(arguments)))):
            return template.format(*arguments)
        head = _LETTERS.get(name, head) if record else head
        return head + _bracketed(", ".join(arguments)) if node.kind == "call" else head

    def _form(self, node: Node) -> str:
        """A call that the grammar itself defines, or else nothing."""
        match node.text, node.children:
            case "integral", (f, x, lo, hi):
                ends = f"_{{{self._script(lo)}}}^{{{self._script(hi)}}}"
                return rf"\int{ends} {self._body(f)}\,\mathrm{{d}}{self._script(x)}"
            case "sum", (f, x, lo, hi):
                ends = f"_{{{self._script(x)} = {self._script(lo)}}}^{{{self._script(hi)}}}"
                return rf"\sum{ends} {self._body(f)}"
            case "sup" | "inf", (f, x, lo, hi):
                between = " < ".join(map(self._script, (lo, x, hi)))
                return rf"\{node.text}_{{{between}}} {self._body(f)}"
            case "limit", (f, x, place, *side):
                arrow = _SIDES.get(side[0].text, r"\to") if side else r"\to"
                arrow = _marked(arrow) if side and id(side[0]) in self.changes.nodes else arrow
                return rf"\lim_{{{self._script(x)} {arrow} {self._script(place)}}} {self._body(f)}"
            case "diff", (f, x, *order):
                n = f"^{{{self._script(order[0])}}}" if order else ""
                body = self._inside(f, (*_LOOSE, "product"))
                return rf"\frac{{\partial {n}}}{{\partial {self._script(x)}{n}}} {_whole(body)}"
            case "implies" | "iff", (_, _):
                sides = (self._inside(side, _LOGIC) for side in node.children)
                return f"{_BREAK}{{}} {_ARROWS[node.text]} ".join(sides)
            case "cases", parts if len(parts) % 2:
                *cells, last = (_whole(self._latex(part)) for part in parts)
                pairs = zip(cells[::2], cells[1::2], strict=True)
                rows = "".join(rf"{value} & \text{{if }} {test} \\ " for test, value in pairs)
                return _bracketed(
                    rf"\begin{{cases}} {rows}{last} & \text{{otherwise}} \end{{cases}}"
                )
        return ""

    def _body(self, node: Node) -> str:
        return _whole(self._inside(node))


def _juxtaposed(factors: Sequence[str]) -> str:
    """A dot keeps a number apart from what precedes it, and a space does so for a word."""
    latex = factors[0]
    for before, factor in pairwise(factors):
        if re.match(r"(\\changed\{|\\frac\{)*[0-9.]", factor):
            latex += r" \cdot "
        elif r"\mathrm" in before + factor or not before.endswith(")"):
            latex += r"\,"
        latex += factor
    return latex
