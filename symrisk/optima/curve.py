"""A formula that may be made of pieces."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symrisk.language import ZERO, Term, build

UNDEFINED = build.divide(ZERO, ZERO)  # the value of a piece that SymPy gives as NaN


class Piece(NamedTuple):
    value: Term
    where: tuple[Term, ...] = ()


class Curve(NamedTuple):
    """The first piece whose relations all hold gives the value."""

    label: str
    pieces: tuple[Piece, ...]

    @property
    def terms(self) -> list[Term]:
        return [term for piece in self.pieces for term in (piece.value, *piece.where)]

    def changed(self, change: Callable[[Term], Term]) -> Curve:
        pieces = (Piece(change(piece.value), tuple(map(change, piece.where))) for piece in self.pieces)
        return Curve(self.label, tuple(pieces))
