"""Guessing where a quadratic in a vector or matrix is stationary, under linear or quadratic constraints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product as choices

from symrisk.errors import Undecided
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.inverses import inverse, pseudoinverse
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    constant,
    of,
    of_word,
    ones,
    total,
    trace,
    transposed,
    zeros,
)
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal, split_content
from symrisk.kernel.normal_form.scalar_functions import abs_power
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.prover.closed_forms.support import FAILURES


def at_zero(poly: Poly, unknown: Atom) -> Poly:
    return substitute(poly, {unknown: zeros(unknown.shape)})


def inverses(matrix: Poly) -> Iterator[Poly]:
    """The inverse of a square matrix, which may not exist, and then a generalised one."""
    with suppress(*FAILURES):
        yield inverse(matrix)
    scalar, primitive = split_content(matrix)
    words = list(primitive.by_word())
    half = words[0][len(words[0]) // 2 :] if len(words) == 1 else ()
    if half and words[0] == transposed(half) + half:
        root = pseudoinverse(of_word(half))
        yield root * root.T * reciprocal(scalar)
    elif matrix:
        yield pseudoinverse(matrix)


def sandwich(poly: Poly, unknown: Atom) -> tuple[Poly, Poly]:
    """L and R, for a poly that is L Z R plus a constant. For a column Z, R is 1."""
    if unknown.is_column:
        jacobian = derivative(poly, unknown)
        if unknown in jacobian.symbols:
            raise Undecided("an equation is not linear")
        return jacobian.T if poly.is_scalar else jacobian, constant(1)
    pairs = []
    for word, factor in (poly - at_zero(poly, unknown)).by_word().items():
        if unknown not in word or unknown in factor.symbols:
            raise Undecided("an equation is not of the form L Z R = C")
        at = word.index(unknown)
        pairs.append((word[:at], word[at + 1 :], factor))
    if not pairs:
        raise Undecided("an equation does not mention the unknown")
    head, tail, scale = pairs[0]
    lefts = [c * of_word(left, unknown.shape.rows) for left, right, c in pairs if right == tail]
    rights = [c * of_word(right, unknown.shape.columns) for left, right, c in pairs if left == head]
    return total(lefts, lefts[0].shape), total(rights, rights[0].shape) * reciprocal(scale)


def _is_multiple_of_identity(poly: Poly) -> bool:
    return list(poly.by_word()) == [()]


def stationary_points(gradient: Poly, constraints: Sequence[Poly], unknown: Atom) -> Iterator[Poly]:
    """Solutions of Lagrange's conditions: the free optimum, moved onto each constraint in turn."""
    left, right = sandwich(gradient, unknown)
    for near, far in choices(inverses(left), inverses(right)):
        free = -near * at_zero(gradient, unknown) * far
        yield from _projections(free, near, far, constraints, unknown)


def _projections(
    point: Poly, near: Poly, far: Poly, constraints: Sequence[Poly], unknown: Atom
) -> Iterator[Poly]:
    """`near` and `far` invert the curvature on the left and right, along the constraints that are met."""
    if not constraints:
        yield cancel(point)
        return
    constraint = constraints[0]
    is_turned = any(unknown.T in word for word in constraint.by_word()) and unknown != unknown.T
    constraint = constraint.T if is_turned else constraint
    left, right = sandwich(constraint, unknown)
    gap = substitute(constraint, {unknown: point})
    is_on_right = not _is_multiple_of_identity(right)
    for one, other in choices(inverses(left * near * left.T), inverses(right.T * far * right)):
        push, pull = near * left.T * one, other * right.T * far
        pull = pull if is_on_right else inverse(right)
        flatter = (near, far - far * right * pull) if is_on_right else (near - push * left * near, far)
        yield from _projections(point - push * gap * pull, *flatter, constraints[1:], unknown)


def pulls(gradient: Poly, unknown: Atom) -> list[Poly]:
    """The part of a gradient whose direction does not depend on the point."""
    if at_start := at_zero(gradient, unknown):
        return [at_start]
    return [way for way in map(of_word, gradient.by_word()) if unknown not in way.symbols]


def rays(gradient: Poly, quadratic: Poly, unknown: Atom) -> list[Poly]:
    """Where a linear form is greatest for the size of a quadratic, and lastly any direction."""
    form = sandwich(derivative(quadratic, unknown), unknown)[0] * Fraction(1, 2)
    return [*(inverse(form) * pull for pull in pulls(gradient, unknown)), ones(unknown.shape.rows)]


def on_ellipsoid(gradient: Poly, constraint: Poly, unknown: Atom) -> Iterator[Poly]:
    """Points z with (z - c)ᵀS(z - c) = r²: along S⁻¹ times the gradient's direction, and lastly any one."""
    slope = derivative(constraint, unknown)
    form = sandwich(slope, unknown)[0] * Fraction(1, 2)
    centre = -inverse(form) * at_zero(slope, unknown) * Fraction(1, 2)
    level = substitute(constraint, {unknown: centre})
    for direction in rays(substitute(gradient, {unknown: of(unknown) + centre}), constraint, unknown):
        square = cancel(level * reciprocal(trace(direction.T * form * direction)))
        for sign in (1, -1):
            yield centre + direction * abs_power(square, Fraction(1, 2)) * sign


def curvature_part(quadratic: Poly, unknown: Atom, step: Poly) -> Poly:
    """The terms of degree 2, at the step."""
    forward, backward = (substitute(quadratic, {unknown: way}) for way in (step, -step))
    return cancel((forward + backward) * Fraction(1, 2) - at_zero(quadratic, unknown))
