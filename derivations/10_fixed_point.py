import sympy as sp
from page import Page

from symrisk import LinearModel, LinearPredictor

n, p = sp.symbols("n p", integer=True, positive=True)
X, beta = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("beta", p, 1)
x, h = sp.MatrixSymbol("x", p, 1), sp.MatrixSymbol("h", n, 1)
model = LinearModel(X, beta, noise_variance=sp.Symbol("sigma", positive=True) ** 2)

page = Page("The risk at one test point", part="Interpolators")
page.given(
    r"X \in \mathbb{R}^{n \times p}",
    r"\beta, x \in \mathbb{R}^p",
    r"h \in \mathbb{R}^n",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
    r"\varepsilon_* \sim (0, \sigma^2)",
    r"\varepsilon \perp \varepsilon_*",
    r"y := X\beta + \varepsilon",
    r"Y_* := x^T\beta + \varepsilon_*",
)
page.text(r"""
    A model with more features than observations can pass through all of its data. How well does it then
    predict? To find out, hold the $n \times p$ design $X$ and the coefficients $\beta$ still, and let only
    the noise vary. We observe $y = X\beta + \varepsilon$, and are asked for a new response
    $Y_* = x^\top\beta + \varepsilon_*$ at a point $x$. Every noise term has mean 0 and variance $\sigma^2$,
    the entries of $\varepsilon$ are uncorrelated, and $\varepsilon_*$ is independent of them.

    Most rules of this course predict with a weighted sum $h^\top y$ of the responses, where the weights $h$
    may depend on $X$ and $x$ but not on $y$. The \emph{risk} is the mean square of the error:
""")
page.risk(model.risk(LinearPredictor(h), at=x))
page.text(r"""
    Each term has its own cause. The squared bias is the error that would be left with no noise at all. The
    variance is training noise that the weights pass on, so long weight vectors are costly. The last term
    belongs to the new response, and no choice of $h$ touches it.
""")
page.paragraph(r"""
    Nothing so far needs a normal law. If both noises are normal, then so is the error, and the risk is its
    squared mean plus its variance:
""")
normal = [given.replace(r"\sim", r"\sim N") for given in page.givens]
page.given(*normal)
page.prove(r"h^T y - Y_* \sim N(h^T X\beta - x^T\beta, \sigma^2(\|h\|^2 + 1))")
