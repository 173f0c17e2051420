"""From tokens to atoms. Braces print nothing, so they group only where TeX makes them."""

import math
import re
from dataclasses import replace
from itertools import takewhile

from .. import limits
from . import symbols
from .atoms import Atom, Row, has_relation, is_sum, paired, texts
from .names import is_differential
from .packages import printed_by
from .symbols import usual
from .tokens import SPACE, Stream, Token, Unreadable, ambiguous, source_of

_ARITIES = {r"\frac": 2, r"\binom": 2} | dict.fromkeys(
    (*symbols.ACCENTS, *symbols.BOLD, *symbols.BLACKBOARD), 1
)
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", (r"\not", "="): r"\ne", ("<", "="): r"\le"}
_PAIRS |= {(">", "="): r"\ge", (".", "."): r"\dots", (r"\dots", "."): r"\dots"}
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*?)\*?\}")
DISPLAYS = (
    "equation", "align", "eqnarray", "gather", "multline", "displaymath", "flalign", "alignat",
    "dmath", "IEEEeqnarray", "empheq",
)  # fmt: skip
_ALIGNMENTS = (*DISPLAYS, "split", "aligned", "gathered", "alignedat", "multlined", "math")
_WITH_COLUMNS = ("alignat", "alignedat", "IEEEeqnarray", "array", "empheq")
_GAPS = (SPACE, *symbols.THIN_SPACES, r"\quad", r"\qquad")
_MUTE = ("{", "}", r"\rm", r"\!", *symbols.UPRIGHT, *symbols.TEXT)
_REASON = re.compile(  # But (d) may mean "in distribution".
    r"\((\\\w+ ?)?\{?([\d.]+|[ivxIVX]+|[abce-h]|\*|\\ast|\\star|\\dagger)\}?\)"
    r"|ref\b|\bby\b|Jensen|Cauchy|Fubini|Lemma|Theorem"
)
_DIGITS, _NUMBER = {*"0123456789."}, re.compile(r"[0-9]*\.[0-9]+|[0-9]+")
_POINTS = {"pt": 1.0, "mu": 0.55, "em": 10.0, "ex": 4.3, "mm": 2.85, "cm": 28.5, "in": 72.0}
_SIZE = re.compile(rf" ?([+-]?(?:{_NUMBER.pattern})) ?({'|'.join(_POINTS)})")
_STRETCH = re.compile(" ?(plus|minus)")
_BECAUSE = re.compile(r"\((by|since|using|because|as(?! .*(\\to|arrow))) .*\)")
_ENDS_IN_A_NAME = re.compile("(as|for|if|when) ([b-z])")
_UPRIGHT_FORMULA = re.compile(r"\d+|d(\\[a-z]+|[a-z])|_\dF_\d")
# Typed without their backslash, these would be products of letters.
_SPELT = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|exp|logit|log|ln|erfc?|max|min|Var|var|Cov|cov|Pr")
_STARTS_A_FACTOR = re.compile(
    "|".join(
        (
            r"[\w(\[/*]|\\(cdot|frac|sqrt|left|int|sum|[,;{])",
            *map(re.escape, symbols.GREEK | symbols.OPERATORS),
        )
    )
)


def environment(token: Token) -> tuple[str, str]:
    """Such as ("begin", "align"), or empty texts."""
    match = _ENVIRONMENT.fullmatch(token.text)
    return (match[1], match[2]) if match else ("", "")


def laid_out(tokens: list[Token]) -> list[Atom]:
    if len(tokens) > limits.DISPLAY_TOKENS:
        raise Unreadable(f"a formula may have {limits.DISPLAY_TOKENS:,} tokens,", tokens[0])
    depth = 0
    for token in tokens:
        if (depth := depth + {"{": 1, "}": -1}.get(token.text, 0)) < 0:
            raise Unreadable("this brace closes nothing,", token)
    if depth:
        raise Unreadable("a brace is not closed", tokens[-1])
    return paired(_Layout(tokens, 0).row())


def _require_no_sum(token: Token, row: Row) -> None:
    """Of a group that is printed without brackets, but may be meant to have them."""
    if is_sum(paired(row)):
        raise ambiguous(token, "this sum as if in brackets", "as it is printed, without them")


class _Layout:
    def __init__(self, tokens: list[Token], depth: int) -> None:
        if tokens and depth > limits.NESTING:
            raise Unreadable(f"nested over {limits.NESTING} deep", tokens[0])
        self.stream, self.depth = Stream(tokens), depth
        self.atoms: list[Atom] = []
        self.space = 0

    def inner(self, tokens: list[Token]) -> list[Atom]:
        return _Layout(tokens, self.depth + 1).row()

    def operand(self, owner: Token, depth: int = 0) -> list[Token]:
        r"""An argument. Without braces, it may be a command with its own, as in x_\mathrm{a}."""
        is_braced, found = self.stream.peek() == "{", self.stream.argument()
        if depth > limits.NESTING or not (found or is_braced):
            raise Unreadable(f"{owner.text} lacks an argument", owner)
        text = "" if is_braced else usual(found[0].text)
        count = _ARITIES.get(text, text in (*symbols.UPRIGHT, *symbols.TEXT, r"\sqrt"))
        for _ in range(count):
            more = self.operand(found[0], depth + 1)
            found += [owner._replace(text="{"), *more, owner._replace(text="}")]
        return found

    def argument(self, owner: Token) -> list[Atom]:
        return paired(self.inner(self.operand(owner)))

    def add(self, *atoms: Atom) -> None:
        for atom in atoms:
            last = self.atoms[-1] if self.atoms else None
            if last and last.kind == atom.kind == "symbol" and (last.text, atom.text) in _PAIRS:
                self.atoms[-1] = replace(last, text=_PAIRS[last.text, atom.text])
            else:
                self.atoms.append(replace(atom, space=atom.space + self.space))
            self.space = 0

    def row(self) -> list[Atom]:
        while self.stream:
            token = self.stream.pop()
            text = usual(token.text)
            if text in _INFIX:
                parts = paired(self.atoms), paired(self.inner(self.stream.until()))
                return [Atom("command", _INFIX[text], token, parts)]
            if text in ("^", "_", "'"):
                self.script(token)
            elif (printed := printed_by(token, self.stream)) is not None:
                self.stream.push(printed)
            elif not (self.skips(token, text) or self.groups(token, text)):
                self.add(self.atom(token, text))
        return self.atoms

    def skips(self, token: Token, text: str) -> bool:
        """What only sets sizes and spaces."""
        if text in symbols.THIN_SPACES:
            self.space += {r"\,": 1, r"\thinspace": 1, r"\hfill": 3}.get(text, 2)
        elif text in symbols.IGNORED_WITH_ARGUMENT:
            _ = self.stream.take("*"), self.stream.argument()
            self.space += 2 if text in (r"\phantom", r"\hphantom") else 0
        elif text in symbols.SPACES_WITH_A_SIZE:
            self.gap(token)
        elif text in (r"\eqno", r"\leqno"):
            self.stream.until()
        elif text == r"\displaybreak":
            self.stream.option()
        elif text in symbols.SIZES:
            if not self.stream.take(".") and usual(self.stream.peek()) == "|":
                side = {"left": "l", "right": "r"}.get(text.lstrip("\\m"), text[-1])
                bar = {"l": r"\lvert", "r": r"\rvert"}.get(side, "|")
                own = self.stream.argument()[0]
                self.add(Atom("symbol", bar, own if bar == "|" else token))
        elif environment(token)[1] in _ALIGNMENTS:
            if environment(token) in (("begin", name) for name in _WITH_COLUMNS):
                _ = self.stream.option(), self.stream.argument()
        else:
            return text in (SPACE, *symbols.IGNORED)
        return True

    def gap(self, token: Token) -> None:
        r"""From half a \quad up, it counts as one; a narrower one, as thin spaces."""
        _, is_braced = self.stream.take("*"), self.stream.peek() == "{"
        size = self.stream.word() if is_braced else self.run("", _SIZE)
        match = _SIZE.fullmatch(size)
        if not (match or is_braced) or self.run("", _STRETCH):
            raise Unreadable("the size of this space is not read,", token)
        points = float(match[1]) * _POINTS[match[2]] if match else _POINTS["em"]
        if points >= _POINTS["em"] / 2 and not size.startswith("-"):
            self.add(Atom("symbol", r"\quad", token))
        elif points > 0 and match:
            self.space += math.ceil(points / (3 * _POINTS["mu"]))

    def groups(self, token: Token, text: str) -> bool:
        """What gives any number of atoms."""
        if text == "{" or text in symbols.TRANSPARENT:
            self.group(token, self.stream.until("}") if text == "{" else self.operand(token))
        elif text in (r"\underbrace", r"\overbrace"):
            atoms = self.inner(self.operand(token))
            if self.stream.take("_") or self.stream.take("^"):
                self.operand(token)
            if self.follows_a_factor or _STARTS_A_FACTOR.fullmatch(usual(self.stream.peek())):
                _require_no_sum(token, atoms)
            self.add(*atoms)
        elif text in (r"\overset", r"\underset"):
            self.add(self.marked(token, self.operand(token), self.argument(token)))
        elif text == r"\xrightarrow":
            marks = [*filter(None, (self.stream.option(), self.operand(token)))]
            arrow = Atom("symbol", r"\to" if len(marks) == 1 else r"\approx", token)
            self.add(self.marked(token, marks[0], [arrow]) if marks else arrow)
        elif text in (r"\rm", *symbols.UPRIGHT, *symbols.TEXT):
            self.stream.take("*")
            self.upright(token, self.stream.until() if text == r"\rm" else self.operand(token))
        elif environment(token)[0] == "begin":
            self.add(*self.table(token))
        elif text == r"\cal":
            self.add(Atom("command", r"\mathcal", token, (self.argument(token),)))
        else:
            return False
        return True

    @property
    def follows_a_factor(self) -> bool:
        """Or a sign that would reach only the first term of a sum."""
        return any(
            last.kind != "symbol" or last.is_("-", "/", "*", r"\cdot") for last in self.atoms[-1:]
        )

    def group(self, token: Token, tokens: list[Token]) -> None:
        if Stream(tokens).peek() == "^" and self.atoms:  # It prints as a power of what is before.
            self.stream.push(tokens)
            return
        inside = _Layout(tokens, self.depth + 1)
        atoms = inside.row()
        if texts(atoms) == [","] and self.atoms and self.stream.peek().isdigit():
            raise ambiguous(token, "a decimal comma", "a mark for thousands")
        if self.atoms and f"\\{self.atoms[-1].text}" in symbols.OPERATORS:
            _require_no_sum(token, atoms)
            if texts(atoms[:1]) == ["-"]:
                atoms = [Atom("fence", "()", token, (paired(atoms),))]
        if self.stream.peek() not in ("^", "_"):
            self.add(*atoms)
            self.space += inside.space
        elif not atoms:
            self.add(Atom("symbol", "{}", token))
        elif len(atoms) == 2 and is_differential(*atoms):
            self.add(*atoms)
        elif len(atoms := paired(atoms)) > 1:
            whole = source_of(tokens)
            raise ambiguous(token, f"a script on all of {whole}", "one on its last symbol")
        elif atoms[0].sup is not None and self.stream.peek() == "^":
            self.add(Atom("fence", "()", token, (atoms,)))
        else:
            self.add(*atoms)

    def marked(self, token: Token, tokens: list[Token], row: Row) -> Atom:
        """A sign with a mark above or below: a range or a limit, a definition, or a reason.

        Any other mark makes another relation of it.
        """
        mark, sign = source_of(tokens), row[0] if len(row) == 1 and not row[0].has_scripts else None
        if sign and has_relation(inside := paired(self.inner(tokens))):
            if sign.kind == "word" or sign.is_(r"\to", r"\sim"):
                return replace(sign, sub=inside)
        elif sign and sign.is_relation and _REASON.search(mark):
            return sign
        elif sign and sign.is_("=") and re.search(r"def|Delta|triangle", mark):
            return replace(sign, text=":=")
        return Atom("symbol", r"\approx", token._replace(text=mark))

    def upright(self, token: Token, tokens: list[Token]) -> None:
        """A name, a formula in upright letters, or else prose, which may hold formulas."""
        stream, is_text = Stream(tokens), token.text in symbols.TEXT
        if _BECAUSE.fullmatch(reason := source_of(tokens)) or token.text in symbols.BETWEEN_LINES:
            self.add(Atom("text", reason, token))
            return
        while stream:
            own = stream.until("$", r"\(")
            words = "".join(
                SPACE if t.text in _GAPS else t.text for t in own if t.text not in _MUTE
            )
            name = words.strip()
            if name in (",", ".", ";"):
                self.add(Atom("symbol", name, token))
            elif _UPRIGHT_FORMULA.fullmatch(name) or name in symbols.GREEK:
                self.add(*self.inner(own))
            elif re.fullmatch("[A-Za-z][A-Za-z0-9]*", name) and not (is_text and words != name):
                self.add(Atom("word", name, token))
            elif match := _ENDS_IN_A_NAME.fullmatch(name):
                self.add(Atom("text", match[1], token), Atom("letter", match[2], own[-1]))
            elif name:
                self.add(Atom("text", " ".join(name.split()), token))
            elif is_text:
                self.space += sum(6 if "quad" in t.text else 2 for t in own if t.text in _GAPS)
            self.add(*self.inner(stream.until("$", r"\)")))

    def script(self, token: Token) -> None:
        is_limit = self.atoms and self.atoms[-1].is_(r"\to", r"\sim") and token.text == "_"
        is_apart = self.space and token.text == "_" and self.stream.peek() in ("{", *_DIGITS)
        if not self.atoms or (self.atoms[-1].is_infix and not is_limit) or is_apart:
            self.add(Atom("symbol", "{}", token))
        base, is_braced = self.atoms[-1], self.stream.peek() == "{"
        row = [Atom("symbol", r"\prime", token)] if token.text == "'" else self.argument(token)
        after = self.stream.pending[-1].text if self.stream else ""
        if not is_braced and after.isdigit() and texts(row)[:1] in [[d] for d in "0123456789"]:
            digit = row[0].text
            if base.kind != "symbol":  # After an integral sign, no reader takes it so.
                raise ambiguous(token, f"{token.text}{{{digit}{after}}}", f"{digit}, times {after}")
        if token.text != "_" and (primes := len([*takewhile(lambda a: a.is_(r"\prime"), row)])):
            base, row = replace(base, primes=base.primes + primes), row[primes:]
            self.atoms[-1] = base
            if not row:
                return
        is_starred = texts(row[:1]) == ["*"] and [atom.kind for atom in row[1:]] == ["number"]
        if is_starred and token.text == "^" and self.stream.peek() not in ("_", "(", r"\left"):
            base, row = Atom("fence", "()", token, ([replace(base, sup=row[:1])],)), row[1:]
        if (base.sub if token.text == "_" else base.sup) is not None:
            raise Unreadable(f"a second {token.text} needs braces", token)
        self.atoms[-1] = replace(base, sub=row) if token.text == "_" else replace(base, sup=row)

    def atom(self, token: Token, text: str) -> Atom:
        if text in _DIGITS and (number := self.run(text, _NUMBER, limits.NUMBER_DIGITS)):
            return Atom("number", number, token)
        if word := text[1:] if text in symbols.OPERATORS else text.isalpha() and self.run(text):
            return Atom("word", word, token)
        if text in symbols.GREEK or (text.isascii() and text.isalpha()):
            return Atom("letter", text.lstrip("\\"), token)
        if text == r"\dd":  # Of the physics package.
            return Atom("word", "d", token)
        if text == r"\sqrt":
            degree = paired(self.inner(self.stream.option() or []))
            return Atom("command", text, token, (self.argument(token), degree))
        if text in _ARITIES:
            parts = tuple(self.argument(token) for _ in range(_ARITIES[text]))
            return Atom("command", text, token, parts)
        if text == "\\\\" and self.stream and self.stream.pending[-1].text in ("[", "*"):
            _ = self.stream.take("*"), self.stream.option()
        return Atom("symbol", text, token)

    def run(self, start: str, pattern: re.Pattern[str] = _SPELT, most: int = 12) -> str:
        """Take the characters that match, after a start that has been taken."""
        ahead = (t.text if len(t.text) == 1 else SPACE for t in self.stream.pending[:-most:-1])
        match = pattern.match(start + "".join(ahead))
        for _ in match[0][len(start) :] if match else ():
            self.stream.pop()
        return match[0] if match else ""

    def table(self, token: Token) -> Row:
        """An array of relations that opens a formula only aligns them."""
        name = environment(token)[1]
        if name == "array":
            self.stream.argument()
        inside = self.inner(self.stream.until(token.text.replace("begin", "end", 1)))
        if name == "array" and not self.atoms and has_relation(inside):
            return inside
        is_braced = name == "array" and self.atoms and self.atoms[-1].is_(r"\{")
        if is_braced and self.stream.take(r"\right") and self.stream.take("."):
            name, _ = "cases", self.atoms.pop()
        text = "cases" if name in ("cases", "dcases") else r"\mathbf"
        return [Atom("command", text, token, (paired(inside),))]
