from page import Page

from symrisk import GradientDescent, subset_excess_risk

page = Page("Linear regression on some of the features")
page.given(
    r"\beta, b, x \in \mathbb{R}^p",
    r"S \in \mathbb{R}^{p \times k}",
    r"M \in \mathbb{R}^{p \times p}",
    r"a \in \mathbb{R}^k",
    r"x \text{ is random}",
    r"E[xx^T] = M",
    r"M \succeq 0",
    r"S^T M S \succ 0",
    r"\varepsilon_* \sim (0, \sigma^2)",
    r"x \perp \varepsilon_*",
    r"R(b) := E[(x^T b - x^T\beta - \varepsilon_*)^2]",
)
page.text(r"""
    Return to the linear model, with a test point of second moment $M$. The risk of coefficients $b$ is
""")
page.prove(r"R(b) = (b - \beta)^T M (b - \beta) + \sigma^2")
page.text(r"""
    so the Bayes model is $\beta$ itself. Let the family be the vectors $Sa$, where $S$ holds $k$ columns of
    the identity and $S^\top MS$ is invertible. Its best member is $Sa^*$, and the approximation error is
    what the chosen features cannot express:
""")
page.also(r"a^* := (S^T M S)^{-1} S^T M \beta")
page.prove(r"\arg\min_a R(Sa) = (S^T M S)^{-1} S^T M \beta")
page.prove(r"R(Sa^*) - R(\beta) = \beta^T (M - M S (S^T M S)^{-1} S^T M) \beta")
page.text(r"Within the family, with $C = S^\top MS$, the excess is a squared distance from $a^*$:")
page.also(r"C := S^T M S")
page.prove(r"R(Sa) - R(Sa^*) = (a - a^*)^T C (a - a^*)")
page.text(r"""
    The empirical minimiser is least squares on $Z = XS$, which is $\hat a = Ay$ with
    $A = (Z^\top Z)^{-1}Z^\top$. Over the training noise, the estimation error has the mean
""")
page.given(
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{k \times n}",
    r"C \in \mathbb{R}^{k \times k}",
    r"C \succ 0",
    r"\beta \in \mathbb{R}^p",
    r"a^* \in \mathbb{R}^k",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
    r"\hat a := A (X\beta + \varepsilon)",
)
page.prove(
    r"E[(\hat a - a^*)^T C (\hat a - a^*)]"
    r" = (AX\beta - a^*)^T C (AX\beta - a^*) + \sigma^2 \operatorname{tr}(A^T C A)"
)
page.text(r"""
    This holds for any $A$. So for another linear rule, such as gradient descent stopped early, the
    optimisation error is the difference of two such expressions. Here are the terms for the model of the
    last ensemble, with the first two features and $t$ steps of size $1/5$ from zero:
""")
X, identity = [[1, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
rows = []
for steps in (0, 1, 2, 5, 20):
    found = subset_excess_risk(
        X, [1, 1, 1], 2, [0, 1], second_moment=identity, fitted=GradientDescent(0.2, steps)
    )
    terms = (found.optimisation, found.estimation, found.approximation, found.over_bayes)
    rows.append([steps, *(f"${float(term):.3f}$" for term in terms)])
page.table(["$t$", "optimisation", "estimation", "approximation", "sum"], rows)
page.text("Here the optimisation error is negative. One step is best, and the rest fit the noise.")
