"""Saved certificates: every change to one is refused, and bad files get one clear line."""

import json
from copy import deepcopy
from functools import cache, reduce
from operator import getitem

import pytest

import shrinkproof as sp
from shrinkproof.numerics.certificates.verifier.document import Rejected
from shrinkproof.numerics.certificates.verifier.verify import verify

EXAMPLES = {
    "closed-form": ("log_adjusted(a=0, b=0.95, c1=3/8, c2=-2)", 10),
    "baranchik": ("strawderman_berger", 5),
    "stein": ("half_cauchy", 7),
    "exact-risk": ("horseshoe(tau=1/2)", 7),
    "witness": ("half_cauchy", 5),
    "tail": ("log_adjusted(a=3.0001, b=1, c1=1, c2=2)", 10),
}


@cache
def _certificate(route):
    return sp.certify(*EXAMPLES[route]).certificate


def certificate(route, /, **changes):
    return deepcopy(_certificate(route)) | changes


def leaves(part, path=()):
    """The path to every value; of a list, to its first and last entries."""
    if isinstance(part, dict | list):
        for key in part if isinstance(part, dict) else {0, len(part) - 1}:
            yield from leaves(part[key], (*path, key))
    else:
        yield path


def changed(route, path, change):
    document = certificate(route)
    parent = reduce(getitem, path[:-1], document)
    parent[path[-1]] = change(parent[path[-1]])
    return document


@pytest.mark.parametrize("route", EXAMPLES)
def test_a_saved_certificate_is_accepted(cli, tmp_path, route):
    (prior, p), path = EXAMPLES[route], tmp_path / "proof.json"
    made = cli("certify", prior, "-p", p, "--save", path, "--format", "json")
    checked = cli("recheck", path, "--format", "json")
    (claim,), (result,) = made.records, checked.records
    assert made.status == (claim["verdict"] == "not-minimax")
    assert (checked.status, result["accepted"], claim["route"]) == (0, True, route)
    assert all(result[name] == claim[name] for name in ("verdict", "route", "witness"))
    assert json.loads(path.read_text(), parse_float=pytest.fail) == certificate(route)


@pytest.mark.parametrize("route", EXAMPLES)
def test_a_bound_altered_either_way_is_rejected(route):
    bounds = [path for path in leaves(certificate(route)) if "_at_" in str(path)]
    assert len(bounds) >= 2
    for path in bounds:
        for shift in (1e-3, -1e-3):
            document = changed(route, path, lambda x, shift=shift: f"{float(x) + shift:.6f}")
            assert "computing it again" in sp.recheck(document).reason


@pytest.mark.parametrize("route", EXAMPLES)
def test_another_prior_dimension_or_verdict_is_rejected(route):
    original = certificate(route)
    other = {"minimax": "not-minimax", "not-minimax": "minimax"}[original["verdict"]]
    for change in (
        {"p": original["p"] + 1},
        {"p": original["p"] - 1},
        {"verdict": other},
        {"prior": "u_shaped(a=1/2, b=0.51)"},
        {"prior": "u_shaped(a=-50, b=1)"},
        {"note": "proved by hand"},
    ):
        assert not sp.recheck(original | change)


@pytest.mark.parametrize(
    ("route", "changes", "reason"),
    [
        ("stein", {"p": 6}, "not shown on cell"),
        ("stein", {"prior": "log_adjusted(a=1.55, b=1, c1=1, c2=2)"}, "in the tail"),
        ("exact-risk", {"nodes": 3}, "polynomial"),
        ("exact-risk", {"breaks": []}, "polynomial"),
        ("exact-risk", {"terms": 3}, "k >= 3"),
        ("exact-risk", {"panel_ends": ["0", "1"]}, "gap"),
        ("exact-risk", {"panel_ends": ["3", "9"]}, "gap"),
        ("exact-risk", {"panel_ends": ["0", "9"]}, "too wide"),
        ("witness", {"p": 6}, "not shown to exceed"),
        ("witness", {"norm": "1"}, "not shown to exceed"),
        ("closed-form", {"trend": "falling"}, "not shown to fall"),
        ("closed-form", {"prior": "u_shaped(a=0, b=2)"}, "b <= 1"),
        ("baranchik", {"p": 4}, "at least 0"),
        ("baranchik", {"prior": "half_cauchy"}, "not shown to fall"),
        ("baranchik", {"cuts": []}, "not shown to fall"),
        ("tail", {"p": 11}, "not shown to be negative"),
        ("tail", {"route": "admissibility"}, "p <= 2"),
    ],
)
def test_a_forger_who_recomputes_the_bounds_is_stopped_by_the_argument(route, changes, reason):
    with pytest.raises(Rejected, match=reason):
        verify(certificate(route, **changes))


@pytest.mark.parametrize("route", ["stein", "exact-risk"])
@pytest.mark.parametrize("dropped", [slice(0, 1), slice(5, 6), slice(-1, None), slice(None)])
def test_a_gap_between_cells_is_rejected(cli, tmp_path, route, dropped):
    document, path = certificate(route), tmp_path / "gap.json"
    del document["cells"][dropped]
    path.write_text(json.dumps(document))
    outcome = cli("recheck", path)
    assert outcome.status == 1
    assert outcome.out.startswith("rejected: there is a gap")


@pytest.mark.parametrize("route", EXAMPLES)
def test_no_value_of_the_wrong_kind_is_accepted(route):
    for path in leaves(certificate(route)):
        for junk in (None, "1e99999999", 10**30) if "_at_" not in str(path) else (None,):
            try:
                assert not sp.recheck(changed(route, path, lambda _, junk=junk: junk))
            except sp.InputError as error:
                assert "\n" not in str(error)  # noqa: PT017 (either outcome is a refusal)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "JSON"),
        (b"\x00\x01\xff", "not a text file"),
        (b"[1, 2]", "not a certificate"),
        (b"[" * 10**5, "nested"),
        (b"9" * 10**5, "JSON"),
        (b'{"p": 3, "p": 7}', "twice"),
        (b'{"format": "shrinkproof-certificate", "version": 3}', "version is not 1 or 2"),
        (b'{"format": "shrinkproof-certificate", "version": 1}', '"prior"'),
        (b" " * (2**24 + 1), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line(cli, tmp_path, content, message):
    (path := tmp_path / "bad.json").write_bytes(content)
    outcome = cli("recheck", path)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_the_prior_is_never_executed(tmp_path):
    prior = f"u_shaped(a=open('{tmp_path}/made', 'w'), b=1)"
    with pytest.raises(sp.InputError):
        sp.recheck(certificate("stein", prior=prior))
    assert not list(tmp_path.iterdir())


def test_an_undecided_case_saves_nothing(cli, tmp_path):
    outcome = cli("certify", "half_cauchy", "-p", 6, "--budget", 5, "--save", tmp_path / "a.json")
    assert outcome.status == 3
    assert "undecided" in outcome.out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["half_cauchy", "--given", "p < 0"], "empty"),
        (["half_cauchy", "-p", "2.5"], "whole number"),
        (["half_cauchy", "-p", "7", "--budget", "0"], "budget"),
        (["u_shaped(a=1/2)", "-p", "7"], "needs a value for b"),
        (["u_shaped(a=-4, b=1)", "-p", "7"], "infinite"),
        (["u_shaped(a=1, b=1, h=kappa-1/2)", "-p", "7"], "positive"),
    ],
)
def test_bad_requests_are_refused(cli, arguments, message):
    outcome = cli("certify", *arguments)
    assert outcome.status == 2
    assert message in outcome.err
