import pytest


def test_text_shows_both_conditions_and_whose_they_are(cli):
    result = cli("derive", "u_shaped(a=-4, h=exp(-7*kappa))", "-p", 10)
    assert result.status == 0
    for part in ("Theorem 3.1", "4/7", "sharper form (ours)", "4/11", "sufficient only"):
        assert part in result.out


def test_numbers_are_said_to_be_numbers(cli):
    out = cli("derive", "u_shaped(h=2+sin(6*kappa))").out
    assert "none was found" in out
    assert "5.53249215648110" in out


def test_json_has_one_flat_record_a_case(cli):
    records = cli("derive", "log_adjusted", "--format", "json").records
    assert [(r["case"], r["max_H2_formula"]) for r in records] == [
        ("c2 >= 0", 0),
        ("c2 <= 0", "-c1*c2"),
    ]
    assert not any(isinstance(value, list | dict) for value in records[0].values())


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.md", "a.tex", "a.json"])
def test_a_prior_with_a_tail_shows_it_in_every_format(cli, tmp_path, name):
    assert cli("derive", "horseshoe(tau=1/2)", "-p", 7, "--out", tmp_path / name).status == 0
    written = (tmp_path / name).read_text()
    assert "Tail, for sparse signals" in written or "tail" in written


@pytest.mark.parametrize(
    ("prior", "p", "cause"),
    [
        ("u_shaped(a=-5, b=1/2)", 10, "marginal"),
        ("u_shaped(a=0, b=0)", 10, "b must be positive"),
        ("u_shaped(h=1-2*kappa)", 10, "h must be positive"),
        ("u_shaped(h=(kappa-1/3)^2)", 10, "h must be positive"),
        ("u_shaped(h=-1-c^2*kappa)", 10, "h must be positive"),
        ("u_shaped(h=1+)", 10, "expected"),
        ("half_cauchy", 2.5, "p must be a whole number"),
    ],
)
def test_bad_input_gets_one_line(cli, prior, p, cause):
    result = cli("derive", prior, "-p", p)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
