"""What a problem asks of an instance: its variables by role, and the conditions that guide their choice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product

from symrisk.errors import Undecided
from symrisk.language import (
    ONE,
    Domain,
    Op,
    Problem,
    Term,
    build,
    events,
    law_statements,
    rebuild,
    substitute,
    subterms,
)
from symrisk.language.conditions import conditions
from symrisk.language.term import BINDERS, VARIABLES
from symrisk.refuter import scalars
from symrisk.refuter.constraints import LEAST
from symrisk.refuter.failures import Undefined
from symrisk.refuter.hierarchy import misses_dependence, stated_laws
from symrisk.refuter.instance import Instance
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, NormalLaw
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.truth import is_ordering
from symrisk.refuter.valuation import bare

_MOMENTS = (Op.EXPECTATION, Op.COVARIANCE)
_MOST_LANDMARKS = 12
_MOST_BULK = 8


def is_random(term: Term) -> bool:
    return any(variable.domain is Domain.RANDOM for variable in term.free)


class Plan:
    """Everything here only steers the search. An instance is accepted by evaluating the problem itself."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.hypotheses = problem, problem.hypotheses
        self.definitions = tuple(d for d in problem.definitions if d.op is Op.NAMED and len(d.args) == 1)
        roots = (*self.hypotheses, problem.goal, *self.definitions)
        self.terms = list(subterms(*roots))
        self.sizes = self._sizes(frozenset().union(*(root.free for root in roots)))
        free = {variable for root in roots for variable in root.free}.difference(self.sizes)
        self.variables = [term for term in self.terms if term in free]
        self.calls = [term for term in self.terms if term.op is Op.APPLY]
        self.stand_ins = self._stand_ins()
        self.statements = [self._with_stand_ins(h) for h in self.hypotheses] + list(self._implied())
        self.statements += list(self._passed_back())

    def _sizes(self, free: frozenset[Term]) -> list[Term]:
        counts = [term.args[0] for term in self.terms if term.op is Op.FAMILY]
        self._extents = list(dict.fromkeys([*(size for term in self.terms for size in term.shape), *counts]))
        return [term for term in subterms(*self._extents) if term.op in VARIABLES and term in free]

    def _stand_ins(self) -> dict[Term, Term]:
        """A symbol for each value of an unknown function that a hypothesis mentions."""
        known = {*self.variables, *self.sizes}
        bound = {term.args[0] for term in self.terms if term.op in BINDERS}
        calls = [term for term in subterms(*self.hypotheses) if term.op is Op.APPLY] if self.calls else []
        fixed = [call for call in calls if call.free <= known - bound and not is_random(call)]
        return {call: build.symbol(f"value {index}", *call.shape) for index, call in enumerate(fixed)}

    def _with_stand_ins(self, term: Term) -> Term:
        if not self.stand_ins or not any(part in self.stand_ins for part in subterms(term)):
            return term
        return self.stand_ins.get(term) or rebuild(term, [self._with_stand_ins(arg) for arg in term.args])

    def _implied(self) -> Iterator[Term]:
        """Consequences of the problem that involve fewer variables, and so can be met earlier."""
        yield from (build.relation(size, ">=", ONE) for size in self._extents if size.op is Op.ADD)
        for term in self.terms:
            if term.op is Op.POWER and term.args[1] is build.MINUS_ONE:
                yield from _rank_bounds(term.args[0], term.shape.rows)
        for hypothesis in self.hypotheses:
            laws = [law for law, _ in stated_laws(hypothesis)]
            if any(law.op is Op.MIXTURE or law_statements.ranges(law) for law in laws):
                yield from conditions(hypothesis)
            elif hypothesis.op is Op.CONDITIONAL:
                yield from (sign for law in laws for sign in _semidefinite(law_statements.moments(law)[1]))
            elif hypothesis.op in (Op.LAW, Op.IID):
                yield from _semidefinite(law_statements.moments(hypothesis)[1])
            elif hypothesis.op is Op.RELATION and hypothesis.data == "=":
                yield from _implied_by_equation(*hypothesis.args)
                yield from _implied_by_equation(*hypothesis.args[::-1])
            elif is_ordering(hypothesis):
                yield from _diagonal_blocks(hypothesis)

    def _passed_back(self) -> Iterator[Term]:
        """If v = f is given, a bound on v is a bound on f."""
        bounds = [s for s in self.statements if s.op is Op.RELATION and s.data != "=" and not is_random(s)]
        for statement in self.statements:
            for variable, formula in outright(statement):
                if variable not in self.sizes:
                    yield from (substitute(b, {variable: formula}) for b in bounds if variable in b.free)

    @cached_property
    def law_parameters(self) -> frozenset[Term]:
        """Fixed symbols that share a hypothesis with a random one, or an equation with such a symbol."""
        tied = {variable for h in self.hypotheses if is_random(h) for variable in h.free}
        equations = [h.free.difference(self.sizes) for h in self.hypotheses if h.data == "="]
        for _ in equations:
            tied.update(*(free for free in equations if not free.isdisjoint(tied)))
        return frozenset(tied)

    @cached_property
    def with_laws(self) -> frozenset[Term]:
        """The variables that a statement of law mentions."""
        laws = [term for term in subterms(*self.hypotheses) if term.op in (Op.LAW, Op.IID)]
        return frozenset().union(*(law.free for law in laws))

    @cached_property
    def is_about_events(self) -> bool:
        """Whether it has events or variables in {0, 1}, and states no law."""
        randoms = [v for v in self.variables if is_random(v)]
        if self.with_laws or not randoms:
            return False
        is_binary = any(v.is_scalar and events.is_zero_or_one(v) in self.hypotheses for v in randoms)
        is_conditional = any(h.op is Op.CONDITIONAL for h in self.hypotheses)
        return (
            is_binary
            or is_conditional
            or any(events.form_of(term) or events.is_event(term) for term in self.terms)
        )

    @cached_property
    def misses_dependence(self) -> bool:
        """Whether the goal has variables with different laws that may depend on each other.

        In an instance they never do, so instances in which the goal holds are no evidence for it.
        """
        laws = [term for term in subterms(*self.hypotheses) if term.op in (Op.LAW, Op.IID)]

        def having(kind: type) -> set[Term]:
            subjects = (law.args[0] for law in laws if isinstance(EXACT_LAWS.get(law.data), kind))
            return {v for term in subjects for v in term.free & self.problem.goal.free if is_random(v)}

        apart = [h.free for h in self.hypotheses if h.op is Op.INDEPENDENT]
        pairs = product(having(FiniteLaw), having(NormalLaw))
        is_unstated = any(not any(set(pair) <= stated for stated in apart) for pair in pairs)
        return is_unstated or misses_dependence(self.hypotheses, self.problem.goal)

    @cached_property
    def with_moments(self) -> frozenset[Term]:
        """The variables in a hypothesis about moments."""
        return frozenset().union(*(h.free for h in self.hypotheses if has_moments(h)))

    @cached_property
    def with_outcomes(self) -> frozenset[Term]:
        """The variables in a relation that has to hold at every outcome."""
        plain = [h for h in self.hypotheses if is_outcome_relation(h)]
        return frozenset().union(*(hypothesis.free for hypothesis in plain))

    @cached_property
    def landmarks(self) -> list[Scalar]:
        """The constants in the problem, their roots and their inverses: where equality tends to happen."""
        found, scope = [NIL, UNIT, -UNIT], Instance().scope()
        for term in [t for t in self.terms if t.is_scalar and t.op in (Op.NUMBER, Op.DIVIDE) and not t.free][
            :_MOST_LANDMARKS
        ]:
            with suppress(Undefined, Undecided):
                value = scope(term)
                found += [value, -value, scalars.inverse(value), scalars.root(value)]
        return list(filter(scalars.is_exact, found))

    @cached_property
    def bulk(self) -> int:
        """How many times the usual work to allow, because of large explicit sizes."""
        sizes = [int(size.data) for size in self._extents if size.op is Op.NUMBER]
        return min(1 + max(sizes, default=1) ** 2 // 500, _MOST_BULK)

    def is_whole(self, variable: Term) -> bool:
        return variable.domain in LEAST or variable in self.sizes


def outright(statement: Term) -> Iterator[tuple[Term, Term]]:
    """Each symbol that the statement equates to a formula without it, and that formula."""
    if statement.op is Op.RELATION and statement.data == "=":
        for side, other in (statement.args, statement.args[::-1]):
            if side.op is Op.SYMBOL and side not in other.free:
                yield side, other


def has_moments(statement: Term) -> bool:
    return any(term.op in _MOMENTS for term in subterms(statement))


def is_outcome_relation(statement: Term) -> bool:
    return not any(term.op in (*_MOMENTS, Op.LAW, Op.IID, Op.INDEPENDENT) for term in subterms(statement))


def _rank_bounds(matrix: Term, rank: Term) -> Iterator[Term]:
    """A product has no greater rank than any size it passes through."""
    matrix = bare(matrix)
    factors = matrix.args if matrix.op is Op.MULTIPLY else (matrix,)
    sizes = dict.fromkeys(size for factor in factors if not factor.is_scalar for size in factor.shape)
    return (build.relation(rank, "<=", size) for size in sizes if size is not rank and size is not ONE)


def _semidefinite(matrix: Term) -> Iterator[Term]:
    if matrix.op is Op.MULTIPLY and matrix.args[-1].op is Op.IDENTITY:
        matrix = build.multiply(*matrix.args[:-1])
    is_square = matrix.op is Op.POWER and matrix.args[1] is build.TWO and matrix.is_scalar
    if matrix.free and not is_square and not is_random(matrix):
        yield build.relation(matrix, ">=" if matrix.is_scalar else "succeq", build.zeros(matrix.shape))


def _diagonal_blocks(ordering: Term) -> Iterator[Term]:
    whole, bound = map(bare, ordering.args)
    if whole.op is Op.MATRIX and bound.op is Op.ZEROS and len(whole.args) == whole.data**2:
        blocks = [block for block in whole.args[:: whole.data + 1] if block.is_square]
        yield from (build.relation(block, ordering.data, build.zeros(block.shape)) for block in blocks)


def _implied_by_equation(side: Term, other: Term) -> Iterator[Term]:
    if side.op is Op.RANK:
        yield from _rank_bounds(side.args[0], other)
    elif other.op is Op.IDENTITY or (other.op is Op.MULTIPLY and other.args[-1].op is Op.IDENTITY):
        yield from _rank_bounds(side, other.shape.rows)
    if side.op is Op.COVARIANCE and side.args[0] is side.args[1]:
        yield from _semidefinite(other)
    elif side.op is Op.EXPECTATION and side.args[0].op is Op.MULTIPLY:
        first, *rest = side.args[0].args
        if rest == [build.transpose(first)]:
            yield from _semidefinite(other)
