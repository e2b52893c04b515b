from gaussian import ABOVE, BELOW, MODEL
from page import Page

page = Page("A standard normal design", part="Double descent")
page.given(*MODEL, ABOVE)
page.text(r"""
    Now draw the design too, with independent standard normal entries, and fit $\hat\beta = X^+y$. A test
    point drawn like a row has second moment $I$, so the risk is $\sigma^2$ plus the mean of
    $\|\hat\beta - \beta\|^2$. Two classical facts do the work. The law of $X$ is unchanged by rotations, so
    the mean of the projection $X^+X$ is a multiple of $I$, and its trace says which. And $XX^\top$ is a
    Wishart matrix, whose inverse has a known mean. For $p \ge n + 2$,
""")
page.prove(r"E[X^+ X] = \frac{n}{p} I", r"E[(XX^T)^{-1}] = \frac{1}{p - n - 1} I")
page.text("Therefore")
page.derive(r"E[\|\hat\beta - \beta\|^2]")
page.text(r"For $p \le n - 2$ the projection is $I$, and $X^\top X$ is the Wishart matrix:")
page.given(*MODEL, BELOW)
page.prove(r"E[\|\hat\beta - \beta\|^2] = \frac{\sigma^2 p}{n - p - 1}")
page.text(r"""
    Both grow without bound towards $p = n$, where $X$ is too often close to singular. When $p$ and $n$
    differ by at most~1 and there is any noise,
""")
page.given(*MODEL, r"p \le n + 1", r"n \le p + 1", r"\sigma > 0")
page.prove(r"E[\|\hat\beta - \beta\|^2] = \infty")
page.text(r"""
    Away from this peak, let $n$ and $p = \gamma n$ grow together, with $\|\beta\|^2 = r^2$ held still. For
    $\gamma < 1$ and for $\gamma > 1$, in turn,
""")
page.given(r"0 < \gamma < 1")
page.prove(
    r"\lim_{n \to \infty} \frac{\sigma^2 \gamma n}{n - \gamma n - 1} = \frac{\sigma^2 \gamma}{1 - \gamma}"
)
page.given(r"\gamma > 1")
page.prove(
    r"\lim_{n \to \infty} (r^2 (1 - \frac{n}{\gamma n}) + \frac{\sigma^2 n}{\gamma n - n - 1})"
    r" = r^2 (1 - \frac{1}{\gamma}) + \frac{\sigma^2}{\gamma - 1}"
)
