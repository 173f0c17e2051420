"""Where the reader could guess: conditions in the prose, old definitions, and brackets."""

import re

import pytest

import shrinkproof as sp

D = r" \[ x^2 > x \] "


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
        rf"\begin{{lemma}}[Squares] For any real $x>1$,{D}\end{{lemma}}",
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
        r"\[ \tilde\Phi(1-x) < 1 + x \]",
        r"\[ \zeta(1+x) > 1 + x \]",
        r"\begin{align} x^2 &> x && \text{if } x>0 \\ &> 1 && \text{if } x>1 \end{align}",
        r"\[ K_n(1+x) > 1 + x \]",
        r"\[ \log (1+a)(1+b) > a \]",
        r"Let \[ I_k(y) = y^k c_k. \] Then \[ I_0(y) < I_1(y). \]",
    ],
)
def test_what_has_two_readings_is_skipped(draft, text):
    assert not draft(text).claims


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        (r"\lim_{x\to1-0} x = 1", "limit(x, x, 1, left) == 1"),
        (r"[x]_1^0 + 1 = 0", "limit(x, x, 0, right) - limit(x, x, 1, left) + 1 == 0"),
        (r"\exp{-x^2} \le \textcolor{red}{x^2} + 1", "exp(-x^2) <= x^2 + 1"),
        (r"\frac{d}{dx}[x^n] = [x^n]^2", "diff(x^n, x) == (x^n)^2"),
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


def test_a_free_gamma_may_be_eulers_constant(cli, draft, tmp_path):
    found = draft(r"\[ \int_0^\infty e^{-x}\log x\,dx = -\gamma \]")
    (tmp_path / "main.toml").write_text(str(found))
    assert "-digamma(1)" in cli("check", tmp_path / "main.toml").out


@pytest.mark.parametrize("space", ["~~~~", r"\;\;", r"\ \ \ ", r"\,\,\,"])
@pytest.mark.parametrize(("bound", "plain"), [("x>1", "x > 1"), ("-1<x<0", "-1 < x < 0")])
def test_a_wide_space_sets_off_a_condition(draft, space, bound, plain):
    (claim,) = draft(rf"\[ x^2 > x {space} {bound} \]").claims
    assert (claim.text, claim.given) == ("x^2 > x", (plain,))


@pytest.mark.parametrize(
    "formula",
    [
        r"x^2 \ge x \; x \ge 0",
        r"x + 1 = y ~~~ x^2 = 4",
        r"x>0 \land y>0 \Rightarrow x>y",
        r"x>1 \vee x<-1 \Rightarrow x=7",
        r"1 = \begin{cases} 1 & x>0 \wedge y>0 \\ 0 & \text{otherwise} \end{cases}",
        r"\prod_{k=1}^3 (k+1) \Big/ \prod_{k=1}^3 k < 1",
        r"\prod_{j=1}^3 j \times \sum_{k=1}^2 k = 18",
        r"\frac{d}{dx} x^2 \cdot \frac{d}{dx} x^3 = 12x^3",
        r"\log{1+x} = x",
        r"\frac{d}{dx} x^2 \cdot e^x = 2x e^x",
        r"\exp(x/2)^2 \ge 1",
        r"\Phi^c(x) = 1 - \Phi(x)",
        r"[x] + [y] = [x + y]",
        r"[n/2] = n/2",
        r"[\sqrt{n}]^2 = n",
        r"\beta^0_j = 1",
        r"1.5e-3 > 1",
        r"1.2\mathrm{e}{-3} > 0.01",
        r"\frac{1}{e(1-e)} \ge 4",
        r"(y-1)'(y-1) = (y-1)^2",
        r"\underbrace{x+y}_{A}\cdot z = x + yz",
        r"2\underbrace{x+y}_{A} = 2x + y",
    ],
)
def test_an_unclear_reach_is_refused(formula):
    with pytest.raises(sp.InputError, match="ambiguous"):
        sp.check(f"${formula}$")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"\begin{align} (x-1)^2 &= x^2+1- \\ &- 2x \end{align}", "(x - 1)^2 == x^2 + 1 - 2*x"),
        (r"\[ 0 < \int_0^1 \;\; x \;\; dx < 1 \]", "0 < integral(x, x, 0, 1) < 1"),
        (r"\[ x < \underbrace{x+1}_{A} + 1 \]", "x < x + 1 + 1"),
        (r"\[ 1 > \int_0^1 x \quad dx \]", "1 > integral(x, x, 0, 1)"),
        (r"\[ (1+1/n)^n < e \]", "(1 + 1/n)^n < exp(1)"),
        (r"\def\q{3}\begingroup\def\q{2}\endgroup \[ \q x = x+x \]", "3*x == x + x"),
        (r"\def\q{3}{\def\q{2}} \[ \q x = x+x \]", "3*x == x + x"),
        (r"Let $e = y-x$. Then \[ e^{-x} \ge 1 - x. \]", "exp(-x) >= 1 - x"),
        (r"Let $\pi$ be a prior, $\pi(t)$. Then \[ x^2 + \pi > x. \]", "x^2 + pi > x"),
    ],
)
def test_readings_in_a_paper(draft, text, plain):
    (claim,) = draft(text).claims
    assert claim.text == plain


@pytest.mark.parametrize(
    "text",
    [
        r"For $\pi\in(0,1)$, \[ \pi^2 \ge \pi. \]",
        r"For $0<\pi<1$, \[ \pi^2 \ge \pi. \]",
        r"Let $\pi$ denote the share of signals. Then \[ \pi^2 \ge \pi. \]",
        r"Let $e = y-x$ be the residual. Then \[ e^2 \ge 1. \]",
        r"Let $\Phi(x)=x^2$. Then \[ \Phi(x) \le 1. \]",
        r"Define \[ \Phi(x)=x^2. \] Then \[ \Phi(x) \le 1. \]",
        r"Let $\Phi$ be any function. Then \[ \Phi(x) \le 1. \]",
        r"Let $B(n,p)$ be the bias. For $n>0$, $p>0$, \[ B(n,p) = B(p,n) \]",
        r"\[ p(x) = e^{-x}. \] Also \[ p(y) = 2e^{-2y}. \] Then \[ \int_0^\infty p(y)y dy = 1 \]",
        r"Brackets denote the integer part. Then \[ [x+1] + [y+1] = [x+y+2] \]",
        r"The mixing proportion $\pi$ satisfies \[ \pi^2 > \pi \]",
        r"Let $K$ be a kernel function. \[ K(x-y) + K(y-x) = 0 \]",
        r"Let $y=y(x)$. Then \[ \frac{d}{dx}(xy) = y \]",
        r"Let $y$ be a function of $x$. Then \[ \frac{d}{dx}(xy) = y \]",
        r"Here $\log$ is the logarithm to base $2$. Then \[ \log 2 < 1 \]",
        r"Let $B(a,b)=a+b$. Then \[ B(1,1)=1. \]",
        r"\[ f(x) = x^2 \quad (x>0), \qquad f(x)=0 \quad (x\le0). \] Then \[ f(-1) + 1 = 2. \]",
    ],
)
def test_what_is_false_in_the_papers_own_meaning_is_not_proved(draft, text, tmp_path, cli):
    (path := tmp_path / "claims.toml").write_text(str(draft(text)))
    assert not re.search("^proved|: proved", cli("check", path).out, re.MULTILINE)


@pytest.mark.parametrize(
    "text", [r"As $x\to0$, we have \[ e^x = 1 + O(x). \]", r"\[ e^x = 1 + O(x) \] as $x\to0$."]
)
def test_a_limit_in_the_prose_is_taken(draft, text):
    assert draft(text).claims[0].tends == "x -> 0"


def test_the_gamma_function_by_its_name_stays_the_usual_one(draft):
    text = r"Define the gamma function \[ \Gamma(a) = E[X^a]. \] Then \[ \Gamma(3) = 2. \]"
    (claim,) = draft(text).claims
    assert (claim.text, claim.functions, claim.let) == ("Gamma(3) == 2", (), ())
