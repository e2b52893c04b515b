"""The formulas of one document as trees, read in that document's notation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from symrisk.documents.context import idioms
from symrisk.documents.context.facts import Context
from symrisk.documents.context.rules import rules_of
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import FormulaChain
from symrisk.reading import Node, Readings, Scope, Tag
from symrisk.reading.resolver import Notation, Resolved, Symbol, parse_leniently, resolve
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.syntax import items

# An author who writes (E[x])^2 does not mean that by E(x - m)^2.
_SQUARED_MEAN = re.compile(r"\(\s*(?:\\\w+\{)?E\}?\s*(?:\\left)?[\[(][^=]*?\)\s*\^\s*\{?2")


class Formulas:
    def __init__(self, chains: Sequence[FormulaChain], speaks_of_matrices: bool) -> None:
        self.parsed = cache(parse_leniently)
        self.rules = cache(lambda fact: list(rules_of(fact)))
        self.forget()
        sides = [self.parsed(side.text) for chain in chains for side in chain.sides if side]
        firsts = [self.parsed(chain.sides[0].text) for chain in chains if chain.signs and chain.sides[0]]
        self.notation = Notation.of(sides, firsts)
        self.notation.has_matrices |= speaks_of_matrices
        self.readings = Readings()
        self.has_ambiguity = False
        squared = (side for chain in chains for side in chain.sides if _SQUARED_MEAN.search(side.text))
        # Whether E(x - m)^2 squares inside, and what shows it.
        self.habit: tuple[bool | None, Excerpt] | None = next(((True, side) for side in squared), None)
        self.samples = idioms.samples_in([self.tree(side) for side in sides if r"\sum" in side.source])

    def forget(self) -> None:
        self.context = Context()
        self.comments = Scope()  # the givens of the author's comments, exactly as written
        self.commented: frozenset[Symbol] = frozenset()  # the names in them

    def resolved(self, source: str | Node, readings: Readings | None = None) -> Resolved:
        node = self.parsed(source) if isinstance(source, str) else source
        return resolve(node, self.notation, self.context.declared(), readings or self.readings)

    def tree(self, source: str | Node) -> Expr:
        return self.resolved(source).tree

    def listed(self, text: str) -> tuple[Node, ...]:
        """The items of a side such as "A, B"."""
        return items(self.parsed(text), Tag.SENTENCE)

    def settle(self, used: Readings, rejected: Sequence[Readings], place: Excerpt) -> None:
        """The first link that holds under one reading of E(x)^2 settles it for the document."""
        others = [other.power_inside for other in rejected if other.power_inside != used.power_inside]
        self.has_ambiguity |= bool(others)
        if self.habit is None and others:
            self.habit = (not others[0] if used.power_inside is None else used.power_inside), place

    def contradicts(self, readings: Readings) -> int | None:
        """The line that needs the opposite reading, if one does."""
        if self.habit is None or readings.power_inside in (None, self.habit[0]):
            return None
        return self.habit[1].line

    @property
    def notices(self) -> list[str]:
        if self.habit is None or not self.has_ambiguity:
            return []
        is_inside, place = self.habit
        meaning = "E[(x - m)^2]" if is_inside else "(E[x - m])^2"
        return [f"{place.place}: this formula shows that E(x - m)^2 means {meaning} in this document"]
