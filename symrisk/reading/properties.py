"""What words such as "symmetric" and "has full column rank" state."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.errors import ReadError
from symrisk.language import ZERO, Op, Term, build


def _compared(sign: str) -> Callable[[Term], list[Term]]:
    def rule(term: Term) -> list[Term]:
        if sign[0] == ">" and not term.is_scalar:
            raise ReadError("only a scalar is called positive: for a matrix, say “positive definite”")
        return [build.relation(term, sign, ZERO if term.is_scalar else build.zeros(term.shape))]

    return rule


def _symmetric(term: Term) -> list[Term]:
    return [build.equation(term, build.transpose(term))]


def _idempotent(term: Term) -> list[Term]:
    return [build.equation(build.power(term, 2), term)]


def _orthonormal(left: Term, right: Term) -> list[Term]:
    return [build.equation(build.multiply(left, right), build.identity(left.shape.rows))]


def _orthogonal(term: Term) -> list[Term]:
    if not term.is_square:
        raise ReadError("only a square matrix is called orthogonal: say “has orthonormal columns”")
    return _orthonormal(build.transpose(term), term)


def _invertible(term: Term) -> list[Term]:
    build.inverse(term)
    return _compared("!=")(term) if term.is_scalar else _rank(term, term.shape.rows)


def _rank(term: Term, value: Term) -> list[Term]:
    return [build.equation(build.rank(term), value)]


def _diagonal(term: Term) -> list[Term]:
    return [build.equation(term, build.node(Op.DIAGONAL_MATRIX, build.node(Op.DIAGONAL, term)))]


PROPERTY_RULES: dict[str, Callable[[Term], list[Term]]] = {
    "symmetric": _symmetric,
    "skew": lambda a: [build.equation(build.transpose(a), build.negate(a))],
    "positive definite": _compared("succ"),
    "positive semidefinite": _compared("succeq"),
    "negative definite": _compared("prec"),
    "invertible": _invertible,
    "orthogonal": _orthogonal,
    "orthonormal columns": lambda a: _orthonormal(build.transpose(a), a),
    "orthonormal rows": lambda a: _orthonormal(a, build.transpose(a)),
    "idempotent": _idempotent,
    "orthogonal projection": lambda a: _symmetric(a) + _idempotent(a),
    "diagonal": _diagonal,
    "full column rank": lambda a: _rank(a, a.shape.columns),
    "full row rank": lambda a: _rank(a, a.shape.rows),
    "full rank": lambda a: _rank(a, a.shape.rows if a.is_square else build.function("min", *a.shape)),
    "positive": _compared(">"),
    "nonnegative": _compared(">="),
    "nonzero": _compared("!="),
}

# What is measured in "has rank r", "has mean m" and "has variance v".
MEASURES: dict[str, Callable[[Term], Term]] = {
    "rank": build.rank,
    "mean": build.expectation,
    "variance": build.variance,
}
