"""O, o, ~, --as, --uniform, sup and inf, as a user meets them."""

import json

import pytest
from proving import setting

import shrinkproof as sp
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.reports.cli import run


def decided(row):
    return decide(claim_of(**setting(row)), seconds=600)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (
            "(1 + 1/n)^n == exp(1)*(1 + O(1/n)) # n -> oo",
            "(1 + 1/n)^n == exp(1)*(1 + o(1/n)) # n -> oo",
        ),
        ("n^(1/n) == exp(O(log(n)/n)) # n -> inf", "n^(1/n) == exp(O(1/n)) # n -> inf"),
        ("n*log(n) == n^(1 + o(1)) # n -> oo", "n*log(n) == n^(1 + O(1/log(n))) # n -> oo"),
        ("1/(1 + x) == 1/(1 + O(x)) # x -> 0", "1/(1 + x) == 1/(1 + o(x)) # x -> 0"),
        ("1/(n + 9) >= 1/(n + O(1)) # n -> oo", "1/(2*n) >= 1/(n + O(1)) # n -> oo"),
        ("-n^2 <= n*(1 + o(1)) # n -> oo", "-n^2 >= n*(1 + o(1)) # n -> oo"),
        ("n + 1 == o(n^2) + O(1) # n -> oo", "n + 1 == o(n) + O(1) # n -> oo"),
        ("exp(1/x) == o(x) # x -> 0-", "exp(1/x) == o(x) # x -> 0"),
        ("a*x^2 == O(a*x) # x -> 0", "a*x^2 + x == O(a*x) # x -> 0"),
        ("(-1)^n*n == O(n) | n # n -> oo", "(-1)^n*n ~ n | n # n -> oo"),
        ("x*sin(x) == O(x) # x -> oo", "x*sin(x) == o(x) # x -> oo"),
        ("q/n == o(1); 1 <= q <= n # n -> oo", "q/n == o(1); 1 <= q <= n # n -> oo : q"),
        ("n > x # n -> oo", "n > x # n -> oo : x"),
        ("log(1 + x) == O(x); x > 0", "log(1 + x) == O(x); x > -1"),
        ("inf(x + c/x, x, 0, oo) == 2*sqrt(c); c > 0", "inf(x + c/x, x, 0, oo) >= 2*c; c > 0"),
    ],
)
def test_the_meaning_of_each_form(true, false):
    assert (decided(true).verdict, decided(false).verdict) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("true", "open_"),
    [
        ("sup(limit(-x^n, n, oo), x, 0, 1) == 0", "sup(limit(x^n, n, oo), x, 0, 1) == 0"),
        ("sup(limit(-x^n, n, oo), x, 0, 1) <= 0", "sup(limit(x^n, n, oo), x, 0, 1) <= 0"),
        ("sup(a^x, x, 0, 1) <= sign(a); 0 < a < 1", "sup(a^x, x, 0, 1) <= sign(a); a == 0"),
    ],
)
def test_a_jump_at_an_end_leaves_a_supremum_open_if_it_matters(true, open_):
    assert (decided(true).verdict, decided(open_).verdict) == ("proved", "undecided")


def test_an_order_that_holds_shows_its_leading_term():
    assert decided("tan(x) == x + O(x^3) # x -> 0+").proof == ("the remainder ~ x^3/3",)


def test_an_order_that_fails_shows_the_true_one():
    witness = decided("sum(1/sqrt(j), j, 1, n) == O(log(n)) | n # n -> oo").witness
    assert str(witness) == "the left side ~ 2*sqrt(n)"


def test_a_lack_of_uniformity_shows_its_path():
    witness = decided("x*exp(-n*x) == o(1/n); x > 0 # n -> oo : x").witness
    assert str(witness) == "Along x = 1/n, the left side ~ exp(-1)/n"


@pytest.mark.parametrize(
    "row",
    [
        "sin(pi*sqrt(n^2 + 1)) == o(1) | n # n -> oo",  # Whole n pass no other phase.
        "sin(x) > -1/2; sin(x) > 0 # x -> oo",
        "1/m == O(1); m > 0 | m",  # No path may leave the integers.
        "x*n == O(1); 0 < x < exp(-n) # n -> oo : x",
        "1/x == O(1); x > 0; x^2 > 1",  # The limit at 0 is out of range.
        "-x <= O(1); x > 0",
        "1/n^2 >= 1/(1 + O(n)) # n -> oo",  # The divisor may be negative.
        "1/n >= 1/log(3 + O(1)) # n -> oo",
        "n^2 == (1 + log(1 + O(1)))^2 # n -> oo",
    ],
)
def test_a_true_order_is_not_refuted_outside_its_range(row):
    assert decided(row).verdict != "refuted"


def test_undoing_an_exponential_drops_no_side():
    finding = decided("x == exp(O(log(abs(x)))) # x -> 0")
    assert finding.verdict == "undecided"
    assert "x > 0 on each side from which x may tend to 0" in finding.reason


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("n == O(1); 0 < n < 5 # n -> oo", "n < 5, which fails as n tends to oo"),
        ("log(x) == O(1) # x -> -oo", "x > 0, which fails as x tends to -oo"),
    ],
)
def test_a_limit_out_of_reach_names_the_condition_in_its_way(row, cause):
    assert cause in decided(row).reason


def test_a_bound_on_a_supremum_is_searched_like_any_other():
    finding = decided("sup(variance(x), x, 0, oo) <= 2 @ horseshoe(tau=1/100)")
    assert finding.verdict == "refuted"
    assert sp.posterior_variance("horseshoe(tau=1/100)", finding.witness.point["x"]) > 2


def test_the_james_stein_risk_needs_no_prior():
    assert decided("james_stein_risk(0) == 2; p >= 3").verdict == "proved"


def test_the_names_of_the_new_forms_are_still_variables():
    assert decided("O^2 + o^2 + sup^2 >= 2*o*O").verdict == "proved"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x == o(1)", "need a limit"),
        ("x ~ x + 1", "need a limit"),
        ("O(x) == x # x -> 0", "only on the right"),
        ("x != O(x) # x -> 0", "cannot follow"),
        ("x == sin(O(x)) # x -> 0", "may stand in sums and products"),
        ("-n == exp(log(1 + O(n))) # n -> oo", "that cancels"),
        ("-n == sqrt(1 + O(n))^2 # n -> oo", "that cancels"),
        ("-n == log(sqrt(O(1))^2 + 1) # n -> oo", "that cancels"),
        ("x == integral(O(t), t, 0, x) # x -> 0", "cannot stand inside"),
        ("x > 0; x == O(1)", "can only be claimed"),
        ("x == O(1) or x > 0 # x -> 0", "can only be claimed"),
        ("x == O(1) # x = 0", "a name and its limit"),
        ("x == O(1) # y -> 0", "does not depend on it"),
        ("x == O(1) # x -> x + 1", "cannot depend on"),
        ("x == O(1) # x -> 0 : x", "cannot be uniform too"),
        ("x == O(1) # : x", "uniform needs a limit"),
        ("weight(1) == O(tau) @ horseshoe(tau=1) # tau -> 0", "has a value"),
        ("sup(1/n, n, 1, oo) == 1 | n", "over all real values"),
    ],
)
def test_what_has_no_meaning_is_refused_with_its_cause(row, cause):
    with pytest.raises(sp.InputError, match=cause):
        decided(row)


def test_the_command_and_a_file_give_the_same_proof_as_json(tmp_path, capsys):
    statement, path = "exp(-n*x) == O(1/n)", tmp_path / "claims.toml"
    path.write_text(
        f'as = "n -> oo"\nuniform = "x"\n[[claim]]\ngiven = "x >= 1"\nstates = "{statement}"'
    )
    options = ["--given", "x >= 1", "--as", "n -> oo", "--uniform", "x"]
    rows = []
    for words in ([statement, *options], [str(path)]):
        assert run(["check", *words, "--proved", "--format", "json"]) == 0
        rows += json.loads(capsys.readouterr().out)
    assert rows[0]["as"] == rows[1]["as"] == "n -> oo, uniformly in x"
    assert rows[0]["proof"] == rows[1]["proof"]
    assert "at most n*exp(-n)" in rows[0]["proof"]


@pytest.mark.parametrize(
    ("claim", "as_", "critical"),
    [
        ("betainc(1, 1 - 3*b, x) == O(1 + (1 - x)^(1 - 3*b))", "x -> 1-", "1/3"),
        ("besselk(7*b - 2, x) == O(x^(-abs(7*b - 2)))", "x -> 0+", "2/7"),
        ("expint(11*b, x) == O(1 + x^(11*b - 1))", "x -> 0+", "1/11"),
    ],
)
def test_a_forgotten_logarithmic_case_is_found(claim, as_, critical):
    finding = sp.check(claim, given="b > 0", as_=as_)
    assert finding.verdict == "refuted"
    assert str(finding.witness.point["b"]) == critical
