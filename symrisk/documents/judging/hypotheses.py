"""The ordinary hypotheses that would prove a link: symmetric, independent, centred, full rank, positive."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from symrisk.budget import budget
from symrisk.documents.judging.trials import WORK_PER_TRIAL, decided
from symrisk.language import ONE, ZERO, Domain, Op, Problem, Term, build, subterms
from symrisk.language.traverse import fresh
from symrisk.printing import latex, text
from symrisk.refuter import QUICK, examine
from symrisk.verdicts.repairs.triviality import is_trivial

_MOST_CANDIDATES = 8


class Ordinary(NamedTuple):
    words: str
    given: str
    statement: Term


def sufficient(problem: Problem, designs: Collection[str]) -> list[Ordinary]:
    """Hypotheses that prove the goal, none of them spare. The list is empty if there are none.

    `designs` are matrices that are square only by a slip, if at all, and so are not taken as symmetric.
    """
    needed = list(_candidates(problem, designs))[:_MOST_CANDIDATES]
    if not needed or not _holds(problem, needed):
        return []
    for candidate in needed[::-1]:
        others = [other for other in needed if other is not candidate]
        needed = others if others and _holds(problem, others) else needed
    stronger = _with(problem, needed)
    return needed if decided(stronger) and not is_trivial(stronger, problem) else []


def _with(problem: Problem, added: list[Ordinary]) -> Problem:
    return problem.assuming(*(hypothesis.statement for hypothesis in added))


def _holds(problem: Problem, added: list[Ordinary]) -> bool:
    with budget(WORK_PER_TRIAL // 4):
        findings = examine(_with(problem, added), QUICK)
    return findings.witness is not None and not findings.refuted


def _candidates(problem: Problem, designs: Collection[str]) -> Iterator[Ordinary]:
    variables = [variable for variable in problem.variables if variable in problem.goal.free]
    random = [variable for variable in variables if variable.domain is Domain.RANDOM]
    yield from _of_chance(problem, random)
    parts = list(subterms(problem.goal))
    roots = [
        p
        for p in parts
        if p.op is Op.FUNCTION and p.data != "exp" or p.op is Op.POWER and p.args[1].op is not Op.NUMBER
    ]
    is_bound = any(part.op is Op.RELATION and part.data != "=" or part.op is Op.OPTIMUM for part in parts)
    for variable in (v for v in variables if v.op is Op.SYMBOL and v.domain is Domain.REAL):
        if variable.is_scalar and (is_bound or any(variable in root.free for root in roots)):
            yield _said(variable, "is positive", build.relation(variable, ">", ZERO))
        elif not variable.is_scalar and variable.is_square and variable.name not in designs:
            yield _said(variable, "is symmetric", build.equation(variable, build.transpose(variable)))
            if is_bound:
                yield _said(
                    variable,
                    "is positive definite",
                    build.relation(variable, "succ", build.zeros(variable.shape)),
                )
        elif not variable.is_column and (
            is_bound or any(part.op in (Op.PSEUDOINVERSE, Op.RANK) for part in parts)
        ):
            yield _said(
                variable, "has full column rank", build.equation(build.rank(variable), variable.shape.columns)
            )


def _of_chance(problem: Problem, random: list[Term]) -> Iterator[Ordinary]:
    """An author who still writes a covariance or a mean on the right has not taken it to be zero."""
    kept = list(subterms(problem.goal.args[1])) if problem.goal.op is Op.RELATION else []
    if not any(part.op is Op.COVARIANCE and part.args[0] is not part.args[1] for part in kept):
        for family in (variable for variable in random if variable.op is Op.FAMILY):
            yield _said(family, "are independent", build.independent(family))
        if len(random) > 1:
            statement = build.independent(*random)
            yield Ordinary(f"{', '.join(map(text, random))} are independent", latex(statement), statement)
    for variable in random:
        index = fresh(build.symbol("i", domain=Domain.INTEGER), problem.variables)
        mean = build.expectation(build.member(variable, index) if variable.op is Op.FAMILY else variable)
        if mean not in kept:
            centred = build.equation(mean, build.zeros(mean.shape))
            whole = (
                build.for_all(index, centred, ONE, variable.args[0]) if variable.op is Op.FAMILY else centred
            )
            yield Ordinary(text(centred), latex(centred), whole)


def _said(subject: Term, words: str, statement: Term) -> Ordinary:
    return Ordinary(f"{text(subject)} {words}", rf"{latex(subject)} \text{{ {words}}}", statement)
