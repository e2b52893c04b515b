"""Splitting a claim about scalars: at the kink of an absolute value, or where its two sides touch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.errors import Undecided
from symrisk.express import express
from symrisk.kernel import FALSE, Goal, Proof, Split, negation, subgoals
from symrisk.kernel.normal_form.assumptions import is_random, upward
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms
from symrisk.language.auxiliary import auxiliary, auxiliary_depth
from symrisk.language.functions import FUNCTIONS
from symrisk.language.traverse import fresh
from symrisk.prover.goal_search import Prover

_MOST_SPLITS = 4


def _kinks(term: Term) -> list[Term]:
    found = []
    for part in subterms(term):
        if part.op is Op.FUNCTION:
            row = FUNCTIONS[part.data]
            kink = row.kink_at(*part.args)
            if kink is not None and not row.conditions(*part.args):  # it is defined on both sides
                found.append(kink)
        elif part.op is Op.PSEUDOINVERSE and part.is_scalar:
            found.append(part.args[0])
    return [kink for kink in found if kink.free <= term.free and not is_random(kink)]


def by_kinks(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    kinks = _kinks(goal.claim) if goal.claim.op is Op.RELATION else []
    splits = [build.relation(kink, ">=", ZERO) for kink in kinks]
    done = [
        h.args[0]
        for h in goal.hypotheses
        if h.op is Op.RELATION and h.args[1] is ZERO and h.data in (">=", "<")
    ]
    fresh_splits = [split for split in splits if split.args[0] not in done]
    if fresh_splits and len(splits) <= _MOST_SPLITS:
        yield prover.by(goal, "cases", fresh_splits[0])


def by_contradiction(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """For claims about sizes, which bounds on ranks settle."""
    claim = goal.claim
    if claim.op is Op.RELATION and claim.free and not is_random(claim) and claim.args[0].is_scalar:
        is_about_sizes = all(symbol.domain is Domain.SIZE for symbol in claim.free)
        if is_about_sizes and negation(claim) not in goal.hypotheses:
            *needed, _, denied = subgoals(goal, "cases", claim)
            if not needed and (conflict := prover.directly(denied.asking(FALSE))):
                yield Split(
                    "cases", (claim,), (Split("assumption", (), ()), Split("absurd", (), (conflict,)))
                )


def by_growth(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """f(x) ≥ 0 because f is 0 at some point, rises to the right of it and falls to the left."""
    claim = goal.claim
    if claim.op is not Op.RELATION or claim.data not in ("<", "<=", ">", ">=") or is_random(claim):
        return
    if not all(part.is_scalar and part.op is not Op.SUM for part in subterms(claim)):
        return
    if sum(auxiliary_depth(symbol) > 0 for symbol in goal.free) >= _MOST_SPLITS - 1:
        return
    left, sign, right = upward(claim)
    reals = sorted(
        (s for s in claim.free if s.domain is Domain.REAL), key=lambda s: (-auxiliary_depth(s), s.name)
    )
    curved = [t for t in subterms(claim) if t.op is Op.FUNCTION or (t.op is Op.POWER and t.args[1].free)]
    for symbol in (symbol for symbol in reals[:2] if any(symbol in term.free for term in curved)):
        for gap in _gaps(goal, left, right):
            for anchor in (ZERO, ONE, *(other for other in reals if other is not symbol)):
                with suppress(Undecided):
                    if not goal.context().read(substitute(gap, {symbol: anchor})):
                        yield _from_anchor(prover, goal, sign, gap, symbol, anchor)


def _gaps(goal: Goal, left: Term, right: Term) -> Iterator[Term]:
    """What has the sign of left - right. Logarithms may make its derivative simpler."""
    yield express(goal.context().read(build.subtract(left, right)))
    if all(side.op is not Op.NUMBER for side in (left, right)):
        with suppress(Undecided):
            yield build.subtract(build.function("log", left), build.function("log", right))


def _from_anchor(
    prover: Prover, goal: Goal, sign: str, gap: Term, symbol: Term, anchor: Term
) -> Proof | None:
    statement = build.relation(gap, sign, ZERO)
    *needed, lemma, final = subgoals(goal, "lemma", statement)
    moving = fresh(auxiliary(symbol.name), lemma.free)
    body = substitute(gap, {symbol: moving})
    *_, right, left = subgoals(lemma, "cases", build.relation(symbol, ">=", anchor))
    sides = []
    for side, arguments in ((right, (body, anchor, symbol)), (left, (build.negate(body), symbol, anchor))):
        sides.append(prover.directly(side.asking(FALSE), is_thorough=False))
        sides[-1] = (
            Split("absurd", (), (sides[-1],))
            if sides[-1]
            else prover.by(side, "mean_value", moving, *arguments)
        )
        if sides[-1] is None:
            return None
    cases = Split("cases", (build.relation(symbol, ">=", anchor),), tuple(filter(None, sides)))
    parts = [*map(prover.prove, needed), cases, prover.directly(final)]
    return Split("lemma", (statement,), tuple(filter(None, parts))) if all(parts) else None
