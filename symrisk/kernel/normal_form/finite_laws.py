"""Means under a law with a few listed outcomes, as sums over those outcomes."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import Atom, Poly, evident_sign, of, ones, total
from symrisk.kernel.normal_form.rational_functions import DivisionByZero
from symrisk.kernel.normal_form.substitution import needs, nested_atoms, substitute

Outcomes = Sequence[tuple[Poly, Poly]]  # values, each with its probability


def integrate(term: Poly, variable: Atom, outcomes: Outcomes) -> Poly | None:
    """The mean of a monomial over a scalar, or over an array of iid entries."""
    if any(atom.kind is Kind.MOMENT and variable in atom.randoms for atom in nested_atoms(term)):
        return None
    if of(variable).is_scalar or has_one_entry(term, variable):
        return _by_cases(term, variable, outcomes)
    return None


def filled(variable: Atom, value: Poly) -> dict[Atom, Poly]:
    return {variable: value * ones(variable.shape.rows) * ones(variable.shape.columns).T}


def _by_cases(term: Poly, variable: Atom, outcomes: Outcomes) -> Poly | None:
    """At an outcome whose probability may be 0 the term need not be defined, so it may bring no divisor."""
    known, parts = set(needs(term)), []
    for value, mass in outcomes:
        try:
            case = substitute(term, filled(variable, value)) if mass else term
        except DivisionByZero:
            return None
        if evident_sign(mass) is not Sign.POSITIVE and not known.issuperset(needs(case)):
            return None
        parts.append(mass * case)
    return total(parts, term.shape)


def has_one_entry(term: Poly, variable: Atom) -> bool:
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
