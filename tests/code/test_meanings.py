"""Code keeps its meaning as a claim, as an estimator and in print."""

from functools import partial

import numpy as np
import pytest
import sympy as sp

from symrisk import LinearModel, Relation, prove, to_numpy, typeset
from symrisk.code import formula, problem_from
from symrisk.errors import InputError, ReadError

pytest.importorskip("latexify")

DESIGN, BETA = np.array([[1, 3, 1], [4, 2, 0]]), np.array([1, -1, 2])
MODEL = LinearModel(DESIGN, BETA, 2)
n, p = 7, 3


def test_distinct_things_are_never_one_symbol():
    def indexed(x1, x_1):
        return x1 - x_1

    def spelt(lam, lambda_):
        return lam - lambda_

    def constant(e):
        return e - np.e

    for function in (indexed, spelt, constant):
        verdict = prove(Relation(function, "=", 0))
        assert verdict.status == "unknown" and "rename" in verdict.reason


def test_a_global_is_a_size_of_the_design_only_if_it_agrees():
    def averaged(X, y):
        return X.T @ y / n

    with pytest.raises(InputError, match="global n = 7, and the design has 2 rows"):
        MODEL.risk(averaged, at=[1, 1, 1])


def centred(X, y):
    return X.T @ (y - y.mean())


def weighted(X, y):
    return X.T @ (y * X[:, 0])


def picked(X, y):
    return X[0] * y[-1]


def shifted(X, y):
    return np.eye(p) @ X.T @ (y - 1) + y @ X


@pytest.mark.parametrize("function", [centred, weighted, picked, shifted])
def test_linear_code_is_an_estimator(function):
    estimate = MODEL.estimate(function)
    columns = [function(DESIGN, unit) - function(DESIGN, 0 * unit) for unit in np.eye(2)]
    assert np.array(estimate.matrix, float) == pytest.approx(np.transpose(columns))
    assert np.array(estimate.mean, float).ravel() == pytest.approx(function(DESIGN, DESIGN @ BETA))


def test_refusals_name_their_cause():
    def squared(X, y):
        return X.T @ (y * y)

    def scaled(X, y, w):
        return X.T @ (w * y)

    def kept(S):
        return np.sum(S, axis=0, keepdims=True)

    def flipped(lam):
        return lam.T

    with pytest.raises(InputError, match="linear in y"):
        MODEL.estimate(squared)
    with pytest.raises(InputError, match="only scalars can be fixed"):
        MODEL.estimate(partial(scaled, w=np.array([1, 2])))
    with pytest.raises(ReadError, match="keyword keepdims"):
        formula(kept)
    with pytest.raises(ReadError, match="lam is a scalar"):
        formula(flipped)


def test_without_shapes_a_small_letter_is_a_column():
    def form(X, y, b):
        return y @ X @ X.T @ y + b[:, None] @ b[None, :]

    assert typeset(form).endswith(r"= y^\top X X^\top y + b b^\top")


def test_an_array_never_broadcasts_into_a_matrix():
    shrunk = to_numpy(problem_from(r"\det(A + c I)", r"A \in \mathbb{R}^{n \times n}").problem.goal)
    assert shrunk(np.eye(2), 2) == pytest.approx(9)
    assert shrunk(np.eye(2), np.array([1, 2])) == pytest.approx([4, 9])
    shifted = to_numpy(problem_from("A + c I", r"A \in \mathbb{R}^{n \times n}").problem.goal)
    with pytest.raises(ValueError, match="size 1"):
        shifted(np.eye(2), np.array([1, 2]))


def test_a_negative_index_in_sympy_counts_from_the_end():
    rows = sp.Symbol("n")
    A = sp.MatrixSymbol("A", rows, 2)
    assert prove(Relation(A[-1, -2], "=", A[rows - 1, 0])).status == "proved"
