"""A quantity to many bits: by the ball engine, or by mpmath where no proof is in reach."""

import sympy as sy

from ...theory import quantities
from ...theory.errors import ProofError
from ...theory.formulas.evidence import Evidence, Number
from ...theory.formulas.numbers import exact
from ...theory.formulas.signs import constant_sign
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ...theory.quantities import Quantity


def with_bits(
    quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], bits: int, method: str
) -> list[Number]:
    """`quantity` is a formula, "risk" or "threshold". A note says why a number is not proven."""
    if quantity == "threshold" and never_reaches_half(prior):
        return [Number(sy.oo, Evidence.EXACT)]
    try:
        return _ask(method, quantity, prior, p, points, bits)
    except ProofError as obstacle:
        numbers = _ask("mpmath", quantity, prior, p, points, bits)
        return [number._replace(note=f"not proven: {obstacle}") for number in numbers]


def never_reaches_half(prior: Prior) -> bool:
    """The weight stays below 1 - lo."""
    return prior.support is not None and constant_sign(2 * prior.support.lo - 1) in (0, 1)


def _ask(
    method: str, quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], bits: int
) -> list[Number]:
    """An engine gives each number with `bits` correct leading bits, or it raises."""
    if method == "ball":  # Only the one that is asked is loaded.
        from ..engines.ball.engine import evaluate, risk, threshold
    else:
        from ..engines.mp.engine import evaluate, risk, threshold
    if isinstance(quantity, str):
        return risk(prior, p, points, bits) if quantity == "risk" else [threshold(prior, bits)]
    if not (prior.divide_by_mass and quantity.depends_on_constant):
        return evaluate(quantity, prior, p, points, bits)
    (total,) = evaluate(quantities.moment(0), prior, 0, [sy.S.Zero], bits + 32)
    estimates = evaluate(quantity.divided_by(exact(total.centre)), prior, p, points, bits + 1)
    # The mass errs by a factor 1 + d, which moves a moment v by 2 d |v| and its log by 2 d at most.
    with working_precision(64):
        twice_d = 2 * total.error / total.centre
        is_log = quantity is quantities.LOG_MARGINAL
        errors = (n.error + twice_d * (1 if is_log else abs(n.centre)) for n in estimates)
        pairs = zip(estimates, errors, strict=True)
        return [Number.near(n.centre, 1.01 * error, n.evidence) for n, error in pairs]
