"""The prover alone: no point is tried first, so nothing hides a wrong proof."""

from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import cases
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.numerics.claims.prove.proof import Prover
from shrinkproof.numerics.claims.task import tasks
from shrinkproof.numerics.enclosures.region import Region


def setting(row):
    """From "statement; given; given | integers @ prior # limit : uniform names"."""
    row, _, limit = row.partition("#")
    row, _, prior = row.partition("@")
    row, _, integers = row.partition("|")
    statement, *given = (part.strip() for part in row.split(";"))
    limit, _, uniform = limit.partition(":")
    options = {"integer": integers.split(), "prior": prior.strip() or None}
    return {"statement": statement, "given": given, "as_": limit, "uniform": uniform, **options}


def proof(row, glances=True):
    """Its methods, or None."""
    problem = cases(claim_of(**setting(row)))[0].problem
    (goal,), known = problem.goals, [hypothesis.condition for hypothesis in problem.hypotheses]
    methods = []
    for task in tasks(
        goal.condition, goal.needs, Region((), problem.integers).given(*known, *problem.facts)
    ):
        prover = Prover(evaluate=value_of, glances=glances)
        if not task.is_proved_by(prover):
            return None
        methods += [*prover.methods, *prover.lines()]
    return "\n".join(methods)
