"""Claims about every function. A row is "statement; hypotheses | functions | hints"."""

from pathlib import Path

import pytest
from proving import is_argued

import shrinkproof as sp
from shrinkproof.numerics.claims.cases import general_case
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.specimens import specimens
from shrinkproof.theory.claims.grammar import symbol

UNIT = "0 <= x <= 1"
# Each true row is followed by a false one, just outside what its rule needs.
ROWS = Path(__file__).with_name("functions.txt").read_text()
PAIRS = [pair.splitlines() for pair in ROWS.split("\n\n")]


def over(f, lo=0, hi=1):
    return f"integral({f}, x, {lo}, {hi})"


def claim(row):
    said, functions, *hints = row.split(" | ")
    statement, *given = said.split("; ")
    return claim_of(statement, given, function=functions.split(), by=hints)


@pytest.mark.parametrize("index", range(len(PAIRS)))
def test_a_rule_proves_what_it_covers_and_no_more(index):
    true, false = map(claim, PAIRS[index])
    assert is_argued(true, glances=True) == [True]
    assert is_argued(false) == [False]


@pytest.mark.parametrize("index", [5, 13, 15])
def test_a_witness_names_functions_that_meet_the_hypotheses(index):
    true, false = (decide(claim(row)) for row in PAIRS[index])
    assert (true.verdict, false.verdict) == ("proved", "refuted")
    assert true.points > 0
    named = {head: str(body) for head, body in false.witness.point.items() if "(" in head}
    assert sp.check(false.claim.states, UNIT if index > 5 else (), let=named).verdict == "refuted"


def test_a_function_is_fitted_to_equations():
    given = [UNIT, "f(0) == 0", "f(1) == 0"]
    poincare = f"{over('f(x)^2')} <= {over('diff(f(x), x)^2')}/10.5"
    assert sp.check(poincare, given, function="f").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "given", "let"),
    [
        (f"diff({over('f(x)', 0, 'b')}, b) == f(b)", ["0 <= x <= 2*b", "b > 0"], {}),
        ("sum(f(j), j, 1, 2) >= 2*j", ["f(x) >= j"], {}),
        ("F(-5) >= c", ["f(x) >= c"], {"F(c)": "f(0)"}),
    ],
)
def test_a_function_stays_as_it_is_while_a_name_varies(statement, given, let):
    assert sp.check(statement, given, function="f(x)", let=let).verdict == "proved"


def test_a_function_stays_as_it_is_under_a_constant_for_all_names():
    general = general_case(claim("f(0) == O(1); f(x) >= c | f(x)"))
    assert not next(specimens(general)).shown["f(x)"].has(symbol("c"))


@pytest.mark.parametrize(("functions", "let"), [("f(x)", {"exp(u)": "-1/2"}), ("f(x), exp(x)", {})])
def test_no_specimen_calls_a_function_that_the_claim_redefines(functions, let):
    general = general_case(claim_of("f(y) <= 1", "0 <= f(x) <= 1", function=functions, let=let))
    assert "exp" not in str([*next(specimens(general)).shown.values()])


def test_a_claim_for_every_function_is_never_supported():
    given = [UNIT, "f(0) == 0"]
    finding = sp.check(f"{over('f(x)^2')} <= {over('diff(f(x), x)^2')}", given, function="f")
    assert finding.verdict == "undecided"
    assert finding.reason.startswith("no proof was found; it held for")


def test_hypotheses_that_no_function_meets_prove_nothing():
    finding = sp.check("f(0) > 1", ["f(x) > 2", "f(x) < 0"], function="f(x)")
    assert finding.verdict == "undecided"
    assert finding.reason == "no function was found that meets the hypotheses"


def test_a_failed_hint_says_what_is_open():
    statement = f"{over('f(x)^2')}*{over('g(x)^2')} >= {over('f(x)*g(x)')}^2"
    finding = sp.check(statement, UNIT, function="f, g", by="correlation(f(x), g(x), 1)")
    assert finding.open == ("correlation(f(x), g(x), 1) needs that f(x) is monotone in x",)


def test_a_hint_serves_a_claim_without_unknown_functions():
    g = "exp(-x^4)/(1 + a*x^2)"
    statement = f"{over(f'x*{g}')}^2 <= {over(f'x^2*{g}')}*{over(g)}"
    assert sp.check(statement, "a > 0", by=f"cauchy_schwarz(x, 1, {g})").verdict == "proved"


def test_the_reading_of_the_hypotheses_is_shown():
    finding = sp.check(f"{over('f(x)')} >= 0", [UNIT, "f(x) >= 0"], function="f")
    assert finding.assumed == ("f is continuous for 0 <= x <= 1", "f(x) >= 0 for 0 <= x <= 1")


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("f(1) >= 0", {"given": "f(c) >= 0"}, "may be for every c, or for one"),
        ("f(1) >= 0", {"given": "increasing(t*f(x), t)", "function": "f(x)"}, "one variable"),
        ("f >= 0", {}, "f is a function, so it needs an argument"),
        ("f(1, 2) >= 0", {}, "1 argument"),
        ("f(x) >= 0", {"let": {"f(x)": "x"}}, "let cannot define it"),
        (f"{over('f(x)')} >= 0", {"given": ["f(x) > 0", "x != 2"]}, "one lower and one upper"),
        ("f(x) >= 0", {"by": "part(f(x))"}, "unknown hint"),
        ("f(x) >= 0", {"by": "correlation(f(x), x)"}, "3 or 6 arguments"),
        ("f(x) >= 0", {"function": "f + 1"}, "a function is a name"),
        ("h(1/2) >= 0", {"function": "h", "prior": "horseshoe"}, "the prior has its own h"),
    ],
)
def test_bad_input_is_refused(statement, options, message):
    with pytest.raises(sp.InputError, match=message):
        sp.check(statement, **{"function": "f", **options})


@pytest.mark.parametrize(("end", "goal"), [("sqrt(c)", "c >= 0"), ("log(c)", "c > 0")])
def test_a_hint_does_not_assume_that_its_own_range_is_real(end, goal):
    row = f"{goal} or {over('f(x)')} > 1; {UNIT} | f(x) | parts(exp(-t^2), t, {end}, oo)"
    assert is_argued(claim(row)) == [False]


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("f(x) >= 0", ["x >= 0", "f(0) == 0", "diff(f(x), x) >= 0"]),
        ("f(x) >= exp(x)", ["x >= 0", "f(0) == 1", "diff(f(x), x) >= f(x)"]),
        ("diff(f(x), x) == 2*x", ["0 < x < 1", "f(x) == x^2"]),
        ("f(x) >= 0", ["x >= 0", "diff(f(x), x) <= 0", "limit(f(t), t, oo) == 0"]),
        ("f(x) == x", ["f(x + y) == f(x) + f(y)", "f(1) == 1"]),
    ],
)
def test_a_hypothesis_is_not_silently_taken_at_one_point(statement, given):
    with pytest.raises(sp.InputError, match="may be for every x, or for one"):
        sp.check(statement, given, function="f")


@pytest.mark.parametrize("statement", ["f(x) == O(1)", "x*f(x) == o(1)"])
def test_the_bounds_of_a_moving_argument_are_the_range(statement):
    # 1/x is a counterexample.
    finding = sp.check(statement, "x > 0", function="f", as_="x -> 0")
    assert finding.assumed == ("f is continuous for 0 < x",)
    assert not finding.holds
