"""Symbols that stand for known matrices of floats, and carry them. This does not import NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symrisk.language import Op, Term, subterms

if TYPE_CHECKING:
    import numpy as np


class ArrayName(str):
    """Equal matrices get one name, and so one symbol. `epsilon` is the precision of the measurements."""

    entries: np.ndarray
    epsilon: float


def is_array(term: Term) -> bool:
    return term.op is Op.SYMBOL and isinstance(term.name, ArrayName)


def array_of(term: Term) -> ArrayName:
    if not isinstance(term.name, ArrayName):
        raise TypeError(f"{term!r} is no array")
    return term.name


def arrays_in(*terms: Term) -> list[Term]:
    return [part for part in subterms(*terms) if is_array(part)]


def is_known(term: Term) -> bool:
    """Whether its only symbols are arrays."""
    return all(map(is_array, term.free))
