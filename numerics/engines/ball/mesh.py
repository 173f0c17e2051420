"""Choose pieces, degrees, precisions and series cells. Any choice affects only a width."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from flint import arb, ctx

from ....theory.errors import ProofError
from ....theory.formulas.printing import place_text
from ...arithmetic.balls import INFINITY, NAN
from ...enclosures import gauss
from ...enclosures.bisection import Bisection
from ...enclosures.logit import place
from .pieces import End, Integrand, Panel
from .rule import Mesh, Part

_ELLIPSES = (3, 6, 16)
_MOST_PANELS = 6000
_MOST_NODES = 150_000
_FARTHEST_UNBOUNDED = 2**15  # Past the place of any number that can be typed.
_MOST_EXTENSIONS = 150
_LEAST_TERMS, _MOST_TERMS = 3, 8
_PRECISION_DOUBLINGS = 4
_SLACK_BITS, _CANCELLING_BITS = 8, 28
_LAST_CELL = arb(2) ** 20_000  # Keeps the ends of cells to a sane number of digits.
_MOST_RISK_PANELS = 2_000


class _Sampled:
    """A panel, with the integrand's size at its outer edge as a guide."""

    def __init__(self, f: Integrand, centre: arb, radius: arb, bits: int) -> None:
        # h may cancel towards an end of (0, 1), so the outer edge sets the panel's precision.
        for doubling in range(_PRECISION_DOUBLINGS + 1):
            precision = ctx.prec << doubling
            with ctx.workprec(precision):
                self._edge = place(centre + centre.sgn() * radius)
                exponent, factor = f.rest(self._edge)
            if factor.rel_accuracy_bits() > bits + 8 and exponent.is_finite():
                break
        self._log_f = f.K(self._edge) + exponent + abs(factor).log()
        self.panel, self._bits = Panel(f, centre, radius, precision), bits

    @cached_property
    def halves(self) -> list["_Sampled"]:
        f, centre, half = self.panel.f, self.panel.centre, self.panel.radius / 2
        return [_Sampled(f, centre + side, half, self._bits) for side in (-half, half)]

    def log_samples(self, ws: Sequence[arb]) -> list[arb]:
        at = self._edge
        logs = [k * at.log_kappa + j * at.log_kappa_bar for k, j in self.panel.f.powers]
        return [self._log_f + log - w * at.kappa for w in ws for log in logs]


def _end_samples(tail: End, ws: Sequence[arb]) -> list[arb]:
    """The logarithm of what its node adds to each integral, if its weight is well known."""
    size = abs(tail.node.weight)
    log = size.log() if tail.doubt < size / 2 else NAN
    return [NAN if pair[tail.end] else log - w * tail.end for w in ws for pair in tail.f.powers]


class Planner:
    """The choices for one integrand, whose exponents are about `size`. It keeps its pieces."""

    def __init__(self, f: Integrand, bits: int, size: int) -> None:
        self.f, self.bits, self._size = f, bits, size
        self.octave = cache(self._octave)
        self.beyond = cache(lambda end, n, terms: End(f, end, arb(2) ** n, terms))

    def mesh(self, ws: Sequence[arb]) -> Mesh:
        """One that aims at `bits` at each of one or two ws."""
        return _Search(self, ws).run()

    def cell(self, w: arb) -> tuple[int, int]:
        """Ends of a cell across which w kappa, for a likely kappa, moves by about bits/2."""
        whole = int(w.mid().floor().min(_LAST_CELL).mid().fmpq())
        step = max(self.bits // 2, 16)
        octave = 1 << max(abs(whole).bit_length() - 1, 0)
        shift = max(step, octave * step // max(4 * step, self._size)).bit_length() - 1
        low = whole >> shift << shift
        return low, low + (1 << shift)

    def may_cancel(self, at_low: list[arb], at_high: list[arb]) -> bool:
        """Whether the sums fall so far across a cell that alternating terms would cost bits."""
        return not all(a < b * 2**_CANCELLING_BITS for a, b in zip(at_low, at_high, strict=True))

    def has_terms_enough(
        self, lengths: list[int], rest: arb, sizes: list[arb], reach: arb
    ) -> bool | None:
        """Whether each remainder is small beside its sum; None if that would cost too much."""
        bounds = (rest * reach**n / arb.fac_ui(n) * 2**self.bits for n in lengths)
        if min(lengths) > 0 and all(map(arb.__lt__, bounds, sizes)):
            return True
        return False if max(lengths) < 8 * self.bits + 200 else None

    def are_narrow(self, values: list[arb]) -> bool:
        """A series' error bound is slack in a cell where the posterior jumps to another mode."""
        return min(map(arb.rel_accuracy_bits, values)) > self.bits - _SLACK_BITS

    def _octave(self, end: int, n: int) -> _Sampled:
        """2^(n-1) <= |u| <= 2^n, or |u| <= 1 for n = 0, on the side of `end`."""
        radius = arb(2) ** (n - 2) if n else arb(0.5)
        centre = 3 * radius if n else radius
        return _Sampled(self.f, centre if end else -centre, radius, self.bits)


class _Search:
    def __init__(self, planner: Planner, ws: Sequence[arb]) -> None:
        self._planner, self._ws, f = planner, ws, planner.f
        self._nats = planner.bits * math.log(2) + 4
        self._most_degree = 12 + planner.bits // 2
        self._peak_width = 1 / (1 + abs(f.s) + abs(f.b)).sqrt()
        self._log_sizes = [-INFINITY] * (len(ws) * len(f.powers))  # Guesses at the integrals.
        self._seen = 0
        log_w = float((1 + max(w.abs_upper() for w in ws)).log())
        at_zero, at_one = (self._nats / (1 + max(0, float(power))) for power in (f.s, f.b))
        self._first = [int(cut + 4).bit_length() for cut in (log_w + at_zero, at_one)]
        self._reach = list(self._first)

    def run(self) -> Mesh:
        """Bisect a generation at a time, so that the guesses improve before much is spent."""
        done: list[Panel] = []
        octave = self._planner.octave
        panels = [octave(end, n) for end in (0, 1) for n in range(self._reach[end] + 1)]
        while panels:
            self._seen += len(panels)
            for sampled in panels:
                width = sampled.panel.radius.min(self._peak_width)
                self._raise_guesses(sampled.log_samples(self._ws), width)
            for end in (0, 1):
                self._raise_guesses(_end_samples(self._end(end), self._ws), arb(1))
            following = [self._extend(end) for end in (0, 1) if self._falls_short(end)]
            for sampled in panels:
                if self._plan(sampled.panel).degree <= self._most_degree:
                    done.append(sampled.panel)
                else:
                    following += self._bisect(sampled)
            panels = following
        parts = [self._plan(panel) for panel in done]
        if sum(part.degree for part in parts) > _MOST_NODES:
            raise ProofError(f"a proof would take over {_MOST_NODES:,} values of h")
        return Mesh((self._end(0), self._end(1)), parts)

    def _raise_guesses(self, log_samples: list[arb], width: arb) -> None:
        log_width = width.log()
        for index, sample in enumerate(log_samples):
            if sample.is_finite():
                self._log_sizes[index] = max(self._log_sizes[index], (sample + log_width).lower())

    def _shortfall(self, log_errors: list[arb]) -> float:
        """By how many nats the worst of these errors is too large."""
        gaps = [float(e - size) for e, size in zip(log_errors, self._log_sizes, strict=True)]
        return math.inf if any(map(math.isnan, gaps)) else max(gaps) + self._nats

    def _plan(self, panel: Panel) -> Part:
        """The least degree that suffices, and its ellipse."""
        if self._shortfall(panel.log_bounds(1, self._ws)) < -1:
            return Part(panel, 0, 1)
        best = Part(panel, self._most_degree + 1, _ELLIPSES[0])
        for rho in _ELLIPSES:
            degree = gauss.degree_for(self._shortfall(panel.log_bounds(rho, self._ws)), rho)
            if degree >= best.degree:
                break
            best = Part(panel, degree, rho)
        return best

    def _bisect(self, sampled: _Sampled) -> list[_Sampled]:
        panel = sampled.panel
        is_at_precision = (panel.centre + panel.radius / 2**8).rad() > 0
        if is_at_precision or self._seen > _MOST_PANELS:
            raise ProofError(f"h is singular or varies too fast {place_text(float(panel.centre))}")
        return sampled.halves

    def _end(self, end: int) -> End:
        extensions = self._reach[end] - self._first[end]
        terms = min(_LEAST_TERMS + extensions // 2, _MOST_TERMS)
        return self._planner.beyond(end, self._reach[end], terms)

    def _falls_short(self, end: int) -> bool:
        return self._shortfall(self._end(end).log_errors(self._ws)) > 0

    def _extend(self, end: int) -> _Sampled:
        piece = self._end(end)
        if not piece.is_finite and piece.cut >= _FARTHEST_UNBOUNDED:
            raise ProofError(f"no bound was found for the integral near kappa = {end}")
        if self._reach[end] > min(self._first[end] + _MOST_EXTENSIONS, ctx.prec - 16):
            raise ProofError(f"the integral converges too slowly near kappa = {end}")
        self._reach[end] += 1
        return self._planner.octave(end, self._reach[end])


def risk_panels(
    bound: Callable[[arb, arb], arb], span: range, tolerance: arb, rho: int, bits: int
) -> list[tuple[arb, arb, int]]:
    """Centres, radii and degrees over the span, given a bound on the integrand for any panel."""
    chosen = []
    panels = Bisection([(arb(2 * n + 1) / 2, arb(0.5)) for n in span], _MOST_RISK_PANELS)
    for centre, radius in panels:
        if not centre.is_exact():
            break
        size = bound(centre, radius)
        nats = float((size.upper() / tolerance).log()) if size.is_finite() else math.inf
        if (degree := gauss.degree_for(nats, rho)) <= 8 + bits // 2:
            chosen.append((centre, radius, degree))
        else:
            panels.divide(*((centre + side, radius / 2) for side in (-radius / 2, radius / 2)))
    if not panels.is_complete:
        raise ProofError("the integral for the risk would take too many points")
    return chosen
