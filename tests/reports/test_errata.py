"""The sentence and the table follow from the verdicts, which these tests set by hand."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from shrinkproof.numerics.claims.finding import Finding, Witness
from shrinkproof.reports.render.errata import errata
from shrinkproof.reports.render.report import findings_page, latex_note
from shrinkproof.reports.render.review import Review
from shrinkproof.reports.render.sections import Sections
from shrinkproof.reports.render.summary import summary
from shrinkproof.reports.render.wording import headline
from shrinkproof.theory.claims.files import parse_claims
from shrinkproof.theory.papers.catalogue import paper_names, read_paper

CLAIMS = """
[[claim]]
id = "typo"
states = "y + 1 == 1 + z"
remark_kind = "notation"
correction = "y + 1 == 1 + y"

[[claim]]
id = "2.1"
states = "sqrt(x^2) == x"
correction = { given = "x > 0" }

[[claim]]
id = "2.2"
states = "abs(x) == x"
correction = { given = "x > 0" }

[[claim]]
id = "2.3"
states = "x^2 > 0"
correction = "x^2 >= 0"

[[claim]]
id = "theorem-1"
states = "x^2 + 1 > 0"
using = "2.3 (correction)"
correction = "x^2 + 2 > 0"

[[claim]]
id = "guess"
provenance = "own"
states = "x > 1"
"""
SLIPS = dict.fromkeys(("typo", "2.1", "2.2", "2.3", "guess"), "refuted")


def decided(claims, verdicts):
    """Proved, unless `verdicts` says otherwise of a claim or of "ID (correction)"."""

    def finding(claim):
        verdict = verdicts.get(claim.id.rpartition("/")[2], "proved")
        return Finding(
            claim,
            "not-checkable" if claim.not_checkable else verdict,
            evidence="exact",
            witness=Witness(left="0", right="1") if verdict == "refuted" else None,
            rests_on=tuple(dict(claim.lemmas)) if verdict == "proved" else (),
            correction=claim.correction and finding(claim.correction),
        )

    return [*map(finding, claims)]


def review(verdicts, text=CLAIMS):
    return Review.of_claims(decided(parse_claims(text), verdicts))


def paper_review(name, verdicts, only=""):
    paper = read_paper(name)
    return Review.of_paper(paper, decided([c for c in paper.claims if only in c.id], verdicts))


def test_rows_are_merged_by_cause_and_ordered_by_consequence():
    rows = errata(review(SLIPS))
    assert [[*row.places] for row in rows] == [["(2.3)"], ["(2.1)", "(2.2)"], ["typo"]]
    assert rows[0].consequence == "Theorem 1 is proved from the corrected form."
    assert [line.text for line in rows[1].comparison.printed] == ["sqrt(x^2) == x", "abs(x) == x"]
    added = [line for line in rows[1].comparison.corrected if line.is_changed]
    assert [(line.lead, line.text) for line in added] == [("given", "x > 0")]
    assert all(r"\changed" in piece for piece in added[0].pieces)


@pytest.mark.parametrize(
    ("verdict", "of_correction", "opening", "ending"),
    [
        ("proved", "proved", "Every result that was checked stands", "is proved."),
        ("supported", "proved", "No result is refuted, but not all", "is only sampled."),
        ("undecided", "proved", "Whether every result stands is undecided", "is undecided."),
        ("refuted", "proved", "Not every result stands", "but proved once corrected."),
        ("refuted", "supported", "Not every result stands", "only sampled once corrected."),
        ("refuted", "undecided", "Not every result stands", "is false as printed."),
    ],
)
def test_the_sentence_follows_the_theorems_verdict(verdict, of_correction, opening, ending):
    own = review(SLIPS | {"theorem-1": verdict, "theorem-1 (correction)": of_correction})
    assert headline(own).startswith(opening)
    assert headline(own).endswith(f"{ending[:-1]}; 4 other statements are false.")
    assert ("Theorem 1" in errata(own)[0].places) == (verdict == "refuted")


@pytest.mark.parametrize("verdict", ["refuted", "undecided"])
def test_a_correction_that_does_not_hold_is_not_recommended(verdict):
    verdicts = {"3.41": "refuted", "3.41 (correction)": verdict}
    (excerpt,) = errata(paper_review("half-cauchy-priors", verdicts))
    (whole,) = errata(review({"2.3": "refuted", "2.3 (correction)": verdict}))
    for row in (excerpt, whole):
        assert (row.comparison.corrected, row.explanation) == ([], "")
        assert row.correction_status.startswith("A correction was offered, but")


def test_only_a_refuted_statement_as_printed_is_an_error():
    own = review({"guess": "refuted", "2.1": "undecided"})
    drafted = [replace(f, reason="holds if x > 0") for f in own.findings]
    sections = Sections(replace(own, findings=drafted))
    entries = {listing.heading: listing.entries for listing in sections.listings}
    assert sections.errata == []
    assert sections.counts.startswith("5 statements as printed: 1 undecided, 4 proved.")
    assert "holds if x > 0" in entries["Left open"][0][1]
    assert [finding.id for finding, _ in entries["Not errors of the paper"]] == ["guess"]


def test_readings_and_other_papers_stay_out_of_the_errata():
    paper = read_paper("horseshoe-priors")
    own = paper_review(paper.name, {c.id.partition("/")[2]: "refuted" for c in paper.claims})
    assert [[*row.places] for row in errata(own)] == [["after Theorem 3.4"]]
    assert headline(own).startswith("Whether the results stand is not established")
    assert "from the survey" in findings_page(paper, own.findings)


def test_a_paper_stores_no_verdict():
    assert errata(paper_review("half-cauchy-priors", {})) == []
    broken = paper_review("half-cauchy-priors", {"theorem-3.1": "refuted", "3.4": "refuted"})
    assert "Theorem 3.1 is false as printed" in headline(broken)
    assert errata(broken)[1].consequence == "Theorem 3.1 builds on it, and is false too."


def test_a_missing_hypothesis_is_not_blamed_on_another_error():
    slips = dict.fromkeys(("theorem-3.1-estimator", "3.4"), "refuted")
    first, second = errata(paper_review("half-cauchy-priors", slips))
    assert first.other_places[0] == "Corollary 3.1"
    assert second.consequence == "Theorem 3.1 is proved without it, given its missing hypothesis."


def test_part_of_a_result_does_not_speak_for_the_whole():
    part = paper_review("half-cauchy-priors", {}, only="lemma-2.1.1")
    assert headline(part).endswith(": part of Lemma 2.1 is proved.")


@pytest.mark.parametrize("name", paper_names())
def test_an_outline_names_only_its_papers_claims(name):
    paper = read_paper(name)
    outline, ids = paper.outline, {claim.id.partition("/")[2] for claim in paper.claims}
    members = [id for cause in outline.causes for id in cause.claims]
    others = [id for cause in outline.causes for id in cause.bears_on]
    assert {*members, *others, *outline.places, *outline.elsewhere, outline.main} - {""} <= ids
    assert len(set(members)) == len(members)
    assert all(len(cause.printed) == len(cause.should_be) for cause in outline.causes)


def test_the_summary_fits_a_screen_and_counts_what_it_leaves_out():
    text = "".join(f'[[claim]]\nstates = "x > {n}{" + x" * 40}"\n' for n in range(60))
    lines = summary([review({f"{n + 1}": "refuted" for n in range(60)}, text)], "").splitlines()
    assert len(lines) <= 38
    assert max(map(len, lines)) <= 100
    assert lines[-2] == f"  and {60 - sum(line.startswith('  claim') for line in lines)} more rows"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_note_compiles_and_a_users_text_stays_text(tmp_path):
    nasty = r"\input{absent} $ & # % ^ _ ~ } \end{document} é ð 中 κ ≤ [x]"
    wide = "*".join(["integral(cases(t < 1, besselk(1, t), floor(t)), t, 0, 2)"] * 6)
    text = f"""[[claim]]
        id = '''{nasty}'''
        title = '''{nasty}'''
        remark = '''{nasty}'''
        states = "Alpha_x_1 + {wide} < binomial(n, 2)^2 + diff(hyp1f1(1, 2, x)^2, x, 2)"
        correction = {{ prior = "horseshoe", as = "x -> oo", let = {{ n = "abramowitz(1, x)" }} }}
    """
    claims = read_paper("half-cauchy-priors").claims
    slips = {c.id.partition("/")[2]: "refuted" for c in claims if c.correction}
    reviews = [review({nasty: "refuted"}, text), paper_review("half-cauchy-priors", slips)]
    (tmp_path / "note.tex").write_text(note := latex_note(reviews), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "note.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, input=b"")
    assert run.returncode == 0, run.stdout[-600:]
    assert b"Overfull" not in run.stdout
    assert (note.count(r"\end{document}"), note.count(r"\input")) == (1, 0)
