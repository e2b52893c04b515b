"""Showing that a matrix is positive (semi)definite, or invertible."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.kernel import Fact, Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.inverses import determinant, inverse, is_explicit, pseudoinverse
from symrisk.kernel.normal_form.poly import Atom, Poly, identity, of, of_word, transposed
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal, split_content
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms
from symrisk.prover.completion import FAILURES, first_of
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.pivots import by_pivots, corners_and_complements
from symrisk.prover.sums_of_squares import sum_of_squares


def recalled(known: Knowledge, kind: Is, poly: Poly) -> Step | None:
    return next((step for step in known.signs if step.fact.shows(Fact(kind, poly))), None)


def learn_definite_letters(known: Knowledge, *polys: Poly) -> None:
    """Learn which inverses, second moments and sums in the polys are definite: they serve as cores."""
    sources = [
        corners_and_complements(known, s) for s in known.signs if _is_core(s) and known.is_new("blocks", s)
    ]
    for atom in reversed(list(nested_atoms(*polys))):
        is_square = not of(atom).is_scalar and atom.shape == atom.T.shape
        if is_square and atom.kind in _DEFINITE and not atom.indices and known.is_new("definite", atom):
            sources.append(_DEFINITE[atom.kind](known, atom))
    for source in sources:
        with suppress(*FAILURES):
            for step in source:
                known.learn(step)


def _is_core(step: Step) -> bool:
    return step.fact.says(Is.NONNEGATIVE) and not step.poly.is_scalar


def _of_inverse(known: Knowledge, atom: Atom) -> Iterator[Step]:
    matrix = atom.args[0]
    step = matrix_sign(known, Is.POSITIVE, matrix, depth=1) or matrix_sign(
        known, Is.POSITIVE, -matrix, depth=1
    )
    if step:
        others = [s for s in known.signs if s.fact.kind is Is.POSITIVE and s.poly.shape == matrix.shape]
        yield from (step, known.infer("definite_inverse", [step]))
        for other in others:
            if other.poly != step.poly and all(
                letter.kind is not Kind.INVERSE for letter in other.poly.atoms()
            ):
                yield from filter(None, (_reversed(known, step, other), _reversed(known, other, step)))


def _reversed(known: Knowledge, larger: Step, smaller: Step) -> Step | None:
    """A ⪰ B ≻ 0 gives B⁻¹ - A⁻¹ ⪰ 0, as DBD + A⁻¹(A - B)A⁻¹ with D that difference."""
    gap = matrix_sign(known, Is.NONNEGATIVE, larger.poly - smaller.poly, depth=1)
    if gap is None:
        return None
    one, other = inverse(larger.poly), inverse(smaller.poly)
    step = known.infer(
        "add", [known.infer("congruence", [smaller], other - one), known.infer("congruence", [gap], one)]
    )
    rest, bridge = known.simplified(other - one - step.poly)
    return None if rest else known.infer("add", [step, bridge])


def _of_moment(known: Knowledge, atom: Atom) -> Iterator[Step]:
    ((_, word),) = atom.args[0].terms
    row = of_word(word[len(word) // 2 :])
    one = known.infer("unit_matrix", (), row.shape.rows)
    for half in (
        (row, row - known.context.read.randomness.expect(row, atom.randoms)) if atom.symmetric else ()
    ):
        yield known.infer("expect", [known.infer("congruence", [one], half)], atom.randoms)


def _of_sum(known: Knowledge, atom: Atom) -> Iterator[Step]:
    yield from filter(None, [_summand_by_summand(known, of(atom))])


_DEFINITE = {Kind.INVERSE: _of_inverse, Kind.MOMENT: _of_moment, Kind.SUM: _of_sum}


def _summand_by_summand(known: Knowledge, poly: Poly) -> Step | None:
    """A matrix that is one indexed sum, from the sign of its summand."""
    sums = {
        atom: known.opened(atom.upright)
        for atom in poly.atoms()
        if atom.kind is Kind.SUM and not of(atom).is_scalar
    }
    if not sums or len({tuple(indices) for _, indices in sums.values()}) > 1:
        return None
    body = cancel(map_atoms(poly, {a: b.T if a.flipped else b for a, (b, _) in sums.items()}.get))
    step = _term_by_term(known, Is.NONNEGATIVE, body)
    for position in next(iter(sums.values()))[1]:
        step = step and known.infer("sum_up", [step], position)
    return step if step and step.fact.shows(Fact(Is.NONNEGATIVE, poly)) else None


def matrix_sign(known: Knowledge, kind: Is, poly: Poly, depth: int = 6) -> Step | None:
    if poly.is_scalar:
        return known.by_arithmetic(kind, poly)
    return first_of(
        lambda: recalled(known, kind, poly),
        lambda: _term_by_term(known, kind, poly),
        lambda: _summand_by_summand(known, poly) if kind is Is.NONNEGATIVE else None,
        lambda: by_pivots(known, poly, matrix_sign) if kind is Is.NONNEGATIVE and depth > 1 else None,
        lambda: _in_normal_form(known, kind, poly, depth),
        lambda: _as_invertible(known, poly, depth) if kind is Is.POSITIVE else None,
    )


def _in_normal_form(known: Knowledge, kind: Is, poly: Poly, depth: int) -> Step | None:
    normal, bridge = known.simplified(poly)
    if not normal:
        return bridge if kind is Is.NONNEGATIVE else None
    if depth == 1 or is_explicit(normal):
        return None
    step = first_of(
        lambda: _term_by_term(known, kind, normal), lambda: sum_of_squares(known, kind, normal, depth=depth)
    )
    return step and known.infer("add", [step, bridge])


def _as_invertible(known: Knowledge, poly: Poly, depth: int) -> Step | None:
    invertible = _plainly_invertible(known, poly)
    step = invertible and matrix_sign(known, Is.NONNEGATIVE, poly, 2 if is_explicit(poly) else depth)
    return invertible and step and known.infer("definite", [step, invertible])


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
    with suppress(*FAILURES):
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
    if step is None and (opposite := matrix_sign(known, Is.POSITIVE, -matrix, depth=1)):
        law = known.infer("inverse_law", [opposite], False)
        step = known.infer("one_sided_inverse", [law], matrix, inverse(matrix))
    if step:
        known.learn(step)
    return step
