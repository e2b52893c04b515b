"""The topics on measured floats, against NumPy."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from symrisk import (
    GradientDescent,
    InputError,
    Overparameterised,
    ambiguity,
    ensemble_risk,
    ensemble_variance,
    gradient_descent,
    sampled_bias_variance,
    subset_excess_risk,
)

draw = np.random.default_rng(0)
X, Y, START = draw.standard_normal((5, 8)), draw.standard_normal(5), draw.standard_normal(8)


def floats(value):
    return np.array(value, float).ravel()


def test_samples_far_from_0_keep_their_variance():
    predictions, responses = 1e9 + draw.standard_normal(50), pd.Series(1e9 + draw.standard_normal(20))
    found = sampled_bias_variance(predictions, responses)
    assert floats([found.variance, found.noise]) == pytest.approx([predictions.var(), responses.var(ddof=0)])
    assert found.variance.is_Float and found.is_numerical and "numerical" in str(found)
    assert sampled_bias_variance(np.array([True, False]), [0.5]).variance == sp.Rational(1, 4)


@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_ensembles(kind):
    weights = draw.dirichlet(np.ones(5)).astype(kind)
    covariance, mean = np.cov(X[:, :3]).astype(kind), weights @ Y
    assert float(ambiguity(Y, 1, weights).ambiguity) == pytest.approx(weights @ (Y - mean) ** 2)
    found = ensemble_risk(Y, covariance, 1, weights)
    assert float(found.total) == pytest.approx((mean - 1) ** 2 + weights @ covariance @ weights)
    assert found.is_numerical and not found.conditions
    assert float(ensemble_variance(5, 1, 0, weights)) == pytest.approx(weights @ weights)
    assert ambiguity([1, 2, 6], 2, [1 / 3] * 3).loss == 1


def test_descent():
    system, pinv = Overparameterised(pd.DataFrame(X), Y), np.linalg.pinv(X)
    least, greatest = np.linalg.eigvalsh(X @ X.T)[[0, -1]]
    assert system.is_numerical and "numerical rank 5" in repr(system)
    assert floats(system.least_norm) == pytest.approx(pinv @ Y)
    assert floats(system.limit(0.01, START)) == pytest.approx(START + pinv @ (Y - X @ START))
    for start in (None, START):
        assert floats(system.iterate(0.01, 1000, start)) == pytest.approx(
            gradient_descent(X, Y, 0.01, 1000, start)
        )
    t = sp.Symbol("t", integer=True, nonnegative=True)
    assert floats(system.iterate(0.01, t).subs(t, 9)) == pytest.approx(
        floats(gradient_descent(sp.Matrix(X), Y, 0.01, 9))
    )
    assert floats([system.step_bound, system.fastest_step]) == pytest.approx(
        [2 / greatest, 2 / (least + greatest)]
    )
    assert system.converges(1.99 / greatest) is True and system.converges(2.01 / greatest) is False
    steps = int(system.steps_to(1e-6, system.fastest_step))
    assert np.linalg.norm(gradient_descent(X, Y, system.fastest_step, steps) - pinv @ Y) <= 1e-6


def test_centred_rows_are_dependent():
    with pytest.raises(InputError, match="numerical rank is 4"):
        Overparameterised(X - X.mean(0), Y)


@pytest.mark.parametrize("features", [[0, 2], [0, 1, 2, 3, 4]])
def test_excess_risk(features):
    design, M = X.T, np.corrcoef(draw.standard_normal((5, 30)))
    found = subset_excess_risk(design, Y, 2, features, second_moment=M, fitted=GradientDescent(0.01, 5))
    picks = np.eye(5)[:, features]
    gap = Y - picks @ np.linalg.solve(picks.T @ M @ picks, picks.T @ M @ Y)
    A = picks @ np.linalg.pinv(design @ picks)
    bias = A @ design @ Y - Y
    assert float(found.approximation) == pytest.approx(gap @ M @ gap) and found.approximation >= 0
    assert float(found.estimation) == pytest.approx(
        bias @ M @ bias + 2 * np.trace(A.T @ M @ A) - gap @ M @ gap
    )
    assert f"X of rank 5 and Z of rank {len(features)}" in str(found)
