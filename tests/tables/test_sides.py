"""The proven sides of a boundary, against known boundaries, single certificates and doubles."""

import csv
from concurrent.futures import Executor, Future

import numpy as np
import pytest
import sympy as sy

import shrinkproof as sp
from shrinkproof.numerics.conditions.tables import boundary, sides
from shrinkproof.numerics.conditions.tables.sweep import plan


class InProcess(Executor):
    def submit(self, fn, *args):
        future = Future()
        future.set_result(fn(*args))
        return future


def row(prior, p, sharp, executor=None):
    (found,) = sp.table(prior, p=p, sharp=sharp, certify=True, executor=executor or InProcess())
    return found


def spans(text):
    return [tuple(map(float, span.split(" to "))) for span in text.split("; ")]


@pytest.fixture
def wide_brackets(monkeypatch):
    monkeypatch.setattr(boundary, "_BRACKET_DIGITS", (2,))


@pytest.mark.slow
def test_both_sides_reach_a_bracket_of_ten_digits():
    found = row("u_shaped(a=1/2)", 7, "b=0.2167324795,0.2167324810")
    assert found["minimax_refuted"] == "0.2167324795 to 0.2167324799"
    assert found["minimax_proven"] == "0.2167324801 to 0.216732481"
    assert found["stein_refuted"] == "0.2167324795 to 0.216732481"
    assert (found["minimax_open"], found["stein_proven"], found["status"]) == (None, None, "ok")


@pytest.mark.parametrize(
    ("p", "ends", "known"), [(10, "0.055,0.07", 0.060089), (6, "0.36,0.5", 0.38794)]
)
def test_the_sides_enclose_the_known_boundaries(wide_brackets, p, ends, known):
    found = row("u_shaped(a=1/2)", p, f"b={ends}")
    ((first, low),), ((high, last),) = (spans(found[f"minimax_{x}"]) for x in ("refuted", "proven"))
    assert f"{first},{last}" == ends
    assert 0.95 * known < low < known < high < 1.05 * known
    norms = np.linspace(0, 9, 91)
    below, above = (sp.risk(f"u_shaped(a=1/2, b={b})", p, norms).max() for b in (low, high))
    assert above < p < below


def missing_a_pocket():
    """Stein's condition fails where 0.3 + c^2 < 0.38217, which the two points do not see."""
    found = row("u_shaped(a=1/2, b=0.3 + c^2)", 7, "c=-0.5,0.7")
    ((low, high),) = spans(found["stein_refuted"])
    assert -0.28666 < low < 0 < high < 0.28666
    assert len(spans(found["stein_proven"])) == 2
    return found


def test_crossings_that_the_scan_missed_are_found(wide_brackets, monkeypatch):
    monkeypatch.setattr(sides, "_MOST_CUTS", 6)
    found = missing_a_pocket()
    root = (0.3821733763 - 0.3) ** 0.5
    assert [*map(float, found["c_stein"].split("; "))] == pytest.approx([-root, root])
    assert (found["stein_holds"], found["status"]) == ("outside", "ok")


def test_a_crossing_that_cannot_be_located_is_not_passed_over(monkeypatch):
    monkeypatch.setattr(sides, "_MOST_CUTS", 4)
    monkeypatch.setattr(boundary, "scan", lambda *_: boundary.Scan([], {-0.5: True, 0.7: True}, []))
    found = missing_a_pocket()
    assert (found["stein_holds"], found["status"]) == ("not as scanned", "undecided")
    assert "c_stein lacks a crossing" in found["note"]


def test_what_is_left_open_completes_the_range(wide_brackets, monkeypatch):
    monkeypatch.setattr(sides, "_MOST_BOXES", 6)
    found = row("u_shaped(a=1/2)", 7, "b=0.38,2")
    pieces = sorted([*spans(found["stein_proven"]), *spans(found["stein_open"])])
    assert [high for _, high in pieces] == [*(low for low, _ in pieces[1:]), 2]
    assert pieces[0][0] == float(found["b_stein_high"])
    assert "stein_open: the search ends after 6 boxes" in found["note"]


def test_a_row_that_runs_out_of_time_keeps_its_brackets():
    class Impatient(InProcess):
        def submit(self, fn, *args):
            if not fn.args[0].proves_sides:
                return super().submit(fn, *args)
            future = Future()
            future.set_exception(TimeoutError())
            return future

    found = row("u_shaped(a=1/2)", 7, "b=0.3,0.5", Impatient())
    assert (found["b_stein_low"], found["stein_proven"]) == ("0.3821733762", None)
    assert found["stein_open"] == "0.3 to 0.3821733762; 0.3821733764 to 0.5"
    assert found["note"].startswith("the time limit was reached")


def test_a_stored_table_without_the_sides_is_resumed_and_claims_none(cli, tmp_path):
    path = tmp_path / "t.csv"
    request = ("table", "u_shaped(a=1/2)", "--sharp", "b=0.9,1", "--certify", "--out", path)
    cli(*request, "-p", 9)
    (whole,) = csv.DictReader(path.read_text().splitlines())
    sweep, _ = plan("u_shaped(a=1/2)", p=9, sharp="b", certify=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [n for n in whole if n not in sweep.optional], "", "ignore")
        writer.writeheader()
        writer.writerow(whole)
    assert "1 of 2 rows" in cli(*request, "-p", "9,10").err
    old, new = csv.DictReader(path.read_text().splitlines())
    assert old == whole | {"stein_proven": "", "minimax_proven": ""}
    assert new["minimax_proven"] == "0.9 to 1"


def test_no_side_spans_values_without_an_estimator():
    """p/2 + a = c^2 - 1/2."""
    side = sides.prove_side(
        sp.parse_prior("u_shaped(a=c^2 - 3, b=1)"), 5, "c", "stein", (-sy.S.One, sy.S.One)
    )
    (gap,) = side.open
    assert [float(end) for end in gap] == pytest.approx([-(0.5**0.5), 0.5**0.5], abs=1e-7)
