"""`table`: the conditions for minimaxity over a grid of dimensions and parameters."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import nullcontext

from ...numerics.conditions.readings import text
from ...numerics.conditions.tables.ready_made import REGIONS
from ...numerics.conditions.tables.row import FAILED, OK, UNDECIDED, TableRow, run, workers
from ...numerics.conditions.tables.sweep import Lists, plan
from ...theory.errors import InputError
from ...theory.minimax.existence import BROWN
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ..render.records import aligned

_SCANNED = (
    "The sharp boundaries, and the side on which each condition holds, come from a scan in "
    "doubles and are not proven."
)
_ADMISSIBLE = f"The column admissible rests on {BROWN}."
_PROVEN = (
    "Each condition is proven throughout its `proven` ranges, and fails throughout its `refuted` "
    "ones. The other sharp columns, but for the brackets, come from a scan in doubles."
)
_PHRASES = (
    "theorem", "sharper", "large_b", "phi_monotone", "stein_holds", "minimax_holds", "scanned",
    "note",
)  # fmt: skip


class Table(list[TableRow]):
    """A list of flat records, which prints as a table. `pandas.DataFrame(table)` works too."""

    def __bool__(self) -> bool:
        """False if a row failed or is undecided. "Not minimax" is an answer like any other."""
        return not any(row.get("status") in (FAILED, UNDECIDED) for row in self)

    def __repr__(self) -> str:
        rows, footer = for_reading(self)
        lines = [list(rows[0]), *(row.values() for row in rows)] if rows else []
        body = aligned([[text(x) for x in line] for line in lines])
        return "\n".join([*body, *footer, *caption(self)])


def caption(rows: Sequence[TableRow]) -> list[str]:
    """What the cells for reading leave unsaid."""
    first = rows[0] if len(rows) else {}
    lines = [f"prior: {first['prior']}"] if "prior" in first else []
    lines += [_ADMISSIBLE] if "admissible" in first else []
    if "scanned" in first:
        lines.append(_PROVEN if "minimax_proven" in first else _SCANNED)
    return lines


def informative(rows: Sequence[TableRow]) -> list[TableRow]:
    """Without the prior, a column that is empty or `ok` throughout, or one that repeats another."""
    dropped = {"prior"}
    if all(_sharper_adds_nothing(row) for row in rows):
        dropped |= {"b_min_sharper", "sharper"}
    names = (name for name in (rows[0] if len(rows) else ()) if name not in dropped)
    kept = [name for name in names if any(row[name] not in (None, OK) for row in rows)]
    return [{name: row[name] for name in kept} for row in rows]


def _sharper_adds_nothing(row: TableRow) -> bool:
    theirs = f"{row.get('b_min')} {row.get('theorem')}"
    return f"{row.get('b_min_sharper')} {row.get('sharper')}".replace("_sharper", "") == theirs


def for_reading(rows: Sequence[TableRow]) -> tuple[list[TableRow], list[str]]:
    """The informative cells, less the phrases common to all rows, which become lines beneath."""
    rows = informative(rows)
    common = {
        name: phrase
        for name, phrase in (rows[0].items() if rows else ())
        if name in _PHRASES and isinstance(phrase, str) and all(r[name] == phrase for r in rows)
    }
    footer = [f"  {name}: {phrase}" for name, phrase in common.items()]
    rest = [{name: x for name, x in row.items() if name not in common} for row in rows]
    return rest, ["", "In every row:", *footer] if footer else []


def table(
    prior: Prior | str,
    vary: Lists = (),
    p: object = None,
    *,
    sharp: str | None = None,
    certify: bool = False,
    executor: Executor | None = None,
    jobs: int | None = None,
    seconds: float = 600,
) -> Table:
    """The closed-form conditions at every combination of the values in `vary`.

    `sharp` names a parameter in which to find the true boundaries of Delta >= 0 and of minimaxity,
    and `certify` proves a verdict for each row, and each side of a boundary. In place of a prior,
    "a-star", "choice-4.12", "lemma-4.1" and "corollary-4.2" give the first paper's tables. Rows run
    on `executor`, or else in `jobs` processes that may take `seconds` of processor time over each.
    A row that fails says why in its note.

    >>> [row["b_min_formula"] for row in table("u_shaped(a=1/2)", {"p": [6, 7, 10]})]
    [18/19, 10/11, 26/31]
    >>> print(table("u_shaped(a=1/2)", p=7, sharp="b")[0]["b_stein"])
    0.3821733763
    """
    with exclusive():
        if isinstance(prior, str) and prior in REGIONS:
            if vary or p is not None or sharp or certify:
                raise InputError(f"{prior} is a table of formulas; for numbers, use inverted_beta")
            return Table(REGIONS[prior]())
        sweep, points = plan(prior, vary, p, sharp, certify)
    with nullcontext(executor) if executor else workers(sweep, len(points), jobs, seconds) as pool:
        return Table(run(sweep, points, pool))
