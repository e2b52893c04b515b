"""The tactic and the guesser for integrals and series."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel import Goal, Proof, negation, subgoals
from symrisk.kernel.integrals import Range, stated
from symrisk.kernel.limits import frozen, is_fixed
from symrisk.language import ZERO, Domain, Op, Term, build, substitute, subterms
from symrisk.language.traverse import fresh
from symrisk.prover.closed_forms.replacement import closed_form, stated_value
from symrisk.prover.closed_forms.support import tidied
from symrisk.prover.goal_search import Prover
from symrisk.prover.integration import integrals, series
from symrisk.prover.integration.plan import Plan, Setting

_MOST_PLANS, _MOST_CASES = 4, 4


def _is_ours(term: Term) -> bool:
    """Other finite sums are left to induction."""
    if term.op is not Op.SUM:
        return term.op is Op.INTEGRAL
    whole = Range(term.op, *term.args)
    counts = (part.op is Op.FUNCTION and part.data in ("binomial", "factorial") for part in subterms(whole.body))
    return term.is_scalar and (whole.last is build.INFINITY or any(counts))


def _plans(prover: Prover, goal: Goal, term: Term) -> Iterator[Plan]:
    variable, *_ = term.args
    asked = goal.asking(build.equation(term, build.zeros(term.shape)))
    domain = Domain.REAL if term.op is Op.INTEGRAL else Domain.INTEGER
    renamed = fresh(build.symbol(variable.name, *variable.shape, domain), asked.free | goal.free)
    whole, _ = stated(asked, renamed, term.op)
    planner = integrals.plans if term.op is Op.INTEGRAL else series.plans
    for _, plan in zip(range(_MOST_PLANS), planner(Setting(prover, asked, whole)), strict=False):
        yield plan


def by_integration(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    term, _ = stated_value(goal, Op.INTEGRAL, Op.SUM) or (ZERO, ZERO)
    if not _is_ours(term):
        return
    if is_fixed(goal.claim):
        yield from (plan.proof(prover, goal) for plan in _plans(prover, goal, term))
    else:
        yield prover.by(goal, "pointwise")


def guess_by_integration(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    if not _is_ours(term):
        return
    if not is_fixed(term):
        whole = goal.asking(build.equation(term, term))
        (fixed,) = subgoals(whole, "pointwise")
        if found := closed_form(prover, fixed, fixed.claim.args[0]):
            yield substitute(found, {new: old for old, new in frozen(whole).items()})
        return
    for plan in _plans(prover, goal, term):
        _, known = goal.obligations(plan.value)
        yield tidied(prover, known, plan.value)


def by_binomial_cases(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """A binomial coefficient is a ratio of factorials or is 0."""
    calls = [part.args for part in subterms(goal.claim) if part.op is Op.FUNCTION and part.data == "binomial"]
    for top, bottom in calls if goal.claim.op is Op.RELATION and len(calls) <= _MOST_CASES else ():
        within = build.relation(bottom, "<=", top)
        if within.free <= goal.claim.free and is_fixed(within):
            read = goal.context().read
            if not read.sign_of(read(top) - read(bottom)) and negation(within) not in goal.hypotheses:
                yield prover.by(goal, "cases", within)
                return
