"""Whether a statement holds at random points that meet its hypotheses."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from symrisk.documents.context.trees import mentioned
from symrisk.documents.numeric import arrays
from symrisk.documents.numeric.arrays import NoValue, Value
from symrisk.documents.numeric.evaluation import COMPARISONS, Evaluator
from symrisk.documents.numeric.points import Point, Setting, Spread
from symrisk.reading.resolver.tree import ZERO, Derivative, Distributed, Expr, Moment, Relation, walk

_TRIALS_OF_A_BOUND = 64
_NEWTON_STEPS, _MOST_UNKNOWNS = 10, 100
_PATIENCE, _GAIN = 2, 2.5  # it stops unless so many steps shrink the error so many times
_TOLERANCE, _LOOSE_TOLERANCE = 1e-9, 2e-6  # the second where derivatives are estimated
_SEMIDEFINITE = {"prec": -1, "preceq": -1, "succ": 1, "succeq": 1}
# NumPy raises ValueError for shapes that do not fit and for a singular matrix, and TypeError for the wrong
# number of arguments. A mean that mentions its own variable recurs without end.
_FAILURES = (NoValue, ValueError, IndexError, TypeError, OverflowError, RecursionError)


class Sample:
    """One point for an equation, and many for an inequality.

    Edits of the goal are tested at the same ones.
    """

    def __init__(self, goal: Expr, setting: Setting, spread: Spread = Spread.TAME, seed: int = 0) -> None:
        self.spread = spread
        self.roots = [goal, *setting.relations]
        is_bound = isinstance(goal, Relation) and goal.sign != "=" or spread is Spread.SIGNED
        equations = [relation for relation in setting.relations if relation.sign == "="]
        self.bounds = [
            relation for relation in setting.relations if is_bound and relation.sign in COMPARISONS
        ]
        is_estimated = any(isinstance(part, Derivative) for part in walk(*self.roots))
        self.tolerance = _LOOSE_TOLERANCE if is_estimated else _TOLERANCE
        self.floor = 1e-3 if mentioned(goal) or ZERO in goal.args else 0  # of the scale, where terms cancel
        point = Point(setting, spread, _TRIALS_OF_A_BOUND if is_bound and not equations else 1, seed)
        self.value_of: Evaluator | None = Evaluator.at(point, self.roots)
        if equations:
            try:
                with np.errstate(all="ignore"):
                    self.value_of = self._solved(point, equations)
            except _FAILURES:
                self.value_of = None

    def value(self, expr: Expr) -> Value | None:
        try:
            with np.errstate(all="ignore"):
                return self.value_of(expr) if self.value_of else None
        except _FAILURES:
            return None

    def holds(self, goal: Expr) -> bool | None:
        """None if it has no value here."""
        if isinstance(goal, Distributed):
            return self._has_moments(goal)
        if not isinstance(goal, Relation) or (truths := self._truths(goal)) is None:
            return None
        truth, counts = truths
        for bound in self.bounds:
            met = self._truths(bound)
            counts = counts & met[0] & met[1] if met else counts
        return bool((truth | ~counts).all()) if counts.any() else None

    def _has_moments(self, law: Distributed) -> bool | None:
        if law.law not in ("normal", "any") or len(law.parameters) != 2:
            return None
        moments = (Moment((law.subject,), "E"), Moment((law.subject,), "Var"))
        truths = [self.holds(Relation(pair, "=")) for pair in zip(moments, law.parameters, strict=True)]
        return None if None in truths else all(truths)

    def _truths(self, relation: Relation) -> tuple[Value, Value] | None:
        """For each trial, whether it holds and whether it is defined."""
        left, right = self.value(relation.left), self.value(relation.right)
        if left is None or right is None:
            return None
        if left.shape[3:] != right.shape[3:] and not (arrays.is_scalar(left) or arrays.is_scalar(right)):
            return None
        with np.errstate(all="ignore"):
            left, right = arrays.aligned(left, right)
            gap, inner = left - right, (1, 2, 3, 4)
            slack = self.tolerance * (
                (np.abs(left) + np.abs(right)).max(axis=inner, keepdims=True) + self.floor
            )
            is_defined = np.asarray(np.isfinite(gap).all(axis=inner))
            if relation.sign in _SEMIDEFINITE and arrays.is_square(gap) and is_defined.all():
                gap = np.linalg.eigvalsh(_SEMIDEFINITE[relation.sign] * (gap + arrays.transposed(gap)))[
                    ..., None
                ]
                return np.asarray((gap >= -slack).all(axis=inner)), is_defined
            if relation.sign not in COMPARISONS:
                return None
            return COMPARISONS[relation.sign](np.where(np.abs(gap) <= slack, 0, gap), 0).all(
                axis=inner
            ), is_defined

    def _solved(self, point: Point, equations: Sequence[Relation]) -> Evaluator | None:
        """Move the point onto the equations by the Gauss–Newton method, with one trial for each unknown."""
        residual = self._residuals(point, equations)[0]
        keys = list(point.leaves)
        errors = [np.inf] * _PATIENCE
        for _ in range(_NEWTON_STEPS):
            errors.append(np.abs(residual).max())
            if errors[-1] < self.tolerance * 1e-4:
                return Evaluator.at(point, self.roots)
            flat = np.concatenate([point.leaves[key].ravel() for key in keys] or [np.zeros(0)])
            if not 0 < len(flat) <= _MOST_UNKNOWNS or not errors[-1] < errors[-1 - _PATIENCE] / _GAIN:
                return None
            step = np.sqrt(self.tolerance) * 1e-2
            nudged = self._residuals(_moved(point, keys, flat + step * np.eye(len(flat))), equations)
            jacobian = np.broadcast_to((nudged - residual) / step, (len(flat), len(residual))).T
            move = np.linalg.lstsq(arrays.finite(jacobian), residual, rcond=1e-5)[0]
            point = _moved(point, keys, (flat - move / max(1.0, np.abs(move).max()))[None])
            residual = self._residuals(point, equations)[0]
        return None

    def _residuals(self, point: Point, equations: Sequence[Relation]) -> Value:
        value_of = Evaluator.at(point, self.roots)
        gaps = [arrays.added(value_of(equation.left), -value_of(equation.right)) for equation in equations]
        rows = [gap.reshape(len(gap), -1) for gap in gaps]
        trials = max(map(len, rows))
        return np.hstack([np.broadcast_to(row, (trials, row.shape[1])) for row in rows])


def _moved(point: Point, keys: Sequence[Hashable], trials: Value) -> Point:
    shapes = [point.leaves[key].shape[1:] for key in keys]
    parts = np.split(trials, np.cumsum([np.prod(shape) for shape in shapes])[:-1], axis=1)
    return point.with_leaves(
        {k: part.reshape(-1, *s) for k, part, s in zip(keys, parts, shapes, strict=True)}
    )
