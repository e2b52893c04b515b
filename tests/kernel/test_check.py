"""Only `check` makes a theorem, and nothing that search has done can help a certificate through."""

import copy
import pickle
from dataclasses import FrozenInstanceError, replace
from fractions import Fraction

import pytest

from symrisk.caches import one_call
from symrisk.kernel import Fact, Is, Leaf, Rejected, Split, Step, Theorem, check, infer, root_goal
from symrisk.kernel.facts import RULES
from symrisk.kernel.goals import SPLITTINGS
from symrisk.kernel.limits import is_continuous
from symrisk.kernel.normal_form.poly import constant, identity
from symrisk.language import ONE, ZERO, Op, build
from symrisk.language.functions import FUNCTIONS
from symrisk.prover.theorems import theorem
from symrisk.reading import read_problem

A = build.symbol("a")


def goal_of(claim, *given):
    return root_goal(read_problem(claim, list(given)))


def test_a_theorem_cannot_be_made_or_changed_by_hand():
    proved, false = theorem(goal_of(r"a^2 \ge 0")), goal_of("a > 0")
    with pytest.raises(TypeError, match="only symrisk.kernel.check"):
        Theorem(false, proved.proof, ())
    with pytest.raises(TypeError, match="only symrisk.kernel.check"):
        replace(proved, goal=false)
    with pytest.raises(FrozenInstanceError):
        proved.goal = false


def test_a_copy_of_a_theorem_is_checked_again():
    proved = theorem(goal_of(r"a^2 \ge 0"))
    assert pickle.loads(pickle.dumps(proved)).goal == copy.copy(proved).goal == proved.goal
    with pytest.raises(Rejected):
        pickle.loads(pickle.dumps(proved).replace(b"\x02>=", b"\x02<="))


@one_call()
def test_a_fact_planted_in_the_context_of_search_is_not_used():
    goal = goal_of("a > 0", "b > 0")
    context = goal.context()
    context._facts[goal.hypotheses[0]] = context.fact(goal.claim)
    with pytest.raises(Rejected, match="does not give what the step says"):
        check(goal, Leaf(infer(goal.context(), "given", (), 0)))


def test_an_identity_of_any_size_does_not_show_that_the_size_is_positive():
    goal = goal_of("a > 0")
    context = goal.context()
    one = infer(context, "unit_matrix", (), ONE)
    for matrix in infer(context, "unit_matrix", (), A), infer(context, "congruence", [one], identity(A)):
        with pytest.raises(Rejected, match="size"):
            check(goal, Leaf(infer(context, "trace", [matrix])))
    with pytest.raises(Rejected, match="size"):
        check(goal, Split("lemma", (build.relation(build.trace(build.identity(A)), ">", ZERO),), ()))


@pytest.mark.parametrize("junk", [None, -1, 0.5, Fraction(1, 2), "a", (), [A], A, constant(1), Is.ZERO])
def test_junk_anywhere_in_a_certificate_is_rejected(junk):
    goal, fact = goal_of("a > 0"), Fact(Is.POSITIVE, goal_of("a > 0").context().read(A))
    step = Step("rewrite", (), (), fact)
    proofs = [
        junk,
        Leaf(junk),
        Split(junk, (), ()),
        Split("absurd", junk, (None,)),
        Split("absurd", (), junk),
    ]
    proofs += [Leaf(replace(step, **{field: junk})) for field in ("rule", "premises", "parameters", "fact")]
    for parameters in ((junk,) * count for count in range(5)):
        proofs += [Split(rule, parameters, ()) for rule in SPLITTINGS]
        proofs += [Leaf(Step(rule, (), parameters, fact)) for rule in RULES]
    for proof in proofs:
        with pytest.raises(Rejected):
            check(goal, proof)


def test_a_certificate_that_nests_without_end_is_rejected():
    parts = []
    parts.append(Split("absurd", (), parts))
    with pytest.raises(Rejected, match="malformed"):
        check(goal_of("a > 0"), parts[0])


def test_a_function_is_continuous_only_if_its_row_says_so(monkeypatch):
    assert is_continuous(build.function("exp", A), [A])
    monkeypatch.setitem(FUNCTIONS, "exp", replace(FUNCTIONS["exp"], traits=()))
    assert not is_continuous(build.function("exp", A), [A])


def test_an_infinite_sum_of_continuous_terms_is_not_taken_as_continuous():
    series = read_problem(r"\sum_{k=0}^\infty \frac{a^2}{(1 + a^2)^k}").goal
    assert series.op is Op.SUM
    assert not is_continuous(series, [A])


def test_the_theorems_of_the_normal_form_are_listed_only_where_they_are_used():
    given = (r"u \sim N(0, 1)", "a > E[u^4]")
    assert "Isserlis' theorem" in theorem(goal_of("E[u^4] = 3", given[0])).classical
    assert "Isserlis' theorem" in theorem(goal_of("a > 2", *given)).classical
    assert theorem(goal_of("(b + 1)^2 = b^2 + 2b + 1", *given)).classical == ()
