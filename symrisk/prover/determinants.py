"""Equations between determinants: products, low-rank updates and blocks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from symrisk.kernel import Step
from symrisk.kernel.normal_form.inverses import determinant, inverse
from symrisk.kernel.normal_form.poly import Atom, Poly, identity, of_word, total
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.prover.completion import FAILURES
from symrisk.prover.definite import invertibility
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.pivots import parts_of

_MOST_SUMMANDS = 5


def laws(known: Knowledge, atom: Atom, atoms: list[Atom]) -> Iterator[Step]:
    matrix = atom.args[0]
    written = [other for other in nested_atoms(*known.subexpressions()) if other in atoms]
    for other in written if atom in written else ():
        if other.args[0].shape == matrix.shape and (other != atom or matrix != matrix.T):
            for right in dict.fromkeys((other.args[0], other.args[0].T)):
                yield known.infer("determinant_of_product", (), matrix, right)
                yield known.infer("determinant_of_product", (), matrix.T, right)
    for base, left, right in _updates(matrix):
        with suppress(*FAILURES):
            is_plain = list(base.by_word()) == [()]
            if (atom in written or is_plain) and (step := invertibility(known, base)):
                yield known.infer("determinant_of_update", [step], left, right)
    with suppress(*FAILURES):
        yield from _by_blocks(known, matrix)
    for equation in known.equations:
        lead = equation.lead
        if equation.rule.word and lead.shape == lead.T.shape and atom in nested_atoms(determinant(lead)):
            scale = equation.step.poly.terms[equation.rule.scalars, equation.rule.word]
            yield known.infer("determinant_of_equal", [equation.step], lead * scale)


def _updates(matrix: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """The ways to write the matrix as D + UV, where the words of UV all start with the letters of U."""
    parts = {word: factor * of_word(word, matrix.shape.rows) for word, factor in matrix.by_word().items()}
    sizes = range(1, len(parts)) if len(parts) <= _MOST_SUMMANDS else [len(parts) - 1]
    for words in (chosen for size in sizes for chosen in combinations(parts, size)):
        update = total((parts[word] for word in words), matrix.shape)
        for length in range(min(map(len, words)) + 1):
            if len({word[:length] for word in words}) == 1:
                left = of_word(words[0][:length], matrix.shape.rows)
                tails = [f * of_word(w[length:], left.shape.columns) for w, f in update.by_word().items()]
                yield matrix - update, left, total(tails, tails[0].shape)


def _by_blocks(known: Knowledge, matrix: Poly) -> Iterator[Step]:
    """Factor out a diagonal block A: the matrix is I with A's columns, times what has I in those columns."""
    whole, one = identity(matrix.shape.rows), known.infer("unit_matrix", (), matrix.shape.rows)
    selectors = parts_of(matrix)
    unity = total((part * part.T for part in selectors), matrix.shape)
    for side, part in ((side, part) for side in (matrix, matrix.T) for part in selectors):
        corner, column = part.T * side * part, (side - whole) * part
        factor = whole + column * part.T
        if side * part == part * corner:
            rest = side - column * part.T
            yield known.infer("determinant_of_product", (), rest, factor)
        elif side is matrix and invertibility(known, corner):
            rest = (whole - column * inverse(corner) * part.T) * side
            yield known.infer("determinant_of_product", (), factor, rest)
        else:
            continue
        yield known.infer("determinant_of_update", [one], column, part.T)
        for other in selectors:
            yield known.infer("determinant_of_update", [one], (rest - unity) * other, other.T)
