"""What the LaTeX reader is told of a definition."""

from ..latex.names import Outline
from .lets import Lets, free_names


def outline(lets: Lets, name: str) -> Outline:
    """Empty, for a name with no definition."""
    if name not in lets.definitions:
        return Outline()
    arguments, body = lets.definitions[name]
    tree = lets.expanded(body)
    calls = {node.text for node in tree.walk() if node.kind == "call"}
    return Outline(arguments, frozenset((free_names(tree) | calls) - {*arguments}))
