from page import Page

page = Page("Covariance and diversity")
members = [r"f_1, \dots, f_m \text{ are random}"]
weighted = [r"w_1, \dots, w_m \in \mathbb{R}", r"\sum_{i=1}^m w_i = 1", r"\bar f := \sum_{i=1}^m w_i f_i"]
page.given(*members, *weighted)
page.text(r"""
    Now let the members be random, through their training sets, and let $y$ be the mean response. A noisy
    response would add its variance to each side below. There are two ways to split the risk, and both allow
    weights of any sign. The first opens up the variance of $\bar f$:
""")
page.state(
    r"\mathbb{E}[(\bar f - y)^2] = \underbrace{(\mathbb{E}[\bar f] - y)^2}_{\text{squared bias}}"
    r" + \underbrace{\sum_{i=1}^m w_i^2 \operatorname{Var}(f_i)}_{\text{variance}}"
    r" + \underbrace{\sum_{i=1}^m \sum_{j \neq i} w_i w_j \operatorname{Cov}(f_i, f_j)}_{\text{covariance}}"
)
page.text(r"""
    The second takes the mean of the ambiguity decomposition, and then splits the risk of each member:
""")
spread = r"E[\sum_{i=1}^m w_i (f_i - \bar f)^2]"
steps = page.calculation(r"E[(\bar f - y)^2]")
steps.eq(rf"\sum_{{i=1}}^m w_i E[(f_i - y)^2] - {spread}", "ambiguity")
steps.eq(
    rf"\sum_{{i=1}}^m w_i (E[f_i] - y)^2 + \sum_{{i=1}}^m w_i \operatorname{{Var}}(f_i) - {spread}",
    "squared mean plus variance",
)
page.show(steps)
page.text(r"""
    These are the \emph{average bias}, the \emph{average variance} and the \emph{diversity}, which is the
    mean ambiguity. Diversity is all that the ensemble gains over its average member, and it is sure to be
    a gain when no weight is negative:
""")
page.also(r"w_i \ge 0")
page.prove(rf"{spread} \ge 0")
page.paragraph(r"""
    Suppose that each member has variance $\sigma^2$, and each pair has correlation $\rho$. For the plain
    average,
""")
alike = [
    r"\operatorname{Var}(f_i) = \sigma^2",
    r"\operatorname{Cov}(f_i, f_j) = \rho\sigma^2 \text{ for } i \neq j",
]
page.given(*members, *alike, r"\bar f := \frac1m \sum_{i=1}^m f_i")
steps = page.calculation(r"\operatorname{Var}(\bar f)")
steps.eq(r"\frac{1}{m^2} \sum_{i=1}^m \sum_{j=1}^m \operatorname{Cov}(f_i, f_j)", "covariance is bilinear")
steps.eq(r"\frac{m\sigma^2 + m(m - 1)\rho\sigma^2}{m^2}", "equal, then unequal indices")
steps.eq(r"\rho\sigma^2 + \frac{(1 - \rho)\sigma^2}{m}", "collect terms")
page.show(steps)
page.text(r"""
    More members remove the second term only. To shrink the first, lower $\rho$, for instance by
    showing each member different features.
""")
