"""The PRIOR notation."""

from difflib import get_close_matches
from functools import lru_cache

from .. import limits
from ..errors import InputError
from ..formulas.guard import refusing_failures
from ..formulas.numbers import Typed
from ..formulas.syntax import parse
from .families import FAMILIES
from .prior import Prior


@lru_cache(maxsize=1024)
def parse_prior(source: str) -> Prior:
    """Read a prior as it is typed on the command line and in files.

    >>> parse_prior("u_shaped(a=1/2, b=0.9, h=2+sin(6*kappa))").b
    9/10
    >>> parse_prior("tpbn(b=1/2, tau=1e-4)").parameters
    ('a',)
    """
    call = parse(source)
    if call.kind not in ("name", "call") or call.text not in FAMILIES:
        # Only a slip of the pen gets a hint: cauchy and half_cauchy are different priors.
        slips = get_close_matches(call.text.lower(), FAMILIES, n=1, cutoff=0.9)
        names = ", ".join(FAMILIES)
        hint = f" (did you mean {slips[0]}?)" if slips else f"; the families are {names}"
        raise InputError(f"unknown prior {source[:60]!r}{hint}")
    family = FAMILIES[call.text]
    positional: list[Typed] = []
    keywords: dict[str, Typed] = {}
    with refusing_failures(repr(source[:60]), limits.FORMULA_STEPS):
        for argument in call.children:
            if argument.kind == "keyword" and argument.text not in keywords:
                keywords[argument.text] = Typed.built(
                    argument.children[0], family.grammar(argument.text)
                )
            elif argument.kind == "keyword":
                raise argument.fault(f"{argument.text} is given twice")
            elif keywords:
                raise argument.fault("expected NAME=VALUE")
            else:
                name = "".join([*family.signature.parameters][len(positional) :][:1])
                positional.append(Typed.built(argument, family.grammar(name)))
    return family(*positional, **keywords)


def as_prior(prior: Prior | str) -> Prior:
    """Library functions take a prior or its text."""
    if isinstance(prior, str):
        return parse_prior(prior)
    if not isinstance(prior, Prior):
        raise InputError(f"expected a prior, such as half_cauchy() or 'half_cauchy'; got {prior!r}")
    return prior
