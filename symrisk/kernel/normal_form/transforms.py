"""Means of xᵏ exp(tx) and of |x - c|ˢ logᵏ|x - c|, as derivatives of the transforms in the table of laws."""

from __future__ import annotations

from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.finite_laws import filled, has_one_entry
from symrisk.kernel.normal_form.inverses import power
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, of_scalars, of_size, ones, total
from symrisk.kernel.normal_form.poly import variable as make_variable
from symrisk.kernel.normal_form.rational_functions import cancel, is_zero
from symrisk.kernel.normal_form.stated_laws import Formulas, Law
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.language import SCALAR, Domain, build
from symrisk.language.laws import LAWS, PowerMean

_VALUE = make_variable(build.symbol("value of an entry", domain=Domain.RANDOM), SCALAR)


def integrate(term: Poly, variable: Atom, law: Law) -> Poly | None:
    """The mean of a monomial over a scalar, or over an array of iid entries."""
    formulas = law.formulas
    is_inside = any(atom.kind is Kind.MOMENT and variable in atom.randoms for atom in nested_atoms(term))
    if formulas is None or is_inside or not (law.entry or of(variable).is_scalar):
        return None
    if not of(variable).is_scalar and not has_one_entry(term, variable):
        return _of_total(term, variable, formulas)
    row, found = LAWS[law.name], None
    if row.generating_function:
        found = _each(substitute(term, filled(variable, of(_VALUE))), formulas, None)
    if found is None and row.power_mean:
        moved = substitute(term, filled(variable, formulas(row.power_mean.centre) + of(_VALUE)))
        found = _each(moved, formulas, row.power_mean)
    return found


def _split(term: Poly, variable: Atom) -> tuple[dict[Atom, int], Poly] | None:
    """The scalar factors of a monomial that hold the variable, and the rest if that does not."""
    (((scalars, word), number),) = term.terms.items()
    own = {atom: exponent for atom, exponent in scalars if variable in atom.randoms}
    rest = of_scalars(item for item in scalars if item[0] not in own) * Poly({((), word): number}, term.shape)
    return None if variable in rest.randoms else (own, rest)


def _each(poly: Poly, formulas: Formulas, about_centre: PowerMean | None) -> Poly | None:
    means = []
    for term in poly.summands():
        parts = _split(term, _VALUE)
        if parts is None:
            return None
        own, rest = parts
        mean = _of_power(own, formulas, about_centre) if about_centre else _of_exponential(own, formulas)
        if mean is None:
            return None
        means.append(mean * rest)
    return total(means, poly.shape)


def _multiple(own: dict[Atom, int], unit: Atom | None, variable: Atom) -> Poly | None:
    """The c of exp(c · unit), if that is the product of the factors and c is free of the variable."""
    if any(atom.kind is not Kind.EXP for atom in own):
        return None
    terms = total(atom.args[0] * exponent for atom, exponent in own.items()).terms
    if not all((unit, 1) in factors for factors, _ in terms):
        return None
    found = total(
        of_scalars(item for item in factors if item[0] != unit) * weight
        for (factors, _), weight in terms.items()
    )
    return None if variable in found.randoms else cancel(found)


def _generating(formulas: Formulas, rate: Poly, derivatives: int = 0) -> Poly | None:
    row = LAWS[formulas.statement.data]
    if row.generating_function is None or is_zero(rate):
        return None
    formulas.require(row.converges, rate)
    return formulas.at(row.generating_function, rate, derivatives)


def _of_exponential(own: dict[Atom, int], formulas: Formulas) -> Poly | None:
    order = own.pop(_VALUE, 0)
    rate = _multiple(own, _VALUE, _VALUE)
    return None if rate is None or order < 0 else _generating(formulas, rate, order)


def _of_power(own: dict[Atom, int], formulas: Formulas, row: PowerMean) -> Poly | None:
    """Here the variable is measured from the centre."""
    if not own:
        return constant(1)
    about = {atom.kind: atom for atom in nested_atoms(of_scalars(own.items())) if atom.args == (of(_VALUE),)}
    order, logarithm = own.pop(_VALUE, 0), about.get(Kind.LOG)
    logarithms = own.pop(logarithm, 0) if logarithm else 0
    magnitude = own.pop(about[Kind.ABS], 0) if Kind.ABS in about else 0
    exponent = _multiple(own, logarithm, _VALUE)
    if exponent is None or logarithms < 0:
        return None
    exponent = exponent + order + magnitude
    formulas.require(row.converges, exponent)
    return constant(0) if row.is_symmetric and order % 2 else formulas.at(row.value, exponent, logarithms)


def _of_total(term: Poly, variable: Atom, formulas: Formulas) -> Poly | None:
    """The mean of exp(t Σ xᵢ) is the n-th power of that of exp(t x₁)."""
    parts = _split(term, variable) if variable.is_column else None
    if parts is None:
        return None
    own, rest = parts
    rate = _multiple(own, (ones(variable.shape.rows).T * of(variable)).atom, variable)
    each = None if rate is None else _generating(formulas, rate)
    return None if each is None else rest * power(cancel(each), of_size(variable.shape.rows))


def is_integrable(term: Poly, variable: Atom, law: Law) -> bool:
    """Whether the factors of a monomial that hold the variable have a known mean."""
    parts = _split(term, variable)
    return parts is not None and integrate(of_scalars(parts[0].items()), variable, law) is not None
