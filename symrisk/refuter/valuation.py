"""An instance, and the scopes in which terms take their values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import Domain, Op, Term, guards
from symrisk.refuter import scalars
from symrisk.refuter.failures import Undefined
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import Point, ProbabilitySpace

Rule = Callable[["Valuation", Term], Array]


def bare(term: Term) -> Term:
    """The term behind a defined name."""
    while term.op is Op.NAMED and not guards.statements(term):
        term = term.args[0]
    return term


@dataclass(frozen=True)
class Function:
    """A concrete unknown function: `formula` over `parameters`, except at the points of `table`."""

    parameters: tuple[Term, ...]
    formula: Term
    table: tuple[tuple[tuple[Array, ...], Array], ...] = ()


@dataclass
class World:
    """What terms need besides the values of their symbols."""

    rules: Mapping[Op, Rule]
    space: ProbabilitySpace = field(default_factory=ProbabilitySpace)
    functions: dict[str, Function] = field(default_factory=dict)
    law_parameters: frozenset[Term] = frozenset()  # fixed symbols on which the joint law depends


class Valuation:
    """Values of symbols, with a memo of every subterm. A family's value is the tuple of its members.

    With a `point`, random quantities are read at that one outcome, except under an expectation.
    """

    __slots__ = ("_bound", "_memo", "_parent", "point", "values", "world")

    def __init__(self, world: World, values: Mapping[Term, Any], point: Point | None = None) -> None:
        self.world, self.values, self.point = world, values, point
        self._memo: dict[Term, Array] = {}
        self._parent: Valuation | None = None
        self._bound: frozenset[Term] = frozenset()

    def __call__(self, term: Term) -> Array:
        value = self._memo.get(term)
        if value is None:
            if self._parent is not None and self._bound.isdisjoint(term.free):
                return self._parent(term)
            spend(3)
            value = self._memo[term] = self.world.rules[term.op](self, term)
        return value

    def bind(self, values: Mapping[Term, Any]) -> Valuation:
        spend(3)
        inner = Valuation(self.world, {**self.values, **values}, self.point)
        inner._parent, inner._bound = self, frozenset(values)
        return inner

    def at(self, point: Point | None) -> Valuation:
        return self if point is self.point else Valuation(self.world, self.values, point)

    def integer(self, term: Term, role: str) -> int:
        return scalars.integer(self(term), role)

    def size(self, term: Term) -> int:
        size = self.integer(term, "a size")
        if size < 1:
            raise Undefined("a size is not positive")
        return size

    def dimensions(self, term: Term) -> tuple[int, int]:
        return self.size(term.shape.rows), self.size(term.shape.columns)

    def span(self, first: Term, last: Term) -> range:
        return range(self.integer(first, "a lower limit"), self.integer(last, "an upper limit") + 1)

    def each_entry(self, entrywise: Term) -> Iterator[Valuation]:
        """The scope of the body of an ENTRYWISE term at each position, row by row."""
        (i, j), (rows, columns) = entrywise.args[:2], self.dimensions(entrywise)
        for row in range(1, rows + 1):
            along = self.bind({i: fmpq(row)})
            yield from (along.bind({j: fmpq(column)}) for column in range(1, columns + 1))

    def check_free_to_vary(self, variable: Term, *bodies: Term) -> None:
        """Refuse to move a variable if a shape or a law would have to move with it."""
        others = [other for body in bodies for other in body.free if other is not variable]
        if any(variable in other.free for other in others):
            raise Undecided(f"{variable!r} varies, and is a size")
        tied = variable in self.world.law_parameters or variable.domain is Domain.RANDOM
        if tied and any(other.domain is Domain.RANDOM for other in others):
            raise Undecided(f"{variable!r} varies, and the law of a random variable depends on it")
