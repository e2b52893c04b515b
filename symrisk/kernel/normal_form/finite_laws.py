"""Means under a law with a few listed outcomes, as sums over those outcomes."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.inverses import power
from symrisk.kernel.normal_form.poly import Atom, Poly, evident_sign, of, of_scalars, of_size, ones, total
from symrisk.kernel.normal_form.rational_functions import DivisionByZero, cancel
from symrisk.kernel.normal_form.scalar_functions import exp
from symrisk.kernel.normal_form.substitution import needs, nested_atoms, substitute

Outcomes = Sequence[tuple[Poly, Poly]]  # values, each with its probability


def integrate(term: Poly, variable: Atom, outcomes: Outcomes) -> Poly | None:
    """The mean of a monomial over a scalar, or over an array of iid entries."""
    if any(atom.kind is Kind.MOMENT and variable in atom.randoms for atom in nested_atoms(term)):
        return None
    if of(variable).is_scalar or _has_one_entry(term, variable):
        return _by_cases(term, variable, outcomes)
    return _exponential_of_total(term, variable, outcomes)


def _filled(variable: Atom, value: Poly) -> dict[Atom, Poly]:
    return {variable: value * ones(variable.shape.rows) * ones(variable.shape.columns).T}


def _by_cases(term: Poly, variable: Atom, outcomes: Outcomes) -> Poly | None:
    """At an outcome whose probability may be 0 the term need not be defined, so it may bring no divisor."""
    known, parts = set(needs(term)), []
    for value, mass in outcomes:
        try:
            case = substitute(term, _filled(variable, value)) if mass else term
        except DivisionByZero:
            return None
        if evident_sign(mass) is not Sign.POSITIVE and not known.issuperset(needs(case)):
            return None
        parts.append(mass * case)
    return total(parts, term.shape)


def _has_one_entry(term: Poly, variable: Atom) -> bool:
    """Whether the term depends on the array through a single entry."""
    atoms = list(nested_atoms(term))
    polys = [term, *(arg for atom in atoms for arg in atom.args)]
    if any(atom.upright == variable for poly in polys for atom in poly.atoms()):
        return False
    forms = [a for a in atoms if a.kind is Kind.TRACE and any(part.upright == variable for part in a.data)]
    if len(forms) != 1 or not set(forms[0].indices) <= set(term.indices):
        return False
    word = forms[0].data
    return word[0].is_row and sum(letter.kind is not Kind.UNIT for letter in word) == 1


def _exponential_of_total(term: Poly, variable: Atom, outcomes: Outcomes) -> Poly | None:
    """The mean of exp(t Σ xᵢ) is the n-th power of that of exp(t x₁)."""
    (((scalars, word), number),) = term.terms.items()
    own = [(atom, exponent) for atom, exponent in scalars if variable in atom.randoms]
    rest = of_scalars(item for item in scalars if item not in own) * Poly({((), word): number}, term.shape)
    if (
        not variable.is_column
        or variable in rest.randoms
        or any(atom.kind is not Kind.EXP for atom, _ in own)
    ):
        return None
    exponent = total(atom.args[0] * multiple for atom, multiple in own)
    whole = (ones(variable.shape.rows).T * of(variable)).atom
    if not all(dict(factors).get(whole) == 1 for factors, _ in exponent.terms if whole):
        return None
    rate = total(
        of_scalars(item for item in factors if item[0] != whole) * weight
        for (factors, _), weight in exponent.terms.items()
    )
    if variable in rate.randoms:
        return None
    each = cancel(total(mass * exp(rate * value) for value, mass in outcomes))
    return rest * power(each, of_size(variable.shape.rows))
