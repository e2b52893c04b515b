"""Columns of weights, sums over the entries of columns, and logarithms that a weight of 0 cancels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symrisk.language import build
from symrisk.language.functions import call
from symrisk.language.table_formulas import Expr
from symrisk.language.term import ONE, Domain, Op, Term
from symrisk.language.traverse import fresh, subterms


def _over_entries(op: Op, body: Callable[..., Expr], columns: Sequence[Term]) -> Term:
    taken = frozenset().union(*(column.free for column in columns))
    k = fresh(build.symbol("k", domain=Domain.INTEGER), taken)
    inside = body(*(Expr(build.entry(column, k)) for column in columns))
    return build.node(op, k, inside.term, ONE, columns[0].shape.rows)


def sum_over_entries(body: Callable[..., Expr], *columns: Term) -> Expr:
    """The sum over k of a formula in the k-th entries."""
    return Expr(_over_entries(Op.SUM, body, columns))


def membership(column: Term, is_open: bool = False) -> list[Term]:
    """No entry is negative, or in the open simplex each is positive, and their sum is 1."""
    signs = _over_entries(Op.FOR_ALL, lambda entry: entry > 0 if is_open else entry >= 0, [column])
    return [signs, sum_over_entries(lambda entry: entry, column).equals(1).term]


class Membership(NamedTuple):
    is_open: bool
    others: list[Term]  # the statements that say something else


def stated_of(column: Term, statements: Sequence[Term]) -> Membership | None:
    """Which simplex the statements put a column in, if any."""
    for is_open in (True, False) if column.is_column else ():
        own = membership(column, is_open)
        if all(statement in statements for statement in own):
            return Membership(is_open, [statement for statement in statements if statement not in own])
    return None


def subject(statement: Term) -> Term | None:
    """The column, if a statement says just that it is in a simplex."""
    if statement.op is not Op.ALL or len(statement.args) != 2 or statement.args[0].op is not Op.FOR_ALL:
        return None
    entries = (part for part in subterms(statement) if part.op is Op.ENTRY)
    column = next((entry.args[0] for entry in entries), None)
    return column if column is not None and stated_of(column, statement.args) else None


def weighted_log(weight: Expr, u: Expr) -> Expr:
    """w log u, where 0 log 0 is 0."""
    return weight * call("log", u + call("iszero", weight))


class WeightedLog(NamedTuple):
    weight: Term
    argument: Term


def as_weighted_log(term: Term) -> WeightedLog | None:
    match term.op, term.args:
        case Op.MULTIPLY, (weight, logarithm) if logarithm.data == "log" and logarithm.args[0].op is Op.ADD:
            argument, *_ = logarithm.args[0].args
            if weighted_log(Expr(weight), Expr(argument)).term is term:
                return WeightedLog(weight, argument)
    return None
