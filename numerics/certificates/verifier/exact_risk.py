"""p - risk = exp(-x) sum of c_k x^k/k!, at x = |beta|^2/2, where c_k = E g(Gamma(p/2 + k))."""

from collections.abc import Iterator
from itertools import pairwise
from math import factorial

from flint import arb, fmpq, fmpq_poly

from ...enclosures import gauss
from .bounds import at_least
from .document import MOST_POINTS, Document, ascending, count, number, require
from .enclosures import Enclosures
from .stein import DeltaCell, verify_cover

MOST_TERMS = 2_000
MOST_BREAKS = 200
MOST_PRODUCTS = 2 * 10**7
_RHO = 3


def _atoms(known: Enclosures, left: fmpq, right: fmpq, nodes: int) -> Iterator[tuple[arb, arb]]:
    """Pairs (m, w): for every k, the sum of m w^k is at most the panel's part of Gamma(p/2+k) c_k.

    That part is the integral of 2 g(v^2) v^(p+2k-1) exp(-v^2) from `left` to `right` (step 6).
    """
    centre, radius = arb((left + right) / 2), arb((right - left) / 2)
    inner = sorted((centre + radius * node for node, _ in gauss.nodes(nodes)), key=arb.mid)
    is_bound = known.bounds_the_gain([v * v for v in (arb(left), *inner, arb(right))])
    require(is_bound, "the lower prior does not bound the gain")
    for node, weight in gauss.nodes(nodes):
        v = centre + radius * node
        w = v * v
        yield 2 * radius * weight * known.gain(w) * v ** (known.p - 1) * (-w).exp(), w
    across, up = (radius * axis for axis in gauss.semi_axes(_RHO))
    far, near = centre + across, (centre - across).max(0)
    require(far * up < 1.5, "a panel is too wide")  # Half of |Im v^2| stays below pi/2.
    most_r = 1 / (far * up).cos()
    most_gain = 2 * most_r * (known.p + 3 * far * far * most_r)
    most = 2 * most_gain * far ** (known.p - 1) * (up * up - near * near).exp()
    yield -most * radius * gauss.error(nodes, _RHO), far * far


def coefficients(known: Enclosures, ends: list[fmpq], nodes: int, terms: int) -> list[arb]:
    """Lower bounds of the parts of c_0, c_1, ... that come from sqrt(w) between the ends."""
    points = len(ends) * nodes
    require(points <= MOST_POINTS and points * terms <= MOST_PRODUCTS, "the rule is too large")
    atoms = [atom for panel in pairwise(ends) for atom in _atoms(known, *panel, nodes)]
    masses, bounds = [mass for mass, _ in atoms], []
    for k in range(terms):
        bounds.append(sum(masses, arb(0)) / arb(fmpq(known.p, 2) + k).gamma())
        masses = [mass * w for mass, (_, w) in zip(masses, atoms, strict=True)]
    return bounds


def are_later_terms_positive(known: Enclosures, cells: list[DeltaCell], terms: int) -> bool:
    """Whether the cells outweigh all that lies before them, in each c_k with k >= terms."""
    start, power = cells[0].start, fmpq(known.p, 2) + terms - 1

    def density(w: fmpq) -> arb:  # Of Gamma(p/2 + terms), over its value at the start.
        return (power * arb(w / start).log() - (w - start)).exp()

    gained = arb(0)
    for left, right, least_delta in cells:
        least_gain = 2 * known.at(right).r[0] * least_delta
        gained += least_gain * (right - left) * density(left).min(density(right))
    return power >= start and gained >= 4 * start * start  # Before the start, g >= -4 w.


def polynomial(bounds: list[arb]) -> fmpq_poly:
    """The sum of bounds[k] x^k/k!, with each bound rounded down to an exact number."""
    require(all(bound.is_finite() for bound in bounds), "a coefficient is not finite")
    return fmpq_poly([bound.lower().fmpq() / factorial(k) for k, bound in enumerate(bounds)])


def has_no_sign_change(f: fmpq_poly, left: fmpq, right: fmpq | None) -> bool:
    """Descartes' test for f >= 0 on [left, right]: map that onto t >= 0, and look at the signs."""
    mapped = f(fmpq_poly([left, 1 if right is None else right - left]))
    if right is not None:  # (1 + t)^n times its value at 1/(1 + t).
        mapped = fmpq_poly(mapped.coeffs()[::-1])(fmpq_poly([1, 1]))
    return all(coefficient >= 0 for coefficient in mapped.numer().coeffs())


def verify_exact_risk(known: Enclosures, draft: Document) -> Document:
    start, half_p = number(draft, "positive_from"), fmpq(known.p, 2)
    ends, breaks = ascending(draft, "panel_ends"), ascending(draft, "breaks")
    nodes, terms = count(draft, "nodes", 2, 200), count(draft, "terms", 1, MOST_TERMS)
    are_usable = len(breaks) <= MOST_BREAKS and all(x > 0 and x.height_bits() < 200 for x in breaks)
    require(are_usable, "the breaks are not a few short positive numbers")
    # Delta >= p - 2w, so the panels need only reach from p/2 to where the cells start.
    spans_dip = bool(ends) and ends[0] >= 0 and ends[0] ** 2 <= half_p <= start <= ends[-1] ** 2
    require(spans_dip, "there is a gap between the panels and the cells, or before the panels")
    cells, cover = verify_cover(known, draft, start)
    later = bool(cells) and are_later_terms_positive(known, cells, terms)
    require(later, f"c_k >= 0 is not shown for k >= {terms}")
    bounds = coefficients(known, ends, nodes, terms)
    f = polynomial(bounds)
    for left, right in zip([fmpq(0), *breaks], [*breaks, None], strict=True):
        require(has_no_sign_change(f, left, right), "the polynomial is not shown to be positive")
    choices = ("positive_from", "panel_ends", "nodes", "terms", "breaks")
    written = {"c_at_least": [at_least(bound) for bound in bounds]}
    return {name: draft[name] for name in choices} | written | cover
