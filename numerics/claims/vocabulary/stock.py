"""Seeded sets of functions h, for a claim that is made about every prior of a kind.

Each h is built so that H = kappa h'/h tends to 0 at 0, and 0 < h(1) < oo. The sign of each
constant fixes the shape of H, so no member has to be tested and rejected.
"""

import random
import re
from itertools import islice

from sympy.utilities.iterables import uniq

from ....theory.errors import InputError

MOST_MEMBERS = 200

# Each {} is drawn from 0.2 to 3.
_RISING = (
    "(1 + {}*log(1/kappa))^(-1 - {})",
    "exp({}*kappa)",
    "(1 + 4*{}*kappa)^{}",
    "(1 + {}*kappa^2)^({}/2)*(1 + log(1/kappa)/4)^(-{}/4)",
)
_FALLING = (
    "(1 + {}*log(1/kappa))^{}",
    "exp(-(6 + {})*kappa)",
    "(1 + 4*{}*kappa)^(-{})",
    "exp(-{}*kappa^2 - {}*sqrt(kappa))",
)
_TURNING = (
    "(1 + 9*kappa)^(1 + {}/4)*exp(-(2 + {}/2)*kappa)",  # H rises, then falls below 0.
    "2 + sin((5 + {})*kappa)",  # It falls, then rises.
    "exp(-{}*kappa*(1 - kappa)*(1 - 2*kappa)^2)",  # It falls, rises, and falls to a new low.
    "(1 + log(1/kappa))^(-2 - {}/3)*exp(-(8 + {})*kappa^2*(1 - kappa))",
)
_MIXED = tuple(shape for row in zip(_TURNING, _RISING, _FALLING, strict=True) for shape in row)
SETS = {
    "any_h": ("1", *_MIXED),
    "rising_h": ("1", *_RISING),
    "falling_h": ("1", *_FALLING),
    "wavering_h": ("exp(kappa*(2 + (1/2 + {}/6)*sin(log(kappa))))",),  # h'/h has no limit at 0.
}

_USE = re.compile(rf"\b({'|'.join(SETS)})\b(?:\s*\(([^()]*)\))?")


def members(prior: str) -> list[str]:
    """The priors that a text stands for: itself, unless it names a set such as `any_h`.

    A set has one member of each shape, or as many as it is asked for.

    >>> members("u_shaped(a=0, b=b, h=falling_h(2))")
    ['u_shaped(a=0, b=b, h=(1))', 'u_shaped(a=0, b=b, h=((1 + 2.0*log(1/kappa))^2.4))']
    """
    use = _USE.search(prior)
    if use is None:
        return [prior]
    if _USE.search(prior, use.end()):
        raise InputError(f"a prior may name one set of functions, not two: {prior[:80]!r}")
    shapes = SETS[use[1]]
    size = str(len(shapes)) if use[2] is None else use[2].strip()
    if not (re.fullmatch("[0-9]{1,3}", size) and 1 <= int(size) <= MOST_MEMBERS):
        raise InputError(f"a set's size is a whole number from 1 to {MOST_MEMBERS}; got {size!r}")
    drawn = (_drawn(shape, round) for round in range(10 * int(size)) for shape in shapes)
    functions = islice(uniq(drawn), int(size))
    return [f"{prior[: use.start()]}({h}){prior[use.end() :]}" for h in functions]


def _drawn(shape: str, round: int) -> str:
    """Seeded by the shape, so that the sets share members, and what was computed for them."""
    draw = random.Random(f"{shape} {round}").random
    return shape.format(*(f"{0.2 + 2.8 * draw():.1f}" for _ in range(shape.count("{}"))))
