"""The float engine and the sampler against the usual ways of doing their jobs."""

import math
import time
from functools import partial

import numpy as np

import shrinkproof as sp

from .harness import Measured, Target

MILLION = 10**6
P, A, B = 12, -0.5, 0.7
U_SHAPED = "u_shaped(a=-1/2, b=0.7, h=(1 + 2*log(1/kappa))^(-3/2))"
TAU = 0.03


def _warm_up() -> None:
    from shrinkproof.numerics.inference.likelihood import Likelihood

    sp.delta("log_adjusted(a=0, b=1/2, c1=1, c2=-1)", 5, [1.0])
    sp.sample("half_cauchy", [1.0], draws=10, seed=0)
    Likelihood("tpbn(a=1, b=2)", [1.0], 0.5, 1).maximum()


def _warm_up_scipy() -> None:
    import scipy.integrate
    import scipy.optimize
    import scipy.stats  # noqa: F401

    _warm_up()


def _ws(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0, 200, count)


def _xs(count: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(size=count) + (rng.random(count) < 0.03) * rng.normal(0, 3, count)


def _moments_by_quad(w: float) -> list[float]:
    from scipy.integrate import quad

    def integrand(kappa: float, power: float) -> float:
        h = (1 - 2 * math.log(kappa)) ** -1.5
        return kappa**power * (1 - kappa) ** (B - 1) * h * math.exp(-w * kappa)

    return [quad(integrand, 0, 1, (P / 2 + A - 1 + k,), epsabs=0)[0] for k in range(3)]


def _delta(w, m0, m1, m2):
    return P - 2 * w * m2 / m1 + w * m1 / m0


def _delta_ours(count: int) -> None:
    sp.delta(U_SHAPED, P, _ws(count))


def _ten_again() -> Measured:
    prior = sp.parse_prior(U_SHAPED)
    sp.delta(prior, P, 1.0)
    start = time.process_time()
    sp.delta(prior, P, _ws(10))
    return Measured(time.process_time() - start)


def _delta_by_quad(count: int) -> None:
    for w in _ws(count).tolist():
        _delta(w, *_moments_by_quad(w))


def _delta_by_trapezoid(count: int) -> None:
    u = np.arange(-15, 45, 0.2)  # The fewest nodes that give 1e-12 here.
    kappa, kappa_bar = 1 / (1 + np.exp(-u)), 1 / (1 + np.exp(u))
    weights = kappa ** (P / 2 + A) * kappa_bar**B * (1 - 2 * np.log(kappa)) ** -1.5
    columns = weights[:, None] * kappa[:, None] ** np.arange(3)
    for w in np.array_split(_ws(count), count // 250):
        _delta(w, *(np.exp(-np.outer(w, kappa)) @ columns).T)


def _risk_ours() -> None:
    sp.risk(U_SHAPED, P, np.linspace(0, 15, 200))


def _risk_by_quad() -> None:
    from scipy.integrate import quad
    from scipy.special import ive

    def integrand(r: float, norm: float) -> float:
        w = r * r / 2
        m = _moments_by_quad(w)
        density = r * (r / norm) ** (P / 2 - 1) * math.exp(-((r - norm) ** 2) / 2)
        return 2 * m[1] / m[0] * _delta(w, *m) * density * ive(P / 2 - 1, r * norm)

    for norm in np.linspace(0.75, 14.25, 10).tolist():
        quad(integrand, max(norm - 9, 0), norm + 12, (norm,))


def _horseshoe_by_quad(x: float, tau: float, j: int) -> float:
    from scipy.integrate import quad

    def integrand(z: float) -> float:
        return z ** (j - 0.5) * math.exp(-x * x * (1 - z) / 2) / (tau * tau + (1 - tau * tau) * z)

    return tau * quad(integrand, 0, 1)[0]


def _means_ours() -> Measured:
    x, start = _xs(MILLION), time.process_time()
    sp.posterior_mean(f"horseshoe(tau={TAU})", x)
    return Measured(time.process_time() - start)


def _means_by_quad() -> None:
    for x in _xs(1000).tolist():
        x * _horseshoe_by_quad(x, TAU, 1) / _horseshoe_by_quad(x, TAU, 0)


def _tau_ours() -> None:
    from shrinkproof.numerics.inference.likelihood import Likelihood

    Likelihood("horseshoe", _xs(6033), 1 / 6033, 1).maximum()


def _tau_by_quad() -> None:
    from scipy.optimize import minimize_scalar

    def loss(tau: float) -> float:
        return -sum(math.log(_horseshoe_by_quad(x, tau, 0)) for x in xs)

    xs = _xs(6033).tolist()
    minimize_scalar(loss, bounds=(1 / 6033, 1), method="bounded")


def _per_effective_draw(method: str, norm: float) -> Measured:
    """Seconds for 100,000 effective draws of kappa."""
    start = time.process_time()
    result = sp.sample("half_cauchy", p=100, norm=norm, draws=100_000, seed=0, method=method)
    return Measured((time.process_time() - start) * 100_000 / result.effective_size)


def _per_effective_draw_as_printed(norm: float) -> Measured:
    """Section 5.1 step by step, Rao-Blackwellised, so that it draws no beta either."""
    from shrinkproof.numerics.inference.samplers import effective_size

    start, rng, kappa, chain = time.process_time(), np.random.default_rng(0), 0.5, []
    for _ in range(100_000):
        new = rng.beta(0.5, 0.5)
        if math.log(rng.random()) < 50 * math.log(new / kappa) - norm**2 / 2 * (new - kappa):
            kappa = new
        chain.append(kappa)
    seconds = time.process_time() - start
    return Measured(seconds * 100_000 / effective_size(np.array(chain[1000:])))


_MILLION_DELTAS = partial(_delta_ours, MILLION)

TARGETS = [
    Target(
        "a million values of Delta", _MILLION_DELTAS, "quad", partial(_delta_by_quad, 500), 1000,
        _warm_up_scipy, 500 / MILLION, 200,
    ),
    Target(
        "a million values of Delta", _MILLION_DELTAS, "a trapezoid rule",
        partial(_delta_by_trapezoid, MILLION), 20, _warm_up, most_megabytes=200,
    ),
    Target(
        "ten values of Delta, from text", partial(_delta_ours, 10), "quad",
        partial(_delta_by_quad, 10), 1, _warm_up_scipy,
    ),
    Target(
        "ten values of Delta, the prior already used", _ten_again, "quad",
        partial(_delta_by_quad, 10), 1, _warm_up_scipy,
    ),
    Target("a risk curve", _risk_ours, "nested quad", _risk_by_quad, 100, _warm_up_scipy, 10 / 200),
    Target(
        "a million posterior means", _means_ours, "quad", _means_by_quad, 2000, _warm_up_scipy,
        1000 / MILLION,
    ),
    Target("tau for 6,033 observations", _tau_ours, "quad", _tau_by_quad, 100, _warm_up_scipy),
    *(
        Target(
            f"effective draws, p = 100, norm {norm}", partial(_per_effective_draw, "exact", norm),
            name, partial(peer, norm), 20, _warm_up,
        )
        for norm in (15, 30)
        for name, peer in (
            ("Section 5.1 as printed", _per_effective_draw_as_printed),
            ("our vectorised Section 5.1", partial(_per_effective_draw, "metropolis")),
        )
    ),
]  # fmt: skip
