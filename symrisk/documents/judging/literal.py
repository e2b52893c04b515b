"""Links whose names are all declared in comments. They are read exactly as `prove` would read them."""

from __future__ import annotations

from symrisk.budget import DEFAULT_WORK
from symrisk.documents.context import trees
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import lines_of
from symrisk.documents.reasons import Code, Reason
from symrisk.errors import IllFormed, InputError
from symrisk.reading import Scope
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import Expr
from symrisk.verdicts import decide
from symrisk.verdicts.repairs import repairs


def is_declared(statement: Expr, commented: frozenset[Symbol]) -> bool:
    names = trees.names(statement)
    return bool(names) and names <= commented


def as_written(link: Link, comments: Scope) -> Ruling | None:
    """None if `prove` cannot read it."""
    try:
        verdict = decide(comments.problem(link.text), DEFAULT_WORK)
    except IllFormed as error:
        return Ruling("ill-formed", Code.ILL_FORMED(cause=error.cause))
    except InputError:
        return None
    if verdict.status != "refuted":
        code = Code.ILL_FORMED if verdict.status == "ill-formed" else Code.NO_PROOF
        return Ruling(verdict.status, code(cause=verdict.reason) if verdict.reason else Reason())
    repair = None if link.mark else next(repairs(link.text, comments.givens, edits_only=True), None)
    if repair is None:
        return Ruling("refuted", Code.FALSE(), counterexample=lines_of(verdict))
    place = link.whole[repair.start : max(repair.end, repair.start + 1)] or None
    return Ruling(
        "refuted", Code.REPAIRED(repair=repair.description), (), lines_of(verdict), repair.claim, place
    )
