import sympy as sp
from page import Page

from symrisk import GaussianDesign

n, p, D = sp.symbols("n p D", integer=True, positive=True)
signal, noise = sp.symbols("r s", positive=True)
models = {"all features fitted": GaussianDesign(n, p, signal, noise)}
models["$p$ of $D$ fitted"] = GaussianDesign.subset(n, p, D, signal, noise)
biases = ("given design", "mean predictor")

page = Page("When bias and variance both fall")
page.given("n > 0", r"p \ge n + 2", r"D \ge p")
page.text(r"""
    It is often said that bias and variance both fall once $p$ is far past $n$. That depends on the model.
    Here is what one more feature does at every $p \ge n + 2$, with some signal and some noise. In the first
    model $\|\beta\|^2 = r^2$ stays the same as $p$ grows. In the second, $r^2$ is spread evenly over $D$
    features, so that the fitted ones carry the share $p/D$ of it.
""")
page.table(
    ["model", "meaning of bias", "squared bias", "variance"],
    [[name, bias, *model.trend(bias)] for name, model in models.items() for bias in biases],
)
page.text(r"""
    In the first model a new feature brings no signal, only one more direction that the data cannot see, and
    the bias rises under either meaning. The variance about the mean predictor does fall from $p = 2n$ on.
    In the second model both fall, under either meaning. The squared bias of the mean predictor shows why:
""")
page.prove(
    r"\frac{r^2 p}{D} (1 - \frac{n}{p})^2 + r^2 (1 - \frac{p}{D}) = r^2 (1 - \frac{2n}{D} + \frac{n^2}{pD})"
)
page.text(r"""
    The signal that a feature brings in outweighs what it hides. With $n = 20$, $D = 100$, $r^2 = 1$ and
    $\sigma^2 = 1/25$:
""")
rows = []
for fitted in (5, 15, 19, 25, 40, 100):
    design, mean = map(GaussianDesign.subset(20, fitted, 100, 1, 0.04).risk, biases)
    values = (design.squared_bias, design.variance, mean.squared_bias, mean.variance, mean.total)
    rows.append([fitted, *(f"{float(value):.3f}" if value.is_finite else value for value in values)])
page.table(["$p$", r"bias$^2$ (design)", "variance", r"bias$^2$ (mean)", "variance", "risk"], rows)
