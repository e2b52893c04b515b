"""Integrals and infinite series. A polynomial is integrated exactly, and the rest is enclosed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from flint import acb, arb, fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.language import Term
from symrisk.language.conditions import conditions
from symrisk.refuter import curves, matrices, scalars, special_functions
from symrisk.refuter.curves import Composite, Curve, PolynomialCurve
from symrisk.refuter.derivatives_and_limits import infinite_side
from symrisk.refuter.failures import MAY_DIVERGE, Undefined, Unsure
from symrisk.refuter.functions import EXACT_FUNCTIONS
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import HALF, NIL, UNIT, Extension, Scalar
from symrisk.refuter.sparse_polynomials import Polynomial
from symrisk.refuter.tails import Path, Tail, tail_of
from symrisk.refuter.valuation import Valuation

_TOLERANCE, _NEGLIGIBLE = 2.0**-20, 2.0**-26
_MOST_EVALUATIONS, _WORK_TO_START, _WORK_PER_EVALUATION = 2200, 4000, 10
_MOST_HALVINGS = 48
_STARTS_OF_TAILS = tuple(2**bits for bits in (4, 7, 14, 32, 64, 120))
_LENGTHS_OF_SERIES = (24, 64, 200)
_NAN = acb("nan")
Integrand = Callable[[acb, bool], acb]  # with the flag set, it is finite only where it is analytic


def _indicator(sign: int) -> Callable[[bool, acb], acb]:
    def enclose(analytic: bool, u: acb) -> acb:
        if u.real.contains(0):
            return _NAN if analytic else acb(arb(0).union(arb(1)))
        return acb(int(scalars.sign(u.real) == sign))

    return enclose


# Each takes flint's flag, the operands and the constants. The path is real, so a base must be positive on it.
_COMPLEX: list[tuple[object, Callable[..., acb]]] = [
    (curves.plus, lambda _, u, v: u + v),
    (curves.times, lambda _, u, v: u * v),
    (scalars.inverse, lambda _, u: 1 / u),
    (scalars.exp, lambda _, u: u.exp()),
    (scalars.log, lambda _, u: u.log() if u.real > 0 else _NAN),
    (scalars.root, lambda _, u, exponent: u**exponent if u.real > 0 else _NAN),
    (scalars.absolute, lambda analytic, u: u.real_abs(analytic=analytic)),
    (EXACT_FUNCTIONS["step"], _indicator(1)),
    (EXACT_FUNCTIONS["iszero"], _indicator(0)),
    (EXACT_FUNCTIONS["sin"], lambda _, u: u.sin()),
    (EXACT_FUNCTIONS["cos"], lambda _, u: u.cos()),
    (special_functions.GAMMA, lambda _, u: u.gamma() if u.real > 0 else _NAN),
    (special_functions.NORMAL_CDF, lambda _, u: (-u / arb(2).sqrt()).erfc() / 2),
]


def integral(scope: Valuation, term: Term) -> Array:
    variable, body, first, last = term.args
    if scope.dimensions(variable) != (1, 1):
        raise Undecided("an integral over several dimensions is not evaluated")
    scope.check_free_to_vary(variable, body)
    ends = [None if infinite_side(end) else scope(end) for end in (first, last)]
    if infinite_side(first) > 0 or infinite_side(last) < 0:
        raise Undecided("an integral runs backwards from ∞")
    x = curves.new_variable()

    def of_entry(entry: Scalar) -> Scalar:
        if isinstance(entry, Polynomial) and entry.level > x.level:
            return entry.mapped(of_entry)
        return integrate(entry, x, *ends)

    return matrices.each(of_entry, scope.bind({variable: x})(body))


def integrate(curve: Scalar, x: Curve, low: Scalar | None, high: Scalar | None) -> Scalar:
    """The integral of a function of x. A missing end is infinite."""
    if scalars.is_zero(curve):
        return NIL
    if low is not None and high is not None:
        if not x.is_peer(curve) or isinstance(curve, PolynomialCurve):
            coefficients = curve.coefficients if x.is_peer(curve) else [curve]
            antiderivative = [NIL, *(c * fmpq(1, k + 1) for k, c in enumerate(coefficients))]
            return curves.horner(antiderivative, high) - curves.horner(antiderivative, low)
        if any(isinstance(end, Extension) and end.level for end in (low, high)):
            raise Undecided("a limit of an integral is not a definite number")
        if (direction := scalars.sign(high - low)) <= 0:
            return -integrate(curve, x, high, low) if direction else NIL
    spend(_WORK_TO_START)  # flint cannot be stopped once it has begun
    function, middle = _compiled(curve, x.level), _inside(low, high)
    halves = (_half(curve, x.level, function, middle, end, side) for end, side in ((low, -1), (high, 1)))
    return sum(halves, arb(0))


def _inside(low: Scalar | None, high: Scalar | None) -> Scalar:
    if low is None:
        return NIL if high is None else high - 1
    return low + 1 if high is None else (low + high) * HALF


def _half(
    curve: Scalar, level: float, function: Integrand, middle: Scalar, end: Scalar | None, side: int
) -> arb:
    """Between the middle and one end. An end that is infinite or singular is approached as t = eˢ grows."""
    if end is not None and function(acb(scalars.ball(end)), True).is_finite():
        return _enclosed(function, scalars.ball(middle), scalars.ball(end)) * side
    path = Path(middle - side, fmpq(side), 1) if end is None else Path(end, middle - end, -1)
    origin, step = scalars.ball(path.origin), scalars.ball(path.step)

    def area(tail: Tail) -> arb:
        return (tail * Tail(tail.start, abs(step), fmpq(path.direction - 1))).area(tail.start)

    def along(s: acb, analytic: bool) -> acb:
        offset = (s * path.direction).exp() * step
        return function(origin + offset, analytic) * offset

    start, rest = _tail(curve, level, path, _STARTS_OF_TAILS, area)
    return _enclosed(along, arb(0), arb(start).log()) * scalars.sign(path.step) + rest


def _tail(
    curve: Scalar, level: float, path: Path, starts: Sequence[int], measure: Callable[[Tail], arb]
) -> tuple[int, arb]:
    """The first start after which the rest is known closely, or else the last after which it is bounded."""
    best = None
    for start in starts:
        try:
            rest = measure(tail_of(curve, level, path, start))
        except Undecided:
            continue
        best = (start, rest) if rest.is_finite() else best
        if rest.rad() < _NEGLIGIBLE:
            break
    if best is None:
        raise Undecided(MAY_DIVERGE)
    return best


def _enclosed(function: Integrand, low: arb, high: arb) -> arb:
    count = 0

    def counted(point: acb, analytic: bool) -> acb:
        nonlocal count
        count += 1
        return function(point, analytic)

    value = acb.integral(
        counted,
        low,
        high,
        rel_tol=_TOLERANCE,
        abs_tol=_NEGLIGIBLE,
        eval_limit=_MOST_EVALUATIONS,
        depth_limit=_MOST_HALVINGS,
    )
    spend(_WORK_PER_EVALUATION * count)
    if not value.is_finite():
        raise Undecided("an integrand has a singular point, or is too steep to enclose")
    return value.real


def _compiled(curve: Scalar, level: float) -> Integrand:
    parts = curves.in_order(curve, level)
    places = {id(part): place for place, part in enumerate(parts)}

    def instruction(part: Scalar) -> Callable[[acb, bool, list[acb]], acb]:
        if isinstance(part, PolynomialCurve) and part.level == level:
            coefficients = [acb(scalars.ball(c)) for c in part.coefficients]
            return lambda x, _, __: curves.horner(coefficients, x)
        if not (isinstance(part, Composite) and part.level == level):
            constant = acb(scalars.ball(part))
            return lambda *_: constant
        rule = next((rule for known, rule in _COMPLEX if known is part.operation), None)
        if rule is None:
            raise Undecided("an integrand has a function that is not enclosed")
        operands = [places[id(operand)] for operand in part.operands]
        return lambda _, analytic, values: rule(analytic, *[values[at] for at in operands], *part.constants)

    program = list(map(instruction, parts))

    def function(x: acb, analytic: bool) -> acb:
        values: list[acb] = []
        for step in program:
            values.append(step(x, analytic, values))
            if not values[-1].is_finite():
                return _NAN
        return values[-1]

    return function


def series(scope: Valuation, term: Term) -> Scalar:
    """The first terms of a scalar series, and a bound on the rest."""
    index, body, first, _ = term.args
    begin, k = scope.integer(first, "a lower limit"), curves.new_variable()
    try:
        curve = scope.bind({index: k})(body)
    except (Undefined, Unsure):  # as for a negative base, which a whole exponent allows
        raise Undecided("the terms of a series could not be bounded") from None
    if scalars.is_zero(curve) and not any(index in condition.free for condition in conditions(body)):
        return NIL
    length, rest = _tail(curve, k.level, Path(fmpq(begin), UNIT, 1), _LENGTHS_OF_SERIES, Tail.total)
    return sum((scope.bind({index: fmpq(begin + at)})(body) for at in range(length + 1)), rest)


def inner_points(scope: Valuation, term: Term) -> Iterator[Valuation]:
    """Scopes in which the variable of an integral is inside its range. None if an end has no value."""
    variable, _, *ends = term.args
    try:
        low, high = (None if infinite_side(end) else scope(end) for end in ends)
    except (Undefined, Undecided):
        return
    middle = _inside(low, high)
    for end in (middle - 1 if low is None else low, middle + 1 if high is None else high):
        point = middle + (end - middle) * fmpq(2, 7)
        yield scope.bind({variable: matrices.filled(*scope.dimensions(variable), point)})
