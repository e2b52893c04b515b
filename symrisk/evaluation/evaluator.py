"""The walk over a term that every arithmetic shares."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, TypeVar

from symrisk.budget import spend
from symrisk.errors import IllFormed
from symrisk.language import ONE, SCALAR, Op, Term, build
from symrisk.language.densities import value_everywhere
from symrisk.language.shapes import product_shape
from symrisk.printing import text

Value = TypeVar("Value")


class NotExplicit(Exception):
    """The arithmetic has no value for the term."""


class NotInvertible(Exception):
    """Raised by an arithmetic. The evaluator says which term it was."""


class Arithmetic(Generic[Value]):
    """Operations on scalars and matrices of one kind. Whatever a subclass leaves out is refused."""

    work = 0  # what one operation takes from the budget
    most_terms = 100_000  # in a sum, a product or a recurrence that is written out

    def given(self, term: Term, value: Value) -> Value:
        """The value that was passed for the term, if it can be used."""
        return value

    def number(self, number: Fraction) -> Value:
        raise NotExplicit

    def whole(self, scalar: Value) -> int:
        raise NotExplicit

    def identity(self, size: int) -> Value:
        raise NotExplicit

    def filled(self, rows: int, columns: int, entry: int) -> Value:
        raise NotExplicit

    def blocks(self, rows: Sequence[Sequence[Value]]) -> Value:
        raise NotExplicit

    def picked(self, matrix: Value, rows: range, columns: range) -> Value:
        """The rows and columns are counted from 0."""
        raise NotExplicit

    def diagonal_matrix(self, column: Value) -> Value:
        raise NotExplicit

    def diagonal(self, square: Value) -> Value:
        raise NotExplicit

    def add(self, summands: Sequence[Value]) -> Value:
        raise NotExplicit

    def product(self, scalars: Sequence[Value], matrices: Sequence[Value]) -> Value:
        """The matrices come as a list, so that the cheapest order can be chosen. One list may be empty."""
        raise NotExplicit

    def trace(self, matrices: Sequence[Value]) -> Value:
        """Of the product."""
        raise NotExplicit

    def transpose(self, matrix: Value) -> Value:
        raise NotExplicit

    def inverse(self, square: Value) -> Value:
        raise NotExplicit

    def power(self, base: Value, exponent: Value) -> Value:
        raise NotExplicit

    def pseudoinverse(self, matrix: Value) -> Value:
        raise NotExplicit

    def determinant(self, square: Value) -> Value:
        raise NotExplicit

    def rank(self, matrix: Value) -> Value:
        raise NotExplicit

    def function(self, name: str, arguments: Sequence[Value]) -> Value:
        """`name` is a row of the table of functions."""
        raise NotExplicit

    def special(self, term: Term, evaluate: Evaluator[Value]) -> Value | None:
        """The value of a term that this arithmetic treats in a way of its own, or else None."""
        return None

    def refused(self, term: Term, evaluate: Evaluator[Value]) -> Value:
        """The last chance for a term that has no value by the rules."""
        raise NotExplicit


class Evaluator(Generic[Value]):
    """`values` has the values of symbols, and of any other subterms that are known beforehand."""

    def __init__(self, arithmetic: Arithmetic[Value], values: Mapping[Term, Value]) -> None:
        self.arithmetic, self.values = arithmetic, values
        self._done: dict[Term, Value] = {}
        self._bound: frozenset[Term] = frozenset()
        self._done_for_all: dict[Term, Value] = self._done  # whatever values the bound variables take
        self._inside: dict[frozenset[Term], dict[Term, Value]] = {}

    def __call__(self, term: Term) -> Value:
        done = self._done_for_all if self._bound.isdisjoint(term.free) else self._done
        if term not in done:
            is_given = term in self.values
            done[term] = self.arithmetic.given(term, self.values[term]) if is_given else self._computed(term)
        return done[term]

    def at(self, bound: Mapping[Term, Value]) -> Evaluator[Value]:
        """With values for some bound variables. What does not depend on them is computed only once."""
        inner = Evaluator(self.arithmetic, {**self.values, **bound})
        inner._bound = frozenset(bound)
        inner._done_for_all = self._inside.setdefault(inner._bound, {})
        return inner

    def whole(self, term: Term) -> int:
        is_whole = term.op is Op.NUMBER and term.data.denominator == 1
        return int(term.data) if is_whole else self.arithmetic.whole(self(term))

    def _computed(self, term: Term) -> Value:
        spend(self.arithmetic.work)
        try:
            found = self.arithmetic.special(term, self)
            return _RULES.get(term.op, Evaluator._refuse)(self, term) if found is None else found
        except NotExplicit:
            return self.arithmetic.refused(term, self)
        except NotInvertible:
            inverted = term.args[1] if term.op is Op.DIVIDE else term.args[0]
            raise IllFormed(f"{text(inverted)} is not invertible at these values") from None

    def _refuse(self, term: Term) -> Value:
        raise NotExplicit

    def _factors(self, term: Term) -> tuple[list[Value], list[Value]]:
        """The scalar factors and the matrix factors of a product, through brackets and transposes."""
        if term.op is Op.TRANSPOSE and term not in self.values:
            scalars, matrices = self._factors(term.args[0])
            return scalars, [self.arithmetic.transpose(matrix) for matrix in reversed(matrices)]
        if term.op is not Op.MULTIPLY or term in self.values:
            return ([self(term)], []) if term.is_scalar else ([], [self(term)])
        scalars, matrices, shape = [], [], SCALAR
        for factor in term.args:
            own_scalars, own_matrices = ([self(factor)], []) if factor.is_scalar else self._factors(factor)
            scalars += own_scalars
            matrices += own_matrices
            shape = product_shape(shape, factor.shape)
            if matrices and shape == SCALAR:  # an inner product scales what follows it
                scalars, matrices = [*scalars, self.arithmetic.product([], matrices)], []
        return scalars, matrices

    def _product(self, term: Term) -> Value:
        return self.arithmetic.product(*self._factors(term))

    def _scaled(self, scalar: Value, term: Term) -> Value:
        scalars, matrices = ([self(term)], []) if term.is_scalar else self._factors(term)
        return self.arithmetic.product([scalar, *scalars], matrices)

    def _trace(self, term: Term) -> Value:
        if term.args[0].is_scalar:
            return self(term.args[0])
        scalars, matrices = self._factors(term.args[0])
        return self.arithmetic.product([*scalars, self.arithmetic.trace(matrices)], [])

    def _inner(self, left: Term, right: Term) -> Value:
        product = build.multiply(build.transpose(left), right)
        return self._product(product) if product.is_scalar else self._trace(build.trace(product))

    def _power(self, term: Term) -> Value:
        base, exponent = term.args
        if base.op is Op.NORM and exponent is build.TWO:
            return self._inner(base.args[0], base.args[0])
        if exponent is build.MINUS_ONE:
            return self.arithmetic.inverse(self(base))
        return self.arithmetic.power(self(base), self(exponent))

    def _blocks(self, term: Term) -> Value:
        cells = list(map(self, term.args))
        return self.arithmetic.blocks([cells[at : at + term.data] for at in range(0, len(cells), term.data)])

    def _picked(self, term: Term, row: Term | None, column: Term | None) -> Value:
        """None takes the whole axis."""
        matrix = term.args[0]
        rows, columns = matrix.shape
        places = self._places(term, row, rows), self._places(term, column, columns)
        return self.arithmetic.picked(self(matrix), *places)

    def _places(self, term: Term, index: Term | None, size: Term) -> range:
        length = self.whole(size)
        if index is None:
            return range(length)
        if not 1 <= (place := self.whole(index)) <= length:
            raise IllFormed(f"in {text(term)}, the index {place} is not among 1, …, {length}")
        return range(place - 1, place)

    def _counted(self, first: Term, last: Term) -> list[Value]:
        places = range(self.whole(first), self.whole(last) + 1)
        if len(places) > self.arithmetic.most_terms:
            raise NotExplicit
        return [self.arithmetic.number(Fraction(place)) for place in places]

    def _indexed(self, term: Term) -> Value:
        index, body, first, last = term.args
        parts = [self.at({index: place})(body) for place in self._counted(first, last)]
        if term.op is Op.PRODUCT:
            return self.arithmetic.product(parts, []) if parts else self(ONE)
        return self.arithmetic.add(parts) if parts else self(build.zeros(term.shape))

    def _entrywise(self, term: Term) -> Value:
        row, column, body, rows, columns = term.args
        across = self._counted(ONE, columns)
        return self.arithmetic.blocks(
            [[self.at({row: i, column: j})(body) for j in across] for i in self._counted(ONE, rows)]
        )

    def _iterated(self, term: Term) -> Value:
        state, counter, following, start, first, wanted = term.args
        if self.whole(wanted) < self.whole(first):
            raise NotExplicit
        current = self(start)
        for step in self._counted(first, wanted)[:-1]:
            current = self.at({state: current, counter: step})(following)
        return current

    def _filled(self, term: Term, entry: int) -> Value:
        return self.arithmetic.filled(self.whole(term.shape.rows), self.whole(term.shape.columns), entry)


_RULES: dict[Op, Callable[[Evaluator, Term], Any]] = {
    Op.NUMBER: lambda e, t: e.arithmetic.number(t.data),
    Op.NAMED: lambda e, t: e(value_everywhere(t)),
    Op.IDENTITY: lambda e, t: e.arithmetic.identity(e.whole(t.shape.rows)),
    Op.ZEROS: lambda e, t: e._filled(t, 0),
    Op.ONES: lambda e, t: e._filled(t, 1),
    Op.MATRIX: Evaluator._blocks,
    Op.ENTRYWISE: Evaluator._entrywise,
    Op.ENTRY: lambda e, t: e._picked(t, *t.args[1:]),
    Op.ROW: lambda e, t: e._picked(t, t.args[1], None),
    Op.COLUMN: lambda e, t: e._picked(t, None, t.args[1]),
    Op.DIAGONAL_MATRIX: lambda e, t: e.arithmetic.diagonal_matrix(e(t.args[0])),
    Op.DIAGONAL: lambda e, t: e.arithmetic.diagonal(e(t.args[0])),
    Op.ADD: lambda e, t: e.arithmetic.add(list(map(e, t.args))),
    Op.NEGATE: lambda e, t: e._scaled(e(build.MINUS_ONE), t.args[0]),
    Op.MULTIPLY: Evaluator._product,
    Op.DIVIDE: lambda e, t: e._scaled(e.arithmetic.inverse(e(t.args[1])), t.args[0]),
    Op.POWER: Evaluator._power,
    Op.TRANSPOSE: lambda e, t: e.arithmetic.transpose(e(t.args[0])),
    Op.PSEUDOINVERSE: lambda e, t: e.arithmetic.pseudoinverse(e(t.args[0])),
    Op.TRACE: Evaluator._trace,
    Op.DETERMINANT: lambda e, t: e.arithmetic.determinant(e(t.args[0])),
    Op.RANK: lambda e, t: e.arithmetic.rank(e(t.args[0])),
    Op.NORM: lambda e, t: e.arithmetic.function("sqrt", [e._inner(t.args[0], t.args[0])]),
    Op.INNER: lambda e, t: e._inner(*t.args),
    Op.FUNCTION: lambda e, t: e.arithmetic.function(t.data, list(map(e, t.args))),
    Op.ITERATE: Evaluator._iterated,
    Op.SUM: Evaluator._indexed,
    Op.PRODUCT: Evaluator._indexed,
}
