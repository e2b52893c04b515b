"""Curves in floating point, at many points at once. No verdict rests on these numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from symrisk.errors import IllFormed, InputError
from symrisk.evaluation.array_names import is_array, is_known
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.evaluation.floats import in_floats, scalars
from symrisk.evaluation.spectral import reduced
from symrisk.kernel import Rejected
from symrisk.kernel.isolation import rational_function
from symrisk.kernel.limits import INFINITIES
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.univariate import fraction
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, subterms, transform
from symrisk.optima.curve import UNDEFINED, Curve
from symrisk.printing import text
from symrisk.printing.structure import factors

Point = Mapping[Term, ArrayLike]  # for each scalar, a number or an array with one for each point
COMPARISONS = {
    "=": operator.eq,
    "!=": lambda left, right: (left < right) | (left > right),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LEAST = {Domain.NATURAL: 0, Domain.SIZE: 1}
_MOST_ENTRIES_AT_ONCE = 200_000
_LONG = 2**53


def is_comparison(statement: Term) -> bool:
    return statement.op is Op.RELATION and statement.args[0].is_scalar and statement.data in COMPARISONS


def is_whole(symbol: Term) -> bool:
    return symbol.domain not in (Domain.REAL, Domain.RANDOM)


class Numerics:
    """The work on explicit matrices is done once for each term."""

    def __init__(self) -> None:
        self.prepared = cache(_prepared)

    def value(self, term: Term, point: Point) -> Any:
        """Of a scalar, with the shape of the arrays in the point. It is NaN where it is not defined."""
        arrays = np.broadcast_arrays(0.0, *point.values())
        flat = {symbol: array.ravel() for symbol, array in zip(point, arrays[1:], strict=True)}
        found = _at_points(self.prepared(term), flat, arrays[0].size).reshape(arrays[0].shape)
        return (found if term in INFINITIES else np.where(np.isfinite(found), found, np.nan))[()]

    def holds(self, statements: Sequence[Term], point: Point) -> Any:
        """Only comparisons of scalars are looked at, and only those whose symbols all have values."""
        found = np.ones(np.broadcast_shapes(*map(np.shape, point.values())), bool)
        for statement in statements:
            if is_comparison(statement) and all(s in point or is_array(s) for s in statement.free):
                found &= COMPARISONS[statement.data](*(self.value(side, point) for side in statement.args))
        return found[()]

    def heights(self, curve: Curve, constraints: Sequence[Term], variable: Term, places: ArrayLike) -> Any:
        """For a curve in one variable. They are NaN outside the constraints."""
        places = np.asarray(places, float)
        heights, is_open = np.full(places.shape, np.nan), self.holds(constraints, {variable: places})
        for piece in curve.pieces:
            is_here = is_open & self.holds(piece.where, {variable: places})
            heights[is_here] = self.value(piece.value, {variable: places[is_here]})
            is_open = is_open & ~is_here
        return heights


def _prepared(term: Term) -> Term:
    term = transform(term, _in_range)
    if all(part.is_scalar for part in subterms(term)):
        return term
    try:
        return reduced(term)
    except NotExplicit:  # a size is a symbol
        return term
    except IllFormed:
        return UNDEFINED


def _at_points(term: Term, points: Mapping[Term, np.ndarray], count: int) -> np.ndarray:
    """In batches that fit in the processor's cache, or one at a time if a count differs between them."""
    shapes = (part.shape for part in subterms(term) if not is_known(part) or part.op is Op.ENTRYWISE)
    sizes = (math.prod(size.data if size.op is Op.NUMBER else 1 for size in shape) for shape in shapes)
    stride = max(1, _MOST_ENTRIES_AT_ONCE // int(max(sizes, default=1)))
    found = np.empty(count)
    for start in range(0, count, stride):
        batch = slice(start, start + stride)
        try:
            found[batch] = in_floats(term, {s: scalars(array[batch]) for s, array in points.items()}).ravel()
        except NotExplicit:
            found[batch] = [_at_one(term, points, at) for at in range(count)[batch]]
    return found


def _at_one(term: Term, points: Mapping[Term, np.ndarray], at: int) -> float:
    try:
        return in_floats(term, {symbol: scalars(array[at]) for symbol, array in points.items()}).item()
    except NotExplicit:
        raise InputError(f"{text(term)} is no closed formula that can be evaluated in floats") from None


def _in_range(term: Term) -> Term:
    """A quotient of polynomials in v with long coefficients, over v/(|v| + c) and c/(|v| + c).

    Those two lie between −1 and 1, so no power of them overflows.
    """
    if term.op is not Op.DIVIDE or not term.is_scalar or len(term.args[1].free) != 1:
        return term
    if not any(part.op is Op.NUMBER and abs(part.data) > _LONG for part in subterms(term)):
        return term
    (variable,) = term.args[1].free
    others = [factor for factor in factors(term.args[0]) if factor.free - {variable}]
    own = [factor for factor in factors(term.args[0]) if factor not in others]
    try:
        polys = rational_function(build.divide(build.multiply(ONE, *own), term.args[1]), variable)
    except Rejected:
        return term
    top, bottom = ({k: fraction(c) for k, c in enumerate(poly.coeffs()) if c} for poly in polys)
    ratio, degree = abs(bottom[min(bottom)] / bottom[max(bottom)]), max([*top, *bottom])
    bits = ratio.numerator.bit_length() - ratio.denominator.bit_length()
    middle = Fraction(2) ** (bits // max(1, max(bottom) - min(bottom)))  # about the size of the roots
    scale = max(abs(c) * middle**k for k, c in bottom.items())
    below = build.add(build.function("abs", variable), build.number(middle))
    x, y = build.divide(variable, below), build.divide(build.number(middle), below)

    def homogeneous(poly: Mapping[int, Fraction]) -> Term:
        parts = (
            build.multiply(build.number(c * middle**k / scale), build.power(x, k), build.power(y, degree - k))
            for k, c in poly.items()
        )
        return build.add(ZERO, *parts)

    return build.multiply(*others, build.divide(homogeneous(top), homogeneous(bottom)))


class Bounds(NamedTuple):
    low: float
    high: float
    is_positive: bool


def bounds(symbol: Term, statements: Sequence[Term], point: dict[Term, Any] | None = None) -> Bounds:
    """What the comparisons of the bare symbol with numbers say."""
    low, high, is_positive, numerics = LEAST.get(symbol.domain, -math.inf), math.inf, False, Numerics()
    for larger, sign, smaller in map(upward, filter(is_comparison, statements)):
        other = smaller if larger is symbol else larger
        if (
            sign in (">", ">=")
            and symbol in (larger, smaller)
            and all(s in (point or ()) for s in other.free)
        ):
            edge = float(numerics.value(other, point or {}))
            if is_whole(symbol) and sign == ">":
                edge = math.floor(edge) + 1 if larger is symbol else math.ceil(edge) - 1
            low, high = (max(low, edge), high) if larger is symbol else (low, min(high, edge))
            is_positive |= larger is symbol and sign == ">" and edge == 0
    return Bounds(low, high, is_positive)
