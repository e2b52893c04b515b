"""Pickling objects that hold flint's matrices and balls, which do not pickle by themselves.

Registering them with `copyreg` would change how a user's own flint objects are copied.
"""

from __future__ import annotations

import io
import pickle
from typing import Any

from flint import arb, fmpq_mat, fmpz

from symrisk.precision import precision

Dyadic = tuple[fmpz, fmpz]  # mantissa, exponent of 2


class HoldsFlint:
    """A base class whose attributes may hold `fmpq_mat` and `arb` values, at any depth."""

    def __getstate__(self) -> bytes:
        file = io.BytesIO()
        _Pickler(file).dump(self.__dict__)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        self.__dict__.update(pickle.loads(state))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, fmpq_mat):
            return fmpq_mat, (value.nrows(), value.ncols(), value.entries())
        if isinstance(value, arb):
            return (
                (_ball, (value.mid().man_exp(), value.rad().man_exp()))
                if value.is_finite()
                else (arb, ("nan",))
            )
        return NotImplemented


def _ball(middle: Dyadic, radius: Dyadic) -> arb:
    with precision(max(2, middle[0].bit_length())):
        return arb(middle, radius)
