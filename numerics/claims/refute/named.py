"""A witness in the claim's own words, where a word such as `admissible` stands for a condition."""

from ....theory.claims.grammar import symbol
from ....theory.claims.problem import Goal, Problem
from ....theory.formulas.conditions import AllOf, Condition
from ..evaluation.truth import holds
from ..finding import Witness


def in_words(witness: Witness, problem: Problem, goal: Goal) -> Witness:
    """`admissible is false`, in place of a relation that its author never typed."""
    point, said = {symbol(name): value for name, value in witness.point.items()}, {}
    for node in goal.tree.walk():
        built = problem.form_of(node) if node.text in problem.scope.vocabulary.words else None
        if isinstance(built, Condition) and built.free_symbols <= point.keys():
            own = map(str, AllOf(built, built.negated()).relations())
            is_meant = witness.relation in own or not witness.left
            if is_meant and (value := holds(built, point)) is not None:
                said[node.text] = f"{node.text} is {str(value).lower()}"
    return Witness(witness.point, left=", ".join(said.values())) if said else witness
