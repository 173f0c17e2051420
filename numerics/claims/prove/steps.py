"""The steps of a proof, and how they are written out for a reader."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sy

from ....theory.formulas.conditions import Relation
from ....theory.formulas.printing import formula_text
from ....theory.formulas.terms import Integral, Sum

_LONG = 48  # A term that is longer gets a name, if it stands twice.


class Step(NamedTuple):
    """A method that was used, and what it gave: a sentence with a {} for each of the `parts`.

    A sentence that ends in a colon opens a case.
    """

    method: str
    sentence: str = ""
    parts: tuple[object, ...] = ()

    @property
    def is_worth_saying(self) -> bool:
        """Not "it is enough that 0 >= 0"."""
        (only, *others) = self.parts or (None,)
        is_trivial = isinstance(only, Relation) and only.gap.is_Rational and not others
        return bool(self.sentence) and not is_trivial

    @property
    def text(self) -> str:
        shown = (_text(part) if isinstance(part, sy.Basic) else part for part in self.parts)
        return self.sentence.format(*shown)


def _text(f: sy.Basic) -> str:
    """With x^a for exp(a log x)."""

    def as_powers(exponent: sy.Expr) -> sy.Expr:
        factors, rest = [], []
        for term in sy.Add.make_args(exponent):
            logs = [factor for factor in sy.Mul.make_args(term) if isinstance(factor, sy.log)]
            if len(logs) == 1 and logs[0].args[0].free_symbols:
                factors.append(logs[0].args[0] ** (term / logs[0]))
            else:
                rest.append(term)
        return sy.Mul(sy.exp(sy.Add(*rest)), *factors)

    return formula_text(f.replace(sy.exp, as_powers))


def lines_of(steps: Sequence[Step]) -> list[str]:
    """Each thing is said once, and a case that needs no words of its own is left out."""
    said: list[str] = []
    for text in (step.text for step in steps if step.is_worth_saying):
        said += [text] if text.endswith(":") or text not in said else []
    lines: list[str] = []
    for text, following in zip(said, [*said[1:], ":"], strict=False):
        if lines and lines[-1].endswith(":") and not text.endswith(":"):
            lines[-1] += f" {text}"
        elif not (text.endswith(":") and following.endswith(":")):
            lines.append(text)
    return _with_names(lines, steps)


def _with_names(lines: list[str], steps: Sequence[Step]) -> list[str]:
    formulas = (part for step in steps for part in step.parts if isinstance(part, sy.Basic))
    terms = dict.fromkeys(_text(t) for f in formulas for t in sy.ordered(f.atoms(Integral, Sum)))
    whole = "\n".join(lines)
    named: list[str] = []
    for term in (term for term in terms if len(term) > _LONG and whole.count(term) > 1):
        name = f"[{len(named) + 1}]"
        lines = [line.replace(term, f"I{name}") for line in lines]
        named.append(f"Let I{name} = {term}")
    return named + lines
