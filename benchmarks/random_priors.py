"""Seeded priors and points, across every family, hand-typed h and extreme scales."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

Drawn = tuple[str, int]


class Case(NamedTuple):
    """A prior with a finite marginal at p. Points are decimal text; there are x only if p = 1."""

    region: str
    prior: str
    p: int
    w: list[str]
    x: list[str]


def _between(rng: Random, lo: float, hi: float) -> str:
    return f"{rng.uniform(lo, hi):.3f}"


def _decades(rng: Random, lo: int, hi: int) -> str:
    """Between 10^lo and 10^hi."""
    return f"{rng.uniform(1, 10):.2f}e{rng.randrange(lo, hi)}"


def _shape(rng: Random, p: int) -> str:
    return f"a={_between(rng, 0.2 - p / 2, 2)}, b={_between(rng, 0.1, 1.5)}"


def _u_shaped(rng: Random, h: str, p: int | None = None) -> Drawn:
    p = p or rng.randint(3, 20)
    return f"u_shaped({_shape(rng, p)}, h={h})", p


def _first_paper(rng: Random) -> Drawn:
    p, c, e = rng.randint(3, 20), _decades(rng, -1, 1), _between(rng, -3, 2)
    texts = [
        "half_cauchy",
        f"u_shaped({_shape(rng, p)})",
        f"log_adjusted({_shape(rng, p)}, c1={c}, c2={e})",
        f"inverted_beta({_shape(rng, p)}, c3={c}, c4={e}, d={_between(rng, -8, 8)})",
    ]
    return rng.choice(texts), p


def _polynomial_tailed(rng: Random, tau: str) -> str:
    a, b = _between(rng, 0.2, 2), _between(rng, 0.3, 2)
    texts = [
        "horseshoe(", "strawderman_berger(", "horseshoe_plus(", f"tpbn(a={a}, b={b}, ",
        f"neg(a={a}, ", f"gdp(alpha={a}, eta={b}, ", f"inverse_gamma(alpha={a}, beta={b}, ",
        f"half_t(nu={a}, ", f"polynomial_tail(a={a}, L=(t/(t+{b}))^3*log(2+t), ",
    ]  # fmt: skip
    return f"{rng.choice(texts)}tau={tau})"


def _typed_h(rng: Random) -> Drawn:
    c, e, n = _decades(rng, -1, 1), _between(rng, -2, 2), rng.randint(1, 30)
    hs = [
        f"2+sin({n}*kappa)", f"1+{c}*sqrt(kappa)", f"log(exp(1)+{c}/kappa)^({e})",
        f"(1+{c}*kappa^2)^({e})", f"exp({e}*kappa-{c}*kappa^2)", f"1+{c}*kappa*(1-kappa)",
        f"erfc({e}*kappa)", f"Gamma({c}+kappa)", f"2+atan({n}*(kappa-1/2))", f"cosh({e}*kappa)",
        f"(1-exp(-{c}*kappa))/kappa", f"2+tanh({e}*log(kappa))", f"1/({c}+(1-kappa)^(1/3))",
    ]  # fmt: skip
    return _u_shaped(rng, rng.choice(hs))


def _typed_density(rng: Random) -> Drawn:
    c, e = _decades(rng, -1, 1), _between(rng, 0.6, 3)
    densities = [
        f"1/({c}+lambda^2)^{e}", f"1/(1+lambda)^(1+{e})", f"log(1+{c}/lambda^2)",
        f"exp(-{c}*lambda)", f"t^(-1/2)*exp(-{c}*t)", f"exp(-{c}/t)/(1+t)^{e}",
        f"exp(-{c}*log(lambda)^2)",
    ]  # fmt: skip
    return f"density({rng.choice(densities)})", rng.choice([1, 1, 3, 7, 12])


def _spike_or_kink(rng: Random) -> Drawn:
    at, power = _between(rng, 0.05, 0.95), rng.randint(1, 6)
    hs = [
        f"1+{_decades(rng, power - 2, power + 1)}*exp(-1e{2 * power}*(kappa-{at})^2)",
        f"1+1e-{power}/(1e-{2 * power}+(kappa-{at})^2)",
        f"{_decades(rng, -2, 1)}+abs(kappa-{at})",
        f"max(kappa, {at})",
    ]
    return _u_shaped(rng, rng.choice(hs))


def _slow_ends(rng: Random) -> Drawn:
    p, b = rng.randint(3, 12), _decades(rng, -3, 0)
    texts = [
        f"log_adjusted(a=-{p}/2, b={b}, c1={_decades(rng, -1, 1)}, c2={_between(rng, -3, -1.1)})",
        f"u_shaped(a={_decades(rng, -3, -1)}-{p}/2, b={b})",
        f"u_shaped(a={_between(rng, -1, 1)}, b={_decades(rng, -40, -2)}, h=1+sqrt(kappa))",
    ]
    return rng.choice(texts), p


def _large_p(rng: Random) -> Drawn:
    h = rng.choice(["1", "1+sqrt(kappa)", "(1+log(1/kappa))^(-2)", "exp(-3*kappa)"])
    shape = f"a={_between(rng, -3, 2)}, b={_between(rng, 0.1, 1)}"
    return f"u_shaped({shape}, h={h})", int(10 ** rng.uniform(2, 5))


def _steep_h(rng: Random) -> Drawn:
    c, d = _decades(rng, 3, 12), _between(rng, -600, 600)
    return _u_shaped(
        rng, rng.choice([f"(1+{c}*kappa)^({_between(rng, -3, 1)})", f"exp({d}*kappa)"])
    )


def _light_or_mixed(rng: Random) -> Drawn:
    a, b, tau = _decades(rng, -2, 1), _between(rng, 0.3, 2), _decades(rng, -6, 1)
    texts = [
        "lasso(", "cauchy(", f"normal_gamma(shape={a}, ", f"student_t(nu={a}, ",
        f"dirichlet_laplace(alpha={a}, ", f"r2d2(alpha={a}, beta={b}, ",
        f"density(integral(exp(-t*s)*s^{b}/(1+s)^({a}+2), s, 0, oo), ",
    ]  # fmt: skip
    return f"{rng.choice(texts)}tau={tau})", rng.choice([1, 1, 1, 5])


def _bounded(rng: Random) -> Drawn:
    lo, hi, e = _decades(rng, -4, 0), _decades(rng, 0, 4), _between(rng, 0.6, 3)
    texts = [
        f"regularized_horseshoe(c={hi}, ", f"regularized_horseshoe(c={lo}, ",
        f"density(cases(lambda < {hi}, 1/(1+lambda^2)^{e}, 0), ",
        f"density(cases({lo} < t < {hi}, t^-{e}, 0), ",
        f"density(cases(t > {lo}, t^(-1-{e}), 0), ",
        f"density(cases(lambda < {hi}, 1, {lo})/(1+lambda^2), ",
    ]  # fmt: skip
    return f"{rng.choice(texts)}tau={_decades(rng, -6, 1)})", rng.choice([1, 1, 1, 5])


REGIONS: dict[str, Callable[[Random], Drawn]] = {
    "first paper": _first_paper,
    "second paper": lambda rng: (_polynomial_tailed(rng, _decades(rng, -6, 1)), 1),
    "typed h": _typed_h,
    "typed density": _typed_density,
    "spikes and kinks": _spike_or_kink,
    "slow ends": _slow_ends,
    "large p": _large_p,
    "steep h": _steep_h,
    "tiny tau": lambda rng: (_polynomial_tailed(rng, _decades(rng, -300, -6)), 1),
    "light tails and mixtures": _light_or_mixed,
    "cases and bounded ranges": _bounded,
}

_WITH_LIGHT_TAILS = ("typed density", "light tails and mixtures", "cases and bounded ranges")


def cases(seed: int, count: int, regions: Sequence[str] = tuple(REGIONS)) -> Iterator[Case]:
    """The regions in turn. A case depends on the seed and its place, not on the count."""
    for index in range(count):
        rng = Random(f"{seed}/{index}")
        region = regions[index % len(regions)]
        prior, p = REGIONS[region](rng)
        far = _decades(rng, 2, 6 if region in _WITH_LIGHT_TAILS else 30)
        w = [_decades(rng, -6, 0), _between(rng, 0.2 * p, 2 * p), far]
        x = [_between(rng, 0, 6), _between(rng, 6, 60), _decades(rng, 2, 6)] if p == 1 else []
        yield Case(region, prior, p, w, x)
