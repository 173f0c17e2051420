"""A prior's tail, and which of the horseshoe paper's results cover it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sy
from flint import arb, fmpq

from ...theory.errors import PrecisionError
from ...theory.formulas.functions import beta
from ...theory.formulas.symbols import KAPPA, T
from ...theory.minimax.assumptions import granted_conditions
from ...theory.minimax.signs import Facts
from ...theory.precision import bits_for, exclusive, working_precision
from ...theory.priors.prior import Prior
from ...theory.priors.split import in_kappa, log_derivative
from ...theory.sparsity.tail import Answer, TailForm, all_of
from ...theory.sparsity.theorems import THEOREMS, Mark, applies, hypotheses, solved
from ..arithmetic.value import Value
from ..conditions.continuity import is_continuous
from ..conditions.readings import text
from ..enclosures.bisection import HALF_LINES, Bisection, halfway
from ..enclosures.ranges import Ranges
from ..quantities.admit import require_positive_h
from ..quantities.evaluate import mass

_MOST_CELLS = 400
_PROBES = [fmpq(k, 2) for k in sorted(range(-100, 101), key=abs)]


class TailFinding(NamedTuple):
    """`value` is a formula, a `Value`, a bool, a condition on parameters, or None if unknown."""

    key: str
    label: str
    value: Any
    mark: Mark
    reason: str = ""

    @property
    def answer(self) -> str:
        if self.value is None or isinstance(self.value, bool):
            return {None: "undecided", True: "yes", False: "no"}[self.value]
        is_condition = isinstance(self.value, sy.Basic) and not isinstance(self.value, sy.Expr)
        return f"if {text(self.value)}" if is_condition else text(self.value)


def tail_findings(prior: Prior) -> dict[str, TailFinding] | None:
    """K, a and L, the conditions on L, and the results that apply; None without a tail."""
    typed = TailForm.of(prior)
    if typed is None:
        return None
    with exclusive():
        if not prior.parameters:
            require_positive_h(prior)
        facts = Facts().given(*granted_conditions(prior))
        if typed.proper != sy.false and not is_continuous(prior.split_h, facts):
            typed = replace(typed, proper=None)  # It may have a pole, which the ends do not show.
        return {finding.key: finding for finding in _findings(prior, typed)}


def at_unit_scale(prior: Prior) -> Prior:
    left_out = {"tau", *prior.defaulted}
    return prior.family(**{n: v for n, v in prior.typed_arguments.items() if n not in left_out})


def has_own_constant(prior: Prior) -> bool:
    """Whether `prior.tail.K` already normalises it, as for every named family."""
    return prior.family.name not in ("density", "polynomial_tail")


def tail_constant(prior: Prior, digits: int = 15) -> Any:
    """K: a formula, a `Value` if it takes an integral, or None if the parameters prevent that."""
    assert prior.tail is not None
    if has_own_constant(prior):
        return prior.tail.K
    unit = at_unit_scale(prior)
    if not unit.h.has(KAPPA):
        return 1 / (unit.constant * unit.h * beta(unit.a, unit.b))
    if unit.parameters:
        return None
    total = mass(unit, digits + 3)
    with working_precision(bits_for(digits + 10)):
        K = 1 / total.value
        number = total.number._replace(value=arb(K, 2 * K * K * total.error))
        return Value(number, digits, total.method)


def _finding(key: str, label: str, answer: Answer, mark: Mark) -> TailFinding:
    holds = None if answer.holds is None else solved(answer.holds)
    settled = holds in (sy.true, sy.false)
    return TailFinding(key, label, bool(holds) if settled else holds, mark, answer.reason)


def _constant(prior: Prior) -> TailFinding:
    reason = "1 over the integral of t^(-a-1) L"
    try:
        K = tail_constant(prior)
    except PrecisionError as error:
        return TailFinding("tail_K", "K", None, "derived", f"{reason}; {error}")
    notes = [] if isinstance(K, sy.Expr) else [reason, getattr(K, "note", "")]
    return TailFinding("tail_K", "K", K, "derived", "; ".join(filter(None, notes)))


def _findings(prior: Prior, form: TailForm) -> Iterator[TailFinding]:
    is_improper = form.proper is not None and solved(form.proper) == sy.false
    if is_improper or prior.has_finite_marginal(0) is False or form.a.is_positive is False:
        yield TailFinding("tail_a", "a", form.a, "derived")
        yield TailFinding("tail_L", "L(t)", form.L, "derived")
        yield from _outside_the_class("the results need a proper prior, with a > 0")
        return
    yield TailFinding("tail_a", "a", form.a, "derived", "t = lambda^2 has density K t^(-a-1) L(t)")
    yield _constant(prior)
    yield TailFinding("tail_L", "L(t)", form.L, "derived")
    both = Answer(form.assumption, "(i) and (ii)")
    yield _finding("slowly_varying", "L slowly varying", form.slowly_varying, "derived")
    yield _finding("bounded_below", "(i) L >= c0 > 0 for large t", form.bounded_below, "recalled")
    yield _finding("bounded_above", "(ii) L bounded", form.bounded_above, "recalled")
    yield _finding("assumption_2_1", "Assumption 2.1", both, "recalled")
    yield _finding("non_decreasing", "L non-decreasing", _non_decreasing(form), "derived")
    if form.regular is None:
        known = form.order is not None
        yield from _outside_the_class("the tail is not polynomial" if known else "", known)
    else:
        yield from _theorems(form.regular, rewritten=form.regular is not form)


def _theorems(form: TailForm, rewritten: bool) -> Iterator[TailFinding]:
    if rewritten:
        reason = "the same prior, with the power of t moved out of L; the rows below use this form"
        yield TailFinding("regular_a", "a, rewritten", form.a, "derived", reason)
        yield TailFinding("regular_L", "L(t), rewritten", form.L, "derived")
    known = hypotheses(form, _non_decreasing(form).holds)
    is_horseshoe_type = all_of(known["a = 1/2"], known["slow variation"])
    answer = Answer(is_horseshoe_type, "it means a = 1/2, with L slowly varying")
    yield _finding("horseshoe_type", "horseshoe-type", answer, "derived")
    for theorem in THEOREMS:
        answer = applies(theorem, known)
        yield _finding(theorem.key, f"{theorem.name} applies", answer, theorem.mark)


def _outside_the_class(reason: str, known: bool = True) -> Iterator[TailFinding]:
    value = False if known else None
    yield TailFinding("horseshoe_type", "horseshoe-type", value, "derived", reason)
    for theorem in THEOREMS:
        yield TailFinding(theorem.key, f"{theorem.name} applies", value, theorem.mark, reason)


def _non_decreasing(form: TailForm) -> Answer:
    """By the exact rules, or by enclosures where they do not reach. Either answer is proven."""
    answer = form.non_decreasing
    if answer.holds is None and form.L.free_symbols <= {T}:
        with working_precision(128):
            answer = _by_enclosures(form.L) or answer
    facts = Facts().given(*(symbol > 0 for symbol in form.positive))
    if answer.holds is sy.true and not is_continuous(in_kappa(form.L), facts):
        return Answer(None, "L' >= 0, but L was not shown to be continuous")
    return answer


def _by_enclosures(L: sy.Expr) -> Answer | None:
    # This has the sign of L'. It is enclosed over ranges of u = logit(kappa) = -log(t).
    slope = Ranges(-log_derivative(in_kappa(L)))

    def falls_at(u: fmpq) -> Answer | None:
        if slope.between(u, u).high < 0:
            return Answer(sy.false, f"L' < 0 at t = {sy.exp(sy.Float(-float(u), 4))}")
        return None

    for u in _PROBES:
        if witness := falls_at(u):
            return witness
    cells = Bisection(HALF_LINES, _MOST_CELLS, widest_first=True)
    for start, end in cells:
        if not slope.between(start, end).low >= 0:
            middle = halfway(start, end)
            if witness := falls_at(middle):
                return witness
            cells.divide((start, middle), (middle, end))
    return Answer(sy.true, "L' >= 0 by enclosures") if cells.is_complete else None
