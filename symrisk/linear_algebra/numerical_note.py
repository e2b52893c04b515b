"""The sentence by which a result says that it is numerical."""

from __future__ import annotations

from collections.abc import Mapping

from symrisk.deriving.reasons import listed
from symrisk.evaluation.spectral import spectrum
from symrisk.language import Term
from symrisk.printing import Prose

_MOST_NAMED = 4
_ILL_CONDITIONED = 1e8


def numerical_note(matrices: Mapping[Term, Term]) -> Prose:
    """`matrices` has the known value for each name whose rank was used."""
    ranks = [_rank(name, matrix) for name, matrix in list(matrices.items())[:_MOST_NAMED]]
    ranks += [(f"{len(matrices) - _MOST_NAMED} more matrices",)] if len(matrices) > _MOST_NAMED else []
    used = (", with ", *listed(ranks, ", ", " and ")) if ranks else ()
    return ("This is numerical: it was evaluated in floating point", *used, ".")


def _rank(name: Term, matrix: Term) -> Prose:
    values, rank = spectrum(matrix)
    if rank < len(values):
        return (name, f" of rank {rank} (it is badly scaled, and a ridge uses {len(values)} singular values)")
    condition = values[0] / values[-1] if rank else 1
    warning = f" (condition number {condition:.1e})" if condition > _ILL_CONDITIONED else ""
    return (name, f" of rank {rank}{warning}")
