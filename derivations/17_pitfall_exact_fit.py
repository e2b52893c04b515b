from page import Page
from regression import SHAPES, responses

page = Page("Pitfall: an exact fit is not an exact prediction")
page.given(
    *SHAPES, *responses("N"), r"\operatorname{rank}(X) = n", r"\hat\beta := X^T(XX^T)^{-1}y", r"\sigma > 0"
)
page.text("An interpolator has no residuals. It is tempting to conclude that only the test noise is left:")
page.refute(r"E[(x^T\hat\beta - Y_*)^2] = \sigma^2")
page.text(r"""
    The residuals vanish because the rule has absorbed the training noise, and it carries that noise to
    every new point. Even at the training points themselves, a fresh set of responses $y'$ is missed by
    twice the noise variance each:
""")
page.also(
    r"\varepsilon' \sim (0, \sigma^2 I_n)", r"\varepsilon' \perp \varepsilon", r"y' := X\beta + \varepsilon'"
)
page.prove(r"E[\|X\hat\beta - y'\|^2] = 2n\sigma^2")
page.text("What does hold is a bound, since neither the squared bias nor the variance can be negative:")
page.prove(r"E[(x^T\hat\beta - Y_*)^2] \ge \sigma^2")
