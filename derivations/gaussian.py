"""The standard normal design that the pages on double descent share."""

DESIGN = [
    r"X \in \mathbb{R}^{n \times p}",
    r"X_{ij} \overset{iid}{\sim} N(0, 1)",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
]
MODEL = [
    *DESIGN,
    r"\beta \in \mathbb{R}^p",
    r"X \perp \varepsilon",
    r"\hat\beta := X^+ (X\beta + \varepsilon)",
]
BELOW, ABOVE = r"p \le n - 2", r"p \ge n + 2"
