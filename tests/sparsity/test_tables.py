"""The expected entries come from a separate program: a trapezoid rule in log t and in x."""

import pickle
from decimal import Decimal

import pytest
import sympy as sy

import shrinkproof as sp

HS, T75, GDP = "horseshoe", "tpbn(a=3/4, b=1/2)", "gdp(alpha=1, eta=1)"
IG = "inverse_gamma(alpha=1/2, beta=1/2)"
SPARSITIES = "1e-2,1e-16,1e-300"


def assert_digits(values, expected):
    for value, text in zip(values, expected.split(), strict=True):
        unit = Decimal(1).scaleb(Decimal(text).as_tuple().exponent)
        assert abs(Decimal(str(value)) - Decimal(text)) <= unit, (value, text)


def assert_limit(table, name, expected):
    cell, _ = table.rows[-1].limit_cells(name)
    assert float(cell) == pytest.approx(float(expected), abs=5e-5)


@pytest.mark.parametrize(
    ("prior", "tau", "name", "expected", "limit"),
    [
        (HS, "p", "mse_ratio", "0.74828 0.73163 0.88374", 1),
        (HS, "p*sqrt(l)", "mse_ratio", "0.66691 0.69761 0.87961", 1),
        (HS, "p^2", "mse_ratio", "1.39727 1.53451 1.82069", 2),
        (HS, "p^0.9", "mse_ratio", "0.6963 0.6854 1.037e25", "inf"),
        (T75, "p", "mse_ratio", "1.10518 1.14556 1.35205", 1.5),
        (T75, "p^(2/3)", "mse_ratio", "0.77557 0.74687 0.88570", 1),
        ("strawderman_berger", "p", "mse_ratio", "0.6973 0.7225 0.8831", 1),
        (GDP, "p", "mse_ratio", "0.6754 0.7181 0.8828", 1),
        (IG, "p", "mse_ratio", "0.7219 0.7271 0.8834", 1),
        ("horseshoe_plus", "p", "mse_ratio", "0.6291 0.6831 0.8799", 1),
        (HS, "p", "variance_ratio", "0.38742 0.11668 0.02486", 0),
        (HS, "p*sqrt(l)", "variance_ratio", "0.55737 0.42196 0.37117", 0.35917),
        (HS, "p*sqrt(l)", "null_variance_ratio", "0.3746 0.36859 0.36006", 0.35917),
        (HS, "p^0.9", "null_variance_ratio", "0.288 2.36 1.3e28", "inf"),
        (T75, "p", "variance_ratio", "0.25540 0.06510 0.01355", 0),
        (T75, "p", "null_variance_ratio", "0.029815 6.4504e-10 7.0253e-153", 0),
    ],
)
def test_estimation(prior, tau, name, expected, limit):
    table = sp.sparse(prior, tau, sparsity=SPARSITIES, table="estimation")
    assert_digits(table[name], expected)
    assert_limit(table, name, limit)


@pytest.mark.parametrize(
    ("prior", "tau", "C", "name", "expected", "limit"),
    [
        (HS, "p", 1, "cutoff", "3.9951 9.1357 37.3757", "inf"),
        (HS, "p", 1, "type1", "6.4662e-5 6.4963e-20 9.7147e-306", 0),
        (HS, "p", 1, "type2", "0.78881 0.70955 0.68519", 0.68269),
        (HS, "p", 1, "risk_ratio", "1.03080 1.01098 1.00132", 1),
        (HS, "p", 1, "oracle_cutoff", "3.5726 8.8913 37.2799", "inf"),
        (HS, "p", 1, "oracle_type1", "3.5341e-4 6.0420e-19 3.4796e-304", 0),
        (HS, "p", 1, "oracle_risk", "0.77145 0.70249 0.68430", 0.68269),
        (T75, "p", 1, "type1", "2.8221e-6 1.5632e-28 1.1087e-456", 0),
        (T75, "p", 1, "risk_ratio", "1.11160 1.13910 1.14175", 1.14156),
        (T75, "p", "1/4", "risk_ratio", "1.1710 1.1995 1.2011", 1.2005),
        (T75, "p", 4, "risk_ratio", "1.0131 1.0280 1.0323", 1.0327),
        (HS, "p^0.5", 1, "risk_ratio", "1.0336 2.2489e5 3.9558e145", "inf"),
        (HS, "p^0.9", 1, "risk_ratio", "1.0171 1.0197 1.6598e25", "inf"),
        (HS, "p^2", 1, "risk_ratio", "1.1527 1.2167 1.2331", 1.2344),
        (HS, "10*p", 1, "risk_ratio", "1.0336 1.0001 1.0003", 1),
        (HS, "p/l", 1, "risk_ratio", "1.0784 1.0391 1.0046", 1),
        (HS, "p*l^1.5", 1, "risk_ratio", "1.0324 1.2160 1.2596", 1.2631),
        (HS, "p*l^2", 1, "risk_ratio", "1.2176 2.6156 7.9637", "inf"),
        ("tpbn(a=1/4, b=1/2)", "p^2", 1, "risk_ratio", "1.0232 1.0065 1.0007", 1),
        ("tpbn(a=3/2, b=1/2)", "p^(1/3)", 1, "risk_ratio", "1.0884 1.0350 1.0043", 1),
        (GDP, "p", 1, "risk_ratio", "1.0115 1.0062 1.0010", 1),
        ("horseshoe_plus", "p", 1, "risk_ratio", "1.0003 1.0077 1.0046", 1),
    ],
)
def test_testing(prior, tau, C, name, expected, limit):
    table = sp.sparse(prior, tau, sparsity=SPARSITIES, C=C, table="testing")
    assert_digits(table[name], expected)
    assert_limit(table, name, limit)


@pytest.mark.parametrize(
    ("prior", "beta", "expected", "limit"),
    [
        (HS, 0.25, "1.1520 1.1342 1.1145 1.0986 1.0862 1.0098", 1),
        (HS, 0.75, "1.0541 1.0533 1.0411 1.0323 1.0266 1.0026", 1),
        (T75, 0.5, "1.1504 1.1652 1.1653 1.1622 1.1595 1.1435", 1.1416),
    ],
)
def test_empirical_bayes(prior, beta, expected, limit):
    table = sp.sparse(prior, n="1e2,1e4,1e8,1e12,1e16,1e300", beta=beta, table="empirical-bayes")
    assert_digits(table["eb_risk_ratio"], expected)
    assert_limit(table, "eb_risk_ratio", limit)


def test_the_worst_theta():
    assert_digits(sp.sparse(T75, sparsity=SPARSITIES)["worst_theta"], "4.010 9.734 43.622")


@pytest.mark.parametrize(
    ("prior", "tau", "marks"),
    [
        (HS, "3*p", ["derived", "seen", "recalled"]),
        (HS, "p*sqrt(l)", ["derived", "own", "recalled"]),
        (T75, "p", ["own", "recalled", "own"]),
        ("horseshoe_plus", "p", ["own", "own", "own"]),
    ],
)
def test_only_what_a_result_covers_carries_its_mark(prior, tau, marks):
    (row,) = sp.sparse(prior, tau, sparsity=0.01).rows
    assert [row.limits[name].mark for name in ("mse_ratio", "risk_ratio", "eb_risk_ratio")] == marks


@pytest.mark.parametrize("tau", ["1/10", "1/l", "exp(-sqrt(l))"])
def test_a_tau_that_falls_too_slowly_has_an_unbounded_risk(tau):
    (row,) = sp.sparse(HS, tau, sparsity="1e-50").rows
    for name in ("mse_ratio", "risk_ratio"):
        assert row.limits[name].value == sy.oo
        assert row.values[name] > 1e30


@pytest.mark.parametrize("tau", ["p^(1 + 1/sqrt(l))", "p*log(l)", "p*exp(-sqrt(l))"])
def test_a_slowly_varying_factor_keeps_the_limits(tau):
    (row,) = sp.sparse(HS, tau, sparsity="1e-50").rows
    assert [row.limits[name].value for name in ("mse_ratio", "risk_ratio")] == [1, 1]


def test_a_light_tail_is_ruled_by_the_weight_at_zero():
    table = sp.sparse("tpbn(a=3, b=1/2)", "p^(1/6)", sparsity="1e-100", table="estimation")
    assert table.rows[0].limits["mse_ratio"].value == sy.oo
    assert table["mse_ratio"][0] > 1e25


@pytest.mark.parametrize(
    ("prior", "tau"), [(HS, "p*(2 + sin(l))"), (HS, "1/p"), ("density(t^(-1/2)*(1+t)^(-1/4))", "p")]
)
def test_a_limit_out_of_reach_is_said_to_be_unknown(prior, tau):
    (record,) = sp.sparse(prior, tau, sparsity=0.01, table="testing").records()
    assert (record["risk_ratio_limit"], record["risk_ratio_provenance"]) == ("not known", None)


def test_one_prior_and_rule_typed_in_several_ways():
    def ratios(prior, tau=None, **size):
        (record,) = sp.sparse(prior, tau, **size).records()
        names = [name for name in record if "ratio" in name]
        return {name: str(record[name]) for name in names}

    expected = ratios(HS, "p*sqrt(l)", sparsity=0.01)
    assert ratios("horseshoe(tau=p*sqrt(l))", n=10_000, q=100) == expected
    assert ratios("half_cauchy", "q/n*sqrt(log(n/q))", n=10_000) == expected
    assert ratios("polynomial_tail(a=1/2, L=7*t/(1+t))", "p*sqrt(l)", q=100) == expected


def test_a_table_pickles():
    table = sp.sparse(HS, n=400, q=[8, 40])
    assert repr(pickle.loads(pickle.dumps(table))) == repr(table)
