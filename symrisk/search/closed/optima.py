"""Proving the value of an optimum, and guessing it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations

from symrisk.algebra.fractions import factorise, together
from symrisk.kernel import Goal, Proof
from symrisk.kernel.goals import negation
from symrisk.kernel.limits import INFINITIES, is_fixed, mentions, unused
from symrisk.kernel.optima import constraints_at, value_at, worse
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute
from symrisk.language.conditions import conditions
from symrisk.search.closed.landscape import Landscape, landscape
from symrisk.search.closed.resolving import closed_form, guesses, stated_value
from symrisk.search.closed.rivals import beating
from symrisk.search.closed.roots import coefficients
from symrisk.search.closed.support import FAILURES, defined, holds, remembered, split, tidied, written
from symrisk.search.prover import Prover

MOST_CASES_DEEP = 4


def by_optimum(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    sides = stated_value(goal, Op.OPTIMUM)
    if sides and is_fixed(goal.claim) and (land := landscape(prover, goal, sides[0])):
        yield _in_cases(land, goal, MOST_CASES_DEEP)


def attained_at(land: Landscape, goal: Goal, point: Term) -> Proof | None:
    new = unused(land.optimum.args[0], goal, point)
    return split(land.prover, goal, "best_point", (point,), beating(land, point, new))


def _in_one_case(land: Landscape, goal: Goal) -> Iterator[Proof | None]:
    optimum, value = goal.claim.args
    if optimum.data.startswith("arg"):
        yield None if mentions(value, Op.OPTIMUM) else attained_at(land, goal, value)
        return
    for point in land.candidates if value not in INFINITIES else ():
        yield attained_at(land, goal, point)
    if optimum.data in ("inf", "sup"):
        far = unused(build.symbol("y"), goal)
        yield from (land.prover.by(goal, "approached", far, path) for path in paths(land, far))


def _in_cases(land: Landscape, goal: Goal, depth: int) -> Proof | None:
    if proof := next(filter(None, _in_one_case(land, goal)), None):
        return proof
    question = depth and not land.optimum.data.startswith("arg") and open_question(land, goal)
    if not question:
        return None

    def deeper(case: Goal) -> Proof | None:
        return _in_cases(land, case, depth - 1)

    return split(land.prover, goal, "cases", (question,), deeper, deeper)


def paths(land: Landscape, far: Term) -> Iterator[Term]:
    """Ways to the edges of the domain, as `far` goes from 1 to ∞."""
    if not land.variable.is_scalar:
        yield from (build.multiply(far, way) for ray in land.rays for way in (ray, build.negate(ray)))
        return
    for start in dict.fromkeys((ZERO, *land.ends)):
        ahead = far if start is ZERO else build.add(start, far)
        yield from (ahead, build.subtract(start, far))
    for end in land.ends if land.variable.domain is Domain.REAL else ():
        widths = [build.subtract(other, end) for other in land.ends if other is not end]
        for width in (ONE, build.MINUS_ONE, *widths):
            yield build.add(end, build.divide(width, build.multiply(build.TWO, far)))


def _questions(land: Landscape) -> Iterator[Term]:
    """Relations between the parameters that may decide which point is best."""
    optimum = land.optimum
    for slope in land.slopes if land.variable.is_scalar else ():
        parts = coefficients(together(slope)[0], land.unknown)
        for power in sorted(parts, reverse=True)[:1]:
            for base, _ in factorise(parts[power])[1]:
                if land.unknown not in base.symbols:
                    yield from (build.relation(written(base), sign, ZERO) for sign in ("=", ">"))
    for point in land.candidates:
        yield from conditions(point)
        yield from constraints_at(optimum, point)
    if land.variable.is_scalar:
        yield from (build.relation(point, ">=", joint) for point in land.stationary for joint in land.joints)
    for one, other in combinations(land.candidates, 2):
        yield worse(optimum, value_at(optimum, one), value_at(optimum, other), True)


def open_question(land: Landscape, goal: Goal) -> Term | None:
    """The first such relation that the hypotheses leave open."""
    prover = land.prover
    with suppress(*FAILURES):
        for question in _questions(land):
            is_usable = question.op is Op.RELATION and question.args[0].is_scalar and question.free
            if is_usable and question.args[0].op is not Op.DETERMINANT and defined(prover, goal, question):
                answers = (question, negation(question))
                if not any(holds(prover, goal, answer) for answer in answers):
                    return question
    return None


@remembered
def limits_of(prover: Prover, goal: Goal, optimum: Term) -> list[Term]:
    """What the objective tends to at the edges of its domain."""
    land, found = landscape(prover, goal, optimum), []
    far = unused(build.symbol("y"), goal.asking(optimum))
    beyond = goal.assuming(build.relation(far, ">=", ONE))
    for path in paths(land, far) if land else ():
        if land and land.is_feasible(path, beyond):
            edge = build.limit(far, substitute(land.objective, {land.variable: path}), build.INFINITY)
            found.append(closed_form(prover, goal, edge))
    return [value for value in dict.fromkeys(found) if value]


@guesses(Op.OPTIMUM)
def _optimum(prover: Prover, goal: Goal, optimum: Term) -> Iterator[Term]:
    land = landscape(prover, goal, optimum)
    if land is None:
        return
    if optimum.data.startswith("arg"):
        yield from chain((tidied(prover, goal, point) for point in land.feasible()), land.clamped())
        return
    values = []
    for point in land.feasible():
        values.append(land.value(point))
        yield values[-1]
    if optimum.data in ("inf", "sup"):
        yield from limits_of(prover, goal, optimum) or ()
    if len(set(values)) > 1:
        yield land.best_of(list(dict.fromkeys(values)))
    # A formula found where a point is defined may hold beyond.
    for point in land.candidates:
        if conditions(point) and not land.is_feasible(point):
            with suppress(*FAILURES):
                inside = goal.assuming(*conditions(point))
                yield tidied(prover, inside, value_at(optimum, point))
    yield from (value_at(optimum, point) for point in land.clamped() if land.is_feasible(point))
