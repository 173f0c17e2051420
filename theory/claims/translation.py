"""A claim's LaTeX, read with what the rest of the claim says of its names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..errors import InputError
from ..formulas.syntax import Node, parse
from ..latex import reading as latex
from ..latex.delimiters import is_latex, spans
from ..latex.names import Notation, bare_names, head_of
from ..latex.reading import Reading
from .claim import Claim
from .display import written
from .lets import free_names
from .outlines import outline, require_no_moving_sequence
from .problem import lets_of, statements
from .words import PRIOR_FUNCTIONS

_NAME = re.compile(r"(?<![\w.])[A-Za-z]\w*\b(?!\s*\()")


def translated(claim: Claim) -> Claim:
    if (claim := _Translator(claim).claim()).tends:
        require_no_moving_sequence(claim)
    return _with_counts(claim)


def _with_counts(claim: Claim) -> Claim:
    """The n of a typeset sum from 1 to n is a count. It may be 0 if a hypothesis names it."""
    taken = {*_NAME.findall(" ".join((claim.tends, *claim.own_names, *dict(claim.at))))}
    spoken = {*_NAME.findall(" ".join((*claim.shared, *claim.given)))}
    counts: dict[str, str] = {}
    for _, _, tree in statements(claim) if claim.states or claim.steps else ():
        for node in tree.walk():
            match node:
                case Node("call", _, "sum", (_, _, Node("number") as first, last)):
                    names = free_names(last)
                    is_rounded = any(part.kind == "call" for part in last.walk())  # As floor(x) is.
                    if len(names) == 1 and names <= free_names(tree) - taken and not is_rounded:
                        least = Fraction(first.text) - (1 if names & spoken else 0)
                        counts.setdefault(min(names), f"{written(last)} >= {least}")
    said = ((f"the last index {n}", str(Reading("", [own], [n]))) for n, own in counts.items())
    return replace(
        claim,
        given=(*claim.given, *counts.values()),
        integer=tuple(dict.fromkeys((*claim.integer, *counts))),
        readings=(*claim.readings, *said),
    )


@contextmanager
def _in_part(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}" if key else str(error)) from None


def _head(text: str) -> str:
    """A name, or the left side of a definition."""
    if not is_latex(text):
        return text
    with latex.placing_faults(text):
        start, stop, *inside = next(spans(text))
        if (start, stop) != (0, len(text)) or not (found := head_of(latex.atoms_of(text, *inside))):
            raise InputError(f"expected a name, or a function such as $f(x)$; got {text!r}")
    return found


class _Translator:
    def __init__(self, claim: Claim) -> None:
        self.typed = claim
        self.added = Reading()
        self.readings: list[tuple[str, str]] = []
        with _in_part("let"):
            self.let = {_head(head): body for head, body in claim.let}
        self.integer, self.uniform = (*map(_head, claim.integer),), (*map(_head, claim.uniform),)
        heads = [*map(parse, self.let)]
        functions = {head.text for head in heads if head.kind == "call"}
        defined = {head.text for head in heads} - functions
        functions |= {*claim.function_names, *(PRIOR_FUNCTIONS if claim.priors else ())}
        variables, unknown = self._variables() - functions, {*claim.function_names}
        self.notation = Notation(functions - defined, defined, variables, unknown=unknown)

    def _variables(self) -> set[str]:
        """The names that the hypotheses and the plain texts use as numbers."""
        claim, names = self.typed, {*self.integer, *self.uniform, *dict(self.typed.at)}
        hypotheses = (*claim.shared, *claim.given)
        for text in (claim.states, *claim.steps, *hypotheses, *self.let.values()):
            if not is_latex(text):
                names |= {*_NAME.findall(text)}
            elif text in hypotheses:
                with suppress(InputError):  # It is reported when its turn comes.
                    for _, _, *inside in spans(text):
                        names |= bare_names(latex.atoms_of(text, *inside)) - {"e"}
        return names

    def claim(self) -> Claim:
        claim = self.typed
        let = {head: body for head, body in self.let.items() if not is_latex(body)}
        known = lets_of(replace(claim, let=(*let.items(),)))
        self.notation.outline = partial(outline, known)
        for head in (head for head in self.let if head not in let):
            let[head] = self._text(self.let[head], key := f"let {head}")
            with _in_part(key):
                known.define(head, let[head])
        shared = tuple(self._text(text, "given") for text in claim.shared)
        given = tuple(self._text(text, "given") for text in claim.given)
        steps = tuple(self._text(text, f"step {n}") for n, text in enumerate(claim.steps, 1))
        states, tends = self._text(claim.states, ""), self._tends(claim.tends)
        if len(limits := {"".join(own.split()) for own in (tends, self.added.tends) if own}) > 1:
            raise InputError(f"a claim has one limit; got {' and '.join(sorted(limits))}")
        return replace(
            claim,
            states=states,
            steps=steps,
            shared=tuple(filter(None, shared)),
            given=tuple(dict.fromkeys(filter(None, (*given, *self.added.given)))),
            let=(*((head, let[head]) for head in self.let), *self.notation.helpers.items()),
            integer=tuple(dict.fromkeys((*self.integer, *self.added.integer))),
            uniform=self.uniform,
            tends=tends or self.added.tends,
            readings=(*claim.readings, *self.readings),
        )

    def _tends(self, text: str) -> str:
        if not is_latex(text):
            return text
        with _in_part("as"), latex.placing_faults(text):
            start, stop, *inside = next(spans(text))
            if (start, stop) != (0, len(text)):
                raise InputError(rf"expected one formula, such as $n \to \infty$; got {text!r}")
            row = latex.atoms_of(text, *inside)
            self.readings.append(
                (text, plain := latex.tends(latex.reader_for(row, self.notation), row))
            )
        return plain

    def _text(self, text: str, key: str) -> str:
        if not is_latex(text):
            return text
        with _in_part(key), latex.placing_faults(text):
            reading = self._reading(text, is_hypothesis=key == "given")
            if key.startswith(("let", "given")) and reading.tends:
                raise InputError("only a statement can have a limit")
            if key.startswith("let") and (reading.given or reading.integer):
                raise InputError("a definition cannot have a side condition; put it in given")
            if reading.tends and self.added.tends not in ("", reading.tends):
                raise InputError(f"a claim has one limit, and this has {self.added.tends} too")
        self.readings.append((" ".join(text.split()), str(reading)))
        self.added.given += reading.given
        self.added.integer += reading.integer
        self.added.tends = reading.tends or self.added.tends
        return reading.text

    def _reading(self, text: str, is_hypothesis: bool) -> Reading:
        """A formula among plain text is a part in brackets, and keeps its side conditions."""
        plain, position = "", 0
        for start, stop, *inside in spans(text):
            reading = latex.read(latex.atoms_of(text, *inside), self.notation, is_hypothesis)
            if (start, stop) == (0, len(text)):
                return reading.with_integers_apart() if is_hypothesis else reading
            if reading.tends:
                raise InputError("give a formula with a limit a claim of its own")
            plain += f"{text[position:start]}({reading.as_one()})"
            position = stop
        return Reading(written(parse(plain + text[position:])))
