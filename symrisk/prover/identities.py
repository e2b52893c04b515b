"""Proving that a poly is 0: first by rewriting, then with more and more consequences of the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly, of_scalars
from symrisk.kernel.normal_form.rational_functions import together
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.prover import atom_equations, consequences
from symrisk.prover.completion import FAILURES
from symrisk.prover.knowledge import Knowledge

_ROUNDS = 4
_EQUATIONS_PER_ROUND = 25


def saturation(
    known: Knowledge, goal: Poly, rounds: int = _ROUNDS, determinants: bool = True
) -> Iterator[None]:
    """Learn more and more around a goal, pausing whenever there is something new to try."""

    def complete(most: int, most_weight: float = float("inf")) -> Iterator[None]:
        for _ in range(most):
            if not known.advance(most_weight):
                return
            yield

    yield
    yield from complete(1000, 0)
    for level in range(rounds):
        most = _EQUATIONS_PER_ROUND * (level + 1)
        while atom_equations.study(known, atom_equations.OUTRIGHT, goal, known.normal(goal)):
            yield from complete(1000, 0)
        if atom_equations.study(known, (Kind.RANK,), goal) and atom_equations.study(
            known, atom_equations.OUTRIGHT, goal
        ):
            yield from complete(1000, 0)
        yield from complete(most)
        for step in (
            *consequences.square_inverses(known),
            *consequences.null_vectors(known),
            *consequences.moments_of_equations(known, goal),
            *consequences.by_conditioning(known, goal),
        ):
            known.learn(step)
            if step.fact.says(Is.INVERTIBLE):
                atom_equations.learn_inverse(known, step)
        atom_equations.study(known, atom_equations.CONDITIONAL, goal, known.normal(goal))
        consequences.cancel_grams(known)
        atom_equations.study(known, (Kind.DETERMINANT,) if determinants and level < 2 else (), goal)
        yield from complete(1000, 0)
        for form in dict.fromkeys((known.normal(goal), goal)):
            consequences.queue_in_context(known, form)
        before = list(known.equations)
        yield from complete(most)
        if level and before == known.equations and not consequences.cancel_grams(known):
            return


def prepare(known: Knowledge, goal: Poly, rounds: int = 1, determinants: bool = True) -> None:
    for _ in saturation(known, goal, rounds, determinants):
        pass


def zero_by_rewriting(known: Knowledge, poly: Poly) -> Step | None:
    rest, step = known.simplified(poly)
    if not rest:
        return step
    numerator, denominator = together(rest)
    if denominator and any(equation.rule.scalars for equation in known.equations):
        gap, cleared = known.simplified(numerator)
        if not gap:
            return known.infer("add", [step, known.times(of_scalars(denominator), cleared)])
    return None


def prove_zero(known: Knowledge, poly: Poly, rounds: int = _ROUNDS) -> Step | None:
    has_pseudoinverse = any(atom.kind is Kind.PSEUDOINVERSE for atom in nested_atoms(poly))
    for turn, _ in enumerate(saturation(known, poly, rounds)):
        with suppress(*FAILURES):
            if step := zero_by_rewriting(known, poly):
                return step
            if has_pseudoinverse and turn % _EQUATIONS_PER_ROUND == 10 and (step := _by_reals(known, poly)):
                return step
    return _by_reals(known, poly)


def _by_reals(known: Knowledge, poly: Poly) -> Step | None:
    """What holds over the reals alone: a sum of squares vanishes term by term."""
    rest, bridge = known.simplified(poly)
    if rest.is_scalar:
        step = known.by_arithmetic(Is.ZERO, rest) if _may_be_constrained(known, rest) else None
    else:
        step = consequences.vanishing(known, rest) or _by_coefficients(known, rest)
    return step and known.infer("add", [bridge, step])


def _may_be_constrained(known: Knowledge, scalar: Poly) -> bool:
    return any(atom.kind is Kind.ABS for atom in nested_atoms(scalar)) or bool(known.scalar_facts(scalar))


def _by_coefficients(known: Knowledge, matrix: Poly) -> Step | None:
    steps = []
    for word, factor in matrix.by_word().items():
        step = known.by_arithmetic(Is.ZERO, factor) if _may_be_constrained(known, factor) else None
        if step is None:
            return None
        steps.append(known.times(Poly({((), word): 1}, matrix.shape), step))
    return known.infer("add", steps) if steps else None
