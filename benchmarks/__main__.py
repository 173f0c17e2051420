"""Print every target whose module or name holds one of the words given."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from .harness import measure

for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if found.name.startswith("targets_") and all(word in found.name for word in sys.argv[1:2]):
        for target in import_module(f"benchmarks.{found.name}").TARGETS:
            if not all(word in target.name for word in sys.argv[2:]):
                continue
            ours = measure(target.ours, target.warm_up)
            peer = measure(target.peer, target.warm_up).seconds / target.peer_share
            print(
                f"{target.name}: {ours.seconds:.4f} s, {ours.megabytes:.0f} MB; {target.peer_name}"
                f" {peer:.3f} s; {peer / ours.seconds:.1f}x (target {target.at_least}x)",
                flush=True,
            )
