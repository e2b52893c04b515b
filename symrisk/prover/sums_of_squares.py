"""Sums of squares: writing a poly as a non-negative combination of terms BᵀCB, modulo the equations.

A linear programme at sample values of the scalars picks the squares; their weights are then solved exactly.
In a term BᵀCB, C is called its core and B its half.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from symrisk.budget import spend
from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Monomial,
    Poly,
    Word,
    constant,
    of,
    of_word,
    ones,
    total,
    trace,
    transposed,
)
from symrisk.kernel.normal_form.rational_functions import cancel, is_zero, reciprocal, together
from symrisk.kernel.normal_form.rewrite import readings
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.sums import settle
from symrisk.kernel.smt import linear_solution, numeral
from symrisk.language import ONE, Shape, Term
from symrisk.prover.completion import FAILURES
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.sample_point import points

Coordinates = dict[Monomial, Poly]
_STRUCTURED = (Kind.TRACE, Kind.SUM, Kind.MOMENT)
_MOST_HALVES = 14
_SAMPLES = 300


def cores(known: Knowledge, size: Term) -> list[Step]:
    """The matrices of one size that are known to be positive semidefinite."""
    shape = Shape(size, size)
    steps = [
        s for s in known.signs if s.poly.shape == shape and s.fact.says(Is.NONNEGATIVE) and not s.poly.indices
    ]
    steps = [step for step in steps if not step.poly.is_scalar]
    return [known.infer("unit_matrix", (), size), *steps]


def _goal_words(goal: Poly) -> list[Word]:
    if not goal.is_scalar:
        return [side for _, word in goal.terms for side in (word, transposed(word))]
    return [word for atom in goal.atoms() if atom.kind is Kind.TRACE for word in readings(atom.data)]


def halves(known: Knowledge, goal: Poly, from_rules: bool = False) -> list[Poly]:
    """The ends of the words in a goal, which a B may be made of."""
    words = _goal_words(goal)
    sizes = [goal.shape.columns] if not goal.is_scalar else [word[-1].shape.columns for word in words]
    if from_rules:
        letters = {letter.upright for word in words for letter in word}
        others = [w for equation in known.equations for w in equation.step.poly.by_word()]
        words += [side for w in others if letters & {a.upright for a in w} for side in (w, transposed(w))]
    ends = sorted(dict.fromkeys(word[at:] for word in words for at in range(len(word))), key=len)
    found = [of_word((), size) for size in dict.fromkeys(sizes) if size is not ONE]
    found += [known.normal(of_word(end)) for end in ends if end[-1].shape.columns in sizes]
    if goal.is_scalar:
        units = [a.shape.rows for a in nested_atoms(goal) if a.kind is Kind.UNIT]
        vectors = [a for a in nested_atoms(goal) if a.kind is Kind.VARIABLE and a.is_column and not a.is_row]
        summed = [
            a
            for s in goal.atoms()
            if s.kind is Kind.SUM
            for a in nested_atoms(of(s))
            if a.kind is Kind.VARIABLE
        ]
        found += [of(side) for letter in summed for side in (letter, letter.T) if not side.is_row]
        found += [*map(of, vectors), *map(ones, [*units, *(a.shape.rows for a in vectors)])]
    return [half for half in dict.fromkeys(found) if half and not half.is_scalar]


def _completed_squares(goal: Poly) -> Iterator[Poly]:
    """For each term uᵀCu, u plus the v of each term uᵀCv, scaled so as to complete that square."""
    weights: dict[Word, Poly] = {}
    for (scalars, word), factor in _coordinates(goal).items():
        if not goal.is_scalar:
            weights[word] = factor
        elif len(scalars) == 1 and scalars[0][0].kind is Kind.TRACE and scalars[0][1] == 1:
            spellings = readings(scalars[0][0].data)
            is_square = any(spelling == transposed(spelling) for spelling in spellings)
            weights.update(dict.fromkeys(spellings, factor * (1 if is_square else Fraction(1, 2))))
    for word in weights:
        head = word[: (len(word) + 1) // 2]
        if word == transposed(word) and word:
            size = head[-1].shape.columns
            tails = [
                (other[len(head) :], factor)
                for other, factor in weights.items()
                if other[: len(head)] == head
            ]
            parts = [factor * of_word(tail, size) for tail, factor in tails]
            yield total((part for part in parts if part.shape == parts[0].shape), parts[0].shape)


def _centred(known: Knowledge, pool: list[Poly]) -> Iterator[Poly]:
    """Each half less its weighted mean, where the weights are a diagonal core."""
    for half in pool:
        one = ones(half.shape.rows)
        for core in cores(known, half.shape.rows):
            if any(letter.kind is Kind.SUM for letter in core.poly.atoms()):
                yield known.normal(settle(one.T * core.poly * one * half - one * (one.T * core.poly * half)))


def _further_terms(known: Knowledge, goal: Poly) -> Iterator[Step]:
    """Non-negative terms that are not BᵀCB: traces of products of cores, and means of squares."""
    definite = [
        s for s in known.signs if s.fact.says(Is.NONNEGATIVE) and not (s.poly.is_scalar or s.poly.indices)
    ]
    for one, other in combinations(definite, 2) if goal.is_scalar else ():
        if one.poly.shape == other.poly.shape:
            yield known.infer("trace_of_product", [one, other])
    moments = [atom for atom in nested_atoms(goal) if atom.kind is Kind.MOMENT]
    for letter in dict.fromkeys(v for atom in moments for v in sorted(atom.args[0].randoms)):
        for half in (of(letter), of(letter.T)):
            if goal.is_scalar or half.shape.columns is goal.shape.columns:
                one = known.infer("unit_matrix", (), half.shape.rows)
                square = known.infer("congruence", [one], half - known.context.read.randomness.expect(half))
                square = known.infer("trace", [square]) if goal.is_scalar else square
                yield known.infer("expect", [square], frozenset())


def _learn_trace_bounds(known: Knowledge, goal: Poly) -> None:
    """C ⪯ tr(C) I, for each core and Gram matrix whose trace is in the goal beside something else."""
    traces = {atom for atom in goal.atoms() if atom.kind is Kind.TRACE}
    steps = [step for step in known.signs if step.fact.says(Is.NONNEGATIVE) and not step.poly.is_scalar]
    for word in (
        w for atom in sorted(traces) for w in readings(atom.data) if w == transposed(w) and len(w) % 2 == 0
    ):
        for half in (of_word(word[len(word) // 2 :]), of_word(word[: len(word) // 2])):
            steps.append(known.infer("congruence", [known.infer("unit_matrix", (), half.shape.rows)], half))
    for step in steps:
        if not step.poly.is_scalar and step.rule != "below_trace" and {*trace(step.poly).atoms()} <= traces:
            known.learn(known.infer("below_trace", [step]))


def _stages(known: Knowledge, goal: Poly) -> Iterator[list[Poly]]:
    """Longer and longer lists of B to try."""
    simple = halves(known, goal)
    yield simple
    yield list(_centred(known, simple))
    columns = [goal.shape.columns] if not goal.is_scalar else [half.shape.columns for half in simple]
    written = [side for hint in known.subexpressions() if not hint.is_scalar for side in (hint, hint.T)]
    written = [known.normal(hint) for hint in written if hint.shape.columns in columns and not hint.randoms]
    yield [*_completed_squares(goal), *written]
    letters = [
        s for a in nested_atoms(goal) if a.kind is Kind.VARIABLE and not a.is_column for s in (of(a), of(a.T))
    ]
    yield [
        a * hint
        for hint in written
        for a in letters
        if a.shape.columns is hint.shape.rows and len(hint.terms) > 1
    ]
    for pool in (simple, halves(known, goal, from_rules=True)):
        by_shape: dict[Shape, list[Poly]] = {}
        for half in pool:
            by_shape.setdefault(half.shape, []).append(half)
        pairs = [pair for group in by_shape.values() for pair in combinations(group[:_MOST_HALVES], 2)]
        yield [one + other * sign for one, other in pairs for sign in (-1, 1)]


def sum_of_squares(
    known: Knowledge, kind: Is, goal: Poly, more: Sequence[Step] = (), depth: int = 6
) -> Step | None:
    """`goal` is in normal form. `more` are further non-negative terms of its shape."""
    if not goal.is_scalar or any(len(scalars) > 1 for scalars, _ in goal.terms):
        _learn_trace_bounds(known, goal)
    with suppress(*FAILURES):
        more = [*more, *_further_terms(known, goal)]
    found = [step for step in (*cores(known, goal.shape.rows), *more) if step.poly.shape == goal.shape]
    candidates = {step.poly: step for step in map(known.rewritten, found) if step.fact.says(Is.NONNEGATIVE)}
    seen: set[Poly] = set()
    count = 0
    for _, stage in zip(range(depth), _stages(known, goal), strict=False):
        for half in stage:
            if half and half not in seen and (goal.is_scalar or half.shape.columns is goal.shape.columns):
                seen.add(half)
                for core in cores(known, half.shape.rows):
                    with suppress(*FAILURES):
                        step = known.infer("congruence", [core], half)
                        step = known.rewritten(known.infer("trace", [step]) if goal.is_scalar else step)
                        candidates.setdefault(step.poly, step)
        if len(candidates) > count:
            count = len(candidates)
            with suppress(*FAILURES):
                if combined := _combination(known, kind, goal, list(candidates.values())):
                    return combined
    return None


def _coordinates(poly: Poly) -> Coordinates:
    """The poly over the field of its plain scalars."""
    parts: dict[Monomial, list[Poly]] = {}
    for (scalars, word), number in poly.terms.items():
        own = tuple((a, k) for a, k in scalars if poly.is_scalar and a.kind in _STRUCTURED and k > 0)
        rest = tuple(item for item in scalars if item not in own)
        parts.setdefault((own, word), []).append(Poly({(rest, ()): number}))
    return {monomial: total(factors) for monomial, factors in parts.items()}


def _sample(known: Knowledge, polys: Iterable[Poly]) -> dict[Poly, Fraction] | None:
    """Values of some scalars, at a point where the inequalities between their atoms hold."""
    wanted = list(dict.fromkeys(polys))
    atoms = {atom for poly in wanted for atom in poly.atoms()}
    facts = [
        s
        for s in known.signs
        if s.poly.is_scalar and s.fact.says(Is.NONNEGATIVE) and atoms & {*s.poly.atoms()}
    ]
    for point in points(_SAMPLES, Fraction):
        with suppress(ArithmeticError, ValueError):
            if all(point(step.poly) >= 0 for step in facts):
                return {poly: point(poly) for poly in wanted}
    return None


def _support(
    target: Coordinates, columns: list[Coordinates], values: dict[Poly, Fraction], strict: list[int]
) -> list[int] | None:
    """The columns that one non-negative solution uses."""
    rows: dict[Monomial, list[str]] = {monomial: [] for monomial in target}
    for at, column in enumerate(columns):
        for monomial, factor in column.items():
            rows.setdefault(monomial, []).append(f"(* {numeral(values[factor])} c{at})")
    spend(20 * sum(map(len, rows.values())))
    lines = [f"(declare-const c{at} Real)(assert (>= c{at} 0.0))" for at in range(len(columns))]
    for monomial, terms in rows.items():
        wanted = values[target[monomial]] if monomial in target else 0
        lines.append(f"(assert (= (+ 0.0 0.0 {' '.join(terms)}) {numeral(wanted)}))")
    lines += [f"(assert (> (+ 0.0 0.0 {' '.join(f'c{at}' for at in strict)}) 0.0))"] if strict else []
    solution = linear_solution("".join(lines))
    return None if solution is None else [at for at in range(len(columns)) if solution.get(f"c{at}")]


def _solve(target: Coordinates, columns: list[Coordinates]) -> list[Poly] | None:
    """Gauss-Jordan elimination over rational functions. A free weight is left at 0."""
    monomials = dict.fromkeys(monomial for column in (*columns, target) for monomial in column)
    rows = [[column.get(monomial, constant(0)) for column in (*columns, target)] for monomial in monomials]
    pivots: dict[int, int] = {}
    for at in range(len(columns)):
        free = [r for r in range(len(rows)) if r not in pivots.values() and not is_zero(rows[r][at])]
        if free:
            pivots[at] = pivot = min(free, key=lambda r: len(rows[r][at].text))
            scale = reciprocal(rows[pivot][at])
            own = [cancel(entry * scale) for entry in rows[pivot]]
            rows = [
                [cancel(x - row[at] * y) for x, y in zip(row, own, strict=True)] if row[at] else row
                for row in rows
            ]
            rows[pivot] = own
    if any(not is_zero(row[-1]) for r, row in enumerate(rows) if r not in pivots.values()):
        return None
    return [rows[pivots[at]][-1] if at in pivots else constant(0) for at in range(len(columns))]


def _combination(known: Knowledge, kind: Is, goal: Poly, steps: list[Step]) -> Step | None:
    steps = [step for step in steps if step.poly]
    target, columns = _coordinates(goal), [_coordinates(step.poly) for step in steps]
    strict = (
        [at for at, step in enumerate(steps) if step.fact.kind is Is.POSITIVE] if kind is Is.POSITIVE else []
    )
    if (kind is Is.POSITIVE and not strict) or not all(
        any(m in column for column in columns) for m in target
    ):
        return None
    values = _sample(known, (factor for column in (target, *columns) for factor in column.values()))
    support = None if values is None else _support(target, columns, values, strict)
    weights = None if support is None else _solve(target, [columns[at] for at in support])
    if not support or weights is None:
        return None
    parts = []
    for at, weight in zip(support, weights, strict=True):
        if not all(known.is_nonzero(of(atom)) for atom, _ in together(weight)[1]):
            return None
        sign = (known.by_arithmetic(kind, weight) if at in strict else None) or known.by_arithmetic(
            Is.NONNEGATIVE, weight
        )
        if sign is None:
            return None
        parts.append(known.infer("scale", [sign, steps[at]]))
    step = known.infer("add", parts)
    return step if step.fact.says(kind) else None
