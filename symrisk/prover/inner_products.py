"""Cauchy–Schwarz inequalities, for vectors, sums and random variables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from symrisk.kernel import Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Poly, of, of_scalars, ones, unit
from symrisk.kernel.normal_form.rational_functions import reciprocal
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.sums import sum_over
from symrisk.language import ONE
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.sums_of_squares import cores, halves

_MOST_VECTORS = 6


def inner_product_facts(known: Knowledge, *polys: Poly, most: int = 100) -> Iterator[Step]:
    """Squares and Cauchy–Schwarz inequalities, among those whose atoms the polys mention."""
    present = set(nested_atoms(*polys))
    vectors = list(dict.fromkeys(half for poly in polys for half in halves(known, poly)))
    written = [known.normal(hint) for hint in known.subexpressions() if hint.shape.columns is ONE]
    vectors += [hint for hint in written if not hint.is_scalar and not hint.randoms]
    vectors += [
        v - one * one.T * v * reciprocal(one.T * one)
        for v in vectors
        if (one := ones(v.shape.rows)) in vectors and v.atom
    ]
    vectors += _summands_as_vectors(known, present)
    steps = []
    for in_mean, pool in ((False, vectors), (True, _random_halves(known, present))):
        for one, other in combinations(list(dict.fromkeys(filter(None, pool)))[:most], 2):
            for core in cores(known, one.shape.rows) if one.shape == other.shape else ():
                with suppress(*FAILURES):
                    step = known.rewritten(known.infer("cauchy_schwarz", [core], one, other, in_mean))
                    if step.poly and {a for a in step.poly.atoms() if a.kind is not Kind.VARIABLE} <= present:
                        steps.append(step)
                        steps += [_square(known, core, side, in_mean) for side in (one, other)]
    for vector in vectors[: 4 * _MOST_VECTORS]:
        for core in cores(known, vector.shape.rows):
            with suppress(*FAILURES):
                step = _square(known, core, vector, False)
                steps += (
                    [step] if {a for a in step.poly.atoms() if a.kind is not Kind.VARIABLE} <= present else []
                )
    yield from steps


def _summands_as_vectors(known: Knowledge, atoms: set[Atom]) -> Iterator[Poly]:
    for atom in sorted(atoms):
        if atom.kind is Kind.SUM and len(atom.data) == 1 and of(atom).is_scalar and not atom.indices:
            body, (index,) = known.opened(atom)
            for size in dict.fromkeys(a.shape.rows for a in nested_atoms(body) if a.kind is Kind.UNIT):
                yield from (sum_over(body * unit(of(index), size), [index]), ones(size))


def _square(known: Knowledge, core: Step, half: Poly, in_mean: bool) -> Step:
    step = known.infer("trace", [known.infer("congruence", [core], half)])
    return known.rewritten(known.infer("expect", [step], frozenset()) if in_mean else step)


def _random_halves(known: Knowledge, atoms: set[Atom]) -> list[Poly]:
    """1, and the random factors of the moments, raw and centred."""
    found = [UNIT]
    for atom in sorted(atom for atom in atoms if atom.kind is Kind.MOMENT):
        ((scalars, word),) = atom.args[0].terms
        found += [of(letter if letter.is_column else letter.T) for letter in word]
        found += [
            of_scalars([(a, k)]) for a, power in scalars if not a.indices for k in {1, power // 2} - {0}
        ]
    found += [hint for hint in known.subexpressions() if hint.randoms and hint.shape.columns is ONE]
    found = list(dict.fromkeys(found))[: 2 * _MOST_VECTORS]
    with suppress(*FAILURES):
        found += [half - known.context.read.randomness.expect(half) for half in found[1:]]
    return found
