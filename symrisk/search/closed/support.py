"""What the searches for closed forms share: side questions, steered splits, and writing polys back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from symrisk.algebra.fractions import cancel, factorise
from symrisk.algebra.matrices import is_explicit
from symrisk.algebra.poly import Poly, constant, unit
from symrisk.errors import ShapeError, Undecided
from symrisk.kernel import Context, Goal, Proof, Rejected, Split, subgoals
from symrisk.language import ONE, ZERO, Op, Term, build, transform
from symrisk.search.express import express
from symrisk.search.identities import prepare
from symrisk.search.knowledge import Knowledge
from symrisk.search.prover import Prover
from symrisk.search.relations import modes

FAILURES = (Undecided, Rejected, ShapeError)
Method = Callable[[Goal], Proof | None]
_Result = TypeVar("_Result")


def remembered(search: Callable[..., _Result | None]) -> Callable[..., _Result | None]:
    """Run `search(prover, goal, *more)` once for given hypotheses. While it runs, the answer is None."""
    results: WeakKeyDictionary[Prover, dict[Hashable, _Result | None]] = WeakKeyDictionary()

    @wraps(search)
    def recall(prover: Prover, goal: Goal, *more: Hashable) -> _Result | None:
        own, key = results.setdefault(prover, {}), (goal.hypotheses, *more)
        if key not in own:
            own[key] = None
            with suppress(*FAILURES):
                own[key] = search(prover, goal, *more)
        return own[key]

    return recall


def defined(prover: Prover, goal: Goal, *terms: Term) -> Goal | None:
    """The goal knowing that the terms are defined, if that can be proved."""
    needed, known = goal.obligations(*terms)
    return known if all(map(prover.prove, needed)) else None


def holds(prover: Prover, goal: Goal, *relations: Term) -> bool:
    with suppress(*FAILURES):
        known = defined(prover, goal, *relations)
        return known is not None and all(prover.prove(known.asking(relation)) for relation in relations)
    return False


def sign_of(prover: Prover, goal: Goal, scalar: Term, signs: Sequence[str] = (">", "<")) -> str | None:
    return next((sign for sign in signs if holds(prover, goal, build.relation(scalar, sign, ZERO))), None)


def split(prover: Prover, goal: Goal, rule: str, parameters: tuple[Any, ...], *last: Method) -> Split | None:
    """Like `Prover.by`, with a method for each of the last parts."""
    with suppress(*FAILURES):
        goals, parts = subgoals(goal, rule, *parameters), []
        for subgoal, method in zip(goals, [*[prover.prove] * (len(goals) - len(last)), *last], strict=True):
            part = method(subgoal)
            if part is None:
                return None
            parts.append(part)
        return Split(rule, parameters, tuple(parts))
    return None


def replacing(prover: Prover, pairs: Sequence[tuple[Term, Term]], then: Method) -> Method:
    """Make each replacement in turn, and go on with what is left."""
    if not pairs:
        return then
    return lambda goal: split(prover, goal, "replace", pairs[0], replacing(prover, pairs[1:], then))


def context_for(goal: Goal, *terms: Term) -> Context:
    return goal.context(modes(*terms, *goal.hypotheses)[0])


def reduced(context: Context, poly: Poly) -> Poly:
    """A poly after the equations among the hypotheses, and the laws of its atoms, have rewritten it."""
    known = Knowledge(context, ZERO)
    prepare(known, poly)
    return cancel(known.normal(poly))


def written(poly: Poly) -> Term:
    """A term for a poly: a scalar in factors, and an explicit matrix by its entries."""
    if not poly.is_scalar:
        if not (poly and is_explicit(poly) and () not in poly.by_word()):
            return express(cancel(poly))
        rows, columns = ([unit(constant(at + 1), s) for at in range(int(s.data))] for s in poly.shape)
        return build.matrix([[written(row.T * poly * column) for column in columns] for row in rows])
    number, factors = factorise(poly)
    if all(len(base.terms) == 1 for base, _ in factors):
        return express(cancel(poly))
    above, below = [build.number(abs(number.numerator))], [build.number(number.denominator)]
    for base, power in factors:
        whole = len(base.terms) > 1 and abs(power) != 1
        factor = build.power(express(base), int(abs(power))) if whole else _raised(base, abs(power))
        (above if power > 0 else below).append(factor)
    top, bottom = (build.multiply(*[f for f in side if f is not ONE] or [ONE]) for side in (above, below))
    quotient = top if bottom is ONE else build.divide(top, bottom)
    return build.negate(quotient) if number < 0 else quotient


def _raised(base: Poly, power: Any) -> Term:
    return express(base if power == 1 else Poly({(((base.atom, power),), ()): 1}))


def tidied(prover: Prover, goal: Goal, term: Term) -> Term:
    """The term in normal form, without the absolute values whose sign is known."""

    def opened(part: Term) -> Term:
        if part.op is not Op.FUNCTION or part.data != "abs" or not part.free <= term.free:
            return part
        sign = sign_of(prover, goal, part.args[0], (">=", "<="))
        return part if sign is None else part.args[0] if sign == ">=" else written(-read(part.args[0]))

    with suppress(*FAILURES):
        context = context_for(goal, term)
        read = context.read
        plain = written(reduced(context, read(transform(written(read(term)), opened))))
        return transform(plain, opened)
    return term
