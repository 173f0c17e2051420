"""Formulas in the order typed, and the marks on what a correction changes."""

import re
from xml.etree import ElementTree

import pytest

from shrinkproof.reports.render.comparison import compared_excerpts, formula, stated, where
from shrinkproof.reports.render.mathml import mathml
from shrinkproof.theory.formulas.records import RECORDS
from shrinkproof.theory.papers.catalogue import paper_names, read_paper


def tight(pieces):
    return re.sub(r"\{\}|\\,| ", "", "".join(pieces).replace("{-}", "-"))


def shown(pieces):
    """The characters that a browser draws. Parsing them also checks the markup."""
    return "".join("".join(ElementTree.fromstring(mathml(p)).itertext()) for p in pieces)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(1 - kappa)^(b - 1)", r"(1-\kappa)^{b-1}"),
        ("z + a - 2*y", "z+a-2y"),
        ("a - (b - c)", "a-(b-c)"),
        ("a - -b*c", "a-(-bc)"),
        ("-(a + b)", "-(a+b)"),
        ("-a^2 < (-a)^2", "-a^{2}<(-a)^{2}"),
        ("(a^b)^c != a^b^c", r"(a^{b})^{c}\nea^{b^{c}}"),
        ("x*-y", "x(-y)"),
        ("2*3*x*4", r"2\cdot3x\cdot4"),
        ("2*(1/3)", "2(1/3)"),
        ("a*b/c/d*f", r"\frac{ab}{cd}f"),
        ("x^(a/b*c) + x^(a/(b*c))", "x^{(a/b)c}+x^{a/(bc)}"),
        ("1e-3^2", r"(1\times10^{-3})^{2}"),
        ("sum(j + 1, j, 1, n)*n", r"\left(\sum_{j=1}^{n}(j+1)\right)n"),
        ("integral(f, t, 0, oo)^2", r"\left(\int_{0}^{\infty}f\mathrm{d}t\right)^{2}"),
        ("limit(x, x, 1, left)", r"\lim_{x\uparrow1}x"),
        ("(a < 1 or b < 1) and not c < 1", r"(a<1\text{or}b<1)\text{and}\text{not}(c<1)"),
        ("implies(iff(A, B), C)", r"(A\LeftrightarrowB)\RightarrowC"),
        ("besselk(nu, x)", r"K_{\nu}\left(x\right)"),
        ("zeta(2, x) < zeta(3)", r"\zeta\left(2,x\right)<\zeta\left(3\right)"),
    ],
)
def test_order_and_brackets_are_as_typed(text, latex):
    assert tight(formula(text).pieces) == latex


def test_a_claims_own_function_is_not_taken_for_a_known_one():
    assert shown(formula("gamma(x)").pieces) == "Γ(x)"
    assert shown(formula("gamma(x)", own=["gamma"]).pieces) == "\N{GREEK SMALL LETTER GAMMA}(x)"


@pytest.mark.parametrize("record", [r for r in RECORDS if r.names], ids=lambda r: r.name)
def test_each_function_shows_all_its_arguments(record):
    numbers = [str(701 + n) for n in range(record.counts[0])]
    text = shown(formula(f"{record.names.split()[0]}({', '.join(numbers)})").pieces)
    assert sorted(re.findall("70[0-9]", text)) == numbers


@pytest.mark.parametrize("name", paper_names())
def test_every_formula_of_a_paper_keeps_its_relations(name):
    claims = [claim for claim in read_paper(name).claims if claim.text]
    lines = {line.text: line for claim in claims for line in (*stated(claim), *where(claim))}
    typeset = [line for line in lines.values() if line.pieces]
    assert len(typeset) > len(claims)
    for line in typeset:
        assert shown(line.pieces).count("≤") == line.text.count("<="), line.text


def marks(old, new):
    sides = compared_excerpts([old], [new], {})
    trees = ([ElementTree.fromstring(mathml(p)) for p in line.pieces] for (line,) in sides)
    return tuple(
        "".join(text for tree in own for e in tree.findall(".//*[@class]") for text in e.itertext())
        .replace("\N{MINUS SIGN}", "-")
        .replace("\N{NO-BREAK SPACE}", " ")
        for own in trees
    )


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("x + 1 > x", "x + 1 > x", ("", "")),
        ("a - b + c", "a + b + c", ("-", "+")),
        ("-2*x", "2*x", ("-", "2")),
        ("a >= b", "a > b", ("≥", ">")),
        ("f(w)", "f(2*w)", ("", "2")),
        ("h(1) < oo", "0 < h(1) < oo", ("", "0<")),
        ("x > 0", "x > 0 and y > 1", ("", " and y>1")),
        ("integral(f(t), t, 1, oo)", "integral(f(t), t, 0, oo)", ("1", "0")),
        ("limit(f, x, 0, left)", "limit(f, x, 0, right)", ("↑", "↓")),
        ("a*b", "a/b", ("b", "b")),
        ("sin(x) + 1", "cos(x) + 1", ("sin(x)", "cos(x)")),
    ],
)
def test_only_what_changes_is_marked(old, new, marked):
    assert marks(old, new) == marked


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a + b/c", "(a + b)/c"),
        ("a - b", "b - a"),
        ("x < 1 and y < 1", "x < 1 or y < 1"),
        ("x < 1", "not x < 1"),
        ("diff(f, x)", "diff(f, x, 2)"),
        ("-a*b", "-c*b"),
        ("-(a*b)", "a*b"),
    ],
)
def test_no_change_goes_unmarked(old, new):
    assert any(marks(old, new))
