"""The evaluator against SymPy, on formulas that are no risks."""

import random

import pytest
import sympy as sp

from symrisk.bridge.explicit import Evaluator
from symrisk.linear_algebra.exact_values import Evaluation
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.quantities import Quantity
from symrisk.reading import read_problem

a, b = sp.symbols("a b", real=True)
GIVEN = [r"S \in \mathbb{R}^{n \times n}", r"X \in \mathbb{R}^{n \times p}", r"u \in \mathbb{R}^n"]
FORMULAS = [
    r"u^T S^{-1} X X^T S^{-T} u",
    r"\operatorname{tr}(S^{-1} X X^T S^{-1} S^T)",
    r"\operatorname{tr}(X^T S^{-2} X) - \|S^{-1} X\|_F^2 / 3",
    r"\operatorname{tr}(S^{-1})",
    r"(S + cI)^{-1} u",
    r"(X^TX + cI)^{-1} X^T",
    r"X^+",
    r"(X^T u u^T)^+ X^T",
    r"(I - cS)^3 u u^T",
]
ENTRIES = {
    "integers": (9, lambda pick: pick(range(-9, 10))),
    "fractions": (4, lambda pick: sp.Rational(pick(range(-9, 10)), pick(range(1, 5)))),
    "symbols": (2, lambda pick: pick([a, b, 1 / a, a - b, 0, 0]) + pick(range(1, 9))),
    "one by one": (1, lambda pick: pick(range(1, 9))),
}


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("kind", ENTRIES)
def test_a_formula(formula, kind):
    term = read_problem(formula, GIVEN).goal
    pick, (n, entry) = random.Random(formula + kind).choice, ENTRIES[kind]
    shapes = {"S": (n, n), "X": (n, n + 1), "u": (n, 1)}
    values = {name: sp.ImmutableMatrix(*shape, lambda i, j: entry(pick)) for name, shape in shapes.items()}
    values |= {"n": sp.Integer(n), "p": sp.Integer(n + 1), "c": a}
    quantities = {letter: Quantity.read(values[letter.name], letter.name) for letter in term.free}
    field = Field(entry for quantity in quantities.values() for entry in quantity.symbolic_entries)
    point = {a: sp.Rational(7, 3), b: -11}
    found = field.to_sympy(Evaluation(field, quantities)(term)).subs(point)
    expected = Evaluator({letter: values[letter.name].subs(point) for letter in term.free})(term)
    assert sp.Matrix([found]) == sp.Matrix([expected])
