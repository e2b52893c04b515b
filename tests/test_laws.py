"""Named and conditional laws, through each way in and out."""

import pickle
from pathlib import Path

import pytest
import sympy as sp
from sympy import stats

import symrisk
from symrisk.errors import InputError
from symrisk.kernel import root_goal
from symrisk.printing import latex
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem
from symrisk.refuter.examine import recheck


def claims(verdict):
    text = (Path(__file__).parent / "claims" / "laws.txt").read_text("utf-8")
    return text.split(f"[{verdict}]\n")[1].split("\n[")[0].splitlines()


def parts(line):
    claim, *given = line.split(" ; ")
    return claim, given


@pytest.mark.parametrize("line", claims("proved"))
def test_a_true_claim_is_proved(line):
    assert symrisk.prove(*parts(line)).status == "proved"


@pytest.mark.parametrize("line", claims("refuted"))
def test_a_false_claim_is_refuted(line):
    verdict = symrisk.prove(*parts(line))
    assert verdict.status == "refuted"
    assert recheck(verdict.findings.problem, verdict.counterexample)


@pytest.mark.parametrize("line", claims("never proved"))
def test_what_the_givens_leave_open_or_undefined_is_not_proved(line):
    problem = read_problem(*parts(line))
    assert theorem(root_goal(problem), work=40_000) is None or not symrisk.prove(*parts(line))


BETA_BINOMIAL = [
    r"\theta \sim \operatorname{Beta}(a, b)",
    r"X \mid \theta \sim \operatorname{Bin}(n, \theta)",
]


@pytest.mark.parametrize(
    "given",
    [
        BETA_BINOMIAL,
        [r"\tau \sim \chi^2_\nu", r"x_1, \dots, x_n \mid \tau \overset{iid}{\sim} N(0, 1/\tau)"],
        [r"X \sim w N(a, 1) + (1 - w) \operatorname{Laplace}(0, b)"],
        [r"p, m \in \mathbb{R}^K", r"X \sim \sum_{k=1}^K p_k N(m_k, 1)"],
    ],
)
def test_a_law_reads_back(given):
    stated = read_problem("1 = 1", given).hypotheses
    declarations = [each for each in given if r"\in" in each]
    assert read_problem("1 = 1", [*declarations, *map(latex, stated)]).hypotheses == stated


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (r"X \sim \operatorname{Exp}(-2)", "out of range"),
        (r"X \sim \operatorname{Unif}(3, 1)", "out of range"),
        (r"X \sim \operatorname{Bin}(2.5, p)", "whole number"),
        (r"X \sim \operatorname{Gamma}(a)", "takes 2"),
        (r"X \sim \operatorname{Dir}(a)", "are a column"),
        (r"X \sim \operatorname{Zipf}(a)", "outside the language"),
        (r"X \mid Y \sim N(Z, 1), Z \sim N(0, 1)", "condition on all"),
    ],
)
def test_a_bad_law_is_refused_with_its_cause(given, words):
    assert words in symrisk.prove("E[X] = 1", [given]).reason


def test_a_verdict_says_which_convention_it_took():
    verdict = symrisk.prove("E[X] = ab", [r"X \sim \operatorname{Gamma}(a, b)"])
    assert "the second parameter of Gamma is a rate" in verdict.defaults


def test_a_counterexample_shows_the_hierarchy_and_can_be_pickled():
    verdict = symrisk.prove("E[X] = a/(a + b)", BETA_BINOMIAL)
    lines = map(latex, pickle.loads(pickle.dumps(verdict.counterexample)).instance.describe())
    assert any(r"X \mid \theta \sim \operatorname{Bin}" in line for line in lines)


@pytest.mark.parametrize(
    ("question", "given", "shown"),
    [
        (r"\operatorname{Var}(T)", [r"T \sim t_\nu"], "This holds where ν − 2 > 0"),
        (r"\operatorname{Var}(X)", [r"X \sim \operatorname{Bin}(n, p)"], "[the law of X]"),
        (r"E[\theta \mid X]", BETA_BINOMIAL, "(X + a)/(a + b + n)"),
        (r"E[\max_i X_i]", [r"X_1, \dots, X_n \overset{iid}{\sim} U(0, 1)"], "n/(n + 1)"),
    ],
)
def test_derive(question, given, shown):
    assert shown in str(symrisk.derive(question, given))


A, B = sp.Rational(7, 2), sp.Rational(1, 3)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("Normal", (A, B)),
        ("Bernoulli", (B,)),
        ("Binomial", (4, B)),
        ("Poisson", (A,)),
        ("Geometric", (B,)),
        ("Uniform", (B, A)),
        ("Exponential", (A,)),
        ("Gamma", (A, B)),
        ("Beta", (A, B)),
        ("ChiSquared", (4,)),
        ("StudentT", (5,)),
        ("Laplace", (A, B)),
    ],
)
def test_a_variable_of_sympy_stats_keeps_its_meaning(name, parameters):
    variable = getattr(stats, name)("X", *parameters)
    variances = {"Normal": B**2, "Bernoulli": B * (1 - B), "Binomial": 4 * B * (1 - B), "Poisson": A}
    variances |= {"Geometric": (1 - B) / B**2, "Uniform": (A - B) ** 2 / 12, "Exponential": 1 / A**2}
    variances |= {"Gamma": A * B**2, "Beta": A * B / ((A + B) ** 2 * (A + B + 1)), "ChiSquared": 8}
    variances |= {"StudentT": sp.Rational(5, 3), "Laplace": 2 * B**2}
    assert symrisk.prove(sp.Eq(stats.Variance(variable), variances[name], evaluate=False))


def test_variables_of_sympy_stats_are_independent_and_other_laws_are_refused():
    x, y = stats.Poisson("x", 2), stats.Exponential("y", 4)
    assert symrisk.prove(sp.Eq(stats.Expectation(x * y), sp.S.Half, evaluate=False))
    with pytest.raises(InputError, match="outside the language"):
        symrisk.derive(stats.Expectation(stats.Cauchy("c", 0, 1)))
