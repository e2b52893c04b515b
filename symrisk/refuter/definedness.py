"""Whether a term is defined in an instance, even if its value is out of reach."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import Op, Term
from symrisk.refuter.constraints import Solver
from symrisk.refuter.derivatives_and_limits import infinite_side
from symrisk.refuter.failures import NotPolynomial, Undefined, Unsure
from symrisk.refuter.matrix_products import is_large
from symrisk.refuter.probability_space import SAMPLES
from symrisk.refuter.quadrature import inner_points
from symrisk.refuter.sampling import Draw
from symrisk.refuter.valuation import Valuation

_FEASIBLE_TRIES = 6


def is_defined(scope: Valuation, term: Term) -> bool:
    """An optimum, limit or moment that cannot be evaluated counts as defined if its body is."""
    try:
        if term.op in _TOTAL and is_large(scope, term):
            return _by_arguments(scope, term)  # spares forming a matrix that nothing else needs
        scope(term)
    except (Undefined, Unsure):
        return False
    except Undecided as error:
        if isinstance(error, NotPolynomial) and scope.point is None and term.op not in _MOMENTS:
            return _at_samples(scope, term)
        return _RULES.get(term.op, _by_arguments)(scope, term)
    return True


def _by_arguments(scope: Valuation, term: Term) -> bool:
    spend(len(term.args))
    return all(is_defined(scope, argument) for argument in term.args)


def _at_samples(scope: Valuation, *terms: Term) -> bool:
    scopes = (scope.at(scope.world.space.sample(seed)) for seed in range(SAMPLES))
    return all(is_defined(pinned, term) for pinned in scopes for term in terms)


def _moment(scope: Valuation, term: Term) -> bool:
    return _at_samples(scope, *(arg for arg in term.args if arg.op is not Op.GROUP))


def _entrywise(scope: Valuation, term: Term) -> bool:
    _, _, body, _, _ = term.args
    return all(is_defined(at, body) for at in scope.each_entry(term))


def _optimum(scope: Valuation, term: Term) -> bool:
    variable, objective, *constraints = term.args
    try:
        draws = (Draw(seed, (style,)) for seed, style in enumerate(("generic", "fraction", "positive")))
        points = (
            p
            for d in draws
            for p in islice(Solver(scope, [variable], constraints, d).solutions(), _FEASIBLE_TRIES)
        )
        return any(is_defined(point, objective) for point in points)
    except (Undefined, Undecided):
        return False


def _limit(scope: Valuation, term: Term) -> bool:
    variable, body, target = term.args
    if any(variable in other.free for other in body.free if other is not variable):
        return is_defined(scope, body)
    if infinite_side(target):
        return is_defined(scope.bind({variable: fmpq(6 * infinite_side(target))}), body)
    try:
        near = scope(target) + fmpq(-1 if term.data == "-" else 1, 1024)
    except (Undefined, Undecided):
        return False
    return is_defined(scope.bind({variable: near}), body)


def _derivative(scope: Valuation, term: Term) -> bool:
    variable, body, point = term.args
    try:
        return is_defined(scope.bind({variable: scope(point)}), body)
    except (Undefined, Undecided):
        return False


def _indexed(scope: Valuation, term: Term) -> bool:
    variable, body, first, last = term.args
    try:
        start = scope.integer(first, "a lower limit")
        span = range(start, start + SAMPLES) if infinite_side(last) > 0 else scope.span(first, last)
    except (Undefined, Undecided):
        return False
    return all(is_defined(scope.bind({variable: fmpq(index)}), body) for index in span)


def _integral(scope: Valuation, term: Term) -> bool:
    _, body, *_ = term.args
    points = list(inner_points(scope, term))
    return bool(points) and all(is_defined(point, body) for point in points)


_TOTAL = (Op.NAMED, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.TRANSPOSE)
_MOMENTS = (Op.EXPECTATION, Op.COVARIANCE)
_RULES: dict[Op, Callable[[Valuation, Term], bool]] = {
    **dict.fromkeys(_MOMENTS, _moment),
    **dict.fromkeys((Op.SYMBOL, Op.FAMILY, Op.ITERATE), lambda scope, term: False),
    Op.NAMED: lambda scope, term: is_defined(scope, term.args[0]),
    Op.OPTIMUM: _optimum,
    Op.LIMIT: _limit,
    Op.DERIVATIVE: _derivative,
    Op.ENTRYWISE: _entrywise,
    Op.INTEGRAL: _integral,
    Op.SUM: _indexed,
    Op.PRODUCT: _indexed,
}
