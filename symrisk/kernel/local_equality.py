"""Functions that agree near a point have the same derivatives there."""

from __future__ import annotations

from symrisk.kernel.context import require
from symrisk.kernel.limits import is_continuous, sides
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.sequent import FALSE, Goal
from symrisk.language import Domain, Op, Term, build, rebuild
from symrisk.language.conditions import conditions


def nearby(goal: Goal, derivative: Term) -> Goal:
    """The hypotheses that hold at all values of the variable near the point."""
    variable, _, point = derivative.args

    def is_open(statement: Term) -> bool:
        if statement.op is not Op.RELATION or statement.data not in ("<", ">", "!=") or is_random(statement):
            return False
        return point is variable and all(
            side.is_scalar and is_continuous(side, [variable]) for side in statement.args
        )

    def stays(statement: Term) -> bool:
        return all(variable not in part.free or is_open(part) for part in (statement, *conditions(statement)))

    return Goal(tuple(filter(stays, goal.hypotheses)), FALSE)


def equal_nearby(goal: Goal, other: Term) -> list[Goal]:
    derivative, value = sides(goal, Op.DERIVATIVE)
    variable, body, point = derivative.args
    is_plain = variable.domain is Domain.REAL and not is_random(body) and not is_random(other)
    require(is_plain, "the function or its variable is random")
    return [
        *nearby(goal, derivative).showing(build.equation(body, other)),
        *goal.showing(build.equation(rebuild(derivative, (variable, other, point)), value)),
    ]
