"""Means that are infinite."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.express import express
from symrisk.kernel import Goal, Proof
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly
from symrisk.language import Op, build
from symrisk.prover.goal_search import Prover


def infinite_weight(poly: Poly) -> Poly:
    """The coefficient of the infinite mean in a poly."""
    terms = {
        (tuple(item for item in scalars if item[0].kind is not Kind.INFINITE), word): number
        for (scalars, word), number in poly.terms.items()
        if any(atom.kind is Kind.INFINITE for atom, _ in scalars)
    }
    return Poly(terms, poly.shape)


def by_longer_side(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """The moments of a normal matrix depend on whether it is wide or tall, so take each case."""
    if goal.claim.op is Op.RELATION and goal.claim.args[1] is build.INFINITY:
        for law in goal.hypotheses:
            if law.op is Op.IID and law.args[0] in goal.claim.free and not law.args[0].is_column:
                rows, columns = law.args[0].shape
                cases = [build.relation(rows, sign, columns) for sign in ("<=", ">")]
                if not any(case in goal.hypotheses for case in cases):
                    yield prover.by(goal, "cases", cases[0])


def by_divergence(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    claim = goal.claim
    if claim.op is Op.RELATION and claim.args[1] is build.INFINITY and claim.args[0].op is Op.EXPECTATION:
        yield prover.by(goal, "divergence", express(infinite_weight(goal.context().read(claim.args[0]))))
