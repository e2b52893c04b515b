"""Consequences between scalars. Each atom is a real unknown, and z3 decides the rest."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from itertools import permutations
from math import lcm

import flint

from symrisk.errors import Undecided
from symrisk.kernel.context import Context, Fact, Is, require
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.indicators import STEP, is_indicator, is_whole
from symrisk.kernel.normal_form.poly import Atom, Number, Poly, evident_sign
from symrisk.kernel.normal_form.rational_functions import together
from symrisk.kernel.normal_form.scalar_functions import exp, is_counting, least_value
from symrisk.kernel.smt import is_unsatisfiable, numeral
from symrisk.kernel.univariate import holds_on_interval
from symrisk.language import build
from symrisk.precision import precision

_MOST_DEGREE = 40
_DIGITS = 10**6
_COMPARISONS = {Is.ZERO: "=", Is.NONZERO: "distinct", Is.NONNEGATIVE: ">=", Is.POSITIVE: ">"}


class SmtFormula:
    """Scalar facts in SMT-LIB, with what is true of each atom. User names never reach the text."""

    def __init__(self, polys: Iterable[Poly], nonnegative: Collection[Poly] = ()) -> None:
        self.nonnegative = nonnegative
        self.roots: dict[Atom, int] = {}  # an unknown stands for this root of its atom
        pending = list(polys)
        for poly in pending:
            for scalars, _ in poly.terms:
                for atom, power in scalars:
                    if atom not in self.roots:
                        pending.extend(_parts(atom))
                    self.roots[atom] = lcm(self.roots.get(atom, 1), power.denominator)
        self.names = {atom: f"x{at}" for at, atom in enumerate(self.roots)}

    def _product(self, scalars: Iterable[tuple[Atom, Number]]) -> str:
        counts = [(self.names[atom], int(power * self.roots[atom])) for atom, power in scalars]
        if sum(count for _, count in counts) > _MOST_DEGREE:
            raise Undecided(f"a scalar inequality has degree above {_MOST_DEGREE}")
        return f"(* 1.0 1.0 {' '.join(name for name, count in counts for _ in range(count))})"

    def fraction(self, poly: Poly) -> tuple[str, str]:
        """A numerator and a denominator. Sums in the denominator stay single unknowns."""
        lowest = dict(together(poly)[1])
        terms = []
        for (scalars, _), number in poly.terms.items():
            powers = {atom: -power for atom, power in lowest.items()}
            powers.update((atom, power - lowest.get(atom, 0)) for atom, power in scalars)
            terms.append(f"(* {numeral(number)} {self._product(powers.items())})")
        denominator = self._product((atom, -power) for atom, power in lowest.items())
        return f"(+ 0.0 0.0 {' '.join(terms)})", denominator

    def signed(self, poly: Poly) -> str:
        """A polynomial with the sign of the poly."""
        odd = [(atom, 1) for atom, power in together(poly)[1] if not atom.sign and power % 2]
        return f"(* {self.fraction(poly)[0]} {self._product(odd)})"

    def says(self, fact: Fact) -> str:
        return f"({_COMPARISONS[fact.kind]} {self.signed(fact.poly)} 0.0)"

    def defined(self, polys: Iterable[Poly]) -> list[str]:
        return [f"(distinct {self.names[atom]} 0.0)" for poly in polys for atom, _ in together(poly)[1]]

    def axioms(self) -> list[str]:
        return [*(axiom for atom in self.roots for axiom in self._axioms_of(atom)), *self._ordered_powers()]

    def _ordered_powers(self) -> Iterable[str]:
        """At one counting exponent, the base of smaller size has the power of smaller size."""
        powers = [atom for atom in self.roots if atom.kind is Kind.POWER and _parts(atom)]
        for pair in permutations(powers, 2):
            if pair[0].args[1] == pair[1].args[1]:
                a, b = (self.fraction(atom.args[0])[0] for atom in pair)
                u, v = (self._product([(atom, 1)]) for atom in pair)
                yield f"(=> (<= (* {a} {a}) (* {b} {b})) (<= (* {u} {u}) (* {v} {v})))"

    def _axioms_of(self, atom: Atom) -> list[str]:
        name, whole = self.names[atom], self._product([(atom, 1)])
        axioms = []
        if atom.sign is Sign.POSITIVE:
            axioms.append(f"(> {name} 0.0)")
        if atom.sign is Sign.NONNEGATIVE:
            axioms.append(f"(>= {name} 0.0)")
        if (least := least_value(atom)) is not None:
            axioms.append(f"(or (= {name} {least}.0) (>= {name} {least + 1}.0))")
        if atom.is_binary:
            axioms.append(f"(or (= {name} 0.0) (= {name} 1.0))")
        if is_indicator(atom):
            return [*axioms, *self._of_indicator(atom)]
        inner = [self.fraction(part)[0] for part in _parts(atom)]
        if atom.kind is Kind.FACTOR:
            axioms.append(f"(= {name} {inner[0]})")
        elif atom.kind is Kind.ABS:
            if evident_sign(atom.args[0]) or atom.args[0] in self.nonnegative:
                axioms.append(f"(= {whole} {inner[0]})")
            else:
                axioms.append(f"(or (= {whole} {inner[0]}) (= {whole} (- {inner[0]})))")
        elif atom.kind is Kind.POWER and inner:
            axioms += _of_counting_power(name, *inner)
        elif atom.kind is Kind.TRACE and inner:
            axioms.append(f"(= {name} (ite (= {inner[0]} {inner[1]}) 1.0 0.0))")
        elif atom.kind is Kind.INDEX:
            axioms.append(f"(<= {name} {inner[0]})")
        elif bounds := _enclosure(atom):
            axioms.append(f"(<= {numeral(bounds[0])} {whole} {numeral(bounds[1])})")
        return axioms

    def _of_indicator(self, atom: Atom) -> list[str]:
        (argument,) = atom.args
        test = self.says(Fact(Is.POSITIVE if atom.data == STEP else Is.ZERO, argument))
        axioms = [f"(= (= {self.names[atom]} 1.0) {test})"]
        if is_whole(argument):
            value = self.fraction(argument)[0]
            axioms.append(f"(or (<= {value} (- 1.0)) (= {value} 0.0) (>= {value} 1.0))")
        return axioms

    def script(self, assertions: Iterable[str]) -> str:
        declarations = "".join(f"(declare-const {name} Real)" for name in self.names.values())
        return declarations + "".join(f"(assert {assertion})" for assertion in assertions)


def _of_counting_power(power: str, base: str, exponent: str) -> list[str]:
    """Signs, the bounds that a base within or beyond 1 gives, and Bernoulli's inequality."""
    return [
        f"(=> (>= {base} 0.0) (and (>= {power} 0.0) (>= {power} (+ 1.0 (* {exponent} (- {base} 1.0))))))",
        f"(=> (distinct {base} 0.0) (distinct {power} 0.0))",
        f"(=> (<= (- 1.0) {base} 1.0) (<= (- 1.0) {power} 1.0))",
        f"(=> (= {exponent} 0.0) (= {power} 1.0))",
        f"(=> (and (>= {exponent} 1.0) (<= (- 1.0) {base} 1.0)) (<= (* {power} {power}) (* {base} {base})))",
    ]


@precision(53)
def _enclosure(atom: Atom) -> tuple[Fraction, Fraction] | None:
    """Bounds on π, e and the logarithm of an integer."""
    number = atom.args[0].number if atom.args else None
    if atom.data is build.PI:
        ball = flint.arb.pi()
    elif atom.kind is Kind.EXP and number == 1:
        ball = flint.arb(1).exp()
    elif atom.kind is Kind.LOG and number is not None:
        ball = flint.arb(abs(int(number))).log()
    else:
        return None
    low, high = ((ball * _DIGITS).lower().floor(), (ball * _DIGITS).upper().ceil())
    return Fraction(int(low.unique_fmpz()), _DIGITS), Fraction(int(high.unique_fmpz()), _DIGITS)


def _parts(atom: Atom) -> Sequence[Poly]:
    """The scalars that an atom's axioms mention."""
    if is_indicator(atom):
        return atom.args
    if atom.kind is Kind.TRACE and [letter.kind for letter in atom.data] == [Kind.UNIT] * 2:
        parts = [letter.args[0] for letter in atom.data]
    elif atom.kind is Kind.POWER:
        parts = list(atom.args) if is_counting(atom.args[1]) and not together(atom.args[0])[1] else []
    else:
        parts = list(atom.args) if atom.kind in (Kind.FACTOR, Kind.ABS, Kind.INDEX) else []
    if any(together(part)[1] for part in parts):
        raise Undecided("an index or a factor has a denominator")
    return parts


def is_evident(goal: Fact) -> bool:
    if goal.kind is Is.ZERO:
        return not together(goal.poly)[0]
    if goal.kind is Is.NONNEGATIVE:
        return evident_sign(goal.poly) >= Sign.NONNEGATIVE
    if goal.kind is Is.NONZERO and evident_sign(-goal.poly) is Sign.POSITIVE:
        return True
    return evident_sign(goal.poly) is Sign.POSITIVE


def follows(goal: Fact, facts: Sequence[Fact], exponents: Sequence[Poly] = ()) -> bool:
    """For each u of `exponents` it uses that exp(u) - 1 has the sign of u, and exceeds u unless u = 0."""
    if is_evident(goal) or holds_on_interval(goal, facts):
        return True
    curves = [(exponent, exp(exponent) - 1, exp(exponent) - 1 - exponent) for exponent in exponents]
    polys = [goal.poly, *(fact.poly for fact in facts), *(poly for curve in curves for poly in curve)]
    formula = SmtFormula(polys, [fact.poly for fact in facts if fact.says(Is.NONNEGATIVE)])
    assertions = [*formula.axioms(), *formula.defined(polys), *map(formula.says, facts)]
    for exponent, rise, excess in ([formula.signed(poly) for poly in curve] for curve in curves):
        assertions += [f"(= ({sign} {exponent} 0.0) ({sign} {rise} 0.0))" for sign in "<>"]
        assertions += [f"(>= {excess} 0.0)", f"(= (= {excess} 0.0) (= {exponent} 0.0))"]
    return is_unsatisfiable(formula.script([*dict.fromkeys(assertions), f"(not {formula.says(goal)})"]))


def arithmetic(_: Context, premises: list[Fact], kind: Is, poly: Poly, *exponents: Poly) -> Fact:
    require(
        kind in _COMPARISONS and all(part.is_scalar for part in (poly, *exponents)),
        "this is not about scalars",
    )
    goal = Fact(kind, poly)
    require(
        follows(goal, [fact for fact in premises if fact.poly.is_scalar], exponents), "this does not follow"
    )
    return goal
