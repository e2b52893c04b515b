import numpy as np
import pytest
import sympy as sp
from scipy import optimize

from symrisk import Ensemble, GradientDescent, LinearModel, Undecided, maximize, minimize
from symrisk.errors import IllFormed
from symrisk.topics import GaussianDesign

t = sp.Symbol("t", integer=True, nonnegative=True)
k = sp.Symbol("k", integer=True)
HALF = sp.Rational(1, 2)


def risks_by_running(X, beta, noise_variance, step, count, point=None):
    """The loop itself, on the matrix that maps responses to coefficients."""
    A, found = np.zeros(X.T.shape), []
    view = np.eye(len(beta)) if point is None else np.array([point])
    for _ in range(count):
        found.append(np.sum((view @ (A @ X @ beta - beta)) ** 2) + noise_variance * np.sum((view @ A) ** 2))
        A = A - step * X.T @ (X @ A - np.eye(len(X)))
    return np.array(found)


@pytest.mark.parametrize("seed", range(24))
def test_the_best_stopping_time(seed):
    generator = np.random.default_rng(seed)
    rows, columns = map(int, generator.integers(2, 6, 2))
    X, beta = generator.integers(-3, 4, (rows, columns)), generator.integers(-3, 4, columns)
    point = generator.integers(1, 4, columns) if seed % 2 else None
    # Some steps are long enough to overshoot, so that the risk zigzags.
    step = sp.Rational(int(generator.choice([2, 10, 19])), 10 * int(np.linalg.norm(X, 2) ** 2 + 1))
    where = {"at": point} if seed % 2 else {"second_moment": sp.eye(columns)}
    found = minimize(LinearModel(X, beta, 9).risk(GradientDescent(step, t), noiseless=True, **where), t)
    risks = risks_by_running(X, beta, 9, float(step), 4000, point)
    if found.argmin is None:
        assert risks.min() > float(found.value) - 1e-9 and risks[-1] == pytest.approx(
            float(found.value), rel=1e-3
        )
    else:
        assert risks[int(found.argmin)] == pytest.approx(float(found.value))
        assert int(found.argmin) == optimize.brute(
            lambda at: risks[int(at[0])], [slice(0, 4000, 1)], finish=None
        )


def test_the_first_valley_is_not_taken_for_the_best():
    X, beta, step = np.array([[10, 0, 0], [0, 3, 0], [0, 0, 1]]), np.array([1, 0, 2]), sp.Rational(1, 200)
    risks = risks_by_running(X, beta, 4, float(step), 2000)
    found = minimize(LinearModel(X, beta, 4).risk(GradientDescent(step, t), second_moment=sp.eye(3)), t)
    assert found.argmin == risks.argmin()
    two_valleys = (
        4 * HALF**t
        - 3 * sp.Rational(9, 10) ** t
        + 5 * sp.Rational(99, 100) ** t
        - 5 * sp.Rational(999, 1000) ** t
    )
    heights = sp.lambdify(t, two_valleys)(np.arange(3000.0))
    assert minimize(two_valleys, t).argmin == heights.argmin() > np.flatnonzero(np.diff(heights) > 0)[0]


def test_without_noise_no_step_is_best():
    model = LinearModel([[1, 0, 1], [0, 2, 1]], [1, -1, 2], 0)
    risk = model.risk(GradientDescent(sp.Rational(1, 10), t), second_moment=sp.eye(3))
    found = minimize(risk, t)
    assert (found.argmin, found.value) == (None, model.unseen.dot(model.unseen))
    assert minimize(risk, t, subject_to=t < 30).argmin == 29


def test_an_ensemble_of_two_step_sizes():
    model = LinearModel([[1, 0, 1], [0, 2, 1]], [1, -1, 2], 4)

    def risk(steps):
        members = [GradientDescent(sp.Rational(1, size), steps) for size in (5, 20)]
        return model.risk(Ensemble(members), second_moment=sp.eye(3))

    found, totals = minimize(risk(t), t), [risk(steps).total for steps in range(25)]
    assert (found.argmin, found.value) == (totals.index(min(totals)), min(totals))


@pytest.mark.parametrize(
    ("objective", "variable", "points", "value"),
    [
        ((HALF**t - sp.Rational(3, 8)) ** 2, t, [1, 2], sp.Rational(1, 64)),
        (2**t - 3**t / 100, t, [], -sp.oo),
        ((-HALF) ** t, t, [1], -HALF),
        (2**t + 100 * HALF**t, t, [3], sp.Rational(41, 2)),
        ((k - HALF) ** 2, k, [0, 1], sp.Rational(1, 4)),
        (1 / (k - sp.Rational(7, 3)), k, [2], -3),
        (1 / (k - 10**6), k, [10**6 - 1], -1),
        (k**3 - 50 * k, k, [], -sp.oo),
        (1 + 1 / (t + 1), t, [], 1),
        (sp.Mul((k - 3) ** 3, 1 / (k**2 - 9), k + 3, evaluate=False), k, [2, 4], 1),
    ],
)
def test_ties_poles_and_limits(objective, variable, points, value):
    found, mirrored = minimize(objective, variable), maximize(sp.Mul(-1, objective, evaluate=False), variable)
    assert (found.points, found.value) == (points, value) == (mirrored.points, -mirrored.value)
    assert found.is_unique == (len(points) == 1)


@pytest.mark.parametrize("seed", range(20))
def test_rational_functions_against_every_value(seed):
    generator = np.random.default_rng(seed)
    top, bottom = (sp.Poly(generator.integers(-30, 30, count), k).as_expr() for count in (5, 3))
    found = minimize(top / bottom, k, subject_to=[k**2 <= 1600, sp.Ne(k, 1)])
    values = {at: (top / bottom).subs(k, at) for at in range(-40, 41) if at != 1 and bottom.subs(k, at)}
    assert found.points == [
        at for at, value in values.items() if value == min(values.values()) == found.value
    ]


def test_the_best_number_of_features_lies_beyond_the_peak():
    p = sp.Symbol("p", integer=True, positive=True)
    risk = GaussianDesign.subset(20, p, 100, 1, sp.Rational(1, 25)).risk()
    found, total = minimize(risk, p, subject_to=p <= 100), sp.lambdify(p, risk.total, "math")
    assert (
        int(found.argmin)
        == optimize.brute(lambda at: total(int(at[0])), [slice(1, 101, 1)], finish=None)
        > 21
    )


def test_a_piece_without_a_value_is_outside_the_domain():
    assert minimize(sp.Piecewise((sp.nan, t < 3), (t**2, True)), t).argmin == 3


def test_refusals():
    with pytest.raises(IllFormed, match="no whole number"):
        minimize(k, k, subject_to=[k > 0, k < 1])
    with pytest.raises(Undecided, match="bounded by numbers"):
        minimize(HALF**t, t, subject_to=sp.Ne(t, 3))
