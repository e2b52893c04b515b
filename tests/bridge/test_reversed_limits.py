"""In SymPy a sum with reversed limits is negated, and a product inverted. Ours are empty."""

import pytest
import sympy as sp

import symrisk
from symrisk.bridge import Symbols, from_sympy, to_sympy
from symrisk.reading import read_problem

i, j, m = sp.symbols("i j m", integer=True)


@pytest.mark.parametrize("kind", [sp.Sum, sp.Product])
@pytest.mark.parametrize("last", [-2, 1, 2, 3, 5])
def test_a_round_trip_keeps_the_value(kind, last):
    for outside in (
        kind(i**2 + 1, (i, 3, last)),
        kind(i**2 + 1, (i, 3, m)),
        kind(j**2 + 1, (j, 3, i), (i, 0, 1)),
    ):
        symbols = Symbols(outside)
        back = to_sympy(from_sympy(outside, symbols), symbols)
        assert back.subs(m, last).doit() == outside.subs(m, last).doit().expand()


def test_a_verdict_is_about_sympys_sum():
    total = sp.Sum(1, (i, 1, m))
    assert symrisk.prove(symrisk.Relation(total, ">=", 0)).status == "refuted"
    assert symrisk.prove(symrisk.Relation(total, "=", m), [m >= 0]).status == "proved"
    assert symrisk.prove(symrisk.Relation(total, "=", m), [m <= 0]).status == "proved"
    assert symrisk.prove(symrisk.Relation(sp.Sum(i, (i, 4, 1)), "=", -5)).status == "proved"


def test_our_empty_sum_stays_empty_in_sympy():
    outside = to_sympy(read_problem(r"\sum_{i=3}^{m} i", [r"m \in \mathbb{Z}"]).goal)
    (symbol,) = outside.free_symbols
    assert [outside.subs(symbol, last).doit() for last in (0, 2, 4)] == [0, 0, 7]
