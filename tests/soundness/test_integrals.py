"""Whatever value the prover finds for a random integral, series or mean must survive the refuter.

SYMRISK_EXAMPLES=500 makes the run longer.
"""

import os
from random import Random

import pytest

from symrisk.budget import budget
from symrisk.errors import SymriskError
from symrisk.kernel import root_goal
from symrisk.language import build
from symrisk.language.conditions import conditions
from symrisk.prover.theorems import evaluated, theorem
from symrisk.reading import read_problem
from symrisk.refuter import QUICK, examine

EXAMPLES = int(os.environ.get("SYMRISK_EXAMPLES", "12"))
CONSTANTS = ("1", "2", "3", "(1/2)", "(3/2)", "(-1)", "(-2)", "(-1/2)", "a", "b", "n")
FACTORS = (
    *(
        "x^{#}",
        "x^{#}",
        "e^{-# x}",
        "e^{-# x^2}",
        "(1 + x)^{-#}",
        "(1 + # x^2)^{-#}",
        "(1 - x)^{#}",
        "(x - #)",
    ),
    *(r"\log(x)", "|x - #|", r"\max(x, #)", r"\mathbf{1}\{x > #\}", r"\phi(x - #)", r"\sin(# x)", "e^{-#/x}"),
)
# Most of these converge, and the further factors may spoil that.
KERNELS = (
    *(r"\int_0^1", r"\int_0^1 x^b", r"\int_0^1 (1 - x)^b", r"\int_{#}^{#}", r"\int_b^{2b}"),
    *(r"\int_0^\infty e^{-bx}", r"\int_{#}^\infty e^{-2x}", r"\int_0^\infty (1 + x)^{-b-3}"),
    *(r"\int_{-\infty}^\infty e^{-b x^2}", r"\int_{-\infty}^{#} e^{-x^2}"),
    r"\int_{-\infty}^\infty (1 + x^2)^{-3}",
)
TERMS = ("(#)^k", "k", "(k + #)", r"\frac{1}{k!}", r"\frac{1}{k + 1}", r"\binom{k + n}{k}", "e^{-# k}")
LAWS = (
    "N(#, 4)",
    r"\operatorname{Exp}(b)",
    r"\operatorname{Beta}(2, b)",
    r"\operatorname{Unif}(-1, b)",
    "t_3",
)


def product(random, factors, most):
    return r" \cdot ".join(random.choices(factors, k=random.randint(1, most)))


FORMS = {
    "integrals": lambda r: (rf"{r.choice(KERNELS)} \, {product(r, FACTORS, 2)} \, dx", []),
    "series": lambda r: (rf"\sum_{{k={r.choice('012')}}}^\infty (#)^k \cdot {product(r, TERMS, 2)}", []),
    "binomial sums": lambda r: (
        rf"\sum_{{k={r.choice('01')}}}^n \binom{{n}}{{k}} (#)^{{n-k}} \cdot {product(r, TERMS[:3], 2)}",
        [],
    ),
    "means": lambda r: (f"E[{product(r, FACTORS, 2)}]", [rf"x \sim {r.choice(LAWS)}"]),
}


def filled(random, pattern):
    return "".join(random.choice(CONSTANTS) if character == "#" else character for character in pattern)


def has_sound_value(text, givens):
    """Whether a value was proved. Fails if the refuter disagrees with it."""
    try:
        problem = read_problem(text, [*givens, "b > 0", r"n \in \mathbb{N}"])
        with budget(150_000):
            value = evaluated(root_goal(problem))
    except SymriskError:
        return False
    claim = problem.asking(build.equation(problem.goal, value))
    if value is problem.goal or not theorem(root_goal(claim), work=150_000):
        return False
    checkable = (each for each in conditions(claim.goal) if build.INFINITY not in each.args)
    findings = examine(claim.assuming(*checkable), QUICK)
    assert not findings.refuted, (text, givens, value, findings.counterexample.instance.describe())
    return True


@pytest.mark.parametrize("form", FORMS)
def test_what_is_proved_holds(form):
    random, outcomes = Random(form), []
    for _ in range(EXAMPLES):
        text, givens = FORMS[form](random)
        outcomes.append(has_sound_value(filled(random, text), [filled(random, given) for given in givens]))
    assert any(outcomes), "nothing was proved, so nothing was tested"
