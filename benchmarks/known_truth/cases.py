"""The numbered cases. Each recipe's weight is about its share of 20,000 of them."""

from collections.abc import Callable, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from . import (
    analysis,
    integers,
    jumps,
    kinks,
    long_ranges,
    orders,
    peaks,
    priors,
    shadows,
    slow_limits,
    smooth,
)
from .priors import Question
from .statement import Statement

Recipe = Callable[[Random, bool], Statement | Question]

KINDS: dict[str, dict[Recipe, int]] = {
    "nested-kinks": kinks.RECIPES,
    "jumps": jumps.RECIPES,
    "integers": integers.RECIPES,
    "shadowed-names": shadows.RECIPES,
    "long-ranges": long_ranges.RECIPES,
    "slow-limits": slow_limits.RECIPES,
    "narrow-peaks": peaks.RECIPES,
    "smooth": smooth.RECIPES,
    "integrals-and-sums": analysis.RECIPES,
    "orders": orders.RECIPES,
    "priors": priors.RECIPES,
}
_WEIGHTS = {(kind, r): weight for kind, recipes in KINDS.items() for r, weight in recipes.items()}


class Case(NamedTuple):
    """A pure function of its number and seed."""

    number: int
    seed: int
    kind: str
    recipe: Recipe
    true: bool

    def build(self) -> Statement | Question:
        return self.recipe(Random(f"content {self.seed} {self.number}"), self.true)


def case(number: int, seed: int = 0) -> Case:
    rng = Random(f"recipe {seed} {number}")
    ((kind, recipe),) = rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    return Case(number, seed, kind, recipe, rng.random() < 0.5)


def cases(start: int = 0, seed: int = 0, kind: str | None = None) -> Iterator[Case]:
    """From number `start` on, without end; with a `kind`, the others are passed over."""
    every = (case(number, seed) for number in count(start))
    return (found for found in every if kind in (None, found.kind))
