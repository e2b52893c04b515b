"""How one inverse follows from another: resolvents and rank-one updates."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.inverses import inverse
from symrisk.kernel.normal_form.poly import Atom, Poly, of, of_word
from symrisk.kernel.normal_form.rational_functions import reciprocal
from symrisk.prover.completion import UNIT
from symrisk.prover.definite import invertibility
from symrisk.prover.knowledge import Knowledge


def resolvent(known: Knowledge, one: Step, other: Step) -> Step:
    """For invertible A and B: A⁻¹(A - B)B⁻¹ + A⁻¹ - B⁻¹ = 0, in which what they share cancels."""
    left, right = known.infer("inverse_law", [one], True), known.infer("inverse_law", [other], False)
    sides = known.times(UNIT, left, inverse(other.poly)), known.times(-inverse(one.poly), right)
    return known.infer("add", sides)


def rank_one_update(known: Knowledge, letter: Atom) -> Iterator[Step]:
    """The inverse of D + uvᵀ in terms of that of D: multiply the resolvent by u, and solve."""
    matrix = letter.args[0]
    for word, factor in matrix.by_word().items():
        cut = next((at for at, part in enumerate(word) if at and part.is_row), None)
        base = None if cut is None else invertibility(known, matrix - factor * of_word(word))
        if base is None:
            continue
        column, row = factor * of_word(word[:cut]), of_word(word[cut:]) * inverse(base.poly)
        both = resolvent(known, known.infer("inverse_exists", (), of(letter)), base)
        closed = known.times(UNIT, both, column)
        scale: Poly = row * column + 1
        nonzero = known.by_arithmetic(Is.NONZERO, scale, [known.times(of_word(word[cut:]), closed)])
        if nonzero or known.is_nonzero(scale):
            yield from filter(None, (nonzero, base))
            yield known.infer("add", [both, known.times(-reciprocal(scale), closed, row)])
            return
