"""The second pass: a scope of givens, in which syntax trees become terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symrisk.errors import LimitError, ReadError
from symrisk.language import Domain, Given, Problem, Term, build
from symrisk.reading import events, proportionality, sets, statements
from symrisk.reading.claim_lowering import ClaimNames
from symrisk.reading.context import FreeIndex, Names
from symrisk.reading.discrete import require_no_null_condition
from symrisk.reading.givens import GivensReader, split
from symrisk.reading.intent.array_defaults import with_general_shapes
from symrisk.reading.intent.domains import variables_with_own_space
from symrisk.reading.intent.meaning import as_meant
from symrisk.reading.parser import is_clause, parse
from symrisk.reading.readings import Readings
from symrisk.reading.sizes import Resized, Sizes
from symrisk.reading.syntax import Node, Tag, mentions, spanning

MOST_GIVENS = 1000
_MOST_RESTARTS = 50
_DEFINED_WORD = re.compile(r"[\s$]*([A-Za-z]{2,})\s*(?:\([^()]*\)\s*)?(?::=|\\coloneqq)")

Source = str | Node | Given


@dataclass(frozen=True)
class Scope:
    """Givens, as text, syntax trees or ready-made `Given`s. They are read afresh with each goal."""

    givens: tuple[Source, ...] = ()
    readings: Readings = Readings()

    def extended(self, *givens: Source) -> Scope:
        """This scope with more givens. Raises if they cannot be read with the others."""
        wider = Scope(Scope((*self.givens, *givens))._trees(), self.readings)
        wider.read_givens()
        return wider

    def declaring(self, *variables: Term) -> Scope:
        """This scope with symbols and families that were built in code."""
        return Scope((*self.givens, Given("", declares=variables)), self.readings)

    def reading(self, readings: Readings) -> Scope:
        return Scope(self.givens, readings)

    def parse(self, source: str) -> Node:
        """The first pass, with the multi-letter names that the givens define."""
        return parse(source, self._words())

    def read_givens(self) -> tuple[Given, ...]:
        return self._read(None).givens

    def problem(self, goal: str | Node) -> Problem:
        """The goal is a statement or an expression, as text or as any node of a syntax tree."""
        tree = self._goal_tree(goal)
        trees = self._trees()
        taken = events.defaults([*trees, tree])
        scope = Scope(Scope((*trees, *(default.given for default in taken)))._trees(), self.readings)
        problem = as_meant(lambda more: scope.as_written(tree, more), variables_with_own_space(tree))
        require_no_null_condition(problem)
        return replace(problem, defaults=(*taken, *problem.defaults)) if taken else problem

    def as_written(self, goal: str | Node, more: Sequence[Source] = ()) -> Problem:
        """Shapes are settled. Randomness, dependences and ranges are only as the givens spell them."""

        def read(givens: Sequence[Node | Given], tree: Node | None) -> Problem:
            return Scope(tuple(givens), self.readings)._read(tree)

        return with_general_shapes(read, Scope((*self.givens, *more))._trees(), self._goal_tree(goal))

    def _goal_tree(self, goal: str | Node) -> Node:
        tree = self.parse(goal) if isinstance(goal, str) else goal
        return _sentence(spanning(Tag.CHAIN, tree) if tree.kind is Tag.RELATION else tree)

    def term(self, goal: str | Node) -> Term:
        return self.problem(goal).goal

    def _words(self) -> set[str]:
        texts = (given.source if isinstance(given, Node) else given for given in self.givens)
        return {found[1] for text in texts if isinstance(text, str) and (found := _DEFINED_WORD.match(text))}

    def _trees(self) -> tuple[Node | Given, ...]:
        if len(self.givens) > MOST_GIVENS:
            raise LimitError(f"a problem may have {MOST_GIVENS} givens, not {len(self.givens)}")
        words = self._words()
        trees = (parse(given, words) if isinstance(given, str) else given for given in self.givens)
        return tuple(tree if isinstance(tree, Given) else _sentence(tree) for tree in trees)

    def _read(self, goal: Node | None) -> Problem:
        clauses, conditions = split(goal) if goal else ((), ())
        trees, learnt = self._trees(), Sizes()
        for _ in range(_MOST_RESTARTS):
            context = ClaimNames(self.readings, Sizes(dict(learnt.equal)))
            try:
                return _problem(context, trees, clauses, conditions)
            except Resized as resized:
                learnt.equate(resized.size, resized.value)
        raise LimitError(f"at most {_MOST_RESTARTS} sizes can be worked out from use: declare the shapes")


def read_problem(claim: str, given: Sequence[str | Given] = ()) -> Problem:
    """Read a claim, or a bare expression, with its givens."""
    return Scope((given,) if isinstance(given, str) else tuple(given)).problem(claim)


def _sentence(tree: Node) -> Node:
    return tree if tree.kind is Tag.SENTENCE else spanning(Tag.SENTENCE, tree)


def _problem(
    context: Names, trees: Sequence[Node | Given], clauses: Sequence[Node], conditions: Sequence[Node]
) -> Problem:
    subscripts = {key for clause in clauses if conditions for key in sets.subscript_keys(clause)}
    on_indices = [c for c in conditions if sets.index_span(c) or mentions(c) & subscripts & set("ijkl")]
    assumed = [_sentence(c) for c in conditions if c not in on_indices and c.kind is not Tag.NAME]
    whole = (
        [spanning(Tag.SUM, c, spanning(Tag.SENTENCE, *on_indices)) for c in clauses]
        if on_indices
        else clauses
    )
    reader = GivensReader(context, [*trees, *assumed], whole)
    givens = reader.read()
    if not clauses:
        return Problem(givens, build.number(0))
    parts = [reader.settled(_goal(context, clause, on_indices, len(clauses)), clause) for clause in clauses]
    problem = Problem(givens, build.all_of(*parts))
    _check_free_indices(context, problem)
    return proportionality.with_second_value(problem)


def _goal(context: Names, clause: Node, conditions: Sequence[Node], count: int) -> Term:
    if not is_clause(clause) and count == 1 and not conditions:
        try:
            return context.term(clause)
        except FreeIndex as free:
            raise free.index.refused(
                "nothing binds this index: declare it, as in i \\in \\{1, \\dots, n\\}"
            ) from None
    if clause.kind is Tag.CHAIN and any(link.text == ":=" for link in clause.args):
        raise clause.refused("a definition is a given, not a claim")
    if proportionality.is_proportionality(clause) and count == 1 and not conditions:
        return proportionality.claim(context, clause)
    is_set = clause.kind is Tag.IN and statements.space(context, clause.args[1]).domain is not Domain.REAL
    statement = None if is_set else statements.quantified(context, clause, conditions)
    if statement is None:
        raise clause.refused("a declaration is a given, not a claim")
    return statement


def _check_free_indices(context: Names, problem: Problem) -> None:
    """A separate given i ≠ j would not restrict a statement that holds for every i and j."""
    free = {variable for root in (*problem.hypotheses, problem.goal) for variable in root.free}
    for key, index in context.free_indices.items():
        if context.undeclared.get(key) in free:
            cause = f"{index.written} is a free index here and a number elsewhere"
            raise ReadError(
                rf"{cause}: put its condition in the same statement, as in \text{{ for }} i \neq j",
                index.place,
            )
