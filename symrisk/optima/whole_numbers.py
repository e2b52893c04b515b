"""The best whole number for a concrete rational function, which may be made of pieces.

Between neighbouring zeros of its slopes, denominators and conditions, such a function is monotone. So only
the whole numbers beside those zeros, and the limits at the two ends, can be best.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from symrisk.budget import spend
from symrisk.errors import IllFormed, Undecided
from symrisk.kernel.isolation import rational_function
from symrisk.kernel.limits import INFINITIES, MINUS_INFINITY
from symrisk.kernel.univariate import isolated_roots, slope_of
from symrisk.language import Term, build
from symrisk.language.conditions import conditions
from symrisk.optima.curve import UNDEFINED, Piece
from symrisk.optima.floats import COMPARISONS, is_comparison
from symrisk.optima.stopping_time import as_number
from symrisk.prover.closed_forms import Case


def best_count(pieces: Sequence[Piece], variable: Term, constraints: Sequence[Term]) -> Case:
    """The least value. The constraints must state the whole domain."""
    function = _Function(pieces, variable, constraints)
    places = sorted({0, *(place for poly in function.turning() for place in _beside_roots(poly))})
    places = [places[0] - 1, *places, places[-1] + 1]
    found = {place: piece for place in places if (piece := function.piece_at(place))}
    values = {
        place: function.value(piece, place) for place, piece in found.items() if piece.value not in INFINITIES
    }
    limits = [
        function.limit(found[end], way) for end, way in ((places[0], -1), (places[-1], 1)) if end in values
    ]
    if not found:
        raise IllFormed("no whole number satisfies the constraints and has a value")
    if not values or any(piece.value is MINUS_INFINITY for piece in found.values()):
        raise Undecided("the objective is infinite at its best points")
    if any(limit is MINUS_INFINITY for limit in limits):
        return Case((), MINUS_INFINITY, (), True)
    least = min([*values.values(), *(limit for limit in limits if limit is not build.INFINITY)])
    best = [place for place, value in values.items() if value == least]
    has_gaps = any(high - low > 1 for low, high in pairwise(best)) or {places[0], places[-1]} & {*best}
    is_flat = has_gaps and any(not function.slope(found[place]) for place in best)
    return Case((), as_number(least), tuple((build.number(place),) for place in best), not is_flat)


class _Function:
    def __init__(self, pieces: Sequence[Piece], variable: Term, constraints: Sequence[Term]) -> None:
        self.pieces, self.constraints = pieces, constraints
        self.quotient = cache(lambda term: rational_function(term, variable))
        stated = [*constraints, *(relation for piece in pieces for relation in piece.where)]
        self.relations = [*stated, *conditions(*stated, *(piece.value for piece in pieces))]
        if not all(map(is_comparison, self.relations)):
            raise Undecided("a constraint is not a comparison of scalars")

    def slope(self, piece: Piece) -> Any:
        return slope_of(*self.quotient(piece.value))

    def turning(self) -> Iterator[Any]:
        for relation in self.relations:
            yield from self.quotient(build.subtract(*relation.args))
        for piece in (piece for piece in self.pieces if piece.value not in (*INFINITIES, UNDEFINED)):
            yield from (self.slope(piece), self.quotient(piece.value)[1])

    def _hold(self, relations: Sequence[Term], place: int) -> bool:
        for relation in (*conditions(*relations), *relations):
            top, bottom = self.quotient(build.subtract(*relation.args))
            if not COMPARISONS[relation.data](top(place) * bottom(place), 0):
                return False
        return True

    def piece_at(self, place: int) -> Piece | None:
        spend(50 * len(self.relations))
        piece = next((piece for piece in self.pieces if self._hold(piece.where, place)), None)
        return piece if piece and self._hold([*self.constraints, *conditions(piece.value)], place) else None

    def value(self, piece: Piece, place: int) -> Any:
        top, bottom = self.quotient(piece.value)
        return top(place) / bottom(place)

    def limit(self, piece: Piece, way: int) -> Any:
        top, bottom = self.quotient(piece.value)
        excess, ratio = top.degree() - bottom.degree(), top[max(top.degree(), 0)] / bottom[bottom.degree()]
        if excess <= 0:
            return ratio * int(excess == 0)
        return build.INFINITY if ratio * way**excess > 0 else MINUS_INFINITY


def _beside_roots(poly: Any) -> Iterator[int]:
    """The whole numbers on each side of every real root, and a few more."""
    pending = [] if poly.degree() < 1 else list(isolated_roots(poly, None, None))
    for low, high in pending:
        if high - low <= 1:
            yield from range(int(low.floor()) - 1, int(high.ceil()) + 2)
            continue
        middle = (low + high) / 2
        pending += [*isolated_roots(poly, low, middle), *isolated_roots(poly, middle, high)]
        pending += [] if poly(middle) else [(middle, middle)]
