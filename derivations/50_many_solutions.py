from page import Page

page = Page("More unknowns than equations", part="Gradient descent")
system = [
    r"X \in \mathbb{R}^{n \times p}",
    r"y \in \mathbb{R}^n",
    r"b, c, \xi \in \mathbb{R}^p",
    r"\operatorname{rank}(X) = n",
]
page.given(*system)
page.text(r"""
    Let $X$ have $n$ independent rows and $p > n$ columns. No combination of the rows is zero, so $XX^\top$
    is positive definite and has an inverse. That gives the pseudoinverse a formula:
""")
page.prove(r"XX^T \succ 0", r"X^+ = X^T (XX^T)^{-1}", "XX^+ = I")
page.text(r"""
    So the loss $\frac12 \|y - Xb\|^2$ can be brought to zero, and its minimisers are the solutions of
    $Xb = y$. Any solution $b$ differs from $X^+y$ by a vector of the null space:
""")
page.also("Xb = y")
page.prove("X (b - X^+ y) = 0")
page.text(r"Conversely, any $\xi$ with $X\xi = 0$ gives a solution, and only adds to its length:")
page.given(*system, r"X\xi = 0")
page.prove(r"X (X^+ y + \xi) = y", r"\|X^+ y + \xi\|^2 = \|X^+ y\|^2 + \|\xi\|^2")
page.text(r"Hence $X^+y$ is the one solution of least norm. More generally, the solution nearest to $c$ is")
page.given(*system)
page.prove(r"\arg\min_{b : Xb = y} \|b - c\|^2 = X^+ y + (I - X^+ X) c")
