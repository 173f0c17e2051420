"""The hints and earlier claims that each goal of a claim may use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...theory.claims.citations import lemma
from ...theory.claims.claim import Citation, Claim
from ...theory.claims.hints import read_hint, read_values
from ...theory.claims.problem import reading
from ...theory.claims.unknowns import General, with_its_prior
from ...theory.errors import InputError
from ...theory.work import MILLION, at_most
from .cases import cases, general_case
from .evaluation.values import value_of
from .finding import Finding
from .prove.arguments.argument import Aim, Argument, Help
from .prove.arguments.lemmas import Lemma
from .prove.proof import Prover
from .task import Task

_STEPS = 40 * MILLION


@dataclass
class Advocate:
    """Argues for the goals of one case. `earlier` has the finding of each claim that is cited."""

    claim: Claim
    general: General
    prior: str
    earlier: Mapping[str, Finding]
    glances: bool = True

    def __post_init__(self) -> None:
        self._argument = Argument(self.general, value_of, self.glances)
        self._lemmas = {cited: self._lemma(cited) for _, cited in self.claim.uses}
        self._hints = [self._hints_for(n) for n in range(len(self.general.problem.goals))]
        self._proved: list[int] = []
        self._open: list[str] = []
        self._rests_on: list[str] = []

    def proof(self, index: int, task: Task) -> Prover | None:
        """A step that fails alone may use the earlier ones that were proved."""
        goals, found = self.general.problem.goals, None
        cited = [self._lemmas[c] for step, c in self.claim.uses if step in (0, self._step(index))]
        lemmas = [own for own in cited if isinstance(own, Lemma)]
        steps = [goals[n].condition for n in self._proved]
        aim = Aim((*task.needs, task.condition), task.region, task.pair)
        for earlier in ([], steps)[: 1 + bool(steps)]:
            with at_most(_STEPS, traced=False) as allowance:
                found = self._argument.proof(aim, [*self._hints[index], *earlier, *lemmas])
            if found is not None:
                break
        if found is None:
            self._open += [own for own in cited if isinstance(own, str)] + self._argument.open
            self._open += ["the work allowed for it ran out"] * allowance.ran_out
        else:
            self._rests_on += self._argument.rests_on
        return found

    def closing(self, index: int, finding: Finding) -> Finding:
        """The goal's finding, with what its proof rests on, or what is open."""
        names, open_, self._rests_on, self._open = self._rests_on, self._open, [], []
        if finding.verdict == "proved":
            self._proved.append(index)
            below = (self.earlier[name].rests_on if name in self.earlier else () for name in names)
            rests_on = [*map(self._shown, names), *(name for own in below for name in own)]
            return replace(finding, rests_on=tuple(dict.fromkeys(rests_on)))
        return replace(finding, open=tuple(dict.fromkeys(open_)))

    def _shown(self, name: str) -> str:
        is_quoted = name in self.earlier and self.earlier[name].verdict != "proved"
        return f"{name} (quoted)" if is_quoted else name

    def _step(self, index: int) -> int:
        return index + 1 if index < len(self.claim.steps) else 0

    def _hints_for(self, index: int) -> list[Help]:
        problem = self.general.problem
        texts = (text for step, text in self.claim.hints if step in (0, self._step(index)))
        with reading(self.claim, "by"):
            return [read_hint(text, problem.goals[index], problem.scope) for text in texts]

    def _lemma(self, cited: Citation) -> Lemma | str:
        """Or else why it cannot be used."""
        claim, finding = with_its_prior(lemma(self.claim, cited.id)), self.earlier.get(cited.id)
        with reading(self.claim, "using"):
            values, bodies = read_values(cited, self.general.problem.scope)
        is_quoted = bool(claim.not_checkable)
        if claim.functions:
            found = [general_case(claim)]
        else:
            own = (c for c in cases(claim) if c.prior in ("", self.prior) and not c.sample)
            found = [General(claim, case.problem, (), ()) for case in own]
        if not found:
            return f"{cited.id} is about another prior"
        known = found[0].names
        for name in sorted(str(x) for x in (*values, *bodies) if x not in known):
            raise InputError(f"{self.claim.place}using: {cited.id} has no {name} to give a value")
        if finding is None or not (finding.verdict == "proved" or is_quoted):
            return f"{cited.id} is not proved"
        if finding.verdict == "refuted":
            return f"{cited.id} is quoted, but refuted"
        return Lemma(cited.id, found[0], values, bodies, is_quoted and finding.verdict != "proved")
