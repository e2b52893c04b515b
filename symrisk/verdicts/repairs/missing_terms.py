"""Repairs that algebra works out: the term that is missing, or failing that the whole right side."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.budget import budget
from symrisk.errors import SymriskError
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import Op, Problem, Term, build, subterms
from symrisk.printing import latex
from symrisk.printing.structure import signed_summands
from symrisk.prover.theorems import evaluated
from symrisk.verdicts.repairs.edits import ClaimText, Edit, spliced

_WORK = 60_000
_OPERATORS = (Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM, Op.ITERATE)
_MOST_LENGTH = 120


def closed_sides(problem: Problem) -> dict[Term, Term]:
    """Proved closed forms of the sides of a relation."""
    if problem.goal.op is Op.RELATION:
        with suppress(SymriskError, ImportError), budget(_WORK):
            return dict(zip(problem.goal.args, evaluated(root_goal(problem)).args, strict=True))
    return {}


def worked_out(draft: ClaimText, problem: Problem, closed: dict[Term, Term]) -> Iterator[Edit]:
    if problem.goal.op is not Op.RELATION or problem.goal.data != "=" or len(draft.sides) != 2:
        return
    left, right = (closed.get(side, side) for side in problem.goal.args)
    side, gap = draft.sides[1], _simplified(problem, build.subtract(left, right))
    value = _simplified(problem, left)
    if gap and len(terms := signed_summands(gap)) == 1 and gap is not value:
        new = f"{'-' if terms[0][0] else '+'} {latex(terms[0][1])}"
        yield spliced(draft.source, side.end, side.end, f" {new}", "a missing term", f"add {new}", 4.8)
    if value and has_operator(problem.goal.args[0]) and not has_operator(value):
        yield draft.put(side, latex(value), "the right side", 10)


def has_operator(term: Term) -> bool:
    """Whether it asks for something to be worked out: a mean, a derivative, a limit, an optimum."""
    return any(part.op in _OPERATORS for part in subterms(term))


def _simplified(problem: Problem, term: Term) -> Term | None:
    with suppress(SymriskError), budget(_WORK):
        found = express(root_goal(problem).context().read(term))
        return found if len(latex(found)) <= _MOST_LENGTH else None
    return None
