"""Proving one relation, on normal forms."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations

from symrisk.errors import Undecided
from symrisk.kernel import FALSE, Goal, Is, Leaf, Rejected, Step, infer
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly, Scalars, total, trace
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import Op, Term, subterms
from symrisk.prover.completion import first_of
from symrisk.prover.contradiction import prove_absurd
from symrisk.prover.definite import invertibility, learn_definite_letters, matrix_sign
from symrisk.prover.eigenvalue_bounds import by_eigenvalues
from symrisk.prover.identities import prepare, prove_zero
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import scalar_sign

_MOST_SIZE_FIRST, _MOST_SIZE_WRITTEN_OUT = 6, 20


def _sizes(parts: list[Term]) -> list[int]:
    return [1, *(int(size.data) for term in parts for size in term.shape if size.op is Op.NUMBER)]


def has_large_matrix(*terms: Term) -> bool:
    return max(_sizes(list(subterms(*terms)))) > _MOST_SIZE_FIRST


def modes(*terms: Term) -> list[bool]:
    """Whether to work with whole matrices, entry by entry, or each in turn."""
    parts = list(subterms(*terms))
    sizes = _sizes(parts)
    if max(sizes) > _MOST_SIZE_WRITTEN_OUT:
        return [False]
    if any(term.op is Op.MATRIX and all(arg.is_scalar for arg in term.args) for term in parts):
        return [True] if max(sizes) <= _MOST_SIZE_FIRST else [False, True]
    counts = [term.args[-1] for term in parts if term.op in (Op.SUM, Op.PRODUCT, Op.FAMILY)]
    is_concrete = max(sizes) > 1 or any(count.op is Op.NUMBER for count in counts)
    return [False, True] if is_concrete or any(term.op is Op.DIAGONAL_MATRIX for term in parts) else [False]


def prove_relation(goal: Goal, entrywise: bool, is_thorough: bool = True) -> Leaf | None:
    """Raises Undecided if the claim has no normal form."""
    context = goal.context(entrywise)
    claim = context.fact(goal.claim)
    if claim.kind is Is.ZERO and not claim.poly:  # most steps of a derivation; no hypothesis need be read
        return Leaf(infer(context, "difference", (), claim.poly, 0), entrywise)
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
    # Equations between determinants can hide which matrices are definite, so they come second.
    prepare(known, poly, determinants=False)
    step = _prove_prepared(known, kind, poly, is_thorough)
    if step is None and any(atom.kind is Kind.DETERMINANT for atom in nested_atoms(poly)):
        prepare(known, poly)
        return _prove_prepared(known, kind, poly, is_thorough)
    return step


def _prove_prepared(known: Knowledge, kind: Is, poly: Poly, is_thorough: bool) -> Step | None:
    learn_definite_letters(known, poly, known.normal(poly))
    if kind is Is.INVERTIBLE:
        return invertibility(known, poly) or matrix_sign(known, Is.POSITIVE, poly)
    if kind is Is.NONZERO and not poly.is_scalar:
        step = scalar_sign(known, kind, trace(poly.T * poly), is_thorough)
        return step and known.infer("nonzero_by_norm", [step], poly)
    if kind is not Is.NONZERO and (step := by_eigenvalues(known, kind, poly)):
        return step
    if not poly.is_scalar:
        return matrix_sign(known, kind, poly, depth=6 if is_thorough else 1)
    return first_of(
        lambda: _by_squaring(known, kind, poly, is_thorough) if _has_root(poly) else None,
        lambda: scalar_sign(known, kind, poly, is_thorough),
    )


def _by_squaring(known: Knowledge, kind: Is, poly: Poly, is_thorough: bool) -> Step | None:
    """Compare two sides by their squares, when that clears the roots."""
    groups: dict[Scalars, list[Poly]] = {}
    for term in poly.summands():
        ((scalars, _),) = term.terms
        groups.setdefault(tuple(item for item in scalars if item[0].kind is Kind.ABS), []).append(term)
    if kind is Is.NONZERO or len(groups) != 2 or any(2 * k % 1 for roots in groups for _, k in roots):
        return None
    for larger, smaller in permutations(map(total, groups.values())):
        if sign := scalar_sign(known, Is.NONNEGATIVE, larger):
            gap, bridge = known.simplified(larger**2 - smaller**2)
            step = _prove_prepared(known, kind, gap, is_thorough) if not _has_root(gap) else None
            return step and known.infer("by_squares", [sign, known.infer("add", [step, bridge])], -smaller)
    return None


def _has_root(poly: Poly) -> bool:
    return any(atom.kind is Kind.ABS and power % 1 for scalars, _ in poly.terms for atom, power in scalars)
