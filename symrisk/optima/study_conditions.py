"""The conditions that a risk or a topic's result brings into a study."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge import Posed, from_sympy
from symrisk.errors import IllFormed, InputError
from symrisk.evaluation.array_names import array_of, arrays_in, is_array
from symrisk.evaluation.arrays import singular_values
from symrisk.evaluation.floats import in_floats
from symrisk.evaluation.spectral import reduced
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.language import Op, Term, build, substitute
from symrisk.linear_algebra.numeric_input import asymmetry, is_nearly_semidefinite, tolerance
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


def require_true_of_arrays(statement: Term, values: Mapping[Term, Term]) -> None:
    """Refuses measured values that break a relation by more than rounding error."""
    if statement.op is Op.RELATION and not _nearly_holds(statement):
        names = {array: build.symbol(s.name, *array.shape) for s, array in values.items() if is_array(array)}
        raise IllFormed(f"the values break an assumption: {text(substitute(statement, names))} fails")


def _nearly_holds(relation: Term) -> bool:
    larger, sign, smaller = upward(relation)
    left, right = (in_floats(reduced(side)) for side in (larger, smaller))
    epsilon = max(array_of(array).epsilon for array in arrays_in(relation))
    gap = left - right
    is_equal = bool(np.abs(gap).max() <= tolerance(epsilon) * max(np.abs(left).max(), np.abs(right).max()))
    if sign in ("=", "!="):
        return is_equal == (sign == "=")
    if sign in (">", ">="):
        return bool((gap > 0).all()) or (is_equal and sign == ">=")
    is_semidefinite = asymmetry(gap, epsilon) is None and is_nearly_semidefinite(gap, epsilon)
    return is_semidefinite and (sign == "succeq" or len(singular_values(gap, epsilon).values) == len(gap))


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
