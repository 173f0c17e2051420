"""Moments with any kernel, or with the factor H, at many values of w."""

from collections import Counter
from collections.abc import Iterator, Sequence

import sympy as sy
from flint import arb

from ....theory.formulas.special import abramowitz, hyperu
from ....theory.priors.prior import Prior
from ....theory.quantities import Moment
from .moments import Moments

_POINTS_WORTH_A_SERIES = 6


class AnyMoments:
    """Use it under `proving(precision)`. Moments that differ only in k and j share a rule."""

    def __init__(self, prior: Prior, p: int, bits: int, moments: Sequence[Moment]) -> None:
        groups: dict[tuple[str, bool], list[Moment]] = {}
        for moment in moments:
            groups.setdefault((moment.kernel, moment.times_H), []).append(moment)
        self._moments, self._is_plain = moments, list(groups) == [("plain", False)]
        self._groups = []
        for (kernel, times_H), group in groups.items():
            # The excess kernel is divided by 1 - kappa below.
            powers = [(m.k, m.j + 1 if kernel == "excess" else m.j) for m in group]
            h = _h_times_H(prior) if times_H else None
            self._groups.append((group, Moments(prior, p, bits, powers, h)))
        self.precision = max(plain.precision for _, plain in self._groups)

    def once(self, w: arb) -> list[arb]:
        values: dict[Moment, arb] = {}
        for group, plain in self._groups:
            values.update(zip(group, _with_kernel(plain, group[0].kernel, w), strict=True))
        return [values[moment] for moment in self._moments]

    def along(self, ws: Sequence[arb]) -> Iterator[tuple[int, list[arb]]]:
        """Each index with its moments, by the cheaper route."""
        _, plain = self._groups[0]
        cells = [plain.planner.cell(w) for w in ws]
        counts = Counter(cells)
        for index in sorted(range(len(ws)), key=cells.__getitem__):
            is_crowded = self._is_plain and counts[cells[index]] >= _POINTS_WORTH_A_SERIES
            yield index, plain.at(ws[index]) if is_crowded else self.once(ws[index])


def _with_kernel(plain: Moments, kernel: str, w: arb) -> list[arb]:
    if plain.f.expr == 0:
        return [arb(0)] * len(plain.f.powers)
    if kernel == "end":
        return [value * (-w).exp() for value in plain.once(0)]
    return plain.once(w) if kernel == "plain" else _excess(plain, w)


def _excess(plain: Moments, w: arb) -> list[arb]:
    """(exp(-w kappa) - exp(-w))/(1 - kappa) integrates exp(t - w) exp(-t kappa) over (0, w).

    So the error is at most the integral of exp(t - w) E(t), whose logarithm is convex.
    """
    rule = plain.rule([arb(0), w])
    kernel = [
        (-w * kappa).exp() * (w if bar.is_zero() else -(-w * bar).expm1() / bar)
        for kappa, bar, _ in rule.nodes
    ]
    chords = zip(*rule.log_errors, strict=True)
    return rule.sums(kernel, [w * _mean_under_chord((a - w).upper(), b) for a, b in chords])


def _mean_under_chord(a: arb, b: arb) -> arb:
    """A bound on the mean of exp over (a, b)."""
    return a.max(b).exp() / abs(a - b).max(arb(1))


def _h_times_H(prior: Prior) -> sy.Expr:
    """Laplace transforms are cancelled from H's denominators, as boxes bound them only above."""
    U = sy.Mul(*(f for f in sy.Mul.make_args(prior.split_h) if isinstance(f, hyperu | abramowitz)))
    return prior.split_h / U * sy.Add(*(U * term for term in sy.Add.make_args(prior.split_H)))
