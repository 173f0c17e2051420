"""What the prose around a display says about it."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from .document import Passage
from .tokens import source_of

_REACH = 40  # Passages.
_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)(?<!\beq)[.?!](?: |$)")
_UNPRINTED = re.compile(
    r"\\(label|tag|end)\*?\{[^{}]*\}|\\eqno.*|\\right ?\.|\\[a-zA-Z]+|\\.|[ {}]"
)
_DEFINING = re.compile(
    r"\b((let(?! us (show|prove|check|verify|note))"
    r"|(re)?define[sd]?|denote[sd]?|set|setting|put)\b[^.]*"
    r"|(for|under) the( [\w-]+){1,3} (prior|model|case),? ?"
    r"|(where|with|take|choose|consider)( now| instead)?:? ?)$"
)
_NAMING_IT = "( now| we( have)? (defined?|set|put|write))?"
_EXPLAINING = re.compile(f"[ ,]*(where[^.]{{0,40}}|with{_NAMING_IT}[ ,:]*)")
_JOINING = re.compile(r"[ ,]*(and[ ,]*)?")
_HYPOTHESIS = re.compile(r"\b(suppose|assume|assuming|if|provided|such that)( that)? ?:? ?$")

# The known forms of a clause. In them a formula is its passage's number between $ signs.
_FORMULA = r"\$(\d+)\$"
_KINDS = (
    r"( (all|any|every|each|an?|fixed|positive|(real|integer|number|constant|parameter)s?)){0,4}"
)
_LIST = rf"{_KINDS} {_FORMULA}( and{_KINDS} {_FORMULA}|{_KINDS} {_FORMULA}){{0,8}}"
_NARROWED = rf"{_LIST}( be{_KINDS})?(( and)? (with|where|such that|let){_LIST}){{0,3}}"
_CONDITION = rf" (for|if|as|when|whenever|provided|given|assuming|with|where)( that)?{_NARROWED}"
_SUPPOSITION = rf" (let|suppose|assume|fix)( that)?{_NARROWED}"
_LINK = r" (and|but|while|whereas|then|so|hence|thus|therefore)"
_ASSERTING = (
    rf"({_LINK}| (now|next|also|first|finally|moreover|furthermore|similarly|clearly|indeed)"
    r"| in particular| (note|recall|observe|it follows|it holds) that| by( \w+){0,3}"
    r"| (we|one)( \w+)? (have|has|get|gets|obtain|obtains|find|see|show|claim)( that)?"
    r"| (the|this|our)( \w+){0,3} (satisfies|is|equals|gives|yields|becomes|holds)){0,4}"
)
_OPENING = re.compile(rf"{_ASSERTING}(({_CONDITION}|{_SUPPOSITION}){_ASSERTING})?(?<! and)")
_SUPPOSING = re.compile(rf"( now| next| first)?{_SUPPOSITION}")
_CLOSING = re.compile(rf"{_CONDITION}( (is|are|denotes?) (the|an?)( \w+){{1,4}})?({_LINK} #)?")
_LEAVES_ASSERTED = re.compile(
    rf"$|({_LINK}| (for|if|when|where|with|which|since|because|by|as|here|let|we|this))\b"
)
_NAMING = re.compile(
    rf" (let|set|put|take|define|defined (?:as|by)|write|where|with)( {_FORMULA}( and)?){{0,8}}$"
)
_INTRODUCING = re.compile(
    r" (let|tak(e|ing)|fix|choos(e|ing)|pick|consider|suppose|assume|(re)?define|set|put|write"
    r"|denote|replac(e|ing)|given|for|any|every|each|all|some|arbitrary|new|another|an?)"
    rf"( \w+){{0,3}}( {_FORMULA}( and)?){{0,8}}$"
)
_DESCRIBING = re.compile(
    rf"( and| {_FORMULA}){{0,8}} (be|now|denotes?|stands?|will|replaced"
    r"|(is|are) (now|an?|any|arbitrary))\b"
)
_CALLED_EULERS = re.compile(r" (be|being|is|denotes)( the)? euler('s|-+mascheroni)? constant")
_DESCRIBED = re.compile(f"{_DESCRIBING.pattern}| is the |{_CALLED_EULERS.pattern}")
_FUNCTION = re.compile(
    r" (be|is|denotes?) (an?|the|any)( [\w-]+){0,3} (function|density|kernel|cdf)\b"
)
_DEPENDENT = re.compile(r" ((be|is) an?( \w+)? function of|depends? on) ")
_NORMAL = r"(standard|unit) (normal|gaussian)"
_DENSITY = r"(probability )?(density|pdf|p\.d\.f)( function)?"
_AND_CDF = r"( and( the)?( cumulative)? (cdf|c\.d\.f|distribution)( functions?)?)?"
_NORMAL_DENSITY = (
    rf" the ({_NORMAL} {_DENSITY}{_AND_CDF}"
    rf"|{_DENSITY}{_AND_CDF} of (the|a) {_NORMAL}( distribution| random variable)?)"
)
_CALLED_NORMAL = re.compile(
    rf"( and {_FORMULA})? (be|denotes?|is|are|for)( respectively)?{_NORMAL_DENSITY}"
    rf"($| respectively| and|{_LINK})"
)
_WHERE = re.compile(rf" where{_NAMING_IT}( {_FORMULA}( and)?){{1,8}}")
_ANOTHER_CASE = re.compile(
    r" (otherwise|elsewhere|else|if not)\b|(^|\$) ((or|to) \$|gives |corresponds )"
    rf"| (if|for|when) {_FORMULA}( and)? {_FORMULA} (if|for|when) "
)
_INSTANCE = re.compile(r" (e\.g|example|instance|such as|like|if|when|case|say|or|include)s?\b")
_UNIFORM = re.compile(r"(?<!not )(?<!non-)\b(uniform|not depend|independent of|absolute|universal)")
_VARIANT = re.compile(
    r" tail | survival | regulari| normali[sz]ed|Gamma .* lower |\\gamma .* upper "
)
_USUAL = re.compile(r"gamma|beta|normal|gaussian|zeta|bessel|hypergeometric|exponential integral")


def _words_before(paper: Sequence[Passage], index: int) -> str:
    earlier = (p for p in reversed(paper[max(0, index - 3) : index]) if p.kind != "break")
    last = next((p for p in earlier if p.kind != "prose" or p.words.strip()), None)
    return last.words if last else ""


def is_announced_as_definition(paper: Sequence[Passage], index: int) -> bool:
    """Or the display before it is, and only "and" stands between them."""
    for _ in range(_REACH):
        is_next = index > 1 and paper[index - 2].kind == "display" and paper[index - 1].words
        if not is_next or paper[index - 1].words.strip(" ,") != "and":
            break
        index -= 2
    is_explained = re.search(rf" where {_FORMULA} is given by$", _before(paper, index)[-1])
    return bool(is_explained or _DEFINING.search(_words_before(paper, index)[-80:]))


def is_announced_as_hypothesis(paper: Sequence[Passage], index: int) -> bool:
    return _HYPOTHESIS.search(_words_before(paper, index)[-80:]) is not None


def _last_mark(passage: Passage) -> str:
    """Its last printed character."""
    source = source_of(passage.tokens[-_REACH * 4 :])
    return _UNPRINTED.sub("", source)[-1:]


def _sentences(paper: Sequence[Passage], places: range) -> list[str]:
    """Up to a paragraph's end, or a display, which is #. Each word has a space before it."""
    parts = []
    for at in places:
        own = paper[at]
        stop = ". " * (_last_mark(own) == ".")
        is_supposed = own.kind == "display" and is_announced_as_hypothesis(paper, at)
        if own.kind == "prose":
            parts.append(re.sub("[$#,:]", " ", own.words))
        elif own.kind == "inline" or is_supposed:
            parts.append(f" ${at}$ {stop}")
        else:
            parts.append(f" # {stop}" * (own.kind == "display"))
            break
    else:
        parts.append(" # # " * (len(places) == _REACH))
    text = "".join(parts[:: places.step])
    return ["".join(f" {word}" for word in own.split()) for own in _STOP.split(text)]


def _before(paper: Sequence[Passage], index: int) -> list[str]:
    return _sentences(paper, range(index - 1, max(-1, index - 1 - _REACH), -1))


def _after(paper: Sequence[Passage], index: int) -> str:
    """The rest of its sentence."""
    places = range(index + 1, min(len(paper), index + 1 + _REACH))
    return "" if _last_mark(paper[index]) == "." else _sentences(paper, places)[0]


def _formulas(clause: str) -> list[int]:
    return [*map(int, re.findall(_FORMULA, clause))]


def in_its_sentence(paper: Sequence[Passage], index: int) -> list[int]:
    """The inline formulas, as far as the displays on each side."""
    return _formulas(_before(paper, index)[-1] + _after(paper, index))


def reading_order(paper: Sequence[Passage]) -> list[int]:
    """The displays in a "where ... and ..." explain the one before, and so come first."""
    order: list[int] = []
    last, explained = -1, None  # The last display, and the place in the order of one explained.
    for at, passage in enumerate(paper):
        if passage.kind != "display":
            order.append(at)
            continue
        between = paper[last + 1 : at]
        link = "".join(own.words if own.kind == "prose" else "#" for own in between)
        if last >= 0 and _EXPLAINING.fullmatch(link):
            explained = len(order) - 1 - len(between) if explained is None else explained
        elif (
            not _JOINING.fullmatch(re.sub("^ ?(for|if|when) ?#", "", link))
            or _last_mark(paper[last]) == "."
        ):
            explained = None
        order.insert(len(order) if explained is None else explained, at)
        last = at
    return order


def naming_word(paper: Sequence[Passage], index: int) -> str:
    """Such as "let" or "where", before an inline formula or the list that it is in."""
    match = _NAMING.search(_before(paper, index)[-1])
    return match[1] if match else ""


def explaining(paper: Sequence[Passage], index: int) -> list[int]:
    """The inline formulas in the rest of a display's sentence, and in a "Here ..." after it."""
    places = range(index + 1, min(len(paper), index + 1 + _REACH))
    here = (own for own in _sentences(paper, places)[:2] if own.startswith(" here "))
    return _formulas(_after(paper, index) + "".join(here))


def nearest_range(paper: Sequence[Passage], index: int) -> list[int]:
    """The formula of a "for ..." or "if ..." just after it, or else at its sentence's start."""
    clause = rf" (for|if|when){_KINDS} {_FORMULA}"
    match = re.match(clause, _after(paper, index)) or re.match(clause, _before(paper, index)[-1])
    return _formulas(match[0]) if match else []


def named_after(paper: Sequence[Passage], index: int) -> list[int]:
    """The formulas that open a display's "where", whatever follows them."""
    match = _WHERE.match(_after(paper, index))
    return _formulas(match[0]) if match and not has_another_case(paper, index) else []


def is_listed(paper: Sequence[Passage], index: int) -> bool:
    """With the formula after it."""
    return any(_JOINING.fullmatch(own.words) for own in paper[index + 1 : index + 2] if own.words)


def is_an_instance(paper: Sequence[Passage], index: int) -> bool:
    """Whether its sentence may give a formula as one case among others."""
    return bool(_INSTANCE.search(_before(paper, index)[-1] + _after(paper, index)))


def is_introduced(paper: Sequence[Passage], index: int) -> bool:
    """Whether the prose may be giving a new meaning to the subject of an inline formula."""
    before, after = _before(paper, index)[-1], _after(paper, index)
    return bool(_INTRODUCING.search(before) or _DESCRIBING.match(after))


class Description(NamedTuple):
    """What the words after a name call it. An arbitrary one is no usual function."""

    is_given: bool
    is_arbitrary: bool
    is_function: bool
    is_dependent: bool


def description(paper: Sequence[Passage], index: int) -> Description:
    after = _after(paper, index)
    letter = "".join(token.text for token in paper[index].tokens[:1])
    is_variant = bool(_VARIANT.search(letter + after))
    is_given = bool(_DESCRIBING.match(after))
    is_arbitrary = bool(_DESCRIBED.match(after)) and (is_variant or not _USUAL.search(after))
    is_function = is_arbitrary and bool(_FUNCTION.match(after))
    is_function |= bool(re.search(" (marginal|prior|mixing) density$", _before(paper, index)[-1]))
    return Description(is_given, is_arbitrary, is_function, bool(_DEPENDENT.match(after)))


def described_after(paper: Sequence[Passage], index: int) -> int | None:
    """The g of a display's "where g is any function"."""
    closing = _after(paper, index)
    match = re.match(rf"( (where|with|for){_KINDS})? {_FORMULA}", closing)
    return _formulas(match[0])[0] if match and _DESCRIBED.match(closing, match.end()) else None


def is_called_normal_density(paper: Sequence[Passage], index: int) -> bool:
    is_before = re.search(f"{_NORMAL_DENSITY}( by)?$", _before(paper, index)[-1])
    return bool(is_before or _CALLED_NORMAL.match(_after(paper, index)))


def is_called_eulers_constant(paper: Sequence[Passage], index: int) -> bool:
    return bool(_CALLED_EULERS.match(_after(paper, index)))


def speaks_of_uniformity(paper: Sequence[Passage], index: int) -> bool:
    """In the display's own sentence."""
    words = _before(paper, index)[-1] + source_of(paper[index].tokens) + _after(paper, index)
    return bool(_UNIFORM.search(words))


def has_another_case(paper: Sequence[Passage], index: int) -> bool:
    return bool(_ANOTHER_CASE.search(_after(paper, index)))


def is_called_integer(paper: Sequence[Passage], index: int) -> bool:
    is_after = re.fullmatch(r" be (an|a positive) integer", _after(paper, index))
    return bool(is_after) or _before(paper, index)[-1].endswith((" integer", " integers"))


def supposed(paper: Sequence[Passage], index: int) -> list[int]:
    """The formulas that a display is asserted under, where a whole clause has a known form.

    They stand in its own sentence, or in the "Let ..." sentences just before it.
    """
    (*earlier, opening), closing = _before(paper, index), _after(paper, index)
    found = _formulas(closing) if _CLOSING.fullmatch(closing) else []
    if re.match(rf" #({_LINK}|{_SUPPOSITION})", opening):  # Else it may end the last display.
        opening = opening.removeprefix(" #")
    is_asserted = _last_mark(paper[index]) == "," or _LEAVES_ASSERTED.match(closing)
    if not (is_asserted and _OPENING.fullmatch(opening)):
        return found
    clauses = [opening, *takewhile(_SUPPOSING.fullmatch, reversed(earlier))]
    return sorted(found + _formulas("".join(clauses)))
