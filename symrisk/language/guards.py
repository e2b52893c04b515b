"""A formula that stands for a quantity only where some statements hold, as λe^(-λx) does for a density.

A guarded term is NAMED, so that it means and prints as its formula. Its statements join its conditions.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from symrisk.language import build
from symrisk.language.term import Op, Term


class Elsewhere(StrEnum):
    """What the quantity is where a statement fails."""

    UNDEFINED = "undefined"
    ZERO = "zero"
    UNKNOWN = "unknown"


def guarded(formula: Term, statements: Iterable[Term], elsewhere: Elsewhere) -> Term:
    """The formula is among the arguments too, so that no substitution writes the name out."""
    listed = list(dict.fromkeys(statements))
    return build.named(elsewhere, formula, [formula, *listed], "guard") if listed else formula


def elsewhere(term: Term) -> Elsewhere | None:
    """None for a term that is not guarded."""
    return Elsewhere(term.name) if term.op is Op.NAMED and term.data[1] == "guard" else None


def statements(term: Term) -> tuple[Term, ...]:
    if not elsewhere(term):
        return ()
    _, _, *stated = term.args
    return tuple(stated)


def needed_to_be_nonzero(term: Term) -> list[Term]:
    """The statements that guard the factors of a scalar which are 0 elsewhere."""
    if term.op is Op.PRODUCT:
        index, body, *ends = term.args
        inner = needed_to_be_nonzero(body)
        return [build.node(Op.FOR_ALL, index, each, *ends) for each in inner if index in each.free]
    if term.op is Op.NAMED and elsewhere(term) is not Elsewhere.UNKNOWN:
        own = statements(term) if elsewhere(term) is Elsewhere.ZERO else ()
        return [*own, *needed_to_be_nonzero(term.args[0])]
    factors = term.args if term.op in (Op.MULTIPLY, Op.DIVIDE) and term.is_scalar else ()
    return [each for factor in factors for each in needed_to_be_nonzero(factor)]
