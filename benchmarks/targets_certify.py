"""A certificate for all w, against looking at Delta on 200 points with mpmath.quad."""

from functools import partial

import mpmath

import shrinkproof as sp

from .harness import Target

_POINTS, _SCANNED = 200, 20


def _log_adjusted(kappa, c1, c2):
    return (1 - c1 * mpmath.log(kappa)) ** c2


def _inverted_beta(kappa, c3, c4, d):
    return (1 + c3 * kappa) ** c4 * mpmath.exp(d * kappa)


_H = {"log_adjusted": _log_adjusted, "inverted_beta": _inverted_beta}
_CASES = [
    ("closed-form", "log_adjusted", 10, {"a": "0", "b": "0.9", "c1": "0.375", "c2": "-2"}),
    ("stein", "log_adjusted", 11, {"a": "0.2", "b": "0.45", "c1": "0.7", "c2": "-1.5"}),
    ("closed-form", "inverted_beta", 9, {"a": "0.5", "b": "0.9", "c3": "2", "c4": "-1", "d": "-1"}),
    ("stein", "inverted_beta", 12, {"a": "0.6", "b": "0.4", "c3": "3", "c4": "-1", "d": "1.5"}),
]


def _certify(route, family, p, values):
    decision = sp.certify(getattr(sp, family)(**values), p)
    if (decision.verdict, decision.route) != ("minimax", route):
        raise AssertionError(f"expected the {route} route, but got {decision}")


def _scan(family, p, values):
    with mpmath.workdps(30):
        a, b, *constants = map(mpmath.mpf, values.values())

        def moment(k, w):
            def integrand(kappa):
                kernel = kappa ** (p / 2 + a + k - 1) * mpmath.exp(-w * kappa)
                return kernel * (1 - kappa) ** (b - 1) * _H[family](kappa, *constants)

            return mpmath.quad(integrand, [0, 1])

        for w in mpmath.linspace(0, 100, _SCANNED):
            m0, m1, m2 = (moment(k, w) for k in range(3))
            if p - 2 * w * m2 / m1 + w * m1 / m0 < 0:
                raise AssertionError(f"Delta({w}) < 0")


def _warm_up():
    sp.certify("u_shaped(a=1/3, b=1/3, h=1+kappa)", 9)


def _warm_up_regions():
    sp.certify("u_shaped(a=1/3, b=1/3, h=1+kappa)", "9, 900..901")


def _singles(prior):
    for p in range(5, 13):
        sp.certify(prior, p)


_RESCALED, _QUARTER = "horseshoe(tau=1/2)", "u_shaped(a=1/2, b=1/4)"
TARGETS = [
    Target(
        f"certify {family}, {route} route",
        partial(_certify, route, family, p, values),
        f"mpmath.quad on {_POINTS} points",
        partial(_scan, family, p, values),
        at_least=5,
        warm_up=_warm_up,
        peer_share=_SCANNED / _POINTS,
    )
    for route, family, p, values in _CASES
]
_BOX = ("0 <= a <= 1/2", "1/2 <= b <= 1", "p >= 6")
TARGETS += [
    Target(
        name,
        job,
        f"{most} single certificates",
        partial(_singles, prior),
        1,
        _warm_up_regions,
        8 / most,
    )
    for name, job, prior, most in (
        ("all p, half-Cauchy", partial(sp.certify, "half_cauchy"), "half_cauchy", 30),
        ("all p, horseshoe(tau=1/2)", partial(sp.certify, _RESCALED), _RESCALED, 30),
        ("all p, b = 1/4", partial(sp.certify, _QUARTER), _QUARTER, 30),
        (
            "a box in a and b, p >= 6",
            partial(sp.certify, "u_shaped", given=_BOX),
            "half_cauchy",
            200,
        ),
    )
]
