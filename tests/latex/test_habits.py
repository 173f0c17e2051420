"""How papers are really laid out: packages, broken displays, late definitions, unstated limits."""

from dataclasses import replace

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.decide import decide

DENSITIES = r"\[ p(w) = e^{-w} \] \[ p(x \mid w) = w e^{-wx} \]"
NORMAL = r"Let $\phi(x \mid m, v)$ be the normal density with mean $m$ and variance $v$."
SCORE = r"\[ \ell(\mu, \sigma^2) = -\frac12 \log\sigma^2 - \frac{\mu^2}{2\sigma^2} \]"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\[ \dv{x} x^3 = 3x^2 \]", "3x", "2x"),
        (r"\[ \pdv[2]{\qty(a x^3)}{x} = 6ax \]", "[2]", "[1]"),
        (r"\[ \pdv{x^2 y^3}{x}{y} = 6xy^2 \]", "y^2", "y"),
        (r"\[ f(x) = e^{2x} \] \[ \dv{f}{x} = 2f(x) \]", "2f", "3f"),
        (r"\[ \eval{x^2}_1^2 = 3 \]", "3", "4"),
        (r"\[ e^x = 1 + x + \order{x^2} \qq{as} x \to 0 \]", "x^2", "x^3"),
        (r"\[ \sqrt{x^2} = x \qc x > 0 \]", ">", "<"),
        (r"\[ \int_0^1 \mkern-3mu x \mkern2mu dx = 1/2 \]", "1/2", "1/3"),
        (r"\[ |x| = x \hskip 1cm x > 0 \]", ">", "<"),
        (r"\[ \int_0^1 dx\, x^2 = 1/3 \]", "1/3", "1/2"),
        (r"\[ \frac{d^2}{{dx}^2} x^3 = 6x \]", "6x", "3x"),
        (r"\[ \tan^{-1}(1) = \pi/4 \]", "4", "3"),
        (r"\[ \operatorname{logit}^{-1}(0) = 1/2 \]", "1/2", "1"),
        (r"\[ \Phi^{-1}(0.975) < 1.96 \]", "1.96", "1.9599"),
        (r"\[ \sigma^{*2} \ge 0 \]", "*2", "*3"),
        (r"\[ 2\,_1F_1(1; 1; x) = 2e^x \]", "= 2", "= 3"),
        (r"A hypergeometric function: \[ F(-1, b; 1; x) = 1 - bx \]", "- b", "+ b"),
        (r"\[ \int x e^x\,dx = (x - 1)e^x + C \]", "x - 1", "x + 1"),
        (r"\[ \int x\cos x\,dx = x\sin x - \int \sin x\,dx \]", "- ", "+ "),
        (r"\[ 2\int x + 1\,dx = x^2 + 2x \]", "+ 2x", "+ x"),
        (r"\[ \log(1 + t) = t - \frac{t^2}{2} + \frac{t^3}{3} - \cdots \]", "{3}", "{6}"),
        (r"\[ \sqrt{x + 1} = \sqrt{x} + \frac12 x^{-1/2} + \dots \]", "12", "13"),
        (r"\[ n! \sim \sqrt{2\pi n} (n/e)^n \]", "2", "3"),
        (r"It is known that as $x \to \infty$ the ratio obeys \[ x + 1 \sim x \]", r"\infty", "0"),
        (r"\[ \frac{n}{n+1} \to 1 \text{ as n } \to \infty \]", r"\to 1", r"\to 0"),
        (r"\[ (x + 1)^2 = x^2 \] \[ + 2x + 1 \]", "2x", "x"),
        (r"$$ (x + 1)^2 = $$ $$ x^2 + 2x + 1 $$", "2x", "x"),
        (r"\[ x(x + 2) + 1 = (x + 1)^2 \] and expanding, \[ = x^2 + 2x + 1 \]", "2x", "x"),
        (r"\[ K - 1 = x^2, \] where \[ K = x^2 + 1. \]", "+ 1", "+ 2"),
        (r"\[ K - 1 = x^2, \qquad K = x^2 + 1. \]", "+ 1", "+ 2"),
        (DENSITIES + r"\[ \int_0^\infty p(x | w) p(w)\,dw = (1+x)^{-2}, \quad x > 0 \]", "2", "3"),
        (r"\[ \pi(k) = \frac{2}{\pi(1 + k^2)} \] \[ \int_0^1 \pi(k)\,dk = 1/2 \]", "1/2", "1"),
        (SCORE + r"\[ \ell(2, 4) = -\log 2 - 1/2 \]", "1/2", "1/8"),
        (r"\[ B(a, b; z) = az + b \] \[ B(1, 2; 3) = 5 B(1, 1) \]", "5", "4"),
        (r"\[ \int_1^\infty e^{-t}/t\,dt = E_1(1) \]", "(1)", "(2)"),
        (NORMAL + r"\[ \phi(0 \mid 0, 4) = 1/\sqrt{8\pi} \]", "8", "32"),
        (r"\[ Q = 2, \quad H(a) = a^2 \] \[ QH(3) = 18 \]", "18", "9"),
        (r"\newcommand{{\two}}{2} \[ \two x = x + x \]", "+ x", "+ 1"),
        (r"\[ \int_0^1 x \cdot dx = 1/2 \]", "1/2", "1"),
        (r"\[ 2 \left(\int_0^1 x \quad dx\right) = 1 \]", "= 1", "= 2"),
        (r"\[ \int_{r=0}^2 \int_{t=0}^1 r \,dr\,dt = 2 \]", "= 2", "= 1"),
        (r"\[ \int_0^2 dv \int_0^1 du\, v e^0 u^2 = 2/3 \]", "2/3", "4/3"),
        (r"\[ \log(5-1)! = \log 24 \]", "24", "4"),
        (r"\[ (2k - 1)!! = 15, \quad k \in \{3\} \]", "15", "120"),
        (r"\[ 6!! = 48 \]", "48", "15"),
        (r"\[ f_{\mu, \sigma^2}(x) = x - \mu \] \[ f_{\mu, \sigma^2}(\mu) = 0 \]", "0", "1"),
        (r"\[ \varGamma(4) = \dots = 6 \]", "6", "24"),
        (r"\[ g(a, b) = ab \] \[ g(a, b; x) = x/g(a, b) \] \[ g(1, 2; 4) = 2 \]", "= 2", "= 8"),
        (r"As $t \to 0$, \[ \sin t^2 \lesssim t^2 \]", "t^2", "t^4"),
        (r"As $n \to \infty$, \[ 2n^2 + n \asymp n^2 \]", "n^2", "n^3"),
        (r"\[ g(\sigma^2) = \frac{1}{1 + \sigma^2} \] \[ g[2] = 1/3 \]", "1/3", "1/5"),
        (r"\[ f(\mu, \sigma^2) = \mu + \sigma \] \[ f(0, x^2) = |x| \]", "|x|", "x"),
        (r"\[ \int 2c\,dc = c^2 \]", "c^2", "c^2 + c"),
        (r"\[ \int e^x dx = e^x + K, \] where \[ K = x - x \]", "- x", "+ x"),
        (r"\[ u + v = 2x, \] where \[ u = x + y \] and \[ v = x - y. \]", "- y", "+ y"),
        (r"\[ a = x \] Next, \[ a^2 = x^2, \] where now \[ a = -x. \]", "-x", "x + 1"),
        (r"\[ (x + 1)^2 = x^2 \] \vspace{-2mm} \[ + 2x + 1 \]", "2x", "x"),
        (r"\begin{empheq}[box=\fbox]{align} e^x > 0 \end{empheq}", "0", "1"),
        (r"Text\footnote{Note that \[ e^x > 0. \]}", "0", "1"),
        (r"The first error is \[ E_1(t) = e^{-t}. \] Then \[ E_1(1) < 1/2 \]", "1/2", "1/4"),
        (r"\[ (1 + x)^n = 1 + nx + \dots, \quad x \to 0 \]", "nx", "2nx"),
        (r"\[ \int \lambda\,d\lambda = \lambda^2/2 + C \]", "/2", ""),
        (r"\[ \int e^x dx = e^x + C \]", "C", "C^x"),
        (r"\[ \sin x = x + \order*{x^3}, \quad x \to 0 \]", "3", "4"),
        (r"\[ x + x = 2\mkern+3mu x \]", "2", "3"),
        (r"\[ x^2 \ge x \hfill x \ge 1 \]", "1", "0"),
        (r"\[ x^2 \ge x \hspace{4pt} x \ge 1 \]", "1", "0"),
        (r"\[ \Gamma'(1) = -\gamma, \] where $\gamma$ is Euler's constant.", "-", ""),
        (r"\[ B^-(x, a) = a - x \] \[ B^-(1, 3) = 2 \mathopen{} B(1, 1) \]", "2", "3"),
        (r"\[ \bar\Phi(1) + \Phi(1) = 1 \]", "+", "-"),
        (r"\[ \cosh^b(0) = 1 \]", "1", "b"),
        (r"The bound involves $h(u) = u^2$, which obeys \[ h(2) = 4 \]", "4", "2"),
        (r"\[ \log^+(1/2) = 0 \]", "0", r"-\log 2"),
        (r"\[ \lim_{x \to (-1)_+} x = -1 \]", "-1", "0"),
        (r"\[ \int_0^1 x\,d\,dx = d/2 \]", "2", "3"),
        (r"As $x \to 0^+$, \[ -\log x \gtrsim 1. \]", "-", ""),
        (r"Let $a = x^3$. Then \[ a + 1 \ge 1, \] where \[ a = x^2. \]", "2", "5"),
        (r"\[ 2x = x + x \therefore 4x = 2x + 2x \]", "4", "3"),
        (r"\begin{align} 2x &= x + x \shortintertext{and} 3x &= x + 2x \end{align}", "3", "4"),
        (r"\[ g(x) = x^2. \] Let us show that \[ g(x) = x x. \]", "x x", "x^3"),
        (r"Then $\exp(g)$ is a density. \[ \exp(0) = 1 \]", "1", "0"),
        (r"\[ \Gamma'(2) = \Gamma(2)\psi(2) \]", "(2)", "(3)"),
        (r"\[ e^x > 1 \text{\quad} x > 0 \]", ">", "<"),
        (r"\[ e^x > 1 {\ \ \ } x > 0 \]", ">", "<"),
        (r"\[ \sin(x)^2 + \cos(x)^2 = 1 \]", "+", "-"),
        (r"\[ \cosh(2x)(1 + 1) = e^{2x} + e^{-2x} \]", "+", "-"),
        (r"\[ k + w = 1, \quad k = 1 - t^2, \quad w = t^2 \]", "t^2", "t"),
        (r"\[ k = 2n, \quad \text{where } k = 2s, \quad s = n \]", "n", "n + 1"),
        (r"\[ g(x) \le x^2, \quad g(x) = x^2. \]", "x^2", "2x^2"),
        (r"\[ a \le 2x, \quad a = x \] Next, \[ a^2 \le x^2, \quad a = -x \]", "-x", "2x"),
        (r"Let $a = x$. \[ ab \le x^2 \] where \[ b = x \] and \[ a = -x \]", "-x", "2x"),
        (r"\[ \int_0^2 (1 - t)_+^0\,dt = 1 \]", "= 1", "= 2"),
        (r"\[ c_1 = 2x \] \[ \int 2\,dx = x - x + c_1 \]", "- x", "+ x"),
        (r"For $n, \Delta > 0$, \[ e^{-\Delta n} \le 1 \]", "-", ""),
        (r"\[ k^2 \le n^2, \quad k = 1, \dots, n \]", "n^2", "2n"),
        (r"As $x \to 0$, \[ \sin x = x - x^3/6 + \cdots \]", r"\sin x", r"\sin|x|"),
        (r"\[ a + b = 2x \] where $a = b = x$.", "2x", "3x"),
        (r"As $O(\tau^2) = o(\tau)$, \[ \sin t = O(t), \quad t \to 0 \]", "(t)", "(t^2)"),
        (r"\[ \Gamma(\tau^2) = (\tau^2 - 1)!, \quad \tau > 0 \]", "^2", ""),
        (r"\[ N^2 \ge N, \quad N \in \mathbb{N} \]", "N^2", "N/2"),
        (r"\[ \frac{1}{1 + \tau^2} \le 1/5, \quad \tau^2 \ge 4 \]", "4", "3"),
        (r"For $x > 0$ let \[ g(x) = x^2/x. \] For $x > 0$, \[ g(x) = x. \]", "= x.", "= 1."),
        (r"\[ \int_0^1 w\,dx = 1/3, \qquad x^2 =: w \]", "2", "3"),
        (r"\[ x^3 = 1, \quad x = 1 \]", "1", "2"),
        (r"\[ t = x^2 \] We use \[ e^t \ge 1 + t + t^2/2, \quad t > 0 \]", "0", "-1"),
        (r"If $b = a$, then \[ ab = a^2. \] In general \[ a^2 + b^2 \ge 2ab. \]", "ge", "le"),
        (r"\[ ab = a^2 \text{ if } b = a \] In general \[ a^2 + b^2 \ge 2ab. \]", "ge", "le"),
        (r"\[ a^2 + b^2 \ge 2ab, \] where $b = a$ gives equality.", "ge", "le"),
        (r"\[ p_+(x) = x^2 \] \[ p_+(2) = 4 \]", "4", "2"),
        (r"\[ \frac{1}{1 + \Delta n} < 1, \quad \Delta n > 0 \]", "<", ">"),
        (r"\def\be#1\ee{\begin{align}#1\end{align}} \be 2x &= x + x \ee", "2x", "3x"),
        (r"\[ 2x = x + x \quad \text{(since $2 = 1 + 1$)} \]", "2x", "3x"),
    ],
)  # fmt: skip
def test_it_holds_as_read_and_its_near_miss_fails(draft, text, right, wrong):
    def verdict(source):
        found = draft(source)
        assert not found.skipped
        return decide(replace(found.claims[-1], confirmed=True)).verdict

    assert verdict(text) == "proved"
    assert verdict(wrong.join(text.rsplit(right, 1))) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \int e^{-x^2}\,dx = \sqrt\pi \]",
        r"\[ x \int x\,dx = x^3/2 \]",
        r"\[ \int_0^1 dx\, x + x^2 = 5/6 \]",
        r"\[ \pi^2/6 = 1 + 1/4 + 1/9 + \dots \]",
        r"\[ 1 + \dots + n^2 > n \]",
        r"\[ 1 + 1/2 + \dots + 1/2^n < 2 \]",
        r"\[ 1 + 3 + \dots + n > 0 \]",
        r"\[ x_1 + x_2 + \dots + x_n > 0 \]",
        r"\[ a + b + \dots + z > 0 \]",
        r"\[ \frac{1}{1 - x} = 1 + x + \dots, \quad x \to \infty \]",
        r"\[ \sin x \sim x \]",
        r"Both $x \to 0$ and $x \to \infty$ give \[ \sin x \sim x \]",
        r"\[ (1 + x)^n = 1 + nx + \dots \]",
        r"\[ (1 + x)^n = 1 + nx + o(x) \]",
        r"\[ \pi(k) = 2k \] \[ \frac{d\pi}{dk} = 0 \]",
        r"\[ \pi(k) = 2k \] \[ \int_0^1 \pi\,dk = 1 \]",
        r"\[ g(\sigma^2) = 2\sigma^2 \] \[ g'(\sigma^2) = 2 \]",
        r"\[ \int x e^{-x} dx = [-xe^{-x}]_0^\infty + \int e^{-x} dx \]",
        r"\[ f(x) = x^2 \] \[ - 2x + 1 = (x - 1)^2 \]",
        r"\begin{numcases}{|x|=} x, & $x > 0$ \\ -x, & otherwise \end{numcases}",
        NORMAL.replace("variance", "precision") + r"\[ \phi(0 \mid 0, \tau^2) > 0 \]",
        r"\[ x + x = \hskip 1pc 2x \]",
        r"\[ x^2 \ge x \phantom{aaaa} x \ge 1 \]",
        r"\[ \log^- x \ge 0 \]",
        r"\[ \sin^\dagger x \le 1 \]",
        r"\[ \int_{(-1)^+}^1 x\,dx = 0 \]",
        r"\[ \pdv[2]{x^2 y^2}{x}{y} = 4xy \]",
        r"\[ \int_{y=0}^x \int_{x=0}^1 1\,dy\,dx = 1/2 \]",
        r"As $n \to \infty$, \[ n + 1 = \Theta(n) \]",
        r"As $n \to \infty$, \[ \log n = O_p(n) \]",
        r"As $m$ and $n \to \infty$, \[ m/n \to 0. \]",
        r"\[ x/n \to 0 \] as $x$ grows.",
        r"\[ \pi(k) = 2k \] \[ \pi(1/2) = 2/\pi \]",
        r"\[ 2x = x + x \leadsto 3x = 2x + x \]",
        r"\[ f(\sigma^2) = \sigma^4 \] \[ f' = 2\sigma^2 \]",
        r"\[ 1/n = o_p(1) = 2/n \]",
        r"\[ w = x^2 \] \[ w \int x\,dx = x^4/4 + C \]",
        r"\[ w = 2x \] \[ \int_0^1 \frac{dx}{1 + x}\,w < 1 \]",
        r"\[ \int_0^1 2x\,dx = \frac12 \hfill (2) \]",
        r"\[ \sin[2]{x} \le 1 \]",
        r"\[ \sin^{(-1)}(1) = \pi/2 \]",
        r"\[ \Phi^{-1}{q} < 0 \]",
        r"As $n \to \infty$, \[ k/n = o(1), \quad 1 \le k \le n \]",
        r"\[ \int x e^{-(x - \bar x)^2} dx = \sqrt\pi \bar x \]",
        r"\[ 1 + 2 + \dots + \lfloor n/2 \rfloor \ge n \]",
        r"\[ 1^2 + 2^2 + \dots + (2^n)^2 \ge n \]",
        r"\[ 1 + x + x^2 + \dots + x^{2^n} \ge n \]",
        r"\[ 2 + 4 + \dots + 2^n \ge n \]",
        r"As $n \to \infty$, \[ k^2 = O(n), \quad k = 1, \dots, n. \]",
        r"\[ p/n \to 0 \] as $p, n \to \infty$.",
        r"As $n \to \infty$, \[ t = o(n). \]",
        r"\[ 1 + 2 + \dots + n - 1 = n(n - 1)/2 \]",
        r"\[ 1 + 2 + \dots + \min(n, 5) \le 15 \]",
        r"\[ x^n / 1 \cdot 2 \cdot 3 \cdots n > 0 \]",
        r"\[ \log 1 \cdot 2 \cdot 3 \cdots n = 0 \]",
        r"\[ \int_0^1 \int_0^1 dx\,dy\,x^2 = 1/3 \]",
        r"\[ 1 + 2 - 3 - 4 + \dots - n = -n \]",
        r"\[ p(x \mid \sigma^2) = x/\sigma \] \[ p(x \mid \sigma) \le x \]",
        r"\[ \pi(\tau^2) = e^{-\tau^2} \] \[ \int_0^\infty \tau\,\pi(\tau)\,d\tau = 1 \]",
        r"\[ p(t) = e^{-t} \] \[ p(\log t) = t e^{-t} \]",
        r"Define \[ L(s^2) = s^2 + 1. \]",
        r"\[ 4k(n - k) \ge n^2 \quad\text{for } k = n/4 \text{ and } k = n/2 \]",
        r"For $k = n/4$ and $k = n/2$, we have \[ 4k(n - k) \ge n^2 \]",
        r"As $n \to \infty$, \[ p/n \to 0 \] where $p = n/2c$.",
        r"Suppose \[ p \asymp n. \] Then, as $n \to \infty$, \[ p/n \to 0 \]",
        r"As $n \to \infty$ with $p \gtrsim n$, \[ p/n \to 0 \]",
        r"Define \[ F(x) = \int e^{-x}\,dx \]",
        r"\[ g(\sigma^2) = \sigma^4 \] Then \[ g(v) = v^2 \]",
        r"\[ f(w) = e^{-w} \] \[ f(t) = 1 - \int_0^t f(w)\,dw = e^{-t} \]",
        r"\[ y = 2x \] \[ \Delta y - 2\Delta x = 0 \]",
        r"\[ \lfloor x \rfloor + \{x\} = x \]",
        r"Let $a = x$. \[ a^2 \le 4 + x^2 \] where $a = 2$.",
        r"Let $a = x^3$. Then \[ a + 1 \ge 1, \] where now $a = x^2$ is new.",
        r"Let $y = 1$. \[ y \le 1, \quad \text{where } y = 1 - x^2 \]",
        r"\[ \int xy'\,dx = xy - \int y\,dx \]",
        r"\[ \int_0^1 xf\,dx = f/2 \]",
        r"\[ x\eval{e^x}_0^1 = e \]",
        r"\[ 1 + 2 - \dots + n > 0 \]",
        r"\[ (1 - p)^n \to 0, \quad n \to \infty, np \to 1 \]",
        r"\[ 1^2 + 2^2 + \dots + 4^n > n \]",
        r"\[ \left(\!\!\binom{3}{2}\!\!\right) = 3 \]",
        r"As $x \to 0$, \begin{align} \intertext{or as $x \to \infty$} \sin x &\sim x \end{align}",
        r"\[ \int_0^1 S\,dt = S, \quad \text{where } S = \sum_{i=1}^n (x_i - t)^2 \]",
        r"As $x \to 0$ it has a pole. In the tails, \[ \log(1 + x^2) \sim x^2 \]",
        r"As $p \to \infty$ with $n$ fixed, \[ 1/n \to 0 \]",
        r"\[ a_n = n^2 \] \[ \Delta a_1 + \Delta a_2 = 8 \]",
        r"\[ \sqrt{x^2} + 2x + \dots + nx = x n(n + 1)/2 \]",
        r"\[ e^x = 1 + x + x^{1/0} + \dots \]",
        r"\[ x_+ \ge 0 \]",
        r"\[ \diff{x} x^2 = 2x \]",
        r"Let $\Delta$ be the gap. \[ \Delta n^{} + \Delta m > 0 \]",
        DENSITIES + r"\[ p(0 \mid w) = w \]",
    ],
)
def test_what_could_be_misread_is_skipped(draft, text):
    found = draft(text)
    assert found.skipped
    assert not found.claims


def test_an_inferred_limit_and_a_cut_series_say_so(draft):
    first, second = draft(r"\[ n + 1 \sim n \] \[ e^x = 1 + x + \dots \]").claims
    assert (first.tends, "inferred" in first.note) == ("n -> oo", True)
    assert (second.states, "printed" in second.note) == ("exp(x) == 1 + x + o(x^(1))", True)


def test_a_typed_antiderivative():
    assert sp.check(r"$\int \log x\,dx = x\log x - x + C$", given="x > 0").verdict == "proved"
    assert sp.check(r"$\int \log x\,dx = x\log x + C$", given="x > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("first", "second", "claims"),
    [
        ("=", "=", ["x^2 == 2*y"]),
        (r"\le", "<", ["x^2 < 2*y"]),
        (r"\ge", "=", ["x^2 >= 2*y"]),
        (r"\le", r"\ge", []),
        (r"\ne", r"\ne", []),
        (r"\approx", "=", []),
    ],
)
def test_a_side_that_is_not_read_is_bridged_if_its_relations_combine(draft, first, second, claims):
    found = draft(rf"\[ x^2 {first} E[X] {second} 2y \]")
    assert [claim.text for claim in found.claims] == claims
    assert found.skipped


def test_each_order_in_a_chain_is_claimed_of_the_last_exact_side(draft):
    found = draft(r"As $x \to 0$, \[ \sin x = x + O(x^3) = O(x). \]")
    assert [claim.text for claim in found.claims] == ["sin(x) == x + O(x^3)", "sin(x) == O(x)"]


def test_a_link_without_an_integral_is_not_differentiated(draft):
    (claim,) = draft(r"\[ \int 2x\,dx = x^2 = x^2 + 1 \]").claims
    assert claim.text == "x^2 == x^2 + 1"


def test_a_typed_gamma_may_be_eulers_constant():
    with pytest.raises(sp.InputError, match="Euler's constant"):
        sp.check(r"$\Gamma'(1) = -\gamma$")
    assert sp.check(r"$\Gamma'(1) = -\gamma$", let={"gamma": "-digamma(1)"}).holds


def test_words_between_lines_give_no_condition_and_break_no_chain(draft):
    words = r"\\ \intertext{For $x > 0$,}"
    found = draft(rf"\begin{{align}} e^x &\ge 1 + x {words} &> 1 \\ x^2 &> 0 \end{{align}}")
    assert [(claim.steps or claim.states, claim.given) for claim in found.claims] == [
        (("exp(x) >= 1 + x", "> 1"), ()),
        ("x^2 > 0", ()),
    ]


def test_an_example_in_the_prose_is_no_definition(draft):
    (claim,) = draft(r"It may be flat, such as $L(t) = 1$. Then \[ L(2t) \le 2L(t) \]").claims
    assert (claim.let, claim.functions) == ((), ("L",))


@pytest.mark.parametrize(
    "words", ["and the left side is", "and", "which is not", "Note that $x + 5$ is"]
)
def test_a_display_does_not_continue_where_words_may_name_another_term(draft, words):
    assert len(draft(rf"\[ x^2 + 2 \ge x^2, \] {words} \[ \le x^2 + 1. \]").claims) == 1


def test_a_definition_with_two_cases_in_the_prose_is_not_halved(draft):
    (claim,) = draft(r"Let $g(x) = x$ if $x > 0$ and $-1$ if $x \le 0$. \[ 2g(x) \ge 0 \]").claims
    assert claim.let == ()


def test_an_inferred_limit_does_not_weaken_an_inequality(draft):
    assert [claim.tends for claim in draft(r"\[ 10/n \le n^{-1/2} \to 0 \]").claims] == ["", ""]


def test_a_double_factorial_has_no_value_between_whole_numbers():
    assert sp.check("$(2n - 1)!! \\ge 2n - 1$", given="n >= 1").verdict == "undecided"
    assert sp.check("$(2K)!! = 2^K K!$", given="K >= 1").verdict == "undecided"
    assert sp.check("$(2n)!! = 2^n n!$", given="n >= 1", integer="n").holds


def test_a_tail_of_the_users_own_phi_is_not_ours():
    with pytest.raises(sp.InputError, match="ambiguous"):
        sp.check(r"$\bar\Phi(x) = \Phi(-x)$", let={"Phi(x)": "1 - exp(-x)"})


def test_the_first_of_a_list_of_values_is_no_hypothesis(draft):
    assert draft(r"\[ k^2 \le k \] for $k = 1$, $2$, $3$.").claims[0].given == ()


def test_an_exact_link_is_claimed_apart_from_an_order(draft):
    found = draft(r"\[ n^2 \le 2^n = o(3^n) = 4^n \]")
    assert {(claim.text, claim.tends) for claim in found.claims} == {
        ("n^2 <= 2^n", ""),
        ("2^n == o(3^n)", "n -> oo"),
    }
    assert found.skipped


def test_a_sequence_of_functions_of_a_square_is_not_defined(draft):
    assert draft(r"\[ f_n(\sigma^2) = n\sigma^2 \] \[ f_1(2) = 4 \]").definitions == ()


@pytest.mark.parametrize(
    ("run", "value"),
    [
        (r"1 + 2 + \dots + n", 15),
        (r"x + 1^2 + 2^2 + \cdots + (n-1)^2 + n^2", 58),
        (r"1 + 2 + 4 + \dots + 2^n", 63),
        (r"1 - 2 + 3 - \dots + (-1)^{n+1} n", 3),
        (r"1 + x + \dots + x^{n-1}", 121),
        (r"1 \cdot 3 \cdot 5 \cdots (2n-1)", 945),
        (r"2x(x+1)\cdots(x+n-1)", 5040),
        (r"\frac{n(n-1) \dots (n-x+1)}{x!}", 10),
    ],
)
def test_dots_are_filled_in_from_the_last_term(run, value):
    for wanted, verdict in ((value, "proved"), (value + 1, "refuted")):
        assert sp.check(f"${run} = {wanted}$", given=["n == 5", "x == 3"]).verdict == verdict


def test_a_term_that_a_hypothesis_names_is_no_constant_of_integration():
    with pytest.raises(sp.InputError, match="ambiguous"):
        sp.check(r"$\int x\,dx = x^2/2 + c$", given="c == x")


def test_the_steps_of_a_side_remark_are_not_assumed(draft):
    found = draft(r"\[ 2v \le 2a^2 + 2, \quad \text{where } v = (a + 1)^2 = a^2 + 1 \]")
    assert [(claim.let, claim.given) for claim in found.claims] == [((("v", "(a + 1)^2"),), ())]
    assert found.skipped


def test_a_limit_does_not_weaken_what_is_claimed_on_a_range(draft):
    found = draft(r"For all $x > 0$, \[ 10/x^2 \le 1/x \to 0 \quad\text{as } x \to \infty. \]")
    assert [claim.tends for claim in found.claims] == ["", ""]


def test_one_of_two_alternatives_is_no_definition(draft):
    assert draft(r"\[ y + 1 \ge 0 \] where $y = x^2$ or $y = x^3$.").claims[0].let == ()


@pytest.mark.parametrize(
    "text",
    [
        r"\[ a^2 \le 1. \] Here $a = 2 + x^2$.",
        r"\[ a^2 \le 1, \] in which $a = 2 + x^2$.",
        r"\[ a^2 \le 1, \] where we now take \[ a = 2 + x^2. \]",
        r"\[ a^2 \le 1, \] where $b > 0$ is a constant and $a = 2 + b$.",
        r"\[ a^2 \le 1, \] where $(a, b) = (2, 3)$.",
        r"\[ a^2 \le 1, \] where $a$ is given by \[ a = 2 + x^2. \]",
        r"\begin{align} x^2 &\ge 0 \intertext{Now let $a = 2$.} a^2 &\le 1 \end{align}",
        r"\[ a^2 \le 1 \quad \forall a > 0 \]",
        r"It is odd. Now \[ a^2 \le 1 \quad\text{for } a = 2x \]",
        r"\[ a^2 \le 1 \] for all $a > 0$.",
    ],
)
def test_a_meaning_ends_at_what_follows_the_display_too(draft, text):
    claim = draft(rf"Let $a = \sin x$. {text}").claims[-1]
    assert claim.text == "a^2 <= 1"
    assert ("a", "sin(x)") not in claim.let


@pytest.mark.parametrize(
    "text",
    [
        r"\[ y + 1 > 0, \] where \[ y = x^2, \quad x > 0, \] and \[ y = x, \quad x \le 0. \]",
        r"\[ g(x) \ge 0, \] where \[ g(x) = x^2 \] for $x > 0$, and \[ g(x) = x \] for $x \le 0$.",
        r"Let $g(x) = x$ for $x \le 0$, and let $g(x) = x^2$ for $x > 0$. Then \[ g(-1) = 1. \]",
        r"Define $g(x) = x$ for $x \le 0$. For $x > 0$, define $g(x) = x^2$. \[ g(-1) = 1 \]",
        r"\[ k^2 \le m^2, \] where $k = m$, \dots, $2m$.",
        r"\[ k^2 \le m^2, \] where $k = m$ to $2m$.",
    ],
)
def test_one_piece_or_value_of_several_is_no_definition(draft, text):
    assert [claim.let for claim in draft(text).claims] == [()]


@pytest.mark.parametrize("words", ["unless", "with equality at"])
def test_an_equation_after_unread_words_fixes_no_name(draft, words):
    found = draft(rf"\[ x^2 > 0 \quad\text{{{words} }} x = 0 \] Also \[ x^2 + 1 \le 3x \]")
    assert [(claim.let, claim.given) for claim in found.claims] == [((), ())] * 2
    assert found.skipped


def test_a_reason_in_brackets_ends_no_meaning(draft):
    (claim,) = draft(r"\[ g(x) = e^x \] \[ g(1) > 2 \quad \text{(as $g(0) = 1$)} \]").claims
    assert claim.let == (("g(x)", "exp(x)"),)
