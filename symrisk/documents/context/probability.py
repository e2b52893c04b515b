"""The rules of probability, as rewritings that leave only joint probabilities and densities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Fact, Standing
from symrisk.documents.context.idioms import ALWAYS, guessed
from symrisk.documents.context.rules import DENSITIES, Rule, substituted
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    ONE,
    Add,
    Binder,
    Call,
    Divide,
    Expr,
    Integral,
    Moment,
    Multiply,
    Negate,
    Operation,
    Power,
    Relation,
    Sum,
    Unstated,
    Variable,
    walk,
)


def joints(goal: Expr) -> Iterator[Rule]:
    """Each probability or density in terms of joint ones: p(a | b) is p(a, b)/p(b), in any order of a and
    b.
    """
    for call in dict.fromkeys(part for part in walk(goal) if isinstance(part, Call)):
        if call.symbol.letter in DENSITIES and set(call.separators) <= {",", "|"}:
            bar = call.separators.index("|") + 1 if "|" in call.separators else len(call.arguments)
            value = _joint(call, call.arguments)
            value = Divide((value, _joint(call, call.arguments[bar:]))) if call.arguments[bar:] else value
            if value != call:
                yield Rule(
                    call, value, Fact(trees.equation(call, value), Standing.DEFINED, ALWAYS), is_exact=True
                )


def _joint(like: Call, events: Sequence[Expr]) -> Expr:
    """By inclusion and exclusion, only intersections remain."""
    for position, event in enumerate(events):
        rest = [*events[:position], *events[position + 1 :]]
        match event:
            case Operation(word="intersection"):
                return _joint(like, [*rest, *event.args])
            case Operation(word="union", args=(first, second)):
                both = Negate((_joint(like, [*rest, first, second]),))
                return Add((_joint(like, [*rest, first]), _joint(like, [*rest, second]), both))
            case Operation(word="difference", args=(first, second)):
                return Add((_joint(like, [*rest, first]), Negate((_joint(like, [*rest, first, second]),))))
            case Power(args=(first, Variable(symbol=Symbol(letter="c" | "C")))):
                return Add((_joint(like, rest), Negate((_joint(like, [*rest, first]),))))
    ordered = sorted(set(events), key=repr)
    return Call((*like.indices, *ordered), like.symbol._replace(arity=len(ordered))) if ordered else ONE


def _outcome(event: Expr) -> Expr:
    """The x of X = x."""
    return event.right if isinstance(event, Relation) and event.sign == "=" else event


def marginals(goal: Expr) -> Iterator[Rule]:
    """A density sums to 1. Beside a sum over y, p(x) is the sum of p(x, y)."""
    parts = list(dict.fromkeys(walk(goal)))
    totals = [part for part in parts if isinstance(part, Sum | Integral) and _is_over_everything(part)]
    calls = [part for part in parts if isinstance(part, Call) and part.symbol.letter in DENSITIES]
    for total in totals:
        body = total.body
        is_density = (
            isinstance(body, Call) and _is_density(body) and _outcome(body.arguments[0]) == total.variable
        )
        if is_density and isinstance(body, Call) and body.separators[:1] != (",",):
            words = f"{body.at.written or body.symbol.latex} is a density"
            yield Rule(total, ONE, guessed(trees.equation(total, ONE), words), is_exact=True)
    for marginal in calls:
        for joint in (
            call for call in calls if call.symbol.stem == marginal.symbol.stem and not call.separators
        ):
            spare = [_outcome(event) for event in joint.arguments if event not in marginal.arguments]
            over = next((total for total in totals if [total.variable] == spare), None)
            if (
                over is not None
                and len(joint.arguments) == len(marginal.arguments) + 1
                and not marginal.separators
            ):
                value = over.with_args((over.variable, joint, *over.args[2:]))
                words = f"the sum or integral is over all values of {over.variable!r}"
                yield Rule(marginal, value, guessed(trees.equation(marginal, value), words), is_exact=True)
                break


def _is_over_everything(total: Binder) -> bool:
    return (
        isinstance(total.args[3], Unstated)
        or not trees.mentioned(*total.args[2:])
        and not trees.is_number(total.args[3])
    )


def _is_density(call: Call) -> bool:
    """p(x), or a law with its parameters, as in Gam(x; a, b)."""
    is_plain = call.symbol.letter in DENSITIES and len(call.arguments) == 1
    return is_plain or call.separators[:1] in ((";",), ("|",))


def means(goal: Expr) -> Iterator[Rule]:
    """Beside a sum or an integral against one density, a mean is that sum or integral."""
    weighted = {
        (total.with_args((total.variable, density, *total.args[2:])))
        for total in walk(goal)
        if isinstance(total, Sum | Integral)
        and isinstance(total.variable, Variable)
        and _is_over_everything(total)
        for density in _factors(total.body)
        if isinstance(density, Call)
        and density.symbol.letter in DENSITIES
        and _outcome(density.arguments[0]) == total.variable
    }
    if len(weighted) != 1:
        return
    (total,) = weighted
    value, density = total.args[:2]
    for mean in dict.fromkeys(part for part in walk(goal) if isinstance(part, Moment) and part.word == "E"):
        if not trees.is_about_chance(*mean.args) and not mean.conditions:
            is_capital = (s for s in trees.mentioned(mean) if s.letter.lower() == repr(value) and not s.arity)
            body = substituted(mean.args[0], dict.fromkeys(is_capital, value))
            spelled = total.with_args((value, Multiply((density, body)), *total.args[2:]))
            words = f"the mean is taken against {density.at.written}"
            yield Rule(mean, spelled, guessed(trees.equation(mean, spelled), words), is_exact=True)


def _factors(body: Expr) -> Sequence[Expr]:
    bare = trees.unsigned(body)
    return bare.args if isinstance(bare, Multiply) else ()
