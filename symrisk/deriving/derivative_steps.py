"""The steps by which a derivative is worked out on paper."""

from __future__ import annotations

from symrisk.deriving.length import MARK, length
from symrisk.deriving.product_steps import neat
from symrisk.deriving.rewrites import added, at_each, factors_of, unsigned
from symrisk.deriving.shortest_form import Shortener
from symrisk.express import KeepingCalls, times
from symrisk.language import ONE, Op, Term, build, rebuild, subterms, transform
from symrisk.language.functions import called
from symrisk.printing import Prose, summands


def _rules(variable: Term, body: Term) -> list[Prose]:
    """The rules of differentiation that the way from the body down to the variable calls for."""
    found = []
    for term in _written(body):
        moving = [arg for arg in _arguments(term) if variable in arg.free]
        is_nested = bool(moving) and moving[0] is not variable
        if term.op is Op.MULTIPLY and len(moving) > 1:
            found.append("product rule")
        elif term.op is Op.DIVIDE and term.args[1] in moving:
            found.append("quotient rule")
        elif term.op is Op.DETERMINANT and moving:
            found.append("Jacobi's formula")
        elif term.op is Op.POWER and moving and not term.is_scalar and _is_negative(term.args[1]):
            found.append("derivative of an inverse")
        elif (term.op in (Op.POWER, Op.NORM) or called(term)) and is_nested and moving[0].op is not Op.NORM:
            found.append("chain rule")
    return [(rule,) for rule in found]


def _arguments(term: Term) -> tuple[Term, ...]:
    found = called(term)
    return found[1] if found else term.args


def _written(body: Term) -> list[Term]:
    """The subterms, with the user's names written out and the table's functions left closed."""
    found: dict[Term, None] = {}
    pending = [transform(body, lambda t: t.args[0] if t.op is Op.NAMED and not called(t) else t)]
    while pending:
        if (term := pending.pop()) not in found:
            found[term] = None
            pending.extend(reversed(_arguments(term)))
    return list(found)


def _is_negative(exponent: Term) -> bool:
    return exponent.op is Op.NEGATE or (exponent.op is Op.NUMBER and exponent.data < 0)


def _termwise(short: Shortener, derivative: Term, order: int) -> Term:
    """Each summand by itself, and an indexed sum of vectors under its sign."""
    variable, body, point = derivative.args

    def of(within: Shortener, part: Term) -> Term:
        scales, inside = _scales_of_sum(part, variable)
        if inside.op is Op.SUM and not variable.is_scalar:
            slope = of(within.within(inside), inside.args[1])
            return neat(times([*scales, rebuild(inside, (inside.args[0], slope, *inside.args[2:]))]))
        return _value(within, build.node(Op.DERIVATIVE, variable, part, point, data=order))

    parts = [of(short, part) for part in summands(body)]
    return added(parts, parts[0].shape)


def _value(short: Shortener, derivative: Term) -> Term:
    """With the table's derivative of each derived function, unless writing those out is shorter."""
    options = [short.plain(derivative)]
    variable, body, point = derivative.args
    row, arguments = called(body) or (None, ())
    if row and row.definition and derivative.data == 1 and variable.is_scalar and point is variable:
        inner = short.plain(build.derivative(variable, arguments[0]))
        if outer := row.derivative_at(arguments[0]):
            return neat(times([inner, outer]))
    if any(term.op is Op.NAMED and called(term) for term in subterms(derivative)):
        options.insert(0, short.written(KeepingCalls(short.read.setting)(derivative)))
    return min(options, key=length)


def _scales_of_sum(term: Term, variable: Term) -> tuple[list[Term], Term]:
    is_negative, size = unsigned(term)
    *scales, last = factors_of(size)
    if any(variable in scale.free or not scale.is_scalar for scale in scales):
        return [], term
    return [build.negate(ONE), *scales] if is_negative else scales, last


def _first_of_two(short: Shortener, derivative: Term, why: list[Prose]) -> Term:
    """A second derivative by a scalar is taken in two steps."""
    variable, body, point = derivative.args
    if derivative.data != 2 or not variable.is_scalar or point is not variable:
        return derivative
    why.extend(_rules(variable, body) or [("differentiate once",)])
    return build.derivative(variable, _termwise(short, derivative, 1))


def _differentiate(short: Shortener, derivative: Term, why: list[Prose]) -> Term:
    variable, body, _ = derivative.args
    if derivative.data == 2 and not variable.is_scalar:
        gradient = short.shortest(_termwise(short, derivative, 1))
        why.append(("differentiate the gradient", *((" ", gradient) if length(gradient) < 20 * MARK else ())))
    else:
        rules = _rules(variable, body)
        if len(summands(body)) > 1:
            rules.insert(0, ("term by term",))
        why.extend(
            rules or [("linear in ", variable) if _is_linear(short, derivative) else ("differentiate",)]
        )
    return _termwise(short, derivative, derivative.data)


def _is_linear(short: Shortener, derivative: Term) -> bool:
    return all(symbol.data is not derivative.args[0] for symbol in short.read(derivative).symbols)


first_of_two = at_each((Op.DERIVATIVE,), _first_of_two)
differentiate = at_each((Op.DERIVATIVE,), _differentiate)
