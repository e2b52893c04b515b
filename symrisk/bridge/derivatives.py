"""Derivatives of terms for SymPy's `diff`, by the normal form's rules of differentiation."""

from __future__ import annotations

from symrisk.errors import Undecided
from symrisk.express import KeepingCalls, express
from symrisk.kernel.normal_form.assumptions import Assumptions
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import RULES, Along, derivative
from symrisk.kernel.normal_form.inverses import power
from symrisk.kernel.normal_form.poly import Atom, Poly, identity, of
from symrisk.kernel.normal_form.scalar_functions import is_counting
from symrisk.kernel.normal_form.sums import fresh_index, sum_over
from symrisk.language import Domain, Op, Term, subterms


def derivative_of(term: Term, variable: Term) -> Term:
    """A scalar by anything, anything by a scalar, or a column by a column (the transposed Jacobian)."""
    moving = [part for part in subterms(term) if variable in part.free]
    is_jacobian = not term.is_scalar and not variable.is_scalar
    if is_jacobian and not (term.is_column and variable.is_column):
        raise Undecided("the derivative of a matrix by a matrix has more than two axes")
    if any(part.op in (Op.EXPECTATION, Op.COVARIANCE) for part in moving):
        raise Undecided("a moment is differentiated only where its law is given")
    sizes = (size for part in moving for size in part.shape)
    if variable.domain is Domain.SIZE and any(variable in size.free for size in sizes):
        raise Undecided(f"{variable.name} is a size")
    read = KeepingCalls(Assumptions(()), entrywise=any(part.op is Op.MATRIX for part in moving))
    result = derivative(read(term), read.setting.atom(variable), _RULES)
    return express(result.T if is_jacobian else result)


def _of_pseudoinverse(atom: Atom, along: Along) -> Poly:
    """Where the rank is locally constant. The kernel cannot assume that, so it has no such rule."""
    matrix, inverse, change = atom.args[0], of(atom), along(atom.args[0])
    off_range = identity(matrix.shape.rows) - matrix * inverse
    off_rows = identity(matrix.shape.columns) - inverse * matrix
    return (
        -inverse * change * inverse
        + inverse * inverse.T * change.T * off_range
        + off_rows * change.T * inverse.T * inverse
    )


def _of_power(atom: Atom, along: Along) -> Poly:
    base, exponent = atom.args
    if base.is_scalar or along(exponent) or not is_counting(exponent):
        return RULES[Kind.POWER](atom, along)
    place = fresh_index(exponent)
    return sum_over(power(base, of(place) - 1) * along(base) * power(base, exponent - of(place)), [place])


_RULES = {**RULES, Kind.PSEUDOINVERSE: _of_pseudoinverse, Kind.POWER: _of_power}
