"""Links whose givens all stand in comments. They are read exactly as `prove` would read them."""

from __future__ import annotations

from symrisk.documents.context import trees
from symrisk.documents.context.setting import Setting, clauses_of
from symrisk.documents.judging.alarms import refutation
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.trials import decided
from symrisk.errors import IllFormed, InputError
from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.reading import mentions
from symrisk.reading.givens import name_from
from symrisk.verdicts.repairs import repairs

WORK_AS_WRITTEN = 3_000_000


def as_written(link: Link, setting: Setting) -> Ruling | None:
    """None if the comments leave some name open that the text may mean as a matrix or as random."""
    scope = setting.comments
    if not scope.givens and link.mark != "false":
        return None
    commented = mentions(*(clause for text in scope.givens for clause in clauses_of(str(text))))
    try:
        problem = scope.problem(link.text)
    except IllFormed as error:
        is_covered = trees.keys(link.goal(setting.settler())).keys() <= commented
        return Ruling("ill-formed", error.cause) if is_covered or link.mark == "false" else None
    except InputError:
        return None
    bare = {variable for variable in problem.goal.free if name_from(variable.name).key not in commented}
    if not all(_is_plainly_fixed(variable, problem, setting) for variable in bare):
        return None
    verdict = decided(problem, WORK_AS_WRITTEN)
    if verdict.status not in ("refuted", "ill-formed"):
        return Ruling(verdict.status, verdict.reason)
    if link.mark == "false":
        return refutation(verdict)
    return (
        None if bare else refutation(verdict, next(repairs(link.text, scope.givens, edits_only=True), None))
    )


def _is_plainly_fixed(variable: Term, problem: Problem, setting: Setting) -> bool:
    if variable.domain is not Domain.REAL:
        return True
    key = name_from(variable.name).key
    is_array = key in setting.usages[-1].arrays or setting.notes.of(key).kind not in ("", "scalar")
    means = (part for part in subterms(problem.goal) if part.op in (Op.EXPECTATION, Op.COVARIANCE))
    is_averaged = any(
        variable in m.free and all(v.domain is not Domain.RANDOM for v in m.free) for m in means
    )
    return not (is_array or is_averaged or trees.is_capital(key) or setting.notes.is_random(key))
