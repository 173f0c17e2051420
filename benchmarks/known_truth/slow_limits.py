"""Limits that no table of values would reveal: logs, log logs and tiny powers."""

from fractions import Fraction
from random import Random

from .statement import Statement, linear, ratio, signed, slip, typed


def scale_of(rng: Random, x: str) -> list[str]:
    """Terms that tend to infinity with x, each infinitely faster than the one before."""
    tiny = f"(1/{rng.randint(2, 9) * 10 ** rng.randint(1, 6)})"
    return [
        f"log(log(log({x})))",
        f"log(log({x}))^{rng.randint(1, 9)}",
        f"log({x})^(1/{rng.randint(2, 50)})",
        f"log({x})^{rng.randint(1, 20)}",
        f"exp(sqrt(log({x})))",
        f"{x}^{tiny}/log({x})",
        f"{x}^{tiny}",
    ]


def _approach(rng: Random) -> tuple[str, str]:
    """A term that tends to infinity, and the arguments of `limit` that send it there."""
    return rng.choice((("x", "x, oo"), ("x", "x, oo"), ("(1/x)", "x, 0, right")))


def leading_terms(rng: Random, true: bool) -> Statement:
    x, where = _approach(rng)
    scale = scale_of(rng, x)
    slow, fast = (scale[k] for k in sorted(rng.sample(range(len(scale)), 2)))
    a, b, c, d = signed(rng, 9), signed(rng, 900), ratio(rng, 0, 9), ratio(rng, 0, 900)
    mixed, positive = linear((a, fast), (b, slow)), linear((c, fast), (d, ""))
    infinity, opposite = ("oo", "-oo") if a > 0 else ("-oo", "oo")
    term, limit, error = rng.choice((
        (f"({mixed})/({positive})", a / c, slip(rng, False, a / c)),
        (f"({mixed})/({linear((c, fast), (d, slow))})", a / c, slip(rng, False, a / c)),
        (f"({linear((b, slow))})/({positive})", 0, rng.choice(("oo", b / c))),
        (mixed, infinity, rng.choice((opposite, 0))),
    ))  # fmt: skip
    return Statement(f"limit({term}, {where}) == {limit if true else error}")


def indeterminate_form(rng: Random, true: bool) -> Statement:
    x, where = _approach(rng)
    u, a, b = f"({rng.choice(scale_of(rng, x))})", ratio(rng, 0, 6), ratio(rng, 0, 6)
    term, template, value = rng.choice((
        (f"(1 + {a}/{u})^({b}*{u})", "exp({})", a * b),
        (f"sqrt({u}^2 + {a}*{u} + {b}) - {u}", "{}", a / 2),
        (f"{b}*{u}*log(1 + {a}/{u})", "{}", a * b),
        (f"log({x}^{typed(a)} + {u})/log({b}*{x})", "{}", a),
        (f"log(log({x}^{typed(a)} + {b})) - log(log({x}))", "log({})", a),
    ))  # fmt: skip
    shown = value if true else value * rng.choice((2, Fraction(1, 2), Fraction(101, 100)))
    return Statement(f"limit({term}, {where}) == {template.format(shown)}")


def limit_of_an_integral_or_sum(rng: Random, true: bool) -> Statement:
    """By Karamata's theorem, a primitive, or monotone convergence."""
    a, c, k = ratio(rng, 0, 3), ratio(rng, 0, 9), rng.randint(1, 3)
    tiny = Fraction(1, rng.randint(2, 9) * 10 ** rng.randint(1, 3))
    term, value = rng.choice((
        (f"integral(t^({a - 1})*log(t)^{k}, t, 1, n)/(n^({a})*log(n)^{k})", 1 / a),
        (f"integral({c}/(t*log(t)), t, {k + 1}, n)/log(log(n))", c),
        (f"integral({c}*t^(-{1 + a}), t, 1, n)", c / a),
        (f"integral({c}*t^(-{1 + tiny}), t, 1, n)", c / tiny),
        (f"integral({c}*t^(-{1 + tiny})*exp(-t/n), t, 1, oo)", c / tiny),
        (f"sum({c}/(j + {a}), j, 1, n)/log(n)", c),
        (f"sum({c}/j, j, 1, n)/n^({tiny})", 0),
        (f"sum({c}*j^({a - 1}), j, 1, n)/n^({a})", c / a),
    ))  # fmt: skip
    integer = ["n"] if term.startswith("sum") else []
    return Statement(f"limit({term}, n, oo) == {slip(rng, true, value)}", integer=integer)


RECIPES = {leading_terms: 1400, indeterminate_form: 600, limit_of_an_integral_or_sum: 160}
