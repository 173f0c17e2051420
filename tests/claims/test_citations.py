"""Claims that build on each other."""

import pytest
from proving import is_argued

import shrinkproof as sp
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.reports.render.findings import render_findings
from shrinkproof.reports.render.records import Format
from shrinkproof.theory.claims.files import parse_claims

MEAN = """
[[claim]]
id = "lemma"
function = "f"
given = ["0 <= x <= 1", "increasing(f(x), x)"]
states = "integral(x*f(x), x, 0, 1) >= integral(f(x), x, 0, 1)/2"
by = "correlation(x, f(x), 1)"
"""


def last(text):
    return parse_claims(text)[-1]


def with_mean(body, given="", function='"g"'):
    return last(f"""{MEAN}
        [[claim]]
        function = {function}
        given = ["0 <= x <= 1", {given}]
        states = "integral(x*({body}), x, 0, 1) >= integral({body}, x, 0, 1)/2"
        using = "lemma with f(x) = {body}"
    """)


def test_a_lemma_applies_to_any_function_that_meets_its_hypotheses():
    finding = decide(with_mean("exp(g(x))", '"increasing(g(x), x)"'))
    assert (finding.verdict, finding.rests_on) == ("proved", ("lemma",))
    assert decide(with_mean("exp(a*x^5)", '"a > 0"', "[]")).rests_on == ("lemma",)


@pytest.mark.parametrize(
    ("body", "given"),
    [("g(x)^2", '"increasing(g(x), x)"'), ("g(x)", ""), ("g(2*x)", '"increasing(g(x), x)"')],
)
def test_and_to_no_other(body, given):
    assert is_argued(with_mean(body, given)) == [False]


@pytest.mark.parametrize(
    ("lemma", "statement", "using"),
    [
        ('given = "x > 0"\nstates = "exp(x) > 1"', "exp(y) > 1", "lemma with x = y"),
        ('integer = "n"\nstates = "n^2 >= n"', "m^2 >= m", "lemma with n = m"),
        ('given = "x > 0"\nstates = "x + 1 > 1"', "1/y^2 + 1 > 1", "lemma with x = 1/y^2"),
        ('given = "x > 1"\nstates = "increasing(x*log(x), x)"', "x*log(x) >= 0", "lemma"),
    ],
)
def test_a_lemmas_hypotheses_must_be_met(lemma, statement, using):
    text = f'[[claim]]\nid = "lemma"\n{lemma}\n[[claim]]\nstates = "{statement}"\nusing = "{using}"'
    assert is_argued(last(text), glances=True) == [False]


@pytest.mark.parametrize(
    ("lemma", "statement", "using"),
    [
        ("increasing(c + f(x), c)", "f(0) <= f(1)", "lemma with c = 0"),
        ("f(y)^2 >= 0", "y >= 0", "lemma with f(x) = sqrt(x)"),
        ("f(x + y)^2 >= 0", "y + f(1/2)^2 >= -1", "lemma with f(x) = sqrt(x), x = 1"),
        ("0*log(1 + f(y)^2) == 0", "y + 1 > 0", "lemma with f(x) = sqrt(x)"),
        ("c^2 >= 0", "y >= 0", "lemma with c = limit(sqrt(y) + t, t, 0)"),
        ("f(y)^2 >= 0", "y >= 0", "lemma with f(x) = limit(sqrt(x) + t, t, 0)"),
        ("f(1) < oo", "integral(1/t, t, 0, 1) < oo", "lemma with f(x) = oo"),
        ("f(1) < oo", "integral(1/t, t, 0, 1) < oo", "lemma with f(x) = integral(1/t, t, 0, 1)"),
    ],
)
def test_a_lemma_gives_no_more_than_it_says(lemma, statement, using):
    text = f"""
        function = "f(x)"
        given = "0 <= x <= 1"
        [[claim]]
        id = "lemma"
        states = "{lemma}"
        [[claim]]
        states = "{statement}"
        using = "{using}"
    """
    assert is_argued(last(text)) == [False]


@pytest.mark.parametrize(
    ("statement", "inside"),
    [("limit(exp(-({0}))/t, t, oo) == 0", "t"), ("integral({0}, t, 0, 3) >= 0", "3 - t")],
)
def test_a_function_must_be_defined_wherever_a_bound_name_goes(statement, inside):
    def citing(square):
        text = f"""
            [[claim]]
            id = "lemma"
            function = "f(x)"
            given = "0 <= x <= 1"
            states = "{statement.format("f(t)^2")}"
            [[claim]]
            states = "{statement.format(square)}"
            using = "lemma with f(t) = sqrt({square})"
        """
        return last(text)

    assert is_argued(citing(inside)) == [True]
    assert is_argued(citing("1 - t")) == [False]


def test_a_function_may_be_given_a_term_that_has_a_value():
    body = "g(x) + integral(g(t), t, 0, 1)"
    assert is_argued(with_mean(body, '"increasing(g(x), x)"')) == [True]


def test_a_step_says_nothing_of_a_bound_name_beyond_the_priors_range():
    text = """
        [[claim]]
        function = "h"
        steps = ["b > 0"]
        states = "sup(b*H(1), b, -2, -1) <= 10^9"
    """
    assert is_argued(last(text)) == [True, False]


def test_a_finding_shows_the_hypotheses_of_its_file():
    finding = decide(last('given = "x > 0"\n[[claim]]\ngiven = "y > 0"\nstates = "x*y > 0"'))
    assert "  given: x > 0; y > 0\n" in render_findings([finding], Format.text)


@pytest.mark.parametrize(("given", "verdict"), [("f(t) > 0", "proved"), ("t > 0", "undecided")])
def test_a_quoted_result_applies_only_where_it_has_a_value(given, verdict):
    text = f"""
        [[claim]]
        id = "lemma"
        states = "log(x) <= x - 1"
        not_checkable = "quoted result"
        [[claim]]
        function = "f(t)"
        given = "{given}"
        states = "log(f(1) + 1000) <= f(1) + 999"
        using = "lemma with x = f(1) + 1000"
    """
    assert decide(last(text)).verdict == verdict


def test_minimax_gives_steins_condition_only_if_it_was_proved_from_it():
    text = """
        function = "h"
        given = ["minimax", "a > -p/2", "limit(H(t), t, 0, right) == 0"]
        [[claim]]
        id = "lemma"
        states = "minimax and 0*log(2 + sin(w)) == 0"
        [[claim]]
        given = "w > 0"
        states = "Delta(w) >= 0"
        using = "lemma"
    """
    assert is_argued(last(text)) == [False]


def test_nor_if_a_whole_number_ties_w_to_the_dimension():
    text = """
        function = "h"
        given = "minimax"
        integer = ["n", "w"]
        let = { n = "p*w*(w + 1)/2" }
        [[claim]]
        id = "lemma"
        states = "minimax"
        [[claim]]
        given = "w == 2"
        states = "Delta(w) >= 0"
        using = "lemma"
    """
    assert is_argued(last(text)) == [False]


def repeating(lemma):
    """Chebyshev's inequality without its hint, and the same again by citing it."""
    bare = MEAN.partition("by =")[0]
    return f'{bare}{lemma}\n{bare.replace("lemma", "again")}using = "lemma"\n'


def test_a_claim_is_proved_only_if_what_it_rests_on_is():
    finding = decide(last(repeating("")))
    assert (finding.verdict, finding.open) == ("undecided", ("lemma is not proved",))


def test_a_quoted_result_is_listed_and_must_not_be_false():
    text = repeating('not_checkable = "quoted result"')
    assert decide(last(text)).rests_on == ("lemma (quoted)",)
    assert decide(last(text.replace("increasing", "decreasing"))).verdict == "refuted"


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ('"b"', '"a"', "a circle: . uses . uses ."),
        ('"a"', "[]", "a circle: a uses a"),
        ('"c"', "[]", "no claim has the id 'c'"),
        ('"b with y = 1"', "[]", "b has no y"),
        ('"b with 3"', "[]", "expected a value such as"),
    ],
)
def test_bad_citations_are_refused(tmp_path, first, second, message):
    rows = (
        f'[[claim]]\nid = "{n}"\nstates = "x^2 >= 0"\nusing = {u}\n'
        for n, u in zip("ab", (first, second), strict=True)
    )
    (path := tmp_path / "claims.toml").write_text("".join(rows))
    with pytest.raises(sp.InputError, match=message):
        sp.check_file(path)


def test_delta_at_whole_w_does_not_give_steins_condition():
    """At b = 0.697, Delta is positive at each whole w, and negative at w = 10.5."""
    text = """
        function = "h"
        integer = "w"
        given = ["0 < kappa <= 1", "h(kappa) == 1", "p == 5", "a == 1/4", "0.6965 < b <= 1"]
        [[claim]]
        id = "whole"
        given = "w >= 1"
        states = "Delta(w) >= 0"
        not_checkable = "quoted result"
        [[claim]]
        states = "stein"
        using = "whole"
    """
    assert decide(last(text)).verdict != "proved"
