"""No command writes over its input or its other output, or under a name that misleads."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

CERTIFICATE = Path(__file__).parents[1] / "certificates" / "format-1" / "baranchik.json"
SAMPLE = "sample half_cauchy --y 1 --draws 5"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.json").write_text(CERTIFICATE.read_text())
    Path("z.csv").write_text("gene,z\na,1\nb,-3\n")
    Path("report").mkdir()
    Path("report/check.md").write_text('[[claim]]\nstates = "1 < 2"\n')
    Path("hard.json").hardlink_to("c.json")
    links = {
        "soft.json": "c.json",
        "here": ".",
        "z.png": "z.csv",
        "ahead.txt": "new.png",
        "claims.toml": "report/check.md",
        "report/audit.md": "audit.json",
    }
    for name, target in links.items():
        Path(name).symlink_to(target)
    return lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("recheck c.json --out c.json", "being read"),
        ("recheck --out soft.json c.json", "being read"),
        ("recheck soft.json --out hard.json", "being read"),
        ("recheck c.json --out report/../here/c.json", "being read"),
        ("grade z.csv --prior horseshoe --out here/z.csv", "being read"),
        ("fit z.csv --out z.csv", "being read"),
        ("fit z.csv --plot z.png", "being read"),
        ("check claims.toml --out report", "being read"),
        ("check report/check.md --out here/report", "being read"),
        ("audit --only 4.8 --out report", "also the output"),
        ("certify half_cauchy -p 7 --save a --out a", "also the output"),
        ("certify half_cauchy -p 7 --out here/a.json --save A.json", "also the output"),
        (f"{SAMPLE} --save a --out ./a", "also the output"),
        ("fit z.csv --plot new.png --out ahead.txt", "also the output"),
        ("sparse horseshoe --plot new.png --out ahead.txt", "also the output"),
        ("fit z.csv --out o.xlsx", ".xlsx is not a format"),
        ("fit z.csv --out o.csv.gz --format csv", ".gz is not a format"),
        ("table half_cauchy -p 7 --out o.yaml", "or give --format"),
        (f"{SAMPLE} --save a.json", "is csv or tsv"),
        ("certify half_cauchy -p 7 --save a.json.gz", "is json"),
    ],
)
def test_it_is_refused_with_nothing_written(cli, folder, line, cause):
    before = folder()
    status, out, err = cli(*shlex.split(line))
    assert (status, out, err.count("\n"), folder()) == (2, "", 1, before)
    assert cause in err


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("fit z.csv --out o.tsv", "gene\tx\tmean\t"),
        ("fit z.csv --format csv --out o.dat", "gene,x,mean,"),
        ("fit z.csv --out tau-0.5", "gene  x"),
        (f"{SAMPLE} --save o.tsv", "kappa\tweight\tbeta_1\n"),
        ("value mean horseshoe --at x=1 --out o.TSV", "quantity\tprior\t"),
    ],
)
def test_a_file_is_what_its_name_says(cli, folder, line, start):
    assert cli(*line.split()).status == 0
    assert Path(line.split()[-1]).read_text().startswith(start)


def test_format_may_follow_out_and_a_stream_may_be_used_twice(cli, folder):
    assert cli("recheck", "c.json", "--out", "o.dat", "--format", "csv").status == 0
    assert cli(*SAMPLE.split(), "--save", "/dev/null", "--out", "/dev/null").status == 0


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_a_kill_during_a_write_leaves_nothing_behind(tmp_path, stop):
    program = f"""
import pathlib, signal
from shrinkproof.reports.output_files import replacing
signal.signal(signal.{stop}, signal.SIG_DFL)
with replacing(pathlib.Path("out.csv")) as scratch:
    scratch.write_text("half")
    signal.raise_signal(signal.{stop})
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (b"KeyboardInterrupt" in done.stderr, list(tmp_path.iterdir())) == (True, [])
