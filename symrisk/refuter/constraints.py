"""Values for some variables that satisfy some statements, with everything else held fixed.

Linear equations are solved exactly. A draw is then moved along lines to the points and intervals where the
other relations change sign. These are only proposals: each is checked against the statements themselves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import cycle, islice
from typing import Any

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Domain, Op, Term, build, subterms
from symrisk.refuter import matrices, probability_space, scalars
from symrisk.refuter.failures import Undefined
from symrisk.refuter.matrices import Array
from symrisk.refuter.piecewise import CutLine, pieces
from symrisk.refuter.sampling import STYLES, Draw
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import LinearSystem, Ring
from symrisk.refuter.truth import DIRECTIONS, gap, holds_as_given, is_ordering, links
from symrisk.refuter.valuation import Valuation, bare

Cells = list[Scalar]
LEAST = {Domain.SIZE: 1, Domain.NATURAL: 0, Domain.INTEGER: -4}
_LADDER = (
    fmpq(1, 4),
    fmpq(4),
    fmpq(1, 32),
    fmpq(-1),
    fmpq(32),
    fmpq(1, 1024),
    fmpq(1024),
    fmpq(1, 2**17),
    NIL,
)
_ROUNDS = 7
_MOST_INTEGER = 2000


class Block:
    """Variables laid out as one list of scalars."""

    def __init__(self, scope: Valuation, variables: Sequence[Term]) -> None:
        self.variables = variables
        self.shapes = [scope.dimensions(variable) for variable in variables]
        self.counts = [scope.size(v.args[0]) if v.op is Op.FAMILY else 1 for v in variables]
        self.length = sum(r * c * count for (r, c), count in zip(self.shapes, self.counts, strict=True))

    def values(self, cells: Cells) -> dict[Term, Any]:
        rest, values = iter(cells), {}
        for variable, (rows, columns), count in zip(self.variables, self.shapes, self.counts, strict=True):
            arrays = tuple(
                matrices.make(rows, columns, list(islice(rest, rows * columns))) for _ in range(count)
            )
            values[variable] = arrays if variable.op is Op.FAMILY else arrays[0]
        return values


def cells_of(value: Any) -> Cells:
    """The scalars in the value of a symbol or a family."""
    return matrices.flatten(value if isinstance(value, tuple) else [value])


def in_domain(variable: Term, value: Any) -> bool:
    if variable.domain not in LEAST:
        return True
    least = -_MOST_INTEGER if variable.domain is Domain.INTEGER else LEAST[variable.domain]
    return all(scalars.is_integer(cell) and least <= cell <= _MOST_INTEGER for cell in cells_of(value))


def satisfied(scope: Valuation, statements: Sequence[Term]) -> bool:
    try:
        return all(holds_as_given(scope, statement) for statement in statements)
    except (Undefined, Undecided):
        return False


@lru_cache(maxsize=1024)
def _without_roots(link: Term) -> Term:
    """A relation that is polynomial where the given one has a norm or a square root as a side."""
    for side, other in (map(bare, link.args), map(bare, link.args[::-1])):
        inner = side.args[0] if side.op is Op.POWER else side
        if inner.op is Op.NORM and other.op is Op.NUMBER and not other.data and link.data == "=":
            return build.equation(inner.args[0], build.zeros(inner.args[0].shape))
        if side.op is Op.NORM or side.data == "sqrt":
            square = build.power(side, 2) if side.op is Op.NORM else side.args[0]
            return build.relation(square, link.data, build.power(other, 2))
    return link


def relations(scope: Valuation, statements: Sequence[Term]) -> Iterator[tuple[Valuation, Term]]:
    for statement in statements:
        for inner, link in links(scope, statement):
            if link.op is Op.RELATION:
                yield inner, _without_roots(link)


def points_on_line(
    scope: Valuation, values: Callable[[Scalar], dict[Term, Any]], statements: Sequence[Term]
) -> tuple[Cells, Cells]:
    """Where along a line the statements may change their truth, and a point in each interval between."""

    def examine(line: CutLine) -> None:
        for inner, link in relations(scope.bind(values(line.variable())), statements):
            if any(side.op is Op.RANK for side in link.args):
                continue  # ranks are drawn, which is far cheaper than finding where minors vanish
            with suppress(Undefined, Undecided):
                difference = gap(inner, link)
                cells = (
                    [matrices.determinant(difference)] if is_ordering(link) else matrices.entries(difference)
                )
                for cell in cells:
                    line.cut_at_zeros(cell)

    try:
        parts = pieces(examine)
    except (Undefined, Undecided):
        return [], []
    return [part.right for part in parts[:-1] if scalars.is_exact(part.right)], [part.probe for part in parts]


def _cholesky(square: Array) -> Array:
    factors = matrices.semidefinite_factors(square) if matrices.is_symmetric(square) else None
    if factors is None or len(factors) < matrices.dimensions(square)[0]:
        raise Undefined("a matrix is not positive definite")
    rows = [[cell * scalars.root(variance) for cell in loading] for _, variance, loading in factors]
    return matrices.transpose(matrices.from_table(rows))


class Solver:
    """With `boundary`, points where an inequality is tight come first."""

    def __init__(
        self,
        scope: Valuation,
        variables: Sequence[Term],
        statements: Sequence[Term],
        draw: Draw,
        boundary: bool = False,
    ) -> None:
        self.scope, self.statements, self.draw, self.boundary = scope, statements, draw, boundary
        at_each_outcome = variables[0].domain is Domain.RANDOM  # then coefficients may be random
        self.block = Block(scope, variables)
        self.system = LinearSystem(Ring(probability_space.LEVEL + 1 if at_each_outcome else None))
        self.stated = [term for term in subterms(*statements) if term.op is Op.RELATION]
        self.is_ordered = any(map(is_ordering, self.stated))
        self.is_curved = False
        if any(relation.data == "=" for relation in self.stated):
            self._solve_linear_equations()

    def _solve_linear_equations(self) -> None:
        unknowns = [self.system.ring.unknown(index) for index in range(self.block.length)]
        for inner, link in relations(self.scope.bind(self.block.values(unknowns)), self.statements):
            if link.data == "=" and not any(side.op is Op.RANK and self._varies(side) for side in link.args):
                try:
                    for cell in matrices.entries(gap(inner, link)):
                        self.is_curved |= not self.system.require(cell)
                except Undecided:
                    self.is_curved = True

    def _varies(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.block.variables)

    def solutions(self, start: Cells | None = None) -> Iterator[Valuation]:
        """Scopes that bind the variables to exact values which satisfy the statements."""
        for cells in self._proposals(start) if self.system.consistent else ():
            values = self.block.values(cells)
            exact = all(scalars.is_exact(c) or self.scope.world.space.used(c) for c in cells)
            if exact and all(in_domain(variable, value) for variable, value in values.items()):
                inner = self.scope.bind(values)
                if satisfied(inner, self.statements):
                    yield inner

    def _projected(self, cells: Cells) -> Cells:
        return self.system.complete(cells) if self.system.solved else cells

    def _proposals(self, start: Cells | None) -> Iterator[Cells]:
        if len(self.system.solved) == self.block.length:
            yield self._projected([NIL] * self.block.length)
            return
        if start is not None:
            yield self._projected(start)
        guesses = self._guesses()
        if self.is_curved and self.block.length > 1:
            first = list(islice(guesses, 2 * _ROUNDS))
            yield from map(self._projected, first)
            yield from (cells for guess in first[-2:] for cells in self._congruent(self._projected(guess)))
            guesses = iter(first[::2])
        for turn, guess in enumerate(islice(guesses, _ROUNDS if self.block.length > 1 else 3)):
            yield from self._moved(guess, turn)

    def _moved(self, guess: Cells, turn: int) -> Iterator[Cells]:
        projected, origin = self._projected(guess), [NIL] * len(guess)
        tight = self.boundary and not turn and self.statements
        if tight:
            yield from self._beside_bounds()
            yield from self._along(self._projected(origin), projected)
        yield projected
        if self.is_ordered or turn:
            yield from (
                self._projected([cell * factor for cell in guess])
                for factor in _LADDER[: -1 if turn < 2 else None]
            )
        if len(guess) == 1:
            yield from self._along(origin, [UNIT]) if not turn else ()
            return
        yield from self._beside_bounds()
        yield from self._along(origin, guess)
        if self.system.solved:
            yield from self._along(self._projected(origin), projected)
        elif turn:
            near = [cell / 64 if isinstance(cell, fmpq) else cell for cell in guess]
            yield from self._along(near, [cell + 1 for cell in near])

    def _along(self, first: Cells, second: Cells) -> Iterator[Cells]:
        def at(place: Scalar) -> Cells:
            return [a + (b - a) * place for a, b in zip(first, second, strict=True)]

        roots, probes = points_on_line(
            self.scope, lambda place: self.block.values(at(place)), self.statements
        )
        if self.block.variables[0].domain in LEAST:
            floors = [scalars.approximate(root).floor() for root in roots]
            return (at(fmpq(floor + shift)) for floor in floors for shift in (0, 1, -1, 2))
        ends = [scalars.approximate(root) for root in roots]
        share = fmpq(self.draw.random.randint(1, 7), 8)
        inside = [
            a + (b - a) * share for a, b in zip(ends, ends[1:], strict=False) if a in roots and b in roots
        ]
        self.draw.random.shuffle(roots)
        return map(at, roots + inside + probes if self.boundary else inside + probes + roots)

    def _congruent(self, guess: Cells) -> Iterator[Cells]:
        """For VᵀMV = T or VMVᵀ = T, the guess times a matrix that turns its own product into T."""
        if len(self.block.variables) > 1 or self.block.counts != [1]:
            return
        matrix, inner = matrices.make(*self.block.shapes[0], guess), self.scope.bind(self.block.values(guess))
        for relation in self.stated:
            for side, other in (relation.args, relation.args[::-1]):
                if relation.data == "=" and side.is_square and self._varies(side) and not self._varies(other):
                    with suppress(Undefined, Undecided):
                        change = matrices.multiply(
                            _cholesky(inner(other)), matrices.inverse(_cholesky(inner(side)))
                        )
                        if side.shape.rows is self.block.variables[0].shape.columns:
                            yield matrices.entries(matrices.multiply(matrix, matrices.transpose(change)))
                        if side.shape.rows is self.block.variables[0].shape.rows:
                            yield matrices.entries(matrices.multiply(change, matrix))

    def _beside_bounds(self) -> Iterator[Cells]:
        """For A ⪰ B, the bound B plus a Gram matrix, which may be singular."""
        for relation in filter(is_ordering, self.stated):
            for side, (mine, bound) in ((1, relation.args), (-1, relation.args[::-1])):
                if [mine] == list(self.block.variables) and not self._varies(bound):
                    size = self.block.shapes[0][0]
                    slack = self.draw.gram(size, self.draw.random.randint(1, size), "generic")
                    above = side * DIRECTIONS[relation.data]
                    with suppress(Undefined, Undecided):
                        yield matrices.entries(
                            matrices.add(self.scope(bound), matrices.scale(fmpq(above), slack))
                        )

    def _guesses(self) -> Iterator[Cells]:
        parts = zip(self.block.variables, self.block.shapes, self.block.counts, strict=True)
        streams = [self._draws(variable, *shape, count) for variable, shape, count in parts]
        return ([cell for part in guess for cell in part] for guess in zip(*streams, strict=True))

    def _draws(self, variable: Term, rows: int, columns: int, count: int) -> Iterator[Cells]:
        draw, style = self.draw, self.draw.style()
        if rows == columns == 1:
            rows, count = count, 1
        rank = self._wanted_rank(variable)
        if self.is_curved and count > 1 and columns == 1:
            yield (
                matrices.entries(draw.orthonormal(count, rows))
                if count <= rows
                else draw.cells(count * rows, style)
            )
        if self.is_curved and rows * columns > 1:
            for make in draw.structures(rows, columns, rank):
                yield matrices.flatten([make() for _ in range(count)])
        for turn in cycle(range(_ROUNDS)):
            yield matrices.flatten(
                [self._array(variable, rows, columns, rank, style, turn) for _ in range(count)]
            )
            style = ("positive", "generic", "singular")[turn] if turn < 3 else draw.random.choice(STYLES)

    def _array(
        self, variable: Term, rows: int, columns: int, rank: int | None, style: str, turn: int
    ) -> Array:
        if variable.domain in LEAST:
            return matrices.column(
                [self.draw.whole(LEAST[variable.domain], style) for _ in range(rows * columns)]
            )
        if self.is_ordered and rows == columns > 1 and turn < _ROUNDS - 2:
            bare = any(variable in relation.args for relation in self.stated if is_ordering(relation))
            if bare or turn:
                return self.draw.gram(rows, rank, style) if turn % 3 < 2 else self.draw.symmetric(rows, style)
        return (
            self.draw.plain(rows, columns, style)
            if rank is None
            else self.draw.of_rank(rows, columns, rank, style)
        )

    def _wanted_rank(self, variable: Term) -> int | None:
        for relation in self.stated:
            for side, other in (relation.args, relation.args[::-1]):
                if relation.data == "=" and side.op is Op.RANK and side.args[0] is variable:
                    with suppress(Undefined, Undecided):
                        return self.scope.integer(other, "a rank")
        return None
