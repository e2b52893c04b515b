"""Scalar terms with Python's operators, so that a row of a table reads like mathematics: 1 / (1 + u**2)."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from symrisk.language.term import SCALAR, Op, Term


@dataclass(frozen=True)
class Expr:
    term: Term

    def __add__(self, other: Operand) -> Expr:
        return scalar_node(Op.ADD, self, other)

    def __radd__(self, other: int) -> Expr:
        return scalar_node(Op.ADD, other, self)

    def __neg__(self) -> Expr:
        return scalar_node(Op.NEGATE, self)

    def __sub__(self, other: Operand) -> Expr:
        return self + scalar_node(Op.NEGATE, other)

    def __rsub__(self, other: int) -> Expr:
        return other + -self

    def __mul__(self, other: Operand) -> Expr:
        return scalar_node(Op.MULTIPLY, self, other)

    def __rmul__(self, other: int) -> Expr:
        return scalar_node(Op.MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return scalar_node(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: int) -> Expr:
        return scalar_node(Op.DIVIDE, other, self)

    def __pow__(self, other: Operand) -> Expr:
        return scalar_node(Op.POWER, self, other)

    def __gt__(self, other: Operand) -> Expr:
        return scalar_node(Op.RELATION, self, other, data=">")

    def __ge__(self, other: Operand) -> Expr:
        return scalar_node(Op.RELATION, self, other, data=">=")

    def __lt__(self, other: Operand) -> Expr:
        return scalar_node(Op.RELATION, self, other, data="<")

    def __le__(self, other: Operand) -> Expr:
        return scalar_node(Op.RELATION, self, other, data="<=")

    def equals(self, other: Operand) -> Expr:
        return scalar_node(Op.RELATION, self, other, data="=")


Operand = Expr | int


def term_of(operand: Operand) -> Term:
    return operand.term if isinstance(operand, Expr) else Term(Op.NUMBER, (), Fraction(operand), SCALAR)


def scalar_node(op: Op, *operands: Operand, data: object = None) -> Expr:
    return Expr(Term(op, tuple(map(term_of, operands)), data, SCALAR))


PI = scalar_node(Op.CONSTANT, data="pi")
