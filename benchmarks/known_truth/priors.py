"""Priors in disguise, with a hidden jump or of known propriety, and claims on their quantities."""

import shlex
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Literal, NamedTuple

import numpy as np
from scipy import integrate, special, stats

from .polyline import absolute, affine, constant, extreme, knots, nested, plus
from .statement import Statement, linear, mp, ratio, real, typed

DIGITS = 20


@dataclass(frozen=True)
class Question:
    """Whether the prior is minimax, meets Theorem 3.1 or the sharper form, or is proper; or whether
    Delta at `w`, or the theorem's least b, has the `value`."""

    about: Literal["minimax", "theorem", "either form", "proper", "delta", "b_min"]
    prior: str
    p: int
    w: Fraction | None = None
    value: mp.mpf | None = None

    @property
    def command(self) -> str:
        verb = {"minimax": ["certify"], "delta": ["value", "delta"]}.get(self.about, ["derive"])
        options = [] if self.w is None else ["--at", f"w={self.w}", "--digits", str(DIGITS)]
        line = shlex.join(["shrinkproof", *verb, self.prior, "-p", str(self.p), *options])
        value = "" if self.value is None else f" = {mp.nstr(self.value, DIGITS)}"
        return f"{line}  # {self.about}{value}"


class Plain(NamedTuple):
    """kappa^(a-1) (1-kappa)^(b-1) (level + slope kappa), in p dimensions."""

    p: int
    a: Fraction
    b: Fraction
    level: int
    slope: int

    def typed_with(self, h: str) -> str:
        return f"u_shaped(a={self.a}, b={self.b}, h={h})"

    @property
    def b_min(self) -> Fraction:
        """Theorem 3.1. H is monotone, from 0 to H(1)."""
        p, a, end = self.p, self.a, Fraction(self.slope, self.level + self.slope)
        dip = min(0, Fraction(p, 2) + a + 2 + min(0, end))
        return (p + 2 * a + 2 + 2 * max(0, end)) / (Fraction(3 * p, 2) + a + dip)

    def delta(self, w: Fraction) -> mp.mpf:
        s, b, w = real(Fraction(self.p, 2) + self.a), real(self.b), real(w)
        flat = [mp.beta(s + k, b) * mp.hyp1f1(s + k, s + k + b, -w) for k in range(4)]
        m0, m1, m2 = (self.level * flat[k] + self.slope * flat[k + 1] for k in range(3))
        return self.p - 2 * w * m2 / m1 + w * m1 / m0

    def greatest_excess(self) -> float:
        """Of the risk over p, at a few norms, by Stein's identity in doubles."""
        s, b, w = float(self.p / 2 + self.a), float(self.b), np.linspace(0, 200, 4001)
        flat = [special.beta(s + k, b) * special.hyp1f1(s + k, s + k + b, -w) for k in range(4)]
        m0, m1, m2 = (self.level * flat[k] + self.slope * flat[k + 1] for k in range(3))
        gain = 2 * m1 / m0 * (self.p - 2 * w * m2 / m1 + w * m1 / m0)
        densities = 2 * stats.ncx2.pdf(2 * w, self.p, np.arange(3, 9)[:, None] ** 2)
        return float(-integrate.simpson(gain * densities, x=w).min())


def _plain(rng: Random) -> Plain:
    level = rng.randint(2, 9)
    slope = rng.choice((rng.randint(1, 9), rng.randint(10, 99), -rng.randint(1, level - 1)))
    a, b = Fraction(rng.randint(-4, 3), 4), Fraction(rng.randint(2, 19), 20)
    return Plain(rng.randint(5, 14), a, b, level, slope)


def _within_the_theorem(rng: Random, true: bool = True) -> Plain:
    while True:
        plain = _plain(rng)
        if (plain.b_min <= plain.b) == true:
            return plain


def _disguised(rng: Random, plain: Plain) -> str:
    """Wrap h in min, max and abs that change nothing on [0, 1]."""
    h = affine(plain.slope, 0, plain.level, "kappa")
    least, greatest = sorted((plain.level, plain.level + plain.slope))
    for pick in rng.choice(((max, min), (min, max), (max, abs, min), (min, max, min))):
        decoy = nested(rng, rng.randint(0, 1), ["kappa"])
        if pick is abs:
            h = absolute(h)
        elif rng.random() < 0.3:  # Shift the decoy clear of h.
            gap = plus(h, decoy, -1)
            gaps = [gap.at(kappa, 0) for kappa in knots(gap, 0, 1)]
            shift = min(gaps) - 1 if pick is max else max(gaps) + 1
            h = extreme(pick, h, plus(decoy, constant(shift)))
        elif pick is max:
            h = extreme(max, h, extreme(min, constant(rng.randint(1, least)), decoy))
        else:
            cap = constant(greatest + rng.randint(0, 20))
            h = extreme(min, rng.choice((cap, extreme(max, cap, decoy))), h)
    return plain.typed_with(h.text)


def disguised_value(rng: Random, true: bool) -> Question:
    """A false value is off by a part in 10^12."""
    plain, w, error = _plain(rng), ratio(rng, 0, 30), 0 if true else mp.mpf("1e-12")
    prior = _disguised(rng, plain)
    if rng.random() < 0.3:
        return Question("b_min", prior, plain.p, value=real(plain.b_min) * (1 + error))
    return Question("delta", prior, plain.p, w, plain.delta(w) * (1 + error))


def disguised_theorem(rng: Random, true: bool) -> Question:
    plain = _within_the_theorem(rng, true)
    return Question("theorem", _disguised(rng, plain), plain.p)


def disguised_minimax(rng: Random, true: bool) -> Question:
    plain = _within_the_theorem(rng, true)
    while not true and plain.greatest_excess() < 0.01:
        plain = _plain(rng)
    return Question("minimax", _disguised(rng, plain), plain.p)


def hidden_jump(rng: Random, true: bool) -> Question:
    """h is constant on each side of a point. The true case has the same constant on both."""
    plain = _within_the_theorem(rng)._replace(slope=0)
    while plain.b_min > plain.b:
        plain = _within_the_theorem(rng)._replace(slope=0)
    at, size = Fraction(rng.randint(1, 19), 20), rng.randint(2, 999)
    u = f"(kappa - {at})"
    if true:
        step = rng.choice((f"(abs{u} - max({u}, -{u}))", f"(max(0, {u}) + min(0, {u}) - {u})"))
    else:
        step = rng.choice((
            f"max(0, {u})/{u}",
            f"(1 + abs{u}/{u})",
            f"(1 + {u}/sqrt({u}^2))",
            f"(2 + atan{u} + atan(1/{u}))",
            f"(4 + pi*{u} - atan(tan(pi*({u} + 1/2))))",
        ))  # fmt: skip
    return Question("either form", plain.typed_with(f"{plain.level} + {size}*{step}"), plain.p)


def propriety(rng: Random, true: bool) -> Question:
    """Near 0, h is of order kappa^power log(1/kappa)^logs. So the prior is proper just if
    a + power > 0, or a + power = 0 and logs < -1."""
    while True:
        c, d = ratio(rng, 0, 3), Fraction(rng.choice((-6, -4, -3, -2, -1, 1, 2)), 2)
        h, power, logs = rng.choice((
            (f"1 - erf(sqrt({c}*log(1/kappa)))", c, Fraction(-1, 2)),
            (f"erfc(sqrt({c}*log(1/kappa)))", c, Fraction(-1, 2)),
            (f"1 - Phi(sqrt({2 * c}*log(1/kappa)))", c, Fraction(-1, 2)),
            (f"loggamma(2 + {c}/kappa)^{typed(d)}", -d, d),
            (f"(1 + {c}*log(1/kappa))^{typed(d)}", 0, d),
            (f"log(1 + {c}/kappa)^{typed(d)}*erf({c}*kappa)", 1, d),
            (f"1 - tanh({c}*log(1/kappa))", 2 * c, 0),
        ))  # fmt: skip
        order = rng.choice((0, 0, Fraction(1, 100), Fraction(-1, 100), Fraction(1, 2), -1))
        if (order > 0 or (order == 0 and logs < -1)) == true:
            prior = f"u_shaped(a={order - power}, b={ratio(rng, 0, 1)}, h={h})"
            return Question("proper", prior, rng.randint(5, 20))


def posterior_claim(rng: Random, true: bool) -> Statement:
    """kappa lies in (0, 1), so its variance is below 1/4. The weight runs from about tau to 1, and
    where it passes 1/2 the variance is about log(1/tau)/2 or more."""
    tau, c = f"{rng.randint(1, 9)}e-{rng.randint(3, 12)}", ratio(rng, 0, 1) * 9 / 10
    family = rng.choice(("horseshoe", "horseshoe", "strawderman_berger"))
    law, error = rng.choice((
        ("0 < variance(x) <= 1 + x^2/4", f"variance(x) <= {rng.choice((2, 1 + c))}"),
        ("0 < variance(x) <= weight(x) + x^2/4", f"variance(x) <= {rng.choice((2, 1 + c))}"),
        ("0 <= weight(x) <= 1", f"weight(x) <= {c}"),
        ("abs(mean(x)) <= abs(x)", f"abs(mean(x) - x) <= {1 + c}"),
    ))  # fmt: skip
    given = rng.choice(([], ["x >= 0"]))
    return Statement(law if true else error, given, prior=f"{family}(tau={tau})")


def dip_of_delta(rng: Random, true: bool) -> Statement:
    """Theorem 3.1 works by showing that Delta is never negative."""
    plain, witness = _within_the_theorem(rng), {}
    while not true and not witness:
        plain = _plain(rng)
        least, w = min((plain.delta(w), w) for w in range(2, 30, 2))
        witness = {"w": w} if least < -0.01 else {}
    prior = plain.typed_with(linear((plain.level, ""), (plain.slope, "kappa")))
    return Statement("Delta(w) >= 0", [f"p == {plain.p}", "w >= 0"], prior=prior, witness=witness)


RECIPES = {
    disguised_value: 120,
    disguised_theorem: 60,
    disguised_minimax: 60,
    hidden_jump: 40,
    propriety: 40,
    posterior_claim: 60,
    dip_of_delta: 40,
}
