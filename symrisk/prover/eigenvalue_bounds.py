"""Inequalities in which everything is a function of one symmetric matrix S."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.errors import Undecided
from symrisk.kernel import Fact, Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    constant,
    identity,
    of,
    of_scalars,
    of_size,
    product,
    total,
)
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import power_atom, rational_power
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.spectra import EIGENVALUE, lifted
from symrisk.prover.completion import FAILURES
from symrisk.prover.identities import prove_zero
from symrisk.prover.knowledge import Knowledge


class _Lowering:
    """Guesses f from f(S), where S is a letter or its Gram matrix. The kernel checks the guess."""

    def __init__(self, letter: Atom, matrix: Poly) -> None:
        self.letter, self.matrix = letter, matrix
        self.letters_in_one = 1 if matrix == of(letter) else 2
        self.outer: set[Atom | None] = set()  # the vector around each form, or None for a trace

    def poly(self, poly: Poly) -> Poly:
        terms = (
            (self._scalars(scalars, poly.is_scalar), self._word(word), constant(n))
            for (scalars, word), n in poly.terms.items()
        )
        return cancel(total(map(product, terms)))

    def _scalars(self, scalars: tuple[tuple[Atom, int], ...], is_traced: bool) -> Poly:
        traces = [item for item in scalars if item[0].kind is Kind.TRACE and is_traced]
        rest = of_scalars(item for item in scalars if item not in traces)
        if not is_traced:
            return rest
        if not traces:
            self.outer.add(None)
            return rest * reciprocal(of_size(self.matrix.shape.rows))
        ((atom, power), *others) = traces
        word = atom.data
        if others or power != 1 or (word[0].is_row and word[-1] != word[0].T):
            raise Undecided("this is not one quadratic form")
        self.outer.add(word[-1] if word[0].is_row else None)
        return rest * self._word(word[1:-1] if word[0].is_row else word)

    def _word(self, word: Word) -> Poly:
        plain = sum(letter.upright == self.letter for letter in word)
        if plain % self.letters_in_one:
            raise Undecided("this is not a function of the Gram matrix")
        others = (self._function(letter) for letter in word if letter.upright != self.letter)
        return product([of(EIGENVALUE) ** (plain // self.letters_in_one), *others])

    def _function(self, letter: Atom) -> Poly:
        if letter.kind is Kind.INVERSE:
            return rational_power(self.poly(letter.args[0]), -1)
        if letter.kind is Kind.POWER:
            # Left unfactored, so that it lifts to the same letter.
            return power_atom(self.poly(letter.args[0]), letter.args[1])
        raise Undecided("there is a second matrix")


def _candidates(known: Knowledge, goal: Poly) -> Iterator[tuple[Atom, Poly]]:
    letters = [a for a in nested_atoms(goal) if a.kind is Kind.VARIABLE and not (a.is_row or a.is_column)]
    for letter in letters[:1] if len(letters) == 1 else ():
        if letter.shape == letter.T.shape and not known.normal(of(letter) - of(letter.T)):
            yield letter, of(letter)
        else:
            yield from ((letter, of(side.T) * of(side)) for side in (letter, letter.T))


def by_eigenvalues(known: Knowledge, kind: Is, goal: Poly) -> Step | None:
    for letter, matrix in _candidates(known, goal):
        with suppress(*FAILURES):
            if step := _for_matrix(known, kind, goal, _Lowering(letter, matrix)):
                return step
    return None


def _for_matrix(known: Knowledge, kind: Is, goal: Poly, lower: _Lowering) -> Step | None:
    matrix, function = lower.matrix, lower.poly(goal)
    outer = [vector for vector in lower.outer if vector is not None]
    size = outer[0].shape.rows if outer else matrix.shape.rows if goal.is_scalar else goal.shape.rows
    if len(lower.outer) > 1 or size is not matrix.shape.rows:
        return None
    bounds = list(_bounds(known, lower))
    _admit_inverses(known, function, matrix, bounds)
    step = _lifted_sign(known, Fact(Is.NONNEGATIVE if outer else kind, function), matrix, bounds)
    if goal.is_scalar:
        step = known.infer("congruence", [step], of(outer[0])) if outer else known.infer("trace", [step])
    bridge = prove_zero(known, goal - step.poly, 2) if step.fact.says(kind) else None
    return bridge and known.infer("add", [step, bridge])


def _lifted_sign(known: Knowledge, claim: Fact, matrix: Poly, bounds: list[tuple[Fact, Step]]) -> Step:
    symmetry = known.simplified(matrix - matrix.T)[1]
    premises = [symmetry, *(step for _, step in bounds), *known.scalar_facts(), *known.vouchers]
    return known.infer("by_eigenvalues", premises, matrix, claim, *(fact for fact, _ in bounds))


def _admit_inverses(known: Knowledge, function: Poly, matrix: Poly, bounds: list[tuple[Fact, Step]]) -> None:
    """The lifted function may invert XXᵀ + λI where the goal inverts XᵀX + λI."""
    for atom in dict.fromkeys(function.atoms()):
        if atom.kind is Kind.FACTOR and EIGENVALUE in atom.symbols:
            for side in (of(atom), -of(atom)):
                with suppress(*FAILURES):
                    known.learn(_lifted_sign(known, Fact(Is.POSITIVE, side), matrix, bounds))


def _bounds(known: Knowledge, lower: _Lowering) -> Iterator[tuple[Fact, Step]]:
    steps = [
        step
        for step in known.signs
        if step.poly.shape == lower.matrix.shape and step.fact.says(Is.NONNEGATIVE)
    ]
    if lower.letters_in_one == 2:
        ((_, (_, right)),) = lower.matrix.terms
        steps.append(known.infer("congruence", [known.infer("unit_matrix", (), right.shape.rows)], of(right)))
    for step in steps:
        with suppress(*FAILURES):
            bound = Fact(step.fact.kind, lower.poly(step.poly))
            if step.fact.shows(Fact(bound.kind, lifted(bound.poly, lower.matrix))) and step.poly != identity(
                step.poly.shape.rows
            ):
                yield bound, step
