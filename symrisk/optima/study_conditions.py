"""The conditions that a risk or a topic's result brings into a study."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import sympy as sp

from symrisk.bridge import Posed, from_sympy
from symrisk.errors import IllFormed, InputError
from symrisk.language import Op, Term, build, substitute
from symrisk.models import Risk
from symrisk.printing import text

_LARGEST_EXPANDED = 8
_IN_SYMPY = {"=": "==", **{sign: sign for sign in ("!=", "<", "<=", ">", ">=")}}


def conditions_of(source: Any) -> list[Any]:
    """Each is in SymPy, or is a term over the user's symbols."""
    if isinstance(source, Risk):
        letters = source.setting.letters
        return list(map(letters.bound, letters.conditions))
    return [condition.statement for condition in getattr(source, "assumed", ())]


def is_count(condition: Any) -> bool:
    return isinstance(condition, sp.Contains) and condition.args[1] is sp.Integers


def require_whole(count: Term, fixed: Mapping[Term, Term], posed: Posed) -> None:
    if not posed.to_sympy(substitute(count, fixed)).is_integer:
        raise InputError(f"{text(count)} must be a whole number: fix it at one, or declare it integer=True")


def require_kept(statement: Term, fixed: Mapping[Term, Term], posed: Posed) -> None:
    """Refuses values that make a comparison false."""
    closed = substitute(statement, fixed)
    is_comparison = closed.op is Op.RELATION and closed.args[0].is_scalar
    if not statement.free or closed.free or not is_comparison or closed.data not in _IN_SYMPY:
        return
    if sp.Rel(*map(posed.to_sympy, closed.args), _IN_SYMPY[closed.data]) is sp.false:
        values = ", ".join(f"{text(s)} = {text(value)}" for s, value in fixed.items() if s in statement.free)
        raise IllFormed(f"the values break an assumption: {text(statement)} fails at {values}")


def in_scalars(statement: Term, posed: Posed) -> Iterator[Term]:
    """An explicit M is semidefinite exactly if det(M + zI) has no negative coefficient."""
    matrix = statement.args[0]
    is_sign = statement.op is Op.RELATION and statement.data == "succeq" and matrix.op is Op.MATRIX
    if not (
        is_sign
        and statement.args[1] is build.zeros(matrix.shape)
        and all(cell.is_scalar for cell in matrix.args)
        and matrix.shape.rows.data <= _LARGEST_EXPANDED
    ):
        yield statement
        return
    entries, named = sp.Matrix(posed.to_sympy(matrix)), {symbol.name: symbol for symbol in matrix.free}
    signs = entries.diagonal() if entries.is_diagonal() else (-entries).charpoly(sp.Dummy()).all_coeffs()
    for term in (from_sympy(sign) for sign in signs if not sign.is_nonnegative):
        yield build.relation(substitute(term, {s: named[s.name] for s in term.free}), ">=", build.number(0))
