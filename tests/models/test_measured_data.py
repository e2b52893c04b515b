"""Measured floats, against mpmath at 120 digits and against plain NumPy."""

import pickle
from functools import partial

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp

from symrisk import (
    Ensemble,
    GradientDescent,
    InputError,
    Inv,
    LeastSquares,
    Linear,
    LinearModel,
    LinearPredictor,
    MinNorm,
    OnFeatures,
    Overparameterised,
    Pinv,
    Ridge,
    ambiguity,
    gradient_descent,
    to_numpy,
)

lam, sigma = sp.symbols("lam sigma", positive=True)
t = sp.Symbol("t", integer=True, nonnegative=True)
PENALTIES = [1e-12, 1e-6, 1.0, 1e6, 1e12]


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape] if seed else 0).standard_normal(shape)


def centred(n, p):
    X = normal(n, p)
    return X - X.mean(0)


def close(expected, rel=1e-9):
    return pytest.approx(np.array(expected, float), rel=rel, abs=0)


def parts(risk):
    return np.array([risk.squared_bias, risk.variance], float)


def by_numpy(A, X, B, M, noise, offset=0, beta=None):
    gap = A @ X - np.eye(X.shape[1])
    bias = (
        np.trace(gap @ B @ gap.T @ M) if beta is None else (gap @ beta + offset) @ M @ (gap @ beta + offset)
    )
    return [bias, np.trace(A @ noise @ A.T @ M)]


def test_a_centred_design():
    risk = LinearModel(centred(10, 20), np.ones(20), 1).risk(MinNorm(), second_moment=np.eye(20))
    assert float(risk.total) == pytest.approx(11.777, abs=1e-3)
    assert (risk.is_numerical, risk.rank, len(risk.theorems)) == (True, 9, 4)
    for shown in (str(risk), str(risk.derivation)):
        assert "This is numerical: it was evaluated in floating point, with X of rank 9." in shown
    assert pickle.loads(pickle.dumps(risk)).total == risk.total


def test_short_decimals_and_booleans_stay_exact():
    dummies = pd.get_dummies(pd.Series(list("abca")))
    for design in (dummies, dummies.to_numpy(), dummies.astype("float32"), dummies.astype("boolean")):
        risk = LinearModel(design, np.array([0.1, 2, 1e-9]), 1).risk(
            MinNorm(), at=np.array([True, True, False])
        )
        assert (risk.total, risk.is_numerical, risk.rank) == (sp.Rational(5, 2), False, 3)
    mixed = dummies.assign(size=[0.5, 1.25, 3, 4])
    assert LinearModel(mixed, [1, 1, 1, 1], 1).risk(Ridge(1), at=mixed.iloc[0]).total.is_Rational


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        np.ndarray.tolist,
        sp.Matrix,
        list,
        np.asfortranarray,
        lambda X: X.astype(object),
        lambda X: X.astype(np.longdouble),
        lambda X: pd.DataFrame(X).astype("Float64"),
    ],
)
def test_any_container(convert):
    risk = LinearModel(convert(centred(10, 20)), pd.Series(np.ones(20)), 1).risk(
        MinNorm(), second_moment=sp.eye(20)
    )
    assert (float(risk.total), risk.rank) == (pytest.approx(11.777, abs=1e-3), 9)


@pytest.mark.parametrize("convert", [np.asarray, pd.DataFrame, list])
def test_float32_has_its_own_tolerance(convert):
    X = normal(10, 20).astype("float32")
    X -= X.mean(0)
    model = LinearModel(convert(X), np.ones(20), 1)
    for estimator in (MinNorm(), Ridge(1e-12)):
        assert float(model.risk(estimator, second_moment=np.eye(20)).total) == pytest.approx(11.777, abs=1e-3)
    assert "numerical rank 9" in repr(model)


def ridge_by_hand(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def descent(X, step, steps, start):
    """The matrix and the offset, by running the loop on each unit response and on the start."""
    A, offset = np.zeros(X.T.shape), start
    for _ in range(steps):
        A, offset = A - step * X.T @ (X @ A - np.eye(len(X))), offset - step * X.T @ X @ offset
    return A, offset


def estimators(X):
    n, p = X.shape
    pinv = partial(np.linalg.pinv, rcond=1e-12)
    ridge, start, picks = ridge_by_hand(X, np.eye(n), 0.7), normal(p, seed=5), np.eye(p)[:, [p - 1, 0]]
    subset, anything = picks @ pinv(X @ picks), normal(p, n, seed=6)
    yield MinNorm(), pinv(X), 0
    yield Ridge(0.7), ridge, 0
    yield partial(ridge_by_hand, lam=0.7), ridge, 0
    yield Linear(anything), anything, 0
    yield GradientDescent(0.01, 1000), *descent(X, 0.01, 1000, np.zeros(p))
    yield GradientDescent(0.01, 7, start), *descent(X, 0.01, 7, start)
    yield GradientDescent(0.01, 0), 0 * anything, 0
    yield OnFeatures(MinNorm(), [p - 1, 0]), subset, 0
    members = [OnFeatures(MinNorm(), [p - 1, 0]), Ridge(0.7), MinNorm()]
    yield Ensemble(members, [1 / 3] * 3), (subset + ridge + pinv(X)) / 3, 0
    if np.linalg.matrix_rank(X) == p:
        weights, root = np.abs(normal(n, seed=7)), normal(n, n, seed=8)
        yield LeastSquares(), pinv(X), 0
        yield LeastSquares(weights=weights), pinv(weights[:, None] ** 0.5 * X) * weights**0.5, 0
        yield LeastSquares(covariance=root @ root.T), pinv(np.linalg.solve(root, X)) @ np.linalg.inv(root), 0


DESIGNS = {
    "wide": normal(5, 8),
    "centred": centred(5, 8),
    "tall": normal(8, 4),
    "square": normal(4, 4),
    "collinear": normal(8, 3) @ normal(3, 5),
    "zero row and column": normal(5, 5) * np.outer([1, 0, 1, 1, 1], [1, 1, 1, 0, 1]),
    "one row": normal(1, 3),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_every_estimator_and_test_point(name):
    X = DESIGNS[name]
    n, p = X.shape
    beta, x = normal(p, seed=1), normal(p, seed=2)
    spread, noise = np.cov(normal(p, 3, seed=3)), np.atleast_2d(np.corrcoef(normal(n, 9, seed=4)))
    points = [
        ({"at": x}, np.outer(x, x)),
        ({"second_moment": spread}, spread),
        ({"mean": x, "covariance": spread}, spread + np.outer(x, x)),
    ]
    fixed = LinearModel(X, beta, 2)
    random = LinearModel(
        X, prior_second_moment=np.outer(beta, beta), noise_covariance=noise, noise_variance=1
    )
    for estimator, A, offset in estimators(X):
        for point, M in points:
            expected = by_numpy(A, X, None, M, 2 * np.eye(n), offset, beta)
            assert parts(fixed.risk(estimator, **point)) == pytest.approx(expected, rel=1e-8, abs=1e-13)
            if not np.any(offset):
                expected = by_numpy(A, X, np.outer(beta, beta), M, noise)
                assert parts(random.risk(estimator, **point)) == pytest.approx(expected, rel=1e-8, abs=1e-13)
        estimate, mean = fixed.estimate(estimator), A @ X @ beta + offset
        for found, expected in zip(estimate, (A, mean, mean - beta, 2 * A @ A.T), strict=True):
            assert np.array(found, float).ravel() == pytest.approx(expected.ravel(), abs=1e-9)
        assert "badly scaled" not in str(fixed.risk(estimator, at=x))
        assert estimate.is_numerical and estimate.rank == np.linalg.matrix_rank(X)
        law = fixed.risk(estimator, at=x).error_law
        assert np.array(law, float) == pytest.approx([x @ (mean - beta), 2 + 2 * x @ A @ A.T @ x], abs=1e-9)


def test_a_predictor_and_an_ensemble():
    X, beta, x, h = centred(5, 8), normal(8, seed=1), normal(8, seed=2), normal(5, seed=3)
    model = LinearModel(X, beta, 2)
    assert parts(model.risk(LinearPredictor(h), at=x)) == close([(h @ X @ beta - x @ beta) ** 2, 2 * h @ h])
    both = model.risk(Ensemble([MinNorm(), Ridge(3)]), at=x)
    alone = [model.risk(member, at=x).total for member in (MinNorm(), Ridge(3))]
    assert np.array(both.member_risks, float) == close(alone)
    assert float(both.total) == close(sum(alone) / 2 - both.diversity)


def ridge_in_high_precision(X, beta, M, penalty):
    with mpmath.workdps(120):
        X, beta, M = (
            part if isinstance(part, mpmath.matrix) else mpmath.matrix(part.tolist()) for part in (X, beta, M)
        )
        A = (X.T * X + mpmath.mpf(penalty) * mpmath.eye(X.cols)) ** -1 * X.T
        gap, spread = A * X * beta - beta, A.T * M * A
        return [(gap.T * M * gap)[0], sum(spread[at, at] for at in range(X.rows))]


def product_in_high_precision(left, right):
    with mpmath.workdps(120):
        return mpmath.matrix(left.tolist()) * mpmath.matrix(right.tolist())


SCALES = 10.0 ** np.array([3, -5, 5, 0, -2])
HARD = {
    "wide": (normal(4, 7), None),
    "tall": (normal(9, 4), None),
    "badly scaled": (normal(9, 5) * SCALES, None),
    "badly scaled rows": (normal(5, 8) * SCALES[:, None], None),
    "tiny": (normal(4, 7) * 1e-9, None),
    "huge": (normal(4, 7) * 1e9, None),
    "collinear": (normal(8, 3) @ normal(3, 5), product_in_high_precision(normal(8, 3), normal(3, 5))),
}


@pytest.mark.parametrize("name", HARD)
def test_ridge_at_any_penalty(name):
    X, true_design = HARD[name]
    beta, M = normal(X.shape[1], seed=1), np.cov(normal(X.shape[1], 30, seed=2))
    model = LinearModel(X, beta, 1)
    reference = X if true_design is None else true_design
    expected = np.array([ridge_in_high_precision(reference, beta, M, at) for at in PENALTIES], float)
    assert np.array([parts(model.risk(Ridge(at), second_moment=M)) for at in PENALTIES]) == close(
        expected, 1e-7
    )
    risk = model.risk(Ridge(lam), second_moment=M)
    for part, column in zip((risk.squared_bias, risk.variance), expected.T, strict=True):
        assert np.array([part.subs(lam, at) for at in PENALTIES], float) == close(column, 1e-7)
        for function in (sp.lambdify(lam, part), to_numpy(part)):
            assert function(np.array(PENALTIES)) == close(column, 1e-7)
            assert function(np.array([1, 10**6, 10**12])) == close(column[2:], 1e-7)


@pytest.mark.parametrize("name", ["wide", "tall", "collinear"])
def test_a_general_formula_at_measured_data(name):
    X, true_design = HARD[name]
    n, p = sp.symbols("n p", integer=True, positive=True)
    letters = [sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1), sp.MatrixSymbol("M", p, p)]
    values = [X, normal(X.shape[1], seed=1), np.cov(normal(X.shape[1], 30, seed=2))]
    total = LinearModel(*letters[:2], 1).risk(Ridge(lam), second_moment=letters[2]).total
    reference = X if true_design is None else true_design
    expected = [1 + sum(ridge_in_high_precision(reference, *values[1:], at)) for at in PENALTIES]
    assert sp.lambdify([*letters, lam], total)(*values, np.array(PENALTIES)) == close(expected)
    exported = to_numpy(total, arguments=["X", "beta", "M", "lam"])
    assert [exported(*values, at) for at in PENALTIES] == close(expected)
    at_data = total.subs(dict(zip(letters, map(sp.Matrix, values), strict=True)))
    assert np.array([at_data.subs(lam, at) for at in PENALTIES], float) == close(expected)


@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_a_general_pseudoinverse_at_centred_data(kind):
    X = (normal(10, 20) + 5).astype(kind)
    X -= X.mean(0)
    symbol = sp.MatrixSymbol("X", 10, 20)
    total = LinearModel(symbol, np.ones(20), 1).risk(MinNorm(any_rank=True), second_moment=np.eye(20)).total
    for function in (sp.lambdify([symbol], total), to_numpy(total)):
        assert function(X) == pytest.approx(11.777, abs=1e-3)
    assert float(total.subs(symbol, sp.Matrix(centred(10, 20)))) == pytest.approx(11.777, abs=1e-3)


def test_least_squares_on_badly_scaled_columns():
    Z, weights = normal(40, 5), np.abs(normal(40, seed=1))
    model = LinearModel(Z * SCALES, 1 / SCALES, 1)
    moment = np.diag(SCALES**2)
    assert parts(model.risk(LeastSquares(), second_moment=moment)) == close(
        [0, np.trace(np.linalg.inv(Z.T @ Z))]
    )
    A = np.linalg.solve(Z.T * weights @ Z, Z.T * weights)
    assert float(model.risk(LeastSquares(weights=weights), second_moment=moment).total) == close(
        1 + (A**2).sum()
    )


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_a_column_in_small_units_counts_in_a_ridge(kind):
    narrow = (normal(100, 2) * [1e5, 1]).astype("float32")
    X, wide = narrow.astype(kind), narrow.astype(float)
    A, y = ridge_by_hand(wide, np.eye(100), 1), wide @ [1, 1]
    expected = by_numpy(A, wide, None, np.diag([0, 1]), np.eye(100), 0, np.ones(2))
    model = LinearModel(X, [1, 1], 1)
    assert model.rank == np.linalg.matrix_rank(X)
    assert parts(model.risk(Ridge(1), at=[0, 1])) == close(expected, 1e-6)
    assert float(model.risk(Ridge(lam), at=[0, 1]).variance.subs(lam, 1)) == close(expected[1])
    least = np.linalg.pinv(wide, 100 * np.finfo(kind).eps)
    assert np.array(model.estimate(Ensemble([MinNorm(), Ridge(1)])).matrix, float) == pytest.approx(
        (least + A) / 2
    )
    design, responses = sp.MatrixSymbol("X", 100, 2), sp.MatrixSymbol("y", 100, 1)
    ridge = Inv(design.T * design + sp.Identity(2)) * design.T * responses
    for formula, right in ((ridge, A @ y), (Pinv(design) * responses, least @ y)):
        for function in (sp.lambdify([design, responses], formula), to_numpy(formula)):
            assert function(X, y).ravel() == pytest.approx(right, rel=1e-4)


def test_labels_in_another_order_are_refused():
    X = pd.DataFrame(normal(4, 3), index=list("pqrs"), columns=list("abc"))
    beta, weights = pd.Series([1, 2, 3], list("abc")), pd.Series([1, 2, 3, 4], list("pqrs"))
    model = LinearModel(X, beta, 1)
    by_position = LinearModel(X.to_numpy(), [1, 2, 3], 1).risk(Ridge(1), at=[1, 2, 3]).total
    assert (
        model.risk(Ridge(1), at=beta).total
        == model.risk(Ridge(1), at=pd.Series([1, 2, 3])).total
        == by_position
    )
    for call in (
        lambda: LinearModel(X, beta[::-1], 1).risk(MinNorm(), at=[1, 1, 1]),
        lambda: model.risk(MinNorm(), at=beta[::-1]),
        lambda: model.risk(MinNorm(), second_moment=X[list("bac")].cov()),
        lambda: model.risk(LeastSquares(weights=weights[::-1]), at=beta),
        lambda: model.risk(GradientDescent(0.1, 2, beta[::-1]), at=beta),
        lambda: Overparameterised(X.T, beta[::-1]),
        lambda: gradient_descent(X, weights[::-1], 0.1, 2),
        lambda: ambiguity(beta, 0, beta[::-1] / 6),
    ):
        with pytest.raises(InputError, match="has the label .* where .* has"):
            call()


def test_a_result_in_symbols():
    X, beta, M = centred(5, 8), normal(8, seed=1), np.cov(normal(8, 30, seed=2))
    total = LinearModel(X, beta, sigma**2).risk(Ridge(lam), second_moment=M).total

    def expected(penalty, noise=4):
        return noise + sum(
            by_numpy(ridge_by_hand(X, np.eye(5), penalty), X, None, M, noise * np.eye(5), 0, beta)
        )

    assert total.free_symbols == {lam, sigma} and pickle.loads(pickle.dumps(total)) == total
    for same in (total, total.doit()):
        assert float(same.subs(sigma, 2).subs(lam, 3)) == close(expected(3))
    assert sp.lambdify([lam, sigma], total)(np.array([1, 3]), 2) == close([expected(1), expected(3)])
    slope = (expected(3 + 1e-5) - expected(3 - 1e-5)) / 2e-5
    assert float(total.diff(lam).subs({lam: 3, sigma: 2})) == close(slope, 1e-6)
    steps = LinearModel(X, beta, 4).risk(GradientDescent(0.01, t), second_moment=M).total
    run = [
        4 + sum(by_numpy(descent(X, 0.01, at, beta)[0], X, None, M, 4 * np.eye(5), 0, beta)) for at in (0, 50)
    ]
    assert sp.lambdify(t, steps)(np.array([0, 50])) == close(run)


def test_coefficients_in_symbols():
    X, b, vector = centred(3, 4), sp.symbols("b:4", real=True), sp.MatrixSymbol("beta", 4, 1)
    expected = LinearModel(X, [1, 2, 3, 4], 1).risk(MinNorm(), at=[1, 0, 1, 0]).total
    by_entries = LinearModel(X, list(b), 1).risk(MinNorm(), at=[1, 0, 1, 0]).total
    assert sp.Poly(by_entries, *b).total_degree() == 2
    assert float(by_entries.subs(dict(zip(b, [1, 2, 3, 4], strict=True)))) == close(expected)
    by_vector = LinearModel(X, vector, 1).risk(MinNorm(), at=[1, 0, 1, 0]).total
    assert float(by_vector.subs(vector, sp.Matrix([1, 2, 3, 4]))) == close(expected)
    assert sp.lambdify([vector], by_vector)(np.array([1, 2, 3, 4])) == close(expected)


def test_projections_and_interpolation():
    X, beta = centred(5, 8), normal(8, seed=1)
    model, projection = LinearModel(X, beta, 1), np.linalg.pinv(X, 1e-12) @ X
    assert np.array(model.projection, float) == pytest.approx(projection)
    assert np.array(model.unseen, float).ravel() == pytest.approx(beta - projection @ beta)
    assert not model.interpolates(MinNorm())
    with pytest.raises(InputError, match="rows are dependent"):
        model.interpolators()
    for X in (normal(2, 3), normal(11, 12)):
        model = LinearModel(X, np.ones(X.shape[1]), 1)
        assert all(map(model.interpolates, (MinNorm(), Linear(np.linalg.pinv(X)), model.interpolators())))
        assert not any(
            map(model.interpolates, (Ridge(1e-12), Ridge(lam), Linear(np.linalg.pinv(X) * 1.0001)))
        )
        assert model.interpolates(LinearPredictor(lambda x, X=X: np.linalg.pinv(X).T @ np.array(x, float)))


def test_a_large_design():
    X, beta = centred(150, 400), normal(400, seed=1)
    model, A = LinearModel(X, beta, 1), ridge_by_hand(X, np.eye(150), 1e4)
    M = np.corrcoef(normal(400, 100, seed=2))
    total = model.risk(Ridge(lam), second_moment=M).total
    for function in (sp.lambdify(lam, total), to_numpy(total)):
        assert function(10**4) == close(1 + sum(by_numpy(A, X, None, M, np.eye(150), 0, beta)))
    slope = (total.subs(lam, 101) - total.subs(lam, 99)) / 2
    assert float(total.diff(lam).subs(lam, 100)) == close(slope, 1e-3)
    assert LinearModel(X > 0, np.ones(400), 1).is_numerical
    assert np.array(model.estimate(Ridge(1e4)).matrix) == pytest.approx(A)
    assert LinearModel(X.round(2), beta.round(), 1).is_numerical


def test_a_tall_design_needs_no_square_matrix():
    X, weights = normal(100_000, 3), np.abs(normal(100_000, seed=1))
    model, A = LinearModel(X, np.ones(3), 1), np.linalg.solve(X.T * weights @ X, X.T * weights)
    for point, expected in (({"at": [1, 0, 0]}, A[0] @ A[0]), ({"second_moment": np.eye(3)}, (A**2).sum())):
        assert float(model.risk(LeastSquares(weights=weights), **point).variance) == close(expected)
    assert not model.interpolates(LeastSquares())


def test_floats_past_the_limits_of_exact_arithmetic():
    X = np.array([[1.5, 1, 0], [0, 2, 3]])
    risk = LinearModel(X, [1, -1, 2], 2).risk(GradientDescent(0.1, 10**6), at=[1, 1, 1])
    assert risk.is_numerical and "numerical" in str(risk)
    assert float(risk.total) == close(LinearModel(X, [1, -1, 2], 2).risk(MinNorm(), at=[1, 1, 1]).total)


def test_the_data_is_copied():
    X = centred(10, 20)
    model = LinearModel(X, np.ones(20), 1)
    X[:] = 0
    assert model.rank == 9


def spoilt(value):
    X = normal(300, 4000)
    X[299, 7] = value
    return X


WIDE = LinearModel(normal(2, 3), np.ones(3), 1)
REFUSALS = {
    r"X\[299\]\[7\] must be a finite number, not NaN": lambda: LinearModel(spoilt(np.nan), 1, 1),
    r"X\[299\]\[7\] must be a finite number, not -Infinity": lambda: LinearModel(spoilt(-np.inf), 1, 1),
    r"X\[1\]\[0\] must be a real number, not the NAType": lambda: LinearModel(
        pd.DataFrame({"a": pd.array([1, None]), "b": [True, False]}), [1, 1], 1
    ),
    r"X\[0\]\[1\] must be a real number, not the str": lambda: LinearModel(
        pd.DataFrame({"a": normal(2), "b": ["u", "v"]}), [1, 1], 1
    ),
    "must be symmetric": lambda: WIDE.risk(MinNorm(), second_moment=np.eye(3) + 1e-5 * normal(3, 3)),
    "negative eigenvalue, -1e-05": lambda: WIDE.risk(
        MinNorm(), second_moment=np.outer(normal(3), normal(3)) - 1e-5 * np.eye(3)
    ),
    "negative eigenvalue, -0.333": lambda: WIDE.risk(MinNorm(), second_moment=np.diag([1e10, 1, -1]) / 3),
    "X is 8×5 of numerical rank 3": lambda: LinearModel(DESIGNS["collinear"], np.ones(5), 1).risk(
        LeastSquares(), at=np.ones(5)
    ),
    "no finite value in floating point": lambda: WIDE.risk(GradientDescent(10, 1000), at=np.ones(3)).total,
    "whose powers floats cannot hold": lambda: LinearModel(1e160 * normal(2, 3), np.ones(3), 1).rank,
    "weights must sum to 1": lambda: Ensemble([MinNorm()] * 3, [1 / 3, 1 / 3, 1 / 3 + 1e-6]),
    "no exact quotient": lambda: WIDE.risk(Ridge(lam), at=np.ones(3)).quotient(),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    with pytest.raises(InputError, match=message):
        REFUSALS[message]()
