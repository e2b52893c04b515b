"""Estimators. Each says how it maps the responses to coefficients, and nothing about its risk."""

from __future__ import annotations

from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
import sympy as sp

from symrisk.errors import InputError
from symrisk.language import ONE, ZERO, Domain, Term
from symrisk.language.build import (
    add,
    identity,
    inverse,
    multiply,
    power,
    pseudoinverse,
    relation,
    subtract,
    transpose,
)
from symrisk.linear_algebra.numeric_input import tolerance
from symrisk.linear_algebra.quantities import (
    ArrayQuantity,
    DiagonalQuantity,
    Quantity,
    nonnegative,
    semidefinite,
)
from symrisk.linear_algebra.zero_test import as_real
from symrisk.models.affine_maps import AffineMap, Estimator, combined
from symrisk.models.coded import Coded
from symrisk.models.letters import Letters
from symrisk.printing import text


def as_estimator(estimator: Any, name: str = "the estimator") -> Estimator:
    if isinstance(estimator, Estimator):
        return estimator
    if isinstance(estimator, type) and issubclass(estimator, Estimator):
        raise InputError(f"{name} is the class {estimator.__name__}; call it, as in {estimator.__name__}()")
    if callable(estimator) and not isinstance(estimator, sp.Basic | type):
        return Coded(estimator)
    raise InputError(f"{name} must be an estimator such as MinNorm(), not a {type(estimator).__name__}")


def fitting(
    letters: Letters, usual: str, quantity: Quantity, design: Term, rows: Term, columns: Term = ONE
) -> Term:
    """The letter for a matrix or a column whose shape the design dictates."""
    because = "the design is {}×{}".format(*map(letters.length, design.shape))
    quantity.expect(letters.length(rows), letters.length(columns), because)
    return letters.letter(usual, quantity, rows, columns)


class Linear(Estimator):
    """β̂ = Ay, for any p×n matrix A."""

    def __init__(self, A: Any) -> None:
        self.A = Quantity.read(A, "A")

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        return AffineMap(fitting(letters, "A", self.A, design, design.shape.columns, design.shape.rows))


class MinNorm(Estimator):
    """The least-squares solution of least norm, which interpolates if the rows are independent.

    A design that is a matrix symbol is assumed to have full row rank, unless `any_rank` is set.
    """

    def __init__(self, *, any_rank: bool = False) -> None:
        self.any_rank = any_rank

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        matrix = self.matrix(letters, design)
        letters.define("P", multiply(matrix, design))
        return AffineMap(matrix)

    def matrix(self, letters: Letters, design: Term) -> Term:
        if not self.any_rank and letters.may_have_rank(design, design.shape.rows):
            return multiply(transpose(design), inverse(multiply(design, transpose(design))))
        letters.rank(design)
        return pseudoinverse(design)


class LeastSquares(Estimator):
    """Least squares: ordinary, weighted by a vector or matrix of `weights`, or for a noise `covariance`."""

    def __init__(self, *, weights: Any = None, covariance: Any = None) -> None:
        if weights is not None and covariance is not None:
            raise InputError("LeastSquares takes weights= or covariance=, not both")
        self.weights = None if weights is None else semidefinite(_as_square(weights), "weights")
        self.covariance = None if covariance is None else semidefinite(covariance, "covariance")

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        left = multiply(transpose(design), *self._weighting(letters, design))
        gram = multiply(left, design)
        advice = "least squares does not exist for this design; MinNorm() and Ridge(lam) do"
        letters.require_full_rank(design, f"{text(gram)} is singular, so {advice}")
        if self.weights:
            letters.require_full_rank(gram, f"{text(gram)} is singular at these weights, so {advice}")
        return AffineMap(multiply(inverse(gram), left))

    def _weighting(self, letters: Letters, design: Term) -> list[Term]:
        quantity, rows = self.weights or self.covariance, design.shape.rows
        if quantity is None:
            return []
        quantity.expect(
            letters.length(rows), letters.length(rows), f"the design has {letters.length(rows)} rows"
        )
        letter = letters.semidefinite("W" if self.weights else r"\Omega", quantity, rows)
        if self.covariance:
            letters.require_full_rank(letter, "covariance is singular, so it cannot weight the residuals")
        return [letter if self.weights else inverse(letter)]


def _as_square(weights: Any) -> Quantity:
    quantity = Quantity.read(weights, "weights")
    if isinstance(quantity, ArrayQuantity) and quantity.shape[1] == 1:
        weights = quantity.table.numbers.ravel()
        for at in np.flatnonzero(weights < 0).tolist():
            nonnegative(weights[at], f"weights[{at}]")
        return DiagonalQuantity(quantity)
    if quantity.shape[1] != 1 or quantity.entries is None:
        return quantity
    for at, weight in enumerate(quantity.entries):
        nonnegative(weight, f"weights[{at}]")
    return Quantity.read(sp.diag(*quantity.entries), "weights").labelled(quantity.labels)


class Ridge(Estimator):
    """β̂ = (XᵀX + λI)⁻¹Xᵀy."""

    def __init__(self, lam: Any) -> None:
        self.lam = nonnegative(lam, "lam")

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        if self.lam.value == 0:
            return LeastSquares().rule(letters, design)
        lam = letters.letter(r"\lambda", self.lam)
        letters.assume(relation(lam, ">", ZERO), bool(as_real(self.lam.value).is_positive))
        shifted = add(multiply(transpose(design), design), multiply(lam, identity(design.shape.columns)))
        return AffineMap(multiply(inverse(shifted), transpose(design)))

    def limit(self) -> Estimator:
        """The estimator that ridge tends to as λ falls to 0, at any rank."""
        return MinNorm(any_rank=True)


class GradientDescent(Estimator):
    """`steps` steps of b ← b − `step`·Xᵀ(Xb − y), from `start` or else from 0."""

    is_written_out = False

    def __init__(self, step: Any, steps: Any, start: Any = None) -> None:
        self.step, self.steps = nonnegative(step, "step"), nonnegative(steps, "steps")
        if self.steps.value.is_integer is False:
            raise InputError(f"steps must be a whole number, not {self.steps.value}")
        self.start = None if start is None else Quantity.read(start, "start")

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        """Each step multiplies the distance from the solution X⁺y by the same matrix."""
        step, steps = (
            letters.letter(r"\eta", self.step),
            letters.letter("t", self.steps, domain=Domain.NATURAL),
        )
        unit = identity(design.shape.columns)
        decay = power(subtract(unit, multiply(step, transpose(design), design)), steps)
        letters.rank(design)
        matrix = multiply(subtract(unit, decay), pseudoinverse(design))
        if self.start is None:
            return AffineMap(matrix)
        return AffineMap(
            matrix, multiply(decay, fitting(letters, "b_{0}", self.start, design, unit.shape.rows))
        )


class OnFeatures(Estimator):
    """An estimator that sees only the listed columns, counted from 0. The other coefficients are 0.

    At a symbolic size, `features` is a p×k matrix symbol S, and the estimator sees the design XS.
    """

    is_written_out = False

    def __init__(self, estimator: Any, features: Any) -> None:
        self.estimator = as_estimator(estimator)
        is_symbol = isinstance(features, sp.MatrixSymbol)
        self.features = Quantity.read(features, "features") if is_symbol else _column_numbers(features)

    def selection(self, width: Any) -> Quantity:
        """The matrix S that picks the features from a design of this width."""
        if isinstance(self.features, Quantity):
            return self.features.expect(width, self.features.shape[1], f"the design has {width} columns")
        if not isinstance(width, Integral) or max(self.features) >= width:
            raise InputError(f"features has column {max(self.features)}, but the design has {width} columns")
        return Quantity.read(np.equal.outer(np.arange(int(width)), self.features), "features")

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        picks = self.selection(letters.length(design.shape.columns))
        selection = letters.letter("S", picks, design.shape.columns, letters.size("k", picks.shape[1]))
        seen = letters.define("Z", multiply(design, selection))
        return self.estimator.rule(letters, seen).scaled(selection)


def _column_numbers(features: Any) -> list[Any]:
    listed = list(features) if hasattr(features, "__iter__") else []
    if not listed:
        raise InputError(f"features must list at least one column, not {features!r}")
    for at, feature in enumerate(listed):
        if isinstance(feature, bool) or not isinstance(feature, Integral) or feature < 0:
            raise InputError(f"features[{at}] must be a column number from 0 up, not {feature!r}")
    if len(set(listed)) < len(listed):
        raise InputError(f"features lists a column twice: {listed}")
    return listed


def with_unit_sum(weights: Quantity) -> list[Any]:
    """The entries, which must sum to 1. Measured ones may miss by rounding error, and are scaled to fit."""
    entries = weights.entries or []
    total = sp.simplify(sp.Add(*entries))
    if weights.is_measured and weights.epsilon and abs(total - 1) <= tolerance(weights.epsilon):
        return [entry / sum(entries) for entry in entries]
    if total != 1:
        shown = float(total) if weights.is_measured else total
        raise InputError(f"weights must sum to 1, but they sum to {shown}")
    return entries


class Ensemble(Estimator):
    """The weighted average of some estimators. The weights sum to 1, and are equal unless given."""

    is_written_out = False

    def __init__(self, members: Any, weights: Any = None) -> None:
        listed = list(members) if hasattr(members, "__iter__") else []
        if not listed:
            raise InputError("members must be a list of at least one estimator")
        self.members = [as_estimator(member, f"members[{at}]") for at, member in enumerate(listed)]
        count = len(listed)
        given = Quantity.read([Fraction(1, count)] * count if weights is None else weights, "weights")
        given.expect(count, 1, f"there are {count} members")
        explicit = given if given.entries else Quantity.read(given.value.as_explicit(), "weights")
        self.weights = [Quantity.read(weight, "weights") for weight in with_unit_sum(explicit)]

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        members = []
        for at, (weight, member) in enumerate(zip(self.weights, self.members, strict=True), 1):
            rule = member.rule(letters, design)
            named = rule._replace(matrix=letters.define(f"A_{{{at}}}", rule.matrix))
            members.append((letters.letter(f"w_{{{at}}}", weight), named))
        return combined(members)._replace(members=tuple(members))


class LinearPredictor:
    """The prediction hᵀy at a fixed test point. `h` is a vector, or a function from the point to one."""

    def __init__(self, h: Any) -> None:
        self.h = h if callable(h) and not isinstance(h, sp.Basic) else Quantity.read(h, "h")

    def weights(self, point: Quantity) -> Quantity:
        if isinstance(self.h, Quantity):
            return self.h
        return Quantity.read(self.h(point.value), "h(x)")
