"""The bisection driver, the root finder and the refiner of ranges."""

from functools import partial

import pytest
import sympy as sy
from flint import arb, fmpq

from shrinkproof.numerics.arithmetic.balls import INFINITY, NAN
from shrinkproof.numerics.arithmetic.intervals import Interval, interval_of
from shrinkproof.numerics.enclosures.bisection import Bisection, cuts_that_settle, halfway
from shrinkproof.numerics.enclosures.newton import Bracket, narrowed
from shrinkproof.numerics.enclosures.refinement import by_slopes
from shrinkproof.theory.work import at_most


@pytest.mark.parametrize(("most", "cuts"), [(7, [1, 2, 3]), (6, None)])
def test_a_cover_is_reported_only_when_every_piece_was_seen(most, cuts):
    whole = [(fmpq(0), fmpq(4))]
    assert cuts_that_settle(lambda a, b: b - a == 1 or None, halfway, most, 4, whole) == cuts


def test_a_bisection_that_runs_out_of_work_on_its_last_cell_is_not_complete():
    cells = Bisection("a", 10, steps=10**6)
    with at_most(10, traced=False) as allowance:
        list(cells)
    assert allowance.ran_out
    assert not cells.is_complete


@pytest.mark.parametrize(("slope", "steps"), [(lambda x: 2 * x, 14), (lambda x: NAN, 60)])
def test_the_bracket_holds_the_root_with_or_without_a_slope(slope, steps):
    start = Bracket(arb(0), INFINITY, arb(0))
    found = narrowed(lambda x: (x * x - 2, slope(x)), start, steps, arb(2) ** -30)
    assert found.low.mid().fmpq() ** 2 < 2 < found.high.mid().fmpq() ** 2
    assert abs(found.guess - arb(2).sqrt()) < 1e-12


@pytest.mark.parametrize(
    ("lo", "hi", "least", "most", "slack"), [(1, 2, -2, 0, 1e-12), (0.49, 0.51, 0.2499, 0.25, 1e-3)]
)
def test_slopes_narrow_a_range(lo, hi, least, most, slack):
    x = sy.Symbol("x", real=True)
    box = {x: Interval(arb(lo), arb(hi))}
    found = by_slopes(partial(interval_of, x - x**2), box, {x: interval_of(1 - 2 * x, box)})
    assert least - slack < found.lo <= least
    assert most <= found.hi < most + slack
