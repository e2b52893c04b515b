import sympy as sp
from page import Page

from symrisk import LinearModel

beta, sigma = sp.symbols("b_1 b_2", real=True), sp.Symbol("sigma", positive=True)
model = LinearModel([[1, 0]], beta, noise_variance=sigma**2)
risk = model.risk(model.interpolators("a"), at=[0, 1])

page = Page("The same family, for any signal and noise")
page.text("Leave the two coefficients and the noise level as symbols:")
page.values(risk)
page.text("The same formula now gives")
page.risk(risk, steps=False)
page.given(r"\sigma > 0", f"R(a) := {sp.latex(risk.total)}")
page.text("Call this $R(a)$. It is a parabola, and for a positive noise level its lowest point is")
page.prove(
    r"\arg\min_a R(a) = \frac{b_1 b_2}{b_1^2 + \sigma^2}",
    r"\min_a R(a) = \sigma^2 + \frac{b_2^2 \sigma^2}{b_1^2 + \sigma^2}",
)
page.text(r"""
    More noise pulls the best rule towards the one of least norm. But the best rule depends on $b_2$, of
    which the data say nothing, so it is a yardstick and not a method.
""")
