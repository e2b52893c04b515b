"""A claim with its givens."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from symrisk.language.term import VARIABLES, Op, Term
from symrisk.language.traverse import subterms


@dataclass(frozen=True)
class Given:
    """One given: the user's words, and what they come to.

    Shapes and randomness live in the symbols, and a definition lives in each use of its name. So `declares`
    and `defines` are for display and for folding results; only `statements` are hypotheses.
    """

    text: str
    statements: tuple[Term, ...] = ()
    declares: tuple[Term, ...] = ()  # symbols and families
    defines: tuple[Term, ...] = ()  # NAMED or ITERATE terms, over their formal parameters
    fixed: tuple[Term, ...] = ()  # symbols and families that are said not to be random

    def mapped(self, change: Callable[[Term], Term]) -> Given:
        """With each statement and definition changed. A variable that changes is no longer declared."""
        return replace(
            self,
            statements=tuple(map(change, self.statements)),
            declares=tuple(variable for variable in self.declares if change(variable) is variable),
            defines=tuple(map(change, self.defines)),
        )


class Default(NamedTuple):
    """Something that the givens left open and the reader settled, and any LaTeX given that says it."""

    given: str
    words: tuple[str | Term, ...]
    is_plain: bool = False  # it only says that a letter is a scalar or is fixed


@dataclass(frozen=True)
class Problem:
    """`goal` is a statement to decide, or an expression to derive.

    Each of `rivals` names letters that are random by default, and that another sensible reading leaves fixed.
    """

    givens: tuple[Given, ...]
    goal: Term
    defaults: tuple[Default, ...] = ()
    rivals: tuple[frozenset[str], ...] = ()

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(part for given in self.givens for whole in given.statements for part in conjuncts(whole))

    @property
    def definitions(self) -> tuple[Term, ...]:
        return tuple(definition for given in self.givens for definition in given.defines)

    @cached_property
    def variables(self) -> tuple[Term, ...]:
        """The free symbols and families of the goal and hypotheses: sizes first, then in order of use."""
        roots = (*self.hypotheses, self.goal)
        free = frozenset().union(*(root.free for root in roots))
        declared = [variable for given in self.givens for variable in given.declares]
        terms = list(subterms(*declared, *roots))
        sizes = subterms(*(size for term in terms for size in term.shape if size.free))
        return tuple(dict.fromkeys(t for t in (*sizes, *terms) if t.op in VARIABLES and t in free))

    def asking(self, goal: Term) -> Problem:
        return replace(self, goal=goal)

    @property
    def reading(self) -> tuple[str | Term, ...]:
        """One sentence that states the defaults, as words and terms. It is empty if none was used."""
        return _sentence(self.defaults)

    @property
    def notable_reading(self) -> tuple[str | Term, ...]:
        """The same, without the letters that are merely taken as fixed scalars."""
        return _sentence([default for default in self.defaults if not default.is_plain])

    def mapped(self, change: Callable[[Term], Term]) -> Problem:
        givens = tuple(given.mapped(change) for given in self.givens)
        return replace(self, givens=givens, goal=change(self.goal))

    def assuming(self, *statements: Term) -> Problem:
        return replace(self, givens=(*self.givens, Given("", statements)))


def conjuncts(statement: Term) -> list[Term]:
    if statement.op is not Op.ALL:
        return [statement]
    return [part for arg in statement.args for part in conjuncts(arg)]


def _sentence(defaults: Sequence[Default]) -> tuple[str | Term, ...]:
    parts = [part for default in defaults for part in ("; ", *default.words)]
    return ("Read as: ", *parts[1:], ".") if parts else ()
