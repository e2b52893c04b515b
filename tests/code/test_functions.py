"""Code to LaTeX to a term to code, compared with running the original."""

import inspect
import math
import sys

import numpy as np
import pytest
import sympy as sp
from numpy.linalg import inv

from symrisk.bridge import Relation, to_sympy
from symrisk.code import algorithm, formula, problem_from, to_numpy, typeset
from symrisk.errors import InputError, LimitError, ReadError
from symrisk.language import unfold
from symrisk.printing.inverse import least_squares, significant, truncated_svd
from symrisk.reading import read_problem

pytest.importorskip("latexify")

GIVENS = [
    r"X, Z \in \mathbb{R}^{n \times p}",
    r"y, w \in \mathbb{R}^n",
    r"\beta \in \mathbb{R}^p",
    r"K \in \mathbb{R}^{n \times n}",
    r"\lambda > 0",
]
n, p, RATE = 4, 3, 0.25
draw = np.random.default_rng(0).normal
VALUES = {"lam": 0.7, "beta": draw(size=p), "K": draw(size=(n, n))}
VALUES |= {name: draw(size=shape) for name, shape in {"X": (n, p), "Z": (n, p), "y": n, "w": n}.items()}


def ridge(X, y, lam):
    """A docstring is not part of the formula."""
    return np.linalg.solve(X.T @ X + lam * np.eye(p), X.T @ y)


def loss(X, y, beta, lam):
    rows, _ = X.shape
    r = y - X.dot(beta)
    r *= 2
    return np.sum(r**2) / (2 * rows) + lam * beta @ beta + np.mean(r) - 1e-7


def transposed_sum(X, Z, y):
    return (X + Z).T @ y - y @ X * RATE


def weighted(X, y, w):
    return inv(X.T @ (w[:, None] * X)) @ (X.T * w) @ y + X.T @ (w * y)


def centred(X, y):
    C = X - X.mean(axis=0)
    return C.T @ (y - y.mean()) / (len(y) - 1) + np.sum(X, axis=1) @ X + 1


def outer(X, y, beta, K):
    return (
        np.outer(y, beta) * (y @ y) - np.linalg.matrix_power(K, 2) @ np.linalg.pinv(X).T + np.zeros(X.shape)
    )


def scalars(X, Z, K, y, lam):
    norms = np.linalg.norm(X) + np.linalg.norm(y) ** 3 + np.sum(X * Z) + (-lam) ** 2 - lam**2
    return (
        norms * math.sqrt(lam) / np.exp(-lam) + abs(np.linalg.det(K)) * np.trace(K) - np.diag(K) @ y * np.pi
    )


def indexed(X, y, beta):
    i = y[0] - y[-1] * X[1, 2]
    return sum((y[k] - X[k] @ beta) ** 2 * k * i for k in range(len(y))) * y[1] + X[:, 0] @ y


def run(function):
    return function(*(VALUES[name] for name in inspect.signature(function).parameters))


@pytest.mark.parametrize(
    "function", [ridge, loss, transposed_sum, weighted, centred, outer, scalars, indexed]
)
def test_round_trip(function):
    term = problem_from(function, GIVENS).problem.goal
    assert run(to_numpy(term)) == pytest.approx(run(function), rel=1e-10)
    assert run(to_numpy(to_sympy(term))) == pytest.approx(run(function), rel=1e-10)


def entrywise(X, Z):
    return X * Z


def squared(K):
    return K**2


def spectral(X):
    return np.linalg.norm(X, ord=2)


def other_norm(X):
    return np.linalg.norm(X, 2)


def foreign(y):
    return np.sort(y)


def undeclared(B, y):
    return B @ y


def ambiguous(y):
    return y @ y.T


def aliased(y):
    r = y
    r += 1
    return y


def shadowed(K, inv):
    return inv(K)


def descent(X, y, eta, steps):
    """Plain gradient descent."""
    b = np.zeros(p)
    for _ in range(steps):
        b -= eta * X.T @ (X @ b - y)
    return b


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (entrywise, "`X \\* Z`: the entrywise product"),
        (squared, "matrix_power"),
        (spectral, "keyword ord"),
        (other_norm, "2 arguments"),
        (foreign, "np.sort has no translation"),
        (undeclared, "declare its shape"),
        (ambiguous, "np.outer"),
        (aliased, "in place"),
        (shadowed, "inv has no translation"),
        (descent, "for _ in range"),
    ],
)
def test_what_has_no_faithful_translation_is_refused_by_name(function, cause):
    with pytest.raises(ReadError, match=cause):
        formula(function, GIVENS)


def test_doubling_locals_hit_a_limit():
    def doubling(a):
        b = a + a + a + a + a + a + a + a
        c = b + b + b + b + b + b + b + b
        d = c + c + c + c + c + c + c + c
        return d + d + d + d + d + d + d + d

    with pytest.raises(LimitError):
        formula(doubling)


@pytest.mark.parametrize("use", ["ridge", r"\operatorname{ridge}(X, y, \lambda)"])
def test_a_function_as_a_given_defines_its_name(use):
    goal = problem_from(use, [*GIVENS, ridge]).problem.goal
    assert unfold(goal) is problem_from(ridge, GIVENS).problem.goal


@pytest.mark.parametrize("use", ["transposed_sum", r"\mathrm{transposed\_sum}(X, Z, y)"])
def test_a_name_with_underscores(use):
    goal = problem_from(use, [*GIVENS, transposed_sum]).problem.goal
    assert run(to_numpy(goal)) == pytest.approx(run(transposed_sum))


def test_a_function_as_a_side():
    paper = r"X^T (XX^T + \lambda I)^{-1} y"
    left, right = problem_from(Relation(ridge, "=", paper), GIVENS).problem.goal.args
    assert run(to_numpy(left)) == pytest.approx(run(to_numpy(right)))


def test_a_side_in_sympy_declares_the_shapes():
    rows, columns, lam = sp.symbols("n p lambda")
    X, y = sp.MatrixSymbol("X", rows, columns), sp.MatrixSymbol("y", rows, 1)
    dual = X.T * (X * X.T + lam * sp.Identity(rows)).inv() * y
    left, right = problem_from(Relation(ridge, "=", dual)).problem.goal.args
    assert run(to_numpy(left)) == pytest.approx(run(to_numpy(right)))


def test_typeset_without_shapes_reads_back():
    head, body = typeset(ridge).split(" = ")
    assert head == r"\operatorname{ridge}(X, y, \lambda)"
    assert run(to_numpy(read_problem(body, GIVENS).goal)) == pytest.approx(run(ridge))
    assert r"\left( X + Z \right)^\top y" in typeset(transposed_sum)


def test_algorithm():
    assert algorithm(descent).startswith(
        r"\begin{array}{l} \mathbf{function} \ \operatorname{descent}(X, y, \eta,"
    )
    written = algorithm(descent, algorithmic=True)
    assert r"\State $b \gets b - \eta \cdot X^\top \left( X b - y \right)$" in written
    assert "Plain" not in written


def test_exported_source_is_plain():
    term = read_problem(r"\|y - P y\|^2 / n", [*GIVENS, "P := X (X^T X)^{-1} X^T"]).goal
    assert to_numpy(term, "training error").source == (
        "import numpy as np\n\n\n"
        f"{inspect.getsource(significant)}\n\n"
        f"{inspect.getsource(truncated_svd)}\n\n{inspect.getsource(least_squares)}\n\n"
        "def training_error(X, y):\n"
        '    """Shapes: X: (n, p); y: (n,)."""\n'
        "    X = np.asarray(X, dtype=np.float32 if np.asarray(X).dtype == np.float32 else float)\n"
        "    y = np.asarray(y, dtype=float)\n"
        "    n = y.shape[0]\n"
        "    P = X @ least_squares(X)\n"
        "    return np.linalg.norm(y - P @ y) ** 2 / n\n"
    )


def test_odd_names_are_never_code():
    first, second = sp.Symbol("__import__('os').x"), sp.Symbol("np")
    function = to_numpy(first - 2 * sp.exp(second), "class")
    assert function.__name__ == "class_" and "__import__" not in function.source
    assert function(5, 0) == 3


def test_what_is_not_a_closed_formula_is_refused():
    with pytest.raises(InputError, match="no NumPy form"):
        to_numpy(read_problem("E[x]", [r"x \text{ is random}"]).goal)


def test_without_latexify_only_reading_functions_fails(monkeypatch):
    monkeypatch.setitem(sys.modules, "latexify", None)
    with pytest.raises(InputError, match="needs latexify-py"):
        typeset(ridge)
    assert to_numpy(problem_from("2 a").problem.goal)(4) == 8
