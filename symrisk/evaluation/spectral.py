"""A formula in arrays of floats, worked out as far as its symbols allow, by one SVD of each design.

Inverses and powers act on the singular values, and a pseudoinverse drops those under NumPy's tolerance. What
is left is a term in the symbols and some small arrays. For a ridge risk it is f(λ)ᵀ·C·f(λ), with one entry of
f for each singular value, so it is quick to evaluate and accurate at any λ.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from symrisk.errors import LimitError
from symrisk.evaluation.array_names import array_of, arrays_in, is_array, is_known
from symrisk.evaluation.arrays import EPSILON, array_term, finite, singular_values
from symrisk.evaluation.evaluator import Arithmetic, Evaluator, NotExplicit, NotInvertible
from symrisk.evaluation.floats import Floats, in_floats
from symrisk.evaluation.scalar_terms import product_of, sum_of
from symrisk.evaluation.words import (
    SINGULAR_VALUE,
    Basis,
    Complement,
    Dense,
    Filtered,
    Unknown,
    Weights,
    Word,
    entries_of,
    is_constant,
    joined,
    product_term,
    trace_term,
)
from symrisk.language import ONE, ZERO, Op, Shape, Term, build, subterms, unfold
from symrisk.language.term import BINDERS
from symrisk.language.traverse import rebuild

_MOST_WORDS = 400
_LARGEST_SCALE = 1e100
_NUMBERS_ONLY = (Op.IDENTITY, Op.ZEROS, Op.NUMBER, Op.CONSTANT, Op.SYMBOL)


@dataclass(frozen=True)
class Combination:
    """A matrix, as a sum of words with scalar terms for their coefficients."""

    rows: int
    columns: int
    words: dict[Word, Term]


Value = Term | Combination  # a scalar is a term
_decompositions: WeakKeyDictionary[Term, Combination] = WeakKeyDictionary()  # while the matrix is in use


def reduced(term: Term) -> Term:
    """The same value, with all the work done that does not depend on a symbol. Sizes must be numbers."""
    term = unfold(term)
    with np.errstate(all="ignore"):
        return _folded(_as_term(_evaluator(term)(term)))


class Spectrum(NamedTuple):
    """The singular values that are more than rounding error, from the largest down, and NumPy's rank."""

    values: np.ndarray
    rank: int


def spectrum(matrix: Term) -> Spectrum:
    for factor in _filtered(_decomposition(unfold(matrix))):
        return Spectrum(factor.left.singular_values, factor.left.rank)
    return Spectrum(np.empty(0), 0)


def _evaluator(term: Term) -> Evaluator[Value]:
    return Evaluator(_Spectral(), _Decomposed(set(_designs(term))))


class _Decomposed(dict[Term, Value]):
    """Each design is decomposed when it is first needed. One inside another may never be."""

    def __init__(self, designs: set[Term]) -> None:
        self._designs = designs

    def __contains__(self, term: object) -> bool:
        return term in self._designs

    def __missing__(self, term: Term) -> Value:
        return _decomposition(term)


def _designs(term: Term) -> Iterator[Term]:
    """The known matrices to decompose: B, if BᵀB or BBᵀ is inverted or raised to a power, or B itself is."""
    for part in subterms(term):
        if part.op in (Op.POWER, Op.PSEUDOINVERSE, Op.RANK) and not part.args[0].is_scalar:
            inside = part.args[0]
            flipped = [each.args[0] for each in subterms(inside) if each.op is Op.TRANSPOSE]
            whole = [inside] if part.op is not Op.POWER or is_array(inside) else []
            yield from (b for b in flipped or whole if is_known(b) and not b.is_scalar)


def _decomposition(matrix: Term) -> Combination:
    if matrix not in _decompositions:
        epsilon = max((array_of(array).epsilon for array in arrays_in(matrix)), default=EPSILON)
        _decompositions[matrix] = _decomposed(
            in_floats(matrix if is_array(matrix) else reduced(matrix)), epsilon
        )
    return _decompositions[matrix]


def _decomposed(entries: np.ndarray, epsilon: float = EPSILON) -> Combination:
    left, values, right, rank = singular_values(finite(entries), epsilon)
    if len(values) and not 1 / _LARGEST_SCALE < values[0] < _LARGEST_SCALE:
        raise LimitError(
            f"a matrix has the norm {values[0]:.0e}, whose powers floats cannot hold; rescale it"
        )
    factor = Filtered(Basis(left, values, rank), SINGULAR_VALUE, Basis(right, values, rank))
    return Combination(len(left), len(right), {(factor,): ONE} if len(values) else {})


class _Spectral(Arithmetic[Value]):
    """An operation on scalars only builds its term, so most of them are left to `refused`."""

    def special(self, term: Term, evaluate: Evaluator[Value]) -> Value | None:
        return self.refused(term, evaluate) if term.op in BINDERS else None

    def refused(self, term: Term, evaluate: Evaluator[Value]) -> Value:
        rebuilt = _folded(rebuild(term, [_as_term(evaluate(argument)) for argument in term.args]))
        if rebuilt.is_scalar:
            return rebuilt
        factor = Dense(in_floats(rebuilt)) if is_known(rebuilt) else Unknown(rebuilt)
        rows, columns = map(evaluate.whole, term.shape)
        return Combination(rows, columns, {(factor,): ONE})

    def number(self, number: Fraction) -> Value:
        return build.number(number)

    def identity(self, size: int) -> Value:
        return ONE if size == 1 else Combination(size, size, {(): ONE})

    def filled(self, rows: int, columns: int, entry: int) -> Value:
        if rows == columns == 1:
            return build.number(entry)
        return Combination(rows, columns, {(Dense(np.ones((rows, columns))),): ONE} if entry else {})

    def diagonal_matrix(self, column: Value) -> Value:
        weights = Weights(_entries(_matrix(column)))
        return Combination(weights.size, weights.size, {(weights,): ONE})

    def add(self, summands: Sequence[Value]) -> Value:
        if isinstance(first := summands[0], Term):
            return build.add(*map(_as_term, summands))
        pairs = (pair for matrix in map(_matrix, summands) for pair in matrix.words.items())
        return _gathered(first.rows, first.columns, pairs)

    def product(self, scalars: Sequence[Value], matrices: Sequence[Value]) -> Value:
        scale = product_of(*map(_as_term, scalars))
        if not matrices:
            return scale
        whole = _chained(list(map(_matrix, matrices)))
        scaled = ((word, product_of(scale, coefficient)) for word, coefficient in whole.words.items())
        whole = _gathered(whole.rows, whole.columns, scaled)
        return _as_term(whole) if whole.rows == whole.columns == 1 else whole

    def trace(self, matrices: Sequence[Value]) -> Value:
        square = _chained(list(map(_matrix, matrices)))
        traces = {word: trace_term(word) if word else build.number(square.rows) for word in square.words}
        return build.add(*[product_of(square.words[word], trace) for word, trace in traces.items()] or [ZERO])

    def transpose(self, matrix: Value) -> Value:
        if isinstance(matrix, Term):
            return matrix
        words = {tuple(factor.T for factor in reversed(word)): c for word, c in matrix.words.items()}
        return Combination(matrix.columns, matrix.rows, words)

    def inverse(self, square: Value) -> Value:
        if square is ZERO:
            raise NotInvertible
        if isinstance(square, Term):
            return _reciprocal(square)
        if _is_on_one_basis(square):
            return _applied(self.inverse, square)
        if (sandwich := _as_sandwich(square)) is not None:
            return _inverse_of_sandwich(*sandwich)
        if self.rank(square) is not build.number(square.rows):
            raise NotInvertible
        return self.pseudoinverse(square)

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(base, Term):
            return ONE if base is ONE else build.power(base, _as_term(exponent))
        if not _is_on_one_basis(base):
            raise NotExplicit
        return _applied(lambda scalar: self.power(scalar, exponent), base)

    def pseudoinverse(self, matrix: Value) -> Value:
        decomposed = _as_decomposed(_matrix(matrix))
        flipped = (
            (Filtered(f.right, product_of(f.left.within_rank, _reciprocal(f.filter)), f.left),)
            for f in _filtered(decomposed)
        )
        return Combination(decomposed.columns, decomposed.rows, dict.fromkeys(flipped, ONE))

    def rank(self, matrix: Value) -> Value:
        matrix = _matrix(matrix)
        if _is_on_one_basis(matrix) and len(matrix.words) > 1:  # such as XᵀX + λI, at a λ that is not special
            return build.number(matrix.rows)
        if (sandwich := _as_sandwich(matrix)) is not None:
            matrix = sandwich[1]
        return build.number(sum(f.left.rank for f in _filtered(_as_decomposed(matrix))))


def _matrix(value: Value) -> Combination:
    if isinstance(value, Term):
        raise NotExplicit
    return value


def _reciprocal(scalar: Term) -> Term:
    if scalar.op is Op.MULTIPLY and all(factor.is_scalar for factor in scalar.args):
        return product_of(*map(_reciprocal, scalar.args))
    return build.number(1 / scalar.data) if scalar.op is Op.NUMBER and scalar.data else build.inverse(scalar)


def _chained(matrices: Sequence[Combination]) -> Combination:
    return reduce(_times, matrices)


def _times(left: Combination, right: Combination) -> Combination:
    if len(left.words) * len(right.words) > _MOST_WORDS:
        left, right = (Combination(m.rows, m.columns, {(Unknown(_as_term(m)),): ONE}) for m in (left, right))
    pairs = (
        (word, product_of(a, b))
        for one, a in left.words.items()
        for other, b in right.words.items()
        if (word := joined(one, other)) is not None
    )
    return _gathered(left.rows, right.columns, pairs, is_sum=False)


def _gathered(
    rows: int, columns: int, pairs: Iterable[tuple[Word, Term]], is_sum: bool = True
) -> Combination:
    """Like words are added up. A lone filter takes in its coefficient, and adds to one on the same bases."""
    filters: dict[tuple[Basis, Basis], list[Term]] = defaultdict(list)
    coefficients: dict[Word, list[Term]] = defaultdict(list)
    for word, coefficient in pairs:
        if len(word) == 1 and isinstance(factor := word[0], Filtered):
            filters[factor.left, factor.right].append(product_of(coefficient, factor.filter))
        else:
            coefficients[word].append(coefficient)
    basis = next((left for left, right in filters if left is right), None)
    if basis is not None and () in coefficients:  # I = QQᵀ + (I − QQᵀ)
        filters[basis, basis] += coefficients[()]
        if not basis.is_complete:
            coefficients[(Complement(basis),)] += coefficients[()]
        del coefficients[()]
    words = {word: total for word, parts in coefficients.items() if (total := sum_of(parts)) is not ZERO}
    for (left, right), parts in filters.items():
        if (total := sum_of(parts)) is not ZERO:
            words[(Filtered(left, total, right),)] = ONE
    found = Combination(rows, columns, words)
    return _constants_added(found) if is_sum else found


def _constants_added(matrix: Combination) -> Combination:
    """A difference must be taken before it is squared, or rounding error swamps a small one."""
    constant = {word: c for word, c in matrix.words.items() if is_constant(word) and is_known(c)}
    if len(constant) < 2 or _is_on_one_basis(matrix):
        return matrix
    rest = {word: c for word, c in matrix.words.items() if word not in constant}
    total = _entries(Combination(matrix.rows, matrix.columns, constant))
    return Combination(matrix.rows, matrix.columns, {**rest, (Dense(total),): ONE} if total.any() else rest)


def _entries(matrix: Combination) -> np.ndarray:
    if not all(is_constant(word) and is_known(c) for word, c in matrix.words.items()):
        raise NotExplicit
    parts = [in_floats(c) * (entries_of(w) if w else np.eye(matrix.rows)) for w, c in matrix.words.items()]
    return Floats().add(parts) if parts else np.zeros((matrix.rows, matrix.columns))


def _filtered(matrix: Combination) -> list[Filtered]:
    return [word[0] for word in matrix.words if len(word) == 1 and isinstance(word[0], Filtered)]


def _as_decomposed(matrix: Combination) -> Combination:
    """As at most one word, a filter that is not 0."""
    if len(matrix.words) == len(_filtered(matrix)) <= 1:
        if all(factor.filter.free <= {SINGULAR_VALUE} for factor in _filtered(matrix)):
            return matrix
        raise NotExplicit
    return _decomposed(_entries(matrix))


def _is_on_one_basis(square: Combination) -> bool:
    """Whether it is a function of one symmetric matrix, such as XᵀX + λI."""
    if square.rows != square.columns or () in square.words:
        return set(square.words) == {()}
    bases = set()
    for word in square.words:
        match word:
            case [Filtered(left, _, right)]:
                bases |= {left, right}
            case [Complement(basis)]:
                bases.add(basis)
            case _:
                return False
    return len(bases) == 1


def _applied(function: Callable[[Term], Value], square: Combination) -> Combination:
    """A function of a matrix on one basis acts on each eigenvalue."""
    eigenvalues = dict(square.words)
    for word in square.words:
        match word:
            case [Filtered(basis, _, _)] if not basis.is_complete:
                eigenvalues.setdefault((Complement(basis),), ZERO)
            case [Complement(basis)] if not _filtered(square):
                eigenvalues[(Filtered(basis, ZERO, basis),)] = ONE
    words: dict[Word, Term] = {}
    for word, coefficient in eigenvalues.items():
        match word:
            case [Filtered(basis, eigenvalue, _)]:
                words[(Filtered(basis, _as_term(function(eigenvalue)), basis),)] = ONE
            case _:
                words[word] = _as_term(function(coefficient))
    return Combination(square.rows, square.columns, words)


def _as_sandwich(square: Combination) -> tuple[Filtered, Combination, Filtered] | None:
    """XᵀWX is V·diag(s)·(UᵀWU)·diag(s)·Vᵀ. The part in brackets is free of the scaling of X."""
    match list(square.words.items()):
        case [([Filtered() as first, *middle, Filtered() as last], coefficient)] if is_constant(
            (first, *middle, last)
        ) and is_known(coefficient):
            core = (Dense(first.right.vectors.T), *middle, Dense(last.left.vectors))
            return (
                first,
                Combination(
                    len(first.right.singular_values), len(last.left.singular_values), {core: coefficient}
                ),
                last,
            )
    return None


def _inverse_of_sandwich(first: Filtered, middle: Combination, last: Filtered) -> Combination:
    core = Floats().inverse(_entries(middle)) if first.left.is_complete and last.right.is_complete else None
    if core is None or np.isnan(core).any():
        raise NotInvertible
    word: Word = (
        Filtered(last.right, _reciprocal(last.filter), last.left),
        *map(Dense, (last.left.vectors, core, first.right.vectors.T)),
        Filtered(first.right, _reciprocal(first.filter), first.left),
    )
    return Combination(len(core), len(core), {word: ONE})


def _as_term(value: Value) -> Term:
    if isinstance(value, Term):
        return value
    shape = Shape(build.number(value.rows), build.number(value.columns))
    parts = (
        product_of(coefficient, product_term(word) if word else build.identity(shape.rows))
        for word, coefficient in value.words.items()
    )
    return build.add(*[part for part in parts if part is not ZERO] or [build.zeros(shape)])


def _folded(term: Term) -> Term:
    """With each largest part that has no symbol replaced by its value."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = _value(part) or rebuild(part, list(map(visit, part.args)))
        return done[part]

    return visit(term)


def _value(term: Term) -> Term | None:
    if term.op in _NUMBERS_ONLY or not is_known(term) or build.INFINITY in subterms(term):
        return None
    try:
        return array_term(finite(in_floats(term)))
    except NotExplicit:
        return None
