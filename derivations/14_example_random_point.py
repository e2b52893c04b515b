from page import Page

from symrisk import LinearModel, MinNorm

model = LinearModel([[1, 0]], [2, 3], noise_variance=4)
risk = model.risk(MinNorm(), second_moment=[[1, 0], [0, 2]])

page = Page("Example: one observation, a random test point")
page.text("Keep the same rule, and let the test point be random with second moment $M$:")
page.values(risk)
page.text("Then")
page.risk(risk, steps=False)
page.text(rf"""
    The fit to the one observation is perfect, and still the bias is the largest term. The design says
    nothing about the second coefficient, ${model.unseen[1]}$, while test points spread most along that very
    direction.
""")
