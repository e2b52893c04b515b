"""The logarithm of a product, factor by factor. That of a normal density is a polynomial."""

from __future__ import annotations

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term
from symrisk.refuter import guards, scalars
from symrisk.refuter.failures import NotPolynomial, Undefined
from symrisk.refuter.scalars import NIL, Scalar
from symrisk.refuter.valuation import Valuation


def logarithm(scope: Valuation, argument: Term) -> Scalar:
    try:
        return scalars.log(scope(argument))
    except NotPolynomial as whole:
        try:
            return _by_factors(scope, argument)
        except (Undefined, Undecided):
            raise whole from None  # two negative factors have a logarithm together


def _by_factors(scope: Valuation, term: Term) -> Scalar:
    if term.op is Op.NAMED and guards.applies(scope, term):
        return _by_factors(scope, term.args[0])
    if term.op is Op.FUNCTION and term.data == "exp":
        return scope(term.args[0])
    if term.op is Op.PRODUCT:
        index, factor, first, last = term.args
        return sum(
            (_by_factors(scope.bind({index: fmpq(at)}), factor) for at in scope.span(first, last)), NIL
        )
    if term.op in (Op.MULTIPLY, Op.DIVIDE, Op.POWER) and all(part.is_scalar for part in term.args):
        first, *rest = term.args
        if term.op is Op.POWER:
            return _by_factors(scope, first) * scope(rest[0])
        others = sum((_by_factors(scope, part) for part in rest), NIL)
        return _by_factors(scope, first) + (-others if term.op is Op.DIVIDE else others)
    return scalars.log(scope(term))
