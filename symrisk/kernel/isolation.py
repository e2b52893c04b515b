"""The optimum of a rational function with rational coefficients, as an isolated root of a polynomial."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly

from symrisk.algebra.atoms import Atom, Kind
from symrisk.algebra.fractions import together
from symrisk.algebra.poly import Poly, of
from symrisk.algebra.setting import upward
from symrisk.budget import spend
from symrisk.kernel.facts import require
from symrisk.kernel.goals import FALSE, Goal, splitting
from symrisk.kernel.limits import sides, unused
from symrisk.kernel.optima import feasibility, is_least
from symrisk.language import ZERO, Domain, Op, Term, build, substitute

End = Any  # an fmpq, or None for no end
_X = fmpq_poly([0, 1])


def exact(number: int | Fraction) -> Any:
    return fmpq(number.numerator, number.denominator)


def _dense(poly: Poly, unknown: Atom) -> Any:
    result = fmpq_poly()
    for (scalars, _), number in poly.terms.items():
        require(all(atom == unknown for atom, _ in scalars), "a coefficient is not a number")
        degree = sum(power for _, power in scalars)
        spend(5 + degree)
        result += fmpq_poly([exact(number)]).left_shift(degree)
    return result


def rational_function(term: Term, variable: Term) -> tuple[Any, Any]:
    """A numerator and a denominator with no common factor."""
    read = Goal((), FALSE).context(True).read
    unknown = read.setting.atom(variable)
    numerator, denominator = together(read(term))
    top, bottom = _dense(numerator, unknown), fmpq_poly([1])
    for atom, power in denominator:
        bottom *= _dense(atom.args[0] if atom.kind is Kind.FACTOR else of(atom), unknown) ** -power
    common = top.gcd(bottom)
    return top // common, bottom // common


def hull(optimum: Term) -> tuple[End, End]:
    """An interval that holds the domain: what the constraints with a numerical bound leave."""
    variable, read = optimum.args[0], Goal((), FALSE).context().read
    order = [upward(c) for c in optimum.args[2:] if c.op is Op.RELATION and c.free == {variable}]
    pairs = [(above, below) for above, sign, below in order if sign in (">", ">=")]
    lows = [read(below).number for above, below in pairs if above is variable]
    highs = [read(above).number for above, below in pairs if below is variable]
    low = max((exact(number) for number in lows if number is not None), default=None)
    return low, min((exact(number) for number in highs if number is not None), default=None)


def _variations(poly: Any, low: End, high: End) -> int:
    """Descartes' bound on the roots strictly between two ends. It is exact when it is 0 or 1."""
    spend(50 + poly.degree() ** 2 // 4)
    if low is None:
        return 2 if high is None else _variations(poly(-_X), -high, None)
    moved = poly(_X + low)
    if high is not None:
        moved = fmpq_poly(moved(_X * (high - low)).coeffs()[::-1])(_X + 1)
    signs = [number > 0 for number in moved.numer().coeffs() if number]
    return sum(one != other for one, other in pairwise(signs))


def isolated_roots(poly: Any, low: End, high: End) -> Iterator[tuple[End, End]]:
    """An open interval or a point for each distinct root strictly between two ends."""
    require(not poly.is_zero(), "every point is a root")
    simple, pending = poly // poly.gcd(poly.derivative()), [(low, high)]
    while pending:
        low, high = pending.pop()
        count = _variations(simple, low, high)
        if count == 1 and low is not None and high is not None:
            yield low, high
        elif count:
            middle = _middle(low, high)
            yield from [] if simple(middle) else [(middle, middle)]
            pending += [(low, middle), (middle, high)]


def _middle(low: End, high: End) -> Any:
    if low is None:
        return fmpq(0) if high is None else high - 1 - abs(high)
    return low + 1 + abs(low) if high is None else (low + high) / 2


@splitting("Descartes' rule of signs, and that an inner optimum is stationary")
def best_root(goal: Goal, polynomial: Term, low: Fraction, middle: Fraction, high: Fraction) -> list[Goal]:
    """Outside [low, high] the objective is worse than at `middle`; inside, it is stationary only once."""
    optimum, value = sides(goal, Op.OPTIMUM)
    variable, (start, end), (a, m, b) = optimum.args[0], hull(optimum), map(exact, (low, middle, high))
    require(optimum.data.startswith("arg") and variable.domain is Domain.REAL, "this asks for no real point")
    require(variable.is_scalar and low < middle < high, "this is not an interval")
    top, bottom = rational_function(optimum.args[1], variable)
    require((start is None or start < a) and (end is None or b < end), "the interval leaves the domain")
    require(not any(isolated_roots(bottom, start, end)), "the objective has a pole")
    excess = (top - bottom * (top(m) / bottom(m))) * (1 if is_least(optimum) == (bottom(m) > 0) else -1)
    require(excess(a) > 0 and excess(b) > 0, "an end of the interval is no worse than its middle")
    outside = [*isolated_roots(excess, start, a), *isolated_roots(excess, b, end)]
    require(not outside, "a point outside the interval may be as good")
    slope, (factor, unit) = (
        top.derivative() * bottom - top * bottom.derivative(),
        rational_function(polynomial, variable),
    )
    require(slope(m) and len(list(isolated_roots(slope, a, b))) == 1, "there are several stationary points")
    require(
        unit.degree() == 0 and factor(a) * factor(b) < 0 and not slope % factor, "this is not its polynomial"
    )

    def within(point: Term) -> list[Term]:
        return [build.relation(point, ">", build.number(low)), build.relation(point, "<", build.number(high))]

    inner = unused(variable, goal)
    feasible = feasibility(Goal((), FALSE).assuming(*within(inner)), optimum, inner)[0]
    root = build.equation(substitute(polynomial, {variable: value}), ZERO)
    needed, known = goal.obligations(root)
    return [*feasible, *needed, *map(known.asking, (root, *within(value)))]
