"""TOML files of claims. The papers' claims and users' have the same format."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError
from ..formulas.build import suggestion
from ..formulas.syntax import parse
from ..latex.delimiters import is_latex
from ..text import read_text
from .citations import linked
from .claim import NOT_CHECKABLE, PROVENANCES, REMARKS, Citation, Claim, is_head
from .display import written
from .plain import in_plain

FORMAT = 1
MOST_SECONDS = 86_400
MOST_BYTES = 2**21
MOST_CLAIMS = 5_000
# Of one list or table. Those at the top are read again for each claim.
MOST_ENTRIES = 200

_SWITCHES = ("prove", "proved", "confirmed")
_SETTING = (
    "given",
    "let",
    "integer",
    "prior",
    "provenance",
    "seconds",
    "points",
    "at",
    "as",
    "uniform",
    "function",
    *_SWITCHES,
)
_STEP_KEYS = ("states", "by", "using")
_FILE_KEYS = (*_SETTING, "format", "title", "note", "claim")
_CORRECTION_KEYS = (*_SETTING, *_STEP_KEYS, "steps", "title", "note")
_CLAIM_KEYS = (
    *_CORRECTION_KEYS,
    "id",
    "line",
    "latex",
    "not_checkable",
    "remark",
    "remark_kind",
    "correction",
)
_CHOICES = {"not_checkable": NOT_CHECKABLE, "remark_kind": REMARKS, "provenance": PROVENANCES}
# Comments, and texts in each kind of quotes.
_TOML_TEXT = re.compile(
    r"#[^\n]*|'''.*?(?:'''|\Z)|'[^'\n]*'?"
    r'|(?P<quoted>"""(?:[^\\]|\\.)*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*"?)',
    re.DOTALL,
)

Table = Mapping[str, Any]


def read_claims(*paths: Path | str, prefix: str = "") -> list[Claim]:
    """The claims in some files, which may cite each other. Each id is preceded by `prefix`."""
    files = (_parsed(read_text(path, MOST_BYTES), str(path), prefix) for path in paths)
    return linked([claim for claims in files for claim in claims], prefix)


def parse_claims(text: str, source: str = "claims") -> list[Claim]:
    """The claims in a TOML text. Its top-level names and hypotheses are shared by all.

    >>> text = 'given = "x > 0"\\n[[claim]]\\nid = "am-gm"\\nstates = "x + 1/x >= 2"'
    >>> [(claim.id, claim.shared) for claim in parse_claims(text)]
    [('am-gm', ('x > 0',))]
    """
    return linked(_parsed(text, source, ""))


def _parsed(text: str, source: str, prefix: str) -> list[Claim]:
    plain = text.replace("\N{NO-BREAK SPACE}", " ")  # As in text copied from a web page.
    plain = re.sub("\r\n?", "\n", plain)
    plain = _TOML_TEXT.sub(_keeping_backslashes, plain)
    try:
        # Decimals stay text, so that they stay exact.
        table = tomllib.loads(plain, parse_float=lambda digits: digits.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}") from None
    try:
        return _claims(table, source, prefix)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _keeping_backslashes(match: re.Match[str]) -> str:
    r"""In double quotes, TOML would make a new line and a u of the LaTeX $\nu$."""

    def doubled(formula: re.Match[str]) -> str:
        is_raw = re.search(r"\\[^\"\n]", formula[0].replace("\\\\", ""))
        return re.sub(r'\\\\|\\(?!")', r"\g<0>\g<0>", formula[0]) if is_raw else formula[0]

    is_formula = match["quoted"] and match[0].count("$") > 1
    return re.sub(r"(?s)\$.*\$", doubled, match[0]) if is_formula else match[0]


def select(claims: Sequence[Claim], only: Iterable[str]) -> list[Claim]:
    """The claims with these ids, or all if there are none. A paper's prefix may be left out."""
    names = [{claim.id, claim.id.partition("/")[2]} - {""} for claim in claims]
    wanted, known = set(only), set().union(*names)
    for name in sorted(wanted - known):
        raise InputError(f"no claim has the id {name!r}{suggestion(name, sorted(known))}")
    return [claim for claim, ids in zip(claims, names, strict=True) if ids & wanted or not wanted]


def time_limit(value: object) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(str(value))) <= MOST_SECONDS:
            return seconds
    raise InputError(f"seconds must be above 0 and at most {MOST_SECONDS:,}; got {value}")


def with_setting(claim: Claim, table: Table) -> Claim:
    """Add a table's names and integers to the claim's; its other keys replace the claim's."""
    plain = ("title", "note", "remark", "line", "latex", *_CHOICES)
    changes: dict[str, Any] = {key: _text(table[key], key) for key in plain if key in table}
    for key, field in (("given", "given"), ("prior", "priors")):
        if key in table:
            changes[field] = _texts(table[key], key)
    if "function" in table:
        changes["functions"] = _functions(table["function"])
    if "as" in table:
        changes["tends"] = _text(table["as"], "as")
    if "uniform" in table:
        changes["uniform"] = _names(table, "uniform")
    if "seconds" in table:
        changes["seconds"] = time_limit(table["seconds"])
    changes |= {key: _switch(table[key], key) for key in _SWITCHES if key in table}
    if "points" in table:
        changes["points"] = _count(table["points"])
    if "states" in table:
        parts = _texts(table["states"], "states")
        changes["states"] = parts[0] if len(parts) == 1 else " and ".join(map(_conjunct, parts))
    for key in ("let", "at"):
        changes[key] = tuple((dict(getattr(claim, key)) | _named(table, key)).items())
    claim = replace(claim, integer=(*claim.integer, *_names(table, "integer")), **changes)
    return _with_steps(claim, table)


def _with_steps(claim: Claim, table: Table) -> Claim:
    """A step is a text, or a table with hints of its own. Hints go with what they were for."""
    if table.keys() & {*_STEP_KEYS, "steps"}:
        claim = replace(claim, hints=(), uses=())
    entries = table.get("steps", claim.steps)
    entries = entries if isinstance(entries, list | tuple) else [entries]
    _require_few(entries, "steps")
    steps = [entry if isinstance(entry, Mapping) else {"states": entry} for entry in entries]
    for step in steps:
        _require_known(step, _STEP_KEYS)

    def listed(key: str) -> list[tuple[int, str]]:
        owners = enumerate((table, *steps))
        return [(n, text) for n, owner in owners for text in _texts(owner.get(key, ()), key)]

    cited = (
        (n, Citation(*re.split(r"\s+with\s+", text, maxsplit=1))) for n, text in listed("using")
    )
    return replace(
        claim,
        steps=tuple(_text(step.get("states", ""), "steps") for step in steps),
        hints=(*claim.hints, *listed("by")),
        uses=(*claim.uses, *cited),
    )


def _functions(value: object) -> tuple[str, ...]:
    texts = _texts(value, "function")
    heads = [head for text in texts if text for head in parse(f"all({text})").children]
    for head in heads:
        if not is_head(head) or head.text in ("pi", "oo"):
            raise InputError(f"a function is a name such as f, or f(x); got {written(head)!r}")
    if len({head.text for head in heads}) < len(heads):
        raise InputError("a function is declared twice")
    return tuple(map(written, heads))


def _names(table: Table, key: str) -> tuple[str, ...]:
    names = " ".join(_texts(table.get(key, ()), key)).replace(",", " ").split()
    _require_few(names, key)
    return tuple(names)


def _conjunct(text: str) -> str:
    """Each must be a statement by itself, so that joining them changes no meaning."""
    return f"({text})" if is_latex(text) or parse(text).kind == "or" else text


def _claims(table: Table, source: str, prefix: str) -> list[Claim]:
    if str(table.get("format", FORMAT)) != str(FORMAT):
        raise InputError(f"this version reads format = {FORMAT}, not {table['format']!r}")
    _require_known(table, _FILE_KEYS)
    entries = table.get("claim")
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise InputError("found no claims; start each with the line [[claim]]")
    if len(entries) > MOST_CLAIMS:
        raise InputError(f"a file may have {MOST_CLAIMS:,} claims; this has {len(entries):,}")
    common = with_setting(Claim(source=source), table)
    common = replace(common, given=(), shared=common.given, title="", note="")
    common = replace(common, source_title=_text(table.get("title", ""), "title"))
    claims = []
    for number, entry in enumerate(entries, 1):
        name = _text(entry.get("id", number), "id")
        try:
            claims.append(_claim(entry, replace(common, id=prefix + name)))
        except InputError as error:
            raise InputError(f"claim {name}: {error}") from None
    name, uses = Counter(claim.id for claim in claims).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{uses} claims have the id {name!r}")
    return claims


def _claim(entry: Table, common: Claim) -> Claim:
    _require_known(entry, _CLAIM_KEYS)
    claim = with_setting(common, entry)
    if not (claim.states or claim.steps or claim.not_checkable):
        raise InputError("it needs states, steps or not_checkable")
    if "correction" not in entry:
        return _checkable(claim)
    table = entry["correction"]
    table = table if isinstance(table, dict) else {"states": _text(table, "correction")}
    _require_known(table, _CORRECTION_KEYS)
    start = replace(claim, title="", note="", remark="", remark_kind="", not_checkable="", latex="")
    if table.keys() & {"states", "steps"}:
        start = replace(start, states="", steps=())
    correction = with_setting(replace(start, id=f"{claim.id} (correction)"), table)
    if not correction.text:
        raise InputError("its correction needs states or steps")
    return replace(_checkable(claim), correction=in_plain(correction))


def _checkable(claim: Claim) -> Claim:
    """One that is not checked may state anything, also in LaTeX that cannot be read."""
    try:
        return in_plain(claim)
    except InputError:
        if claim.not_checkable:
            return claim
        raise


def _require_known(table: Table, keys: Collection[str]) -> None:
    for key in table:
        if key not in keys:
            hint = suggestion(key.lower(), keys) or f"; the keys here are {', '.join(keys)}"
            raise InputError(f"unknown key {key!r}{hint}")


def _text(value: object, key: str) -> str:
    if isinstance(value, bool | Mapping | list | tuple):
        raise InputError(f"{key} must be text in quotes")
    text = str(value).strip()
    if key in _CHOICES and text not in _CHOICES[key]:
        raise InputError(f"{key} must be one of: {', '.join(_CHOICES[key])}; got {text!r}")
    return text


def _switch(value: object, key: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false")
    return value


def _texts(value: object, key: str) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    _require_few(values, key)
    return tuple(_text(v, key) for v in values)


def _require_few(entries: Collection[object], key: str) -> None:
    if len(entries) > MOST_ENTRIES:
        raise InputError(f"{key} may have {MOST_ENTRIES} entries; it has {len(entries):,}")


def _count(value: object) -> int:
    if type(value) is not int or not 1 <= value <= limits.POINTS:
        raise InputError(f"points must be a whole number from 1 to {limits.POINTS:,}; got {value}")
    return value


def _named(table: Table, key: str) -> dict[str, str]:
    names = table.get(key, {})
    if not isinstance(names, Mapping):
        raise InputError(f'{key} must be a table, such as {key} = {{ s = "1/2" }}')
    _require_few(names, key)
    return {str(name): _formula(value, f"{key} {name}") for name, value in names.items()}


def _formula(value: object, key: str) -> str:
    """TOML and Python write inf and nan, which a formula would take for names."""
    text = _text(value, key)
    if re.fullmatch(r"(?i)[-+]?nan", text):
        raise InputError(f"{key} is {text}, which is not a number")
    return re.sub(r"(?i)^\+?(-?)inf(inity)?$", r"\1oo", text)
