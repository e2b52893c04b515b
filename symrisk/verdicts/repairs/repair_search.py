"""Candidates in order of size, and the one gate that they all pass: sifted, not trivial, and proved."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

from symrisk.budget import budget, spend
from symrisk.console import printable
from symrisk.errors import BudgetSpent, InputError, SymriskError
from symrisk.kernel import root_goal
from symrisk.language import Op, Problem, Term
from symrisk.language.term import STATEMENTS
from symrisk.printing import Prose, latex, prose
from symrisk.prover.theorems import theorem
from symrisk.reading import Node, Scope, read_problem
from symrisk.refuter import QUICK, examine
from symrisk.verdicts.decision import Decision
from symrisk.verdicts.hidden_dependence import with_dependence_shown
from symrisk.verdicts.judgement import judge
from symrisk.verdicts.repairs.edits import ClaimText, Edit, spliced, start_of
from symrisk.verdicts.repairs.missing_hypotheses import Hypothesis, hypotheses
from symrisk.verdicts.repairs.missing_terms import closed_sides, has_operator, worked_out
from symrisk.verdicts.repairs.samples import Samples, truth
from symrisk.verdicts.repairs.slips import slips
from symrisk.verdicts.repairs.triviality import is_trivial
from symrisk.verdicts.repairs.wrong_factors import Fitter

REPAIR_WORK = 1_000_000
_WORK_PER_READING, _WORK_PER_SIFTING, _WORK_PER_PROOF = 600, 30_000, 100_000
_HYPOTHESIS_COST, _LEFT_COST, _INEQUALITY_COST = 3.2, 3.5, 3.0
_MOST_PAIRED, _MOST_PAIRED_COST = 22, 3.0
_GUTTING = ("a letter", "a spare term", "a spare factor")
_LOOSE = ("a letter", "a missing factor")
_NUMBERS = re.compile(r"[-+\d. ]+should be[-+\d. ]+")
_WEAKER = {"<": r"\le", ">": r"\ge", "prec": r"\preceq", "succ": r"\succeq"}

Reader = Callable[[str, Any], Problem]


@dataclass(frozen=True)
class Repair:
    """`claim` is the user's text with `replacement` for `start:end`. It is proved, once `given` is added.

    `weakens` marks the last resort, in which a strict inequality becomes a weak one.
    """

    claim: str
    start: int
    end: int
    replacement: str
    given: str | None
    kind: str
    description: str
    words: Prose  # the repair as a phrase that can be typeset
    verdict: Decision
    weakens: bool = False

    def __str__(self) -> str:
        return printable(self.description)


def repairs(
    claim: str,
    given: Any = (),
    *,
    read: Reader = read_problem,
    edits_only: bool = False,
    kinds: Collection[str] | None = None,
    work: int = REPAIR_WORK,
) -> Iterator[Repair]:
    """Proved repairs of a false or ill-formed claim, the smallest first. `read(claim, given)` reads each.

    With `kinds`, only edits of those kinds are tried. A pair is of a kind such as "a sign and a sign".
    """

    def search() -> Generator[Repair, None, None]:
        with suppress(BudgetSpent, InputError), budget(work):
            yield from _RepairSearch(claim, [given] if isinstance(given, str) else list(given), read).run(
                edits_only, kinds
            )

    # The search has its own context, so that what the caller does between repairs is not on its budget.
    context, found = copy_context(), search()
    try:
        while repair := context.run(next, found, None):
            yield repair
    finally:
        context.run(found.close)


def best_repair(verdict: Decision) -> Repair | None:
    if verdict.status not in ("refuted", "ill-formed") or verdict.source is None:
        return None
    claim, given = verdict.source
    if not all(isinstance(part, str) for part in (claim, *given)):
        if verdict.problem is None:
            return None
        claim, given = latex(verdict.problem.goal), verdict.problem.givens
    defaults = verdict.problem.defaults if verdict.problem else ()  # an edit may not change what a letter is
    return next(repairs(claim, [*given, *(default.given for default in defaults if default.given)]), None)


def _named(edit: Edit) -> str:
    first, _, second = edit.kind.partition(" and ")
    if first == second:
        return f"{first}, twice"
    return "a number" if edit.kind == "a factor" and _NUMBERS.fullmatch(edit.change) else edit.kind


class _RepairSearch:
    def __init__(self, claim: str, given: Sequence[Any], read: Reader) -> None:
        self.claim, self.given, self._read = claim, given, read
        self.problem = self.read(claim)
        self.draft = ClaimText(Scope(tuple(given)).parse(claim), self.problem or read("0 = 0", given))
        self._seen = {self.problem}

    def read(self, claim: str, *more: str) -> Problem | None:
        spend(_WORK_PER_READING + len(claim))
        with suppress(InputError):
            problem = with_dependence_shown(self._read(claim, [*self.given, *more]))
            return problem if problem.goal.op in STATEMENTS else None
        return None

    @cached_property
    def closed(self) -> dict[Term, Term]:
        return closed_sides(self.problem) if self.problem else {}

    @cached_property
    def samples(self) -> Samples | None:
        if self.problem is None:
            return None
        samples = Samples(self.problem, {})
        is_decided = any(truth(scope, self.problem.goal) is not None for scope in samples.scopes)
        return samples if is_decided else Samples(self.problem, self.closed)

    def run(self, edits_only: bool, kinds: Collection[str] | None) -> Iterator[Repair]:
        is_bare = self.samples is not None and not self.samples.scopes
        if is_bare and examine(self._read("0 = 0", self.given), QUICK).witness is None:
            return  # the givens may contradict each other, and then nothing can be proved
        singles = [e for side in self.draft.sides for e in self._priced(slips(self.draft, side), side)]
        candidates: list[Edit | Hypothesis] = [*singles, *self._computed()]
        if kinds is not None:
            singles = [edit for edit in singles if f"{edit.kind} and {edit.kind}" in kinds]
            candidates = [c for c in candidates if isinstance(c, Edit) and c.kind in kinds]
        if self.problem and not edits_only:
            candidates += [h._replace(cost=h.cost + _HYPOTHESIS_COST) for h in hypotheses(self.problem)]
        candidates.sort(key=lambda candidate: candidate.cost)
        last = [c for c in candidates if isinstance(c, Edit) and c.kind == "the right side"]
        candidates = [c for c in candidates if c not in last]
        # What is cheap and only a last resort is tried first, while there is work left, and offered last.
        reserve = [*filter(None, map(self._tried, last)), *self._weakened()]
        self._seen = {self.problem}
        with suppress(BudgetSpent):
            yield from filter(None, map(self._tried, candidates))
            yield from filter(None, map(self._tried, self._pairs(singles)))
        yield from (repair for repair in reserve if repair.verdict.problem not in self._seen)

    def _priced(self, edits: Iterator[Edit], side: Node) -> Iterator[Edit]:
        """Loose edits make many a false inequality true, and on the left they change the question."""
        is_inequality = any(link.text != "=" for link in self.draft.links)
        is_left = side == self.draft.sides[0]
        goal = self.problem.goal if self.problem and is_left else None
        is_question = goal is not None and (goal.op is Op.LAW or has_operator(goal.args[0]))
        for edit in edits:
            if not (is_question and edit.kind in _GUTTING or is_inequality and edit.kind in _LOOSE):
                yield edit._replace(cost=edit.cost + _LEFT_COST * is_left + _INEQUALITY_COST * is_inequality)

    def _computed(self) -> Iterator[Edit]:
        if self.problem and self.samples:
            fitter = Fitter(self.draft, self.samples, self.read)
            for side in self.draft.sides:
                yield from self._priced(fitter.edits(side), side)
            yield from worked_out(self.draft, self.problem, self.closed)

    def _pairs(self, singles: list[Edit]) -> list[Edit]:
        limit = _MOST_PAIRED_COST + _LEFT_COST * (self.problem is None)
        small = [edit for edit in singles if edit.cost <= limit and edit.kind not in _LOOSE]
        small.sort(key=lambda edit: edit.cost)
        if self.problem:
            small = [edit for edit in small[: 3 * _MOST_PAIRED] if self.read(edit.applied(self.claim))]
        pairs = combinations(sorted(small[:_MOST_PAIRED]), 2)
        apart = [(first, second) for first, second in pairs if first.end <= second.start]
        apart.sort(key=lambda pair: (pair[0].kind != pair[1].kind, pair[0].cost + pair[1].cost))
        return [first.then(second, self.claim) for first, second in apart]

    def _weakened(self) -> Iterator[Repair]:
        goal = self.problem.goal if self.problem else None
        if goal and goal.op is Op.RELATION and goal.data in _WEAKER and len(self.draft.sides) == 2:
            left, right = self.draft.sides
            sign, kind = _WEAKER[goal.data], "only a weaker relation"
            edit = spliced(
                self.claim, left.end, start_of(right), f" {sign} ", kind, f"it holds with {sign}", 0
            )
            if repair := self._tried(edit):
                yield replace(repair, weakens=True)

    def _tried(self, candidate: Edit | Hypothesis) -> Repair | None:
        if isinstance(candidate, Hypothesis):
            return self._assumed(candidate)
        start, end, replacement, kind, change, _ = candidate
        claim = candidate.applied(self.claim)
        verdict = self._proved(claim)
        if verdict is None or verdict.problem is None:
            return None
        words = (f"{_named(candidate)}, so that ", verdict.problem.goal)
        return Repair(
            claim, start, end, replacement, None, kind, f"{_named(candidate)}: {change}", words, verdict
        )

    def _assumed(self, hypothesis: Hypothesis) -> Repair | None:
        verdict = self._proved(self.claim, (hypothesis.latex,), hypothesis.pins)
        if verdict is None:
            return None
        words, end, kind = ("holds if ", *hypothesis.words), len(self.claim), "a missing hypothesis"
        return Repair(self.claim, end, end, "", hypothesis.latex, kind, prose(words, "text"), words, verdict)

    def _proved(
        self, claim: str, more: tuple[str, ...] = (), pins: frozenset[Term] = frozenset()
    ) -> Decision | None:
        problem = self.read(claim, *more)
        if problem is None or problem in self._seen:
            return None
        self._seen.add(problem)
        if self.samples and self.samples.refute(problem):
            return None
        with suppress(SymriskError):
            with budget(_WORK_PER_SIFTING):
                findings = examine(problem, QUICK)
            if (
                findings.refuted
                or (more and findings.witness is None)
                or is_trivial(problem, self.problem, pins)
            ):
                return None
            if theorem(root_goal(problem), work=_WORK_PER_PROOF) and (verdict := judge(problem)):
                return replace(verdict, source=(claim, (*self.given, *more)))
        return None
