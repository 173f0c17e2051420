"""A sweep's output file: resumed when it is ours, and left alone when it is not."""

import signal
import subprocess
import sys
import time

import pytest

SWEEP = ("table", "u_shaped(b=0.9)", "--vary", "a=-9,-0.5,1/3")
NAMES = ["t.csv", "t.tsv", "t.json", "t.md", "t.tex", "t.txt"]


@pytest.mark.parametrize("name", NAMES)
def test_a_file_cut_short_is_completed_and_its_rows_are_kept(cli, tmp_path, name):
    path = tmp_path / name
    assert cli(*SWEEP, "-p", "7..10", "--out", path).status == 0
    # The mark shows that a row came from the file and was not computed again.
    marked = path.read_text().replace("0.800000000000000", "0.812345678901234")
    assert marked != path.read_text()
    path.write_text(marked[: marked.rindex("0.812345678901234") + 700])
    result = cli(*SWEEP, "-p", "7..10", "--out", path)
    assert "resuming" in result.err
    assert "12 of 12" not in result.err
    assert path.read_text() == marked


@pytest.mark.parametrize("name", NAMES)
def test_a_sweep_can_be_extended(cli, tmp_path, name):
    cli(*SWEEP, "-p", 8, "--out", tmp_path / name)
    assert "3 of 9" in cli(*SWEEP, "-p", "7..9", "--out", tmp_path / name).err
    cli(*SWEEP, "-p", "7..9", "--out", tmp_path / f"fresh-{name}")
    assert (tmp_path / name).read_text() == (tmp_path / f"fresh-{name}").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_another_file_is_neither_mixed_in_nor_destroyed(cli, tmp_path, name):
    path = tmp_path / name
    cli(*SWEEP, "-p", "7,8", "--out", path)
    ours = path.read_text()
    others = [
        (ours, ("table", "u_shaped(b=0.8)", *SWEEP[2:], "-p", "7,8")),
        (ours, (*SWEEP, "-p", "7")),
        (ours, (*SWEEP, "-p", "7,8", "--certify")),
        (ours, ("table", "lemma-4.1")),
        (ours + "my own notes\n", (*SWEEP, "-p", "7,8")),
        ("my own notes", (*SWEEP, "-p", "7,8")),
    ]
    for content, request in others:
        path.write_text(content)
        result = cli(*request, "--out", path)
        assert (result.status, path.read_text()) == (2, content)
        assert "--overwrite" in result.err
    assert cli(*SWEEP, "-p", "7,8", "--out", path, "--overwrite").status == 0
    assert path.read_text() == ours


def test_a_failed_row_is_tried_again(cli, tmp_path):
    path = tmp_path / "t.csv"
    cli(*SWEEP, "-p", 7, "--out", path)
    whole = path.read_text()
    path.write_text(whole.replace(",ok,", ",failed,", 1))
    assert "2 of 3" in cli(*SWEEP, "-p", 7, "--out", path).err
    assert path.read_text() == whole


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_sweep_resumes(cli, tmp_path, stop):
    path, request = tmp_path / "t.csv", ["table", "half_cauchy", "-p", "7..600"]
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from shrinkproof.reports.cli import main; main()"
    )
    command = [sys.executable, "-c", program, *request, "--jobs", "1", "--out", path]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, stop))
        # The pipe closes only when the workers have gone too.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    partial = path.read_text()
    assert 1 < partial.count("\n") < 595
    assert cli(*request, "--out", path).status == 0
    assert path.read_text().startswith(partial)
    assert [line.split(",")[0] for line in path.read_text().splitlines()[1:]] == [
        str(p) for p in range(7, 601)
    ]
