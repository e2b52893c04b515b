"""Showing the sign of a scalar: gather facts about its atoms, then leave the arithmetic to the solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.inverses import determinant
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    of,
    of_scalars,
    of_word,
    ones,
    total,
    trace,
    transposed,
)
from symrisk.kernel.normal_form.rational_functions import factorise, power_of_factor, together
from symrisk.kernel.normal_form.rewrite import readings
from symrisk.kernel.normal_form.scalar_functions import log_abs
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.sums import IndexRole
from symrisk.language import ONE, Op
from symrisk.prover.completion import FAILURES, first_of
from symrisk.prover.definite import learn_definite_letters, matrix_sign
from symrisk.prover.inner_products import inner_product_facts
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.sums_of_squares import cores, sum_of_squares
from symrisk.prover.tangents import averaged_facts, exponent_hints

_FEW_VECTORS = 4
_STRUCTURED = (Kind.TRACE, Kind.SUM, Kind.MOMENT, Kind.DETERMINANT)


def scalar_sign(known: Knowledge, kind: Is, poly: Poly, is_thorough: bool = False) -> Step | None:
    with suppress(*FAILURES):
        normal, bridge = known.simplified(poly)
        step = known.by_arithmetic(kind, normal) or _with_more_facts(known, kind, normal, is_thorough)
        return step and known.infer("add", [step, bridge])
    return None


def _with_more_facts(known: Knowledge, kind: Is, goal: Poly, is_thorough: bool) -> Step | None:
    related = [goal, *(step.poly for step in known.scalar_facts(goal))]
    learn_definite_letters(known, *related)
    facts = atom_facts(known, *related)

    def with_also(more: Iterable[Step]) -> Step | None:
        new = list(more)
        return known.by_arithmetic(kind, goal, [*facts, *new]) if new else None

    def with_exponents() -> Step | None:
        attempts = (known.by_arithmetic(kind, goal, facts, hint) for hint in exponent_hints(goal, related))
        return next(filter(None, attempts), None)

    def with_averages() -> Step | None:
        more = averaged_facts(known, goal, partial(_learn_signs, known))
        has_log = any(atom.kind is Kind.LOG and atom.args[0].atom for atom in goal.atoms())
        return with_also(more) or (
            known.by_arithmetic(kind, goal, [*facts, *more], [goal]) if more and has_log else None
        )

    def with_squares() -> Step | None:
        facts.extend(_definite_forms(known, goal) if kind is not Is.NONNEGATIVE else ())
        facts.extend(_squares_among(known, goal, facts))
        return known.by_arithmetic(kind, goal, facts)

    def with_determinants() -> Step | None:
        more = list(map(known.rewritten, log_determinant_facts(known, *related)))
        if not more:
            return None
        more += [*facts, *atom_facts(known, *(step.poly for step in more))]
        logs = [log_abs(term) for term in goal.summands()] if len(goal.terms) == 2 else []
        return known.by_arithmetic(kind, goal, more, [logs[0] - logs[1]] if logs else [])

    step = first_of(lambda: with_also(facts), with_exponents)
    if step or not is_thorough or not any(atom.kind in _STRUCTURED for atom in nested_atoms(*related)):
        return step
    return first_of(
        lambda: with_also(map(known.rewritten, _second_moment_facts(known))),
        with_determinants,
        with_averages,
        lambda: with_also(inner_product_facts(known, *related, most=_FEW_VECTORS)),
        with_squares,
        lambda: with_also(inner_product_facts(known, *related)),
    )


def _second_moment_facts(known: Knowledge) -> Iterator[Step]:
    """0 ≤ 1ᵀC1 ≤ n tr C, for each covariance matrix that the equations fix."""
    learn_definite_letters(known, *(equation.lead for equation in known.equations))
    for step in list(known.signs):
        if step.rule == "expect" and not step.poly.is_scalar:
            for core in (step, known.infer("below_trace", [step])):
                yield known.infer("congruence", [core], ones(step.poly.shape.rows))


def _learn_signs(known: Knowledge, poly: Poly) -> None:
    for step in atom_facts(known, poly):
        known.learn(step)


def _squares_among(known: Knowledge, goal: Poly, facts: list[Step]) -> list[Step]:
    """Sums of squares for the goal, for its factors, and for what is under its roots."""
    numerator = together(goal)[0]
    parts = [power_of_factor(base, 1) for base, _ in factorise(numerator)[1] if len(base.terms) > 1]
    parts = [goal, *(side for part in parts for side in (part, -part))]
    parts += [atom.args[0] for atom in goal.atoms() if atom.kind in (Kind.ABS, Kind.FACTOR) and not atom.sign]
    more = [*facts, *known.scalar_facts(goal)]
    if any(atom.kind is Kind.ABS for atom in goal.atoms()):
        parts.remove(goal)
    for part in dict.fromkeys(parts):
        if step := sum_of_squares(known, Is.NONNEGATIVE, known.normal(part), more):
            return [step]
    return []


def atom_facts(known: Knowledge, *polys: Poly) -> list[Step]:
    found: list[Step] = []
    for atom in nested_atoms(*polys):
        if (
            atom.kind in _SIGNS
            and of(atom).is_scalar
            and not any(index.data.role is IndexRole.BOUND for index in atom.indices)
            and atom not in known.in_question
        ):
            known.in_question.add(atom)
            with suppress(*FAILURES):
                found.extend(step for step in _SIGNS[atom.kind](known, atom) if step)
            known.in_question.discard(atom)
    return found


def _of_trace(known: Knowledge, atom: Atom) -> Iterator[Step | None]:
    if not atom.data[0].is_row:
        for word in dict.fromkeys(readings(atom.data)):
            size = word[0].shape.rows
            for cut in (cut for cut, letter in enumerate(word) if letter.shape.rows is size):
                left = _best_sign(known, of_word(word[:cut], size))
                right = left and _best_sign(known, of_word(word[cut:]))
                if left and right:
                    yield known.infer("trace_of_product", [left, right])
                    return
        return
    word = atom.data
    for length in range(1, len(word) // 2 + 1):
        if word[:length] != transposed(word[-length:]):
            break
        outer = of_word(word[-length:])
        if core := _best_sign(known, of_word(word[length:-length], outer.shape.rows)):
            yield known.infer("congruence", [core], outer)
            if core.fact.kind is Is.POSITIVE and (vector := nonzero_matrix(known, outer)):
                yield known.infer("definite_form", [core, vector])
                return


def _best_sign(known: Knowledge, matrix: Poly) -> Step | None:
    if matrix != matrix.T and known.normal(matrix - matrix.T):
        return None
    return matrix_sign(known, Is.POSITIVE, matrix, depth=1) or matrix_sign(
        known, Is.NONNEGATIVE, matrix, depth=1
    )


def nonzero_matrix(known: Knowledge, matrix: Poly) -> Step | None:
    step = next((s for s in known.signs if s.poly == matrix and s.fact.says(Is.NONZERO)), None)
    if step is None and (norm := known.by_arithmetic(Is.NONZERO, trace(matrix.T * matrix))):
        return known.infer("nonzero_by_norm", [norm], matrix)
    return step


def _definite_forms(known: Knowledge, goal: Poly) -> list[Step]:
    """For each D ≠ 0: that tr(DᵀCD) > 0 for each known C ≻ 0, and for the C that the goal has."""
    found = []
    for vector in [s for s in known.signs if s.fact.kind is Is.NONZERO and not s.poly.is_scalar]:
        for side in (vector, known.infer("transpose", [vector])):
            if side.poly.shape.rows is not ONE:
                own = _form_in(goal, side.poly)
                steps = [
                    *cores(known, side.poly.shape.rows),
                    *([matrix_sign(known, Is.POSITIVE, own)] if own else []),
                ]
                definite = [step for step in steps if step and step.fact.kind is Is.POSITIVE]
                found += [known.infer("definite_form", [core, side]) for core in definite]
    return found


def _form_in(goal: Poly, vector: Poly) -> Poly | None:
    """The symmetric H for which the goal is tr(DᵀHD)."""
    letter, parts = vector.atom, []
    for (scalars, _), number in goal.terms.items():
        own = [(atom, power) for atom, power in scalars if letter and atom.symbols >= letter.symbols]
        if letter is None or not own or any(atom.kind is not Kind.TRACE for atom, _ in own):
            return None
        rest = of_scalars(item for item in scalars if item not in own) * number
        words = [
            [w for w in readings(atom.data) if w[-1] == letter] for atom, power in own for _ in range(power)
        ]
        if len(words) == 1 and (inner := [w[1:-1] for w in words[0] if w[0] == letter.T]):
            parts.append(rest * of_word(inner[0], letter.shape.rows))
        elif len(words) == 2 and all(words) and letter.is_column:
            parts.append(rest * of_word(words[0][0][:-1]).T * of_word(words[1][0][:-1]))
        else:
            return None
    form = total(parts, parts[0].shape) if parts else None
    return form and (form + form.T) * Fraction(1, 2)


def _of_determinant(known: Knowledge, atom: Atom) -> Iterator[Step | None]:
    step = _best_sign(known, atom.args[0])
    step = step or next((s for s in known.signs if s.poly in (atom.args[0], atom.args[0].T)), None)
    step = step or next((s for s in known.signs if _is_factor_of_determinant(atom, s)), None)
    yield step and known.infer("sign_of_determinant", [step])


def _is_factor_of_determinant(atom: Atom, step: Step) -> bool:
    """The normal form takes a scalar and a sign out of a determinant."""
    is_definite = step.fact.kind is Is.POSITIVE and step.poly.shape == atom.args[0].shape
    return is_definite and atom in determinant(step.poly).atoms()


def _of_sum(known: Knowledge, atom: Atom) -> Iterator[Step | None]:
    body, indices = known.opened(atom)
    step = scalar_sign(known, Is.POSITIVE, body) or scalar_sign(known, Is.NONNEGATIVE, body)
    for position in indices:
        step = step and known.infer("sum_up", [step], position)
    yield step


def _of_moment(known: Knowledge, atom: Atom) -> Iterator[Step | None]:
    step = scalar_sign(known, Is.POSITIVE, atom.args[0]) or scalar_sign(known, Is.NONNEGATIVE, atom.args[0])
    yield step and known.infer("expect", [step], atom.randoms)


_SIGNS = {
    Kind.TRACE: _of_trace,
    Kind.DETERMINANT: _of_determinant,
    Kind.SUM: _of_sum,
    Kind.MOMENT: _of_moment,
}


def log_determinant_facts(known: Knowledge, *polys: Poly) -> Iterator[Step]:
    """The tangent to log det at each of the definite matrices in play, and at the identity."""
    matrices = [atom.args[0] for atom in nested_atoms(*polys) if atom.kind is Kind.DETERMINANT]
    written = known.subexpressions(Op.DETERMINANT) if matrices else []
    steps = [
        step for m in dict.fromkeys((*written, *matrices)) if (step := matrix_sign(known, Is.POSITIVE, m, 1))
    ]
    steps += [
        known.infer("unit_matrix", (), size) for size in dict.fromkeys(s.poly.shape.rows for s in steps)
    ]
    for step in steps:
        known.learn(step)
        known.learn(known.infer("definite_inverse", [step]))
        yield known.infer("trace", [known.infer("inverse_law", [step], True)])
    for one, other in permutations(steps, 2):
        if one.poly.shape == other.poly.shape:
            apart = [s for s in known.signs if s.poly in (one.poly - other.poly, other.poly - one.poly)]
            yield known.infer("log_determinant_tangent", [one, other, *apart])
