"""The limit of an asymptotic statement whose display does not give one."""

from collections.abc import Iterable, Mapping, Sequence

from . import context
from .atoms import Atom, Row, rows_in, texts
from .clauses import is_approach
from .conditions import sides_of
from .document import Passage
from .names import bare_names, is_round, lone_name, with_next
from .symbols import UP_TO_A_CONSTANT


def approach_nearby(
    paper: Sequence[Passage], rows: Mapping[int, Row], index: int, chain: Row
) -> Row:
    """The one in its sentence; with none there, n tends to infinity.

    It must move a name of the chain. Nothing, if there are several, or the chain needs none.
    """
    sides, signs = sides_of(chain)
    calls = [(a, b) for a, b in with_next(chain) if a.text in ("o", "O") and b and is_round(b)]
    orders, sizes = {atom.text for atom, _ in calls}, [bare_names([size]) for _, size in calls]
    orders |= {"O" for sign in signs if sign.is_(*UP_TO_A_CONSTANT)}
    pairs = zip(sides, signs, strict=False)
    moved = [side for side, sign in pairs if sign.is_(r"\to", r"\sim") and not sign.sub]
    names = set[str]().union(*map(bare_names, [chain] if orders else moved))
    is_needed = bool(moved) or "o" in orders  # An O may also hold throughout.
    sentence = [rows.get(at, ()) for at in context.in_its_sentence(paper, index)]
    if found := _approaches(sentence, names):
        return found[0] if len(found) == 1 else ()
    is_in_n = is_needed and "n" in names and all("n" in own or not own for own in sizes)
    has_another = any(is_approach(row) or lone_name(row) in names - {"n"} for row in sentence)
    is_sole = is_in_n and not has_another and not _approaches(rows.values(), names - {"n"})
    token = chain[0].token
    usual = Atom("letter", "n", token), Atom("symbol", r"\to", token)
    return (*usual, Atom("symbol", r"\infty", token)) if is_sole else ()


def _approaches(rows: Iterable[Row], names: set[str]) -> list[Row]:
    """Each once, without a closing stop. With a name in its place, it may be a substitution."""
    found = {}
    for row in rows:
        if is_approach(row) and lone_name(row[:1]) in names and not bare_names(row[2:]):
            own = row[:-1] if row[-1].is_(",", ".") else row
            found[str([*map(texts, rows_in(own))])] = own
    return [*found.values()]
