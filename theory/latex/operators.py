"""Functions with upright names, such as log and sin, and powers."""

import re
from dataclasses import replace
from functools import lru_cache

from ..formulas.records import BY_NAME
from .atoms import Atom, items, texts
from .cursor import Cursor
from .names import (
    has_label,
    has_power,
    is_round,
    lone_name,
    stem,
)
from .terms import Level, Term, call, filled, joined
from .tokens import ambiguous

FORMULAS = {
    "cot": "cos({0})/sin({0})", "sec": "1/cos({0})", "csc": "1/sin({0})", "coth": "1/tanh({0})",
    "sech": "1/cosh({0})", "logit": "log({0}/(1 - {0}))", "sgn": "sign({0})",
    "erfcx": "exp({0}^2)*erfc({0})", "expit": "1/(1 + exp(-{0}))", "Phi_bar": "Phi(-{0})",
}  # fmt: skip
# Not cosh or log, whose power -1 is often a reciprocal.
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "logit": "expit"}
_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech")
_OPEN = ("log", "ln", *_WAVES, *_INVERSES.values())  # Their argument needs no brackets.


def is_operator(atom: Atom | None) -> bool:
    """A function whose name is upright."""
    return atom is not None and atom.kind == "word" and atom.text in (*BY_NAME, *FORMULAS)


@lru_cache(maxsize=1)
def _has_other_base(prose: str) -> bool:
    named = re.findall(r"[^.]{0,60}\b(?:base\b|binary log)[^.]{0,60}", prose)
    return any("log" in words and "natural" not in words for words in named)


def arguments_in(cursor: Cursor, bracket: Atom) -> list[Term]:
    if bracket.sub is not None or bracket.primes:
        raise bracket.fault("this mark on a function's bracket is not read,")
    return [cursor.read(item, bracket) for item in items(bracket.parts[0])]


def raised(cursor: Cursor, base: Term, atom: Atom) -> Term:
    """To the atom's superscript, if that is a power."""
    if atom.sup is None:
        return base
    exponent = cursor.read(atom.sup, atom)
    is_bracketed = len(atom.sup) == 1 and is_round(atom.sup[0]) and not atom.sup[0].has_scripts
    is_indexed = bool(stem(atom)) and (atom.sub is not None or atom.text[0].isupper())
    is_indexed |= is_operator(atom)
    if is_bracketed and (exponent.level == Level.ATOM or is_indexed):
        raise ambiguous(atom.token, f"the power {exponent}", "an index or a derivative")
    is_label = lone_name(atom.sup) and (atom.sup[0].kind == "word" or atom.sup[0].text.isupper())
    if is_label and base.free and not cursor.survey.is_exponent(exponent.text):
        raise ambiguous(atom.token, f"the power {exponent}", "a label or a transpose")
    return joined(base, "^", exponent)


def with_powers(cursor: Cursor, value: Term, head: Atom, bracket: Atom | None) -> Term:
    """As in f^2(x) and f(x)^2."""
    if has_power(head):
        if texts(head.sup) == ["-", "1"]:
            raise ambiguous(head.token, f"1/{value}", "the inverse function")
        label = "" if is_operator(head) else lone_name(head.sup or ())
        if label and not cursor.survey.is_exponent(label):
            raise ambiguous(head.token, f"the power {label}", "a label")
        value = raised(cursor, value, head)
    return raised(cursor, value, bracket) if bracket else value


def operator(cursor: Cursor, head: Atom) -> Term:
    if head.text in _INVERSES and texts(head.sup) == ["-", "1"]:
        head = replace(head, text=_INVERSES[head.text], sup=None)
    name, bracket = head.text, None
    if name in ("log", "ln") and texts(head.sup) == ["+"]:
        return call("max", operator(cursor, replace(head, sup=None)), Term("0"))
    if head.primes or (head.sub is not None and name != "log") or has_label(head):
        raise head.fault(f"this mark on {name} is not read,")
    if name == "log" and head.sub is None and _has_other_base(cursor.survey.notation.prose or ""):
        raise ambiguous(head.token, "the natural logarithm", "one to the base that the paper names")
    is_of_a_factorial = name in ("log", "ln") and texts(cursor.pending[-2:-1]) == ["!"]
    if cursor.next and cursor.next.is_bracket and not is_of_a_factorial:
        arguments = arguments_in(cursor, bracket := cursor.pop())
        holds_a_sum = arguments[0].level == Level.SUM and not bracket.has_scripts
        if (
            holds_a_sum
            and (after := cursor.next)
            and (name in _WAVES or (name in ("log", "ln") and not after.space))
            and after.kind == "letter"
            and after.text != "e"
        ):
            inside = joined(arguments[0], "*", Term(after.text))
            raise ambiguous(head.token, f"{name}({arguments[0]})*{after.text}", f"{name}({inside})")
        is_open = name in _OPEN and not bracket.has_scripts
        other, inner = cursor.next, bracket.parts[0]
        is_whole = not any(atom.is_("+", "-", "/") or atom.text == r"\frac" for atom in inner)
        if is_open and other and other.is_bracket and not other.space and not is_whole:
            inside = joined(arguments[0], "*", factor := cursor.factor())
            outside = joined(call(name, arguments[0]), "*", factor)
            raise ambiguous(head.token, outside.text, call(name, inside).text)
        if (
            is_open
            and bracket.text == "[]"
            and len(bracket.parts[0]) == 1
            and cursor.factor_follows
        ):
            raise ambiguous(bracket.token, f"the argument {arguments[0]}", "a power, as in physics")
        is_factorial = cursor.next is not None and cursor.next.is_("!")
        may_be_a_base = bracket.sup is not None and not (lone_name(inner) and is_round(bracket))
        if is_factorial or (may_be_a_base and name in ("exp", *_OPEN)):
            mark = (
                "!"
                if is_factorial
                else f"^{cursor.read(bracket.sup or (), bracket).at(Level.ATOM)}"
            )
            inside = arguments[0]
            raise ambiguous(head.token, f"({name}({inside})){mark}", f"{name}(({inside}){mark})")
    else:
        arguments = [_unbracketed(cursor, head)]
    if len(arguments) not in (BY_NAME[name].counts if name in BY_NAME else (1,)):
        raise head.fault(
            f"{name} does not take {len(arguments)} argument{'s' * (len(arguments) > 1)},"
        )
    value = called(name, arguments)
    if head.sub is not None:
        value = joined(value, "/", call("log", cursor.read(head.sub, head)))
    return with_powers(cursor, value, head, bracket)


def called(name: str, arguments: list[Term]) -> Term:
    return filled(FORMULAS[name], arguments) if name in FORMULAS else call(name, *arguments)


def _unbracketed(cursor: Cursor, head: Atom) -> Term:
    """One factor; or more in sin 2x and log 2 pi. It ends at a sign, or at the next function."""
    name, argument = head.text, cursor.factor()
    while (atom := cursor.next) and atom.kind == "letter" and not atom.space:
        is_usual = name in _WAVES or (argument.text.isdigit() and atom.text == "pi")
        if not is_usual or atom.text == "e" or any(map(is_round, cursor.pending[-2:-1])):
            break
        argument = joined(argument, "*", cursor.factor())
    sign = "/" if cursor.next and cursor.next.is_("/") else "*"
    after = cursor.pending[-2:-1] if sign == "/" else cursor.pending[-1:] * cursor.factor_follows
    if after and not (is_operator(after[0]) or after[0].is_(r"\int", r"\sum", r"\prod")):
        _, other = cursor.take("/"), cursor.factor()
        outside, inside = joined(call(name, argument), sign, other), joined(argument, sign, other)
        raise ambiguous(head.token, outside.text, call(name, inside).text)
    return argument
