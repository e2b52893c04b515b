"""Writing the body of a limit at ∞ as a continuous function of h = 1/y and of other parts that converge."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import factorial

from symrisk.errors import Undecided
from symrisk.kernel import Goal
from symrisk.kernel.limits import INFINITIES, MINUS_INFINITY, NULL, magnified, unused
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, of_word, product, total
from symrisk.kernel.normal_form.rational_functions import DivisionByZero, cancel, factorise, reciprocal
from symrisk.kernel.normal_form.scalar_functions import abs_power, rational_power
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms
from symrisk.kernel.normal_form.substitution import rebuild as rebuild_atom
from symrisk.kernel.normal_form.substitution import substitute as put
from symrisk.language import ONE, ZERO, Op, Term, build, rebuild, substitute
from symrisk.language.conditions import invertible, is_integer
from symrisk.prover.closed_forms.replacement import closed_form
from symrisk.prover.closed_forms.roots import coefficients
from symrisk.prover.closed_forms.support import (
    FAILURES,
    by_equations,
    context_for,
    holds,
    reduced,
    sign_of,
    tidied,
    written,
)
from symrisk.prover.goal_search import Prover

_MOST_ORDER = 6
_MOST_POSITIVE_PARTS = 5
Part = tuple[Term, Term, Term]  # a symbol, the term that it stands for, and the limit of that


class AsymptoticForm:
    """With a `boost` of k, a fast part is split as hᵏ times a part that still vanishes; log y likewise.

    With an `anchor` u, each exponential is taken as a multiple of exp(u), which must then cancel.
    """

    def __init__(
        self, prover: Prover, goal: Goal, variable: Term, body: Term, boost: int, anchor: Term | None
    ) -> None:
        self.prover, self.goal, self.variable, self.boost, self.anchor = prover, goal, variable, boost, anchor
        self.parts: dict[Term, Part] = {}
        self._scene = goal.asking(body)
        self._made: list[Term] = []
        self._positive = [self._new(ONE) for _ in range(_MOST_POSITIVE_PARTS)]
        signs = (build.relation(symbol, ">", ZERO) for symbol in self._positive)
        self.context = context_for(goal.assuming(*signs), body)
        self.read = self.context.read
        self.small = self.part(build.divide(ONE, variable), ZERO, is_positive=True)
        self.h = self.read.setting.atom(self.small)
        self._logs: dict[Poly, Term] = {}  # the logarithm of each exponential part

    def _new(self, like: Term) -> Term:
        self._made.append(unused(build.symbol("h", *like.shape), self._scene, self.variable, *self._made))
        return self._made[-1]

    def part(self, term: Term, value: Term, is_positive: bool = False) -> Term:
        if term not in self.parts:
            symbol = self._positive.pop(0) if is_positive and self._positive else self._new(term)
            self.parts[term] = symbol, term, value
        return self.parts[term][0]

    def null(self, name: str, *arguments: Term, is_positive: bool = True) -> Term:
        term = NULL[name](self.variable, *arguments).term
        return self.part(term, build.zeros(term.shape), is_positive)

    def limit(self, term: Term) -> Term:
        value = closed_form(self.prover, self.goal, build.limit(self.variable, term, build.INFINITY))
        if value is None:
            raise Undecided("a part of a limit has no limit that is known")
        return value

    def abstract(self, term: Term) -> Term:
        """An unfolded term, over the symbols of the parts."""
        if self.variable not in term.free:
            return term
        if term is self.variable:
            return build.divide(ONE, self.small)
        if term.op is Op.POWER and self.variable in term.args[1].free:
            return self._power(*term.args)
        if term.op is Op.POWER and term.args[1].free and not is_integer(term.args[1]):
            return self._exp(build.multiply(term.args[1], build.function("log", term.args[0])))
        if term.op is Op.FUNCTION and term.data == "exp":
            return self._anchored(term.args[0], self.anchor) if self.anchor else self._exp(term.args[0])
        if any(self.variable in size.free for size in term.shape) or not term.args:
            raise Undecided("the variable of a limit is a size")
        return rebuild(term, [self.abstract(arg) for arg in term.args])

    def _boosted(self, symbol: Term) -> Term:
        return build.multiply(build.power(self.small, self.boost), symbol)

    def _power(self, base: Term, exponent: Term) -> Term:
        parts = coefficients(self.read(exponent), self.read.setting.atom(self.variable))
        rate = parts[1].number if 1 in parts and max(parts) == 1 else None
        if self.variable in base.free or rate is None or not is_integer(exponent):
            return self._exp(build.multiply(exponent, build.function("log", base)))
        rest = build.power(base, written(parts.get(0, constant(0))))
        if rate < 0:
            return build.multiply(build.power(self._geometric(build.inverse(base)), -int(rate)), rest)
        return build.multiply(build.power(self._geometric(base), int(rate)), rest)

    def _geometric(self, base: Term) -> Term:
        degree = build.number(self.boost)
        ratios = (base, build.inverse(base)) if base.is_scalar else (base,)
        by_norms = (False,) if base.is_scalar else (False, True)
        for ratio in ratios:
            nulls = (NULL["geometric"](self.variable, ratio, degree, by_norm) for by_norm in by_norms)
            if any(holds(self.prover, self.goal, *null.conditions) for null in nulls):
                is_positive = base.is_scalar and bool(sign_of(self.prover, self.goal, base, ">"))
                part = self._boosted(self.null("geometric", ratio, degree, is_positive=is_positive))
                return part if ratio is base else build.inverse(part)
        power = build.power(base, self.variable)
        if base.is_scalar:
            if not holds(self.prover, self.goal, build.equation(base, ONE)):
                raise Undecided("a ratio is not known to be below or above 1 in size")
            return ONE
        return self.part(power, self.limit(power))

    def _anchored(self, exponent: Term, anchor: Term) -> Term:
        common = self.part(build.function("exp", anchor), ZERO, is_positive=True)
        self._logs[self.read(common)] = anchor
        rest = ONE if exponent is anchor else self._exp(build.subtract(exponent, anchor))
        return build.multiply(common, rest)

    def _exp(self, exponent: Term) -> Term:
        with suppress(*FAILURES):
            inner = self.abstract(exponent)
            self.at_limit(self.poly(inner))
            return build.function("exp", inner)
        value = self.limit(exponent)
        if value not in INFINITIES:
            return build.function("exp", self.part(exponent, value))
        falling = exponent if value is MINUS_INFINITY else build.negate(exponent)
        if self.boost:
            falling = build.add(
                falling, build.multiply(build.number(self.boost), build.function("log", self.variable))
            )
        symbol = self.null("exp", falling)
        self._logs[self.read(symbol)] = falling
        return self._boosted(symbol) if value is MINUS_INFINITY else build.inverse(self._boosted(symbol))

    def poly(self, abstracted: Term) -> Poly:
        poly = cancel(self._without_logs(self.read(abstracted)))
        has_words = any(not of(atom).is_scalar for atom in nested_atoms(poly))
        return poly if has_words else by_equations(self.context, poly)

    def _without_logs(self, poly: Poly) -> Poly:
        """Write the logarithm of a vanishing part, which is not continuous, by other parts."""

        def image(atom: Atom) -> Poly | None:
            if atom.kind is Kind.LOG and atom.args[0] in self._logs:
                return self.poly(self.abstract(self._logs[atom.args[0]]))
            if atom.kind is Kind.LOG and atom.args[0] == of(self.h):
                if not self.boost:
                    return -self.read(build.inverse(self.null("over log", self.variable)))
                degree = Fraction(1, self.boost)
                return -self.read(self.null("log over power", build.number(degree))) * abs_power(
                    of(self.h), -degree
                )
            has_log = any(inner.kind is Kind.LOG for inner in nested_atoms(of(atom)))
            return rebuild_atom(atom, self._without_logs) if has_log else None

        return map_atoms(poly, image)

    def _values(self) -> dict[Atom, Poly]:
        return {self.read.setting.atom(symbol): self.read(value) for symbol, _, value in self.parts.values()}

    def at_limit(self, poly: Poly) -> Poly:
        """Raises DivisionByZero at a pole."""
        return put(poly, self._values())

    def _short(self, poly: Poly) -> Term:
        return tidied(self.prover, self.goal, written(poly))

    def regular(self, poly: Poly) -> Iterator[Poly]:
        """The poly, and other ways to write it that may have no pole."""
        yield poly
        poles = total(
            (t for t in poly.summands() if any(k < 0 and a == self.h for s, _ in t.terms for a, k in s)),
            poly.shape,
        )
        if poles and not reduced(self.context, poles):
            yield poly - poles
        parts = (self._expanded(c) * of_word(word, poly.shape.rows) for word, c in poly.by_word().items())
        with suppress(*FAILURES):
            yield cancel(total(parts, poly.shape))
        order = -min(coefficients(Poly({(s, ()): 1 for s, _ in poly.terms}), self.h), default=0)
        if order > 0 and order.denominator == 1 and not poly.is_scalar:
            yield self._leading(poly * of(self.h) ** int(order)) * reciprocal(of(self.h)) ** int(order)

    def _expanded(self, scalar: Poly) -> Poly:
        """Each factor that vanishes at h = 0, as hᵏ times a part that does not."""
        number, factors = factorise(scalar)
        found = [constant(number)]
        for base, power in factors:
            if base.atom is not None and base.atom.kind is Kind.ABS:
                found.append(abs_power(self._expanded(base.atom.args[0]), power))
            else:
                found.append(rational_power(self._leading(base), power))
        return product(found)

    def _leading(self, factor: Poly) -> Poly:
        if factor == of(self.h) or factor.symbols & self._values().keys() != {self.h}:
            return factor
        slope = factor
        for order in range(_MOST_ORDER + 1):
            value = self._short(self.at_limit(slope) * Fraction(1, factorial(order)))
            if value is not build.zeros(value.shape):
                term = magnified(self.variable, self.small, written(factor), order)
                return of(self.h) ** order * self.read(self.part(term, value)) if order else factor
            slope = derivative(slope, self.h)
        raise DivisionByZero(f"a factor vanishes beyond order {_MOST_ORDER}")

    def signs(self, condition: Term) -> Iterator[Term]:
        """Strict relations that hold in the limit, and may give a condition in the end."""
        with suppress(*FAILURES):
            if condition.args[0].op is Op.DETERMINANT:
                relation = invertible(written(self.poly(self.abstract(condition.args[0].args[0]))))
                yield from [relation] if holds(self.prover, self.goal, self.value(relation)) else []
                return
            gap = self._expanded(self.poly(self.abstract(build.subtract(*condition.args))))
            for base, _ in factorise(gap)[1]:
                value = self.at_limit(base)
                if base.symbols & self._values().keys() and value:
                    sign = sign_of(self.prover, self.goal, written(value), (">", "<", "!="))
                    yield from [build.relation(written(base), sign, ZERO)] if sign else []

    def used(self, *terms: Term) -> tuple[Part, ...]:
        return tuple(part for part in self.parts.values() if any(part[0] in term.free for term in terms))

    def value(self, form: Term) -> Term:
        return substitute(form, {symbol: value for symbol, _, value in self.parts.values()})
