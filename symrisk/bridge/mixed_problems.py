"""A problem from any mix of LaTeX and SymPy. SymPy is imported only if the problem has some."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from symrisk.language import Given, Problem, Term
from symrisk.language.term import RELATIONS
from symrisk.printing.notation import Latex
from symrisk.reading import read_problem

if TYPE_CHECKING:
    from symrisk.bridge.symbols import Symbols


class Posed(NamedTuple):
    """A problem, and the user's SymPy symbols if it came with any."""

    problem: Problem
    symbols: Symbols | None = None

    def to_sympy(self, term: Term) -> Any:
        from symrisk.bridge.outward import to_sympy

        return to_sympy(term, self.symbols)


def problem_from(claim: Any, given: Any = ()) -> Posed:
    """`claim` is a statement or an expression. `given` is one given, or a list of them."""
    givens = listed(given)
    claim = _joined(claim)
    if isinstance(claim, str) and all(isinstance(each, str | Given) for each in givens):
        return Posed(read_problem(claim, givens))
    from symrisk.bridge.sympy_givens import mixed_problem

    return Posed(*mixed_problem(claim, givens))


def _joined(claim: Any) -> Any:
    """A Relation between two pieces of LaTeX is one piece, so that each side can size the other."""
    sides = getattr(claim, "parts", ())
    if len(sides) == 2 and all(isinstance(side, str) for side in sides) and claim.kind in RELATIONS:
        return f" {Latex().spell(claim.kind)} ".join(sides)
    return claim


def listed(given: Any) -> list[Any]:
    is_one = isinstance(given, str) or hasattr(given, "_fields") or not isinstance(given, Iterable)
    return [] if given is None else [given] if is_one else list(given)
