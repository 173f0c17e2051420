"""Ordinary smooth inequalities, sharp constants, and constants that nearly cancel."""

from fractions import Fraction
from random import Random

from .statement import Statement, at_least, at_most, compared, linear, mp, ratio, real, typed


def cancellation(rng: Random, true: bool) -> Statement:
    digit, power, large = rng.randint(1, 99), rng.randint(8, 40), ratio(rng, 5, 40)
    e = f"{digit}e-{power}"
    with mp.workdps(200):
        E, L = mp.mpf(e), real(large)
        term, value = rng.choice((
            (f"1 - erf({large})", mp.erfc(L)),
            (f"1 - Phi({large})", mp.ncdf(-L)),
            (f"1 - tanh({large})", 1 - mp.tanh(L)),
            (f"log(1 + exp({large})) - {large}", mp.log1p(mp.exp(-L))),
            (f"acos(1 - {e})", mp.acos(1 - E)),
            (f"acosh(1 + {e})", mp.acosh(1 + E)),
            (f"exp({e}) - 1 - {e}", mp.exp(E) - 1 - E),
            (f"log(1 + {e}) - {e}", mp.log(1 + E) - E),
            (f"sin({e}) - {e}", mp.sin(E) - E),
            (f"sin(pi + {e})", -mp.sin(E)),
            (f"sqrt(1 + {e}) - 1", mp.sqrt(1 + E) - 1),
            (f"Gamma(1 + {e}) - 1", mp.gamma(1 + E) - 1),
            (f"pi/2 - atan(1/{e})", mp.atan(E)),
        ))  # fmt: skip
    form = rng.random()
    if form < 0.15:
        return Statement(f"{term} {'>' if (value > 0) == true else '<='} 0")
    if form < 0.3:  # A sign that is guessed wrongly would be built into the formula.
        return Statement(compared(rng, true, f"abs({term})", abs(value)))
    return Statement(compared(rng, true, term, value, 12))


# An inequality in u > 0, a wrong version of it, and a value of u at which that fails.
_CLASSICS = (
    ("exp({u}) >= 1 + {u} + {u}^2/2", "exp({u}) >= 1 + {u} + {u}^2", "1"),
    ("exp(-{u}) >= 1 - {u}", "exp(-{u}) <= 1 - {u}", "1"),
    ("log(1 + {u}) <= {u}", "log(1 + {u}) <= {u} - {u}^2/2", "1"),
    ("log(1 + {u}) >= {u}/(1 + {u})", "log(1 + {u}) >= {u}/(1 + {u}/3)", "1"),
    ("sin({u}) <= {u}", "sin({u}) <= {u} - {u}^3/6", "1"),
    ("cos({u}) >= 1 - {u}^2/2", "cos({u}) >= 1 - {u}^2/3", "1/2"),
    ("sqrt(1 + {u}) <= 1 + {u}/2", "sqrt(1 + {u}) <= 1 + {u}/3", "1"),
    ("atan({u}) < pi/2", "atan({u}) < 1.57", "10000"),
    ("tanh({u}) <= {u}", "tanh({u}) >= {u}/(1 + {u}^2/4)", "1/2"),
    ("erf({u}) < 1", "erf({u}) < 1 - 1e-300", "30"),
    ("log({u}) <= {u} - 1", "log({u}) <= {u}/3", "3"),
)


def classic(rng: Random, true: bool) -> Statement:
    law, error, fails_at = rng.choice(_CLASSICS)
    rate = ratio(rng, 0, 6) * Fraction(10) ** rng.randint(-3, 3)
    name = rng.choice(("x", "t", "w", "lambda"))
    text = (law if true else error).format(u=f"({linear((rate, name))})")
    return Statement(text, [f"{name} > 0"], witness={name: Fraction(fails_at) / rate})


def sharp_constant(rng: Random, true: bool) -> Statement:
    """A bound just beside an extreme that calculus gives."""
    a, b = ratio(rng, 0, 6), ratio(rng, 0, 6)
    A, B = real(a), real(b)
    bound, term, given, x, value = rng.choice((
        (at_most, f"x^{typed(a)}*exp(-{b}*x)", "x > 0", a / b, (A / B / mp.e) ** A),
        (
            at_most,
            f"x^{typed(a)}*(1 - x)^{typed(b)}",
            "0 < x < 1",
            a / (a + b),
            A**A * B**B / (A + B) ** (A + B),
        ),
        (at_least, f"{a}*x + {b}/x", "x > 0", mp.sqrt(B / A), 2 * mp.sqrt(A * B)),
        (at_most, f"{a}*sin(x) + {b}*cos(x)", "0 <= x <= 7", mp.atan(A / B), mp.hypot(A, B)),
        (at_least, f"{a}*x - {b}*log(x)", "x > 0", b / a, B * (1 - mp.log(B / A))),
    ))  # fmt: skip
    return Statement(bound(rng, true, term, value, 8), [given], witness={"x": x})


def quadratic_form(rng: Random, true: bool) -> Statement:
    """(a x)^2 + (b y)^2 >= c x y everywhere just if |c| <= 2 a b."""
    a, b, sign = ratio(rng, 0, 6), ratio(rng, 0, 6), rng.choice((-1, 1))
    gap = Fraction(1, 10 ** rng.randint(1, 12))
    c = sign * 2 * a * b * (rng.choice((1, 1 - gap)) if true else 1 + gap)
    text = f"{linear((a**2, 'x^2'), (b**2, 'y^2'))} >= {linear((c, 'x*y'))}"
    return Statement(text, witness={"x": b, "y": sign * a})


RECIPES = {cancellation: 1600, classic: 150, sharp_constant: 600, quadratic_form: 300}
