"""What the searches for closed forms share: side questions, steered splits, and writing polys back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from symrisk.errors import ShapeError, Undecided
from symrisk.express import express, signed_sum
from symrisk.kernel import Context, Goal, Proof, Rejected, Split, subgoals
from symrisk.kernel.limits import mentions
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.inverses import is_explicit
from symrisk.kernel.normal_form.poly import Number, Poly, constant, of_word, unit
from symrisk.kernel.normal_form.rational_functions import cancel, factorise
from symrisk.language import ONE, ZERO, Op, Term, build, subterms, transform
from symrisk.language.conditions import picks
from symrisk.prover.goal_search import Prover
from symrisk.prover.identities import prepare
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.likelihoods import is_sign_of_likelihood
from symrisk.prover.relation_search import modes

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


def is_open(term: Term) -> bool:
    """Whether a node is one that the normal form cannot work out."""
    if build.is_extreme(term):
        return False
    if term.op in (Op.SUM, Op.PRODUCT):
        index, body, first, last = term.args
        is_picking = any(index in position.free for part in subterms(body) for position, _ in picks(part))
        is_counted = last is build.INFINITY or bool(first.free | last.free)
        return is_counted and not is_picking and index in body.free
    if term.op is Op.POWER:
        return bool(term.args[1].free) and not term.is_scalar and mentions(term.args[0], Op.MATRIX)
    return term.op in (Op.OPTIMUM, Op.LIMIT, Op.ITERATE, Op.INTEGRAL)


def last_index(term: Term) -> Term:
    """Where a sum, a product or a sequence stops."""
    *_, last = term.args
    return last


def plainly(prover: Prover, goal: Goal) -> Proof | None:
    """Many side questions fail, so a plain relation is not put to every tactic."""
    claim = goal.claim
    is_plain = claim.op is Op.RELATION and claim.free and not any(map(is_open, subterms(claim)))
    if is_plain and claim not in goal.hypotheses and not is_sign_of_likelihood(claim):
        return _directly(prover, goal, claim)
    return prover.prove(goal)


@remembered
def _directly(prover: Prover, goal: Goal, _: Term) -> Proof | None:
    return prover.directly(goal)


def defined(prover: Prover, goal: Goal, *terms: Term) -> Goal | None:
    """The goal knowing that the terms are defined, if that can be proved."""
    needed, known = goal.obligations(*terms)
    return known if all(plainly(prover, part) for part in needed) else None


def holds(prover: Prover, goal: Goal, *relations: Term) -> bool:
    with suppress(*FAILURES):
        known = defined(prover, goal, *relations)
        return known is not None and all(plainly(prover, known.asking(relation)) for relation in relations)
    return False


def sign_of(prover: Prover, goal: Goal, scalar: Term, signs: Sequence[str] = (">", "<")) -> str | None:
    return next((sign for sign in signs if holds(prover, goal, build.relation(scalar, sign, ZERO))), None)


def split(
    prover: Prover, goal: Goal, rule: str, parameters: tuple[object, ...], *last: Method
) -> Split | None:
    """Like `Prover.by`, with a method for each of the last parts."""
    with suppress(*FAILURES):
        goals, parts = subgoals(goal, rule, *parameters), []
        first: list[Method] = [partial(plainly, prover)] * (len(goals) - len(last))
        for subgoal, method in zip(goals, [*first, *last], strict=True):
            part = method(subgoal)
            if part is None:
                return None
            parts.append(part)
        return Split(rule, parameters, tuple(parts))
    return None


def replacing(
    prover: Prover, pairs: Sequence[tuple[Term, Term]], then: Method, equal: Method | None = None
) -> Method:
    """Make each replacement in turn, shown by `equal`, and go on with what is left."""
    if not pairs:
        return then
    rest = replacing(prover, pairs[1:], then, equal)
    return lambda goal: split(prover, goal, "replace", pairs[0], equal or partial(plainly, prover), rest)


def context_for(goal: Goal, *terms: Term) -> Context:
    return goal.context(modes(*terms, *goal.hypotheses)[0])


def reduced(context: Context, poly: Poly) -> Poly:
    """A poly after the equations among the hypotheses, and the laws of its atoms, have rewritten it."""
    known = Knowledge(context, ZERO)
    prepare(known, poly)
    return cancel(known.normal(poly))


def by_equations(context: Context, poly: Poly) -> Poly:
    """Like `reduced`, but only if there is an equation to make it worth the time."""
    return reduced(context, poly) if any(part.data == "=" for part in subterms(*context.hypotheses)) else poly


def written(poly: Poly) -> Term:
    """A term for a poly: a scalar in factors, and an explicit matrix by its entries."""
    if poly.is_scalar:
        return _in_factors(poly)
    groups = cancel(poly).by_word()
    if groups and is_explicit(poly) and () not in groups:
        rows, columns = ([unit(constant(at + 1), s) for at in range(int(s.data))] for s in poly.shape)
        return build.matrix([[written(row.T * poly * column) for column in columns] for row in rows])
    parts = []
    for word, factor in groups.items():
        scale, letters = written(factor), express(of_word(word, poly.shape.rows))
        size = scale.args[0] if scale.op is Op.NEGATE else scale
        parts.append((size is not scale, letters if size is ONE else build.multiply(size, letters)))
    return signed_sum(parts, poly.shape)


def _in_factors(scalar: Poly) -> Term:
    number, factors = factorise(scalar)
    powers = dict(factors)
    for base, _ in factors:
        if base.atom and base.atom.kind is Kind.ABS and powers.get(inner := base.atom.args[0], 0) < 0:
            even = powers[inner] // -2 * -2  # |f|^(3/2) / f² is 1/√|f|
            powers[base], powers[inner] = powers[base] + even, powers[inner] - even
    odd = [base for base, power in powers.items() if len(base.terms) > 1 and power % 2 == 1]
    if number < 0 and (mixed := [base for base in odd if min(base.terms.values()) < 0]):
        number, powers = -number, {-b if b is mixed[0] else b: power for b, power in powers.items()}
    above, below = [build.number(abs(number.numerator))], [build.number(number.denominator)]
    for base, power in powers.items():
        is_above = power > 0 or (base.atom is not None and base.atom.kind is Kind.EXP)
        (above if is_above else below).append(_raised(base, power if is_above else -power))
    top, bottom = (build.multiply(*[f for f in side if f is not ONE] or [ONE]) for side in (above, below))
    quotient = top if bottom is ONE else build.divide(top, bottom)
    return build.negate(quotient) if number < 0 else quotient


def _raised(base: Poly, power: Number) -> Term:
    if base.atom is not None and power:
        return express(Poly({(((base.atom, power),), ()): 1}))
    return ONE if not power else express(base) if power == 1 else build.power(express(base), int(power))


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
