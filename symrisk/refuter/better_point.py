"""Refuting a claim about an optimum that cannot be evaluated, by a point that does better."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term
from symrisk.language.term import POINT_OPTIMA
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Solver, in_domain
from symrisk.refuter.exact_optima import direction
from symrisk.refuter.failures import Undefined
from symrisk.refuter.matrices import Array
from symrisk.refuter.sampling import Draw
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.truth import SIGNS, holds
from symrisk.refuter.valuation import Valuation, bare

_STEPS = tuple(fmpq(2) ** -k for k in (0, 1, 2, 4, 7, 12))
_MOVES_PER_STEP = 4
_GRID = 2**16


class Rival(NamedTuple):
    note: str
    point: Array
    value: Scalar  # of the objective at the point


def sides(link: Term) -> Iterator[tuple[Term, Term, int]]:
    """Each side of a relation that is an optimum, the other side, and 1 if the optimum is on the left."""
    if link.op is Op.RELATION:
        for position, (side, other) in ((1, link.args), (-1, link.args[::-1])):
            if bare(side).op is Op.OPTIMUM:
                yield bare(side), other, position


def find_rival(scope: Valuation, link: Term) -> tuple[Term, Rival] | None:
    """The variable of an optimum in the link, and a point that shows the link to be false."""
    for optimum, other, position in sides(link):
        is_point = optimum.data in POINT_OPTIMA
        beaten = -direction(optimum) * position  # the sign of left - right if some point does better
        if link.data == "=" or (not is_point and beaten not in SIGNS.get(link.data, (beaten,))):
            try:
                contest = _Contest(scope, optimum)
                rival = (
                    contest.against_point(scope(other)) if is_point else contest.against_value(scope(other))
                )
            except (Undefined, Undecided):
                continue
            if rival:
                return optimum.args[0], rival
    return None


class _Contest:
    def __init__(self, scope: Valuation, optimum: Term) -> None:
        self.variable, self.objective, *self.constraints = optimum.args
        scope.check_free_to_vary(self.variable, self.objective, *self.constraints)
        self.scope, self.direction = scope, direction(optimum)

    def _is_feasible(self, point: Array) -> bool:
        inner = self.scope.bind({self.variable: point})
        return in_domain(self.variable, point) and all(holds(inner, c) for c in self.constraints)

    def _value(self, point: Array) -> Scalar | None:
        try:
            value = (
                self.scope.bind({self.variable: point})(self.objective) if self._is_feasible(point) else None
            )
            return None if value is None or not scalars.ball(value).is_finite() else value
        except (Undefined, Undecided):
            return None

    def _margin(self, value: Scalar, bar: Scalar) -> int:
        """Positive if the value is surely better, 0 if it is exactly as good, and otherwise negative."""
        try:
            return scalars.sign(bar - value) * self.direction
        except Undecided:
            return -1

    def against_value(self, claimed: Scalar) -> Rival | None:
        for point, value in self._explore([]):
            if self._margin(value, claimed) > 0:
                return Rival("the objective does better than the claimed optimum at this point", point, value)
        return None

    def against_point(self, claimed: Array) -> Rival | None:
        near = matrices.each(lambda cell: fmpq((scalars.approximate(cell) * _GRID).floor(), _GRID), claimed)
        if not self._is_feasible(claimed):
            note = "the claimed point is not feasible, as this one is"
            return next((Rival(note, *pair) for pair in self._explore([])), None)
        bar = self.scope.bind({self.variable: claimed})(self.objective)
        exact = all(map(scalars.is_exact, matrices.entries(claimed)))
        for point, value in self._explore([claimed, matrices.negate(claimed)] if exact else [near]):
            margin = self._margin(value, bar)
            if margin > 0:
                return Rival("the objective does better at this point than at the claimed one", point, value)
            if margin == 0 and not matrices.vanishes(matrices.subtract(point, claimed)):
                return Rival("the objective does as well at this point as at the claimed one", point, value)
        return None

    def _feasible_draws(self) -> list[Array]:
        styles = ("tiny", "generic", "fraction", "positive", "tiny", "scales")
        draws = (Draw(seed, (style,)) for seed, style in enumerate(styles))
        solvers = (
            Solver(self.scope, [self.variable], self.constraints, d, k == 4) for k, d in enumerate(draws)
        )
        return [scope.values[self.variable] for solver in solvers for scope in islice(solver.solutions(), 2)]

    def _explore(self, starts: list[Array]) -> Iterator[tuple[Array, Scalar]]:
        """Feasible points with their values: some draws, then a pattern search from the best."""
        draws, best = self._feasible_draws(), None
        for point in (*draws, *starts):
            if (value := self._value(point)) is not None:
                yield point, value
                best = (point, value) if best is None or self._margin(value, best[1]) > 0 else best
        if best is None:
            return
        moves = self._moves(draws, best[0])
        for step in (step * side for step in _STEPS for side in (1, -1)):
            for move in moves:
                for _ in range(_MOVES_PER_STEP):
                    point = matrices.add(best[0], matrices.scale(step, move))
                    if (value := self._value(point)) is None:
                        break
                    yield point, value
                    if self._margin(value, best[1]) <= 0:
                        break
                    best = point, value

    def _moves(self, draws: list[Array], point: Array) -> list[Array]:
        """The axes, and differences of feasible points, which keep to linear equations."""
        shape = matrices.dimensions(point)
        axes = [matrices.make(*shape, row) for row in matrices.table(matrices.identity(shape[0] * shape[1]))]
        chords = [matrices.subtract(other, draws[0]) for other in draws[2::2]]
        return axes + (chords if self.constraints and len(axes) > 1 else [])
