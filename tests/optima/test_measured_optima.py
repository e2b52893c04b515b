"""Optima, comparisons and pictures for measured data, against NumPy's SVD and SciPy's solvers."""

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import brentq, minimize_scalar

from symrisk import (
    Ensemble,
    GradientDescent,
    InputError,
    Linear,
    LinearModel,
    MinNorm,
    Ridge,
    Undecided,
    beats,
    maximize,
    minimize,
    plot,
)

lam, sigma, eta = sp.symbols("lambda sigma eta", positive=True)
a, t = sp.Symbol("a", real=True), sp.Symbol("t", integer=True, nonnegative=True)
draw = np.random.default_rng(0)
X = draw.standard_normal((10, 20))
X -= X.mean(0)
BETA, M = draw.standard_normal(20), np.cov(draw.standard_normal((20, 15)))
U, S, VT = (part[..., :9] if at < 2 else part[:9] for at, part in enumerate(np.linalg.svd(X)))
MATRICES = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"]


def risk(estimator, noise=9, scale=1):
    return LinearModel(X * scale, BETA, noise * scale**2).risk(estimator, second_moment=M, noiseless=True)


def filtered(shares, noise=9):
    """The risk of an estimator that keeps these shares of the least-squares coefficients."""
    A = VT.T * (shares / S) @ U.T
    gap = A @ X @ BETA - BETA
    return gap @ M @ gap + noise * np.trace(A.T @ M @ A)


def ridge(penalty, noise=9):
    return filtered(S**2 / (S**2 + penalty), noise)


def descent(step, steps):
    return filtered(1 - (1 - step * S**2) ** steps)


BEST = minimize_scalar(ridge, bounds=(0.01, 1000), options={"xatol": 1e-9})


@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
def test_the_best_penalty_at_any_scale(scale):
    found = minimize(risk(Ridge(lam), scale=scale), lam)
    assert float(found.argmin) == pytest.approx(BEST.x * scale**2, rel=1e-6, abs=0)
    assert float(found.value) == pytest.approx(BEST.fun, rel=1e-12)
    assert (found.is_numerical, found.is_unique, found.theorems) == (True, None, ())
    assert "with X of rank 9" in str(found) and "no proof" in str(found.derivation)


def test_under_a_prior_the_best_penalty_is_the_ratio_of_the_variances():
    model = LinearModel(X, prior_second_moment=np.eye(20) / 4, noise_variance=3)
    assert float(minimize(model.risk(Ridge(lam), second_moment=M), lam).argmin) == pytest.approx(12, rel=1e-8)


def test_a_total_values_and_constraints():
    in_symbols = risk(Ridge(lam), sigma**2)
    for subject in (in_symbols, in_symbols.total):
        assert float(minimize(subject, lam, values={sigma: 3}).argmin) == pytest.approx(BEST.x, rel=1e-6)
        assert minimize(subject, lam, r"\lambda \le 1", values={sigma: 3}).argmin == 1
    with pytest.raises(Undecided, match="fix σ with values="):
        minimize(in_symbols, lam)


def test_the_ends_of_the_domain():
    model = LinearModel(X, BETA, 0).risk(Ridge(lam), second_moment=np.eye(20))
    least, greatest = minimize(model, lam), maximize(model, lam)
    assert (least.argmin, float(least.value)) == (None, pytest.approx(BETA @ BETA - ((VT @ BETA) ** 2).sum()))
    assert (greatest.argmax, float(greatest.value)) == (None, pytest.approx(BETA @ BETA))
    assert maximize(risk(GradientDescent(1, t)), t).value == sp.oo


@pytest.mark.parametrize("step", [1e-5, 0.01, 1.9 / S[0] ** 2])
def test_the_best_number_of_steps(step):
    found = minimize(risk(GradientDescent(step, t)), t)
    nearby = range(max(0, int(found.argmin) - 300), int(found.argmin) + 300)
    assert found.argmin == min(nearby, key=lambda steps: descent(step, steps))
    assert float(found.value) == pytest.approx(descent(step, int(found.argmin)))


def test_the_best_step_and_the_best_weight():
    expected = minimize_scalar(lambda step: descent(step, 5), bounds=(0, 0.03), options={"xatol": 1e-12})
    assert float(minimize(risk(GradientDescent(eta, 5)), eta).value) <= expected.fun * (1 + 1e-12)
    mixed = minimize(risk(Ensemble([MinNorm(), Ridge(50)], [a, 1 - a])), a)
    expected = minimize_scalar(lambda w: filtered(w + (1 - w) * S**2 / (S**2 + 50)))
    assert (float(mixed.argmin), float(mixed.value)) == pytest.approx((expected.x, expected.fun), rel=1e-6)


def test_a_formula_with_measured_values():
    y = X @ BETA + draw.standard_normal(10)
    formula = r"\|(X^TX + \lambda I)^{-1} X^T y - b\|^2"
    found = minimize(
        formula, "lambda", [*MATRICES, r"\lambda > 0"], values={"X": X, "y": y + 5, "b": BETA / 2}
    )
    expected = minimize_scalar(
        lambda at: ((VT.T @ (S / (S**2 + at) * (U.T @ y)) - BETA / 2) ** 2).sum(), bounds=(0, 99)
    )
    assert float(found.argmin) == pytest.approx(expected.x, rel=1e-5) and "X of rank 9" in str(found)


def test_a_vector_of_unknowns_keeps_the_numerical_rank():
    collinear, y = np.outer(BETA[:3], BETA[3:5]), BETA[5:8]
    found = minimize(r"\|y - Xb\|^2", "b", MATRICES, values={"X": collinear, "y": y})
    assert float(found.value) == pytest.approx(y @ y - (y @ BETA[:3]) ** 2 / (BETA[:3] @ BETA[:3]))
    assert "X of rank 1" in str(found)


def test_a_parameter_in_a_small_model():
    x, b = BETA[:2], BETA[2:4]
    found = minimize(LinearModel([x], b, sigma**2).risk(Linear([1, a]), at=[0, 1]), a)
    assert float(found.argmin.subs(sigma, 2)) == pytest.approx(b[1] * (x @ b) / ((x @ b) ** 2 + 4))


def test_where_ridge_beats_the_least_norm():
    edge = brentq(lambda at: ridge(at, 1) - ridge(0, 1), 0.1, 1e6, xtol=1e-12)
    for variable in (lam, None):
        found = beats(risk(Ridge(lam), 1), risk(MinNorm(), 1), variable)
        assert (found.condition.lhs, found.condition.rel_op) == (lam, "<")
        assert float(found.condition.rhs) == pytest.approx(edge, rel=1e-9)
    assert found.is_numerical and "X of rank 9" in str(found)
    assert float(found.difference.subs(lam, 1)) == pytest.approx(ridge(0, 1) - ridge(1, 1))


def test_where_early_stopping_wins():
    found = beats(risk(GradientDescent(0.01, t)), risk(Ridge(3 * BEST.x)), t)
    steps = range(300)
    assert [bool(found.condition.subs(t, at)) for at in steps] == [
        descent(0.01, at) < ridge(3 * BEST.x) for at in steps
    ]


def test_rounding_error_is_no_advantage():
    same = risk(MinNorm()), risk(Linear(np.linalg.pinv(X, 1e-12)))
    assert beats(*same).condition is beats(*same[::-1]).condition is sp.false
    assert beats(risk(Ridge(1)), same[0]).condition is sp.true


def lines(figure):
    return {at: line.get_xydata() for at, line in enumerate(figure.axes[0].lines)}


def test_a_plot_over_all_penalties():
    figure = plot(risk(Ridge(lam)), lam, (1e-12, 1e12), simulate=True, trials=400)
    places, heights = lines(figure)[3].T
    assert heights == pytest.approx([ridge(at) for at in places], rel=1e-9)
    labels = [entry.get_text() for entry in figure.legends[0].get_texts()]
    assert "numerical, X of rank 9" in labels and any("numerical minimum" in label for label in labels)
    places, means = lines(figure)[4].T
    assert means == pytest.approx([ridge(at) for at in places], rel=0.3)


def test_a_plot_of_an_exact_design_over_all_penalties():
    design = draw.integers(-9, 10, (25, 50))
    exact = LinearModel(design, np.ones(50), 1).risk(Ridge(lam), at=np.arange(50))
    for subject, at in ((exact, 3), ({"ridge": exact}, 0), (exact.total, 0)):
        places, heights = lines(plot(subject, lam, (1e-12, 1e30)))[at][::60].T
        assert heights == pytest.approx(
            [float(exact.total.subs(lam, sp.Rational(x))) for x in places], rel=1e-9
        )


def test_values_that_break_a_given():
    with pytest.raises(InputError, match="break an assumption"):
        minimize(
            r"\|X^+ y - a b\|^2",
            "a",
            [*MATRICES, r"\operatorname{rank}(X) = n"],
            values={"X": X, "y": X[:, 0], "b": BETA},
        )


def test_a_general_risk_at_measured_values():
    n, p = sp.symbols("n p", integer=True, positive=True)
    design, beta, moment = (
        sp.MatrixSymbol("X", n, p),
        sp.MatrixSymbol("beta", p, 1),
        sp.MatrixSymbol("M", p, p),
    )
    general = LinearModel(design, beta, 9).risk(Ridge(lam), second_moment=moment, noiseless=True)
    found = minimize(general, lam, values={design: X, beta: BETA, moment: M})
    assert (float(found.argmin), found.conditions) == (pytest.approx(BEST.x, rel=1e-6), [])
    with pytest.raises(InputError, match="M ⪰ 0 fails"):
        minimize(general, lam, values={design: X, beta: BETA, moment: M - np.eye(20) / 1000})


def test_the_noise_at_which_ridge_wins():
    found = beats(risk(Ridge(1000), sigma**2), risk(MinNorm(), sigma**2), sigma)
    edge = brentq(lambda noise: ridge(1000, noise) - ridge(0, noise), 0, 1000)
    assert float(found.condition.rhs) == pytest.approx(edge) and f"σ² is above {edge:.6g}." in str(found)
