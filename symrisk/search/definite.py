"""Showing that a matrix is positive (semi)definite, or invertible."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.algebra.atoms import Kind, transposed
from symrisk.algebra.fractions import cancel, reciprocal, split_content
from symrisk.algebra.matrices import determinant, inverse, is_explicit, pseudoinverse
from symrisk.algebra.moments import Variables
from symrisk.algebra.poly import Poly, constant, identity, of, of_word, unit
from symrisk.algebra.substitution import nested_atoms
from symrisk.kernel import Fact, Is, Step
from symrisk.search.completion import FAILURES
from symrisk.search.knowledge import Knowledge
from symrisk.search.squares import sum_of_squares


def recalled(known: Knowledge, kind: Is, poly: Poly) -> Step | None:
    return next((step for step in known.signs if step.fact.shows(Fact(kind, poly))), None)


def learn_definite_letters(known: Knowledge, *polys: Poly) -> None:
    """Learn which inverses, second moments and sums in the polys are definite: they serve as cores."""
    for atom in reversed(list(nested_atoms(*polys))):
        letter = of(atom)
        if (
            letter.is_scalar
            or letter.shape != letter.T.shape
            or atom.indices
            or not known.is_new("definite", atom)
        ):
            continue
        with suppress(*FAILURES):
            if atom.kind is Kind.INVERSE:
                for side in (atom.args[0], -atom.args[0]):
                    if step := matrix_sign(known, Is.POSITIVE, side, depth=1):
                        known.learn(step)
                        known.learn(known.infer("definite_inverse", [step]))
                        break
            elif atom.kind is Kind.MOMENT and atom.symmetric:
                for step in _second_moments(known, atom.args[0], atom.randoms):
                    known.learn(step)
            elif atom.kind is Kind.SUM:
                body, indices = known.opened(atom)
                step = _of_monomial(known, Is.NONNEGATIVE, body)
                for position in indices:
                    step = step and known.infer("sum_up", [step], position)
                if step:
                    known.learn(step)


def _second_moments(known: Knowledge, body: Poly, given: Variables) -> Iterator[Step]:
    ((_, word),) = body.terms
    row = of_word(word[len(word) // 2 :])
    one = known.infer("unit_matrix", (), row.shape.rows)
    for half in (row, row - known.context.read.randomness.expect(row, given)):
        yield known.infer("expect", [known.infer("congruence", [one], half)], given)


def matrix_sign(known: Knowledge, kind: Is, poly: Poly, depth: int = 5) -> Step | None:
    with suppress(*FAILURES):
        if step := recalled(known, kind, poly) or _term_by_term(known, kind, poly):
            return step
        normal, bridge = known.simplified(poly)
        if not normal:
            return bridge if kind is Is.NONNEGATIVE else None
        step = _by_pivots(known, kind, normal) if is_explicit(normal) else None
        if step is None and depth > 1:
            step = _term_by_term(known, kind, normal) or sum_of_squares(known, kind, normal, depth=depth)
        if step:
            return known.infer("add", [step, bridge])
        if kind is Is.POSITIVE and (invertible := _plainly_invertible(known, poly)):
            step = matrix_sign(known, Is.NONNEGATIVE, poly, depth)
            return step and known.infer("definite", [step, invertible])
    return None


def _term_by_term(known: Knowledge, kind: Is, poly: Poly) -> Step | None:
    terms = [factor * of_word(word, poly.shape.rows) for word, factor in poly.by_word().items()]
    steps = []
    for term in terms:
        step = (_of_monomial(known, kind, term) if kind is Is.POSITIVE else None) or _of_monomial(
            known, Is.NONNEGATIVE, term
        )
        if step is None:
            return None
        steps.append(step)
    total = known.infer("add", steps) if steps else None
    return total if total and total.fact.says(kind) else None


def _of_monomial(known: Knowledge, kind: Is, term: Poly) -> Step | None:
    """c BᵀCB, where C is the identity or is known to be definite."""
    ((word, factor),) = term.by_word().items()
    for length in range(len(word) // 2 + 1):
        head, middle, tail = word[:length], word[length : len(word) - length], word[len(word) - length :]
        if head != transposed(tail):
            break
        outer = of_word(tail, term.shape.rows)
        size = outer.shape.rows
        core = recalled(known, kind, of_word(middle)) if middle else known.infer("unit_matrix", (), size)
        step = core and (_sandwiched(known, kind, core, outer) if tail else core)
        if step and (sign := known.by_arithmetic(kind, factor)):
            return known.infer("scale", [sign, step])
    return None


def _sandwiched(known: Knowledge, kind: Is, core: Step, outer: Poly) -> Step | None:
    if kind is Is.NONNEGATIVE:
        return known.infer("congruence", [core], outer)
    for left in _left_inverses(known, outer):
        with suppress(*FAILURES):
            gap, step = known.simplified(left * outer - identity(outer.shape.columns))
            if not gap:
                return known.infer("injective_congruence", [core, step], outer, left)
    return None


def _left_inverses(known: Knowledge, matrix: Poly) -> Iterator[Poly]:
    """Guesses, from the equations that end in I, and letter by letter."""
    ((_, word),) = matrix.terms
    yield inverse(matrix.T * matrix) * matrix.T
    yield inverse(matrix) if matrix.shape == matrix.T.shape else pseudoinverse(matrix)
    for equation in known.equations:
        lead, rest = equation.rule.word, equation.rule.rest
        if lead[-len(word) :] == word and len(lead) > len(word) and list(rest.by_word()) == [()]:
            yield of_word(lead[: -len(word)]) * reciprocal(Poly(rest.terms))
    for at in range(1, len(word)):
        first = of_word(word[:at])
        for left in _left_inverses(known, first):
            if not known.normal(left * first - identity(first.shape.columns)):
                yield from (other * left for other in _left_inverses(known, of_word(word[at:])))
                break


def _by_pivots(known: Knowledge, kind: Is, matrix: Poly) -> Step | None:
    """Symmetric elimination of a matrix that is written out."""
    size, parts, rest = matrix.shape.rows, [], known.context.read.written_out(matrix)
    for at in range(int(size.data)):
        column = rest * unit(constant(at + 1), size)
        pivot = cancel(unit(constant(at + 1), size).T * column)
        if pivot:
            sign = known.by_arithmetic(Is.NONNEGATIVE, pivot)
            row = cancel(column.T * reciprocal(pivot))
            if sign is None or (known.context.missing(row) and not known.is_nonzero(pivot)):
                return None
            parts.append(known.infer("congruence", [sign], row))
            rest = cancel(rest - parts[-1].poly)
    step = known.infer("add", parts) if parts and not rest else None
    if step and kind is Is.POSITIVE:
        invertible = _plainly_invertible(known, step.poly)
        return invertible and known.infer("definite", [step, invertible])
    return step


def _plainly_invertible(known: Knowledge, matrix: Poly) -> Step | None:
    if step := recalled(known, Is.INVERTIBLE, matrix):
        return step
    with suppress(*FAILURES):
        if is_explicit(matrix):
            step = known.by_arithmetic(Is.NONZERO, determinant(matrix))
            return step and known.infer("nonsingular", [step], matrix)
        if known.is_nonzero(split_content(matrix)[0]):
            guess = inverse(matrix)
            step = known.simplified(matrix * guess - identity(matrix.shape.rows))[1]
            return known.infer("one_sided_inverse", [step], matrix, guess)
    return None


def invertibility(known: Knowledge, matrix: Poly) -> Step | None:
    if matrix.is_scalar:
        return known.by_arithmetic(Is.NONZERO, matrix)
    step = _plainly_invertible(known, matrix) or matrix_sign(known, Is.POSITIVE, matrix, depth=1)
    if step:
        known.learn(step)
    return step
