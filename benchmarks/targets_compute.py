"""A Bayes factor from the shell may cost four times SymPy's import, however sharp its peak."""

from functools import partial

from .harness import Measured, Target, processor_seconds, python, shrinkproof

_RUNS = 5
_JZS = (
    "integral((1 + n*g)^(-1/2)*(1 + t^2/((1 + n*g)*(n - 1)))^(-n/2)*(2*pi)^(-1/2)*g^(-3/2)"
    "*exp(-1/(2*g)), g, 0, oo)/(1 + t^2/(n - 1))^(-n/2)"
)
_ZELLNER_SIOW = (
    "integral((1 + g)^((n - 1 - k)/2)*(1 + (1 - R2)*g)^(-(n - 1)/2)*sqrt(n/(2*pi))*g^(-3/2)"
    "*exp(-n/(2*g)), g, 0, oo)"
)
_LOGISTIC = "2^n*integral(exp(k*b)/(1 + exp(b))^n/(pi*(1 + b^2)), b, -oo, oo)"
_CORRELATION = "integral((1 - rho^2)^((n - 1)/2)*(1 - rho*r)^(3/2 - n), rho, -1, 1)/2"
_FACTORS = [
    ("JZS", _JZS, "n=10000 t=3"),
    ("JZS", _JZS, "n=10000 t=1000"),
    ("Zellner-Siow", _ZELLNER_SIOW, "n=10000 k=5 R2=0.999999"),
    ("binomial", _LOGISTIC, "n=1000000 k=300000"),
    ("correlation", _CORRELATION, "n=100000 r=0.6"),
]


def _best(job) -> Measured:
    return Measured(min(processor_seconds(job) for _ in range(_RUNS)))


TARGETS = [
    Target(
        f"shell: compute the {name} Bayes factor at {at}",
        partial(
            _best, partial(shrinkproof, "compute", formula, *(f"--at={a}" for a in at.split()))
        ),
        "import sympy",
        partial(_best, partial(python, "-c", "import sympy")),
        at_least=1 / 4,
    )
    for name, formula, at in _FACTORS
]
