from page import Page

import symrisk
from symrisk.topics import loop

page = Page("Where gradient descent ends")
system = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"\operatorname{rank}(X) = n"]
page.given(*system, r"b \in \mathbb{R}^p")
page.text("The loss has the gradient")
page.prove(r"\nabla_b \frac12 \|y - Xb\|^2 = X^T (Xb - y)")
page.text(r"and descent takes steps of size $\eta > 0$ against it:")
page.text(f"\\[\n{symrisk.algorithm(loop.gradient_descent)}\n\\]")
page.text(r"""
    Write $b_t$ for the vector after $t$ steps from the start $c$, and $\hat b = X^+y + (I - X^+X)c$ for the
    solution nearest to $c$. Each step multiplies the gap between them by the same matrix, so by induction
""")
descent = [
    *system,
    r"c \in \mathbb{R}^p",
    r"t \in \mathbb{N}",
    "b_0 := c",
    r"b_{t+1} := b_t - \eta X^T (X b_t - y)",
    r"\hat b := X^+ y + (I - X^+ X) c",
]
page.given(*descent)
page.prove(r"b_t - \hat b = (I - \eta X^T X)^t (c - \hat b)", r"X b_t - y = (I - \eta XX^T)^t (Xc - y)")
page.text(r"""
    Let $L$ be the greatest eigenvalue of $XX^\top$. If $\eta < 2/L$, the eigenvalues of $I - \eta XX^\top$
    lie strictly between $-1$ and~1, and the residual dies out. Every step is a combination of the rows
    of $X$, so the part of $c$ in the null space never moves. Hence
""")
page.also(r"\eta > 0", r"\eta XX^T \prec 2I")
page.prove(r"\lim_{t \to \infty} b_t = X^+ y + (I - X^+ X) c")
page.text(r"""
    From $c = 0$ this is the solution of least norm, although the loss says nothing of norms. That is the
    \emph{implicit bias} of gradient descent. The bound on $\eta$ is sharp. If the first residual is an
    eigenvector for $L$, then
""")
page.given(*descent, r"XX^T (Xc - y) = L (Xc - y)")
page.prove(r"X b_t - y = (1 - \eta L)^t (Xc - y)")
page.text(r"which does not shrink once the step reaches $2/L$.")
