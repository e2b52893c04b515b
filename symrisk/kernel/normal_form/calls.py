"""Calls of the functions in the table, and the table's formulas as polys."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

from symrisk.caches import per_call
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import indicators
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, make_atom, of, product, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import PI, abs_power, exp, log_abs, rational_power
from symrisk.language import Op, Term, build, subterms
from symrisk.language.functions import FUNCTIONS, Trait, called
from symrisk.language.table_formulas import Expr, term_of

U, V = build.symbol("u"), build.symbol("v")  # stand for the arguments in a formula of the table
_HALF = Fraction(1, 2)
_MOST_HEAVIER = 32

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


def call(name: str, *arguments: Poly) -> Poly:
    """The caller knows that the arguments are in the function's domain."""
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
    # Rewriting goes from heavy to light, so from f(u + v) and f(2u) to f(u) and f(v).
    size = sum(1 + int(2 * abs(Fraction(number))) for number in first.terms.values())
    heavier = min(max(size, 1), _MOST_HEAVIER)
    return of(make_atom(Kind.CALL, arguments, name, label=f"{name}:", heavier=heavier))


@per_call
def _special_values(name: str) -> dict[Poly, Poly]:
    pairs = FUNCTIONS[name].values()
    return {formula(term_of(point), {}): formula(term_of(value), {}) for point, value in pairs}


def slope(atom: Atom) -> Poly:
    """The derivative of a CALL atom by its argument."""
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
    return [fact.term for fact in (*row.facts(u), *of_sum)]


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
