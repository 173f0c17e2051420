"""Statements that hold in the end, for all values of some names at once.

A proof bounds the remainder by something free of those names. A refutation is a path along which
they move with the limit, or a limit in them that is taken first.
"""

import math
from collections.abc import Iterator
from itertools import islice, product

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.branches import Abs, Max, floor
from .....theory.formulas.conditions import AllOf, Dominated, Relation, conjuncts
from .....theory.formulas.domains import at_integers, domain
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Eventually, Integral, Supremum, Term, terms_in
from .....theory.precision import working_precision
from .....theory.work import MILLION, at_most
from ....arithmetic.closed_forms import LADDER, ball_at
from ..equations import solutions
from ..plausible import samples
from ..products import each_factor
from ..reasoner import Premises
from .approach import Path, paths_of
from .bounds import Bound, constant_bound
from .limits import LEADING
from .orders import holds_along
from .pieces import ONE, ZERO, Piece
from .scales import bounded

UNIFORM = "a uniform bound"
_DEPTH = 3
_STARTS = (100, 10**6)
_MOST_PATHS, _MOST_FIRST_PATHS, _MOST_COSTLY_PATHS = 40, 12, 6
_STEPS_A_PATH = MILLION


def resolved_eventually(term: Eventually, at: Premises) -> sy.Expr:
    """1 if it holds and 0 if not."""
    body, _, inside, place = term.args[:4]
    if place.has(Term):
        raise NoGermError
    for path in paths_of(term, at):
        holds = (
            _Uniform(term, path, at).holds()
            if term.uniform
            else holds_along(body, inside, path, at)
        )
        if not holds:
            return ZERO
    return ONE


class _Uniform:
    def __init__(self, term: Eventually, path: Path, at: Premises) -> None:
        self.path, self.at, self.names = path, at, term.uniform
        self.body, self.is_idle = term.args[0], term.is_idle
        self.inside, self.ranges, self.needs = term.args[2], term.ranges, term.needs
        self.integers = term.integers

    def holds(self) -> bool:
        is_costly = self.body.has(Term)
        moves = [*islice(self._moves(), _MOST_COSTLY_PATHS if is_costly else None)]
        if not moves:
            raise NoGermError  # The hypotheses may leave no values at all.
        first = 1 if is_costly else _MOST_FIRST_PATHS
        if any(map(self._fails_along, moves[:first])):
            return False
        if self.at.attempt(self._is_proved, _STARTS[0], or_cases=True):
            return True
        if self.at.attempt(self._fails_in_a_limit) or any(map(self._fails_along, moves[first:])):
            return False
        if not self.is_idle and self.at.attempt(lambda: self._is_proved(_STARTS[1])):
            return True
        raise NoGermError

    def _far(self, start: int) -> tuple[sy.Symbol, Premises]:
        y, far = self.path.far_out(self.at, self.body, self.ranges, start=start)
        known = (c for c in conjuncts(AllOf(self.inside, self.ranges)) if not c.has(Term))
        far = far.given(*(self.path.along(condition, y) for condition in known))
        for n in self.integers:
            far = far.whole(n)
        return y, far

    def _is_proved(self, start: int) -> bool:
        y, far = self._far(start)
        far.require(self.path.along(AllOf(self.inside, self.needs), y))
        body, used = self.path.along(self.body, y), len(far.prover.steps)
        if not isinstance(body, Dominated):
            is_proved = far.proves(body, _DEPTH) and far.by(
                UNIFORM, "It holds wherever {} > {}", y, sy.Integer(start)
            )
        else:
            is_proved = bool(
                far.attempt(lambda: self._by_majorant(body, y, far), or_cases=True)
            ) or self._by_a_constant(body, y, far)
        far.prover.reword(used, lambda part: self.path.back(part, y))
        return is_proved

    def _by_majorant(self, body: Dominated, y: sy.Symbol, far: Premises) -> bool:
        size = body.big if body.big != 0 else body.little
        if not far.known_sign(size := far.resolved(size)):
            return False
        bound = _majorant(
            sy.factor_terms(far.closed(far.resolved(body.rest)) / size), self.names, y, far
        )
        far.by(
            UNIFORM,
            "For all {}, the remainder over {} is at most {}",
            ", ".join(n.name for n in self.names),
            body.big + body.little,
            bound,
        )
        claim = Dominated(bound, ZERO, *((ONE, ZERO) if body.big != 0 else (ZERO, ONE)), 0)
        if not bound.has(y):
            return bool(body.big != 0 or bound == 0)
        return holds_along(claim, AllOf(), Path(y, sy.oo, -1, self.path.is_whole), self.at)

    def _by_a_constant(self, body: Dominated, y: sy.Symbol, far: Premises) -> bool:
        """Guess a constant from some values, and prove the inequality."""
        if body.has(Term):
            return False
        rest, rates = body.rest, [] if self.is_idle else [1 / y, 1 / sy.sqrt(y), 1 / sy.log(y)]
        for size in [body.big] if body.big != 0 else [body.little * rate for rate in rates]:
            ratio = Max(body.way * rest, 0) / Abs(size) if body.way else Abs(rest / size)
            with working_precision(LADDER[0]):
                sizes = [ball_at(ratio, point) for point in samples(far.region, ratio.free_symbols)]
                most = max((float(s) for s in sizes if s.is_finite()), default=1 / 4)
            constant = (
                sy.Integer(2) ** math.ceil(math.log2(max(2 * most, 1))) if most < 1e9 else None
            )
            if constant is None:
                continue
            bound = constant * (far.known_sign(size) * size if far.known_sign(size) else Abs(size))
            goal = AllOf(
                *(
                    Relation("<=", way * rest, bound)
                    for way in ([body.way] if body.way else [1, -1])
                )
            )
            if far.holds(goal, depth=_DEPTH):
                return far.by(
                    UNIFORM,
                    "{}" + (" wherever {} > {}" * (not self.is_idle)),
                    goal,
                    y,
                    sy.Integer(_STARTS[0]),
                )
        return False

    def _moves(self) -> Iterator[dict[sy.Symbol, sy.Expr]]:
        """Values for the uniform names, as functions of x, that meet the hypotheses in the end."""
        y, far = self._far(_STARTS[0])
        options = [self._options(name, y, far) for name in self.names]
        ranks = sorted(product(*(range(len(own)) for own in options[:3])), key=sum)
        x = self.path.x
        distance = (
            -self.path.side * x
            if self.path.place.is_infinite
            else self.path.side / (x - self.path.place)
        )
        for rank in ranks[: _MOST_PATHS * len(options)]:
            move = {
                n: own[k]
                for n, own, k in zip(
                    self.names, options, (*rank, *[0] * len(options)), strict=False
                )
            }
            for _ in self.names:
                move = {name: substitute(value, move) for name, value in move.items()}
            move = {name: substitute(value, {y: distance}) for name, value in move.items()}
            if not sy.Tuple(*move.values()).has(*self.names) and self.at.attempt(
                lambda m=move: self._is_allowed(m)
            ):
                yield move

    def _options(self, name: sy.Symbol, y: sy.Symbol, far: Premises) -> list[sy.Expr]:
        speeds = [y, sy.sqrt(y), y**2, sy.log(y), sy.exp(y)][: 3 if self.is_idle else None]
        lows, highs = ([edge.place for edge in edges] for edges in far.region.edges(name))
        fixed = (
            [(lows[0] + highs[0]) / 2]
            if lows and highs
            else [end + side for ends, side in ((lows, 1), (highs, -1)) for end in ends] or [ONE]
        )
        body = self.path.along(self.body, y)
        zeros = (
            solutions(body.big + body.little, name, far)
            if isinstance(body, Dominated) and not body.has(Term)
            else []
        )
        options = fixed[:]
        for speed in speeds:
            options += [speed] * (not highs) + [-speed] * (not lows)
            options += [end + 1 / speed for end in (*lows, *zeros)] + [
                end - 1 / speed for end in (*highs, *zeros)
            ]
            options += [*lows, *highs, 2 * ONE, ONE / 2]
        if name in self.integers:
            options = [at_integers(floor(option), far.region.integers) for option in options]
        return list(dict.fromkeys(options))

    def _is_allowed(self, move: dict[sy.Symbol, sy.Expr]) -> bool:
        closed = AllOf(*(need for need in conjuncts(self.needs) if not need.has(Term)))
        conditions = at_integers(
            AllOf(self.ranges, closed).at(move), [self.path.x] * self.path.is_whole
        )
        return self.at.germs().eventually(self.path.along(conditions))

    def _fails_along(self, move: dict[sy.Symbol, sy.Expr]) -> bool:
        def fails() -> bool:
            needs = AllOf(self.inside, self.ranges, self.needs).at(move)
            if holds_along(substitute(self.body, move), needs, self.path, self.at):
                return False
            last = self.at.prover.steps.pop()
            where = ", ".join(
                f"{name.name} = {formula_text(value)}" for name, value in move.items()
            )
            ending = f", as {self.path.x.name} -> oo" if self.is_idle else ""
            return self.at.by(LEADING, "Along {}{}: {}", where, ending, last.text)

        with at_most(_STEPS_A_PATH):
            return bool(self.at.attempt(fails))
        return False

    def _fails_in_a_limit(self) -> bool:
        """The supremum of a ratio is at least its limit at an end of the range."""
        y, far = self._far(_STARTS[0])
        body = self.path.along(self.body, y)
        if (
            len(self.names) > 1
            or self.integers
            or not isinstance(body, Dominated)
            or body.big * body.little != 0
        ):
            return False
        (name,), size = self.names, body.big + body.little
        lo, hi = _ends(name, far)
        outer = far.without(name)
        if outer.sign(hi - lo) <= 0 or not outer.between(name, lo, hi).holds(
            self.path.along(AllOf(self.ranges, self.needs), y)
        ):
            return False
        for end, side in ((hi, -1), (lo, 1)):
            limit = outer.attempt(lambda e=end, s=side: outer.limit(body.rest / size, name, e, s))
            if limit is None or (body.way and outer.between(name, lo, hi).known_sign(size) != 1):
                continue
            claim = Dominated(
                limit, ZERO, *((ONE, ZERO) if body.big != 0 else (ZERO, ONE)), body.way
            )
            own = Path(y, sy.oo, -1, self.path.is_whole)
            fails = (
                body.way * limit != -sy.oo
                if limit.is_infinite
                else not self.at.quietly(lambda c=claim, o=own: holds_along(c, AllOf(), o, self.at))
            )
            if fails:
                return self.at.by(
                    LEADING,
                    "As {} -> {}{}, {} tends to {}",
                    name,
                    end,
                    "" if self.is_idle else " first",
                    self.body.rest / (self.body.big + self.body.little),
                    self.path.back(limit, y),
                )
        return False


def _ends(name: sy.Symbol, at: Premises) -> tuple[sy.Expr, sy.Expr]:
    lows, highs = at.region.edges(name)
    return lows[0].place if lows else -sy.oo, highs[0].place if highs else sy.oo


def _majorant(f: sy.Expr, names: tuple[sy.Symbol, ...], y: sy.Symbol, at: Premises) -> sy.Expr:
    """A bound on |f|, up to its sign, without the names."""
    if not f.free_symbols & {*names}:
        return f
    if f.is_Add and f.has(Term):
        return sy.Add(*(Abs(_majorant(term, names, y, at)) for term in f.args))
    if any(term.free_symbols & {*names} for term in terms_in(f)) and f.has(y):
        f = sy.Mul(*(_freed(factor, names, at) for factor in sy.Mul.make_args(f)))
    constant, f = sy.powsimp(f).as_independent(*names, as_Add=False)
    if not f.free_symbols & {*names}:
        return constant * f
    if (bound := at.attempt(lambda: _supremum(f, names, y, at), or_cases=True)) is not None:
        return constant * bound
    if not (f.is_Mul or f.is_Add):
        raise NoGermError
    groups = f.as_independent(y, as_Add=f.is_Add)
    parts = f.args if f in groups else groups
    return constant * f.func(*(Abs(_majorant(part, names, y, at)) for part in parts))


def _supremum(
    f: sy.Expr, names: tuple[sy.Symbol, ...], y: sy.Symbol, at: Premises
) -> sy.Expr | None:
    """Over one name at a time. A closed form that is defined at an end is continuous there."""
    name = [name for name in names if name in f.free_symbols][-1]
    lo, hi = _ends(name, at)
    outer = at.without(name)
    ways = [sign] if (sign := at.known_sign(f)) else [1, -1]
    sups = [outer.resolved(Supremum.over(way * f, name, AllOf(*domain(f)), lo, hi)) for way in ways]
    if sy.oo in sups:
        return None
    value = Max(*(outer.quietly(lambda s=s: outer.closed(s)) for s in sups))
    rest = tuple(other for other in names if other != name)
    if not sy.Tuple(f, lo, hi).free_symbols & {y, *rest}:
        return value if not value.has(Term) and not f.has(Term) else bounded(y)
    return None if f.has(Term) or value.has(Term) else _majorant(value, rest, y, outer)


def _freed(factor: sy.Expr, names: tuple[sy.Symbol, ...], at: Premises) -> sy.Expr:
    """A bound on a power of a positive integral, in which the names stand outside the integral."""
    term, n = factor.as_base_exp()
    if not any(inner.free_symbols & {*names} for inner in terms_in(factor)):
        return factor
    if not (isinstance(term, Integral) and n.is_Rational):
        raise NoGermError
    piece, way, bound = Piece.of(term, at), int(sy.sign(n)), ONE
    whole = piece.product(at)
    for own in each_factor(whole):
        if piece.inside(at).known_sign(own) != 1:
            raise NoGermError
        moves = own.free_symbols & {*names}
        if (
            found := constant_bound(piece.with_f(own), way, at) if moves else Bound(own, "")
        ) is None:
            raise NoGermError
        bound *= found.value
    value = at.resolved(piece.with_f(whole.constant * bound).integral)
    if value.is_infinite or any(inner.free_symbols & {*names} for inner in terms_in(value)):
        raise NoGermError
    return power(value, n)
