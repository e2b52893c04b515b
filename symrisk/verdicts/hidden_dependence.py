"""Operators whose variable also sets a size or a law. Their body is replaced by a proved closed form."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from symrisk.budget import DEFAULT_WORK, budget
from symrisk.errors import BudgetSpent, ReadError, Undecided
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import Domain, Given, Op, Problem, Term, build, rebuild, subterms, transform
from symrisk.language.conditions import conditions
from symrisk.language.problem import Default
from symrisk.printing import text
from symrisk.prover.tactics import new_prover
from symrisk.prover.theorems import theorem
from symrisk.reading.intent.dependence import VARYING, varying_operators
from symrisk.reading.intent.randomness import MOMENTS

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
    averaged = {v for part in parts if part.op in MOMENTS for v in part.free if v.domain is Domain.RANDOM}
    for hypothesis in problem.hypotheses if averaged else ():
        if (
            variable in hypothesis.free
            and hypothesis.free & averaged
            and operator not in subterms(hypothesis)
        ):
            return f"the law in {text(hypothesis)}"
    return ""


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
