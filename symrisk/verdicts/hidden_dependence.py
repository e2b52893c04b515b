"""Operators whose variable also sets a size or a law. Their body is replaced by a proved closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symrisk.budget import DEFAULT_WORK, budget
from symrisk.errors import BudgetSpent, ReadError, Undecided
from symrisk.express import express
from symrisk.kernel import Goal, root_goal
from symrisk.language import (
    Domain,
    Given,
    Op,
    Problem,
    Term,
    build,
    law_statements,
    rebuild,
    subterms,
    transform,
)
from symrisk.language.conditions import conditions
from symrisk.language.laws import LAWS
from symrisk.language.problem import Default
from symrisk.printing import text
from symrisk.prover.tactics import new_prover
from symrisk.prover.theorems import theorem
from symrisk.reading.intent.dependence import VARYING, laws_behind, varying_operators

_WORK = DEFAULT_WORK // 6


def with_dependence_shown(problem: Problem) -> Problem:
    """With x ∼ N(0, I_p), d/dp E‖x‖² becomes d/dp p. Raises ReadError if no such form is proved."""
    if not any(_hidden(operator, problem) for operator in varying_operators(problem)):
        return problem
    shown: list[Default] = []

    def change(term: Term) -> Term:
        how = _hidden(term, problem) if term.op in VARYING else ""
        if not how:
            return term
        variable, body, *rest = term.args
        is_also_written = term.op is not Op.LIMIT and variable.domain is Domain.REAL and variable in body.free
        if is_also_written:
            raise ReadError(
                f"{text(variable)} also sets {how}, which may vary with it or stay as it is: "
                "give the variable another letter"
            )
        closed = _closed_form(body, variable, problem)
        if closed is None or _hidden(rebuild(term, [variable, closed, *rest]), problem):
            raise ReadError(
                f"{text(variable)} also sets {how}, and no formula in {text(variable)} alone was found for "
                f"{text(body)}: write one out, or give the variable another letter"
            )
        if term.op is Op.OPTIMUM:
            rest += [condition for condition in _ranges(term, problem) if condition not in rest]
        shown.append(Default("", (build.equation(body, closed),)))
        return rebuild(term, [variable, closed, *rest])

    changed = problem.mapped(lambda term: transform(term, change))
    return replace(changed, defaults=(*problem.defaults, *dict.fromkeys(shown)))


def _hidden(operator: Term, problem: Problem) -> str:
    """What the variable sets without showing in the body, if anything."""
    variable, body = operator.args[:2]
    parts = list(subterms(body))
    for part in parts:
        is_sized = any(variable in size.free for size in part.shape)
        is_counted = part.op is Op.FAMILY and variable in part.free
        is_summed = part.op in (Op.SUM, Op.PRODUCT) and any(variable in end.free for end in part.args[2:])
        if is_sized or is_counted or (is_summed and operator.op is Op.DERIVATIVE):
            return f"the size of {text(part)}"
    laws = _laws_set_by(operator, problem)
    return f"the law in {text(laws[0])}" if laws else ""


def _laws_set_by(operator: Term, problem: Problem) -> list[Term]:
    variable, body = operator.args[:2]
    return [
        law for law in laws_behind(body, problem) if variable in law.free and operator not in subterms(law)
    ]


def _ranges(optimum: Term, problem: Problem) -> Iterator[Term]:
    """Where the laws that the variable of an optimum sets exist: a variance is not negative."""
    variable = optimum.args[0]
    for law in _laws_set_by(optimum, problem):
        if law.op not in (Op.LAW, Op.IID):
            raise ReadError(f"the values that {text(law)} allows {text(variable)} are not known: state a law")
        needed = [*conditions(law), *law_statements.ranges(law)]
        if LAWS[law.data].by_moments:
            spread = law_statements.moments(law)[1]
            sign = ">=" if spread.is_scalar else "succeq"
            needed.append(build.relation(spread, sign, build.zeros(spread.shape)))
        for condition in dict.fromkeys(c for c in needed if variable in c.free):
            if not theorem(Goal(tuple(conditions(condition)), condition), work=_WORK // 10):
                yield condition


def _closed_form(body: Term, variable: Term, problem: Problem) -> Term | None:
    """It has to hold at other values of the variable too, so an equation that fixes the value is left out."""
    general = tuple(h for h in problem.hypotheses if not _fixes(h, variable))
    goal = root_goal(Problem((Given("", (*general, *conditions(body))),), body))
    with suppress(BudgetSpent, Undecided), budget(_WORK):
        closed = express(goal.context().read(body))
        if theorem(goal.asking(build.equation(body, closed)), new_prover(), _WORK):
            return closed
    return None


def _fixes(hypothesis: Term, variable: Term) -> bool:
    is_about_chance = any(v.domain is Domain.RANDOM for v in hypothesis.free)
    return variable in hypothesis.free and hypothesis.data == "=" and not is_about_chance
