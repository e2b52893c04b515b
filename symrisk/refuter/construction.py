"""Building an instance that satisfies the givens, one block of variables at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from flint import arb, fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import ONE, Domain, Op, Term, build
from symrisk.refuter import finite_spaces, matrices
from symrisk.refuter.constraints import Block, Solver, cells_of, satisfied
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.failures import Undefined
from symrisk.refuter.hierarchy import Hierarchy
from symrisk.refuter.instance import Instance
from symrisk.refuter.joint_law import Manner, realise
from symrisk.refuter.plan import Plan, has_moments, is_outcome_relation, outright
from symrisk.refuter.probability_space import RandomSource
from symrisk.refuter.sampling import Draw
from symrisk.refuter.valuation import Function, Valuation, World

_SIZE_TRIES = 12
_OTHER_LAWS_EVERY = 5  # one instance in so many of a claim about events is built like any other
_MOST_CELLS = 50_000


@dataclass(frozen=True)
class Recipe:
    """The choices behind an instance. The same recipe gives the same instance."""

    seed: int
    palette: tuple[str, ...] = ("generic",)
    sizes: tuple[int, ...] = (2, 3, 4)
    manner: Manner = Manner()
    shuffled: bool = False  # solve in a random order, and for several variables at once
    boundary: bool = False
    unequal: bool = True


class _Stuck(Undecided):
    """The values so far cannot be completed."""


def build_instance(plan: Plan, recipe: Recipe, kept: Mapping[Term, Any] | None = None) -> Instance | None:
    """An instance in which every hypothesis holds. It takes values from `kept` as far as they fit."""
    try:
        instance = _Builder(plan, recipe, kept or {}).run()
    except (Undefined, Undecided):
        return None
    return instance if satisfied(instance.scope(), plan.hypotheses) else None


class _Builder:
    def __init__(self, plan: Plan, recipe: Recipe, kept: Mapping[Term, Any]) -> None:
        spend(40)
        self.plan, self.recipe, self.kept = plan, recipe, kept
        self.draw = Draw(recipe.seed, recipe.palette, plan.landmarks if "landmark" in recipe.palette else ())
        self.scope = Valuation(World(RULES, law_parameters=plan.law_parameters), {})
        self.waiting = list(plan.statements)
        self.formulas: dict[Term, Term] = {}

    def run(self) -> Instance:
        steps = self._steps()
        self._choose_functions()
        self._choose_sizes()
        for variables, choose in steps:
            if Block(self.scope, variables).length > _MOST_CELLS:
                raise _Stuck("a variable has too many entries")
            choose(variables, self._take_statements(variables))
        self._fill_tables()
        values = {
            variable: self.scope.values[variable] for variable in (*self.plan.sizes, *self.plan.variables)
        }
        world = self.scope.world
        return Instance(values, world.space, world.functions, world.law_parameters, self.formulas)

    def _take_statements(self, variables: Sequence[Term]) -> list[Term]:
        """Those that these variables are the last to affect."""
        known = {*self.scope.values, *variables}
        ready = [statement for statement in self.waiting if statement.free <= known]
        self.waiting = [statement for statement in self.waiting if not statement.free <= known]
        return [statement for statement in ready if not statement.free.isdisjoint(variables)]

    def _steps(self) -> list[tuple[list[Term], Any]]:
        """Fixed variables, then the joint law, then whatever is solved from the law or at each outcome."""
        plan, random = self.plan, self.draw.random
        from_law = self.recipe.shuffled and random.random() < 0.3
        fixed = [v for v in (*plan.stand_ins.values(), *plan.variables) if v.domain is not Domain.RANDOM]
        randoms = [v for v in plan.variables if v.domain is Domain.RANDOM]
        late = [v for v in fixed if from_law and v in plan.with_moments and v not in plan.with_laws]
        loose = [v for v in randoms if v in plan.with_outcomes and v not in plan.with_laws]
        loose = [v for v in loose if from_law or v not in plan.with_moments]
        joint = [v for v in randoms if v not in loose]
        if plan.is_about_events and self.recipe.seed % _OTHER_LAWS_EVERY != _OTHER_LAWS_EVERY - 1:
            equated = {v for h in plan.hypotheses if has_moments(h) for v, _ in outright(h)}
            late = [v for v in fixed if self.recipe.seed % 2 == 0 and v in equated]
            return [
                *((block, self._choose_fixed) for block in self._blocks([v for v in fixed if v not in late])),
                (randoms, self._choose_finite_space),
                *((block, self._choose_fixed) for block in self._blocks(late)),
            ]
        return [
            *((block, self._choose_fixed) for block in self._blocks([v for v in fixed if v not in late])),
            *([(joint, self._choose_law)] if joint else []),
            *((block, self._choose_outcomes) for block in self._blocks(loose)),
            *((block, self._choose_fixed) for block in self._blocks(late)),
        ]

    def _blocks(self, variables: list[Term]) -> list[list[Term]]:
        random = self.draw.random
        if self.recipe.shuffled:
            random.shuffle(variables)
        if not self.recipe.shuffled or random.random() < 0.5:
            variables.sort(key=self._lateness)
        joined: list[Term] = []
        if self.recipe.shuffled and random.random() < 0.3:
            equated = {v for s in self.plan.statements if s.data == "=" for v in s.free}
            joined = [v for v in variables if v in equated and not self.plan.is_whole(v)][
                -random.randint(2, 4) :
            ]
        return [[v] for v in variables if v not in joined] + ([joined] if joined else [])

    def _lateness(self, variable: Term) -> int:
        """Last comes a variable that an equation gives outright, and a count after what bounds it."""
        given = any(variable is symbol for s in self.plan.statements for symbol, _ in outright(s))
        return 2 if given else self.plan.is_whole(variable)

    def _choose_sizes(self) -> None:
        sizes, random = self.plan.sizes, self.draw.random
        statements = self._take_statements(sizes)
        if self.kept and all(size in self.kept for size in sizes):
            self.scope = self.scope.bind({size: self.kept[size] for size in sizes})
            if not satisfied(self.scope, statements):
                raise _Stuck("the sizes do not fit the givens")
            return
        for turn in range(_SIZE_TRIES):
            pool = self.recipe.sizes
            unequal = self.recipe.unequal and turn < _SIZE_TRIES // 2
            pool = (pool * len(sizes))[: max(len(pool), len(sizes))]
            guess = random.sample(pool, len(sizes)) if unequal else random.choices(pool, k=len(sizes))
            scope = self.scope.bind(dict(zip(sizes, map(fmpq, guess), strict=True)))
            if turn > 2 and sizes:
                scope = self._repaired(scope, random.sample(sizes, len(sizes)), statements)
            if satisfied(scope, statements):
                self.scope = scope
                return
        raise _Stuck("no sizes fit the givens")

    def _repaired(self, scope: Valuation, sizes: list[Term], statements: list[Term]) -> Valuation:
        for place, size in enumerate(sizes):
            mine = [s for s in statements if size in s.free and s.free.isdisjoint(sizes[place + 1 :])]
            if not satisfied(scope, mine):
                scope = next(Solver(scope, [size], mine, self.draw).solutions(), scope)
        return scope

    def _solved(
        self, variables: list[Term], statements: list[Term], start: list[Any] | None = None
    ) -> Valuation:
        solver = Solver(self.scope, variables, statements, self.draw, self.recipe.boundary)
        fitting = start if start and len(start) == solver.block.length else None
        scope = next(solver.solutions(fitting), None)
        if scope is None:
            raise _Stuck("no value fits the givens")
        return scope

    def _choose_fixed(self, variables: list[Term], statements: list[Term]) -> None:
        for variable, formula in (pair for statement in statements for pair in outright(statement)):
            if variables == [variable] and not self.plan.calls and isinstance(self.scope(formula), arb):
                self.formulas[variable] = formula
                self.scope = self.scope.bind({variable: self.scope(formula)})
                if variable.domain is not Domain.REAL:
                    raise _Stuck("a formula is not known to be a whole number")
                return
        start = [
            cell for variable in variables if variable in self.kept for cell in cells_of(self.kept[variable])
        ]
        self.scope = self._solved(variables, statements, start)

    def _law_draw(self) -> Draw:
        """Apart from the other draws, so that a change to a fixed value leaves the law as it was."""
        return Draw(self.recipe.seed + 1, self.recipe.palette)

    def _choose_law(self, variables: list[Term], statements: list[Term]) -> None:
        hierarchy = Hierarchy(self.scope, variables, statements)
        variables = [variable for variable in variables if variable not in hierarchy.variables]
        statements = [statement for statement in statements if statement.free.isdisjoint(hierarchy.variables)]
        values = realise(self.scope, variables, statements, self.recipe.manner, self._law_draw())
        if values is None:
            raise _Stuck("no law has the given moments")
        self.scope = self.scope.bind(values)
        for statement in statements:
            self._meet_regression(statement, variables)
        self.scope = hierarchy.realise(self.scope, is_coupled=self.recipe.manner.dependence != "independent")

    def _choose_finite_space(self, variables: list[Term], statements: list[Term]) -> None:
        draw = self._law_draw()
        mixed = draw.random.sample(variables, len(variables)) if self.recipe.shuffled else variables
        values = finite_spaces.realise(
            self.scope, finite_spaces.in_order(mixed, statements), statements, draw
        )
        if values is None:
            raise _Stuck("no finite law fits the givens")
        self.scope = self.scope.bind(values)

    def _meet_regression(self, statement: Term, variables: list[Term]) -> None:
        """Shift y so that a given E[y | x] = g holds, whatever function of x that is."""
        for side, other in (statement.args, statement.args[::-1]) if statement.data == "=" else ():
            if side.op is Op.EXPECTATION and side.args[1:] and (subject := side.args[0]) in variables:
                shift = matrices.subtract(self.scope(other), self.scope(side))
                self.scope = self.scope.bind({subject: matrices.add(self.scope(subject), shift)})

    def _choose_outcomes(self, variables: list[Term], statements: list[Term]) -> None:
        """Toss a coin between solutions of the relations that have to hold at every outcome."""
        relations = list(filter(is_outcome_relation, statements))
        space, manner = self.scope.world.space, self.recipe.manner

        def outcome() -> list[Any]:
            values = self._solved(variables, relations).values
            return [cell for variable in variables for cell in cells_of(values[variable])]

        cells = outcome()
        for _ in range(1 + (manner.marginal == "three-valued")):
            coins = [index for index, source in enumerate(space.sources) if source.is_coin]
            if coins and manner.dependence != "independent" and not space.used(*cells):
                coin = space.unknown(self.draw.random.choice(coins))
            else:
                coin = space.add(RandomSource(True, fmpq(1, 2 if manner.marginal == "symmetric" else 3)))
            cells = [a + coin * (b - a) for a, b in zip(cells, outcome(), strict=True)]
        self.scope = self.scope.bind(Block(self.scope, variables).values(cells))

    def _choose_functions(self) -> None:
        for call in self.plan.calls:
            if call.data not in self.scope.world.functions:
                self.scope.world.functions[call.data] = _some_function(call, self.draw.random)

    def _fill_tables(self) -> None:
        """Inner calls come first, so that the arguments of outer ones are final."""
        functions = self.scope.world.functions
        for call, stand_in in sorted(self.plan.stand_ins.items(), key=lambda pair: pair[0].depth):
            scope, old = Valuation(self.scope.world, self.scope.values), functions[call.data]
            row = tuple(map(scope, call.args)), scope(stand_in)
            if not matrices.vanishes(matrices.subtract(scope(call), row[1])):
                functions[call.data] = Function(old.parameters, old.formula, (*old.table, row))


def _some_function(call: Term, random: Random) -> Function:
    """A polynomial that is neither even, odd nor linear, and often not convex."""
    parameters = tuple(build.symbol(f"u_{{{k}}}", *a.shape) for k, a in enumerate(call.args, 1))

    def coefficient() -> Term:
        return build.number(random.choice((2, 3, -1, -2)))

    parts = [coefficient()]
    for parameter in parameters:
        first = parameter if parameter.is_scalar else build.entry(parameter, ONE)
        parts.append(build.multiply(coefficient(), build.power(first, random.choice((1, 3)))))
        parts.append(build.multiply(coefficient(), build.power(build.norm(parameter), 2)))
    formula = build.add(*parts)
    if not call.is_scalar:
        rows, columns = (build.ones(size) for size in call.shape)
        spread = [rows] if call.is_column else [rows, build.transpose(columns)]
        formula = build.multiply(formula, *spread)
    return Function(parameters, formula)
