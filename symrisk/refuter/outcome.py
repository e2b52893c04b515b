"""What one instance says about a goal."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term, subterms
from symrisk.language.term import STATEMENTS
from symrisk.refuter import law_tests, matrices
from symrisk.refuter.better_point import find_rival, sides
from symrisk.refuter.definedness import is_defined
from symrisk.refuter.derivatives_and_limits import infinite_side
from symrisk.refuter.failures import Diverges, NoOptimum, Undefined
from symrisk.refuter.instance import Instance, Value
from symrisk.refuter.plan import Plan
from symrisk.refuter.probability_space import is_random
from symrisk.refuter.truth import compare, gap, holds, links
from symrisk.refuter.valuation import Valuation

_OUTCOME_TRIES = 40


@dataclass(frozen=True)
class Counterexample:
    """An instance that satisfies every given, and in which `link`, a part of the claim, is false.

    `at` holds further values that show it: indices, an outcome of the random variables at which the sides
    were read, or a better point for an optimum. A side is None if it has no value to show.
    """

    instance: Instance
    link: Term
    left: Value | None
    right: Value | None
    note: str = ""
    at: tuple[tuple[Term, Value], ...] = ()


class Status(Enum):
    UNDEFINED = auto()
    OPEN = auto()  # defined, and not decided
    HOLDS = auto()
    FAILS = auto()


class Judgement(NamedTuple):
    status: Status
    reason: str = ""
    counterexample: Counterexample | None = None


def judge(plan: Plan, instance: Instance, contest: bool = True) -> Judgement:
    """Judge the goal in an instance of the hypotheses. `contest` allows a search for better points."""
    scope, goal = instance.scope(), plan.problem.goal
    for term in (*plan.definitions, *([] if goal.op in STATEMENTS else [goal])):
        if not is_defined(scope, term):
            return Judgement(Status.UNDEFINED, _why_undefined(scope, term))
    if goal.op not in STATEMENTS:
        return Judgement(Status.OPEN, "the goal is an expression")
    try:
        parts = [_judge_link(instance, inner, link, contest) for inner, link in links(scope, goal)]
    except (Undefined, Undecided) as error:
        return Judgement(Status.UNDEFINED, error.cause)
    gravity = (Status.UNDEFINED, Status.FAILS, Status.OPEN, Status.HOLDS)
    return min(parts, key=lambda part: gravity.index(part.status), default=Judgement(Status.HOLDS))


def _why_undefined(scope: Valuation, term: Term) -> str:
    try:
        scope(term)
    except (Undefined, Undecided) as error:
        return error.cause
    return ""


def _judge_link(instance: Instance, scope: Valuation, link: Term, contest: bool) -> Judgement:
    try:
        if holds(scope, link):
            return Judgement(Status.HOLDS)
        return Judgement(Status.FAILS, counterexample=_explained(instance, scope, link))
    except NoOptimum as error:
        return _without_optimum(instance, scope, link, error.cause)
    except Undefined as error:
        to_infinity = isinstance(error, Diverges) and any(map(infinite_side, link.args))
        return Judgement(Status.OPEN if to_infinity else Status.UNDEFINED, error.cause)
    except Undecided as error:
        if not all(is_defined(scope, part) for part in _expressions(link)):
            return Judgement(Status.UNDEFINED, error.cause)
        if link.data == "=" and (infinite := _with_infinite_mean(instance, scope, link)):
            return infinite
        beaten = _beaten(instance, scope, link) if contest else None
        return beaten or Judgement(Status.OPEN, error.cause)


def _with_infinite_mean(instance: Instance, scope: Valuation, link: Term) -> Judgement | None:
    """An infinite mean equals no number."""
    shown = _shown(instance, scope, link, "the mean is infinite")
    for side, other in zip(link.args, (shown.right, shown.left), strict=True):
        if other is not None and law_tests.is_infinite(scope, side):
            return Judgement(Status.FAILS, counterexample=shown)
    return None


def _expressions(link: Term) -> list[Term]:
    if link.op is Op.MIXTURE:
        return [link.args[0]]
    is_whole = link.op in STATEMENTS or link.op is Op.GROUP
    return [part for arg in link.args for part in _expressions(arg)] if is_whole else [link]


def _without_optimum(instance: Instance, scope: Valuation, link: Term, cause: str) -> Judgement:
    """An equation says that its optimum exists, and that an optimal point is the only one."""
    alone = sum(term.op is Op.OPTIMUM for term in subterms(link)) == 1
    for _, other, _ in sides(link) if alone else ():
        if is_defined(scope, other) and not infinite_side(other):
            if beaten := _beaten(instance, scope, link):
                return beaten
            if link.data == "=":
                return Judgement(Status.FAILS, counterexample=_shown(instance, scope, link, cause))
    return Judgement(Status.UNDEFINED, cause)


def _beaten(instance: Instance, scope: Valuation, link: Term) -> Judgement | None:
    found = find_rival(scope, link)
    if found is None:
        return None
    variable, rival = found
    objective = next(optimum.args[1] for optimum, _, _ in sides(link) if optimum.args[0] is variable)
    shown = _shown(instance, scope, link, rival.note)
    at = (*shown.at, (variable, Value(rival.point)), (objective, Value(rival.value)))
    return Judgement(Status.FAILS, counterexample=replace(shown, at=at))


def _shown(instance: Instance, scope: Valuation, link: Term, note: str = "") -> Counterexample:
    values: list[Value | None] = [None, None]
    for place, side in enumerate(link.args if link.op is Op.RELATION else ()):
        with suppress(Undefined, Undecided):
            values[place] = instance.value(scope(side))
    indices = [
        v
        for v in scope.values
        if v in link.free and scope.values[v] is not instance.values.get(v) and v not in instance.formulas
    ]
    at = tuple((index, Value(scope.values[index])) for index in indices)
    return Counterexample(instance, link, values[0], values[1], note, at)


def _explained(instance: Instance, scope: Valuation, link: Term) -> Counterexample:
    if link.op in (Op.LAW, Op.MIXTURE):
        return _wrong_law(instance, scope, link)
    if link.op is Op.CONDITIONAL:
        return _shown(instance, scope, link, "the conditional law is another one")
    if link.op is not Op.RELATION:
        return _shown(instance, scope, link, "the variables do not have this joint law")
    shown = _shown(instance, scope, link)
    if shown.left and shown.right and not is_random(shown.left.array) and not is_random(shown.right.array):
        return shown
    for seed in range(_OUTCOME_TRIES):
        point = instance.space.sample(seed if seed < 2 else seed - 2)
        # Whole numbers read better, but may lie outside the support of a named law.
        rounded = seed < 2 and link.data in ("=", "<=", ">=") and not instance.space.variates.all
        pinned = scope.at({k: fmpq(value.round()) for k, value in point.items()} if rounded else point)
        with suppress(Undefined, Undecided):
            if not compare(gap(pinned, link), link.data):
                random = [pair for pair in instance.assignments() if instance.space.used(pair[1])]
                outcome = tuple((name, Value(pinned(name))) for name, _ in random if name.free <= link.free)
                shown = _shown(
                    instance, pinned, link, "it fails with positive probability, as at this outcome"
                )
                return replace(shown, at=shown.at + outcome)
    return replace(shown, note="it fails with positive probability")


def _wrong_law(instance: Instance, scope: Valuation, link: Term) -> Counterexample:
    space, shown = instance.space, _shown(instance, scope, link)
    try:
        subject, stated = scope(link.args[0]), law_tests.components(scope, link)
    except Undecided:
        return replace(shown, note="it takes values that this law does not")
    if link.data not in ("any", "normal") or space.uses_variates(subject):
        if link.data != "any" and (found := law_tests.differing_moment(space, subject, stated)):
            order, actual, claimed = found
            note = "the means differ" if order == 1 else f"the moments of order {order} differ"
            return replace(shown, left=Value(actual), right=Value(claimed), note=note)
        if link.data != "any":
            return replace(shown, note="the law is another one")
    mean, covariance = stated[0].parameters
    for name, actual, claimed in (
        ("means", matrices.each(space.mean, subject), mean),
        ("covariances", space.covariances(subject, subject), covariance),
    ):
        with suppress(Undecided):
            if not matrices.vanishes(matrices.subtract(actual, claimed)):
                return replace(shown, left=Value(actual), right=Value(claimed), note=f"the {name} differ")
    return replace(shown, note=f"the mean and covariance are as claimed, but the law is not {link.data}")
