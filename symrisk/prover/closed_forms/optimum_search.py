"""Proving the value of an optimum, and guessing it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from symrisk.kernel import Goal, Proof, negation
from symrisk.kernel.limits import INFINITIES, is_fixed, mentions, unused
from symrisk.kernel.optima import asks_for_point, best_of, constraints_at, value_at, worse
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute
from symrisk.language.conditions import conditions
from symrisk.prover.closed_forms.candidates import Landscape, landscape
from symrisk.prover.closed_forms.global_comparison import beating
from symrisk.prover.closed_forms.replacement import closed_form, stated_value
from symrisk.prover.closed_forms.support import FAILURES, defined, holds, remembered, split, tidied
from symrisk.prover.goal_search import Prover

MOST_CASES_DEEP = 4


def by_optimum(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    sides = stated_value(goal, Op.OPTIMUM)
    if sides and is_fixed(goal.claim) and (land := landscape(prover, goal, sides[0])):
        yield _in_cases(land, goal, MOST_CASES_DEEP)


@remembered
def attained_at(prover: Prover, goal: Goal, claim: Term, point: Term) -> Proof | None:
    land, asked = landscape(prover, goal, claim.args[0]), goal.asking(claim)
    new = unused(claim.args[0].args[0], asked, point)
    if land and not new.is_scalar and land.has_logarithm:
        return split(prover, asked, "best_as_it_stands", (point,), prover.prove)
    return split(prover, asked, "best_point", (point,), beating(land, point, new)) if land else None


def _in_one_case(land: Landscape, goal: Goal) -> Iterator[Proof | None]:
    prover, (optimum, value) = land.prover, goal.claim.args
    if asks_for_point(optimum):
        yield None if mentions(value, Op.OPTIMUM) else attained_at(prover, goal, goal.claim, value)
        return
    points = []
    for point in land.candidates if value not in INFINITIES else ():
        if land.is_feasible(point, goal):
            points.append(point)
            yield attained_at(prover, goal, goal.claim, point)
    if len(points) > 1 and land.variable.is_scalar:
        yield split(prover, goal, "best_among", tuple(points))
    if optimum.data in ("inf", "sup"):
        yield approaching(land, goal)


def approaching(land: Landscape, goal: Goal) -> Proof | None:
    far = unused(build.symbol("y"), goal)
    attempts = (split(land.prover, goal, "approached", (far, path)) for path in paths(land, far))
    return next(filter(None, attempts), None)


def _in_cases(land: Landscape, goal: Goal, depth: int) -> Proof | None:
    if proof := next(filter(None, _in_one_case(land, goal)), None):
        return proof
    is_doubtful = not all(map(land.is_feasible, land.candidates))
    question = (
        depth
        and is_doubtful
        and not asks_for_point(land.optimum)
        and open_question(land.prover, goal, questions(land))
    )
    if not question:
        return None

    def deeper(case: Goal) -> Proof | None:
        return _in_cases(land, case, depth - 1)

    return split(land.prover, goal, "cases", (question,), deeper, deeper)


def paths(land: Landscape, far: Term) -> Iterator[Term]:
    """Ways to the edges of the domain, as `far` goes from 1 to ∞."""
    if not land.variable.is_scalar:
        rays = [*land.pulls, *([build.ones(land.variable.shape.rows)] if land.variable.is_column else [])]
        yield from (build.multiply(far, way) for ray in rays for way in (ray, build.negate(ray)))
        return
    for start in dict.fromkeys((ZERO, *land.ends)):
        ahead = far if start is ZERO else build.add(start, far)
        yield from (ahead, build.subtract(start, far))
    for end in land.ends if land.variable.domain is Domain.REAL else ():
        widths = [build.subtract(other, end) for other in land.ends if other is not end]
        for width in (ONE, build.MINUS_ONE, *widths):
            yield build.add(end, build.divide(width, build.multiply(build.TWO, far)))


def questions(land: Landscape) -> Iterator[Term]:
    """Relations between the parameters that decide which candidates are defined and feasible."""
    if not land.variable.is_scalar:
        yield from (build.equation(pull, build.zeros(pull.shape)) for pull in land.pulls)
    for point in land.candidates:
        if not land.is_feasible(point):
            yield from (
                c for c in conditions(point) if c.op is Op.RELATION and c.args[0].op is not Op.DETERMINANT
            )
            yield from (c for c in constraints_at(land.optimum, point) if c.data in ("<", "<=", ">", ">="))


def open_question(prover: Prover, goal: Goal, relations: Iterable[Term]) -> Term | None:
    """The first relation that the hypotheses leave open."""
    with suppress(*FAILURES):
        for question in relations:
            if question.free and defined(prover, goal, question):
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


def guess_optimum(prover: Prover, goal: Goal, optimum: Term) -> Iterator[Term]:
    land = landscape(prover, goal, optimum)
    if land is None:
        return
    if asks_for_point(optimum):
        yield from chain((tidied(prover, goal, point) for point in land.feasible()), land.clamped())
        return
    values = []
    for point in land.feasible():
        values.append(land.value(point))
        if attained_at(prover, goal, build.equation(optimum, values[-1]), point):
            yield values[-1]
    if optimum.data in ("inf", "sup"):
        yield from limits_of(prover, goal, optimum) or ()
    if len(values) > 1 and land.variable.is_scalar:
        unbeaten = [v for v in dict.fromkeys(values) if not _is_beaten(land, v, values)]
        guess = best_of(optimum, unbeaten or values)
        if split(prover, goal.asking(build.equation(optimum, guess)), "best_among", tuple(land.feasible())):
            yield guess
    # A formula found where a point is defined may hold beyond.
    for point in land.candidates:
        if not land.is_feasible(point) and land.is_feasible(
            point, inside := goal.assuming(*conditions(point))
        ):
            yield tidied(prover, inside, value_at(optimum, point))
    yield from (value_at(optimum, point) for point in land.clamped() if land.is_feasible(point))


def _is_beaten(land: Landscape, value: Term, values: list[Term]) -> bool:
    others = (other for other in values if other is not value)
    return any(holds(land.prover, land.goal, worse(land.optimum, value, other, False)) for other in others)
