"""Inverses and log-determinants of diagonal matrices of any size, entry by entry."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly
from symrisk.kernel.normal_form.sums import diagonal, diagonal_matrix, fresh_unit, settle, sum_over


def is_diagonal(matrix: Poly) -> bool:
    has_sum = any(letter.kind is Kind.SUM for _, word in matrix.terms for letter in word)
    return has_sum and matrix.shape == matrix.T.shape and diagonal_matrix(diagonal(matrix)) == matrix


def on_diagonal(matrix: Poly, function: Callable[[Poly], Poly]) -> Poly:
    """The diagonal matrix with a function applied to each entry."""
    basis, indices = fresh_unit(matrix.shape.rows)
    return sum_over(function(settle(basis.T * matrix * basis)) * basis * basis.T, indices)
