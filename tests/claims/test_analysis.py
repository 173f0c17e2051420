"""Each rule of analysis proves a classical fact, and not a false one just beyond its conditions."""

import pytest
from proving import proof

# The words that name the rule, what it proves, and its near miss.
INTEGRALS = [
    (
        "gamma integral",
        "integral(t^(s-1)*exp(-b*t^2), t, 0, oo) == Gamma(s/2)/(2*b^(s/2)); s > 0; b > 0",
        "integral(t^(s-1)*exp(-b*t^2), t, 0, oo) == Gamma(s/2)/(2*b^(s/2)); s > -1; s != 0; b > 0",
    ),
    (
        "beta integral",
        "integral(exp(a*x)/(1 + exp(x))^(a+b), x, -oo, oo) == Beta(a, b); a > 0; b > 0",
        "integral(exp(a*x)/(1 + exp(x))^(a+b), x, -oo, oo) == Beta(a, b); a > 1; b > -1; b != 0",
    ),
    (
        "beta integral",
        "integral(log(t)*t^(a-1)*(1-t)^(b-1), t, 0, 1) "
        "== Beta(a, b)*(digamma(a) - digamma(a + b)); a > 0; b > 0",
        "integral(log(1-t)*t^(a-1), t, 0, 1) == -1/a^2; a > 0",
    ),
    (
        "Bessel",
        "integral(t^(s-1)*exp(-x*(t + 1/t)), t, 0, oo) == 2*besselk(s, 2*x); x > 0",
        "integral(t^(s-1)*exp(-x*(t + 1/t)), t, 0, 1) == besselk(s, 2*x); x > 0",
    ),
    (
        "Kummer",
        "integral(exp(-w*k)/sqrt(k*(1-k)), k, 0, 1) == pi*hyp1f1(1/2, 1, -w)",
        "integral(exp(-w*k)/sqrt(k*(1-k)), k, 0, 1) == pi*hyp1f1(1/2, 1, w)",
    ),
    (
        "Tricomi",
        "integral(t^(a-1)*(1+t)^(b-a-1)*exp(-z*t), t, 0, oo) == Gamma(a)*hyperu(a,b,z); a>0; z>0",
        "integral(t^(a-1)*(1+t)^(b-a-1)*exp(-z*t), t, 0, oo) < oo; a > 0; z >= 0",
    ),
    (
        "antiderivative",
        "integral(x^2*exp(-(x - m)^2/2), x, -oo, oo) == (1 + m^2)*sqrt(2*pi)",
        "integral(exp(-a*x^2 + x), x, -oo, oo) < oo; a >= 0",
    ),
    (
        "antiderivative",
        "integral(abs(t), t, -1, x) == (x^2 + 1)/2; x > 0",
        "integral(abs(t), t, -1, x) == (x^2 + 1)/2; x > -1",
    ),
    (
        "gamma integral",
        "integral(integral(exp(-x*(1 + y^2)), y, 0, oo), x, 0, oo) == pi/2",
        "integral(integral((x^2 - y^2)/(x^2 + y^2)^2, y, 0, 1), x, 0, 1) == -pi/4",
    ),
    (
        "1/(t + 1) > 1/2",
        "integral(t^n/(1 + t), t, 0, 1) > 1/(2*(n + 1)); n >= 0",
        "integral(exp(-x*t^2)*t/(1 + t), t, 0, 1) < 1 - log(2); x >= 0",
    ),
    (
        "It is enough",
        "integral(t^n*exp(t^2), t, 0, 1) >= integral(t^m*exp(t^2), t, 0, 1); m >= n >= 0",
        "integral(t^n*exp(t^2), t, 0, 1) > integral(t^m*exp(t^2), t, 0, 1); m >= n >= 0",
    ),
    (
        "comparison of integrands",
        "integral(t^n*exp(t^2), t, 0, 1) > integral(t^(n+1)*exp(t^2), t, 0, 1); n >= 0",
        "integral(t^n*exp(t^2), t, 0, 2) > integral(t^(n+1)*exp(t^2), t, 0, 2); n >= 0",
    ),
    (
        "a wave",
        "abs(integral(sin(x*t)*exp(-t)/(1 + t), t, 0, oo)) <= 1",
        "integral(cos(x*t)*exp(-t)/(1 + t), t, 0, oo) >= 1/10",
    ),
    (
        "change of variable",
        "integral(atan(exp(w*k)), k, 0, 1) == integral(atan(exp(w/(1 + t)))/(1 + t)^2, t, 0, oo)",
        "integral(atan(exp(w*k)), k, 0, 1) == integral(atan(exp(w/(1 + t)))/(1 + t)^3, t, 0, oo)",
    ),
    (
        "The slope of",
        "diff(integral(exp(-x*t)/(1 + t^2), t, 0, oo), x) < 0; x > 0",
        # It is pi/2 times the sign of x.
        "diff(integral(x/(1 + x^2*t^2), t, 0, oo), x) == 0",
    ),
    (
        "The slope of",
        "diff(M(0, w), w) == -M(1, w); w > 0 @ half_cauchy",
        # At 0 the left side is 1, and the right is 0.
        "diff(integral(x^3*exp(-x^2*t), t, 0, oo), x) "
        "== integral((3*x^2-2*x^4*t)*exp(-x^2*t), t, 0, oo)",
    ),
    (
        "The slope of",
        "diff(integral(exp(t^2), t, 0, abs(x)), x) > 0; x > 0",
        "diff(integral(exp(t^2), t, 0, abs(x)), x) >= 0; x >= 0",
    ),
    (
        "Euler",
        "integral(t^(s-1)/sqrt(1 + z*t), t, 0, 1) == hyp2f1(1/2, s, s + 1, -z)/s; s > 0; z > 0",
        "integral(sqrt(t*(1 - t))/(1 + z*t)^2, t, 0, 1) < oo; z >= -1",
    ),
    (
        "Tonelli",
        "integral(integral(exp(-x*(1 + y^2))*atan(y), y, 0, oo), x, 0, oo) < oo",
        "integral(integral((x - y)/(x + y)^3, y, 0, 1), x, 0, 1) == -1/2",
    ),
    (
        "linearity",
        "integral(t^2*atan(a + t), t, 0, 2) "
        "== integral(t^2*atan(a + t), t, 0, 1) + integral(t^2*atan(a + t), t, 1, 2) "
        "and integral((1 + t)*exp(a*t^3), t, 0, 1)^2 "
        "== (integral(exp(a*t^3), t, 0, 1) + integral(t*exp(a*t^3), t, 0, 1))^2",
        "integral(exp(-t)/(1 + t), t, 0, oo) "
        "== integral(1/(1 + t), t, 0, oo) - integral((1 - exp(-t))/(1 + t), t, 0, oo)",
    ),
    (
        "comparison",
        "integral(exp(t^2), t, 0, x) > 0; x > 0",
        "integral(exp(t^2), t, 0, x) > 0; x >= 0",
    ),
    (
        "a longer range",
        "integral(exp(-x*t)*t^a, t, 0, 1) < Gamma(a + 1)/x^(a + 1); x > 0; a > 0",
        "integral(exp(-x*t)*(1 - t)/(1 + t^3), t, 0, 1) <= 1/x - 1/x^2; x > 0",
    ),
    (
        "interval enclosures",
        "integral(floor(t)*exp(-t^3), t, 0, 2) < 1/10 and sin(1) < 1",
        "integral(floor(t)*exp(-t^3), t, 0, 2) < 2/25",
    ),
]
ORDERS = [
    (
        "Laplace",
        "integral(exp(-x*cosh(t)), t, 0, oo) ~ sqrt(pi/(2*x))*exp(-x) # x -> oo",
        # h is least at both ends.
        "integral(exp(-x*t*(1 - t))/(1 + t), t, 0, 1) ~ 1/x # x -> oo",
    ),
    (
        "Laplace",
        "integral(exp(-x*t)/(1 + sin(t)), t, 0, 1) == 1/x - 1/x^2 + O(1/x^3) # x -> oo",
        "integral(exp(-x*t)/(1 + sin(t)), t, 0, 1) == 1/x - 1/x^2 + o(1/x^3) # x -> oo",
    ),
    (
        "Laplace",
        "integral(t^x*exp(-t)/(1 + t^2), t, 0, oo) ~ sqrt(2*pi*x)*x^(x - 2)*exp(-x) # x -> oo",
        "integral(exp(-x*t)/(t + 1/x)/(1 + t), t, 0, oo) ~ 1 # x -> oo",
    ),
    (
        "Karamata",
        "integral(t^(a-1)*atan(1+t)/(1 + x*t), t, 0, 1) ~ pi/4*Beta(a, 1-a)/x^a; 0<a<1 # x -> oo",
        "integral(t^(a-1)*atan(1+t)/(1 + x*t), t, 0, 1) == O(1/x^a); 0 < a <= 1 # x -> oo",
    ),
    (
        "Karamata",
        "integral(1/((1 + u)*sqrt(u^2 + tau^2)), u, 0, 1) ~ log(1/tau) # tau -> 0+",
        "integral(log(1/u)/((1 + u)*sqrt(u^2 + tau^2)), u, 0, 1) ~ log(1/tau)^2 # tau -> 0+",
    ),
    (
        "dominated convergence",
        "limit(integral((1 + t/n)^(-n)*atan(t), t, 0, oo), n, oo) "
        "== integral(exp(-t)*atan(t), t, 0, oo)",
        # The mass escapes to infinity.
        "limit(integral(exp(-t/n)/n*atan(t), t, 0, oo), n, oo) == 0",
    ),
    (
        "dominated convergence",
        "limit(integral(exp(-t)/(1 + t^n), t, 1, oo), n, oo) == 0",
        "limit(integral(atan(1 + t^2)/(1 + (t - n)^2), t, -oo, oo), n, oo) == 0",
    ),
    (
        "l'Hopital",
        "integral(1/log(t), t, 2, x) == x/log(x) + x/log(x)^2 + O(x/log(x)^3) # x -> oo",
        "integral(t^a*atan(t), t, 1, x) ~ pi/2*x^(a + 1)/(a + 1); a > -2; a != -1 # x -> oo",
    ),
    (
        "Stolz",
        "sum(2^j/j, j, 1, n) ~ 2^(n + 1)/n | n # n -> oo",
        "sum(exp(-j)*log(j), j, n, oo) ~ exp(-n)*log(n) | n # n -> oo",
    ),
    (
        "Riemann",
        "limit(sum(sqrt(1 + j/n), j, 1, n)/n, n, oo) == 2*(sqrt(8) - 1)/3 | n",
        # The terms are 1, but the function that they sample has the integral 0.
        "limit(sum(cos(2*pi*j), j, 1, n)/n, n, oo) == 0 | n",
    ),
    (
        "a uniform bound",
        "x^n == o(1); 0 < x < 1/2 # n -> oo : x",
        "x^n == o(1); 0 < x < 1 # n -> oo : x",
    ),
    (
        "a uniform bound",
        "integral(exp(-x*t)/(t + tau), t, 0, 1) == O(log(1/tau)); x > 0; tau > 0 # tau -> 0 : x",
        "integral(exp(-x*t)/(t + tau), t, 0, 1) == O(log(1/tau)); tau > 0 # tau -> 0 : x",
    ),
    (
        "a uniform bound",
        "integral(exp(-x*t)*t/(1 + t^3), t, 0, 1) == O(1/x^2); x > 1",
        "integral(exp(-x*t)*t/(1 + t^3), t, 0, 1) == O(1/x^3); x > 1",
    ),
    (
        "a uniform bound",
        "1/integral(exp(-x*t)/(1 + t^3), t, 0, 1) == O(x); x > 2",
        "1/integral(exp(-x*t)/(1 + t^3), t, 0, 1) == O(x); x > 0",
    ),
    (
        "a uniform bound",
        "integral(1/sqrt(t), t, 0, x) == O(1); 0 < x < 1",
        "integral(1/t, t, 0, x) == O(1); 0 < x < 1",
    ),
    (
        "a uniform bound",
        "0^x*sum(1/j, j, 1, n) == O(1); 0 < x <= 1 | n # n -> oo : x",
        "0^x*sum(1/j, j, 1, n) == O(1); 0 <= x <= 1 | n # n -> oo : x",
    ),
    (
        "Laplace",
        "integral(t*exp(-x*t)/(1 + t^3), t, 0, oo) ~ 1/x^2 # x -> oo",
        # The integrand is 0 only up to a kink that has no closed form.
        "integral(max(0, t^5 + t - 1)*exp(-x*t), t, 0, oo) == o(exp(-x)) # x -> oo",
    ),
    (
        "dominated convergence",
        "limit(integral(1/((t + 1/n)*(1 + t^n)), t, 0, 1), n, oo) == oo",
        "limit(integral((t - 1/2)/(t*(1 - t) + 1/n), t, 0, 1), n, oo) == oo",
    ),
    ("leading terms", "limit(abs(x), x, 0) == 0", "limit(abs(x)/x, x, 0) == 1"),
    ("leading terms", "limit(sin(pi*n), n, oo) == 0 | n", "limit(sin(pi*n), n, oo) == 0"),
    ("leading terms", "sign(x)^2 == exp(o(1)) # x -> 0", "sign(x) == exp(o(1)) # x -> 0"),
    ("leading terms", "2*x >= x*exp(o(1)) # x -> 0+", "2*x >= x*exp(o(1)) # x -> 0"),
    ("a uniform bound", "x < O(x); x > 0", "x < O(x); x >= 0"),
    ("a uniform bound", "1 - cos(x) == O(x^2)", "1 - cos(x) == O(x^3)"),
    ("leading terms", "2 + sin(x) > 1/x # x -> oo", "1/2 + sin(x) > 0 # x -> oo"),
    (
        "Laplace",
        "limit(phi(w), w, oo) == p + 2*a; p >= 3; a > -1; b > 0 @ u_shaped",
        "limit(phi(w), w, oo) == p + 2*a; p >= 3; a > 0; c >= 0 @ u_shaped(b=1, h=kappa^c)",
    ),
    (
        "Laplace",
        "tauberian_limit(1) == Gamma(p/2 + a + 1); p >= 3; a > -1; c1 > 0 @ log_adjusted(b=1/2)",
        "M(0, w) < oo; w > 0; a >= -1/2 @ u_shaped(b=1)",
    ),
]
SUMS = [
    (
        "telescoping",
        "sum(q^j, j, 0, n) == (1 - q^(n + 1))/(1 - q); q != 1; n >= 0 | n",
        "sum(j, j, 1, n) == n*(n + 1)/2 | n",
    ),
    (
        "binomial series",
        "sum(j*q^j, j, 1, oo) == q/(1 - q)^2; -1 < q < 1",
        "sum(j*q^j, j, 1, oo) == q/(1 - q)^2; -1 <= q < 1",
    ),
    (
        "exponential series",
        "sum(j^2*exp(-l)*l^j/factorial(j), j, 0, oo) == l + l^2; l > 0",
        "sum(exp(-l)*l^j/factorial(j), j, 1, oo) == 1; l > 0",
    ),
    (
        "exponential series",
        "sum((j + 1)^2/factorial(j), j, 0, oo) == 5*exp(1)",
        "sum((j + 1)^13/factorial(j), j, 0, oo) == 27644437*exp(1)",  # That of j^13.
    ),
    (
        "binomial theorem",
        "sum(j*binomial(n, j)*q^j*(1 - q)^(n - j), j, 0, n) == n*q; 0 <= q <= 1; n >= 1 | n",
        "sum(binomial(n, j)*q^j*(1 - q)^(n - j), j, 0, n - 1) == 1; 0 < q < 1; n >= 1 | n",
    ),
    (
        "its terms are monotone",
        "sum(exp(-j^2*x), j, 1, oo) <= sqrt(pi/x)/2; x > 0",
        # Its largest term lies inside, so the integral is no bound.
        "sum(exp(-(j - 3)^2*x), j, 1, oo) <= sqrt(pi/x); x > 0",
    ),
    (
        "leading terms",
        "sum((-1)^j/log(j + 1), j, 1, oo) < oo",
        "sum((-1)^j*j/(j + 1), j, 1, oo) < oo",
    ),
    (
        "a maximum",
        "sup(t*x - t^2/2, t, -oo, oo) == x^2/2",
        "sup(t*x - t^2/2, t, 0, oo) == x^2/2",
    ),
    ("a maximum", "sup(x/(1 + x), x, 0, oo) == 1", "sup(x/(1 + x), x, 0, oo) < 1"),
    ("a maximum", "sup(x*sign(x), x, 1, 2) == 2", "sup(1 - sign(x), x, 0, 1) == 0"),
    (
        "zeta series",
        "sum(j^(-s), j, 1, oo) == zeta(s); s > 1",
        "sum(j^(-s), j, 1, oo) == zeta(s); s > 0; s != 1",
    ),
    (
        "Bessel's series",
        "sum(z^j/factorial(j)^2, j, 0, oo) == besseli(0, 2*sqrt(z)); z > 0",
        "sum(z^j/factorial(j)^2, j, 0, oo) == besseli(0, 2*sqrt(abs(z)))",
    ),
    (
        "Kummer's series",
        "sum(z^j/(factorial(j)*(j + a)), j, 0, oo) == hyp1f1(a, a + 1, z)/a; a > 0",
        "sum(z^j/(factorial(j)*(j + a)), j, 0, oo) < oo; a > -2; a != 0",
    ),
    (
        "Gauss's series",
        "sum(z^j/(j + a), j, 0, oo) == hyp2f1(1, a, a + 1, z)/a; a > 0; 0 < z < 1",
        "sum(z^j/(j + a), j, 0, oo) < oo; a > 0; 0 < z <= 1",
    ),
    (
        "summation",
        "sum(integral(t^(n - 1), t, 0, 1), j, 1, n) == 1; n >= 1 | n",
        # The empty sum is 0, whatever its terms would be.
        "sum(integral(t^(n - 1), t, 0, 1), j, 1, n) == 1; n >= 0 | n",
    ),
    (
        "comparison",
        "2*sup(exp(-t^2)*integral(exp(-t^4 - a^2), t, 0, 1), t, -oo, oo) <= 2",
        # The variable of the supremum is not that of the integral.
        "2*sup(integral(exp(-t^4 - a^2), t, -1, 1) - 2*exp(-t^4 - a^2), t, -oo, oo) <= 0",
    ),
    (
        "comparison",
        "sup(1 - x^2, x, -1, 1) + integral(exp(a*t^3)/(1 + t^2), t, 0, 1) >= 1; a > 0",
        # The integral stands inside the supremum too.
        "sup(1 - x^2 - 2*integral(exp(a*t^3)/(1 + t^2), t, 0, 1), x, -1, 1) "
        "+ integral(exp(a*t^3)/(1 + t^2), t, 0, 1) >= 0; a > 0",
    ),
]
ROWS = [*INTEGRALS, *ORDERS, *SUMS]


@pytest.mark.parametrize(("rule", "fact"), [row[:2] for row in ROWS], ids=range(len(ROWS)))
def test_a_rule_proves_a_classical_fact(rule, fact):
    assert rule in (proof(fact) or "")


@pytest.mark.parametrize("miss", [row[2] for row in ROWS], ids=range(len(ROWS)))
def test_a_near_miss_is_not_proved(miss):
    assert proof(miss, glances=False) is None
