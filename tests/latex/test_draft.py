"""From a paper to a claim file."""

import pytest

import shrinkproof as sp
from shrinkproof.theory import limits
from shrinkproof.theory.claims.files import parse_claims

PAPER = r"""\documentclass{article}
\usepackage{amsmath,ours}
\def\beq{\begin{equation}} \def\eeq{\end{equation}}
\newcommand{\pow}[2][2]{(#2)^{#1}}
\begin{document}
Define
\[ w(x) = \frac{x^2}{1 + x^2}. \]
For $x > 0$ we have
\begin{align}
  x - x\,w(x) &= \frac{x}{1 + x^2} \label{eq:bias} \\ % a comment with a $
              &\le \frac{1}{2}.
\end{align}
\input{parts/second}
\iffalse \[ 1 = 2 \] \fi
\begin{verbatim} \[ 1 = 3 \] \end{verbatim}
\end{document}
\[ 1 = 4 \]
"""
SECOND = r"""\section{More}
\beq \label{eq:square} \pow{a+b} \le \pow[3]{s}, \quad a \ge 1, \eeq
where $s = \abs{a} + b$.
$$ E[X^2] = \int_0^1 t^2 \, dt = \frac13. $$
\[ Y \approx \mathbf{A} x \]
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper/parts").mkdir(parents=True)
    (tmp_path / "paper/parts/second.tex").write_text(SECOND)
    (tmp_path / "paper/ours.sty").write_text(r"\DeclarePairedDelimiter{\abs}{\lvert}{\rvert}")
    (path := tmp_path / "paper/main.tex").write_text(PAPER)
    return path


def drafted(folder, text):
    (folder / "main.tex").write_text(text)
    return sp.draft(folder / "main.tex")


def test_each_chain_has_its_label_line_definitions_and_conditions(paper):
    bias, square, third = parse_claims(str(sp.draft(paper)))
    assert (bias.id, bias.line, bias.given) == ("eq:bias", "main.tex:10", ("x > 0",))
    assert bias.steps == ("x - x*w(x) == x/(1 + x^2)", "<= 1/2")
    assert bias.let == (("w(x)", "x^2/(1 + x^2)"),)
    assert (square.id, square.line) == ("eq:square", "parts/second.tex:2")
    assert (square.states, square.given) == ("(a + b)^2 <= s^3", ("a >= 1",))
    assert square.let == (("s", "abs(a) + b"),)
    assert third.states == "integral(t^2, t, 0, 1) == 1/3"
    assert not any(claim.confirmed for claim in (bias, square, third))


def test_what_is_skipped_is_listed_with_its_reason(paper):
    text = str(sp.draft(paper))
    assert "parts/second.tex:4: in part: expectations and probabilities are not read" in text
    assert r"parts/second.tex:5: \approx: it states no exact relation" in text


def test_the_command_replaces_no_file(paper, cli):
    out = paper.with_suffix(".toml")
    assert "3 claims, 1 definition, 2 skipped" in cli("draft", paper, "--out", out).err
    assert cli("check", out, "--only", "eq:bias").status == 0
    out.write_text("mine")
    assert [cli("draft", paper, "--out", path).status for path in (out, paper)] == [2, 2]
    assert (out.read_text(), paper.read_text()) == ("mine", PAPER)


def test_no_input_leaves_the_folder(paper):
    outside = paper.parent.parent / "outside.tex"
    outside.write_text(r"\[ 1 + 1 = 5 \]")
    (paper.parent / "link.tex").symlink_to(outside)
    found = drafted(paper.parent, rf"\input{{../outside}} \input{{{outside}}} \input link ")
    assert not found.claims
    assert ["outside the paper's folder" in line for line in found.missed] == [True] * 3


def test_a_macro_keeps_to_its_group_and_one_of_two_meanings_is_not_chosen(tmp_path):
    found = drafted(
        tmp_path,
        r"""\newcommand\k{2} \ifdraft\newcommand\m{1}\else\newcommand\m{2}\fi
        \let\old\sqrt \renewcommand\sqrt[1]{\old{#1}}
        \begin{document} {\renewcommand\k{3} \[ 1 + \k = 4 \]} \[ \sqrt{4} = \k \]
        \[ 1 + \m = 2 \]""",
    )
    assert [claim.states for claim in found.claims] == ["1 + 3 == 4", "sqrt(4) == 2"]
    assert r"the macro \m is" in found.skipped[0].text


def test_a_definition_gives_way_to_the_next_and_a_name_to_its_section(tmp_path):
    found = drafted(
        tmp_path,
        r"""Let \[ f(x) = x, \quad c = 2. \] Then \[ 2f(c) = 4. \]
        \section{Next} Let \[ f(x) = \|x\|. \] Then \[ 2f(c) = 4. \]""",
    )
    first, second = found.claims
    assert dict(first.let) == {"f(x)": "x", "c": "2"}
    assert (second.let, second.functions) == ((), ("f",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\a{\a\a}\a", "macros may produce"),
        (r"\def\a#1{#1#1}\a\a", "macros may produce"),
        (r"\input{main}", "input itself"),
        ("x" * (limits.TEX_BYTES + 1), "larger than the limit"),
    ],
    ids=["doubling", "endless", "circle", "size"],
)
def test_limits(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 10_000)
    with pytest.raises(sp.InputError, match=cause):
        drafted(tmp_path, text)


@pytest.mark.parametrize("opener", ["{", "(", r"\sqrt", r"\log ", r"\hat", "x^{", r"\sum_{j=1}^2"])
def test_deep_nesting_skips_only_its_display(tmp_path, opener):
    closer = {"{": "}", "(": ")"}.get(opener[-1], "")
    found = drafted(tmp_path, rf"\[ 1 < {opener * 900} x {closer * 900} \] \[ 1 + 1 = 2 \]")
    assert (len(found.claims), len(found.skipped)) == (1, 1)


def test_a_run_of_letters_that_is_a_whole_side_is_one_name(tmp_path):
    found = drafted(tmp_path, r"\[ LL = b + b = 2b \]")
    assert [remark.text for remark in found.definitions] == ["LL = b + b"]
    assert [claim.states for claim in found.claims] == ["b + b == 2*b"]


def test_a_substitution_or_a_remark_does_not_break_a_chain(tmp_path):
    (claim,) = drafted(
        tmp_path,
        r"""\begin{align*} \int_0^1 2t \dd{t} &= \int_0^1 \dd{u}, \quad u = t^2 \\
        &= 1 && \text{(by calculus)} \\ &< 2 \end{align*}""",
    ).claims
    assert claim.text == "integral(2*t, t, 0, 1) == integral(1, u, 0, 1) == 1 < 2"


def test_a_passing_mention_keeps_a_definition(tmp_path):
    text = r"Let \[ f(x) = x. \] As $f$ rises, $f(0) = 0$ is least. Here \[ 2f(1) = 2. \]"
    assert drafted(tmp_path, text).claims[0].let == (("f(x)", "x"),)
