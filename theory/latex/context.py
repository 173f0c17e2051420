"""What the prose around a display says about it."""

import re
from collections.abc import Iterator, Sequence

from .document import Passage

_REACH = 40  # Passages.
_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)(?<!\beq)[.?!](?: |$)")
_SUPPOSING = r"let|suppose|assume|assuming|fix|if|when|whenever|provided|given|such that"
_CONDITION = re.compile(rf"\b({_SUPPOSING}|for|where|with)( that| all| any| every| each)? $")
_LIST = re.compile(r" ?,? ?(and )?")
_DEFINING = re.compile(
    r"\b((let|define[sd]?|denote[sd]?|set|setting|put)\b[^.]*|(where|with):? ?)$"
)
_HYPOTHESIS = re.compile(r"\b(suppose|assume|assuming|if|provided|such that)( that)? ?:? ?$")
_OPENS_SUPPOSING = re.compile(r" ?(let|suppose|assume|fix)\b")


def _words_before(paper: Sequence[Passage], index: int) -> str:
    earlier = (p for p in reversed(paper[max(0, index - 3) : index]) if p.kind != "break")
    last = next((p for p in earlier if p.kind != "prose" or p.words.strip()), None)
    return last.words if last else ""


def is_announced_as_definition(paper: Sequence[Passage], index: int) -> bool:
    return _DEFINING.search(_words_before(paper, index)[-80:]) is not None


def follows_let(paper: Sequence[Passage], index: int) -> bool:
    return _words_before(paper, index).split()[-1:] == ["let"]


def is_announced_as_hypothesis(paper: Sequence[Passage], index: int) -> bool:
    return _HYPOTHESIS.search(_words_before(paper, index)[-80:]) is not None


def is_supposed(paper: Sequence[Passage], index: int) -> bool:
    """Whether an inline formula follows a word such as "for" or "where", alone or in a list."""
    for at in range(index, max(0, index - _REACH), -2):
        before = paper[at - 1]
        if before.kind == "prose" and _CONDITION.search(before.words[-40:]):
            return True
        if not (_LIST.fullmatch(before.words) and at > 1 and paper[at - 2].kind == "inline"):
            break
    return False


def supposed_before(paper: Sequence[Passage], index: int) -> Iterator[int]:
    """Conditions in the display's sentence, and in the "Let ..." sentences just before it."""
    sentence: list[int] = []
    is_own = True
    for at in range(index - 1, max(-2, index - _REACH), -1):
        passage = paper[at] if at >= 0 else None
        if passage and passage.kind == "display" and is_announced_as_hypothesis(paper, at):
            yield from (*sentence, at) if is_own else ()
            return
        if passage and passage.kind == "inline":
            sentence += [at] * is_supposed(paper, at)
            continue
        is_prose = passage is not None and passage.kind == "prose"
        pieces = _STOP.split(passage.words) if passage and is_prose else [""]
        is_first = is_prose and (at == 0 or paper[at - 1].kind in ("break", "heading"))
        if is_prose and len(pieces) == 1 and not is_first:
            continue
        if not (is_own or _OPENS_SUPPOSING.match(pieces[-1])):
            return
        yield from sentence
        if not is_prose:
            return
        sentence, is_own = [], False


def supposed_after(paper: Sequence[Passage], index: int) -> Iterator[int]:
    """Inline formulas in the rest of the display's sentence."""
    marks = [t.text for t in paper[index].tokens if len(t.text) == 1 and t.text not in " }"]
    if marks[-1:] == ["."]:
        return
    for at in range(index + 1, min(len(paper), index + _REACH)):
        if paper[at].kind not in ("prose", "inline") or _STOP.search(paper[at].words):
            return
        if paper[at].kind == "inline" and is_supposed(paper, at):
            yield at
