"""Derived risks against NumPy, which fits each estimator to simulated data in its own way."""

import numpy as np
import pytest

from symrisk import Ensemble, GradientDescent, LeastSquares, Linear, LinearModel, MinNorm, OnFeatures, Ridge

DRAWS = 100_000


def descend(X, Y, start):
    b = np.tile(np.reshape(start, (-1, 1)), Y.shape[1]).astype(float)
    for _ in range(6):
        b -= 0.02 * X.T @ (X @ b - Y)
    return b


def least_norm(X, Y):
    return np.linalg.lstsq(X, Y, rcond=None)[0]


def ridge(X, Y):
    p = X.shape[1]
    return least_norm(np.vstack([X, np.sqrt(1.5) * np.eye(p)]), np.vstack([Y, np.zeros((p, Y.shape[1]))]))


def on(features, fit):
    def restricted(X, Y):
        b = np.zeros((X.shape[1], Y.shape[1]))
        b[features] = fit(X[:, features], Y)
        return b

    return restricted


def whitened(root):
    return lambda X, Y: least_norm(root @ X, root @ Y)


ANY = np.arange(15).reshape(5, 3) % 4 - 1
BAND = 2 * np.eye(5) + np.eye(5, k=1) + np.eye(5, k=-1)
START = [1, 0, -2, 1, 1]
MEMBERS = [OnFeatures(MinNorm(), [4, 0]), Ridge(1.5), GradientDescent(0.02, 6, START)]
FITS = [on([4, 0], least_norm), ridge, lambda X, Y: descend(X, Y, START)]
WEIGHTS = [0.5, 0.2, 0.3]
CASES = {
    "wide": ((3, 5, 3), MinNorm(), least_norm),
    "tall": ((5, 3, 3), MinNorm(), least_norm),
    "deficient": ((4, 5, 2), MinNorm(), least_norm),
    "one row": ((1, 3, 1), MinNorm(), least_norm),
    "one column": ((3, 1, 1), MinNorm(), least_norm),
    "linear": ((3, 5, 3), Linear(ANY), lambda X, Y: ANY @ Y),
    "ordinary": ((5, 3, 3), LeastSquares(), least_norm),
    "weighted": ((5, 3, 3), LeastSquares(weights=[1, 4, 9, 1, 0]), whitened(np.diag([1, 2, 3, 1, 0]))),
    "generalised": (
        (5, 3, 3),
        LeastSquares(covariance=BAND),
        whitened(np.linalg.inv(np.linalg.cholesky(BAND))),
    ),
    "wide ridge": ((3, 5, 2), Ridge(1.5), ridge),
    "tall ridge": ((5, 3, 3), Ridge(1.5), ridge),
    "descent": ((4, 5, 2), GradientDescent(0.02, 6), lambda X, Y: descend(X, Y, [0] * 5)),
    "descent from a start": ((3, 5, 3), MEMBERS[2], FITS[2]),
    "subset": ((3, 5, 3), MEMBERS[0], FITS[0]),
    "ensemble": (
        (3, 5, 3),
        Ensemble(MEMBERS, WEIGHTS),
        lambda X, Y: sum(w * f(X, Y) for w, f in zip(WEIGHTS, FITS, strict=True)),
    ),
}


def design_of(random, n, p, rank):
    while True:
        X = random.integers(-1, 2, (n, rank)) @ random.integers(-2, 3, (rank, p))
        if np.linalg.matrix_rank(X) == rank and (n <= p or np.linalg.matrix_rank(X[:-1]) == rank):
            return X


def assert_mean_square(exact, samples):
    squares = samples**2
    assert abs(float(exact) - squares.mean()) <= 5 * squares.std() / np.sqrt(len(squares)) + 1e-9


def assert_simulated(risk, fit, X, betas, points, noises, test_noises):
    """Each has a column for each draw."""
    signal = (points * betas).sum(0)
    mean = (points * fit(X, X @ betas)).sum(0)
    prediction = (points * fit(X, X @ betas + noises)).sum(0)
    assert_mean_square(risk.squared_bias, mean - signal)
    assert_mean_square(risk.variance, prediction - mean)
    assert_mean_square(risk.noise, test_noises)
    assert_mean_square(risk.total, prediction - signal - test_noises)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("is_fixed", [True, False])
def test_an_estimator(case, is_fixed):
    (n, p, rank), estimator, fit = CASES[case]
    random = np.random.default_rng([n, p, rank, is_fixed])
    X, beta, x = design_of(random, n, p, rank), random.integers(-3, 4, (p, 1)), random.integers(1, 4, (p, 1))
    root = random.integers(-2, 3, (p, p)) * (not is_fixed)
    where = {"at": x} if is_fixed else {"mean": x, "covariance": root @ root.T}
    risk = LinearModel(X, beta, noise_variance=3).risk(estimator, **where)
    noises = random.uniform(-3, 3, (n + 1, DRAWS))  # no result needs a normal law
    points = x + root @ random.normal(size=(p, DRAWS))
    assert_simulated(risk, fit, X, np.tile(beta, DRAWS), points, noises[1:], noises[0])


@pytest.mark.parametrize("case", ["wide", "deficient", "generalised", "wide ridge", "descent", "subset"])
def test_correlated_noise_and_a_random_beta(case):
    (n, p, rank), estimator, fit = CASES[case]
    random = np.random.default_rng([n, p, rank])
    X = design_of(random, n, p, rank)
    roots = [random.integers(-2, 3, (size, size)) for size in (p, p, n)]
    prior, moment, covariance = (root @ root.T for root in roots)
    model = LinearModel(X, prior_second_moment=prior, noise_covariance=covariance, noise_variance=4)
    draws = [root @ random.normal(size=(len(root), DRAWS)) for root in roots]
    assert_simulated(model.risk(estimator, second_moment=moment), fit, X, *draws, random.normal(0, 2, DRAWS))


def test_diversity():
    random = np.random.default_rng(1)
    X, beta = design_of(random, 3, 5, 3), random.integers(-3, 4, (5, 1))
    risk = LinearModel(X, beta, 1).risk(Ensemble(MEMBERS, WEIGHTS), second_moment=np.eye(5))
    Y, points = X @ beta + random.normal(size=(3, DRAWS)), random.normal(size=(5, DRAWS))
    predictions = np.array([(points * fit(X, Y)).sum(0) for fit in FITS])
    assert_mean_square(risk.diversity, np.sqrt(WEIGHTS @ (predictions - WEIGHTS @ predictions) ** 2))
    first, second, third = risk.member_risks
    assert risk.total == first / 2 + second / 5 + 3 * third / 10 - risk.diversity
    assert second == LinearModel(X, beta, 1).risk(Ridge(1.5), second_moment=np.eye(5)).total
