"""Symbolic sizes and symbolic entries, against the same models in numbers."""

from functools import partial

import numpy as np
import pytest
import sympy as sp

import symrisk
from symrisk import (
    Ensemble,
    GradientDescent,
    LeastSquares,
    Linear,
    LinearModel,
    LinearPredictor,
    MinNorm,
    Ridge,
)
from symrisk.errors import IllFormed, InputError

n, p, t = sp.symbols("n p t", integer=True, positive=True)
sigma, lam, eta = sp.symbols("sigma lambda eta", positive=True)
a, b = sp.symbols("a b", real=True)
X, M, A = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("M", p, p), sp.MatrixSymbol("A", p, n)
beta, x = sp.MatrixSymbol("beta", p, 1), sp.MatrixSymbol("x", p, 1)
MODEL = LinearModel(X, beta, sigma**2)
WIDE = sp.Matrix([[1, 2, 0], [-1, 1, 3]])
VALUES = {
    X: WIDE,
    beta: sp.Matrix([2, -1, 1]),
    M: sp.Matrix([[2, 1, 0], [1, 3, -1], [0, -1, 1]]),
    x: sp.Matrix([1, 4, -2]),
    A: sp.Matrix([[1, 0], [2, -1], [0, 3]]),
    sigma: sp.Integer(3),
    lam: sp.Integer(2),
    t: sp.Integer(4),
}
ESTIMATORS = {
    "least norm": lambda v: MinNorm(),
    "any rank": lambda v: MinNorm(any_rank=True),
    "linear": lambda v: Linear(v(A)),
    "ridge": lambda v: Ridge(v(lam)),
    "descent": lambda v: GradientDescent(0.05, v(t), v(x)),
    "ensemble": lambda v: Ensemble([MinNorm(), Ridge(v(lam))]),
}


def total(estimator, point, values):
    def v(symbol):
        return values.get(symbol, symbol)

    where = {"at" if point == x else "second_moment": v(point)}
    return LinearModel(v(X), v(beta), v(sigma) ** 2).risk(ESTIMATORS[estimator](v), **where).total


def lambdified(expression):
    arrays = [np.array(v, dtype=float) if v.is_Matrix else int(v) for v in VALUES.values()]
    return sp.lambdify(list(VALUES), expression)(*arrays)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("point", [x, M])
def test_subs_and_lambdify_at_symbolic_size(estimator, point):
    general, exact = total(estimator, point, {}), total(estimator, point, VALUES)
    assert exact.is_Rational
    assert general.subs(VALUES) == exact
    assert lambdified(general) == pytest.approx(float(exact))


@pytest.mark.parametrize(
    ("estimator", "variable"), [("least norm", beta), ("least norm", X), ("linear", A), ("ridge", X)]
)
def test_diff_by_a_vector_or_a_matrix(estimator, variable):
    gradient = total(estimator, M, {}).diff(variable)
    direction = sp.Matrix(*VALUES[variable].shape, lambda i, j: 1 + i - 3 * j)
    along = total(estimator, M, VALUES | {variable: VALUES[variable] + a * direction}).diff(a).subs(a, 0)
    assert along != 0
    assert (sp.Matrix(gradient.subs(VALUES).doit()).T * direction).trace() == along


@pytest.mark.parametrize("variable", [lam, sigma])
def test_diff_by_a_scalar(variable):
    explicit = total("ridge", M, {s: v for s, v in VALUES.items() if s != variable})
    assert total("ridge", M, {}).diff(variable).subs(VALUES) == explicit.diff(variable).subs(VALUES)


@pytest.mark.parametrize("symbolic", [X, beta, M])
def test_one_matrix_symbol_among_numbers(symbolic):
    letter = sp.MatrixSymbol("Q", *VALUES[symbolic].shape)
    mixed = total("least norm", M, VALUES | {symbolic: letter})
    assert mixed.subs(letter, VALUES[symbolic]) == total("least norm", M, VALUES)


def test_the_theorems_come_out_as_a_textbook_has_them():
    at_a_point = str(MODEL.risk(LinearPredictor(sp.MatrixSymbol("h", n, 1)), at=x).derivation)
    assert "variance: σ²‖h‖²" in at_a_point
    assert "βᵀ(AX − I)ᵀM(AX − I)β + σ² tr(" in str(MODEL.risk(Linear(A), second_moment=M).derivation)
    least = MODEL.risk(MinNorm(), second_moment=M)
    assert "M(I − P)β + σ² tr(MXᵀ(XXᵀ)⁻²X) + σ²" in str(least.derivation)
    assert least.conditions == ["M ⪰ 0", "rank(X) = n"]


def test_the_users_names_are_kept_even_where_they_are_usual_for_something_else():
    design, theta = sp.MatrixSymbol("P", t, n), sp.MatrixSymbol("y", n, 1)
    risk = LinearModel(design, theta, sp.Symbol("v")).risk(MinNorm(), at=sp.MatrixSymbol("X", n, 1))
    assert "y₂ = Py + ε" in str(risk.derivation)
    assert "(I − P₂)" in str(risk.derivation)
    assert risk.conditions == ["v ≥ 0", "rank(P) = t"]


def test_each_part_has_one_brace_even_where_terms_would_merge():
    weighted = MODEL.risk(LeastSquares(weights=sp.MatrixSymbol("W", n, n)), mean=x, covariance=M)
    assert weighted.derivation.lines[-1].labels == ("variance", "noise")
    prior = LinearModel(X, prior_second_moment=sp.MatrixSymbol("B", p, p), noise_variance=sigma**2)
    assert len(prior.risk(Ridge(lam), second_moment=M).derivation.lines[-1].labels) == 3


def test_interpolation_at_symbolic_size():
    assert MODEL.interpolates(MinNorm())
    assert MODEL.interpolates(MODEL.interpolators("Z"))
    assert not MODEL.interpolates(Ridge(lam))
    assert not MODEL.interpolates(Linear(A))
    assert MODEL.unseen.subs(VALUES) == LinearModel(WIDE, VALUES[beta], 1).unseen


def test_an_isotropic_prior_at_symbolic_size():
    risk = LinearModel(X, prior_second_moment=sp.Identity(p) / p, noise_variance=2).risk(Ridge(lam), at=x)
    exact = LinearModel(WIDE, prior_second_moment=sp.eye(3) / 3, noise_variance=2).risk(
        Ridge(2), at=VALUES[x]
    )
    assert risk.total.subs(VALUES).subs(p, 3) == exact.total
    assert risk.conditions == []


@pytest.mark.parametrize("estimator", [MinNorm(), Ridge(lam), GradientDescent(0.1, 2)])
@pytest.mark.parametrize(
    "design",
    [
        [[a, 1, b], [1 / b, a, 0]],
        [[a, b, 1], [2 * a, 2 * b, 2]],
        [[a, 0, 1], [1, b, 0], [0, 0, 1], [1, 1, 1]],
    ],
)
def test_symbolic_entries_in_the_design(estimator, design):
    values = {a: 3, b: sp.Rational(-1, 2), lam: 2}
    general, exact = (
        LinearModel(each, [1, 2, 3], 2).risk(estimator, second_moment=VALUES[M]).total
        for each in (design, sp.Matrix(design).subs(values))
    )
    assert general.subs(values) == exact.subs(values)


def test_a_generic_rank_is_reported():
    def risk(entry):
        return LinearModel([[1, entry], [entry, 1]], [1, 2], 1).risk(MinNorm(), at=[0, 1])

    assert sorted(risk(a).conditions) == ["a + 1 ≠ 0", "a − 1 ≠ 0"]
    assert (risk(a).squared_bias, risk(1).squared_bias) == (0, sp.Rational(1, 4))
    crowded = LinearModel(sp.Matrix(2, 3, sp.symbols("x:6")), [1, 2, 3], 1)
    assert crowded.risk(MinNorm(), at=[0, 1, 1]).conditions == ["rank(X) = 2"]
    assert LinearModel([[1, a]], [1, 2], 1).risk(MinNorm(), at=[0, 1]).conditions == []


def test_roots_are_exact_and_count_towards_the_rank():
    root = sp.sqrt(2)
    design = [[1, root], [root, 2]]
    risk = LinearModel(design, [1, 0], 1).risk(MinNorm(), at=[1, 0])
    assert (risk.squared_bias, risk.variance) == (sp.Rational(4, 9), sp.Rational(1, 27))
    with pytest.raises(IllFormed, match="of rank 1"):
        LinearModel(design, [1, 0], 1).risk(LeastSquares(), at=[1, 0])


@pytest.mark.parametrize("shape", [(20, 40), (12, 7)])
def test_ridge_as_a_rational_function(shape):
    random = np.random.default_rng(0)
    design, signal = random.integers(-9, 10, shape), random.integers(-9, 10, shape[1])
    risk = partial(LinearModel(design, signal, 2).risk, second_moment=np.diag(1 + np.arange(shape[1])))
    curve = risk(Ridge(lam))
    assert curve.total.subs(lam, 7) == risk(Ridge(7)).total
    assert curve.total.subs(lam, 0) == risk(Ridge(lam).limit()).total
    numerator, denominator, generators = curve.quotient()
    assert generators == [lam]
    assert sp.Rational(int(numerator(7)), int(denominator(7))) == risk(Ridge(7)).total


def test_the_engine_proves_what_the_estimators_take_as_their_form():
    given = [
        r"X \in \mathbb{R}^{n \times p}",
        r"y \in \mathbb{R}^n",
        r"b_0 \in \mathbb{R}^p",
        r"t \in \mathbb{N}",
    ]
    assert symrisk.prove(r"\lim_{\lambda \to 0^+} (X^TX + \lambda I)^{-1}X^T = X^+", given)
    descent = [*given, r"b_{t+1} := b_t - \eta X^T(Xb_t - y)", r"D := I - \eta X^TX"]
    assert symrisk.prove(r"b_t = (I - D^t)X^+y + D^t b_0", descent)


@pytest.mark.parametrize(("design", "is_closed"), [([[1, 1, 0], [1, -1, 2]], True), (WIDE, False)])
def test_a_symbolic_number_of_steps(design, is_closed):
    risk = partial(LinearModel(design, [1, 2, 3], 2).risk, at=[1, 0, 1])
    curve = risk(GradientDescent(eta, t, [1, 1, 0])).total
    assert curve.has((1 - 2 * eta) ** t) == is_closed
    assert curve.subs({eta: sp.Rational(1, 10), t: 5}) == risk(GradientDescent(0.1, 5, [1, 1, 0])).total


def test_symbolic_weights_of_an_ensemble():
    model = LinearModel(WIDE, [1, 2, 3], 2)
    risk = model.risk(Ensemble([MinNorm(), Ridge(1)], [a, 1 - a]), at=[1, 0, 1])
    first, second = risk.member_risks
    assert sp.expand(a * first + (1 - a) * second - risk.diversity - risk.total) == 0
    assert risk.total.subs(a, 1) == model.risk(MinNorm(), at=[1, 0, 1]).total


def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def two_steps(design, response, rate=0.1):
    first = rate * design.T @ response
    return first - rate * design.T @ (design @ first - response)


def normalised(X, y):
    return X.T @ y / np.linalg.norm(y)


def test_a_numpy_function_is_an_estimator():
    pytest.importorskip("latexify")
    risk = partial(LinearModel(WIDE, [1, 2, 3], 2).risk, at=[1, 0, 1])
    assert risk(partial(ridge, lam=lam)).total == risk(Ridge(lam)).total
    assert risk(partial(ridge, lam=lam)).conditions == []
    assert risk(two_steps).total == risk(GradientDescent(0.1, 2)).total
    with pytest.raises(InputError, match="not seen to be linear in y"):
        risk(normalised)
    with pytest.raises(InputError, match="needs a value for lam"):
        risk(ridge)
    with pytest.raises(IllFormed, match="ridge cannot invert it"):
        risk(partial(ridge, lam=0))
