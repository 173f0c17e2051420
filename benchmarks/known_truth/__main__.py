"""Decide cases of known truth. Exit with 1 if any verdict is wrong, or else with 3 if any case
timed out, was refused or crashed."""

import argparse
import sys
from itertools import islice

from shrinkproof.reports.render.records import Format, render

from .cases import KINDS, cases
from .trial import FAILURES, VERDICTS, Trial, trials


def _row(name: str, group: list[Trial]) -> dict[str, object]:
    false = [trial for trial in group if not trial.case.true]
    refuted = sum(not trial.is_missed for trial in false)
    outcomes = [trial.answer.outcome for trial in group]
    return {
        "kind": name,
        "cases": len(group),
        "true": len(group) - len(false),
        "false": len(false),
        **{outcome: outcomes.count(outcome) for outcome in (*VERDICTS, *FAILURES)},
        "wrong": sum(trial.is_wrong for trial in group),
        "false refuted": f"{refuted / len(false):.1%}" if false else None,
        "seconds": f"{sum(trial.seconds for trial in group):.1f}",
    }


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.known_truth", description=__doc__)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--start", type=int, default=0, help="the first case's number")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--kind", choices=KINDS, help="pass over the cases of other kinds")
    options = parser.parse_args()
    if min(options.count, options.jobs) < 1:
        parser.error("--count and --jobs must be at least 1")
    chosen = list(islice(cases(options.start, options.seed, options.kind), options.count))
    done = []
    for trial in trials(chosen, options.jobs):
        done.append(trial)
        if trial.is_wrong or trial.is_missed or trial.has_failed:
            print(trial, flush=True)
    groups = {kind: [trial for trial in done if trial.case.kind == kind] for kind in KINDS}
    rows = [_row(name, group) for name, group in {**groups, "all": done}.items() if group]
    print(render(rows, Format.markdown))
    if any(trial.is_wrong for trial in done):
        return 1
    return 3 if any(trial.has_failed for trial in done) else 0


if __name__ == "__main__":
    sys.exit(main())
