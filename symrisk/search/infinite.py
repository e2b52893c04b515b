"""Means that are infinite."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.algebra.atoms import Kind
from symrisk.algebra.poly import Poly
from symrisk.kernel import Goal, Proof
from symrisk.language import Op, build
from symrisk.search.express import express
from symrisk.search.prover import Prover


def infinite_weight(poly: Poly) -> Poly:
    """The coefficient of the infinite mean in a poly."""
    terms = {
        (tuple(item for item in scalars if item[0].kind is not Kind.INFINITE), word): number
        for (scalars, word), number in poly.terms.items()
        if any(atom.kind is Kind.INFINITE for atom, _ in scalars)
    }
    return Poly(terms, poly.shape)


def by_divergence(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    claim = goal.claim
    if claim.op is Op.RELATION and claim.args[1] is build.INFINITY and claim.args[0].op is Op.EXPECTATION:
        yield prover.by(goal, "divergence", express(infinite_weight(goal.context().read(claim.args[0]))))
