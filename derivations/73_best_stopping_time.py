import sympy as sp
from optima import ISOTROPIC, SMALL
from page import Page

import symrisk

t, step = sp.Symbol("t", integer=True, nonnegative=True), sp.Rational(1, 20)
risk = SMALL.risk(symrisk.GradientDescent(step, t), **ISOTROPIC)
found = symrisk.minimize(risk, t)
end = SMALL.risk(symrisk.MinNorm(), **ISOTROPIC).total

page = Page("The best time to stop")
page.text(rf"""
    Run gradient descent from zero on the same data, with step size ${sp.latex(step)}$. After $t$ steps the
    risk is a constant plus a sum of exponentials in $t$. Their rates are the eigenvalues of the iteration,
    and their products in pairs. Such a sum may have several valleys, so stopping when the risk first rises is
    not safe. But beyond some step the slowest exponential outweighs all the rest, and the steps before it
    are finitely many. The best of them is step {found.argmin}, with a risk of about {float(found.value):.4f},
    against {float(end):.4f} for running to the end.
""")
page.figure(
    "stopping",
    lambda: symrisk.plot(risk, t, (0, 60), simulate=True, trials=5000),
    "Early steps remove bias, and late steps fit noise.",
)
