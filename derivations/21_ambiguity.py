from page import Page

page = Page("The ambiguity decomposition")
page.given(
    r"f_1, \dots, f_m \in \mathbb{R}",
    r"w_1, \dots, w_m \in \mathbb{R}",
    r"\sum_{i=1}^m w_i = 1",
    r"\bar f := \sum_{i=1}^m w_i f_i",
)
page.text(r"""
    An \emph{ensemble} combines $m$ predictions into $\bar f = \sum_i w_i f_i$, with weights that sum
    to~1. The plain average has $w_i = 1/m$. Nothing is random yet. Measure each member from $\bar f$:
""")
steps = page.calculation(r"\sum_{i=1}^m w_i (f_i - y)^2")
steps.eq(
    r"\sum_{i=1}^m w_i (f_i - \bar f)^2 + 2 (\bar f - y) \sum_{i=1}^m w_i (f_i - \bar f) + (\bar f - y)^2",
    "expand; the weights sum to 1",
)
steps.eq(r"\sum_{i=1}^m w_i (f_i - \bar f)^2 + (\bar f - y)^2", "the middle sum is 0")
page.show(steps)
page.text(r"""
    The first sum is the \emph{ambiguity}: how far the members disagree. It can be computed without knowing
    $y$, and the ensemble's loss is the average loss of its members less the ambiguity. This holds for
    weights of any sign. If no weight is negative, then neither is the ambiguity, and the ensemble is no
    worse than its average member:
""")
signed = page.givens
claim = r"(\bar f - y)^2 \le \sum_{i=1}^m w_i (f_i - y)^2"
page.also(r"w_i \ge 0")
page.prove(claim)
page.text("It may still be worse than its best member. With a negative weight, even this bound is lost:")
page.given(*signed)
page.refute(claim)
