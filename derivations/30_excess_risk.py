from page import Page

page = Page("Three sources of excess risk", part="Empirical risk minimisation")
page.given(
    r"R : \mathbb{R}^p \to \mathbb{R}",
    r"\hat R : \mathbb{R}^p \to \mathbb{R}",
    r"f, f_{erm}, f^*, y^* \in \mathbb{R}^p",
    r"R(f^*) \le R(f)",
    r"R(f^*) \le R(f_{erm})",
    r"R(y^*) \le R(f^*)",
    r"\hat R(f_{erm}) \le \hat R(f)",
    r"\hat R(f_{erm}) \le \hat R(f^*)",
)
page.text(r"""
    Let $R$ be any risk, and $\hat R$ its estimate from a sample. Four models matter. The Bayes model $y^*$
    has the least risk of all. Within a chosen family, $f^*$ has the least $R$, and the empirical minimiser
    $f_{erm}$ has the least $\hat R$. Finally, $f$ is the member of the family that our optimiser returns.
    Passing from one to the next,
""")
page.state(
    r"R(f) - R(y^*) = \underbrace{R(f) - R(f_{erm})}_{\text{optimisation}}"
    r" + \underbrace{R(f_{erm}) - R(f^*)}_{\text{estimation}}"
    r" + \underbrace{R(f^*) - R(y^*)}_{\text{approximation}}"
)
page.text(r"""
    The first two errors make up $R(f) - R(f^*)$, the excess over the best in the family, and they depend on
    the sample. The third depends on the family alone. Since nothing in the family beats $f^*$, and nothing
    at all beats $y^*$,
""")
page.prove(r"R(f_{erm}) - R(f^*) \ge 0", r"R(f^*) - R(y^*) \ge 0", r"R(f) - R(f^*) \ge 0")
page.text(r"""
    The optimisation error has no sign, because $f_{erm}$ minimises $\hat R$ and the error is measured
    in $R$. The next section has a case where stopping early is better than converging. What does follow
    is a bound on the estimation error, by how far $\hat R$ is from $R$ at two models:
""")
page.state(r"R(f_{erm}) - R(f^*) \le (R(f_{erm}) - \hat R(f_{erm})) + (\hat R(f^*) - R(f^*))")
