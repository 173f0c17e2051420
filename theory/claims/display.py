"""A statement as its author wrote it, for printing: names stay names, and nothing is decided."""

from collections.abc import Iterable

from ..formulas.syntax import Node, parse

_BINDING = ("or", "and", "not", "relation", "sum", "negate", "product", "invert", "power")


def definitions(lets: Iterable[tuple[str, str]], texts: Iterable[str]) -> list[tuple[str, str]]:
    """The `let` names that these texts use, and those that they use in turn, with their bodies."""
    unused = {parse(head).text: (head, body) for head, body in lets}
    found, pending = [], [parse(text) for text in texts if text]
    while pending:
        for node in pending.pop(0).walk():
            if node.kind in ("name", "call") and node.text in unused:
                head, body = unused.pop(node.text)
                pending.append(parse(body))
                found.append((head, " ".join(body.split())))
    return found


def written(node: Node) -> str:
    """A tree as text again.

    >>> written(parse("-(a+b)^2/(2*c) < f(x,1)"))
    '-(a + b)^2/(2*c) < f(x, 1)'
    """

    def inner(child: Node) -> str:
        is_loose = child.kind in _BINDING[: _BINDING.index(node.kind) + 1]
        is_sign = child.kind == "negate" and child is node.children[0] and node.kind == "product"
        return f"({written(child)})" if is_loose and not is_sign else written(child)

    if node.kind not in _BINDING:
        shown = node.children
        if node.text == "diff" and len(shown) == 4:  # As `Lets.expanded` leaves it.
            shown = shown[:2] if shown[2].text == "1" else shown[:3]
        arguments = ", ".join(map(written, shown))
        return f"{node.text}({arguments})" if node.kind == "call" else node.text
    first, *others = map(inner, node.children)
    if node.kind in ("sum", "product"):
        signs = [sign if node.kind == "product" else f" {sign} " for sign in node.text.split()]
        parts = [
            part.removeprefix("-") if sign == " - " else part
            for sign, part in zip(signs, others, strict=True)
        ]
        return first + "".join(map(str.__add__, signs, parts))
    if node.kind == "power":
        return f"{first}^{others[0]}"
    prefix = {"negate": "-", "not": "not "}.get(node.kind, "")
    return prefix + first + "".join(map(" {} {}".format, node.text.split(), others))
