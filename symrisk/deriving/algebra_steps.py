"""The steps that need no operator: opening names, cycling a trace, cancelling, collecting, and numbers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from symrisk.deriving import reasons
from symrisk.deriving.length import length
from symrisk.deriving.measure_steps import formula_of
from symrisk.deriving.product_steps import neat
from symrisk.deriving.rewrites import Rewrite, added, at_each, factors_of
from symrisk.deriving.shortest_form import (
    CALCULUS,
    FAILURES,
    MOMENTS,
    OPERATORS,
    Shortener,
    by_entries,
    contains,
    is_conditional,
    is_conditional_name,
    needs_working_out,
    preferred,
)
from symrisk.kernel import Goal
from symrisk.language import ONE, Op, Term, build, derived, rebuild, substitute, subterms, unfold
from symrisk.printing import Prose, summands

_WORTH_COLLECTING = 0.8  # summands of different origins stay apart unless joining them saves this much


def _open_operator(short: Shortener, name: Term, why: list[Prose]) -> Term:
    if not contains(name, *MOMENTS, *CALCULUS) or is_conditional_name(name):
        return name
    why.append((reasons.DEFINITION, name))
    return open_operators(short, formula_of(name), why)


open_operators = at_each((Op.NAMED,), _open_operator)


def _open_dependent_names(short: Shortener, binder: Term, why: list[Prose]) -> Term:
    """Write out the names that depend on the variable of a derivative, limit or optimum."""
    variable, *_ = binder.args

    def opened(_: Shortener, name: Term, own: list[Prose]) -> Term:
        if found := derived.operands(name):  # such as tanh(u), which is no definition of the user's
            function, arguments = found
            return derived.DERIVED[function](*(open_each(short, argument, own) for argument in arguments))
        own.append((reasons.DEFINITION, name))
        value, *_arguments = name.args
        return value if variable in name.free and value.op is not Op.ITERATE else name

    open_each = at_each((Op.NAMED,), opened)
    return rebuild(binder, [open_each(short, arg, why) for arg in binder.args])


open_dependent_names = at_each(CALCULUS, _open_dependent_names)


def open_names(short: Shortener, term: Term, why: list[Prose]) -> Term:
    """Write out the names that the simplified form no longer has, where that lets something cancel."""
    result = short.shortest(term)
    kept = {part for part in subterms(result) if part.op is Op.NAMED}
    opened: list[Term] = []

    def visit(_: Shortener, name: Term, __: list[Prose]) -> Term:
        if contains(name, Op.MATRIX, *OPERATORS) or (name in kept and result is not name):
            return name
        opened.append(name)
        return at_each((Op.NAMED,), visit)(short, name.args[0], [])

    if result is term and term.op is not Op.NAMED:
        return term
    if result in kept and result is not term:  # as in P² = P
        kept.clear()
    new = at_each((Op.NAMED,), visit)(short, term, [])
    why.append((reasons.DEFINITION, *reasons.named(opened)))
    return new


def _unroll(_: Shortener, iterate: Term, why: list[Prose]) -> Term:
    state, counter, step, start, first, wanted = iterate.args
    why.append((reasons.RECURRENCE,))
    if wanted is first:
        return start
    if wanted.op is not Op.ADD or wanted.args[-1] is not ONE:
        return iterate
    before = build.add(*wanted.args[:-1])
    previous = rebuild(iterate, (state, counter, step, start, first, before))
    return substitute(step, {state: previous, counter: before})


unroll = at_each((Op.ITERATE,), _unroll)


def _cycle(short: Shortener, trace: Term, why: list[Prose]) -> Term:
    """Rotate the factors of a trace, if that brings together factors that cancel."""
    factors = factors_of(trace.args[0])
    rotations = [build.multiply(*factors[at:], *factors[:at]) for at in (0, *range(len(factors) - 1, 0, -1))]
    best = min(rotations, key=lambda rotation: length(unfold(short.shortest(rotation))))
    why.append(("cyclic trace",))
    return trace if best is rotations[0] else build.trace(best)


cycle = at_each((Op.TRACE,), _cycle)


def _each_summand(short: Shortener, term: Term, change: Callable[[Shortener, Term], Term]) -> Term:
    """Change each summand by itself, and leave alone the operators that are still to be worked out."""
    if term.op is not Op.NAMED and needs_working_out(term):
        return rebuild(term, [_each_summand(short.within(term), arg, change) for arg in term.args])
    if term.op in (Op.SYMBOL, Op.FAMILY, Op.RELATION) or needs_working_out(term):
        return term
    parts = []
    for part in summands(term):
        new = part
        with suppress(*FAILURES):
            new = change(short, part)
        parts.append(preferred(part, new))
    return added(parts, term.shape)


def _plainer(short: Shortener, term: Term) -> Term:
    """Multiplying out a sum of matrices is a step of its own."""
    has_sum = any(part.op is Op.ADD and not part.is_scalar for part in subterms(term))
    new = short.plain(term)
    return term if has_sum and length(new) > _WORTH_COLLECTING * length(term) else new


def tidied(short: Shortener, term: Term) -> Term:
    return _each_summand(short, neat(term), _plainer)


def cancel(short: Shortener, term: Term, why: list[Prose]) -> Term:
    new = _each_summand(short, term, Shortener.shortest)
    if new is not term and not needs_working_out(term):
        removed = added((part for part in summands(term) if part not in summands(new)), term.shape)
        brought = added((part for part in summands(new) if part not in summands(term)), new.shape)
        why.extend(reasons.projections(short, removed, brought))
    return new


def collect(short: Shortener, term: Term, why: list[Prose]) -> Term:
    if needs_working_out(term):
        return term
    new = preferred(term, short.shortest(term))
    if any(map(is_conditional, subterms(term))) and not any(map(is_conditional, subterms(new))):
        why.append(("the tower rule",))
    else:
        why.append(("collect terms",) if len(summands(term)) > 1 else ())
    if contains(new, *MOMENTS) and contains(short.goal.claim, *MOMENTS):
        return new if 2 * length(new) <= length(term) and new is not short.goal.claim else term
    has_fewer = len(summands(new)) < len(summands(term)) and not any(
        p.op is Op.ADD for p in subterms(*summands(new))
    )
    return new if length(new) <= _WORTH_COLLECTING * length(term) or has_fewer else term


def put_in_values(goal: Goal) -> Rewrite:
    def rewrite(_: Shortener, term: Term, why: list[Prose]) -> Term:
        why.append(("put in the values",))
        return each_by_entries(goal, term)

    return rewrite


def each_by_entries(goal: Goal, term: Term) -> Term:
    """A summand that comes to 0 keeps its place, so that its label does."""
    return build.add(*(by_entries(goal, part) for part in summands(term)))


def add_up(goal: Goal) -> Rewrite:
    def rewrite(_: Shortener, term: Term, why: list[Prose]) -> Term:
        why.append(("add",))
        return min(term, by_entries(goal, term), key=length)

    return rewrite
