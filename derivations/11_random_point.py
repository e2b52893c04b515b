import sympy as sp
from page import Page
from regression import GENERAL, SHAPES, M, n, p, responses

from symrisk import Linear

page = Page("The risk over random test points")
page.given(*SHAPES, r"A \in \mathbb{R}^{p \times n}", *responses(), r"\hat\beta := Ay")
page.text(r"""
    An estimate $\hat\beta = Ay$, with a $p \times n$ matrix $A$ that depends on the design alone, makes a
    prediction $x^\top\hat\beta$ at every point. Its own bias and covariance are
""")
page.prove(r"E[\hat\beta] - \beta = (AX - I)\beta", r"\operatorname{Var}(\hat\beta) = \sigma^2 AA^T")
page.text(r"""
    Now draw $x$ at random, independently of both noises. The squared error is quadratic in $x$, so the law
    of $x$ enters only through its second moment, which we call $M$:
""")
page.risk(GENERAL.risk(Linear(sp.MatrixSymbol("A", p, n)), second_moment=M))
page.text(r"""
    The matrix $M$ weighs each direction of the error in $\hat\beta$ by how far test points reach along it.
    It is the covariance only if $x$ is centred. For a mean $\mu$ and a covariance $\Sigma$,
""")
page.given(r"\mu \in \mathbb{R}^p", r"\Sigma \in \mathbb{R}^{p \times p}", r"x \sim (\mu, \Sigma)")
page.prove(r"E[xx^T] = \Sigma + \mu\mu^T")
