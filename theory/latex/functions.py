"""Named functions, and whether a bracket after a name holds an argument or a factor."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..formulas.records import BY_NAME
from .atoms import Atom, has_relation, is_sum, items, rows_in, split, texts
from .calculus import interval
from .conditions import WHOLE, all_of, within
from .cursor import Cursor
from .names import (
    FUNCTION_LETTERS,
    applied_names,
    has_label,
    has_power,
    indices,
    is_round,
    lone_name,
    name_of,
    stem,
)
from .symbols import BLACKBOARD, BOLD
from .terms import Level, Term, call, filled, joined, variable
from .tokens import ambiguous


class _Convention(NamedTuple):
    """A letter's usual meaning. A paper must mention its `cue`; a subscript is its `order`."""

    name: str
    cue: str = ""
    has_order: bool = False


_CONVENTIONS = {
    ("Gamma", 1): _Convention("Gamma"),
    ("Gamma", 2): _Convention("uppergamma"),
    ("gamma", 2): _Convention("lowergamma"),
    ("B", 2): _Convention("Beta"),
    ("Phi", 1): _Convention("Phi"),
    ("Phi_bar", 1): _Convention("Phi_bar"),
    ("zeta", 1): _Convention("zeta", "zeta"),
    ("zeta", 2): _Convention("zeta", "zeta"),
    ("U", 3): _Convention("hyperu", "hypergeometric"),
    ("O", 1): _Convention("O"),
    ("O_cal", 1): _Convention("O"),
    ("o", 1): _Convention("o"),
    ("K", 1): _Convention("besselk", "bessel", has_order=True),
    ("I", 1): _Convention("besseli", "bessel", has_order=True),
    ("E", 1): _Convention("expint", "exponential integral", has_order=True),
}
# These have too many meanings to be taken without a word from the paper.
_ONLY_IF_TOLD = {
    ("psi", 1): _Convention("digamma", "digamma|trigamma|polygamma"),
    ("M", 3): _Convention("hyp1f1", "kummer|confluent hypergeometric"),
    ("F", 4): _Convention("hyp2f1", "hypergeometric"),
    ("polygamma", 1): _Convention("polygamma", has_order=True),
}
_FORMULAS = {
    "cot": "cos({0})/sin({0})", "sec": "1/cos({0})", "csc": "1/sin({0})", "coth": "1/tanh({0})",
    "sech": "1/cosh({0})", "logit": "log({0}/(1 - {0}))", "sgn": "sign({0})",
    "erfcx": "exp({0}^2)*erfc({0})", "expit": "1/(1 + exp(-{0}))", "Phi_bar": "Phi(-{0})",
}  # fmt: skip
# Not cosh or log, whose power -1 is often a reciprocal.
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "logit": "expit"}
_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech")
_OPEN = ("log", "ln", *_WAVES, *_INVERSES.values())  # Their argument needs no brackets.
_FAMILIES = (*"BEIJKPQUW", "gamma")  # Functions, once they have an index or an accent.
_SOMETIMES = ("zeta", "chi", "Lambda", "Pi", "Theta", "Q")
_RISING = ("pochhammer", "rising factorial", "hypergeometric")
RANDOM = ("E", "P", "Pr", "Prob", "Var", "var", "Cov", "cov", "Corr")
_ORDERS = re.compile(r"Theta|Omega|omega|[Oo]_\w+")
NORMAL = ("N", "N_cal")
_NORMAL_DENSITY = re.compile("(normal|gaussian) (density|pdf)")
_SECOND_PARAMETER = re.compile(r"density[^.]* mean +and (\w+)")
_HYPERGEOMETRIC = {("1", "1"): "hyp1f1", ("2", "1"): "hyp2f1"}


def is_operator(atom: Atom | None) -> bool:
    """A function whose name is upright."""
    return atom is not None and atom.kind == "word" and atom.text in (*BY_NAME, *_FORMULAS)


def has_usual_meaning(name: str, prose: str) -> bool:
    """Whether a paper with this prose may mean a known function by the name."""
    known = (_CONVENTIONS | _ONLY_IF_TOLD).items()
    return any(
        letter == (name.partition("_")[0] if own.has_order else name) and re.search(own.cue, prose)
        for (letter, _), own in known
    )


def has_usual_arguments(letter: str, marks: list[str]) -> bool:
    """By the marks between them. Only a hypergeometric function has semicolons."""
    found = (_CONVENTIONS | _ONLY_IF_TOLD).get((letter, len(marks) + 1))
    return found is not None and (";" not in marks or found.name.startswith("hyp"))


@lru_cache(maxsize=1)
def _has_other_base(prose: str) -> bool:
    named = re.findall(r"[^.]{0,60}\b(?:base\b|binary log)[^.]{0,60}", prose)
    return any("log" in words and "natural" not in words for words in named)


def _arguments(cursor: Cursor, bracket: Atom) -> list[Term]:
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
        arguments = _arguments(cursor, bracket := cursor.pop())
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
    value = _called(name, arguments)
    if head.sub is not None:
        value = joined(value, "/", call("log", cursor.read(head.sub, head)))
    return with_powers(cursor, value, head, bracket)


def _called(name: str, arguments: list[Term]) -> Term:
    return filled(_FORMULAS[name], arguments) if name in _FORMULAS else call(name, *arguments)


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


def hypergeometric(cursor: Cursor, prescript: Atom) -> Term:
    head = cursor.pop()
    name = _HYPERGEOMETRIC.get(("".join(texts(prescript.sub)), "".join(texts(head.sub))))
    is_marked = head.primes or has_label(head)
    if not (name and head.text == "F" and cursor.next and cursor.next.is_bracket) or is_marked:
        raise prescript.fault("a script has nothing before it, and this is not 1F1 or 2F1,")
    arguments = _arguments(cursor, bracket := cursor.pop())
    return with_powers(cursor, call(name, *arguments), head, bracket)


def rising_factorial(cursor: Cursor, a: Term, bracket: Atom) -> Term:
    """(a)_n, in a paper that speaks of it."""
    prose = cursor.survey.notation.prose or ""
    if "falling" in prose or not any(cue in prose for cue in _RISING):
        raise ambiguous(bracket.token, "a rising factorial", "a falling one")
    top = call("Gamma", joined(a, "+", cursor.read(bracket.sub or (), bracket)))
    return raised(cursor, joined(top, "/", call("Gamma", a)), bracket)


def double_factorial(n: Term) -> Term:
    """It has no value unless n and the names in it are whole."""
    counts = {n.at(Level.ATOM), *(name for name in n.free if name[0] != "_")}
    are_whole = " and ".join(map(WHOLE.format, sorted(counts)))
    by_parity = f"cases({WHOLE.format('{0}/2')}, 1, sqrt(2/pi))/cases({are_whole}, 1, 0)"
    return filled("2^({0}/2)*Gamma({0}/2 + 1)*" + by_parity, [n])


def indicator(cursor: Cursor, head: Atom) -> Term | None:
    """Such as I(x > 0), or a bold 1 with the condition below it."""
    is_styled = head.text in (*BOLD, *BLACKBOARD) and head.kind == "command"
    if (texts(head.parts[0]) if is_styled else [head.text]) not in (["I"], ["1"]) or head.sup:
        return None
    if head.sub and is_round(cursor.next) and (ends := interval(cursor, head.sub)):
        bracket = cursor.pop()
        where = within(cursor.read(bracket.parts[0], bracket), *ends)
        return raised(cursor, call("cases", all_of(where), Term("1"), Term("0")), bracket)
    row = head.sub or cursor.pending[-1:]
    is_bracketed = len(row) == 1 and row[0].is_bracket and not row[0].has_scripts
    inside = row[0].parts[0] if is_bracketed else head.sub or ()
    if not has_relation(inside) or (head.sub and is_round(cursor.next)):
        return None
    if not head.sub:
        cursor.pop()
    return call("cases", cursor.condition(inside, head), Term("1"), Term("0"))


def applied(cursor: Cursor, head: Atom) -> Term | None:
    """A name before a bracket, as a function. None if it is a factor."""
    survey, bracket, head = cursor.survey, cursor.next, _with_its_order(cursor, head)
    name = name_of(replace(head, primes=0))
    if name in survey.implicit and not (bracket and bracket.is_bracket):
        own = [*map(variable, survey.notation.outline(name).arguments)]
        return with_powers(cursor, _defined(cursor, name, head, own), head, None)
    if not (bracket and bracket.is_bracket):
        return None
    is_call = name in survey.notation.functions and name not in survey.notation.defined
    has_several = len(items(bracket.parts[0])) > 1
    is_call = is_call and not (has_several and name in survey.notation.unknown)
    is_defined = name in survey.notation.functions - survey.notation.unknown
    if is_call and survey.notation.prose is not None and not is_defined and _ORDERS.fullmatch(name):
        raise head.fault(f"{name} may be an order of growth, which is not read,")
    if not is_defined and (density := _normal_density(cursor, head, bracket)):
        value = density
    elif is_call and (has_several or name not in survey.bare) and name != "pi":
        value = _defined(cursor, name, head, _arguments(cursor, cursor.pop()))
    elif not is_call and (convention := _convention(cursor, head, bracket)):
        order = [cursor.read(head.sub or (), head)] if convention.has_order else []
        is_quantile = convention.name == "Phi" and texts(head.sup) == ["-", "1"]
        if is_quantile and not head.primes:
            convention, head = _Convention("probit"), replace(head, sup=None)
        value = _called(convention.name, [*order, *_arguments(cursor, cursor.pop())])
        if head.primes:
            value = _defined(cursor, convention.name, head, _arguments(cursor, bracket))
    else:
        _require_factor(cursor, head, bracket, is_call)
        return None
    return with_powers(cursor, value, head, bracket)


def _normal_density(cursor: Cursor, head: Atom, bracket: Atom) -> Term | None:
    """N(x | m, s^2). A square, or the paper's words, must show that the last is the variance."""
    parts, marks = split(bracket.parts[0], lambda atom: atom.is_("|", r"\mid", ";", ","))
    is_density = texts(marks)[1:] == [","] and marks[0].text != ","
    prose = cursor.survey.notation.prose or ""
    is_phi = name_of(head) in ("phi", "varphi") and _NORMAL_DENSITY.search(prose)
    if not (is_density and (is_phi or name_of(head) in NORMAL)):
        return None
    x, mean, last = (cursor.read(part, cursor.next or head) for part in parts)
    squares = [name_of(a) for a in parts[2] if texts(a.sup) == ["2"]]
    told = {*_SECOND_PARAMETER.findall(prose)}
    is_told = told == {"variance"} and "precision" not in prose
    is_shown = squares and "/" not in last.text and told <= {"variance"}
    if not (last.text == "1" or is_told or is_shown):
        raise ambiguous(head.token, f"the variance {last}", "a deviation or a precision")
    cursor.pop()
    return filled("exp(-({0} - {1})^2/(2*{2}))/sqrt(2*pi*{2})", [x, mean, last])


def _with_its_order(cursor: Cursor, head: Atom) -> Atom:
    """A psi^{(k)} as psi_k; and a defined f^{(3)} with primes, which are usual up to two."""
    mark = head.sup[0] if head.sup and len(head.sup) == 1 else None
    if not (mark and is_round(mark) and is_round(cursor.next)) or mark.has_scripts or head.primes:
        return head
    plain, notation = replace(head, sup=None), cursor.survey.notation
    if name_of(plain) in notation.functions - notation.unknown:
        order = "".join(texts(mark.parts[0]))
        return replace(plain, primes=int(order)) if order in [*"3456789"] else head
    is_polygamma = name_of(plain) == "psi" and has_usual_meaning("psi", notation.prose or "")
    return replace(plain, text="polygamma", sub=mark.parts[0]) if is_polygamma else head


def _defined(cursor: Cursor, name: str, head: Atom, arguments: list[Term]) -> Term:
    """A derivative gets a definition of its own, so that it can be taken at any point."""
    notation, own = cursor.survey.notation, name
    names = notation.outline(name).arguments if name == "p" and notation.prose else ()
    for x, value in zip(names, arguments, strict=False):
        if value.text != x and value.free == {value.text}:
            raise ambiguous(head.token, f"the density of {x}, at {value}", f"that of {value}")
    if head.primes:
        if len(arguments) > 1:
            raise head.fault("a prime on a function of several arguments is not read,")
        own, t = name_of(head), "t0"
        while t in notation.variables | notation.defined:
            t += "0"
        order = f", {head.primes}" * (head.primes > 1)
        if own not in notation.functions:
            notation.helpers[f"{own}({t})"] = f"diff({name}({t}), {t}{order})"
    value = call(own, *arguments)
    marks = ({name} & notation.functions) | (indices(head) if name in notation.unknown else set())
    return replace(value, free=value.free | marks)


def _convention(cursor: Cursor, head: Atom, bracket: Atom) -> _Convention | None:
    prose, inside = cursor.survey.notation.prose, bracket.parts[0]
    known = _CONVENTIONS if prose is None else _CONVENTIONS | _ONLY_IF_TOLD
    marks = [atom.text for atom in inside if atom.is_(",", ";")]
    found = known.get((stem(head), len(marks) + 1))
    if not (found and has_usual_arguments(stem(head), marks)):
        return None
    if found.has_order != (head.sub is not None):
        return None
    if found.name == "Phi_bar" and "Phi" in cursor.survey.notation.functions:
        return None
    if name_of(replace(head, primes=0)) in cursor.survey.notation.unknown:
        return None
    if has_label(head) or (head.primes and (found.has_order or found.name in _FORMULAS)):
        return None
    if len(items(inside)) == 1 and cursor.survey.is_number(name_of(head)):
        return None
    letters = {atom.text for row in rows_in(head.sub or ()) for atom in row if stem(atom)}
    is_meant = letters <= {"nu"} if prose is None else re.search(found.cue, prose)
    return found if is_meant and (is_round(bracket) or not found.has_order) else None


def _require_factor(cursor: Cursor, head: Atom, bracket: Atom, is_also_function: bool) -> None:
    """a(x + 1) is a product, unless a may be a function or the bracket is of no use to one."""
    name, inside = name_of(head) or stem(head), bracket.parts[0]
    is_density = any(own.startswith("pi_") for own in cursor.survey.notation.functions)
    is_number = cursor.survey.is_number(name) and not (name == "pi" and is_density)
    if stem(head) in RANDOM and not is_number:
        raise head.fault("expectations and probabilities are not read,")
    if len(items(inside)) > 1 or has_relation(inside) or (head.kind == "word" and not is_number):
        raise head.fault(f"{name} is not a known function; define it with let,")
    is_idle = not (is_sum(inside) or bracket.has_scripts)
    is_cauchy = name == "pi" and ["2"] in (texts(atom.sup) for atom in inside)  # As pi(1 + x^2).
    is_suspect = (_may_be_function(cursor, head) and not is_cauchy) or head.primes or is_idle
    is_lone = is_round(bracket) and applied_names([head, bracket]) & {
        name_of(replace(head, primes=0))
    }
    is_power_of_number = bracket.sup is not None and inside and inside[0].kind == "number"
    if is_also_function or (is_lone and not is_power_of_number) or (is_suspect and not is_number):
        value = cursor.read(inside, bracket)
        raise ambiguous(
            head.token, f"the product {name}*({value})", f"a function {name} at {value}"
        )


def _may_be_function(cursor: Cursor, head: Atom) -> bool:
    """Any form of a letter that is a function, usually or in these formulas."""
    letter, _, marks = (name_of(head) or stem(head)).partition("_")
    own = {name.partition("_")[0] for name in cursor.survey.notation.functions}
    return letter in (*FUNCTION_LETTERS, *_SOMETIMES, *own) or (bool(marks) and letter in _FAMILIES)
