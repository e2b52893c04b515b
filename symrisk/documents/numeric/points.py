"""A point: a value for every name, drawn when it is first asked for, and built to meet the hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache, cached_property, lru_cache
from itertools import combinations, product
from zlib import crc32

import numpy as np

from symrisk.documents.context.trees import stems
from symrisk.documents.numeric.arrays import NoValue, Value, identity, is_square, norm, transposed
from symrisk.reading.resolver import Shapes, Symbol
from symrisk.reading.resolver.tree import (
    Distributed,
    Expr,
    Independent,
    Moment,
    Property,
    Relation,
    Variable,
    walk,
)

_OUTCOMES = (2, 3)
_NORMALS = 14  # independent standard normals, when laws or independence are assumed
_SHARED_NORMALS = 2  # on which all the other random variables depend


class Spread(Enum):
    """The range of scalars."""

    TAME = (0.25, 0.85)  # logarithms, roots and 1 - p are all defined
    POSITIVE = (0.01, 4.0)
    SIGNED = (-2.0, 2.0)


@lru_cache(maxsize=1 << 14)
def uniform(key: str, shape: tuple[int, ...]) -> Value:
    """Numbers between 0 and 1, the same for the same key in every run."""
    numbers = np.random.default_rng(crc32(key.encode(errors="replace"))).random(shape)
    numbers.flags.writeable = False
    return numbers


@cache
def _cubature() -> tuple[Value, Value]:
    """Nodes and weights that give the mean of a polynomial of degree 5 in independent standard normals."""
    count, unit = _NORMALS, np.sqrt(3.0) * np.eye(_NORMALS)
    pairs = [a * u + b * v for u, v in combinations(unit, 2) for a, b in product((1, -1), repeat=2)]
    nodes = np.array([np.zeros(count), *unit, *-unit, *pairs])
    weights = [1 + (count**2 - 7 * count) / 18, *[(4 - count) / 18] * (2 * count), *[1 / 36] * len(pairs)]
    return nodes, np.array(weights)


@dataclass
class Setting:
    """What every point for one link has in common. The mappings are by stem."""

    shapes: Shapes
    random: frozenset[Symbol]
    properties: dict[Symbol, set[str]] = field(default_factory=dict)
    means: dict[Symbol, Expr] = field(default_factory=dict)
    variances: dict[Symbol, Expr] = field(default_factory=dict)
    independent: set[Symbol] = field(default_factory=set)
    held: frozenset[Symbol] = frozenset()  # conditioned on
    kinds_of_mean: int = 1  # that differ in their subscript or their conditions
    sets: int = 0  # that sums run over
    relations: list[Relation] = field(default_factory=list)  # the hypotheses that drawing does not meet

    @classmethod
    def of(cls, goal: Expr, hypotheses: Sequence[Expr], shapes: Shapes, random: frozenset[Symbol]) -> Setting:
        moments = [part for part in walk(goal) if isinstance(part, Moment)]
        setting = cls(shapes, random, held=stems(*(c for moment in moments for c in moment.conditions)))
        subscripts = {moment.subscript for moment in moments if moment.subscript}
        setting.kinds_of_mean = max(len(subscripts), len({m.conditions for m in moments if m.conditions}))
        setting.sets = len(
            {part.right for part in walk(goal) if isinstance(part, Relation) and part.sign == "in"}
        )
        for hypothesis in hypotheses:
            setting._assume(hypothesis)
        return setting

    def _assume(self, hypothesis: Expr) -> None:
        match hypothesis:
            case Property(args=(Variable(symbol=symbol),), word=word):
                self.properties.setdefault(symbol.stem, set()).add(word)
            case Independent():
                self.independent |= stems(*hypothesis.args)
            case Distributed(args=(Variable(symbol=symbol), mean, variance), law="normal" | "any"):
                self.means[symbol.stem] = mean
                self._vary(symbol, variance)
            case Relation(
                args=(Moment(args=(Variable(symbol=symbol), *_), count=1) as moment, value), sign="="
            ):
                if symbol.stem in stems(value):
                    self.relations.append(hypothesis)
                elif moment.word == "E":
                    self.means[symbol.stem] = value
                else:
                    self._vary(symbol, value)
            case Relation():
                self.relations.append(hypothesis)

    def _vary(self, symbol: Symbol, variance: Expr) -> None:
        self.variances[symbol.stem] = variance
        self.independent.add(symbol.stem)
        for part in walk(variance):
            if isinstance(part, Variable) and part.symbol.is_capital:
                self.properties.setdefault(part.symbol.stem, set()).add("positive definite")


@dataclass
class Point:
    setting: Setting
    spread: Spread = Spread.TAME
    trials: int = 1
    seed: int = 0
    leaves: dict[Hashable, Value] = field(default_factory=dict)  # as drawn, before any hypothesis is imposed
    normals: dict[Hashable, range] = field(default_factory=dict)  # those that belong to one variable

    def with_leaves(self, leaves: Mapping[Hashable, Value]) -> Point:
        return replace(self, leaves={**self.leaves, **leaves})

    @cached_property
    def weights(self) -> Value:
        """Of the second axis of outcomes."""
        return _cubature()[1].reshape(1, 1, -1, 1, 1) if self.setting.independent else self.weights_for("")

    def weights_for(self, label: str) -> Value:
        weights = 0.5 + uniform(f"weights {label}", (1, 1, _OUTCOMES[1], 1, 1))
        return weights / weights.sum()

    def leaf(self, key: Hashable, shape: tuple[int, ...], is_positive: bool = False) -> Value:
        if key not in self.leaves:
            spread = Spread.POSITIVE if is_positive and self.spread is Spread.SIGNED else self.spread
            low, high = spread.value if shape[2:] == (1, 1) else (-1.0, 1.0)
            drawn = low + (high - low) * uniform(f"{self.seed} {key!r}", (self.trials, *shape))
            is_diagonal_heavy = is_square(drawn) and shape[2] > 1 and self.spread is Spread.TAME
            self.leaves[key] = 0.35 * drawn + identity(shape[2]) if is_diagonal_heavy else drawn
        return self.leaves[key]

    def draw(
        self, stem: Symbol, key: Hashable, size: tuple[int, int], value_of: Callable[[Expr], Value]
    ) -> Value:
        """`value_of` evaluates a mean or a variance that the hypotheses give."""
        setting = self.setting
        words = setting.properties.get(stem, set())
        if stem not in setting.random:
            value = self.leaf(key, (1, 1, *size), is_positive=bool(words & {"positive", "nonnegative"}))
        elif stem in setting.held:
            value = self.leaf(key, (_OUTCOMES[0], 1, *size))
        else:
            value = self._random(stem, key, size, value_of)
        for word in sorted(words & _WITH_PROPERTY.keys()):
            value = _WITH_PROPERTY[word](value)
        return value

    def _random(
        self, stem: Symbol, key: Hashable, size: tuple[int, int], value_of: Callable[[Expr], Value]
    ) -> Value:
        setting = self.setting
        first_axis = _OUTCOMES[0] if setting.held else 1
        if not setting.independent:
            value = self.leaf(key, (first_axis, _OUTCOMES[1], *size))
        elif stem in setting.independent:
            value = self.leaf(key, (1, 1, *size)) + self._noise(stem, key, size, value_of)
        else:
            first, second = _cubature()[0].T[:_SHARED_NORMALS].reshape(_SHARED_NORMALS, 1, 1, -1, 1, 1)
            slopes = uniform(f"slopes {key!r}", (2, 1, first_axis, 1, *size))
            value = self.leaf(key, (1, 1, *size)) + 0.1 * (slopes[0] * first + slopes[1] * second)
        if stem in setting.means:
            value = value - (value * self.weights).sum(axis=2, keepdims=True) + value_of(setting.means[stem])
        return value

    def _noise(
        self, stem: Symbol, key: Hashable, size: tuple[int, int], value_of: Callable[[Expr], Value]
    ) -> Value:
        first = max((own.stop for own in self.normals.values()), default=_SHARED_NORMALS)
        own = self.normals.setdefault(key, range(first, first + size[0] * size[1]))
        if own.stop > _NORMALS:
            raise NoValue
        normals = _cubature()[0][:, own].reshape(1, 1, -1, *size)
        if stem not in self.setting.variances:
            return (0.05 + 0.1 * uniform(f"scale {key!r}", (1, 1, 1, size[0], size[0]))) @ normals
        variance = value_of(self.setting.variances[stem])
        return (
            np.sqrt(variance) * normals if variance.shape[3] == 1 else np.linalg.cholesky(variance) @ normals
        )


def _orthonormal(value: Value) -> Value:
    is_wide = value.shape[3] < value.shape[4]
    return transposed(np.linalg.qr(transposed(value))[0]) if is_wide else np.linalg.qr(value)[0]


def _projector(value: Value) -> Value:
    basis = _orthonormal(value)[..., :-1]
    return basis @ transposed(basis)


_WITH_PROPERTY: dict[str, Callable[[Value], Value]] = {
    "symmetric": lambda value: (value + transposed(value)) / 2,
    "skew": lambda value: value - transposed(value),
    "diagonal": lambda value: value * np.eye(*value.shape[3:]),
    "unit": lambda value: value / norm(value, ""),
    **dict.fromkeys(("positive definite", "positive semidefinite"), lambda value: value @ transposed(value)),
    **dict.fromkeys(("orthogonal", "orthonormal columns", "orthonormal rows"), _orthonormal),
    **dict.fromkeys(("idempotent", "orthogonal projection"), _projector),
}
