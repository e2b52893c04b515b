"""Claims without variables, decided by working out each side.

A value is a matrix, and a scalar is 1×1. Its entries are rational where that is possible, and otherwise balls
that enclose them. Balls can show an order, and never an equation: √2·√2 = 2 is left to the normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel import rational_matrices
from symrisk.kernel.context import Rejected, require
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.sequent import Goal
from symrisk.kernel.univariate import exact
from symrisk.language import Op, Term, build, subterms
from symrisk.language.functions import FUNCTIONS
from symrisk.precision import precision

Number: TypeAlias = fmpq | arb
Matrix: TypeAlias = fmpq_mat | arb_mat
_PRECISION, _MOST_BITS, _BITS_PER_UNIT = 160, 400_000, 200
_NOT_COMPUTED = (Op.APPLY, Op.LIMIT, Op.OPTIMUM, Op.DERIVATIVE)
_ZERO, _ONE, _HALF = fmpq(0), fmpq(1), fmpq(1, 2)


def is_closed(goal: Goal) -> bool:
    return not goal.claim.free and not any(term.op in _NOT_COMPUTED for term in subterms(goal.claim))


def computation(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.RELATION and is_closed(goal), "the claim is no relation, or has a variable")
    try:
        with precision(_PRECISION):
            is_confirmed = Evaluator({}, {}).confirms(goal.claim)
    except Undecided as error:
        raise Rejected(f"the claim cannot be worked out: {error.cause}") from error
    require(is_confirmed, "exact arithmetic does not confirm the claim")
    return []


class Evaluator:
    """`bound` has the values of the indices and states in scope; `closed`, of the terms that use none."""

    def __init__(self, bound: Mapping[Term, Matrix], closed: dict[Term, Matrix]) -> None:
        self._bound, self._closed = bound, closed
        self._open = dict(bound)

    def __call__(self, term: Term) -> Matrix:
        values = self._open if term.free else self._closed
        if term not in values:
            if term.op not in _RULES:
                raise Undecided(f"a {term.op} is not computed")
            rows, columns = map(self._size, term.shape)
            spend(5 + rows * columns)
            values[term] = _RULES[term.op](self, term)
        return values[term]

    def _size(self, size: Term) -> int:
        return int(size.data) if size.op is Op.NUMBER else self.integer(size)

    def binding(self, values: Mapping[Term, Matrix]) -> Evaluator:
        return Evaluator({**self._bound, **values}, self._closed)

    def number(self, term: Term) -> Number:
        return self(term)[0, 0]

    def integer(self, term: Term) -> int:
        number = self.number(term)
        if not _is_integer(number):
            raise Undecided("a size, an index or an exponent is not an integer")
        return int(number)

    def rational(self, term: Term) -> fmpq_mat:
        value = self(term)
        if not isinstance(value, fmpq_mat):
            raise Undecided("a matrix has irrational entries")
        return value

    def tabulated(self, term: Term, entry: Callable[[int, int], Number]) -> Matrix:
        """A matrix of the term's shape."""
        rows, columns = map(self._size, term.shape)
        return _matrix([[entry(row, column) for column in range(columns)] for row in range(rows)])

    def confirms(self, relation: Term) -> bool:
        """A comparison of balls is True only if it holds for all of their points."""
        left, sign, right = upward(relation)
        difference = build.subtract(left, right)
        entries = self(difference).entries()
        if sign == "=":
            return all(entry == 0 for entry in entries)
        if sign == "!=":
            return any(entry != 0 for entry in entries)
        if sign in (">", ">=") and (left.is_scalar or not left.is_square):
            return all(entry > 0 if sign == ">" else entry >= 0 for entry in entries)
        if sign in ("succ", "succeq"):
            matrix = self.rational(difference)
            return rational_matrices.is_semidefinite(matrix) and (sign == "succeq" or matrix.det() != 0)
        return False  # between square matrices, ≥ may mean either order


def _is_integer(number: Number) -> bool:
    return isinstance(number, fmpq) and number.q == 1


def _tidy(number: Number) -> Number:
    """A ball that is exactly an integer, as exp(0) is, becomes rational."""
    if not isinstance(number, arb):
        return fmpq(number)
    if not number.is_finite():
        raise Undecided("a value is undefined, or too close to where it is")
    return fmpq(number.unique_fmpz()) if number.is_integer() and abs(number) < 2**_PRECISION else number


def _matrix(rows: Sequence[Sequence[Number]]) -> Matrix:
    rows = [list(map(_tidy, row)) for row in rows]
    is_rational = all(isinstance(entry, fmpq) for row in rows for entry in row)
    return fmpq_mat(rows) if is_rational else arb_mat(rows)


def _scalar(number: Number) -> Matrix:
    return _matrix([[number]])


def _alike(one: Matrix, other: Matrix) -> tuple[Matrix, Matrix]:
    return (one, other) if type(one) is type(other) else (arb_mat(one), arb_mat(other))


def _charged(value: Matrix) -> Matrix:
    if isinstance(value, arb_mat):
        return _matrix(value.tolist())
    bits = [entry.height_bits() for entry in value.entries()]
    if max(bits) > _MOST_BITS:
        raise Undecided("a number has too many digits")
    spend(len(bits) + sum(bits) // _BITS_PER_UNIT)
    return value


def _plus(one: Matrix, other: Matrix) -> Matrix:
    one, other = _alike(one, other)
    return _charged(one + other)


def _times(one: Matrix, other: Matrix) -> Matrix:
    one, other = _alike(one, other)
    if one.nrows() == one.ncols() == 1:
        return _charged(other * one[0, 0])
    if other.nrows() == other.ncols() == 1:
        return _charged(one * other[0, 0])
    return _charged(one * other)


def _inverse(square: Matrix) -> Matrix:
    try:
        return _charged(square.inv())
    except ZeroDivisionError:
        raise Undecided("what is inverted may be singular") from None


def _whole_power(square: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        return _whole_power(_inverse(square), -exponent)
    result = fmpq_mat(square.nrows(), square.nrows()) ** 0
    for digit in f"{exponent:b}":
        result = _times(result, result)
        if digit == "1":
            result = _times(result, square)
    return result


def _real_power(base: Number, exponent: Number) -> Number:
    if base == 0 and exponent > 0:
        return _ZERO
    if not base > 0:
        raise Undecided("a power has a base that is not positive, and an exponent that is not whole")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= _PRECISION:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _whole_power(_scalar(root), int(exponent.p))[0, 0]
    return arb(base) ** arb(exponent)


def _power(value: Evaluator, term: Term) -> Matrix:
    base, exponent = term.args
    power = value.number(exponent)
    if base.op is Op.NORM:  # an even power needs no root
        (vector,) = base.args
        base, power = build.node(Op.INNER, vector, vector), power / 2
    matrix = value(base)
    if _is_integer(power):
        return _whole_power(matrix, int(power))
    size = range(matrix.nrows())
    if not all(matrix[i, j] == 0 for i in size for j in size if i != j):
        raise Undecided("a root is taken of a matrix that is not diagonal")
    return value.tabulated(term, lambda i, j: _real_power(matrix[i, i], power) if i == j else _ZERO)


# The functions whose values may be rational. A ball would lose that.
_EXACT: dict[str, Callable[..., Number]] = {
    "abs": abs,
    "max": max,
    "min": min,
    "sqrt": lambda number: _real_power(number, _HALF),
}


def _function(value: Evaluator, term: Term) -> Matrix:
    row = FUNCTIONS[term.data]
    if not all(map(value.confirms, row.conditions(*term.args))):
        raise Undecided(f"{row.name} may be undefined here")
    arguments = [value.number(argument) for argument in term.args]
    if row.name in _EXACT and all(isinstance(argument, fmpq) for argument in arguments):
        return _scalar(_EXACT[row.name](*arguments))
    if row.arb is None:
        raise Undecided(f"{row.name} is not computed")
    return _scalar(getattr(arb, row.arb)(*map(arb, arguments)))


def _constant(_: Evaluator, term: Term) -> Matrix:
    if term is build.PI:
        return _scalar(arb.pi())
    if term is build.E:
        return _scalar(arb(1).exp())
    raise Undecided(f"{term.data} is not a number")


def _blocks(value: Evaluator, term: Term) -> Matrix:
    blocks, width = [value(block).tolist() for block in term.args], term.data
    rows = []
    for start in range(0, len(blocks), width):
        for pieces in zip(*blocks[start : start + width], strict=True):
            rows.append([entry for piece in pieces for entry in piece])
    return _matrix(rows)


def _row(matrix: Matrix, position: int) -> Matrix:
    if not 1 <= position <= matrix.nrows():
        raise Undecided("an index is out of range")
    return _matrix([matrix.tolist()[position - 1]])


def _column(matrix: Matrix, position: int) -> Matrix:
    return _row(matrix.transpose(), position).transpose()


def _picked(value: Evaluator, term: Term) -> Matrix:
    matrix, *indices = term.args
    positions = [value.integer(index) for index in indices]
    if term.op is Op.ENTRY:
        return _column(_row(value(matrix), positions[0]), positions[1])
    return _row(value(matrix), *positions) if term.op is Op.ROW else _column(value(matrix), *positions)


def _diagonal_matrix(column: Matrix) -> Matrix:
    size = range(column.nrows())
    return _matrix([[column[i, 0] if i == j else _ZERO for j in size] for i in size])


def _diagonal(square: Matrix) -> Matrix:
    return _matrix([[square[i, i]] for i in range(square.nrows())])


def _inner(one: Matrix, other: Matrix) -> Matrix:
    return _scalar(sum(x * y for x, y in zip(one.entries(), other.entries(), strict=True)))


def _indexed(value: Evaluator, term: Term) -> Iterator[Matrix]:
    """The body of a sum or product at each index."""
    index, body, first, last = term.args
    for position in range(value.integer(first), value.integer(last) + 1):
        yield value.binding({index: _scalar(fmpq(position))})(body)


def _iterate(value: Evaluator, term: Term) -> Matrix:
    state, counter, step, start, first, wanted = term.args
    if value.integer(wanted) < value.integer(first):
        raise Undecided("a sequence is used before its start")
    current = value(start)
    for count in range(value.integer(first), value.integer(wanted)):
        spend(5)
        current = value.binding({state: current, counter: _scalar(fmpq(count))})(step)
    return current


def _entrywise(value: Evaluator, term: Term) -> Matrix:
    row, column, body, _, _ = term.args

    def entry(i: int, j: int) -> Number:
        return value.binding({row: _scalar(fmpq(i + 1)), column: _scalar(fmpq(j + 1))}).number(body)

    return value.tabulated(term, entry)


def _zeros(value: Evaluator, term: Term) -> Matrix:
    return value.tabulated(term, lambda i, j: _ZERO)


def _of_args(operation: Callable[..., Matrix]) -> Callable[[Evaluator, Term], Matrix]:
    return lambda value, term: operation(*map(value, term.args))


_RULES: dict[Op, Callable[[Evaluator, Term], Matrix]] = {
    Op.NUMBER: lambda _, term: _scalar(exact(term.data)),
    Op.CONSTANT: _constant,
    Op.NAMED: lambda value, term: value(term.args[0]),
    Op.IDENTITY: lambda value, term: value.tabulated(term, lambda i, j: _ONE if i == j else _ZERO),
    Op.ZEROS: _zeros,
    Op.ONES: lambda value, term: value.tabulated(term, lambda i, j: _ONE),
    Op.MATRIX: _blocks,
    Op.ENTRYWISE: _entrywise,
    Op.ENTRY: _picked,
    Op.ROW: _picked,
    Op.COLUMN: _picked,
    Op.DIAGONAL_MATRIX: _of_args(_diagonal_matrix),
    Op.DIAGONAL: _of_args(_diagonal),
    Op.ADD: lambda value, term: reduce(_plus, map(value, term.args)),
    Op.NEGATE: _of_args(lambda matrix: -matrix),
    Op.MULTIPLY: lambda value, term: reduce(_times, map(value, term.args)),
    Op.DIVIDE: _of_args(lambda top, bottom: _times(top, _inverse(bottom))),
    Op.POWER: _power,
    Op.TRANSPOSE: _of_args(lambda matrix: matrix.transpose()),
    Op.PSEUDOINVERSE: lambda value, term: _charged(
        rational_matrices.pseudoinverse(value.rational(*term.args))
    ),
    Op.TRACE: _of_args(lambda square: _scalar(sum(_diagonal(square).entries()))),
    Op.DETERMINANT: _of_args(lambda square: _scalar(square.det())),
    Op.RANK: lambda value, term: _scalar(fmpq(value.rational(*term.args).rank())),
    Op.NORM: _of_args(lambda matrix: _scalar(_real_power(_inner(matrix, matrix)[0, 0], _HALF))),
    Op.INNER: _of_args(_inner),
    Op.FUNCTION: _function,
    Op.SUM: lambda value, term: reduce(_plus, _indexed(value, term), _zeros(value, term)),
    Op.PRODUCT: lambda value, term: reduce(_times, _indexed(value, term), _scalar(_ONE)),
    Op.ITERATE: _iterate,
}
