from pathlib import Path

import pytest

import symrisk
from symrisk.kernel import root_goal
from symrisk.prover.theorems import theorem
from symrisk.reading import Scope, read_problem

TRAPS = [
    line
    for line in Path(__file__).with_name("traps.txt").read_text().splitlines()
    if not line.startswith("#")
]


@pytest.mark.parametrize("trap", TRAPS)
def test_the_prover_alone_does_not_prove_a_trap(trap):
    claim, *given = trap.split(" ; ")
    assert theorem(root_goal(Scope(tuple(given)).as_written(claim)), work=20_000) is None


@pytest.mark.parametrize(
    "trap",
    [
        r"x^{n(n+1)/2} \ge 0 ; n \in \mathbb{N}",
        r"x^{1 + \frac12} > 0",
        r"x^{\frac12 + \frac12} = |x|",
        r"x^a > 0 ; a > 0 ; x \ge 0",
        r"x^{n/2} > 0 ; n \in \mathbb{N} ; x \ge 0",
        r"\sum_{i=1}^t \frac{1}{t} = 1 ; t \in \mathbb{N}",
        r"\sum_{i=2}^n \frac{1}{n-1} = 1 ; x \in \mathbb{R}^n",
        r"\sum_{i=1}^t \sqrt{a} + a \ge 0 ; t \in \mathbb{N}",
    ],
)
def test_a_claim_that_fails_only_outside_its_conditions_is_refuted(trap):
    claim, *given = trap.split(" ; ")
    assert symrisk.prove(claim, given).status == "refuted"


def test_a_real_power_is_proved_only_for_a_positive_base():
    assert symrisk.prove("x^a x^b = x^{a+b}", "x > 0")
    assert "proved where x > 0" in symrisk.prove("x^a x^b = x^{a+b}").reason


def test_a_rule_that_brings_an_atom_back_inside_itself_ends():
    claim = r"\lim_{c \to 0^+} (((x x^T)^{1/2})^{-1} + c I_n)^{-1} ((x x^T)^{1/2})^{-1} = 2 I_n"
    assert theorem(root_goal(read_problem(claim, [r"x \in \mathbb{R}^n"])), work=30_000) is None
