"""What the givens say of the variable of an optimum is its domain, and of a limit its side."""

from __future__ import annotations

from collections.abc import Collection

from symrisk.errors import ReadError
from symrisk.language import Op, Problem, Term, build, rebuild, subterms, transform
from symrisk.language.term import STATEMENTS
from symrisk.printing import text
from symrisk.reading.intent.dependence import VARYING, undefining, varying_operators
from symrisk.reading.syntax import Node, Tag, name_of, walk

_ABOUT_LAWS = (Op.EXPECTATION, Op.COVARIANCE, Op.LAW, Op.IID, Op.INDEPENDENT)
_SIDES = {">": "+", ">=": "+", "<": "-", "<=": "-"}
_OTHER_SIDE = {"+": "-", "-": "+"}


def variables_with_own_space(tree: Node) -> set[str]:
    """The x of a minimum over x ∈ ℝ, which says that x is free whatever the givens say."""
    clauses = (c for node in walk(tree) if node.kind is Tag.OPTIMUM for c in node.args[1].args)
    spaces = (clause for clause in clauses if clause.kind is Tag.IN and _is_whole_space(clause.args[1]))
    return {name.latex for clause in spaces for subject in clause.args[0].args if (name := name_of(subject))}


def _is_whole_space(space: Node) -> bool:
    has_size = space.kind is Tag.SUPER and space.args[1].kind is not Tag.MARK
    return (space.args[0] if has_size else space).is_name(r"\mathbb{R}")


def with_domains(problem: Problem, whole_spaces: Collection[str] = ()) -> Problem:
    """`whole_spaces` names the variables whose optima state a space of their own, as in x ∈ ℝ."""
    variables = {operator.args[0] for operator in varying_operators(problem)}
    ranges = [
        hypothesis
        for hypothesis in undefining(problem)
        if hypothesis.free & variables
        and not any(part.op in (*VARYING, *_ABOUT_LAWS) for part in subterms(hypothesis))
    ]
    if not ranges:
        return problem

    def change(term: Term) -> Term:
        if term.op is Op.LIMIT and not term.data:
            return _one_sided(term, ranges)
        if term.op is Op.OPTIMUM and term.args[0].name not in whole_spaces:
            return _constrained(term, ranges, problem.goal)
        return term

    return problem.mapped(lambda term: transform(term, change))


def _constrained(optimum: Term, ranges: list[Term], goal: Term) -> Term:
    variable, objective, *stated = optimum.args
    inner = {part.args[0] for part in subterms(objective) if part.op is Op.OPTIMUM}
    added = [
        statement
        for statement in ranges
        if variable in statement.free
        and statement.free.isdisjoint(inner)
        and statement not in stated
        and not _gives_value(statement, variable)
    ]
    for statement in added:
        is_about_a_point = statement.data == "=" and variable in goal.free and goal.op in STATEMENTS
        if statement.op is not Op.RELATION:
            raise ReadError(
                f"{text(statement)} restricts {text(variable)}, and a constraint of an optimum must be "
                "a single relation: give the variable another letter to leave it free"
            )
        if is_about_a_point:
            raise ReadError(
                f"{text(statement)} may be about the point {text(variable)} or be the domain of the "
                "optimum: give the variable of the optimum another letter"
            )
    return rebuild(optimum, [*optimum.args, *added])


def _gives_value(statement: Term, variable: Term) -> bool:
    """b = … is a definition, which the variable of an optimum hides."""
    is_equation = statement.op is Op.RELATION and statement.data == "="
    return is_equation and statement.args[0] is variable and variable not in statement.args[1].free


def _one_sided(limit: Term, ranges: list[Term]) -> Term:
    variable, body, target = limit.args
    for statement in ranges:
        side = _SIDES.get(statement.data) if statement.op is Op.RELATION else None
        if side and statement.args == (variable, target):
            return build.limit(variable, body, target, side)
        if side and statement.args == (target, variable):
            return build.limit(variable, body, target, _OTHER_SIDE[side])
    return limit
