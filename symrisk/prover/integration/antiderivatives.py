"""Guessing an antiderivative, by the chain rule read backwards and by parts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Poly, Scalars, of, of_scalars, total
from symrisk.kernel.normal_form.rational_functions import cancel, proper_fractions, reciprocal
from symrisk.kernel.normal_form.scalar_functions import log_abs
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.prover.integration.kernels import grouped

_MOST_DEPTH, _MOST_TRIES = 8, 60
_PARTNERS = {"sin": "cos", "cos": "sin"}


def antiderivative(poly: Poly, x: Atom) -> Poly | None:
    return _Search(x).of_sum(poly, ())


class _Search:
    def __init__(self, x: Atom) -> None:
        self.x = x
        self.tries = 0

    def _parts(self, poly: Poly) -> dict[Scalars, Poly]:
        return grouped(poly, lambda atom: self.x in atom.symbols)

    def of_sum(self, poly: Poly, path: tuple[Scalars, ...]) -> Poly | None:
        """`path` holds the products whose antiderivatives wait for this one."""
        found = []
        for scalars, coefficient in self._parts(
            proper_fractions(poly, lambda a: self.x in a.symbols)
        ).items():
            primitive = self._of_product(scalars, path) if cancel(coefficient) else of(self.x) * 0
            if primitive is None:
                return None
            found.append(primitive * coefficient)
        return total(found, poly.shape)

    def _of_product(self, scalars: Scalars, path: tuple[Scalars, ...]) -> Poly | None:
        """If G' = cf + g for a constant c, then the antiderivative of f is (G - ∫g)/c."""
        product = of_scalars(scalars)
        if scalars in path or len(path) > _MOST_DEPTH or self.tries > _MOST_TRIES:
            return None
        if (simpler := self._partial_fractions(scalars)) is not None:
            return self.of_sum(simpler, (*path, scalars))
        options = []
        for guess in self._guesses(scalars):
            spend(50)
            with suppress(Undecided):
                slope = derivative(guess, self.x)
                ratio = cancel(slope * reciprocal(product))
                if ratio and self.x not in ratio.symbols:
                    return guess * reciprocal(ratio)
                if weight := self._parts(slope).get(scalars):
                    options.append((guess * reciprocal(weight), slope * reciprocal(weight) - product))
        for guess, rest in sorted(options, key=lambda option: self._difficulty(option[1])):
            self.tries += 1
            if (primitive := self.of_sum(rest, (*path, scalars))) is not None:
                return guess - primitive
        return None

    def _difficulty(self, poly: Poly) -> float:
        return max(sum(abs(k) * atom.weight for atom, k in scalars) for scalars in (*self._parts(poly), ()))

    def _partial_fractions(self, scalars: Scalars) -> Poly | None:
        """For two linear denominators u and v, uv' - vu' is a constant."""
        bases = [
            of(atom) for atom, power in scalars if power < 0 and atom.kind in (Kind.VARIABLE, Kind.FACTOR)
        ]
        for u, v in combinations(bases, 2):
            slope_u, slope_v = derivative(u, self.x), derivative(v, self.x)
            gap, product = u * slope_v - v * slope_u, of_scalars(scalars)
            if gap and self.x not in gap.symbols:
                return (cancel(product * u) * slope_v - cancel(product * v) * slope_u) * reciprocal(gap)
        return None

    def _guesses(self, scalars: Scalars) -> Iterator[Poly]:
        product, x = of_scalars(scalars), self.x
        yield product * of(x)
        exponents = [atom.args[0] * power for atom, power in scalars if atom.kind is Kind.EXP]
        rates = [derivative(exponent, x) for exponent in (total(exponents), *exponents)]
        yield from (cancel(product * reciprocal(rate)) for rate in rates if rate)
        for atom in nested_atoms(product):
            (inner, *_) = atom.args or [of(x)]
            slope = derivative(inner, x) if inner.is_scalar and x in inner.symbols else None
            if not slope or atom.kind is Kind.EXP:
                continue
            per_step = product * reciprocal(slope)
            if atom.kind is Kind.CALL and atom.data in _PARTNERS:
                per_step *= reciprocal(of(atom))
                yield cancel(per_step * calls.call(_PARTNERS[atom.data], inner))
                yield cancel(per_step * of(atom) ** 2 * reciprocal(calls.slope(atom)))
            else:
                yield cancel(per_step * inner)
                yield cancel(per_step * inner) * log_abs(inner)
