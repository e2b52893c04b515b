"""Asking the kernel for a proof, and the refuter for an exact counterexample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from symrisk.budget import budget
from symrisk.documents.context import trees
from symrisk.documents.context.facts import Condition
from symrisk.documents.judging.differences import Pair, narrowings
from symrisk.documents.judging.trials import Fit, Trial
from symrisk.errors import SymriskError
from symrisk.kernel import root_goal
from symrisk.language import Problem
from symrisk.printing import prose
from symrisk.prover.theorems import theorem
from symrisk.reading.resolver import Shapes, Symbol, pose
from symrisk.reading.resolver.tree import (
    ONE,
    ZERO,
    Binder,
    Call,
    Derivative,
    Expr,
    Moment,
    Operation,
    Optimum,
    Variable,
    rewritten,
    walk,
)
from symrisk.refuter import QUICK, examine
from symrisk.verdicts import Verdict, decide
from symrisk.verdicts.report import counterexample_lines

_WORK_PER_PROOF, _WORK_PER_REFUTATION = 40_000, 150_000


def is_proved(problem: Problem, has_witness: bool) -> bool:
    """A proof counts only beside a witness.

    Looking for an exact one is dear, so a numeric one is taken if known.
    """
    try:
        with budget(8 * _WORK_PER_PROOF):
            is_theorem = theorem(root_goal(problem), work=_WORK_PER_PROOF) is not None
            return is_theorem and (has_witness or bool(decide(problem, 8 * _WORK_PER_PROOF)))
    except SymriskError:
        return False


class Proof(NamedTuple):
    conditions: tuple[Condition, ...]


def proof(trial: Trial) -> Proof | None:
    """Of what differs between the sides, if that is equal too, and otherwise of the whole."""
    fit, goal = trial.fit, trial.goal
    if not isinstance(fit, Fit):
        return None
    attempts = [[goal]]
    if trees.is_equation(goal):
        narrowest = next(pairs for pairs in reversed(list(narrowings(*goal.args))) if _all_hold(trial, pairs))
        attempts.insert(0, [trees.equation(*pair) for pair in narrowest])
    for goals in attempts[: 1 if attempts[0] == attempts[-1] else 2]:
        if all(_proves(part, fit, bool(trial.holds)) for part in goals):
            averaged = trees.names(*(part for part in goals if trees.is_about_chance(part)))
            fixed = (symbol for symbol in fit.randomness.presumed_fixed if symbol.stem in averaged)
            presumed = (
                Condition(f"{s.latex} is not random", rf"{s.latex} \text{{ is fixed}}") for s in fixed
            )
            return Proof((*trial.conditions, *presumed))
    return None


def _all_hold(trial: Trial, pairs: Sequence[Pair]) -> bool:
    if list(pairs) == [trial.goal.args] or not pairs:
        return True
    return trial.sample is not None and all(trial.sample.holds(trees.equation(*pair)) for pair in pairs)


def _with_named_derivatives(goal: Expr, fit: Fit) -> tuple[Expr, Shapes]:
    """The kernel cannot know that an unknown function has a derivative, so each such derivative becomes a
    name.
    """
    shapes = dict(fit.shapes.of)
    named: dict[Expr, Symbol] = {}

    def change(part: Expr) -> Expr | None:
        if not isinstance(part, Derivative):
            return part if isinstance(part, Binder | Moment) else None
        if trees.is_number(part.body):
            return ZERO
        if not isinstance(part.body, Call) or part not in fit.shapes.parts or fit.hypotheses:
            return part
        name = named.setdefault(part, Symbol(r"\mathrm{slope}", primes=len(named)))
        shapes[name] = fit.shapes.parts[part]
        return Variable((), name)

    return rewritten(goal, change), replace(fit.shapes, of=shapes)


def _proves(goal: Expr, fit: Fit, has_witness: bool) -> bool:
    goal, shapes = _with_named_derivatives(goal, fit)
    try:
        posed = pose(goal, fit.hypotheses, shapes, fit.randomness)
    except SymriskError:
        return False
    return is_proved(posed.problem, has_witness)


def counterexample(trial: Trial) -> tuple[str, ...] | None:
    """An exact one, in which nothing is abstracted and no hypothesis is left out."""
    fit = trial.fit
    if not isinstance(fit, Fit) or len(fit.facts) < len(trial.facts) or _has_matrix_exponent(trial, fit):
        return None
    try:
        with budget(4 * _WORK_PER_REFUTATION):
            posed = pose(trial.goal, fit.hypotheses, fit.shapes, fit.randomness)
            if posed.abstracted or posed.dropped:
                return None
            with budget(_WORK_PER_REFUTATION):
                findings = examine(posed.problem, QUICK)
            verdict = Verdict("refuted", posed.problem, findings=findings)
            return lines_of(verdict) if findings.refuted and not _lacks_an_optimum(trial, verdict) else None
    except SymriskError:
        return None


def _has_matrix_exponent(trial: Trial, fit: Fit) -> bool:
    """The statement language takes e^A entry by entry, and an author may mean the series."""
    exponents = (
        part.args[0] for part in walk(trial.goal) if isinstance(part, Operation) and part.word == "exp"
    )
    return any(ONE not in fit.shapes.parts.get(exponent, (ONE,)) for exponent in exponents)


def _lacks_an_optimum(trial: Trial, verdict: Verdict) -> bool:
    """Authors write min for inf, and pass over the degenerate cases in which none is attained."""
    example = verdict.counterexample
    has_optimum = any(isinstance(part, Optimum) for part in walk(trial.goal))
    return (
        has_optimum
        and example is not None
        and not example.at
        and (example.left is None or example.right is None)
    )


def lines_of(verdict: Verdict) -> tuple[str, ...]:
    example = verdict.counterexample
    return tuple(prose(line, "text") for line in counterexample_lines(example)) if example else ()
