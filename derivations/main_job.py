"""The risk of the minimum-norm interpolator: derived at every size, and then for one design."""

import sympy as sp

from symrisk import LinearModel, MinNorm

n, p = sp.symbols("n p", integer=True, positive=True)
X, beta, M = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1), sp.MatrixSymbol("M", p, p)
sigma = sp.Symbol("sigma", positive=True)

general = LinearModel(X, beta, noise_variance=sigma**2).risk(MinNorm(), second_moment=M)
example = LinearModel([[1, 0, 0], [0, 2, 0]], [1, -1, 2], noise_variance=2).risk(MinNorm(), at=[1, 1, 1])

print(general.derivation, general.derivation.latex(), example, sep="\n\n")
