"""Each claim is put into the plain grammar before anything else reads it."""

from ..latex.delimiters import is_latex
from .claim import Claim


def in_plain(claim: Claim) -> Claim:
    r"""Its `readings` say what became of each formula. Side conditions join its hypotheses.

    >>> claim = in_plain(Claim(states=r"$\sin x < x, \quad x > 0$"))
    >>> claim.states, claim.given
    ('sin(x) < x', ('x > 0',))
    """
    lets = (text for pair in claim.let for text in pair)
    names = (*claim.integer, *claim.uniform, claim.tends)
    texts = (claim.states, *claim.steps, *claim.given, *claim.shared, *lets, *names)
    if not any(map(is_latex, texts)):
        return claim
    from .translation import translated

    return translated(claim)
