"""Logarithms of products, taken factor by factor before anything is multiplied out."""

from __future__ import annotations

from fractions import Fraction

from symrisk.kernel.normal_form.atoms import Sign
from symrisk.kernel.normal_form.diagonals import is_diagonal, on_diagonal
from symrisk.kernel.normal_form.index_ranges import Reader, summed
from symrisk.kernel.normal_form.poly import Poly, evident_sign, of_scalars, total, trace
from symrisk.kernel.normal_form.rational_functions import together
from symrisk.kernel.normal_form.scalar_functions import log_abs
from symrisk.language import Op, Term
from symrisk.language.simplex import as_weighted_log


def logarithm(read: Reader, term: Term) -> Poly:
    """log |term|. The caller knows that the term is not 0, and so no factor of it is."""
    if term.op is Op.NAMED:
        return logarithm(read, term.args[0])
    if term.op is Op.PRODUCT:
        return summed(read, term, lambda inside: logarithm(inside, term.args[1]))
    if term.op is Op.DETERMINANT and is_diagonal(read(term.args[0])):
        return trace(on_diagonal(read(term.args[0]), log_abs))
    if term.op in (Op.MULTIPLY, Op.DIVIDE) and all(factor.is_scalar for factor in term.args):
        first, *rest = (logarithm(read, factor) for factor in term.args)
        return first + total(rest) * (-1 if term.op is Op.DIVIDE else 1)
    if term.op is Op.FUNCTION and term.data == "sqrt":
        return logarithm(read, term.args[0]) * Fraction(1, 2)
    if term.op is Op.POWER:
        base, exponent = term.args
        if read.is_stated_positive(base) or is_positive(read, read(base)):  # 0⁰ is 1
            return read(exponent) * logarithm(read, base)
    return log_abs(read(term))


def is_positive(read: Reader, scalar: Poly) -> bool:
    numerator, denominator = together(scalar)
    return evident_sign(of_scalars(denominator)) is Sign.POSITIVE and read.sign_of(numerator) is Sign.POSITIVE


def weighted_logarithm(read: Reader, term: Term) -> Poly | None:
    """w log u, if the term is that with 0 log 0 = 0, and u is known to be positive."""
    found = as_weighted_log(term)
    if found is None or not is_positive(read, read(found.argument)):
        return None
    return read(found.weight) * logarithm(read, found.argument)
