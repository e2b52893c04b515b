"""Proving the value of a limit or an infinite series, and finding it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import factorial
from typing import Any

from symrisk.kernel import Goal, Proof, replaced, subgoals
from symrisk.kernel.limits import INFINITIES, NULL, far_out, is_continuous, is_fixed, step_of_powers, unused
from symrisk.kernel.normal_form.poly import Poly
from symrisk.language import ONE, ZERO, Op, Term, build, substitute, subterms, unfold
from symrisk.language.conditions import conditions
from symrisk.prover.closed_forms import matrix_powers
from symrisk.prover.closed_forms.asymptotics import AsymptoticForm
from symrisk.prover.closed_forms.replacement import closed_form, resolve, stated_value
from symrisk.prover.closed_forms.support import (
    FAILURES,
    Method,
    defined,
    holds,
    last_index,
    plainly,
    replacing,
    split,
    tidied,
    written,
)
from symrisk.prover.goal_search import Prover

_BOOSTS = (0, 2, 8)


@dataclass(frozen=True)
class LimitPlan:
    """A kernel rule that may give a limit at ∞ this value, and a method for its last goal."""

    value: Term
    rule: str
    parameters: tuple[object, ...] = ()
    finish: Method | None = None


def _standard(variable: Term, body: Term) -> Iterator[LimitPlan]:
    """The standard limits whose term the body is, found by trying its own pieces as their arguments."""
    first, last = (body.args[0], body.args[-1]) if body.args else (body, body)
    options: list[tuple[Any, ...]] = [("reciprocal",), ("exp", first)]
    if first.op is Op.POWER and body is step_of_powers(first.args[0], variable):
        yield LimitPlan(build.zeros(body.shape), "steps_of_powers", (first.args[0],))
    if last.op is Op.POWER:
        options.append(("log over power", last.args[1]))
        if first.op is Op.POWER:
            options += [("geometric", last.args[0], first.args[1], by_norm) for by_norm in (False, True)]
    options += [("over log", last.args[0])] if last.op is Op.FUNCTION and last.data == "log" else []
    for name, *arguments in options:
        with suppress(*FAILURES):
            if NULL[name](variable, *arguments).term is body:
                yield LimitPlan(build.zeros(body.shape), "vanishing", (name, *arguments))


def _taylor(goal: Goal, variable: Term, body: Term) -> Iterator[LimitPlan]:
    if body.op is not Op.MULTIPLY or len(body.args) != 2 or body.args[0].args[:1] != (variable,):
        return
    order, small = body.args[0].args[-1], unused(build.symbol("h"), goal.asking(body), variable)
    term = replaced(body.args[1], build.divide(ONE, variable), small)
    if variable not in term.free and order.op is Op.NUMBER and order.data.denominator == 1 and order.data > 0:
        slope = term
        for _ in range(int(order.data)):
            slope = build.derivative(small, slope)
        value = build.multiply(build.number(Fraction(1, factorial(int(order.data)))), slope)
        yield LimitPlan(substitute(value, {small: ZERO}), "taylor", (small, term, int(order.data)))


def _explicit(prover: Prover, far: Goal, variable: Term, body: Term) -> tuple[Term, list[tuple[Term, Term]]]:
    """The body without sequences, means and hidden poles, and the replacements that make it so."""
    inside = far.assuming(*conditions(body))
    pairs = resolve(prover, inside.asking(body))
    for old, new in pairs:
        body = replaced(body, old, new)
    for old, new in matrix_powers.opened_resolvents(prover, inside, body, variable):
        pairs.append((old, new))
        body = replaced(body, old, new)
    if not is_continuous(body, [variable]):
        body = tidied(prover, inside, body)
    return unfold(body), pairs


def _by_continuity(prover: Prover, goal: Goal, variable: Term, body: Term) -> Iterator[LimitPlan]:
    claim = build.equation(build.limit(variable, body, build.INFINITY), build.zeros(body.shape))
    *_, far = far_out(goal.asking(claim))
    explicit, pairs = _explicit(prover, far, variable, body)
    doubtful = [c for c in conditions(body) if variable in c.free and c.op is Op.RELATION]
    doubtful = [unfold(c) for c in doubtful if c.args[0].is_scalar and not holds(prover, far, c)]
    exponents = [p.args[0] for p in subterms(explicit) if p.data == "exp" and variable in p.free]
    for boost, anchor in [
        *((boost, None) for boost in _BOOSTS),
        *((0, u) for u in exponents if exponents[1:]),
    ]:
        form = AsymptoticForm(prover, goal, variable, explicit, boost, anchor)
        with suppress(*FAILURES):
            yield from _plans_of(form, form.poly(form.abstract(explicit)), doubtful, tuple(pairs))
        if len(form.parts) == 1 and not exponents:
            return


def _plans_of(
    form: AsymptoticForm, poly: Poly, doubtful: list[Term], pairs: tuple[tuple[Term, Term], ...]
) -> Iterator[LimitPlan]:
    for version in form.regular(poly):
        with suppress(*FAILURES):
            value, term = written(form.at_limit(version)), written(version)
            if defined(form.prover, form.goal, form.value(term)):
                nearby = list(dict.fromkeys(sign for condition in doubtful for sign in form.signs(condition)))
                nearby += [build.relation(form.small, "<", ONE)] if len(form.parts) > 1 else []
                finish = replacing(form.prover, pairs, partial(plainly, form.prover))
                yield LimitPlan(value, "continuity", (term, form.used(term, *nearby), *nearby), finish)
                return


def _plans(prover: Prover, goal: Goal, limit: Term) -> Iterator[LimitPlan]:
    variable, body, _ = limit.args
    yield from _standard(variable, body)
    yield from _taylor(goal, variable, body)
    if body.op is Op.POWER and body.args[1] is variable and not body.is_scalar:
        for plan in matrix_powers.power_limits(prover, goal, body):
            yield LimitPlan(plan.value, "continuity", plan.continuity_parameters, plan.prove_form)
    yield from _by_continuity(prover, goal, variable, body)


def _restated(goal: Goal) -> Iterator[tuple[Any, ...]]:
    """The rules, with their parameters, that may turn the claim into limits at ∞."""
    term, value = goal.claim.args
    if term.op is Op.SUM:
        if last_index(term) is build.INFINITY:
            yield ("series",)
        return
    variable, _, target = term.args
    if target is not build.INFINITY or variable in value.free:
        is_two_sided = not term.data and target not in INFINITIES
        yield from (("toward_infinity", side) for side in (("", "-", "+") if is_two_sided else ("",)))


def by_limit(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    sides = stated_value(goal, Op.LIMIT, Op.SUM)
    if not sides or not is_fixed(goal.claim):
        return
    term, value = sides
    if term.op is Op.SUM or list(_restated(goal)):
        yield from (prover.by(goal, *restated) for restated in _restated(goal))
    elif value in INFINITIES:
        yield split(
            prover, goal, "diverging", (), *[partial(_by_plan, prover)] * len(subgoals(goal, "diverging"))
        )
    else:
        yield _by_plan(prover, goal)


def _by_plan(prover: Prover, goal: Goal) -> Proof | None:
    """A finite limit at ∞, or a plain goal that comes with one."""
    if not stated_value(goal, Op.LIMIT):
        return plainly(prover, goal)
    limit, _ = goal.claim.args
    for plan in _plans(prover, goal, limit):
        finish = [plan.finish] if plan.finish else []
        if proof := split(prover, goal, plan.rule, plan.parameters, *finish):
            return proof
    return None


def guess_limit(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    asked = goal.asking(build.equation(term, build.zeros(term.shape)))
    *_, target = term.args
    if term.op is Op.SUM or target is not build.INFINITY:
        for restated in _restated(asked):
            last = subgoals(asked, *restated)[-1]
            yield from filter(None, [closed_form(prover, last, last.claim.args[0])])
        return
    with suppress(*FAILURES):
        for plan in _plans(prover, goal, term):
            yield tidied(prover, goal, plan.value)
    yield from INFINITIES if term.is_scalar else ()
