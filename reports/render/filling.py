"""Fill a template with reviews. A user's text stays text in each format."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ... import __version__
from .comparison import Line, where
from .mathml import mathml
from .records import latex_text, markdown_text, printable
from .review import Review, is_notable
from .sections import Sections, as_checked, failing_part
from .wording import MEANINGS, places_in_words, witness_in_words

# TeX has its own use for braces.
_FOR_LATEX: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}
# What pdfLaTeX's standard fonts have beyond ASCII: these signs, and a letter with one accent.
_SIGNS = "ßøØæÆœŒłŁ§\u2013\u2014\u2018\u2019\u201c\u201d\u2026"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_LONGEST_WORD = 11
_END_OF_LATIN = "\u0180"


def fill(template: str, reviews: Sequence[Review], **extra: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=template.endswith(".html"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_FOR_LATEX if template.endswith(".tex") else {}),
    )
    environment.filters.update(
        mathml=lambda latex: Markup(mathml(latex)),
        md=markdown_text,
        code=_markdown_code,
        tex=_note_text,
        narrow=_narrow_text,
        line=printable,
        by_lead=_by_lead,
        checked=as_checked,
        failing=failing_part,
        definitions=where,
        witness=witness_in_words,
        places=places_in_words,
    )
    environment.tests.update(notable=is_notable)
    return environment.get_template(template).render(
        parts=[*map(Sections, reviews)], version=__version__, meanings=MEANINGS, **extra
    )


def _by_lead(lines: Sequence[Line]) -> list[tuple[str, list[Line]]]:
    """Each statement has its own row; hypotheses share one."""
    groups = ((lead, [*own]) for lead, own in groupby(lines, lambda line: line.lead))
    return [(lead, row) for lead, own in groups for row in ([own] if lead else ([x] for x in own))]


def _markdown_code(text: str) -> str:
    """For a table's cell. What could end the span, or the cell, is escaped as text instead."""
    return markdown_text(text) if re.search("[`|]", text) else f"`{printable(text)}`"


def _narrow_text(text: str) -> str:
    """For a narrow column of the note, where a long word may break at any letter."""
    words = unicodedata.normalize("NFC", text).split()
    parts = (word if len(word) > _LONGEST_WORD else [word] for word in words)
    return " ".join(r"\penalty500{}".join(map(_note_text, own)) for own in parts)


def _note_text(text: str) -> str:
    """A character that would stop pdfLaTeX is given by its code point."""

    def settable(match: re.Match[str]) -> str:
        letter = match[0]
        is_accented = letter < _END_OF_LATIN and _ACCENTED.fullmatch(
            unicodedata.normalize("NFD", letter)
        )
        return letter if is_accented or letter in _SIGNS else f"{{[}}U+{ord(letter):04X}{{]}}"

    return re.sub(r"[^\x00-\x7f]", settable, latex_text(text))
