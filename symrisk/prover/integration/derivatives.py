"""The derivative of an integral or a series is that of its value, where that is known near the point."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel import Goal, Proof, replaced
from symrisk.kernel.local_equality import nearby
from symrisk.language import Op, Term, build, rebuild, subterms
from symrisk.prover.closed_forms.replacement import resolved
from symrisk.prover.closed_forms.support import defined, replacing
from symrisk.prover.goal_search import Prover


def _has_integral(term: Term) -> bool:
    return term.op is Op.DERIVATIVE and any(
        part.op is Op.INTEGRAL or (part.op is Op.SUM and build.INFINITY in part.args)
        for part in subterms(term)
    )


def _with_closed_body(prover: Prover, goal: Goal, derivative: Term) -> Term | None:
    variable, body, point = derivative.args
    known = defined(prover, nearby(goal, derivative), body)
    closed = known and rebuild(derivative, (variable, resolved(prover, known, body), point))
    return closed if closed and not _has_integral(closed) else None


def derivatives_of_values(prover: Prover, goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each derivative of an integral or a series, beside the derivative of its value."""
    for term in filter(_has_integral, subterms(goal.claim)):
        is_outermost = replaced(goal.claim, term, build.zeros(term.shape)) is not goal.claim
        if is_outermost and (closed := _with_closed_body(prover, goal, term)):
            yield term, closed


def by_derivatives_of_values(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    def equal(part: Goal) -> Proof | None:
        _, closed = part.claim.args
        _, body, _ = closed.args
        return prover.by(part, "equal_nearby", body)

    if goal.claim.op is Op.RELATION and (pairs := list(derivatives_of_values(prover, goal))):
        yield replacing(prover, pairs, prover.prove, equal)(goal)
