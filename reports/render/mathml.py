"""The LaTeX that `typeset.py` writes, as MathML, which a browser sets with nothing to fetch."""

import re
from html import escape

from .records import GREEK

_TOKEN = re.compile(
    r"\\(?:text|mathrm|begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\{-\}|[0-9]+\.?[0-9]*|\.[0-9]+|\S"
)
_SIGNS = {
    "-": "\N{MINUS SIGN}", "*": "\N{ASTERISK OPERATOR}", r"\le": "≤", r"\ge": "≥", r"\ne": "≠",
    r"\sim": "\N{TILDE OPERATOR}", r"\cdot": "\N{DOT OPERATOR}", r"\mid": "\N{DIVIDES}",
    r"\to": "→", r"\uparrow": "↑", r"\downarrow": "↓", r"\Rightarrow": "⇒", r"\Leftrightarrow": "⇔",
    r"\times": "\N{MULTIPLICATION SIGN}", r"\int": "∫", r"\sum": "∑",
    **{sign: sign for sign in "+=<>,;"},
}  # fmt: skip
_FENCES = {
    r"\|": "‖", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
    **{sign: sign for sign in "()[]|/"},
}  # fmt: skip
_SYMBOLS = {r"\infty": "∞", r"\partial": "∂", r"\prime": "\N{PRIME}"}
_SYMBOLS |= {f"\\{name}": letter for name, letter in GREEK.items()}
_WITH_LIMITS = (r"\sum", r"\lim", r"\sup", r"\inf")
_WORDS = (*_WITH_LIMITS, r"\log", r"\max", r"\min")
_SCRIPTS = {"_": ("msub", "munder"), "^": ("msup", "mover"), "_^": ("msubsup", "munderover")}
_THIN = '<mspace width="0.17em"></mspace>'
# What a command makes of its arguments.
_COMMANDS = {
    r"\frac": "<mfrac>{}{}</mfrac>",
    r"\binom": '<mrow><mo>(</mo><mfrac linethickness="0">{}{}</mfrac><mo>)</mo></mrow>',
    r"\sqrt": "<msqrt>{}</msqrt>",
    r"\changed": '<mrow class="changed">{}</mrow>',
    r"\,": _THIN,
    "{-}": '<mo form="prefix">\N{MINUS SIGN}</mo>',
    **dict.fromkeys((r"\mathrel", r"\mathbin", r"\mathcal"), "{}"),
}


def mathml(latex: str) -> str:
    """
    >>> mathml("x^{2} < 1").removeprefix('<math displaystyle="true">')
    '<mrow><msup><mi>x</mi><mrow><mn>2</mn></mrow></msup><mo>&lt;</mo><mn>1</mn></mrow></math>'
    """
    return f'<math displaystyle="true">{_Reader(latex).row("")}</math>'


class _Reader:
    def __init__(self, latex: str) -> None:
        self.pending = ["", *reversed(_TOKEN.findall(latex))]
        self.last = ""

    def take(self) -> str:
        self.last = self.pending.pop()
        return self.last

    def row(self, *ends: str) -> str:
        """Up to one of `ends`, which is taken too."""
        parts = []
        while self.pending[-1] not in ends:
            parts.append(self.scripted())
        self.take()
        return f"<mrow>{''.join(parts)}</mrow>"

    def scripted(self) -> str:
        token, base, scripts = self.pending[-1], self.atom(), {}
        while self.pending[-1] in _SCRIPTS:
            place = self.take()
            scripts[place] = self.atom()
        if scripts:
            places = "".join(sorted(scripts, reverse=True))
            tag = _SCRIPTS[places][token in _WITH_LIMITS]
            base = f"<{tag}>{base}{''.join(map(scripts.__getitem__, places))}</{tag}>"
        return base + _THIN * (token in _WORDS and self.pending[-1] not in ("(", r"\left"))

    def atom(self) -> str:
        token = self.take()
        command, _, words = token.removesuffix("}").partition("{")
        if token == "{":
            return self.row("}")
        if token == r"\left":
            opening, inside = _FENCES[self.take()], self.row(r"\right")
            return f"<mrow><mo>{opening}</mo>{inside}<mo>{_FENCES[self.take()]}</mo></mrow>"
        if command == r"\begin":
            return self.cases()
        if command in (r"\text", r"\mathrm"):
            text = escape(words.replace(r"\_", "_").replace(" ", "\N{NO-BREAK SPACE}"))
            return f"<mtext>{text}</mtext>"
        if template := _COMMANDS.get(token):
            return template.format(*(self.atom() for _ in range(template.count("{}"))))
        return _symbol(token)

    def cases(self) -> str:
        rows = ""
        while self.last != r"\end{cases}":
            value, test = self.row("&"), self.row("\\\\", r"\end{cases}")
            rows += f"<mtr><mtd>{value}</mtd><mtd>{test}</mtd></mtr>"
        return f"<mrow><mo>{{</mo><mtable>{rows}</mtable></mrow>"


def _symbol(token: str) -> str:
    if token in _SIGNS:
        return f"<mo>{escape(_SIGNS[token])}</mo>"
    if token in _FENCES:
        return f'<mo stretchy="false" lspace="0" rspace="0">{_FENCES[token]}</mo>'
    if token in _WORDS:
        return f"<mi>{token[1:]}</mi>"
    if token.startswith("\\"):
        upright = ' mathvariant="normal"' * token[1].isupper()
        return f"<mi{upright}>{_SYMBOLS[token]}</mi>"
    return f"<mi>{token}</mi>" if token.isalpha() else f"<mn>{escape(token)}</mn>"
