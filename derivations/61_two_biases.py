from gaussian import ABOVE, MODEL
from page import Page

page = Page("Two meanings of bias")
page.given(*MODEL, ABOVE)
page.text(r"""
    A random design can be held still while the mean prediction is taken, or averaged over. The two choices
    split the same risk differently. Let $p \ge n + 2$. The first part takes the bias \emph{given the design},
    and we then average its square. The squared bias and the variance are
""")
page.prove(
    r"E[\|E[\hat\beta \mid X] - \beta\|^2] = (1 - \frac{n}{p}) \|\beta\|^2",
    r"E[\|\hat\beta - E[\hat\beta \mid X]\|^2] = \frac{\sigma^2 n}{p - n - 1}",
)
page.text(r"""
    The part on ensembles takes the bias \emph{of the mean predictor}, over whole training sets. Each design
    sees a different part of $\beta$, and on average $\mathbb{E}[\hat\beta] = (n/p)\beta$. Then
""")
page.prove(r"\|E[\hat\beta] - \beta\|^2 = (1 - \frac{n}{p})^2 \|\beta\|^2")
page.prove(
    r"E[\|\hat\beta - E[\hat\beta]\|^2]"
    r" = \frac{n}{p} (1 - \frac{n}{p}) \|\beta\|^2 + \frac{\sigma^2 n}{p - n - 1}"
)
page.text(r"""
    What the bias has lost, the variance has gained: it now counts the luck of the design as well as that of
    the noise. For $p \le n - 2$ the two meanings agree, and the bias is zero. In the limit, $n/p$ becomes
    $1/\gamma$ and $n/(p - n - 1)$ becomes $1/(\gamma - 1)$ throughout.
""")
