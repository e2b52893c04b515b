"""The steps by which a derivative is worked out on paper."""

from __future__ import annotations

from symrisk.deriving import reasons
from symrisk.deriving.rewrites import added, at_each, signed, unsigned
from symrisk.deriving.shortening import Shortener
from symrisk.language import Op, Term, build, rebuild, subterms, unfold
from symrisk.printing import Prose, summands


def _rules(variable: Term, body: Term) -> list[Prose]:
    """The rules of differentiation that the way from the body down to the variable calls for."""
    found = []
    for term in subterms(unfold(body)):
        moving = [arg for arg in term.args if variable in arg.free]
        is_nested = bool(moving) and moving[0] is not variable
        if term.op is Op.MULTIPLY and len(moving) > 1:
            found.append("product rule")
        elif term.op is Op.DIVIDE and term.args[1] in moving:
            found.append("quotient rule")
        elif term.op is Op.DETERMINANT and moving:
            found.append("Jacobi's formula")
        elif term.op is Op.POWER and moving and not term.is_scalar and _is_negative(term.args[1]):
            found.append("derivative of an inverse")
        elif term.op in (Op.POWER, Op.FUNCTION, Op.NORM) and is_nested and moving[0].op is not Op.NORM:
            found.append("chain rule")
    return [(rule,) for rule in found]


def _is_negative(exponent: Term) -> bool:
    return exponent.op is Op.NEGATE or (exponent.op is Op.NUMBER and exponent.data < 0)


def _termwise(short: Shortener, derivative: Term, order: int) -> Term:
    variable, body, point = derivative.args
    whole = build.node(Op.DERIVATIVE, variable, body, point, data=order)
    parts = []
    for is_negative, part in map(unsigned, summands(body)):
        value = short.plain(rebuild(whole, (variable, part, point)))
        parts += [signed(is_negative != (sign := unsigned(piece))[0], sign[1]) for piece in summands(value)]
    return added(parts, whole.shape)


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
        why.append(("differentiate the gradient ", short.evaluated(build.derivative(variable, body))))
    else:
        why.append(("term by term",) if len(summands(body)) > 1 else ())
        why.extend(_rules(variable, body))
        why.append(
            ()
            if any(why)
            else ("linear in ", *reasons.named([variable]))
            if _is_linear(short, derivative)
            else ("differentiate",)
        )
    return _termwise(short, derivative, derivative.data)


def _is_linear(short: Shortener, derivative: Term) -> bool:
    return all(symbol.data is not derivative.args[0] for symbol in short.read(derivative).symbols)


first_of_two = at_each((Op.DERIVATIVE,), _first_of_two)
differentiate = at_each((Op.DERIVATIVE,), _differentiate)
