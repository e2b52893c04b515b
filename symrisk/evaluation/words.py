"""Products of matrices in which singular vectors cancel exactly, and the terms that they leave.

For X = U·diag(s)·Vᵀ, the ridge matrix (XᵀX + λI)⁻¹Xᵀ is the one factor V·diag(s/(s² + λ))·Uᵀ.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symrisk.evaluation.arrays import EPSILON, array_term, finite, float_term
from symrisk.evaluation.floats import Floats, chained, in_floats, scalars
from symrisk.evaluation.scalar_terms import product_of
from symrisk.language import ONE, Domain, Op, Term, build, substitute

SINGULAR_VALUE = build.symbol(r"s_{\text{singular}}")
_INDEX, _UNUSED_INDEX = (build.symbol(name, domain=Domain.INTEGER) for name in ("i'", "j'"))


@dataclass(frozen=True, eq=False)
class Basis:
    """The left or the right singular vectors of a matrix, as orthonormal columns."""

    vectors: np.ndarray
    singular_values: np.ndarray
    rank: int  # how many of them a pseudoinverse keeps

    @property
    def within_rank(self) -> Term:
        """The filter that is 1 at the singular values that count in the rank, and 0 at the others."""
        if self.rank == len(self.singular_values):
            return ONE
        excess = build.subtract(
            SINGULAR_VALUE, float_term(self.singular_values[self.rank - 1 : self.rank + 1].mean())
        )
        return build.divide(build.function("max", excess, build.number(0)), build.function("abs", excess))

    @property
    def is_complete(self) -> bool:
        return self.vectors.shape[0] == self.vectors.shape[1]


@dataclass(frozen=True, eq=False)
class Dense:
    entries: np.ndarray

    @cached_property
    def T(self) -> Dense:
        return Dense(self.entries.T)


@dataclass(frozen=True)
class Filtered:
    """left·diag(f(s))·rightᵀ. The `filter` f is a scalar term in SINGULAR_VALUE and any other symbols."""

    left: Basis
    filter: Term
    right: Basis

    @property
    def T(self) -> Filtered:
        return Filtered(self.right, self.filter, self.left)


@dataclass(frozen=True)
class Complement:
    """I − QQᵀ, which projects onto what the basis Q does not span."""

    basis: Basis

    @property
    def T(self) -> Complement:
        return self

    @property
    def size(self) -> int:
        return len(self.basis.vectors)

    def times(self, matrix: np.ndarray) -> np.ndarray:
        vectors = self.basis.vectors
        rest = matrix - vectors @ (vectors.T @ matrix)
        is_noise = np.abs(rest).max(0) <= max(len(vectors), 16) * EPSILON * np.abs(matrix).max(0)
        return np.where(is_noise, 0.0, rest)


@dataclass(frozen=True, eq=False)
class Weights:
    """A known diagonal matrix, which may be far too large to write out."""

    column: np.ndarray

    @property
    def T(self) -> Weights:
        return self

    @property
    def size(self) -> int:
        return len(self.column)

    def times(self, matrix: np.ndarray) -> np.ndarray:
        return self.column * matrix


@dataclass(frozen=True)
class Unknown:
    """A matrix that depends on a symbol in some other way."""

    term: Term

    @property
    def T(self) -> Unknown:
        return Unknown(self.term.args[0] if self.term.op is Op.TRANSPOSE else build.transpose(self.term))


Factor = Dense | Filtered | Complement | Weights | Unknown
Word = tuple[Factor, ...]  # their product; the empty word is the identity


def joined(left: Word, right: Word) -> Word | None:
    """The product, or None if it is 0."""
    match left[-1:], right[:1]:
        case [Filtered() as one], [Filtered() as other] if one.right is other.left:
            merged = Filtered(one.left, product_of(one.filter, other.filter), other.right)
            return (*left[:-1], merged, *right[1:])
        case [Filtered() as one], [Complement() as other] if one.right is other.basis:
            return None
        case [Complement() as one], [Filtered() as other] if one.basis is other.left:
            return None
        case [Complement() as one], [Complement() as other] if one == other:
            return (*left, *right[1:])
    return (*left, *right)


def is_constant(word: Word) -> bool:
    return not any(isinstance(factor, Unknown) or _varies(factor) for factor in word)


def _varies(factor: Factor) -> bool:
    return isinstance(factor, Filtered) and not factor.filter.free <= {SINGULAR_VALUE}


@dataclass(frozen=True)
class _Diagonal:
    column: Term


_Constant = np.ndarray | Complement | Weights
_Part = _Constant | _Diagonal | Unknown


def _parts(word: Word) -> list[_Part]:
    parts: list[_Part] = []
    for factor in word:
        if not isinstance(factor, Filtered):
            parts.append(factor.entries if isinstance(factor, Dense) else factor)
        elif _varies(factor):
            parts += [factor.left.vectors, _Diagonal(_column(factor)), factor.right.vectors.T]
        else:
            diagonal = in_floats(factor.filter, {SINGULAR_VALUE: scalars(factor.left.singular_values)})
            parts += [factor.left.vectors * finite(diagonal).ravel(), factor.right.vectors.T]
    return parts


def _column(factor: Filtered) -> Term:
    """The filter at each singular value."""
    values = array_term(factor.left.singular_values[:, None])
    if values.is_scalar:
        return substitute(factor.filter, {SINGULAR_VALUE: values})
    body = substitute(factor.filter, {SINGULAR_VALUE: build.entry(values, _INDEX)})
    return build.node(Op.ENTRYWISE, _INDEX, _UNUSED_INDEX, body, values.shape.rows, ONE)


def _multiplied(run: Sequence[_Constant]) -> np.ndarray:
    """A factor that is no array is applied to its neighbours, and written out only if it has none."""
    for at, factor in enumerate(run):
        if isinstance(factor, np.ndarray):
            continue
        before, after = run[:at], run[at + 1 :]
        if before and (not after or _rows(before[0]) < _columns(after[-1])):
            return _multiplied([factor.times(_multiplied(before).T).T, *after])
        return _multiplied([*before, factor.times(_multiplied(after) if after else np.eye(factor.size))])
    return chained([part for part in run if isinstance(part, np.ndarray)])


def _rows(part: _Constant) -> int:
    return len(part) if isinstance(part, np.ndarray) else part.size


def _columns(part: _Constant) -> int:
    return _rows(part.T)


def _merged(parts: Sequence[_Part]) -> list[np.ndarray | _Diagonal | Unknown]:
    """With each run of constants multiplied out."""
    found: list[np.ndarray | _Diagonal | Unknown] = []
    run: list[_Constant] = []
    for part in parts:
        if isinstance(part, _Diagonal | Unknown):
            found += [_multiplied(run), part] if run else [part]
            run = []
        else:
            run.append(part)
    return [*found, _multiplied(run)] if run else found


def entries_of(word: Word) -> np.ndarray:
    """For a constant word that is not empty."""
    return _multiplied([part for part in _parts(word) if not isinstance(part, _Diagonal | Unknown)])


def product_term(word: Word) -> Term:
    """For a word that is not empty. Between a row and a column, only its small tables are kept."""
    match parts := _merged(_parts(word)):
        case [np.ndarray() as row, _Diagonal(f), np.ndarray() as column] if len(row) == len(column.T) == 1:
            return _weighted(row.T * column, f)
        case [
            np.ndarray() as row,
            _Diagonal(f),
            np.ndarray() as middle,
            _Diagonal(g),
            np.ndarray() as column,
        ] if len(row) == len(column.T) == 1:
            return _bilinear(f, row.T * middle * column.T, g)
    return build.multiply(*map(_term, parts))


def trace_term(word: Word) -> Term:
    """For a word that is not empty."""
    if len(word) > 1:
        turned = joined(word[-1:], word[:-1])
        if turned is None or len(turned) < len(word):
            return build.number(0) if turned is None else trace_term(turned)
    if len(word) == 1 and isinstance(word[0], Complement):
        rows, columns = word[0].basis.vectors.shape
        return build.number(rows - columns)
    parts = _parts(word)
    start = next((at for at, part in enumerate(parts) if isinstance(part, _Diagonal | Unknown)), None)
    if start is None:
        return _constant_trace(parts)
    match merged := _merged([*parts[start:], *parts[:start]]):
        case [_Diagonal(f), np.ndarray() as rest]:
            return _weighted(rest.diagonal()[:, None], f)
        case [_Diagonal(f), np.ndarray() as middle, _Diagonal(g), np.ndarray() as rest]:
            return _bilinear(f, middle * rest.T, g)
    return build.trace(build.multiply(*map(_term, merged)))


def _constant_trace(parts: Sequence[_Part]) -> Term:
    run = [part for part in parts if not isinstance(part, _Diagonal | Unknown)]
    turn = min(range(len(run)), key=lambda at: _rows(run[at]))
    *rest, last = [*run[turn:], *run[:turn]]
    halves = [_multiplied(half) for half in (rest, [last]) if half]
    return float_term(Floats().trace(halves).item())


def _weighted(weights: np.ndarray, column: Term) -> Term:
    return product_of(_term(weights.T), column) if weights.any() else build.number(0)


def _bilinear(left: Term, table: np.ndarray, right: Term) -> Term:
    row = left if left.is_scalar else build.transpose(left)
    return product_of(row, _term(table), right) if table.any() else build.number(0)


def _term(part: np.ndarray | _Diagonal | Unknown) -> Term:
    if isinstance(part, Unknown):
        return part.term
    if isinstance(part, _Diagonal):
        return part.column if part.column.is_scalar else build.node(Op.DIAGONAL_MATRIX, part.column)
    return array_term(finite(part))
