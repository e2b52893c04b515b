"""A claim with its givens."""

from __future__ import annotations

from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Problem:
    """`goal` is a statement to decide, or an expression to derive."""

    givens: tuple[Given, ...]
    goal: Term

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(part for given in self.givens for whole in given.statements for part in conjuncts(whole))

    @property
    def definitions(self) -> tuple[Term, ...]:
        return tuple(definition for given in self.givens for definition in given.defines)

    @property
    def variables(self) -> tuple[Term, ...]:
        """The free symbols and families of the goal and hypotheses: sizes first, then in order of use."""
        roots = (*self.hypotheses, self.goal)
        free = {variable for root in roots for variable in root.free}
        declared = [variable for given in self.givens for variable in given.declares]
        terms = list(subterms(*declared, *roots))
        sizes = subterms(*(size for term in terms for size in term.shape))
        return tuple(dict.fromkeys(t for t in (*sizes, *terms) if t.op in VARIABLES and t in free))

    def asking(self, goal: Term) -> Problem:
        return replace(self, goal=goal)

    def assuming(self, *statements: Term) -> Problem:
        return replace(self, givens=(*self.givens, Given("", statements)))


def conjuncts(statement: Term) -> list[Term]:
    if statement.op is not Op.ALL:
        return [statement]
    return [part for arg in statement.args for part in conjuncts(arg)]
