"""Whether a bracket after a name holds an argument or a factor; and rarer notations."""

import re
from dataclasses import replace

from .atoms import Atom, has_relation, is_sum, items, texts
from .calculus import interval
from .conditions import WHOLE, all_of, within
from .conventions import Convention, has_usual_meaning, normal_density, usual_function
from .cursor import Cursor
from .names import (
    FUNCTION_LETTERS,
    applied_names,
    has_label,
    indices,
    is_round,
    name_of,
    stem,
)
from .operators import arguments_in, called, raised, with_powers
from .symbols import BLACKBOARD, BOLD
from .terms import Level, Term, call, filled, joined, variable
from .tokens import ambiguous

_FAMILIES = (*"BEIJKPQUW", "gamma")  # Functions, once they have an index or an accent.
_SOMETIMES = ("zeta", "chi", "Lambda", "Pi", "Theta", "Q")
_RISING = ("pochhammer", "rising factorial", "hypergeometric")
RANDOM = ("E", "P", "Pr", "Prob", "Var", "var", "Cov", "cov", "Corr")
_ORDERS = re.compile(r"Theta|Omega|omega|[Oo]_\w+")
_HYPERGEOMETRIC = {("1", "1"): "hyp1f1", ("2", "1"): "hyp2f1"}


def hypergeometric(cursor: Cursor, prescript: Atom) -> Term:
    head = cursor.pop()
    name = _HYPERGEOMETRIC.get(("".join(texts(prescript.sub)), "".join(texts(head.sub))))
    is_marked = head.primes or has_label(head)
    if not (name and head.text == "F" and cursor.next and cursor.next.is_bracket) or is_marked:
        raise prescript.fault("a script has nothing before it, and this is not 1F1 or 2F1,")
    arguments = arguments_in(cursor, bracket := cursor.pop())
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
    if not is_defined and (density := normal_density(cursor, head, bracket)):
        value = density
    elif is_call and (has_several or name not in survey.bare) and name != "pi":
        value = _defined(cursor, name, head, arguments_in(cursor, cursor.pop()))
    elif not is_call and (convention := usual_function(cursor, head, bracket)):
        order = [cursor.read(head.sub or (), head)] if convention.has_order else []
        is_quantile = convention.name == "Phi" and texts(head.sup) == ["-", "1"]
        if is_quantile and not head.primes:
            convention, head = Convention("probit"), replace(head, sup=None)
        value = called(convention.name, [*order, *arguments_in(cursor, cursor.pop())])
        if head.primes:
            value = _defined(cursor, convention.name, head, arguments_in(cursor, bracket))
    else:
        _require_factor(cursor, head, bracket, is_call)
        return None
    return with_powers(cursor, value, head, bracket)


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
        if value.text != x and value.free:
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
