"""Closed forms are found, not only verified, and optimisation problems are solved in full."""

import pytest

from symrisk.kernel import check, root_goal
from symrisk.language import build
from symrisk.printing import text
from symrisk.prover.closed_forms import closed_form, optimise, resolve
from symrisk.prover.tactics import new_prover
from symrisk.reading import read_problem

DESIGN = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"b \in \mathbb{R}^p"]
DESCENT = [*DESIGN, r"t \in \mathbb{N}", "w_0 := 0", r"w_{t+1} := w_t - \eta X^T (X w_t - y)"]


def goal_and_term(formula, given=()):
    goal = root_goal(read_problem(f"{formula} = 0", list(given)))
    return goal, goal.claim.args[0]


@pytest.mark.parametrize(
    ("formula", "given", "expected"),
    [
        ("w_t", DESCENT, "(I − (I − ηXᵀX)ᵗ)X⁺y"),
        (r"\arg\min_b \|y - Xb\|^2 + \lambda \|b\|^2", [*DESIGN, r"\lambda > 0"], "(XᵀX + λI)⁻¹Xᵀy"),
        (r"\lim_{\lambda \to 0^+} (X^T X + \lambda I)^{-1} X^T", DESIGN, "X⁺"),
        (r"\arg\min_w (3w^4 - 4w^3 - 12w^2)", [], "2"),
        (r"\min_u \min_v ((1 - uv)^2 + \frac12 (u^2 + v^2))", [], "3/4"),
        (
            r"\lim_{t \to \infty} x_t",
            [r"t \in \mathbb{N}", "x_0 := 1", "x_{t+1} := x_t - x_t/(t + 2)^2"],
            "1/2",
        ),
    ],
)
def test_a_closed_form_is_found_and_provable(formula, given, expected):
    goal, term = goal_and_term(formula, given)
    closed = closed_form(new_prover(), goal, term)
    assert text(closed) == expected
    asked = goal.asking(build.equation(term, closed))
    assert check(asked, new_prover().prove(asked)).goal is asked


def test_an_arg_min_with_a_tie_has_no_closed_form():
    assert closed_form(new_prover(), *goal_and_term(r"\arg\min_w (w^2 - 1)^2")) is None


def test_replacements_come_innermost_first():
    goal, _ = goal_and_term(r"\min_x (x^2 + \lim_{h \to 0} \frac{\exp(h) - 1}{h})")
    assert [text(new) for _, new in resolve(new_prover(), goal)] == ["1", "1"]


def solved(formula, given=()):
    return optimise(new_prover(), *goal_and_term(formula, given)).cases


def summary(formula, given=()):
    return [
        (
            [text(condition) for condition in case.conditions],
            case.value and text(case.value),
            {", ".join(map(text, point)) for point in case.points},
            case.is_complete,
        )
        for case in solved(formula, given)
    ]


def test_the_boundary_and_the_interior_are_cases():
    assert summary(r"\min_{x \ge 0} (x - a)^2") == [
        (["a ≥ 0"], "0", {"a"}, True),
        (["a < 0"], "a²", {"0"}, True),
    ]


def test_a_tie_lists_each_minimiser():
    assert summary(r"\min_{p \in [0, 1]} 2p(1 - p)") == [([], "0", {"0", "1"}, True)]


def test_an_infimum_may_not_be_attained_or_finite():
    assert summary(r"\min_{x > 0} 1/x") == [([], "0", set(), True)]
    assert summary(r"\max_x \log x") == [([], "∞", set(), True)]


def test_a_family_of_minimisers_is_not_called_complete():
    assert [case[2:] for case in summary(r"\min_b \|y - Xb\|^2", DESIGN)] == [({"X⁺y"}, False)]


def test_several_variables_are_solved_together():
    assert summary(r"\min_{a, b} (a - 1)^2 + (a + b - 3)^2 + b^2") == [([], "4/3", {"5/3, 2/3"}, True)]


def test_an_integer_variable_stays_whole():
    assert summary(r"\min_{t \in \mathbb{N}} (t - 2.6)^2") == [([], "4/25", {"3"}, True)]


def test_what_is_out_of_reach_is_undecided():
    assert summary(r"\min_x (\exp(x) + x^2)") == [([], None, set(), False)]


def test_an_algebraic_minimiser_is_the_global_one():
    (case,) = solved(r"\min_x (x^4 + x^3 - 3x^2 + x)")
    nearest = min(
        (step / 10_000 for step in range(-30_000, 30_000)), key=lambda x: x**4 + x**3 - 3 * x**2 + x
    )
    assert case.root.coefficients == (1, -6, 3, 4)
    assert case.root.low < case.root.near < case.root.high
    assert float(case.root.near) == pytest.approx(nearest, abs=1e-4)
