"""Several real scalars at once. The best point is guessed on each face of the domain, and then proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import NamedTuple

from symrisk.budget import spend
from symrisk.kernel import Goal, Theorem, check
from symrisk.kernel.limits import unused
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Number, Poly
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.substitution import substitute as put
from symrisk.kernel.optima import is_least, worse
from symrisk.language import ZERO, Domain, Op, Term, build, substitute
from symrisk.language.conditions import conditions
from symrisk.language.problem import conjuncts
from symrisk.prover.closed_forms.roots import zeros_of
from symrisk.prover.closed_forms.support import FAILURES, context_for, written
from symrisk.prover.goal_search import Prover

Solution = dict[Atom, Poly]
_MOST_TRIED, _MOST_SCALARS = 4, 16


class Best(NamedTuple):
    """The theorems say that the point is feasible, that it has the value, and that no point does better."""

    point: tuple[Term, ...]
    value: Term
    is_unique: bool
    theorems: tuple[Theorem, ...]


@dataclass(frozen=True)
class Joint:
    """Optima, each the objective of the one before, over a new scalar for each entry of their variables."""

    outer: Term
    scalars: tuple[Term, ...]
    variables: tuple[Term, ...]  # written in the scalars
    objective: Term
    constraints: tuple[Term, ...]

    def along_lines(self) -> Iterator[Term]:
        """The optimum on each axis and diagonal. If one is unbounded, so is the whole."""
        axes = [{scalar: 1} for scalar in self.scalars]
        slants = [{u: 1, v: sign} for u, v in combinations(self.scalars, 2) for sign in (1, -1)]
        far = self.scalars[0]
        for way in (*axes, *slants):
            at = {s: build.multiply(build.number(way[s]), far) if s in way else ZERO for s in self.scalars}
            objective, *constraints = (substitute(t, at) for t in (self.objective, *self.constraints))
            yield build.optimum(self.outer.data, far, objective, constraints)


def jointly(goal: Goal, nest: Sequence[Term]) -> Joint | None:
    variables = [optimum.args[0] for optimum in nest]
    if any(
        v.domain is not Domain.REAL or any(size.op is not Op.NUMBER for size in v.shape) for v in variables
    ):
        return None
    if sum(v.shape.rows.data * v.shape.columns.data for v in variables) > _MOST_SCALARS:
        return None
    scalars: list[Term] = []
    entries: dict[Term, Term] = {}
    constraints: list[Term] = []
    for optimum, variable in zip(nest, variables, strict=True):
        rows, columns = (int(size.data) for size in variable.shape)
        for _ in range(rows * columns):
            scalars.append(unused(build.symbol(f"z_{{{len(scalars)}}}"), goal, nest[0], *variables, *scalars))
        own = iter(scalars[-rows * columns :])
        entries[variable] = build.matrix([list(islice(own, columns)) for _ in range(rows)])
        _, _, *stated = optimum.args
        constraints += [substitute(c, entries) for whole in stated for c in conjuncts(whole)]
    if len(entries) < len(nest) or any(c.op is not Op.RELATION for c in constraints):
        return None
    objective = substitute(nest[-1].args[1], entries)
    return Joint(nest[0], tuple(scalars), tuple(entries.values()), objective, tuple(constraints))


def best_jointly(prover: Prover, goal: Goal, joint: Joint) -> Best | None:
    with suppress(*FAILURES):
        for at, value, feasible in islice(_guesses(prover, goal, joint), _MOST_TRIED):
            known = goal.obligations(value, *at.values())[1]
            rivals = known.assuming(*joint.constraints, *conditions(joint.objective))
            distance = build.add(*(build.power(build.subtract(*pair), 2) for pair in at.items()))
            for is_unique in (True, False):
                among = rivals.assuming(build.relation(distance, ">", ZERO)) if is_unique else rivals
                if bound := _proved(
                    prover, [among.asking(worse(joint.outer, joint.objective, value, is_unique))]
                ):
                    point = tuple(substitute(variable, at) for variable in joint.variables)
                    return Best(point, value, is_unique, (*feasible, *bound))
    return None


def _proved(prover: Prover, goals: Sequence[Goal]) -> list[Theorem] | None:
    theorems = []
    for goal in goals:
        if (proof := prover.prove(goal)) is None:
            return None
        theorems.append(check(goal, proof))
    return theorems


def _guesses(
    prover: Prover, goal: Goal, joint: Joint
) -> Iterator[tuple[dict[Term, Term], Term, list[Theorem]]]:
    """Feasible points with their values, the best first where the values are numbers."""
    read = context_for(goal, joint.objective, *joint.constraints).read
    height, unknowns = read(joint.objective), [read.setting.atom(scalar) for scalar in joint.scalars]
    gaps = [(c.data, read(gap)) for c in joint.constraints for gap in _entries(build.subtract(*c.args))]
    fixed, edges = ([gap for sign, gap in gaps if sign in signs] for signs in (("=",), ("<=", ">=")))
    found = {}
    for active in (face for count in range(len(unknowns) + 1) for face in combinations(edges, count)):
        for solution in _stationary(height, [*fixed, *active], unknowns):
            with suppress(*FAILURES):
                if not any(_is_broken(sign, cancel(put(gap, solution)).number) for sign, gap in gaps):
                    found[tuple(written(solution[u]) for u in unknowns)] = cancel(put(height, solution))
    for point in sorted(found, key=lambda p: (found[p].number or 0) * (1 if is_least(joint.outer) else -1)):
        at, value = dict(zip(joint.scalars, point, strict=True)), written(found[point])
        claims = [
            substitute(claim, at) for claim in (*joint.constraints, build.equation(joint.objective, value))
        ]
        needed, known = goal.obligations(*point, *claims)
        if feasible := _proved(prover, [*needed, *map(known.asking, claims)]):
            yield at, value, feasible


def _entries(gap: Term) -> list[Term]:
    if gap.is_scalar:
        return [gap]
    if any(size.op is not Op.NUMBER for size in gap.shape):
        return []
    places = product(*(range(1, int(size.data) + 1) for size in gap.shape))
    return [build.entry(gap, *map(build.number, place)) for place in places]


def _is_broken(sign: str, gap: Number | None) -> bool:
    """A quick way to drop a guess. One that is kept is still proved feasible."""
    if gap is None:
        return False
    return (sign in ("<", "<=") and gap > 0) or (sign in (">", ">=") and gap < 0)


def _stationary(height: Poly, face: Sequence[Poly], unknowns: Sequence[Atom]) -> Iterator[Solution]:
    """Eliminate some unknowns by the equations of the face, and then set the slopes in the rest to 0."""
    with suppress(*FAILURES):
        for bound in _solutions(face, unknowns, {}):
            free = [unknown for unknown in unknowns if unknown not in bound]
            slopes = [derivative(put(height, bound), unknown) for unknown in free]
            yield from (whole for whole in _solutions(slopes, free, bound) if len(whole) == len(unknowns))


def _solutions(equations: Sequence[Poly], unknowns: Sequence[Atom], known: Solution) -> Iterator[Solution]:
    spend(100)
    if not equations:
        yield known
        return
    first = cancel(put(equations[0], known))
    if not first:
        yield from _solutions(equations[1:], unknowns, known)
    for unknown in unknowns:
        if unknown in first.symbols and (roots := zeros_of(first, unknown)):
            for root in roots:
                earlier = {other: cancel(put(value, {unknown: root})) for other, value in known.items()}
                yield from _solutions(equations[1:], unknowns, {**earlier, unknown: root})
            return
