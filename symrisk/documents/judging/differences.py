"""What differs between two sides, once what they share is stripped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from symrisk.documents.context import trees
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    ONE,
    ZERO,
    Add,
    Derivative,
    Expr,
    Multiply,
    Negate,
    Sum,
    Variable,
)

Pair = tuple[Expr, Expr]


def lonely(goal: Expr) -> frozenset[Symbol]:
    """The names that only one side has."""
    return trees.names(goal.args[0]) ^ trees.names(*goal.args[1:])


def terms(expr: Expr) -> list[Expr]:
    """With brackets removed, and each sign on its own term."""
    if isinstance(expr, Add):
        return [term for arg in expr.args for term in terms(arg)]
    if isinstance(expr, Negate) and isinstance(expr.operand, Add | Negate):
        return [term.operand if isinstance(term, Negate) else Negate((term,)) for term in terms(expr.operand)]
    return [expr]


def factors(expr: Expr) -> list[Expr]:
    return [factor for arg in expr.args for factor in factors(arg)] if isinstance(expr, Multiply) else [expr]


def _joined(kind: type[Add] | type[Multiply], parts: Sequence[Expr]) -> Expr:
    if len(parts) == 1:
        return parts[0]
    return kind(tuple(parts)) if parts else ZERO if kind is Add else ONE


def narrowings(left: Expr, right: Expr) -> Iterator[list[Pair]]:
    """Ever smaller lists of pairs, starting with the sides.

    If the pairs of one list are equal, so are the sides.
    """
    pairs = [(left, right)] if left != right else []
    while True:
        yield pairs
        narrower = [pair for wide in pairs for pair in _narrowed(*wide)]
        if narrower == pairs:
            return
        pairs = narrower


def _narrowed(left: Expr, right: Expr) -> list[Pair]:
    if isinstance(left, Add) or isinstance(right, Add):
        first, second = Counter(terms(left)), Counter(terms(right))
        if first & second:
            rests = (_joined(Add, list(own.elements())) for own in (first - second, second - first))
            return [] if first == second else [(next(rests), next(rests))]
    elif isinstance(left, Multiply) and isinstance(right, Multiply):
        return _without_common_ends(factors(left), factors(right))
    elif _share_their_head(left, right):
        return [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
    return [(left, right)]


def _without_common_ends(left: list[Expr], right: list[Expr]) -> list[Pair]:
    if left == right:
        return []
    for end in (0, -1):
        while len(left) > 1 and len(right) > 1 and left[end] == right[end]:
            del left[end], right[end]
    return [(_joined(Multiply, left), _joined(Multiply, right))]


def _share_their_head(left: Expr, right: Expr) -> bool:
    if type(left) is not type(right) or left.data != right.data or len(left.args) != len(right.args):
        return False
    if isinstance(left, Sum | Derivative) and isinstance(right, Sum | Derivative):
        return left.variable == right.variable and left.args[2:] == right.args[2:]
    return bool(left.args) and not isinstance(left, Variable)
