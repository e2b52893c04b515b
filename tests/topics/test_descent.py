import numpy as np
import pytest
import sympy as sp

from symrisk import InputError, Overparameterised, gradient_descent

X, Y, START = (
    np.array([[1, 0, 1, 2], [0, 2, 1, 1], [1, 3, 0, 1]]),
    np.array([1, -2, 3]),
    np.array([1, 1, 0, -2]),
)
SYSTEM = Overparameterised(X, Y)


def floats(column):
    return np.array(column, dtype=float).ravel()


@pytest.mark.parametrize("start", [None, START])
@pytest.mark.parametrize("steps", [0, 1, 7])
def test_the_iterates_are_exactly_those_of_the_iteration(start, steps):
    first = sp.zeros(4, 1) if start is None else sp.Matrix(start)
    run = gradient_descent(sp.Matrix(X), sp.Matrix(Y), sp.Rational(1, 20), steps, first)
    assert SYSTEM.iterate(0.05, steps, start) == run


def test_descent_ends_at_the_nearest_solution():
    assert SYSTEM.limit(0.05) == SYSTEM.least_norm
    assert SYSTEM.limit(0.05, START) == SYSTEM.nearest(START) != SYSTEM.least_norm
    assert floats(SYSTEM.least_norm) == pytest.approx(np.linalg.lstsq(X, Y)[0])
    assert floats(SYSTEM.nearest(START)) == pytest.approx(gradient_descent(X, Y, 0.05, 2000, START))


@pytest.mark.parametrize("factor", [0.99, 1.01])
def test_the_step_bound_is_sharp(factor):
    step = factor * float(SYSTEM.step_bound)
    residual = np.linalg.norm(X @ gradient_descent(X, Y, step, 2000, START) - Y)
    assert SYSTEM.converges(step) == (residual < 1e-6) == (factor < 1)


def test_the_bound_itself_does_not_converge():
    assert Overparameterised([[1, 1]], [2]).converges(1) is False


@pytest.mark.parametrize("rows", [3, 10])
def test_the_count_of_steps_is_enough_and_not_far_too_many(rows):
    rng = np.random.default_rng(4)
    design, y, start = rng.integers(-3, 4, (rows, 25)), rng.integers(-3, 4, rows), rng.integers(-3, 4, 25)
    system = Overparameterised(design, y)
    least, *_, greatest = np.linalg.eigvalsh(design @ design.T)
    step = float(system.fastest_step)
    assert step == pytest.approx(2 / (least + greatest))
    steps, end = int(system.steps_to(1e-6, system.fastest_step, start)), floats(system.nearest(start))
    enough, short = (
        np.linalg.norm(gradient_descent(design, y, step, t, start) - end) for t in (steps, steps // 2)
    )
    assert enough <= 1e-6 < short


def test_counts_at_the_edges():
    line = Overparameterised([[1, 1]], [2])
    assert (line.steps_to(0.1, 0.5), line.steps_to(10, 0.1), line.steps_to(0.1, 0.1, [2, 0])) == (1, 0, 0)


def test_a_symbolic_size_takes_numbers_later():
    n, p, t = sp.symbols("n p t", integer=True, positive=True)
    eta, mu, L = sp.symbols("eta mu L", positive=True)
    design, y = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1)
    system = Overparameterised(design, y, spectrum=(mu, L))
    values = {design: sp.Matrix(X), y: sp.Matrix(Y), eta: sp.Rational(1, 20), t: 3}
    assert system.iterate(eta, t).subs(values) == SYSTEM.iterate(0.05, 3)
    assert system.converges(eta) == (eta < 2 / L)
    assert system.conditions == ("rank(X) = n", "the eigenvalues of XXᵀ run from mu to L")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Overparameterised([[1, 2], [2, 4]], [1, 2]), "rows are dependent"),
        (lambda: Overparameterised([[1], [2]], [1, 2]), "rows are dependent"),
        (lambda: Overparameterised(X, [1, 2]), "y is a vector of length 2"),
        (lambda: Overparameterised([[1, sp.Symbol("a")]], [1]).step_bound, "needs spectrum="),
        (lambda: Overparameterised([[1, sp.Symbol("a")]], [1], spectrum=(2, 1)), "least eigenvalue first"),
        (lambda: SYSTEM.iterate(0, 1), "step must be positive"),
        (lambda: SYSTEM.iterate(0.1, -1), "steps must be a whole number"),
        (lambda: SYSTEM.iterate(0.1, 1, [1]), "start is a scalar"),
        (lambda: SYSTEM.limit(1), "must be below about"),
        (lambda: SYSTEM.steps_to(0, 0.05), "tolerance must be positive"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
