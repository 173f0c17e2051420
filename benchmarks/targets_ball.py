"""Proven 50-digit Delta on a grid of w, set-up included, against three other quadratures.

Each peer's values are compared with ours after its clock has stopped.
"""

import resource
import subprocess
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import flint
import mpmath

import shrinkproof as sp

from .harness import Measured, Target

DIGITS, LARGEST_W = 50, 200
SLOW_PEER_POINTS = 20


class Case(NamedTuple):
    """One prior, and for the peers kappa^(s-1) (1-kappa)^(b-1) h(kappa), with s = p/2 + a."""

    prior: str
    p: int
    s: Fraction
    b: Fraction
    gp_setting: tuple[int, int]  # The cheapest precision and step halvings that reach the digits.
    h_in_gp: str
    h: Callable[[Any, Any, Any], Any]  # Of kappa, log and exp.


def _log_adjusted(k, log, exp):
    return 1 / (1 - 3 * log(k) / 8) ** 2


def _inverted_beta(k, log, exp):
    return exp(-k) / (1 + 3 * k)


CASES = {
    "log-adjusted": Case(
        "log_adjusted(a=0, b=9/10, c1=3/8, c2=-2)",
        *(10, Fraction(5), Fraction(9, 10), (58, 0), "(1-3*log(k)/8)^-2", _log_adjusted),
    ),
    "inverted-beta": Case(
        "inverted_beta(a=1/2, b=1/2, c3=3, c4=-1, d=-1)",
        *(7, Fraction(4), Fraction(1, 2), (57, 1), "exp(-k)/(1+3*k)", _inverted_beta),
    ),
}


def grid(count):
    return [Fraction(LARGEST_W * n, count) for n in range(1, count + 1)]


def warm_up():
    sp.delta("u_shaped(a=1, b=2/3, h=2+kappa)", 5, 1, digits=10)


def ours(case, count):
    values = sp.delta(case.prior, case.p, grid(count), digits=DIGITS)
    assert all(value.proven for value in values)


def require_digits(case, ws, values):
    with mpmath.workdps(DIGITS + 20):
        for value, proven in zip(values, sp.delta(case.prior, case.p, ws, digits=60), strict=True):
            assert abs(mpmath.mpf(value) / proven - 1) < mpmath.mpf(10) ** -DIGITS, (value, proven)


def pari(case, count):
    """`intnum` with one table for all points, and one integrand for all three moments."""
    prior = f"k^({case.s - 1}) * (1-k)^({case.b - 1}) * {case.h_in_gp}"
    script = f"""
        default(realprecision, {case.gp_setting[0]});
        one = [1, {case.b - 1}]; table = intnuminit(0, one, {case.gp_setting[1]});
        f(k, w) = my(v = {prior} * exp(-w*k)); [v, v*k, v*k^2];
        stein(m, w) = {case.p} - 2*w*m[3]/m[2] + w*m[2]/m[1];
        delta(w) = stein(intnum(k = 0, one, f(k, w), table), w);
        for(n = 1, {count}, print(delta({LARGEST_W} * n / {count})));
    """
    run = subprocess.run(
        ["gp", "-q", "-f"], input=script, capture_output=True, text=True, check=True
    )
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    require_digits(case, grid(count), run.stdout.replace(" E", "e").splitlines())
    return Measured(usage.ru_utime + usage.ru_stime)


def point_by_point(moments, case):
    start, ws = time.process_time(), grid(SLOW_PEER_POINTS)
    values = []
    with mpmath.workdps(DIGITS + 5), flint.ctx.workdps(DIGITS + 5):
        for w in ws:
            m0, m1, m2 = moments(case, w)
            values.append(case.p + (m1 / m0 - 2 * m2 / m1) * w.numerator / w.denominator)
    seconds = time.process_time() - start
    require_digits(case, ws, values)
    return Measured(seconds)


def by_mpmath(case, w):
    """In v = (1-kappa)^b, which takes the singularity at 1 away."""
    s, b, w = (mpmath.mpf(x.numerator) / x.denominator for x in (case.s, case.b, w))

    def integrand(order, v):
        k = 1 - v ** (1 / b)
        return (
            k ** (s - 1 + order) * case.h(k, mpmath.log, mpmath.exp) * mpmath.exp(-w * k)
            if k
            else 0
        )

    return [mpmath.quad(partial(integrand, order), [0, 0.8, 1]) for order in range(3)]


def by_acb(case, w):
    """In u = logit(kappa), with the tails cut off unproven."""
    s, b, w = (flint.arb(x.numerator) / x.denominator for x in (case.s, case.b, w))

    def integrand(order, u, analytic):
        log_k = -(1 + (-u).exp()).log(analytic=analytic)
        k = log_k.exp()
        kernel = ((s + order) * log_k + b * (log_k - u) - w * k).exp()
        return kernel * case.h(k, lambda _: log_k, flint.acb.exp)

    ends = (-8 - 125 / float(s), 125 / float(b))
    balls = [
        flint.acb.integral(partial(integrand, order), *ends, abs_tol=1e-65) for order in range(3)
    ]
    return [mpmath.mpf(ball.real.mid()) for ball in balls]


def _targets(name, case):
    for count, at_least in ((1_000, 40), (10_000, 20)):
        job, peer = partial(ours, case, count), partial(pari, case, 1_000)
        title = f"{count:,} proven values of Delta, {name}"
        yield Target(title, job, "PARI intnum", peer, at_least, warm_up, 1_000 / count, 300)
    for peer_name, moments in (("acb.integral", by_acb), ("mpmath.quad", by_mpmath)):
        job, peer = partial(ours, case, 1_000), partial(point_by_point, moments, case)
        title = f"1,000 proven values of Delta, {name}"
        yield Target(title, job, peer_name, peer, 5, warm_up, SLOW_PEER_POINTS / 1_000, 300)


TARGETS = [target for name, case in CASES.items() for target in _targets(name, case)]
