import pytest

from shrinkproof import Dialect, InputError
from shrinkproof.reports.readers.observations import read_observations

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
    "savetxt with a heading": "# z se\n1.5 3\n-2.25 9\n0 4\n",
    "savetxt with notes": "# from a run\n# of two\n# u,z\n3,1.5\n9,-2.25\n4,0\n",
    "a separator after each row": "z,u\n1.5,3,\n-2.25,9,\n0,4,\n",
    "typed with spaces": 'gene, z\n"a, b", 1.5\nb, -2.25\nc, 0\n',
    "labels that all start with #": "id,z\n#1,1.5\n#2,-2.25\n#3,0\n",
    "a long preamble": "# note\n" * 300 + "gene,z\na,1.5\nb,-2.25\nc,0\n",
    "headings that are patterns": "^z$,*,z\na,b,1.5\nc,d,-2.25\ne,f,0\n",
    "a category called mean": "kind,z\nmean,1.5\nsd,-2.25\nmean,0\n",
    "json lines": '{"z": 1.5}\r\n\n{"z": -2.25, "id": "b"}\n{"z": 0}\n',
    "json": '[{"z": 1.5}, {"z": "-2.25"}, {"z": 0}]',
}


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8", column=None, named=None, **dialect):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding))
        return read_observations(path, column, dialect=Dialect(encoding=named, **dialect))

    return from_text


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert read(FORMS[form]).x.tolist() == [1.5, -2.25, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_stay_as_written(read, encoding):
    labels = read('id,note,z\n007,"café, ""x""",1\nNA, a ,2\n', encoding).labels
    assert labels.rows() == [("007", 'café, "x"'), ("NA", " a ")]


@pytest.mark.parametrize(
    ("label", "encoding"), [("café", "windows-1252"), ("遺伝子", "shift_jis"), ("Łódź", "cp1250")]
)
def test_an_encoding_that_is_not_unicode_must_be_named(read, label, encoding):
    text = f"id,z\n{label},1\nb,2\n"
    with pytest.raises(InputError, match="--encoding"):
        read(text, encoding)
    assert read(text, encoding, named=encoding).labels["id"][0] == label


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
        ("z,z\n1.5,2\n3,4\n", "more than one column 'z'"),
        ("gene u z\na 1 2\nb 3\nc 4 5\n", "line 3: 2 cells"),
        ('{"z": 1}\n{"z": 2, "z": 3}\n', "line 2.*twice"),
        ('{"z": 1}\n{"z": null}\n', r"row 2 \(line 2\): z is empty"),
        ("z\n1.5\n#N/A\n", "z is '#N/A'"),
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


@pytest.mark.parametrize(
    ("text", "option", "readings"),
    [
        ("0,31\n-1,2\n", "--decimal", {"decimal": {"comma": [0.31, -1.2]}}),
        ("z\n1,1\n2,3\n", "--decimal", {"decimal": {"comma": [1.1, 2.3], "point": [1, 3]}}),
        ("id,z\na,1,5\nb,2,25\n", "--decimal", {"decimal": {"point": [5, 25]}}),
        (
            "u;z\n0,1;1.500\n2;3\n",
            "--decimal",
            {"decimal": {"comma": [1500, 3], "point": [1.5, 3]}},
        ),
        (
            "id;z\na;1,234\nb;2\n",
            "--decimal",
            {"decimal": {"comma": [1.234, 2], "point": [1234, 2]}},
        ),
        ("0\n0.31\n5.0\n", "--header", {"header": {True: [0.31, 5], False: [0, 0.31, 5]}}),
        ("0\n3\n-5\n", "--header", {"header": {True: [3, -5], False: [0, 3, -5]}}),
        ("county,2024\na,3\nb,7\n", "--header", {"header": {True: [3, 7], False: [2024, 3, 7]}}),
        (",1.5\nb,2.5\n", "--header", {"header": {False: [1.5, 2.5]}}),
        (
            "id,z\na,1\n# b,9\nc,2\n",
            "--skip-comments",
            {"skip_comments": {True: [1, 2]}, "all_rows": {True: [1, 9, 2]}},
        ),
        ("id,z\na,1\nb,4\nMean,2.5\n", "--all-rows", {"all_rows": {True: [1, 4, 2.5]}}),
        ("id,z\nTotal,5\na,1\nb,4\n", "--all-rows", {"all_rows": {True: [5, 1, 4]}}),
    ],
)
def test_two_readings_are_refused_until_an_option_settles_it(read, text, option, readings):
    with pytest.raises(InputError, match=option):
        read(text)
    for name, choices in readings.items():
        for choice, x in choices.items():
            assert read(text, **{name: choice}).x.tolist() == x


@pytest.mark.parametrize("heading", ["s", "SE", "lfcSE", "Std. Error", "standard_error", "beta.se"])
def test_a_column_of_standard_errors_is_not_ignored(read, heading):
    text = f"x,t value,{heading}\n0.4,2.0,0.2\n0.3,3.0,0.1\n"
    with pytest.raises(InputError, match="--se"):
        read(text)
    assert read(text, column="t value").x.tolist() == [2, 3]
