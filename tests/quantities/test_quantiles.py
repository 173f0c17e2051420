"""Under the lasso the posterior is two truncated normals, so its quantiles have a closed form."""

import mpmath as mp
import pytest

import shrinkproof as sp


def lasso_quantile(x, q):
    left, right = mp.exp(x) * mp.ncdf(-x - 1), mp.exp(-x) * mp.ncdf(x - 1)
    if q * (left + right) > left:
        return -lasso_quantile(-x, 1 - q)
    return x + 1 + mp.sqrt(2) * mp.erfinv(2 * q * (left + right) / mp.exp(x) - 1)


@pytest.mark.parametrize(("x", "q"), [("3", "0.975"), ("-0.5", "1e-10"), ("0.01", "0.5")])
def test_a_quantile_is_enclosed(x, q):
    found = sp.posterior_quantile("lasso", x, q, digits=25)
    with mp.workdps(70):
        truth = lasso_quantile(mp.mpf(x), mp.mpf(q))
        assert abs(found - truth) <= found.error <= 1e-24 * abs(truth)
    assert found.proven


def test_the_median_at_zero_is_zero():
    assert sp.posterior_quantile("horseshoe", 0, 0.5, digits=20) == 0


@pytest.mark.parametrize("at", [["x=1"], ["x=1", "q=1"], ["x=1", "q=-0.1"]])
def test_a_quantile_needs_a_probability(cli, at):
    result = cli("value", "quantile", "horseshoe", *(word for a in at for word in ("--at", a)))
    assert (result.status, result.out) == (2, "")
    assert " q" in result.err


def test_quantiles_are_graded_at_their_own_levels(tmp_path):
    upper = float(lasso_quantile(mp.mpf(3), mp.mpf("0.9")))
    (path := tmp_path / "results.csv").write_text(f"x,q,quantile\n3,0.9,{upper}\n3,0.8,{upper}\n")
    assert [row.status for row in sp.grade(path, prior="lasso").rows] == ["pass", "fail"]
