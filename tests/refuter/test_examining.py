import os
import subprocess
import sys
from dataclasses import replace

import pytest
from flint import fmpq

from symrisk.budget import budget
from symrisk.language import build
from symrisk.reading import read_problem
from symrisk.refuter import THOROUGH, JointLaw, examine, recheck

SQUARES = [r"A, B \in \mathbb{R}^{n \times n}"]


def thorough(claim, *given):
    return examine(read_problem(claim, list(given)), THOROUGH)


def test_a_counterexample_is_small():
    values = thorough("A B = B A", *SQUARES).counterexample.instance.values
    assert values[build.size("n")] == 2
    assert {
        abs(cell) for name, value in values.items() if not name.is_scalar for cell in value.entries()
    } <= {0, 1}


def test_a_counterexample_names_the_failing_link_and_its_sides():
    found = thorough(r"0 \le z^2 < z^2 + z + 3 \le 100").counterexample
    assert found.left.array >= found.right.array
    assert found.link.data in ("<", "<=")


def test_a_strict_inequality_fails_at_an_irrational_point():
    found = thorough(r"s + 5/s > 2 \sqrt{5}", "s > 0").counterexample
    assert found.instance.describe() == [
        build.equation(build.symbol("s"), build.function("sqrt", build.number(5)))
    ]


def test_a_finite_law_is_a_table_of_probabilities():
    found = thorough("E[u^3] = 0", r"u \sim (0, 2)").counterexample
    (table,) = [line for line in found.instance.describe() if isinstance(line, JointLaw)]
    moments = [sum(mass.data * outcome.data**k for mass, (outcome,) in table.rows) for k in range(4)]
    assert moments == [1, 0, 2, found.left.term().data]


def test_recheck_rejects_values_that_break_a_given_or_satisfy_the_claim():
    problem = read_problem("z^2 > z", ["z > 0"])
    found = examine(problem, THOROUGH).counterexample
    assert recheck(problem, found)
    for values in ({build.symbol("z"): fmpq(0)}, {build.symbol("z"): fmpq(2)}, {}):
        assert not recheck(problem, replace(found, instance=replace(found.instance, values=values)))


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\exp(\log(z)) = z", ["z > 1"]),
        (r"\exp(\log(z)) \le z", ["z > 1"]),
        (r"u^2 > 0", [r"u \sim N(0, 1)"]),
        (r"\frac{z^2}{z} = z", []),
        (r"\frac{d}{ds} E[u^2] = 2 s", [r"u \sim N(0, s^2)"]),
        (r"\arg\min_z (\exp(z) - a z) = \log(a)", ["a > 0"]),
        (r"\min_z (\exp(z) - z) \le 7", []),
    ],
)
def test_true_claims_that_tempt_a_refuter(claim, given):
    findings = thorough(claim, *given)
    assert findings.witness is not None
    assert findings.counterexample is None


def test_an_unused_definition_has_to_be_defined():
    given = [r"X \in \mathbb{R}^{n \times p}", "n < p", "G := (X^T X)^{-1}"]
    assert examine(read_problem("X = X", given)).witness is None


def test_a_true_claim_holds_at_several_sizes():
    held = thorough(r"\operatorname{tr}(A B) = \operatorname{tr}(B A)", *SQUARES).held
    assert held.instances > 20
    assert held.sizes >= 4


def test_a_spent_budget_ends_the_search_without_a_verdict():
    problem = read_problem("A B = B A", SQUARES)
    with budget(10):
        findings = examine(problem, THOROUGH)
    assert findings.witness is None
    assert not findings.refuted


def test_findings_are_the_same_in_every_process_and_import_little():
    script = r"""
import sys
from symrisk.refuter import THOROUGH, examine
from symrisk.reading import read_problem
given = [r"u \sim (0, a^2)", r"w \sim (m, b^2)", r"\operatorname{Cov}(u, w) = 0", "a + b + m = 4"]
print(examine(read_problem("E[u^2 w] = a^2 m", given), THOROUGH).counterexample.instance.describe())
print([name for name in ("sympy", "numpy", "z3") if name in sys.modules])
"""
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        )
        for seed in ("1", "2")
    ]
    assert runs[0] == runs[1]
    assert runs[0].endswith("[]\n")
