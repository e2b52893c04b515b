import sympy as sp
from optima import best, excess, minimum
from page import Page

import symrisk
from symrisk.printing import latex
from symrisk.topics import ensemble_variance

FIXED = [r"w, \Delta \in \mathbb{R}^m", r"C \in \mathbb{R}^{m \times m}", r"C \succ 0"]

page = Page("The best weights for an ensemble")
page.given(*FIXED, r"u \in \mathbb{R}^m", r"u \sim (0, C)")
page.text(r"""
    Let the errors $u$ of $m$ predictors have mean 0 and a positive definite covariance $C$. With weights $w$
    that sum to 1, the error of the ensemble is $w^\top u$, and its risk $R(w)$ is
""")
risk = page.derive(r"E[(w^T u)^2]")
page.given(*FIXED, f"R(w) := {latex(risk.term)}")
page.text("The best weights are")
found = minimum(page, "w", r"\mathbf{1}_m^T w = 1")
page.also(f"w^* := {best(found)}", r"\mathbf{1}_m^T \Delta = 0")
page.text(r"Call them $w^*$. Other weights differ by some $\Delta$ whose entries sum to 0, and pay")
page.prove(rf"R(w^* + \Delta) - R(w^*) = {excess(found)}")

m, rho = sp.Symbol("m", integer=True, positive=True), sp.Rational(3, 10)
curves = {f"correlation {float(c):g}": ensemble_variance(m, 1, c) for c in (0, rho / 3, 2 * rho, rho)}
floor = symrisk.minimize(ensemble_variance(m, 1, rho), m)
page.paragraph(rf"""
    There is no best \emph{{number}} of members. With unit variances and a correlation of ${sp.latex(rho)}$,
    each new member helps, and the variance falls towards ${sp.latex(floor.value)}$ without reaching it.
""")
page.figure(
    "members",
    lambda: symrisk.plot(curves, m, (1, 20), ylabel="variance"),
    "The variance of an equally weighted ensemble. The thin line is the infimum of the solid curve.",
)
