"""The optimum of a rational function with rational coefficients, as an isolated root of a polynomial."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Any

from symrisk.kernel.facts import require
from symrisk.kernel.goals import FALSE, Goal, splitting
from symrisk.kernel.limits import sides, unused
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.optima import feasibility, is_least
from symrisk.kernel.univariate import End, exact, isolated_roots, quotient, slope_of
from symrisk.language import ZERO, Domain, Op, Term, build, substitute


@lru_cache(maxsize=16)
def rational_function(term: Term, variable: Term) -> tuple[Any, Any]:
    """A numerator and a denominator with no common factor."""
    read = Goal((), FALSE).context(True).read
    return quotient(read(term), read.setting.atom(variable))


def hull(optimum: Term) -> tuple[End, End]:
    """An interval that holds the domain: what the constraints with a numerical bound leave."""
    variable, read = optimum.args[0], Goal((), FALSE).context().read
    order = [upward(c) for c in optimum.args[2:] if c.op is Op.RELATION and c.free == {variable}]
    pairs = [(above, below) for above, sign, below in order if sign in (">", ">=")]
    lows = [read(below).number for above, below in pairs if above is variable]
    highs = [read(above).number for above, below in pairs if below is variable]
    low = max((exact(number) for number in lows if number is not None), default=None)
    return low, min((exact(number) for number in highs if number is not None), default=None)


@splitting("Descartes' rule of signs, and that an inner optimum is stationary")
def best_root(goal: Goal, polynomial: Term, low: Fraction, middle: Fraction, high: Fraction) -> list[Goal]:
    """Outside [low, high] the objective is worse than at `middle`; inside, it is stationary only once."""
    optimum, value = sides(goal, Op.OPTIMUM)
    variable, (start, end), (a, m, b) = optimum.args[0], hull(optimum), map(exact, (low, middle, high))
    require(optimum.data.startswith("arg") and variable.domain is Domain.REAL, "this asks for no real point")
    require(variable.is_scalar and low < middle < high, "this is not an interval")
    top, bottom = rational_function(optimum.args[1], variable)
    require((start is None or start < a) and (end is None or b < end), "the interval leaves the domain")
    require(not any(isolated_roots(bottom, start, end)), "the objective has a pole")
    excess = (top - bottom * (top(m) / bottom(m))) * (1 if is_least(optimum) == (bottom(m) > 0) else -1)
    require(excess(a) > 0 and excess(b) > 0, "an end of the interval is no worse than its middle")
    outside = [*isolated_roots(excess, start, a), *isolated_roots(excess, b, end)]
    require(not outside, "a point outside the interval may be as good")
    slope, (factor, unit) = slope_of(top, bottom), rational_function(polynomial, variable)
    require(slope(m) and len(list(isolated_roots(slope, a, b))) == 1, "there are several stationary points")
    require(
        unit.degree() == 0 and factor(a) * factor(b) < 0 and not slope % factor, "this is not its polynomial"
    )

    def within(point: Term) -> list[Term]:
        return [build.relation(point, ">", build.number(low)), build.relation(point, "<", build.number(high))]

    inner = unused(variable, goal)
    feasible = feasibility(Goal((), FALSE).assuming(*within(inner)), optimum, inner)[0]
    root = build.equation(substitute(polynomial, {variable: value}), ZERO)
    needed, known = goal.obligations(root)
    return [*feasible, *needed, *map(known.asking, (root, *within(value)))]
