import sympy as sp
from page import Page

from symrisk import Linear, LinearModel

model = LinearModel([[1, 0]], [1, 1], noise_variance=1)

page = Page("Example: interpolators that disagree")
page.text(r"""
    With a single observation of the first feature, a linear rule interpolates as soon as it copies the
    response into the first coefficient. The second is free, so the interpolators form a family with one
    parameter $a$. Test them along the feature that was never observed:
""")
risk = model.risk(model.interpolators("a"), at=[0, 1])
page.values(risk)
page.text("The risk of the whole family comes at once:")
page.risk(risk, steps=False)
page.text(r"""
    The value 0 gives the rule of least norm, which has bias and no variance. At 1 it is the other way
    round. Halfway between, the total is smaller than at either end:
""")
rows = []
for value in (0, sp.Rational(1, 2), 1):
    found = model.risk(Linear([[1], [value]]), at=[0, 1])
    rows.append([value, found.squared_bias, found.variance, found.noise, found.total])
page.table(["$a$", "squared bias", "variance", "noise", "risk"], rows)
page.text("All three fit the training data exactly, so the fit cannot tell us which to prefer.")
