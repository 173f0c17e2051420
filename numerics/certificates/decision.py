"""A verdict, and a few lines that explain it. Their numbers are read from the certificate."""

from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from typing import Literal

from ...theory.minimax.existence import BROWN, is_admissible
from ...theory.priors.parse import parse_prior
from .verifier.document import Document, decimal_text

Verdict = Literal["minimax", "not-minimax", "undecided"]

_Q = "Q = kappa h'/h + (1 - b) kappa/(1 - kappa)"
_STEIN = "By Stein's identity the risk is then at most p for every beta."
ONE_SCALE = (
    "All p coordinates share one scale, kappa. This is not the estimator that gives each its own."
)
# For the routes whose explanation only quotes fields of the certificate.
_TEMPLATES = {
    "baranchik": (
        _Q + " never rises on (0, 1), so phi increases to a\n"
        "limit of at most 2(p - 2), which is Baranchik's condition.\n"
        "Indeed Delta(w) >= p/2 - a - 2 - sup Q >= {delta_at_least} for all w.\n" + _STEIN
    ),
    "witness": (
        "At |beta| = {norm} the risk is at least p + {excess_at_least}, by quadrature with a "
        "proven error.\nThe minimax risk is p = {p}, so the estimator is not minimax."
    ),
    "dip": "Delta({w}) <= {delta_at_most}.",
    "tail": (
        "Bounds on " + _Q + ", where logit(kappa) <= {cut},\n"
        "show that Delta(w) < 0 for all large w, with an upper limit of at most {limit_at_most}.\n"
        "By Stein's identity the risk then exceeds p for all large |beta|."
    ),
    "bounded": (
        "The prior's variance is bounded: kappa >= {kappa_at_least}. So the estimator shrinks "
        "every y by at least\n"
        "that share, its risk grows like |beta|^2, and Delta(w) < 0 for all large w."
    ),
    "admissibility": (
        "For p <= 2 the estimator y is admissible (Stein, 1956) and has constant risk p, so it is "
        "the only\nminimax estimator. This estimator shrinks y, so its risk exceeds p at some beta."
    ),
}


@dataclass(frozen=True)
class Witness:
    """Wherever |beta| = norm, the risk is at least p + excess. Both numbers are exact."""

    norm: Fraction
    excess: Fraction

    def __str__(self) -> str:
        return f"risk >= p + {_text(self.excess)} at |beta| = {_text(self.norm)}"


def _text(number: Fraction) -> str:
    return decimal_text(Context(prec=1000).divide(number.numerator, number.denominator))


@dataclass(frozen=True, repr=False)
class Decision:
    """What `certify` found. If it is undecided, `explanation` gives the reason."""

    prior: str
    p: int
    verdict: Verdict
    explanation: str
    route: str | None = None
    witness: Witness | None = None
    certificate: Document | None = field(default=None, hash=False)

    @classmethod
    def of(cls, certificate: Document) -> "Decision":
        """What a certificate from the verifier says."""
        prior, p, verdict, route = (certificate[key] for key in ("prior", "p", "verdict", "route"))
        witness = None
        if route == "witness":
            witness = Witness(*(Fraction(certificate[key]) for key in ("norm", "excess_at_least")))
        shown = parse_prior(prior).in_full()  # An older file leaves the defaults out.
        return cls(shown, p, verdict, explain(certificate), route, witness, certificate)

    @property
    def admissible(self) -> bool | None:
        """By Brown's condition, which is a quoted theorem; None if it is not known."""
        return is_admissible(parse_prior(self.prior), self.p)

    def __bool__(self) -> bool:
        """So that `assert certify(...)` passes only on a proof of minimaxity."""
        return self.verdict == "minimax"

    @property
    def _full_text(self) -> str:
        """Many of these priors are better known with a scale for each coordinate."""
        return self.explanation if self.p == 1 else f"{self.explanation}\n{ONE_SCALE}"

    def record(self) -> dict[str, object]:
        return {
            "prior": self.prior,
            "p": self.p,
            "verdict": self.verdict,
            "route": self.route,
            "witness": self.witness and str(self.witness),
            "norm": self.witness and _text(self.witness.norm),
            "excess": self.witness and _text(self.witness.excess),
            "admissible": self.admissible,
            "explanation": self._full_text.replace("\n", " "),
        }

    def __repr__(self) -> str:
        route = f" (route: {self.route})" if self.route else ""
        brown = admissibility_text(self.admissible)
        return f"{self.prior}, p = {self.p}: {self.verdict}{route}\n{self._full_text}\n{brown}"


def admissibility_text(answer: object) -> str:
    """Of True, False, None, or the condition under which it is so."""
    if answer is None:
        return "Admissibility is undecided."
    if not isinstance(answer, bool):
        return f"It is admissible exactly where {answer}, by {BROWN}."
    return f"It is {'admissible' if answer else 'not admissible'}, by {BROWN}."


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def explain(proof: Document) -> str:
    route = proof["route"]
    if route in _TEMPLATES:
        return _TEMPLATES[route].format_map(proof)
    if route == "stein":
        return f"Delta(w) >= 0 for all w = |y|^2/2: {_cover(proof)}\n{_STEIN}"
    return {"closed-form": _closed_form, "exact-risk": _exact_risk}[route](proof)


def _closed_form(proof: Document) -> str:
    shape = {"falling": "H never rises", "rising": "H never falls", "any": "H was enclosed"}
    if proof["max_H2_at_most"] == "0":
        shape["rising"] = shape["falling"]
    return (
        f"{shape[proof['trend']]} on (0, 1), and max H2 <= {proof['max_H2_at_most']}.\n"
        f"So Delta(w) >= 3p/2 + a - (p + 2a + 2 + 2 max H2)/b >= {proof['delta_at_least']} "
        "for all w.\n"
        "This is bound (3.2) of Maruyama and Matsuda without its last term, which we show to be "
        f"unneeded.\n{_STEIN}"
    )


def _cover(proof: Document) -> str:
    cells, tail = len(proof["cells"]), proof["tail"]
    return (
        f"by ball arithmetic on {_counted(cells, 'cell')} up to w = {tail['from']},\n"
        f"and beyond that by an integration by parts, giving Delta >= {tail['delta_at_least']}."
    )


def _exact_risk(proof: Document) -> str:
    terms, parts = proof["terms"], len(proof["breaks"]) + 1
    if any(bound.startswith("-") for bound in proof["c_at_least"]):
        first = (
            f"Some earlier c_k may be negative, but the lower bounds of the first {terms} give a "
            f"polynomial\nthat exact root isolation, on {_counted(parts, 'interval')}, "
            "shows is never negative for x >= 0."
        )
    else:
        first = f"The first {terms} are shown to be at least 0 by quadrature with a proven error."
    return (
        "By Stein's identity, p - risk = exp(-x) (sum of c_k x^k/k!), where x = |beta|^2/2 and\n"
        "c_k is the mean of 2 E[kappa|y] Delta(w) for w ~ Gamma(p/2 + k).\n"
        f"Delta(w) >= 0 for all w >= {proof['positive_from']}: {_cover(proof)}\n"
        f"That makes c_k >= 0 for all k >= {terms}.\n{first}\n"
        "So the risk is at most p for every beta."
    )
