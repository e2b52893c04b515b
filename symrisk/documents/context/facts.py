"""Facts, each with its place in the text, its standing and its scope."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.documents.prose.clauses import Topic
from symrisk.documents.prose.descriptions import Polarity, Trait
from symrisk.documents.sources.text import Excerpt
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import Declared, Expr, Moment, Power, Relation, Variable, walk

_RECENT_SENTENCES = 3
_MOST_FACTS = 400  # the latest, so that the time for a link does not grow with the document


class Extent(Enum):
    DOCUMENT = auto()
    SECTION = auto()
    THEOREM = auto()  # with its proof
    EXAMPLE = auto()  # or an exercise with its solution
    ITEM = auto()
    PARAGRAPH = auto()
    SENTENCE = auto()


@dataclass(eq=False)
class Scope:
    extent: Extent
    level: int = 0  # of a section
    is_open: bool = True


class Standing(Enum):
    DECLARED = auto()  # in a comment
    DEFINED = auto()
    ASSUMED = auto()
    DERIVED = auto()  # it holds under its conditions, among which may be that an unproved claim is true
    GUESSED = auto()  # a convention of the field, which the text does not state


class Condition(NamedTuple):
    """Something that a verdict rests on and that is not proved."""

    words: str
    given: str = ""  # what a comment would say to grant it
    claim: Excerpt | None = None  # the place of an unproved claim
    is_doubted: bool = False  # that claim was pointed out as a slip


@dataclass(eq=False)
class Fact:
    statement: Expr
    standing: Standing
    scope: Scope
    place: Excerpt | None = None
    conditions: tuple[Condition, ...] = ()
    uses_values: bool = False  # it was worked out from those of an example
    is_replaced: bool = False  # one of its names has a new meaning, or the text has turned to another case
    paragraph: Scope | None = None
    sentence: int = 0  # its number in the document

    @property
    def is_in_force(self) -> bool:
        return self.scope.is_open and not self.is_replaced

    @property
    def line(self) -> int:
        return self.place.line if self.place else 0

    @property
    def cost(self) -> tuple[Condition, ...]:
        """What a verdict that uses it rests on. Past its scope, it is one more hypothesis."""
        if self.is_in_force or any(condition.claim is self.place for condition in self.conditions):
            return self.conditions
        return *self.conditions, self.still_applies

    @property
    def still_applies(self) -> Condition:
        return Condition(f"what line {self.line} says still applies")

    @cached_property
    def names(self) -> frozenset[Symbol]:
        return trees.names(self.statement)

    @cached_property
    def is_value(self) -> bool:
        """Whether it gives a name a number, as a worked example or a case does."""
        statement = self.statement
        return (
            self.uses_values
            or trees.is_equation(statement)
            and any(
                isinstance(name.base if isinstance(name, Power) else name, Variable)
                and trees.is_number(value)
                for name, value in (statement.args, statement.args[::-1])
            )
        )

    @cached_property
    def is_about_chance(self) -> bool:
        return trees.is_about_chance(self.statement)

    @cached_property
    def is_constraint(self) -> bool:
        """Whether it is an equation that says more than what one name stands for."""
        is_solved = trees.is_name(self.statement.args[0])
        return trees.is_equation(self.statement) and not is_solved and not self.subjects

    @cached_property
    def subjects(self) -> frozenset[Symbol]:
        """The names that it describes, if it is a law, a moment, a bound or a property. Otherwise none."""
        statement = self.statement
        if not isinstance(statement, Relation):
            return trees.names(statement.args[0]) if statement.args[1:] and statement.data else self.names
        left = statement.left
        if statement.sign != "=":
            return self.names
        is_moment = isinstance(left, Moment) and left.count == 1 and isinstance(left.args[0], Variable)
        return (
            trees.names(left.args[0])
            if is_moment and not trees.is_about_chance(statement.right)
            else frozenset()
        )


class Remark(NamedTuple):
    """Something said of a name that is no hypothesis: a denial, or a property that was not read."""

    stem: Symbol
    trait: Trait
    polarity: Polarity
    scope: Scope


class Declaration(NamedTuple):
    symbol: Symbol
    declared: Declared
    scope: Scope


class Objective(NamedTuple):
    """A formula that the text may go on to minimise or maximise."""

    body: Expr
    place: Excerpt


class Context:
    """All that has been said up to one point of a document."""

    def __init__(self) -> None:
        self.scopes = [Scope(Extent.DOCUMENT)]
        self.facts: list[Fact] = []
        self.remarks: list[Remark] = []
        self.declarations: list[Declaration] = []
        self.introduced: dict[Symbol, Scope] = {}  # by "let" or "for all", and so fully described there
        self.objectives: list[Objective] = []
        self.topics: frozenset[Topic] = frozenset()  # of the sentence before
        self.sentences = 0
        self.antecedents: list[Expr] = []  # what was last described, for a pronoun
        self.other_norm: Scope | None = None  # in which the text speaks of a norm that is not the usual one
        self.promised: frozenset[Symbol] = frozenset()  # the names of the theorem that is being proved
        self.last_variant = -1  # the last sentence that gave a defined name another formula
        self.normals_take_deviations = False  # the text says that N(m, s) has the standard deviation s

    def open(self, extent: Extent, level: int = 0) -> None:
        self.scopes.append(Scope(extent, level))

    def close(self, extent: Extent, level: int = 0) -> None:
        """Close the innermost scope of this extent, and those in it.

        A heading closes all at its level or below.
        """
        found = [k for k, scope in enumerate(self.scopes) if scope.extent is extent and scope.level >= level]
        position = (found[0] if extent is Extent.SECTION else found[-1]) if found else len(self.scopes)
        for scope in self.scopes[position:]:
            scope.is_open = False
        del self.scopes[position:]

    def innermost(self, widest_skipped: Extent | None = None) -> Scope:
        """The innermost scope that is wider than an extent."""
        limit = widest_skipped.value if widest_skipped else len(Extent) + 1
        return next(scope for scope in reversed(self.scopes) if scope.extent.value < limit)

    @property
    def lasting(self) -> Scope:
        """Where a definition or a hypothesis ends: with its example, theorem or section."""
        return self.innermost(Extent.ITEM)

    def add(self, fact: Fact) -> None:
        fact.sentence, fact.paragraph = self.sentences, self.innermost(Extent.SENTENCE)
        self.facts.append(fact)
        if len(self.facts) > _MOST_FACTS:
            self.facts.remove(next((f for f in self.facts if f.standing is not Standing.DECLARED), fact))

    def is_recent(self, fact: Fact) -> bool:
        return fact.is_in_force and self.sentences - fact.sentence <= _RECENT_SENTENCES

    def nearest_first(self) -> Iterator[Fact]:
        """Those in force and then the others, but never a value past its scope."""
        yield from (fact for fact in reversed(self.facts) if fact.is_in_force)
        yield from (fact for fact in reversed(self.facts) if not fact.is_in_force and not fact.is_value)

    def redefine(self, name: Expr) -> None:
        """What was said of a name itself no longer holds.

        What was defined from it now uses its new meaning.
        """
        for fact in self.facts:
            if trees.is_equation(fact.statement) and fact.standing is not Standing.DECLARED:
                is_its_own = fact.statement.args[0] == name
                fact.is_replaced |= (
                    is_its_own or fact.standing is not Standing.DEFINED and name in walk(fact.statement)
                )

    def introduce(self, stem: Symbol, is_general: bool) -> None:
        """A name starts afresh, unless this same paragraph brought it in. Only "any" cancels a size."""
        scope = self.innermost(Extent.SENTENCE)
        if self.introduced.get(stem) is not scope:
            self.facts = [fact for fact in self.facts if fact.scope.is_open or stem not in fact.names]
            kept = (
                d
                for d in self.declarations
                if d.scope.is_open or d.symbol.stem != stem or not is_general and d.declared.sizes
            )
            self.declarations = list(kept)
        self.introduced[stem] = scope

    def is_fresh(self, stem: Symbol) -> bool:
        """Whether it was brought in so lately that all that is known of it has just been said."""
        return stem in self.introduced and self.introduced[stem].is_open

    def declare(self, symbol: Symbol, declared: Declared, scope: Scope) -> None:
        self.declarations = [*self.declarations[-_MOST_FACTS:], Declaration(symbol, declared, scope)]

    def declared(self, only_in_force: bool = False) -> dict[Symbol, Declared]:
        """A later declaration adds to an earlier one, unless it is of another form."""
        found: dict[Symbol, Declared] = {}
        for symbol, new, scope in self.declarations:
            if scope.is_open or not only_in_force and scope.extent not in (Extent.EXAMPLE, Extent.SENTENCE):
                old = found.get(symbol, Declared())
                sizes = new.sizes or (old.sizes if new.form in (None, old.form) else ())
                random = old.random if new.random is None else new.random
                found[symbol] = Declared(new.form or old.form, sizes, random)
        return found

    def declared_afresh(self) -> dict[Symbol, Declared]:
        """With the shapes only of names that were just introduced."""
        known = self.declared(only_in_force=True).items()
        return {s: said if self.is_fresh(s.stem) else Declared(random=said.random) for s, said in known}

    def forget_values(self) -> None:
        self.facts = [fact for fact in self.facts if not fact.is_value or fact.standing is Standing.DECLARED]

    def forget_shapes(self, symbols: frozenset[Symbol]) -> None:
        """If a declaration is what is wrong, that is one error and not one for each use."""
        self.declarations = [d for d in self.declarations if d.symbol not in symbols or not d.declared.sizes]

    def is_said(self, trait: Trait, stems: frozenset[Symbol]) -> bool:
        return any(r.trait is trait and r.polarity is Polarity.AFFIRMED for r in self.remarks_on(stems))

    def remarks_on(self, stems: frozenset[Symbol]) -> list[Remark]:
        return [
            remark for remark in self.remarks[-_MOST_FACTS:] if remark.stem in stems and remark.scope.is_open
        ]
