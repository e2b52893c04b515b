"""Consequences of the equations that completion does not reach, picked by what the goal looks like."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symrisk.budget import spend
from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly, Word, identity, of_word, total, trace, word_weight
from symrisk.kernel.normal_form.rational_functions import reciprocal
from symrisk.kernel.normal_form.rewrite import find, readings
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.sums import settle
from symrisk.language import ONE, Op
from symrisk.prover.completion import FAILURES, UNIT, Equation
from symrisk.prover.knowledge import Knowledge


def _has_outer_product(equation: Equation) -> bool:
    return any(
        a.is_column and b.is_row for _, w in equation.step.poly.terms for a, b in zip(w, w[1:], strict=False)
    )


def queue_in_context(known: Knowledge, goal: Poly) -> None:
    """Put each equation into each word of the goal that shows any of its terms.

    Completion misses these because a trace can be read from any letter, and because a row times a column
    leaves the word.
    """
    equations = [equation for equation in known.equations if not equation.step.poly.is_scalar]
    scalars = [e.step.poly for e in known.equations if e.step.poly.is_scalar and e.step.rule != "rewrite"]
    places = [(word, False) for _, word in goal.terms if word]
    places += [
        (w, True) for a in nested_atoms(goal, *scalars) if a.kind is Kind.TRACE for w in readings(a.data)
    ]

    def queue(equation: Equation, left: Word, right: Word, is_traced: bool) -> None:
        if known.is_new("context", (equation.step.poly, left, right, is_traced)):
            known.later(
                word_weight(left + right), partial(known.placed, equation.step, left, right, is_traced)
            )

    def queue_rotations(word: Word) -> None:
        for turn in readings(word):
            spend(len(equations))
            for equation in equations:
                if equation.rule.word and turn[: len(equation.rule.word)] == equation.rule.word:
                    queue(equation, (), turn[len(equation.rule.word) :], True)

    for equation in equations:
        lead, has_outer_product = equation.rule.word, _has_outer_product(equation)
        if (
            any(is_traced and not word[0].is_row for word, is_traced in places)
            and equation.lead.shape == equation.lead.T.shape
            and lead
        ):
            queue(equation, (), (), True)
            queue_rotations(lead)
        for word, is_traced in places:
            is_cyclic = is_traced and not word[0].is_row
            for part in equation.step.poly.by_word():
                spend(len(word))
                for at in find(word, part) if part else ():
                    left, right = word[:at], word[at + len(part) :]
                    if has_outer_product or (is_traced and part == lead) or (is_cyclic and not at):
                        queue(equation, left, right, is_traced)
                    if is_cyclic and not at and not has_outer_product:
                        queue_rotations(lead + right)


def vanishing(known: Knowledge, matrix: Poly) -> Step | None:
    """Z = 0 because ZᵀCZ = 0, for C = I or another positive definite matrix."""
    for side in (matrix, matrix.T):
        definite = [
            s
            for s in known.signs
            if s.fact.kind is Is.POSITIVE and s.poly.shape == identity(side.shape.rows).shape
        ]
        for core in [known.infer("unit_matrix", (), side.shape.rows), *definite]:
            gram = settle(side.T * core.poly * side)
            for is_traced in (False, True):
                gap, step = known.simplified(settle(trace(gram)) if is_traced else gram)
                if not gap:
                    step = known.infer(
                        "gram_zero", [step if is_traced else known.infer("trace", [step]), core], side
                    )
                    return step if side is matrix else known.infer("transpose", [step])
    return None


def cancel_grams(known: Knowledge) -> bool:
    """Learn XW = 0 from XᵀXW = 0, and Z = 0 from ‖Z‖ = 0."""
    found = False
    for matrix in [*known.subexpressions(Op.NORM), *_without_first_letter(known)]:
        if known.is_new("gram", (matrix, len(known.equations))):
            with suppress(*FAILURES):
                if not matrix.is_scalar and known.normal(matrix) and (step := vanishing(known, matrix)):
                    known.learn(step)
                    found = True
    return found


def null_vectors(known: Knowledge) -> Iterator[Step]:
    """From xᵀCx = 0 with C ⪰ 0, that Cx = 0."""
    for equation in list(known.equations):
        atom = equation.step.poly.atom
        for word in readings(atom.data) if atom and atom.kind is Kind.TRACE else ():
            for core in known.signs if word[0] == word[-1].T else ():
                if core.fact.says(Is.NONNEGATIVE) and core.poly == of_word(word[1:-1]):
                    yield known.infer("null_vector", [equation.step, core], of_word(word[-1:]))


def by_conditioning(known: Knowledge, goal: Poly) -> Iterator[Step]:
    """Use a stated conditional mean inside each mean, by the tower rule."""
    stated = [a for e in known.equations for a in e.lead.atoms() if a.kind is Kind.MOMENT and a.randoms]
    bodies = (
        [a.args[0] for a in nested_atoms(goal) if a.kind is Kind.MOMENT and not a.indices] if stated else []
    )
    written = [side for op in (Op.EXPECTATION, Op.COVARIANCE) if stated for side in known.subexpressions(op)]
    bodies += [*written, *(side * side.T for side in written if side.shape.columns is ONE)]
    for given in dict.fromkeys(atom.randoms for atom in stated):
        for body in dict.fromkeys(bodies):
            with suppress(*FAILURES):
                step = known.simplified(known.context.read.randomness.expect(body, given))[1]
                yield known.infer("expect", [step], frozenset())


def _without_first_letter(known: Knowledge) -> Iterator[Poly]:
    for equation in known.equations:
        groups = equation.step.poly.by_word()
        first = equation.rule.word[:1]
        if first and all(word[:1] == first and first[0].T in word[1:3] for word in groups):
            tails = [factor * of_word(word[1:]) for word, factor in groups.items()]
            yield total(tails, tails[0].shape)


def square_inverses(known: Knowledge) -> Iterator[Step]:
    """From AB = I with A square, that A is invertible."""
    for equation in list(known.equations):
        rest = equation.rule.rest
        if equation.rule.scalars or list(rest.by_word()) != [()] or len(equation.rule.word) < 2:
            continue
        scale = Poly(rest.terms)
        for at in range(1, len(equation.rule.word)):
            left, right = of_word(equation.rule.word[:at]), of_word(equation.rule.word[at:])
            if left.shape == right.shape and known.is_nonzero(scale):
                with suppress(*FAILURES):
                    other = right * reciprocal(scale)
                    step = known.simplified(left * other - identity(left.shape.rows))[1]
                    yield known.infer("one_sided_inverse", [step], left, other)


def moments_of_equations(known: Knowledge, goal: Poly) -> Iterator[Step]:
    """The means of equations between random quantities, alone and times each variable."""
    moments = [atom for atom in nested_atoms(goal) if atom.kind is Kind.MOMENT]
    variables = dict.fromkeys(v for atom in moments for v in sorted(atom.args[0].randoms))
    for equation in list(known.equations) if moments else ():
        step = equation.step
        factors = [UNIT, *(of_word((variable.T,)) for variable in variables)] if step.poly.randoms else []
        for factor in factors:
            with suppress(*FAILURES):
                if factor.is_scalar or step.poly.shape.columns is factor.shape.rows:
                    yield known.infer("expect", [known.times(UNIT, step, factor)], frozenset())
