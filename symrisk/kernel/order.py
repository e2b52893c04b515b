"""Rules that conclude a sign, definiteness or invertibility."""

from __future__ import annotations

from symrisk.kernel.context import Context, Fact, Facts, Is, finite, premise, require
from symrisk.kernel.normal_form import inverses
from symrisk.kernel.normal_form.poly import Atom, Poly, identity, of_size, total, trace
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.scalar_functions import log_abs
from symrisk.kernel.normal_form.sums import settle, sum_over
from symrisk.language import Term


def _strictness(*facts: Fact) -> Is:
    return Is.POSITIVE if all(fact.kind is Is.POSITIVE for fact in facts) else Is.NONNEGATIVE


def _sandwich(left: Poly, core: Poly, right: Poly) -> Poly:
    require(
        left.shape == right.shape and (core.is_scalar or core.shape.rows is left.shape.rows), "shapes differ"
    )
    return settle(left.T * core * right)


def unit_matrix(_: Context, __: Facts, size: Term) -> Fact:
    return Fact(Is.POSITIVE, identity(size))


def congruence(_: Context, premises: Facts, outer: Poly) -> Fact:
    """C ⪰ 0 gives BᵀCB ⪰ 0."""
    return Fact(Is.NONNEGATIVE, _sandwich(outer, premise(premises, 0, Is.NONNEGATIVE), outer))


def injective_congruence(_: Context, premises: Facts, outer: Poly, left_inverse: Poly) -> Fact:
    """C ≻ 0 and LB = I give BᵀCB ≻ 0."""
    require(left_inverse.shape == outer.T.shape, "a left inverse has the shape of the transpose")
    premise(premises, 1, Is.ZERO, left_inverse * outer - identity(outer.shape.columns))
    return Fact(Is.POSITIVE, _sandwich(outer, premise(premises, 0, Is.POSITIVE), outer))


def definite_form(_: Context, premises: Facts) -> Fact:
    """C ≻ 0 and B ≠ 0 give tr(BᵀCB) > 0."""
    outer = premise(premises, 1, Is.NONZERO)
    return Fact(Is.POSITIVE, trace(_sandwich(outer, premise(premises, 0, Is.POSITIVE), outer)))


def nonzero_by_norm(_: Context, premises: Facts, matrix: Poly) -> Fact:
    premise(premises, 0, Is.NONZERO, trace(matrix.T * matrix))
    return Fact(Is.NONZERO, matrix)


def scale(_: Context, premises: Facts) -> Fact:
    factor = premise(premises, 0, Is.NONNEGATIVE)
    require(factor.is_scalar, "only a scalar scales")
    return Fact(_strictness(*premises[:2]), cancel(factor * premise(premises, 1, Is.NONNEGATIVE)))


def trace_of_product(_: Context, premises: Facts) -> Fact:
    left, right = premise(premises, 0, Is.NONNEGATIVE), premise(premises, 1, Is.NONNEGATIVE)
    require(left.shape == right.shape, "the shapes differ")
    return Fact(_strictness(*premises[:2]), trace(left * right))


def cauchy_schwarz(context: Context, premises: Facts, left: Poly, right: Poly, in_mean: bool) -> Fact:
    """For the inner product tr(UᵀCV), or its mean."""
    core = premise(premises, 0, Is.NONNEGATIVE)

    def inner(one: Poly, other: Poly) -> Poly:
        value = settle(trace(_sandwich(one, core, other)))
        return finite(context.read.randomness.expect(value)) if in_mean else value

    return Fact(Is.NONNEGATIVE, inner(left, left) * inner(right, right) - inner(left, right) ** 2)


def definite(_: Context, premises: Facts) -> Fact:
    matrix = premise(premises, 0, Is.NONNEGATIVE)
    premise(premises, 1, Is.INVERTIBLE, matrix)
    return Fact(Is.POSITIVE, matrix)


def definite_inverse(_: Context, premises: Facts) -> Fact:
    return Fact(Is.POSITIVE, inverses.inverse(premise(premises, 0, Is.POSITIVE)))


def sign_of_determinant(_: Context, premises: Facts) -> Fact:
    require(
        premises and (premises[0].says(Is.NONNEGATIVE) or premises[0].says(Is.INVERTIBLE)), "no sign follows"
    )
    kind = Is.NONZERO if premises[0].kind in (Is.INVERTIBLE, Is.NONZERO) else premises[0].kind
    return Fact(kind, inverses.determinant(premises[0].poly))


def nonsingular(_: Context, premises: Facts, matrix: Poly) -> Fact:
    require(matrix.shape == matrix.T.shape, "the matrix is not square")
    premise(premises, 0, Is.NONZERO, inverses.determinant(matrix))
    return Fact(Is.INVERTIBLE, matrix)


def full_rank(_: Context, premises: Facts, matrix: Poly) -> Fact:
    premise(premises, 0, Is.ZERO, inverses.rank(matrix) - of_size(matrix.shape.columns))
    return Fact(Is.POSITIVE, matrix.T * matrix)


def rank_bound(_: Context, __: Facts, matrix: Poly, sizes: tuple[Term, ...]) -> Fact:
    """One size that the whole matrix has, or one that each of its words passes through."""
    words = sorted(matrix.by_word())
    if len(sizes) != 1 or sizes[0] not in matrix.shape:
        passed = [{*matrix.shape, *(letter.shape.rows for letter in word)} for word in words]
        fits = len(sizes) == len(words) and all(size in own for size, own in zip(sizes, passed, strict=True))
        require(fits, "a word does not pass through its size")
    return Fact(Is.NONNEGATIVE, total(map(of_size, sizes)) - inverses.rank(matrix))


def below_trace(_: Context, premises: Facts) -> Fact:
    matrix = premise(premises, 0, Is.NONNEGATIVE)
    return Fact(Is.NONNEGATIVE, trace(matrix) * identity(matrix.shape.rows) - matrix)


def log_determinant_tangent(_: Context, premises: Facts) -> Fact:
    """log det A ≤ log det B + tr(B⁻¹A) - n, for positive definite A and B; strictly if they differ."""
    one, other = premise(premises, 0, Is.POSITIVE), premise(premises, 1, Is.POSITIVE)
    require(one.shape == other.shape, "the shapes differ")
    gain = log_abs(inverses.determinant(one)) - log_abs(inverses.determinant(other))
    differ = any(fact.shows(Fact(Is.NONZERO, (one - other) * side)) for fact in premises for side in (1, -1))
    gap = trace(inverses.inverse(other) * one) - of_size(one.shape.rows) - gain
    return Fact(Is.POSITIVE if differ else Is.NONNEGATIVE, gap)


def term_below_sum(_: Context, premises: Facts, position: Atom) -> Fact:
    """Where no term of a sum is negative, none exceeds the sum."""
    term = premise(premises, 0, Is.NONNEGATIVE)
    require(position in term.indices, "the premise is not about this index")
    return Fact(Is.NONNEGATIVE, sum_over(term, [position]) - term)


def by_squares(_: Context, premises: Facts, smaller: Poly) -> Fact:
    """a ≥ 0 and a² ≥ b² give a ≥ b, and strictly if the second is strict."""
    larger = premise(premises, 0, Is.NONNEGATIVE)
    require(larger.is_scalar and smaller.is_scalar, "these are not scalars")
    premise(premises, 1, Is.NONNEGATIVE, larger**2 - smaller**2)
    return Fact(_strictness(premises[1]), larger - smaller)
