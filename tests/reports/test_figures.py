import matplotlib
import numpy as np
import pytest

import shrinkproof as sp
from shrinkproof.numerics.conditions.figure_data import holds_on_grid


def lines(figure):
    return {line.get_label(): line.get_data() for line in figure.axes[0].lines}


def test_the_papers_risk_curves_cross_james_steins_just_past_four():
    curves = lines(sp.plot("risk"))
    norms, james_stein = curves["James\N{EN DASH}Stein"]
    for label, at_zero, crossing in (
        ("prior (5.1)", 0.8699461, 4.0165),
        ("prior (5.2)", 0.9902915, 4.1805),
    ):
        risk = curves[label][1]
        assert risk[0] == pytest.approx(at_zero, abs=1e-7)
        assert norms[np.argmax(risk > james_stein)] == pytest.approx(crossing, abs=0.025)


def test_the_shrinkage_factor_is_drawn_against_the_squared_norm():
    y2, phi = lines(sp.plot("phi"))["prior (5.1)"]
    assert (y2[phi.argmax()], phi.max()) == pytest.approx((30.768, 11.900641), rel=1e-3)


def test_the_log_prior_includes_a_computed_constant():
    ((kappa, drawn),) = lines(sp.plot("prior", "polynomial_tail(a=1/2, L=t/(1+t))")).values()
    assert drawn == pytest.approx(-np.log(np.pi * np.sqrt(kappa * (1 - kappa))), abs=1e-12)


def test_delta_is_drawn_above_the_theorems_bound():
    curves = lines(sp.plot("delta", "u_shaped(a=-4, b=2/5, h=exp(-7*kappa))", p=10))
    assert curves["bound (3.32): -3"][1][0] == -3
    assert curves["our sharper bound: 1"][1][0] == 1 < min(next(iter(curves.values()))[1])


def test_h1_is_the_running_minimum_of_h():
    (_, H), (_, H1), (_, H2), _ = lines(sp.plot("H", "u_shaped(1/2, 1/2, 2+sin(6*kappa))")).values()
    assert np.allclose(H1, np.minimum.accumulate(np.minimum(H, 0)), atol=1e-9)
    assert np.allclose(H1 + H2, H)


def test_the_map_puts_the_known_boundaries_at_p_7_in_order():
    figure = sp.plot("map", "u_shaped(a=1/2)", at={"p": [5, 7], "b": [0.21, 0.23, 0.39, 0.91]})
    levels = figure.axes[0].collections[0].get_array()
    assert levels.T.tolist() == [[4, 4, 4, 4], [4, 3, 2, 0]]


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_command_writes_each_format_and_leaves_the_settings(cli, tmp_path, suffix, start):
    path = tmp_path / f"f.{suffix}"
    assert cli("plot", "regions", "inverted_beta(c3=2)", "--out", path).status == 0
    assert path.read_bytes().startswith(start)
    assert matplotlib.rcParams["font.family"] == matplotlib.rcParamsOrig["font.family"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["risc"], "did you mean risk"),
        (["risk", "--out", "f.gif"], ".png"),
        (["risk", "--out", "missing/f.png"], "cannot write"),
        (["risk", "half_cauchy"], "p is missing"),
        (["risk", "--at", "w=1,2"], "against norm"),
        (["prior", "--at", "kappa=0:1:5"], "strictly between"),
        (["map", "u_shaped", "-p", "9", "--vary", "a=0,1"], "two lists"),
        (["map", "u_shaped", "-p", "9", "--vary", "a=0,1", "--vary", "c=1,2"], "no parameter c"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    outcome = cli("plot", *arguments)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])
    assert cause in outcome.err


def test_a_map_sees_a_dip_that_a_large_constant_puts_far_out():
    # H is near 3 for 1e-30 << kappa << 1e-24, so there Delta is near p/2 - a - 2 - 3 < 0.
    prior = sp.parse_prior("u_shaped(h=((1 + 1e30*kappa)/(1 + 1e24*kappa))^3)")
    (found,) = holds_on_grid(prior, 7, {"a": [0], "b": [1]})
    assert (found.stein, found.minimax) == (False, False)
