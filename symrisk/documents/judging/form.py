"""Slips that show in the form of a formula alone, whatever its names mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.documents.reasons import Code, Reason
from symrisk.reading.resolver.tree import Add, Divide, Expr, Negate, Opaque, Sum, Variable, walk

_DOUBLED_MINUS = re.compile(r"-\s*-")


class Flaw(NamedTuple):
    part: Expr
    reason: Reason


def flaws(side: Expr, is_result: bool) -> Iterator[Flaw]:
    """In the middle of a derivation, a part may be set against itself in order to cancel.

    In a result it is not.
    """
    for part in walk(side):
        if isinstance(part, Sum):
            yield from _of_sum(part, side)
        elif isinstance(part, Negate) and part is side and _DOUBLED_MINUS.match(part.at.written):
            yield Flaw(part, Code.DOUBLED_SIGN())
        elif is_result and (flaw := _against_itself(part)):
            yield flaw


def _of_sum(total: Sum, side: Expr) -> Iterator[Flaw]:
    index, body = total.variable, total.body
    if not isinstance(index, Variable) or any(isinstance(part, Opaque) for part in walk(total)):
        return
    if isinstance(body, Sum) and body.variable == index and body.args[2:] == total.args[2:]:
        yield Flaw(body, Code.BOUND_TWICE(index=index.symbol.latex))
    elif index.symbol.letter not in body.at.written and index.symbol.stem not in trees.stems(body):
        loose = {other.symbol for other in trees.free_indices(side)}
        if loose & {other.symbol for other in trees.free_indices(body)} and not total.conditions:
            yield Flaw(total, Code.UNUSED_INDEX(index=index.symbol.latex))


def _against_itself(part: Expr) -> Flaw | None:
    if isinstance(part, Divide) and _are_one(*part.args):
        return Flaw(part, Code.SAME_OPERANDS(part=part.numerator.at.written, operation="divided by"))
    for first, second in pairwise(part.args if isinstance(part, Add) and len(part.args) == 2 else ()):
        if isinstance(second, Negate) and _are_one(first, second.operand):
            return Flaw(part, Code.SAME_OPERANDS(part=first.at.written, operation="subtracted from"))
    return None


def _are_one(first: Expr, second: Expr) -> bool:
    """Written alike too, since a font that was not read may tell them apart."""
    texts = {"".join(part.at.written.split()) for part in (first, second)}
    return first == second and len(texts) == 1 and bool(first.args) and not trees.is_number(first)


def escaped_index(goal: Expr) -> Flaw | None:
    """An index that a sum binds on one side, and that stands outside every sum on the other side alone."""
    for own, other in (goal.args[:2], goal.args[1::-1]):
        bound = {part.variable for part in walk(other) if isinstance(part, Sum)}
        free = [index for index in trees.free_indices(own) if index in bound]
        has_sum = any(isinstance(part, Sum) and part.variable in free for part in walk(own))
        if free and has_sum and not any(index in free for index in trees.free_indices(other)):
            return Flaw(free[0], Code.FREE_INDEX(index=free[0].symbol.latex))
    return None
