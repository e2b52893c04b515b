"""Products of several factors: in a cheap order, and solving where a factor is an inverse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq_mat

from symrisk.language import Op, Term, build
from symrisk.refuter import matrices, scalars
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import Polynomial, polynomial_entries
from symrisk.refuter.valuation import Valuation, bare

_SMALL = 8  # below this size, planning costs more than it saves


class _Factor(NamedTuple):
    value: Array
    inverted: bool = False

    def plain(self) -> Array:
        return matrices.inverse(self.value) if self.inverted else self.value


def is_large(scope: Valuation, term: Term) -> bool:
    return not term.is_column and min(scope.dimensions(term)) > _SMALL


def _factors(scope: Valuation, term: Term) -> list[_Factor]:
    """Large products and inverses are opened, so that P·v never forms P."""
    inner = bare(term)
    if inner.op in _OPENED and is_large(scope, inner):
        return _OPENED[inner.op](scope, inner) or [_Factor(scope(term))]
    return [_Factor(scope(term))]


def _open_product(scope: Valuation, term: Term) -> list[_Factor]:
    weight, chain = _chain(scope, term.args)
    return [_Factor(weight), *chain]


def _open_power(scope: Valuation, term: Term) -> list[_Factor]:
    base, exponent = map(scope, term.args)
    if type(base) is fmpq_mat and scalars.is_integer(exponent) and exponent < 0:
        return [_Factor(matrices.whole_power(base, int(-exponent)), inverted=True)]
    return []


def _open_pseudoinverse(scope: Valuation, term: Term) -> list[_Factor]:
    matrix = scope(term.args[0])
    if type(matrix) is not fmpq_mat:
        return []
    flipped, wide = matrix.transpose(), matrix.nrows() < matrix.ncols()
    gram = matrices.multiply(matrix, flipped) if wide else matrices.multiply(flipped, matrix)
    if matrices.rank(gram) < gram.nrows():
        return []
    return [_Factor(flipped), _Factor(gram, inverted=True)][:: 1 if wide else -1]


_OPENED: dict[Op, Callable[[Valuation, Term], list[_Factor]]] = {
    Op.MULTIPLY: _open_product,
    Op.NEGATE: lambda scope, term: [_Factor(-UNIT), *_factors(scope, term.args[0])],
    Op.POWER: _open_power,
    Op.PSEUDOINVERSE: _open_pseudoinverse,
}


def _chain(scope: Valuation, terms: Sequence[Term]) -> tuple[Scalar, list[_Factor]]:
    """The product of the scalar parts, and the matrices that remain."""
    weight = UNIT
    chain: list[_Factor] = []
    for factor in (factor for term in terms for factor in _factors(scope, term)):
        if matrices.is_scalar(factor.value):
            weight = weight * factor.value
            continue
        chain.append(factor)
        if matrices.dimensions(chain[0].value)[0] == matrices.dimensions(factor.value)[1] == 1:
            weight, chain = weight * _collapsed(chain, 1)[0], []
    return weight, chain


def _cost(left: _Factor, right: _Factor) -> int:
    rows, shared = matrices.dimensions(left.value)
    columns = matrices.dimensions(right.value)[1]
    rational = type(left.value) is type(right.value) is fmpq_mat
    if rows == columns == 1:
        return 0 if rational else shared
    return rows * shared * columns * (1 if rational and not left.inverted and not right.inverted else 20)


def _collapsed(chain: list[_Factor], keep: int) -> list[Array]:
    """Multiply the cheapest neighbours until `keep` factors are left."""
    while len(chain) > keep:
        places = range(len(chain) - 1)
        place = min(places, key=lambda k: _cost(chain[k], chain[k + 1])) if len(chain) > 2 else 0
        chain = [*chain[:place], _Factor(_joined(*chain[place : place + 2])), *chain[place + 2 :]]
    return [factor.plain() for factor in chain]


def _joined(left: _Factor, right: _Factor) -> Array:
    if left.inverted and type(right.value) is fmpq_mat:
        return matrices.solve(left.value, right.plain())
    if right.inverted and type(left.value) is fmpq_mat:
        return matrices.transpose(matrices.solve(right.value.transpose(), left.value.transpose()))
    first, second = left.plain(), right.plain()
    if type(first) is fmpq_mat and matrices.dimensions(second)[1] == 1 and polynomial_entries(second):
        return _times_polynomials(first, second)
    return matrices.multiply(first, second)


def _times_polynomials(matrix: fmpq_mat, vector: Array) -> Array:
    """One product with the table of coefficients."""
    top: Polynomial = max(polynomial_entries(vector), key=lambda cell: (cell.level, cell.degree))
    cells = [top.ring.terms(cell) for cell in matrices.entries(vector)]
    monomials = list(dict.fromkeys(monomial for cell in cells for monomial in cell))
    weights = matrices.from_table([[cell.get(monomial, NIL) for monomial in monomials] for cell in cells])
    rows = matrices.table(matrices.multiply(matrix, weights))
    return matrices.column(
        [top.ring.polynomial(dict(zip(monomials, r, strict=True)), top.degree) for r in rows]
    )


def multiply(scope: Valuation, term: Term) -> Array:
    sums = [k for k, factor in enumerate(term.args) if bare(factor).op is Op.ADD and is_large(scope, factor)]
    if term.is_column and 0 < len(sums) <= 2:
        # (I - P)·v is v - P·v, which needs no large matrix.
        before, whole, after = term.args[: sums[0]], bare(term.args[sums[0]]), term.args[sums[0] + 1 :]
        return reduce(matrices.add, [scope(build.multiply(*before, part, *after)) for part in whole.args])
    weight, chain = _chain(scope, term.args)
    if not chain:
        return weight
    result = _collapsed(chain, 1)[0]
    return result if weight is UNIT else matrices.scale(weight, result)


def trace(scope: Valuation, term: Term) -> Scalar:
    """tr(AB) is found without forming AB, after turning the product so that an inverse comes first."""
    body = bare(term.args[0])
    if body.op is not Op.MULTIPLY:
        return matrices.trace(scope(body))
    weight, chain = _chain(scope, body.args)
    first = next((place for place, factor in enumerate(chain) if factor.inverted), None)
    if first is not None:
        return weight * matrices.trace(_collapsed([*chain[first:], *chain[:first]], 1)[0])
    parts = _collapsed(chain, 2) or [UNIT]
    if len(parts) == 1:
        return weight * matrices.trace(parts[0])
    return weight * matrices.inner(parts[0], matrices.transpose(parts[1]))
