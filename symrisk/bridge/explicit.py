"""Terms as ordinary SymPy: expressions for scalars, and ImmutableMatrix where every entry is known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp
from sympy.matrices.exceptions import NonInvertibleMatrixError

from symrisk.bridge.sympy_names import plain_name
from symrisk.budget import spend
from symrisk.errors import IllFormed
from symrisk.language import Op, Term
from symrisk.language.functions import FUNCTIONS, called
from symrisk.printing import text

MOST_TERMS = 10_000  # a longer sum stays a sum


class NotExplicit(Exception):
    """Ordinary SymPy has no safe form for the term."""


class Evaluator:
    def __init__(self, values: Mapping[Term, Any]) -> None:
        self.values = values
        self._done: dict[Term, Any] = {}

    def __call__(self, term: Term) -> Any:
        if term not in self._done:
            spend(50)
            if term.op not in _RULES:
                raise NotExplicit
            value = _RULES[term.op](self, term)
            self._done[term] = value[0, 0] if term.is_scalar and value.is_Matrix else value
        return self._done[term]

    def matrix(self, term: Term) -> Any:
        return sp.ImmutableMatrix([[self(term)]]) if term.is_scalar else self(term)

    def whole(self, term: Term) -> int:
        if not self(term).is_Integer:
            raise NotExplicit
        return int(self(term))

    def position(self, index: Term, size: Term) -> int:
        if not 1 <= self.whole(index) <= self.whole(size):
            raise IllFormed(f"the index {self(index)} is not among 1, …, {self(size)}")
        return self.whole(index) - 1

    def at(self, variable: Term, value: Any) -> Evaluator:
        return Evaluator({**self.values, variable: value})

    def bound(self, variable: Term, **assumed: bool) -> Any:
        """A SymPy symbol for a bound variable that captures nothing."""
        symbol = sp.Symbol(plain_name(variable.name), **assumed)
        is_taken = any(value.has(symbol) for term, value in self.values.items() if term is not variable)
        return sp.Dummy(symbol.name, **assumed) if is_taken else symbol


def _symbol(value: Evaluator, term: Term) -> Any:
    found = value.values[term]
    if isinstance(found, sp.MatrixBase) or (term.is_scalar and not found.is_Matrix):
        return found
    raise NotExplicit


def _member(value: Evaluator, term: Term) -> Any:
    base = value.values[term.args[0]]
    if not (term.is_scalar and isinstance(base, sp.IndexedBase)):
        raise NotExplicit
    return base[value(term.args[1])]


def _blocks(value: Evaluator, term: Term) -> Any:
    if all(block.is_scalar for block in term.args):
        return sp.ImmutableMatrix(len(term.args) // term.data, term.data, list(map(value, term.args)))
    blocks = list(map(value.matrix, term.args))
    rows = (sp.Matrix.hstack(*blocks[at : at + term.data]) for at in range(0, len(blocks), term.data))
    return sp.ImmutableMatrix(sp.Matrix.vstack(*rows))


def _product(value: Evaluator, term: Term) -> Any:
    def times(left: Any, right: Any) -> Any:
        product = left * right
        return product[0, 0] if product.is_Matrix and product.shape == (1, 1) else product

    product = reduce(times, map(value, term.args))
    return product if term.is_scalar or product.is_Matrix else sp.ImmutableMatrix([[product]])


def _power(value: Evaluator, term: Term) -> Any:
    base, exponent = term.args
    if base.is_scalar:
        return value(base) ** value(exponent)
    count = value.whole(exponent)
    try:
        return (value(base).inv() if count < 0 else value(base)) ** abs(count)
    except NonInvertibleMatrixError:
        raise IllFormed(f"{text(base)} is not invertible at these values") from None


def _pseudoinverse(value: Evaluator, term: Term) -> Any:
    """Matrix.pinv would conjugate the entries that are not declared real."""
    matrix = value.matrix(term.args[0])
    if matrix.is_zero_matrix:
        return matrix.T
    left, right = matrix.rank_decomposition(simplify=True)
    if matrix.free_symbols and not _has_constant_rank(matrix, left.cols):
        raise NotExplicit  # the formula would be wrong at the values where the rank drops
    return sp.ImmutableMatrix(right.T * (right * right.T).inv() * (left.T * left).inv() * left.T)


def _has_constant_rank(matrix: Any, rank: int) -> bool:
    """This coefficient is, up to sign, the sum of the squares of the minors of that order."""
    gram = matrix * matrix.T if matrix.rows <= matrix.cols else matrix.T * matrix
    return gram.charpoly(sp.Dummy()).all_coeffs()[rank].is_zero is False


def _rank(value: Evaluator, term: Term) -> Any:
    matrix = value.matrix(term.args[0])
    if matrix.free_symbols:
        raise NotExplicit
    return sp.Integer(matrix.rank(simplify=True))


def _inner(value: Evaluator, left: Term, right: Term) -> Any:
    return sp.Add(*map(operator.mul, value.matrix(left), value.matrix(right)))


def _indexed(value: Evaluator, term: Term) -> Any:
    variable, body, first, last = term.args
    count = value(last) - value(first) + 1
    if value(first).is_Integer and count.is_Integer and count <= MOST_TERMS:
        parts = [value.at(variable, value(first) + step)(body) for step in range(count)]
        if term.op is Op.PRODUCT:
            return sp.Mul(*parts)
        return sp.Add(*parts) if term.is_scalar else sum(parts, _filled(value, term, 0))
    # SymPy negates a sum whose limits are the wrong way round, where ours is empty.
    if not (term.is_scalar and count.is_nonnegative):
        raise NotExplicit
    index = value.bound(variable, integer=True)
    kind = sp.Sum if term.op is Op.SUM else sp.Product
    return kind(value.at(variable, index)(body), (index, value(first), value(last)))


def _entrywise(value: Evaluator, term: Term) -> Any:
    i, j, body = term.args[:3]
    rows, columns = (range(1, value.whole(size) + 1) for size in term.shape)
    return sp.ImmutableMatrix(
        [[value.at(i, sp.Integer(row)).at(j, sp.Integer(column))(body) for column in columns] for row in rows]
    )


def _function(value: Evaluator, term: Term) -> Any:
    """A call that SymPy has a function for, or else the value of a name."""
    row, arguments = called(term) or (None, ())
    if row and row.name in SYMPY_FUNCTIONS:
        return SYMPY_FUNCTIONS[row.name](*map(value, arguments))
    if term.op is not Op.NAMED:
        raise NotExplicit
    return value(term.args[0])


def _filled(value: Evaluator, term: Term, entry: int) -> Any:
    rows, columns = map(value.whole, term.shape)
    return sp.ImmutableMatrix(rows, columns, [entry] * (rows * columns))


def _derivative(value: Evaluator, term: Term) -> Any:
    variable, body, point = term.args
    if not variable.is_scalar:
        raise NotExplicit
    symbol = sp.Dummy(real=True)
    return value.at(variable, symbol)(body).diff(symbol, term.data).subs(symbol, value(point))


def _limit(value: Evaluator, term: Term) -> Any:
    variable, body, target = term.args
    if not term.is_scalar:
        raise NotExplicit
    symbol = value.bound(variable, real=True)
    return sp.Limit(value.at(variable, symbol)(body), symbol, value(target), term.data or "+-")


def _iterate(value: Evaluator, term: Term) -> Any:
    state, counter, following, start, first, wanted = term.args
    steps, current = range(value.whole(first), value.whole(wanted)), value(start)
    if not 0 <= steps.stop - steps.start <= MOST_TERMS:
        raise NotExplicit
    for step in steps:
        current = value.at(state, current).at(counter, sp.Integer(step))(following)
    return current


def _apply(value: Evaluator, term: Term) -> Any:
    if not all(part.is_scalar for part in (term, *term.args)):
        raise NotExplicit
    return sp.Function(plain_name(term.data))(*map(value, term.args))


CONSTANTS = {"e": sp.E, "pi": sp.pi, "infinity": sp.oo}
SYMPY_FUNCTIONS = {name: getattr(sp, row.sympy) for name, row in FUNCTIONS.items() if row.sympy}
_RULES: dict[Op, Callable[[Evaluator, Term], Any]] = {
    Op.NUMBER: lambda v, t: sp.Rational(t.data.numerator, t.data.denominator),
    Op.CONSTANT: lambda v, t: CONSTANTS[t.data],
    Op.SYMBOL: _symbol,
    Op.MEMBER: _member,
    Op.APPLY: _apply,
    Op.IDENTITY: lambda v, t: sp.ImmutableMatrix(sp.eye(v.whole(t.shape.rows))),
    Op.ZEROS: lambda v, t: _filled(v, t, 0),
    Op.ONES: lambda v, t: _filled(v, t, 1),
    Op.MATRIX: _blocks,
    Op.ENTRY: lambda v, t: v.matrix(t.args[0])[tuple(map(v.position, t.args[1:], t.args[0].shape))],
    Op.ROW: lambda v, t: v.matrix(t.args[0])[v.position(t.args[1], t.args[0].shape.rows), :],
    Op.COLUMN: lambda v, t: v.matrix(t.args[0])[:, v.position(t.args[1], t.args[0].shape.columns)],
    Op.DIAGONAL_MATRIX: lambda v, t: sp.ImmutableMatrix(sp.diag(*v.matrix(t.args[0]))),
    Op.DIAGONAL: lambda v, t: v.matrix(t.args[0]).diagonal().T,
    Op.ADD: lambda v, t: sp.Add(*map(v, t.args)) if t.is_scalar else reduce(operator.add, map(v, t.args)),
    Op.NAMED: _function,
    Op.NEGATE: lambda v, t: -v(t.args[0]),
    Op.MULTIPLY: _product,
    Op.DIVIDE: lambda v, t: v(t.args[0]) / v(t.args[1]),
    Op.POWER: _power,
    Op.TRANSPOSE: lambda v, t: v.matrix(t.args[0]).T,
    Op.PSEUDOINVERSE: _pseudoinverse,
    Op.TRACE: lambda v, t: v.matrix(t.args[0]).trace(),
    Op.DETERMINANT: lambda v, t: v.matrix(t.args[0]).det(),
    Op.RANK: _rank,
    Op.NORM: lambda v, t: sp.sqrt(_inner(v, t.args[0], t.args[0])),
    Op.INNER: lambda v, t: _inner(v, *t.args),
    Op.FUNCTION: _function,
    Op.SUM: _indexed,
    Op.PRODUCT: _indexed,
    Op.ENTRYWISE: _entrywise,
    Op.DERIVATIVE: _derivative,
    Op.LIMIT: _limit,
    Op.ITERATE: _iterate,
}
