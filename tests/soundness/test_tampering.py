from dataclasses import replace

import pytest

from symrisk.kernel import Fact, Is, Leaf, Rejected, Split, Step, check, root_goal, subgoals
from symrisk.kernel.check import in_order
from symrisk.language import build
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem

SQUARES = r"A, B \in \mathbb{R}^{n \times n}"
X = r"X \in \mathbb{R}^{n \times p}"

# Each claim needs its last given, and has a false neighbour.
PROBLEMS = [
    ("(A + B)^2 = A^2 + 2AB + B^2", "(A + B)^2 = A^2 + AB + B^2", [SQUARES, "AB = BA"]),
    (r"v^T A v \ge 0", "v^T A v > 0", [SQUARES, r"v \in \mathbb{R}^n", r"A \succeq 0"]),
    ("X X^+ = I", "X^+ X = I", [X, r"\operatorname{rank}(X) = n"]),
    (r"a + \frac{1}{a} \ge 2", r"a + \frac{1}{a} > 2", ["a > 0"]),
    ("E[uv] = 0", "E[u^2] = 0", [r"u, v \sim N(0, 1)", r"u \perp v"]),
    (r"0 \le a^2 \le a", r"0 \le a \le a^2", [r"0 \le a \le 1"]),
    (r"\arg\min_w a (w - b)^2 = b", r"\arg\min_w a (w - b)^2 = a", ["a > 0"]),
]


@pytest.fixture(params=PROBLEMS, ids=lambda problem: problem[0])
def case(request):
    claim, neighbour, given = request.param
    goal = root_goal(read_problem(claim, given))
    others = [root_goal(read_problem(neighbour, given)), root_goal(read_problem(claim, given[:-1]))]
    return goal, theorem(goal).proof, others


def with_step(last, old, new):
    done = {old: new}
    for step in in_order(last):
        done.setdefault(step, replace(step, premises=tuple(done[premise] for premise in step.premises)))
    return done[last]


def tampered(proof, change):
    """Each certificate in which one step is changed."""
    if isinstance(proof, Split):
        for at, part in enumerate(proof.parts):
            for changed in tampered(part, change):
                yield replace(proof, parts=(*proof.parts[:at], changed, *proof.parts[at + 1 :]))
    else:
        for step in in_order(proof.last):
            if new := change(step):
                yield replace(proof, last=with_step(proof.last, step, new))


def assert_all_rejected(goal, proofs):
    proofs = list(proofs)
    assert proofs
    for proof in proofs:
        with pytest.raises(Rejected):
            check(goal, proof)


def test_the_untouched_certificate_is_accepted(case):
    goal, proof, _ = case
    assert check(goal, proof).goal == goal


def test_a_changed_fact_is_rejected(case):
    def changed(step):
        kind = Is.NONZERO if step.fact.kind is Is.ZERO else Is.ZERO
        return replace(step, fact=Fact(kind, step.poly))

    def doubled(step):
        return step.poly and replace(step, fact=Fact(step.fact.kind, step.poly * 2))

    goal, proof, _ = case
    assert_all_rejected(goal, [*tampered(proof, changed), *tampered(proof, doubled)])


def test_an_unknown_rule_is_rejected(case):
    goal, proof, _ = case
    assert_all_rejected(goal, [Split("trust", (), ()), *tampered(proof, lambda s: replace(s, rule="trust"))])


def test_a_certificate_does_not_serve_another_goal(case):
    _, proof, others = case
    for other in others:
        assert_all_rejected(other, [proof])


@pytest.mark.parametrize("problem", PROBLEMS[:3], ids=lambda problem: problem[0])
def test_a_last_step_without_its_premises_is_rejected(problem):
    goal = root_goal(read_problem(problem[0], problem[2]))
    leaf = theorem(goal).proof
    assert_all_rejected(goal, [replace(leaf, last=replace(leaf.last, premises=()))])


def test_a_dropped_part_of_a_split_is_rejected():
    goal = root_goal(read_problem(r"0 \le a^2 \le a^2 + 1"))
    proof = theorem(goal).proof
    assert_all_rejected(goal, [replace(proof, parts=proof.parts[:1])])


def test_a_lemma_may_not_bring_in_an_inverse_unproved():
    goal = root_goal(read_problem(r"a \neq 0"))
    statement = read_problem(r"a \cdot \frac{1}{a} = 1").goal
    later = [theorem(part).proof for part in subgoals(goal, "lemma", statement)[1:]]
    assert_all_rejected(goal, [Split("lemma", (statement,), (*first, *later)) for first in ([], later[:1])])


def test_an_inverse_that_is_not_known_to_exist_is_rejected():
    goal = root_goal(read_problem(r"\det(A) \neq 0", [SQUARES]))
    context, matrix = goal.context(), goal.claim.args[0].args[0]
    inverse = context.read(build.inverse(matrix))
    step = Step("inverse_exists", (), (inverse,), Fact(Is.INVERTIBLE, context.read(matrix)))
    with pytest.raises(Rejected, match="not known to exist"):
        check(goal, Leaf(step))
