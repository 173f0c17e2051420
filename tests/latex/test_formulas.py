"""LaTeX beside what a mathematician takes it to mean."""

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.cases import cases
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.words import PRIOR_FUNCTIONS


def table(text):
    return [
        tuple(part.strip() for part in line.split(" ::: ")) for line in text.strip().splitlines()
    ]


MEANINGS = table(r"""
a(x + 1) ::: a*(x + 1)
p(1-p) ::: p*(1 - p)
2\{x + [y - 1]\}^2 ::: 2*(x + (y - 1))^2
-x^2 + (-x)^2 ::: -x^2 + (-x)^2
a - (b - c) ::: a - (b - c)
\frac{a}{b}c ::: a/b*c
\frac{a}{bc} ::: a/(b*c)
\frac12 x + \frac{\frac ab}{\frac cd} ::: 1/2*x + a/b/(c/d)
{a+b \over 2} + {n \choose k} ::: (a + b)/2 + binomial(n, k)
2{a+b} ::: 2*a + b
a/b \cdot c ::: a/b*c
x^{y^z} + {x^y}^z ::: x^(y^z) + (x^y)^z
e^{-x^2/2} + e + \mathrm{e}^x ::: exp(-x^2/2) + exp(1) + exp(x)
w_1 + \beta_j + x_{jk} + x_{1,2} + \lambda_{\max} ::: w_1 + beta_j + x_jk + x_1_2 + lambda_max
\hat\theta_n^2 + \bar{x} + a_* + a^* + x' ::: theta_hat_n^2 + x_bar + a_star + a_ast + x_prime
τ^2 + \sqrt[3]{x} + \sqrt x y ::: tau^2 + x^(1/3) + sqrt(x)*y
\log x^2 + \log^2 x + (\log x)^2 ::: log(x^2) + log(x)^2 + log(x)^2
\log\log n + \log n \log m + \log x/\log y ::: log(log(n)) + log(n)*log(m) + log(x)/log(y)
\sin 2\pi x \cos nx + \log 2\pi ::: sin(2*pi*x)*cos(n*x) + log(2*pi)
\log_2 x ::: log(x)/log(2)
x/\cot x ::: x/(cos(x)/sin(x))
\exp\left\{-\frac{x}{2}\right\} + exp(x) ::: exp(-x/2) + exp(x)
|x| - 2|y| ::: abs(x) - 2*abs(y)
|x - |y|| + \left| a \right| |b| ::: abs(x - abs(y)) + abs(a)*abs(b)
\lfloor x \rfloor + \lceil x \rceil + (x-1)_+^2 ::: floor(x) + ceil(x) + max(x - 1, 0)^2
2n! + (2n)! + \binom{n}{k} ::: 2*factorial(n) + factorial(2*n) + binomial(n, k)
\min\{a, b\} + (a \vee b) ::: min(a, b) + max(a, b)
\Gamma(a)^2 \Gamma(a, x) B(a, b) \Phi(-x) ::: Gamma(a)^2*uppergamma(a, x)*Beta(a, b)*Phi(-x)
\gamma(1 - x) ::: gamma*(1 - x)
K_\nu(x) + {}_2F_1(a, b; c; x) ::: besselk(nu, x) + hyp2f1(a, b, c, x)
\operatorname{erfc}(x) + \text{erf}(x) + {\rm sgn}(x) ::: erfc(x) + erf(x) + (sign(x))
\frac{1}{\pi(1 + x^2)} ::: 1/(pi*(1 + x^2))
\int_0^1 x + 1 \, dx + x ::: integral(x + 1, x, 0, 1) + x
\int_0^1 \frac{x\,\mathrm{d}x}{1+x} ::: integral(x/(1 + x), x, 0, 1)
\int_0^1\int_0^x xy \,dy\,dx ::: integral(integral(x*y, y, 0, x), x, 0, 1)
\int_0^1 d t \,\mathrm{d}t + d ::: integral(d*t, t, 0, 1) + d
\int_{t=0}^1 t \,\mathrm{dt} ::: integral(t, t, 0, 1)
\prod_{j=1}^n j ::: exp(sum(log(j), j, 1, n))
a_{n+1} - \theta^{\mathrm{MLE}} ::: a_n_plus_1 - theta_MLE
\int_{\mathbb{R}} e^{-t^2} dt ::: integral(exp(-t^2), t, -oo, oo)
\sum_{j=1}^n j^2 + 1 ::: sum(j^2, j, 1, n) + 1
\sum_{i \ge 0} x^i/i! ::: sum(x^i/factorial(i), i, 0, oo)
\lim_{x \to 0^+} x \log x ::: limit(x*log(x), x, 0, right)
\lim_{x \uparrow 1} x ::: limit(x, x, 1, left)
\sup_{t \in (0, 1)} t(1-t) ::: sup(t*(1 - t), t, 0, 1)
\frac{d^2}{dx^2} x^3 + x ::: diff(x^3, x, 2) + x
\frac{\partial}{\partial a}\left(a^2 b\right) ::: diff(a^2*b, a)
\left[ t^2 \right]_0^1 ::: limit(t^2, t, 1, left) - limit(t^2, t, 0, right)
x I(x > 0) + \mathbf{1}_{\{x < 1\}} ::: x*cases(x > 0, 1, 0) + cases(x < 1, 1, 0)
\begin{cases} x, & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases} ::: cases(x > 0, x, 0)
0 < a \leq b \neq c. ::: 0 < a <= b != c
x \in (0, 1] ::: 0 < x <= 1
x, y > 0 ::: x > 0 and y > 0
x > 1 \Rightarrow x^2 > 1 ::: implies(x > 1, x^2 > 1)
\begin{aligned} a &= b \\ &\quad - c \\ &\le d \end{aligned} ::: a == b - c <= d
\begin{aligned} a &= b \\ -c &= d \end{aligned} ::: a == b and -c == d
\frac{\sin x}{x} \to 1 \text{ as } x \to 0 ::: limit(sin(x)/x, x, 0) == 1
""")

# The text at which each is refused, and two parts of the message.
AMBIGUOUS = table(r"""
a/b c ::: /b c ::: (a/b)*c ::: a/(b*c)
1/2\pi ::: /2 ::: (1/2)*pi ::: 1/(2*pi)
\pi(\kappa) ::: \pi ::: product pi*(kappa) ::: function pi
f(x + 1) ::: f( ::: product f*(x + 1) ::: function f
q(2x) ::: q( ::: product ::: function q
\int_0^1 \lambda \, d\lambda^2 ::: \lambda^2 ::: d(lambda^2) ::: (d lambda)^2
\log x y ::: \log ::: log(x)*y ::: log(x*y)
\sin x/2 ::: \sin ::: sin(x)/2 ::: sin(x/2)
\log(1+x)^2 ::: \log ::: (log(1 + x))^2 ::: log((1 + x)^2)
\cosh^{-1} x ::: \cosh ::: 1/cosh(x) ::: inverse
x^23 ::: ^23 ::: ^{23} ::: times 3
{a+b}^2 ::: {a ::: all of a+b ::: last symbol
2\frac{1}{2} ::: \frac ::: 2*1/2 ::: one number
1e-5 ::: e-5 ::: 1*exp(1) ::: one number
x^{(k)} ::: x^ ::: power k ::: derivative
\sum_{j=1}^n j + j^2 ::: + j ::: inside ::: outside
\frac{dy}{dx} ::: \frac ::: constant ::: function of x
2x\,dx ::: dx ::: differential ::: d*x
e^{i\pi} ::: i\pi ::: imaginary ::: real i
p_k^M + 1 ::: p_k ::: power M ::: label
\sin(n+1)x ::: \sin ::: sin(n + 1)*x ::: sin((n + 1)*x)
a > 1, b > 0 ::: b > ::: side condition ::: second claim
x + 1 > x \text{always} ::: \text ::: factor ::: remark
a &= b & c &= d \\ &= x & &= y ::: = x ::: first ::: last
(a)_n ::: (a) ::: rising ::: falling
a = b, \quad ab > 1 ::: ab > ::: side condition ::: second claim
2\Delta x ::: \Delta ::: increment ::: product
\pi^2 (1 - \pi) ::: \pi ::: constant ::: probability
LL + 1 ::: LL ::: one name LL ::: L*L
MSE + 1 ::: MSE ::: one name MSE ::: M*S*E
\max_{1 \le k \le n} k^2 ::: \max ::: whole k ::: real k
0 < x, y < 1 ::: , y ::: both bounds ::: one bound
[ab]_0^1 ::: [ab ::: for a ::: for b
|a + b|c| + d| ::: |a ::: in turn ::: inside
||x||^2 ::: ||x ::: norm ::: twice
""")

REFUSED = table(r"""
\int_0^1 x ::: no differential
\int x \, dx ::: both of its limits
\sum_{i=1}^n x_i ::: sequence
x_{(1)} ::: subscript
E[X + Y] ::: expectations
\|x\|^2 ::: brackets do not match|vectors
1 + \dots + n ::: dots
a \pm b ::: two signs
a \approx b ::: no exact relation
\foo x ::: \\foo is not read
(a + b ::: no partner
\frac{a} ::: lacks an argument
g(x, y) ::: not a known function
\limsup_{n \to \infty} n ::: \\limsup is not read
x = 10,000 ::: thousands
x > 0 \text{ almost surely} ::: words are not read
x % + 1 ::: hide the rest
\def\a{\a}\a ::: recursive
""")


@pytest.mark.parametrize(("latex", "plain"), MEANINGS)
def test_meaning(latex, plain):
    assert claim_of(f"${latex}$").states == plain


@pytest.mark.parametrize(("latex", "place", "first", "second"), AMBIGUOUS)
def test_an_ambiguous_formula_is_refused_with_its_place_and_both_readings(
    latex, place, first, second
):
    with pytest.raises(sp.InputError, match="ambiguous") as caught:
        claim_of(f"${latex}$")
    one, other = str(caught.value).partition(" at position ")[0].split(" or ", 1)
    assert first in one
    assert second in other
    assert f"at position {latex.index(place) + 2} of" in str(caught.value)


@pytest.mark.parametrize(("latex", "cause"), REFUSED)
def test_a_refusal_names_its_cause(latex, cause):
    with pytest.raises(sp.InputError, match=cause):
        claim_of(f"${latex}$")


def test_what_the_claim_says_of_a_name_settles_it():
    assert claim_of("$f(x + 1)$", let={"f(t)": "t^2"}).states == "f(x + 1)"
    assert claim_of("$f(x + 1)$", given="f > 0").states == "f*(x + 1)"
    assert claim_of("$h(1 - x)$", prior="horseshoe").states == "h(1 - x)"
    assert claim_of("$2^i$", integer="i").states == "2^i"
    with pytest.raises(sp.InputError, match="sequence"):
        claim_of("$a_{n+1} < a_n$", let={"a_n": "c_n/n"})
    with pytest.raises(sp.InputError, match="either Euler's number or the variable e"):
        claim_of("$e^x > 1$", given="e > 1")


def test_the_reader_knows_each_function_of_a_prior():
    (case,) = cases(Claim(states="0 == 0", priors=("horseshoe",)))
    words = case.problem.scope.vocabulary.words
    assert {name for name in words if max(words[name].counts)} == PRIOR_FUNCTIONS


@pytest.mark.parametrize("text", ["$\frac{1}{2} > 0$", "$\nu > 0$", "$\theta > 0$", "$\beta > 0$"])
def test_a_backslash_that_python_took_is_noticed(text):
    with pytest.raises(sp.InputError, match="backslash was lost"):
        sp.check(text)
