"""Symbols that an argument brings in for its own use, such as the variable of a derivative."""

from __future__ import annotations

from symrisk.language import build
from symrisk.language.term import SCALAR, Domain, Shape, Term

_MARK = "~"  # in LaTeX it is a space, so no name that is read ends in it


def auxiliary(name: str, shape: Shape = SCALAR, domain: Domain = Domain.REAL) -> Term:
    """A symbol that is none of the user's."""
    return build.symbol(name + _MARK, *shape, domain=domain)


def fixed_copy(variable: Term) -> Term:
    """An auxiliary symbol or family like the given one, and not random."""
    return Term(variable.op, variable.args, (variable.name + _MARK, Domain.REAL), variable.shape)


def auxiliary_depth(symbol: Term) -> int:
    """0 for a symbol of the user's, 1 for an auxiliary one named after that, and so on."""
    return symbol.name.count(_MARK)
