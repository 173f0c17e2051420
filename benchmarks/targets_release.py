"""Whole commands, against the same command of the first release, which git must be able to find."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import shrinkproof as sp

from .harness import Measured, Target, processor_seconds, python, shrinkproof

RELEASE, ROWS = "2a49902", 10**6
SHARP = ("table", "log_adjusted(a=0.4, c1=1.5, c2=-1)", "--vary", "p=8..19", "--sharp", "b")
PLAIN_SHARP = ("table", "u_shaped(a=1/4)", "--vary", "p=6..17", "--sharp", "b")
MANY_POINTS = (
    "value",
    "delta",
    "half_cauchy",
    "-p",
    9,
    "--at",
    f"w=0:300:{ROWS}",
    "--out",
    "v.csv",
)
FIT = ("fit", "even.csv", "--out", "fit.csv")


def observations():
    """With equal errors; with distinct ones; and those errors."""
    rng = np.random.default_rng(7)
    theta = np.where(rng.random(ROWS) < 0.02, rng.normal(0, 4, ROWS), 0)
    noise, se = rng.normal(size=ROWS), np.exp(rng.normal(0, 0.5, ROWS))
    return theta + noise, theta + se * noise, se


def command(*arguments, is_release=False):
    root = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if is_release:
            archive = subprocess.check_output(["git", "-C", root, "archive", RELEASE])
            subprocess.run(["tar", "x"], input=archive, check=True)
            python("-m", "pip", "install", "--quiet", "--target", ".dev", "pebble")
            os.environ["PYTHONPATH"] = str(Path(folder, ".dev"))
            shrinkproof("value", "mean", "horseshoe", "--at", "x=1")  # So that it is compiled.
        if arguments[0] == "fit":
            even, *uneven = observations()
            np.savetxt("even.csv", even, "%.17g", header="x", comments="")
            np.savetxt("se.csv", np.transpose(uneven), "%.17g", ",", header="x,se", comments="")
        return Measured(processor_seconds(partial(shrinkproof, *arguments)))


def fit(with_errors):
    even, x, se = observations()
    return Measured(processor_seconds(lambda: sp.fit(x, se=se) if with_errors else sp.fit(even)))


def warm_up():
    sp.fit([1.0, 2.0], "neg(2)")


def against_release(name, arguments, at_least, **more):
    ours, release = partial(command, *arguments), partial(command, *arguments, is_release=True)
    return Target(f"shell: {name}", ours, "release 0.1.0", release, at_least, **more)


TARGETS = [
    against_release("table --sharp b, 12 rows, h = 1", PLAIN_SHARP, 5),
    against_release("table --sharp b, 12 rows, log-adjusted", SHARP, 5),
    against_release("fit, a million rows", FIT, 2.5),
    against_release("a million proven values", MANY_POINTS, 1, most_megabytes=400),
    against_release("audit", ("audit", "--out", "out"), 2),
    Target(
        "shell: fit --se, a million rows",
        partial(command, "fit", "se.csv", "--se", "se", "--out", "fit.csv"),
        "equal errors",
        partial(command, *FIT),
        1 / 5,
        most_megabytes=1000,
    ),
    Target(
        "fit with se, a million rows",
        partial(fit, True),
        "equal errors",
        partial(fit, False),
        1 / 5,
        warm_up,
        most_megabytes=1000,
    ),
]
