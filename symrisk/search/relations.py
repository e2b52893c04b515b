"""Proving one relation, on normal forms."""

from __future__ import annotations

from contextlib import suppress

from symrisk.algebra.poly import Poly, trace
from symrisk.errors import Undecided
from symrisk.kernel import FALSE, Goal, Is, Leaf, Rejected, Step
from symrisk.language import Op, Term, subterms
from symrisk.search.contradiction import prove_absurd
from symrisk.search.definite import invertibility, learn_definite_letters, matrix_sign
from symrisk.search.identities import prepare, prove_zero
from symrisk.search.knowledge import Knowledge
from symrisk.search.signs import scalar_sign
from symrisk.search.spectra import by_eigenvalues

_MOST_ENTRIES = 150


def modes(*terms: Term) -> list[bool]:
    """Whether to work with whole matrices, entry by entry, or each in turn."""
    parts = list(subterms(*terms))
    sizes = [size.data for term in parts for size in term.shape if size.op is Op.NUMBER]
    if any(term.op is Op.MATRIX and all(arg.is_scalar for arg in term.args) for term in parts):
        return [True] if max(sizes) ** 2 <= _MOST_ENTRIES else [False, True]
    counts = [term.args[-1] for term in parts if term.op in (Op.SUM, Op.FAMILY)]
    is_concrete = max(sizes) > 1 or any(count.op is Op.NUMBER for count in counts)
    return [False, True] if is_concrete or any(term.op is Op.DIAGONAL_MATRIX for term in parts) else [False]


def prove_relation(goal: Goal, entrywise: bool, is_thorough: bool = True) -> Leaf | None:
    """Raises Undecided if the claim has no normal form."""
    context = goal.context(entrywise)
    claim = context.fact(goal.claim)
    known = Knowledge(context, goal.claim)
    with suppress(Undecided, Rejected):
        if goal.claim is FALSE:
            step = prove_absurd(known)
        elif claim.kind is Is.ZERO:
            step = prove_zero(known, claim.poly, 4 if is_thorough else 1)
        else:
            step = _prove_order(known, claim.kind, claim.poly, is_thorough)
        return Leaf(step, entrywise) if step else None
    return None


def _prove_order(known: Knowledge, kind: Is, poly: Poly, is_thorough: bool) -> Step | None:
    if poly.is_scalar and (step := known.by_arithmetic(kind, poly)):
        return step
    prepare(known, poly)
    if kind in (Is.NONNEGATIVE, Is.POSITIVE):
        learn_definite_letters(known, poly)
        if step := by_eigenvalues(known, kind, poly):
            return step
    if poly.is_scalar:
        return scalar_sign(known, kind, poly, is_thorough)
    learn_definite_letters(known, poly, known.normal(poly))
    if kind is Is.INVERTIBLE:
        return invertibility(known, poly) or matrix_sign(known, Is.POSITIVE, poly)
    if kind is Is.NONZERO:
        step = scalar_sign(known, kind, trace(poly.T * poly), is_thorough)
        return step and known.infer("nonzero_by_norm", [step], poly)
    return matrix_sign(known, kind, poly, depth=6 if is_thorough else 1)
