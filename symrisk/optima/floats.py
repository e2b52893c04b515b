"""Curves in floating point, for drawing. No verdict rests on these numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from symrisk.code import to_numpy
from symrisk.errors import LimitError
from symrisk.language import Domain, Op, Term, build, substitute, transform, unfold
from symrisk.language.term import STATEMENTS
from symrisk.optima.study import Curve, free_symbols
from symrisk.printing.numpy_code import dimensions

Point = Mapping[Term, Any]
_MOST_BITS = 1000  # a float ends at 2¹⁰²⁴
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def is_comparison(statement: Term) -> bool:
    return statement.op is Op.RELATION and statement.args[0].is_scalar and statement.data in COMPARISONS


def is_whole(symbol: Term) -> bool:
    return symbol.domain not in (Domain.REAL, Domain.RANDOM)


class Numerics:
    """Work on explicit matrices is done once, and its results are kept in `constants`."""

    def __init__(self) -> None:
        self.constants: dict[Term, Any] = {}
        self.folded: Callable[[Term], Term] = cache(lambda term: transform(unfold(term), self._fold))
        self._fold = cache(self._as_constant)
        self._function = cache(compiled)

    def _as_constant(self, term: Term) -> Term:
        if term.op is Op.NUMBER and max(map(abs, term.data.as_integer_ratio())).bit_length() > _MOST_BITS:
            raise LimitError(
                "a coefficient is too large for floating point; pass the risk itself, not its total"
            )
        is_fixed = term.op not in STATEMENTS and all(symbol in self.constants for symbol in term.free)
        if not is_fixed or (term.is_scalar and not term.free):
            return term
        if term.op is Op.MATRIX and all(cell.op is Op.NUMBER for cell in term.args):
            lengths = [int(size.data) for size in dimensions(term.shape)]
            value = np.reshape([float(cell.data) for cell in term.args], lengths)
        else:
            value = self._function(term)(self.constants)
        symbol = build.symbol(f"#{len(self.constants)}", *term.shape)
        self.constants[symbol] = value
        return symbol

    def value(self, term: Term, point: Point) -> Any:
        """NaN where the term is not defined."""
        function = self._function(self.folded(term))
        try:
            with np.errstate(all="ignore"):
                found = function({**self.constants, **point})
        except (ArithmeticError, np.linalg.LinAlgError):
            return np.nan
        is_defined = term is build.INFINITY or (
            np.isrealobj(found) and np.isfinite(np.asarray(found, float)).all()
        )
        return found if is_defined else np.nan

    def holds(self, statements: Sequence[Term], point: Point) -> bool:
        """Only comparisons of scalars are looked at, and only those whose symbols all have values."""
        return all(
            COMPARISONS[statement.data](*(self.value(side, point) for side in statement.args))
            for statement in statements
            if is_comparison(statement) and all(symbol in point for symbol in statement.free)
        )

    def height(self, curve: Curve, point: Point) -> float:
        piece = next((piece for piece in curve.pieces if self.holds(piece.where, point)), None)
        return np.nan if piece is None else float(self.value(piece.value, point))


def compiled(term: Term) -> Callable[[Point], Any]:
    symbols = free_symbols(term)
    names = [f"v{at}" for at in range(len(symbols))]
    plain = {s: build.symbol(name, *s.shape, domain=s.domain) for s, name in zip(symbols, names, strict=True)}
    function = to_numpy(substitute(term, plain), arguments=names)
    return lambda point: function(*(point[symbol] for symbol in symbols))
