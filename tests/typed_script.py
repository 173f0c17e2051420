"""A user's script, which `make lint` gives to mypy. In strict mode, a needless ignore fails."""

from typing import assert_type

import shrinkproof as sp


def script() -> None:
    prior = assert_type(sp.horseshoe(tau=0.1), sp.Prior)
    assert_type(sp.check("x^2 >= 0"), sp.Finding)
    assert_type(sp.check_file("claims.toml"), sp.Findings)
    assert_type(sp.audit(), sp.Audit)
    assert_type(sp.certify(prior, 5), sp.Decision)
    assert_type(sp.stein_condition(prior, 5), sp.SteinDecision)
    assert_type(sp.recheck("proof.json"), sp.Recheck)
    assert_type(sp.derive(prior), sp.Derivation)
    assert_type(sp.table(prior, p=[5, 7]), sp.Table)
    assert_type(sp.sparse(prior), sp.SparseTable)
    assert_type(sp.sample(prior, p=5, norm=1), sp.Draws)
    assert_type(sp.fit([0.5, 3.0]), sp.Fit)
    assert_type(sp.grade("results.csv"), sp.Grades)
    sp.derivee(prior)  # type: ignore[attr-defined]
    sp.derive(prior, dimension=5)  # type: ignore[call-arg]
