from page import Page
from regression import SHAPES, responses

page = Page("Pitfall: counting the test noise twice")
page.given(*SHAPES, r"h \in \mathbb{R}^n", *responses("N"))
page.text("The variance of the \\emph{error} already holds both noises:")
page.prove(r"\operatorname{Var}(h^T y - Y_*) = \sigma^2(\|h\|^2 + 1)")
page.text("To use it as the variance term, and then add the noise term, is to count one of them again:")
page.refute(r"E[(h^T y - Y_*)^2] = (h^T X\beta - x^T\beta)^2 + \sigma^2(\|h\|^2 + 1) + \sigma^2")
page.text(r"""
    The variance term is that of the \emph{prediction}. A way to keep the two apart is to aim at the signal
    $x^\top\beta$ in place of the noisy response. The last term goes, and the other two stay as they were:
""")
page.derive(r"E[(h^T y - x^T\beta)^2]", labels=["squared bias", "variance"])
