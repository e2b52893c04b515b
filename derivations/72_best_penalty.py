import sympy as sp
from optima import ISOTROPIC, SMALL, minimum
from page import Page

import symrisk
from symrisk.printing import latex

FIXED = [r"X \in \mathbb{R}^{n \times p}", r"\operatorname{rank}(X) = n", r"\sigma > 0", "r > 0"]

page = Page("The best ridge penalty")
page.given(
    *FIXED,
    r"\lambda > 0",
    r"\beta \sim (0, \frac{r^2}{p} I_p)",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
    r"\beta \perp \varepsilon",
    r"\hat\beta := (X^T X + \lambda I)^{-1} X^T (X\beta + \varepsilon)",
)
page.text(r"""
    Give $\beta$ a prior that favours no direction, with mean square length $r^2$, and let $X$ have
    independent rows. The error $R(\lambda)$ of the ridge estimate $\hat\beta$ is
""")
risk = page.derive(r"E[\|\hat\beta - \beta\|^2]")
page.given(*FIXED, rf"R(\lambda) := {latex(risk.term)}")
page.text("Its slope changes sign just once, at a penalty that does not depend on the design:")
minimum(page, r"\lambda", r"\lambda > 0")

lam = sp.Symbol("lambda", positive=True)
concrete = SMALL.risk(symrisk.Ridge(lam), **ISOTROPIC)
found = symrisk.minimize(concrete, lam)
page.paragraph(r"For one fixed $\beta$ there is no such formula. Take")
page.values(concrete)
page.text(rf"""
    The risk is a rational function of $\lambda$, so its minimiser is an algebraic number: the positive root
    of ${sp.latex(found.argmin.poly.as_expr(lam))}$, which is about {float(found.argmin):.4f}. Descartes' rule
    of signs shows that no other penalty does as well. The risk there is about {float(found.value):.4f}.
""")
page.figure(
    "penalty",
    lambda: symrisk.plot(concrete, lam, simulate=True, trials=5000),
    "Ridge regression, from the rule of least norm on the left to the zero estimate on the right.",
)
