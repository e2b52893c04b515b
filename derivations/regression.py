"""The letters and the givens that the pages on interpolators share."""

import sympy as sp

from symrisk import LinearModel

n, p = sp.symbols("n p", integer=True, positive=True)
sigma = sp.Symbol("sigma", positive=True)
X, beta = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1)
M = sp.MatrixSymbol("M", p, p)
GENERAL = LinearModel(X, beta, noise_variance=sigma**2)

SHAPES = [r"X \in \mathbb{R}^{n \times p}", r"\beta, x \in \mathbb{R}^p"]


def responses(law: str = "") -> list[str]:
    """The training and test responses. With the law "N" the noises are normal."""
    return [
        rf"\varepsilon \sim {law}(0, \sigma^2 I_n)",
        rf"\varepsilon_* \sim {law}(0, \sigma^2)",
        r"\varepsilon \perp \varepsilon_*",
        r"y := X\beta + \varepsilon",
        r"Y_* := x^T\beta + \varepsilon_*",
    ]
