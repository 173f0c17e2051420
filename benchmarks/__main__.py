"""Print the speed targets and the timings of every interface, as Markdown.

`python -m benchmarks ball 10,000` runs only the module and the rows whose names hold those words.
"""

import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from shrinkproof.reports.render.records import Format, render

from . import interfaces
from .harness import Target, measure


def _targets(module_word: str, word: str) -> Iterator[Target]:
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if found.name.startswith("targets_") and module_word in found.name:
            targets = import_module(f"benchmarks.{found.name}").TARGETS
            yield from (target for target in targets if word in target.name)


def _row(target: Target) -> dict[str, object]:
    ours = measure(target.ours, target.warm_up)
    ratio = measure(target.peer, target.warm_up).seconds / target.peer_share / ours.seconds
    limit = target.most_megabytes
    return {
        "job": target.name,
        "seconds": f"{ours.seconds:.3g}",
        "MB": f"{ours.megabytes:.0f}" + (f" of {limit}" if limit else ""),
        "peer": target.peer_name,
        "times faster": f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}",
        "target": f"{target.at_least:,.4g}",
        "met": ratio >= target.at_least and ours.megabytes <= (limit or ours.megabytes),
    }


def main(module_word: str = "", word: str = "") -> None:
    targets = [_row(target) for target in _targets(module_word, word)]
    timings = list(interfaces.rows(word)) if module_word in "interfaces" else []
    print(*(render(rows, Format.markdown) for rows in (targets, timings) if rows), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:3])
