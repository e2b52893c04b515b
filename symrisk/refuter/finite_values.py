"""Quantities and statements about random values that are made of coins alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import prod

from flint import fmpq

from symrisk.refuter import scalars
from symrisk.refuter.failures import NotPolynomial
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, outcome_key
from symrisk.refuter.scalars import Scalar
from symrisk.refuter.sparse_polynomials import pointwise


def surprisal(space: ProbabilitySpace, values: Sequence[Array]) -> Scalar:
    if space.used_normals(*values):
        raise NotPolynomial("an entropy is computed only for finitely many outcomes")
    masses: dict[object, Scalar] = defaultdict(fmpq)
    for probability, outcome in space.outcomes(*values):
        masses[outcome_key(outcome)] += probability
    return pointwise(lambda *outcome: -scalars.log(masses[outcome_key(outcome)]), *values)


def factorises(space: ProbabilitySpace, columns: Sequence[Array], known: Sequence[Array] = ()) -> bool:
    """Whether a finite joint law is the product of its marginals, at each value of what is known."""
    whole: dict[object, Scalar] = defaultdict(fmpq)
    joint: dict[tuple[object, ...], Scalar] = defaultdict(fmpq)
    marginals: list[dict[object, Scalar]] = [defaultdict(fmpq) for _ in columns]
    for probability, outcome in space.outcomes(*columns, *known):
        seen = outcome_key(outcome[len(columns) :])
        keys = [outcome_key([value]) for value in outcome[: len(columns)]]
        whole[seen] += probability
        joint[seen, *keys] += probability
        for marginal, key in zip(marginals, keys, strict=True):
            marginal[seen, key] += probability
    gaps = (
        mass * scalars.whole_power(whole[seen], len(columns) - 1)
        - prod(marginal[seen, key] for marginal, key in zip(marginals, keys, strict=True))
        for (seen, *keys), mass in joint.items()
    )
    return all(scalars.sign(gap) == 0 for gap in gaps)
