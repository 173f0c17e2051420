"""Each function's special values and relations, by its name. The DLMF's numbers are given."""

import re
from dataclasses import dataclass

from .record import Rules


@dataclass(frozen=True)
class Identities:
    """In a step, v is the function's value and w its derivative in z."""

    values: Rules = ()  # In simpler functions, wherever it is defined. They must terminate.
    images: Rules = ()  # At other arguments, or through the function that stands for its family.
    steps: tuple[tuple[str, int, str], ...] = ()  # (argument, 1 or -1, the value after that shift)
    bend: str = ""  # Its second derivative, if the steps use w.
    regular: str = ""  # Where the steps hold, and it is continuous in all its arguments.
    splits: tuple[tuple[int, str], ...] = ()  # (m, a rule that gives it through values near z/m)


def _whole(x: str, lo: int, hi: int) -> str:
    """A recurrence is run only for a few steps."""
    return f"{x} == floor({x}) and {lo} <= {x} <= {hi}"


def _symmetric(*rules: str) -> Rules:
    """Each rule, and then the same with a and b exchanged."""
    other = {"a": "b", "b": "a"}
    pairs = ((rule, re.sub(r"\b[ab]\b", lambda name: other[name[0]], rule)) for rule in rules)
    return tuple(rule for pair in pairs for rule in pair)


_CONFLUENT = "(a*v - (b - z)*w)/z"
_BESSEL = "(1 + nu^2/z^2)*v - w/z"

IDENTITIES = {
    "gamma": Identities(  # 5.5
        images=("pi/(sin(pi*z)*gamma(1 - z))",),
        steps=(("z", 1, "z*v"),),
        splits=(
            (2, "2^(z - 1)*gamma(z/2)*gamma(z/2 + 1/2)/sqrt(pi)"),
            (3, "3^(z - 1/2)*gamma(z/3)*gamma(z/3 + 1/3)*gamma(z/3 + 2/3)/(2*pi)"),
        ),
    ),
    "loggamma": Identities(
        images=("log(pi) - log(sin(pi*z)) - loggamma(1 - z) if z < 1",),
        steps=(("z", 1, "v + log(z)"),),
        splits=((2, "(z - 1)*log(2) - log(pi)/2 + loggamma(z/2) + loggamma(z/2 + 1/2)"),),
    ),
    "polygamma": Identities(  # 5.15
        images=(
            "polygamma(0, 1 - z) - pi*cos(pi*z)/sin(pi*z) if n == 0",
            "pi^2/sin(pi*z)^2 - polygamma(1, 1 - z) if n == 1",
            "polygamma(2, 1 - z) - 2*pi^3*cos(pi*z)/sin(pi*z)^3 if n == 2",
        ),
        steps=(("z", 1, "v + (-1)^n*gamma(n + 1)/z^(n + 1)"),),
        splits=(
            (2, "(polygamma(0, z/2) + polygamma(0, z/2 + 1/2))/2 + log(2) if n == 0"),
            (2, "(polygamma(n, z/2) + polygamma(n, z/2 + 1/2))/2^(n + 1) if n > 0"),
        ),
    ),
    "uppergamma": Identities(  # 8.4, 8.8
        values=(
            "gamma(a) if z == 0",
            "exp(-z) if a == 1",
            "sqrt(pi)*erfc(sqrt(z)) if 2*a == 1",
            f"(a - 1)*uppergamma(a - 1, z) + z^(a - 1)*exp(-z) if {_whole('2*a', 3, 60)}",
            f"(uppergamma(a + 1, z) - z^a*exp(-z))/a if {_whole('2*a', -60, -1)}",
        ),
        steps=(("a", 1, "a*v + z^a*exp(-z)"),),
    ),
    "lowergamma": Identities(
        values=(
            "0 if z == 0",
            "1 - exp(-z) if a == 1",
            "sqrt(pi)*erf(sqrt(z)) if 2*a == 1",
            f"(a - 1)*lowergamma(a - 1, z) - z^(a - 1)*exp(-z) if {_whole('2*a', 3, 60)}",
            f"(lowergamma(a + 1, z) + z^a*exp(-z))/a if {_whole('2*a', -60, -1)}",
        ),
        images=("gamma(a) - uppergamma(a, z)",),
    ),
    "expint": Identities(  # 8.19
        values=(
            "1/(n - 1) if z == 0",
            f"z^(n - 1)*uppergamma(1 - n, z) if {_whole('2*n', -58, 62)} and (n <= 1 or z != 0)",
        ),
        images=("z^(n - 1)*uppergamma(1 - n, z) if n <= 1 or z != 0",),
        steps=(("n", 1, "(exp(-z) - z*v)/n"),),
    ),
    "betainc": Identities(  # 8.17
        values=(
            "0 if z == 0",
            "beta(a, b) if z == 1",
            "z^a/a if b == 1",
            "-log(1 - z) if a == 1 and b == 0",
            "(1 - (1 - z)^b)/b if a == 1 and b != 0",
            "2*asin(sqrt(z)) if 2*a == 1 and 2*b == 1",
            "2*atanh(sqrt(z)) if 2*a == 1 and b == 0",
            f"betainc(a, b - 1, z) - betainc(a + 1, b - 1, z) if {_whole('b', 2, 12)}",
            f"betainc(a - 1, b, z) - betainc(a - 1, b + 1, z) if {_whole('a', 2, 12)}",
            "((a - 1)*betainc(a - 1, b, z) - z^(a - 1)*(1 - z)^b)/(a + b - 1)"
            f" if {_whole('2*a', 3, 24)} and {_whole('2*b', 0, 24)}",
            "((b - 1)*betainc(a, b - 1, z) + z^a*(1 - z)^(b - 1))/(a + b - 1)"
            f" if 2*a == 1 and {_whole('2*b', 3, 24)}",
        ),
        images=("beta(a, b) - betainc(b, a, 1 - z) if b > 0",),
        steps=(
            ("a", 1, "(a*v - z^a*(1 - z)^b)/(a + b)"), ("b", 1, "(b*v + z^a*(1 - z)^b)/(a + b)"),
        ),
    ),
    "besselk": Identities(  # 10.27, 10.29, 10.39
        values=(
            "besselk(-nu, z) if nu < 0",
            "sqrt(pi/2)*exp(-z)/sqrt(z) if 2*nu == 1",
            "besselk(nu - 2, z) + 2*(nu - 1)*besselk(nu - 1, z)/z"
            f" if {_whole('nu - 1/2', 1, 30)}",
        ),
        images=("besselk(-nu, z)",), steps=(("nu", 1, "nu*v/z - w"),), bend=_BESSEL,
    ),
    "besseli": Identities(
        values=(
            "1 if z == 0 and nu == 0",
            "0 if z == 0 and nu != 0",
            "besseli(-nu, z) if nu == floor(nu) and nu < 0",
            "sqrt(2/pi)*sinh(z)/sqrt(z) if 2*nu == 1 and z > 0",
            "sqrt(2/pi)*cosh(z)/sqrt(z) if 2*nu == -1",
            "besseli(nu - 2, z) - 2*(nu - 1)*besseli(nu - 1, z)/z"
            f" if {_whole('nu - 1/2', 1, 30)} and z > 0",
            "besseli(nu + 2, z) + 2*(nu + 1)*besseli(nu + 1, z)/z"
            f" if {_whole('nu + 1/2', -30, -1)}",
        ),
        images=(
            "(-1)^nu*besseli(nu, -z) if nu == floor(nu)",
            "besseli(-nu, z) - 2*sin(pi*nu)*besselk(nu, z)/pi if z > 0",
        ),
        steps=(("nu", 1, "w - nu*v/z"),), bend=_BESSEL, regular="nu == floor(nu) or z > 0",
    ),
    "hyp1f1": Identities(  # 13.2, 13.3, 13.6
        values=(
            "1 if a == 0 or z == 0",
            f"hyp1f1(a + 1, b, z) - z*hyp1f1(a + 1, b + 1, z)/b if {_whole('a', -12, -1)}",
            f"exp(z)*hyp1f1(b - a, b, -z) if {_whole('a - b', 0, 12)}",
            "(b - 1)*(hyp1f1(a, b - 1, z) - hyp1f1(a - 1, b - 1, z))/z"
            f" if {_whole('a', 1, 12)} and {_whole('b - a', 1, 12)} and z != 0",
            "a*(-z)^(-a)*lowergamma(a, -z) if b == a + 1 and a != 0 and z < 0",
            "(b - 1)*z^(1 - b)*exp(z)*lowergamma(b - 1, z) if a == 1 and b != 1 and z > 0",
            "((b - 1)*hyp1f1(a, b - 1, z) - a*hyp1f1(a + 1, b, z))/(b - a - 1)"
            f" if {_whole('b - a', 2, 12)} and a > 0 and z < 0",
            f"exp(z)*hyp1f1(b - a, b, -z) if {_whole('a', 2, 12)} and b > a and z > 0",
            "gamma(a + 1/2)*exp(z/2)*(abs(z)/4)^(1/2 - a)*besseli(a - 1/2, abs(z)/2)"
            " if b == 2*a and a > 0 and z != 0",
        ),
        images=("exp(z)*hyp1f1(b - a, b, -z)",),
        steps=(("a", 1, "v + z*w/a"), ("b", -1, "v + z*w/(b - 1)")), bend=_CONFLUENT,
    ),
    "hyperu": Identities(
        values=(
            "1 if a == 0",
            "z^(-a) if b == a + 1",
            "z*hyperu(a + 1, b + 1, z) + (a + 1 - b)*hyperu(a + 1, b, z)"
            f" if {_whole('a', -12, -1)}",
            f"hyperu(a, b - 1, z) + a*hyperu(a + 1, b, z) if {_whole('b - a', 2, 12)}",
            "z^(1 - b)*exp(z)*uppergamma(b - 1, z) if a == 1",
            f"(hyperu(a - 1, b, z) - hyperu(a - 1, b - 1, z))/(a - 1) if {_whole('a', 2, 12)}",
            f"z^(1 - b)*hyperu(a - b + 1, 2 - b, z) if {_whole('a - b', 0, 11)}",
            "exp(z/2)*z^(1/2 - a)*besselk(a - 1/2, z/2)/sqrt(pi) if b == 2*a",
        ),
        images=("z^(1 - b)*hyperu(a - b + 1, 2 - b, z)",),
        steps=(("a", 1, "(a*v + z*w)/a/(a - b + 1)"), ("b", 1, "v - w")), bend=_CONFLUENT,
    ),
    "hyp2f1": Identities(  # 15.4, 15.5, 15.8
        values=_symmetric(
            "1 if a == 0 or z == 0",
            "hyp2f1(a + 1, b, c, z) - b*z*hyp2f1(a + 1, b + 1, c + 1, z)/c"
            f" if {_whole('a', -12, -1)}",
            "gamma(c)*gamma(c - a - b)/gamma(c - a)/gamma(c - b)"
            " if z == 1 and c > a + b and c > a and c > b",
            "(1 - z)^(c - a - b)*hyp2f1(c - a, c - b, c, z)"
            f" if {_whole('a - c', 0, 12)} and z < 1",
            "-log(1 - z)/z if a == 1 and b == 1 and c == 2 and z != 0",
            "log_ratio(1 - z) if a == 1 and b == 1 and c == 2",
            "(1 - (1 - z)^(1 - b))/(1 - b)/z if a == 1 and c == 2 and b != 1 and z != 0 and z < 1",
            "atan(sqrt(-z))/sqrt(-z) if 2*a == 1 and b == 1 and 2*c == 3 and z < 0",
            "asinh(sqrt(-z))/sqrt(-z) if 2*a == 1 and 2*b == 1 and 2*c == 3 and z < 0",
            "(2/(1 + sqrt(1 - z)))^(2*a) if 2*b == 2*a + 1 and c == 2*a + 1 and z < 1",
            "a*z^(-a)*betainc(a, 1 - b, z) if c == a + 1 and a > 0 and 0 < z < 1",
            "a*(-z)^(-a)*betainc(a, b - a, z/(z - 1)) if c == a + 1 and a > 0 and z < 0",
            "(c - 1)*z^(1 - c)*(1 - z)^(c - b - 1)*betainc(c - 1, b - c + 1, z)"
            " if a == 1 and c > 1 and 0 < z < 1",
        ),
        images=("hyp2f1(b, a, c, z)", "(1 - z)^(-a)*hyp2f1(a, c - b, c, z/(z - 1)) if z < 1"),
        steps=(("a", 1, "v + z*w/a"), ("b", 1, "v + z*w/b"), ("c", -1, "v + z*w/(c - 1)")),
        bend="(a*b*v - (c - (a + b + 1)*z)*w)/z/(1 - z)", regular="z < 1",
    ),
    "zeta": Identities(  # 25.4, 25.6. SymPy knows the polygamma functions at 1.
        values=(
            "-1/2 if z == 0",
            f"polygamma(z - 1, 1)/gamma(z) if {_whole('z/2', 1, 50)}",
            f"2*(2*pi)^(z - 1)*sin(pi*z/2)*gamma(1 - z)*zeta(1 - z) if {_whole('z', -99, -1)}",
        ),
        images=("2*(2*pi)^(z - 1)*sin(pi*z/2)*gamma(1 - z)*zeta(1 - z) if z < 0",),
    ),
    "zeta_derivative": Identities(
        values=("zeta(z) if n == 0", "-log(2*pi)/2 if n == 1 and z == 0"),
    ),
    "hurwitz_zeta": Identities(  # 25.11
        values=(
            "zeta(p) if z == 1",
            "(2^p - 1)*zeta(p) if 2*z == 1",
            "1/2 - z if p == 0",
            "(z - z^2)/2 - 1/12 if p == -1",
            f"(-1)^p*polygamma(p - 1, z)/gamma(p) if {_whole('p', 2, 100)}",
            f"hurwitz_zeta(p, z - 1) - (z - 1)^(-p) if {_whole('2*z', 3, 60)}",
        ),
        steps=(("z", 1, "v - z^(-p)"),),
        splits=((2, "(hurwitz_zeta(p, z/2) + hurwitz_zeta(p, z/2 + 1/2))/2^p"),),
    ),
}  # fmt: skip
