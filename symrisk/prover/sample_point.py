"""Values of scalars at a random point. They steer the search, and prove nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Generic, TypeVar

from symrisk.budget import spend
from symrisk.kernel import Fact, Is
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.indicators import STEP, is_indicator, is_whole_atom
from symrisk.kernel.normal_form.poly import Atom, Poly
from symrisk.kernel.normal_form.scalar_functions import PI
from symrisk.kernel.normal_form.substitution import nested_atoms

Value = float | Fraction
N = TypeVar("N", float, Fraction)
_POINTS, _MARGIN = 40, 1e-7
_FUNCTIONS: dict[Kind, Callable[..., Value]] = {
    Kind.FACTOR: lambda value: value,
    Kind.ABS: abs,
    Kind.EXP: math.exp,
    Kind.LOG: lambda value: math.log(abs(value)),
    Kind.POWER: lambda base, exponent: base ** round(exponent),
}


class Point(Generic[N]):
    """Each atom gets a value when it is first met. `number` is float or Fraction."""

    def __init__(self, draw: random.Random, number: type[N]) -> None:
        self._draw = draw
        self._number: type[N] = number
        self._values: dict[Atom, N] = {PI: number(math.pi)}

    def __call__(self, poly: Poly) -> N:
        spend(len(poly.terms))
        terms = poly.terms.items()
        return self._number(
            sum(n * math.prod(self._of(a) ** k for a, k in scalars) for (scalars, _), n in terms)
        )

    def _of(self, atom: Atom) -> N:
        if atom not in self._values:
            self._values[atom] = self._number(self._drawn(atom))
        return self._values[atom]

    def _drawn(self, atom: Atom) -> Value:
        if atom.kind in _FUNCTIONS:
            return _FUNCTIONS[atom.kind](*map(self, atom.args))
        if is_indicator(atom):
            value = self(atom.args[0])
            return int(value > 0 if atom.data == STEP else value == 0)
        if atom.is_binary:
            return self._draw.randrange(2)
        if is_whole_atom(atom):
            return self._draw.randint(3, 23)
        size = Fraction(self._draw.randint(1, 96), 97) * self._draw.choice((1, 1, 5))
        return size if atom.sign or self._draw.random() < 0.7 else -size


def points(count: int, number: type[N]) -> Iterator[Point[N]]:
    draw = random.Random(0)
    return (Point(draw, number) for _ in range(count))


def _clearly(kind: Is, value: float) -> bool:
    return abs(value) > _MARGIN if kind is Is.NONZERO else kind is not Is.ZERO and value > _MARGIN


def has_counterexample(goal: Fact, facts: Sequence[Fact]) -> bool:
    """Whether the facts clearly hold at some point where the goal clearly fails. It spares the solver."""
    atoms = nested_atoms(goal.poly, *(fact.poly for fact in facts))
    if (
        goal.kind is Is.NONZERO
        or any(f.kind is Is.ZERO for f in facts)
        or any(a.kind is Kind.UNIT for a in atoms)
    ):
        return False
    for point in points(_POINTS, float):
        with suppress(ArithmeticError, ValueError):
            fails = _clearly(Is.NONZERO if goal.kind is Is.ZERO else Is.POSITIVE, -point(goal.poly))
            if fails and all(_clearly(fact.kind, point(fact.poly)) for fact in facts):
                return True
    return False
