"""What the topics need of `prove`, each beside a near miss."""

import pytest

import symrisk

MEMBERS = [
    r"f_1, \dots, f_m \text{ are random}",
    r"w_1, \dots, w_m \in \mathbb{R}",
    r"\sum_{i=1}^m w_i = 1",
    r"\bar f := \sum_{i=1}^m w_i f_i",
]
STEP = [
    r"X \in \mathbb{R}^{n \times p}",
    r"v \in \mathbb{R}^n",
    r"t \in \mathbb{N}",
    r"\eta XX^T \preceq (1 + k) I",
]
NORMAL = [r"X \in \mathbb{R}^{n \times p}", r"X_{ij} \overset{iid}{\sim} N(0, 1)", r"p \le n + 1"]


@pytest.mark.parametrize(
    ("claim", "given", "needed"),
    [
        (r"E[\sum_{i=1}^m w_i (f_i - \bar f)^2] \ge 0", MEMBERS, r"w_i \ge 0"),
        (r"\|(I - \eta XX^T)^t v\|^2 \le k^{2t} \|v\|^2", STEP, r"(1 - k) I \preceq \eta XX^T"),
        (r"E[\|X^+\|_F^2] = \infty", NORMAL, r"n \le p + 1"),
    ],
)
def test_a_claim_is_proved_with_its_hypothesis_and_not_without(claim, given, needed):
    assert symrisk.prove(claim, [*given, needed])
    assert not symrisk.prove(claim, given)


def test_a_calculation_does_not_list_a_condition_that_the_givens_settle():
    steps = (
        symrisk.calculation("a", [r"x \in \mathbb{R}^m"]).eq(r"\frac{a m^2}{m^2}").eq(r"\frac{ab}{b}").eq("a")
    )
    assert str(steps).endswith("This holds where b ≠ 0.")
