"""What flint's rational matrices lack."""

from __future__ import annotations

from flint import fmpq_mat


def pseudoinverse(matrix: fmpq_mat) -> fmpq_mat:
    """A = CR, for its pivot columns C and the rows R of its echelon form. Then A⁺ = Rᵀ(CᵀARᵀ)⁻¹Cᵀ."""
    echelon, rank = matrix.rref()
    if not rank:
        return matrix.transpose()
    rows, columns = echelon.tolist()[:rank], matrix.transpose().tolist()
    right = fmpq_mat(rows).transpose()
    left = fmpq_mat([columns[row.index(1)] for row in rows])
    return right * (left * matrix * right).solve(left)


def is_semidefinite(matrix: fmpq_mat) -> bool:
    """A symmetric A has no negative eigenvalue exactly if det(xI + A) has no negative coefficient."""
    return matrix == matrix.transpose() and all(number >= 0 for number in (-matrix).charpoly().coeffs())
