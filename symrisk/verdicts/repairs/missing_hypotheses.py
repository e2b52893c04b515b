"""Hypotheses that authors leave out, the weakest first."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from symrisk.language import ONE, Domain, Op, Problem, Term, build, law_statements, subterms
from symrisk.language.traverse import fresh
from symrisk.printing import Prose, latex
from symrisk.refuter.plan import is_random

_OF_SQUARE = {
    "is symmetric": 0,
    "is invertible": 0.1,
    "is positive semidefinite": 0.4,
    "is positive definite": 0.5,
    "is idempotent": 3,
    "is orthogonal": 3,
    "is an orthogonal projection": 3.2,
    "is diagonal": 3.4,
}
_OF_OBLONG = {
    "has full column rank": 0.1,
    "has full row rank": 0.1,
    "has orthonormal columns": 3,
    "has orthonormal rows": 3,
}


class Hypothesis(NamedTuple):
    """`pins` are the variables that it is meant to fix, such as a mean. It may fix no others."""

    latex: str
    words: Prose
    cost: float
    pins: frozenset[Term] = frozenset()


def hypotheses(problem: Problem) -> list[Hypothesis]:
    variables = [v for v in problem.variables if v in problem.goal.free]
    index = fresh(build.symbol("i", domain=Domain.INTEGER), problem.variables)
    found = [
        *_about_matrices(variables),
        *_about_numbers(variables, index, problem.goal.data in ("<=", ">=")),
    ]
    found += _about_chance(problem, [v for v in variables if v.domain is Domain.RANDOM], index)
    return sorted(found, key=lambda hypothesis: hypothesis.cost)


def _stated(statement: Term, cost: float, *words: str | Term) -> Hypothesis:
    return Hypothesis(latex(statement), words or (statement,), cost)


def _said(subject: Term, words: str, cost: float) -> Hypothesis:
    return Hypothesis(rf"{latex(subject)} \text{{ {words}}}", (subject, f" {words}"), cost)


def _about_matrices(variables: list[Term]) -> Iterator[Hypothesis]:
    arrays = [v for v in variables if v.op is Op.SYMBOL and not v.is_scalar and not is_random(v)]
    for matrix in (a for a in arrays if not a.is_column):
        properties = _OF_SQUARE if matrix.is_square else _OF_OBLONG
        yield from (_said(matrix, words, cost) for words, cost in properties.items())
    for first, second in combinations((a for a in arrays if a.is_square), 2):
        if first.shape == second.shape:
            commute = build.equation(build.multiply(first, second), build.multiply(second, first))
            yield _stated(commute, 0.6, first, " and ", second, " commute")
            for words, cost in (("symmetric", 0.7), ("positive semidefinite", 0.8)):
                text = rf"{latex(first)}, {latex(second)} \text{{ are {words}}}"
                yield Hypothesis(text, (first, " and ", second, f" are {words}"), cost)
    vectors = [a for a in arrays if a.is_column]
    for vector in vectors:
        yield _stated(build.equation(build.norm(vector), ONE), 2)
        yield _stated(build.equation(_dot(build.ones(vector.shape.rows), vector), ONE), 2)
    for first, second in combinations(vectors, 2):
        if first.shape == second.shape:
            yield _stated(build.equation(_dot(first, second), build.number(0)), 2)


def _dot(first: Term, second: Term) -> Term:
    return build.multiply(build.transpose(first), second)


def _about_numbers(variables: list[Term], index: Term, is_bound: bool) -> Iterator[Hypothesis]:
    zero, scalars = build.number(0), [v for v in variables if v.is_scalar]
    sizes = [v for v in scalars if v.domain is Domain.SIZE]
    numbers = [_typical(v, index) for v in scalars if v not in sizes]
    for number in numbers:
        yield _stated(build.relation(number, ">=", zero), 0.2)
        yield _stated(build.relation(number, ">", zero), 0.3)
        if is_bound:
            yield Hypothesis(rf"0 \le {latex(number)} \le 1", (number, " is between 0 and 1"), 1)
    for first, second in combinations(numbers, 2):
        yield Hypothesis(f"{latex(first)}, {latex(second)} > 0", (first, " and ", second, " are positive"), 1)
    for size in sizes:
        yield _stated(build.relation(size, ">", ONE), 0.2)
    for first, second in permutations(sizes, 2):
        yield _stated(build.relation(first, "<=", second), 1)
    for first, second in combinations(sizes, 2):
        yield _stated(build.equation(first, second), 4)._replace(pins=frozenset((first, second)))
    for family in (v for v in scalars if v.op is Op.FAMILY and not is_random(v)):
        total = build.summation(index, _typical(family, index), ONE, family.args[0])
        yield _stated(build.equation(total, ONE), 0.5)
        yield _stated(build.equation(total, zero), 1.5)


def _typical(variable: Term, index: Term) -> Term:
    return build.member(variable, index) if variable.op is Op.FAMILY else variable


def _about_chance(problem: Problem, variables: list[Term], index: Term) -> Iterator[Hypothesis]:
    singles = [v for v in variables if v.op is Op.SYMBOL]
    for first, second in combinations(singles, 2):
        yield _stated(build.independent(first, second), 0.2, first, " and ", second, " are independent")
        if first.is_column and second.is_column:
            covariance = build.covariance(first, second)
            statement = build.equation(covariance, build.zeros(covariance.shape))
            yield _stated(statement, 0.1, first, " and ", second, " are uncorrelated")
    if len(singles) > 2:
        yield _stated(build.independent(*singles), 0.4)
    for family in (v for v in variables if v.op is Op.FAMILY):
        for words, cost in (("uncorrelated", 0.1), ("independent", 0.2)):
            yield Hypothesis(rf"{latex(family)} \text{{ are {words}}}", (family, f" are {words}"), cost)
    laws = [law for law in subterms(*problem.hypotheses) if law.op in (Op.LAW, Op.IID)]
    means = frozenset(v for law in laws for v in law_statements.mean(law).free if v.domain is Domain.REAL)
    for variable in variables:
        mean = build.expectation(_typical(variable, index))
        yield _stated(build.equation(mean, build.zeros(mean.shape)), 1)._replace(pins=means)
    for law in laws:
        if law.data == "any":
            verb = " are normal" if law.args[0].op is Op.FAMILY else " is normal"
            yield _stated(build.node(law.op, *law.args, data="normal"), 0.5, law.args[0], verb)
