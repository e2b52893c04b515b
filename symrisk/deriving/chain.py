"""A derivation while it is being made. A line is kept only once the kernel has checked it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symrisk.budget import budget, spend
from symrisk.deriving import algebra_steps, reasons
from symrisk.deriving.line_proofs import certify, without_idle_moments
from symrisk.deriving.rewrites import Rewrite
from symrisk.deriving.shortest_form import FAILURES, OPERATORS, Shortener
from symrisk.deriving.smoothness import open_kinks
from symrisk.errors import BudgetSpent, InputError
from symrisk.kernel import Goal, Theorem, root_goal
from symrisk.language import Op, Problem, Term, subterms
from symrisk.language.term import STATEMENTS
from symrisk.printing import Line, Prose, text
from symrisk.prover.tactics import new_prover

_WORK_PER_LINE = 1_000_000
_MOST_FACTS = 3
SIMPLIFY, BY_INDUCTION = "simplify", "by induction"


class Chain:
    def __init__(self, problem: Problem, defined: Sequence[Term] = ()) -> None:
        """`defined` are conditions that hold without being among the givens."""
        if problem.goal.op in STATEMENTS:
            raise InputError("this is a statement; only an expression can be derived or simplified")
        self.problem, self.prover = problem, new_prover()
        self.goal, self.current = root_goal(problem).assuming(*defined), problem.goal
        self._first_goal = self.goal
        self.lines: list[Line] = []
        self.theorems: list[Theorem] = []
        self._kinks = open_kinks(problem, defined)
        self.conditions: list[Term] = list(self._kinks)
        self.numbers = _numbers(problem)  # given values that no line uses yet
        on_letters = tuple(h for h in self.goal.hypotheses if h not in self.numbers)
        self.short = Shortener(Goal(on_letters, problem.goal), problem.definitions)

    @property
    def _terms(self) -> list[Term]:
        return [self.problem.goal, *(line.term for line in self.lines)]

    def add(
        self, new: Term, why: Sequence[Prose] = (), may_assume: bool = False, otherwise: str = SIMPLIFY
    ) -> bool:
        """Add a line if it is proved equal to the last. A return to an earlier line drops the detour."""
        shown = [text(term) for term in self._terms]
        if text(new) in shown:
            self.keep(shown.index(text(new)))
            return False
        found = certify(self.prover, self.goal, self.current, new, may_assume)
        if found is not None:
            self.goal = found.goal
            self.conditions += found.conditions
            self.record(new, self._reason(why, found.theorem) or (otherwise,), found.theorem)
        return found is not None

    def record(self, term: Term, reason: Prose, theorem: Theorem) -> None:
        self.current = term
        self.lines.append(Line("=", term, reason))
        self.theorems.append(theorem)

    def restrict(self, conditions: Sequence[Term]) -> None:
        """Every line from here on holds only under these conditions."""
        self.goal, self._first_goal = self.goal.assuming(*conditions), self._first_goal.assuming(*conditions)
        self.conditions += conditions
        self._kinks = [*self._kinks, *conditions]
        self.short = Shortener(self.short.goal.assuming(*conditions), self.problem.definitions)

    def join_last_two(self) -> None:
        """Drop the last line but one, which changed too little to be worth showing."""
        *_, before, _dropped, _last = self._terms
        if found := certify(self.prover, self.goal, before, self.current):
            self.lines[-2:], self.theorems[-2:] = self.lines[-1:], [found.theorem]

    def restate_last(self, term: Term, theorem: Theorem) -> None:
        self.current = term
        self.lines[-1], self.theorems[-1] = self.lines[-1]._replace(term=term), theorem

    def keep(self, count: int) -> None:
        """Drop all but the first lines."""
        del self.lines[count:], self.theorems[count:]
        self.current = self.lines[-1].term if self.lines else self.problem.goal
        if not self.lines:
            self.goal, self.conditions = self._first_goal, list(self._kinks)

    def facts(self, theorem: Theorem) -> list[Prose]:
        stated = [hypothesis for hypothesis in self.problem.hypotheses if hypothesis not in self.numbers]
        return reasons.facts_used(theorem, stated, self.short)

    def _reason(self, why: Sequence[Prose], theorem: Theorem) -> Prose:
        """Adds the givens that the certificate cites, and the laws of inverses if no formula is cited."""
        theorem = without_idle_moments(theorem)
        said = {text(part) for clause in why for part in clause if isinstance(part, Term)}
        facts = [f for f in self.facts(theorem) if isinstance(f[0], str) or text(f[0]) not in said]
        if (BY_INDUCTION,) in why:
            facts = []
        if any(len(clause) == 1 and isinstance(clause[0], Term) for clause in why):
            givens = reasons.givens_used(theorem, self.problem.hypotheses)
            facts = [fact for fact in facts if fact in givens]
        return reasons.listed([*why, *facts[:_MOST_FACTS]], "; ")

    def apply(self, rewrite: Rewrite, is_tidied: bool = False, may_assume: bool = False) -> bool:
        """A rewrite that fails, or takes too long, is left out: a later one does its work."""
        with suppress(*FAILURES, BudgetSpent), budget(_WORK_PER_LINE):
            return self._add_rewritten(rewrite, is_tidied, may_assume)
        spend()  # raises if it was the caller's budget that ran out
        return False

    def _add_rewritten(self, rewrite: Rewrite, is_tidied: bool, may_assume: bool) -> bool:
        why: list[Prose] = []
        new = rewrite(self.short, self.current, why)
        if new is not self.current and is_tidied:
            new = algebra_steps.tidied(self.short, new)
        return new is not self.current and self.add(new, why, may_assume)


def has_explicit_matrix(*terms: Term) -> bool:
    return any(t.op is Op.MATRIX and all(arg.is_scalar for arg in t.args) for t in subterms(*terms))


def _numbers(problem: Problem) -> list[Term]:
    """The givens that only supply values in a worked example. They are used last."""
    if not has_explicit_matrix(problem.goal, *problem.hypotheses):
        return []
    return [hypothesis for hypothesis in problem.hypotheses if _supplies_a_value(hypothesis)]


def _supplies_a_value(hypothesis: Term) -> bool:
    if hypothesis.op is not Op.RELATION or hypothesis.data != "=":
        return False
    _, value = hypothesis.args
    return not value.free and value.op not in (Op.IDENTITY, Op.ZEROS)


def operators(term: Term) -> Iterator[Term]:
    """The outermost operators that a reader sees."""
    if term.op in OPERATORS:
        yield term
    elif term.op is not Op.NAMED or term.args[0].op is Op.ITERATE:
        for arg in term.args:
            yield from operators(arg)
