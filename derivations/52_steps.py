from page import Page

from symrisk import Overparameterised

page = Page("How many steps it takes")
page.given(
    r"X \in \mathbb{R}^{n \times p}",
    r"y \in \mathbb{R}^n",
    r"\operatorname{rank}(X) = n",
    r"c \in \mathbb{R}^p",
    r"t \in \mathbb{N}",
    "b_0 := c",
    r"b_{t+1} := b_t - \eta X^T (X b_t - y)",
    r"\hat b := X^+ y + (I - X^+ X) c",
    r"v := (XX^T)^{-1} (Xc - y)",
)
page.text(r"The gap lies in the span of the rows. With $v = (XX^\top)^{-1}(Xc - y)$,")
page.prove(r"c - \hat b = X^T v", r"b_t - \hat b = X^T (I - \eta XX^T)^t v")
page.text(r"""
    Let the eigenvalues of $XX^\top$ run from $\mu$ to $L$, and let $k$ be the larger of $1 - \eta\mu$ and
    $\eta L - 1$. One eigenvalue at a time, for any $v$,
""")
page.given(
    r"X \in \mathbb{R}^{n \times p}",
    r"v \in \mathbb{R}^n",
    r"t \in \mathbb{N}",
    r"\mu I \preceq XX^T",
    r"XX^T \preceq L I",
    r"\eta > 0",
    r"1 - \eta\mu \le k",
    r"\eta L - 1 \le k",
)
page.prove(r"\|X^T (I - \eta XX^T)^t v\|^2 \le k^{2t} \|X^T v\|^2")
page.text(r"""
    So a first distance $a = \|c - \hat b\|$ has shrunk to at most $k^t a$. For $0 < k < 1$, that is within
    a tolerance $\epsilon$ from this many steps on, rounded up:
""")
page.given("0 < k < 1", "a > 0", r"\epsilon > 0")
page.prove(r"\min_{t : k^t a \le \epsilon} t = \frac{\log(a / \epsilon)}{\log(1 / k)}")
page.text("The best step balances the two ends of the spectrum:")
page.given(r"0 < \mu", r"\mu \le L")
page.prove(r"\arg\min_\eta \max(1 - \eta\mu, \eta L - 1) = \frac{2}{L + \mu}")
page.text(r"""
    Then $k = (L - \mu)/(L + \mu)$, so the count grows in proportion to the condition number $L/\mu$. For the
    rows $(1, 0, 0)$ and $(0, 2, 0)$, the responses $(1, -2)$, a start at zero and $\epsilon = 10^{-6}$:
""")
system = Overparameterised([[1, 0, 0], [0, 2, 0]], [1, -2])
steps = [system.fastest_step * share / 10 for share in (1, 5, 10, 12)]
page.table([r"$\eta$", "$k$", "steps"], [[s, system.rate(s), system.steps_to(1e-6, s)] for s in steps])
