"""A NumPy function of a design and responses, as an estimator. It is read, and never run."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from symrisk import code
from symrisk.errors import InputError, ShapeError, Undecided
from symrisk.kernel import root_goal
from symrisk.language import (
    ONE,
    Given,
    Op,
    Problem,
    Shape,
    Term,
    build,
    substitute,
    subterms,
    transform,
    unfold,
)
from symrisk.language.conditions import conditions
from symrisk.models.estimators import Estimator, Rule
from symrisk.models.letters import Letters
from symrisk.models.quantities import Quantity
from symrisk.printing import summands, text
from symrisk.search.express import express
from symrisk.search.theorems import theorem

_SIZES = build.size("n"), build.size("p")


class Coded(Estimator):
    """`function(X, y, ...)`. Any further arguments are scalars, fixed by their defaults or by `partial`."""

    is_written_out = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function.func if isinstance(function, partial) else function
        if not inspect.isfunction(self.function) or (isinstance(function, partial) and function.args):
            raise InputError(
                f"{function!r} must be a Python function, or a partial of one with keywords only"
            )
        parameters = list(inspect.signature(function).parameters.values())
        if len(parameters) < 2:
            raise InputError(f"{self.function.__name__} must take the design and the responses")
        if unset := [each.name for each in parameters[2:] if each.default is each.empty]:
            raise InputError(f"{self.function.__name__} needs a value for {unset[0]}: use functools.partial")
        self.values = [Quantity.read(each.default, each.name).expect(1, 1) for each in parameters[2:]]
        self._arguments, self._rule, self._formula = self._read([each.name for each in parameters])

    def __repr__(self) -> str:
        return f"{self.function.__name__}: {text(self._formula)}"

    def _read(self, names: list[str]) -> tuple[list[Term], Rule, Term]:
        from symrisk.code.generator import symbol_name  # it imports latexify, which may be missing

        shapes = [r"^{n \times p}", "^n", *[""] * len(self.values)]
        givens = [
            rf"{symbol_name(name)} \in \mathbb{{R}}{shape}" for name, shape in zip(names, shapes, strict=True)
        ]
        problem = code.problem_from(self.function, givens).problem
        arguments = [given.declares[0] for given in problem.givens]
        formula = unfold(problem.goal)
        if formula.shape != (_SIZES[1], ONE):
            raise ShapeError(
                f"{self.function.__name__} must return one coefficient for each column of the design"
            )
        rule = _linear_rule(formula, arguments[1])
        if rule is None:
            raise InputError(
                f"{self.function.__name__} is not seen to be linear in {names[1]}: {text(formula)}"
            )
        return arguments, rule, formula

    def rule(self, letters: Letters, design: Term) -> Rule:
        own_design, responses, *scalars = self._arguments
        values = {own_design: design, **dict(zip(_SIZES, design.shape, strict=True))}
        values |= {s: letters.letter(s.name, value) for s, value in zip(scalars, self.values, strict=True)}
        for term in _inverted(self._formula):
            if responses not in term.free:
                letters.require_full_rank(
                    substitute(term, values), f"{self.function.__name__} cannot invert it"
                )
        matrix, offset, _ = self._rule
        for term in subterms(matrix):
            if term.op is Op.PSEUDOINVERSE:
                letters.rank(substitute(term.args[0], values))
        return Rule(substitute(matrix, values), offset and substitute(offset, values))


def _inverted(formula: Term) -> Iterator[Term]:
    for condition in conditions(formula):
        if condition.op is Op.RELATION and condition.data == "!=":
            left = condition.args[0]
            yield left.args[0] if left.op is Op.DETERMINANT else left


def _linear_rule(formula: Term, responses: Term) -> Rule | None:
    """Put the identity in place of the responses, and have the kernel confirm the outcome."""
    goal = root_goal(Problem((Given(""),), formula))
    unit = build.identity(responses.shape.rows)
    for written in (lambda: formula, lambda: express(goal.context().read(formula))):
        try:
            parts = summands(written())
            moving = [substitute(part, {responses: unit}) for part in parts if responses in part.free]
            fixed = [part for part in parts if responses not in part.free]
            matrix = build.add(*moving or [build.zeros(Shape(formula.shape.rows, unit.shape.rows))])
            rule = Rule(_without_units(matrix), build.add(*fixed) if fixed else None)
            if theorem(goal.asking(build.equation(formula, rule.applied(responses)))):
                return rule
        except (ShapeError, Undecided):
            continue
    return None


def _without_units(matrix: Term) -> Term:
    def tidied(term: Term) -> Term:
        is_idle = term.op is Op.MULTIPLY and term.args[-1].op is Op.IDENTITY and not term.args[-2].is_scalar
        return build.multiply(*term.args[:-1]) if is_idle else term

    return transform(matrix, tidied)
