"""What a check on numbers becomes when symbols leave it open: a condition that travels with the result."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import Application
from sympy.logic.boolalg import Boolean

from symrisk.bridge import from_sympy
from symrisk.linear_algebra.quantities import as_real
from symrisk.models.letters import Letters
from symrisk.printing import text

_MOST_SYMBOLIC_MINORS = 4


class Condition(NamedTuple):
    words: str
    statement: Any  # in SymPy, or a term over the user's symbols


class PositiveDefinite(Application, Boolean):
    """Of a symmetric matrix. It turns into Sylvester's criterion once the entries are known."""

    @classmethod
    def eval(cls, matrix: Any) -> Any:
        size = matrix.rows
        if matrix.has(sp.MatrixSymbol) or not sp.S(size).is_Integer:
            return None
        if matrix.free_symbols and size > _MOST_SYMBOLIC_MINORS:
            return None
        entries = matrix.doit().as_explicit()
        minors = [entries[:k, :k].det(method="berkowitz").expand() for k in range(1, size + 1)]
        is_refuted = any(as_real(minor).is_positive is False for minor in minors)
        return sp.false if is_refuted else sp.And(*left_open(*(minor > 0 for minor in minors)))


def at_least(value: Any, least: Any) -> Any:
    """A line in one symbol is solved for it, so that a picture can end its axis there."""
    gap = sp.expand(value - least)
    if len(gap.free_symbols) == 1 and (symbol := next(iter(gap.free_symbols))).is_Symbol:
        slope = gap.coeff(symbol)
        if slope.is_Rational and slope and (edge := sp.expand(symbol - gap / slope)).is_number:
            return symbol >= edge if slope > 0 else symbol <= edge
    return sp.Ge(value, least)


def counting(value: Any) -> list[Any]:
    return [sp.true if value.is_integer else sp.Contains(value, sp.Integers), at_least(value, 1)]


def left_open(*relations: Any) -> list[Any]:
    return [relation for relation in dict.fromkeys(relations) if as_real(relation) is not sp.true]


def only_where(value: Any, *relations: Any) -> Any:
    """A bare formula carries its conditions as a Piecewise, which has no value elsewhere."""
    return sp.Piecewise((value, sp.And(*needed))) if (needed := left_open(*relations)) else value


def conditions_from(*relations: Any) -> tuple[Condition, ...]:
    return tuple(Condition(_words(relation), relation) for relation in left_open(*relations))


def _words(relation: Any) -> str:
    if isinstance(relation, sp.Contains):
        return f"{text(from_sympy(relation.args[0]))} is a whole number"
    return text(from_sympy(relation))


def conditions_on(letters: Letters) -> tuple[Condition, ...]:
    return tuple(Condition(text(condition), letters.bound(condition)) for condition in letters.conditions)


def in_words(conditions: Iterable[Condition]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(condition.words for condition in conditions))
