"""Showing that the hypotheses cannot all hold."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from itertools import product as choices

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.poly import Poly, constant, identity, of_word
from symrisk.prover.atom_equations import learn_inverse
from symrisk.prover.completion import FAILURES
from symrisk.prover.definite import learn_definite_letters
from symrisk.prover.identities import prepare
from symrisk.prover.inner_products import inner_product_facts
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import atom_facts

_MOST_BOUNDS = 30


def prove_absurd(known: Knowledge) -> Step | None:
    """That 1 = 0."""
    for step in list(known.signs):
        if step.fact.says(Is.INVERTIBLE) and not step.poly.is_scalar:
            with suppress(*FAILURES):
                learn_inverse(known, step)
    prepare(known, constant(0))
    facts: list[Step] = []
    for source in (_about_matrices, _about_atoms):
        with suppress(*FAILURES):
            facts.extend(source(known))
        with suppress(*FAILURES):
            return known.infer("arithmetic", known.scalar_facts(None, facts), Is.ZERO, constant(1))
    return None


def _about_matrices(known: Knowledge) -> Iterator[Step]:
    invertible = [step for step in known.signs if step.fact.says(Is.INVERTIBLE) and not step.poly.is_scalar]
    for equation in known.equations:
        step, rule = equation.step, equation.rule
        if step.poly.shape != step.poly.T.shape:
            yield known.infer("trace", [known.times(step.poly.T, step)])
        elif not step.poly.is_scalar:
            yield known.infer("trace", [step])
            if rule.word and not rule.scalars and rule.rest == identity(rule.rest.shape.rows):
                word = of_word(rule.word)
                invertible.append(
                    known.infer("one_sided_inverse", [known.simplified(word - rule.rest)[1]], word, rule.rest)
                )
    for step in known.signs:
        if step.fact.says(Is.NONNEGATIVE):
            yield known.infer("trace", [step])
        if step.fact.says(Is.NONZERO) and not step.poly.is_scalar:
            yield known.infer("definite_form", [known.infer("unit_matrix", (), step.poly.shape.rows), step])
    for step in invertible:
        known.learn(known.infer("sign_of_determinant", [step]))
        yield known.infer("rank_of_invertible", [step])
        yield from _rank_bounds(known, step.poly)


def _rank_bounds(known: Knowledge, matrix: Poly) -> Iterator[Step]:
    passed = [dict.fromkeys(letter.shape.rows for letter in word) for word in sorted(matrix.by_word())]
    for sizes in islice(choices(*passed), _MOST_BOUNDS):
        yield known.infer("rank_bound", (), matrix, sizes)


def _about_atoms(known: Knowledge) -> Iterator[Step]:
    polys = [step.poly for step in known.scalar_facts()]
    learn_definite_letters(known, *(equation.step.poly for equation in known.equations))
    yield from atom_facts(known, *polys)
    yield from inner_product_facts(known, *polys)
    yield from _about_matrices(known)
