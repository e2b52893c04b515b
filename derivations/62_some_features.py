from gaussian import ABOVE, BELOW, DESIGN
from page import Page

page = Page("Fitting some of the features")
model = [
    *DESIGN,
    r"Z \in \mathbb{R}^{n \times q}",
    r"Z_{ij} \overset{iid}{\sim} N(0, 1)",
    r"x \sim N(0, I_p)",
    r"z \sim N(0, I_q)",
    r"\varepsilon_* \sim (0, \sigma^2)",
    r"X \perp Z \perp \varepsilon \perp x \perp z \perp \varepsilon_*",
    r"\beta_{in} \in \mathbb{R}^p",
    r"\beta_{out} \in \mathbb{R}^q",
    r"\hat\beta := X^+ (X\beta_{in} + Z\beta_{out} + \varepsilon)",
    r"s := \sqrt{\sigma^2 + \|\beta_{out}\|^2}",
    r"Y_* := x^T\beta_{in} + z^T\beta_{out} + \varepsilon_*",
]
risk = r"E[(x^T\hat\beta - Y_*)^2]"
page.given(*model, ABOVE)
page.text(r"""
    So far, more features meant a different truth. Now fix a truth with $D$ standard normal features, and
    fit only $p$ of them: $y = X\beta_{in} + Z\beta_{out} + \varepsilon$, with $\hat\beta = X^+y$. The columns
    $Z$ that are left out are independent of $X$, so to the fit they are more noise. In all, it has the
    variance $s^2 = \sigma^2 + \|\beta_{out}\|^2$, and a test response $Y_*$ has as much. For
    $p \ge n + 2$ the risk is
""")
steps = page.calculation(risk)
steps.eq(r"s^2 + E[\|\hat\beta - \beta_{in}\|^2]", "average the test point")
steps.eq(r"s^2 + E[\|(I - X^+ X)\beta_{in}\|^2] + s^2 E[\|X^+\|_F^2]", "average the noise, given the design")
steps.eq(r"\|\beta_{in}\|^2 (1 - \frac{n}{p}) + s^2 (1 + \frac{n}{p - n - 1})", "rotations; the Wishart mean")
page.show(steps)
page.text(r"For $p \le n - 2$ the same steps give")
page.given(*model, BELOW)
page.prove(risk + r" = s^2 (1 + \frac{p}{n - p - 1})")
page.text(r"""
    Each new feature now moves some signal from $\beta_{out}$ to $\beta_{in}$. If the first few carry much of
    it, the risk falls, climbs to the peak at $p = n$, and falls again: \emph{double descent}.
""")
