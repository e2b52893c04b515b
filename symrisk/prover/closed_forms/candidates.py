"""One optimum, read into the normal form, with the points that may attain it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from symrisk.kernel import Goal
from symrisk.kernel.limits import unused
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.calls import formula
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Poly, of
from symrisk.kernel.normal_form.rational_functions import together
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.substitution import substitute as put
from symrisk.kernel.optima import anywhere, constraints_at, feasibility, value_at, worse
from symrisk.language import ZERO, Domain, Op, Term, build, substitute
from symrisk.language.conditions import conditions
from symrisk.language.functions import FUNCTIONS, Trait
from symrisk.language.problem import conjuncts
from symrisk.language.table_formulas import term_of
from symrisk.prover.closed_forms import likelihood_points, stationary_points
from symrisk.prover.closed_forms.replacement import resolved
from symrisk.prover.closed_forms.roots import pieces, zeros_of
from symrisk.prover.closed_forms.support import (
    FAILURES,
    by_equations,
    context_for,
    holds,
    plainly,
    reduced,
    remembered,
    tidied,
    written,
)
from symrisk.prover.goal_search import Prover
from symrisk.prover.likelihoods import log_likelihood


def core(objective: Term, variable: Term) -> Term:
    """The objective without an outer norm or increasing function, which keep the order of points."""
    found = objective
    while True:
        if not variable.is_scalar and (logarithm := log_likelihood(objective)):
            return logarithm
        args = objective.args[:1] if objective.op is Op.NAMED else objective.args
        moving = [arg for arg in args if variable in arg.free]
        if len(moving) != 1:
            return found
        if objective.op is Op.NORM:
            return build.power(objective, 2)
        if objective.op is Op.FUNCTION and Trait.INCREASING in FUNCTIONS[objective.data].traits:
            found = moving[0]
        elif objective.op not in (Op.NAMED, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE):
            return found
        objective = moving[0]
        if not objective.is_scalar:
            return found


class Landscape:
    def __init__(self, prover: Prover, goal: Goal, optimum: Term) -> None:
        self.prover, self.goal, self.optimum = prover, goal, optimum
        self.variable = unused(optimum.args[0], goal.asking(optimum))
        raw = value_at(optimum, self.variable)
        self.objective = resolved(prover, anywhere(goal, optimum, self.variable), raw)
        self.constraints = [c for whole in constraints_at(optimum, self.variable) for c in conjuncts(whole)]
        self.bounds = [c for c in (*self.constraints, *conditions(raw)) if self._is_bound(c)]
        inside = goal.assuming(*(self.bounds if self.variable.is_scalar else ()), *conditions(raw))
        self.context = context_for(inside, self.objective, *self.constraints)
        self.unknown = self.context.read.setting.atom(self.variable)

    def _is_bound(self, statement: Term) -> bool:
        is_relation = statement.op is Op.RELATION and statement.args[0].is_scalar
        return is_relation and self.variable in statement.free and statement.data != "="

    def gap(self, relation: Term) -> Poly:
        return self.context.read(build.subtract(*relation.args))

    def simplified(self, poly: Poly) -> Poly:
        return by_equations(self.context, poly)

    @cached_property
    def height(self) -> Poly:
        """A function with the same stationary points as the objective."""
        return self.context.read(core(self.objective, self.variable))

    @cached_property
    def slopes(self) -> list[Poly]:
        """The derivative of each smooth piece of an objective in one scalar."""
        smooth = pieces(self.height, self.unknown)[0]
        slopes = [derivative(piece, self.unknown) for piece in smooth]
        has_words = any(
            self.unknown in atom.symbols and atom.weight > 6 for s in slopes for atom in s.atoms()
        )
        return [reduced(self.context, slope) if has_words else self.simplified(slope) for slope in slopes]

    def _terms(self, polys: list[Poly]) -> list[Term]:
        found = []
        for poly in dict.fromkeys(polys):
            with suppress(*FAILURES):
                found.append(written(poly))
        return found

    @cached_property
    def stationary(self) -> list[Term]:
        with suppress(*FAILURES):
            return self._terms([point for slope in self.slopes for point in zeros_of(slope, self.unknown)])
        return []

    @cached_property
    def joints(self) -> list[Term]:
        return self._terms(pieces(self.height, self.unknown)[1])

    @cached_property
    def ends(self) -> list[Term]:
        """Where the domain of one scalar may stop."""
        relations = [c for c in (*self.constraints, *self.bounds) if c.op is Op.RELATION]
        gaps = [self.gap(c) for c in relations if c.args[0].op is not Op.DETERMINANT]
        gaps = [piece for gap in gaps if gap.is_scalar for piece in pieces(gap, self.unknown)[0]]
        return self._terms([point for gap in gaps for point in zeros_of(gap, self.unknown)])

    @cached_property
    def special(self) -> list[Term]:
        """Where a slope vanishes because a function of the table is at one of its listed points."""
        calls = [a for a in nested_atoms(self.height) if a.kind is Kind.CALL and self.unknown in a.symbols]
        gaps = (
            call.args[0] - formula(term_of(point), {}) * side
            for call in calls
            for point, _ in FUNCTIONS[call.data].values()
            for side in (1, -1)
        )
        points = (point for gap in gaps for point in zeros_of(gap, self.unknown))
        return self._terms([p for p in points if any(not put(s, {self.unknown: p}) for s in self.slopes)])

    def _of_scalar(self) -> Iterator[Term]:
        points = [*self.stationary, *self.special, *self.joints, *self.ends]
        if self.variable.domain is Domain.REAL:
            yield from points
            return
        for point in (*points, ZERO, build.ONE):
            number = self.context.read(point).number
            yield from [point] if number is None else [build.number(number // 1 + up) for up in (0, 1)]

    @cached_property
    def _gradient(self) -> Poly:
        """Of the numerator, if the objective is a ratio."""
        numerator, denominator = together(self.height)
        is_ratio = any(self.unknown in atom.symbols for atom, _ in denominator)
        return derivative(numerator if is_ratio else self.height, self.unknown)

    @cached_property
    def has_logarithm(self) -> bool:
        """Of the variable, so that the objective is no quadratic."""
        return any(
            atom.kind is Kind.LOG and self.unknown in atom.symbols for atom in nested_atoms(self.height)
        )

    def _of_likelihood(self, gradient: Poly) -> Iterator[Poly]:
        if not self.variable.is_column:
            return likelihood_points.in_definite_matrices(gradient, self.unknown)
        return likelihood_points.on_simplex(gradient, self.unknown)

    def _of_matrix(self) -> Iterator[Poly]:
        if self.has_logarithm:
            yield from self._of_likelihood(derivative(self.height, self.unknown))
            return
        gradient = self.simplified(self._gradient)
        for atom, _ in together(self.height)[1]:
            if self.unknown in atom.symbols:  # a ratio of forms is best along a ray, as on an ellipsoid
                yield from stationary_points.rays(gradient, of(atom), self.unknown)
        relations = [c for c in self.constraints if c.op is Op.RELATION]
        equations = [self.gap(c) for c in relations if c.data == "="]
        others = [self.gap(c) for c in relations if c.data != "=" and c.args[0].is_scalar]
        for active in (equations, *([*equations, other] for other in others)):
            with suppress(*FAILURES):
                yield from stationary_points.stationary_points(gradient, active, self.unknown)
        if len(relations) == 1 and relations[0].args[0].is_scalar:
            left, right = relations[0].args
            power = 2 if Op.NORM in (left.op, right.op) else 1
            level = self.context.read(build.subtract(build.power(left, power), build.power(right, power)))
            yield from stationary_points.on_ellipsoid(gradient, level, self.unknown)

    @cached_property
    def candidates(self) -> list[Term]:
        """Not all of them are defined, or feasible."""
        found: list[Term] = []
        with suppress(*FAILURES):
            found.extend(self._of_scalar() if self.variable.is_scalar else map(written, self._of_matrix()))
        return list(dict.fromkeys(found)) or [build.zeros(self.variable.shape)]

    @cached_property
    def pulls(self) -> list[Term]:
        return self._terms(stationary_points.pulls(self._gradient, self.unknown))

    def is_feasible(self, point: Term, goal: Goal | None = None) -> bool:
        with suppress(*FAILURES):
            return all(
                plainly(self.prover, part) for part in feasibility(goal or self.goal, self.optimum, point)[0]
            )
        return False

    def feasible(self) -> Iterator[Term]:
        """At kinks there are many candidates, so those that are plainly no worse than the rest come first."""
        points = filter(self.is_feasible, self.candidates)
        if not self.variable.is_scalar or not self.joints:
            return points
        heights = {point: substitute(self.objective, {self.variable: point}) for point in points}

        def is_beaten(point: Term) -> bool:
            others = (worse(self.optimum, heights[other], heights[point], False) for other in heights)
            return not all(holds(self.prover, self.goal, relation) for relation in others)

        return iter(sorted(heights, key=is_beaten))

    def clamped(self) -> Iterator[Term]:
        """Optima that change formula: a point held between two ends, or soft thresholded."""
        if not self.variable.is_scalar or not self.optimum.free:
            return
        ends = [end for end in self.ends if self.is_feasible(end)]
        for point in self.stationary:
            for name, end in ((name, end) for name in ("max", "min") for end in ends):
                held = build.function(name, point, end)
                yield held
                yield from (
                    build.function("min", held, top) for top in ends if name == "max" and top is not end
                )
        if len(self.joints) == 1 and len(self.stationary) == 2:
            (joint,) = self.joints
            for one, other in (self.stationary, self.stationary[::-1]):
                both = build.add(build.function("max", one, joint), build.function("min", other, joint))
                yield both if joint is ZERO else build.subtract(both, joint)

    def value(self, point: Term) -> Term:
        """The objective at a feasible point, in short."""
        known = feasibility(self.goal, self.optimum, point)[1]
        return tidied(self.prover, known, resolved(self.prover, known, value_at(self.optimum, point)))


@remembered
def landscape(prover: Prover, goal: Goal, optimum: Term) -> Landscape:
    return Landscape(prover, goal, optimum)
