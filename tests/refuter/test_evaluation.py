from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import build
from symrisk.reading import read_problem
from symrisk.refuter import Instance, Undefined, evaluate, examine, matrices, scalars

NORMAL = [r"u \sim N(0, 2)", r"w \sim N(1, 3)", r"u \perp w"]
SINGULAR = [r"A := \begin{pmatrix} 1 & 2 \\ 2 & 4 \end{pmatrix}"]
HALVING = [r"t \in \mathbb{N}", "x_0 := 8", "x_{t+1} := x_t / 2 + 1"]


def value(expression, given=()):
    problem = read_problem(f"{expression} = 0", list(given))
    instance = examine(problem.asking(build.number(0))).witness
    return evaluate(problem.goal.args[0], instance)


@pytest.mark.parametrize(
    ("expression", "given", "expected"),
    [
        (r"\sqrt{8} \sqrt{2}", [], 4),
        (r"\frac{1}{\sqrt{2} + \sqrt{3}} + \sqrt{2} - \sqrt{3}", [], 0),
        (r"27^{2/3} + \exp(0) + \log(1)", [], 10),
        (r"\operatorname{tr}(A^+)", SINGULAR, "1/5"),
        (r"\det(\sqrt{2} A + I) - 5 \sqrt{2}", SINGULAR, 1),
        (r"E[u^4 w^2]", NORMAL, 48),
        (r"E[\operatorname{Var}(u \mid u + w)]", NORMAL, "6/5"),
        (r"\lim_{h \to 0} \frac{\log(1 + h) - h}{h^2}", [], "-1/2"),
        (r"\lim_{s \to 0^+} \operatorname{tr}(A (A + s I)^{-1})", SINGULAR, 1),
        (r"\lim_{t \to \infty} x_t", HALVING, 2),
        (r"\lim_{t \to \infty} (t 2^{-t} + \frac{3 t}{t + 1})", HALVING, 3),
        (r"\sum_{k=1}^{\infty} 3 (1/4)^k", [], 1),
        (r"\sum_{k=3}^{2} k", [], 0),
        (r"\min_{z} (3 z^4 - 4 z^3 - 12 z^2)", [], -32),
        (r"\arg\min_{z} (|z - 1| + |z - 2| + |z - 7|)", [], 2),
        (r"\max_{z \in [0, 1]} z (3 - z)", [], 2),
    ],
)
def test_exact_values(expression, given, expected):
    assert value(expression, given).term() is build.number(Fraction(expected))


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        (r"\operatorname{tr}(A^{-1})", SINGULAR),
        (r"\log(1 - 2)", []),
        (r"\lim_{h \to 0} |h| / h", []),
        (r"\lim_{h \to 0^+} 1 / h", []),
        (r"\lim_{t \to \infty} (-1)^t", HALVING),
        (r"\arg\min_{z} (z^2 - 1)^2", []),
        (r"\min_{z > 0} 1 / z", []),
        (r"\frac{d}{dz} \frac{z^2}{z}", ["z^2 = 0"]),
    ],
)
def test_undefined_values(expression, given):
    with pytest.raises(Undefined):
        value(expression, given)


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        (r"\frac{d}{dz} |z|", ["z^2 = 0"]),
        (r"\frac{d}{ds} E[u^2]", [r"u \sim N(0, s^2)"]),
        (r"E[\log |u|]", NORMAL),
        (r"\frac{1}{\exp(\log(3)) - 3}", []),
        (r"\sum_{k=0}^{\infty} k (-r)^k", ["0 < r < 1"]),
        (r"3^{10^{30}}", []),
    ],
)
def test_what_is_out_of_reach_is_not_guessed(expression, given):
    with pytest.raises(Undecided):
        value(expression, given)


def explicit(array):
    return build.matrix([[build.number(int(cell)) for cell in row] for row in array])


def floats(term, instance=None):
    array = evaluate(term, instance or Instance()).array
    return np.array([[float(scalars.ball(cell)) for cell in row] for row in matrices.table(array)])


@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (4, 2), (10, 14), (14, 10)])
def test_products_agree_with_numpy_whatever_their_order(rows, columns):
    random = np.random.default_rng(rows)
    x, v = random.integers(-4, 5, (rows, columns)), random.integers(-4, 5, (columns, 1))
    X, V, one = explicit(x), explicit(v), build.identity(build.number(columns))
    ridge, exact = build.add(build.multiply(build.transpose(X), X), one), x.T @ x + np.eye(columns)
    rest = build.subtract(one, build.multiply(build.pseudoinverse(X), X))
    hat = build.multiply(X, build.power(ridge, -2), build.transpose(X))
    assert np.allclose(floats(build.multiply(rest, V)), v - np.linalg.pinv(x) @ x @ v)
    assert np.allclose(floats(build.trace(hat)), np.trace(x @ np.linalg.inv(exact @ exact) @ x.T))
    assert np.allclose(
        floats(build.multiply(build.transpose(V), build.inverse(ridge))), v.T @ np.linalg.inv(exact)
    )


def test_a_hessian_agrees_with_finite_differences():
    v = build.symbol("v", build.number(3))
    body = build.function(
        "log", build.add(build.norm(v), build.function("exp", build.entry(v, build.number(2))))
    )
    point, steps = np.array([1.0, -2.0, 3.0]), 1e-4 * np.eye(3)

    def f(z):
        return np.log(np.linalg.norm(z) + np.exp(z[1]))

    expected = [
        [(f(point + a + b) - f(point + a - b) - f(point - a + b) + f(point - a - b)) / 4e-8 for b in steps]
        for a in steps
    ]
    instance = Instance.of({v: explicit(point[:, None])})
    assert np.allclose(floats(build.derivative(v, body, 2), instance), expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_a_piecewise_minimum_agrees_with_a_grid(seed):
    a, b, c, d = (Random(seed * 4 + k).randint(-4, 4) for k in range(4))
    found = value(
        rf"\min_{{z \in [-3, 3]}} (\frac{{z^2 + ({a}) z}}{{z^2 + 1}} + ({b}) |z - ({c})| + ({d}) z)"
    )
    z = np.linspace(-3, 3, 6001)
    expected = np.min((z**2 + a * z) / (z**2 + 1) + b * abs(z - c) + d * z)
    assert float(scalars.ball(found.array)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_a_limit_of_powers_exists_exactly_when_numpy_says_so(seed):
    quarters = np.random.default_rng(seed).integers(-3, 4, (3, 3))
    t = build.symbol("t")
    powers = build.power(build.divide(explicit(quarters), build.number(4)), t)
    limit = build.limit(t, powers, build.INFINITY)
    if max(abs(np.linalg.eigvals(quarters / 4))) > 1 + 1e-9:
        with pytest.raises(Undefined):
            floats(limit)
    else:
        assert np.allclose(floats(limit), np.linalg.matrix_power(quarters / 4, 10**5), atol=1e-6)


def test_a_ball_is_marked_inexact():
    assert not value(r"\exp(1)").is_exact
    assert value(r"\sqrt{2}").is_exact
    assert value("1/3").array == fmpq(1, 3)
