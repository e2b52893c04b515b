from page import Page

page = Page("Correlated noise, and random coefficients")
model = [
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{p \times n}",
    r"\beta \in \mathbb{R}^p",
    r"\Omega \in \mathbb{R}^{n \times n}",
    r"\varepsilon \sim (0, \Omega)",
    r"y := X\beta + \varepsilon",
]
page.given(*model, r"M \in \mathbb{R}^{p \times p}", r"M \succeq 0")
page.text(r"""
    Each of these estimators is $Ay$ for some matrix $A$, so one calculation serves them all. Let the noise
    have any covariance $\Omega$. At a test point of second moment $M$, the risk exceeds the noise by
""")
page.derive(r"E[(Ay - \beta)^T M (Ay - \beta)]", ["squared bias", "variance"])
page.text(r"""
    The bias vanishes for every $\beta$ when $AX = I$, as for least squares with any weights. Among
    such rules, \emph{generalised} least squares, with $W = \Omega^{-1}$, has the least covariance. This is
    the Gauss--Markov theorem:
""")
page.given(
    *model,
    r"\Omega \succ 0",
    r"\operatorname{rank}(X) = p",
    "AX = I",
    r"\hat\beta := (X^T \Omega^{-1} X)^{-1} X^T \Omega^{-1} y",
)
page.prove(r"\operatorname{Var}(Ay) \succeq \operatorname{Var}(\hat\beta) = (X^T \Omega^{-1} X)^{-1}")
page.text(r"""
    If instead $\beta$ is drawn at random, independently of the noise, only its second moment
    $B = \mathbb{E}[\beta\beta^\top]$ matters. Averaging the squared bias over it,
""")
page.given(
    *model,
    r"M, B \in \mathbb{R}^{p \times p}",
    r"M \succeq 0",
    r"B \succeq 0",
    r"\beta \text{ is random}",
    r"E[\beta\beta^T] = B",
    r"\beta \perp \varepsilon",
)
page.prove(
    r"E[(Ay - \beta)^T M (Ay - \beta)]"
    r" = \operatorname{tr}(M (AX - I) B (AX - I)^T) + \operatorname{tr}(M A \Omega A^T)"
)
page.text(r"""
    Now one rule is best on average, biased or not. For $B = \tau^2 I$ and $\Omega = \sigma^2 I$ it is ridge
    regression, with $\lambda = \sigma^2/\tau^2$. At $M = I$:
""")
page.given(*model[:2], r"\sigma > 0", r"\tau > 0")
page.prove(
    r"\arg\min_A \tau^2 \|AX - I\|_F^2 + \sigma^2 \|A\|_F^2 = (X^T X + \frac{\sigma^2}{\tau^2} I)^{-1} X^T"
)
