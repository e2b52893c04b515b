"""What a user wants to explore: some curves, their variables, and what is given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from symrisk.bridge import Posed
from symrisk.bridge.numerical import numerical_to_sympy, rounded
from symrisk.bridge.rational_functions import without_overflow
from symrisk.budget import DEFAULT_WORK, budget
from symrisk.deriving import derivation, reasons
from symrisk.deriving.derivation import in_words
from symrisk.deriving.shortest_form import contains
from symrisk.errors import BudgetSpent, Undecided
from symrisk.evaluation.array_names import arrays_in, is_array
from symrisk.kernel import root_goal
from symrisk.language import ZERO, Given, Op, Problem, Term, build, subterms
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.numerical_note import numerical_note
from symrisk.optima.curve import Curve, Piece
from symrisk.printing import Prose
from symrisk.prover.closed_forms.support import holds
from symrisk.prover.tactics import new_prover
from symrisk.reading.intent.supports import require_optima_within_supports

_WORK_FOR_A_CONDITION = 50_000
_TO_DERIVE = (Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM, Op.ITERATE)


@dataclass(frozen=True)
class Study:
    """The last curve is the objective. `constraints` mention a variable, and `hypotheses` do not."""

    curves: tuple[Curve, ...]
    variables: tuple[Term, ...]
    constraints: tuple[Term, ...]
    hypotheses: tuple[Term, ...]
    posed: Posed
    values: Mapping[Term, Term]  # already put in
    inherited: tuple[Term, ...] = ()  # the constraints and hypotheses that the subject brought
    is_numerical: bool = False  # whether it has measured data
    measured: Mapping[Term, Term] = field(default_factory=dict)  # the matrices whose ranks are reported

    @property
    def terms(self) -> list[Term]:
        return [*(term for curve in self.curves for term in curve.terms), *self.constraints, *self.hypotheses]

    def changed(self, change: Callable[[Term], Term]) -> Study:
        constraints, hypotheses, inherited = (
            tuple(map(change, terms)) for terms in (self.constraints, self.hypotheses, self.inherited)
        )
        curves = tuple(curve.changed(change) for curve in self.curves)
        return replace(
            self, curves=curves, constraints=constraints, hypotheses=hypotheses, inherited=inherited
        )

    def in_closed_form(self) -> Study:
        """With the moments, derivatives and the like in the curves worked out."""

        def closed(term: Term) -> Term:
            if term.op in STATEMENTS or not contains(term, *_TO_DERIVE):
                return term
            with within(DEFAULT_WORK, "closed form"):
                return derivation(self.problem(term).assuming(*self.constraints)).term

        return replace(self, curves=tuple(curve.changed(closed) for curve in self.curves))

    def to_sympy(self, term: Term) -> Any:
        """For measured data, a number that is not short is a Float."""
        if arrays_in(term):
            return numerical_to_sympy(term, self.posed.symbols)
        value = self.posed.to_sympy(term)
        return without_overflow(rounded(value) if self.is_numerical else value)

    def inheriting(self, conditions: Sequence[Term]) -> Study:
        new = [c for c in dict.fromkeys(conditions) if c not in (*self.constraints, *self.hypotheses)]
        moving = [condition for condition in new if not condition.free.isdisjoint(self.variables)]
        return replace(
            self,
            constraints=(*self.constraints, *moving),
            hypotheses=(*self.hypotheses, *(c for c in new if c not in moving)),
            inherited=(*self.inherited, *new),
        )

    def within_piece(self, at: int) -> Study:
        """A curve of one piece has no value outside it, so the piece's relations are conditions."""
        curves = list(self.curves)
        first, *others = curves[at].pieces
        if others or not first.where:
            return self
        curves[at] = curves[at]._replace(pieces=(Piece(first.value),))
        return replace(self, curves=tuple(curves)).inheriting(first.where)

    @cached_property
    def conditions(self) -> list[Term]:
        """What the subject takes for granted, and the user's own statements do not imply."""
        stated = tuple(s for s in (*self.hypotheses, *self.constraints) if s not in self.inherited)
        goal, implied = root_goal(replace(self, hypotheses=stated).problem(ZERO)), []
        for condition in self.inherited:
            with suppress(BudgetSpent), budget(_WORK_FOR_A_CONDITION):
                implied += [condition] * holds(new_prover(), goal, condition)
        return [condition for condition in self.inherited if condition not in implied]

    @property
    def caveats(self) -> list[Prose]:
        """A sentence each, as needed, on the conditions, the reading of the givens, and measured data."""
        where = reasons.listed(map(in_words, self.conditions), ", ", " and ") if self.conditions else ()
        found: list[Prose] = (
            [("This holds where ", *where, "; other values were not considered.")] if where else []
        )
        found += filter(None, [self.posed.problem.notable_reading])
        return [*found, numerical_note(self.measured)] if self.is_numerical else found

    @property
    def parameters(self) -> list[Term]:
        roots = [*(term for curve in self.curves for term in curve.terms), *self.constraints]
        return [symbol for symbol in free_symbols(*roots) if symbol not in self.variables]

    def problem(self, goal: Term) -> Problem:
        return Problem((Given("", self.hypotheses, defines=self.posed.problem.definitions),), goal)

    def optimum(self, kind: str) -> Term:
        """One optimum inside another. A constraint goes with the last variable that it mentions."""
        term, left = self.curves[-1].pieces[0].value, list(self.constraints)
        for variable in reversed(self.variables):
            own = [constraint for constraint in left if variable in constraint.free]
            term, left = build.optimum(kind, variable, term, own), [c for c in left if c not in own]
        require_optima_within_supports(self.problem(term))
        return term


@contextmanager
def within(work: int, wanted: str) -> Iterator[None]:
    try:
        with budget(work):
            yield
    except BudgetSpent as error:
        raise Undecided(f"no {wanted} was proved: {error.cause}") from error


def free_symbols(*roots: Term) -> list[Term]:
    """In order of use, with sizes last."""
    free = {symbol for root in roots for symbol in root.free if not is_array(symbol)}
    parts = list(subterms(*roots))
    return [
        term for term in subterms(*roots, *(size for part in parts for size in part.shape)) if term in free
    ]
