"""Settle minimaxity, or Stein's condition, over a region of dimensions and parameters."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby

from ...theory.errors import InputError
from ...theory.formulas.build import suggestion
from ...theory.formulas.conditions import AllOf, Relation
from ...theory.formulas.lists import exact_list
from ...theory.formulas.symbols import P
from ...theory.precision import exclusive
from ...theory.priors.examination import examine
from ...theory.priors.parse import as_prior, parse_prior
from ...theory.priors.prior import Prior
from ..enclosures.solver import solve
from ..enclosures.typed_ranges import typed_ranges
from ..quantities.admit import admit, dimension
from .search import routes
from .search.partition import MOST_BOXES, Partition
from .single import DEFAULT_BUDGET, first_accepted, points_allowed
from .theorem import Theorem
from .verifier.document import Document
from .verifier.enclosures import Maker
from .verifier.question import Question, read_condition
from .verifier.regions import AIMS, MOST_CONDITIONS, assembled, box_of

Progress = Callable[[Iterable[int]], Iterable[int]]

_DRAFTS = {"minimax": routes.minimaxity_drafts, "stein": routes.stein_drafts}


class EmptyRegion(InputError):
    """No prior in it has an estimator."""


def settle(
    prior: Prior | str,
    p: object = None,
    given: str | Iterable[str] = (),
    *,
    aim: str = "minimax",
    budget: object = DEFAULT_BUDGET,
    boxes: int = MOST_BOXES,
    depth: int | None = None,
    progress: Progress = iter,
) -> Theorem:
    """Without `p`, for each p >= 3 that the conditions allow. `depth` is that of `Partition`."""
    texts = [" ".join(str(text).split()) for text in ([given] if isinstance(given, str) else given)]
    if len(texts) >= MOST_CONDITIONS:
        raise InputError(f"a region may have {MOST_CONDITIONS - 1} conditions; got {len(texts)}")
    points_allowed(budget)
    with exclusive():
        texts.append("p >= 3" if p is None else _dimensions_text(p))
        question = _question(as_prior(prior), texts)
        stated = question.conditions[:-1]
        if p is None and solve((*stated, Relation("<", P, 3)), frozenset({P})) == "none":
            texts, question = texts[:-1], Question(question.prior, stated)
        partition = search(question, aim, budget, boxes, depth)
        for _ in progress(partition):
            pass
        certificate = assembled(question.prior.in_full(), texts, aim, partition.parts)
        if not question.has_a_point(box_of(question, part) for part in certificate["parts"]):
            raise _emptiness(question, texts)
    return Theorem(certificate, "; ".join(dict.fromkeys(partition.reasons)))


def search(
    question: Question, aim: str, budget: object, boxes: int, depth: int | None = None
) -> Partition:
    """Each part that it settles has been through the verifier."""

    def single(prior: Prior, p: int, make: Maker) -> Document:
        return first_accepted(admit(prior, p), p, budget, _DRAFTS[aim], AIMS[aim].routes, make)

    return Partition(question, aim, single, boxes, depth)


def _dimensions_text(p: object) -> str:
    """
    >>> _dimensions_text("7..9, 3")
    'p == 3 or 7 <= p <= 9'
    """
    numbers = sorted({*map(dimension, exact_list(p, "p"))})
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda i: i[1] - i[0]))
    return " or ".join(f"{r[0]} <= p <= {r[-1]}" if r[1:] else f"p == {r[0]}" for r in runs)


def _question(typed: Prior, texts: list[str]) -> Question:
    conditions = tuple(map(read_condition, texts))
    names = {x.name for x in AllOf(*conditions).free_symbols}
    typed = typed.freeing(names)
    for name in sorted(names - {*typed.parameters, P.name}):
        hint = suggestion(name, typed.parameters)
        raise InputError(f"{typed.in_full()} has no free parameter {name}{hint}")
    if missing := sorted({*typed.parameters} - names):
        raise InputError(f"{typed} needs a value for {', '.join(missing)}, or a condition on it")
    # The verifier reads the text that is stored, which must mean what was typed.
    stored = parse_prior(typed.in_full())
    examine(replace(stored, trees=typed.trees))
    kept = typed_ranges(stored)  # The stored text is simplified, and may have lost some.
    for need in (need for need in typed_ranges(typed) if need not in kept):
        if solve((*conditions, *kept, Relation(">=", P, 1), need.negated()), frozenset()) != "none":
            raise InputError(f"as it is typed, the prior needs {need}; add that condition")
    question = Question(stored, conditions)
    spans = question.region.box(question.names).values()
    is_empty = any(span.lo > span.hi for span in spans)
    if is_empty or solve(question.region.conditions, question.region.integers) == "none":
        raise _emptiness(question, texts)
    return question


def _emptiness(question: Question, texts: list[str]) -> InputError:
    is_clash = solve(question.conditions, question.region.integers) == "none"
    unstated = [] if is_clash else [*question.unstated()]
    needs = f", and an estimator needs {AllOf(*unstated)}" if unstated else ""
    return EmptyRegion(
        f"no point of the region was found, so it seems empty: it has {' and '.join(texts)}{needs}"
    )
