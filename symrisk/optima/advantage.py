"""Where one risk is lower than another, as a condition that the kernel proves to be exact."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from symrisk.api import require_meaning
from symrisk.deriving import Derivation, Explanation, shortest
from symrisk.deriving.derivation import Typeset
from symrisk.deriving.line_proofs import certify
from symrisk.deriving.reasons import listed
from symrisk.errors import Undecided
from symrisk.evaluation.arrays import float_term
from symrisk.evaluation.floats import in_floats
from symrisk.kernel import Goal, Theorem, negation, root_goal
from symrisk.kernel.normal_form.rational_functions import factorise
from symrisk.language import ONE, ZERO, Term, build
from symrisk.optima.description import rounded
from symrisk.optima.extrema import WORK, formula_of
from symrisk.optima.measured import Interval, is_clearly_lower, prepared, where_lower
from symrisk.optima.study import Study, within
from symrisk.optima.study_input import read_study
from symrisk.printing import Line, Prose, prose
from symrisk.prover.closed_forms.roots import coefficients
from symrisk.prover.closed_forms.support import context_for, reduced, sign_of, written
from symrisk.prover.goal_search import Prover
from symrisk.prover.tactics import new_prover
from symrisk.prover.theorems import theorem


@dataclass(frozen=True, repr=False)
class Advantage(Typeset):
    """The first risk is strictly lower exactly where `statement` holds, among the values that are allowed."""

    study: Study
    steps: Derivation
    statement: Term | bool
    theorems: tuple[Theorem, ...]

    @property
    def is_numerical(self) -> bool:
        """Whether it rests on measured data, and so on floating point."""
        return self.study.is_numerical

    @cached_property
    def condition(self) -> Any:
        """A SymPy relation, or true or false. It includes those of `conditions` that compare scalars."""
        is_constant = isinstance(self.statement, bool)
        found = sp.S(self.statement) if is_constant else self.study.to_sympy(self.statement)  # type: ignore[arg-type]
        return sp.And(found, *(c for c in self.conditions if isinstance(c, sp.Rel)))

    @cached_property
    def conditions(self) -> list[Any]:
        """What the two risks take for granted. Nothing is said about other values."""
        return list(map(self.study.posed.to_sympy, self.study.conditions))

    @cached_property
    def difference(self) -> Any:
        """The second risk less the first."""
        return self.study.to_sympy(self.steps.term)

    @property
    def derivation(self) -> Explanation:
        return Explanation((self.steps, self._conclusion(), *self.study.caveats))

    def _conclusion(self) -> Prose:
        if isinstance(self.statement, bool):
            words = ("not ", "") if self.study.conditions else ("never ", "always ")
            return (f"The first is {words[self.statement]}lower.",)
        if self.is_numerical and self.statement.data in ("<", ">") and not self.statement.args[1].free:
            return ("The first is lower where ", *_roughly(self.statement), ".")
        return ("The first is lower exactly when ", self.statement, ".")

    def paragraphs(self, form: str) -> list[str]:
        return [prose(words, form) for words in (self._conclusion(), *self.study.caveats)]


@dataclass(frozen=True, repr=False)
class NumericalAdvantage(Advantage):
    """The first is lower on these intervals, by a search in floating point. Nothing is proved."""

    intervals: tuple[Interval, ...] = ()

    @classmethod
    def of(cls, study: Study, intervals: list[Interval]) -> NumericalAdvantage:
        lower, higher = (curve.pieces[0].value for curve in study.curves)
        problem = study.problem(build.subtract(higher, lower))
        return cls(study, Derivation(problem, problem.goal, (), ()), bool(intervals), (), tuple(intervals))

    @cached_property
    def condition(self) -> Any:
        found = sp.Or(*(sp.And(*map(self.study.to_sympy, interval)) for interval in self.intervals))
        return sp.And(found, *(c for c in self.conditions if isinstance(c, sp.Rel)))

    @property
    def derivation(self) -> Explanation:
        return Explanation((self._conclusion(), *self.study.caveats))

    def _conclusion(self) -> Prose:
        if not any(self.intervals):
            return super()._conclusion()
        ways = [listed(map(_roughly, interval), ", ", " and ") for interval in self.intervals]
        return ("The first is lower where ", *listed(ways, ", or ", ", or "), ".")


def _roughly(comparison: Term) -> Prose:
    variable, edge = comparison.args
    side, number = "above" if comparison.data == ">" else "below", float_term(in_floats(edge).item()).data
    return (variable, f" is {side} {rounded(number)}")


def beats(
    first: Any,
    second: Any,
    variable: Any = None,
    given: Any = (),
    *,
    values: Mapping[Any, Any] | None = None,
    work: int = WORK,
) -> Advantage:
    """Where the first risk or formula is strictly lower than the second.

    The condition is solved for `variable` if it is linear in it, with a coefficient whose sign is known.
    """
    formulas = {"first": formula_of(first, values), "second": formula_of(second, values)}
    study = read_study(formulas, [] if variable is None else [variable], given, (), values, [first, second])
    study = study.within_piece(0).within_piece(1)
    if any(piece.where for curve in study.curves for piece in curve.pieces):
        raise Undecided("a Piecewise cannot be compared; compare one piece at a time, under its condition")
    if study.is_numerical:
        if not study.variables and len(study.parameters) == 1:
            return beats(first, second, study.parameters[0].name, given, values=values, work=work)
        study, is_for_grid = prepared(study)
        if is_for_grid:
            return NumericalAdvantage.of(study, where_lower(study))
        if not any(curve.pieces[0].value.free for curve in study.curves):
            return NumericalAdvantage.of(
                study, [()] * is_clearly_lower(*(c.pieces[0].value for c in study.curves))
            )
    lower, higher = (curve.pieces[0].value for curve in study.curves)
    problem = study.problem(build.subtract(higher, lower)).assuming(*study.constraints)
    require_meaning(problem)
    with within(work, "condition"):
        prover, goal = new_prover(), root_goal(problem)
        context = context_for(goal, problem.goal)
        gap = shortest(goal, written(reduced(context, context.read(problem.goal))), problem.definitions)
        found = certify(prover, goal, problem.goal, gap)
        if found is None:
            raise Undecided("the difference of the two could not be brought to a closed form")
        steps = Derivation(problem, problem.goal, (Line("=", gap),), (found.theorem,))
        claim = build.relation(gap, ">", ZERO)
        for statement in _statements(prover, found.goal, gap, study.variables):
            if proofs := _equivalence(prover, found.goal, claim, statement):
                return Advantage(study, steps, statement, (found.theorem, *proofs))
    return Advantage(study, steps, claim, (found.theorem,))


def _statements(prover: Prover, goal: Goal, gap: Term, variables: tuple[Term, ...]) -> Iterator[Term | bool]:
    """Guesses, the plainest first. A factor that keeps one sign is left out."""
    yield from (True, False)
    context = context_for(goal, gap)
    number, factors = factorise(context.read(gap))
    rest = context.read(ONE if number > 0 else build.MINUS_ONE)
    for base, power in factors:
        sign = sign_of(prover, goal, written(base))
        rest *= base ** (1 if power % 2 else 2) if sign is None else -1 if sign == "<" and power % 2 else 1
    for variable in variables:
        unknown = context.read.setting.atom(variable)
        parts = coefficients(rest, unknown)
        degree = max(parts)
        if degree and set(parts) <= {0, degree} and (sign := sign_of(prover, goal, written(parts[degree]))):
            edge = build.divide(written(-parts.get(0, rest * 0)), written(parts[degree]))
            left = variable if degree == 1 else build.power(variable, build.number(degree))
            yield build.relation(left, sign, shortest(goal, edge))
    if len(factorise(rest)[1]) == 1:
        sides = [
            [part for part in rest.summands() if (next(iter(part.terms.values())) > 0) == up]
            for up in (False, True)
        ]
        less, more = (
            shortest(goal, written(sum(side, rest * 0) * way))
            for side, way in zip(sides, (-1, 1), strict=True)
        )
        yield build.relation(less, "<", more) if less.free else build.relation(more, ">", less)
    yield build.relation(shortest(goal, written(rest)), ">", ZERO)


def _equivalence(prover: Prover, goal: Goal, claim: Term, statement: Term | bool) -> list[Theorem]:
    """The theorems that the claim holds where the statement does, and fails elsewhere."""
    if isinstance(statement, bool):
        goals = [goal.asking(claim if statement else negation(claim))]
    else:
        needed, known = goal.obligations(statement)
        goals = [
            *needed,
            known.assuming(statement).asking(claim),
            known.assuming(negation(statement)).asking(negation(claim)),
        ]
    found = []
    for each in goals:
        if (proved := theorem(each, prover, WORK // 16)) is None:
            return []
        found.append(proved)
    return found
