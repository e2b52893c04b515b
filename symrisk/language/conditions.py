"""What it takes for a term to be defined."""

from __future__ import annotations

import operator
from functools import lru_cache

from symrisk.language import build, law_statements
from symrisk.language.functions import FUNCTIONS, Trait
from symrisk.language.guards import Elsewhere, elsewhere, needed_to_be_nonzero, statements
from symrisk.language.kinks import kinks
from symrisk.language.term import BINDERS, ONE, ZERO, Domain, Op, Term
from symrisk.language.traverse import fresh, literal, rebuild, substitute, subterms

_COMPARISONS = {"=": operator.eq, "!=": operator.ne, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"<": operator.lt, "<=": operator.le}


def picks(term: Term) -> list[tuple[Term, Term]]:
    """The indices that a node uses, each beside the size that it picks from."""
    if term.op is Op.MEMBER:
        return [(term.args[1], term.args[0].args[0])]
    axes = {Op.ENTRY: (0, 1), Op.ROW: (0,), Op.COLUMN: (1,)}.get(term.op, ())
    return [(position, term.args[0].shape[axis]) for position, axis in zip(term.args[1:], axes, strict=False)]


def invertible(term: Term) -> Term:
    return build.relation(term if term.is_scalar else build.determinant(term), "!=", ZERO)


def is_integer(term: Term) -> bool:
    if term.op is Op.NUMBER:
        return term.data.denominator == 1
    if term.op is Op.SYMBOL:
        return term.domain not in (Domain.REAL, Domain.RANDOM)
    if term.op is Op.NAMED:
        return is_integer(term.args[0])
    if term.op is Op.POWER and term.args[1].op is Op.NUMBER:
        return term.args[1].data >= 0 and all(map(is_integer, term.args))
    return term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY) and all(map(is_integer, term.args))


def _of_power(base: Term, exponent: Term) -> list[Term]:
    exponent = literal(exponent)
    is_negative = exponent.op is Op.NUMBER and exponent.data < 0
    if is_integer(exponent):
        negated = exponent.args[0] if exponent.op is Op.NEGATE else exponent
        is_negative |= negated is not exponent and negated.op is Op.SYMBOL and negated.domain is Domain.SIZE
        return [invertible(base)] if is_negative else []
    is_strict = is_negative or exponent.op is not Op.NUMBER
    strict, weak = (">", ">=") if base.is_scalar else ("succ", "succeq")
    return [build.relation(base, strict if is_strict else weak, build.zeros(base.shape))]


def with_standard_variable(integral: Term) -> Term:
    variable, body, first, last = integral.args
    standard = fresh(build.symbol("x", *variable.shape), integral.free)
    return build.integral(standard, substitute(body, {variable: standard}), first, last)


def convergence(integral: Term) -> Term:
    """That an integral converges absolutely. It is a condition only where no proof could show it."""
    variable, body, first, last = with_standard_variable(integral).args
    is_absolute = body.op is Op.FUNCTION and body.data == "abs"
    size = body if is_absolute else build.function("abs", body) if body.is_scalar else build.norm(body)
    return build.relation(build.integral(variable, size, first, last), "<", build.INFINITY)


def integrates_unknown_function(term: Term) -> bool:
    if term.op is not Op.INTEGRAL:
        return False
    variable, body, *_ = term.args
    return any(part.op is Op.APPLY and variable in part.free for part in subterms(body))


def _own(term: Term) -> list[Term]:
    if integrates_unknown_function(term):
        return [convergence(term)]
    if term.op is Op.DIVIDE:
        return [invertible(term.args[1])]
    if term.op is Op.POWER:
        return _of_power(*term.args)
    if term.op is Op.FUNCTION:
        supports = needed_to_be_nonzero(term.args[0]) if term.data == "log" else []
        return [*supports, *FUNCTIONS[term.data].conditions(*term.args)]
    if term.op in (Op.LAW, Op.IID):
        return law_statements.ranges(term)
    if term.op is Op.MIXTURE:
        return law_statements.weights_of_mixture(term)
    if term.op is Op.ITERATE:
        *_, first, wanted = term.args
        return [] if first is ZERO else [build.relation(wanted, ">=", first)]
    return [
        condition
        for position, size in picks(term)
        for condition in (build.relation(position, ">=", ONE), build.relation(position, "<=", size))
        if position is not ONE and position is not size
    ]


def is_false(relation: Term) -> bool:
    """Whether it compares two numbers, and fails."""
    return all(literal(side).op is Op.NUMBER for side in relation.args) and not _is_obvious(relation)


def _is_positive_call(term: Term) -> bool:
    """Whether it is a product of calls such as Γ(a) and n!, which are positive wherever they are defined."""
    if term.op is Op.MULTIPLY:
        return all(map(_is_positive_call, term.args))
    return term.op is Op.FUNCTION and Trait.POSITIVE in FUNCTIONS[term.data].traits


def _is_obvious(condition: Term) -> bool:
    if condition.op is not Op.RELATION:
        return False
    left, right = map(literal, condition.args)
    if left.op is Op.NUMBER and right.op is Op.NUMBER:
        gap = left.data - right.data
        return _COMPARISONS[condition.data](gap, 0)
    if right is ZERO and condition.data in ("!=", ">", ">=") and _is_positive_call(left):
        return True
    is_size = left.op is Op.SYMBOL and left.domain is Domain.SIZE
    return right is ZERO and condition.data in ("!=", ">", ">=") and (is_size or left in (build.E, build.PI))


def _through_binder(term: Term, condition: Term) -> list[Term]:
    """What a condition inside a binder asks of the free variables."""
    variable = term.args[0]
    if condition.free.isdisjoint(term.args[: BINDERS[term.op][0]]):
        return [condition]
    if term.op is Op.DERIVATIVE:
        _, _, point = term.args
        return [substitute(condition, {variable: point})]
    if term.op is Op.ENTRYWISE:
        i, j, _, rows, columns = term.args
        along_row = _for_all(j, condition, ONE, columns)
        return [lifted for each in along_row for lifted in _for_all(i, each, ONE, rows)]
    if term.op not in (Op.SUM, Op.PRODUCT, Op.FOR_ALL):
        return []  # an optimum or a limit is taken over the points where its body is defined
    _, _, first, last, *guards = term.args
    return _for_all(variable, condition, first, last, *guards)


def _for_all(variable: Term, condition: Term, first: Term, last: Term, *guards: Term) -> list[Term]:
    if variable not in condition.free:
        return [condition]
    if condition in (build.relation(variable, ">=", first), build.relation(variable, "<=", last)):
        return []
    return [build.for_all(variable, condition, first, last, guards)]


def _at_each_step(sequence: Term, condition: Term) -> list[Term]:
    """A condition on the state of a recurrence, at every step before the wanted one."""
    state, counter, following, start, first, wanted = sequence.args
    step = fresh(build.symbol("s", domain=Domain.INTEGER), sequence.free | condition.free)
    earlier = rebuild(sequence, (state, counter, following, start, first, step))
    at_step = substitute(condition, {state: earlier, counter: step})
    return _for_all(step, at_step, first, build.subtract(wanted, ONE))


def _of_kinks(derivative: Term, only_certain: bool) -> list[Term]:
    found = []
    for kink in kinks(derivative):
        lifted = [kink.condition] if kink.is_certain or not only_certain else []
        for binder in kink.binders:
            lift = _at_each_step if binder.op is Op.ITERATE else _through_binder
            lifted = [outer for inner in lifted for outer in lift(binder, inner)]
        found += [each for each in lifted if each.op is Op.FOR_ALL or not _is_obvious(each)]
    return found


def overstated(root: Term) -> list[Term]:
    """The conditions that leave out points at which the term may be defined all the same.

    `conditions` asks x > 0 of xᵃ, though 0² has a value; x ≠ 0 of the derivative of |x| - |x|;
    and t ≠ 0 of a sum of t terms 1/t, though the empty sum is 0.
    """
    certain = conditions(root, only_certain=True)
    return [condition for condition in conditions(root) if condition not in certain]


def _is_certain(term: Term, condition: Term) -> bool:
    """Whether the node is undefined wherever a condition of its own, or of its body, fails."""
    if elsewhere(term) in (Elsewhere.ZERO, Elsewhere.UNKNOWN):
        return False
    if term.op is Op.POWER and condition in _own(term):
        return is_integer(term.args[1]) or literal(term.args[1]).op is Op.NUMBER
    if term.op in (Op.SUM, Op.PRODUCT, Op.FOR_ALL) and condition.op is not Op.FOR_ALL:
        _, _, first, last, *guards = term.args
        return _is_never_empty(first, last, *guards)
    return True


def _is_never_empty(first: Term, last: Term, *guards: Term) -> bool:
    is_counted = last.op is Op.SYMBOL and last.domain is Domain.SIZE and first in (ZERO, ONE)
    is_counted |= first.op is last.op is Op.NUMBER and first.data <= last.data
    return not guards and (is_counted or last is build.INFINITY)


@lru_cache(maxsize=1 << 14)
def _of_term(term: Term, only_certain: bool, with_kinks: bool) -> tuple[Term, ...]:
    outside = BINDERS[term.op][1] if term.op in BINDERS else range(len(term.args))
    inner = [
        lifted
        for position, arg in enumerate(term.args)
        if arg.args
        for condition in _of_term(arg, only_certain, with_kinks)
        for lifted in ([condition] if position in outside else _through_binder(term, condition))
    ]
    if term.op is Op.RELATION and build.INFINITY in term.args:  # it is about whether an integral converges
        asked = [convergence(side) for side in term.args if side.op is Op.INTEGRAL]
        inner = [condition for condition in inner if condition not in asked]
    smooth = _of_kinks(term, only_certain) if with_kinks and term.op is Op.DERIVATIVE else []
    guarding = [each for each in statements(term) if each.op is not Op.RELATION or not _is_obvious(each)]
    needed = dict.fromkeys([*guarding, *inner, *(own for own in _own(term) if not _is_obvious(own)), *smooth])
    return tuple(each for each in needed if not only_certain or _is_certain(term, each))


def conditions(*roots: Term, only_certain: bool = False) -> list[Term]:
    """Statements that hold wherever the terms are defined, inner ones first."""
    return list(dict.fromkeys(each for root in roots for each in _of_term(root, only_certain, True)))


def off_kinks(root: Term) -> list[Term]:
    """The conditions that are there only to keep derivatives away from kinks and edges."""
    return [each for each in _of_term(root, False, True) if each not in _of_term(root, False, False)]
