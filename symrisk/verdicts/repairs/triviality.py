"""Repairs that are true and say nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import combinations

from flint import fmpq

from symrisk.language import ZERO, Domain, Op, Problem, Term, build, subterms
from symrisk.language.conditions import conditions
from symrisk.language.problem import conjuncts
from symrisk.printing.structure import factors, summands
from symrisk.refuter import matrices
from symrisk.refuter.probability_space import is_random
from symrisk.refuter.valuation import Valuation
from symrisk.verdicts.repairs.samples import instances, truth, value, vanishes


def is_trivial(repaired: Problem, original: Problem | None, pins: frozenset[Term] = frozenset()) -> bool:
    """`original` is None if the claim had no meaning as it stood."""
    links = [link for link in subterms(repaired.goal) if link.op is Op.RELATION]
    if any(_outline(link.args[0]) == _outline(link.args[1]) for link in links):
        return True
    if _cancelling(repaired.goal) > (_cancelling(original.goal) if original else 0):
        return True
    if {_outline(link) for link in conjuncts(repaired.goal)} <= set(map(_outline, repaired.hypotheses)):
        return True
    scopes = _where_defined(repaired)
    if scopes and any(_is_about_zero(link, scopes) for link in links):
        return True
    if original is None:
        return False
    before = _where_defined(original)
    if before and not scopes:
        # The edit may leave it defined only at a point, as √(−u²) is, where nearly anything holds.
        scopes = _where_defined(repaired.assuming(*conditions(repaired.goal)))
        if not scopes:
            return True
    lost = _degenerate(repaired, scopes) - _degenerate(original, before)
    return any(not _causes(term) <= pins for term in lost)


def _cancelling(root: Term) -> int:
    """How many products divide by one of their own factors, as (x/y) y does."""
    products = (factors(term) for term in subterms(root) if term.op is Op.MULTIPLY)
    return sum(
        any(part.op is Op.DIVIDE and part.args[1].free and part.args[1] in parts for part in parts)
        for parts in products
    )


def _causes(term: Term) -> frozenset[Term]:
    return term.free if term.op is Op.RELATION else frozenset([term])


def _where_defined(problem: Problem) -> list[Valuation]:
    scopes = [instance.scope() for instance in instances(problem)]
    needs = conditions(problem.goal)
    return [scope for scope in scopes if all(truth(scope, need) is not False for need in needs)]


def _outline(term: Term) -> Hashable:
    """The same for terms that differ only in the order of summands, of scalar factors or of sides."""
    if term.op is Op.ADD or (term.op is Op.RELATION and term.data == "="):
        return term.op, _bag(summands(term) if term.op is Op.ADD else list(term.args))
    if term.op is Op.MULTIPLY:
        parts = factors(term)
        return _bag([p for p in parts if p.is_scalar]), *(_outline(p) for p in parts if not p.is_scalar)
    if term.op is Op.POWER and term.args[1] is build.TWO:
        return _outline(build.multiply(term.args[0], term.args[0]))
    return (term.op, term.data, *map(_outline, term.args)) if term.op is not Op.NAMED else term


def _bag(terms: list[Term]) -> Hashable:
    return frozenset(Counter(map(_outline, terms)).items())


def _is_about_zero(link: Term, scopes: list[Valuation]) -> bool:
    """Whether it holds only because zero lies between its sides, or a side vanishes or is a square."""
    left, right = link.args
    if any(side is ZERO or side.op is Op.ZEROS for side in link.args):
        is_plain = any(side.op is Op.POWER and side.args[1] is build.TWO for side in link.args)
        return link.data != "=" and (is_plain or all(truth(s, build.equation(left, right)) for s in scopes))
    zero = build.zeros(left.shape)
    sign = {"<": "<=", ">": ">=", "prec": "preceq", "succ": "succeq", "!=": "="}.get(link.data, link.data)
    halves = build.relation(left, sign, zero), build.relation(zero, sign, right)
    return all(truth(scope, half) for scope in scopes for half in halves)


def _degenerate(problem: Problem, scopes: list[Valuation]) -> set[Term]:
    """Sizes that are always 1 or always equal, and the other variables and sums that are always 0 or I."""
    sizes = [v for v in problem.variables if v.domain is Domain.SIZE]
    equal = (build.equation(*sorted(pair, key=repr)) for pair in combinations(sizes, 2))
    found = {equation for equation in equal if scopes and all(truth(scope, equation) for scope in scopes)}
    for term in subterms(problem.goal, *problem.variables) if scopes else ():
        if term.op is Op.SYMBOL and term.domain is Domain.SIZE:
            is_stuck = all(value(scope, term) == fmpq(1) for scope in scopes)
        elif term.op in (Op.SYMBOL, Op.FAMILY):
            is_stuck = all(_is_still(term, scope) for scope in scopes)
        else:
            is_stuck = term.op is Op.ADD and all(vanishes(value(scope, term)) for scope in scopes)
        if is_stuck:
            found.add(term)
    return found


def _is_still(variable: Term, scope: Valuation) -> bool:
    held = scope.values.get(variable)
    if held is None:
        return False
    is_square = variable.op is Op.SYMBOL and variable.is_square and not variable.is_scalar
    if is_square and truth(scope, build.equation(variable, build.identity(variable.shape.rows))):
        return True
    cells = matrices.column(matrices.flatten(held if variable.op is Op.FAMILY else [held]))
    return not is_random(cells) if variable.domain is Domain.RANDOM else vanishes(cells)
