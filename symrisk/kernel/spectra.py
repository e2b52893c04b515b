"""Functions of one symmetric matrix, decided one eigenvalue at a time."""

from __future__ import annotations

from symrisk.kernel.context import Context, Fact, Is, premise, require
from symrisk.kernel.normal_form import inverses
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Number, Poly, identity, of, product, total, variable
from symrisk.kernel.real_arithmetic import follows
from symrisk.language import SCALAR
from symrisk.language.auxiliary import auxiliary

EIGENVALUE = variable(auxiliary("eigenvalue"), SCALAR)
_SIGNS = (Is.NONNEGATIVE, Is.POSITIVE)


def lifted(function: Poly, matrix: Poly) -> Poly:
    """f(S), for an f made of the eigenvalue by sums, products, reciprocals and counting powers."""

    def factor(atom: Atom, power: Number) -> Poly:
        if EIGENVALUE not in atom.symbols:
            return Poly({(((atom, power),), ()): 1})
        if atom.kind is Kind.POWER and EIGENVALUE not in atom.args[1].symbols:
            base = inverses.power(lifted(atom.args[0], matrix), atom.args[1])
        else:
            require(atom == EIGENVALUE or atom.kind is Kind.FACTOR, "this has no matrix version")
            base = matrix if atom == EIGENVALUE else lifted(of(atom), matrix)
        return (base if power > 0 else inverses.inverse(base)) ** abs(int(power))

    one = identity(matrix.shape.rows)
    terms = [
        product([one * number, *(factor(atom, power) for atom, power in scalars)])
        for (scalars, _), number in function.terms.items()
    ]
    return total(terms, matrix.shape)


def by_eigenvalues(context: Context, premises: list[Fact], matrix: Poly, claim: Fact, *bounds: Fact) -> Fact:
    """f(S) ⪰ 0 if f(s) ≥ 0 wherever the bounds hold. Premises: S = Sᵀ, each bound lifted, then scalars."""
    require(matrix.shape == matrix.T.shape, "the matrix is not square")
    premise(premises, 0, Is.ZERO, matrix - matrix.T)
    for at, fact in enumerate((claim, *bounds)):
        require(fact.kind in _SIGNS and fact.poly.is_scalar, "this is not the sign of a scalar")
        require(not fact.poly.indices, "an index is free")
        value = lifted(fact.poly, matrix)
        require(not context.missing(value, premises), "an inverse is not known to exist")
        if at > 0:  # a bound, and not the claim
            premise(premises, at, fact.kind, value)
    scalars = [fact for fact in premises if fact.poly.is_scalar and EIGENVALUE not in fact.poly.symbols]
    require(follows(claim, [*bounds, *scalars]), "this does not hold at every eigenvalue")
    return Fact(claim.kind, lifted(claim.poly, matrix))
