import re

import numpy as np
import pytest
import sympy as sp

from symrisk import (
    Ensemble,
    GradientDescent,
    InputError,
    LeastSquares,
    Linear,
    LinearModel,
    LinearPredictor,
    MinNorm,
    OnFeatures,
    Ridge,
)

a = sp.Symbol("a")
WIDE = LinearModel([[1, 0]], [1, 1], 1)
PRIOR = LinearModel([[1, 0]], prior_second_moment=np.eye(2), noise_variance=1)
TALL = LinearModel([[1, 0], [0, 1], [0, 1]], [1, 1], 1)
TINY = sp.Rational(1, 10**30)


def at(estimator, model=WIDE):
    return model.risk(estimator, at=[1, 1])


def moment(matrix):
    return WIDE.risk(MinNorm(), second_moment=matrix)


def crowded(design):
    ones = [1] * design.shape[1]
    return LinearModel(design, ones, 1).risk(MinNorm(), at=ones).total


REFUSALS = {
    "beta is a vector of length 3, but it must be a vector of length 2, since X is 1×2": lambda: LinearModel(
        [[1, 0]], [1, 1, 1], 1
    ),
    "X[1] is a row of length 1, but X[0] is a row of length 2": lambda: LinearModel([[1, 0], [1]], [1, 1], 1),
    "X is empty": lambda: LinearModel([], [1], 1),
    "X[0] is empty": lambda: LinearModel([[]], [1], 1),
    "X[0][1] must be a finite number, not NaN": lambda: LinearModel(np.array([[1, np.nan]]), [1, 1], 1),
    "X[0][0] must be a real number, not the bool True": lambda: LinearModel([[True, 0]], [1, 1], 1),
    "X[0][0] must be a real number, not the list": lambda: LinearModel([[[1]]], [1], 1),
    "beta[1] must be a real number, not the str '2'": lambda: LinearModel([[1, 0]], [1, "2"], 1),
    "beta[0]: a value is NaN": lambda: LinearModel([[1, 0]], [sp.nan, 1], 1),
    "beta[0] must be a real number, not the complex": lambda: LinearModel([[1, 0]], [1j, 1], 1),
    "noise_variance cannot be negative, and it is -1": lambda: LinearModel([[1]], [1], -1),
    "noise_variance cannot be negative, and it is -a**2 - 1": lambda: LinearModel([[1]], [1], -(a**2) - 1),
    "noise_variance must be a finite number": lambda: LinearModel([[1]], [1], sp.oo),
    "noise_variance must be a real number, not the str": lambda: LinearModel([[1]], [1], "sigma"),
    "noise_variance is 2×2, but it must be a scalar": lambda: LinearModel([[1]], [1], np.eye(2)),
    "give noise_variance= or noise_covariance=": lambda: LinearModel([[1]], [1]),
    "give beta or prior_second_moment=, not both": lambda: LinearModel([[1]], [1], 1, prior_second_moment=1),
    "needs the model's noise_variance=": lambda: at(
        MinNorm(), LinearModel([[1, 0]], [1, 1], noise_covariance=1)
    ),
    "two different symbols have one name": lambda: at(
        MinNorm(), LinearModel([[a, 0]], [sp.Symbol("a", real=True), 1], 1)
    ),
    "none was given": lambda: WIDE.risk(MinNorm()),
    "at= and second_moment= were given together": lambda: WIDE.risk(
        MinNorm(), at=[1, 1], second_moment=np.eye(2)
    ),
    "mean= and covariance= go together": lambda: WIDE.risk(MinNorm(), covariance=np.eye(2)),
    "at is 1×2, but it must be a vector of length 2": lambda: WIDE.risk(MinNorm(), at=[[1, 1]]),
    "second_moment is 3×3, but it must be 2×2": lambda: moment(np.eye(3)),
    "second_moment[1][0] is 0 and second_moment[0][1] is 1": lambda: moment([[1, 1], [0, 1]]),
    "second_moment[1][0] is 0 and second_moment[0][1] is a": lambda: moment([[1, a], [0, 1]]),
    "semidefinite, but second_moment[1][1] is -1": lambda: moment([[1, 0], [0, -1]]),
    "second_moment must be positive semidefinite, but it has a negative": lambda: moment([[1, 2], [2, 1]]),
    "but it has a negative eigenvalue": lambda: moment([[1, 1], [1, 1 - TINY]]),
    "second_moment must be positive semidefinite": lambda: moment(-sp.Identity(2)),
    "the estimator is the class MinNorm": lambda: at(MinNorm),
    "must be an estimator such as MinNorm(), not a str": lambda: at("ridge"),
    "A is 1×2, but it must be a vector of length 2": lambda: at(Linear([[1, 0]])),
    "h is a vector of length 2, but it must be a scalar": lambda: at(LinearPredictor([1, 0])),
    "give at=, or use Linear(A)": lambda: WIDE.risk(LinearPredictor([1]), second_moment=np.eye(2)),
    "X is 1×2 of rank 1: XᵀX is singular, so least squares does not exist": lambda: at(LeastSquares()),
    "least squares does not exist for this design": lambda: at(Ridge(0)),
    "X is 1×2: XᵀX is singular": lambda: at(
        LeastSquares(), LinearModel(sp.MatrixSymbol("X", 1, 2), [1, 1], 1)
    ),
    "singular at these weights": lambda: at(LeastSquares(weights=[0, 1, 1]), TALL),
    "covariance is singular": lambda: at(LeastSquares(covariance=np.ones((3, 3))), TALL),
    "weights[1] cannot be negative": lambda: LeastSquares(weights=[1, -1]),
    "lam cannot be negative": lambda: Ridge(-0.5),
    "steps must be a whole number, not 5/2": lambda: GradientDescent(0.1, 2.5),
    "is too large; leave the exponent as a symbol": lambda: at(GradientDescent(0.1, 10**12)).total,
    "depends on the mean of β": lambda: at(GradientDescent(0.1, 2, [1, 1]), PRIOR),
    "features has column 2, but the design has 2 columns": lambda: at(OnFeatures(MinNorm(), [2])),
    "features lists a column twice": lambda: OnFeatures(MinNorm(), [0, 0]),
    "features[0] must be a column number": lambda: OnFeatures(MinNorm(), [-1]),
    "weights must sum to 1, but they sum to 2": lambda: Ensemble([MinNorm(), Ridge(1)], [1, 1]),
    "members[1] must be an estimator": lambda: Ensemble([MinNorm(), 3]),
    "only the risk of an Ensemble": lambda: at(MinNorm()).diversity,
    "normal only at a fixed test point": lambda: moment(np.eye(2)).error_law,
    "no rule interpolates every response": TALL.interpolators,
    "needs a polynomial of more than": lambda: crowded(sp.Matrix(4, 6, sp.symbols("x:24"))),
    "inverting a 400×400 matrix exactly": lambda: crowded(10**15 * np.eye(400, dtype=int)),
    "this needs a fixed beta": lambda: PRIOR.unseen,
}


@pytest.mark.parametrize("message", REFUSALS)
def test_the_message_names_the_cause(message):
    with pytest.raises(InputError, match=re.escape(message)):
        REFUSALS[message]()


def test_the_edge_of_the_semidefinite_cone_is_allowed():
    assert moment([[1, 1], [1, 1]]).total == at(MinNorm()).total
    assert moment([[0, 0], [0, 0]]).total == 1
    assert moment([[1, a], [a, 1]]).conditions == ["M ⪰ 0"]
