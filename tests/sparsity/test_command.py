import pytest

SMALL = ("sparse", "horseshoe", "--sparsity", "1e-2,1e-4")


def test_json_keeps_a_value_below_the_range_of_doubles(cli):
    outcome = cli("sparse", "tpbn(a=3/4, b=1/2)", "--sparsity", "1e-300", "--format", "json")
    (record,) = outcome.records
    assert (outcome.status, record["p"]) == (0, 1e-300)
    assert record["type1"].startswith("1.108")
    assert record["type1"].endswith("e-456")
    assert (record["risk_ratio_limit"], record["risk_ratio_provenance"]) == ("1.14156", "recalled")


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv"])
def test_each_format_shows_values_limits_and_marks(cli, format):
    out = cli(*SMALL, "--format", format).out
    assert all(text in out for text in ("0.748283", "1.02249", "limit", "provenance", "seen"))


def test_rows_with_different_limits_each_get_their_own(cli):
    out = cli("sparse", "horseshoe", "--n", "1e6", "--q", "10,1000", "--table", "testing").out
    bonferroni = out[out.index("Bonferroni") :]
    assert bonferroni.count("\nlimit") == 2


@pytest.mark.parametrize("table", [(), ("--table", "estimation"), ("--table", "empirical-bayes")])
def test_the_figure(cli, tmp_path, table):
    path = tmp_path / "risk.svg"
    assert cli(*SMALL, *table, "--plot", path).status == 0
    assert path.read_text().count('id="axes_') == (
        3 if "empirical-bayes" in table else 1 if table else 4
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("horseshoe", "--tau", "p*k"), "holds k"),
        (("horseshoe", "--tau", "log(p)"), "must be positive"),
        (("horseshoe", "--tau", "1/(p - 0.01)"), "no real number"),
        (("horseshoe", "--tau", "exp(-1/p)"), "must lie between"),
        (("horseshoe(tau=0.1)", "--tau", "p"), "given twice"),
        (("tpbn",), "needs a value for a, b"),
        (("neg(a=p)",), "only tau may depend"),
        (("horseshoe", "--sparsity", "1"), "between 0 and 1"),
        (("horseshoe", "--n", "10", "--q", "10"), "q must be below n"),
        (("horseshoe", "--n", "10.5"), "whole number"),
        (("horseshoe", "--n", "10,20", "--q", "1,2,3"), "one length"),
        (("horseshoe", "--n", "10", "--q", "1", "--beta", "1"), "two of"),
        (("horseshoe", "--c1", "1"), "c1 must be from 2"),
        (("horseshoe", "--table", "estimate"), "did you mean estimation"),
        (("horseshoe", "--plot", "risk.txt"), "end its name in"),
    ],
)
def test_bad_input_is_refused_in_one_line(cli, arguments, cause):
    outcome = cli("sparse", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err


def test_a_value_out_of_reach_spoils_only_its_cell(cli, tmp_path):
    request = ("sparse", "density(exp(-t/2))", *SMALL[2:], "--plot", tmp_path / "risk.svg")
    outcome = cli(*request, "--format", "json")
    near, far = outcome.records
    # The lasso takes 1/tau off a large x, so it halves x = 2/tau.
    assert (outcome.status, float(near["cutoff"]), far["cutoff"]) == (3, 200, None)
    assert far["oracle_risk"] == "0.739242"
    assert "faster than any power" in far["note"]
