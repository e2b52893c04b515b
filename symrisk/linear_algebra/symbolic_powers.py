"""A symmetric matrix to a symbolic power, in closed form where its eigenvalues are rational."""

from __future__ import annotations

from typing import Any

import sympy as sp

from symrisk.evaluation.evaluator import NotExplicit
from symrisk.linear_algebra.quantities import Quantity

MOST_SIZE = 12


def power(base: Any, exponent: Any) -> Quantity:
    """The sum over the eigenvalues μ of μᵗ times the projection onto the eigenspace of μ."""
    matrix = sp.Matrix(base if base.is_Matrix else [base])
    if matrix.rows > MOST_SIZE or not matrix.is_symmetric():
        raise NotExplicit
    factors = [factor for factor, _ in matrix.charpoly(sp.Dummy()).factor_list()[1]]
    if any(factor.degree() > 1 for factor in factors):
        raise NotExplicit
    values = [sp.cancel(-factor.nth(0) / factor.nth(1)) for factor in factors]
    total = sp.zeros(*matrix.shape)
    for value in values:
        projection = sp.eye(matrix.rows)
        for other in (other for other in values if other != value):
            projection = (projection * (matrix - other * sp.eye(matrix.rows)) / (value - other)).applyfunc(
                sp.cancel
            )
        total += projection * value**exponent
    return Quantity("a power", matrix.shape, list(total), sp.ImmutableMatrix(total))
