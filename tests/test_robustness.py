"""The command as a process, and the library among threads."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flint
import mpmath
import pytest

import shrinkproof as sp

COMMAND = str(Path(sys.executable).with_name("shrinkproof"))
DELTA = ("value", "delta", "half_cauchy", "-p", "10", "--at")


def capped(limits):
    return lambda: [resource.setrlimit(name, (most, most)) for name, most in limits.items()]


def test_help_imports_no_mathematics():
    log = subprocess.run(
        [sys.executable, "-X", "importtime", COMMAND, "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in log.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sympy", "numpy", "flint", "mpmath", "matplotlib", "polars"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("derive", f"u_shaped(h={'1+' * 3000}1)"), "5,000 characters"),
        (("derive", f"u_shaped(h={'(' * 500}1{')' * 500})"), "nested"),
        (("check", "9^9^9^9 > 1"), "exponent"),
        ((*DELTA, "w=1e999999999"), "digits"),
        ((*DELTA, "w=1", "--digits", "100000000"), "2,000"),
        ((*DELTA, "w=0:1:1e12"), "1,000,000"),
        (("certify", "half_cauchy", "-p", "1e100"), "10,000,000"),
        (("table", "u_shaped", "--vary", "p=3..9000", "--vary", "a=0:1:9000"), "100,000"),
        (("recheck", "/dev/zero"), "limit"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(arguments, cause):
    cap = capped({resource.RLIMIT_AS: 2**30, resource.RLIMIT_CPU: 5})
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [COMMAND, *arguments], capture_output=True, text=True, preexec_fn=cap, env=environment
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_an_oversized_data_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**31)
    assert "limit" in cli("fit", tmp_path / "huge.csv").err


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([COMMAND, *DELTA, "w=1"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "values.csv"
    path.write_text("earlier")
    done = subprocess.run(
        [COMMAND, *DELTA, "w=0..99", "--out", path],
        capture_output=True, text=True, preexec_fn=capped({resource.RLIMIT_FSIZE: 1000}),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )  # fmt: skip
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_ctrl_c_stops_the_workers_with_no_traceback(tmp_path):
    process = subprocess.Popen(
        [COMMAND, "audit", "--out", tmp_path / "report"],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
    )  # fmt: skip
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while process.poll() is None and children.exists() and not children.read_text():
        time.sleep(0.05)
    time.sleep(1)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate(timeout=60)  # This also waits for each worker to close the pipes.
    assert (process.returncode, "Traceback" in err, list(tmp_path.iterdir())) == (130, False, [])


def test_threads_get_the_same_digits_and_leave_the_precision_alone():
    def job(n):
        prior = sp.log_adjusted(a=0, b=0.9, c1=n + 1, c2=-2)
        method = ("ball", "mpmath")[n % 2]
        return str(sp.delta(prior, 10, n, digits=10 + 7 * n, method=method)), sp.certify(
            prior, 9
        ).verdict

    before = mpmath.mp.prec, flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(job, range(8)))
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    assert together == [job(n) for n in range(8)]
