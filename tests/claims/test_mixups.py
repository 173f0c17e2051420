"""A refutation says where a name may have been meant otherwise."""

import pytest

import shrinkproof as sp


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("mean(x) == x + diff(log(marginal(x^2/2)), x)", "let p = 1"),
        ("density(x) == exp(-x)/2", "density of kappa"),
        ("marginal(x) > 1", "takes w"),
    ],
)
def test_the_hint(statement, hint):
    assert hint in str(sp.check(statement, given="0 < x < 1", prior="lasso"))


def test_no_hint_about_the_users_own_function():
    found = sp.check("phi(x) > x", let={"phi(t)": "t"}, prior="lasso")
    assert found.verdict == "refuted"
    assert "hint" not in str(found)


def test_a_sum_up_to_a_negative_end():
    assert "no hypothesis keeps n" in str(sp.check("sum(k,k,1,n) == n*(n+1)/2"))
