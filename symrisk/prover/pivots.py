"""Symmetric elimination, for matrices that are written out by entries or by blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.inverses import inverse, is_explicit, selector
from symrisk.kernel.normal_form.poly import Poly, identity
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.language import ONE
from symrisk.prover.knowledge import Knowledge

SignOf = Callable[[Knowledge, Is, Poly], Step | None]


def parts_of(matrix: Poly) -> list[Poly]:
    """The selectors of the entries or blocks that a matrix is written in."""
    sizes = next((letter.data[0] for letter in matrix.atoms() if letter.kind is Kind.BLOCK), ())
    if not sizes and is_explicit(matrix):
        sizes = (ONE,) * int(matrix.shape.rows.data)
    parts = [selector(sizes, at) for at in range(len(sizes))]
    return [part for part in parts if part.shape.rows is matrix.shape.rows]


def by_pivots(known: Knowledge, matrix: Poly, sign_of: SignOf) -> Step | None:
    """M ⪰ 0, as the sum of RᵀPR over its pivots P."""
    selectors, steps = parts_of(matrix), []
    rest = sum(
        (one * (one.T * matrix * other) * other.T for one in selectors for other in selectors), matrix * 0
    )
    for part in selectors:
        pivot = cancel(part.T * rest * part)
        beside = cancel(part.T * rest - pivot * part.T)
        if pivot:
            sign = sign_of(known, Is.POSITIVE, pivot) if beside else None
            sign = sign or sign_of(known, Is.NONNEGATIVE, pivot)
            if sign is None:
                return None
            known.learn(sign)
            row = part.T + cancel(inverse(pivot) * beside) if beside else part.T
            steps.append(known.infer("congruence", [sign], row))
            rest = known.normal(rest - steps[-1].poly)
    if not steps:
        return None
    gap, bridge = known.simplified(matrix - known.infer("add", steps).poly)
    return None if gap else known.infer("add", [*steps, bridge])


def corners_and_complements(known: Knowledge, step: Step) -> Iterator[Step]:
    """The diagonal blocks of a definite matrix are definite, and so are their Schur complements."""

    def restricted(outer: Poly, left_inverse: Poly) -> Step:
        if step.fact.kind is not Is.POSITIVE:
            return known.infer("congruence", [step], outer)
        bridge = known.simplified(left_inverse * outer - identity(outer.shape.columns))[1]
        return known.infer("injective_congruence", [step, bridge], outer, left_inverse)

    selectors = parts_of(step.poly)
    yield from (restricted(part, part.T) for part in selectors)
    for part, other in ((part, other) for part in selectors for other in selectors if part != other):
        corner = part.T * step.poly * part
        yield restricted(other - part * inverse(corner) * part.T * step.poly * other, other.T)
