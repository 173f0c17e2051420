"""Sequences, derivatives and limits: true drafts, their near misses, and what must be refused."""

from dataclasses import replace

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.decide import decide

WALLIS = r"Let \[ I_n = \int_0^1 x^n\,dx. \] Then "
SCORE = r"Let \[ \ell(\mu, \sigma) = -\log\sigma - \frac{(x-\mu)^2}{2\sigma^2}. \] Then "
PSI = r"With the digamma function, "


@pytest.mark.parametrize(
    ("before", "display", "right", "wrong"),
    [
        (WALLIS, r"I_{n+1} = \frac{n+1}{n+2} I_n, \quad n > 0", "{n+2}", "{n+3}"),
        (WALLIS, r"I_{2n} < I_n, \quad n > 0", "<", ">"),
        (WALLIS, r"I_3 = 1/4", "4", "3"),
        (WALLIS, r"\sum_{k=1}^3 I_k = 13/12", "13", "11"),
        (r"Let \[ f_k(y) = y^k. \]", r"f_{k+1}(2) = 2 f_k(2)", "= 2", "= 3"),
        (r"Let \[ b = n^2, \quad a_n = b + 1. \]", r"a_{1+n} - a_n = 2n + 1", "2n + 1", "0"),
        ("", r"\frac{d}{dx} x^3 \Big|_{x=2} = 12", "12", "8"),
        ("", r"\left. \frac{d^2}{dt^2} e^{at} \right|_{t=0} = a^2", "a^2", "a"),
        ("", r"\frac{\partial^2}{\partial x \partial y} x^2 y^3 = 6xy^2", "6", "3"),
        ("", r"\frac{\partial}{\partial\sigma^2} \sigma^4 = 2\sigma^2, ~~~ \sigma>0", "= 2", "= 4"),
        (SCORE, r"\frac{\partial\ell}{\partial\mu} = (x-\mu)/\sigma^2, ~~~ \sigma>0", "-", "+"),
        (r"Let \[ D(p \| q) = p\log(p/q). \]", r"D(2 \| 1) = \log 4", r"2 \| 1", r"1 \| 2"),
        (r"Let \[ f(x) = e^{2x}. \]", r"f' = 2f", "2f", "3f"),
        (r"Let \[ I = 1/2, \quad II = 2/3. \]", r"I + II^2 = 17/18", "17/18", "9/16"),
        (r"Let \[ MSE(t) = t^2 + 1. \]", r"2MSE(1) = 4", "= 4", "= 2"),
        (r"Put $u = x^2$.", r"\int_0^1 x^3\,dx = \frac12 \int_0^1 u\,du", "12", "13"),
        (r"Let \[ c(t) = p^{-1} = (1 - t)^{-1}. \]", r"c'(0) = 1", "= 1", "= 0"),
        (r"Let \[ f(x) = e^{2x}. \]", r"f^{(3)}(0) = 8", "8", "1"),
        (PSI, r"\psi^{(1)}(1) = \pi^2/6", "6", "8"),
        ("", r"x^{\prime 2} \ge 0", r"\ge", "<"),
        ("", r"x^2 = x, \quad x \in \{0, 1\}", "0, 1", "0, 2"),
        ("", r"k^2 < 2^k, \quad k \in \{5, \dots, 9\}", "5", "4"),
        ("", r"\int_0^3 \mathbf{1}_{(1, 2]}(x)\,dx = 1", "= 1", "= 3"),
        ("", r"\underset{x \to 0}{\lim} \frac{\sin x}{x} = 1", "= 1", "= 0"),
        ("", r"\frac{n}{n+1} \xrightarrow[n \to \infty]{} 1", "} 1", "} 2"),
        ("", r"n + 1 \underset{n \to \infty}{\sim} n", "n + 1", "2n"),
        ("", r"\int_{x > 1} e^{-x} \dif x = 1/e", "x > 1", "x > 0"),
        ("", r"\partial_x \abs{x}^2 \overset{\text{by def}}{=} 2x, ~~~ x > 0", "2x", "x"),
        ("", r"\int_{-\infty}^\infty x^2 N(x \mid 0, s^2) dx = s^2, ~~~ s > 0", "= s^2", "= s^4"),
        (r"Let $\phi$ denote the standard normal density.", r"\phi'(x) = -x\phi(x)", "-x", "x"),
    ],
)  # fmt: skip
def test_it_holds_as_read_and_its_near_miss_fails(draft, before, display, right, wrong):
    def verdict(text):
        return decide(replace(draft(rf"{before} \[ {text} \]").claims[-1], confirmed=True)).verdict

    assert verdict(display) == "proved"
    assert verdict(display.replace(right, wrong)) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Let \[ a_n = n\tau_n. \] Then \[ a_{n+1} > a_n. \]",
        r"Let \[ a_k = x_k^2. \] Then \[ \sum_{k=1}^n a_k > 0. \]",
        r"Let \[ a_n = n^2. \] Then \[ a_{nk} > 0. \]",
        r"\[ x + \frac{d}{dx} x^3 \Big|_{x=2} = 14 \]",
        r"\[ \frac{d}{dx^2} x^4 = 12x^2 \]",
        r"Let \[ f(x) = e^{2x}. \] Then \[ f^{(2)}(0) = 4. \]",
        r"\[ \int_0^1 N(x \mid 0, \tau)\,dx < 1 \]",
        r"\[ x/n \xrightarrow[n \to \infty]{P} 0 \]",
        r"\[ x \xrightarrow{d} 0, \quad x \to 0 \]",
        r"\[ x^2 \overset{x = 0}{=} 0 \]",
        SCORE + r"\[ \frac{\partial\ell(\hat\mu, \sigma)}{\partial\mu} = 0 \]",
        r"Let \[ M(t) = e^{at}. \] Then \[ \frac{dM}{dt}(0) = 0. \]",
        r"Let \[ u = x^2. \] Then \[ \int_0^1 u\,x\,dx = \frac12 \int_0^1 u\,du. \]",
        r"Let \[ a = xb, \quad m = e^a. \] \[ \frac{dm}{da} \frac{da}{db} = mx. \]",
        r"Let $c_n = \log n$. For any $c_1 > 0$, we have \[ e^{-c_1} < 1. \]",
        r"Let $c_n = \log n$. Then \[ e^{-c_1} < 1, \] where $c_1$ is a constant.",
        r"Let $a_0 = 1$ and $a_n = n/(n+1)$ for $n \ge 1$. Then \[ a_0 + a_1 = 3/2. \]",
        r"Let \[ f(x) = e^{-x}. \] Then \[ \int_0^x f\,dt = 1 - e^{-x}. \]",
        r"Let \[ F(x) = 1 - e^{-x}. \] Then \[ \int_0^\infty x\,dF = 1. \]",
        r"\[ \int_0^\infty x\,dG = 1 \]",
        r"Let $\phi$ denote the standard normal density. Then \[ \phi' = -x\phi. \]",
        r"Let $\Delta$ denote the forward difference. Then \[ \Delta x^2 = 2x + 1. \]",
        r"Let \[ f_k(x) = x^k. \] Then \[ f_2'(x) = 2x. \]",
        r"Let \[ a_t = 2^t. \] Then \[ a_s a_t = a_{s+t}. \]",
        r"\[ 10{,}000 \times 0.05 = 500 \]",
        r"\[ 10,000 \times 0.05 = 500 \]",
        r"As $n \to \infty$, \[ \frac{s_n \log n}{n} = o(1). \]",
        r"\[ \frac{d\log(1+x)}{d\log x} = \frac{x}{1+x} \]",
        r"\newcommand{\BF}{BF} \[ \BF_{10} \BF_{01} = 1 \]",
        r"\[ \frac{m}{n} \to 0 \quad \text{as } m \to \infty, n \to \infty \]",
        r"\[ 2\theta = E_\theta(Y) \]",
        r"Let $p(x) = e^{-x}$. Then \[ \int_0^\infty x^p e^{-x}\,dx = \Gamma(p+1). \]",
        r"\[ X + Y \stackrel{(d)}{=} \sqrt2 X \]",
        r"\[ x^2 \overset{(x>1)}{\ge} x \]",
        r"\[ \frac{n+1}{n} \overset{n \to \infty}{=} 1 \]",
        r"Let $k = 1/(1+\lambda^2)$. Then \[ \int_0^1 \lambda^2 k\, dk = 1/2. \]",
        r"\[ 2 H_n^{(r+1)} < 4 \]",
        r"\[ (\log\Phi)''(x) \le 0 \]",
        r"Let $m(x) = e^{-x^2/2}$. Then \[ \frac{m'}{m}(x) \le 0. \]",
        r"\[ (1 - \Phi)(x + 1) \ge 0 \]",
        r"\[ 1 + \theta^2 \ge E_\theta X^2 \]",
        r"Assume $s/n \to 0$. As $n \to \infty$, \[ s^2 = o(n). \]",
        r"Let $s = s_n = o(n)$. Then \[ \lim_{n \to \infty} s^2/n = 0. \]",
        r"Let $p = p(n)$. As $n \to \infty$, \[ p^2 = o(n). \]",
        r"\[ \lim_{t \to 0} tx = 0 \] uniformly in $x$.",
        r"\[ B(t, u) > 0, \] where $B(t, u)$ is the bias.",
        r"\[ \prod_{j=1}^n j \cdot \frac{1}{n!} = 1 \]",
        r"\[ x^2 < 1 \Leftarrow 0 < x < 1 \]",
        r"\[ [e^{-1/t}]_x^0 = -e^{-1/x} \]",
        r"\[ \operatorname*{arg\,max}_{t \in [0, 1]} t(1 - t) \le 1/4 \]",
        r"\[ \mathrm{arg}\,\min_{x \in [0, 2]} (x - 1)^2 = 0 \]",
        r"\[ \operatorname{artanh} x \ge x \]",
        r"Let \[ I_k(y) = y^k. \] In particular \[ I_0(y) = y. \]",
        r"\[ x^3 > 0 \text{ for } x > 0 \text{ and } t^2 \le t \text{ for } t > 0 \]",
        r"\[ d(x) = x \text{ if } x > 1 \] and $0$ otherwise.",
        r"\[ p(t) = 2/(1+t^2). \] Then \[ \int_0^1 p(k)\,dk = 1. \]",
        r"Let $m(x) = e^{-x^2/2}$. Then \[ \frac{d}{dx} m(x) \Big/ m(x) = -x. \]",
        r"\[ x > 1 \Rightarrow x^2 > 1 \Rightarrow x^3 > 1 \]",
        r"\[ e^x \ge 1, \quad \text{and for } x > 0, \quad e^x \ge 1 + x \]",
        r"\[ f(x) = x, \quad x > 0, \] and \[ f(x) = -x, \quad x \le 0. \]",
        r"Let $\Gamma(a, x)$ be the lower incomplete gamma function. \[ 2\Gamma(1, x) < 1 \]",
        r"\[ y = t + u, \quad u \sim N(0, 1). \] \[ \frac{d}{dt} e^{-(y-t)^2} = 0 \]",
        r"\[ \log(2x) = \log x + \text{const} \]",
        r"\[ \log(1-k)k < 0 \]",
        r"\[ \Lambda(1+x) > \chi^2(n-1) \]",
    ],
)
def test_what_could_be_misread_is_skipped(draft, text):
    found = draft(text)
    assert found.skipped
    assert not found.claims


def test_a_start_that_the_definition_names_is_no_term_of_it(draft):
    (claim,) = draft(r"Let \[ x_n = x_0 + n^2 + 1. \] Then \[ x_n > x_0. \]").claims
    assert claim.states == "x_n > x_0"


def test_a_shifted_index_has_one_spelling():
    assert sp.check("$x_{n+1} = x_{1+n}$").verdict == "proved"
    assert sp.check("$x_{n-1} = x_{1-n}$").verdict == "refuted"


def test_an_inequality_after_an_equation_is_not_assumed(draft):
    found = draft(r"\[ |a+b| = a+b, \quad a+b \ge 0 \]")
    assert found.claims[0].given == ()
    assert "side condition or a second claim" in found.skipped[0].text


def test_a_typed_sequence():
    assert sp.check("$a_{n+1} - a_n = 2n + 1$", let={"a_n": "n^2"}).verdict == "proved"


def test_a_chain_that_ends_in_a_limit(draft):
    found = draft(r"\[ \frac{1}{n+1} \le \frac{1}{n} \to 0 \quad\text{as } n \to \infty \]")
    assert [(claim.text, claim.tends) for claim in found.claims] == [
        ("limit(1/n, n, oo) == 0", ""),
        ("1/(n + 1) <= 1/n", "n -> oo"),
    ]


def test_a_line_of_spaces_ends_a_paragraph(draft):
    first, second = draft("\\[ x^2 > x \\]\n \t\nFor $x > 1$.\n\\[ x^2 < 4^x \\]").claims
    assert (first.given, second.line) == ((), "main.tex:4")


def test_a_condition_after_a_limit_and_a_definition_in_the_prose(draft):
    prose = r"It is defined as $g(x) = x^a$."
    (claim,) = draft(
        prose + r"\[ g(x) \to 0 \text{ as } x \downarrow 0 \text{ and } a > 0 \]"
    ).claims
    assert (claim.given, claim.let) == (("a > 0",), (("g(x)", "x^a"),))


def test_a_typed_sequence_does_not_stay_still_in_a_limit():
    with pytest.raises(sp.InputError, match="s_n is a sequence"):
        sp.check("$s_n/n = o(1)$", as_="n -> oo")


@pytest.mark.parametrize("words", ["uniformly in $x$", "where the constant does not depend on $x$"])
def test_an_order_that_is_called_uniform_is_claimed_so(draft, tmp_path, words):
    found = draft(rf"\[ t e^{{x^2}} = O(t), \quad t \to 0, \] {words}.")
    (tmp_path / "main.toml").write_text(str(found).replace("= false", "= true"))
    assert [finding.verdict for finding in sp.check_file(tmp_path / "main.toml")] == ["refuted"]


@pytest.mark.parametrize("opening", ["For the Laplace prior,", r"\begin{example} Here"])
def test_another_example_has_its_own_definition(draft, opening):
    text = rf"\[ g(x) = 1/(1+x^2). \] {opening} \[ g(x) = e^{{-x}}. \] Then \[ g(1) < 1/2. \]"
    assert [claim.let for claim in draft(text).claims] == [(("g(x)", "exp(-x)"),)]


def test_an_order_that_is_called_not_uniform(draft):
    (claim,) = draft(r"As $t \to 0$, \[ ty = o(1), \] but not uniformly in $y$.").claims
    assert claim.uniform == ()


@pytest.mark.parametrize("tail", ["x^2 > p - 2", r"p = x^2 + 2", "p = x = 3"])
def test_a_typed_relation_after_a_comma_may_be_a_hypothesis(tail):
    with pytest.raises(sp.InputError, match="a side condition or a second claim"):
        sp.check(rf"$\frac{{p-2}}{{x^2}} \le 1, \quad {tail}$")


@pytest.mark.parametrize(
    ("text", "states"),
    [
        (r"Let $g(x) = x$ if $x > 1$ and $0$ otherwise. \[ g(x)^2 \ge x^2 \]", "g(x)^2 >= x^2"),
        (r"Take \[ a = 1/2. \] For $0 < a < 1$, \[ a^2 \ge 1/4. \]", "a^2 >= 1/4"),
        (r"The marginal density $m$ has \[ 2m(x+1) \le m(x-1). \]", "2*m(x + 1) <= m(x - 1)"),
    ],
)
def test_no_definition_is_kept_beyond_its_case(draft, text, states):
    (claim,) = draft(text).claims
    assert (claim.states, claim.let) == (states, ())


def test_a_phi_that_is_called_a_tail_is_not_ours(draft):
    text = r"Let $\Phi$ denote the standard normal upper tail probability. \[ 2\Phi(x) \ge 1 \]"
    assert all(claim.functions == ("Phi",) for claim in draft(text).claims)


def test_the_proses_condition_does_not_pass_unread_words(draft):
    text = r"For $x > 1$, \[ x \le x^2, \quad \text{while} \quad x \le x^3 \text{ for } x < 1. \]"
    assert [claim.given for claim in draft(text).claims] == [(), ()]


def test_a_typeset_sum_has_terms():
    assert sp.check(r"$\sum_{k=1}^n k = n(n+1)/2$").claim.given == ("n >= 1",)
    assert sp.check(r"$\sum_{k=1}^n k = n(n+1)/2$").verdict == "proved"
    assert sp.check(r"$\sum_{k=1}^n k = n(n+1)/2$", given="n < 9").verdict == "proved"
    assert sp.check(r"$\sum_{k=1}^n k > 0$", given="n < 9").verdict == "refuted"
    geometric = r"$\sum_{k=0}^{n-1} x^k = \frac{1-x^n}{1-x}$"
    assert sp.check(geometric, given="0 < x < 1").verdict == "proved"


def test_a_dimension_is_no_differential():
    assert sp.check(r"$\frac{d-1}{dn} \le 1/n^2$", given=["d >= 3", "n >= 1"]).verdict == "refuted"


def test_a_name_under_a_floor_is_no_count():
    assert sp.check(r"$\sum_{k=1}^{\lfloor x \rfloor} 1 = x$").verdict == "refuted"
