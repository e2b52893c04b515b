import numpy as np
import pytest
import sympy as sp

from symrisk import GradientDescent, InputError, excess_risk, excess_risk_signs, subset_excess_risk
from symrisk.topics.loop import gradient_descent

X = np.array([[1, 0, 1], [0, 2, 1], [1, 1, 0], [1, 0, 0]])
BETA, M = np.array([1, 2, 3]), np.array([[2, 0, 1], [0, 1, 0], [1, 0, 1]])


def test_only_the_optimisation_error_has_no_sign():
    signs = excess_risk_signs()
    assert {term for term, verdict in signs.items() if not verdict} == {"optimisation"}
    assert signs["optimisation"].counterexample is not None


def test_an_unknown_risk_function():
    R = sp.Function("R", real=True)
    f, erm, best, bayes = map(R, sp.symbols("f g h y"))
    found = excess_risk(fitted=f, minimiser=erm, best=best, bayes=bayes)
    assert (found.optimisation, found.estimation, found.approximation) == (f - erm, erm - best, best - bayes)
    assert (found.over_best, found.over_bayes) == (f - best, f - bayes)


def test_a_subset_of_the_features_agrees_with_a_simulation():
    found = subset_excess_risk(X, BETA, 2, [0, 1], second_moment=M, fitted=GradientDescent(0.1, 3))
    rng = np.random.default_rng(3)
    y = (X @ BETA)[:, None] + 2**0.5 * rng.normal(size=(4, 400_000))
    x = rng.multivariate_normal(np.zeros(3), M, 400_000).T
    signal = BETA @ x

    def excess(fit):
        return np.mean((np.sum(fit * x[:2], axis=0) - signal) ** 2)

    fitted = excess(gradient_descent(X[:, :2], y, 0.1, 3, np.zeros((2, 1))))
    minimiser = excess(np.linalg.pinv(X[:, :2]) @ y)
    best = excess(np.linalg.lstsq(x[:2].T, signal)[0][:, None])
    terms = [float(term) for term in (found.optimisation, found.estimation, found.approximation)]
    assert terms == pytest.approx([fitted - minimiser, minimiser - best, best], abs=0.08)
    assert found.optimisation < 0  # stopping early beats the empirical minimiser


def test_a_symbolic_size_takes_numbers_later():
    n, p, k = sp.symbols("n p k", integer=True, positive=True)
    shapes = {"X": (n, p), "beta": (p, 1), "S": (p, k), "M": (p, p)}
    design, beta, picks, moment = (sp.MatrixSymbol(name, *shape) for name, shape in shapes.items())
    found = subset_excess_risk(design, beta, 2, picks, second_moment=moment)
    values = {design: sp.Matrix(X), beta: sp.Matrix(BETA), picks: sp.eye(3)[:, :2], moment: sp.Matrix(M)}
    exact = subset_excess_risk(X, BETA, 2, [0, 1], second_moment=M)
    assert found.estimation.subs(values) == exact.estimation
    assert found.approximation.subs(values) == exact.approximation


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: excess_risk(fitted=3, minimiser=1, best=2, bayes=0), "best= cannot exceed minimiser="),
        (lambda: excess_risk(fitted=3, minimiser=3, best=2, bayes=2.5), "bayes= cannot exceed best="),
        (lambda: subset_excess_risk(X, BETA, 1, [0, 3], second_moment=M), "features has column 3"),
        (lambda: subset_excess_risk(X, BETA, 1, [0, 1], second_moment=np.ones((3, 3))), "no one model"),
        (
            lambda: subset_excess_risk(X, BETA, 1, [0], second_moment=M, fitted=3),
            "fitted must be an estimator",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
