"""The kernel's evaluator confirms true claims without variables, and none of their negations."""

import pytest

from symrisk.kernel import Goal, Rejected, Split, check, negation
from symrisk.language import ZERO, build
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem


def matrix(rows):
    return r"\begin{pmatrix}" + rows.replace(",", "&").replace(";", r"\\") + r"\end{pmatrix}"


GIVEN = [
    f"A := {matrix('2, 1; 1, 3')}",
    f"X := {matrix('0, 1, 2; 0, 2, 4')}",
    f"v := {matrix('3; 4')}",
    "z_0 = 1",
    "z_{t+1} = 2 z_t + t",
]
TRUE = [
    r"\frac{1}{3} + \frac{1}{6} = 2^{-1}",
    r"8^{2/3} + \sqrt{9/4} + |-1/2| = 6",
    r"\max(1/3, 1/4) - \min(1/3, 1/4) = 1/12",
    r"\exp(0) + \log(1) + 0 \sqrt{2} = 1",
    r"e^\pi > \pi^e",
    r"\log(2) < 7/10",
    r"\max(\sqrt{2}, 1) \neq 1.41421356237309504880",
    r"\sum_{i=1}^{10} \sum_{j=i}^{3} ij = 25",
    r"\prod_{i=1}^{5} i = 120",
    rf"\sum_{{k=0}}^\infty {matrix('1/2, 1; 0, 1/2')}^k v = {matrix('22; 8')}",
    r"\sum_{k=2}^\infty 3 (1/2)^k = 3/2",
    "z_3 = 12",
    r"\det(A) + \operatorname{tr}(A^2) = 20",
    f"5 A^{{-1}} = {matrix('3, -1; -1, 2')}",
    f"25 X^+ = {matrix('0, 0; 1, 2; 2, 4')}",
    r"\operatorname{rank}(X) = 1",
    r"\|v\| + \|X\|_F^2 = 30",
    r"X_{2,3} + v_1 = 7",
    f"{matrix('A, v')} {matrix('1; 1; 1')} = {matrix('6; 8')}",
    rf"\operatorname{{diag}}({matrix('4; 9')})^{{1/2}} = {matrix('2, 0; 0, 3')}",
    r"\det(\sqrt{2} A) > 9.99",
    r"A \neq I",
]


def claim_of(text):
    return read_problem(text, GIVEN).goal


def is_computed(claim):
    try:
        check(Goal((), claim), Split("computation", (), ()))
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_is_confirmed_and_its_negation_is_not(text):
    claim = claim_of(text)
    assert is_computed(claim)
    assert not is_computed(negation(claim))


def test_the_semidefinite_order():
    assert all(is_computed(claim_of(text)) for text in (r"A \succ I", r"X^T X \succeq 0", r"A \preceq 4I"))
    assert not any(is_computed(claim_of(text)) for text in (r"A \succ 2I", r"X^T X \succ 0"))
    assert not is_computed(claim_of(rf"{matrix('1, 5; 0, 1')} \succeq 0"))


@pytest.mark.parametrize(
    "text",
    ["1/0", r"\log(0)", r"\sqrt{-1}", "(X X^T)^{-1}_{1,1}", "10^{10^{10}}", r"\sum_{k=0}^\infty (-1)^k"],
)
def test_what_is_undefined_or_huge_has_no_sign(text):
    assert not any(
        is_computed(build.relation(claim_of(text), sign, ZERO)) for sign in ("=", "!=", ">=", "<=")
    )


def test_balls_that_overlap_show_nothing():
    for text in (r"\sqrt{2} + 10^{-100} = \sqrt{2}", r"\sqrt{2} \sqrt{2} \neq 2", r"e \ge e + 10^{-100}"):
        assert not is_computed(claim_of(text))


def test_an_equation_between_roots_is_left_to_the_normal_form():
    claim = claim_of(r"\|v / \sqrt{2}\| = \sqrt{50} / 2")
    assert not is_computed(claim)
    assert theorem(Goal((), claim))
