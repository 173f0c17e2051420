"""Where the reader could guess: conditions in the prose, old definitions, and brackets."""

import pytest

import shrinkproof as sp

D = r" \[ x^2 > x \] "


@pytest.fixture
def draft(tmp_path):
    def drafted(text):
        (tmp_path / "main.tex").write_text(text)
        return sp.draft(tmp_path / "main.tex")

    return drafted


@pytest.mark.parametrize(
    "text",
    [
        f"For $x>1$ or $x<0$,{D}",
        f"For $x>1$ and for $x<0$,{D}",
        f"If $x>1$ there is nothing to prove; otherwise{D}",
        f"Since the bound is trivial for $x>1$, it remains to show that{D}",
        f"We have{D}except when $x>1$.",
        f"Suppose that $x>1$ does not hold. Then{D}",
        f"We have{D}for $x>1$, and{D}otherwise.",
        f"Since $e^x>1$ for $x>0$, by symmetry for all real $x${D}",
        f"We have{D}if and only if $x>1$.",
        f"For $x>1$,{D}fails.",
        r"\[ x^2 > x \quad\text{unless}\quad x > 1 \]",
        r"\[ x^2 > x \quad\text{except for } x > 1 \]",
    ],
)
def test_a_condition_that_is_not_asserted_is_left_out(draft, text):
    assert draft(text).claims[-1].given == ()


@pytest.mark.parametrize(
    "text",
    [
        f"For every integer $x>1$,{D}",
        f"Let $x>1$. Then{D}",
        r"For $x>1$, \[ x^2 > x. \label{a} \] Nothing else is known.",
        f"We have{D}for all $x>1$.",
        f"For $x<0$ we have{D}while for $x>1$ we have{D}",
        rf"Suppose that \[ x>1. \] Then{D}",
    ],
)
def test_a_condition_in_a_known_form_is_taken(draft, text):
    assert draft(text).claims[-1].given == ("x > 1",)


@pytest.mark.parametrize(
    ("words", "let"),
    [
        ("Now take $g(t)=t^2$.", {"g(t)": "t^2"}),
        ("Let $g$ be any positive function.", {}),
        ("Now $g$ is any function.", {}),
        ("Others use $g(t)=2t$.", {}),
    ],
)
def test_a_new_meaning_ends_a_definition_and_those_written_in_it(draft, words, let):
    text = rf"Let \[ g(t)=t, \quad h(t)=2g(t). \] {words} Then \[ g(t) \le h(t). \]"
    assert dict(draft(text).claims[0].let) == let


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \bar\Phi(1-x) < 1 + x \]",
        r"\[ \zeta(1+x) > 1 + x \]",
        r"\begin{align} x^2 &> x && \text{if } x>0 \\ &> 1 && \text{if } x>1 \end{align}",
        r"\[ K_n(1+x) > 1 + x \]",
        r"\[ \log (1+a)(1+b) > a \]",
        r"Let \[ I_k(y) = y^k. \] Then \[ I_0(y) < I_1(y). \]",
    ],
)
def test_what_has_two_readings_is_skipped(draft, text):
    assert not draft(text).claims


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        (r"\lim_{x\to1-0} x = 1", "limit(x, x, 1, left) == 1"),
        (r"\lim_{x\to0+0} x = 0", "limit(x, x, 0, right) == 0"),
        (r"2x = 2\Big[ x + 1 \\ & - 1 \Big] \eqno(1)", "2*x == 2*(x + 1 - 1)"),
        (r"({\rm d}/{\rm d}w) w^2 = 2w", "diff(w^2, w) == 2*w"),
        (r"\begin{array}{rcl} 2x &=& x + x \end{array}", "2*x == x + x"),
    ],
)
def test_readings(draft, formula, plain):
    assert draft(rf"\[ {formula} \]").claims[0].text == plain


def test_a_proof_says_which_drafted_hypotheses_it_trusts(draft, tmp_path, cli):
    (path := tmp_path / "claims.toml").write_text(str(draft(f"For $x>1$,{D}")))
    assert "are the paper's: x > 1" in cli("check", path).out
    cli("check", path, "--out", tmp_path / "report")
    assert "if the drafted hypotheses are" in (tmp_path / "report/check.html").read_text()


def test_a_free_gamma_may_be_eulers_constant(cli):
    assert "-digamma(1)" in cli("check", r"$\int_0^\infty e^{-x}\log x\,dx = -\gamma$").out
