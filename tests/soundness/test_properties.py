"""The prover, without the refuter that guards it. SYMRISK_EXAMPLES=500 makes the run longer."""

import os

import near_truths
import pytest
import strategies
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from symrisk.budget import budget
from symrisk.errors import SymriskError
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import build
from symrisk.language.conditions import conditions, overstated
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem
from symrisk.refuter import QUICK, THOROUGH, examine, recheck

EXAMPLES = int(os.environ.get("SYMRISK_EXAMPLES", "12"))
WORK = 30_000
seeded = settings(strategies.quick(EXAMPLES), phases=[Phase.generate])


def is_proved_soundly(problem):
    """Whether the prover proves the problem. Fails if the exact evaluator disagrees, or with itself."""
    proved = theorem(root_goal(problem), work=WORK) is not None
    if overstated(problem.goal):
        problem = problem.assuming(*conditions(problem.goal))
    with budget(WORK):
        findings = examine(problem, THOROUGH if proved else QUICK)
    if findings.refuted:
        assert recheck(problem, findings.counterexample)
        assert not proved, findings.counterexample.instance.describe()
    return proved


def keeps_its_value(problem, entrywise):
    """Whether a term and its normal form were compared at some values. Fails if they differ."""
    try:
        with budget(WORK):
            value = express(root_goal(problem).context(entrywise).read(problem.goal))
    except SymriskError:
        return False
    equation = problem.assuming(*conditions(problem.goal)).asking(build.equation(problem.goal, value))
    with budget(WORK // 6):
        findings = examine(equation, THOROUGH)
    assert not findings.refuted, (value, findings.counterexample.instance.describe())
    return findings.held.instances > 0


def readable(claim, givens):
    """The problem, or None if the generator wrote something that has no meaning."""
    try:
        return read_problem(claim, givens)
    except SymriskError:
        return None


@pytest.mark.parametrize("topic", near_truths.RULES)
def test_what_is_proved_holds(topic):
    outcomes = []

    @seeded
    @given(near_truths.claims(topic))
    def check(source):
        problem = readable(*source)
        outcomes.append(problem and is_proved_soundly(problem))

    check()
    assert outcomes.count(None) <= len(outcomes) / 2, "too few claims were read"
    assert True in outcomes, "nothing was proved, so nothing was tested"


@pytest.mark.parametrize(
    "pattern",
    [
        "#s1 + #s2",
        "#m1 #m2",
        r"\frac{d}{da} (#s1 \cdot #s2)",
        r"E[#r1 \cdot #r2 ?[;\mid v;\mid u, z]]",
        r"E[#c1 \cdot ?[#c2;\exp(#c2);\cos(#c2)] ?[;\mid d]]",
        "#v1 + #v2",
    ],
)
def test_the_normal_form_keeps_the_value(pattern):
    compared = []

    @settings(seeded, max_examples=3 * EXAMPLES)
    @given(data=st.data(), entrywise=st.booleans())
    def check(data, entrywise):
        term, givens = data.draw(near_truths.expressions(pattern))
        size = data.draw(st.sampled_from(("n", "2"))) if entrywise else "n"
        problem = readable(term, [*givens, *[f"n = {size}"] * (size != "n")])
        compared.append(problem is not None and keeps_its_value(problem, entrywise))

    check()
    assert sum(compared) >= len(compared) / 2, "too few terms were compared with their normal form"


def test_the_normal_form_of_any_term_keeps_the_value():
    compared = []

    @seeded
    @given(strategies.terms(using=strategies.EVERYTHING), st.booleans())
    def check(term, entrywise):
        compared.append(keeps_its_value(strategies.problem_about(term), entrywise))

    check()
    assert sum(compared) >= len(compared) / 2, "too few terms were compared with their normal form"
