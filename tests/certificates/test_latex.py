"""A theorem in LaTeX states what was proven and no more, and it compiles."""

import copy
import shutil
import subprocess
from functools import cache

import pytest

import shrinkproof as sp
from shrinkproof.numerics.certificates.verifier.question import read_condition
from shrinkproof.reports.render.latex_math import MathPrinter


def left_open(theorem, index):
    certificate = copy.deepcopy(theorem.certificate)
    box = certificate["parts"][index]["box"]
    certificate["parts"][index] = {"box": box, "verdict": "undecided", "route": "undecided"}
    return sp.Theorem(certificate | {"verdict": "undecided"}, r"100% of \input{x} & more")


RESULTS = {
    "all p": lambda: sp.certify("half_cauchy"),
    "one": lambda: sp.certify("half_cauchy", 7),
    "low": lambda: sp.certify("half_cauchy", 2),
    "undecided": lambda: sp.certify("half_cauchy", 6, budget=3),
    "formula": lambda: sp.certify("u_shaped(b=1)", given="a <= p/2 - 2"),
    "boxes": lambda: sp.certify("u_shaped(a=1/2)", 6, "1/2 <= b <= 1"),
    "point": lambda: sp.certify("u_shaped(a=1/2)", 10, "1/50 <= b <= 1"),
    "tail": lambda: sp.certify("u_shaped(a=p/2, b=1)"),
    "names": lambda: sp.certify("u_shaped(a=b, b=my_scr)", 9, ["-1 <= b <= 0", "my_scr >= 1"]),
    "h": lambda: sp.certify("log_adjusted(a=0, b=(5*p+4)/(6*p), c1=1/3, c2=-2)", 10),
    "tilt": lambda: sp.certify("u_shaped(a=0, b=1/2, h=1-log(1-kappa))", given="p >= 200"),
    "part": lambda: left_open(result("boxes"), 0),
    "no end": lambda: left_open(result("all p"), -1),
}


@cache
def result(name):
    return RESULTS[name]()


def body(name):
    return " ".join(sp.latex(result(name)).partition("% Paste from here.")[2].split())


def statement(name):
    return body(name).partition(r"\end{theorem}")[0]


def test_the_half_cauchy_theorem_and_the_steps_that_it_used():
    assert r"\kappa^{-1/2} \, (1 - \kappa)^{-1/2}" in statement("all p")
    assert r"is not minimax for $p = 3, 4, 5$; \item is minimax for every $p \ge 6$" in body(
        "all p"
    )
    assert r"for $p = 3$, $R(\beta) \ge p + 0.5628" in body("all p")
    assert r"at least $0$ for $p \ge 17$" in body("all p")
    assert "Brown (1971)" in body("all p")
    assert "closed form" not in body("all p")
    assert not any(step in body("one") for step in ("square-root", "Comparison", "exact risk"))


def test_an_unbounded_H_is_not_called_bounded():
    assert r"(w - L) = (b + \epsilon) L$" in body("tilt")
    assert r"$\epsilon = 1/8$" in body("tilt")
    assert "epsilon" not in body("all p")


def test_the_hypotheses_include_what_was_assumed():
    assert r"Suppose that $a \le p / 2 - 2$ and $p \ge 3$." in statement("formula")
    assert "Suppose also that $a + p / 2 > 0$." in statement("formula")
    assert r"admissible if and only if $a \ge -1$" in statement("formula")


def test_a_counterexample_refutes_only_its_point():
    assert "is not minimax at $(p, b) = (10, 1/50)$." in statement("point")


def test_a_failure_in_all_dimensions_is_not_one_in_some():
    assert r"is not minimax for any $p \ge 3$" in statement("tail")


def test_what_is_undecided_is_no_theorem():
    assert r"\begin{theorem}" not in body("undecided")
    assert "neither proven nor refuted for $p = 6$" in body("undecided")
    assert r"is minimax for $6 \le p \le 16$" in statement("no end")
    assert "17" not in statement("no end")
    assert r"neither proven nor refuted for any $p \ge 17$" in body("no end")
    assert r"for $p = 6$, except perhaps where $1/2 \le b \le " in statement("part")


def test_names_and_reasons_stay_text():
    assert r"$a = \textsf{b}$, $b = \textsf{my\_scr}$" in body("names")
    assert r"100\% of \textbackslash{}input\{x\} \& more" in body("part")


def test_a_condition_keeps_its_logic():
    condition = read_condition("(0 < a <= 1 or a == 3) and not b == 2")
    assert MathPrinter().condition(condition) == r"($0 < a \le 1$ or $a = 3$) and $b \ne 2$"


def test_certify_and_recheck_write_the_same_page(cli, tmp_path):
    saved, page = tmp_path / "proof.json", tmp_path / "five.tex"
    assert cli("certify", "half_cauchy", "-p", 5, "--save", saved, "--out", page).status == 1
    assert "is not minimax for $p = 5$" in page.read_text()
    assert cli("recheck", saved, "--format", "latex").out == page.read_text()


def test_anything_else_is_refused():
    with pytest.raises(sp.InputError, match="a result of certify"):
        sp.latex("half_cauchy")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_page_compiles(tmp_path):
    pages = [sp.latex(result(name)).partition("% Paste from here.") for name in RESULTS]
    bodies = (page[2].replace(r"\end{document}", r"\newpage") for page in pages)
    (tmp_path / "all.tex").write_text("".join([pages[0][0], *bodies, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-800:]
    assert "Overfull" not in done.stdout
