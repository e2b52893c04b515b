"""The probability that one random scalar lies in an interval, by the tail of its law."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, Protocol

from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.indicators import STEP, is_indicator, is_whole
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, of_scalars, product, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import abs_power
from symrisk.kernel.normal_form.stated_laws import Formulas, Law
from symrisk.kernel.normal_form.substitution import needs
from symrisk.language import law_statements
from symrisk.language.functions import FUNCTIONS
from symrisk.language.laws import LAWS

Variables = frozenset[Atom]
Tail = Callable[[Poly], Poly | None]  # E[Wᵏ 1{W > c}] at any c
_MOST_MASSES = 25  # that are added up for a tail


class Signs(Protocol):
    def sign_of(self, scalar: Poly) -> Sign: ...

    def is_nonzero(self, scalar: Poly) -> bool: ...


class Interval(NamedTuple):
    """A monomial, as `rest` times the indicator that W is above and below some bounds, and at some points."""

    above: list[Poly]
    below: list[Poly]
    points: list[Poly]
    rest: Poly


def _split(poly: Poly, over: Variables) -> tuple[Poly, Poly]:
    """The terms that have these variables, and the others."""
    varying = total(term for term in poly.summands() if term.randoms & over)
    return varying, poly - varying


def _indicators(term: Poly, over: Variables) -> list[Atom]:
    (((scalars, _), _),) = term.terms.items()
    return [atom for atom, power in scalars if is_indicator(atom) and power > 0 and atom.randoms & over]


def _interval(term: Poly, quantity: Poly, over: Variables, signs: Signs) -> Interval | None:
    """None unless each indicator compares a multiple of the quantity with something else."""
    (((scalars, word), number),) = term.terms.items()
    atoms = _indicators(term, over)
    rest = of_scalars(item for item in scalars if item[0] not in atoms) * Poly(
        {((), word): number}, term.shape
    )
    found = Interval([], [], [], rest)
    for atom in atoms:
        varying, offset = _split(atom.args[0], over)
        slope = cancel(varying * reciprocal(quantity))
        rises, falls = (signs.sign_of(side) is Sign.POSITIVE for side in (slope, -slope))
        if slope.randoms & over or not (rises or falls) or any(a.randoms & over for a in needs(varying)):
            return None
        bounds = found.points if atom.data != STEP else found.above if rises else found.below
        bounds.append(cancel(-offset * reciprocal(slope)))
    return found if atoms else None


def _larger(one: Poly, other: Poly, signs: Signs) -> Poly:
    if signs.sign_of(one - other):
        return one
    return other if signs.sign_of(other - one) else calls.call("max", one, other)


def _smaller(one: Poly, other: Poly, signs: Signs) -> Poly:
    return -_larger(-one, -other, signs)


def _between(above: list[Poly], below: list[Poly], tail: Tail, whole: Poly, signs: Signs) -> Poly | None:
    """The part of a mean where W exceeds all of `above`, and none of `below`."""
    low = [reduce(lambda one, other: _larger(one, other, signs), above)] if above else []
    from_low = tail(low[0]) if low else whole
    if not below or from_low is None:
        return from_low
    high = reduce(lambda one, other: _smaller(one, other, signs), below)
    beyond = tail(_larger(low[0], high, signs) if low else high)
    return None if beyond is None else from_low - beyond


def _normal_part(mean: Poly, variance: Poly, order: int, bound: Poly | None) -> Poly:
    """E[Wᵏ 1{W > c}], by integration by parts. Without a bound it is the whole moment."""
    edge, parts = constant(0), [constant(0), constant(1)]
    if bound is not None:
        deviation = abs_power(variance, Fraction(1, 2))
        score = cancel((mean - bound) * reciprocal(deviation))
        edge, parts[1] = (
            deviation * calls.formula(FUNCTIONS["phi"](calls.U), {calls.U: score}),
            calls.call("Phi", score),
        )
    for k in range(1, order + 1):
        at_edge = edge if bound is None else edge * bound ** (k - 1)
        parts.append(mean * parts[-1] + variance * parts[-2] * (k - 1) + at_edge)
    return parts[-1]


def _under_normal(found: Interval, mean: Poly, variance: Poly, order: int, signs: Signs) -> Poly | None:
    if not signs.is_nonzero(variance):
        return None
    if found.points:
        return constant(0)
    whole = _normal_part(mean, variance, order, None)
    return _between(found.above, found.below, lambda c: _normal_part(mean, variance, order, c), whole, signs)


def over_normals(
    term: Poly, is_affine: Callable[[Poly], bool], expect: Callable[[Poly], Poly], signs: Signs
) -> Poly | None:
    """The mean of a monomial in jointly normal variables, if it is an interval of one affine function."""
    atoms = _indicators(term, term.randoms)
    quantity = _split(atoms[0].args[0], term.randoms)[0] if atoms else None
    found = _interval(term, quantity, term.randoms, signs) if quantity and is_affine(quantity) else None
    if quantity is None or found is None or found.rest.randoms:
        return None
    mean = expect(quantity)
    chance = _under_normal(found, mean, cancel(expect(quantity**2) - mean**2), 0, signs)
    return None if chance is None else chance * found.rest


def over_variable(term: Poly, variable: Atom, law: Law, signs: Signs) -> Poly | None:
    """The mean of a monomial over one scalar, or over one or two entries of an array of iid ones."""
    over = frozenset([variable])
    atoms = _indicators(term, over)
    entries = sorted({a for atom in atoms for a in atom.args[0].atoms() if variable in a.randoms})
    if not 0 < len(entries) <= 2 or not all(_is_entry(entry, variable, law) for entry in entries):
        return None
    (((scalars, word), number),) = term.terms.items()
    others = of_scalars(item for item in scalars if item[0] not in (*atoms, *entries))
    rest = others * Poly({((), word): number}, term.shape)
    parts = [product(of(atom) for atom in atoms if entry in set(atom.args[0].atoms())) for entry in entries]
    found = [_interval(part, of(entry), over, signs) for part, entry in zip(parts, entries, strict=True)]
    intervals, orders = list(filter(None, found)), [dict(scalars).get(entry, 0) for entry in entries]
    if variable in rest.randoms or min(orders) < 0 or len(intervals) < len(entries):
        return None
    if len(entries) == 1:
        mean = _under(law, intervals[0], orders[0], signs)
        return None if mean is None else mean * rest
    one, other = intervals
    joint = Interval(one.above + other.above, one.below + other.below, one.points + other.points, rest)
    first, second, both = (
        _under(law, *pair, signs) for pair in (*zip(intervals, orders, strict=True), (joint, sum(orders)))
    )
    if first is None or second is None or both is None or not variable.is_column:
        return None
    is_same = _basis(entries[0]).T * _basis(entries[1])  # two entries are independent, or else they are one
    return (first * second + is_same * (both - first * second)) * rest


def _basis(entry: Atom) -> Poly:
    return next(of(letter.upright) for letter in entry.data if letter.kind is Kind.UNIT)


def _under(law: Law, found: Interval, order: int, signs: Signs) -> Poly | None:
    """E[Wᵏ] over the interval."""
    if law.is_normal:
        return _under_normal(found, *(law.entry or (law.mean, law.covariance)), order, signs)
    if order or law.formulas is None:
        return None
    return (_under_discrete if LAWS[law.name].is_discrete else _under_continuous)(found, law.formulas, signs)


def _is_entry(atom: Atom, variable: Atom, law: Law) -> bool:
    if atom == variable or law.name == "any":
        return law.name != "any"
    if atom.kind is not Kind.TRACE or not law.entry or not atom.data[0].is_row:
        return False
    return [letter.upright for letter in atom.data if letter.kind is not Kind.UNIT] == [variable]


def _ends(formulas: Formulas) -> list[Poly | None]:
    return [None if end is None else formulas.read(end) for end in law_statements.ends(formulas.statement)]


def _under_continuous(found: Interval, formulas: Formulas, signs: Signs) -> Poly | None:
    row, (low, high) = LAWS[formulas.statement.data], _ends(formulas)

    def tail(bound: Poly) -> Poly | None:
        if low is not None and signs.sign_of(low - bound):
            return constant(1)
        bound = bound if low is None else _larger(bound, low, signs)
        bound = bound if high is None else _smaller(bound, high, signs)
        return formulas.at(row.survival, bound) if row.survival else None

    if row.density is None:
        return None
    return constant(0) if found.points else _between(found.above, found.below, tail, constant(1), signs)


def _under_discrete(found: Interval, formulas: Formulas, signs: Signs) -> Poly | None:
    """The values of such a law are whole numbers."""
    row, (low, high) = LAWS[formulas.statement.data], _ends(formulas)
    density, bounds = row.density, (*found.above, *found.below, *found.points)
    if density is None or low is None or not all(map(is_whole, bounds)):
        return None

    def mass(point: Poly) -> Poly | None:
        gaps = [point - low, *([] if high is None else [high - point])]
        if any(signs.sign_of(-gap) is Sign.POSITIVE for gap in gaps):
            return constant(0)
        return formulas.at(density, point) if all(map(signs.sign_of, gaps)) else None

    def tail(bound: Poly) -> Poly | None:
        if row.survival and signs.sign_of(bound - low + 1) and high is None:
            return formulas.at(row.survival, bound)
        count = (bound - low + 1).number
        if count is None or count > _MOST_MASSES:
            return None
        masses = [mass(low + step) for step in range(int(count))]
        return None if None in masses else -total(filter(None, masses)) + 1

    if not found.points:
        return _between(found.above, [bound - 1 for bound in found.below], tail, constant(1), signs)
    point, *others = found.points
    tests = [calls.call("iszero", point - other) for other in others]
    tests += [calls.call(STEP, point - bound) for bound in found.above]
    tests += [calls.call(STEP, bound - point) for bound in found.below]
    chance = mass(point)
    return None if chance is None else product([chance, *tests])
