"""Readable steps for a claim that has been proved, read off its certificate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from symrisk.caches import one_call
from symrisk.deriving import algebra_steps, reasons
from symrisk.deriving.chain import BY_INDUCTION, Chain
from symrisk.deriving.derivation import Derivation, Typeset, in_words
from symrisk.deriving.length import length
from symrisk.deriving.product_steps import neat
from symrisk.deriving.rewrites import added, signed, transposed, unsigned
from symrisk.deriving.shortest_form import FAILURES, OPERATORS, Shortener, contains
from symrisk.deriving.strategy import work_out
from symrisk.errors import Undecided
from symrisk.kernel import (
    FALSE,
    Goal,
    Is,
    Leaf,
    Proof,
    Split,
    Step,
    Theorem,
    check,
    replaced,
    root_goal,
    subgoals,
)
from symrisk.kernel.check import in_order
from symrisk.kernel.goals import SPLITTINGS
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.language import ONE, Given, Op, Problem, Term, build, subterms
from symrisk.language.conditions import conditions
from symrisk.printing import Line, Prose, prose, text
from symrisk.prover.closed_forms.replacement import is_open
from symrisk.prover.tactics import new_prover

Part = Prose | Derivation
_MOST_DEPTH, _ROOM_FOR_SQUARES = 3, 100
_REARRANGE = ("rearrange",)
_TIDYING = (("simplify",), ("collect terms",))
_SIGN_WORDS = {">=": "is not negative", ">": "is positive", "!=": "is not 0"}
_SIGN_WORDS |= {"succeq": "is positive semidefinite", "succ": "is positive definite"}
_SIGN_RULES = {
    "congruence": "a square is never negative",
    "injective_congruence": "a definite form stays definite under a one-to-one map",
    "definite_inverse": "the inverse of a positive definite matrix is positive definite",
    "arithmetic": "by arithmetic",
}


@dataclass(frozen=True, repr=False)
class Explanation(Typeset):
    """Sentences and calculations, in order."""

    parts: tuple[Part, ...]

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for part in self.parts if isinstance(part, Derivation) for line in part.lines)

    def paragraphs(self, form: str) -> list[str]:
        written = (p.paragraphs(form) if isinstance(p, Derivation) else [prose(p, form)] for p in self.parts)
        return [paragraph for group in written for paragraph in group]


@one_call()
def explanation(problem: Problem, theorem: Theorem | None = None) -> Explanation:
    """Without the claim's theorem it looks for a proof, and raises Undecided if there is none."""
    if theorem is None:
        goal = root_goal(problem)
        proof = new_prover().prove(goal)
        if proof is None:
            raise Undecided("the claim has no proof to explain")
        theorem = check(goal, proof)
    return Explanation(tuple(_explained(problem, theorem.goal, theorem.proof, 0)))


def _explained(root: Problem, goal: Goal, proof: Proof, depth: int) -> Iterator[Part]:
    outright = root_goal(root).hypotheses
    more = Given("", tuple(hypothesis for hypothesis in goal.hypotheses if hypothesis not in outright))
    problem, claim = Problem((*root.givens, more), goal.claim), goal.claim
    is_equation = claim.op is Op.RELATION and claim.data == "=" and claim is not FALSE
    if isinstance(proof, Split) and (not is_equation or proof.rule in ("induction", "cases", "assumption")):
        yield from _of_split(root, goal, proof, depth)
    elif is_equation:
        yield _of_equation(problem, check(goal, proof), more.statements)
    elif claim is FALSE:
        yield ("That is impossible", *_grounds(problem, check(goal, proof)), ".")
    else:
        yield from _of_inequality(problem, check(goal, proof))


def _worked(problem: Problem, term: Term, theorem: Theorem, assumed: Sequence[Term] = ()) -> Chain:
    """One side of a claim, worked out where the whole claim is defined, and by no more than its proof did."""
    chain = Chain(problem.asking(term), conditions(problem.goal))
    is_inductive = any(map(is_open, subterms(*assumed)))
    if (is_inductive or isinstance(theorem.proof, Leaf)) and any(map(is_open, subterms(term))):
        chain.apply(algebra_steps.unroll)
        for old, new in (h.args for h in assumed if h.op is Op.RELATION and h.data == "="):
            chain.add(replaced(chain.current, old, new))
    else:
        work_out(chain)
    if chain.conditions:
        chain.keep(0)
    return chain


def _drop_tidying(chain: Chain) -> None:
    """The claim says which form is wanted."""
    while chain.lines and chain.lines[-1].reason in _TIDYING:
        chain.keep(len(chain.lines) - 1)


def _of_equation(problem: Problem, theorem: Theorem, assumed: Sequence[Term]) -> Derivation:
    """The left side is worked out, and then the right side, backwards, until the two meet."""
    left, right = problem.goal.args
    chain = _worked(problem, left, theorem, assumed)
    if text(right) not in [text(line.term) for line in chain.lines]:
        _drop_tidying(chain)
        if length(right) > length(chain.current) and contains(right, Op.NAMED, *OPERATORS[:-1]):
            _walk_back(chain, _worked(problem, right, theorem), right)
    if chain.add(right, otherwise=_REARRANGE[0]):
        before = chain.lines[-2:-1]
        if before and chain.lines[-1].reason == _REARRANGE and length(right) <= 1.4 * length(before[0].term):
            is_substitution = before[0].reason[0] in (reasons.DEFINITION, reasons.RECURRENCE, BY_INDUCTION)
            if not is_substitution:
                chain.keep(len(chain.lines) - 1)
                chain.restate_last(right, theorem)
    elif text(chain.current) != text(right) or not chain.lines:
        chain.keep(0)
        chain.record(right, reasons.listed(chain.facts(theorem)), theorem)
    return Derivation.of(chain)


def _walk_back(chain: Chain, other: Chain, right: Term) -> None:
    _drop_tidying(other)
    terms = [right, *(line.term for line in other.lines)]
    if 1 < len(terms) <= 3 and max(map(length, terms)) <= 3 * length(right):
        chain.add(terms[-1], otherwise=_REARRANGE[0])
        for term, line in zip(terms[-2::-1], reversed(other.lines), strict=True):
            chain.add(
                term, [line.reason] if line.reason[0] == reasons.DEFINITION else [], otherwise=_REARRANGE[0]
            )


def _as_squares(short: Shortener, step: Step) -> Term:
    """A non-negative quantity, written so that it shows why it is."""
    parts = [_as_squares(short, p) for p in _sign_premises(step)]
    if step.rule in ("add", "rewrite") and parts:
        return added(parts, step.poly.shape)
    if step.rule in ("scale", "trace", "trace_of_product"):
        inside = build.multiply(*parts)
        return inside if step.rule == "scale" or inside.is_scalar else build.trace(inside)
    if step.rule != "congruence":
        if step.rule not in ("given", "unit_matrix", "definite_inverse", "arithmetic"):
            raise Undecided("this is not a sum of squares")
        return short.written(step.poly)
    outer = unsigned(short.written(step.parameters[0]))[1]
    if outer.is_column and parts[0] in (ONE, build.identity(outer.shape.rows)):
        return build.power(outer if outer.is_scalar else build.norm(outer), 2)
    return build.multiply(transposed(outer), parts[0], outer)


def _sign_premises(step: Step) -> list[Step]:
    count = {"rewrite": 1, "congruence": 1, "trace": 1, "scale": 2, "trace_of_product": 2, "add": None}
    return [p for p in step.premises[: count.get(step.rule, 0)] if p.fact.kind is not Is.ZERO]


def _of_inequality(problem: Problem, theorem: Theorem) -> Iterator[Part]:
    claim = problem.goal
    larger, sign, smaller = upward(claim)
    if in_words(claim) != (claim,):
        yield (*in_words(claim), *_grounds(problem, theorem), ".")
        return
    gap = (
        added([larger, signed(True, smaller)], larger.shape)
        if smaller.op is not Op.ADD
        else build.subtract(larger, smaller)
    )
    chain = _worked(problem, gap, theorem)
    if len(chain.lines) == 1 and length(chain.current) > 0.8 * length(gap):
        _drop_tidying(chain)
    with suppress(*FAILURES):
        if isinstance(theorem.proof, Leaf) and any(
            s.rule == "congruence" for s in in_order(theorem.proof.last)
        ):
            squares = neat(_as_squares(chain.short, theorem.proof.last))
            if length(squares) <= 2 * length(chain.current) + _ROOM_FOR_SQUARES:
                chain.add(squares, otherwise="write as squares")
    yield from [Derivation.of(chain)] if chain.lines else []
    yield ("This" if chain.lines else gap, f" {_SIGN_WORDS[sign]}", *_grounds(problem, theorem), ".")


def _grounds(problem: Problem, theorem: Theorem) -> Prose:
    """The givens that a proof cites, and then its theorems, or else its plainer rules."""
    steps = [step for _, leaf in reasons.leaves(theorem.goal, theorem.proof) for step in in_order(leaf.last)]
    rules = [(words,) for rule, words in _SIGN_RULES.items() if any(step.rule == rule for step in steps)]
    known = [(name,) for name in theorem.classical]
    givens = reasons.listed(reasons.givens_used(theorem, problem.hypotheses), ", ", " and ")
    grounds = reasons.listed(known or rules[:1], "; ")
    return (*((", using ", *givens) if givens else ()), *((" (", *grounds, ")") if grounds else ()))


def _of_split(root: Problem, goal: Goal, proof: Split, depth: int) -> Iterator[Part]:
    goals = list(zip(subgoals(goal, proof.rule, *proof.parameters), proof.parts, strict=True))
    if proof.rule == "assumption":
        yield (goal.claim, " is given.")
        return
    leads: list[Prose] = []
    if proof.rule == "induction":
        counter, start = proof.parameters
        if depth:
            yield (goal.claim, ", by induction on ", counter, ".")
            return
        yield ("By induction on ", counter, ".")
        leads = [
            ("For ", build.equation(counter, build.number(start)), ":"),
            ("If it holds for ", counter, ", then"),
        ]
    elif proof.rule == "cases":
        leads = [("If ", *in_words(subgoal.hypotheses[-1]), ":") for subgoal, _ in goals[-2:]]
    elif proof.rule in ("lemma", "replace"):
        leads = [(), ("With this,",)]
    elif known := SPLITTINGS[proof.rule].theorem:
        is_moments_only = proof.rule == "law" and goal.claim.data != "normal"
        yield from (
            ()
            if is_moments_only
            else [(f"Recall that {known}." if proof.rule in ("law", "uncorrelated") else f"By {known}:",)]
        )
    shown = goals[-len(leads) :] if leads else goals
    for lead, (subgoal, part) in zip(leads or [()] * len(shown), shown, strict=True):
        if depth >= _MOST_DEPTH or (isinstance(part, Split) and part.rule == "assumption"):
            yield (*lead, " " if lead else "Also ", *in_words(subgoal.claim), ".")
        else:
            yield from [lead] if lead else []
            yield from _explained(root, subgoal, part, depth + 1)
