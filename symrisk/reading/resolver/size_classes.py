"""The sizes of one problem in classes of equal ones, with how sure it is that each is more than 1."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

from symrisk.errors import ShapeError
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.tree import ONE, UNSTATED, Expr
from symrisk.reading.unification import Unifier

Size = int | Expr  # an unknown, or a size that the author wrote
Pair = tuple[Size, Size]
POINT: Pair = (ONE, ONE)


class Width(IntEnum):
    """How sure it is that a size is not 1."""

    OPEN = 0
    LIKELY = 1
    SURE = 2


class Misfit(ShapeError):
    """Shapes cannot fit at `expr`, in the tree at `position`. `sizes` are two written ones that clash."""

    def __init__(self, cause: str, expr: Expr, sizes: tuple[Expr, ...] = ()) -> None:
        super().__init__(cause, expr.at.place)
        self.expr, self.sizes, self.position = expr, sizes, 0


class SizeClasses:
    def __init__(self) -> None:
        self.sizes: Unifier[Size] = Unifier(_firmness)
        self.widths: list[Width] = []  # of each unknown
        self.pins = False  # whether an explicit matrix may give a number to a letter
        self.totals: dict[Size, Sequence[Size]] = {}  # the sizes of block matrices
        self.named_sizes: dict[Expr, Size] = {}

    def new(self, width: Width = Width.OPEN) -> Size:
        self.widths.append(width)
        return len(self.widths) - 1

    def written(self, size: Expr) -> Size:
        """A letter, a number or a sum of those is itself. Any other size is an unknown."""
        terms = size.args if isinstance(size, tree.Add) else (size,)
        plain = [term.args[0] if isinstance(term, tree.Negate) else term for term in terms]
        letters = [term for term in terms if isinstance(term, tree.Variable) and not term.args]
        numbers = [
            t for t in plain if isinstance(t, tree.Number) and t.value.denominator == 1 and t.value > 0
        ]
        if len(letters) + len(numbers) == len(terms) and (letters or terms == tuple(numbers[:1])):
            return size.with_args(sorted(terms, key=repr, reverse=True)) if terms[1:] else size
        if size not in self.named_sizes:
            self.named_sizes[size] = self.new(Width.SURE)
        return self.named_sizes[size]

    def width(self, *sizes: Size) -> Width:
        roots = map(self.sizes.root, sizes)
        return max(
            self.widths[r] if isinstance(r, int) else Width.OPEN if r == ONE else Width.SURE for r in roots
        )

    def is_point(self, shape: Pair) -> bool:
        return self.sizes.root(shape[0]) == ONE == self.sizes.root(shape[1])

    def widen(self, size: Size, width: Width = Width.LIKELY) -> None:
        if isinstance(root := self.sizes.root(size), int):
            self.widths[root] = max(self.widths[root], width)

    def unify(self, first: Size, second: Size, expr: Expr) -> None:
        low, high = self.sizes.roots(first, second)
        if low == high:
            return
        if isinstance(low, int):
            self.widen(high, self.widths[low])
        elif not (self.pins and isinstance(low, tree.Variable) and isinstance(high, tree.Number)):
            assert isinstance(high, Expr)
            low_text, high_text = (size.at.written or repr(size) for size in (low, high))
            raise Misfit(f"a size that is {low_text} would have to be {high_text}", expr, (low, high))
        self.sizes.join(low, high)
        if low in self.totals:
            blocks, others = self.totals[low], self.totals.setdefault(high, self.totals[low])
            for block, other in zip(blocks, others, strict=True) if len(blocks) == len(others) else ():
                self.unify(block, other, expr)

    def may_unify(self, first: Size, second: Size) -> bool:
        """Join two ranges of an index, unless they are written differently."""
        low, high = self.sizes.roots(first, second)
        if isinstance(low, int) and high != ONE:
            self.unify(low, high, UNSTATED)
        return self.sizes.root(low) == self.sizes.root(high)

    def alike(self, shapes: Sequence[Pair], expr: Expr) -> Pair:
        for shape in shapes[1:]:
            self.unify(shapes[0][0], shape[0], expr)
            self.unify(shapes[0][1], shape[1], expr)
        return shapes[0]

    def may_be_one(self, shape: Pair, expr: Expr) -> None:
        if self.width(*shape) < Width.SURE:
            self.alike([POINT, shape], expr)


def _firmness(size: Size) -> int:
    return 0 if isinstance(size, int) else 1 if isinstance(size, tree.Variable) else 2
