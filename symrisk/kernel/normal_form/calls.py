"""Calls of the functions in the table, and the table's formulas as polys."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

from symrisk.caches import per_call
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import indicators
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, evident_sign, make_atom, of, product, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import (
    PI,
    abs_power,
    exp,
    is_integer,
    log_abs,
    rational_power,
)
from symrisk.language import Op, Term, build, subterms
from symrisk.language.functions import FUNCTIONS, ScalarFunction, Trait, called
from symrisk.language.table_formulas import Expr, term_of

U, V = build.symbol("u"), build.symbol("v")  # stand for the arguments in a formula of the table
_HALF = Fraction(1, 2)
_MOST_HEAVIER, _MOST_STEPS, _MOST_CHOSEN = 32, 200, 12
Signs = Callable[[Poly], Sign]

# The functions whose algebra the normal form knows. A call of any other is one CALL atom.
_ELEMENTARY: dict[str, Callable[..., Poly]] = {
    "exp": exp,
    "log": log_abs,
    "sqrt": lambda u: abs_power(u, _HALF),
    "abs": abs_power,
    indicators.STEP: indicators.step,
    indicators.ISZERO: indicators.iszero,
    "max": lambda u, v: (u + v + abs_power(u - v)) * _HALF,
    "min": lambda u, v: (u + v - abs_power(u - v)) * _HALF,
}


def call(name: str, *arguments: Poly, signs: Signs = evident_sign) -> Poly:
    """The caller knows that the arguments are in the function's domain, and that `signs` is right."""
    if name == "factorial":
        return call("gamma", arguments[0] + 1, signs=signs)
    if name == "binomial" and (value := _binomial(*arguments, signs=signs)) is not None:
        return value
    if name == indicators.ISZERO and signs(arguments[0]) is Sign.POSITIVE:
        return constant(0)
    if name in _ELEMENTARY:
        return _ELEMENTARY[name](*arguments)
    row, arguments = FUNCTIONS[name], tuple(map(cancel, arguments))
    first = arguments[0]
    if row.arity == 1:
        is_negated = bool(first) and first.terms[max(first.terms)] < 0
        if is_negated and (Trait.ODD in row.traits or Trait.EVEN in row.traits):
            return call(name, -first) * (-1 if Trait.ODD in row.traits else 1)
        if first in _special_values(name):
            return _special_values(name)[first]
        if (value := _by_symmetry(row, first)) is not None:
            return value
        if row.from_previous and signs(first - 1) is Sign.POSITIVE and _whole_part(first) < _MOST_STEPS:
            return _from_lowest(row, first, signs)
    # Rewriting goes from heavy to light, so from f(u + v) and f(2u) to f(u) and f(v).
    size = sum(1 + int(2 * abs(Fraction(number))) for number in first.terms.values())
    heavier = min(max(size, 1), _MOST_HEAVIER)
    sign = Sign.POSITIVE if Trait.POSITIVE in row.traits else Sign.UNKNOWN
    return of(make_atom(Kind.CALL, arguments, name, label=f"{name}:", sign=sign, heavier=heavier))


def _by_symmetry(row: ScalarFunction, argument: Poly) -> Poly | None:
    """Φ(Φ⁻¹(u)) is u, and Φ(-u) is 1 - Φ(u)."""
    inner = argument.atom
    if inner is not None and inner.kind is Kind.CALL and inner.data == row.inverse:
        return inner.args[0]
    if row.centre is None:
        return None
    across, up = row.centre
    offset = argument - across
    if not offset:
        return constant(up)
    return -call(row.name, -offset + across) + 2 * up if offset.terms[max(offset.terms)] < 0 else None


def _whole_part(argument: Poly) -> int:
    return int(argument.terms.get(((), ()), 0))


def _from_lowest(row: ScalarFunction, argument: Poly, signs: Signs) -> Poly:
    """Γ(a + 2) is (a + 1)aΓ(a), if a is the lowest such argument that is known to be positive."""
    steps = 1
    while steps < _MOST_STEPS and signs(argument - steps - 1) is Sign.POSITIVE:
        steps += 1
    u = Expr(U)
    previous, step = row((u - 1).term), row.from_previous(u).term if row.from_previous else U
    value = call(row.name, argument - steps, signs=lambda _: Sign.UNKNOWN)
    for left in reversed(range(steps)):
        value = formula(step, {U: argument - left, previous: value})
    return value


def _binomial(top: Poly, bottom: Poly, *, signs: Signs) -> Poly | None:
    """None while it is not known whether the lower number exceeds the upper, which makes it 0."""
    for chosen in (bottom.number, (top - bottom).number) if is_integer(top) else ():
        if chosen in range(_MOST_CHOSEN):
            return product((top - k) * Fraction(1, k + 1) for k in range(int(chosen or 0)))
    if signs(bottom - top) is Sign.POSITIVE:
        return constant(0)
    if not signs(top - bottom):
        return None
    if signs(bottom - top):
        return constant(1)
    whole, part, rest = (call("factorial", count, signs=signs) for count in (top, bottom, top - bottom))
    return whole * reciprocal(part) * reciprocal(rest)


@per_call
def _special_values(name: str) -> dict[Poly, Poly]:
    pairs = FUNCTIONS[name].values()
    return {formula(term_of(point), {}): formula(term_of(value), {}) for point, value in pairs}


def slope(atom: Atom) -> Poly:
    """The derivative of a CALL atom by its argument."""
    if atom.data == indicators.ISZERO and not atom.randoms:
        return constant(0)  # a derivative is defined only away from its kink
    derivative = FUNCTIONS[atom.data].derivative_at(U)
    if derivative is None:
        raise Undecided(f"there is no rule for the derivative of {atom.data}")
    values = {U: atom.args[0]}
    if FUNCTIONS[atom.data].definition is not None:  # the reader of this atom keeps derived functions whole
        for part in reversed(list(subterms(derivative))):
            if found := called(part):
                values[part] = call(found[0].name, *(formula(argument, values) for argument in found[1]))
    return formula(derivative, values)


def is_bounded(atom: Atom) -> bool:
    return Trait.BOUNDED in FUNCTIONS[atom.data].traits


def facts(name: str) -> list[Term]:
    """The relations in U and V that the table states of a function."""
    row, u, v = FUNCTIONS[name], Expr(U), Expr(V)
    of_sum = [Expr(row(build.add(U, V))).equals(row.of_sum(u, v))] if row.of_sum else []
    step = [Expr(row(U)).equals(row.from_previous(u))] if row.from_previous else []
    return [fact.term for fact in (*row.facts(u), *of_sum, *step)]


def formula(term: Term, values: Mapping[Term, Poly]) -> Poly:
    """A scalar formula of a table, at these values of its symbols."""
    if term in values:
        return values[term]
    if term.op is Op.NUMBER:
        return constant(term.data)
    if term is build.PI:
        return of(PI)
    parts = [formula(arg, values) for arg in term.args]
    match term.op, parts:
        case Op.NAMED, [value, *_]:
            return value
        case Op.ADD, _:
            return total(parts)
        case Op.NEGATE, [value]:
            return -value
        case Op.MULTIPLY, _:
            return product(parts)
        case Op.DIVIDE, [top, bottom]:
            return top * reciprocal(bottom)
        case Op.POWER, [base, exponent] if exponent.number is not None:
            return rational_power(base, exponent.number)
        case Op.FUNCTION, _:
            return call(term.data, *parts)
    raise Undecided(f"this {term.op} cannot stand in a formula of the function table")
