"""The proven areas of a map, against a known boundary and the scan in doubles."""

from itertools import pairwise

import pytest

import shrinkproof as sp
from shrinkproof.numerics.conditions.areas import Area, proven_areas
from shrinkproof.numerics.conditions.tables.margins import holds
from shrinkproof.theory.formulas.lists import parse_assignments

_STEIN_AND_MINIMAX = {
    Area.STEIN: [(True, True)],
    Area.MINIMAX: [(True, True), (False, True)],
    Area.MINIMAX_WITHOUT_STEIN: [(False, True)],
    Area.NOT_MINIMAX: [(False, False)],
}


def test_each_area_agrees_with_doubles_and_the_strip_holds_the_boundary():
    axes = parse_assignments(["p=4,6", "b=0.3:0.7:9"])
    _, b, (four, five, six) = proven_areas(sp.parse_prior("u_shaped(a=1/2)"), None, axes)
    assert ({*four}, {*five}) == ({Area.NOT_MINIMAX}, {Area.OPEN})
    assert {*six} == {*_STEIN_AND_MINIMAX, Area.OPEN}
    strip = [span for span, area in zip(pairwise(b), six, strict=True) if area is Area.OPEN]
    assert 0.32 < strip[0][0] < 0.38794 < strip[-1][1] < 0.43
    for span, area in zip(pairwise(b), six, strict=True):
        for end in span if area is not Area.OPEN else ():
            assert holds(f"u_shaped(a=1/2, b={end})", 6)[2:] in _STEIN_AND_MINIMAX[area]


def test_the_legend_names_the_areas_and_where_there_is_no_estimator():
    at = {"a": [-8, -6, -4], "b": [1, 2]}
    figure = sp.plot("map", "u_shaped", p=10, at=at, certify=True)
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == [r"minimax, and $\Delta \geq 0$", "no estimator"]
    mesh = figure.axes[0].collections[0]
    assert mesh.get_coordinates()[0, :, 0].tolist() == [-8, -6, -5, -4]
    assert mesh.get_array().tolist() == [[5, 5, 0]]


@pytest.mark.parametrize(("kind", "status"), [("map", 0), ("risk", 2)])
def test_the_command_certifies_only_a_map(cli, tmp_path, kind, status):
    lists = ("--vary", "a=5,6", "--vary", "b=1,2")
    path = tmp_path / "f.png"
    outcome = cli("plot", kind, "u_shaped", "-p", 10, *lists, "--certify", "--out", path)
    assert (outcome.status, path.exists()) == (status, status == 0)
    assert ("only a map" in outcome.err) == (status == 2)
