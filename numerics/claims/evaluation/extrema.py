"""A supremum that the prover does not find in closed form."""

from ....theory.errors import PrecisionError
from ....theory.formulas.evidence import Number
from ....theory.formulas.terms import Supremum
from ...arithmetic.closed_forms import Evaluate


def supremum_value(term: Supremum, bits: int, evaluate: Evaluate) -> Number:
    raise PrecisionError(f"{term} was not found in closed form")
