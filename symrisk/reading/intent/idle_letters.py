"""Letters that stand as scalars under an operator on arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symrisk.language import Domain, Given, Op, Problem, Term, proportionality, subterms
from symrisk.language.derived import DERIVED
from symrisk.reading.syntax import Node

Sources = Sequence[Node | Given]
Read = Callable[[Sources, Node | None], Problem]

_OF_ARRAYS = {Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT, Op.RANK, Op.NORM, Op.INNER}
_OF_ARRAYS |= {Op.DIAGONAL, Op.DIAGONAL_MATRIX}
DEFINITE = ("prec", "preceq", "succ", "succeq")


def idle_letters(problem: Problem) -> set[str]:
    """The names of those under an operator on arrays that has only scalars in it."""
    found, stated = set(), proportionality.stated(problem.goal)
    written = (stated.left, stated.right) if stated else (problem.goal,)
    for part in subterms(*written, *problem.hypotheses):
        is_of_arrays = (
            part.op in _OF_ARRAYS
            or _is_entrywise_product(part)
            or _is_pseudoinverse_of_capitals(part)
            or (part.op is Op.RELATION and part.data in DEFINITE)
        )
        if is_of_arrays and all(inner.is_scalar for inner in subterms(part)):
            found |= {v.name for v in part.free if v.domain in (Domain.REAL, Domain.RANDOM)}
    return found


def _is_entrywise_product(term: Term) -> bool:
    return term.op is Op.NAMED and term.name == DERIVED["hadamard"].latex


def _is_pseudoinverse_of_capitals(term: Term) -> bool:
    """That of a scalar is not idle: it is 1/a, and 0 at 0."""
    return term.op is Op.PSEUDOINVERSE and any(letter.name[0].isupper() for letter in term.free)
