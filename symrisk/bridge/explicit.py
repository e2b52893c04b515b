"""Terms as ordinary SymPy: expressions for scalars, and ImmutableMatrix where every entry is known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from flint import fmpq_mat
from sympy.matrices.exceptions import NonInvertibleMatrixError

from symrisk.bridge.piecewise import as_piecewise
from symrisk.bridge.special_functions import SYMPY_FORMS
from symrisk.bridge.sympy_names import plain_name
from symrisk.evaluation import evaluator
from symrisk.evaluation.evaluator import Arithmetic, NotExplicit, NotInvertible
from symrisk.evaluation.pseudoinverse import decell
from symrisk.kernel.normal_form.characteristic import leverrier
from symrisk.kernel.rational_matrices import pseudoinverse
from symrisk.kernel.univariate import exact, fraction
from symrisk.language import Op, Term
from symrisk.language.functions import FUNCTIONS, called

CONSTANTS = {"e": sp.E, "pi": sp.pi, "infinity": sp.oo}
SYMPY_FUNCTIONS = {name: getattr(sp, row.sympy) for name, row in FUNCTIONS.items() if row.sympy}
Evaluate = evaluator.Evaluator[Any]


class Evaluator(Evaluate):
    """Raises NotExplicit where ordinary SymPy has no safe form for the term."""

    def __init__(self, values: Mapping[Term, Any]) -> None:
        super().__init__(_InSymPy(), values)


class _InSymPy(Arithmetic[Any]):
    """A value that is 1×1 is a scalar."""

    work = 50
    most_terms = 10_000  # a longer sum stays a sum

    def given(self, term: Term, value: Any) -> Any:
        if not (isinstance(value, sp.MatrixBase) or (term.is_scalar and not value.is_Matrix)):
            raise NotExplicit
        return _settled(value)

    def special(self, term: Term, evaluate: Evaluate) -> Any:
        if term.op is Op.POWER and term.is_scalar:
            return operator.pow(*map(evaluate, term.args))
        if term.op is Op.NAMED and (call := called(term)) and call[0].name in SYMPY_FUNCTIONS:
            return self.function(call[0].name, list(map(evaluate, call[1])))
        return None

    def refused(self, term: Term, evaluate: Evaluate) -> Any:
        if term.op not in _UNEVALUATED:
            raise NotExplicit
        return _UNEVALUATED[term.op](evaluate, term)

    def number(self, number: Fraction) -> Any:
        return sp.Rational(number.numerator, number.denominator)

    def whole(self, scalar: Any) -> int:
        if not scalar.is_Integer:
            raise NotExplicit
        return int(scalar)

    def identity(self, size: int) -> Any:
        return _settled(sp.eye(size))

    def filled(self, rows: int, columns: int, entry: int) -> Any:
        return _settled(sp.ImmutableMatrix(rows, columns, [entry] * (rows * columns)))

    def blocks(self, rows: Sequence[Sequence[Any]]) -> Any:
        if not any(block.is_Matrix for row in rows for block in row):
            return _settled(sp.ImmutableMatrix(rows))
        return _settled(sp.Matrix.vstack(*(sp.Matrix.hstack(*map(_matrix, row)) for row in rows)))

    def picked(self, matrix: Any, rows: range, columns: range) -> Any:
        return _settled(_matrix(matrix)[rows.start : rows.stop, columns.start : columns.stop])

    def diagonal_matrix(self, column: Any) -> Any:
        return _settled(sp.diag(*_matrix(column)))

    def diagonal(self, square: Any) -> Any:
        return _settled(_matrix(square).diagonal().T)

    def add(self, summands: Sequence[Any]) -> Any:
        return reduce(operator.add, summands) if summands[0].is_Matrix else sp.Add(*summands)

    def product(self, scalars: Sequence[Any], matrices: Sequence[Any]) -> Any:
        whole = [_settled(reduce(operator.mul, map(_matrix, matrices)))] if matrices else []
        return reduce(operator.mul, [*scalars, *whole])

    def trace(self, matrices: Sequence[Any]) -> Any:
        return _matrix(self.product([], matrices)).trace()

    def transpose(self, matrix: Any) -> Any:
        return matrix.T if matrix.is_Matrix else matrix

    def inverse(self, square: Any) -> Any:
        try:
            return square.inv() if square.is_Matrix else 1 / square
        except NonInvertibleMatrixError:
            raise NotInvertible from None

    def power(self, base: Any, exponent: Any) -> Any:
        count = self.whole(exponent)
        return (self.inverse(base) if count < 0 else base) ** abs(count)

    def pseudoinverse(self, matrix: Any) -> Any:
        """Matrix.pinv would conjugate the entries that are not declared real."""
        matrix = _matrix(matrix)
        if all(entry.is_Rational for entry in matrix):
            found = pseudoinverse(fmpq_mat(*matrix.shape, list(map(exact, matrix))))
            return _settled(sp.ImmutableMatrix(*matrix.T.shape, list(map(fraction, found.entries()))))
        if matrix.rows > matrix.cols:
            return self.transpose(self.pseudoinverse(matrix.T))
        unit = sp.eye(matrix.rows)
        pairs = leverrier(
            matrix * matrix.T, unit, matrix.rows, lambda m, k: (m.trace() / k).expand(), sp.expand
        )
        parts = decell(pairs, lambda minors: sp.simplify(minors) == 0)
        if parts and matrix.free_symbols and parts.minors.is_zero is not False:
            raise NotExplicit  # the formula would be wrong at the values where the rank drops
        return _settled((matrix.T * parts.core).expand() / parts.minors if parts else matrix.T * 0)

    def determinant(self, square: Any) -> Any:
        return _matrix(square).det()

    def rank(self, matrix: Any) -> Any:
        if matrix.free_symbols:
            raise NotExplicit
        return sp.Integer(_matrix(matrix).rank(simplify=True))

    def function(self, name: str, arguments: Sequence[Any]) -> Any:
        if sign := FUNCTIONS[name].indicates:
            return as_piecewise(arguments[0], sign)
        if name in SYMPY_FORMS:
            return SYMPY_FORMS[name](*arguments)
        if name not in SYMPY_FUNCTIONS:
            raise NotExplicit
        return SYMPY_FUNCTIONS[name](*arguments)


def _matrix(value: Any) -> Any:
    return value if value.is_Matrix else sp.ImmutableMatrix([[value]])


def _settled(value: Any) -> Any:
    if not value.is_Matrix:
        return value
    return value[0, 0] if value.shape == (1, 1) else value.as_immutable()


def _bound(evaluate: Evaluate, variable: Term, **assumed: bool) -> Any:
    """A SymPy symbol for a bound variable that captures nothing."""
    symbol = sp.Symbol(plain_name(variable.name), **assumed)
    is_taken = any(value.has(symbol) for term, value in evaluate.values.items() if term is not variable)
    return sp.Dummy(symbol.name, **assumed) if is_taken else symbol


def _member(evaluate: Evaluate, term: Term) -> Any:
    family, index = term.args
    base = evaluate.values[family]
    if not (term.is_scalar and isinstance(base, sp.IndexedBase)):
        raise NotExplicit
    return base[evaluate(index)]


def _indexed(evaluate: Evaluate, term: Term) -> Any:
    variable, body, first, last = term.args
    # SymPy negates a sum whose limits are the wrong way round, where ours is empty.
    if not (term.is_scalar and (evaluate(last) - evaluate(first) + 1).is_nonnegative):
        raise NotExplicit
    index = _bound(evaluate, variable, integer=True)
    kind = sp.Sum if term.op is Op.SUM else sp.Product
    return kind(evaluate.at({variable: index})(body), (index, evaluate(first), evaluate(last)))


def _derivative(evaluate: Evaluate, term: Term) -> Any:
    variable, body, point = term.args
    if not variable.is_scalar:
        raise NotExplicit
    symbol = sp.Dummy(real=True)
    return evaluate.at({variable: symbol})(body).diff(symbol, term.data).subs(symbol, evaluate(point))


def _limit(evaluate: Evaluate, term: Term) -> Any:
    variable, body, target = term.args
    if not term.is_scalar:
        raise NotExplicit
    symbol = _bound(evaluate, variable, real=True)
    return sp.Limit(evaluate.at({variable: symbol})(body), symbol, evaluate(target), term.data or "+-")


def _integral(evaluate: Evaluate, term: Term) -> Any:
    variable, body, first, last = term.args
    if not (term.is_scalar and variable.is_scalar):
        raise NotExplicit
    symbol = _bound(evaluate, variable, real=True)
    return sp.Integral(evaluate.at({variable: symbol})(body), (symbol, evaluate(first), evaluate(last)))


def _apply(evaluate: Evaluate, term: Term) -> Any:
    if not all(part.is_scalar for part in (term, *term.args)):
        raise NotExplicit
    return sp.Function(plain_name(term.data))(*map(evaluate, term.args))


# What SymPy can hold without working it out.
_UNEVALUATED: dict[Op, Callable[[Evaluate, Term], Any]] = {
    Op.CONSTANT: lambda _, term: CONSTANTS[term.data],
    Op.MEMBER: _member,
    Op.APPLY: _apply,
    Op.SUM: _indexed,
    Op.PRODUCT: _indexed,
    Op.DERIVATIVE: _derivative,
    Op.INTEGRAL: _integral,
    Op.LIMIT: _limit,
}
