"""The one measure of what is shorter: about ten for each character that a reader takes in."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from symrisk.language import ONE, Op, Term, derived
from symrisk.language.term import VARIABLES

MARK = 10  # a letter, a number, a sign or an operator
BRACKETS = 11  # so that taking out one letter does not pay for them
_LIGHT_BRACKETS = 1  # round a sum of plain scalars, as in d(d + 2)
_NESTED_BRACKETS = 30  # Horner's form has few letters, and nobody prints it
_COMPLEMENT_DISCOUNT = 7
_OWN = {
    Op.TRANSPOSE: 2,
    Op.POWER: -4,  # an exponent is small print
    Op.MULTIPLY: 0,
    Op.NEGATE: 1,
    Op.DIVIDE: 5,
    Op.ENTRY: -5,
    Op.MEMBER: -5,
    Op.NORM: 2,
}
_BRACKETED_IN = {Op.MULTIPLY, Op.NEGATE, Op.POWER, Op.TRANSPOSE, Op.PSEUDOINVERSE, Op.SUM}


@lru_cache(maxsize=1 << 15)
def length(term: Term) -> int:
    """A defined name is one letter, whatever it stands for."""
    if term.op in VARIABLES or term.op is Op.NUMBER:
        return MARK
    if term.op is Op.NAMED:
        _value, *arguments = term.args
        return MARK + sum(map(length, arguments)) // 2
    if term.op is Op.ADD:
        whole = MARK * (len(term.args) - 1) + sum(map(length, term.args))
        return whole - _COMPLEMENT_DISCOUNT if _is_complement(term) else whole
    shown = _shown(term)
    return _OWN.get(term.op, MARK) + sum(length(a) + _brackets(term, a) for a in shown)


def _shown(term: Term) -> Sequence[Term]:
    """The arguments that take up room in print."""
    match term.op, term.args:
        case Op.COVARIANCE, (_same_as_right, *rest) if term.data is not None:  # Var(x)
            return rest
        case Op.ITERATE, (*_recurrence, wanted_counter):
            return [wanted_counter]
        case Op.DIVIDE, (numerator, denominator) if numerator is ONE:
            return [denominator]
        case Op.DERIVATIVE, (variable, body, _point):
            return [variable, body]
        case Op.ENTRY, (vector, row, column) if column is ONE:
            return [vector, row]
        case Op.SUM, (_index, body, _first, last):
            return [body, last]
    return term.args


def _is_complement(term: Term) -> bool:
    """I - P reads as one name: its I is nearly free, and so are its brackets."""
    parts = [part.args[0] if part.op is Op.NEGATE else part for part in term.args]
    others = [part for part in parts if part.op is not Op.IDENTITY]
    return len(parts) == 2 and len(others) == 1 and Op.IDENTITY not in [arg.op for arg in others[0].args]


@lru_cache(maxsize=1 << 12)
def _parts_seen(term: Term) -> frozenset[Term]:
    """The subterms, without the definitions of derived nodes such as tanh."""
    _name, arguments = derived.operands(term) or ("", term.args)
    return frozenset([term]).union(*map(_parts_seen, arguments))


def _brackets(parent: Term, child: Term) -> int:
    if parent.op not in _BRACKETED_IN:
        return 0
    if child.op is Op.ADD:
        inside = frozenset().union(*map(_parts_seen, child.args))
        if all(part.is_scalar for part in inside):
            return _NESTED_BRACKETS if any(part.op is Op.ADD for part in inside) else _LIGHT_BRACKETS
        return 0 if _is_complement(child) else BRACKETS
    is_under_a_superscript = parent.op in (Op.POWER, Op.TRANSPOSE, Op.PSEUDOINVERSE)
    return BRACKETS if is_under_a_superscript and child.op in (Op.MULTIPLY, Op.DIVIDE) else 0
