"""A NumPy function of a design and responses, as an estimator. It is read, and never run."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from symrisk import code
from symrisk.errors import InputError, ShapeError, Undecided
from symrisk.express import express
from symrisk.kernel import root_goal
from symrisk.language import ONE, Given, Op, Problem, Term, build, substitute, subterms, unfold
from symrisk.language.conditions import conditions
from symrisk.linear_algebra.quantities import Quantity
from symrisk.models.affine_maps import AffineMap, Estimator
from symrisk.models.letters import Letters
from symrisk.models.linearity import slope
from symrisk.printing import text
from symrisk.prover.theorems import theorem

_SIZES = build.size("n"), build.size("p")
_AXES = "rows", "columns"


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
        because = "only scalars can be fixed; for a fixed matrix, use Linear(A) or LeastSquares(weights=)"
        self.values = [Quantity.read(e.default, e.name).expect(1, 1, because) for e in parameters[2:]]
        if taken := [each.name for each in parameters if build.size(each.name) in _SIZES]:
            raise InputError(f"{taken[0]} is a size of the design; give that argument another name")
        self._arguments, self._rule, self._formula = self._read([each.name for each in parameters])

    def __repr__(self) -> str:
        return f"{self.function.__name__}: {text(self._formula)}"

    def _read(self, names: list[str]) -> tuple[list[Term], AffineMap, Term]:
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

    def _require_true_sizes(self, letters: Letters, design: Term) -> None:
        """A global n or p was read as a size of the design, so it must not be another number."""
        from symrisk.code.source import outside_numbers  # it imports latexify too

        numbers = outside_numbers(self.function)
        for size, length, axis in zip(_SIZES, map(letters.length, design.shape), _AXES, strict=True):
            if size.name in numbers and numbers[size.name] != length and str(length) != size.name:
                raise InputError(
                    f"{self.function.__name__} uses the global {size.name} = {numbers[size.name]}, and the "
                    f"design has {length} {axis}; read the size off .shape, or rename the global"
                )

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        self._require_true_sizes(letters, design)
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
        return AffineMap(substitute(matrix, values), offset and substitute(offset, values))


def _inverted(formula: Term) -> Iterator[Term]:
    for condition in conditions(formula):
        if condition.op is Op.RELATION and condition.data == "!=":
            left = condition.args[0]
            yield left.args[0] if left.op is Op.DETERMINANT else left


def _linear_rule(formula: Term, responses: Term) -> AffineMap | None:
    """Read off the matrix, and have the kernel confirm it."""
    goal = root_goal(Problem((Given(""),), formula))
    offsets = (None, substitute(formula, {responses: build.zeros(responses.shape)}))
    for written in (lambda: formula, lambda: express(goal.context().read(formula))):
        with suppress(ShapeError, Undecided):
            matrix = slope(written(), responses)
            for rule in (AffineMap(matrix, offset) for offset in offsets):
                if theorem(goal.asking(build.equation(formula, rule.applied(responses)))):
                    return rule
    return None
