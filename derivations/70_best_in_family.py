import sympy as sp
from optima import best, excess, minimum
from page import Page

import symrisk
from symrisk.printing import latex

a, b1, b2 = sp.symbols("a b_1 b_2", real=True)
sigma = sp.Symbol("sigma", positive=True)
model = symrisk.LinearModel([[1, 0]], [b1, b2], noise_variance=sigma**2)
risk = model.risk(symrisk.Linear([1, a]), at=[0, 1])
ones = {b1: 1, b2: 1, sigma: 1}

page = Page("The best member of a family", part="Optima")
page.given(r"\sigma > 0", f"R(a) := {sp.latex(risk.total)}")
page.text(rf"""
    A stationary point proves little: it may be a local minimum, or none at all. Every minimum in this part is
    global, and comes with its reason. Start with the interpolators $(y, ay)$ of one observation. Their risk
    $R(a)$ along the unseen feature is ${sp.latex(risk.total)}$, and for positive $\sigma$ it is least at
""")
found = minimum(page, "a")
page.also(f"a^* := {best(found)}")
page.text("Call the minimiser $a^*$. Any other choice pays a square:")
page.prove(f"R(a) - R(a^*) = {excess(found)}")
example = symrisk.minimize(risk, a, values=ones)
page.text(rf"""
    With both coefficients and the noise level at 1, the best $a$ is ${sp.latex(example.argmin)}$ and the risk
    is ${sp.latex(example.value)}$.
""")
page.figure(
    "family",
    lambda: symrisk.plot(risk, a, values=ones, simulate=True),
    "Bias falls and variance rises as $a$ goes from 0 to 1. A circle is the mean of 2000 simulated losses.",
)
least_norm = risk.total.subs(a, 0)
advantage = symrisk.beats(risk, least_norm, a, given=a > 0)
copying = symrisk.beats(risk.total.subs(a, 1), least_norm, sigma)
page.paragraph("When does a positive $a$ beat the rule of least norm? The gain is")
page.prove(f"R(0) - R(a) = {latex(advantage.steps.term)}")
page.text(rf"""
    So it wins exactly when ${latex(advantage.statement)}$, which is twice $a^*$. In particular, copying the
    response into both coefficients wins exactly when ${latex(copying.statement)}$.
""")
