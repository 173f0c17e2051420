"""A quantity to many bits: by the ball engine, or by mpmath where no proof is in reach."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

import sympy as sy

from ...theory import quantities
from ...theory.errors import ProofError
from ...theory.formulas.evidence import Number
from ...theory.formulas.numbers import exact
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ...theory.quantities import Quantity

_ENGINES = {"ball": "..engines.ball.engine", "mpmath": "..engines.mp.engine"}


class Engine(Protocol):
    """A high-precision engine: each estimate has `bits` correct leading bits, or it raises."""

    def evaluate(
        self, quantity: Quantity, prior: Prior, p: int, points: Sequence[sy.Expr], bits: int
    ) -> list[Number]: ...

    def risk(self, prior: Prior, p: int, norms: Sequence[sy.Expr], bits: int) -> list[Number]: ...

    def threshold(self, prior: Prior, bits: int) -> Number: ...


def with_bits(
    quantity: Quantity | str,
    prior: Prior,
    p: int,
    points: list[sy.Expr],
    bits: int,
    method: str = "ball",
) -> list[Number]:
    """`quantity` is a formula, "risk" or "threshold". A note says why a number is not proven."""
    try:
        return _ask(method, quantity, prior, p, points, bits)
    except ProofError as obstacle:
        numbers = _ask("mpmath", quantity, prior, p, points, bits)
        return [number._replace(note=f"not proven: {obstacle}") for number in numbers]


def _ask(
    method: str, quantity: Quantity | str, prior: Prior, p: int, points: list[sy.Expr], bits: int
) -> list[Number]:
    engine = cast("Engine", import_module(_ENGINES[method], __package__))
    if isinstance(quantity, str):
        is_risk = quantity == "risk"
        return engine.risk(prior, p, points, bits) if is_risk else [engine.threshold(prior, bits)]
    if not (prior.divide_by_mass and quantity.depends_on_constant):
        return engine.evaluate(quantity, prior, p, points, bits)
    (total,) = engine.evaluate(quantities.moment(0), prior, 0, [sy.S.Zero], bits + 32)
    estimates = engine.evaluate(
        quantity.divided_by(exact(total.centre)), prior, p, points, bits + 1
    )
    # The mass errs by a factor 1 + d, which moves a moment v by 2 d |v| and its log by 2 d at most.
    with working_precision(64):
        twice_d = 2 * total.error / total.centre
        is_log = quantity is quantities.LOG_MARGINAL
        errors = (n.error + twice_d * (1 if is_log else abs(n.centre)) for n in estimates)
        pairs = zip(estimates, errors, strict=True)
        return [Number.near(n.centre, 1.01 * error, n.evidence) for n, error in pairs]
