"""Scalars as tables of integrals print them: Γ(a)/bᵃ, where the normal form has Γ(a) exp(-a log b)."""

from __future__ import annotations

from fractions import Fraction

from symrisk.express import Expresser, signed_sum, times
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Number, Poly, constant, of_scalars, total
from symrisk.kernel.normal_form.rational_functions import cancel, factorise
from symrisk.kernel.normal_form.scalar_functions import is_integer
from symrisk.kernel.normal_form.translate import Translator
from symrisk.language import ONE, SCALAR, Term, build
from symrisk.prover.integration.kernels import grouped

_RATIONAL = (Kind.VARIABLE, Kind.FACTOR, Kind.DETERMINANT, Kind.TRACE)


class PowerWriter(Expresser):
    """It takes the base of each logarithm and root to be positive. The kernel checks the line afterwards."""

    def __init__(self, read: Translator) -> None:
        super().__init__()
        self.read = read

    def inner(self, poly: Poly) -> Term:
        return self.scalar(poly) if poly.is_scalar else self.poly(poly)

    def scalar(self, poly: Poly) -> Term:
        groups = grouped(poly, lambda atom: atom.kind not in _RATIONAL).items()
        products = (cancel(factor) * of_scalars(key) for key, factor in groups)
        return signed_sum([self._product(product) for product in products if product], SCALAR)

    def _base(self, base: Poly) -> Term:
        atom = base.atom
        if atom is not None and atom.data == "gamma" and is_integer(count := atom.args[0] - 1):
            return build.function("factorial", self.poly(count))
        return self.poly(base)

    def _product(self, poly: Poly) -> tuple[bool, Term]:
        """Whether it has a minus sign, and the rest."""
        number, factors = factorise(poly)
        number, exponents, logarithm = Fraction(number), _Exponents(), constant(0)
        for base, power in factors:
            atom = base.atom
            if atom is not None and atom.kind is Kind.EXP:
                logarithm += exponents.add_exponential(atom, power)
            else:
                exponents.add(atom.args[0] if atom and atom.kind is Kind.ABS else base, constant(power))
        whole = {base: power for base, power in factors if Fraction(power).denominator == 1}
        by_exponent: dict[Poly, list[Term]] = {}
        for base, exponent in exponents.items():
            if base.number and exponent.number and number.denominator % base.number == 0:  # √2/2 is 1/√2
                number, exponent = number * base.number, exponent - 1
            if self.read.sign_of(-base) or (len(base.terms) > 1 and base.terms.get(((), ())) == -1):
                base, number = -base, number * (-1) ** (whole.get(base, 0) % 2)
            by_exponent.setdefault(exponent, []).append(self._base(base))
        above, below = [build.number(abs(number.numerator))], [build.number(number.denominator)]
        for exponent, bases in by_exponent.items():
            is_below = bool(exponent) and max(exponent.terms.values()) < 0
            (below if is_below else above).extend(self._raised(bases, -exponent if is_below else exponent))
        above += [build.function("exp", self.scalar(logarithm))] if logarithm else []
        top, bottom = times(above), times(below)
        return number < 0, top if bottom is ONE else build.divide(top, bottom)

    def _raised(self, bases: list[Term], exponent: Poly) -> list[Term]:
        bases = sorted(bases, key=lambda base: (bool(base.free), base.depth, base is build.PI))
        if exponent.number in (0, 1):
            return bases if exponent else []
        if exponent.number == Fraction(1, 2):
            return [build.function("sqrt", times(bases))]
        if is_integer(exponent) and exponent.number:
            return [build.power(base, self.poly(exponent)) for base in bases]
        return [build.power(times(bases), self.scalar(exponent))]


class _Exponents(dict[Poly, Poly]):
    """The exponent of each base."""

    def add(self, base: Poly, exponent: Poly) -> None:
        self[base] = total([self.get(base, constant(0)), exponent])

    def add_exponential(self, atom: Atom, power: Number) -> Poly:
        """exp(a log b) is a power. The argument of any other exponential is returned."""
        (argument,) = atom.args
        ((scalars, _),) = argument.terms
        logs = [inner for inner, times_over in scalars if inner.kind is Kind.LOG and times_over == 1]
        if len(logs) != 1:
            return argument * power
        self.add(logs[0].args[0], argument * of_scalars([(logs[0], -1)]) * power)
        return constant(0)
