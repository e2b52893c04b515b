"""The sign that a polynomial in random sources has almost surely, from the ends of their supports."""

from __future__ import annotations

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import Undefined
from symrisk.refuter.probability_space import ProbabilitySpace, is_random
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import powers
from symrisk.refuter.variates import Component


def _least_of_source(space: ProbabilitySpace, index: int, side: int) -> Scalar | None:
    """A lower bound on the source, or on its negative if `side` is -1."""
    variate = space.variates.of_source.get(index)
    if variate is None:
        return (NIL if side > 0 else -UNIT) if space.sources[index].is_coin else None
    if index == variate.reciprocal:
        return NIL if side > 0 else None
    part, *others = variate.components
    end = part.law.ends(*part.parameters)[side < 0]
    return None if end is None or others else least(space, end * side)


def _least_of_term(space: ProbabilitySpace, monomial: int, weight: Scalar) -> Scalar | None:
    factors, side = list(powers(monomial)), scalars.sign(weight)
    bound = scalars.absolute(weight)
    if [exponent for _, exponent in factors] == [1]:
        end = _least_of_source(space, factors[0][0], side)
        return None if end is None else end * bound
    for index, exponent in factors:
        low, high = _least_of_source(space, index, 1), _least_of_source(space, index, -1)
        if low is None or scalars.sign(low) < 0:
            if side < 0 or exponent % 2:
                return None
            low = NIL
        if side < 0 and high is None:
            return None
        bound = bound * scalars.whole_power(low if side > 0 or high is None else -high, exponent)
    return bound * side


def least(space: ProbabilitySpace, number: Scalar) -> Scalar | None:
    """A lower bound, if one is evident."""
    parts = [_least_of_term(space, monomial, weight) for monomial, weight in space.terms(number).items()]
    return None if any(part is None for part in parts) else matrices.total(parts)


def is_surely_positive(space: ProbabilitySpace, number: Scalar, strictly: bool) -> bool:
    """False means only that it is not evident."""
    number = space.variates.cancelled(space, number)
    bound = least(space, number)
    if bound is None or scalars.sign(bound) < 0:
        return False
    if not strictly or scalars.sign(bound) > 0:
        return True
    variates = [space.variates.of_source.get(index) for index in space.used(number)]
    return bool(variates) and all(variate and variate.is_continuous for variate in variates)


def _is_whole(space: ProbabilitySpace, number: Scalar) -> bool:
    weights = space.terms(number).values()
    return all(map(scalars.is_integer, weights)) and all(map(space.is_discrete, space.used(number)))


def require_in_range(space: ProbabilitySpace, component: Component) -> None:
    """Raises unless the parameters are almost surely in range."""
    needs = component.law.needs(*component.parameters)
    scales = [scale for scale in needs.semidefinite if not is_random(scale)]
    nonnegative = [*needs.nonnegative, *needs.counts]
    for scale in filter(is_random, needs.semidefinite):
        diagonal = matrices.diagonal(scale)
        if not space.vanishes_surely(matrices.subtract(scale, matrices.diagonal_matrix(diagonal))):
            raise Undecided("a random covariance matrix is not diagonal")
        nonnegative += diagonal
    if not (
        all(is_surely_positive(space, number, strictly=True) for number in needs.positive)
        and all(is_surely_positive(space, number, strictly=False) for number in nonnegative)
        and all(map(space.vanishes_surely, needs.zero))
        and all(_is_whole(space, count) for count in needs.counts)
        and all(matrices.is_positive(scale, strictly=False) for scale in scales)
    ):
        is_exact = all(isinstance(cell, fmpq) for cell in matrices.flatten(component.parameters))
        raise (Undefined if is_exact else Undecided)("a parameter of a law is out of range")
