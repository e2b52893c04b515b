"""Guessing where a log-likelihood is stationary: in weights on a simplex, a covariance or a precision."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel.normal_form.inverses import inverse
from symrisk.kernel.normal_form.poly import Atom, Poly, of, variable, zeros
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.substitution import map_atoms, substitute
from symrisk.kernel.normal_form.sums import fresh_unit, settle, sum_over
from symrisk.language import SCALAR, build
from symrisk.prover.closed_forms.roots import zeros_of
from symrisk.prover.nested_atoms import with_atom
from symrisk.prover.weighted_logs import as_if_nonzero

_WEIGHT = variable(build.symbol("weight~"), SCALAR)


def on_simplex(gradient: Poly, unknown: Atom) -> Iterator[Poly]:
    """Lagrange's condition makes all slopes equal. Where their value only scales the weights, any will do."""
    basis, indices = fresh_unit(unknown.shape.rows)
    entry = (basis.T * of(unknown)).atom
    if entry is None:
        return
    slope = with_atom(as_if_nonzero(settle(basis.T * gradient)), entry, of(_WEIGHT))
    for weight in zeros_of(slope - 1, _WEIGHT) if unknown not in slope.symbols else ():
        yield cancel(sum_over(weight * basis, indices) * reciprocal(sum_over(weight, indices)))


def in_definite_matrices(gradient: Poly, unknown: Atom) -> Iterator[Poly]:
    """The gradient aZ⁻¹ - Z⁻¹BZ⁻¹ vanishes at B/a, and aZ⁻¹ - B at aB⁻¹."""
    matrix, inverted = of(unknown), inverse(of(unknown)).atom
    if inverted is None:
        return
    symmetric = substitute(gradient, {unknown.T: matrix})
    for is_inverse in (False, True):
        cleared = symmetric if is_inverse else matrix.T * gradient * matrix.T
        letter = inverted.upright if is_inverse else unknown
        rest = map_atoms(cleared, lambda atom, own=letter: zeros(own.shape) if atom.upright == own else None)  # type: ignore[misc]
        scales = list((cleared - rest).by_word().values())
        if len(scales) == 1 and rest and unknown not in rest.symbols | scales[0].symbols:
            point = cancel(-rest * reciprocal(scales[0]))
            yield inverse(point) if is_inverse else point
