import csv
from pathlib import Path

import pytest

import shrinkproof as sp
from shrinkproof.reports.render.records import Format, render
from shrinkproof.theory.priors.families import FAMILIES

MEAN_AT_2 = 1.062529115373065672986037  # The horseshoe at tau = 1, from Dawson's integral.


@pytest.fixture
def results(tmp_path):
    def write(text):
        (tmp_path / "results.csv").write_text(text)
        return tmp_path / "results.csv"

    return write


def test_a_planted_error_is_counted_in_digits(results):
    rows = [f"2,{MEAN_AT_2 * (1 + 0.9 * 10**-n)!r}" for n in (3, 7, 12)]
    grades = sp.grade(results("\n".join(["x,mean", *rows])), prior="horseshoe")
    assert [row.correct_digits for row in grades.rows] == [3, 7, 12]
    assert [row.status for row in grades.rows] == ["fail", "fail", "pass"]


def test_a_file_from_r_with_missing_values_and_a_parameter_column(cli, results):
    path = results(
        '"","tau","x","got"\n"1",1e-06,5,0.035465\n"2",1,2,NA\n"3",1,3,Inf\n"4",1,0,0\n"5",1,4,NaN\n'
    )
    outcome = cli(
        "grade",
        path,
        "--prior",
        "horseshoe",
        "--quantity",
        "mean",
        "--digits",
        4,
        "--format",
        "json",
    )
    assert outcome.status == 1
    assert [r["status"] for r in outcome.records] == [
        "pass",
        "not-finite",
        "not-finite",
        "pass",
        "not-finite",
    ]
    assert "3 NaN" in outcome.err


def test_values_from_independent_quadratures_pass():
    grades = sp.grade(Path(__file__).parents[1] / "reference" / "sparse.csv", least_digits=24)
    assert grades.passed
    assert sum(region["rows"] for region in grades.by_region()) == len(grades.rows) == 39


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_fixture_grades_itself(cli, tmp_path, suffix):
    path = tmp_path / f"fixture.{suffix}"
    cli(
        "value",
        "delta",
        "u_shaped(a=1/3)",
        "--at",
        "p=5,8",
        "--at",
        "b=0.5",
        "--at",
        "w=0,1/3",
        "--out",
        path,
    )
    assert cli("grade", path, "--digits", 14).status == 0


def test_a_column_added_to_a_fixture_is_graded_rather_than_the_reference(cli, tmp_path):
    path = tmp_path / "fixture.csv"
    cli("value", "mean", "horseshoe", "--at", "x=1,2", "--out", path)
    header, *rows = csv.reader(path.read_text().splitlines())
    with path.open("w") as file:
        csv.writer(file).writerows([[*header, "mine"], *([*row, 1.5] for row in rows)])
    outcome = cli("grade", path)
    assert outcome.status == 1
    assert "0 of 2 results in 'mine'" in outcome.out


def test_zero_is_right_for_a_value_below_the_range_of_doubles(results):
    path = results("p,w,marginal\n1000,1e6,0\n10,1,0\n")
    statuses = [row.status for row in sp.grade(path, prior="half_cauchy").rows]
    assert statuses == ["beyond-doubles", "fail"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,mean\n1,1\n", "no prior column"),
        ("prior,x,got\nhorseshoe,1,1\n", "no quantity column"),
        ("prior,x,mean\nhorseshoe,1,1\nhorseshoe,NA,1\n", r"row 2 \(line 3\): mean needs"),
        ("prior,x,mean\nhorseshoe,1,1\nhorseshoe,1,oops\n", "row 2.*not a number"),
        ("prior,x,mean\nhorseshoe,1,1\nhorse,1,1\n", "row 2.*unknown prior"),
        ("prior,p,w,phi\nhalf_cauchy,3,1,1\nhalf_cauchy,3,-1,1\n", "row 2.*negative"),
        ("prior,tau,x,mean\nhorseshoe(tau=1/2),0.1,1,1\n", "column tau has 0.1"),
    ],
)
def test_a_fault_names_its_row(results, text, cause):
    with pytest.raises(sp.InputError, match=cause):
        sp.grade(results(text))


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"density", "polynomial_tail"}))
def test_each_family_has_hard_points_on_which_two_engines_agree(name):
    quantity = "weight" if FAMILIES[name]().tail else "phi"
    proven = sp.reference_values(quantity, name, hard=True)
    doubles = sp.reference_values(quantity, name, hard=True, method="float")
    assert len(proven) > 20
    assert all(record["proven"] for record in proven)
    expected = [float(record["value"]) for record in proven]
    assert [record["value"] for record in doubles] == pytest.approx(expected, rel=1e-12, abs=1e-307)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tau,x,mean\n0.1,3,1.1147707\n,2,0.2462\n", "row 2.*tau is empty"),
        ("tau;x;mean\n0,1;3;1,1147707\n0,5;1.500;1.499,99866667\n", "row 2.*--decimal"),
    ],
)
def test_an_input_is_not_guessed_at(tmp_path, text, cause):
    (path := tmp_path / "results.csv").write_text(text)
    with pytest.raises(sp.InputError, match=cause):
        sp.grade(path, prior="horseshoe")
    if "decimal" in cause:
        assert sp.grade(
            path, prior="horseshoe", least_digits=7, dialect=sp.Dialect(decimal="comma")
        )


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_fixture_is_written_in_batches_as_it_would_be_at_once(cli, format):
    prior, at = "u_shaped(b=1)", {"a": "sqrt(2), 1", "w": "1, 2"}  # Only a fraction gets a column.
    options = [word for pair in at.items() for word in ("--at", "=".join(pair))]
    printed = cli("value", "delta", prior, "-p", "5", *options, "--format", format).out
    assert printed == render(sp.reference_values("delta", prior, 5, at), Format(format))


def test_a_risk_with_too_many_digits_is_refused_at_once():
    with pytest.raises(sp.InputError, match="limited to 200 digits"):
        sp.risk("half_cauchy", 5, 3, digits=500)
