"""Derivatives. A gradient is the directional derivative along each basis matrix, summed back."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from symrisk.errors import Undecided
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.calls import slope
from symrisk.kernel.normal_form.inverses import diagonal_letter, inverse, power
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    constant,
    of,
    of_scalars,
    product,
    total,
    trace,
    zeros,
)
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.sums import fresh_unit, opened, settle, sum_over

Along = Callable[[Poly], Poly]
Rules = Mapping[Kind, Callable[[Atom, Along], Poly]]


def directional(poly: Poly, variable: Atom, direction: Poly, rules: Rules | None = None) -> Poly:
    """The derivative of `poly` as `variable` moves in `direction`."""
    rules = rules or RULES
    known: dict[Atom, Poly] = {variable.T: direction.T, variable: direction}

    def of_atom(atom: Atom) -> Poly:
        if atom not in known:
            if atom.flipped:
                known[atom] = of_atom(atom.T).T
            elif atom.kind is Kind.TRACE:
                known[atom] = total(map(trace, changes(atom.data)))
            elif atom.kind in rules:
                known[atom] = rules[atom.kind](atom, along)
            else:
                raise Undecided(f"there is no rule for the derivative of this {atom.kind.name.lower()}")
        return known[atom]

    def changes(word: Word) -> list[Poly]:
        moving = [at for at, letter in enumerate(word) if variable in letter.symbols]
        return [product([*map(of, word[:at]), of_atom(word[at]), *map(of, word[at + 1 :])]) for at in moving]

    def along(inner: Poly) -> Poly:
        parts = []
        for (scalars, word), number in inner.terms.items():
            parts += [Poly({(scalars, ()): number}) * change for change in changes(word)]
            for atom, exponent in scalars:
                if variable in atom.symbols:
                    lowered = of_scalars({**dict(scalars), atom: exponent - 1}.items())
                    parts.append(lowered * of_atom(atom) * Poly({((), word): number * exponent}, inner.shape))
        return total(parts, inner.shape)

    return along(poly)


def derivative(poly: Poly, variable: Atom, rules: Rules | None = None) -> Poly:
    """Of anything by a scalar, of a scalar by a matrix, or of a column by a column (the Jacobian)."""
    if of(variable).is_scalar:
        return cancel(settle(directional(poly, variable, constant(1), rules)))
    row, rows = fresh_unit(variable.shape.rows)
    column, columns = fresh_unit(variable.shape.columns)
    basis = row * column.T
    change = directional(poly, variable, basis, rules)
    return cancel(sum_over(change * (basis if poly.is_scalar else basis.T), rows + columns))


def _of_sum(atom: Atom, along: Along) -> Poly:
    body, indices = opened(atom)
    return sum_over(along(body), indices)


def _of_scalar_power(atom: Atom, along: Along) -> Poly:
    base, exponent = atom.args
    if not base.is_scalar or along(exponent):
        raise Undecided("there is no rule for the derivative of this power")
    return exponent * power(base, exponent - 1) * along(base) if along(base) else zeros(base.shape)


def _of_determinant(atom: Atom, along: Along) -> Poly:
    return of(atom) * trace(inverse(atom.args[0]) * along(atom.args[0]))


RULES: Rules = {
    Kind.FACTOR: lambda atom, along: along(atom.args[0]),
    Kind.ABS: lambda atom, along: of(atom) * reciprocal(atom.args[0]) * along(atom.args[0]),
    Kind.EXP: lambda atom, along: of(atom) * along(atom.args[0]),
    Kind.LOG: lambda atom, along: reciprocal(atom.args[0]) * along(atom.args[0]),
    Kind.CALL: lambda atom, along: slope(atom) * along(atom.args[0]),
    Kind.INVERSE: lambda atom, along: -of(atom) * along(atom.args[0]) * of(atom),
    Kind.DIAGONAL: lambda atom, along: diagonal_letter(along(atom.args[0])),
    Kind.DETERMINANT: _of_determinant,
    Kind.POWER: _of_scalar_power,
    Kind.SUM: _of_sum,
}
