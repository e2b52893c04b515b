"""Claims without variables, decided by working out each side.

Balls can show an order, and never an equation: √2·√2 = 2 is left to the normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from math import comb, factorial

from flint import arb, fmpq, fmpq_mat

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel import rational_matrices
from symrisk.kernel.context import Rejected, require
from symrisk.kernel.enclosures import (
    ENCLOSURES,
    PRECISION,
    Matrix,
    Number,
    charged,
    column_of,
    diagonal,
    diagonal_matrix,
    inner,
    inverse,
    is_integer,
    matrix_of,
    natural,
    plus,
    real_power,
    row_of,
    scalar,
    times,
    whole_power,
)
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.sequent import Goal
from symrisk.kernel.univariate import exact
from symrisk.language import Op, Term, build, subterms, unfold
from symrisk.language.functions import FUNCTIONS
from symrisk.precision import precision

_MOST_SQUARINGS = 12
_NOT_COMPUTED = (Op.APPLY, Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.DERIVATIVE)
_ZERO, _ONE, _HALF = fmpq(0), fmpq(1), fmpq(1, 2)


def is_closed(goal: Goal) -> bool:
    return not goal.claim.free and not any(term.op in _NOT_COMPUTED for term in subterms(goal.claim))


def computation(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.RELATION and is_closed(goal), "the claim is no relation, or has a variable")
    try:
        with precision(PRECISION):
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
        if not is_integer(number):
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
        return matrix_of([[entry(row, column) for column in range(columns)] for row in range(rows)])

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


def _power(value: Evaluator, term: Term) -> Matrix:
    base, exponent = term.args
    power = value.number(exponent)
    if base.op is Op.NORM:  # an even power needs no root
        (vector,) = base.args
        base, power = build.node(Op.INNER, vector, vector), power / 2
    matrix = value(base)
    if is_integer(power):
        return whole_power(matrix, int(power))
    size = range(matrix.nrows())
    if not all(matrix[i, j] == 0 for i in size for j in size if i != j):
        raise Undecided("a root is taken of a matrix that is not diagonal")
    return value.tabulated(term, lambda i, j: real_power(matrix[i, i], power) if i == j else _ZERO)


# The functions whose values may be rational. A ball would lose that.
_EXACT: dict[str, Callable[..., Number]] = {
    "abs": abs,
    "max": max,
    "min": min,
    "sqrt": lambda number: real_power(number, _HALF),
    "factorial": lambda n: fmpq(factorial(natural(n))),
    "binomial": lambda n, k: fmpq(comb(natural(n), natural(k))),
}


def _function(value: Evaluator, term: Term) -> Matrix:
    row = FUNCTIONS[term.data]
    if not all(map(value.confirms, row.conditions(*term.args))):
        raise Undecided(f"{row.name} may be undefined here")
    arguments = [value.number(argument) for argument in term.args]
    if row.name in _EXACT and all(isinstance(argument, fmpq) for argument in arguments):
        return scalar(_EXACT[row.name](*arguments))
    if row.name in ENCLOSURES:
        return scalar(ENCLOSURES[row.name](*map(arb, arguments)))
    if row.arb is None:
        raise Undecided(f"{row.name} is not computed")
    return scalar(getattr(arb, row.arb)(*map(arb, arguments)))


def _constant(_: Evaluator, term: Term) -> Matrix:
    if term is build.PI:
        return scalar(arb.pi())
    if term is build.E:
        return scalar(arb(1).exp())
    raise Undecided(f"{term.data} is not a number")


def _blocks(value: Evaluator, term: Term) -> Matrix:
    blocks, width = [value(block).tolist() for block in term.args], term.data
    rows = []
    for start in range(0, len(blocks), width):
        for pieces in zip(*blocks[start : start + width], strict=True):
            rows.append([entry for piece in pieces for entry in piece])
    return matrix_of(rows)


def _picked(value: Evaluator, term: Term) -> Matrix:
    matrix, *indices = term.args
    positions = [value.integer(index) for index in indices]
    if term.op is Op.ENTRY:
        return column_of(row_of(value(matrix), positions[0]), positions[1])
    return row_of(value(matrix), *positions) if term.op is Op.ROW else column_of(value(matrix), *positions)


def _indexed(value: Evaluator, term: Term) -> Iterator[Matrix]:
    """The body of a sum or product at each index."""
    index, body, first, last = term.args
    for position in range(value.integer(first), value.integer(last) + 1):
        yield value.binding({index: scalar(fmpq(position))})(body)


def _sum(value: Evaluator, term: Term) -> Matrix:
    index, body, first, last = term.args
    if last is build.INFINITY:
        return _geometric_series(value, index, unfold(body), value.integer(first))
    return reduce(plus, _indexed(value, term), _zeros(value, term))


def _geometric_series(value: Evaluator, index: Term, body: Term, first: int) -> Matrix:
    """The sum of Bᵏ, or of its product with constants, over all k from `first`."""
    moving = [arg for arg in body.args if index in arg.free]
    if body.op is Op.MULTIPLY and len(moving) == 1:
        return reduce(
            times,
            (
                _geometric_series(value, index, arg, first) if arg in moving else value(arg)
                for arg in body.args
            ),
        )
    if body.op is not Op.POWER or index in body.args[0].free or body.args[1] is not index:
        raise Undecided("a series is not geometric")
    base, _ = body.args
    power, squarings = value(base), 0
    while not inner(power, power)[0, 0] < 1:  # the series converges if some power has a norm below 1
        power, squarings = times(power, power), squarings + 1
        if squarings > _MOST_SQUARINGS:
            raise Undecided("a series may diverge")
    gap = value(build.subtract(build.identity(base.shape.rows), base))
    return times(whole_power(value(base), first), inverse(gap))


def _iterate(value: Evaluator, term: Term) -> Matrix:
    state, counter, step, start, first, wanted = term.args
    if value.integer(wanted) < value.integer(first):
        raise Undecided("a sequence is used before its start")
    current = value(start)
    for count in range(value.integer(first), value.integer(wanted)):
        spend(5)
        current = value.binding({state: current, counter: scalar(fmpq(count))})(step)
    return current


def _entrywise(value: Evaluator, term: Term) -> Matrix:
    row, column, body, _, _ = term.args

    def entry(i: int, j: int) -> Number:
        return value.binding({row: scalar(fmpq(i + 1)), column: scalar(fmpq(j + 1))}).number(body)

    return value.tabulated(term, entry)


def _zeros(value: Evaluator, term: Term) -> Matrix:
    return value.tabulated(term, lambda i, j: _ZERO)


def _of_args(operation: Callable[..., Matrix]) -> Callable[[Evaluator, Term], Matrix]:
    return lambda value, term: operation(*map(value, term.args))


_RULES: dict[Op, Callable[[Evaluator, Term], Matrix]] = {
    Op.NUMBER: lambda _, term: scalar(exact(term.data)),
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
    Op.DIAGONAL_MATRIX: _of_args(diagonal_matrix),
    Op.DIAGONAL: _of_args(diagonal),
    Op.ADD: lambda value, term: reduce(plus, map(value, term.args)),
    Op.NEGATE: _of_args(lambda matrix: -matrix),
    Op.MULTIPLY: lambda value, term: reduce(times, map(value, term.args)),
    Op.DIVIDE: _of_args(lambda top, bottom: times(top, inverse(bottom))),
    Op.POWER: _power,
    Op.TRANSPOSE: _of_args(lambda matrix: matrix.transpose()),
    Op.PSEUDOINVERSE: lambda value, term: charged(
        rational_matrices.pseudoinverse(value.rational(*term.args))
    ),
    Op.TRACE: _of_args(lambda square: scalar(sum(diagonal(square).entries()))),
    Op.DETERMINANT: _of_args(lambda square: scalar(square.det())),
    Op.RANK: lambda value, term: scalar(fmpq(value.rational(*term.args).rank())),
    Op.NORM: _of_args(lambda matrix: scalar(real_power(inner(matrix, matrix)[0, 0], _HALF))),
    Op.INNER: _of_args(inner),
    Op.FUNCTION: _function,
    Op.SUM: _sum,
    Op.PRODUCT: lambda value, term: reduce(times, _indexed(value, term), scalar(_ONE)),
    Op.ITERATE: _iterate,
}
