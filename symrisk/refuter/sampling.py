"""Seeded draws of exact values: plain, degenerate, extreme, or with a structure that givens often ask for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from random import Random

from flint import fmpq

from symrisk.refuter import matrices
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import NIL, UNIT, Scalar

_GENERIC = tuple(map(fmpq, (1, 2, 3, -1, -2, 4, -3, 5)))
_GENERIC_SCALARS = (*map(fmpq, (2, 3, -2, 5, -3)), fmpq(1, 3), fmpq(3, 2), fmpq(1, 4), fmpq(2, 3))
_TINY = tuple(map(fmpq, (0, 1, -1, 1, 0, 2)))
STYLES = (
    "generic",
    "tiny",
    "positive",
    "fraction",
    "equal",
    "spike",
    "scales",
    "landmark",
    "ramp",
    "singular",
)


class Draw:
    """Each variable takes one style from the palette."""

    def __init__(
        self, seed: int, palette: Sequence[str] = ("generic",), landmarks: Sequence[Scalar] = ()
    ) -> None:
        self.random, self.palette, self.landmarks = Random(seed), palette, landmarks or _TINY
        self._bases: dict[tuple[int, bool], Array] = {}

    def style(self) -> str:
        return self.random.choice(self.palette)

    def cells(self, count: int, style: str) -> list[Scalar]:
        random = self.random
        match style:
            case "tiny":
                return random.choices(_TINY, k=count)
            case "positive":
                return [fmpq(random.randint(1, 6)) for _ in range(count)]
            case "fraction":
                return [fmpq(random.randint(1, 9), 10) for _ in range(count)]
            case "equal":
                return [random.choice(_TINY + _GENERIC)] * count
            case "spike":
                cells = [random.choice((NIL, UNIT))] * count
                cells[random.choice((0, -1, random.randrange(count)))] = fmpq(random.choice((10, 100, -10)))
                return cells
            case "scales":
                return [random.choice(_GENERIC) * fmpq(10) ** random.randint(-3, 3) for _ in range(count)]
            case "landmark":
                return random.choices(self.landmarks, k=count)
            case "ramp":
                return sorted(self.cells(count, "positive"), reverse=random.random() < 0.5)
        return random.choices(_GENERIC if count > 1 else _GENERIC_SCALARS, k=count)

    def whole(self, least: int, style: str) -> fmpq:
        if style in ("scales", "spike"):
            return fmpq(self.random.choice((7, 12, 25, 40, 64)))
        return fmpq(self.random.randint(2, 4) if style == "generic" else self.random.randint(least, 4))

    def plain(self, rows: int, columns: int, style: str) -> Array:
        if style == "singular" and min(rows, columns) > 1:
            return self.of_rank(rows, columns, self.random.randrange(1, min(rows, columns)))
        return matrices.make(rows, columns, self.cells(rows * columns, style))

    def of_rank(self, rows: int, columns: int, rank: int, style: str = "generic") -> Array:
        if rank >= min(rows, columns):
            return matrices.make(rows, columns, self.cells(rows * columns, style))
        if rank < 1:
            return matrices.filled(rows, columns, NIL)
        return matrices.multiply(self.plain(rows, rank, "generic"), self.plain(rank, columns, "tiny"))

    def gram(self, size: int, rank: int | None, style: str) -> Array:
        """Positive semidefinite, and in the generic style definite."""
        if rank is None and style == "generic":
            factor = self.plain(size, size, "tiny")
            ridge = matrices.diagonal_matrix([fmpq(self.random.randint(1, 2)) for _ in range(size)])
            return matrices.add(matrices.multiply(factor, matrices.transpose(factor)), ridge)
        factor = self.plain(size, size, style) if rank is None else self.of_rank(size, size, rank)
        return matrices.multiply(factor, matrices.transpose(factor))

    def symmetric(self, size: int, style: str) -> Array:
        half = self.plain(size, size, style)
        return matrices.add(half, matrices.transpose(half))

    def orthogonal(self, size: int) -> Array:
        """The Cayley transform of a skew matrix, with some columns reflected."""
        half, one = self.plain(size, size, "tiny"), matrices.identity(size)
        skew = matrices.subtract(half, matrices.transpose(half))
        rotation = matrices.solve(matrices.add(one, skew), matrices.subtract(one, skew))
        return matrices.multiply(
            rotation, matrices.diagonal_matrix(self.random.choices((UNIT, -UNIT), k=size))
        )

    def orthonormal(self, rows: int, columns: int, end: int = 0) -> Array:
        """A corner of an orthogonal matrix. The corners at `end` 1 and -1 come from the same one."""
        basis = self.orthogonal(size := max(rows, columns))
        whole = matrices.table(self._bases.setdefault((size, True), basis) if end else basis)[:: end or 1]
        return matrices.from_table([row[:: end or 1][:columns] for row in whole[:rows][:: end or 1]])

    def with_spectrum(
        self, size: int, rank: int | None, rest: Scalar, symmetric: bool, shared: bool
    ) -> Array:
        """Eigenvalue 1 `rank` times, and otherwise `rest`. Matrices that share their basis commute."""
        basis = self.orthogonal(size) if symmetric else self._unimodular(size)
        first = self._bases.setdefault((size, symmetric), basis)
        basis = first if shared else basis
        ones = self.random.randint(1, max(1, size - 1)) if rank is None else max(0, min(rank, size))
        spectrum = [UNIT] * ones + [rest] * (size - ones)
        self.random.shuffle(spectrum)
        return matrices.product(basis, matrices.diagonal_matrix(spectrum), matrices.inverse(basis))

    def _unimodular(self, size: int) -> Array:
        lower, upper = (self._strictly_lower(size) for _ in range(2))
        one = matrices.identity(size)
        return matrices.multiply(matrices.add(one, lower), matrices.add(one, matrices.transpose(upper)))

    def _strictly_lower(self, size: int) -> Array:
        cells = [self.random.choice(_TINY) if j < i else NIL for i in range(size) for j in range(size)]
        return matrices.make(size, size, cells)

    def structures(self, rows: int, columns: int, rank: int | None) -> list[Callable[[], Array]]:
        """Ways to meet the nonlinear equations that matrices usually satisfy, in a random order."""
        makers: list[Callable[[], Array]] = [
            partial(self.orthonormal, rows, columns, end) for end in (1, -1, 0)
        ]
        if rows == columns > 1:
            kinds = product((True, False), repeat=2)
            makers += [partial(self.with_spectrum, rows, rank, NIL, *kind) for kind in kinds]
            makers.append(partial(self.with_spectrum, rows, None, -UNIT, self.random.random() < 0.5, True))
            makers.append(partial(self._strictly_lower, rows))
            self.random.shuffle(makers)
        elif self.random.random() < 0.5:
            makers.reverse()
        return makers
