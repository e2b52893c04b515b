from page import Page

page = Page("Noise, bias and variance of any predictor", part="Ensembles")
page.given(
    r"D \in \mathbb{R}^k",
    r"x \in \mathbb{R}^d",
    r"D, x, y \text{ are random}",
    r"D \perp (x, y)",
    r"g : \mathbb{R}^d \times \mathbb{R}^k \to \mathbb{R}",
    r"f := g(x, D)",
    r"\bar f := E_D[f]",
    r"\bar y := E_{y|x}[y]",
)
page.text(r"""
    The three terms of the first part owe nothing to linearity. Let any procedure turn a random training
    set $D$ into a prediction $f$ at an input $x$, and let the test pair $(x, y)$ be independent of $D$.
    Write $\mathbb{E}_D$ for the mean over training sets and $\mathbb{E}_{y \mid x}$ for the mean over
    responses, each with all else held still. The mean prediction is $\bar f = \mathbb{E}_D[f]$, and the
    mean response is $\bar y = \mathbb{E}_{y \mid x}[y]$. Averaging the squared loss in two stages gives
""")
steps = page.calculation(r"E_D[E_{y|x}[(f - y)^2]]")
steps.eq(r"E_D[(f - \bar y)^2] + E_{y|x}[(y - \bar y)^2]", "centre the response")
steps.eq(r"(\bar f - \bar y)^2 + E_D[(f - \bar f)^2] + E_{y|x}[(y - \bar y)^2]", "centre the prediction")
page.show(steps)
page.text(r"""
    These are the squared bias, the variance and the noise at $x$. Each step drops a cross term in which a
    centred quantity meets one that is constant under the same mean. That fails if the prediction has seen
    the response. For two random variables $f$ and $y$ with nothing said of their dependence,
""")
page.given(r"f, y \text{ are random}")
page.prove(
    r"E[(f - y)^2] = (E[f] - E[y])^2"
    r" + \operatorname{Var}(f) + \operatorname{Var}(y) - 2\operatorname{Cov}(f, y)"
)
page.text("The last term is the reason why the error on the training set flatters a model.")
