"""Each optimum is compared with SciPy's, on an objective that is written here in NumPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import optimize

from symrisk import (
    InputError,
    Linear,
    LinearModel,
    Norm,
    Relation,
    Ridge,
    Undecided,
    beats,
    maximize,
    minimize,
    to_numpy,
)
from symrisk.errors import IllFormed

a, x, y, b1, b2 = sp.symbols("a x y beta_1 beta_2", real=True)
lam, sigma, r = sp.symbols("lambda sigma r", positive=True)
WIDE = [r"X \in \mathbb{R}^{n \times p}", r"\operatorname{rank}(X) = n"]
RULES = [*WIDE, r"A \in \mathbb{R}^{p \times n}", r"M, \Phi \in \mathbb{R}^{p \times p}", r"M \succ 0"]


def family(slope):
    return LinearModel([[1, 0]], [b1, b2], sigma**2).risk(Linear([1, slope]), at=[0, 1], noiseless=False)


def definite(generator, size):
    root = generator.standard_normal((size, size))
    return root @ root.T + np.eye(size)


def constrained(objective, start, gap):
    constraint = {"type": "eq", "fun": gap}
    return optimize.minimize(objective, start, constraints=constraint, tol=1e-13, options={"maxiter": 500})


def assert_agrees(found, numerical, **values):
    for result, expected in ((found.argmin, numerical.x), (found.value, numerical.fun)):
        function = to_numpy(result)
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        assert np.ravel(function(*(values[name] for name in names))) == pytest.approx(expected, abs=1e-4)


def test_the_best_of_a_family():
    found = minimize(family(a), a)
    assert sp.simplify(found.argmin - b1 * b2 / (b1**2 + sigma**2)) == 0
    assert (found.conditions, found.is_unique) == ([], True)
    numerical = optimize.minimize_scalar(lambda a: (2 * a + 3) ** 2 + 0.25 * (a**2 + 1))
    assert_agrees(found, numerical, beta_1=2, beta_2=-3, sigma=0.5)
    assert "f(a) − f(a*)" in str(found.derivation)
    example = minimize(family(a), a, values={b1: 1, "beta_2": 1, r"\sigma": 1})
    assert (example.argmin, example.value) == (sp.Rational(1, 2), sp.Rational(3, 2))


@pytest.mark.parametrize("bias", [False, True])
def test_the_best_interpolator(bias):
    objective = r"\sigma^2 \operatorname{tr}(A^T M A)" + bias * r"+ \operatorname{tr}(M(AX-I)\Phi(AX-I)^T)"
    found = minimize(objective, "A", [*RULES, r"\Phi \succeq 0", r"\sigma > 0"], subject_to="XA = I")
    generator = np.random.default_rng(0)
    X, M, Phi = generator.standard_normal((2, 4)), definite(generator, 4), definite(generator, 4)

    def risk(flat):
        A = flat.reshape(4, 2)
        miss = A @ X - np.eye(4)
        return 0.49 * np.trace(A.T @ M @ A) + bias * np.trace(M @ miss @ Phi @ miss.T)

    numerical = constrained(risk, np.zeros(8), lambda flat: (X @ flat.reshape(4, 2) - np.eye(2)).ravel())
    assert found.is_unique
    assert_agrees(found, numerical, X=X, M=M, Phi=Phi, sigma=0.7)


def ridge_risk(X, prior, noise_variance):
    def risk(penalty):
        A = X.T @ np.linalg.inv(X @ X.T + penalty * np.eye(len(X)))
        miss = A @ X - np.eye(X.shape[1])
        return np.trace(miss @ prior @ miss.T) + noise_variance * np.sum(A**2)

    return optimize.minimize_scalar(risk, bounds=(0, 1000), options={"xatol": 1e-9})


def test_the_best_penalty_under_an_isotropic_prior():
    n, p = sp.symbols("n p", integer=True, positive=True)
    X = sp.MatrixSymbol("X", n, p)
    model = LinearModel(X, noise_variance=sigma**2, prior_second_moment=r**2 / p * sp.Identity(p))
    risk = model.risk(Ridge(lam), second_moment=sp.Identity(p), noiseless=True)
    found = minimize(risk, lam, given=WIDE[1])
    assert found.argmin == p * sigma**2 / r**2
    design = np.random.default_rng(1).standard_normal((3, 5))
    assert_agrees(found, ridge_risk(design, 4 / 5 * np.eye(5), 2.25), X=design, p=5, sigma=1.5, r=2)


@pytest.mark.parametrize("rows", [2, 20])
def test_the_best_penalty_for_a_concrete_design_is_algebraic(rows):
    generator = np.random.default_rng(rows)
    X, beta = generator.integers(-3, 4, (rows, 2 * rows)), generator.integers(-3, 4, 2 * rows)
    risk = LinearModel(X, beta, 50).risk(Ridge(lam), second_moment=sp.eye(2 * rows), noiseless=True)
    found, numerical = minimize(risk, lam), ridge_risk(X, np.outer(beta, beta), 50)
    assert isinstance(found.argmin, sp.CRootOf) and found.is_unique and found.theorems
    assert float(found.argmin) == pytest.approx(numerical.x, rel=1e-5)
    assert float(found.value) == pytest.approx(numerical.fun)


def test_the_best_ensemble_weights():
    m = sp.Symbol("m", integer=True, positive=True)
    w, C = sp.MatrixSymbol("w", m, 1), sp.MatrixSymbol("C", m, m)
    found = minimize(w.T * C * w, w, Relation(C, "succ", 0), subject_to=r"\mathbf{1}_m^T w = 1")
    covariance = definite(np.random.default_rng(2), 4)
    numerical = constrained(lambda w: w @ covariance @ w, np.ones(4), lambda w: w.sum() - 1)
    assert_agrees(found, numerical, C=covariance)


@pytest.mark.parametrize(
    ("objective", "constraints"),
    [
        ((x - 1) ** 2 + (x + y) ** 2 + y**2, []),
        (x**2 + 2 * y**2, [sp.Eq(x + y, 1)]),
        ((x - 2) ** 2 + (y - 3) ** 2, [x >= 0, y >= 0, x + y <= 2]),
        (x**2 + 4 * y**2 + 3 * x * y, [x >= 0, y >= 0, sp.Eq(x + y, 1)]),
        (-2 * x - 3 * y, [x >= 0, y >= 0, x + 2 * y <= 4, 3 * x + y <= 7]),
    ],
)
def test_several_variables(objective, constraints):
    found = minimize(objective, [x, y], subject_to=constraints)
    stated = [
        {"type": "eq", "fun": sp.lambdify([(x, y)], c.lhs - c.rhs)}
        if c.is_Equality
        else {"type": "ineq", "fun": sp.lambdify([(x, y)], c.gts - c.lts)}
        for c in constraints
    ]
    numerical = optimize.minimize(sp.lambdify([(x, y)], objective), [0.1, 0.1], constraints=stated, tol=1e-12)
    assert list(map(float, (*found.argmin, found.value))) == pytest.approx(
        [*numerical.x, numerical.fun], abs=1e-5
    )
    assert found.is_unique


def test_the_best_weights_that_are_not_negative():
    weights = sp.Matrix(sp.symbols("w1:5", nonnegative=True))
    C = np.array([[1, 2, 0, 0], [2, 9, 1, 0], [0, 1, 4, 1], [0, 0, 1, 3]])
    found = minimize(weights.T * sp.Matrix(C) * weights, weights, subject_to=sp.Eq(sum(weights), 1))
    unit_sum = {"type": "eq", "fun": lambda w: w.sum() - 1}
    numerical = optimize.minimize(
        lambda w: w @ C @ w, np.ones(4), bounds=[(0, 1)] * 4, constraints=unit_sum, tol=1e-12
    )
    assert list(map(float, found.argmin)) == pytest.approx(numerical.x, abs=1e-5) and "boundary" in str(found)


def test_the_best_linear_rule_for_a_concrete_design():
    X, beta, A = np.array([[1, 0, 1], [0, 2, 1]]), np.array([1, 1, 2]), sp.MatrixSymbol("A", 3, 2)
    found = minimize(LinearModel(X, beta, 4).risk(Linear(A), second_moment=sp.eye(3), noiseless=True), A)
    numerical = optimize.minimize(
        lambda v: np.sum((v.reshape(3, 2) @ X @ beta - beta) ** 2) + 4 * v @ v, np.zeros(6)
    )
    assert_agrees(found, numerical)


def test_a_saddle_is_unbounded():
    found = minimize(x**2 + y**2 - 3 * x * y, [x, y])
    assert (found.argmin, found.value) == (None, -sp.oo)


def test_a_local_minimum_is_passed_over():
    curve = sp.lambdify(x, x**4 - 3 * x**2 + x)
    local, best = (optimize.minimize(curve, start) for start in (1, -1))
    found = minimize(x**4 - 3 * x**2 + x, x)
    assert float(found.argmin) == pytest.approx(best.x[0], abs=1e-5)
    assert float(found.value) == pytest.approx(best.fun) and best.fun < local.fun - 1


@pytest.mark.parametrize(
    ("objective", "variable", "infimum"),
    [(x**3 - 3 * x, x, -sp.oo), (sp.exp(x), x, 0), (1 + lam**2, lam, 1), (1 / (1 + x**2), x, 0)],
)
def test_no_minimiser(objective, variable, infimum):
    found = minimize(objective, variable)
    assert (found.argmin, found.value, found.is_unique) == (None, infimum, False)


def test_a_tie_and_a_boundary_are_reported():
    tie = minimize(x**4 - 2 * x**2, x)
    assert (sorted(tie.points), tie.is_unique, tie.value) == ([-1, 1], False, -1) and "tie" in str(tie)
    edge = minimize("(x - 2)^2", "x", subject_to=r"0 \le x \le 1")
    assert edge.argmin == 1 and "on the boundary of x ≤ 1" in str(edge)


def test_cases_that_depend_on_a_parameter():
    found = minimize((x - a) ** 2, x, subject_to=[x >= 0, x <= 1])
    assert len(found.cases) == 3 and found.conditions == []
    for value in (-2, 0, 0.25, 1, 3):
        numerical = optimize.minimize_scalar(lambda x, a=value: (x - a) ** 2, bounds=(0, 1))
        assert float(found.argmin.subs(a, value)) == pytest.approx(numerical.x, abs=1e-4)
        assert float(found.value.subs(a, value)) == pytest.approx(numerical.fun, abs=1e-3)


def test_a_formula_that_needs_a_condition_says_so():
    found = minimize(a**2 * x**2 - 2 * x, x)
    assert found.argmin == 1 / a**2 and not sp.And(*found.conditions).subs(a, 0)
    assert found.cases[-1].value == -sp.oo and found.cases[-1].point is None


def test_a_maximum_and_a_mean():
    found = maximize(sp.log(lam) - 2 * lam, lam)
    assert found.argmax == sp.Rational(1, 2) and not hasattr(found, "argmin")
    assert -optimize.minimize_scalar(lambda v: 2 * v - np.log(v), bounds=(0, 5)).fun == pytest.approx(
        float(found.value)
    )
    shrunk = minimize(r"E[(a y - 2)^2]", "a", r"y \sim N(2, 1)")
    assert shrunk.argmin == sp.Rational(4, 5) and "E[" in str(shrunk.derivation)


def test_a_constraint_with_a_new_name_on_its_left_defines_nothing():
    assert (
        minimize("x^2 + y^2", ["x", "y"], subject_to="c = x + y").value == sp.Symbol("c", real=True) ** 2 / 2
    )


def test_where_one_rule_beats_another():
    copying = beats(family(1), family(0), sigma)
    positive = beats(family(a), family(0), a, given=a > 0)
    assert copying.condition.lhs == sigma**2 and positive.condition.lhs == a
    for values in np.random.default_rng(3).uniform([0, -3, -3, 0], 3, (40, 4)):
        slope, first, second, noise = values
        at = dict(zip((a, b1, b2, sigma), values, strict=True))
        assert bool(copying.condition.subs(at)) == ((first - second) ** 2 + noise**2 < second**2)
        assert bool(positive.condition.subs(at)) == (
            (slope * first - second) ** 2 + (slope * noise) ** 2 < second**2
        )


def test_a_comparison_is_strict():
    assert beats(x**2, x**2 + 1).condition is sp.true
    assert beats(x**2, x**2).condition is sp.false
    touching = beats(0 * x + 1, 1 + (x - 1) ** 2, x).condition
    assert [bool(touching.subs(x, at)) for at in (0, 1, 2)] == [True, False, True]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: minimize("x^2", "z"), InputError, "no symbol z here; the symbols are: x"),
        (lambda: minimize(x**2, x + 1), InputError, "a symbol or its name"),
        (lambda: minimize(x**2, []), InputError, "from 1 to"),
        (lambda: minimize(x**2, [x, x]), InputError, "listed twice"),
        (lambda: minimize(x**2, x, values={x: 1}), InputError, "given a value"),
        (lambda: minimize("x^2 = 1", "x"), InputError, "is a statement"),
        (lambda: minimize(x**2, x, subject_to=x + 1), InputError, "only an expression"),
        (lambda: minimize(sp.MatrixSymbol("v", 2, 1) * x, x), InputError, "must be a scalar"),
        (lambda: minimize(x**2, x, subject_to=[x > 1, x < 0]), IllFormed, "contradict"),
        (lambda: minimize(sigma * x**2, x, values={sigma: -1}), IllFormed, "σ > 0 fails at σ = −1"),
        (lambda: minimize("E[y^2]", "a", r"y \sim N(0, a)"), Undecided, "part of the law"),
        (lambda: minimize(Norm(sp.MatrixSymbol("v", 3, 1)) + x**2, x, work=10), Undecided, "budget"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
