"""A claim, as text. Nothing here is decided."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..formulas.syntax import Node, parse

NOT_CHECKABLE = ("definition", "quoted result")
REMARKS = ("notation", "missing hypothesis", "not sharp")
PROVENANCES = ("as printed", "beyond the paper", "seen", "derived", "recalled", "own")
RECONSTRUCTED = PROVENANCES[2:]
# A step that starts with a relation sign continues the one before it.
CONTINUES = re.compile(r"==|!=|[<>~\u223c\u2264\u2265\u2260]")


class Citation(NamedTuple):
    """Another claim, and `values` for its names, as in "x = 2*y, f(t) = t^2"."""

    id: str
    values: str = ""

    @property
    def assignments(self) -> list[tuple[Node, Node]]:
        equations = parse(f"with({re.sub('(?<![=<>!])=(?!=)', '==', self.values)})")
        for part in equations.children:
            if not (part.kind == "relation" and part.text == "==" and is_head(part.children[0])):
                raise part.fault("expected a value such as x = 1 or f(t) = t^2")
        return [(part.children[0], part.children[1]) for part in equations.children]


def is_head(node: Node) -> bool:
    """Whether it is a name, or a function of one name."""
    is_call = node.kind == "call" and [child.kind for child in node.children] == ["name"]
    return is_call or node.kind == "name"


@dataclass(frozen=True)
class Claim:
    """A statement, or a chain of steps, that should hold wherever the hypotheses do.

    `given` holds the claim's own hypotheses and `shared` those of its file. The claim is made for
    each of `priors`. A name in `at` is sampled only from its list.
    With `tends`, such as "tau -> 0", it holds in the end, at once for all `uniform` names.
    Without `prove`, no proof is sought. With `proved`, nothing less than one will do.
    It is made for all `functions`. Each of `hints` and `uses` has its step's number, or 0 for all.
    `lemmas` are all the claims that it rests on, by their ids, each after its own.
    `source` is the file that it came from. `readings` pair its LaTeX with what that was read as.
    A drafted claim has its paper's `line` and `latex`, and is `confirmed` only by its user.
    """

    id: str = "statement"
    states: str = ""
    steps: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    let: tuple[tuple[str, str], ...] = ()
    integer: tuple[str, ...] = ()
    priors: tuple[str, ...] = ()
    at: tuple[tuple[str, str], ...] = ()
    tends: str = ""
    uniform: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    hints: tuple[tuple[int, str], ...] = ()
    uses: tuple[tuple[int, Citation], ...] = ()
    lemmas: tuple[tuple[str, "Claim"], ...] = ()
    title: str = ""
    note: str = ""
    not_checkable: str = ""
    remark: str = ""
    remark_kind: str = ""
    provenance: str = ""
    correction: "Claim | None" = None
    seconds: float | None = None
    points: int | None = None
    prove: bool = True
    proved: bool = False
    source: str = ""
    source_title: str = ""
    readings: tuple[tuple[str, str], ...] = ()
    line: str = ""
    latex: str = ""
    confirmed: bool = True

    def as_step(self, text: str) -> "Claim":
        return replace(self, states=text, steps=(), correction=None)

    @property
    def function_names(self) -> list[str]:
        return [head.partition("(")[0].strip() for head in self.functions]

    @property
    def own_names(self) -> set[str]:
        """Of its unknown functions and its definitions."""
        return {*self.function_names, *(head.partition("(")[0].strip() for head, _ in self.let)}

    @property
    def whole_statement(self) -> str:
        """Empty if there is none, or if it only continues the steps."""
        return "" if CONTINUES.match(self.states) else self.states

    @property
    def text(self) -> str:
        """What is claimed, on one line."""
        parts = (self.states,) if self.whole_statement else filter(None, (*self.steps, self.states))
        chain = "".join(f" {part}" if CONTINUES.match(part) else f"; {part}" for part in parts)
        return " ".join(chain.removeprefix(";").split())

    @property
    def tending(self) -> str:
        """The name that tends to a limit, if any."""
        return self.tends.partition("->")[0].strip()

    @property
    def approach(self) -> str:
        """The words that follow the statement, if it is about a limit."""
        uniformly = f", uniformly in {', '.join(self.uniform)}" if self.uniform else ""
        return self.tends and f"{' '.join(self.tends.split())}{uniformly}"

    @property
    def place(self) -> str:
        """The start of a message about this claim."""
        return f"{self.source}: claim {self.id}: " if self.source else ""

    @property
    def origin(self) -> str:
        """What a reader must be told if the statement is not the paper's own."""
        if self.provenance in RECONSTRUCTED:
            return f"reconstructed ({self.provenance}), not quoted from the paper"
        return "" if self.provenance == "as printed" else self.provenance
