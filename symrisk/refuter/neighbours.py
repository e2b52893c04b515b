"""Moving from one instance to nearby ones: towards a violation, or towards simplicity."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Domain, Op, Term
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Block, cells_of, points_on_line
from symrisk.refuter.construction import Recipe, build_instance
from symrisk.refuter.failures import Undefined
from symrisk.refuter.instance import Instance
from symrisk.refuter.plan import Plan
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.truth import DIRECTIONS, is_ordering, links

_FACTORS = tuple(fmpq(*pair) for pair in ((2, 1), (1, 2), (-1, 1), (9, 8), (7, 8), (8, 1), (1, 8), (0, 1)))
_GRID = 2**12


class Draft(NamedTuple):
    """An instance with the recipe that can rebuild it."""

    recipe: Recipe
    instance: Instance


def fixed_values(plan: Plan, instance: Instance) -> dict[Term, Any]:
    values = {v: value for v, value in instance.values.items() if v.domain is not Domain.RANDOM}
    return values | dict(zip(plan.stand_ins.values(), map(instance.scope(), plan.stand_ins), strict=True))


def places(plan: Plan, draft: Draft) -> list[tuple[Term, int, Scalar]]:
    """Each fixed scalar other than a size: its variable, its position there, and its value."""
    values = fixed_values(plan, draft.instance).items()
    return [
        (v, k, cell) for v, value in values if v not in plan.sizes for k, cell in enumerate(cells_of(value))
    ]


def _with_cell(plan: Plan, instance: Instance, variable: Term, place: int, cell: Scalar) -> dict[Term, Any]:
    """The fixed values with one entry changed, and its mirror image too in a symmetric matrix."""
    values = fixed_values(plan, instance)
    cells, block = list(cells_of(values[variable])), Block(instance.scope(), [variable])
    rows, columns = block.shapes[0]
    cells[place] = cell
    if variable.op is Op.SYMBOL and variable.is_square and matrices.is_symmetric(values[variable]):
        cells[place % columns * rows + place // columns] = cell
    return values | block.values(cells)


def changed(plan: Plan, draft: Draft, variable: Term, place: int, cell: Scalar) -> Draft | None:
    """The draft with one entry changed, and whatever depends on it chosen again."""
    instance = build_instance(plan, draft.recipe, _with_cell(plan, draft.instance, variable, place, cell))
    return Draft(draft.recipe, instance) if instance else None


def critical_neighbours(plan: Plan, draft: Draft, random: Random) -> Iterator[Draft]:
    """Move one entry to each point and interval where the goal or a given may change its truth."""
    options = [(variable, place) for variable, place, _ in places(plan, draft) if not plan.is_whole(variable)]
    options = [pair for pair in options if pair[0] in plan.problem.goal.free]
    if options:
        variable, place = random.choice(options)
        roots, probes = points_on_line(
            draft.instance.scope(),
            lambda cell: {variable: _with_cell(plan, draft.instance, variable, place, cell)[variable]},
            [plan.problem.goal, *plan.hypotheses],
        )
        yield from filter(None, (changed(plan, draft, variable, place, cell) for cell in (*roots, *probes)))


def slack(plan: Plan, instance: Instance) -> float:
    """By how much the goal's tightest inequality holds, relative to the size of its sides."""
    least = inf
    with suppress(Undefined, Undecided):
        for scope, link in links(instance.scope(), plan.problem.goal):
            if link.op is Op.RELATION and link.data not in ("=", "!="):
                upper, lower = map(scope, link.args if DIRECTIONS[link.data] > 0 else reversed(link.args))
                room = matrices.subtract(upper, lower)
                cells = _pivots(room) if is_ordering(link) else matrices.entries(room)
                scale = sum(abs(scalars.ball(cell)) for cell in matrices.flatten([upper, lower]))
                least = min(least, *(float(scalars.ball(cell) / scale) for cell in cells))
    return least


def _pivots(square: Any) -> list[Scalar]:
    factors = matrices.semidefinite_factors(square)
    return [-UNIT] if factors is None else [variance for _, variance, _ in factors] or [NIL]


def descend(plan: Plan, draft: Draft, random: Random, steps: int) -> Iterator[Draft]:
    """A random local search for less slack. Yields each improvement."""
    best = slack(plan, draft.instance)
    for _ in range(steps if best < inf else 0):
        options = places(plan, draft)
        if not options:
            return
        variable, place, cell = random.choice(options)
        moved = changed(plan, draft, variable, place, _nudged(cell, plan.is_whole(variable), random))
        if moved and (tighter := slack(plan, moved.instance)) < best:
            best, draft = tighter, moved
            yield draft


def _nudged(cell: Scalar, whole: bool, random: Random) -> Scalar:
    if whole:
        return cell + random.choice((-1, 1, 2, 8))
    step = fmpq(random.choice((-1, 1)), 2 ** random.randrange(6))
    moved = scalars.approximate(cell) * random.choice(_FACTORS) if random.random() < 0.6 else cell + step
    return fmpq((scalars.approximate(moved) * _GRID).floor(), _GRID)
