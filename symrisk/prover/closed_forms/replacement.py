"""Putting proved closed forms in place of optima, limits, sequences and series."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel import Goal, Proof, replaced, subgoals
from symrisk.kernel.limits import INFINITIES, frozen, is_fixed, mentions
from symrisk.language import Op, Term, build, substitute, subterms
from symrisk.language.conditions import conditions
from symrisk.prover.closed_forms.support import defined, is_open, remembered, replacing
from symrisk.prover.goal_search import Prover


def closed_form(prover: Prover, goal: Goal, term: Term) -> Term | None:
    """A term that the given one is proved equal to under the goal's hypotheses. It may be ∞ or -∞."""
    return _closed_form(prover, goal, term)


@remembered
def _closed_form(prover: Prover, goal: Goal, term: Term) -> Term | None:
    if term.op in (Op.OPTIMUM, Op.LIMIT) and not is_fixed(term):
        whole = goal.asking(build.equation(term, term))
        (fixed,) = subgoals(whole, "pointwise")
        found = closed_form(prover, fixed, fixed.claim.args[0])
        return found and substitute(found, {new: old for old, new in frozen(whole).items()})
    for guesser in prover.guessers.get(term.op, ()):
        for guess in guesser(prover, goal, term):
            known = defined(prover, goal, guess)
            if known and prover.prove(known.asking(build.equation(term, guess))):
                return guess
    return None


def resolve(prover: Prover, goal: Goal) -> list[tuple[Term, Term]]:
    """Replacements for the claim, innermost first. Each is made in the result of those before it."""
    pairs: list[tuple[Term, Term]] = []
    tried: set[Term] = set()
    while pending := [term for term in subterms(goal.claim) if term not in tried and is_open(term)]:
        term = min(pending, key=lambda candidate: candidate.depth)
        tried.add(term)
        if replaced(goal.claim, term, build.zeros(term.shape)) is goal.claim:
            continue  # it depends on a bound variable
        known = defined(prover, goal, term)
        closed = known and closed_form(prover, known, term)
        if closed and (closed not in INFINITIES or term in goal.claim.args):
            pairs.append((term, closed))
            claim = replaced(goal.claim, term, closed)
            goal = goal.obligations(term, closed)[1].asking(claim).assuming(*conditions(claim))
    return pairs


def resolved(prover: Prover, goal: Goal, term: Term) -> Term:
    """A term that is defined under the hypotheses, with closed forms put in."""
    for old, new in resolve(prover, goal.asking(term)):
        term = replaced(term, old, new)
    return term


def by_closed_forms(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op in (Op.RELATION, Op.LAW) and (pairs := resolve(prover, goal)):
        yield replacing(prover, pairs, prover.prove)(goal)


def by_other_side(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """An equation offers a value for an optimum or limit that stands on its right, or under a name."""
    claim = goal.claim
    for side, other in (
        (claim.args, claim.args[::-1]) if claim.op is Op.RELATION and claim.data == "=" else ()
    ):
        term = side.args[0] if side.op is Op.NAMED else side
        if term.op in (Op.OPTIMUM, Op.LIMIT) and term is not claim.args[0] and not mentions(other, term.op):
            yield prover.by(goal, "replace", term, other)


def stated_value(goal: Goal, *ops: Op) -> tuple[Term, Term] | None:
    """The two sides of a claim "operator = value"."""
    claim = goal.claim
    is_stated = claim.op is Op.RELATION and claim.data == "=" and claim.args[0].op in ops
    return (claim.args[0], claim.args[1]) if is_stated else None


def by_fixed_values(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """An optimum or limit of random data is taken at each value of the data."""
    if stated_value(goal, Op.OPTIMUM, Op.LIMIT) and not is_fixed(goal.claim):
        yield prover.by(goal, "pointwise")
