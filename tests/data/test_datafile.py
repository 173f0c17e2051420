import pytest

from shrinkproof import InputError
from shrinkproof.reports.readers.datafile import read_observations

FORMS = {
    "plain": "gene,z\na,1.5\nb,-2.25\nc,0\n",
    "windows": "\N{ZERO WIDTH NO-BREAK SPACE}gene,z\r\na,1.5\r\nb,-2.25\r\nc,0",
    "old mac": "gene,z\ra,1.5\rb,-2.25\rc,0\r",
    "write.csv": '"","gene","z"\n"1","a",1.5\n"2","b",-2.25\n"3","c",0\n',
    "write.csv of a vector": '"","x"\n"1",1.5\n"2",-2.25\n"3",0\n',
    "write.csv2": '"";"gene";"z"\n"1";"a";1,5\n"2";"b";-2,25\n"3";"c";0\n',
    "write.table": '"gene" "score"\n"1" "a" 1.5\n"2" "b" -2.25\n"3" "c" 0\n',
    "write.table of a vector": '"x"\n"1" 1.5\n"2" -2.25\n"3" 0\n',
    "pandas series": ",0\n0,1.5\n1,-2.25\n2,0\n",
    "savetxt": "# scores\n1.5e+00\n-2.25e+00\n0.0e+00\n",
    "no header": "1.5\n-2.25\n0\n\n\n",
    "no header, labelled": "a,1.5\nb,-2.25\nc,0\n",
    "one column, decimal commas": "z\n1,5\n-2,25\n0\n",
    "one column, spaced name": "z score\n1.5\n-2.25\n0\n",
    "titles": "My study,,\n,,\ngene,z,\na,1.5,\n,,\nb,-2.25,\nc,0,\n,,\n",
    "comment": "# made by me, today\ngene\tZ\na\t1.5\nb\t\N{MINUS SIGN}2.25\nc\t 0 \n",
    "aligned": "gene      z\na       1.5\nb     -2.25\nc         0\n",
    "json": '[{"z": 1.5}, {"z": "-2.25"}, {"z": 0}]',
}


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8", column=None):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding))
        return read_observations(path, column)

    return from_text


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert read(FORMS[form]).x.tolist() == [1.5, -2.25, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_labels_stay_as_written(read, encoding):
    labels = read('id,note,z\n007,"café, ""x""",1\nNA,,2\n', encoding).labels
    assert labels.rows() == [("007", 'café, "x"'), ("NA", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,z\na,1\nb,\nc,3\n", r"row 2 \(line 3\): z is empty"),
        ("gene,z\na,NA\nb,2\n", r"row 1 \(line 2\): z is 'NA'"),
        ("gene,z\na,oops\nb,2\n", r"row 1 \(line 2\): z is 'oops'"),
        ("gene,z\na\nb,2\nc,3\n", r"row 1 \(line 2\): z is empty"),
        ("a,\nb,2\nc,3\n", r"row 1 \(line 1\)"),
        ("z\n1\n\n3\n", r"row 2 \(line 3\): z is empty"),
        ("z\n\n1\n3\n", r"row 1 \(line 2\): z is empty"),
        ("NA\n1\n3\n", r"row 1 \(line 1\)"),
        ("z\n1\nInf\n", "not a finite number"),
        ("gene,z\na,1\nb,2,5\nc,3\n", "line 3: 3 cells"),
        ('gene,z\n"a,1\nb,2\n', "line 2"),
        ("gene;z\na;1,234\nb;2\n", "thousands"),
        ("gene;z\na;1,5\nb;2.5\n", "decimal point"),
        ("gene,z\na,1\nb,2\nTotal,3\n", "row 3.*summary"),
        ("u,v\n1.5,2\n3,4\n", "which of u, v"),
        ("gene,z\n", "no rows"),
        ("", "no rows"),
        ("PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_fault_is_reported_with_its_row(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1\N{NO-BREAK SPACE}234,5"])
def test_thousands_separators_that_can_mean_nothing_else(read, cell):
    assert read(f"gene;z\na;{cell}\nb;2\n").x.tolist() == [1234.5, 2]


def test_an_unknown_column_lists_the_known_ones(read):
    with pytest.raises(InputError, match="it has gene, z"):
        read(FORMS["plain"], column="score")
