"""The value of a name. That of a guarded formula depends on whether its statements hold."""

from __future__ import annotations

from symrisk.language import Op, Term, guards
from symrisk.language.guards import Elsewhere
from symrisk.refuter import matrices
from symrisk.refuter.constraints import cells_of
from symrisk.refuter.failures import Undefined, Unsure
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import NIL
from symrisk.refuter.series import Series
from symrisk.refuter.truth import gap, holds, links
from symrisk.refuter.valuation import Valuation


def named(scope: Valuation, term: Term) -> Array:
    return scope(term.args[0]) if applies(scope, term) else NIL


def applies(scope: Valuation, term: Term) -> bool:
    """Whether a name means its formula here, and not 0."""
    elsewhere = guards.elsewhere(term)
    for statement in guards.statements(term):
        if elsewhere is Elsewhere.UNDEFINED and _is_differentiated(scope, statement):
            continue
        if holds(scope, statement):
            continue
        if elsewhere is Elsewhere.UNDEFINED:
            raise Undefined("a parameter of a law is out of range")
        if elsewhere is Elsewhere.UNKNOWN or _is_at_an_end(scope, statement):
            raise Unsure("the formula for a density or an entropy does not apply")
        return False
    return True


def _is_differentiated(scope: Valuation, statement: Term) -> bool:
    """A derivative checks the range at its point, and then varies all entries of its variable freely."""
    cells = (
        cell for symbol in statement.free & scope.values.keys() for cell in cells_of(scope.values[symbol])
    )
    return any(isinstance(cell, Series) and cell.approach.smooth for cell in cells)


def _is_at_an_end(scope: Valuation, statement: Term) -> bool:
    """At an end of its support, a density has the value that an author gives it."""
    strict = (
        pair for pair in links(scope, statement) if pair[1].op is Op.RELATION and pair[1].data in ("<", ">")
    )
    return any(matrices.vanishes(gap(inner, link)) for inner, link in strict)
