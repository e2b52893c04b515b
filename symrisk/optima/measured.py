"""Optima and comparisons for measured data."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from symrisk.errors import Undecided
from symrisk.evaluation.array_names import array_of, arrays_in
from symrisk.evaluation.arrays import float_term
from symrisk.kernel.limits import MINUS_INFINITY
from symrisk.language import Op, Term, build, substitute, subterms
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.numeric_input import nearby_fractions
from symrisk.optima.floats import Numerics, bounds, is_comparison, is_whole
from symrisk.optima.grid_search import TIE, Function, lowest, sampled, sign_change
from symrisk.optima.study import Study
from symrisk.printing import text
from symrisk.prover.closed_forms import Case

_MOST_EXACT_ENTRIES = 2500
_MOST_INTERVALS = 8
Interval = tuple[Term, ...]  # comparisons of the variable with numbers


def prepared(study: Study) -> tuple[Study, bool]:
    """The study in a form that can be solved, and whether that is by a search over a grid.

    Otherwise it is for the prover: with float coefficients, or with exact matrices near the measured ones.
    """
    numerics = Numerics()
    small = study.in_closed_form().changed(lambda term: _reduced(term, numerics))
    if not arrays_in(*small.terms):
        return small, False
    is_one_scalar = len(small.variables) == 1 and small.variables[0].is_scalar and not small.parameters
    if is_one_scalar and all(map(is_comparison, small.constraints)):
        return small, True
    arrays = arrays_in(*study.terms)
    is_in_a_filter = any(
        part.op is Op.ENTRYWISE and not part.free.isdisjoint(study.variables)
        for part in subterms(*small.terms)
    )
    if is_in_a_filter or sum(array_of(array).entries.size for array in arrays) > _MOST_EXACT_ENTRIES:
        others = [*small.variables[1:], *small.parameters]
        advice = f"; fix {', '.join(map(text, others))} with values=" if others else ""
        raise Undecided(f"with this much measured data, only one scalar can vary{advice}")
    exact = {array: _nearby_matrix(array) for array in arrays}
    return study.changed(lambda term: substitute(term, exact)), False


def _reduced(term: Term, numerics: Numerics) -> Term:
    if is_comparison(term):
        return build.relation(numerics.prepared(term.args[0]), term.data, numerics.prepared(term.args[1]))
    return term if term.op in STATEMENTS or not arrays_in(term) else numerics.prepared(term)


def _nearby_matrix(array: Term) -> Term:
    held = array_of(array)
    cells = map(build.number, nearby_fractions(held.entries, held.epsilon))
    return build.node(Op.MATRIX, *cells, data=held.entries.shape[1])


def _curve(study: Study, at: int) -> Function:
    return partial(Numerics().heights, study.curves[at], study.constraints, study.variables[0])


def numerical_optimum(study: Study, kind: str) -> Case:
    (variable,), heights, sign = study.variables, _curve(study, -1), 1 if kind == "min" else -1
    value, place = lowest(
        lambda at: sign * heights(at), bounds(variable, study.constraints), is_whole(variable)
    )
    if math.isinf(value):
        return Case((), MINUS_INFINITY if kind == "min" else build.INFINITY, (), True)
    points = () if place is None else ((float_term(place),),)
    return Case((), float_term(sign * value), points, place is None)


def where_lower(study: Study) -> list[Interval]:
    """Where the first curve is below the second. Where rounding hides the difference, its last sign holds."""
    (variable,), first, second = study.variables, _curve(study, 0), _curve(study, 1)

    def gap(places: np.ndarray, tie: float = TIE) -> np.ndarray:
        one, other = first(places), second(places)
        return np.where(np.abs(other - one) <= tie * np.maximum(np.abs(one), np.abs(other)), 0, other - one)

    limits = bounds(variable, study.constraints)
    places, gaps = sampled(gap, limits, is_whole(variable))
    # A tie at a bound that is allowed, as at step 0, is a real one.
    is_clear = (np.abs(gaps) > 0) | ((gaps == 0) & np.isin(places, limits[:2]))
    places, is_lower = places[is_clear], gaps[is_clear] > 0
    changes = np.flatnonzero(np.diff(is_lower))
    if len(changes) >= 2 * _MOST_INTERVALS:
        raise Undecided("the two change places too often to list where")
    crossing: Callable[..., np.ndarray] = partial(gap, tie=0)
    edges = [
        None,
        *(_edge(crossing, places[at : at + 2], limits[:2], is_whole(variable)) for at in changes),
        None,
    ]
    runs = zip(is_lower[[0, *changes + 1]] if len(places) else (), pairwise(edges), strict=False)
    return [_interval(variable, *ends) for lower, ends in runs if lower]


def _edge(gap: Function, places: np.ndarray, limits: tuple[float, ...], whole: bool) -> tuple[float, float]:
    for limit in limits:
        if not whole and limit in places and abs(gap(np.array([limit]))[0]) == 0:
            return limit, limit
    return sign_change(gap, places[0], places[1], whole)


def _interval(variable: Term, start: tuple[float, float] | None, end: tuple[float, float] | None) -> Interval:
    """Each edge is the two numbers beside it, and the outer one is left out."""
    above = [build.relation(variable, ">", float_term(start[0]))] if start else []
    return (*above, *([build.relation(variable, "<", float_term(end[1]))] if end else []))


def is_clearly_lower(first: Term, second: Term) -> bool:
    """For two numbers."""
    one, other = (Numerics().value(term, {}) for term in (first, second))
    return bool(other - one > TIE * max(abs(one), abs(other)))
