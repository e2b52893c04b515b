"""A formula in explicit matrices and their t-th powers, as a sum of terms c·ρᵗ.

A symmetric B has Bᵗ = P + Σ uₖ(t)·(I − P)Bᵏ, where P projects onto the vectors that B fixes and u(t) holds
the coefficients of xᵗ modulo the rest of B's minimal polynomial. So the formula is linear or bilinear in u,
with exact rational tables. Only the eigenvalues are approximate, and they are enclosed in balls.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import accumulate, product
from math import prod
from operator import add, mul
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from symrisk.budget import spend
from symrisk.errors import LimitError, Undecided
from symrisk.evaluation.evaluator import Arithmetic, Evaluator, NotExplicit, NotInvertible
from symrisk.kernel.isolation import rational_function
from symrisk.language import Op, Term, transform, unfold
from symrisk.language.auxiliary import auxiliary
from symrisk.linear_algebra.exact_values import Evaluation
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.quantities import Quantity
from symrisk.printing import text

MOST_BITS = 20_000_000
_HIGHEST_POWER = 8
_X = fmpq_poly([0, 1])


class Base:
    """A symmetric matrix that is raised to the power t."""

    def __init__(self, matrix: fmpq_mat) -> None:
        if matrix != matrix.transpose():
            raise Undecided("a matrix that is raised to the variable's power is not symmetric")
        spend(matrix.nrows() ** 3 // 8)
        whole, (numerator, self.denominator) = matrix.charpoly(), matrix.numer_denom()
        whole //= whole.gcd(whole.derivative())
        self.modulus = whole if whole(1) else whole // (_X - 1)
        self.powers = [numerator**0]  # of the numerator, since products of fractions are slow
        for _ in range(self.modulus.degree()):
            self.powers.append(self.powers[-1] * numerator)
        scales = self.modulus(_X / self.denominator)
        fixed = reduce(add, map(mul, self.powers, scales.numer().coeffs()))
        self.fixed = fmpq_mat(fixed) / (scales.denom() * self.modulus(1))  # 0 if 1 is no eigenvalue
        self.powers.pop()
        self._numerator = numerator

    def commutes_with(self, matrix: fmpq_mat) -> bool:
        whole = matrix.numer_denom()[0]
        return whole * self._numerator == self._numerator * whole

    def orbit(self, row: fmpq_mat) -> fmpq_mat:
        """Row k is the given row times Bᵏ."""
        whole, below = row.numer_denom()
        rows = accumulate([self._numerator] * (len(self.powers) - 1), mul, initial=whole)
        return _scales(self) * _flat(list(rows)) / below

    def traces(self, matrix: fmpq_mat) -> fmpq_mat:
        """Entry k of this column is the trace of the matrix times Bᵏ."""
        whole, below = matrix.numer_denom()
        return _scales(self) * (self._flat_powers * _flat([whole]).transpose()) / below

    @cached_property
    def _flat_powers(self) -> fmpz_mat:
        return _flat(self.powers)

    @cached_property
    def eigenvalues(self) -> list[Any]:
        """The rational ones exactly, and the others as balls."""
        rational = [root for root, _ in self.modulus.roots()]
        rest = self.modulus // prod((_X - root for root in rational), start=fmpq_poly([1]))
        return [*rational, *(root.real for root, _ in rest.numer().complex_roots())]

    def weights(self, root: Any) -> list[Any]:
        """The Lagrange polynomial that is 1 at this eigenvalue and 0 at the others."""
        quotient = [fmpq(1)]
        for coefficient in self.modulus.coeffs()[-2:0:-1]:
            quotient.append(quotient[-1] * root + coefficient)
        height = reduce(lambda inner, c: inner * root + c, quotient)
        return [c / height for c in reversed(quotient)]

    def remainder(self, exponent: int) -> list[Any]:
        """The coefficients of xᵗ modulo the polynomial."""
        degree, found = self.modulus.degree(), fmpq_poly([1])
        if exponent * degree * (self.modulus.numer().height_bits() // degree + 1) > MOST_BITS * 10:
            raise LimitError(f"the exact value after {exponent} steps has too many digits")
        for bit in bin(exponent)[2:]:
            found = (found * found).left_shift(int(bit)) % self.modulus
        return [found[at] for at in range(degree)]


class Word(NamedTuple):
    """rateᵗ·M₀B₁ᵗM₁⋯, where the matrices beside each power take away its fixed part."""

    rate: Any
    matrices: tuple[fmpq_mat, ...]
    bases: tuple[Base, ...] = ()
    is_traced: bool = False


class ExponentialSum:
    """`tables` holds, for each scalar rate and each run of bases, the coefficients of their remainders."""

    def __init__(self, term: Term, variable: Term) -> None:
        self.tables: dict[tuple[Any, tuple[Base, ...]], fmpq_mat] = {}
        for word in _words(term, variable):
            key, table = (word.rate, word.bases), _table(word)
            self.tables[key] = self.tables[key] + table if key in self.tables else table

    @property
    def degree(self) -> int:
        return max((base.modulus.degree() for _, bases in self.tables for base in bases), default=0)

    @property
    def constant(self) -> Any:
        return self.tables.get((fmpq(1), ()), fmpq_mat(1, 1))[0, 0]

    def at(self, step: int) -> Any:
        """The exact value."""
        bases = {base: base.remainder(step) for _, run in self.tables for base in run}
        if any(step * (rate.height_bits() - 1) > MOST_BITS for rate, _ in self.tables):
            raise LimitError(f"the exact value after {step} steps has too many digits")
        parts = (
            rate**step * _contracted(table, [[bases[base]] for base in run])[0, 0]
            for (rate, run), table in self.tables.items()
        )
        return sum(parts, fmpq(0))

    def terms(self) -> list[tuple[arb, arb]]:
        """Each coefficient and rate, but for the constant. Those known to be 0 are left out."""
        found: dict[Any, tuple[Any, Any]] = {}
        for (scale, bases), table in self.tables.items():
            if (scale == 1 and not bases) or table == table * 0:
                continue
            weights = _contracted(table, [list(map(base.weights, base.eigenvalues)) for base in bases])
            roots = product(*([(base, at, q) for at, q in enumerate(base.eigenvalues)] for base in bases))
            for coefficient, chosen in zip(weights.entries(), roots, strict=True):
                rational = prod((q for _, _, q in chosen if isinstance(q, fmpq)), start=scale)
                key = rational, frozenset(_counted([(b, at) for b, at, q in chosen if isinstance(q, arb)]))
                rate = prod((q for _, _, q in chosen), start=scale)
                found[key] = (found.get(key, (0,))[0] + coefficient, rate)
        return [(arb(c), arb(rate)) for c, rate in found.values() if not arb(c).is_zero()]


def _counted(items: list[Any]) -> Iterator[tuple[Any, int]]:
    return ((item, items.count(item)) for item in items)


def _contracted(table: fmpq_mat, sides: Sequence[list[list[Any]]]) -> Any:
    """The table between the rows of weights for its first base and for its second."""
    is_exact = all(isinstance(weight, fmpq) for side in sides for row in side for weight in row)
    kind: Any = fmpq_mat if is_exact else arb_mat
    left, right = (*map(kind, sides), kind([[1]]), kind([[1]]))[:2]
    return left * kind(table) * right.transpose()


@cache
def _unit(size: int) -> fmpq_mat:
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def _joined(left: fmpq_mat, right: fmpq_mat) -> fmpq_mat:
    """A product reduces every entry to lowest terms, which is slow even if one factor is the identity."""
    unit = _unit(left.ncols())
    return right if left == unit else left if right == unit else left * right


def _table(word: Word) -> fmpq_mat:
    """The trace of the word, with each pair of powers in place of its bases."""
    if len(word.bases) > 2:
        raise Undecided("more than two matrix powers are multiplied together")
    first, *rest = word.matrices
    if not word.bases:
        return fmpq_mat([[sum(first[at, at] for at in range(first.nrows()))]])
    base, other = word.bases[0], word.bases[-1]
    spend(len(base.powers) * base.fixed.nrows() ** 2 // 8)
    if first.nrows() == 1:
        ends = [rest[0], other.orbit(rest[1].transpose()).transpose()] if rest[1:] else rest
        return reduce(mul, ends, base.orbit(first))
    outer = _joined(rest[-1], first)
    if len(word.bases) == 1:
        return base.traces(outer)
    if base is other and (base.commutes_with(rest[0]) or base.commutes_with(outer)):
        return _by_sum_of_exponents(base, base.traces(_joined(outer, rest[0])).entries())
    # tr(E·Bᵏ·M·Cˡ) is the inner product of E·Bᵏ with Cˡ·Mᵀ.
    (left, below), (right, under) = outer.numer_denom(), rest[0].transpose().numer_denom()
    rows, columns = [left * b for b in base.powers], [c * right for c in other.powers]
    return _scales(base) * (_flat(rows) * _flat(columns).transpose()) * _scales(other) / (below * under)


def _by_sum_of_exponents(base: Base, traces: list[Any]) -> fmpq_mat:
    """The table whose entry (k, l) is trace k + l. The base's polynomial gives each from those before it."""
    degree, (*lower, leading) = len(traces), base.modulus.coeffs()
    for _ in range(degree - 1):
        traces.append(-sum(map(mul, lower, traces[-degree:])) / leading)
    return fmpq_mat([traces[at : at + degree] for at in range(degree)])


def _flat(matrices: Sequence[fmpz_mat]) -> fmpz_mat:
    return fmpz_mat([matrix.entries() for matrix in matrices])


def _scales(base: Base) -> fmpq_mat:
    """From the powers of the numerator to those of the matrix."""
    orders = range(len(base.powers))
    return fmpq_mat([[fmpq(int(k == j), base.denominator**k) for j in orders] for k in orders])


def _times(left: Word, right: Word) -> Word:
    rate = left.rate * right.rate
    for scale, other in ((left, right), (right, left)):
        if not scale.bases and (scale.is_traced or len(scale.matrices[0].entries()) == 1):
            return other._replace(
                rate=rate, matrices=(other.matrices[0] * _table(scale)[0, 0], *other.matrices[1:])
            )
    if left.is_traced or right.is_traced or left.matrices[-1].ncols() != right.matrices[0].nrows():
        raise Undecided("a scalar that holds a matrix power multiplies a matrix or another such scalar")
    joint = _joined(left.matrices[-1], right.matrices[0])
    return Word(rate, (*left.matrices[:-1], joint, *right.matrices[1:]), left.bases + right.bases)


def _turned(word: Word) -> Word:
    matrices = tuple(matrix.transpose() for matrix in reversed(word.matrices))
    return word._replace(matrices=matrices, bases=word.bases[::-1])


def _product(left: Sequence[Word], right: Sequence[Word]) -> list[Word]:
    spend(200 * len(left) * len(right))
    return _gathered([_times(one, other) for one in left for other in right])


def _gathered(words: Sequence[Word]) -> list[Word]:
    """With those that have no matrix power added up, and without those that are 0."""
    plain: dict[Any, fmpq_mat] = {}
    for word in (word for word in words if not word.bases):
        matrix = _table(word) if word.is_traced else word.matrices[0]
        plain[word.rate] = plain[word.rate] + matrix if word.rate in plain else matrix
    kept = [*(Word(rate, (matrix,)) for rate, matrix in plain.items()), *(w for w in words if w.bases)]
    return [word for word in kept if all(matrix != matrix * 0 for matrix in word.matrices)]


def _words(term: Term, variable: Term) -> list[Word]:
    quantities: dict[Term, Quantity] = {}

    def as_letter(part: Term) -> Term:
        if part.op is not Op.MATRIX or any(cell.op is not Op.NUMBER for cell in part.args):
            return part
        letter = auxiliary(str(len(quantities)), part.shape)
        rows, columns = (int(size.data) for size in part.shape)
        quantities[letter] = Quantity("a matrix", (rows, columns), [cell.data for cell in part.args])
        return letter

    over_letters = transform(unfold(term), as_letter)
    return Evaluator(SumsOfPowers(variable, Evaluation(Field([]), quantities)), {})(over_letters)


class SumsOfPowers(Arithmetic[list[Word]]):
    """A value is a sum of words. Whatever does not depend on the variable is left to `exact`."""

    def __init__(self, variable: Term, exact: Evaluation) -> None:
        self._variable, self._evaluate = variable, exact
        self._bases: dict[str, Base] = {}

    def special(self, term: Term, evaluate: Evaluator[list[Word]]) -> list[Word] | None:
        if self._variable not in term.free:
            return _gathered([Word(fmpq(1), (self._exact(term),))])
        if term.op is not Op.POWER:
            return None
        base, exponent = term.args
        if self._variable not in base.free:
            return _gathered(self._power(self._exact(base), exponent))
        is_small = exponent.op is Op.NUMBER and exponent.data in range(1, _HIGHEST_POWER + 1)
        if is_small and base.op is not Op.NORM:
            return self.product([evaluate(base)] * int(exponent.data), [])
        return None

    def refused(self, term: Term, evaluate: Evaluator[list[Word]]) -> list[Word]:
        raise Undecided(f"the objective is not a sum of powers with the exponent {text(self._variable)}")

    def add(self, summands: Sequence[list[Word]]) -> list[Word]:
        return _gathered([word for summand in summands for word in summand])

    def product(self, scalars: Sequence[list[Word]], matrices: Sequence[list[Word]]) -> list[Word]:
        return reduce(_product, [*scalars, *matrices])

    def trace(self, matrices: Sequence[list[Word]]) -> list[Word]:
        return _gathered([word._replace(is_traced=True) for word in self.product([], matrices)])

    def transpose(self, matrix: list[Word]) -> list[Word]:
        return list(map(_turned, matrix))

    def inverse(self, square: list[Word]) -> list[Word]:
        if not square:
            raise NotInvertible
        word, *others = square
        if others or word.bases or word.rate != 1:
            raise NotExplicit
        return [Word(word.rate, (word.matrices[0].inv(),))]

    def _exact(self, term: Term) -> fmpq_mat:
        try:
            value = self._evaluate(term)
        except NotExplicit:
            raise Undecided("a part of the objective is not a rational number or matrix") from None
        return fmpq_mat(value.integers) / value.denominator.leading_coefficient()

    def _power(self, matrix: fmpq_mat, exponent: Term) -> list[Word]:
        line, below = rational_function(exponent, self._variable)
        line /= below[0] if below.degree() == 0 else 1
        is_whole = (
            below.degree() == 0
            and line.degree() == 1
            and line.denom() == 1
            and line.numer().height_bits() < 12
        )
        if not is_whole or (min(line.coeffs()) < 0 and (matrix.nrows() > 1 or not matrix[0, 0])):
            raise Undecided(
                f"the exponent {text(exponent)} is not a whole multiple of the variable plus a count"
            )
        shift, slope = map(int, line.coeffs())
        if matrix.nrows() == 1:
            return [Word(matrix[0, 0] ** slope, (fmpq_mat([[matrix[0, 0] ** shift]]),))]
        unit = _unit(matrix.nrows())
        stride, start = (
            reduce(lambda found, _: found * matrix, range(count), unit) for count in (slope, shift)
        )
        base = self._bases.get(key := str(stride)) or self._bases.setdefault(key, Base(stride))
        moving = [Word(fmpq(1), (start * (unit - base.fixed), unit), (base,))] * (base.modulus.degree() > 0)
        return [Word(fmpq(1), (start * base.fixed,)), *moving]
