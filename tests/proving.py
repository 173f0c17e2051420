"""The prover alone: no point is tried first, so nothing hides a wrong proof."""

from shrinkproof.numerics.claims.cases import cases, general_case
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.numerics.claims.finding import Finding
from shrinkproof.numerics.claims.helps import Advocate
from shrinkproof.numerics.claims.posing import posed
from shrinkproof.numerics.claims.prove.proof import Prover
from shrinkproof.numerics.claims.task import tasks
from shrinkproof.numerics.enclosures.region import Region
from shrinkproof.theory.claims.unknowns import with_its_prior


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


def is_argued(claim, glances=False):
    """For each goal of a claim with unknown functions or hints. Its lemmas count as proved."""
    claim = with_its_prior(claim)
    general = general_case(claim)
    earlier = {name: Finding(claim, "proved") for name, _ in claim.lemmas}
    advocate, proved = Advocate(claim, general, "", earlier, glances), []
    for index, goal in enumerate(general.problem.goals):
        own = posed(goal, general.problem, claim, general.standing).tasks
        proved.append(all(advocate.proof(index, task) for task in own))
        advocate.closing(index, Finding(claim, "proved" if proved[-1] else "undecided"))
    return proved
