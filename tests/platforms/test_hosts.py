"""The same results from a plain script, a pool's worker and a thread, with or without Unix."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

WORK = """
import shrinkproof as sp

def work():
    figure = sp.plot("map", "u_shaped", p=10, at={"a": "0,4", "b": "0.1,0.9"})
    return [
        sp.check("log(1 + x) <= x", given="x > -1").verdict,
        [finding.verdict for finding in sp.check_file("claims.toml", jobs=1)],
        [finding.verdict for finding in sp.audit("half-cauchy-priors", only="4.18", jobs=1)],
        [row["b_min_formula"] for row in sp.table("u_shaped(a=1/2)", {"p": [6, 7]}, jobs=1)],
        figure.axes[0].collections[0].get_array().tolist(),
    ]
"""
CLAIMS = """
[[claim]]
states = "x^2 >= x"
[[claim]]
states = "Gamma(x + 1) >= 0.88"
given = "x > 0"
prove = false
"""
EXPECTED = "['proved', ['refuted', 'supported'], ['refuted'], [18/19, 10/11], [[3, 4], [0, 4]]]\n"
IN_A_THREAD_OF_A_POOL = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

def in_a_thread():
    return repr(ThreadPoolExecutor().submit(work).result())

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(in_a_thread))
"""


@pytest.mark.parametrize(
    ("ending", "folder"),
    [("print(work())", "without_unix"), (IN_A_THREAD_OF_A_POOL, "")],
    ids=["no guard and no fork", "a thread of a pool's worker"],
)
def test_each_function_that_starts_workers(tmp_path, ending, folder):
    (tmp_path / "script.py").write_text(WORK + ending)
    (tmp_path / "claims.toml").write_text(CLAIMS)
    paths = [folder and str(Path(__file__).with_name(folder)), os.environ.get("PYTHONPATH")]
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
    )  # fmt: skip
    assert (done.stderr, done.stdout) == ("", EXPECTED)
