"""One pass over some trees, which unifies the sizes that have to be equal.

A name with no sign of being an array stays open: it scales what it multiplies, and becomes an array only if
it has to match one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto

from symrisk.budget import spend
from symrisk.language.laws import LAWS
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.operators import OPERATORS, Signature
from symrisk.reading.resolver.size_classes import POINT, Misfit, Pair, Size, SizeClasses, Width
from symrisk.reading.resolver.symbols import Symbol
from symrisk.reading.resolver.tree import ONE, UNSTATED, Declarations, Declared, Expr

Subject = Symbol | Expr  # what has one shape wherever it stands: a name, or an opaque part
_USUAL_SIZES = frozenset(map(Symbol, "nmdpkND"))
_OF_SQUARES = (
    "symmetric",
    "skew",
    "invertible",
    "idempotent",
    "diagonal",
    "orthogonal",
    "orthogonal projection",
)


class Guess(Enum):
    SCALAR = auto()
    VECTOR = auto()
    ROW = auto()
    MATRIX = auto()
    LIKELY_MATRIX = auto()  # unless it turns out to be 1×1


class ShapePass(SizeClasses):
    def __init__(
        self, guesses: Mapping[Subject, Guess], declared: Declarations, wholes: Mapping[Symbol, Symbol]
    ) -> None:
        self.guesses, self.declared, self.wholes = guesses, declared, wholes
        super().__init__()
        self.subjects: dict[Subject, Pair] = {}
        self.parts: dict[Expr, Pair] = {}
        self.counts: dict[Symbol, list[Size]] = {}
        self.sequences: set[Symbol] = set()
        self.ranges: dict[Expr, Size] = {}
        self._indices: dict[Expr, Size | None] = {}  # None for a letter that does not count from 1

    def run(self, trees: Sequence[Expr]) -> None:
        self.pins = any(isinstance(part, tree.Matrix) for part in tree.walk(*trees))
        # The shape of a derivative depends on which of its parts are scalars, and the other trees may say.
        for position, root in sorted(enumerate(trees), key=lambda numbered: _has_derivative(numbered[1])):
            self._indices = {}
            try:
                self.shape(root)
                self._check_collapse(root)
            except Misfit as misfit:
                misfit.position = position
                raise
        self._size_by_exponent(trees)

    def _size_by_exponent(self, trees: Sequence[Expr]) -> None:
        """In |cA| = cⁿ|A|, a letter for a size that stands only in exponents is the size of A."""
        operands = [
            p.args[0] for p in self.parts if isinstance(p, tree.Operation) and p.word in ("det", "bars")
        ]
        sizes = {
            self.sizes.root(rows)
            for rows, columns in map(self.parts.__getitem__, operands)
            if self.width(columns)
        }
        if len(sizes) == 1 and isinstance(size := sizes.pop(), int):
            bases = [tree.rewritten(root, _without_exponent) for root in trees]
            letters = set(tree.symbols(*trees)).difference(tree.symbols(*bases)) & _USUAL_SIZES
            if len(letters) == 1:
                self.unify(size, tree.Variable((), letters.pop()), trees[0])

    def _check_collapse(self, root: Expr) -> None:
        for subject, shape in self.subjects.items():
            guess = self.guesses.get(subject)
            if guess not in (Guess.VECTOR, Guess.ROW, Guess.MATRIX) or not isinstance(subject, Symbol):
                continue
            if (
                self.is_point(shape)
                and not subject.arity
                and not self.declared.get(subject, Declared()).sizes
            ):
                noun = "matrix" if guess is Guess.MATRIX else "vector"
                raise Misfit(f"{subject.latex} is a {noun}, and fits here only as a scalar", root)

    def scalars(self, *exprs: Expr) -> Pair:
        for expr in exprs:
            self.alike([POINT, self.shape(expr)], expr)
        return POINT

    def square(self, expr: Expr) -> Pair:
        shape = self.shape(expr)
        self.unify(*shape, expr)
        return shape

    def column(self, expr: Expr) -> Size:
        rows, columns = self.shape(expr)
        self.unify(columns, ONE, expr)
        return rows

    def shapes(self, exprs: Sequence[Expr]) -> list[Pair]:
        return [self.shape(expr) for expr in exprs]

    # The rule for each kind of node

    def shape(self, expr: Expr) -> Pair:
        spend(8)
        self.parts[expr] = shape = self._shape(expr)
        return shape

    def _shape(self, expr: Expr) -> Pair:
        match expr:
            case tree.Number():
                return (self.new(), self.new()) if expr.value == 0 else POINT
            case tree.Constant():
                return self._constant(expr)
            case tree.Variable():
                return self._variable(expr)
            case tree.Call() | tree.Opaque():
                self.shapes(expr.args if isinstance(expr, tree.Call) or expr.is_template else ())
                return self._subject(expr.symbol if isinstance(expr, tree.Call) else expr)
            case tree.Add() | tree.Negate():
                return self.alike(self.shapes(expr.args), expr)
            case tree.Multiply():
                return self._product(expr)
            case tree.Divide():
                self.scalars(expr.denominator)
                return self.shape(expr.numerator)
            case tree.Power():
                self.scalars(expr.exponent)
                return self.square(expr.base)
            case tree.Transpose():
                rows, columns = self.shape(expr.operand)
                if not self.width(columns):
                    self.widen(rows)
                return columns, rows
            case tree.Operation():
                return self._operation(expr)
            case tree.Norm():
                rows, columns = self.shape(expr.operand)
                if expr.order != "F" and self.width(columns) < Width.SURE:
                    self.unify(columns, ONE, expr)
                self.widen(rows)
                return POINT
            case tree.Moment():
                self.shapes(expr.conditions)
                if expr.word == "E":
                    return self.shape(expr.arguments[0])
                rows_of_each = [self.column(argument) for argument in expr.arguments]
                return rows_of_each[0], rows_of_each[-1]
            case tree.Matrix():
                return self._blocks(expr)
            case tree.Entry():
                return self._entry(self.shape(expr.whole), expr.indices)
            case tree.Binder():
                return self._binder(expr)
        self._statement(expr)
        return POINT

    def _constant(self, expr: tree.Constant) -> Pair:
        if expr.name not in ("identity", "ones", "zeros"):
            return POINT
        self.scalars(*expr.args)
        sizes = [self.written(size) for size in expr.args] or [self.new(Width.LIKELY)]
        return sizes[0], sizes[-1] if expr.name == "identity" or sizes[1:] else ONE

    def _subject(self, subject: Subject) -> Pair:
        if subject not in self.subjects:
            guess = self.guesses.get(subject)
            known = self.declared.get(subject, Declared()) if isinstance(subject, Symbol) else Declared()
            width = (
                Width.OPEN if guess is None else Width.LIKELY if guess is Guess.LIKELY_MATRIX else Width.SURE
            )
            has_columns = guess is not Guess.VECTOR and (
                guess or isinstance(subject, Expr) or subject.is_capital
            )
            if sizes := [self.written(size) for size in known.sizes]:
                self.subjects[subject] = sizes[0], [*sizes, ONE][1]
            elif guess is Guess.ROW:
                self.subjects[subject] = ONE, self.new(width)
            elif guess is Guess.SCALAR:
                self.subjects[subject] = POINT
            else:
                self.subjects[subject] = self.new(width), self.new(width) if has_columns else ONE
        return self.subjects[subject]

    def _variable(self, expr: tree.Variable) -> Pair:
        symbol = expr.symbol
        if whole := self.wholes.get(symbol):
            rows, columns = self._subject(whole)
            is_row = len(expr.args) == 1 and self.sizes.root(columns) != ONE
            picked = self._entry((rows, columns), (*expr.args, UNSTATED) if is_row else expr.args)
            self.subjects[symbol] = picked[::-1] if is_row else picked
            return self.subjects[symbol]
        if expr.args:
            counts = self.counts.setdefault(symbol, [self.new() for _ in expr.args])
            in_range = [self._pick(index, count) for index, count in zip(expr.args, counts, strict=False)]
            if not all(in_range):
                self.sequences.add(symbol)
        return self._subject(symbol)

    def _pick(self, index: Expr, size: Size) -> bool:
        """Whether an index is one of 1, ..., size."""
        if self.width(*self.shape(index)):
            return False
        if not isinstance(index, tree.Variable) or index.args:
            return isinstance(index, tree.Number) and index.value >= 1 and index.value.denominator == 1
        if self.sizes.root(size) == index:
            return True
        own = self._indices.setdefault(index, self.new())
        return own is not None and self.may_unify(own, size)

    def _entry(self, shape: Pair, indices: Sequence[Expr]) -> Pair:
        if len(indices) == 1:
            is_row = self.sizes.root(shape[0]) == ONE
            if self.width(shape[0]) == Width.SURE == self.width(shape[1]):
                return self.new(), self.new()  # a row or a column: it will be abstracted
            self.unify(shape[not is_row], ONE, indices[0])
            shape = shape[::-1] if is_row else shape
        for index, size in zip(indices, shape, strict=False):
            self._pick(index, size)
            self.widen(size)
        kept = [
            size if index == UNSTATED else ONE for index, size in zip((*indices, ONE), shape, strict=False)
        ]
        return kept[0], kept[1]

    def _product(self, expr: tree.Multiply) -> Pair:
        shape, carrier = POINT, None
        for factor in expr.args:
            own = self.shape(factor)
            if self.width(*own):
                if not self.is_point(shape):
                    self.unify(shape[1], own[0], expr)
                shape, carrier = own if self.is_point(shape) else (shape[0], own[1]), None
            elif not self.is_point(own) and factor != tree.ZERO and not _is_usual_scalar(factor):
                carrier = own
        if carrier and self.width(shape[1]):  # the β of Xβ
            self.unify(shape[1], carrier[0], expr)
            return shape[0], carrier[1]
        if tree.ZERO in expr.args and (self.is_point(shape) or expr.args[-1] == tree.ZERO):
            return self.new(), self.new()
        return carrier if carrier and self.is_point(shape) else shape

    def _operation(self, expr: tree.Operation) -> Pair:
        signature, shapes = OPERATORS[expr.word].signature, self.shapes(expr.args)
        (rows, columns), arrays = shapes[0], [shape for shape in shapes if self.width(*shape) == Width.SURE]
        match signature:
            case Signature.ENTRYWISE if arrays and not (expr.word in ("max", "min") and len(shapes) == 1):
                self.alike([POINT, *(shape for shape in shapes if shape not in arrays)], expr)
                return self.alike(arrays, expr)
            case Signature.SCALARS | Signature.ENTRYWISE if not arrays or signature is Signature.SCALARS:
                self.alike([POINT, *shapes], expr)
            case Signature.SQUARE_TO_SCALAR:
                self.unify(rows, columns, expr)
                self.widen(rows)
            case Signature.SCALAR_OR_ARRAY if not arrays or min(self.width(rows), self.width(columns)):
                self.unify(rows, columns, expr)
            case Signature.ARRAY_TO_SCALAR | Signature.ALIKE_TO_SCALAR:
                self.widen(self.alike(shapes, expr)[0])
            case Signature.ALIKE:
                return self.alike(shapes, expr)
            case Signature.FLIPPED:
                return columns, rows
            case Signature.DIAGONAL:
                return self._diagonal(expr, shapes)
            case Signature.ANY:
                return self.subjects.setdefault(expr, (self.new(Width.LIKELY), self.new(Width.LIKELY)))
        return POINT

    def _diagonal(self, expr: Expr, shapes: Sequence[Pair]) -> Pair:
        rows, columns = shapes[0]
        if len(shapes) > 1:
            rows = self.new(Width.SURE) if any(self.width(*s) for s in shapes) else tree.number(len(shapes))
        elif self.width(rows) and self.width(columns):
            self.unify(rows, columns, expr)
            return rows, ONE
        elif self.width(columns):
            rows = columns
        self.widen(rows)
        return rows, rows

    def _blocks(self, expr: tree.Matrix) -> Pair:
        rows = [self.shapes(row) for row in expr.rows]
        cells = [cell for row in rows for cell in row]
        if not any(self.width(*cell) for cell in cells):
            self.alike([POINT, *cells], expr)
            return tree.number(len(rows)), tree.number(expr.width)
        for row in rows:
            for cell, above in zip(row, rows[0], strict=True):
                self.alike([cell, (row[0][0], above[1])], expr)
        return self._total([row[0][0] for row in rows]), self._total([cell[1] for cell in rows[0]])

    def _total(self, sizes: Sequence[Size]) -> Size:
        roots = [self.sizes.root(size) for size in sizes]
        if all(isinstance(root, tree.Number) for root in roots):
            return tree.number(sum(root.value for root in roots if isinstance(root, tree.Number)))
        if len(sizes) == 1:
            return sizes[0]
        self.totals[total := self.new(Width.SURE)] = sizes
        return total

    def _binder(self, expr: tree.Binder) -> Pair:
        outer = self._indices.pop(expr.variable, UNSTATED)
        self._indices[expr.variable] = (
            self._range(expr) if isinstance(expr, tree.Sum | tree.Stacked) else None
        )
        if expr.variable.args:
            del self._indices[expr.variable]
        body, variable = self.shape(expr.body), self.shape(expr.variable)
        rest = self.shapes(expr.args[2:])
        if isinstance(expr, tree.Sum):
            self.alike([POINT, *rest], expr)
            if expr.word == "prod":
                self.may_be_one(body, expr)
        self._indices.pop(expr.variable, None)
        if outer is not UNSTATED:
            self._indices[expr.variable] = outer
        if isinstance(expr, tree.Derivative):
            return self._derivative(expr, body, self.alike([variable, *rest], expr))
        if isinstance(expr, tree.Stacked):
            along, other = body[::-1] if expr.across else body
            if self.width(along) < Width.SURE:
                self.unify(along, ONE, expr)
            total = (
                self.named_sizes.setdefault(expr, self.new(Width.SURE))
                if self.width(along)
                else self.written(expr.last)
            )
            return (other, total) if expr.across else (total, other)
        if isinstance(expr, tree.Optimum):
            self.alike([POINT, body], expr)
            return variable if expr.word.startswith("arg") else POINT
        return body

    def _range(self, expr: tree.Sum | tree.Stacked) -> Size | None:
        """The size of the families that the index of a sum picks from, if it counts from 1."""
        if expr.last == UNSTATED:
            self.ranges[expr] = self.named_sizes.setdefault(expr.variable, self.new())
            size = self.ranges[expr]
        else:
            is_inner = any(part in self._indices for part in tree.walk(expr.last))
            size = self.new() if is_inner else self.written(expr.last)
        is_infinite = expr.last == tree.Constant((), "infinity")
        return None if is_infinite or expr.first == tree.ZERO or isinstance(expr.first, tree.Negate) else size

    def _derivative(self, expr: tree.Derivative, body: Pair, variable: Pair) -> Pair:
        if expr.at.text in ("nabla", "nabla2"):
            self.may_be_one(body, expr)
        if self.width(*body) and not self.width(*variable):
            return body
        if self.width(*body) == Width.SURE:  # a Jacobian, in either layout
            return self.subjects.setdefault(expr, (self.new(Width.LIKELY), self.new(Width.LIKELY)))
        self.alike([POINT, body], expr)
        return (variable[0], variable[0]) if expr.order == 2 else variable

    def _statement(self, expr: Expr) -> None:
        if isinstance(expr, tree.Distributed) and LAWS[expr.law].by_moments and len(expr.parameters) == 2:
            rows, (mean, covariance) = self.column(expr.subject), self.shapes(expr.parameters)
            self.alike([(rows, ONE), mean], expr)
            if not self.width(rows) and not any(map(_is_usual_covariance, tree.walk(*expr.parameters))):
                self.may_be_one(covariance, expr)
            self.alike([(rows, rows), covariance], expr)
        elif isinstance(expr, tree.Distributed):
            self.scalars(*expr.args)
        elif isinstance(expr, tree.Relation) and expr.sign != "in":
            shape = self.alike(self.shapes(expr.args), expr)
            if expr.sign in ("<", "<=", ">", ">="):
                self.may_be_one(shape, expr)
        elif isinstance(expr, tree.Property) and (expr.word in _OF_SQUARES or "definite" in expr.word):
            self.square(expr.subject)
        else:
            self.shapes(expr.args)


def _has_derivative(root: Expr) -> bool:
    return any(isinstance(part, tree.Derivative) for part in tree.walk(root))


def _without_exponent(expr: Expr) -> Expr | None:
    return tree.rewritten(expr.base, _without_exponent) if isinstance(expr, tree.Power) else None


def _is_usual_covariance(expr: Expr) -> bool:
    is_sigma = isinstance(expr, tree.Variable) and expr.symbol.letter == r"\Sigma"
    return (
        is_sigma
        or isinstance(expr, tree.Transpose)
        or (isinstance(expr, tree.Constant) and expr.name == "identity")
    )


def _is_usual_scalar(expr: Expr) -> bool:
    return isinstance(expr, tree.Variable) and expr.symbol.is_usual_scalar
