from page import Page

from symrisk import LinearModel, MinNorm

model = LinearModel([[1, 0, 0], [0, 2, 0]], [1, -1, 2], noise_variance=2)
risk = model.risk(MinNorm(), at=[1, 1, 1])

page = Page("Example: two observations, three features")
page.text("Use the interpolator of least norm, at one fixed test point, with")
page.values(risk)
page.text("The formula over letters gives the three numbers:")
page.risk(risk, steps=False)
mean, variance = risk.error_law
page.text(rf"""
    The third column of $X$ is empty, so the third coefficient is missed altogether, and the prediction is
    off by ${mean}$ on average. The second observation measures its coefficient at twice the scale of the
    first, and so passes on a quarter as much variance. With normal noise the error is normal, with variance
    ${variance}$.
""")
