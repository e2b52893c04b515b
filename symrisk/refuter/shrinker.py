"""Making a counterexample small: first its sizes, then its numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq

from symrisk.budget import budget
from symrisk.errors import BudgetSpent
from symrisk.language import Domain, Op, Term
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Block, cells_of, satisfied
from symrisk.refuter.construction import Recipe, build_instance
from symrisk.refuter.instance import Instance
from symrisk.refuter.joint_law import Manner
from symrisk.refuter.neighbours import Draft, changed, fixed_values, places
from symrisk.refuter.outcome import Counterexample, judge
from symrisk.refuter.plan import Plan
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.valuation import Valuation

_WORK_PER_PASS = 60_000
_SIMPLE = tuple(fmpq(*pair) for pair in ((0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (3, 1)))


def _height(cell: Scalar) -> int:
    if not isinstance(cell, fmpq):
        return 100
    return int(2 * abs(cell.p) + (cell < 0) + 3 * (cell.q - 1))


def complexity(plan: Plan, instance: Instance) -> tuple[int, ...]:
    """The one meaning of "simpler": smaller sizes, then fewer sources of chance, then smaller numbers."""
    space = instance.space
    cells = [cell for value in instance.values.values() for cell in cells_of(value)]
    tables = [value for function in instance.functions.values() for _, value in function.table]
    weights = [w for cell in (*cells, *matrices.flatten(tables)) for w in space.terms(cell).values()]
    heights = sum(_height(weight).bit_length() * 8 + min(_height(weight), 7) for weight in weights)
    return (
        sum(int(instance.values[size]) for size in plan.sizes),
        sum(3 - 2 * s.is_coin for s in space.sources),
        heights,
    )


class Shrinker:
    def __init__(self, plan: Plan, draft: Draft, counterexample: Counterexample) -> None:
        self.plan, self.draft, self.counterexample = plan, draft, counterexample

    def run(self) -> Counterexample:
        passes = (self._shrink_sizes, self._redraw, self._shrink_numbers, self._simplify_law)
        for step in (*passes, self._shrink_outcomes):
            with suppress(BudgetSpent), budget(_WORK_PER_PASS), scalars.precise():
                step()
        return self.counterexample

    def _offer(self, draft: Draft | None) -> bool:
        if draft is None or complexity(self.plan, draft.instance) >= complexity(
            self.plan, self.draft.instance
        ):
            return False
        found = judge(self.plan, draft.instance).counterexample
        if found:
            self.draft, self.counterexample = draft, found
        return found is not None

    def _offer_built(self, recipe: Recipe, kept: dict[Term, Any]) -> bool:
        instance = build_instance(self.plan, recipe, kept)
        return self._offer(Draft(recipe, instance) if instance else None)

    def _sizes(self) -> dict[Term, fmpq]:
        return {size: self.draft.instance.values[size] for size in self.plan.sizes}

    def _smaller_sizes(self) -> Iterator[dict[Term, fmpq]]:
        sizes = self._sizes()
        options = [{name: fmpq(min(k, size)) for name, size in sizes.items()} for k in (1, 2)]
        options.append({name: max(size - 1, fmpq(1)) for name, size in sizes.items()})
        for name, size in sizes.items():
            options += [sizes | {name: fmpq(k)} for k in sorted({1, 2, int(size) // 2, int(size) - 1}) if k]
        distinct = {tuple(option.values()): option for option in options}.values()
        return (option for option in distinct if sum(option.values()) < sum(sizes.values()))

    def _recipes(self) -> Iterator[Recipe]:
        recipe = self.draft.recipe
        palettes = (("tiny",), ("generic",), ("tiny", "positive"), ("spike",), recipe.palette)
        for turn, palette in enumerate(palettes):
            yield replace(recipe, seed=recipe.seed + 7 * turn + 7, palette=palette)

    def _crop(self, sizes: dict[Term, fmpq]) -> bool:
        scope = self.draft.instance.scope().bind(sizes)
        values = fixed_values(self.plan, self.draft.instance)
        cropped = {variable: _cropped(scope, variable, value) for variable, value in values.items()}
        return self._offer_built(self.draft.recipe, cropped | sizes)

    def _draw_at(self, sizes: dict[Term, fmpq]) -> bool:
        return any(self._offer_built(recipe, sizes) for recipe in self._recipes())

    def _shrink_sizes(self) -> None:
        while any(map(self._crop, self._smaller_sizes())) or any(map(self._draw_at, self._smaller_sizes())):
            pass

    def _redraw(self) -> None:
        for recipe in list(self._recipes()):
            self._offer_built(recipe, self._sizes())

    def _simplify_law(self) -> None:
        for recipe in list(self._recipes()) if self.draft.instance.space.sources else ():
            dependence = recipe.manner.dependence
            for manner in (Manner(), Manner(dependence), Manner(dependence, "symmetric")):
                self._offer_built(
                    replace(recipe, manner=manner), fixed_values(self.plan, self.draft.instance)
                )

    def _shrink_numbers(self) -> None:
        before = None
        while before is not self.draft:
            before = self.draft
            for index in range(len(places(self.plan, self.draft))):
                variable, place, cell = places(self.plan, self.draft)[index]
                any(self._offer(changed(self.plan, self.draft, variable, place, c)) for c in _simpler(cell))

    def _shrink_outcomes(self) -> None:
        """The coefficients of the random values. No recipe rebuilds the result, so this pass comes last."""
        for variable in (v for v in self.draft.instance.values if v.domain is Domain.RANDOM):
            for place in range(len(cells_of(self.draft.instance.values[variable]))):
                while any(map(self._offer, self._with_simpler_cell(variable, place))):
                    pass

    def _with_simpler_cell(self, variable: Term, place: int) -> Iterator[Draft]:
        instance = self.draft.instance
        cells = list(cells_of(instance.values[variable]))
        terms, degree = instance.space.terms(cells[place]), getattr(cells[place], "degree", 0)
        for monomial, weight in terms.items():
            for option in _simpler(weight):
                cells[place] = instance.space.polynomial({**terms, monomial: option}, degree)
                values = Block(instance.scope(), [variable]).values(cells)
                trial = replace(instance, values=instance.values | values)
                if satisfied(trial.scope(), self.plan.hypotheses):
                    yield Draft(self.draft.recipe, trial)


def _simpler(cell: Scalar) -> list[fmpq]:
    near = scalars.approximate(cell)
    rounded = [fmpq((near * scale).round(), scale) for scale in (1, 2, 10, 100)]
    options = dict.fromkeys((*_SIMPLE, fmpq((near / 2).trunc()), *rounded, near - 1))
    return [option for option in options if _height(option) < _height(cell)]


def _cropped(scope: Valuation, variable: Term, value: Any) -> Any:
    """The top left corner that fits the sizes in the scope."""
    rows, columns = (max(1, int(scope(size))) for size in variable.shape)
    arrays = value if variable.op is Op.FAMILY else (value,)
    corners = tuple(matrices.from_table([row[:columns] for row in matrices.table(a)[:rows]]) for a in arrays)
    return corners[: int(scope(variable.args[0]))] if variable.op is Op.FAMILY else corners[0]
