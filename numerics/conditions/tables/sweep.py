"""What a table is to contain, checked before any row is computed."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import sympy as sy

from ....theory import limits
from ....theory.errors import InputError
from ....theory.formulas.build import suggestion
from ....theory.formulas.lists import exact_list, parse_assignments, parse_list
from ....theory.formulas.symbols import P
from ....theory.priors.parse import as_prior
from ....theory.priors.prior import Prior
from ...quantities.admit import dimension
from .ready_made import CHOICES

GridPoint = dict[str, sy.Expr]
Lists = Mapping[str, object] | Iterable[str] | str

CLOSED_FORM_COLUMNS = (
    "b_min", "b_min_formula", "b_min_sharper", "theorem", "sharper", "large_b", "corollary",
    "region", "proper", "admissible", "phi_monotone",
)  # fmt: skip
_SIDE_COLUMNS = ("proven", "refuted", "open")
_MOST_SCAN_POINTS = 1_000


@dataclass(frozen=True)
class Sweep:
    """All that one row needs, apart from its own point. `shown` are extra formulas in p."""

    prior: Prior
    sharp: str | None = None
    scan: tuple[float, ...] | None = None
    certify: bool = False
    shown: tuple[tuple[str, sy.Expr], ...] = ()
    varied: tuple[str, ...] = ()
    proves_sides: bool = True

    @property
    def results(self) -> list[str]:
        """The columns that follow the varied names."""
        names = [name + ending for name, _ in self.shown for ending in ("", "_formula")]
        names += CLOSED_FORM_COLUMNS
        if self.sharp:
            names += [f"{self.sharp}_theorem"] if self.sharp != "b" else []
            for criterion, place in (("stein", "w"), ("minimax", "norm")):
                boundary = f"{self.sharp}_{criterion}"
                names += [boundary, f"{criterion}_holds", f"{criterion}_{place}"]
                if self.certify:
                    names += [f"{boundary}_low", f"{boundary}_high"]
                    names += [f"{criterion}_{ending}" for ending in _SIDE_COLUMNS]
            names.append("scanned")
        if self.certify:
            names += ["verdict", *(["verdict_at"] if self.sharp else []), "route", "witness"]
        return [*names, "status", "note"]

    @property
    def optional(self) -> list[str]:
        """A stored table may lack these columns; it then gains them."""
        sides = (f"{aim}_{ending}" for aim in ("stein", "minimax") for ending in _SIDE_COLUMNS)
        return [name for name in ("large_b", "admissible", *sides) if name in self.results]

    @property
    def label(self) -> str:
        """With the columns and a row's point, this says what the row means."""
        return self.prior.in_full(*self.varied) + self._scanning

    @property
    def short_label(self) -> str:
        """Without the defaults, as a stored table may have it."""
        return str(self.prior) + self._scanning

    @property
    def _scanning(self) -> str:
        points = ",".join(f"{x:.15g}" for x in self.scan or ())
        return f" scanning {self.sharp}={points}" if points else ""


def plan(
    prior: Prior | str,
    vary: Lists = (),
    p: object = None,
    sharp: str | None = None,
    certify: bool = False,
) -> tuple[Sweep, list[GridPoint]]:
    """Read and check a request. The last varied name changes fastest."""
    lists = _lists(vary)
    if p is not None:
        if P.name in lists:
            raise InputError("p is given twice; use either -p or --vary p=LIST")
        lists = {P.name: exact_list(p, P.name, limits.TABLE_ROWS), **lists}
    shown: tuple[tuple[str, sy.Expr], ...] = ()
    if isinstance(prior, str) and prior in CHOICES:
        prior, shown, default = CHOICES[prior]()
        lists = lists if P.name in lists else {P.name: parse_list(default), **lists}
        if lists.keys() & dict(shown).keys():
            fixed = ", ".join(dict(shown))
            raise InputError(f"this table fixes {fixed}; to vary one, give a prior")
    for size in lists.get(P.name, [None]):
        dimension(size)
    sweep = Sweep(as_prior(prior), *_sharp(sharp), certify, shown, tuple(lists))
    _require_names(sweep, lists)
    count = math.prod(map(len, lists.values()))
    if count > limits.TABLE_ROWS:
        raise InputError(f"a table may have {limits.TABLE_ROWS:,} rows; this one has {count:,}")
    for name, values in lists.items():
        _require_a_usable_value(sweep.prior, name, values)
    if sweep.sharp and sweep.scan:
        _require_a_usable_value(sweep.prior, sweep.sharp, sweep.scan)
    return sweep, [dict(zip(lists, values, strict=True)) for values in product(*lists.values())]


def _lists(vary: Lists) -> dict[str, list[sy.Expr]]:
    if isinstance(vary, Mapping):
        return {str(name): exact_list(x, name, limits.TABLE_ROWS) for name, x in vary.items()}
    texts = [vary] if isinstance(vary, str) else [str(text) for text in vary]
    return parse_assignments(texts, limits.TABLE_ROWS)


def _sharp(text: str | None) -> tuple[str | None, tuple[float, ...] | None]:
    """NAME, or NAME=LIST to choose the points that are scanned."""
    if text is None or "=" not in text:
        return text, None
    ((name, values),) = parse_assignments([text], _MOST_SCAN_POINTS).items()
    points = tuple(sorted(set(map(float, values))))
    if len(points) < 2 or not all(map(math.isfinite, points)):
        raise InputError(
            f"a scan of {name} needs two or more different values that fit in a double"
        )
    return name, points


def _require_names(sweep: Sweep, lists: Mapping[str, object]) -> None:
    prior = sweep.prior
    numeric = (name for name, _ in prior.arguments if name not in prior.family.variables)
    known = [P.name, *dict.fromkeys([*numeric, *prior.parameters])]
    for name in lists if sweep.sharp is None else [*lists, sweep.sharp]:
        if name not in known:
            hint = suggestion(name, known) or f"; it has {', '.join(dict.fromkeys(known))}"
            if str(prior) == "half_cauchy":
                hint += " (u_shaped(a=1/2, b=1/2) is the same prior)"
            raise InputError(f"{prior} has no parameter {name[:40]!r}{hint}")
        if name in (*sweep.results, "prior"):
            raise InputError(f"{name} is the name of a column; call the parameter something else")
    if sweep.sharp == P.name:
        raise InputError(
            "p is a whole number, so it has no sharp boundary; vary it, with --certify"
        )
    if sweep.sharp in lists:
        raise InputError(f"{sweep.sharp} cannot be both varied and solved for with --sharp")
    # The closed form is solved for b, so b needs a value only if the row is to be certified.
    is_solved_for_b = prior.is_whole and not (sweep.sharp or sweep.certify)
    optional = {str(prior.b)} if is_solved_for_b else {sweep.sharp}
    replaced = (lists.keys() | optional) - {*prior.parameters}
    kept = (value for name, value in prior.arguments if name not in replaced)
    needed = {symbol.name for value in kept for symbol in value.free_symbols}
    if missing := sorted(needed.intersection(prior.parameters) - lists.keys() - optional):
        raise InputError(f"{prior} needs a value for {', '.join(missing)}; give one, or vary it")


def _require_a_usable_value(prior: Prior, name: str, values: Iterable[object]) -> None:
    """A value outside the model spoils only its own rows, but a list of them is a mistake."""
    errors = []
    for value in values:
        try:
            prior.bind(**{name: value})
            return
        except InputError as error:
            errors.append(error)
    raise errors[0]
