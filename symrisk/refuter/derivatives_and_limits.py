"""Derivatives, limits and recurrences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import factorial
from typing import Any

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.language import Domain, Op, Term, build, subterms, transform, unfold
from symrisk.language.build import INFINITY, negate
from symrisk.language.term import BINDERS
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import Diverges, Undefined, Unsure
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import is_random
from symrisk.refuter.scalars import NIL, Scalar
from symrisk.refuter.series import Approach, Series
from symrisk.refuter.sparse_polynomials import Polynomial, Ring, affine_parts
from symrisk.refuter.valuation import Valuation, bare

_SERIES_ORDERS = (4, 14)


def _read_series(value: Array, approach: Approach, read: Callable[[Series], Scalar]) -> Array:
    def visit(number: Scalar) -> Scalar:
        if isinstance(number, Polynomial) and number.level > approach.level:
            return number.mapped(visit)
        if not (isinstance(number, Series) and number.approach is approach):
            number = Series(approach, 0, [number] + [NIL] * approach.order)
        return read(number)

    return matrices.each(visit, value)


def derivative(scope: Valuation, term: Term) -> Array:
    variable, body, point = term.args
    order, at = term.data, scope(point)
    scope.check_free_to_vary(variable, body)
    if variable.domain is Domain.RANDOM and any(
        t.op in (Op.EXPECTATION, Op.COVARIANCE) for t in subterms(body)
    ):
        raise Undecided("a moment is differentiated by a random variable")
    scope.bind({variable: at})(body)  # a series would step over a hole such as x²/x at 0
    cells, shape = matrices.entries(at), matrices.dimensions(at)

    def along(*places: int) -> Array:
        approach = Approach(order, smooth=True)
        moved = [cell + approach.small() if k in places else cell for k, cell in enumerate(cells)]
        value = scope.bind({variable: matrices.make(*shape, moved)})(body)
        return _read_series(value, approach, lambda series: series.coefficient(order) * factorial(order))

    pure = [along(place) for place in range(len(cells))]
    if len(cells) == 1:
        return pure[0]
    if order == 1:
        return matrices.make(*shape, pure)
    hessian = matrices.table(matrices.diagonal_matrix(pure))
    for i in range(len(cells)):
        for j in range(i):
            hessian[i][j] = hessian[j][i] = (along(i, j) - pure[i] - pure[j]) * scalars.HALF
    return matrices.from_table(hessian)


def infinite_side(target: Term) -> int:
    """1 for ∞, -1 for -∞, and otherwise 0."""
    return {INFINITY: 1, negate(INFINITY): -1}.get(target, 0)


def limit(scope: Valuation, term: Term) -> Array:
    variable, body, target = term.args
    scope.check_free_to_vary(variable, body)
    if infinite_side(target):
        return _one_sided(scope, term, lambda small: small.inverse() * infinite_side(target))
    if term.data:
        return _one_sided(scope, term, lambda small: scope(target) + (small if term.data == "+" else -small))
    try:
        right = _one_sided(scope, term, lambda small: scope(target) + small)
        left = _one_sided(scope, term, lambda small: scope(target) - small)
    except Diverges:
        raise
    except Undefined:
        raise Undecided("a formula is not defined on both sides of a limit") from None
    return _common(left, right)


def _common(first: Array, second: Array) -> Array:
    if not matrices.vanishes(matrices.subtract(first, second)):
        raise Undefined("a limit does not exist")
    return first


def _one_sided(scope: Valuation, term: Term, path: Callable[[Series], Scalar]) -> Array:
    def follow(approach: Approach) -> Array:
        value = scope.bind({term.args[0]: path(approach.small())})(term.args[1])
        return _read_series(value, approach, _finite_part)

    for order in _SERIES_ORDERS:
        try:
            even = Approach(order, smooth=False)
            value = follow(even)
            return _common(value, follow(Approach(order, False, parity=1))) if even.parity_matters else value
        except Unsure:
            continue
        except _Unstable:
            body = bare(term.args[1])
            if body.op is Op.ITERATE or (body.op is Op.POWER and term.args[0] not in body.args[0].free):
                raise Diverges("a sequence does not converge") from None
            raise
    raise Undecided("a limit is not settled by the first terms of its series")


def _finite_part(series: Series) -> Scalar:
    if series.is_unbounded():
        raise Diverges("a limit is infinite")
    return series.coefficient(0)


class _Unstable(Undecided):
    """A part of a formula does not converge, though the whole might."""


def iterate(scope: Valuation, term: Term) -> Array:
    state, counter, following, start, first, wanted = term.args
    begin, steps = scope.integer(first, "the first step"), scope(wanted) - scope(first)
    if isinstance(steps, Series):
        if counter in following.free or not _affine_in(scope, state, following):
            raise Undecided("a recurrence is not affine with constant coefficients")
        return eventually(lambda value: scope.bind({state: value})(following), scope(start), steps)
    count = scalars.integer(steps, "a number of steps")
    if count < 0:
        raise Undefined("a sequence is used before its start")
    value = scope(start)
    for step in range(begin, begin + count):
        value = scope.bind({state: value, counter: fmpq(step)})(following)
        for cell in matrices.entries(value):
            scalars.check_size(cell, 4)
    return value


def _affine_in(scope: Valuation, variable: Term, body: Term) -> list[Any] | None:
    """The constant and the slopes of each entry of the body, if it is affine in the variable."""
    ring = Ring()
    value = scope.bind({variable: ring.array(*scope.dimensions(variable))})(body)
    parts = [affine_parts(ring, cell) for cell in matrices.entries(value)]
    return parts if all(parts) else None


def geometric_sum(scope: Valuation, term: Term) -> Array:
    """A sum with no end, or an end that grows, whose terms are linear in one power Aᵏ."""
    index, body, first, last = term.args
    power = _varying_power(body, index)
    stand_in = build.symbol("a power", *power.shape)
    guarded = unfold(body, kept_styles=["guard"])  # a mass is 0 at an index outside its support
    linear = transform(guarded, lambda part: stand_in if part is power else part)
    slopes = _affine_in(scope, stand_in, linear) if index not in linear.free else None
    if slopes is None or not all(scalars.is_zero(constant) for constant, _ in slopes):
        raise Undecided("a series is not geometric")
    ratio, start = scope(power.args[0]), scope.bind({index: scope(first)})(power)

    def step(partial: Array) -> Array:
        return matrices.add(start, matrices.multiply(ratio, partial))

    if last is INFINITY:
        total = _extrapolated(_states(step, start))
    else:
        total = eventually(step, start, scope(last) - scope(first))
    return scope.bind({stand_in: total})(linear)


def _varying_power(body: Term, index: Term) -> Term:
    parts = list(subterms(unfold(body)))
    for part in parts if not any(part.op in BINDERS for part in parts) else ():
        if part.op is Op.POWER and index not in part.args[0].free:
            summands = part.args[1].args if part.args[1].op is Op.ADD else part.args[1:]
            if [summand for summand in summands if index in summand.free] == [index]:
                return part
    raise Undecided("a series is not geometric")


def eventually(step: Callable[[Array], Array], start: Array, steps: Series) -> Array:
    """The state of an affine recurrence after unboundedly many steps, up to a geometrically small error."""
    if steps.low >= 0 or steps.sign() < 0:
        raise Undecided("a number of steps does not grow")
    states = _states(step, start)
    try:
        value = _extrapolated(states)
    except _Unstable:
        steps.approach.parity_matters = True
        value = _extrapolated(states[steps.step_parity() :: 2])
    return matrices.each(lambda cell: cell + steps.approach.negligible(), value)


def _states(step: Callable[[Array], Array], start: Array) -> list[Array]:
    """Enough of them to determine the even and the odd states for ever."""
    states = [start]
    for _ in range(2 * len(matrices.entries(start)) + 3):
        states.append(step(states[-1]))
    if any(is_random(state) or not all(map(scalars.is_exact, matrices.entries(state))) for state in states):
        raise Undecided("a recurrence has coefficients that are not exact numbers")
    return states


def _extrapolated(states: Sequence[Array]) -> Array:
    """If Σ cₖ·(sₖ₊₁ - sₖ) = 0 is the shortest relation and is stable, the limit is Σ cₖ·sₖ / Σ cₖ."""
    moves = [matrices.entries(matrices.subtract(b, a)) for a, b in zip(states, states[1:], strict=False)]
    rows, pivots = matrices.echelon(matrices.transpose(matrices.from_table(moves)))
    relation = [-row[len(pivots)] for row in rows] + [scalars.UNIT]
    if not _roots_inside_unit_circle(relation):
        raise _Unstable("a sequence inside a limit does not converge")
    scale = scalars.inverse(matrices.total(relation))
    columns = zip(*(matrices.entries(state) for state in states[: len(relation)]), strict=True)
    return matrices.make(
        *matrices.dimensions(states[0]), [matrices.dot(relation, c) * scale for c in columns]
    )


def _roots_inside_unit_circle(monic: list[Scalar]) -> bool:
    """The Schur-Cohn test, on coefficients from the constant up."""
    while len(monic) > 1:
        margin = 1 - monic[0] * monic[0]
        scalars.check_size(margin, len(monic))
        if scalars.sign(margin) <= 0:
            return False
        scale = scalars.inverse(margin)
        monic = [(a - monic[0] * b) * scale for a, b in zip(monic[1:], monic[-2::-1], strict=True)]
    return True
