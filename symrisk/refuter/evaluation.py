"""The value of each kind of node."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import prod

from flint import arb, fmpq

from symrisk.errors import Undecided
from symrisk.language import Op, Term
from symrisk.language.build import INFINITY, PI, TWO, E
from symrisk.refuter import (
    density_means,
    derivatives_and_limits,
    exact_optima,
    finite_values,
    guards,
    matrices,
    matrix_products,
    quadrature,
    scalars,
)
from symrisk.refuter.failures import NotPolynomial, Undefined, Unsure
from symrisk.refuter.functions import EXACT_FUNCTIONS
from symrisk.refuter.logarithms import logarithm
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import is_random
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.series import Series
from symrisk.refuter.sparse_polynomials import pointwise, substitute
from symrisk.refuter.truth import members
from symrisk.refuter.valuation import Function, Rule, Valuation, bare


def _plain(function: Callable[..., Array]) -> Rule:
    return lambda scope, term: function(*map(scope, term.args))


def _constant(scope: Valuation, term: Term) -> Scalar:
    if term is PI:
        return arb.pi()
    if term is E:
        return scalars.exp(UNIT)
    raise Undecided("∞ is not a number")


def _pinned(scope: Valuation, value: Array) -> Array:
    if scope.point is None or not is_random(value):
        return value
    return substitute(scope.world.space, value, scope.point)


def _variable(scope: Valuation, term: Term) -> Array:
    if term not in scope.values:
        raise Undecided(f"{term!r} has no value")
    value = scope.values[term]
    return (
        tuple(_pinned(scope, member) for member in value) if term.op is Op.FAMILY else _pinned(scope, value)
    )


def _place(scope: Valuation, index: Term, count: int) -> int:
    place = scope.integer(index, "an index")
    if not 1 <= place <= count:
        raise Undefined("an index is out of range")
    return place - 1


def _member(scope: Valuation, term: Term) -> Array:
    family = scope(term.args[0])
    return family[_place(scope, term.args[1], len(family))]


def _entry(scope: Valuation, term: Term) -> Scalar:
    matrix, row, column = term.args
    value = scope(matrix)
    rows, columns = matrices.dimensions(value)
    return matrices.entry(value, _place(scope, row, rows), _place(scope, column, columns))


def _row(scope: Valuation, value: Array, index: Term) -> Array:
    rows, columns = matrices.dimensions(value)
    place = _place(scope, index, rows)
    return matrices.make(1, columns, [matrices.entry(value, place, column) for column in range(columns)])


def _blocks(scope: Valuation, term: Term) -> Array:
    tables = [matrices.table(scope(block)) for block in term.args]
    bands = [tables[start : start + term.data] for start in range(0, len(tables), term.data)]
    rows = [parts for band in bands for parts in zip(*band, strict=True)]
    return matrices.from_table([[cell for part in parts for cell in part] for parts in rows])


def _apply(scope: Valuation, term: Term) -> Array:
    function: Function | None = scope.world.functions.get(term.data)
    arguments = [scope(argument) for argument in term.args]
    if function is None or [p.shape for p in function.parameters] != [a.shape for a in term.args]:
        raise Undecided(f"the function {term.data} has no value")

    def look_up(*at: Array) -> Array:
        for point, value in function.table:
            gaps = [matrices.subtract(a, b) for a, b in zip(at, point, strict=True)]
            if matrices.vanishes(matrices.column(matrices.flatten(gaps))):
                return value
        return scope.bind(dict(zip(function.parameters, at, strict=True)))(function.formula)

    return pointwise(look_up, *arguments) if function.table else look_up(*arguments)


def _power(scope: Valuation, term: Term) -> Array:
    base_term, exponent = bare(term.args[0]), scope(term.args[1])
    if (
        scalars.is_integer(exponent)
        and exponent.p % 2 == 0
        and (base_term.op is Op.NORM or base_term.data == "abs")
    ):
        vector = scope(base_term.args[0])  # an even power of a norm needs no root, and is smooth at 0
        return scalars.power(matrices.inner(vector, vector), exponent / 2)
    if base_term is E:
        return scalars.exp(exponent)
    base = scope(base_term)
    if (
        isinstance(exponent, Series)
        and exponent.low < 0
        and all(map(scalars.is_exact, matrices.entries(base)))
    ):
        step, steps = (base, exponent) if exponent.sign() > 0 else (matrices.inverse(base), -exponent)
        start = matrices.identity(matrices.dimensions(base)[0])
        return derivatives_and_limits.eventually(lambda value: matrices.multiply(step, value), start, steps)
    if is_random(exponent):
        return pointwise(_raised, base, exponent)
    return _raised(base, exponent)


def _raised(base: Array, exponent: Scalar) -> Array:
    if matrices.is_scalar(base):
        return scalars.power(base, exponent)
    if scalars.is_integer(exponent):
        square = pointwise(matrices.inverse, base) if exponent < 0 else base
        return matrices.whole_power(square, abs(int(exponent.p)))
    if not matrices.is_positive(base, strictly=scalars.sign(exponent) <= 0):
        raise Unsure("a fractional power is taken of a matrix that is not positive definite")
    cells = matrices.diagonal(base)
    if not matrices.vanishes(matrices.subtract(base, matrices.diagonal_matrix(cells))):
        raise Undecided("a fractional power is taken of a matrix that is not diagonal")
    return matrices.diagonal_matrix([scalars.power(cell, exponent) for cell in cells])


def _function(scope: Valuation, term: Term) -> Scalar:
    if term.data == "log":
        return logarithm(scope, *term.args)
    return EXACT_FUNCTIONS[term.data](*map(scope, term.args))


def _norm(value: Array) -> Scalar:
    return (
        scalars.absolute(value) if matrices.is_scalar(value) else scalars.root(matrices.inner(value, value))
    )


def _rank(scope: Valuation, term: Term) -> Scalar:
    value, space = scope(term.args[0]), scope.world.space
    try:
        return pointwise(lambda matrix: fmpq(matrices.rank(matrix)), value)
    except NotPolynomial:
        # A minor that is not 0 at one value of the normals is almost surely not 0.
        full, point = min(matrices.dimensions(value)), space.sample(0)
        if all(matrices.rank(substitute(space, part, point)) == full for _, (part,) in space.outcomes(value)):
            return fmpq(full)
        raise


def _expectation(scope: Valuation, term: Term) -> Array:
    whole, space = scope.at(None), scope.world.space
    body, *conditions = term.args
    if not conditions and body.op is Op.POWER and body.args[1] is TWO and body.is_scalar:
        base = body.args[0]
        cells = matrices.entries(whole(base.args[0] if base.op is Op.NORM else base))
        return matrices.total([space.covariance(c, c) + scalars.whole_power(space.mean(c), 2) for c in cells])
    known = [value for condition in conditions for value in members(whole, condition)]
    return _pinned(scope, space.conditional_mean(whole(body), known))


def _covariance(scope: Valuation, term: Term) -> Array:
    whole, space = scope.at(None), scope.world.space
    first, second, *conditioned_on = term.args
    left, right = whole(first), whole(second)
    known = [value for condition in conditioned_on for value in members(whole, condition)]
    if not known:
        return space.covariances(left, right)
    left, right = (matrices.subtract(value, space.conditional_mean(value, known)) for value in (left, right))
    return _pinned(scope, space.conditional_mean(matrices.multiply(left, matrices.transpose(right)), known))


def _surprisal(scope: Valuation, term: Term) -> Scalar:
    values = [value for variable in term.args for value in members(scope.at(None), variable)]
    return _pinned(scope, finite_values.surprisal(scope.world.space, values))


def _or_by_quadrature(exactly: Rule, enclosed: Rule) -> Rule:
    def rule(scope: Valuation, term: Term) -> Array:
        try:
            return exactly(scope, term)
        except NotPolynomial as error:
            try:
                return enclosed(scope.at(None), term)
            except (Undefined, Undecided):
                raise error from None

    return rule


def _indexed(scope: Valuation, term: Term) -> list[Array]:
    variable, body, first, last = term.args
    if any(variable in other.free for other in body.free if other is not variable):
        raise Undecided(f"{variable!r} is both an index and a size")
    return [scope.bind({variable: fmpq(index)})(body) for index in scope.span(first, last)]


def _entrywise(scope: Valuation, term: Term) -> Array:
    _, _, body, _, _ = term.args
    cells = [inner(body) for inner in scope.each_entry(term)]
    return matrices.make(*scope.dimensions(term), cells)


def _sum(scope: Valuation, term: Term) -> Array:
    *_, last = term.args
    if last is INFINITY or isinstance(scope(last), Series):
        try:
            return derivatives_and_limits.geometric_sum(scope, term)
        except Undecided:
            if not term.is_scalar or last is not INFINITY:
                raise
        return quadrature.series(scope, term)
    parts = _indexed(scope, term)
    return reduce(matrices.add, parts) if parts else matrices.filled(*scope.dimensions(term), NIL)


RULES: dict[Op, Rule] = {
    Op.NUMBER: lambda _, term: fmpq(term.data.numerator, term.data.denominator),
    Op.CONSTANT: _constant,
    Op.SYMBOL: _variable,
    Op.FAMILY: _variable,
    Op.MEMBER: _member,
    Op.APPLY: _apply,
    Op.NAMED: guards.named,
    Op.IDENTITY: lambda scope, term: matrices.identity(scope.size(term.shape.rows)),
    Op.ZEROS: lambda scope, term: matrices.filled(*scope.dimensions(term), NIL),
    Op.ONES: lambda scope, term: matrices.filled(*scope.dimensions(term), UNIT),
    Op.MATRIX: _blocks,
    Op.ENTRY: _entry,
    Op.ROW: lambda scope, term: _row(scope, scope(term.args[0]), term.args[1]),
    Op.COLUMN: lambda s, term: matrices.transpose(_row(s, matrices.transpose(s(term.args[0])), term.args[1])),
    Op.DIAGONAL_MATRIX: _plain(lambda vector: matrices.diagonal_matrix(matrices.entries(vector))),
    Op.DIAGONAL: _plain(lambda square: matrices.column(matrices.diagonal(square))),
    Op.ADD: lambda scope, term: reduce(matrices.add, map(scope, term.args)),
    Op.NEGATE: _plain(matrices.negate),
    Op.MULTIPLY: matrix_products.multiply,
    Op.DIVIDE: _plain(lambda top, bottom: matrices.scale(scalars.inverse(bottom), top)),
    Op.POWER: _power,
    Op.TRANSPOSE: _plain(matrices.transpose),
    Op.PSEUDOINVERSE: _plain(lambda value: pointwise(matrices.pseudoinverse, value)),
    Op.TRACE: matrix_products.trace,
    Op.DETERMINANT: _plain(matrices.determinant),
    Op.RANK: _rank,
    Op.NORM: _plain(_norm),
    Op.INNER: _plain(matrices.inner),
    Op.FUNCTION: _function,
    Op.EXPECTATION: _or_by_quadrature(_expectation, density_means.expectation),
    Op.COVARIANCE: _or_by_quadrature(_covariance, density_means.covariance),
    Op.SURPRISAL: _surprisal,
    Op.SUM: _sum,
    Op.PRODUCT: lambda scope, term: prod(_indexed(scope, term), start=UNIT),
    Op.INTEGRAL: quadrature.integral,
    Op.ENTRYWISE: _entrywise,
    Op.DERIVATIVE: derivatives_and_limits.derivative,
    Op.LIMIT: derivatives_and_limits.limit,
    Op.OPTIMUM: exact_optima.optimum,
    Op.ITERATE: derivatives_and_limits.iterate,
}
