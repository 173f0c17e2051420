"""Each kind of file gives the table that was stored in it."""

import gzip
import io

import openpyxl
import polars as pl
import pytest

from shrinkproof import Dialect, InputError
from shrinkproof.reports.readers.observations import read_observations
from shrinkproof.theory import limits

FRAME = pl.DataFrame({"id": ["007", "é 遺", "1e5"], "z": [0.1234567890123456, -2.25e-30, 7.0]})


def workbook(path, *titles):
    book = openpyxl.Workbook()
    for title in titles or ["table"]:
        sheet = book.create_sheet(title)
        for row in [["A study"], [], FRAME.columns, *FRAME.rows()]:
            sheet.append([None, *row])
    book.save(path)


WRITERS = {
    "data.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.write_csv().encode())),
    "data.PARQUET": FRAME.write_parquet,
    "data.jsonl": FRAME.write_ndjson,
    "data.xlsx": workbook,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_digit_and_label_arrives(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    data = read_observations(path)
    assert (data.x.tolist(), data.labels.rows()) == (FRAME["z"].to_list(), FRAME.drop("z").rows())


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_was_cut_off_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InputError, match=name):
        read_observations(path)


def test_one_of_several_sheets_must_be_named(tmp_path):
    workbook(path := tmp_path / "data.xlsx", "men", "women")
    with pytest.raises(InputError, match="--sheet which of men, women"):
        read_observations(path)
    assert read_observations(path, dialect=Dialect(sheet="women")).x[-1] == 7


def test_the_limit_holds_for_the_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DATA_BYTES", 2**20)
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress(b"1.5\n" * 2**19))
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_observations(path)


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"^z$,*\na,1.5\nb,-2.5\n")))
    records = cli("fit", "-", "--tau", "1", "--format", "json").records
    assert [(row["^z$"], row["x"]) for row in records] == [("a", 1.5), ("b", -2.5)]
