from page import Page

page = Page("Five slips, and their corrections", part="Common slips")
page.blocks.insert(0, r"\clearpage")


def slip(title, words):
    page.paragraph(rf"\paragraph{{{title}}} {words}")


page.text("Each formula marked wrong is one symbol or one hypothesis away from a true one.")

slip("The ambiguity without its square.", r"The gaps from the plain average $\bar f$ sum to zero.")
average = r"\bar f := \frac1m \sum_{i=1}^m f_i"
page.given(r"f_1, \dots, f_m \in \mathbb{R}", average)
claim = r"(\bar f - y)^2 = \frac1m \sum_{i=1}^m (f_i - y)^2 - \frac1m \sum_{i=1}^m (f_i - \bar f)"
page.refute(claim)
page.text("They must be squared before they are added:")
page.prove(f"{claim}^2")

slip("Averaging divides the variance by $m$.", "Copies of one member gain nothing from being averaged.")
page.given(r"f_1, \dots, f_m \text{ are random}", average)
claim = r"\operatorname{Var}(\bar f) = \frac{1}{m^2} \sum_{i=1}^m \operatorname{Var}(f_i)"
page.refute(claim)
page.text("It is true if the members are uncorrelated:")
page.also(r"\operatorname{Cov}(f_i, f_j) = 0 \text{ for } i \neq j")
page.prove(claim)

slip("The approximation error from the wrong model.", "The two terms no longer add up.")
page.given(r"R : \mathbb{R} \to \mathbb{R}", r"f, f_{erm}, f^*, y^* \in \mathbb{R}")
page.refute(r"R(f_{erm}) - R(y^*) = (R(f_{erm}) - R(f^*)) + (R(f^*) - R(f))")
page.text("The best in the family is compared with the Bayes model:")
page.prove(r"R(f_{erm}) - R(y^*) = (R(f_{erm}) - R(f^*)) + (R(f^*) - R(y^*))")

slip("A missing transpose.", r"A vector $\xi$ with $X\xi = 0$ is orthogonal to each row $x_i^\top$ of $X$.")
page.given(
    r"X \in \mathbb{R}^{n \times p}", r"X \text{ has rows } x_i^T", r"\xi \in \mathbb{R}^p", r"X\xi = 0"
)
page.refute(r"\xi x_i = 0")
page.text("Both are columns, so one must be turned on its side:")
page.prove(r"\xi^T x_i = 0")

slip("Least norm from any start.", r"Descent starts at $c$, with independent rows and a step that converges.")
page.given(
    r"X \in \mathbb{R}^{n \times p}",
    r"y \in \mathbb{R}^n",
    r"\operatorname{rank}(X) = n",
    r"c \in \mathbb{R}^p",
    "b_0 := c",
    r"b_{t+1} := b_t - \eta X^T (X b_t - y)",
    r"\eta > 0",
    r"\eta XX^T \prec 2I",
)
page.refute(r"\lim_{t \to \infty} b_t = X^+ y")
page.text("It keeps the part of its start that the design cannot see:")
page.prove(r"\lim_{t \to \infty} b_t = X^+ y + (I - X^+ X) c")
