"""Rules that split a goal about laws, independence or means."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

from symrisk.kernel.context import Rejected, finite, require
from symrisk.kernel.limits import MEANS, frozen, mentions
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.normal_form.poly import of
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.sequent import Goal, moment_equations
from symrisk.language import (
    ZERO,
    Op,
    Term,
    build,
    rebuild,
    substitute,
    unfold,
)
from symrisk.language.law_statements import characterisation, is_function_of


def _require_jointly_normal(goal: Goal, terms: Iterable[Term]) -> None:
    read = goal.fresh_context().read
    polys = [read(term) for term in terms]
    require(all(map(is_affine, polys)), "this is not affine")
    variables = frozenset().union(*(poly.randoms for poly in polys))
    require(read.randomness.are_normal(variables), "the variables are not known to be jointly normal")


def law(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.LAW, "the claim is not a law")
    require(goal.claim.data in ("normal", "any"), "two moments do not fix this law")
    if goal.claim.data == "normal":
        subject, *_ = goal.claim.args
        _require_jointly_normal(goal, subject.args if subject.op is Op.MATRIX else [subject])
    return [goal.asking(statement) for statement in moment_equations(goal.claim)]


def finite_law(goal: Goal) -> list[Goal]:
    claim = goal.claim
    statements = characterisation(claim) if claim.op is Op.LAW else None
    if statements is None:
        raise Rejected("the claim is not a law on finitely many values")
    _, *parameters = claim.args
    require(all(is_function_of(part, ()) for part in parameters), "a parameter of the law is random")
    return goal.showing(*statements)


def uncorrelated(goal: Goal) -> list[Goal]:
    parts = goal.claim.args
    require(goal.claim.op is Op.INDEPENDENT and len(parts) > 1, "the claim is not an independence")
    require(
        all(part.is_column and part.op not in (Op.GROUP, Op.FAMILY) for part in parts),
        "these are not vectors",
    )
    _require_jointly_normal(goal, parts)
    pairs = (build.covariance(one, other) for one, other in combinations(parts, 2))
    return [goal.asking(build.equation(pair, build.zeros(pair.shape))) for pair in pairs]


def divergence(goal: Goal, weight: Term) -> list[Goal]:
    """The mean is finite but for `weight` times one that is infinite."""
    require(goal.claim.op is Op.RELATION and goal.claim.data == "=", "the claim is not an equation")
    mean, value = goal.claim.args
    require(mean.op is Op.EXPECTATION and value is build.INFINITY, "the claim is not that a mean is ∞")
    body = unfold(mean.args[0])
    is_square = body.op is Op.POWER and body.args[1] is build.TWO and body.is_scalar
    require(is_square or len(goal.fresh_context().read(body).terms) == 1, "the mean may be ∞ - ∞")
    goals, known = goal.obligations(weight)
    read = known.fresh_context().read
    infinite = [atom for atom in read(mean).atoms() if atom.kind is Kind.INFINITE]
    require(infinite, "no part of the mean is known to be infinite")
    rest = cancel(read(mean) - finite(read(weight)) * of(infinite[0]))
    finite(rest)  # raises unless it is
    return [*goals, known.asking(build.relation(weight, ">", ZERO))]


def under_the_mean(goal: Goal) -> list[Goal]:
    """Each side is a mean under one conditioning, or has nothing random in it."""
    claim = goal.claim
    require(
        claim.op is Op.RELATION and claim.data in ("<=", ">=", "preceq", "succeq"), "this is no weak order"
    )
    means = [side for side in claim.args if side.op is Op.EXPECTATION]
    conditionings = {tuple(given) for _, *given in (mean.args for mean in means)}
    require(len(conditionings) == 1, "the sides are not means under one conditioning")
    require(all(side in means or not is_random(side) for side in claim.args), "a side is random")
    inside = rebuild(claim, [side.args[0] if side in means else side for side in claim.args])
    return goal.showing(inside)


def pointwise(goal: Goal) -> list[Goal]:
    """What holds at all fixed values holds almost surely."""
    values = frozen(goal)

    def is_pointwise(statement: Term) -> bool:
        return not mentions(statement, *MEANS, Op.LAW, Op.IID, Op.INDEPENDENT)

    require(values and goal.free.isdisjoint(values.values()), "nothing is random")
    require(is_pointwise(goal.claim), "the claim depends on the law")
    kept = (substitute(h, values) for h in goal.hypotheses if is_pointwise(h))
    return [Goal(tuple(kept), substitute(goal.claim, values))]
