"""Generated claims about named and conditional laws. The prover and the refuter each check the other."""

import os
from random import Random

import pytest

from symrisk.errors import Undecided
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import build
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem
from symrisk.refuter import QUICK, examine

SEEDS = range(int(os.environ.get("SYMRISK_EXAMPLES", "25")))
POSITIVE = ["Exp(a)", "Gamma(a + 5, b)", "Gamma(3, 1/2)", "Beta(a, b)", "Unif(a, a + b)", "Unif(0, 1)"]
OTHERS = ["Pois(a)", "Bin(n, 1/3)", "Geom(1/(1 + a))", "Laplace(a, b)", "N(a, b)", "Bern(1/(1 + b))"]
GIVEN_X = ["Pois(X)", "Gamma(X, b)", "N(X, b)", "N(a, X)", "Laplace(b, X)", "Unif(0, X)", "Exp(X)"]
SIGNS = ["a > 0", "b > 0"]


def law(text):
    name, rest = text.split("(", 1)
    return rf"\operatorname{{{name}}}({rest}" if name != "N" else text


def model(random):
    if random.random() < 0.5:
        prior, sampled = random.choice(POSITIVE), random.choice(GIVEN_X)
        return [rf"X \sim {law(prior)}", rf"Y \mid X \sim {law(sampled)}"]
    first, second, third = (law(random.choice(POSITIVE + OTHERS)) for _ in range(3))
    mixed = rf"\frac13 {second} + \frac23 {third}" if random.random() < 0.4 else second
    return [rf"X \sim {first}", rf"Y \sim {mixed}", r"X \perp Y"]


def survives(problem):
    return not examine(problem, QUICK).refuted


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mean_has_the_same_value_in_both(seed):
    random = Random(seed)
    body = random.choice(["(X + 2Y)^2", "X Y^2", "(Y - X)^3", "Y^2 - aX^3", "X^2 Y^2"])
    question = random.choice([f"E[{body}]", rf"E[{body} \mid X]", rf"\operatorname{{Cov}}({body}, Y)"])
    problem = read_problem(question, [*SIGNS, *model(random)])
    try:
        value = express(root_goal(problem).context().read(problem.goal))
    except Undecided:
        assert r"\operatorname{Exp}(X)" in problem.givens[-1].text  # a negative moment of X may be infinite
        return
    assert survives(problem.asking(build.equation(problem.goal, value)))
    assert not survives(problem.asking(build.equation(problem.goal, build.add(value, build.number(1)))))


# Each is true with the first choice in every place.
CLAIMS = [
    ([r"X \sim \operatorname{Gamma}(a, b)", r"Y \sim \operatorname{Exp}(b)", r"X \perp Y"],
     r"{} \sim \operatorname{{Gamma}}({}, {})",
     ["2X + 2Y", "2X + Y", "2X - 2Y"], ["a + 1", "a"], ["b/2", "2b"]),
    ([r"X \sim \operatorname{Beta}(a, b)"],
     r"{} \sim \operatorname{{Beta}}({}, {})", ["1 - X", "X/2", "X^2"], ["b", "a"], ["a", "a + 1"]),
    ([r"X \sim N(0, b)", r"Y \sim N(0, b)", r"X \perp Y"],
     r"\frac{{{}}}{{{}}} \sim \chi^2_{{{}}}",
     ["(X - Y)^2", "(X - Y + a)^2", "X^2 + 2Y^2"], ["2b", "b"], ["1", "2"]),
    ([r"X \sim \operatorname{Gamma}(a, b)", r"Y \mid X \sim \operatorname{Pois}(2X)"],
     r"X \mid Y \sim \operatorname{{Gamma}}({}, {})", ["a + Y", "a + 2Y", "a"], ["b + 2", "b + 1", "b + Y"]),
    ([r"X \sim N(a, b)", r"Y \mid X \sim N(X, b)"],
     r"X \mid Y \sim N({}, {})", ["(a + Y)/2", "Y/2", "Y"], ["b/2", "b"]),
    ([r"X \sim \operatorname{Pois}(a)", r"Y \mid X \sim \operatorname{Bin}(X, 1/3)"],
     r"{} \sim \operatorname{{Pois}}({})", ["X - Y", "X + Y", "2Y"], ["2a/3", "4a/3"]),
]  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
def test_a_law_is_proved_and_its_near_misses_are_not(seed):
    random = Random(seed)
    given, template, *places = CLAIMS[seed % len(CLAIMS)]
    picks = [choices[0] for choices in places]
    if seed >= len(CLAIMS):
        at = random.randrange(len(places))
        picks[at] = random.choice(places[at][1:])
    problem = read_problem(template.format(*picks), [*SIGNS, *given])
    is_proved = theorem(root_goal(problem), work=150_000) is not None
    assert is_proved == (seed < len(CLAIMS))
    assert survives(problem) or not is_proved
