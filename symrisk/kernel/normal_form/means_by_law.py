"""The mean of one monomial over one variable with a law. A method gives None if it does not apply."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import comb, factorial

from symrisk.kernel.normal_form import finite_laws, transforms
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import directional
from symrisk.kernel.normal_form.free_moments import degree, moment, pull, termwise
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    constant,
    of,
    of_scalars,
    of_word,
    total,
    trace,
    transposed,
    unit,
)
from symrisk.kernel.normal_form.record import Known
from symrisk.kernel.normal_form.scalar_functions import PI, abs_power, exp
from symrisk.kernel.normal_form.stated_laws import Law
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.kernel.normal_form.sums import fresh_unit, sum_over
from symrisk.language.laws import LAWS

Found = tuple[Poly, Known] | None  # a mean over one variable, and the theorem that gives it


def degree_in(poly: Poly, variable: Atom) -> int | None:
    return degree(poly, lambda atom: atom.upright == variable, lambda atom: variable in atom.randoms)


def by_cumulants(term: Poly, variable: Atom, law: Law) -> Found:
    """Integration by parts: E[v F(v)] is the sum over k of κ_(k+1) E[F^(k)(v)] / k!.

    A normal law has two cumulants, which gives Isserlis' theorem; up to degree two so has every law.
    """
    order = degree_in(term, variable)
    if order is None or (order > 2 and not law.is_normal and not law.entry):
        return None
    law.require_order(order)
    cumulants = (
        [] if law.is_normal or not law.entry else _higher_cumulants(variable, *law.entry, order, law.moment)
    )

    def lowered(monomial: Poly) -> Poly:
        if variable not in monomial.randoms:
            return monomial
        if not cumulants and (paired := _paired_in_form(monomial, variable, law)) is not None:
            return paired
        at = pull(monomial, variable)
        (row, rows), (column, columns) = fresh_unit(variable.shape.rows), fresh_unit(variable.shape.columns)
        basis = row * column.T
        parts = [directional(at(basis), variable, law.covariance * basis)]
        slope = directional(at(basis), variable, basis) if cumulants else basis
        for times, cumulant in enumerate(cumulants, 2):
            slope = directional(slope, variable, basis)
            parts.append(slope * cumulant * Fraction(1, factorial(times)))
        return at(law.mean) + sum_over(total(parts, term.shape), rows + columns)

    while variable in term.randoms:
        term = termwise(term, lambda atom: variable in atom.randoms, lowered)
    if order <= 2:
        return term, Known.GIVEN_MOMENTS if LAWS[law.name].by_moments else Known.NAMED_LAW
    return term, Known.ISSERLIS if law.is_normal else Known.NAMED_LAW if law.moment else Known.CUMULANTS


def by_outcomes(term: Poly, variable: Atom, law: Law) -> Found:
    result = finite_laws.integrate(term, variable, law.outcomes) if law.outcomes else None
    return None if result is None else (result, Known.NAMED_LAW)


def by_first_entry(term: Poly, variable: Atom, law: Law) -> Found:
    """A function of one of some iid entries has the same mean at the first."""
    if law.name != "any" or not law.entry or not finite_laws.has_one_entry(term, variable):
        return None
    if any(atom.kind is Kind.MOMENT and atom.randoms for atom in nested_atoms(term)):
        return None
    row, column = (unit(constant(1), size) for size in variable.shape)
    moved = substitute(term, finite_laws.filled(variable, row.T * of(variable) * column))
    return None if moved == term else (moved, Known.GIVEN_MOMENTS)


def by_transforms(term: Poly, variable: Atom, law: Law) -> Found:
    result = transforms.integrate(term, variable, law)
    return None if result is None else (result, Known.NAMED_LAW)


def _paired_in_form(term: Poly, variable: Atom, law: Law) -> Poly | None:
    """The same step with no index, when a factor is vᵀw: the derivative is then along Σw."""
    (((scalars, word), number),) = term.terms.items()
    for atom, power in scalars if variable.is_column else ():
        form = (
            next((w for w in (atom.data, transposed(atom.data)) if w[0] == variable.T), None)
            if atom.kind is Kind.TRACE
            else None
        )
        if form:
            rest = of_scalars({**dict(scalars), atom: power - 1}.items()) * Poly(
                {((), word): number}, term.shape
            )
            column, size = of_word(form[1:]), variable.shape.rows
            own = law.mean.T * column
            if form[-1] == variable:
                own += trace(law.covariance * of_word(form[1:-1], size))
            return own * rest + directional(rest, variable, law.covariance * column)
    return None


def _higher_cumulants(
    variable: Atom, mean: Poly, variance: Poly, order: int, known: Callable[[int], Poly] | None
) -> list[Poly]:
    """κ_3, ..., κ_order of one entry, from its moments."""
    first = (
        unit(constant(1), variable.shape.rows).T * of(variable) * unit(constant(1), variable.shape.columns)
    )
    moments, cumulants = [constant(1), mean, variance + mean**2], [constant(0), mean, variance]
    for k in range(3, order + 1):
        moments.append(known(k) if known else moment(first**k, variable.randoms, frozenset()))
        cumulants.append(
            moments[k] - total(cumulants[j] * moments[k - j] * comb(k - 1, j - 1) for j in range(1, k))
        )
    return cumulants[3:]


def by_symmetry(term: Poly, variable: Atom, law: Law) -> Found:
    """For a centred normal scalar, E[vᵏ|v|] is 0 for odd k, and (k/2)! (2s)^((k+1)/2) / √π for even k."""
    (((scalars, word), number),) = term.terms.items()
    powers, magnitude = dict(scalars), abs_power(of(variable)).atom if of(variable).is_scalar else None
    if (
        not law.is_normal
        or law.mean
        or magnitude is None
        or magnitude == variable
        or powers.pop(magnitude, 0) != 1
    ):
        return None
    half, is_odd = divmod(powers.pop(variable, 0), 2)
    rest = of_scalars(powers.items()) * Poly({((), word): number}, term.shape)
    if half < 0 or variable in rest.randoms:
        return None
    scale = abs_power(law.covariance * 2, half + Fraction(1, 2)) * abs_power(of(PI), Fraction(-1, 2))
    return rest * scale * (0 if is_odd else factorial(half)), Known.NORMAL_ABSOLUTE_MOMENTS


def by_tilting(term: Poly, variable: Atom, law: Law) -> Found:
    """For normal v, E[exp(aᵀv) F(v)] is exp(aᵀμ + aᵀΣa/2) E[F(v + Σa)]."""
    (((scalars, word), number),) = term.terms.items()
    tilts = [(atom, power) for atom, power in scalars if atom.kind is Kind.EXP and variable in atom.randoms]
    exponent = total(atom.args[0] * power for atom, power in tilts)
    rest = of_scalars(item for item in scalars if item not in tilts) * Poly({((), word): number}, term.shape)
    if (
        not law.is_normal
        or not tilts
        or degree_in(exponent, variable) != 1
        or degree_in(rest, variable) is None
    ):
        return None
    (row, rows), (column, columns) = fresh_unit(variable.shape.rows), fresh_unit(variable.shape.columns)
    slope = sum_over(directional(exponent, variable, row * column.T) * row * column.T, rows + columns)
    shift = law.covariance * slope
    scale = exp(substitute(exponent, {variable: law.mean}) + trace(slope.T * shift) * Fraction(1, 2))
    return scale * substitute(rest, {variable: of(variable) + shift}), Known.NORMAL_GENERATING_FUNCTION
