"""The refuter's column of the table of laws. It takes no formula from the table, so that it can guard it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import accumulate

from flint import fmpq

from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import Undefined
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, RandomSource, is_random
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import affine_parts

_MOST_VALUES = 5
Outcomes = list[tuple[Scalar, Scalar]]  # values, each with a positive probability


class AnyLaw:
    """Only the mean and the covariance are stated."""

    def moments(self, mean: Array, covariance: Array) -> tuple[Array, Array]:
        return mean, covariance

    def holds(self, space: ProbabilitySpace, value: Array, mean: Array, covariance: Array) -> bool:
        return _has_moments(space, value, mean, covariance)


class NormalLaw(AnyLaw):
    def holds(self, space: ProbabilitySpace, value: Array, mean: Array, covariance: Array) -> bool:
        if not _has_moments(space, value, mean, covariance):
            return False
        if is_random(value) and not space.used_normals(value):
            return space.vanishes_surely(matrices.subtract(value, mean))
        parts = [part for _, (part,) in space.outcomes(value)]
        if all(affine_parts(space, cell) for cell in matrices.flatten(parts)):
            # A finite mixture of normal laws is normal only if they are all the same.
            return len(parts) == 1 or all(_has_moments(space, part, mean, covariance) for part in parts)
        for cell in matrices.entries(matrices.subtract(value, mean)):
            square = cell * cell
            excess = space.covariance(square, square) - scalars.whole_power(space.mean(square), 2) * 2
            if not matrices.vanishes(matrices.column([space.mean(square * cell), excess])):
                return False
        raise Undecided("a polynomial in normal variables has the first four moments of a normal law")


def _has_moments(space: ProbabilitySpace, value: Array, mean: Array, covariance: Array) -> bool:
    gaps = (
        matrices.subtract(matrices.each(space.mean, value), mean),
        matrices.subtract(space.covariances(value, value), covariance),
    )
    return matrices.vanishes(matrices.column(matrices.flatten(gaps)))


@dataclass(frozen=True)
class FiniteLaw:
    """`masses` gives distinct values with their probabilities. A negative one means that it is undefined."""

    masses: Callable[..., Outcomes]
    most_values: Callable[..., int] = lambda *_: 2

    def outcomes(self, *parameters: Scalar) -> Outcomes:
        listed = self.masses(*parameters)
        if any(scalars.sign(mass) < 0 for _, mass in listed):
            raise Undefined("a parameter of a law is out of range")
        return [(value, mass) for value, mass in listed if scalars.sign(mass)]

    def moments(self, *parameters: Scalar) -> tuple[Scalar, Scalar]:
        outcomes = self.outcomes(*parameters)
        mean = matrices.total([value * mass for value, mass in outcomes])
        return mean, matrices.total([(value - mean) * (value - mean) * mass for value, mass in outcomes])

    def holds(self, space: ProbabilitySpace, value: Scalar, *parameters: Scalar) -> bool:
        outcomes = self.outcomes(*parameters)
        if space.used_normals(value):
            return False  # with positive probability it is a polynomial in normals, which has no atom
        masses = [NIL] * len(outcomes)
        for probability, (taken,) in space.outcomes(value):
            places = [at for at, (listed, _) in enumerate(outcomes) if not scalars.sign(taken - listed)]
            if not places:
                return False
            masses[places[0]] += probability
        return matrices.vanishes(
            matrices.column([found - mass for found, (_, mass) in zip(masses, outcomes, strict=True)])
        )


def _by_level(one: tuple[Scalar, int, Scalar], other: tuple[Scalar, int, Scalar]) -> int:
    return scalars.sign(one[0] - other[0])


def draw_together(space: ProbabilitySpace, laws: Sequence[Outcomes]) -> list[Scalar]:
    """A variable with each law, all of them step functions of one uniform variable U made of new coins."""
    levels = [list(accumulate(mass for _, mass in outcomes[:-1])) for outcomes in laws]
    steps = [
        (level, which, outcomes[at + 1][0] - outcomes[at][0])
        for which, outcomes in enumerate(laws)
        for at, level in enumerate(levels[which])
    ]
    steps.sort(key=cmp_to_key(_by_level))
    values = [outcomes[0][0] for outcomes in laws]
    reached, is_above = NIL, UNIT  # is_above is 1 if U > reached, and else 0
    for level, which, rise in steps:
        if scalars.sign(level - reached):
            chance = (1 - level) * scalars.inverse(1 - reached)
            reached, is_above = level, is_above * space.add(RandomSource(True, chance))
        values[which] = values[which] + is_above * rise
    return values


def is_made_of_coins(law: FiniteLaw, parameters: Sequence[Array]) -> bool:
    """With more values, or a random parameter, a variable with this law is a variate."""
    return not any(map(is_random, parameters)) and law.most_values(*parameters) <= _MOST_VALUES


def _successes(count: Scalar, chance: Scalar) -> Outcomes:
    """One trial after another."""
    if scalars.integer(count, "a count") < 0 or scalars.sign(chance * (1 - chance)) < 0:
        raise Undefined("a parameter of a law is out of range")
    masses = [UNIT]
    for _ in range(int(count)):
        masses = [a * (1 - chance) + b * chance for a, b in zip([*masses, NIL], [NIL, *masses], strict=True)]
    return [(fmpq(value), mass) for value, mass in enumerate(masses)]


def _indices(weights: Array) -> Outcomes:
    if scalars.sign(matrices.total(matrices.entries(weights)) - 1):
        raise Undefined("probabilities do not add up to 1")
    return [(fmpq(value), mass) for value, mass in enumerate(matrices.entries(weights), 1)]


# The laws that coins and normal variables can have. `named_laws.py` has every law.
EXACT_LAWS: dict[str, AnyLaw | FiniteLaw] = {
    "any": AnyLaw(),
    "normal": NormalLaw(),
    "Bernoulli": FiniteLaw(lambda p: [(NIL, 1 - p), (UNIT, p)]),
    "binomial": FiniteLaw(_successes, lambda count, _: scalars.integer(count, "a count") + 1),
    "categorical": FiniteLaw(_indices, lambda weights: len(matrices.entries(weights))),
}
