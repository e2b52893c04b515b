from page import Page
from regression import GENERAL, SHAPES, M, responses

from symrisk import MinNorm

page = Page("The interpolator of least norm")
page.given(
    *SHAPES,
    *responses(),
    r"\operatorname{rank}(X) = n",
    r"\hat\beta := X^T(XX^T)^{-1}y",
    r"P := X^T(XX^T)^{-1}X",
)
page.text(r"""
    A rule \emph{interpolates} if it reproduces the training responses, whatever they are. That takes
    linearly independent rows in $X$, which we now assume. With more columns than rows there are many exact
    fits, and the shortest is $\hat\beta = X^\top(XX^\top)^{-1}y$. The matrix $P = X^\top(XX^\top)^{-1}X$
    describes what it can learn:
""")
page.prove(r"X\hat\beta = y", r"E[\hat\beta] = P\beta", "P^2 = P", "P^T = P", "X(I - P) = 0")
page.text(r"""
    So $P$ projects orthogonally onto the span of the rows. The rest of the coefficients, $(I - P)\beta$,
    leaves no mark on $y$, and the rule estimates it by zero. For a random test point with second moment
    $M$:
""")
page.risk(GENERAL.risk(MinNorm(), second_moment=M))
page.text(r"""
    The bias comes from the unseen part of $\beta$ alone. The variance does not involve $\beta$ at all. It
    is large when $XX^\top$ is close to singular, since the fit then needs large coefficients to follow the
    noise.
""")
