"""Seeded fuzzing: a formula keeps its value however it is typeset, and rubbish is only refused."""

import math
import os
import random
from contextlib import suppress

import pytest

import shrinkproof as sp
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.theory.claims.files import parse_claims
from shrinkproof.theory.formulas.syntax import parse

ROUNDS = int(os.environ.get("SHRINKPROOF_FUZZ", "400"))
NAMES = {"x": ("x", 0.7), r"\beta ": ("beta", 1.3), "w_1": ("w_1", 2.1), r"\hat{a}": ("a_hat", 0.4)}
BRACKETS = ["(%s)", r"\left(%s\right)", r"\{%s\}", r"\bigl[%s\bigr]"]
SUM, PRODUCT, FACTOR, ATOM = range(4)
# The form, its level, those that its two parts need, and its value.
FORMS = [
    ("%s + %s", SUM, SUM, PRODUCT, lambda a, b: a + b),
    ("%s - %s", SUM, SUM, PRODUCT, lambda a, b: a - b),
    ("-%s + %s", SUM, PRODUCT, PRODUCT, lambda a, b: b - a),
    ("%s %s", PRODUCT, FACTOR, FACTOR, lambda a, b: a * b),
    (r"%s \cdot %s", PRODUCT, PRODUCT, FACTOR, lambda a, b: a * b),
    ("%s/%s", PRODUCT, PRODUCT, FACTOR, lambda a, b: a / b),
    (r"\frac{%s}{%s}", FACTOR, SUM, SUM, lambda a, b: a / b),
    (r"{%s \over %s}", FACTOR, SUM, SUM, lambda a, b: a / b),
    ("%s^{%s}", FACTOR, ATOM, SUM, math.pow),
    (r"e^{%s} %s", PRODUCT, SUM, FACTOR, lambda a, b: math.exp(a) * b),
    (r"%s \sqrt{%s}", PRODUCT, FACTOR, SUM, lambda a, b: a * math.sqrt(b)),
    (r"%s \log %s", SUM, FACTOR, ATOM, lambda a, b: a * math.log(b)),
    (r"\left|%s\right| %s", PRODUCT, SUM, FACTOR, lambda a, b: abs(a) * b),
    (r"|%s - %s|", ATOM, PRODUCT, PRODUCT, lambda a, b: abs(a - b)),
    (r"\max\{%s, %s\}", FACTOR, SUM, SUM, max),
]
PIECES = r"""
x y e d i f 0 1 2.5 + - / = < , . ; ! ' | ( ) [ ] { } { } ^ _ ^ _ & \\ \le \in \to \quad \frac \sqrt
\int \int_0^1 dx \sum \sum_{j=1}^n \lim_{x\to0} \max \log \sin \Gamma \pi \infty \left \right \hat
\text{for} \text \mathrm \mathbb{R} \begin{cases} \end{cases} \begin \over \{ \} \dots \def
\newcommand \let \a #1 # \iffalse \label \stackrel \underbrace \frac{d}{dx} := \implies é $ \[ \]
\input \operatorname{erf} \rm \cal {}_1F_1 \wedge I f(x) x>0 \text{as} \begin{array} \mathbf
"""


def typeset(rng, depth, level=SUM):
    """LaTeX and its value, built together."""
    if not depth:
        latex = rng.choice([*NAMES, "2", "3"])
        return latex, NAMES[latex][1] if latex in NAMES else int(latex)
    form, own, *needed, value = rng.choice(FORMS)
    (first, a), (second, b) = (typeset(rng, rng.randrange(depth), need) for need in needed)
    latex = form % (first, second)
    return rng.choice(BRACKETS) % latex if own < level else latex, value(a, b)


def value_of(node):
    parts = [*map(value_of, node.children)]
    if node.kind in ("name", "number"):
        return dict(NAMES.values()).get(node.text) or float(node.text)
    if node.kind == "call":
        return {"abs": abs, "max": max}.get(node.text, getattr(math, node.text, None))(*parts)
    ways = {"negate": lambda a: -a, "invert": lambda a: 1 / a, "power": math.pow}
    whole = {"sum": sum, "product": math.prod}
    return ways[node.kind](*parts) if node.kind in ways else whole[node.kind](parts)


def test_what_is_read_has_the_value_that_was_typeset():
    rng, read, refused = random.Random(16), 0, 0
    while read + refused < ROUNDS:
        try:
            latex, expected = typeset(rng, 4)
        except (ArithmeticError, ValueError):
            continue
        try:
            plain = claim_of(f"${latex}$").states
        except sp.InputError:
            refused += 1
            continue
        read += 1
        assert value_of(parse(plain)) == pytest.approx(expected, rel=1e-6, abs=1e-9), latex
    assert read > 3 * refused


def rubbish(rng):
    return " ".join(rng.choices(PIECES.split(), k=rng.randint(1, 9)))


def test_rubbish_is_refused_or_gives_the_plain_grammar():
    rng, read = random.Random(17), []
    for _ in range(ROUNDS * 5):
        with suppress(sp.InputError):
            read.append(claim_of(f"${rubbish(rng)}$").states)
    assert read
    assert all(parse(text, parse("0") if text[0] in "<>=!~" else None) for text in read)


def test_a_draft_of_rubbish_is_a_claim_file(tmp_path):
    rng, path, count = random.Random(18), tmp_path / "paper.tex", 0
    for _ in range(ROUNDS // 4):
        displays = (rf"let ${rubbish(rng)}$ \[ 2x = {rubbish(rng)} \]" for _ in range(4))
        path.write_text("\n\n".join([*displays, rf"\[ {rubbish(rng)} \]"]), encoding="utf-8")
        found = sp.draft(path)
        if found.claims:
            assert [c.text for c in parse_claims(str(found))] == [c.text for c in found.claims]
        count += len(found.claims)
    assert count
