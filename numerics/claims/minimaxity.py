"""Prove `minimax`, `stein`, Delta(w) >= 0 and risk(norm) <= p by a certificate for the region."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.functions import substitute
from ...theory.formulas.symbols import P, named
from ...theory.formulas.terms import Opaque, Term
from ...theory.priors.prior import VARIABLES
from ..arithmetic.closed_forms import Point
from ..certificates.regions import search
from ..certificates.single import DEFAULT_BUDGET
from ..certificates.verifier.question import Question
from ..certificates.verifier.regions import AIMS, EMPTY
from ..enclosures.region import Region
from ..enclosures.solver import solve
from .vocabulary.subject import PriorRoutine

_AIMS = {"minimax": "minimax", "risk": "minimax", "stein": "stein", "Delta": "stein"}
_PLACES = {"risk": "norm", "Delta": "w"}  # What a refutation calls the word's own argument.


class Certifier:
    """`certified` replaces each relation that a certificate proves with what it leaves to prove.

    It tells `suspect` of a counterexample. `is_used` says whether a proof rests on a certificate.
    """

    def __init__(self, region: Region, boxes: int, suspect: Callable[[Point], None]) -> None:
        self._region, self._boxes, self._suspect = region.closed(), boxes, suspect
        self._holds = cache(self._holds_throughout)
        self._proven: list[Opaque] = []

    @property
    def is_used(self) -> bool:
        return bool(self._proven)

    def certified(self, relation: Relation) -> Condition:
        for term in sy.ordered(relation.atoms(Opaque)):
            if _is_the_claim(relation, term) and self._holds(term):
                self._proven.append(term)
                return AllOf()
        return relation

    def defined(self, need: Relation) -> Condition:
        """A word that was proven has a finite value, if its own argument is not negative."""
        term = need.left
        if term not in self._proven or need.right not in (sy.oo, -sy.oo):
            return need
        is_true = int(sy.sign(need.right)) * (1 if "<" in need.op else -1) > 0 and need.op != "=="
        own = [Relation(">=", term.args[1])] if term.routine.name in _PLACES else []
        return AllOf(*own) if is_true else need

    def _holds_throughout(self, term: Opaque) -> bool:
        name = term.routine.name
        p, *values = term.args[2 if name in _PLACES else 1 :]
        with suppress(InputError, PrecisionError):
            if (posed := self._question(term, p, values)) is None:
                return False
            question, symbols = posed
            partition = search(question, _AIMS[name], DEFAULT_BUDGET, self._boxes)
            for _ in partition:
                if part := partition.counterexample:
                    point = {
                        symbols[x]: sy.Rational(v) for x, v in part["at"].items() if x in symbols
                    }
                    place = part.get("proof", {}).get(_PLACES.get(name))
                    if place and term.args[1].is_Symbol:
                        point[term.args[1]] = sy.Rational(place)
                    self._suspect(point)
                    return False
            return {part["verdict"] for part in partition.parts} - {EMPTY} == {
                AIMS[_AIMS[name]].holds
            }
        return False

    def _question(
        self, term: Opaque, p: sy.Expr, values: list[sy.Expr]
    ) -> tuple[Question, dict[str, sy.Symbol]] | None:
        """In the prior's own symbols. Leaving out hypotheses on other names only widens it.

        There is none unless the estimator is shown to exist throughout.
        """
        routine, used = term.routine, sy.Tuple(p, *values)
        assert isinstance(routine, PriorRoutine)
        twins = {x: P if x == p else named(x.name) for x in used.free_symbols}
        is_plain = all(
            y.is_Symbol and y not in VARIABLES and (y == P) == (x == p) for x, y in twins.items()
        )
        if used.has(Term) or not is_plain or not (p.is_Integer or p in self._region.integers):
            return None
        arguments = (substitute(value, twins) for value in values)
        prior = routine.prior.bind(**dict(zip(routine.prior.parameters, arguments, strict=True)))
        names = {P, *map(named, prior.parameters)}
        kept = (c.at(twins) for c in self._region.conditions if c.free_symbols <= twins.keys())
        given = [c for c in kept if c.free_symbols <= names] + (
            [Relation("==", P, p)] if p.is_Integer else []
        )
        question = Question(prior, tuple(given))
        is_a_dimension = solve([*given, Relation("<", P, 1)], frozenset({P})) == "none"
        if not is_a_dimension or any(True for _ in question.unstated()):
            return None
        return question, {y.name: x for x, y in twins.items()}


def _is_the_claim(relation: Relation, term: Opaque) -> bool:
    name = term.routine.name
    if not isinstance(term.routine, PriorRoutine) or name not in _AIMS:
        return False
    if name not in _PLACES:
        return bool(relation == Relation("==", term, 1))
    wanted = term if name == "Delta" else term.args[2] - term
    return relation.op in (">=", "<=") and bool(relation.gap == wanted)
