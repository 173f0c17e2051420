import pytest

from shrinkproof import InputError
from shrinkproof.theory.text import read_text

TEXTS = ["", "é", "€", "1;é", "µ²×", "café,1\r", "+AGE-", "# coding: latin-1\né", "a\x1b[0m"]  # noqa: RUF001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_a_very_short_file_gives_its_text(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_last_letter_of_a_long_file_decides_its_encoding(tmp_path, encoding):
    text = "gene,1.25\n" * 1_100_000 + "é"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 2**24)[-3:] == text[-3:]


@pytest.mark.parametrize("data", [b"PK\x03\x04\x00", b"z\n\x81\x8d\n"])
def test_bytes_that_are_no_text_are_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "file")
