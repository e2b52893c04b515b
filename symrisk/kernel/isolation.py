"""The optimum of a rational function with rational coefficients, as an isolated root of a polynomial."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq_poly

from symrisk.caches import per_call
from symrisk.kernel.context import Context, require
from symrisk.kernel.limits import sides, unused
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.optima import asks_for_point, feasibility, is_least
from symrisk.kernel.sequent import FALSE, Goal
from symrisk.kernel.univariate import End, exact, isolated_roots, quotient, slope_of
from symrisk.language import ZERO, Domain, Op, Term, build, substitute


def rational_function(term: Term, variable: Term) -> tuple[fmpq_poly, fmpq_poly]:
    """A numerator and a denominator with no common factor."""
    top, bottom = _rational_function(term, variable)
    return fmpq_poly(top), fmpq_poly(bottom)  # copies, since flint's polynomials can be changed


@per_call
def _rational_function(term: Term, variable: Term) -> tuple[fmpq_poly, fmpq_poly]:
    read = Context((), entrywise=True).read
    return quotient(read(term), read.setting.atom(variable))


def hull(optimum: Term) -> tuple[End, End]:
    """An interval that holds the domain: what the constraints with a numerical bound leave."""
    variable, _, *constraints = optimum.args
    read = Context((), entrywise=False).read
    relations = [upward(c) for c in constraints if c.op is Op.RELATION and c.free == {variable}]
    pairs = [(above, below) for above, sign, below in relations if sign in (">", ">=")]
    lows = [read(below).number for above, below in pairs if above is variable]
    highs = [read(above).number for above, below in pairs if below is variable]
    return (
        max((exact(number) for number in lows if number is not None), default=None),
        min((exact(number) for number in highs if number is not None), default=None),
    )


def best_root(goal: Goal, polynomial: Term, low: Fraction, middle: Fraction, high: Fraction) -> list[Goal]:
    """Outside [low, high] the objective is worse than at `middle`; inside, it is stationary only once."""
    optimum, value = sides(goal, Op.OPTIMUM)
    variable, objective, *_ = optimum.args
    start, end = hull(optimum)
    a, m, b = exact(low), exact(middle), exact(high)
    require(asks_for_point(optimum) and variable.domain is Domain.REAL, "this asks for no real point")
    require(variable.is_scalar and low < middle < high, "this is not an interval")
    top, bottom = rational_function(objective, variable)
    require((start is None or start < a) and (end is None or b < end), "the interval leaves the domain")
    require(not any(isolated_roots(bottom, start, end)), "the objective has a pole")
    # `excess` is positive exactly where the objective is worse than at the middle.
    excess = top * bottom(m) - bottom * top(m)
    if not is_least(optimum):
        excess = -excess
    require(excess(a) > 0 and excess(b) > 0, "an end of the interval is no worse than its middle")
    outside = [*isolated_roots(excess, start, a), *isolated_roots(excess, b, end)]
    require(not outside, "a point outside the interval may be as good")
    slope = slope_of(top, bottom)
    factor, denominator = rational_function(polynomial, variable)
    require(slope(m) and len(list(isolated_roots(slope, a, b))) == 1, "there are several stationary points")
    require(
        denominator.degree() == 0 and factor(a) * factor(b) < 0 and not slope % factor,
        "this is not its polynomial",
    )

    def within(point: Term) -> list[Term]:
        return [build.relation(point, ">", build.number(low)), build.relation(point, "<", build.number(high))]

    inner = unused(variable, goal)
    feasible, _ = feasibility(Goal((), FALSE).assuming(*within(inner)), optimum, inner)
    root = build.equation(substitute(polynomial, {variable: value}), ZERO)
    needed, known = goal.obligations(root)
    return [*feasible, *needed, *map(known.asking, (root, *within(value)))]
