"""Deriving: each kind of rewrite has its turn, and a line is kept only once the kernel has checked it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from symrisk.budget import budget, spend
from symrisk.deriving import algebra, calculus, moments, reasons
from symrisk.deriving.certifying import certify
from symrisk.deriving.length import length
from symrisk.deriving.record import Converter, Derivation
from symrisk.deriving.rewrites import Rewrite, added
from symrisk.deriving.shortening import FAILURES, MOMENTS, OPERATORS, Shortener, by_entries, contains
from symrisk.errors import BudgetSpent, InputError, Undecided
from symrisk.kernel import Goal, Theorem, root_goal
from symrisk.language import Given, Op, Problem, Term, build, substitute, subterms
from symrisk.language.term import STATEMENTS
from symrisk.printing import Line, Prose, summands, text
from symrisk.search.tactics import new_prover

_WORK_PER_LINE = 1_000_000
_MOST_FACTS = 3


class Chain:
    """A derivation while it is being made."""

    def __init__(self, problem: Problem, defined: Sequence[Term] = ()) -> None:
        """`defined` are conditions that hold without being among the givens."""
        if problem.goal.op in STATEMENTS:
            raise InputError("this is a statement; only an expression can be derived or simplified")
        self.problem, self.prover = problem, new_prover()
        self.goal, self.current = root_goal(problem).assuming(*defined), problem.goal
        self.lines: list[Line] = []
        self.theorems: list[Theorem] = []
        self.conditions: list[Term] = []
        self.numbers = _numbers(problem)
        on_letters = tuple(h for h in self.goal.hypotheses if h not in self.numbers)
        self.short = Shortener(Goal(on_letters, problem.goal), problem.definitions)

    def add(
        self, new: Term, why: Sequence[Prose] = (), may_assume: bool = False, otherwise: str = "simplify"
    ) -> bool:
        """Append a line if it is new and can be proved equal to the last one."""
        if text(new) == text(self.current):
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

    def join_last_two(self) -> None:
        """For a line too slight to stand alone. The next one takes its place, and keeps its own reason."""
        before = [self.problem.goal, *(line.term for line in self.lines)][-3]
        if found := certify(self.prover, self.goal, before, self.current):
            self.lines[-2:], self.theorems[-2:] = self.lines[-1:], [found.theorem]

    def keep(self, count: int) -> None:
        """Drop all but the first lines."""
        del self.lines[count:], self.theorems[count:]
        self.current = self.lines[-1].term if self.lines else self.problem.goal
        self.conditions = self.conditions if self.lines else []

    def facts(self, theorem: Theorem) -> list[Prose]:
        return reasons.facts_used(theorem, self.problem.hypotheses, self.short)

    def _reason(self, why: Sequence[Prose], theorem: Theorem) -> Prose:
        """The givens that the certificate cites are added, and the laws of inverses if nothing else is said."""
        said = {text(part) for clause in why for part in clause if isinstance(part, Term)}
        facts = [f for f in self.facts(theorem) if isinstance(f[0], str) or text(f[0]) not in said]
        if any(len(clause) == 1 and isinstance(clause[0], Term) for clause in why):
            facts = [f for f in facts if any(f[0] in subterms(h) for h in self.problem.hypotheses)]
        return reasons.listed([*why, *facts[:_MOST_FACTS]], "; ")

    def apply(self, rewrite: Rewrite, is_tidied: bool = False, may_assume: bool = False) -> bool:
        """A rewrite that fails, or takes too long, is left out: a later one does its work."""
        why: list[Prose] = []
        with suppress(*FAILURES, BudgetSpent), budget(_WORK_PER_LINE):
            new = rewrite(self.short, self.current, why)
            if new is not self.current and is_tidied:
                new = algebra.tidied(self.short, new)
            return new is not self.current and self.add(new, why, may_assume)
        spend()
        return False

    def work_out(self) -> None:
        has_operators = contains(self.current, *OPERATORS)
        self.apply(algebra.open_operators)
        self.apply(algebra.open_moving)
        if contains(self.current, *MOMENTS):
            self._moments()
        if contains(self.current, Op.DERIVATIVE):
            self.apply(calculus.first_of_two, may_assume=True)
            self.apply(calculus.differentiate, may_assume=True)
        if not has_operators:
            self.apply(algebra.open_names)
            self.apply(algebra.cycle)
        self.finish()

    def _moments(self) -> None:
        self.apply(moments.substitute_definitions)
        is_slight = False
        for rewrite in (
            moments.by_linearity,
            moments.split,
            moments.bilinear,
            moments.condition,
            moments.moments_out,
        ):
            before = self.current
            if self.apply(rewrite):
                if is_slight:
                    self.join_last_two()
                is_plain = rewrite in (moments.by_linearity, moments.bilinear) and len(self.lines) > 1
                is_slight = is_plain and len([*_operators(self.current)]) == len([*_operators(before)])
        self.apply(moments.evaluate, is_tidied=True, may_assume=True)

    def finish(self) -> None:
        self.apply(algebra.cancel)
        self.apply(algebra.collect)
        if self.numbers or _has_explicit_matrix(self.current):
            self.apply(self._with_numbers)
            self.apply(self._added_up)

    def _with_numbers(self, _: Shortener, term: Term, why: list[Prose]) -> Term:
        why.append(("put in the values",))
        parts = [by_entries(self.goal, part) for part in summands(term)]
        return build.add(*parts) if term.is_scalar else added(parts, term.shape)

    def _added_up(self, _: Shortener, term: Term, why: list[Prose]) -> Term:
        why.append(("add",))
        new = by_entries(self.goal, term)
        return new if length(new) < length(term) else term

    def derivation(self, convert: Converter | None = None, is_open_ended: bool = False) -> Derivation:
        """An open-ended one was asked for a closed form, so it says what it has left unevaluated."""
        left = tuple(dict.fromkeys(_operators(self.current))) if is_open_ended else ()
        lines, theorems = tuple(self.lines), tuple(self.theorems)
        return Derivation(
            self.problem, self.problem.goal, lines, theorems, tuple(self.conditions), left, None, convert
        )


def _has_explicit_matrix(*terms: Term) -> bool:
    return any(t.op is Op.MATRIX and all(arg.is_scalar for arg in t.args) for t in subterms(*terms))


def _numbers(problem: Problem) -> list[Term]:
    """The givens that only supply values in a worked example. They are used last."""
    if not _has_explicit_matrix(problem.goal, *problem.hypotheses):
        return []
    equations = [h for h in problem.hypotheses if h.op is Op.RELATION and h.data == "="]
    return [h for h in equations if not h.args[1].free and h.args[1].op not in (Op.IDENTITY, Op.ZEROS)]


def _operators(term: Term) -> Iterator[Term]:
    if term.op in OPERATORS:
        yield term
    elif term.op is not Op.NAMED:
        for arg in term.args:
            yield from _operators(arg)


def derivation(problem: Problem, convert: Converter | None = None) -> Derivation:
    """The closed form of an expression, with steps. Raises Undecided if no step can be made."""
    chain = Chain(problem)
    chain.work_out()
    found = chain.derivation(convert, is_open_ended=True)
    is_stuck = any(term.op not in MOMENTS for term in found.unevaluated)
    if is_stuck or (not found.lines and found.unevaluated):
        raise Undecided(f"no closed form was found for {text(found.unevaluated[0])}{_obstacle(chain)}")
    if not found.lines:
        raise Undecided(f"no shorter form was found for {text(problem.goal)}{_obstacle(chain)}")
    return found


def _obstacle(chain: Chain) -> str:
    try:
        chain.short.read(chain.current)
    except Undecided as error:
        return f": {error.cause}"
    if contains(chain.current, *MOMENTS):
        return ": the givens do not fix this moment"
    return "".join(f": {cause}" for cause in chain.prover.obstacles[:1])


def continued(before: Derivation, values: Mapping[Term, Term], givens: Sequence[Given]) -> Derivation:
    """The first new theorem says that the start, with the values put in, equals the first new line."""

    def put(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(substitute(term, values) for term in terms)

    old = [replace(g, statements=put(g.statements), defines=put(g.defines)) for g in before.problem.givens]
    start, last = put((before.problem.goal, before.term))
    problem = Problem((*old, *givens), start).assuming(*put(before.conditions))
    chain = Chain(problem)
    shown = [build.equation(s, v) for s, v in values.items() if s.shape == v.shape and reasons.is_brief(v)]
    why = ("with ", *reasons.named(shown)) if len(shown) == len(values) < 3 else ("put in the values",)
    if _has_explicit_matrix(last) or not last.free:
        last = build.add(*(by_entries(chain.goal, part) for part in summands(last)))
    else:
        last = algebra.tidied(chain.short, last)
    found = certify(chain.prover, chain.goal, start, last, may_assume=True)
    if found is None:
        raise Undecided("the result could not be checked with these values")
    chain.goal, chain.conditions = found.goal, [*put(before.conditions), *found.conditions]
    chain.record(last, why, found.theorem)
    chain.finish()
    after = chain.derivation(before.convert, is_open_ended=True)
    lines, theorems = before.lines + after.lines, before.theorems + after.theorems
    return replace(after, start=before.start, lines=lines, theorems=theorems, name=before.name)


def shortest(goal: Goal, term: Term, names: Sequence[Term] = ()) -> Term:
    """The shortest form found that the kernel confirms, with no new condition. `names` are definitions."""
    goal = goal.asking(term)
    options = []
    with suppress(*FAILURES):
        options.append(Shortener(goal, names).shortest(term))
    with suppress(*FAILURES):
        options += [by_entries(goal, term)] if _has_explicit_matrix(term, *goal.hypotheses) else []
    prover = new_prover()
    for option in reversed(options):
        if option is not term and certify(prover, goal, term, option):
            return option
    return term
