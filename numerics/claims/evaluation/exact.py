"""A term's value by the prover's rules, with numbers for all its names."""

from contextlib import suppress

from ....theory.asymptotics.germs import NoGermError
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.terms import Eventually, Term, terms_in
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import Evaluate
from ...enclosures.region import Region
from ..prove.analysis.vouched import unvouched
from ..prove.proof import Prover
from ..prove.reasoner import Premises, Reach

_STEPS, _STEPS_FOR_AN_ORDER = 3 * MILLION, 8 * MILLION


def exact_value(term: Term, bits: int, evaluate: Evaluate) -> Number | None:
    """None if they do not reach it. Any other terms in the value are evaluated."""
    at, value = Premises(prover := Prover(evaluate=evaluate), Region()), None
    with (
        suppress(NoGermError, *SYMPY_FAILURES),
        at_most(_STEPS_FOR_AN_ORDER if isinstance(term, Eventually) else _STEPS),
    ):
        value = unvouched(at.closed(at.resolved(term), Reach.SPECIAL))
    if value is None or any(type(other) is type(term) for other in terms_in(value)):
        return None
    number = evaluate(value, bits)
    evidence = min(number.evidence, prover.evidence if term.args[0].has(Term) else Evidence.EXACT)
    note = "".join(prover.lines()[-1:]) if isinstance(term, Eventually) else number.note
    return number._replace(evidence=evidence, note=note)
