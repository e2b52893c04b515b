"""The exact value of a formula at explicit matrices, as rational functions of their symbols."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import NamedTuple

from flint import fmpq_mat, fmpz_mat

from symrisk.errors import LimitError
from symrisk.evaluation.evaluator import Arithmetic, Evaluator, NotExplicit, NotInvertible
from symrisk.evaluation.pseudoinverse import Decell, decell
from symrisk.kernel import rational_matrices
from symrisk.language import Op, Term, build, transform, unfold
from symrisk.linear_algebra import integer_matrices
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.integer_matrices import Inverse
from symrisk.linear_algebra.polynomial_matrices import Matrix, Poly, Scaled, adjugate, principal_minors
from symrisk.linear_algebra.quantities import Quantity
from symrisk.printing.numerical_forms import as_gram

MOST_BIT_OPERATIONS = 10**12
MOST_BITS_IN_A_POWER, MOST_BITS_IN_AN_ENTRY = 400_000_000, 100_000


class Rank(NamedTuple):
    """The rank wherever `witness` is not 0. Elsewhere it is less."""

    rank: int
    witness: Poly


class Evaluation:
    """`values` has a quantity for each letter and size, and may grow. One with no entries is NotExplicit."""

    def __init__(self, field: Field, values: Mapping[Term, Quantity]) -> None:
        self.field, self._arithmetic = field, RationalFunctions(field, values)
        self._evaluate = Evaluator(self._arithmetic, {})

    def __call__(self, term: Term) -> Matrix:
        return self._evaluate(transform(unfold(term), self._pushed_through))

    def rank(self, term: Term) -> Rank:
        value, one = self(term), self.field.ring.constant(1)
        if value.integers is not None:
            return Rank(integer_matrices.rank(value.integers), one)
        parts = self._arithmetic.decell(value if value.rows <= value.columns else value.T)
        return Rank(parts.rank, parts.minors.cells[0]) if parts else Rank(0, one)

    def _pushed_through(self, term: Term) -> Term:
        """(BᵀB + cI)⁻¹Bᵀ is Bᵀ(BBᵀ + cI)⁻¹, which inverts a smaller matrix if B is wide."""
        if term.op is not Op.MULTIPLY or len(term.args) != 2 or term.args[0].op is not Op.POWER:
            return term
        (base, exponent), flipped = term.args[0].args, term.args[1]
        wide, shift = as_gram(base) or (base, None)
        if shift is None or exponent is not build.MINUS_ONE or flipped is not build.transpose(wide):
            return term
        rows, columns = map(self._evaluate.whole, wide.shape)
        if rows >= columns or self.field.is_zero(self._evaluate(shift).cells[0]):
            return term
        shifted = build.add(
            build.multiply(wide, flipped), build.multiply(shift, build.identity(wide.shape.rows))
        )
        return build.multiply(flipped, build.inverse(shifted))


class RationalFunctions(Arithmetic[Matrix]):
    def __init__(self, field: Field, values: Mapping[Term, Quantity]) -> None:
        self._field, self._values, self._one = field, values, field.ring.constant(1)
        self._products: dict[tuple[Matrix, Matrix], Matrix] = {}

    def special(self, term: Term, evaluate: Evaluator[Matrix]) -> Matrix | None:
        if term not in self._values:
            return None
        quantity = self._values[term]
        if quantity.entries is None:
            raise NotExplicit
        rows, columns = map(int, quantity.shape)
        return self._field.matrix(rows, columns, quantity.entries)

    def number(self, number: Fraction) -> Matrix:
        return self._field.scalar(number)

    def whole(self, scalar: Matrix) -> int:
        value = scalar.entries()[0]
        if value.integers is None or not value.denominator.is_one():
            raise NotExplicit
        return int(value.integers[0, 0])

    def identity(self, size: int) -> Matrix:
        return Matrix.identity(size, self._field.ring)

    def filled(self, rows: int, columns: int, entry: int) -> Matrix:
        return Matrix.constant(fmpz_mat(rows, columns, [entry] * (rows * columns)), self._one)

    def picked(self, matrix: Matrix, rows: range, columns: range) -> Matrix:
        cells = [matrix.cells[i * matrix.columns + j] for i in rows for j in columns]
        return Matrix(len(rows), len(columns), cells, matrix.denominator)

    def diagonal_matrix(self, column: Matrix) -> Matrix:
        cells = [self._one * 0] * column.rows**2
        cells[:: column.rows + 1] = column.cells
        return Matrix(column.rows, column.rows, cells, column.denominator)

    def add(self, summands: Sequence[Matrix]) -> Matrix:
        return reduce(add, summands)

    def transpose(self, matrix: Matrix) -> Matrix:
        return matrix.T

    def product(self, scalars: Sequence[Matrix], matrices: Sequence[Matrix]) -> Matrix:
        return reduce(mul, [*scalars, *_scales(matrices), *self._shortened(_unscaled(matrices), 1)])

    def trace(self, matrices: Sequence[Matrix]) -> Matrix:
        word = _unscaled(matrices)
        inverses = [isinstance(factor, Inverse) for factor in word]
        if any(inverses) and all(isinstance(f, Inverse) or f.integers is not None for f in word):
            runs = sum(inverses[at] or inverses[at - 1] for at in range(len(word)))
            trace = integer_matrices.trace_by_remainders(self._shortened(word, runs, is_cyclic=True))
        else:
            first, *rest = self._shortened(word, 2, is_cyclic=True)
            trace = first.inner(rest[0].T) if rest else first.trace()
        return reduce(mul, [*_scales(matrices), trace])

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

    def power(self, base: Matrix, exponent: Matrix) -> Matrix:
        count = self.whole(exponent)
        base = self.inverse(base) if count < 0 else base
        _check_growth(base, abs(count))
        return base ** abs(count)

    def inverse(self, square: Matrix) -> Matrix:
        inverse = self._inverse_of_numerator(square)
        if self._field.is_zero(inverse.denominator):
            raise NotInvertible
        return inverse.scaled(square.denominator) if square.is_scalar else Scaled(inverse, square.denominator)

    def _inverse_of_numerator(self, square: Matrix) -> Matrix:
        _check_work(square, 3 if square.integers is not None else 4)
        if square.integers is not None and not square.is_scalar:
            return Inverse(square.integers, square.integers.det(), square.ring)
        numerator, determinant = adjugate(square)
        return numerator.over(determinant)

    def decell(self, wide: Matrix) -> Decell[Matrix] | None:
        """For the numerator."""
        gram = wide * wide.T
        _check_work(gram, 4)
        return decell(principal_minors(gram), lambda minors: self._field.is_zero(minors.cells[0]))

    def pseudoinverse(self, matrix: Matrix) -> Matrix:
        if matrix.rows > matrix.columns:
            return self.pseudoinverse(matrix.T).T
        numerator = matrix.over(self._one)
        if matrix.integers is not None:
            _check_work(numerator * numerator.T, 3)
            integers, denominator = rational_matrices.pseudoinverse(fmpq_mat(matrix.integers)).numer_denom()
            found = Matrix.constant(integers, self._one * denominator)
        else:
            parts = self.decell(numerator)
            found = numerator.T * parts.core.over(parts.minors.cells[0]) if parts else numerator.T
        return found.scaled(matrix.denominator)


def _scales(matrices: Sequence[Matrix]) -> Iterator[Matrix]:
    return (Matrix.scalar(matrix.scale) for matrix in matrices if isinstance(matrix, Scaled))


def _unscaled(matrices: Sequence[Matrix]) -> list[Matrix]:
    return [matrix.matrix if isinstance(matrix, Scaled) else matrix for matrix in matrices]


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
