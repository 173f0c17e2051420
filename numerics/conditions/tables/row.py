"""The rows of a table, computed by workers. A part that fails leaves the rest standing."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING

import sympy as sy

from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.functions import substitute
from ....theory.formulas.numbers import exact
from ....theory.formulas.printing import decimal_text
from ....theory.formulas.symbols import P
from ....theory.minimax.profile import Bounds
from ....theory.precision import exclusive
from ....theory.priors.prior import Prior
from ...workers.pool import Failure, process_pool, processors, run_in_order
from .. import bounded, columns
from ..derive import derive
from ..readings import cell, decimal, text
from .sweep import GridPoint, Sweep

if TYPE_CHECKING:
    from .boundary import Criterion, Line, Proof

TableRow = dict[str, object]

OK, UNDECIDED, INVALID, FAILED = "ok", "undecided", "invalid", "failed"
_BATCH = 25  # A closed-form row takes less time than sending it to a worker.
_SIDES: dict[tuple[bool, ...], str] = {
    (False,): "nowhere scanned",
    (True,): "everywhere scanned",
    (False, True): "above",
    (True, False): "below",
    (False, True, False): "between",
    (True, False, True): "outside",
}


def blank_row(sweep: Sweep, point: GridPoint) -> TableRow:
    row: TableRow = {**point, **dict.fromkeys(sweep.results), "prior": sweep.label, "status": OK}
    return row | {"verdict": UNDECIDED} if sweep.certify else row


def rows_at(sweep: Sweep, points: list[GridPoint]) -> list[TableRow]:
    with exclusive():
        return [_Filling(sweep, point).finish() for point in points]


class _Filling:
    def __init__(self, sweep: Sweep, point: GridPoint) -> None:
        self.sweep, self.point, self.p = sweep, point, int(point[P.name])
        self.row, self.notes = blank_row(sweep, point), list[str]()

    def finish(self) -> TableRow:
        with self._guarded():
            prior = self.sweep.prior.bind(**self.point)
            self._closed_form(prior)
            safe_value = self._boundaries(prior) if self.sweep.sharp else None
            if self.sweep.certify:
                self._verdict(prior, safe_value)
        return self.row | {"note": "; ".join(self.notes) or None}

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (InputError, PrecisionError) as error:
            self._remark(str(error), INVALID if isinstance(error, InputError) else UNDECIDED)

    def _remark(self, note: str, status: str = UNDECIDED) -> None:
        self.notes.append(note)
        self.row["status"] = status

    def _closed_form(self, prior: Prior) -> None:
        for name, formula in self.sweep.shown:
            value = substitute(formula, {P: self.point[P.name]})
            self.row |= columns.number_cells(name, Bounds(value, value))
        found = (bounded.describe if prior.support else derive)(prior, self.p)
        self.row["proper"] = cell(found.assumptions.proper)
        self.row["admissible"] = cell(found.brown)
        if prior.support:
            self.row |= {"theorem": False, "sharper": False}
            self.notes.append(bounded.NO_THEOREM)
            return
        self.row["large_b"] = columns.large_b_cell(found)
        self.row["phi_monotone"] = columns.phi_cell(found)
        if len(found.cases) > 1:  # The parameter that is being solved for decides H's shape.
            self.row["b_min_formula"] = None if found.b_min is None else text(found.b_min)
            self.row["theorem"] = cell(found.in_any_case(lambda case: case.theorem.holds))
            self.row["sharper"] = cell(found.in_any_case(lambda case: case.sharper.holds))
            return
        (case,) = found.cases
        self.row |= columns.number_cells("b_min", case.theorem.b_min)
        self.row |= {
            "theorem": columns.condition_cell(case.theorem, prior.b, "b_min"),
            "sharper": columns.condition_cell(case.sharper, prior.b, "b_min_sharper"),
            "b_min_sharper": decimal(case.sharper.b_min),
            "corollary": columns.corollary_cell(found, case),
            "region": columns.region_cell(found, case),
        }
        if obstacle := columns.obstacle(case.theorem):
            self.notes.append(f"Theorem 3.1 {obstacle}")

    def _boundaries(self, prior: Prior) -> sy.Expr | None:
        """Fill in both boundaries, and return the value of the parameter at which to certify."""
        from .boundary import MINIMAX, STEIN, Line

        name = str(self.sweep.sharp)
        line = Line(prior, self.p, name, self.sweep.scan)
        if name != "b":
            self.row[f"{name}_theorem"] = _listed(line.theorem_boundaries())
        for criterion in (STEIN, MINIMAX):
            chosen = None
            with self._guarded():
                chosen = self._boundary(line, criterion)
        return chosen

    def _boundary(self, line: "Line", criterion: "Criterion") -> sy.Expr | None:
        name, column = criterion.name, f"{line.name}_{criterion.name}"
        boundaries, scan = line.boundaries(criterion)
        if len(scan.signs) < 2:
            raise PrecisionError(f"{name}: too few values of {line.name} could be evaluated")
        proof = None
        if self.sweep.certify:
            proof = line.prove(criterion, boundaries, scan, self.sweep.proves_sides)
            boundaries, scan = proof.boundaries, proof.scan
        points = list(scan.signs)
        self.row |= {
            column: _listed([boundary.value for boundary in boundaries]),
            f"{name}_holds": _where(list(scan.signs.values())),
            f"{name}_{criterion.place}": _listed([f"{b.at:.4g}" for b in boundaries]),
        }
        scanned = [self.row["scanned"], f"{points[0]:g} to {points[-1]:g}"]
        self.row["scanned"] = _listed([span for span in dict.fromkeys(scanned) if span])
        for left, right in scan.gaps:
            where = f"between {left:g} and {right:g}"
            self._remark(f"{column} has a crossing {where} that was not located")
        if proof is None:
            return None
        self._sides(name, column, proof)
        if not boundaries:
            return exact(points[len(points) // 2])
        if len(proof.brackets) < len(boundaries):
            raise PrecisionError(f"no bracket was proven for {column}")
        for side, ends in zip(("low", "high"), zip(*proof.brackets, strict=True), strict=True):
            self.row[f"{column}_{side}"] = _listed([decimal_text(end) for end in ends])
        low, high = proof.brackets[0]
        return high if boundaries[0].holds_above else low

    def _sides(self, name: str, column: str, proof: "Proof") -> None:
        from .sides import spans_text

        for ending, holds in (("proven", True), ("refuted", False)):
            spans = [(s.low, s.high) for s in proof.stretches if s.holds == holds]
            self.row[f"{name}_{ending}"] = spans_text(spans)
        self.row[f"{name}_open"] = spans_text([span for side in proof.sides for span in side.open])
        for reason in dict.fromkeys(side.reason for side in proof.sides if side.open):
            self.notes.append(f"{name}_open: {reason}")
        if proof.unforeseen:
            self.row[f"{name}_holds"] = "not as scanned"
            ranges = f"{name}_proven and {name}_refuted"
            self._remark(f"{column} lacks a crossing that was not located; see {ranges}")

    def _verdict(self, prior: Prior, value: sy.Expr | None) -> None:
        """For the row's own prior, or at the bracket's safe end if the parameter has no value."""
        from ...certificates.certify import certify

        name = self.sweep.sharp
        if prior.parameters:
            if value is None:
                return
            prior = prior.bind(**{str(name): value})
        elif name:
            value = dict(prior.arguments)[name]
        if value is not None:
            self.row["verdict_at"] = f"{name} = {decimal_text(value)}"
        decision = certify(prior, self.p)
        witness = decision.witness and str(decision.witness)
        self.row |= {"verdict": decision.verdict, "route": decision.route, "witness": witness}
        if decision.verdict == UNDECIDED:
            self._remark(" ".join(decision.explanation.split()))


def _listed(values: Sequence[object]) -> object:
    return "; ".join(map(str, values)) if len(values) > 1 else next(iter(values), None)


def _where(signs: list[bool]) -> str:
    """On which side of the boundaries the condition holds."""
    runs = tuple(holds for holds, _ in groupby(signs))
    return _SIDES.get(runs, f"alternately, {'from below' if signs[0] else 'from above'} the first")


def run(sweep: Sweep, points: Sequence[GridPoint], executor: Executor) -> Iterator[TableRow]:
    """The rows, in order, each as soon as those before it are in."""
    size = 1 if sweep.sharp or sweep.certify else min(_BATCH, 1 + len(points) // (4 * processors()))
    return _in_batches(sweep, points, executor, size)


def _in_batches(
    sweep: Sweep, points: Sequence[GridPoint], executor: Executor, size: int
) -> Iterator[TableRow]:
    batches = [list(points[start : start + size]) for start in range(0, len(points), size)]
    outcomes = run_in_order(executor, partial(rows_at, sweep), batches)
    for batch, outcome in zip(batches, outcomes, strict=True):
        if not isinstance(outcome, Failure):
            yield from outcome
        elif len(batch) > 1:  # Find the row at fault, and keep its neighbours.
            yield from _in_batches(sweep, batch, executor, 1)
        elif sweep.sharp and sweep.certify and sweep.proves_sides:  # The brackets cost far less.
            (row,) = _in_batches(replace(sweep, proves_sides=False), batch, executor, 1)
            is_whole = row["status"] != FAILED
            yield row | {"note": f"{outcome.reason}; {row['note']}"} if is_whole else row
        else:
            yield _salvaged(sweep, batch[0], executor) | {"status": FAILED, "note": outcome.reason}


def _salvaged(sweep: Sweep, point: GridPoint, executor: Executor) -> TableRow:
    """If it was a search or a proof that failed, the closed form is still worth having."""
    if not (sweep.sharp or sweep.certify):
        return blank_row(sweep, point)
    (plain,) = closed_forms(sweep, [point], executor)
    return blank_row(sweep, point) | plain | {"prior": sweep.label}


def closed_forms(
    sweep: Sweep, points: Sequence[GridPoint], executor: Executor
) -> Iterator[TableRow]:
    """The rows without their searches and proofs."""
    return run(replace(sweep, sharp=None, certify=False), points, executor)


@contextmanager
def workers(sweep: Sweep, rows: int, jobs: int | None, seconds: float) -> Iterator[Executor]:
    """Local processes. They are forked after the imports, so that none has to repeat them."""
    if not 0 < seconds <= 10**7 or (jobs is not None and jobs < 1):
        raise InputError(f"jobs and seconds must be positive and finite; got {jobs=}, {seconds=}")
    if sweep.sharp or sweep.certify:
        import_module(".boundary" if sweep.sharp else "...certificates.certify", __package__)
    with process_pool(max(1, min(jobs or processors(), rows)), seconds) as pool:
        yield pool
