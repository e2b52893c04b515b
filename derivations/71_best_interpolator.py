from optima import best, excess, minimum
from page import Page

from symrisk.printing import latex

SETTING = [
    r"X \in \mathbb{R}^{n \times p}",
    r"A, \Delta \in \mathbb{R}^{p \times n}",
    r"M \in \mathbb{R}^{p \times p}",
    r"x \in \mathbb{R}^p",
    r"x \text{ is random}",
    r"E[xx^T] = M",
    r"M \succ 0",
    r"\operatorname{rank}(X) = n",
    r"\sigma > 0",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
]
FIXED = [given for given in SETTING if "x" not in given.replace(r"\times", "") and "varepsilon" not in given]

page = Page("The best interpolator")
page.given(*SETTING, r"x \perp \varepsilon")
page.text(r"""
    A linear rule $Ay$ interpolates when $XA$ is the identity. Let $X$ have independent rows, and let the test
    point have a positive definite second moment $M$. The variance $R(A)$ of the prediction is
""")
variance = page.derive(r"E[(x^T A \varepsilon)^2]")
page.given(*FIXED, f"R(A) := {latex(variance.term)}")
page.text("Among all interpolators, at every size, it is least for")
quiet = minimum(page, "A", "XA = I_n")
page.also(f"A_M := {best(quiet)}", r"X \Delta = 0")
page.text(r"""
    Call this rule $A_M$. It is the rule of least norm when $M$ is the identity. Every other interpolator adds
    to it some $\Delta$ that $X$ maps to zero, and
""")
page.prove(rf"R(A_M + \Delta) - R(A_M) = {excess(quiet)}")
page.text(r"which is positive unless $\Delta$ is zero.")

PRIOR = [r"\Phi \in \mathbb{R}^{p \times p}", r"\Phi \succeq 0"]
RANDOM_BETA = [r"\beta \in \mathbb{R}^p", r"\beta \text{ is random}", r"E[\beta\beta^T] = \Phi"]
page.given(*SETTING, *PRIOR, *RANDOM_BETA, r"x \perp \beta \perp \varepsilon")
page.paragraph(r"""
    Least variance is not least risk. To weigh the bias too, draw $\beta$ from a prior with second moment
    $\Phi$, and let $R(A)$ be the mean square error in the signal:
""")
risk = page.derive(r"E[(x^T (AX - I) \beta + x^T A \varepsilon)^2]")
page.given(*FIXED, *PRIOR, f"A_M := {best(quiet)}", f"R(A) := {latex(risk.term)}")
page.text("The best linear interpolator is then")
found = minimum(page, "A", "XA = I_n", value=False)
page.also(f"A^* := {best(found)}", r"X \Delta = 0")
page.text(r"""
    It leans on the prior where the noise is small, and tends to $A_M$ as the noise grows. Call it $A^*$.
    Again any other interpolator pays a positive definite form:
""")
page.prove(rf"R(A^* + \Delta) - R(A^*) = {excess(found)}")
