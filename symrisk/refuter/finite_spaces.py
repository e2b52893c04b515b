"""A finite joint law for events and other random variables that have no stated law.

The variables are added one at a time, each by a table of its chances given those before it. A given such as
P(B | A) = 0.9 or A ⊥ B is linear in the table of its last variable. The result is only a proposal.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term, subterms
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Block, Solver, cells_of, satisfied
from symrisk.refuter.failures import Undefined
from symrisk.refuter.laws import draw_together
from symrisk.refuter.outcome_tables import Outcome, equations
from symrisk.refuter.plan import is_outcome_relation
from symrisk.refuter.sampling import Draw
from symrisk.refuter.scalars import HALF, NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import LinearSystem, Ring, affine_parts
from symrisk.refuter.valuation import Valuation

_MOST_OUTCOMES, _MOST_OPTIONS, _MOST_CANDIDATES = 16, 6, 32
_DAMPING = (UNIT, HALF, fmpq(1, 8), NIL)
Cells = tuple[Scalar, ...]


class _Branch(NamedTuple):
    """An outcome, and the random quantity that is 1 there and 0 elsewhere."""

    outcome: Outcome
    indicator: Scalar


def realise(
    scope: Valuation, variables: Sequence[Term], statements: Sequence[Term], draw: Draw
) -> dict[Term, Any] | None:
    """Values for the variables, over new coins in the scope's space. The caller checks the statements."""
    branches, waiting = [_Branch(Outcome(scope, UNIT), UNIT)], list(statements)
    values: dict[Term, Any] = {}
    for variable in variables:
        known = {*scope.values, *values, variable}
        ready = [statement for statement in waiting if statement.free <= known]
        waiting = [statement for statement in waiting if statement not in ready]
        table = _Table(scope, variable, [branch.outcome for branch in branches], ready, draw).solved()
        if table is None:
            return None
        branches, cells = _split(scope, variable, branches, table)
        values |= Block(scope, [variable]).values(cells)
    return values


def in_order(variables: Sequence[Term], statements: Sequence[Term]) -> list[Term]:
    """What is conditioned on comes first, since the givens are not linear in its table."""
    parts = list(subterms(*statements))
    conditions = [p.args[1] for p in parts if p.op is Op.DIVIDE]
    conditions += [given for p in parts if p.op in (Op.EXPECTATION, Op.CONDITIONAL) for given in p.args[1:]]
    return sorted(variables, key=lambda variable: not any(variable in given.free for given in conditions))


class _Table:
    """For each outcome so far, the values that a new variable may take there, with their chances."""

    def __init__(
        self,
        scope: Valuation,
        variable: Term,
        outcomes: Sequence[Outcome],
        statements: Sequence[Term],
        draw: Draw,
    ) -> None:
        self.block, self.outcomes, self.draw = Block(scope, [variable]), outcomes, draw
        self.relations = list(filter(is_outcome_relation, statements))
        self.about_law = [statement for statement in statements if statement not in self.relations]
        listed = self._listed_values(scope)
        most = _MOST_OPTIONS if listed else draw.random.choice((2, 2, 3))
        most = most if self.about_law and listed else min(most, max(_MOST_OUTCOMES // len(outcomes), 1))
        candidates = self._candidates(scope, listed)
        self.options = [self._options(outcome.scope, candidates, most) for outcome in outcomes]

    def _listed_values(self, scope: Valuation) -> list[Scalar]:
        """The a and b of a given (x - a)(x - b) = 0."""
        (variable,) = self.block.variables
        for relation in subterms(*self.relations):
            if relation.op is Op.RELATION and relation.data == "=" and relation.args[0].op is Op.MULTIPLY:
                gaps = relation.args[0].args
                if all(g.op is Op.ADD and len(g.args) == 2 and variable in g.args[0].free for g in gaps):
                    with suppress(Undefined, Undecided):
                        return [-scope(gap.args[1]) for gap in gaps]
        return []

    def _candidates(self, scope: Valuation, listed: list[Scalar]) -> list[Cells]:
        random, length = self.draw.random, self.block.length
        pool = listed or self._pool(scope)
        if len(pool) ** length <= _MOST_CANDIDATES:
            found = list(product(pool, repeat=length))
        else:
            found = [tuple(random.choices(pool, k=length)) for _ in range(_MOST_CANDIDATES)]
            found += [tuple(pool[at == place] for at in range(length)) for place in range(length)]
        random.shuffle(found)
        return list(dict.fromkeys(found))

    def _pool(self, scope: Valuation) -> list[Scalar]:
        """Drawn numbers, and at times the fixed ones, which may be the thresholds of events."""
        fixed = [value for value in scope.values.values() if isinstance(value, fmpq)]
        drawn = [cell for style in (self.draw.style(), "generic") for cell in self.draw.cells(3, style)]
        ends = [NIL, *fixed] * 2 if self.draw.random.random() < 0.5 else []
        return list(dict.fromkeys(cell for cell in (*ends, *drawn) if isinstance(cell, fmpq)))

    def _options(self, scope: Valuation, candidates: list[Cells], most: int) -> list[Cells]:
        fitting = (c for c in candidates if satisfied(scope.bind(self.block.values(list(c))), self.relations))
        if found := list(islice(fitting, most)):
            return found
        (variable,) = self.block.variables
        solutions = Solver(scope, [variable], self.relations, self.draw).solutions()
        return [tuple(cells_of(solution.values[variable])) for solution in islice(solutions, 1)]

    def solved(self) -> list[list[tuple[Cells, Scalar]]] | None:
        if not all(self.options):
            return None
        ring, places = Ring(), [(row, cells) for row, options in enumerate(self.options) for cells in options]
        chances: list[Scalar] = []
        for (
            options
        ) in self.options:  # with the last as what is left, the chance of an earlier event is a number
            free = [ring.unknown(len(chances) + at) for at in range(len(options) - 1)]
            chances += [*free, 1 - matrices.total([NIL, *free])]
        gaps = [ring.unknown(at) - chance for at, chance in enumerate(chances)]
        finer = [
            Outcome(
                self.outcomes[row].scope.bind(self.block.values(list(cells))),
                self.outcomes[row].mass * chance,
            )
            for (row, cells), chance in zip(places, chances, strict=True)
        ]
        gaps += equations(finer, self.about_law) if self.about_law else []
        for solution in _solutions(ring, gaps, list(self._guesses())):
            if all(isinstance(chance, fmpq) and chance >= 0 for chance in solution):
                table: list[list[tuple[Cells, Scalar]]] = [[] for _ in self.options]
                for (row, cells), chance in zip(places, solution, strict=True):
                    table[row] += [(cells, chance)] if chance else []
                return table
        return None

    def _guesses(self) -> Iterator[list[Scalar]]:
        """A random table, and then ones ever nearer to equal chances."""
        random, style = self.draw.random, self.draw.style()
        pool = {"tiny": (0, 1, 1), "spike": (1, 1, 19), "scales": (1, 9, 99), "equal": (1,)}.get(
            style, (1, 2, 3, 1, 7)
        )
        rows = [[random.choice(pool) for _ in options] for options in self.options]
        rows = [row if any(row) else [1, *row[1:]] for row in rows]
        for damping in _DAMPING:
            yield [
                fmpq(w, sum(row)) * damping + fmpq(1, len(row)) * (1 - damping) for row in rows for w in row
            ]


def _solutions(ring: Ring, gaps: list[Scalar], guesses: list[list[Scalar]]) -> Iterator[list[Scalar]]:
    """Points near the guesses at which the linear gaps are 0. The last ones put negative chances to 0."""
    system = LinearSystem(ring)
    linear = [gap for gap in gaps if system.require(gap)]
    if not system.consistent:
        return
    yield from map(system.complete, guesses)
    for _ in guesses[0]:
        yield (nearest := _nearest(ring, linear, guesses[0]))
        linear.append(ring.unknown(min(range(len(nearest)), key=lambda at: scalars.approximate(nearest[at]))))
        if not (system.require(linear[-1]) and system.consistent):
            return


def _nearest(ring: Ring, gaps: list[Scalar], point: list[Scalar]) -> list[Scalar]:
    parts = [part for gap in gaps if (part := affine_parts(ring, gap))]
    slopes = matrices.from_table([[row.get(at, NIL) for at in range(len(point))] for _, row in parts])
    missed = matrices.add(
        matrices.multiply(slopes, matrices.column(point)), matrices.column([c for c, _ in parts])
    )
    step = matrices.multiply(matrices.pseudoinverse(slopes), missed)
    return matrices.entries(matrices.subtract(matrices.column(point), step))


def _split(
    scope: Valuation, variable: Term, branches: Sequence[_Branch], table: list[list[tuple[Cells, Scalar]]]
) -> tuple[list[_Branch], list[Scalar]]:
    """The finer outcomes, and the entries of the variable. Rows with the same chances share their coins."""
    block, space = Block(scope, [variable]), scope.world.space
    picks: dict[tuple[Scalar, ...], list[Scalar]] = defaultdict(list)
    finer, value = [], [NIL] * block.length
    for branch, row in zip(branches, table, strict=True):
        chances = tuple(chance for _, chance in row)
        if not picks[chances]:
            # One variable for each option, which is 1 from that option on.
            laws = [
                [(NIL, level), (UNIT, 1 - level)]
                for level in (sum(chances[:at]) for at in range(1, len(row)))
            ]
            onward = [UNIT, *draw_together(space, laws), NIL]
            picks[chances] = [onward[at] - onward[at + 1] for at in range(len(row))]
        for (cells, chance), pick in zip(row, picks[chances], strict=True):
            inner = branch.outcome.scope.bind(block.values(list(cells)))
            finer.append(_Branch(Outcome(inner, branch.outcome.mass * chance), branch.indicator * pick))
            value = [old + finer[-1].indicator * cell for old, cell in zip(value, cells, strict=True)]
    return finer, value
