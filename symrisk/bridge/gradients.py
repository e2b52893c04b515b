"""Derivatives of terms, by the chain rule taken from the outside in.

`_pull(term, weight)` is the gradient of ⟨weight, term⟩ with the weight held fixed.
"""

from __future__ import annotations

from collections.abc import Callable

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import ONE, Domain, Op, Term, subterms
from symrisk.language import build as b
from symrisk.language.traverse import fresh, substitute
from symrisk.printing import structure, text

Weighted = list[tuple[Term, Term]]


def derivative(term: Term, variable: Term) -> Term:
    """A scalar by anything, anything by a scalar, or a column by a column (the transposed Jacobian)."""
    if term.is_scalar:
        return _pull(term, ONE, variable)
    if variable.is_scalar:
        weight = _unused("W", term, variable)
        weight = b.symbol(weight.name, *term.shape)
        return derivative(_pull(term, weight, variable), weight)
    if not (term.is_column and variable.is_column):
        raise Undecided("the derivative of a matrix by a matrix has more than two axes")
    index, count = _unused("i", term, variable), term.shape.rows
    column = derivative(b.entry(term, index), variable)
    return b.summation(index, _times(column, _flip(_unit(count, index))), ONE, count)


def _unused(name: str, *terms: Term) -> Term:
    return fresh(b.symbol(name, domain=Domain.INTEGER), [t for t in subterms(*terms) if t.op is Op.SYMBOL])


def _pull(term: Term, weight: Term, variable: Term) -> Term:
    spend(10)
    if term is variable:
        return weight
    if variable not in term.free:
        return b.zeros(variable.shape)
    if term.op is Op.SUM and not any(variable in limit.free for limit in term.args[2:]):
        index, body, first, last = term.args
        renamed = _unused(index.name, weight, variable) if index in weight.free else index
        return b.summation(renamed, _pull(substitute(body, {index: renamed}), weight, variable), first, last)
    if term.op not in _RULES:
        raise Undecided(f"there is no rule for the derivative of {text(term)}")
    parts = [(part, passed) for part, passed in _RULES[term.op](term, weight) if variable in part.free]
    if not parts:
        raise Undecided(f"{text(variable)} is a size or an index in {text(term)}")
    return b.add(*(_pull(part, passed, variable) for part, passed in parts))


def _times(*factors: Term) -> Term:
    """A product, with its signs and scalars in front, and without 1 or an identity that does nothing."""
    if any(factor.op is Op.NEGATE for factor in factors):
        at = [factor.op for factor in factors].index(Op.NEGATE)
        product = _times(*factors[:at], *factors[at].args, *factors[at + 1 :])
        return product.args[0] if product.op is Op.NEGATE else b.negate(product)
    whole = b.multiply(*factors)
    flat = [factor for factor in structure.factors(whole) if factor is not ONE]
    flat.sort(key=lambda factor: (not factor.is_scalar, factor.op is not Op.NUMBER))
    kept = [factor for factor in flat if factor.op is not Op.IDENTITY]
    if not kept or b.multiply(*kept).shape != whole.shape:
        kept = flat
    return b.multiply(*kept) if kept else ONE


def _flip(term: Term) -> Term:
    if term.is_scalar or term.op is Op.IDENTITY:
        return term
    if term.op is Op.NEGATE:
        return b.negate(_flip(term.args[0]))
    if term.op is Op.MULTIPLY:
        left, right = _halves(term)
        return _times(left, _flip(right)) if left.is_scalar else _times(_flip(right), _flip(left))
    return term.args[0] if term.op is Op.TRANSPOSE else b.transpose(term)


def _halves(product: Term) -> tuple[Term, Term]:
    return b.multiply(*product.args[:-1]), product.args[-1]


def _inner(left: Term, right: Term) -> Term:
    product = _times(_flip(left), right)
    if product.is_scalar:
        return product
    return b.negate(b.trace(product.args[0])) if product.op is Op.NEGATE else b.trace(product)


def _unit(size: Term, index: Term) -> Term:
    return ONE if size is ONE else b.node(Op.COLUMN, b.identity(size), index)


def _product(term: Term, weight: Term) -> Weighted:
    left, right = _halves(term)
    if left.is_scalar or right.is_scalar:
        scale, scaled = (left, right) if left.is_scalar else (right, left)
        return [(scale, _inner(weight, scaled)), (scaled, _times(scale, weight))]
    return [(left, _times(weight, _flip(right))), (right, _times(_flip(left), weight))]


def _lowered(base: Term, exponent: Term) -> Term:
    if exponent.op is not Op.NUMBER:
        return b.power(base, b.subtract(exponent, ONE))
    return base if exponent is b.TWO else b.power(base, b.number(exponent.data - 1))


def _power(term: Term, weight: Term) -> Weighted:
    base, exponent = term.args
    if base.op is Op.NORM and exponent is b.TWO:
        return [(base.args[0], _times(b.TWO, weight, base.args[0]))]
    if base.is_scalar:
        by_exponent = _times(weight, term, b.function("log", base))
        return [(base, _times(exponent, weight, _lowered(base, exponent))), (exponent, by_exponent)]
    if exponent is b.MINUS_ONE:
        return [(base, b.negate(_times(_flip(term), weight, _flip(term))))]
    is_whole = exponent.op is Op.NUMBER and exponent.data.denominator == 1
    if is_whole and exponent.data < 0:
        return [(b.power(b.inverse(base), b.number(-exponent.data)), weight)]
    if exponent is b.TWO:
        return [(b.multiply(base, base), weight)]
    if not is_whole and not (exponent.op is Op.SYMBOL and exponent.domain in (Domain.NATURAL, Domain.SIZE)):
        raise Undecided(f"the exponent of {text(term)} is not known to be a natural number")
    k = _unused("k", term, weight)
    each = _times(
        b.power(_flip(base), b.subtract(k, ONE)), weight, b.power(_flip(base), b.subtract(exponent, k))
    )
    return [(base, b.summation(k, each, ONE, exponent))]


def _pseudoinverse(term: Term, weight: Term) -> Weighted:
    """Where the rank is locally constant; elsewhere there is no derivative."""
    (of,) = term.args
    off_range = b.subtract(b.identity(of.shape.rows), b.multiply(of, term))
    off_rows = b.subtract(b.identity(of.shape.columns), b.multiply(term, of))
    parts = (
        b.negate(_times(_flip(term), weight, _flip(term))),
        _times(off_range, _flip(weight), term, _flip(term)),
        _times(_flip(term), term, _flip(weight), off_rows),
    )
    return [(of, b.add(*parts))]


def _function(term: Term, weight: Term) -> Weighted:
    inside = term.args[0]
    slopes = {
        "exp": term,
        "log": b.inverse(inside),
        "sqrt": b.inverse(b.multiply(b.TWO, term)),
        "abs": b.divide(inside, term),
    }
    if term.data not in slopes:
        raise Undecided(f"{text(term)} has corners")
    return [(inside, _times(weight, slopes[term.data]))]


def _picked(of: Term, weight: Term, row: Term | None, column: Term | None) -> Weighted:
    left = ONE if row is None else _unit(of.shape.rows, row)
    right = ONE if column is None else _flip(_unit(of.shape.columns, column))
    return [(of, _times(left, weight, right))]


def _entries(term: Term, weight: Term) -> Weighted:
    if not all(entry.is_scalar for entry in term.args):
        raise Undecided("there is no rule for the derivative of a matrix of blocks")
    places = (divmod(position, term.data) for position in range(len(term.args)))
    return [
        (entry, b.entry(weight, b.number(i + 1), b.number(j + 1)))
        for entry, (i, j) in zip(term.args, places, strict=True)
        if entry.free
    ]


_RULES: dict[Op, Callable[[Term, Term], Weighted]] = {
    Op.ADD: lambda t, w: [(arg, w) for arg in t.args],
    Op.NEGATE: lambda t, w: [(t.args[0], _times(b.negate(ONE), w))],
    Op.MULTIPLY: _product,
    Op.DIVIDE: lambda t, w: [(b.multiply(b.inverse(t.args[1]), t.args[0]), w)],
    Op.POWER: _power,
    Op.TRANSPOSE: lambda t, w: [(t.args[0], _flip(w))],
    Op.PSEUDOINVERSE: _pseudoinverse,
    Op.TRACE: lambda t, w: [(t.args[0], _times(w, b.identity(t.args[0].shape.rows)))],
    Op.DETERMINANT: lambda t, w: [(t.args[0], _times(w, t, _flip(b.inverse(t.args[0]))))],
    Op.NORM: lambda t, w: [(t.args[0], b.divide(_times(w, t.args[0]), t))],
    Op.INNER: lambda t, w: [(t.args[0], _times(w, t.args[1])), (t.args[1], _times(w, t.args[0]))],
    Op.FUNCTION: _function,
    Op.MATRIX: _entries,
    Op.ENTRY: lambda t, w: _picked(t.args[0], w, t.args[1], t.args[2]),
    Op.ROW: lambda t, w: _picked(t.args[0], w, t.args[1], None),
    Op.COLUMN: lambda t, w: _picked(t.args[0], w, None, t.args[1]),
    Op.DIAGONAL: lambda t, w: [(t.args[0], b.node(Op.DIAGONAL_MATRIX, w))],
    Op.DIAGONAL_MATRIX: lambda t, w: [(t.args[0], b.node(Op.DIAGONAL, w))],
}
