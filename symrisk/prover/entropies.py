"""Tactics for entropies and for conditional independence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from symrisk.kernel import Goal, Proof, Split, subgoals
from symrisk.kernel.information import discrete_variables
from symrisk.language import Op, Term, events, subterms
from symrisk.language.law_statements import is_function_of
from symrisk.prover.goal_search import Prover

_MOST_COMPARISONS = 4


def by_shannon(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """An identity needs only the definitions, and an inequality is a linear consequence of Shannon's."""
    if goal.claim.op is Op.RELATION and discrete_variables(goal):
        context = goal.context()
        if not context.fact(goal.claim).poly:
            yield prover.directly(goal, is_thorough=False)
        (wider,) = subgoals(goal, "shannon")
        proof = prover.directly(wider)
        yield Split("shannon", (), (proof,)) if proof else None


def by_given_values(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Use X ⊥ Z | Y at the value of Y that the claim conditions on, for each pair of its events."""
    stated = [h for h in goal.hypotheses if h.op is Op.CONDITIONAL and h.args[0].op is Op.INDEPENDENT]
    parts = subterms(goal.claim) if stated and goal.claim.op is Op.RELATION else ()
    relations = [
        t.args[1] for t in parts if events.form_of(t) is events.Form.COMPARISON and t.free <= goal.free
    ]
    uses = [(hypothesis, *use) for hypothesis in stated for use in _uses(hypothesis, relations)]
    goals = [goal]
    for use in uses:
        *needed, wider = subgoals(goals[-1], "given_values", *use)
        if needed:
            return
        goals.append(wider)
    if uses and (proof := prover.directly(goals[-1])):
        for use in reversed(uses):
            proof = Split("given_values", use, (proof,))
        yield proof


def _uses(hypothesis: Term, relations: Sequence[Term]) -> Iterator[tuple[tuple[Term, ...], ...]]:
    statement, *given = hypothesis.args
    equated = {r.args[0]: r.args[1] for r in relations if r.data == "=" and is_function_of(r.args[1], ())}
    if not equated.keys() >= set(given) or len(relations) > _MOST_COMPARISONS + len(given):
        return
    groups = [group.args if group.op is Op.GROUP else (group,) for group in statement.args]
    for at in range(1, len(groups)):
        earlier, own = (
            [r for r in relations if is_function_of(r, side)] for side in (sum(groups[:at], ()), groups[at])
        )
        for one in _choices(earlier):
            yield from ((one, other, tuple(equated[term] for term in given)) for other in _choices(own))


def _choices(relations: Sequence[Term]) -> list[tuple[Term, ...]]:
    return [chosen for count in range(len(relations)) for chosen in combinations(relations, count + 1)]
