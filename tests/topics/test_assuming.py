import numpy as np
import pytest
import sympy as sp

from symrisk import (
    GaussianDesign,
    InputError,
    Overparameterised,
    ambiguity,
    ensemble_risk,
    ensemble_variance,
    excess_risk,
    gradient_descent,
)

a, b = sp.symbols("a b", real=True)
p = sp.Symbol("p", integer=True, positive=True)
X, Y = [[1, 0, 0], [0, 2, 0]], [1, -2]


def test_a_check_that_symbols_leave_open_is_a_condition():
    assert GaussianDesign.subset(10, p, 12, a, 1).risk().conditions == ("p ≤ 12", "a ≥ 0")
    assert GaussianDesign(10, a, 1, 1).risk().conditions == ("a is a whole number", "a ≥ 1")
    assert GaussianDesign.limit(a, 1, b).conditions == ("a > 0", "a ≠ 1", "b ≥ 0")
    assert ensemble_risk([0, 0], [[1, a], [a, 1]], 0).conditions == ("[1, a; a, 1] ⪰ 0",)
    assert excess_risk(fitted=a, minimiser=2, best=1, bayes=0).conditions == ("a ≥ 1",)
    assert GaussianDesign(10, p, 1, 1).risk().conditions == ()


def test_a_bare_formula_has_no_value_where_numbers_are_refused():
    assert [ensemble_variance(p, 1, -0.5).subs(p, at) for at in (3, 4)] == [0, sp.nan]
    system = Overparameterised(X, Y)
    assert system.converges(a) == (a > 0) & (a < sp.S.Half)
    for formula in (system.rate(a), system.limit(a), system.steps_to(0.1, a)):
        assert formula.subs(a, -1) is sp.nan


def test_a_limit_without_a_spectrum_holds_only_where_descent_converges():
    design = sp.Matrix([[1, 0, a], [0, 2, 1]])
    limit = Overparameterised(design, Y).limit(0.25)
    assert limit.subs(a, 1) == Overparameterised(design.subs(a, 1), Y).limit(0.25)
    assert not Overparameterised(design.subs(a, 3), Y).converges(0.25)
    assert limit.subs(a, 3) is sp.nan
    with pytest.raises(InputError, match="does not converge"):
        Overparameterised([[1, a]], [1]).limit(3)
    letter = sp.MatrixSymbol("X", 2, 3)
    general = Overparameterised(letter, Y).limit(b).subs(letter, sp.Matrix(X))
    assert general.subs(b, sp.Rational(1, 4)).doit() == Overparameterised(X, Y).least_norm
    assert general.subs(b, sp.Rational(1, 2)) is sp.nan


def test_a_spectrum_is_checked_against_an_explicit_design():
    for design, spectrum in (([[1, a]], (1, 1)), ([[1, 0], [0, sp.sqrt(2)]], (1, 1))):
        with pytest.raises(InputError, match="eigenvalue of XXᵀ"):
            Overparameterised(design, [1] * len(design), spectrum=spectrum)
    assert Overparameterised([[1, a]], [1], spectrum=(1 + a**2, 1 + a**2)).conditions == ()
    assert "run from 1 to" in Overparameterised([[1, 0], [0, a]], [1, 1], spectrum=(1, a**2)).conditions[-1]


@pytest.mark.parametrize("y", [Y, np.array(Y), np.array([Y]).T])
def test_the_loop_takes_lists_and_columns(y):
    assert gradient_descent(X, y, 0.1, 2) == pytest.approx(np.array([0.19, -0.64, 0]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gradient_descent(X, Y, 0.1, -3), "steps must be a whole number"),
        (lambda: gradient_descent(X, [1], 0.1, 3), "y is a scalar"),
        (lambda: gradient_descent(X, Y, 0.1, 10**9), "at most"),
        (lambda: ambiguity([1, 2, 3], 1, [0.333] * 3), "they sum to 999/1000"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
