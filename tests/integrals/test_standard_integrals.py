"""The kernel's table of integrals and series, and the refuter's enclosures, against SciPy."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from symrisk.evaluation.floats import in_floats
from symrisk.evaluation.special_floats import SPECIAL_FLOATS
from symrisk.express import express
from symrisk.kernel import FALSE, Goal
from symrisk.kernel.standard_integrals import INTEGRALS, SERIES, standard_integral, standard_series
from symrisk.language import Domain, build, substitute
from symrisk.reading import read_problem
from symrisk.refuter import examine, scalars
from symrisk.refuter.density_means import KERNELS
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.truth import holds
from symrisk.refuter.valuation import Valuation, World

X, K = build.symbol("x"), build.symbol("k", domain=Domain.NATURAL)
ENDS = {"-oo": build.MINUS_INFINITY, "oo": build.INFINITY}
# The choices for each parameter, some of them out of range.
CHOICES = {
    "gamma": ("3/2 -2", "2/3 -1", "1 2 -1"),
    "beta": ("1/2 3/2", "3 1/3", "1 2", "1 2"),
    "normal": ("0 -1", "3 -1", "-oo 1/2", "oo -1"),
    "probit": ("0 -1", "3 -1", "1/2", "2 -1"),
    "exponential": ("-3/2 0 2",),
    "negative binomial": ("-1/2 0 1/3 2", "1 5/2"),
    "binomial": ("-1/2 0", "2 0", "0 1 5"),
    "hypergeometric": ("2 5", "0 3", "1 4"),
    "logarithmic": ("-1/2 0 1/3 1",),
    "integrated exponential": ("-3/2 0 2",),
    "integrated binomial": ("-1/2 0", "2 0", "0 5"),
    "inverse squares": ("1/2 2 -1",),
}


def scope():
    return Valuation(World(RULES), {})


def number(term):
    return float(in_floats(term).flat[0])


def parameters(name):
    choices = (
        [ENDS.get(text) or build.number(Fraction(text)) for text in each.split()] for each in CHOICES[name]
    )
    return product(*choices)


def in_range(rows):
    with scalars.precise():
        found = [row for row in rows if all(holds(scope(), condition) for condition in row.conditions)]
    assert found
    return found


def test_every_row_has_choices():
    assert CHOICES.keys() == {*INTEGRALS, *SERIES}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "orders"),
    [
        ("gamma", (0,)),
        ("gamma", (2,)),
        ("beta", (0, 0)),
        ("beta", (1, 1)),
        ("normal", (0,)),
        ("normal", (3,)),
        ("probit", (0,)),
        ("probit", (1,)),
    ],
)
def test_integrals(name, orders):
    for row in in_range(standard_integral(name, X, orders, at) for at in parameters(name)):

        def body(x, row=row):
            return np.nan_to_num(in_floats(row.body, {X: x[..., None, None]})[..., 0, 0])

        expected = integrate.tanhsinh(body, *map(number, row.ends)).integral
        value = express(Goal((), FALSE).context().read(row.value))
        assert number(value) == pytest.approx(expected, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("order", [0, 2])
def test_series(name, order):
    for row in in_range(standard_series(name, K, order, at) for at in parameters(name)):
        last = int(min(number(row.ends[1]), 2000 if name == "inverse squares" else 60))
        terms = in_floats(row.body, {K: np.arange(last + 1.0)[:, None, None]})
        if math.isfinite(value := number(row.value)):  # or else it divides by x + y
            assert value == pytest.approx(terms.sum(), abs=1e-3 if name == "inverse squares" else 1e-9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"\int_0^\infty x^{-2/3} e^{-2x} \log x \, dx",
            special.gamma(1 / 3) / 2 ** (1 / 3) * (special.psi(1 / 3) - np.log(2)),
        ),
        (r"\int_0^1 x^{-1/2} (1 - x)^{-5/6} dx", special.beta(1 / 2, 1 / 6)),
        (r"\int_{-\infty}^\infty \frac{1}{1 + (x - 3)^2} dx", np.pi),
        (r"\int_{-\infty}^\infty x e^{-x - e^{-x}} dx", np.euler_gamma),
        (r"\int_{-\infty}^\infty \frac{x^2 e^x}{(1 + e^x)^2} dx", np.pi**2 / 3),
        (r"\int_{-\infty}^1 e^{-(x + 40)^2} dx", np.sqrt(np.pi)),
        (r"\int_0^\infty e^{-x} \cos x \, dx", 0.5),
        (r"\int_2^{-1} |x|^3 + \mathbf{1}\{x > 1/3\} dx", -17 / 4 - 5 / 3),
        (r"\sum_{k=0}^\infty \frac{9^k}{(2k)!}", np.cosh(3)),
        (r"\sum_{k=0}^\infty \binom{k + 3}{k} (9/10)^k", 10**4),
        (r"\sum_{k=1}^\infty k^{-3/2}", special.zeta(1.5)),
    ],
)
def test_the_refuter_encloses(text, expected):
    with scalars.precise():
        ball = scalars.ball(scope()(read_problem(text).goal))
    assert (
        abs(float(ball.mid()) - expected) <= float(ball.rad()) + 1e-12 * abs(expected) < 1e-2 * abs(expected)
    )


@pytest.mark.parametrize(
    ("name", "law", "twin"),
    [
        ("normal", "N(1, 4)", stats.norm(1, 2)),
        ("uniform", r"\operatorname{Unif}(1, 4)", stats.uniform(1, 3)),
        ("exponential", r"\operatorname{Exp}(2)", stats.expon(scale=1 / 2)),
        ("gamma", r"\operatorname{Gamma}(1/2, 2)", stats.gamma(1 / 2, scale=1 / 2)),
        ("chi-squared", r"\chi^2_3", stats.chi2(3)),
        ("beta", r"\operatorname{Beta}(1/2, 3)", stats.beta(1 / 2, 3)),
        ("t", "t_3", stats.t(3)),
        ("Laplace", r"\operatorname{Laplace}(1, 2)", stats.laplace(1, 2)),
    ],
)
def test_the_refuters_means(name, law, twin):
    problem = read_problem(r"E[\frac{1}{1 + (X - 2)^2}]", [rf"X \sim {law}"])
    with scalars.precise():
        value = float(examine(problem).witness.scope()(problem.goal))
    assert name in KERNELS and value == pytest.approx(twin.expect(lambda x: 1 / (1 + (x - 2) ** 2)), rel=1e-4)


@pytest.mark.parametrize("name", SPECIAL_FLOATS)
def test_floats_agree_with_the_refuter(name):
    symbols = [build.symbol(letter) for letter in ("ab" if name == "binomial" else "a")]
    call = build.function(name, *symbols)
    point = {"probit": (Fraction(1, 3),), "binomial": (7, 3)}.get(name, (4,))
    term = substitute(call, dict(zip(symbols, map(build.number, point), strict=True)))
    with scalars.precise():
        assert number(term) == pytest.approx(float(scope()(term)))
    assert name == "Phi" or math.isnan(SPECIAL_FLOATS[name](*[-1.0] * len(symbols)))
