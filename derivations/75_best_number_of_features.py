import numpy as np
import sympy as sp
from page import Page

import symrisk
from symrisk.topics import GaussianDesign

SAMPLES, FEATURES, NOISE = 20, 100, sp.Rational(1, 25)
p = sp.Symbol("p", integer=True, positive=True)
risk = GaussianDesign.subset(SAMPLES, p, FEATURES, 1, NOISE).risk(bias="mean predictor")
found = symrisk.minimize(risk, p, subject_to=p <= FEATURES)
before = symrisk.minimize(risk, p, subject_to=p <= SAMPLES)


def loss(fitted: int, generator: np.random.Generator) -> float:
    """Fit on all rows but the last, and predict the last."""
    rows = generator.standard_normal((SAMPLES + 1, FEATURES))
    y = rows.sum(axis=1) / FEATURES**0.5 + float(NOISE) ** 0.5 * generator.standard_normal(SAMPLES + 1)
    estimate = np.linalg.lstsq(rows[:-1, :fitted], y[:-1], rcond=None)[0]
    return (rows[-1, :fitted] @ estimate - y[-1]) ** 2


page = Page("The best number of features")
page.text(rf"""
    Spread a signal of length 1 evenly over {FEATURES} standard normal features, add noise of variance
    ${sp.latex(NOISE)}$, and fit the first $p$ features to {SAMPLES} observations by the rule of least norm.
    The risk is infinite where $p$ is within 1 of the sample size. On each side of that peak it is a rational
    function of $p$, so a few exact comparisons find the minimum. Before the peak the best $p$ is
    {before.argmin}, with a risk of about {float(before.value):.3f}. That is only a local minimum: the best of
    all is {found.argmin}, with about {float(found.value):.3f}.
""")
page.figure(
    "double-descent",
    lambda: symrisk.plot(risk, p, given=p <= FEATURES, simulate=loss),
    "Double descent, with the bias of the mean predictor. The risk is infinite in the grey band.",
)
