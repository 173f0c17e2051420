"""What definitions and claims are written in, as far as it bears on reading LaTeX."""

from ..errors import InputError
from ..formulas.syntax import Node
from ..latex.names import Outline
from .claim import Claim
from .lets import Lets, free_names
from .problem import lets_of, statements


def outline(lets: Lets, name: str) -> Outline:
    """Empty, for a name with no definition."""
    if name not in lets.definitions:
        return Outline()
    arguments, body = lets.definitions[name]
    return Outline(arguments, _written_in(lets, body) - {*arguments})


def require_no_moving_sequence(claim: Claim) -> None:
    """As n tends to its limit, a typeset s_n does not stay still."""
    lets, n = lets_of(claim), claim.tending
    names = (name for _, _, tree in statements(claim) for name in _written_in(lets, tree))
    for name in sorted(name for name in names if n in Outline((), frozenset({name})).indices):
        raise InputError(f"{name} is a sequence in {n}, which is not read; define it with let")


def _written_in(lets: Lets, tree: Node) -> frozenset[str]:
    tree = lets.expanded(tree)
    return frozenset(free_names(tree) | {node.text for node in tree.walk() if node.kind == "call"})
