from page import Page

page = Page("Least squares, weighted and penalised", part="Estimators")
data = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"]
page.given(*data, r"\operatorname{rank}(X) = p", r"W \in \mathbb{R}^{n \times n}", r"W \succ 0")
page.text(r"""
    With independent columns in $X$, one vector minimises the squared residuals, weighted by any positive
    definite matrix $W$. Ordinary least squares has $W = I$.
""")
page.derive(r"\arg\min_b (y - Xb)^T W (y - Xb)")
page.text(r"\emph{Ridge regression} adds a penalty $\lambda > 0$ on the length, and exists at any rank:")
page.given(*data, r"\lambda > 0")
page.derive(r"\arg\min_b \|y - Xb\|^2 + \lambda \|b\|^2")
page.text(r"""
    As the penalty fades, ridge tends to the least-squares solution of least norm, written with the
    pseudoinverse $X^+$. With independent rows, that is the interpolator of the first part.
""")
page.given(*data)
page.prove(r"\lim_{\lambda \to 0^+} (X^T X + \lambda I)^{-1} X^T y = X^+ y")
page.text(r"""
    Gradient descent from zero with step size $\eta$, stopped after $t$ steps, is linear in $y$ too:
""")
page.given(*data[:2], r"t \in \mathbb{N}", "b_0 := 0", r"b_{t+1} := b_t - \eta X^T (X b_t - y)")
page.prove(r"b_t = (I - (I - \eta X^T X)^t) X^+ y")
