"""What the givens say of the variable of an optimum is its domain, and of a limit its side."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from symrisk.errors import ReadError
from symrisk.language import Op, Problem, Term, build, law_statements, rebuild, subterms, transform
from symrisk.language.term import STATEMENTS
from symrisk.printing import text
from symrisk.reading.intent.dependence import VARYING, is_name_of, undefining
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
    relations = [
        hypothesis
        for hypothesis in undefining(problem)
        if not any(part.op in (*VARYING, *_ABOUT_LAWS) for part in subterms(hypothesis))
    ]
    laws = (hypothesis for hypothesis in problem.hypotheses if hypothesis.op in (Op.LAW, Op.IID))
    relations += [statement for law in laws for statement in law_statements.ranges(law)]

    def change(term: Term) -> Term:
        if term.op is Op.LIMIT:
            return _one_sided(term, _about(term.args[0], relations))
        if term.op is Op.OPTIMUM and term.args[0].name not in whole_spaces:
            return _constrained(term, _about(term.args[0], relations), problem.goal)
        return term

    return (
        _without_moved_equations(problem.mapped(lambda term: transform(term, change)))
        if relations
        else problem
    )


def _without_moved_equations(problem: Problem) -> Problem:
    """Kept as a given too, Xw = y would let a minimum over w be written in terms of w."""
    optima = [part for part in subterms(problem.goal) if part.op is Op.OPTIMUM]
    bound = [optimum for optimum in optima if optimum.args[0] not in problem.goal.free]
    moved = {c for optimum in bound for c in optimum.args[2:] if c.data == "=" and optimum.args[0] in c.free}
    givens = (replace(g, statements=tuple(s for s in g.statements if s not in moved)) for g in problem.givens)
    return replace(problem, givens=tuple(givens))


def _about(variable: Term, statements: list[Term]) -> list[Term]:
    """Those that mention the variable, or the defined name that it stands in for."""
    named = (transform(s, lambda part: variable if is_name_of(part, variable) else part) for s in statements)
    return [statement for statement in named if variable in statement.free]


def is_constraint(statement: Term) -> bool:
    """Whether it is a relation, or one for each entry."""
    return is_constraint(statement.args[1]) if statement.op is Op.FOR_ALL else statement.op is Op.RELATION


def _constrained(optimum: Term, ranges: list[Term], goal: Term) -> Term:
    variable, objective, *stated = optimum.args
    inner = {part.args[0] for part in subterms(objective) if part.op is Op.OPTIMUM}
    added = [
        statement
        for statement in ranges
        if statement.free.isdisjoint(inner)
        and statement not in stated
        and not _gives_value(statement, variable)
    ]
    for statement in added:
        is_about_a_point = statement.data == "=" and variable in goal.free and goal.op in STATEMENTS
        if not is_constraint(statement):
            raise ReadError(
                f"{text(statement)} restricts {text(variable)}, and a constraint of an optimum must be "
                "a relation: give the variable another letter to leave it free"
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
    for statement in (s for s in ranges if s.op is Op.RELATION and s.data in _SIDES and variable in s.args):
        is_left = statement.args[0] is variable
        bound = statement.args[1] if is_left else statement.args[0]
        side = _SIDES[statement.data] if is_left else _OTHER_SIDE[_SIDES[statement.data]]
        if bound is target and not limit.data:
            return build.limit(variable, body, target, side)
        if target is build.INFINITY and side == "-" and bound.free & body.free:
            raise ReadError(f"{text(statement)}, so {text(bound)} has to grow with {text(variable)}: say how")
    return limit
