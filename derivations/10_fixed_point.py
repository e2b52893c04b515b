import sympy as sp
from page import Page
from regression import GENERAL, SHAPES, n, p, responses

from symrisk import LinearPredictor

h, x = sp.MatrixSymbol("h", n, 1), sp.MatrixSymbol("x", p, 1)

page = Page("The risk at one test point", part="Interpolators")
page.given(*SHAPES, r"h \in \mathbb{R}^n", *responses())
page.text(r"""
    A model with more features than observations can pass through all of its data. How well does it then
    predict? To find out, hold the $n \times p$ design $X$ and the coefficients $\beta$ still, and let only
    the noise vary. We observe $y = X\beta + \varepsilon$, and are asked for a new response
    $Y_* = x^\top\beta + \varepsilon_*$ at a point $x$. Every noise term has mean 0 and variance $\sigma^2$,
    the entries of $\varepsilon$ are uncorrelated, and $\varepsilon_*$ is independent of them.

    Most rules of this course predict with a weighted sum $h^\top y$ of the responses, where the weights $h$
    may depend on $X$ and $x$ but not on $y$. The \emph{risk} is the mean square of the error:
""")
page.risk(GENERAL.risk(LinearPredictor(h), at=x))
page.text(r"""
    Each term has its own cause. The squared bias is the error that would be left with no noise at all. The
    variance is training noise that the weights pass on, so long weight vectors are costly. The last term
    belongs to the new response, and no choice of $h$ touches it.
""")
page.paragraph(r"""
    Nothing so far needs a normal law. If both noises are normal, then so is the error. Its squared mean and
    its variance add up to the risk:
""")
page.given(*SHAPES, r"h \in \mathbb{R}^n", *responses("N"))
page.prove(r"h^T y - Y_* \sim N(h^T X\beta - x^T\beta, \sigma^2(\|h\|^2 + 1))")
