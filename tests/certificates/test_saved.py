"""Files of format 1 stay valid, and a damaged one proves nothing new. Never regenerate them."""

import json
from decimal import Decimal
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.balls import PLUS_MINUS
from shrinkproof.numerics.certificates.verifier.verify import ROUTES
from shrinkproof.numerics.enclosures.ranges import Range, Ranges
from shrinkproof.numerics.engines.ball.moments import Moments

FILES = {path.stem: path for path in sorted(Path(__file__).with_name("format-1").iterdir())}


def saved(name):
    return json.loads(FILES[name].read_text())


def places(part, path=()):
    """The path to every value; of a list, to its first and last entries."""
    if isinstance(part, dict | list) and part:
        for key in part if isinstance(part, dict) else sorted({0, len(part) - 1}):
            yield (*path, key)
            yield from places(part[key], (*path, key))


def parent(document, path):
    return reduce(getitem, path[:-1], document)


def test_a_frozen_file_of_each_route_is_accepted():
    assert {sp.recheck(path).decision.route for path in FILES.values()} == set(ROUTES)


def test_files_outlive_a_change_in_the_moments(monkeypatch):
    at = Moments.at
    monkeypatch.setattr(Moments, "at", lambda *a: [M + M * PLUS_MINUS / 2**58 for M in at(*a)])
    assert all(sp.recheck(path) for path in FILES.values())


@pytest.mark.parametrize(
    ("prior", "p", "route"),
    [
        ("u_shaped(a=1/2, b=0.99, h=9+sin(6*kappa))", 12, "closed-form"),
        ("half_cauchy", 7, "stein"),
        ("log_adjusted(a=3.0001, b=1, c1=1, c2=2)", 10, "tail"),
    ],
)
def test_a_file_from_an_engine_with_wider_ranges_is_accepted(monkeypatch, prior, p, route):
    between = Ranges.between

    def wider(*arguments):
        low, high = between(*arguments)
        return Range((low - abs(low) / 64).lower(), (high + abs(high) / 64).upper())

    with monkeypatch.context() as patch:
        patch.setattr(Ranges, "between", wider)
        earlier = sp.certify(prior, p)
    result = sp.recheck(earlier.certificate)
    assert result.decision.route == route
    assert result.decision.certificate != earlier.certificate


def test_a_range_narrower_than_can_be_proven_is_rejected():
    document = saved("stein")
    for name, shift in (("Q_term_at_most", "-0.01"), ("delta_at_least", "0.01")):
        document["tail"][name] = str(Decimal(document["tail"][name]) + Decimal(shift))
    assert "Q_term_at_most says" in sp.recheck(document).reason


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("factor", ["0.999", "1.001"])
def test_a_bound_altered_by_a_thousandth_is_rejected(name, factor):
    for path in places(saved(name)):
        document = saved(name)
        text = parent(document, path)[path[-1]]
        if "_at_" in str(path) and isinstance(text, str):
            altered = Decimal(text) * Decimal(factor) or Decimal(factor) - 1
            parent(document, path)[path[-1]] = f"{altered:e}".replace("+", "")
            assert not sp.recheck(document), path


@pytest.mark.parametrize("risk_bits", [4, 8, 12, 26])
@pytest.mark.parametrize("excess", ["0.15", "0.146372", "0.14637199"])
def test_a_wide_ball_does_not_let_a_false_excess_pass(risk_bits, excess):
    document = saved("witness") | {"risk_bits": risk_bits, "excess_at_least": excess}
    truth = sp.risk(document["prior"], document["p"], document["norm"], digits=12, method="mpmath")
    assert float(excess) > truth - document["p"]
    assert "excess_at_least says" in sp.recheck(document).reason


def test_a_true_bound_that_the_files_own_ball_misses_is_accepted():
    assert sp.recheck(saved("witness") | {"risk_bits": 8})


@pytest.mark.parametrize("name", FILES)
def test_no_bound_may_be_stronger_by_its_last_digit_however_wide_the_balls(name, monkeypatch):
    exact = sp.recheck(saved(name) | {"bits": 128}).decision.certificate
    at = Moments.at
    monkeypatch.setattr(Moments, "at", lambda *a: [M + M * PLUS_MINUS / 2**30 for M in at(*a)])
    for path in places(exact):
        document, text = saved(name), parent(exact, path)[path[-1]]
        if "_at_" in str(path) and isinstance(text, str):
            unit = (
                Decimal(10) ** (Decimal(text).adjusted() - 5) if Decimal(text) else Decimal("1e-30")
            )
            stronger = Decimal(text) + (2 * unit if "_at_least" in str(path) else -2 * unit)
            parent(document, path)[path[-1]] = f"{stronger:e}".replace("+", "")
            assert "computing it again" in sp.recheck(document).reason, path


def assert_proves_nothing_new(name, damaged):
    try:
        decision = sp.recheck(damaged).decision
    except sp.InputError as error:
        assert "\n" not in str(error)  # noqa: PT017 (a rejection would do as well)
        return
    if decision is not None:
        original = saved(name)
        assert (decision.verdict, decision.p) == (original["verdict"], original["p"])
        masses = (arb(part["M0_at_least"]) for part in (decision.certificate, original))
        assert abs(next(masses) / next(masses) - 1) < 1e-4


NUMBERS = st.sampled_from(
    ["0", "-1", "1e999", "-1e999", "1e-999", "9" * 400, "nan", "1e" + "9" * 16]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | NUMBERS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=6 * settings.default.max_examples)
@given(name=st.sampled_from([*FILES]), value=NUMBERS | VALUES, data=st.data())
def test_a_damaged_value_proves_nothing_new(name, value, data):
    document = saved(name)
    path = data.draw(st.sampled_from([*places(document)]))
    parent(document, path)[path[-1]] = value
    assert_proves_nothing_new(name, document)


@settings(max_examples=6 * settings.default.max_examples)
@given(
    name=st.sampled_from([*FILES]),
    patch=st.binary(max_size=3) | st.text('0123456789-e.,"[]{}', max_size=2).map(str.encode),
    lost=st.integers(0, 3),
    data=st.data(),
)
def test_damaged_text_proves_nothing_new(tmp_path_factory, name, patch, lost, data):
    text, path = FILES[name].read_bytes(), tmp_path_factory.getbasetemp() / "damaged.json"
    start = data.draw(st.integers(0, len(text)))
    path.write_bytes(text[:start] + patch + text[start + lost :])
    assert_proves_nothing_new(name, path)


@pytest.mark.parametrize(
    "changes", [{"cells": [{}] * 100_001}, {"bits": 10**9}, {"p": 10**5000}, {"terms": 10**9}]
)
def test_what_is_too_large_is_refused(changes):
    with pytest.raises(sp.InputError, match="malformed"):
        sp.recheck(saved("exact-risk") | changes)
