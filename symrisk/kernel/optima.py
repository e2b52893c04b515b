"""Rules that conclude the value of a global optimum. Each shows that it exists; none assumes it.

An optimum ranges over the points where its constraints hold and its objective is defined.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial, reduce

from symrisk.kernel.context import require
from symrisk.kernel.limits import (
    INFINITIES,
    MINUS_INFINITY,
    defined_at,
    is_fixed,
    is_in_law,
    sides,
    tending,
    unused,
    without_kinks,
)
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.sequent import Goal
from symrisk.language import ZERO, Domain, Op, Term, build, substitute
from symrisk.language.conditions import conditions, is_integer


def is_least(optimum: Term) -> bool:
    return optimum.data in ("min", "argmin", "inf")


def asks_for_point(optimum: Term) -> bool:
    return optimum.data in ("argmin", "argmax")


def value_at(optimum: Term, point: Term) -> Term:
    variable, objective, *_ = optimum.args
    return substitute(objective, {variable: point})


def constraints_at(optimum: Term, point: Term) -> list[Term]:
    variable, _, *constraints = optimum.args
    return [substitute(constraint, {variable: point}) for constraint in constraints]


def worse(optimum: Term, value: Term, best: Term, is_strict: bool) -> Term:
    if is_least(optimum):
        return build.relation(value, ">" if is_strict else ">=", best)
    return build.relation(value, "<" if is_strict else "<=", best)


def feasibility(goal: Goal, optimum: Term, point: Term) -> tuple[list[Goal], Goal]:
    """The goals that show a point to be in the domain, and the goal with the objective defined there."""
    variable, objective, *_ = optimum.args
    require(point.shape == variable.shape and is_fixed(point), "this is not a point of the domain")
    require(variable.domain is not Domain.RANDOM, "the variable is random")
    require(not is_in_law(goal, variable, optimum), "a law depends on the variable of the optimum")
    constraints = constraints_at(optimum, point)
    if variable.domain is not Domain.REAL:
        require(is_integer(point), "the point is not an integer")
    if variable.domain is Domain.NATURAL:
        constraints.append(build.relation(point, ">=", ZERO))
    if variable.domain is Domain.SIZE:
        constraints.append(build.relation(point, ">=", build.ONE))
    goals, known = goal.obligations(point, *constraints)
    goals += map(known.asking, constraints)
    needed, known = defined_at(known, {variable: point}, objective)
    return [*goals, *needed], known


def anywhere(goal: Goal, optimum: Term, point: Term) -> Goal:
    """The goal, knowing that a point with a new symbol in it is in the domain."""
    return goal.assuming(*constraints_at(optimum, point), *conditions(value_at(optimum, point)))


def best_point(goal: Goal, point: Term) -> list[Goal]:
    """The point is feasible and no rival does better; for an arg min, each other rival does worse.

    A rival to a vector or matrix is written as the point plus a step.
    """
    return _against_rival(goal, point, is_step=not point.is_scalar)


def best_as_it_stands(goal: Goal, point: Term) -> list[Goal]:
    """As `best_point`, with a new symbol as the rival. That suits an objective that is no polynomial."""
    return _against_rival(goal, point, is_step=False)


def _against_rival(goal: Goal, point: Term, is_step: bool) -> list[Goal]:
    optimum, value = sides(goal, Op.OPTIMUM)
    is_unique = asks_for_point(optimum)
    goals, known = feasibility(goal, optimum, point)
    best, new = value_at(optimum, point), unused(optimum.args[0], goal, point)
    goals.append(known.asking(build.equation(point if is_unique else best, value)))
    require(new.is_scalar or new.domain is Domain.REAL, "the variable is not real")
    rival = build.add(point, new) if is_step else new
    against = anywhere(known, optimum, rival)
    if is_unique:
        against = against.assuming(build.relation(new, "!=", build.zeros(new.shape) if is_step else point))
    return [*goals, against.asking(worse(optimum, value_at(optimum, rival), best, is_unique))]


def best_of(optimum: Term, values: Iterable[Term]) -> Term:
    return reduce(partial(build.function, "min" if is_least(optimum) else "max"), values)


def best_among(goal: Goal, *points: Term) -> list[Goal]:
    """The points are feasible, and no rival does better than the best of them, whichever that is."""
    optimum, value = sides(goal, Op.OPTIMUM)
    require(points and not asks_for_point(optimum), "this does not ask for a value")
    goals, known = [], goal
    for point in points:
        needed, known = feasibility(known, optimum, point)
        goals += needed
    best = best_of(optimum, (value_at(optimum, point) for point in points))
    return [*goals, known.asking(build.equation(best, value)), bounded(known, optimum, best)]


def bounded(
    goal: Goal, optimum: Term, bound: Term, is_strict: bool = False, but: Sequence[Term] = ()
) -> Goal:
    """The goal that no point of the domain, but for some, does better than a bound."""
    rival = unused(optimum.args[0], goal, optimum, bound, *but)
    others = anywhere(goal, optimum, rival).assuming(*(build.relation(rival, "!=", point) for point in but))
    return others.asking(worse(optimum, value_at(optimum, rival), bound, is_strict))


def approached(goal: Goal, variable: Term, path: Term) -> list[Goal]:
    """An infimum is a lower bound that the objective tends to along a path, feasible for all y ≥ 1."""
    optimum, value = sides(goal, Op.OPTIMUM)
    require(optimum.data in ("inf", "sup"), "this optimum must be attained")
    require(variable.op is Op.SYMBOL and variable is unused(variable, goal), "the symbol is in use")
    require(variable.is_scalar and variable.domain is not Domain.RANDOM, "the path has no parameter")
    goals, _ = feasibility(goal.assuming(build.relation(variable, ">=", build.ONE)), optimum, path)
    goals += tending(goal, variable, value_at(optimum, path), value)
    if value in INFINITIES:
        require((value is MINUS_INFINITY) == is_least(optimum), "this is the wrong infinity")
        return goals
    return [*goals, bounded(goal, optimum, value)]


def mean_value(goal: Goal, variable: Term, body: Term, low: Term, high: Term) -> list[Goal]:
    """The claim compares f(high) with f(low), for an f that is continuous between them and rises inside."""
    require(goal.claim.op is Op.RELATION, "the claim is not a relation")
    left, sign, right = upward(goal.claim)
    require(sign in (">", ">=") and all(t.is_scalar for t in (left, variable, body)), "these are not scalars")
    require(all(map(is_fixed, (goal.claim, body, low, high))), "the claim is random")
    require(
        variable.op is Op.SYMBOL and variable not in goal.free | low.free | high.free, "the symbol is in use"
    )
    smooth = without_kinks(body, variable)
    rise = build.subtract(*(substitute(body, {variable: end}) for end in (high, low)))
    goals, known = goal.obligations(rise, low, high)
    goals += map(
        known.asking, (build.equation(build.subtract(left, right), rise), build.relation(high, sign, low))
    )

    def between(order: str) -> Goal:
        return known.assuming(build.relation(variable, order, low), build.relation(high, order, variable))

    goals += between(">=").obligations(body)[0]
    needed, inside = between(">").assuming(*conditions(body)).obligations(smooth)
    return [*goals, *needed, inside.asking(build.relation(build.derivative(variable, body), sign, ZERO))]
