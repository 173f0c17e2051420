"""LaTeX in `check`, `compute` and claim files, and claims that are not confirmed."""

import math

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.theory.claims.files import parse_claims

LAPLACE = r"$\int_0^\infty e^{-xt}\,dt = \frac{1}{x}$"


def test_the_finding_shows_how_it_was_read(cli):
    outcome = cli("check", LAPLACE, "--given", "x > 0")
    assert outcome.status == 0
    assert f"read: {LAPLACE}  as  integral(exp(-x*t), t, 0, oo) == 1/x" in outcome.out


def test_hypotheses_and_definitions_may_be_latex(cli):
    options = ["--let", r"$f(\kappa) := \kappa(1-\kappa)$", "--given", r"$\kappa \in (0, 1/2)$"]
    assert cli("check", r"$f'(\kappa) > 0$", *options).status == 0
    assert cli("check", r"$f'(2\kappa) > 0$", *options).status == 1


def test_an_ambiguous_formula_is_bad_input(cli):
    outcome = cli("check", "$a/bc > 0$")
    assert outcome.status == 2
    assert "either (a/b)*c or a/(b*c), at position 3" in outcome.err


@pytest.mark.parametrize(
    ("latex", "states", "given", "integer", "tends"),
    [
        (r"x \le e^x, \quad x > 0", "x <= exp(x)", ("x > 0",), (), ""),
        (r"2^n > n \text{ for } n = 1, 2, \dots", "2^n > n", ("1 <= n",), ("n",), ""),
        (r"\forall x > 1: \log x > 0", "log(x) > 0", ("x > 1",), (), ""),
        (r"x^2 < x \quad (0 < x < 1)", "x^2 < x", ("0 < x < 1",), (), ""),
        (r"x^2 > 0 \text{ and } x > 0", "x^2 > 0 and x > 0", (), (), ""),
        (r"2x &> x, \quad x > 0 \\ &> -x", "2*x > x > -x", ("x > 0",), (), ""),
        (r"\sin x \sim x \text{ as } x \downarrow 0", "sin(x) ~ x", (), (), "x -> 0+"),
    ],
)
def test_side_conditions(latex, states, given, integer, tends):
    claim = claim_of(f"${latex}$")
    assert (claim.states, claim.given, claim.integer, claim.tends) == (
        states,
        given,
        integer,
        tends,
    )


def test_cases_have_no_value_where_no_row_applies():
    cases = r"$|x| = \begin{cases} x & x > 0 \\ -x & x < 0 \end{cases}$"
    assert sp.check(cases.replace("<", r"\le")).holds
    assert sp.check(cases, given="x != 0").holds
    assert sp.check(cases).verdict == "undecided"


def test_compute(cli):
    value = sp.compute(r"$\sum_{k=1}^\infty \frac{x}{k^2}$", at={"x": 6})
    assert float(value) == pytest.approx(math.pi**2, rel=1e-14)
    assert "as  sqrt(2)" in cli("compute", r"$\sqrt2$").err


@pytest.mark.parametrize("quoted", [r"'$\nu \beta$'", r'"$\nu \beta$"', r'"$\\nu \\beta$"'])
def test_a_claim_file_keeps_its_backslashes_in_any_quotes(quoted):
    (claim,) = parse_claims(f"[[claim]]\nstates = 'y > 0'\nlet = {{ y = {quoted} }}")
    assert claim.let == (("y", "nu*beta"),)


def test_steps_lists_and_corrections_in_a_file():
    chain, pair = parse_claims(r"""
        given = '$n \in \mathbb{N}$'
        [[claim]]
        let = { '$g(t)$' = '$t^2$' }
        steps = ['$g(n+1) = n^2 + 2n + 1$', '$\le 3n^2$']
        correction = '$g(n+1) \le 4n^2$'
        [[claim]]
        states = ['$n > 0 \text{ or } n < 0$', 'n != 1/2']
    """)
    assert chain.steps == ("g(n + 1) == n^2 + 2*n + 1", "<= 3*n^2")
    assert (chain.shared, chain.integer) == (("n >= 1",), ("n",))
    assert chain.correction.states == "g(n + 1) <= 4*n^2"
    assert pair.states == "(n > 0 or n < 0) and n != 1/2"


def unconfirmed(tmp_path, text):
    (path := tmp_path / "claims.toml").write_text(f"[[claim]]\nconfirmed = false\n{text}")
    return sp.check_file(path, jobs=1)[0]


@pytest.mark.parametrize(
    ("states", "conditions"),
    [
        ("x + 1/x + y^2 >= 2", ("x > 0",)),
        ("x^2 < x", ("0 < x < 1",)),
        ("abs(x) == -x", ("x < 0",)),
    ],
)
def test_the_simplest_signs_are_suggested(tmp_path, states, conditions):
    finding = unconfirmed(tmp_path, f"states = '{states}'")
    assert (finding.verdict, finding.holds_if) == ("undecided", conditions)
    assert f"holds if: {conditions[0]} (proved)" in repr(finding)


def test_a_false_claim_needs_a_look_until_it_is_confirmed(tmp_path, cli):
    finding = unconfirmed(tmp_path, "steps = ['(x + 1)^2 == x^2 + 2*x + 1', '== x^2 + 2*x']")
    assert "needs a look" in repr(finding)
    assert "refuted" not in [finding.verdict, *(step.verdict for step in finding.steps)]
    path = tmp_path / "claims.toml"
    assert cli("check", path).status == 3
    path.write_text(path.read_text().replace("false", "true"))
    assert cli("check", path).status == 1
