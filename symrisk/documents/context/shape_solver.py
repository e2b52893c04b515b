"""The most general shapes that fit some clauses.

Sizes are found by unification. A name with no sign of being a vector stays open, scales what it multiplies,
and becomes a vector only if it has to match one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from symrisk.budget import spend
from symrisk.documents.context import trees
from symrisk.documents.context.notation import bound_letters
from symrisk.documents.context.symbol_table import MATRIX, SCALAR, VECTOR, Traits
from symrisk.errors import ShapeError
from symrisk.reading import Node, Tag, walk
from symrisk.reading.syntax import items

Size = int | str  # an unknown, or the signature of a size that the author wrote
Shape = tuple[Size, Size]
ONE = "1"
POINT: Shape = (ONE, ONE)
LIKELY_MATRIX = "capital"  # a matrix, unless it turns out to be 1×1
_USUAL_SCALARS = frozenset(
    [r"\lambda", r"\eta", r"\gamma", r"\sigma", r"\rho", r"\tau", r"\kappa", r"\pi", r"n", r"N"]
)


class Misfit(ShapeError):
    def __init__(self, cause: str, node: Node, sizes: tuple[Node, ...] = ()) -> None:
        super().__init__(cause, node.place)
        self.node, self.sizes = node, sizes  # the two written sizes that clash, if that is the trouble
        self.clause = 0


class Shapes(NamedTuple):
    of: dict[str, Shape]
    counts: dict[str, Size]  # of the families
    written: dict[str, Node]
    pinned: dict[str, str]  # the numbers that explicit matrices give to letters


def inferred(
    clauses: Sequence[Node], kinds: Mapping[str, str], traits: Callable[[str], Traits], has_values: bool
) -> Shapes:
    """`kinds` says which names are known to be scalars, vectors or matrices."""
    kinds = dict(kinds)
    while True:
        solver = _Solver(kinds, traits, has_values)
        solver.fit(clauses)
        learnt = solver.learnt() or {key: SCALAR for key in solver.names if key not in kinds}
        if not learnt:
            return solver.result()
        kinds |= learnt


class _Solver:
    def __init__(self, kinds: Mapping[str, str], traits: Callable[[str], Traits], has_values: bool) -> None:
        self.kinds, self.traits, self.has_values = kinds, traits, has_values
        self.parents: dict[Size, Size] = {}
        self.wide: set[Size] = set()  # unknowns that belong to a vector or a matrix
        self.written: dict[str, Node] = {}
        self.names: dict[str, Shape] = {}
        self.counts: dict[str, Size] = {}
        self.ranges: dict[str, Size] = {}
        self.unknowns = 0

    def fit(self, clauses: Sequence[Node]) -> None:
        for position, clause in enumerate(clauses):
            self.ranges = {}
            try:
                self.shape(clause)
                self._check_collapse(clause)
            except Misfit as misfit:
                misfit.clause = position
                raise

    def learnt(self) -> dict[str, str]:
        found = {}
        for key, shape in self.names.items():
            if key not in self.kinds and any(map(self._is_wide, shape)):
                found[key] = MATRIX if self._is_wide(shape[1]) else VECTOR
            elif self.kinds.get(key) == LIKELY_MATRIX and self._is_point(shape):
                found[key] = SCALAR
        return found

    def _check_collapse(self, clause: Node) -> None:
        for key, shape in self.names.items():
            if self.kinds.get(key) in (VECTOR, MATRIX) and self._is_point(shape) and not self.has_values:
                name = trees.stem(key).partition("(")[0]
                raise Misfit(
                    f"{name} is a {self.kinds[key]} elsewhere, and fits here only as a scalar", clause
                )

    def result(self) -> Shapes:
        shapes = {key: (self.root(rows), self.root(columns)) for key, (rows, columns) in self.names.items()}
        roots = {size: str(self.root(size)) for size in self.written}
        pinned = {size: root for size, root in roots.items() if root != size}
        return Shapes(
            shapes, {key: self.root(size) for key, size in self.counts.items()}, self.written, pinned
        )

    def new(self, is_wide: bool = False) -> Size:
        self.unknowns += 1
        if is_wide:
            self.wide.add(self.unknowns)
        return self.unknowns

    def size(self, node: Node) -> Size:
        node = trees.unbracketed(node)
        if not all(part.kind in (Tag.NAME, Tag.NUMBER, Tag.ADD, Tag.NEGATE) for part in walk(node)):
            return self.new(True)
        self.written.setdefault(trees.signature(node), node)
        return trees.signature(node)

    def root(self, size: Size) -> Size:
        while size in self.parents:
            size = self.parents[size]
        return size

    def _is_wide(self, size: Size) -> bool:
        root = self.root(size)
        return root != ONE and (isinstance(root, str) or root in self.wide)

    def _is_point(self, shape: Shape) -> bool:
        return self.root(shape[0]) == ONE == self.root(shape[1])

    def unify(self, first: Size, second: Size, node: Node) -> None:
        low, high = sorted((self.root(first), self.root(second)), key=_firmness)
        if low == high:
            return
        if isinstance(low, str) and not (self.has_values and _firmness(low) < _firmness(high)):
            sizes = tuple(self.written[size] for size in (low, str(high)) if size in self.written)
            names = [
                self.written[size].written if size in self.written else size for size in (low, str(high))
            ]
            raise Misfit(f"a size that is {names[0]} would have to be {names[1]}", node, sizes)
        self.parents[low] = high
        if low in self.wide:
            self.wide.add(high)

    def alike(self, shapes: Sequence[Shape], node: Node) -> Shape:
        for shape in shapes[1:]:
            self.unify(shapes[0][0], shape[0], node)
            self.unify(shapes[0][1], shape[1], node)
        return shapes[0]

    def scalars(self, *nodes: Node) -> Shape:
        for node in nodes:
            self.alike([POINT, self.shape(node)], node)
        return POINT

    def square(self, node: Node) -> Shape:
        shape = self.shape(node)
        self.unify(*shape, node)
        return shape

    def column(self, node: Node) -> Size:
        rows, columns = self.shape(node)
        self.unify(columns, ONE, node)
        return rows

    def shape(self, node: Node) -> Shape:
        spend(8)
        rule = (
            self._operation
            if node.text == trees.OPERATOR
            else getattr(self, f"_{node.kind.name.lower()}", None)
        )
        if rule is None:
            for part in node.args:
                self.shape(part)
        return rule(node) if rule else POINT

    def _name(self, node: Node) -> Shape:
        key = node.name.key
        if not trees.is_variable(node):
            return (side := self.new(True), side) if key == "I" else POINT
        if key not in self.names:
            kind, sizes = self.kinds.get(key), [self.size(size) for size in self.traits(key).sizes]
            is_matrix = kind in (MATRIX, LIKELY_MATRIX) or kind is None and trees.is_capital(key)
            if kind == SCALAR:
                self.names[key] = POINT
            elif sizes:
                self.names[key] = sizes[0], [*sizes, ONE][1]
            else:
                self.names[key] = self.new(bool(kind)), self.new(bool(kind)) if is_matrix else ONE
        return self.names[key]

    def _number(self, node: Node) -> Shape:
        if node.text == "0":
            return self.new(), self.new()
        return (self.new(True), ONE) if node.name.bold else POINT

    def _add(self, node: Node) -> Shape:
        return self.alike([self.shape(part) for part in node.args], node)

    _relation = _add

    def _negate(self, node: Node) -> Shape:
        return self.shape(node.args[0])

    def _over(self, node: Node) -> Shape:
        return self.scalars(*node.args)

    def _fraction(self, node: Node) -> Shape:
        self.scalars(node.args[1])
        return self.shape(node.args[0])

    def _root(self, node: Node) -> Shape:
        return self.square(node.args[0])

    def _times(self, node: Node) -> Shape:
        shape, carrier = POINT, None
        for factor in node.args:
            own = self.shape(factor)
            if any(map(self._is_wide, own)) and self._is_point(shape):
                shape = own
            elif any(map(self._is_wide, own)):
                self.unify(shape[1], own[0], node)
                shape = shape[0], own[1]
            if any(map(self._is_wide, own)):
                carrier = None
            elif not self._is_point(own) and factor.text != "0" and factor.name.key not in _USUAL_SCALARS:
                carrier = own
        if carrier and self._is_wide(shape[1]):  # the β of Xβ
            self.unify(shape[1], carrier[0], node)
            return shape[0], carrier[1]
        return carrier if carrier and self._is_point(shape) else shape

    def _super(self, node: Node) -> Shape:
        base, script = node.args
        if script.kind is not Tag.MARK:
            self.scalars(script)
            return self.square(base)
        rows, columns = self.shape(base)
        if script.is_mark(r"\top") and not self._is_wide(columns) and isinstance(self.root(rows), int):
            self.wide.add(self.root(rows))
        return columns, rows

    def _sub(self, node: Node) -> Shape:
        base, script = node.args
        if base.kind is Tag.BARS:
            is_frobenius = node.name.key.lower().startswith("f")
            return (self.shape(base.args[0]), POINT)[1] if is_frobenius else self.shape(base)
        if base.kind is Tag.NUMBER or base.is_name("I"):
            sizes = [self.size(size) for size in items(script, Tag.TIMES)]
            return sizes[0], sizes[-1] if base.is_name("I") or sizes[1:] else ONE
        shape, indices = self.shape(base), trees.indices_of(node)
        if base.name.key.endswith(trees.MEMBER):
            self._pick(indices[0], self.counts.setdefault(base.name.key, self.new()))
            return shape
        for index, size in zip(indices, shape, strict=False):
            self._pick(index, size)
        if len(indices) == 1:
            self.unify(shape[1], ONE, node)
        is_whole = [index.is_mark(":") for index in (*indices, base)]
        return shape[0] if is_whole[0] else ONE, shape[1] if is_whole[1] else ONE

    def _pick(self, index: Node, size: Size) -> None:
        if index.kind is Tag.NAME:
            self.unify(self.ranges.setdefault(index.name.key, self.new()), size, index)

    def _sum(self, node: Node) -> Shape:
        body, below, *upper = node.args
        outer, letters = self.ranges, bound_letters(node)
        starts = [link.args[1].text for link in walk(below) if link.kind is Tag.RELATION and link.text == "="]
        is_whole = upper and starts in ([], ["1"]) and not upper[0].is_name(*outer)
        self.ranges = outer | {
            key: self.size(upper[0]) if is_whole else self.new() for key in sorted(letters)
        }
        self.scalars(*upper)
        shape = self.shape(body)
        self.ranges = {key: size for key, size in self.ranges.items() if key not in letters} | outer
        return shape

    def _group(self, node: Node) -> Shape:
        if node.text == r"\langle\rangle":
            self._widen(self._add(node)[0])
            return POINT
        return self._blocks([node.args], node)

    def _matrix(self, node: Node) -> Shape:
        return self._blocks([row.args for row in node.args], node)

    def _blocks(self, rows: Sequence[Sequence[Node]], node: Node) -> Shape:
        shapes = [[self.shape(cell) for cell in row] for row in rows]
        cells = [cell for row in shapes for cell in row]
        if len(cells) == 1:
            return cells[0]
        if not any(self._is_wide(size) for cell in cells for size in cell):
            self.alike([POINT, *cells], node)
            return str(len(rows)), str(len(rows[0]))
        for row in shapes:
            for cell, above in zip(row, shapes[0], strict=False):
                self.alike([cell, (row[0][0], above[1])], node)
        return self.new(True) if rows[1:] else cells[0][0], self.new(True) if rows[0][1:] else cells[0][1]

    def _widen(self, size: Size) -> None:
        self.wide.add(self.root(size))

    def _bars(self, node: Node) -> Shape:
        if node.text == "norm":
            self._widen(self.column(node.args[0]))
        else:
            self.square(node.args[0])
        return POINT

    def _operation(self, node: Node) -> Shape:
        word, arguments = trees.word_of(node), [a for a in node.args[1].args if a.kind is not Tag.CONDITION]
        for condition in node.args[1].args[len(arguments) :]:
            self.shape(condition)
        if word == "E":
            return self.shape(arguments[0])
        if word in ("Var", "Cov"):
            return self.column(arguments[0]), self.column(arguments[-1])
        if word == "diag":
            rows = self.shape(arguments[0])[0] if len(arguments) == 1 else str(len(arguments))
            return rows, rows
        if word in ("tr", "det", "logdet", "rank"):
            self._widen((self.shape if word == "rank" else self.square)(arguments[0])[0])
            return POINT
        return self.scalars(*arguments)

    def _derivative(self, node: Node) -> Shape:
        body, variable = self.shape(node.args[0]), self.shape(node.args[1])
        if node.text == "nabla2" or len(node.args) > 2:
            return variable[0], variable[0]
        if any(map(self._is_wide, body)) and not any(map(self._is_wide, variable)):
            return body
        self.alike([POINT, body], node)
        return variable

    def _limit(self, node: Node) -> Shape:
        self.scalars(*node.args[1:])
        return self.shape(node.args[0])

    def _optimum(self, node: Node) -> Shape:
        self.scalars(node.args[0])
        for sentence in node.args[1:]:
            self.shape(sentence)
        variable = next(trees.variables(node.args[1]), None)
        return self.shape(variable) if variable and node.text.startswith("arg") else POINT

    def _in(self, node: Node) -> Shape:
        return self.shape(node.args[0])

    def _law(self, node: Node) -> Shape:
        mean, covariance = items(node.args[1], Tag.ADJACENT)[-1].args
        rows = self.column(node.args[0].args[0])
        self.alike([(rows, ONE), self.shape(mean)], node)
        self.alike([(rows, rows), self.shape(covariance)], node)
        return POINT

    def _property(self, node: Node) -> Shape:
        is_square = any(
            word in node.text for word in ("symmetric", "definite", "invertible", "idempotent", "diagonal")
        )
        return (self.square if is_square else self.shape)(node.args[0].args[0])


def _firmness(size: Size) -> int:
    return 0 if isinstance(size, int) else 2 if size.isdigit() else 1
