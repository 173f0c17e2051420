"""Where a refuted claim may use a name in another sense than ours."""

import re
from collections.abc import Iterator, Mapping

from ...theory.claims.claim import Claim

_FORMS = ("integral(", "sum(", "limit(", "digamma(", "Gamma_prime(")
# A prior's word, the letters that suggest another reading of it, and ours.
_ARGUMENTS = {
    "density": ("theta|lambda|x", "is the prior density of kappa"),
    "marginal": ("x|y|z", "takes w = |y|^2/2"),
    "phi": ("x|y|z", "is the shrinkage factor at w = |y|^2/2, not the normal density"),
}


def likely_mixups(claim: Claim, point: Mapping[str, object]) -> Iterator[str]:
    """From the claim's text and its witness."""
    is_free = "gamma" in point and not any("gamma" in text for text in claim.given)
    if claim.latex and is_free and any(form in claim.text for form in _FORMS):
        yield "gamma is a variable here; Euler's constant is -digamma(1)"
    for name, value in point.items() if "sum(" in claim.text else ():
        if re.search(rf",\s*{name}\s*\)", claim.text) and str(value).startswith("-"):
            yield f"no hypothesis keeps {name} from being negative, where a sum up to it is empty"
    if not claim.priors:
        return

    def calls(word: str, start: str = "") -> bool:
        return (
            word not in claim.own_names and re.search(rf"\b{word}\({start}", claim.text) is not None
        )

    for word, (letters, meaning) in _ARGUMENTS.items():
        if calls(word, rf"({letters})\)"):
            yield f"{word} {meaning}"
    is_mixed = any(map(calls, ("mean", "variance", "weight"))) and point.get("p", 1) != 1
    if is_mixed and any(map(calls, ("marginal", "phi", "Delta", "M", "risk"))):
        yield "p is free here, but a posterior at x is that of one observation; let p = 1"
