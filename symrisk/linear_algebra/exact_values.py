"""The value of a derived formula at explicit matrices. It knows linear algebra, and nothing of risks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

from flint import fmpz_mat

from symrisk.bridge.explicit import NotExplicit
from symrisk.errors import IllFormed, LimitError
from symrisk.language import Op, Term, build, transform, unfold
from symrisk.linear_algebra import integer_matrices
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.integer_matrices import Inverse
from symrisk.linear_algebra.polynomial_matrices import Matrix, Poly, adjugate, leverrier
from symrisk.linear_algebra.quantities import Quantity
from symrisk.printing import text

MOST_BIT_OPERATIONS = 10**12
MOST_BITS_IN_A_POWER, MOST_BITS_IN_AN_ENTRY = 400_000_000, 100_000


class Rank(NamedTuple):
    """The rank wherever `witness` is not 0. Elsewhere it is less."""

    rank: int
    witness: Poly


class Evaluation:
    """`values` has a quantity for each letter and size, and may grow. One with no entries is NotExplicit."""

    def __init__(self, field: Field, values: Mapping[Term, Quantity]) -> None:
        self.field, self.values = field, values
        self._done: dict[Term, Matrix] = {}
        self._inverses: dict[Term, Matrix] = {}
        self._products: dict[tuple[Matrix, Matrix], Matrix] = {}

    def __call__(self, term: Term) -> Matrix:
        return self._value(transform(unfold(term), self._pushed_through))

    def rank(self, term: Term) -> Rank:
        value = self(term)
        if value.integers is not None:
            return Rank(integer_matrices.rank(value.integers), self.field.ring.constant(1))
        return self._ranked(value if value.rows <= value.columns else value.T)[0]

    def _value(self, term: Term) -> Matrix:
        if term not in self._done:
            if term not in self.values and term.op not in _RULES:
                raise NotExplicit
            self._done[term] = self._given(term) if term in self.values else _RULES[term.op](self, term)
        return self._done[term]

    def _given(self, letter: Term) -> Matrix:
        quantity = self.values[letter]
        if quantity.entries is None:
            raise NotExplicit
        rows, columns = map(int, quantity.shape)
        return self.field.matrix(rows, columns, quantity.entries)

    def _whole(self, term: Term) -> int:
        value = self._value(term).entries()[0]
        if value.integers is None or not value.denominator.is_one():
            raise NotExplicit
        return int(value.integers[0, 0])

    def _zeros(self, term: Term) -> Matrix:
        return Matrix.constant(fmpz_mat(*map(self._whole, term.shape)), self.field.ring.constant(1))

    def _ones(self, term: Term) -> Matrix:
        rows = self._whole(term.shape.rows)
        return self.field.matrix(rows, 1, [1] * rows)

    def _picked(self, term: Term, row: Term | None, column: Term | None) -> Matrix:
        """None takes the whole axis."""
        value = self._value(term.args[0])
        rows, columns = self._places(term, row, value.rows), self._places(term, column, value.columns)
        cells = [value.cells[i * value.columns + j] for i in rows for j in columns]
        return Matrix(len(rows), len(columns), cells, value.denominator)

    def _places(self, term: Term, index: Term | None, size: int) -> range:
        if index is None:
            return range(size)
        if not 1 <= (place := self._whole(index)) <= size:
            raise IllFormed(f"in {text(term)}, the index {place} is not among 1, …, {size}")
        return range(place - 1, place)

    def _diagonal_matrix(self, term: Term) -> Matrix:
        value = self._value(term.args[0])
        cells = [self.field.ring.constant(0)] * value.rows**2
        cells[:: value.rows + 1] = value.cells
        return Matrix(value.rows, value.rows, cells, value.denominator)

    def _pushed_through(self, term: Term) -> Term:
        """(BᵀB + cI)⁻¹Bᵀ is Bᵀ(BBᵀ + cI)⁻¹, which inverts a smaller matrix if B is wide."""
        if term.op is not Op.MULTIPLY or len(term.args) != 2 or term.args[1].op is not Op.TRANSPOSE:
            return term
        inverse, flipped = term.args
        wide = flipped.args[0]
        rows, columns = wide.shape
        if (
            inverse.op is not Op.POWER
            or inverse.args[0].op is not Op.ADD
            or not inverse.args[0].args[-1].args
        ):
            return term
        shift = inverse.args[0].args[-1].args[0]

        def shifted(gram: Term) -> Term:
            return build.inverse(build.add(gram, build.multiply(shift, build.identity(gram.shape.rows))))

        if not shift.is_scalar or inverse is not shifted(build.multiply(flipped, wide)):
            return term
        if self._whole(rows) >= self._whole(columns) or self.field.is_zero(self._value(shift).cells[0]):
            return term
        return build.multiply(flipped, shifted(build.multiply(wide, flipped)))

    def _word(self, term: Term) -> tuple[list[Matrix], list[Matrix]]:
        """The scalar factors and the matrix factors of a product, through brackets and transposes."""
        if term.op is Op.TRANSPOSE:
            scales, word = self._word(term.args[0])
            return scales, [factor.T for factor in reversed(word)]
        if term.op is Op.POWER and term.args[1] is build.MINUS_ONE and not term.is_scalar:
            return [Matrix.scalar(self._value(term.args[0]).denominator)], [self._inverted(term.args[0])]
        if term.op is not Op.MULTIPLY:
            return [], [self._value(term)]
        scales, word = [], []
        for factor in term.args:
            own_scales, own_word = ([self._value(factor)], []) if factor.is_scalar else self._word(factor)
            scales += own_scales
            word += own_word
            if word and word[0].rows == word[-1].columns == 1:
                scales, word = [*scales, *self._shortened(word, 1)], []
        return scales, word

    def _shortened(self, word: list[Matrix], length: int, is_cyclic: bool = False) -> list[Matrix]:
        """Multiply the cheapest neighbours first, so that large numbers meet as late as possible."""

        def cost(at: int) -> int:
            left, right = word[at - 1], word[at]
            work = left.rows * left.columns * right.columns * left.weight * right.weight
            return 0 if (left, right) in self._products else work

        while len(word) > length:
            at = min(range(not is_cyclic, len(word)), key=cost)
            pair = (word[at - 1], word[at])
            if pair not in self._products:
                self._products[pair] = pair[0] * pair[1]
            joined = self._products[pair]
            word = [*word[: at - 1], joined, *word[at + 1 :]] if at else [joined, *word[1:-1]]
        return word

    def _product(self, term: Term) -> Matrix:
        scales, word = self._word(term)
        return reduce(mul, [*scales, *self._shortened(word, 1)])

    def _trace(self, term: Term) -> Matrix:
        scales, word = self._word(term.args[0])
        inverses = [isinstance(factor, Inverse) for factor in word]
        if any(inverses) and all(isinstance(f, Inverse) or f.integers is not None for f in word):
            runs = sum(inverses[at] or inverses[at - 1] for at in range(len(word)))
            return reduce(
                mul, [*scales, integer_matrices.trace_by_remainders(self._shortened(word, runs, True))]
            )
        word = self._shortened(word, 2, is_cyclic=True)
        traced = [word[0].inner(word[1].T)] if len(word) == 2 else [factor.trace() for factor in word]
        return reduce(mul, [*scales, *traced])

    def _power(self, term: Term) -> Matrix:
        base, exponent = term.args[0], self._whole(term.args[1])
        if base.op is Op.NORM and exponent == 2:
            inside = base.args[0]
            if inside.is_column:
                return self._value(inside).inner(self._value(inside))
            return self._value(build.trace(build.multiply(build.transpose(inside), inside)))
        if exponent == -1:
            return self._inverse(base)
        value = self._value(build.inverse(base) if exponent < 0 else base)
        _check_growth(value, abs(exponent))
        return value ** abs(exponent)

    def _inverse(self, term: Term) -> Matrix:
        return self._inverted(term).scaled(self._value(term).denominator)

    def _inverted(self, term: Term) -> Matrix:
        """The inverse of the numerator alone, since scaling an inverse would write it out."""
        if term not in self._inverses:
            inverse = self._inverse_of_numerator(self._value(term))
            if self.field.is_zero(inverse.denominator):
                raise IllFormed(f"{text(term)} is not invertible at these values")
            self._inverses[term] = inverse
        return self._inverses[term]

    def _inverse_of_numerator(self, square: Matrix) -> Matrix:
        _check_work(square, 3 if square.integers is not None else 4)
        if square.integers is not None and not square.is_scalar:
            return Inverse(square.integers, square.integers.det(), square.ring)
        numerator, determinant = adjugate(square)
        return numerator.over(determinant)

    def _ranked(self, wide: Matrix) -> tuple[Rank, Matrix]:
        """The rank k is the last order at which the Gram matrix has minors; with it comes Bₖ."""
        found = Rank(0, self.field.ring.constant(1)), wide * wide.T
        _check_work(found[1], 4)
        for order, (step, minors) in enumerate(leverrier(found[1]), 1):
            if self.field.is_zero(minors):
                break
            found = Rank(order, minors), step
        return found

    def _pseudoinverse(self, term: Term) -> Matrix:
        """Decell's formula: for a numerator S of rank k, S⁺ = SᵀBₖ/cₖ."""
        value = self._value(term.args[0])
        wide = value if value.rows <= value.columns else value.T
        numerator = wide.over(self.field.ring.constant(1))
        if wide.integers is not None and integer_matrices.rank(wide.integers) == wide.rows:
            core = self._inverse_of_numerator(numerator * numerator.T)
        else:
            rank, step = self._ranked(numerator)
            core = step.over(rank.witness)
        found = (numerator.T * core).scaled(wide.denominator)
        return found if wide is value else found.T


def _check_work(square: Matrix, order: int) -> None:
    """Inverting takes about size**order operations, on numbers as long as the determinant."""
    size = square.rows
    bits = size * max(
        (c.bit_length() for c in square.over(square.ring.constant(1)).trace().cells[0].coeffs()), default=0
    )
    if size**order * max(bits, size) > MOST_BIT_OPERATIONS:
        raise LimitError(
            f"inverting a {size}×{size} matrix exactly would take more than {MOST_BIT_OPERATIONS:.0e} bit "
            "operations; for a numerical result, pass X as an array of floats"
        )


def _check_growth(base: Matrix, exponent: int) -> None:
    if exponent <= 2:
        return
    height = max(
        (c.bit_length() for cell in (*base.cells, base.denominator) for c in cell.coeffs()), default=0
    )
    bits = base.rows**2 * height * exponent ** (1 if base.integers is not None else 2)
    if bits > MOST_BITS_IN_A_POWER or height * exponent > MOST_BITS_IN_AN_ENTRY:
        raise LimitError(
            f"the exact power {exponent} of a {base.rows}×{base.rows} matrix is too large; "
            "leave the exponent as a symbol, or pass X as an array of floats"
        )


_RULES: dict[Op, Callable[[Evaluation, Any], Matrix]] = {
    Op.NUMBER: lambda e, t: e.field.scalar(t.data),
    Op.IDENTITY: lambda e, t: Matrix.identity(e._whole(t.shape.rows), e.field.ring),
    Op.ZEROS: Evaluation._zeros,
    Op.ONES: Evaluation._ones,
    Op.ENTRY: lambda e, t: e._picked(t, *t.args[1:]),
    Op.ROW: lambda e, t: e._picked(t, t.args[1], None),
    Op.COLUMN: lambda e, t: e._picked(t, None, t.args[1]),
    Op.DIAGONAL_MATRIX: Evaluation._diagonal_matrix,
    Op.ADD: lambda e, t: reduce(add, map(e._value, t.args)),
    Op.NEGATE: lambda e, t: -e._value(t.args[0]),
    Op.MULTIPLY: Evaluation._product,
    Op.DIVIDE: lambda e, t: e._value(t.args[0]) * e._inverse(t.args[1]),
    Op.POWER: Evaluation._power,
    Op.TRANSPOSE: lambda e, t: e._value(t.args[0]).T,
    Op.PSEUDOINVERSE: Evaluation._pseudoinverse,
    Op.TRACE: Evaluation._trace,
}
