"""Constructors for terms. They check shapes and simplify nothing: (XᵀX)⁻¹XᵀX stays as written."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symrisk.errors import InputError, LimitError, ShapeError
from symrisk.language.functions import FUNCTIONS
from symrisk.language.node_data import check_data
from symrisk.language.shapes import SHAPE_RULES
from symrisk.language.term import ONE, SCALAR, ZERO, Domain, Op, Shape, Term

MOST_DEPTH = 100


def node(op: Op, *args: Term, data: Any = None, shape: Shape = SCALAR) -> Term:
    """Any node. `shape` counts only for the kinds that have no shape rule."""
    check_data(op, data, len(args))
    rule = SHAPE_RULES.get(op)
    term = Term(op, args, data, rule(args, data) if rule else shape)
    if term.depth > MOST_DEPTH:
        raise LimitError(f"a formula may nest {MOST_DEPTH} levels deep, definitions included")
    return term


def number(value: int | Fraction) -> Term:
    return Term(Op.NUMBER, (), Fraction(value), SCALAR)


TWO, MINUS_ONE = number(2), number(-1)
E, PI, INFINITY = (node(Op.CONSTANT, data=name) for name in ("e", "pi", "infinity"))
MINUS_INFINITY = node(Op.NEGATE, INFINITY)


def symbol(name: str, rows: Term = ONE, columns: Term = ONE, domain: Domain = Domain.REAL) -> Term:
    return Term(Op.SYMBOL, (), (name, domain), Shape(rows, columns))


def size(name: str) -> Term:
    return symbol(name, domain=Domain.SIZE)


def family(name: str, count: Term, shape: Shape = SCALAR, domain: Domain = Domain.REAL) -> Term:
    return Term(Op.FAMILY, (count,), (name, domain), shape)


def member(of: Term, index: Term) -> Term:
    return node(Op.MEMBER, of, index)


def named(name: str, value: Term, arguments: Sequence[Term] = (), style: str = "plain") -> Term:
    """A defined name: y, or R(a) in style "call", or y_i in style "subscript"."""
    return node(Op.NAMED, value, *arguments, data=(name, style))


def identity(rows: Term) -> Term:
    return ONE if rows is ONE else node(Op.IDENTITY, shape=Shape(rows, rows))


def zeros(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else node(Op.ZEROS, shape=shape)


def ones(rows: Term) -> Term:
    return ONE if rows is ONE else node(Op.ONES, shape=Shape(rows, ONE))


def matrix(rows: Sequence[Sequence[Term]]) -> Term:
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise ShapeError(f"the rows of a matrix need one length, not {[len(row) for row in rows]}")
    blocks = [block for row in rows for block in row]
    return blocks[0] if len(blocks) == 1 else node(Op.MATRIX, *blocks, data=len(rows[0]))


def entry(of: Term, row: Term, column: Term = ONE) -> Term:
    return node(Op.ENTRY, of, row, column)


def add(*terms: Term) -> Term:
    return terms[0] if len(terms) == 1 else node(Op.ADD, *terms)


def negate(term: Term) -> Term:
    return node(Op.NEGATE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negate(right))


def multiply(*factors: Term) -> Term:
    return factors[0] if len(factors) == 1 else node(Op.MULTIPLY, *factors)


def divide(numerator: Term, denominator: Term) -> Term:
    return node(Op.DIVIDE, numerator, denominator)


def power(base: Term, exponent: Term | int) -> Term:
    return node(Op.POWER, base, number(exponent) if isinstance(exponent, int) else exponent)


def inverse(term: Term) -> Term:
    return power(term, MINUS_ONE)


def transpose(term: Term) -> Term:
    return node(Op.TRANSPOSE, term)


def pseudoinverse(term: Term) -> Term:
    return node(Op.PSEUDOINVERSE, term)


def trace(term: Term) -> Term:
    return node(Op.TRACE, term)


def determinant(term: Term) -> Term:
    return node(Op.DETERMINANT, term)


def rank(term: Term) -> Term:
    return node(Op.RANK, term)


def norm(term: Term) -> Term:
    return node(Op.NORM, term)


def function(name: str, *arguments: Term) -> Term:
    """A call of a row of the function table. That of a derived function is a NAMED term."""
    row = FUNCTIONS.get(name)
    if row is None or row.definition is None:
        return node(Op.FUNCTION, *arguments, data=name)
    if len(arguments) != row.arity:
        raise InputError(f"the function {name!r} takes {row.arity} arguments, not {len(arguments)}")
    SHAPE_RULES[Op.FUNCTION](arguments, name)
    derived = row(*arguments)
    return node(Op.NAMED, *derived.args, data=derived.data)


def expectation(body: Term, given: Sequence[Term] = (), subscript: str | None = None) -> Term:
    """E[body | given]. E_D is conditioning on every other random variable, with the subscript "D"."""
    return node(Op.EXPECTATION, body, *given, data=subscript)


def covariance(left: Term, right: Term, given: Sequence[Term] = ()) -> Term:
    return node(Op.COVARIANCE, left, right, *given)


def variance(term: Term, given: Sequence[Term] = (), spelling: str = "Var") -> Term:
    return node(Op.COVARIANCE, term, term, *given, data=spelling)


def summation(variable: Term, body: Term, first: Term, last: Term) -> Term:
    return node(Op.SUM, variable, body, first, last)


def integral(variable: Term, body: Term, first: Term, last: Term) -> Term:
    if variable.op is not Op.SYMBOL or variable.domain is not Domain.REAL:
        raise InputError(f"the variable of an integral must be a real symbol, not {variable!r}")
    return node(Op.INTEGRAL, variable, body, first, last)


def entrywise(row: Term, column: Term, body: Term, shape: Shape) -> Term:
    """The matrix whose entry at the indices `row` and `column` is the body."""
    if row is column:
        raise InputError(f"the row and the column of an entry need two indices, not {row!r} twice")
    return node(Op.ENTRYWISE, row, column, body, *shape)


def derivative(variable: Term, body: Term, order: int = 1) -> Term:
    return node(Op.DERIVATIVE, variable, body, variable, data=order)


def limit(variable: Term, body: Term, target: Term, side: str = "") -> Term:
    return node(Op.LIMIT, variable, body, target, data=side)


def optimum(kind: str, variable: Term, objective: Term, constraints: Sequence[Term] = ()) -> Term:
    return node(Op.OPTIMUM, variable, objective, *constraints, data=kind)


def extreme(kind: str, index: Term, body: Term, count: Term) -> Term:
    """The "max" or "min" of a body over the index 1, ..., count."""
    return optimum(kind, index, body, [relation(ONE, "<=", index), relation(index, "<=", count)])


def is_extreme(term: Term) -> bool:
    """Whether it is what `extreme` makes, with a count that is evidently 1 or more."""
    if term.op is not Op.OPTIMUM or term.data not in ("max", "min") or len(term.args) != 4:
        return False
    index, body, _, bound = term.args
    count = bound.args[-1]
    is_size = (
        count.data >= 1 if count.op is Op.NUMBER else count.op is Op.SYMBOL and count.domain is Domain.SIZE
    )
    return is_size and index.domain is Domain.INTEGER and term is extreme(term.data, index, body, count)


def relation(left: Term, sign: str, right: Term) -> Term:
    return node(Op.RELATION, left, right, data=sign)


def equation(left: Term, right: Term) -> Term:
    return relation(left, "=", right)


def all_of(*statements: Term) -> Term:
    return statements[0] if len(statements) == 1 else node(Op.ALL, *statements)


def for_all(variable: Term, statement: Term, first: Term, last: Term, guards: Sequence[Term] = ()) -> Term:
    return node(Op.FOR_ALL, variable, statement, first, last, *guards)


def law(subject: Term, mean: Term, covariance: Term, kind: str = "any") -> Term:
    return node(Op.LAW, subject, mean, covariance, data=kind)


def iid(subject: Term, mean: Term, covariance: Term, kind: str = "any") -> Term:
    return node(Op.IID, subject, mean, covariance, data=kind)


def conditional(statement: Term, given: Sequence[Term]) -> Term:
    """A law or an independence that holds conditionally on some terms or families."""
    if statement.op not in (Op.LAW, Op.IID, Op.INDEPENDENT):
        raise InputError(f"only a law or an independence can be conditional, not a {statement.op}")
    return node(Op.CONDITIONAL, statement, *given) if given else statement


def independent(*groups: Term) -> Term:
    return node(Op.INDEPENDENT, *groups)
