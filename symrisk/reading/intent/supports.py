"""The kernel takes a density at its formula. A given or an optimum may be about points where it is 0 too."""

from __future__ import annotations

from symrisk.errors import ReadError
from symrisk.language import Op, Problem, Term, guards, subterms
from symrisk.language.densities import Measure, measure_of
from symrisk.language.functions import called
from symrisk.language.guards import Elsewhere
from symrisk.printing import text

_MIRRORED = {"<": ">", "<=": ">="}


def require_givens_within_supports(problem: Problem) -> None:
    for hypothesis in problem.hypotheses:
        for statement in _assumed(hypothesis):
            if not any(_implies(other, statement) for other in problem.hypotheses):
                raise ReadError(f"the formula for {text(hypothesis)} needs {text(statement)}: state that too")


def require_optima_within_supports(problem: Problem) -> None:
    for optimum in (part for part in subterms(*problem.hypotheses, problem.goal) if part.op is Op.OPTIMUM):
        variable, objective, *constraints = optimum.args
        if optimum.data in ("max", "argmax", "sup") and _is_product_of_densities(objective):
            continue  # it is no greater outside
        for statement in _assumed(objective):
            if variable in statement.free and not any(_implies(c, statement) for c in constraints):
                raise ReadError(
                    f"the formula for this objective needs {text(statement)}: state that as a constraint"
                )


def _is_product_of_densities(term: Term) -> bool:
    if measure_of(term) is Measure.DENSITY:
        return True
    factors = {Op.NAMED: term.args[:1], Op.PRODUCT: term.args[1:2], Op.MULTIPLY: term.args}.get(term.op)
    return factors is not None and all(map(_is_product_of_densities, factors))


def _assumed(root: Term) -> list[Term]:
    """What its formulas take for granted. The logarithm of a density is undefined outside the support."""
    found: list[Term] = []
    pending, seen = [root], {root}
    while pending:
        term = pending.pop()
        if (call := called(term)) and call[0].name == "log" and _is_product_of_densities(call[1][0]):
            continue
        if guards.elsewhere(term) in (Elsewhere.ZERO, Elsewhere.UNKNOWN):
            found += guards.statements(term)
        pending += [arg for arg in term.args if arg not in seen]
        seen.update(term.args)
    return found


def _upward(relation: Term) -> tuple[Term, str, Term]:
    left, right = relation.args
    return (
        (right, _MIRRORED[relation.data], left)
        if relation.data in _MIRRORED
        else (left, relation.data, right)
    )


def _implies(constraint: Term, statement: Term) -> bool:
    if constraint.op is not Op.RELATION or statement.op is not Op.RELATION:
        return constraint is statement
    larger, sign, smaller = _upward(constraint)
    return _upward(statement) in ((larger, sign, smaller), (larger, ">=" if sign == ">" else sign, smaller))
