"""The rules for optima and limits refuse what does not follow."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symrisk.kernel import Rejected, Split, check, root_goal, subgoals
from symrisk.language import ONE, ZERO, build
from symrisk.prover.closed_forms import optimise
from symrisk.prover.tactics import new_prover
from symrisk.reading import read_problem

H, X = build.symbol("h"), build.symbol("x")


def goal_of(claim, *given):
    return root_goal(read_problem(claim, list(given)))


def is_shown(goal, rule, *parameters):
    return new_prover().by(goal, rule, *parameters) is not None


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ((r"\arg\min_x (x - 1)^2 = 1",), (r"\arg\min_x (x^2 - 1)^2 = 1",)),
        ((r"\min_{x > 0} (x + 1/x) = 2",), (r"\min_{x < 0} (x + 1/x) = 2",)),
        ((r"\inf_{x > 0} 1/x = 0",), (r"\min_{x > 0} 1/x = 0",)),
        ((r"\min_x (\exp(x) - x) = 1",), (r"\max_x (\exp(x) - x) = 1",)),
        ((r"\lim_{x \to 0^+} \frac{|x|}{x} = 1",), (r"\lim_{x \to 0} \frac{|x|}{x} = 1",)),
        ((r"\lim_{x \to \infty} (1 + 1/x)^x = e",), (r"\lim_{x \to \infty} (1 + 1/x)^x = 1",)),
        (
            (r"\lim_{t \to \infty} r^t = 0", r"t \in \mathbb{N}", "|r| < 1"),
            (r"\lim_{t \to \infty} r^t = 0", r"t \in \mathbb{N}", r"|r| \le 1"),
        ),
    ],
)
def test_a_certificate_does_not_carry_over_to_a_false_claim(true, false):
    proof = new_prover().prove(goal_of(*true))
    check(goal_of(*true), proof)
    with pytest.raises(Rejected):
        check(goal_of(*false), proof)


def test_a_certificate_needs_its_last_part():
    goal = goal_of(r"\arg\min_x (x - 1)^2 = 1")
    proof = new_prover().prove(goal)
    with pytest.raises(Rejected):
        check(goal, replace(proof, parts=proof.parts[:-1]))


def test_the_best_point_must_be_where_the_objective_is_defined():
    assert not is_shown(goal_of(r"\min_x \frac{x^3}{x} = 0"), "best_point", ZERO)


def test_an_integer_optimum_is_not_at_a_fraction():
    with pytest.raises(Rejected, match="not an integer"):
        subgoals(
            goal_of(r"\min_{t \in \mathbb{N}} (2t - 1)^2 = 0"), "best_point", build.number(Fraction(1, 2))
        )


def test_the_mean_value_theorem_does_not_cross_a_pole():
    body = build.negate(build.divide(ONE, X))
    assert is_shown(goal_of("-1/2 > -1"), "mean_value", X, body, ONE, build.TWO)
    assert not is_shown(goal_of("-1 > 1"), "mean_value", X, body, build.MINUS_ONE, ONE)


def test_a_pseudoinverse_is_not_continuous():
    goal = goal_of(r"\lim_{x \to \infty} x = 0")
    with pytest.raises(Rejected, match="continuous"):
        subgoals(goal, "continuity", build.pseudoinverse(H), ((H, build.divide(ONE, X), ZERO),))


def test_a_limit_is_not_shown_to_exist_by_equalling_itself():
    goal = goal_of(r"\lim_{x \to \infty} (x - x) = 0")
    with pytest.raises(Rejected, match="not explicit"):
        subgoals(goal, "continuity", build.subtract(H, H), ((H, X, build.limit(X, X, build.INFINITY)),))


def test_a_local_minimum_is_not_accepted_as_an_isolated_root():
    goal = goal_of(r"\arg\min_x (x^4 + x^3 - 3x^2 + x) = 0")
    (case,) = optimise(new_prover(), goal, goal.claim.args[0]).cases
    (theorem,) = case.theorems
    around_the_other = (case.root.polynomial(X), Fraction(7, 10), Fraction(77, 100), Fraction(85, 100))
    with pytest.raises(Rejected, match="may be as good"):
        check(theorem.goal, Split("best_root", around_the_other, theorem.proof.parts))
