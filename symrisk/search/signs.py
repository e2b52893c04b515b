"""Showing the sign of a scalar: gather facts about its atoms, then leave the arithmetic to the solver."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from symrisk.algebra.atoms import Atom, Kind, transposed
from symrisk.algebra.fractions import factorise, power_of_factor, reciprocal, together
from symrisk.algebra.poly import Poly, evident_sign, of, of_scalars, of_word, ones, total, trace
from symrisk.algebra.rewriting import readings
from symrisk.algebra.scalars import log_abs
from symrisk.algebra.substitution import nested_atoms
from symrisk.kernel import Is, Step
from symrisk.language import ONE
from symrisk.search.completion import FAILURES, UNIT
from symrisk.search.definite import learn_definite_letters, matrix_sign
from symrisk.search.knowledge import Knowledge
from symrisk.search.squares import cores, halves, sum_of_squares

_MOST_VECTORS = 6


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
    if facts and (step := known.by_arithmetic(kind, goal, facts)):
        return step
    for exponents in _exponent_hints(goal, related):
        if step := known.by_arithmetic(kind, goal, facts, exponents):
            return step
    if not is_thorough or not any(
        a.kind in (Kind.TRACE, Kind.SUM, Kind.MOMENT) for a in nested_atoms(*related)
    ):
        return None
    if kind is not Is.NONNEGATIVE:
        facts += _definite_forms(known, goal)
    facts += _squares_among(known, goal, facts)
    if step := known.by_arithmetic(kind, goal, facts):
        return step
    return known.by_arithmetic(kind, goal, [*facts, *inner_product_facts(known, *related)])


def _squares_among(known: Knowledge, goal: Poly, facts: list[Step]) -> list[Step]:
    """Sums of squares for the goal, for its factors, and for what is under its roots."""
    numerator = together(goal)[0]
    parts = [power_of_factor(base, 1) for base, _ in factorise(numerator)[1] if len(base.terms) > 1]
    parts = [goal, *(side for part in parts for side in (part, -part))]
    if len(goal.terms) == 2 and any(atom.kind is Kind.ABS for atom in goal.atoms()):
        larger, smaller = sorted(goal.summands(), key=lambda term: -max(term.terms.values()))
        parts.insert(0, larger**2 - smaller**2)
    parts += [atom.args[0] for atom in goal.atoms() if atom.kind in (Kind.ABS, Kind.FACTOR) and not atom.sign]
    more = [*facts, *known.scalar_facts(goal)]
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
            and all(not i.data.startswith("#") for i in atom.indices)
        ):
            with suppress(*FAILURES):
                found.extend(step for step in _SIGNS[atom.kind](known, atom) if step)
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
    yield step and known.infer("sign_of_determinant", [step])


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


def inner_product_facts(known: Knowledge, *polys: Poly) -> Iterator[Step]:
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
    steps = []
    for in_mean, pool in ((False, vectors), (True, _random_halves(known, present))):
        for one, other in combinations(dict.fromkeys(filter(None, pool)), 2):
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


def _exponent_hints(goal: Poly, related: list[Poly]) -> Iterator[list[Poly]]:
    """Arguments u at which the shape of exp(u) may decide the goal."""
    atoms = [
        atom for atom in nested_atoms(*related) if atom.kind in (Kind.EXP, Kind.LOG) and not atom.indices
    ]
    atoms += [atom for atom in goal.atoms() if atom.kind in (Kind.EXP, Kind.LOG) and atom.indices]
    if not atoms:
        return
    plain = [of(atom) if atom.kind is Kind.LOG else atom.args[0] for atom in atoms]
    groups = []
    for poly in related:
        with suppress(*FAILURES):
            terms = list(together(poly)[0].summands())
            if len(terms) == 2 and all(evident_sign(term**2) for term in terms):
                groups.append(log_abs(terms[0]) - log_abs(terms[1]))
        logs = Poly({m: n for m, n in poly.terms.items() if (a := Poly({m: 1}).atom) and a.kind is Kind.LOG})
        if logs:
            least = min(abs(Fraction(number)) for number in logs.terms.values())
            groups += [logs * (sign * scale / least) for sign in (1, -1) for scale in (1, 2)]
    usable = [exponent for exponent in groups if exponent]
    yield plain
    for exponent in dict.fromkeys(usable):
        yield [exponent, *plain]
    yield [*plain, *(-exponent for exponent in plain)]
