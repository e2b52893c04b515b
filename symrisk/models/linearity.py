"""The matrix by which a column depends on a vector. It is a guess, for the kernel to confirm."""

from __future__ import annotations

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import ONE, Op, Shape, Term, build


def slope(column: Term, vector: Term) -> Term:
    """A, if the column (or scalar) is A·vector plus a constant."""
    spend(5)
    if column is vector:
        return build.identity(vector.shape.rows)
    if vector not in column.free:
        return build.zeros(Shape(column.shape.rows, vector.shape.rows))
    first = column.args[0]
    match column.op:
        case Op.ADD:
            return build.add(*(slope(part, vector) for part in column.args if vector in part.free))
        case Op.NEGATE:
            return build.negate(slope(first, vector))
        case Op.DIVIDE if vector not in column.args[1].free:
            return build.divide(slope(first, vector), column.args[1])
        case Op.ENTRY if first.is_column:
            return build.node(Op.ROW, slope(first, vector), column.args[1])
        case Op.TRANSPOSE:
            return slope(_flipped(first), vector)
        case Op.MULTIPLY:
            return _of_product(*_halves(column), vector)
    raise Undecided("it is not linear")


def _of_product(left: Term, right: Term, vector: Term) -> Term:
    if vector not in left.free:
        return _times(left, slope(right, vector))
    if vector in right.free:
        raise Undecided("it is not linear")
    if left.is_scalar or right.is_scalar:
        return _times(right, slope(left, vector))
    if left.op is Op.DIAGONAL_MATRIX:
        return _times(build.node(Op.DIAGONAL_MATRIX, right), slope(left.args[0], vector))
    if left.shape.rows is ONE:
        return _times(build.transpose(right), slope(_flipped(left), vector))
    if left.op is not Op.MULTIPLY:
        raise Undecided("it is not linear")
    outer, inner = _halves(left)
    outer, inner = (inner, outer) if inner.is_scalar else (outer, inner)
    return _of_product(outer, build.multiply(inner, right), vector)


def _halves(product: Term) -> tuple[Term, Term]:
    return build.multiply(*product.args[:-1]), product.args[-1]


def _times(left: Term, right: Term) -> Term:
    return left if right.op is Op.IDENTITY and not left.is_scalar else build.multiply(left, right)


def _flipped(term: Term) -> Term:
    if term.is_scalar or term.op is Op.TRANSPOSE:
        return term if term.is_scalar else term.args[0]
    if term.op is not Op.MULTIPLY:
        return build.transpose(term)
    return build.multiply(*map(_flipped, reversed(_halves(term))))
