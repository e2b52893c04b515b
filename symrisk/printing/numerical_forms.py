"""Shapes of a term that generated code must evaluate in a way of their own, to be accurate or quick."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.language import ONE, Op, Term, build, subterms
from symrisk.language.term import BINDERS
from symrisk.printing.structure import factors, summands

_LARGEST_EXACT = 2**53


def as_gram(square: Term) -> tuple[Term, Term | None] | None:
    """X and c, if the matrix is XᵀX + cI. Without that summand, c is None."""
    parts = sorted(summands(square), key=lambda part: factors(part)[-1].op is Op.IDENTITY)
    pair, *rest = map(factors, parts)
    if len(pair) != 2 or len(rest) > 1 or pair[0].is_scalar:
        return None
    if pair[0] is not build.transpose(pair[1]) and pair[1] is not build.transpose(pair[0]):
        return None
    if not rest:
        return pair[1], None
    *scales, unit = rest[0]
    is_shift = unit.op is Op.IDENTITY and all(scale.is_scalar for scale in scales)
    return (pair[1], build.multiply(*scales or [ONE])) if is_shift else None


def decomposed_symbols(term: Term) -> set[Term]:
    """The matrices of which generated code takes an SVD, alone or in a product."""
    designs = [part.args[0] for part in subterms(term) if part.op is Op.PSEUDOINVERSE]
    powers = (part for part in subterms(term) if part.op is Op.POWER and not part.is_scalar)
    designs += [gram[0] for power in powers if (gram := as_gram(power.args[0]))]
    return {symbol for design in designs for symbol in design.free if ONE not in symbol.shape}


def quotient_variables(quotient: Term) -> list[Term]:
    """The variables of a quotient of polynomials whose parts may overflow though it does not; else none.

    Whatever is not a whole number or an operation of arithmetic counts as a variable.
    """
    parts = list(dict.fromkeys(_arithmetic_parts(quotient)))
    is_long = any(part.op is Op.NUMBER and abs(part.data) > _LARGEST_EXACT for part in parts)
    has_powers = quotient.args[0].free and any(map(_is_power, _arithmetic_parts(quotient.args[1])))
    if not quotient.is_scalar or not quotient.free or not (is_long or has_powers):
        return []
    return [part for part in parts if not _is_arithmetic(part)]


def _is_power(term: Term) -> bool:
    if term.op is not Op.POWER or term.args[1].op is not Op.NUMBER:
        return False
    return term.args[1].data.denominator == 1 and term.args[1].data > 1


def _is_arithmetic(term: Term) -> bool:
    if term.op is Op.NUMBER:
        return term.data.denominator == 1
    if not all(argument.is_scalar for argument in term.args):
        return False
    return (
        term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY)
        or _is_power(term)
        or (term.op is Op.DIVIDE and bool(term.free))
    )


def _arithmetic_parts(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.args if _is_arithmetic(term) else ():
        yield from _arithmetic_parts(argument)


def is_entry_by_entry(body: Term, index: Term, unused: Term) -> bool:
    """Whether the index only picks entries for scalar arithmetic, so that an array may stand for it."""
    moving = [part for part in subterms(body) if index in part.free and part is not index]
    return (
        bool(moving)
        and unused not in body.free
        and all(part.is_scalar and part.op not in BINDERS for part in moving)
        and all(part.op is Op.ENTRY for part in moving if index in part.args)
    )
