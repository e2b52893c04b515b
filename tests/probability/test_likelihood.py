"""Densities, likelihoods, proportionality and information, through each door."""

from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

from symrisk import derive, prove
from symrisk.bridge import to_sympy
from symrisk.printing import latex
from symrisk.reading import read_problem

LINES = Path(__file__).with_name("likelihood_claims.txt").read_text("utf-8").splitlines()[1:]
CLAIMS = [line.split(" && ") for line in LINES]
DECIDED = [row for row in CLAIMS if row[0] != "undecided"]


@pytest.mark.parametrize("row", CLAIMS, ids=range(2, len(CLAIMS) + 2))
def test_the_verdict(row):
    status, claim, *given = row
    assert prove(claim, given=given).status in (("tested", "unknown") if status == "undecided" else (status,))


@pytest.mark.parametrize("row", DECIDED[::3])
def test_a_printed_claim_reads_back(row):
    _, claim, *given = row
    printed = latex(read_problem(claim, given).goal)
    assert latex(read_problem(printed, given).goal) == printed


def value(expression):
    return float(sp.N(to_sympy(read_problem(expression).goal).doit()))


TWINS = {
    r"N(1, 2)": stats.norm(1, 2**0.5),
    r"N(-1, 3)": stats.norm(-1, 3**0.5),
    r"\operatorname{Laplace}(1, 2)": stats.laplace(1, 2),
    r"\operatorname{Laplace}(3, 1/2)": stats.laplace(3, 0.5),
    r"\operatorname{Unif}(1, 2)": stats.uniform(1, 1),
    r"\operatorname{Unif}(0, 5)": stats.uniform(0, 5),
    r"\operatorname{Exp}(3)": stats.expon(scale=1 / 3),
    r"\operatorname{Gamma}(5/2, 2)": stats.gamma(2.5, scale=0.5),
    r"\chi^2_3": stats.chi2(3),
    r"\operatorname{Beta}(2, 3)": stats.beta(2, 3),
    r"\operatorname{Beta}(5/2, 1)": stats.beta(2.5, 1),
    r"\operatorname{Bern}(1/3)": stats.bernoulli(1 / 3),
    r"\operatorname{Bern}(3/4)": stats.bernoulli(3 / 4),
    r"\operatorname{Geom}(1/3)": stats.geom(1 / 3),
    r"\operatorname{Geom}(3/4)": stats.geom(3 / 4),
    r"\operatorname{Pois}(2)": stats.poisson(2),
    r"\operatorname{Pois}(1/2)": stats.poisson(0.5),
    r"\operatorname{Bin}(4, 1/3)": stats.binom(4, 1 / 3),
    r"\operatorname{Bin}(4, 3/5)": stats.binom(4, 3 / 5),
}
NAMES = list(TWINS)
PAIRS = [
    (0, 1),
    (2, 0),
    (4, 0),
    (6, 0),
    (7, 0),
    (8, 0),
    (9, 0),
    (2, 3),
    (4, 5),
    (9, 5),
    (6, 7),
    (7, 6),
    (7, 8),
]
PAIRS += [(8, 7), (9, 10), (11, 12), (13, 14), (15, 16), (17, 18)]


@pytest.mark.parametrize(("first", "second"), [(NAMES[i], NAMES[j]) for i, j in PAIRS])
def test_a_divergence_agrees_with_scipy(first, second):
    p, q = TWINS[first], TWINS[second]
    if hasattr(p, "pmf"):
        expected = special.rel_entr(p.pmf(np.arange(100)), q.pmf(np.arange(100))).sum()
    else:
        ends = p.ppf([1e-12, 1 - 1e-12])
        expected = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), *ends, limit=200)[0]
    assert value(rf"\operatorname{{KL}}({first} \| {second})") == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("law", NAMES[:15])
def test_an_entropy_agrees_with_scipy(law):
    assert value(f"H({law})") == pytest.approx(TWINS[law].entropy(), abs=1e-9)


def test_entropies_of_columns_agree_with_scipy():
    assert value("H((1/4, 0, 3/4)^T)") == pytest.approx(stats.entropy([1, 0, 3]))
    assert value(r"H(\operatorname{Dir}((2, 3, 1/2)^T))") == pytest.approx(
        stats.dirichlet([2, 3, 0.5]).entropy()
    )
    covariance = r"\begin{pmatrix} 2 & 1 \\ 1 & 3 \end{pmatrix}"
    twin = stats.multivariate_normal([0, 0], [[2, 1], [1, 3]])
    assert value(rf"H(N(0, {covariance}))") == pytest.approx(twin.entropy())
    assert value(rf"N((1, 2)^T; 0, {covariance})") == pytest.approx(twin.pdf([1, 2]))


@pytest.mark.parametrize(
    ("words", "claim", "given"),
    [
        ("out of range", r"\mathcal{N}(0; 0, -1) = 1", []),
        ("out of range", r"H(\operatorname{Bern}(2)) = 1", []),
        ("whole numbers", r"\operatorname{Geom}(x; p) \le 1", []),
        ("no formula", r"\operatorname{KL}(N(0, 1) \| \operatorname{Exp}(1)) \ge 0", []),
        ("no closed form", r"H(\operatorname{Pois}(1)) \ge 0", []),
        ("no differential entropy", "h(X) = 0", [r"X \sim \operatorname{Bern}(p)"]),
        ("column of weights", r"\operatorname{KL}(p \| q) \ge 0", []),
        ("simplex of K weights", r"H(p) \ge 0", [r"p \in \Delta^K"]),
        ("1-norm of a matrix", r"\|A\|_1 \ge 0", [r"A \in \mathbb{R}^{n \times p}"]),
        ("in which variable", r"a x \propto x", []),
        ("ties the variable", r"y \propto_x x^2", [r"x, y \in \mathbb{R}", "x y = 1"]),
        ("whole claim", "y = x", [r"y \propto_x x"]),
        ("state that too", r"x \ge 0", [r"\operatorname{Exp}(x; 1) < 1"]),
        ("as a constraint", r"\min_x \operatorname{Beta}(x; 1, 1) = 1", []),
    ],
)
def test_a_refusal_names_its_cause(words, claim, given):
    verdict = prove(claim, given=given)
    assert verdict.status in ("unknown", "ill-formed") and words in verdict.reason


@pytest.mark.parametrize(
    ("expression", "given", "expected"),
    [
        (
            r"\frac{d}{d\lambda} \log \operatorname{Pois}(k; \lambda)",
            [r"k \in \mathbb{N}", r"\lambda > 0"],
            r"\frac{k}{\lambda} - 1",
        ),
        (r"\operatorname{KL}(N(m, 1) \| N(0, 1))", [], r"\frac{m^2}{2}"),
        (
            r"\arg\max_{p \in \Delta_K^\circ} \sum_k c_k \log p_k",
            [r"c \in \mathbb{R}^K", "c_k > 0"],
            r"\frac{c}{\sum_k c_k}",
        ),
    ],
)
def test_a_derivation_ends_in_the_closed_form(expression, given, expected):
    result = latex(derive(expression, given=given).term)
    assert "operatorname" not in result and "arg" not in result
    assert prove(f"{result} = {expected}", given=given)
