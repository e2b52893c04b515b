"""Links whose names are all declared in comments. They are read exactly as `prove` would read them."""

from __future__ import annotations

from symrisk.budget import DEFAULT_WORK
from symrisk.documents.context import trees
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import lines_of
from symrisk.documents.prose.clauses import Role
from symrisk.documents.reasons import Code, Reason
from symrisk.errors import IllFormed, InputError
from symrisk.reading import Scope
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import Expr
from symrisk.verdicts import decide
from symrisk.verdicts.repairs import repairs


def as_written(link: Link, statement: Expr, comments: Scope, commented: frozenset[Symbol]) -> Ruling | None:
    """None if `prove` cannot read it, or would have to guess what a name is that the text may explain.

    Inside a sentence, "from c = 0" may only name a case, so there only a proof counts.
    """
    names = trees.names(statement)
    is_declared = bool(names) and names <= commented
    if not link.mark and not (comments.givens and names & commented):
        return None
    may_be_a_case = not link.statement.is_display and (
        link.role is Role.CITED or any(map(trees.is_name, statement.args[:1]))
    )
    may_fail = bool(link.mark) or not (may_be_a_case or link.role is Role.DENIED)
    try:
        problem = comments.problem(link.text)
    except IllFormed as error:
        is_sure = may_fail and (is_declared or link.mark)
        return Ruling("ill-formed", Code.ILL_FORMED(cause=error.cause)) if is_sure else None
    except InputError:
        return None
    is_declared |= not problem.defaults
    if not (is_declared or link.mark):
        return None
    verdict = decide(problem, DEFAULT_WORK)
    is_alarm = verdict.status in ("refuted", "ill-formed")
    if not (verdict or may_fail) or not (is_declared or is_alarm):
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
