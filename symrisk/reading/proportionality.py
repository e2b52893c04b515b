"""A claim f ∝ g, and the second value of its variables that it is stated with."""

from __future__ import annotations

from dataclasses import replace

from symrisk.errors import ReadError
from symrisk.language import Domain, Given, Op, Problem, Term, build, proportionality, substitute
from symrisk.language.problem import conjuncts
from symrisk.printing import text
from symrisk.reading.context import Names, is_random
from symrisk.reading.syntax import Node, Tag

PROPORTIONAL = "proportional"


def is_proportionality(clause: Node) -> bool:
    return clause.kind is Tag.PROPERTY and clause.text == PROPORTIONAL


def _copy(variable: Term) -> Term:
    return build.symbol(proportionality.copy_name(variable), *variable.shape, variable.domain)


def claim(context: Names, clause: Node) -> Term:
    subjects, other, *below = clause.args
    left, right = context.term(subjects.args[-1]), context.term(other)
    if len(subjects.args) > 1 or not (left.is_scalar and right.is_scalar):
        raise clause.refused(r"\propto stands between two scalars")
    free = left.free | right.free
    if not below and len(free) != 1:
        raise clause.refused(r"say in which variable the sides are proportional, as in \propto_\theta")
    variables = [context.term(node) for node in below] or list(free)
    for variable in variables:
        if variable.op is not Op.SYMBOL or variable.domain in (Domain.RANDOM, Domain.SIZE):
            raise clause.refused(
                rf"{text(variable)} cannot vary under \propto: it is random, defined or a size"
            )
        if variable not in free:
            raise clause.refused(f"neither side depends on {text(variable)}")
        if _copy(variable).name in {symbol.name for symbol in free}:
            raise clause.refused(
                rf"\propto compares two values of {text(variable)}: rename {text(_copy(variable))}"
            )
    return proportionality.statement(left, right, {variable: _copy(variable) for variable in variables})


def with_second_value(problem: Problem) -> Problem:
    """What the givens say of the variables of ∝, they say of their copies too."""
    stated = proportionality.stated(problem.goal)
    if stated is None:
        return problem
    copies = {variable: _copy(variable) for variable in stated.variables}
    for hypothesis in problem.hypotheses:
        _require_range(hypothesis, copies)

    def extended(given: Given) -> Given:
        ranges = [statement for statement in given.statements if not statement.free.isdisjoint(copies)]
        return replace(given, statements=(*given.statements, *(substitute(each, copies) for each in ranges)))

    return replace(
        problem, givens=(*map(extended, problem.givens), Given("", declares=tuple(copies.values())))
    )


def _require_range(hypothesis: Term, copies: dict[Term, Term]) -> None:
    """A law or an equation may make something else change with the variable."""
    others = {symbol for symbol in hypothesis.free - copies.keys() if symbol.domain is not Domain.SIZE}
    if {symbol.name for symbol in others} & {copy.name for copy in copies.values()}:
        raise ReadError(rf"\propto uses a primed letter for a second value, and so does {text(hypothesis)}")
    is_tie = is_random(hypothesis) or (others and _is_equation(hypothesis))
    if is_tie and not hypothesis.free.isdisjoint(copies):
        raise ReadError(
            rf"{text(hypothesis)} ties the variable of \propto to another: state that one with :="
        )


def _is_equation(statement: Term) -> bool:
    if statement.op is Op.FOR_ALL:
        return any(map(_is_equation, conjuncts(statement.args[1])))
    return statement.data == "="
