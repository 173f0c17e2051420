"""From a row of atoms to a term: sums, products and their factors."""

import re
from dataclasses import replace

from .. import limits
from . import calculus, derivatives, functions, operators, sequences
from .atoms import Atom, Row, is_sum, split, texts
from .conditions import conjunction
from .cursor import Cursor
from .doubts import other_readings
from .ellipses import appended
from .functions import RANDOM
from .names import (
    INDEX_LETTERS,
    bare_names,
    has_power,
    indices,
    is_round,
    lone_name,
    name_of,
    stem,
)
from .operators import raised
from .symbols import ACCENTS, BLACKBOARD, TEXT, usual, why_not
from .terms import Level, Term, call, joined, made, negated, variable
from .tokens import ambiguous

_FENCES = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_BIG_SIGNS = {r"\int": calculus.integral, r"\sum": calculus.series, r"\prod": calculus.series}
_LATTICE = {r"\wedge": "min", r"\vee": "max"}
_OPPOSITES = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}
_INTEGER_PART = re.compile("(integer|integral) part\\b|(greatest|largest) integer")
_OTHERWISE = ("otherwise", "else", "elsewhere", "o.w", "o/w")


class Reader(Cursor):
    def read(self, row: Row, owner: Atom) -> Term:
        parts, signs = split(row, lambda atom: atom.is_(*_LATTICE))
        terms = [Reader(part, owner, self.survey).whole() for part in parts]
        if not signs:
            return terms[0]
        if len({*texts(signs)}) > 1 or any(len(part) > 1 for part in parts):
            raise ambiguous(signs[0].token, "an extremum of its neighbours", "of the whole sides")
        return call(_LATTICE[signs[0].text], *terms)

    def condition(self, row: Row, owner: Atom) -> Term:
        return conjunction(self, row, owner)

    def whole(self) -> Term:
        total = self.signed()
        total = self.evaluated(total) if self.next and self.next.is_("|", r"\rvert") else total
        terms = [("+", total)]
        while sign := self.take("+", "-"):
            turns = terms[1:] and terms[-2][0] == terms[-1][0] != sign.text
            if (dots := self.take(r"\dots")) and (turns or not (sign := self.take("+", "-"))):
                raise dots.fault(why_not(dots.text))
            term = self.signed()
            self.require_outside(total, term, sign)
            total = appended(self, terms, total, (sign.text, term), dots)
        if (atom := self.next) and atom.sub and atom.sup and atom.is_("|", r"\rvert"):
            raise ambiguous(atom.token, "limits for the last term", "for the whole sum")
        if atom:
            raise atom.fault(why_not(atom.text))
        return replace(total, open_ended=frozenset(), fixed=frozenset())

    def evaluated(self, term: Term) -> Term:
        bar = self.pop()
        if not (bar.sub and bar.sup):
            raise bar.fault(why_not("|"))
        return calculus.between(self, term, bar)

    def require_outside(self, earlier: Term, later: Term, at: Atom) -> None:
        names = self.survey.notation.with_sources(later.free)
        for x in sorted(earlier.open_ended & {name.lstrip("_") for name in names}):
            raise ambiguous(at.token, f"{later} inside the form that binds {x}", "outside it")
        for x in sorted(later.fixed & earlier.free):
            raise ambiguous(at.token, f"a value of {x} for {later}", f"for {earlier} too")

    def signed(self) -> Term:
        sign = self.take("+", "-")
        term = self.product()
        return negated(term) if sign and sign.text == "-" else term

    def product(self) -> Term:
        is_integral = self.next is not None and self.next.is_(r"\int")
        total = self.factor()
        ended = total.open_ended if is_integral else frozenset()
        factors = [("*", total)]
        while (sign := self.take("/", "*", r"\cdot")) or self.factor_follows:
            if dots := self.take(r"\dots"):
                sign = self.take("*", r"\cdot") or dots
            before, start = self.last, self.next or self.last
            is_quotient = sign is not None and sign.text == "/"
            term = negated(self.factor()) if sign and self.take("-") else self.factor()
            self.require_outside(total, term, start)
            if sign is None:
                self.require_no_argument(before, start, term)
                _require_factor(before, start, total, term, self.pending[:-3:-1])
            elif is_quotient and self.factor_follows:
                other = self.factor()
                first = f"({joined(total, '/', term)})*{other.at(Level.POWER)}"
                raise ambiguous(
                    sign.token, first, joined(total, "/", joined(term, "*", other)).text
                )
            ended |= term.open_ended if start.is_(r"\int") else frozenset()
            operation = "/" if is_quotient else "*"
            total = appended(self, factors, total, (operation, term), dots)
        # A differential ends an integral's scope for the terms after it.
        return replace(total, open_ended=total.open_ended - ended)

    def require_no_argument(self, before: Atom, atom: Atom, term: Term) -> None:
        """As in (1 - Phi)(x), where what stands before the bracket may be a function."""
        if not (is_round(atom) and before.parts and not atom.space):
            return
        names = {name.removesuffix("_prime") for name in bare_names([before])}
        is_needless = names and not atom.has_scripts and len(atom.parts[0]) == 1
        is_needless = is_needless and atom.parts[0][0].kind in ("letter", "number")
        if is_needless or before.primes or names & {"Phi", "Gamma", *self.survey.implicit}:
            raise ambiguous(atom.token, f"a factor {term}", "the argument of what is before it")

    def factor(self) -> Term:
        atom, survey = self.pop(), self.survey
        survey.depth += 1
        try:
            if survey.depth > limits.NESTING:
                raise atom.fault(f"nested over {limits.NESTING} deep")
            term = functions.indicator(self, atom) or self.primary(atom)
        finally:
            survey.depth -= 1
        if mark := self.take("!"):
            second = None if mark.has_scripts else self.take("!")
            term = functions.double_factorial(term) if second else call("factorial", term)
            term = raised(self, term, second or mark)
        if len(term.text) > limits.FORMULA_LENGTH:
            raise atom.fault(f"a formula may have {limits.FORMULA_LENGTH:,} characters,")
        return term

    def primary(self, atom: Atom) -> Term:
        if form := _BIG_SIGNS.get(atom.text):
            return form(self, atom)
        if atom.kind == "word" and atom.sub is not None and atom.sup is None:
            if atom.text == "lim":
                return calculus.limit(self, atom)
            if atom.text in ("sup", "inf", "max", "min"):
                return calculus.extremum(self, atom)
        if operators.is_operator(atom) and atom.text not in self.survey.notation.functions:
            return operators.operator(self, atom)
        if atom.is_("{}"):
            return functions.hypergeometric(self, atom)
        atom = calculus.as_fraction(self.with_its_word(atom))
        if calculus.is_derivative(atom):
            return derivatives.derivative(self, atom)
        if stem(atom):
            if atom.token.text[1:] == atom.text and atom.kind == "word" and atom.text not in RANDOM:
                raise atom.fault(why_not(atom.token.text))
            if index := sequences.index_of(atom, self.survey.notation):
                term, bracket = sequences.term_of(self, atom, index)
                return operators.with_powers(self, term, atom, bracket)
            sequences.require_no_sequence(atom, self.survey.notation)
            return functions.applied(self, atom) or self.name(atom)
        return self.fence(atom) if atom.kind == "fence" else self.scripted(self.plain(atom), atom)

    def with_its_word(self, atom: Atom) -> Atom:
        """A run of letters that has a definition is one name."""
        count, notation = len(self.survey.words.get(id(atom), "")), self.survey.notation
        word = self.survey.as_name([atom, *self.pending[:-count:-1]]) if count else ()
        if len(word) != 1 or name_of(word[0]) not in notation.defined | notation.functions:
            return atom
        del self.pending[1 - count :]
        self.last = word[0]
        return word[0]

    def scripted(self, term: Term, atom: Atom) -> Term:
        if atom.sub is not None or atom.primes:
            raise atom.fault("a subscript or a prime is read only on a name,")
        return raised(self, term, atom)

    def name(self, atom: Atom) -> Term:
        name, notation = name_of(atom), self.survey.notation
        if atom.text in RANDOM and (
            atom.kind == "word" or (atom.text == "E" and self.factor_follows)
        ):
            raise atom.fault("expectations and probabilities are not read,")
        for first, second in other_readings(self, atom):
            raise ambiguous(atom.token, first, second)
        if name == "e" and "e" not in notation.defined:
            return call("exp", Term("1") if atom.sup is None else self.read(atom.sup, atom))
        hidden = {f"_{index}" for index in notation.outline(name).indices}
        free = {name} - {"pi"} | (hidden if name in notation.defined else indices(atom))
        term = Term(name, free=frozenset(free))
        return raised(self, term, atom) if has_power(atom) else term

    def fence(self, atom: Atom) -> Term:
        if not (atom.is_bracket or atom.text in _FENCES):
            raise atom.fault("these brackets do not match,")
        inside = atom.parts[0]
        if atom.text == "||":
            self.require_one_pairing(atom)
        term = self.read(inside, atom)
        if atom.text == "[]" and self.may_be_integer_part(atom, term):
            raise ambiguous(atom.token, f"({term})", f"floor({term})")
        if texts(inside) == [r"\binom"] and is_round(atom) and not atom.has_scripts:
            raise ambiguous(atom.token, term.text, "a number of multisets")
        if atom.text == r"\{\}" and lone_name(inside):
            raise ambiguous(atom.token, f"({term})", f"the fractional part of {term}")
        term = call(_FENCES[atom.text], term) if atom.text in _FENCES else term
        if atom.is_bracket and atom.primes and atom.sub is None and atom.sup is None:
            if self.next and self.next.is_bracket and texts(self.next.parts[0]) == texts(inside):
                raise ambiguous(atom.token, "a transpose", "a derivative")
            x = calculus.variable_of(self, term, atom, "a derivative in")
            return call("diff", term, variable(x), *[Term(str(atom.primes))] * (atom.primes > 1))
        if atom.is_bracket and not atom.primes:
            if texts(atom.sub) == ["+"] or (texts(atom.sup) == ["+"] and atom.sub is None):
                return self.positive_part(term, atom)
            if atom.sub and atom.sup and (atom.text == "[]" or "=" in texts(atom.sub)):
                return calculus.between(self, term, atom)
            if atom.sub and atom.text == "()":
                return functions.rising_factorial(self, term, atom)
        return self.scripted(term, atom)

    def positive_part(self, term: Term, bracket: Atom) -> Term:
        """Its power is 0 where it is, even the power 0."""
        if not term.free:
            raise ambiguous(bracket.token, f"the positive part of {term}", "a side of it")
        part, exponent = call("max", term, Term("0")), "".join(texts(bracket.sup))
        if bracket.sub is None or bracket.sup is None:
            return part
        if exponent.isdigit() and int(exponent):
            return raised(self, part, bracket)
        is_positive = made(f"{term} > 0", Level.SUM, term)
        return call("cases", is_positive, raised(self, term, bracket), Term("0"))

    def may_be_integer_part(self, brackets: Atom, term: Term) -> bool:
        """If the paper speaks of one; or they group nothing, as in [x], [n/2] or [sqrt n]^2."""
        if brackets.sub and brackets.sup:
            return False
        inside = brackets.parts[0]
        is_idle = texts(inside) == [r"\sqrt"] or not (
            brackets.has_scripts or term.level == Level.SUM
        )
        is_usual = lone_name(inside) or term.free & {*INDEX_LETTERS}
        return bool(
            (is_idle and is_usual) or _INTEGER_PART.search(self.survey.notation.prose or "")
        )

    def require_one_pairing(self, bars: Atom) -> None:
        """Plain bars do not say which way they face, as in |a|b|c|."""
        if texts(bars.parts[0]) == ["||"]:
            raise ambiguous(bars.token, "a norm", "an absolute value, twice")
        (between, *_), others = split(self.pending[::-1], _has_plain_bars)
        is_open = others and between and _has_plain_bars(bars)
        if is_open and not (between[0].is_infix or between[-1].is_infix):
            raise ambiguous(bars.token, "two absolute values in turn", "one inside the other")

    def plain(self, atom: Atom) -> Term:
        """What the atom is without its scripts."""
        if atom.kind == "number" or atom.is_(r"\infty"):
            return Term(atom.text if atom.kind == "number" else "oo")
        if atom.kind == "text":
            raise atom.fault(f"the words {atom.text!r} are not read,")
        if atom.text == "cases":
            return self.cases(atom)
        if atom.text in BLACKBOARD and texts(atom.parts[0]) in (["E"], ["P"], ["V"]):
            raise atom.fault("expectations and probabilities are not read,")
        if atom.text in ACCENTS:
            raise atom.fault(f"{atom.text} is read only on a single name,")
        if atom.text not in (r"\frac", r"\binom", r"\sqrt"):
            raise atom.fault(why_not(atom.text))
        if atom.text == r"\frac" and atom.parts[1][1:] and all(map(_starts_with_d, atom.parts)):
            raise ambiguous(atom.token, "a derivative", "a fraction with the factor d")
        first = self.read(atom.parts[0], atom)
        if atom.text == r"\sqrt" and not atom.parts[1]:
            return call("sqrt", first)
        second = self.read(atom.parts[1], atom)
        if atom.text == r"\sqrt":
            return joined(first, "^", joined(Term("1"), "/", second))
        return (
            joined(first, "/", second) if atom.text == r"\frac" else call("binomial", first, second)
        )

    def cases(self, atom: Atom) -> Term:
        """Where no row applies there is no value, so the last is divided by its indicator."""
        arguments: list[Term] = []
        for line in filter(None, split(atom.parts[0], lambda part: part.is_("\\\\"))[0]):
            columns = [*filter(None, split(line, lambda part: part.is_("&"))[0])]
            if len(columns) < 2 or len(arguments) % 2:
                raise atom.fault("each case needs a value, then &, then its condition,")
            value, rest = columns[0], [part for column in columns[1:] for part in column]
            term = self.read(value[:-1] if value[-1].is_(",", ";") else value, atom)
            is_last = rest[0].text.lower().strip(" ,.") in _OTHERWISE
            arguments += [term] if is_last else [self.condition(rest, atom), term]
        if len(arguments) < 3:
            raise atom.fault("cases need two rows or more,")
        if len(arguments) % 2 == 0:
            *arguments, where, last = arguments
            indicator = call("cases", where, Term("1"), Term("0"))
            is_the_rest = where.text in map(_opposite, arguments[::2])
            arguments.append(last if is_the_rest else joined(last, "/", indicator))
        return call("cases", *arguments)


def _starts_with_d(row: Row) -> bool:
    return texts(row[:1]) == ["d"] and row[0].sub is None and not any(a.is_infix for a in row[1:2])


def _opposite(condition: Term) -> str:
    """Of a single relation; otherwise nothing."""
    signs = [word for word in condition.text.split() if word in _OPPOSITES]
    is_single = len(signs) == 1 and "cases(" not in condition.text
    return condition.text.replace(signs[0], _OPPOSITES[signs[0]]) if is_single else ""


def _has_plain_bars(atom: Atom) -> bool:
    return atom.text == "||" and usual(atom.token.text) == "|"


def _require_factor(before: Atom, atom: Atom, left: Term, right: Term, after: Row) -> None:
    """With no sign before it, a word may be prose; and 1 000, 2 1/2 or 1e-5 may be one number."""
    if atom.token.text in TEXT and right.text == atom.text:
        raise ambiguous(atom.token, f"a factor {right}", "a remark")
    is_last = is_round(atom) and not (after or atom.has_scripts or is_sum(atom.parts[0]))
    if is_last and atom.space > 1:
        raise ambiguous(atom.token, f"a factor {right}", "the formula's number")
    if before.kind != "number" or before.has_scripts:
        return
    is_fraction = atom.text == r"\frac" and all(p.isdigit() for p in right.text.split("/"))
    has_digits = len(after) == 2 and after[0].is_("+", "-") and after[1].kind == "number"
    is_exponent = lone_name([atom]) in ("e", "E") and (has_digits or before.text == "1")
    if atom.kind == "number" or is_fraction or is_exponent:
        raise ambiguous(atom.token, joined(left, "*", right).text, "one number")
