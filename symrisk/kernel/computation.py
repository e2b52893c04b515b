"""Claims without variables, decided by exact arithmetic."""

from __future__ import annotations

from symrisk.kernel.facts import require
from symrisk.kernel.goals import Goal, splitting
from symrisk.language import Op, Problem, subterms
from symrisk.refuter import examine

_NOT_COMPUTED = (Op.APPLY, Op.LIMIT, Op.OPTIMUM, Op.DERIVATIVE)


def is_closed(goal: Goal) -> bool:
    return not goal.claim.free and not any(term.op in _NOT_COMPUTED for term in subterms(goal.claim))


@splitting()
def computation(goal: Goal) -> list[Goal]:
    require(is_closed(goal), "the claim has a variable")
    findings = examine(Problem((), goal.claim))
    require(findings.held.instances and not findings.refuted, "exact arithmetic does not confirm the claim")
    return []
