"""Readable steps for a claim that has been proved, read off its certificate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from symrisk.algebra.poly import Poly
from symrisk.algebra.setting import upward
from symrisk.deriving import reasons
from symrisk.deriving.chain import Chain
from symrisk.deriving.deriving import work_out
from symrisk.deriving.length import length
from symrisk.deriving.record import Derivation, Typeset, in_words
from symrisk.deriving.rewrites import added, is_zero
from symrisk.deriving.shortening import FAILURES, OPERATORS, Shortener, contains
from symrisk.errors import Undecided
from symrisk.kernel import FALSE, Goal, Is, Leaf, Proof, Split, Step, Theorem, check, root_goal, subgoals
from symrisk.kernel.check import in_order
from symrisk.kernel.goals import SPLITTINGS
from symrisk.language import Given, Op, Problem, Term, build
from symrisk.language.conditions import conditions
from symrisk.printing import Line, Prose, prose, text
from symrisk.search.tactics import new_prover

Part = Prose | Derivation
_MOST_DEPTH = 3
_SIGN_WORDS = {">=": "is not negative", ">": "is positive", "!=": "is not 0"}
_SIGN_WORDS |= {"succeq": "is positive semidefinite", "succ": "is positive definite"}
_SIGN_RULES = {
    "congruence": "a square is never negative",
    "injective_congruence": "a definite form stays definite under a one-to-one map",
    "definite_inverse": "the inverse of a positive definite matrix is positive definite",
    "arithmetic": "real arithmetic",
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
        yield _of_equation(problem, check(goal, proof))
    elif claim is FALSE:
        yield ("That is impossible", *_grounds(problem, check(goal, proof)), ".")
    else:
        yield from _of_inequality(problem, check(goal, proof))


def _worked(problem: Problem, term: Term) -> Chain:
    """One side of a claim, worked out where the whole claim is defined."""
    chain = Chain(problem.asking(term), conditions(problem.goal))
    work_out(chain)
    return chain


def _of_equation(problem: Problem, theorem: Theorem) -> Derivation:
    """The left side is worked out, and then the right side, backwards, until the two meet."""
    left, right = problem.goal.args
    chain = _worked(problem, left)
    shown = [text(line.term) for line in chain.lines]
    if chain.conditions:
        chain.keep(0)
    elif text(right) in shown:
        chain.keep(shown.index(text(right)) + 1)
        return chain.derivation()
    elif chain.lines and chain.lines[-1].reason[:1] == ("collect terms",):
        chain.keep(len(chain.lines) - 1)
    if length(right) > length(chain.current) and (contains(right, Op.NAMED, *OPERATORS)):
        _walk_back(chain, _worked(problem, right), right)
    if text(chain.current) != text(right) and not chain.add(right, otherwise="rearrange"):
        chain.keep(0)
        chain.record(right, reasons.listed(chain.facts(theorem)), theorem)
    return chain.derivation()


def _walk_back(chain: Chain, other: Chain, right: Term) -> None:
    terms = [right, *(line.term for line in other.lines)]
    if other.lines and not other.conditions:
        chain.add(terms[-1], otherwise="rearrange")
        for term, line in zip(terms[-2::-1], reversed(other.lines), strict=True):
            chain.add(term, [line.reason])


def _summed(step: Step) -> Iterator[Poly]:
    """The non-negative quantities that a step adds up."""
    if step.rule in ("add", "rewrite"):
        yield from (poly for premise in step.premises for poly in _summed(premise))
    elif step.fact.kind is not Is.ZERO:
        yield step.poly


def _of_inequality(problem: Problem, theorem: Theorem) -> Iterator[Part]:
    claim = problem.goal
    larger, sign, smaller = upward(claim)
    if in_words(claim) != (claim,):
        yield (*in_words(claim), *_grounds(problem, theorem), ".")
        return
    gap = (
        larger
        if is_zero(smaller)
        else smaller
        if is_zero(larger) and sign == "!="
        else build.subtract(larger, smaller)
    )
    chain = _worked(problem, gap)
    if isinstance(theorem.proof, Leaf):
        with suppress(*FAILURES):
            parts = [chain.short.written(poly) for poly in _summed(theorem.proof.last)]
            if parts and theorem.proof.last.rule != "arithmetic":
                chain.add(added(parts, gap.shape), otherwise="regroup")
    if chain.lines and not chain.conditions:
        yield chain.derivation()
    subject = "This" if chain.lines and not chain.conditions else gap
    yield (subject, f" {_SIGN_WORDS[sign]}", *_grounds(problem, theorem), ".")


def _grounds(problem: Problem, theorem: Theorem) -> Prose:
    short = Shortener(theorem.goal)
    steps = [step for _, leaf in reasons.leaves(theorem.goal, theorem.proof) for step in in_order(leaf.last)]
    rules = [(_SIGN_RULES[step.rule],) for step in steps if step.rule in _SIGN_RULES]
    known = [(name,) for name in theorem.classical]
    givens = [
        fact for fact in reasons.facts_used(theorem, problem.hypotheses, short) if isinstance(fact[0], Term)
    ]
    found = reasons.listed([*givens, *known, *(rules if not known else [])], "; ")
    return (" (", *found, ")") if found else ()


def _of_split(root: Problem, goal: Goal, proof: Split, depth: int) -> Iterator[Part]:
    goals = list(zip(subgoals(goal, proof.rule, *proof.parameters), proof.parts, strict=True))
    if proof.rule == "assumption":
        yield (goal.claim, " is given.")
        return
    leads: list[Prose] = []
    if proof.rule == "induction":
        counter, start = proof.parameters
        yield ("By induction on ", counter, ".")
        leads = [
            ("For ", build.equation(counter, build.number(start)), ":"),
            ("If it holds for ", counter, ", then"),
        ]
    elif proof.rule == "cases":
        leads = [("If ", *in_words(subgoal.hypotheses[-1]), ":") for subgoal, _ in goals[-2:]]
    elif proof.rule in ("lemma", "replace"):
        leads = [("First,",), ("Then",)]
    elif known := SPLITTINGS[proof.rule].theorem:
        is_moments_only = proof.rule == "law" and goal.claim.data != "normal"
        yield from () if is_moments_only else [(f"We use: {known}.",)]
    shown = goals[-len(leads) :] if leads else goals
    for lead, (subgoal, part) in zip(leads or [()] * len(shown), shown, strict=True):
        if depth >= _MOST_DEPTH or (isinstance(part, Split) and part.rule == "assumption"):
            yield (*lead, " " if lead else "Also ", *in_words(subgoal.claim), ".")
        else:
            yield from [lead] if lead else []
            yield from _explained(root, subgoal, part, depth + 1)
