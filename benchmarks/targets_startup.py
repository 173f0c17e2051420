"""One command from the shell may cost three times SymPy's import: a ratio of at least 1/3."""

from functools import partial

from .harness import Measured, Target, processor_seconds, python, shrinkproof

_RUNS = 7
_COMMANDS = [
    ("value", "delta", "log_adjusted(a=-1, b=0.7, c1=2, c2=-3/2)", "-p", "9", "--at", "w=4"),
    ("value", "mean", "gdp(alpha=2, eta=3, tau=0.02)", "--at", "x=3.5"),
    ("certify", "inverted_beta(a=0.3, b=0.65, c3=5, c4=-0.7, d=1.3)", "-p", "11"),
    ("certify", "half_cauchy", "-p", "6"),
    ("certify", "half_cauchy", "-p", "4"),
]


def _best(job) -> Measured:
    return Measured(min(processor_seconds(job) for _ in range(_RUNS)))


TARGETS = [
    Target(
        f"shell: {' '.join(arguments)}",
        partial(_best, partial(shrinkproof, *arguments)),
        "import sympy",
        partial(_best, partial(python, "-c", "import sympy")),
        at_least=1 / 3,
    )
    for arguments in _COMMANDS
]
