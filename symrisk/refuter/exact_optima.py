"""Exact optima: of quadratics under affine equations, and of piecewise rational functions of one variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import ONE, Domain, Op, Term, build
from symrisk.language.term import POINT_OPTIMA
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import NoOptimum, Undefined
from symrisk.refuter.functions import EXACT_FUNCTIONS
from symrisk.refuter.matrices import Array
from symrisk.refuter.piecewise import CutLine, LinePiece, RationalCurve, pieces
from symrisk.refuter.scalars import NIL, Scalar
from symrisk.refuter.sparse_polynomials import LinearSystem, Ring, degree_of, powers, substitute
from symrisk.refuter.truth import gap, holds, links
from symrisk.refuter.valuation import Valuation, bare

_DIRECTIONS = {"min": 1, "argmin": 1, "inf": 1, "max": -1, "argmax": -1, "sup": -1}


class _Best(NamedTuple):
    value: Scalar
    point: Array | None  # None if the value is only approached
    unique: bool = True


def direction(optimum: Term) -> int:
    """1 if lower is better, and -1 if higher is."""
    return _DIRECTIONS[optimum.data]


def optimum(scope: Valuation, term: Term) -> Array:
    variable, objective, *constraints = term.args
    scope.check_free_to_vary(variable, objective, *constraints)
    if build.is_extreme(term):
        places = scope.span(ONE, constraints[-1].args[1])
        return reduce(
            EXACT_FUNCTIONS[term.data], (scope.bind({variable: fmpq(k)})(objective) for k in places)
        )
    if variable.domain is not Domain.REAL:
        raise Undecided("an optimum is not over real numbers")
    is_norm = bare(objective).op is Op.NORM
    cost = build.power(bare(objective), 2) if is_norm else objective
    cost = cost if direction(term) > 0 else build.negate(cost)
    try:
        best = _quadratic(scope, variable, cost, constraints)
    except Undecided:
        if scope.dimensions(variable) != (1, 1):
            raise Undecided("an optimum is not of a quadratic under linear equations") from None
        best = _univariate(scope, variable, cost, constraints)
    if best.point is None and term.data not in ("inf", "sup"):
        raise NoOptimum("the optimum is not attained")
    if term.data not in POINT_OPTIMA:
        return scalars.root(best.value * direction(term)) if is_norm else best.value * direction(term)
    if not best.unique:
        raise NoOptimum("the optimum is attained at several points")
    return best.point


def _quadratic(scope: Valuation, variable: Term, cost: Term, constraints: list[Term]) -> _Best:
    ring, shape = Ring(), scope.dimensions(variable)
    count = shape[0] * shape[1]
    unknown = ring.array(*shape)
    inner, system = scope.bind({variable: unknown}), LinearSystem(ring)
    for place, link in (pair for constraint in constraints for pair in links(inner, constraint)):
        if link.data != "=" or not all(map(system.require, matrices.entries(gap(place, link)))):
            raise Undecided("a constraint is not a linear equation")
    reduced = substitute(ring, inner(cost), system.solved)
    weights = [
        *ring.terms(reduced).values(),
        *(w for s in system.solved.values() for w in ring.terms(s).values()),
    ]
    if not system.consistent:
        raise Undefined("no point is feasible")
    if not all(map(scalars.is_exact, weights)) or any(degree_of(key) > 2 for key in ring.terms(reduced)):
        raise Undecided("an objective is not a quadratic with exact coefficients")
    hessian, slopes = _hessian_and_slopes(ring, reduced, count)
    stationary = LinearSystem(ring)
    for cell in matrices.entries(matrices.add(matrices.multiply(hessian, ring.array(count, 1)), slopes)):
        stationary.require(cell)
    if not stationary.consistent or not matrices.is_positive(hessian, strictly=False):
        raise NoOptimum("the objective is unbounded")
    point = system.complete(stationary.complete([NIL] * count))
    unique = len(system.solved) + len(stationary.solved) == count
    return _Best(substitute(ring, reduced, dict(enumerate(point))), matrices.make(*shape, point), unique)


def _hessian_and_slopes(ring: Ring, quadratic: Scalar, count: int) -> tuple[Array, Array]:
    hessian, slopes = matrices.table(matrices.filled(count, count, NIL)), [NIL] * count
    for monomial, weight in ring.terms(quadratic).items():
        places = [index for index, exponent in powers(monomial) for _ in range(exponent)]
        if len(places) == 1:
            slopes[places[0]] = weight
        elif places:
            hessian[places[0]][places[1]] += weight
            hessian[places[1]][places[0]] += weight
    return matrices.from_table(hessian), matrices.column(slopes)


def _univariate(scope: Valuation, variable: Term, cost: Term, constraints: list[Term]) -> _Best:
    def feasible_cost(point: Scalar) -> Scalar | None:
        inner = scope.bind({variable: point})
        try:
            return inner(cost) if all(holds(inner, constraint) for constraint in constraints) else None
        except NoOptimum:
            raise Undecided("an inner optimum does not always exist") from None
        except Undefined:
            return None

    def monotone_cost(line: CutLine) -> Scalar | None:
        value = feasible_cost(line.variable())
        if isinstance(value, RationalCurve) and value.line is line:
            line.cut(value.slope())
        elif value is not None and not scalars.is_exact(value):
            raise Undecided("an objective is not a rational function")
        return value

    parts = pieces(monotone_cost)
    ends = [(feasible_cost(part.right), part.right) for part in parts[:-1]]
    candidates = [_Best(value, point) for value, point in ends if value is not None]
    attained = [best.point for best in candidates]
    return _least([*candidates, *(best for part in parts for best in _within(part, attained))])


def _within(piece: LinePiece[Scalar | None], attained: list[Scalar]) -> Iterator[_Best]:
    """The infimum over an open interval on which the cost is monotone."""
    if isinstance(piece.result, RationalCurve):
        end = piece.left if piece.result.slope()(piece.probe) > 0 else piece.right
        if scalars.is_exact(end) or not any(end is point for point in attained):
            value = piece.result.limit(end)
            if value is None:
                raise NoOptimum("the objective is unbounded")
            yield _Best(value, None)
    elif piece.result is not None:
        yield _Best(piece.result, piece.probe, unique=False)


def _least(candidates: list[_Best]) -> _Best:
    if not candidates:
        raise Undefined("no point is feasible")
    best = candidates[0]
    for other in candidates[1:]:
        side = scalars.sign(other.value - best.value)
        if side < 0 or (side == 0 and best.point is None):
            best = other
        elif side == 0 and other.point is not None:
            best = best._replace(unique=False)
    return best
