"""The three engines on random priors: `python -m benchmarks.accuracy_engines [COUNT] [SEED]`.

The ball engine is the reference. The float engine must be within 1e-12 of it (relative; for the
Deltas relative to p, for the log-marginal to 1, where those are larger), and mpmath must give the
same 20 digits. A refusal is counted, and is not a wrong answer.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import NamedTuple

import mpmath

from shrinkproof import PrecisionError
from shrinkproof.numerics.quantities.evaluate import evaluate
from shrinkproof.numerics.workers.pool import Failure, process_pool, run_in_order
from shrinkproof.theory.priors.parse import parse_prior

from .random_priors import Case, cases

DIGITS = 20
BUDGETS = {"float": 1e-12, "mpmath": 10.0 ** (1 - DIGITS)}
_SMALLEST = 2.0**-1022


class Comparison(NamedTuple):
    """`error` is None if the engine, or for "ball" the reference itself, gave no answer."""

    engine: str
    error: float | None
    request: str


def _requests(case: Case) -> Iterator[tuple[str, dict[str, list[str]]]]:
    rng = Random(case.prior)
    if case.x:
        yield rng.choice(["mean", "variance", "weight"]), {"x": case.x}
        yield rng.choice([("marginal", {"x": case.x}), ("threshold", {})])
        return
    yield "delta", {"w": case.w}
    parts = ["delta1", "delta2"] if parse_prior(case.prior).is_whole else []
    name = rng.choice(["phi", "log_marginal", *parts, "risk"])
    norm = f"{rng.uniform(0, 3) * case.p**0.5:.2f}"
    yield name, {"norm": [norm]} if name == "risk" else {"w": case.w}


def _values(name: str, case: Case, at: dict, method: str) -> list | None:
    digits = None if method == "float" else DIGITS
    try:
        found = evaluate(name, case.prior, case.p, at, digits, method)
    except PrecisionError:
        return None
    values = list(found) if at else [found]
    return None if method == "ball" and not all(value.proven for value in values) else values


def compare(case: Case, engines: tuple[str, ...] = tuple(BUDGETS)) -> list[Comparison]:
    """Where there is no proof, the doubles are compared with mpmath instead."""
    results = []
    for name, at in _requests(case):
        request = f"{name} of {case.prior}, p = {case.p}, {at}"
        reference, others = _values(name, case, at, "ball"), engines
        if reference is None:
            results.append(Comparison("ball", None, request))
            reference, others = _values(name, case, at, "mpmath"), ("float",)
        floor = case.p if name.startswith("delta") else 1 if name == "log_marginal" else _SMALLEST
        for engine in others if reference else ():
            found = _values(name, case, at, engine)
            least = floor if engine == "float" else 0
            error = found and max(map(partial(_error, least), found, reference))
            results.append(Comparison(engine, error, request))
    return results


def _error(floor: float, value: object, truth: mpmath.mpf) -> float:
    with mpmath.workdps(2 * DIGITS):
        return 0.0 if truth == value else float(abs(truth - value) / (max(abs(truth), floor) or 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=90)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seconds", type=float, default=120, help="time limit for one case")
    parser.add_argument("--engines", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--regions", nargs="+", default=[""], help="words in their names")
    options = parser.parse_args()
    every = cases(options.seed, options.count)
    drawn = [case for case in every if any(word in case.region for word in options.regions)]
    task = partial(compare, engines=tuple(options.engines))
    errors, faults = defaultdict(list), 0
    with process_pool(options.jobs, options.seconds) as pool:
        for case, outcome in zip(drawn, run_in_order(pool, task, drawn), strict=True):
            if isinstance(outcome, Failure):
                print(f"failed: {case}: {outcome.reason}", flush=True)
                faults += 1
                continue
            for engine, error, request in outcome:
                errors[case.region, engine].append(error)
                if error is None:
                    print(f"no answer from {engine}: {request}", flush=True)
                elif not error <= BUDGETS[engine]:
                    print(f"WRONG by {error:.1e} in {engine}: {request}", flush=True)
                    faults += 1
    print(f"{'region':26}{'engine':8}{'compared':>9}{'no answer':>11}{'worst error':>13}")
    for (region, engine), found in sorted(errors.items()):
        known = [error for error in found if error is not None]
        worst = f"{max(known):.1e}" if known else "-"
        print(f"{region:26}{engine:8}{len(known):9}{len(found) - len(known):11}{worst:>13}")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
