"""Tables too long for a record a row: the same formats, written by polars where it can."""

from pathlib import Path
from typing import IO

import polars as pl

from ...numerics.inference.normal_means import Fit
from ..output_files import opened
from .records import NUMBER, SEPARATORS, STARTS_A_FORMULA, Format, csv_text, render, with_labels

_CHUNK = 100_000
_READABLE_DIGITS = 7


def fit_frame(result: Fit, labels: pl.DataFrame, with_centre: bool = False) -> pl.DataFrame:
    names = ("x", "mean", "variance", "lower", "upper", "weight", "selected")
    fitted = pl.DataFrame({name: getattr(result, name) for name in names})
    fitted = fitted.with_columns(tau=pl.lit(result.tau))
    fitted = fitted.with_columns(centre=pl.lit(result.centre)) if with_centre else fitted
    for clash in sorted(set(labels.columns) & set(fitted.columns)):
        name = clash + "_label"
        while name in labels.columns:
            name += "_label"
        labels = labels.rename({clash: name})
    return pl.DataFrame([*labels, *fitted])


def emit_frame(frame: pl.DataFrame, format: Format | None, out: Path | None = None) -> None:
    """Send a frame to a file, or to standard output."""
    with opened(out) as file:
        _write(frame, Format.of(format, out), file)


def _write(frame: pl.DataFrame, format: Format, file: IO[str]) -> None:
    if format in SEPARATORS:
        safe = _with_inert_text(frame)
        for number, chunk in enumerate(safe.iter_slices(_CHUNK // 10)):
            file.write(chunk.write_csv(include_header=number == 0, separator=SEPARATORS[format]))
    elif format is Format.json:
        for number, chunk in enumerate(frame.iter_slices(_CHUNK)):
            file.write(",\n" if number else "[\n")
            file.write(chunk.write_ndjson().rstrip("\n").replace("\n", ",\n"))
        file.write("\n]\n")
    else:
        rounded = frame.with_columns(map(_rounded, frame.select(pl.selectors.float())))
        if format is Format.text:
            _write_aligned(rounded, file)
        else:
            labels = {name for name, kind in frame.schema.items() if kind == pl.String}
            file.write(render([with_labels(row, labels) for row in rounded.to_dicts()], format))


def _rounded(numbers: pl.Series) -> pl.Series:
    """Polars scales by a power of ten. Where that is inexact, it leaves a trail of false digits."""
    far = (~numbers.abs().is_between(1e-15, 10**_READABLE_DIGITS)).arg_true()
    exactly = [float(f"{number:.{_READABLE_DIGITS}g}") for number in numbers.gather(far)]
    rounded = numbers.round_sig_figs(_READABLE_DIGITS)
    return rounded.scatter(far, pl.Series(exactly, dtype=pl.Float64))


def _with_inert_text(frame: pl.DataFrame) -> pl.DataFrame:
    """`csv_text` for whole columns."""
    text = pl.selectors.string().as_expr()
    runs = text.str.contains(STARTS_A_FORMULA.pattern) & ~text.str.contains(NUMBER.pattern)
    quoted = pl.when(runs).then(text.str.replace("^", "'")).otherwise(text)
    return frame.with_columns(quoted).rename(csv_text)


def _write_aligned(frame: pl.DataFrame, file: IO[str]) -> None:
    names = frame.columns
    texts = frame.rename({name: str(i) for i, name in enumerate(names)}).cast(pl.String)
    header = pl.DataFrame([[name, "-" * len(name)] for name in names], texts.schema, orient="col")
    texts = pl.concat([header, texts]).select(pl.all().fill_null("").str.replace_all(r"\pC", " "))
    widths = texts.select(pl.all().str.len_chars().max().clip(0, 60)).row(0)
    padded = [pl.col(str(i)).str.pad_end(width) for i, width in enumerate(widths)]
    for chunk in texts.iter_slices(_CHUNK):
        lines = chunk.select(pl.concat_str(padded, separator="  ").str.strip_chars_end())
        file.write(lines.to_series().str.join("\n").item() + "\n")
