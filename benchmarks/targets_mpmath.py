"""The mpmath engine against `mpmath.quad`. Set MPMATH_NOGMPY=1 to time both without gmpy2."""

from functools import partial

import mpmath

from .harness import Target

P, DIGITS, POINTS, PEER_EVERY = 10, 50, 200, 10
PRIOR = "log_adjusted(a=0, b=(5*p+4)/(6*p), c1=(p-4)/16, c2=-2)"  # (4.12)
GRIDS = {
    "w from 1 to 200": [str(i + 1) for i in range(POINTS)],
    "w geometric from 0.01 to 1000": [
        f"{10 ** (5 * i / (POINTS - 1) - 2):.6g}" for i in range(POINTS)
    ],
}


def table(prior: str, ws: list[str]) -> object:
    import shrinkproof as sp

    return sp.delta(prior, p=P, w=ws, digits=DIGITS, method="mpmath")


def three_quads(ws: list[str]) -> object:
    with mpmath.workdps(DIGITS):
        b, c1 = mpmath.mpf(5 * P + 4) / (6 * P), mpmath.mpf(P - 4) / 16

        def moment(k: int, w: mpmath.mpf) -> mpmath.mpf:
            def integrand(kappa: mpmath.mpf) -> mpmath.mpf:
                h = (1 - c1 * mpmath.log(kappa)) ** -2
                return (
                    kappa ** (P // 2 + k - 1) * (1 - kappa) ** (b - 1) * h * mpmath.exp(-w * kappa)
                )

            return mpmath.quad(integrand, [0, 1])

        def delta(w: mpmath.mpf) -> mpmath.mpf:
            m0, m1, m2 = (moment(k, w) for k in range(3))
            return P - 2 * w * m2 / m1 + w * m1 / m0

        return [delta(mpmath.mpf(w)) for w in ws]


TARGETS = [
    Target(
        f"Delta for prior (4.12), {POINTS} points, {DIGITS} digits, {grid}",
        partial(table, PRIOR, ws),
        "three mpmath.quad calls a point",
        partial(three_quads, ws[PEER_EVERY // 2 :: PEER_EVERY]),
        at_least=5,
        warm_up=partial(table, "half_cauchy", ["1"]),
        peer_share=1 / PEER_EVERY,
    )
    for grid, ws in GRIDS.items()
]
