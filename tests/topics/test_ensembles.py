import numpy as np
import pytest
import sympy as sp

from symrisk import InputError, ambiguity, ensemble_risk, ensemble_variance

WEIGHTS = [None, [0.5, 0.3, 0.2], [1.5, -1, 0.5]]


@pytest.mark.parametrize("weights", WEIGHTS)
def test_the_ambiguity_agrees_with_its_definition(weights):
    f, w = np.array([1, 2.5, 6]), np.array(weights or [1 / 3] * 3)
    found = ambiguity(f, 2, weights)
    values = [found.prediction, found.average_loss, found.ambiguity, found.loss]
    expected = [w @ f, w @ (f - 2) ** 2, w @ (f - w @ f) ** 2, (w @ f - 2) ** 2]
    assert list(map(float, values)) == pytest.approx(expected)
    assert found.loss == found.average_loss - found.ambiguity


def test_a_negative_weight_can_make_the_ensemble_worse():
    assert ambiguity([0, 1], 0, [2, -1]).ambiguity == -2


def test_a_symbolic_size_takes_numbers_later():
    m = sp.Symbol("m", integer=True, positive=True)
    f, w = sp.MatrixSymbol("g", m, 1), sp.MatrixSymbol("u", m, 1)
    found = ambiguity(f, 2, w)
    values = {f: sp.Matrix([1, 2, 6]), w: sp.Matrix([2, 1, 1]) / 4}
    assert found.ambiguity.subs(values) == ambiguity([1, 2, 6], 2, [0.5, 0.25, 0.25]).ambiguity
    assert found.conditions == ("the entries of u sum to 1",)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_both_splits_agree_with_a_simulation(weights):
    means, covariance = np.array([1, 2, 4]), np.array([[2, 1, 0.5], [1, 3, 1], [0.5, 1, 1]])
    found, w = (
        ensemble_risk(means, covariance, 0.5, weights, noise_variance=2),
        np.array(weights or [1 / 3] * 3),
    )
    rng = np.random.default_rng(1)
    f, y = rng.multivariate_normal(means, covariance, 400_000), rng.normal(0.5, 2**0.5, 400_000)
    mixed = f @ w
    simulated = {
        "squared_bias": (mixed.mean() - 0.5) ** 2,
        "variance": w**2 @ f.var(axis=0),
        "covariance": mixed.var() - w**2 @ f.var(axis=0),
        "average_bias": w @ (f.mean(axis=0) - 0.5) ** 2,
        "average_variance": w @ f.var(axis=0),
        "diversity": np.mean((f - mixed[:, None]) ** 2 @ w),
        "noise": y.var(),
        "total": np.mean((mixed - y) ** 2),
    }
    assert {name: float(getattr(found, name)) for name in simulated} == pytest.approx(simulated, abs=0.05)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_the_variance_of_correlated_members_agrees_with_a_simulation(weights):
    rng = np.random.default_rng(2)
    f = 2 * (0.6 * rng.normal(size=(200_000, 1)) + 0.8 * rng.normal(size=(200_000, 3)))
    simulated = np.average(f, axis=1, weights=weights).var()
    assert float(ensemble_variance(3, 4, 0.36, weights)) == pytest.approx(simulated, rel=0.02)


def test_the_variance_at_any_number_of_members():
    m, rho, sigma = sp.symbols("m rho sigma")
    (piece,) = ensemble_variance(m, sigma**2, rho).args
    assert sp.simplify(piece.expr - sigma**2 * (rho + (1 - rho) / m)) == 0
    assert ensemble_variance(sp.oo, sigma**2, rho) == sp.Piecewise((rho * sigma**2, (rho >= 0) & (rho <= 1)))
    assert ensemble_variance(1, 3, 0.5) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ambiguity([1, 2], 0, [0.5, 0.6]), "they sum to 11/10"),
        (lambda: ambiguity([1, 2], 0, [1]), "since there are 2 members"),
        (lambda: ambiguity([1, 2], [0, 1]), "target is a vector"),
        (lambda: ambiguity([1, float("nan")], 0), "predictions"),
        (lambda: ensemble_risk([0, 0], [[1, 2], [2, 1]], 0), "negative eigenvalue"),
        (lambda: ensemble_risk([0, 0], [[1]], 0), "since there are 2 means"),
        (lambda: ensemble_variance(3, 1, -0.6), "between -1/2 and 1"),
        (lambda: ensemble_variance(sp.oo, 1, -0.1), "between 0 and 1"),
        (lambda: ensemble_variance(np.array([1, 2]), 1), "m is a vector"),
        (lambda: ensemble_variance(2.5, 1), "whole number"),
        (lambda: ensemble_variance(2, -1), "variance cannot be negative"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
