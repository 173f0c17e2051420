"""Functions that are built to meet a claim's hypotheses, and then proved to meet them."""

import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import sympy as sy

from ...theory.claims.claim import Claim
from ...theory.claims.unknowns import UNKNOWN_H, General, Unknown
from ...theory.formulas.arbitrary import Arbitrary, Z, instance
from ...theory.formulas.conditions import AllOf, Relation, conjuncts
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import KAPPA
from ...theory.formulas.terms import Term
from ...theory.work import MILLION, at_most
from ..arithmetic.closed_forms import rational
from ..enclosures.region import Region
from .evaluation.values import value_of
from .prove.arguments.assumptions import premises
from .prove.arguments.obligations import require_functions
from .prove.arguments.stretches import laws_of, smooth_on
from .prove.arguments.values import Arguer
from .prove.plausible import samples
from .prove.reasoner import OBSTACLES, Premises, Reach
from .refute.shapes import candidates

_MOST, _MOST_TRIED, _SETTINGS, _STOCK = 40, 400, 3, 26
_STEPS = 2 * MILLION
_CALL = re.compile(r"(\w+)\(")

Bodies = dict[sy.Symbol, sy.Expr]


class Specimen(NamedTuple):
    """The claim for these functions alone. `shown` is for a witness."""

    claim: Claim
    shown: Mapping[str, sy.Expr]


def specimens(general: General) -> Iterator[Specimen]:
    """A parameter that the laws hold stays free, if they are met for all its values.

    No function depends on a name that the claim varies: there, a number takes that name's place.
    """
    problem = general.problem
    said = Region((), problem.integers).given(*(h.condition for h in problem.hypotheses))
    plain = said.given(*problem.facts).closed()
    plain = plain.keeping(c for c in plain.conditions if not c.has(Arbitrary))
    at = premises(Arguer(plain, value_of))
    settings = [{}, *_settings(general, plain)]

    def met() -> Iterator[Specimen]:
        for bodies in islice(_choices(general, at), _MOST_TRIED):
            varied = general.varied & sy.Tuple(*bodies.values()).free_symbols
            for numbers, values in product(_points(plain, varied, 1) if varied else [{}], settings):
                fixed = {name: instance(body, numbers | values) for name, body in bodies.items()}
                if _reads_back(general, fixed) and _meets(general, fixed, values, at):
                    yield _specimen(general, fixed, values)
                    break

    return islice(met(), _MOST)


def _settings(general: General, region: Region) -> list[Bodies]:
    laws = laws_of(general)
    names = set[sy.Symbol]().union(*(law.states.free_symbols - {law.x} for law in laws))
    names -= {unknown.name for unknown in general.unknowns}
    return _points(region, frozenset(names), _SETTINGS if names else 0)


def _points(region: Region, names: frozenset[sy.Symbol], most: int) -> list[Bodies]:
    points = ({x: rational(point[x]) for x in names} for point in samples(region, {*names}))
    return [*islice(points, most)]


def _reads_back(general: General, bodies: Bodies) -> bool:
    """A body is typed into the claim, where a function of the claim's own hides a built-in one."""
    lets = general.problem.scope.lets.definitions
    own = {*general.plain.function_names, *(name for name in lets if lets[name][0])}
    typed = (body for name, body in bodies.items() if not _is_of_the_prior(name, general))
    return not any(own.intersection(_CALL.findall(formula_text(body))) for body in typed)


def _is_of_the_prior(name: sy.Symbol, general: General) -> bool:
    return general.has_unknown_prior and name.name == "h"


def _meets(general: General, bodies: Bodies, values: Bodies, at: Premises) -> bool:
    there = Premises(at.prover, at.region.at(values))
    with suppress(*OBSTACLES), at_most(_STEPS):
        there.quietly(require_functions, general, values, bodies, (), there)
        return True
    return False


def _choices(general: General, at: Premises) -> Iterator[Bodies]:
    """Each function is first held against the hypotheses on it alone."""
    first, *others = general.unknowns
    if not others:
        yield from ({first.name: body} for body in _bodies(first, general, at))
        return
    lists = []
    for unknown in general.unknowns:
        rest = {u.name for u in general.unknowns} - {unknown.name}
        own = tuple(s for s in general.standing if not s.condition.free_symbols & rest)
        alone = replace(general, unknowns=(unknown,), standing=own)
        if general.has_unknown_prior and unknown.name.name != "h":
            alone = replace(alone, plain=replace(general.plain, priors=()))
        found = (
            b for b in _bodies(unknown, general, at) if _meets(alone, {unknown.name: b}, {}, at)
        )
        lists.append([*islice(found, _MOST // 2)] or [*_bodies(unknown, general, at)])
    draw = random.Random(0)
    rows = dict.fromkeys(tuple(map(draw.choice, lists)) for _ in range(_MOST_TRIED))
    yield from (dict(zip((u.name for u in general.unknowns), row, strict=True)) for row in rows)


def _bodies(unknown: Unknown, general: General, at: Premises) -> Iterator[sy.Expr]:
    if _is_of_the_prior(unknown.name, general):
        from ...theory.priors.parse import parse_prior
        from .vocabulary.stock import members

        texts = members(f"u_shaped(a=1, b=1, h=any_h({_STOCK}))")
        yield from (instance(parse_prior(text).h, {KAPPA: Z}) for text in [*texts[1:], texts[0]])
        return
    stretch, _ = smooth_on(unknown, general)
    laws = [instance(law.states, {law.x: Z}) for law in laws_of(general)]
    said = (part for h in general.problem.hypotheses for part in conjuncts(h.condition))
    equations = [
        r.gap
        for r in said
        if isinstance(r, Relation) and r.op == "==" and _functions(r) == {unknown.name}
    ]
    f, ends = Arbitrary(unknown.name, 0, Z), (stretch.lo.place, stretch.hi.place)
    seen = set()
    for body, basis in candidates(f, AllOf(*laws), *ends):
        for fitted in _fitted(unknown.name, body, basis, equations, at):
            if fitted not in seen:
                seen.add(fitted)
                yield fitted


def _functions(f: sy.Basic) -> set[sy.Symbol]:
    return {call.function for call in f.atoms(Arbitrary)}


def _fitted(
    name: sy.Symbol, body: sy.Expr, basis: list[sy.Expr], gaps: list[sy.Expr], at: Premises
) -> Iterator[sy.Expr]:
    """Scaled, or shifted and tilted, to meet equations such as f(0) == 0, or that a mass is 1."""
    if not gaps:
        yield body
        return
    cs = sy.symbols(f"c:{len(gaps)}", cls=sy.Dummy, real=True)
    shifted = body + sy.Add(*(c * g for c, g in zip(cs, basis, strict=False)))
    for trial in (cs[0] * body, shifted):
        found: Bodies | None = None
        with suppress(*OBSTACLES), at_most(_STEPS):
            resolved = at.resolved(instance(sy.Tuple(*gaps), {}, {name: trial}))
            closed = at.closed(at.closed(resolved, Reach.SPECIAL), Reach.THOROUGH)
            if not closed.has(Term, sy.oo, -sy.oo):
                found = next(
                    iter(sy.solve([*closed], cs, dict=True)), {} if not any(closed) else None
                )
        if found is not None:
            fitted = instance(instance(trial, found), dict.fromkeys(cs, sy.S.One))
            if not fitted.has(sy.I, sy.zoo, sy.nan):
                yield fitted


def _specimen(general: General, bodies: Bodies, values: Bodies) -> Specimen:
    claim, shown = general.plain, {}
    lets = {x.name: formula_text(value) for x, value in values.items()}
    equations = [f"{x} == {lets.pop(x.name)}" for x in sy.ordered(general.varied & {*values})]
    claim, priors = replace(claim, given=(*claim.given, *equations)), claim.priors
    for name, x, _ in general.unknowns:
        if _is_of_the_prior(name, general):
            h = formula_text(instance(bodies[name], {Z: KAPPA}))
            priors = tuple(UNKNOWN_H.sub(f"h={h}", prior) for prior in priors)
            continue
        own = x if x.name.isidentifier() else _unused(bodies[name])
        shown[f"{name}({own})"] = body = instance(bodies[name], {Z: own})
        lets[f"{name}({own})"] = formula_text(body)
    let = (*claim.let, *lets.items())
    alone = replace(claim, functions=(), hints=(), uses=(), lemmas=(), let=let, priors=priors)
    return Specimen(alone, shown)


def _unused(body: sy.Expr) -> sy.Symbol:
    names = (sy.Symbol("x" + "_" * n, real=True) for n in range(len(body.free_symbols) + 1))
    return next(name for name in names if name not in body.free_symbols)
