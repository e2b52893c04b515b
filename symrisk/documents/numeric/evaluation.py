"""The value of a resolved tree at a point."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce

import numpy as np

from symrisk.budget import spend
from symrisk.documents.context.trees import index_symbols, limit_symbols, mentioned, stems
from symrisk.documents.numeric import arrays
from symrisk.documents.numeric.arrays import OPERATIONS, NoValue, Value, constant, transposed
from symrisk.documents.numeric.points import Point, uniform
from symrisk.reading.resolver import Symbol, tree
from symrisk.reading.resolver.tree import Expr, Unstated, Variable

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"=": operator.eq, "!=": operator.ne}
_CONSTANTS = {"e": math.e, "pi": math.pi, "identity": 1.0, "zeros": 0.0}
_USUAL_SIZE, _MOST_TERMS, _MOST_SIZE = 3, 120, 12
_SIZES = ((4, 3, 2, 3), (5, 2, 3, 4))
_STEP = 1e-3
_QUADRATURE = np.polynomial.legendre.leggauss(7)

Key = tuple[Symbol, tuple[int, ...]]  # a variable, with the values of its indices


class Evaluator:
    """Remembers each value, so that an edited tree costs only the path to the edit.

    Inside a binder, an inner evaluator overrides one variable, and leaves to the outer one all that lacks it.
    """

    def __init__(self, point: Point, integers: dict[Symbol, int]) -> None:
        self.point, self.shapes, self.integers = point, point.setting.shapes, integers
        self.outer: Evaluator | None = None
        self.overrides: dict[Key, Value] = {}
        self.bound: Symbol | None = None  # the stem that this one overrides
        self._values: dict[Expr, Value] = {}
        self._inner: dict[Hashable, Evaluator] = {}

    @classmethod
    def at(cls, point: Point, roots: Sequence[Expr]) -> Evaluator:
        """Sizes differ, with more rows than columns, and so do free indices."""
        shapes = point.setting.shapes
        free_indices = {symbol for symbol in index_symbols(*roots) if symbol.letter in "ijkt"} - {
            *shapes.sizes
        }
        columns = mentioned(*(shape.columns for shape in shapes.of.values() if shape.rows != shape.columns))
        rows = mentioned(
            *(shape.rows for shape in shapes.of.values() if shape.columns not in (shape.rows, tree.ONE))
        )
        limits = {*shapes.sizes, *limit_symbols(*roots)}
        sizes = sorted(
            limits - free_indices, key=lambda s: (s in columns, s not in rows, s.letter not in "nN", repr(s))
        )
        if point.seed % 2:
            sizes.reverse()
        indices = sorted(index_symbols(*roots).difference(sizes), key=repr)
        integers = {symbol: (2, 1, 3)[position % 3] for position, symbol in enumerate(indices)}
        integers |= {
            symbol: _SIZES[point.seed // 2][min(position, 3)] for position, symbol in enumerate(sizes)
        }
        return cls(point, integers)

    def __call__(self, expr: Expr) -> Value:
        value = self._values.get(expr)
        if value is None:
            if self.outer is not None and self.bound not in stems(expr):
                return self.outer(expr)
            spend(6)
            value = self._values[expr] = _RULES.get(type(expr), Evaluator._unknown)(self, expr)
        return value

    def _whole(self, expr: Expr) -> int:
        number = self(expr).item(0)
        if not abs(number) < 1e6:
            raise NoValue
        return round(number) if number.is_integer() else round(1000 * number)

    def _size(self, expr: Expr) -> int:
        size = self._whole(expr)
        return size if 0 < size <= _MOST_SIZE else _USUAL_SIZE

    def _shape(self, symbol: Symbol) -> tuple[int, int]:
        shape = self.shapes.of.get(symbol)
        return (self._size(shape.rows), self._size(shape.columns)) if shape else (1, 1)

    def _with(self, key: Key, label: Hashable, value: Value, keeps: bool = True) -> Evaluator:
        inner = self._inner.get((key, label))
        if inner is None:
            inner = Evaluator(self.point, self.integers)
            inner.outer, inner.bound, inner.overrides = self, key[0].stem, {**self.overrides, key: value}
            if keeps:
                self._inner[key, label] = inner
        return inner

    def _key(self, variable: Variable) -> Key:
        return variable.symbol, tuple(0 if isinstance(i, Unstated) else self._whole(i) for i in variable.args)

    def _number(self, number: tree.Number) -> Value:
        return constant(float(number.value))

    def _constant(self, named: tree.Constant) -> Value:
        sizes = [self._size(size) for size in named.args]
        if named.name == "ones":
            return np.ones((1, 1, 1, *(sizes or map(self._size, self.shapes.parts.get(named, ()))), 1, 1)[:5])
        if named.name == "identity" and sizes:
            return arrays.identity(sizes[0])
        return constant(_CONSTANTS.get(named.name, math.inf))

    def _variable(self, variable: Variable) -> Value:
        symbol, key = variable.symbol, self._key(variable)
        if key in self.overrides:
            return self.overrides[key]
        if pinned := self.shapes.pinned.get(variable):
            return self(pinned)
        if symbol in self.integers:
            return constant(self.integers[symbol])
        if whole := self.shapes.wholes.get(symbol):
            return self._part(self(Variable((), whole)), key[1], self._shape(symbol))
        return self.point.draw(symbol.stem, key, self._shape(symbol), self)

    def _part(self, whole: Value, indices: tuple[int, ...], size: tuple[int, int] | None = None) -> Value:
        """An index of 0 stands for a whole row or column."""
        if len(indices) == 1 and whole.shape[3] == 1:
            whole = transposed(whole)
        rows, columns = (
            slice(None) if index == 0 else slice((index - 1) % length, (index - 1) % length + 1)
            for index, length in zip((*indices, 0)[:2], whole.shape[3:], strict=True)
        )
        part = whole[..., rows, columns]
        return transposed(part) if size and size[::-1] == part.shape[3:] else part

    def _entry(self, entry: tree.Entry) -> Value:
        indices = tuple(0 if isinstance(index, Unstated) else self._whole(index) for index in entry.indices)
        return self._part(self(entry.whole), indices)

    def _smooth(self, name: str, arguments: Sequence[Value], size: tuple[int, int]) -> Value:
        """Some smooth function of the arguments, between -0.2 and 0.2."""
        angle = 6 * uniform(name, (1, 1, 1, *size))
        for position, argument in enumerate(arguments):
            slopes = 0.5 + uniform(f"{name} {position}", (1, 1, 1, *argument.shape[3:]))
            angle = angle + arrays.summed(argument * slopes)
        return 0.2 * np.sin(angle)

    def _call(self, call: tree.Call) -> Value:
        symbol, size = call.symbol, self._shape(call.symbol)
        level = self.point.draw(symbol.stem, (symbol, call.separators), size, self)
        return level + self._smooth(f"{symbol!r}{call.separators}", list(map(self, call.args)), size)

    def _unknown(self, expr: Expr, arguments: Sequence[Expr] | None = None, name: str = "") -> Value:
        shape = self.shapes.parts.get(expr)
        size = (self._size(shape.rows), self._size(shape.columns)) if shape else (1, 1)
        name = name or f"{type(expr).__name__}{expr.data}"
        values = [self(argument) for argument in (expr.args if arguments is None else arguments)]
        return self.point.leaf(name, (1, 1, *size), is_positive=True) + self._smooth(name, values, size)

    def _add(self, total: tree.Add) -> Value:
        return reduce(arrays.added, map(self, total.args))

    def _multiply(self, product: tree.Multiply) -> Value:
        return reduce(arrays.multiplied, map(self, product.args))

    def _operation(self, operation: tree.Operation) -> Value:
        if operation.word == "Corr":
            first, second = (np.sqrt(self(tree.Moment((part,), "Var"))) for part in operation.args)
            return self(tree.Moment(operation.args, "Cov", 2)) / (first * second)
        rule = OPERATIONS.get(operation.word)
        return rule(*map(self, operation.args)) if rule else self._unknown(operation)

    def mean(self, value: Value, conditions: Sequence[Expr] = (), subscript: str = "") -> Value:
        setting = self.point.setting
        is_own_kind = setting.kinds_of_mean > 1 and not setting.independent
        weights = self.point.weights_for(f"{subscript}{conditions}") if is_own_kind else self.point.weights
        value = (value * weights).sum(axis=2, keepdims=True) if value.shape[2] > 1 else value
        return value if conditions else value.mean(axis=1, keepdims=True)

    def _moment(self, moment: tree.Moment) -> Value:
        def mean(value: Value) -> Value:
            return self.mean(value, moment.conditions, moment.subscript)

        def covariance(first: Value, second: Value) -> Value:
            return mean(arrays.multiplied(first - mean(first), transposed(second - mean(second))))

        first, last = self(moment.arguments[0]), self(moment.arguments[-1])
        if moment.word == "E":
            return mean(first)
        return covariance(first, last)

    def _at_index(self, variable: Variable, index: int, is_number: bool) -> Evaluator:
        """A member of a set that is no index gets a value of its own kind."""
        key = variable.symbol, ()
        if is_number:
            return self._with(key, index, constant(index))
        size = self._shape(variable.symbol)
        return self._with(key, ("member", index), 0.25 + 0.6 * uniform(f"member {index}", (1, 1, 1, *size)))

    def _sum(self, total: tree.Sum) -> Value:
        is_product = total.word == "prod"
        value = constant(is_product)
        for term in self._terms(total):
            value = arrays.multiplied(value, term) if is_product else arrays.added(value, term)
        return value

    def _stacked(self, stack: tree.Stacked) -> Value:
        indices = range(self._whole(stack.first), self._whole(stack.last) + 1)
        if not 0 < len(indices) <= _MOST_SIZE:
            raise NoValue
        parts = [self._at_index(stack.variable, index, True)(stack.body) for index in indices]
        return arrays.blocks([parts] if stack.across else [[part] for part in parts])

    def _terms(self, total: tree.Sum) -> Iterator[Value]:
        alike = (end for other, end in self.shapes.ranges.items() if other.args[0] == total.variable)
        last = total.last
        if isinstance(last, Unstated):  # an edited sum runs as far as its original
            last = self.shapes.ranges.get(total) or next(alike, last)
        is_endless = last == tree.Constant((), "infinity")
        is_number = not isinstance(total.last, Unstated) or total.variable.symbol in index_symbols(total.body)
        first = 1 if isinstance(total.first, Unstated) else self._whole(total.first)
        count = _USUAL_SIZE if is_endless or isinstance(last, Unstated) else self._whole(last) - first + 1
        if is_endless and not any(
            isinstance(part, tree.Call | tree.Opaque) for part in tree.walk(total.body)
        ):
            count = _MOST_TERMS
        for index in range(first, first + (count if count <= _MOST_TERMS else _USUAL_SIZE)):
            inner = self._at_index(total.variable, index, is_number)
            weight = math.prod(map(inner._weight, total.conditions))
            if weight:
                yield inner(total.body) ** weight if total.word == "prod" else inner(total.body) * weight

    def _weight(self, condition: Expr) -> float:
        """1 or 0 if the condition is about indices. Any other stands for some set, and gives some weight."""
        if isinstance(condition, tree.Relation) and condition.sign in COMPARISONS:
            left, right = (float(self(side).flat[0]) for side in condition.args)
            if left.is_integer() and right.is_integer():
                return float(COMPARISONS[condition.sign](left, right))
        is_only_set = isinstance(condition, tree.Relation) and condition.sign == "in"
        if is_only_set and self.point.setting.sets <= 1:
            return 1.0
        return 0.5 + float(self._unknown(condition).flat[0])

    def _integral(self, integral: tree.Integral) -> Value:
        limits = (integral.first, integral.last)
        is_finite = not any(isinstance(limit, Unstated) or np.isinf(self(limit)).any() for limit in limits)
        if not isinstance(integral.variable, Variable):
            return self._unknown(integral, (), repr(integral))
        ends = [
            self(limit)
            for limit in limits
            if not isinstance(limit, Unstated) and np.isfinite(self(limit)).all()
        ]
        if not is_finite and ends and not isinstance(integral.last, Unstated):
            key, direction = self._key(integral.variable), 1 if np.isinf(self(integral.last)).any() else -1
            return self._weighted(integral, key, ends[0] + direction * 0.3, constant(0.3))
        if not is_finite:
            weights = 0.2 + uniform(f"integral {limits}", (_USUAL_SIZE,))
            inners = (self._at_index(integral.variable, index, False) for index in range(_USUAL_SIZE))
            return reduce(
                np.add, (w * inner(integral.body) for w, inner in zip(weights, inners, strict=True))
            )
        middle = (self(integral.first) + self(integral.last)) / 2
        return self._weighted(integral, self._key(integral.variable), middle, self(integral.last) - middle)

    def _weighted(self, integral: tree.Integral, key: Key, middle: Value, half: Value) -> Value:
        values = (
            weight
            * self._with(key, (integral.first, integral.last, node), middle + half * node)(integral.body)
            for node, weight in zip(*_QUADRATURE, strict=True)
        )
        return half * reduce(np.add, values)

    def _derivative(self, derivative: tree.Derivative) -> Value:
        variable, body = derivative.variable, derivative.body
        is_square = (
            isinstance(variable, tree.Power) and variable.exponent == tree.TWO and derivative.order == 1
        )
        name = variable.base if is_square and isinstance(variable, tree.Power) else variable
        if not isinstance(name, Variable) or not stems(name) & self._reached(body) and not _is_plain(body):
            return self._unknown(derivative, [derivative.point], f"derivative {variable!r} {body!r}")
        here = self(name if is_square else derivative.point)
        whole = self.shapes.wholes.get(name.symbol)
        key = self._key(name)

        def value_at(shift: Value) -> Value:
            if whole is None:
                return self._with(key, (derivative.point, shift.tobytes()), here + shift)(body)
            moved = self(Variable((), whole)).copy()
            self._part(moved, key[1], here.shape[3:])[...] += shift
            return self._with((whole, ()), (key, shift.tobytes()), moved)(body)

        slope = _slopes(value_at, here.shape[3:], derivative.order)
        return slope / (2 * here) if is_square else slope

    def _reached(self, body: Expr) -> frozenset[Symbol]:
        wholes = (self.shapes.wholes.get(symbol) for symbol in mentioned(body))
        return stems(body) | {whole.stem for whole in wholes if whole}

    def _extreme(self, binder: tree.Binder) -> Value:
        """Some function of the body's values.

        An argmin is the same for each increasing affine map of them.
        """
        if not isinstance(binder.variable, Variable):
            return self._unknown(binder, (), repr(binder))
        values = [self._at_index(binder.variable, index, False)(binder.body) for index in range(4)]
        size, word = (1, 1), getattr(binder, "word", "lim")
        if word.startswith("arg"):
            steps = [(value - values[0]) * (-1 if word == "argmax" else 1) for value in values[1:]]
            scale = np.sqrt(reduce(np.add, (step**2 for step in steps)))
            values, size, word = [step / scale for step in steps], self._shape(binder.variable.symbol), "arg"
        name = f"{word} {binder.args[2:]}"
        return self.point.leaf(name, (1, 1, *size)) + self._smooth(name, values, size)


def _is_plain(body: Expr) -> bool:
    """Whether it has no name that could stand for a function of the variable."""
    return not stems(body)


def _slopes(value_at: Callable[[Value], Value], size: tuple[int, ...], order: int) -> Value:
    """The derivative, the gradient, the Jacobian or the Hessian, by central differences of order 4."""
    steps = _STEP * 5 ** (order - 1) * np.eye(math.prod(size)).reshape(-1, 1, 1, 1, *size)

    def along(function: Callable[[Value], Value], step: Value) -> Callable[[Value], Value]:
        def slope(x: Value) -> Value:
            near, far = (
                function(x + step) - function(x - step),
                function(x + 2 * step) - function(x - 2 * step),
            )
            return (8 * near - far) / (12 * step.max())

        return slope

    origin = 0 * steps[0]
    if order == 2:
        return arrays.blocks([[along(along(value_at, a), b)(origin) for a in steps] for b in steps])
    if order != 1:
        raise NoValue
    slopes = arrays.blocks([[along(value_at, step)(origin) for step in steps]])
    is_gradient = slopes.shape[3:] == (1, len(steps))
    return slopes.reshape(*slopes.shape[:3], *size) if is_gradient else slopes


_RULES: dict[type, Callable[..., Value]] = {
    tree.Number: Evaluator._number,
    tree.Constant: Evaluator._constant,
    tree.Variable: Evaluator._variable,
    tree.Call: Evaluator._call,
    tree.Add: Evaluator._add,
    tree.Negate: lambda value_of, expr: -value_of(expr.operand),
    tree.Multiply: Evaluator._multiply,
    tree.Divide: lambda value_of, expr: value_of(expr.numerator) / value_of(expr.denominator),
    tree.Power: lambda value_of, expr: arrays.raised(value_of(expr.base), value_of(expr.exponent)),
    tree.Transpose: lambda value_of, expr: transposed(value_of(expr.operand)),
    tree.Operation: Evaluator._operation,
    tree.Norm: lambda value_of, expr: arrays.norm(value_of(expr.operand), expr.order),
    tree.Moment: Evaluator._moment,
    tree.Matrix: lambda value_of, expr: arrays.blocks([list(map(value_of, row)) for row in expr.rows]),
    tree.Entry: Evaluator._entry,
    tree.Sum: Evaluator._sum,
    tree.Stacked: Evaluator._stacked,
    tree.Integral: Evaluator._integral,
    tree.Derivative: Evaluator._derivative,
    tree.Limit: Evaluator._extreme,
    tree.Optimum: Evaluator._extreme,
}
