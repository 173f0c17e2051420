"""What a table says, against closed forms and published boundaries."""

import os
import pickle
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest

import shrinkproof as sp
from shrinkproof.numerics.conditions.tables import cluster as dask
from shrinkproof.numerics.conditions.tables import row, sides
from shrinkproof.numerics.conditions.tables.boundary import Line
from shrinkproof.numerics.conditions.tables.margins import holds


def test_rows_come_in_order_with_the_closed_form(cli):
    result = cli("table", "u_shaped", "--vary", "p=7..30", "--vary", "a=-1,0.5", "--format", "json")
    points = [(p, a) for p in range(7, 31) for a in (-1, Fraction(1, 2))]
    assert [(r["p"], Fraction(r["a"])) for r in result.records] == points
    for record, (p, a) in zip(result.records, points, strict=True):
        least = Fraction(2 * (p + 2 * a + 2), 3 * p + 2 * a)
        assert Fraction(record["b_min_formula"]) == least
        assert float(record["b_min"]) == pytest.approx(least, abs=1e-15)
        assert (record["corollary"], record["proper"]) == ("3.1(1)", a > 0)


def test_text_says_once_what_all_rows_share(cli):
    header, *lines = cli("table", "u_shaped(a=1/2)", "-p", "7,10").out.splitlines()
    assert header.split() == ["p", "b_min", "b_min_formula", "corollary", "proper", "admissible"]
    assert "  theorem: if b_min <= b < 1" in lines
    assert "b_min_sharper" in cli("table", "u_shaped(a=-4, h=exp(-7*kappa))", "-p", 10).out


def test_admissibility_and_strawdermans_range():
    rows = sp.table("u_shaped(b=1)", {"a": ["-1.01", -1, 1, "1.01"]}, p=6, jobs=1)
    assert [r["admissible"] for r in rows] == [False, True, True, True]
    assert [r["large_b"] for r in rows] == [True, True, True, False]
    assert "Brown" in repr(rows)


def test_regions_and_corollaries():
    rows = sp.table("inverted_beta(a=0, b=0.95, c3=1, d=1)", {"c4": [-5, -2, 0]}, p=30)
    assert [(r["region"], r["corollary"], r["phi_monotone"]) for r in rows] == [
        ("non-increasing (4.16)", "3.1(1), 4.2(1)", "undecided"),
        ("neither (falls, then rises)", None, False),
        ("non-decreasing (4.17)", "3.1(2), 4.2(2)", False),
    ]
    assert "neither" in repr(pickle.loads(pickle.dumps(rows)))


def test_ready_made_tables():
    stars = sp.table("a-star", p=[6, 10])
    assert [str(r["a_star"]) for r in stars] == ["1.00000000000000", "0.865459931328118"]
    assert [r["theorem"] for r in stars] == [False, True]
    for record in sp.table("choice-4.12"):
        assert record["b_min_formula"] == (5 * record["p"] + 4) / (6 * record["p"])
        assert record["theorem"] is record["proper"] is True
    assert sum("boundary" in r["comparison"] for r in sp.table("lemma-4.1")) == 1
    assert [r["equation"] for r in sp.table("corollary-4.2") if "differs" in r["comparison"]] == [
        "(4.20)"
    ]


def test_sharp_boundaries_are_bracketed_by_proofs(cli, monkeypatch):
    monkeypatch.setattr(sides, "_MOST_BOXES", 1)  # The sides have tests of their own.
    arguments = ("u_shaped(a=1/2)", "-p", "4..6", "--sharp", "b", "--certify", "--format", "json")
    result = cli("table", *arguments)
    never, at_infinity, inside = result.records
    assert result.status == 0
    assert [r["verdict"] for r in result.records] == ["not-minimax", "minimax", "minimax"]
    assert (never["b_stein"], never["stein_holds"]) == (None, "nowhere scanned")
    assert (float(at_infinity["b_minimax"]), at_infinity["minimax_norm"]) == (1, "inf")
    assert inside["b_stein"] == "0.5589645162"
    assert float(inside["b_stein_low"]) < 0.558964516189 < float(inside["b_stein_high"])
    low, high = float(inside["b_minimax_low"]), float(inside["b_minimax_high"])
    assert high - low < 3e-10
    assert low == pytest.approx(0.388, abs=5e-4)


def test_a_boundary_in_a_matches_kummers_function():
    (record,) = sp.table("u_shaped(b=1/2)", p=10, sharp="a=-4,0,2.5")

    def delta(a, w):
        s = 5 + a
        M = [mpmath.beta(s + k, 0.5) * mpmath.hyp1f1(s + k, s + k + 0.5, -w) for k in range(3)]
        return 10 - 2 * w * M[2] / M[1] + w * M[1] / M[0]

    with mpmath.workdps(25):
        a, _ = mpmath.findroot([delta, lambda a, w: mpmath.diff(delta, (a, w), (0, 1))], (2.2, 16))
    assert str(record["a_stein"]) == mpmath.nstr(a, 10)
    assert (str(record["a_theorem"]), record["stein_holds"]) == ("-3.000000000", "below")


def test_a_dip_far_beyond_the_bulk_is_seen():
    assert holds("u_shaped(a=0, b=0.9, h=((1 + 1e12*kappa)/(1 + 1e13*kappa))^-20)", 10)[2:] == (
        False,
        False,
    )


def test_several_crossings_are_all_reported():
    (record,) = sp.table("u_shaped(a=1/2, b=0.1 + c^2)", p=7, sharp="c=-1,-0.2,0.3,1")
    root = (0.382173376344 - 0.1) ** 0.5
    assert [float(c) for c in record["c_stein"].split(";")] == pytest.approx(
        [-root, root], abs=1e-10
    )
    assert record["stein_holds"] == record["minimax_holds"] == "outside"


def test_a_verdict_says_which_point_it_is_for():
    (record,) = sp.table("u_shaped(a=1/2, b=0.1)", p=7, sharp="b=0.9,1", certify=True)
    assert (record["verdict_at"], record["verdict"]) == ("b = 0.1", "not-minimax")


def test_every_row_gets_a_verdict():
    rows = sp.table("half_cauchy", "p=5..7", certify=True)
    assert [r["verdict"] for r in rows] == ["not-minimax", "minimax", "minimax"]
    assert [r["route"] for r in rows[1:]] == ["exact-risk", "stein"]


@pytest.mark.parametrize(
    ("prior", "p", "expected"),
    [
        ("half_cauchy", 5, (False, False, False, False)),
        ("half_cauchy", 7, (False, False, True, True)),
        ("horseshoe(tau=1/2)", 7, (False, False, False, True)),
        ("horseshoe(tau=1e-6)", 10, (False, False, False, False)),
        ("strawderman_berger", 5, (False, False, True, True)),
        ("u_shaped(a=0.5001, b=1)", 5, (False, False, False, False)),
        ("u_shaped(a=0, b=0.9)", 10, (True, True, True, True)),
    ],
)
def test_the_quick_answer_for_maps(prior, p, expected):
    assert holds(prior, p) == expected


def test_a_row_outside_the_model_spoils_only_itself(cli):
    result = cli("table", "u_shaped(b=0.9)", "-p", 10, "--vary", "a=0,-6,-1", "--format", "json")
    assert [r["status"] for r in result.records] == ["ok", "invalid", "ok"]
    assert "marginal" in result.records[1]["note"]
    assert result.status == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the fault is planted by forking")
def test_a_worker_that_dies_loses_one_row(cli, monkeypatch):
    real = row.derive
    monkeypatch.setattr(row, "derive", lambda prior, p: os._exit(1) if p == 20 else real(prior, p))
    result = cli("table", "half_cauchy", "-p", "7..60", "--format", "json")
    assert [r["p"] for r in result.records if r["status"] != "ok"] == [20]
    assert (len(result.records), result.status) == (54, 3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the fault is planted by forking")
def test_a_search_that_runs_out_of_time_keeps_the_closed_form(monkeypatch):
    monkeypatch.setattr(Line, "boundaries", lambda *_: sum(range(10**15)))
    (record,) = sp.table("u_shaped(a=1/2)", p=7, sharp="b", seconds=1)
    assert (record["status"], record["note"]) == ("failed", "the time limit was reached")
    assert (str(record["b_min_formula"]), record["b_stein"]) == ("10/11", None)


def test_any_executor_gives_the_same_rows():
    with ThreadPoolExecutor(2) as threads:
        assert sp.table("a-star", executor=threads) == sp.table("a-star", jobs=1)


def local_cluster():
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its health page: any free port.
    )


def test_a_dask_cluster_gives_the_same_rows(cli):
    arguments = ("table", "half_cauchy", "-p", "5..8", "--certify", "--format", "json")
    expected = cli(*arguments)
    with local_cluster() as cluster:
        found = cli(*arguments, "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count == 4
        malformed = cli(*arguments, "--scheduler", cluster.scheduler_address.replace("tcp", "pct"))
    assert (found.status, found.records) == (0, expected.records)
    assert malformed.status == 2
    assert "tcp://HOST:8786" in malformed.err


def test_a_cluster_lost_midway_keeps_the_finished_rows(cli, tmp_path):
    path = tmp_path / "t.csv"
    request = ["table", "half_cauchy", "-p", "7..1000", "--out", path]
    program = [sys.executable, "-c", "from shrinkproof.reports.cli import main; main()"]
    with local_cluster() as cluster:
        command = [*program, *request, "--scheduler", cluster.scheduler_address]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while not path.exists() and process.poll() is None:
            time.sleep(0.005)
    try:
        message = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert (process.returncode, message.count("\n")) == (3, 1), message
    assert "was lost" in message
    partial = path.read_text()
    assert cli(*request).status == 0
    assert path.read_text().startswith(partial)
    assert partial.count("\n") < path.read_text().count(",ok,") == 994


def test_a_task_does_not_wait_forever_for_lost_workers(monkeypatch):
    with local_cluster() as local, dask.cluster(local.scheduler_address) as executor:
        monkeypatch.setattr(dask, "_WORKER_SECONDS", 0.2)
        local.scale(0)
        while local.scheduler.workers:
            time.sleep(0.005)
        with pytest.raises(sp.PrecisionError, match="was lost"):
            executor.submit(abs, -1).result(timeout=30)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(cli, tmp_path):
    requests = [
        ("table", "a-star", "-p", "5..8"),
        ("table", "choice-4.12", "-p", "4,5", "--certify"),
        ("table", "lemma-4.1"),
        ("table", "corollary-4.2"),
        ("table", "u_shaped(a=0, h=exp(c_1*kappa^2)*1e-9)", "-p", 9, "--vary", "c_1=-1e-9,1/3,pi"),
        ("derive", "inverted_beta"),
        ("derive", "u_shaped(h=2+sin(6*kappa))"),
        ("derive", "tpbn"),
    ]
    body = "\n".join(cli(*request, "--format", "latex").out for request in requests)
    assert body.count(r"\toprule") == len(requests)
    preamble = r"\documentclass{article}\usepackage{amsmath,booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("half_cauchy", "p is missing"),
        ("half_cauchy --vary p=9..7", "the smaller first"),
        ("half_cauchy --vary p=7,2.5", "whole number"),
        ("half_cauchy -p 7 --vary p=8", "twice"),
        ("half_cauchy -p 7 --sharp b", "no parameter 'b'"),
        ("u_shaped -p 7 --vary aa=1", "did you mean a"),
        ("u_shaped -p 7 --vary a=0 --vary h=1", "no parameter 'h'"),
        ("u_shaped -p 7", "needs a value for a"),
        ("u_shaped(a=0) -p 7 --certify", "needs a value for b"),
        ("u_shaped(a=0) -p 7 --vary b=-1,0", "b must be positive"),
        ("u_shaped(a=0) -p 7 --vary b=1 --sharp b", "both varied"),
        ("u_shaped(a=0) -p 7 --sharp b=1", "two or more"),
        ("u_shaped(a=0,b=1) -p 7 --sharp p", "whole number"),
        ("u_shaped(a=note) -p 7 --vary note=0", "name of a column"),
        ("u_shaped(a=-9) -p 7,8", "no row has an estimator"),
        ("u_shaped -p 1..1000 --vary a=0:1:1000", "100,000 rows"),
        ("half_cauchy -p 7 --out missing/folder/t.csv", "cannot write"),
        ("half_cauchy -p 7 --seconds 0", "positive"),
        ("lemma-4.1 -p 7", "table of formulas"),
    ],
)
def test_bad_requests_get_one_line(cli, line, cause):
    result = cli("table", *line.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
