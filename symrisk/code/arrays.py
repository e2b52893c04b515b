"""NumPy's operations on arrays of known shape, as matrix algebra in which a 1-D array is a column."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from symrisk.code.generator import Written
from symrisk.errors import ReadError
from symrisk.language import ONE, Op, Term, functions
from symrisk.printing import text
from symrisk.printing.formula import Printer
from symrisk.printing.notation import Latex
from symrisk.printing.precedence import Level


class Unfaithful(Exception):
    """An operation has no exact counterpart in the language."""


class Array(NamedTuple):
    """Syntax that means the same in matrix algebra, and the shape that NumPy would report."""

    node: ast.expr
    axes: tuple[Term, ...] = ()
    size: Term | None = None  # its value, if it can be a length


def of_term(term: Term) -> Array:
    if term.op is Op.FAMILY:
        raise ReadError(f"{text(term)} is a family; for use in code, declare it as a vector or a matrix")
    axes = () if term.is_scalar else term.shape[:1] if term.is_column else tuple(term.shape)
    shown = Printer(Latex()).show(term, Level.POWER if term.op is not Op.NUMBER else Level.ATOM)
    return Array(Written(shown), axes, term if term.is_scalar else None)


def call(name: str, *arguments: Array, axes: tuple[Term, ...] = ()) -> Array:
    return Array(ast.Call(ast.Name(name), [argument.node for argument in arguments], []), axes)


def _joined(left: Array, operator: ast.operator, right: Array, axes: tuple[Term, ...]) -> Array:
    return Array(ast.BinOp(left.node, operator, right.node), axes)


def _times(left: Array, right: Array, *axes: Term) -> Array:
    return _joined(left, ast.MatMult(), right, axes)


def _flipped(array: Array) -> Array:
    node = array.node
    is_flipped = isinstance(node, ast.Attribute) and node.attr == "T"
    return Array(
        node.value if is_flipped and isinstance(node, ast.Attribute) else ast.Attribute(node, "T"),
        array.axes[::-1],
    )


def _shown(array: Array) -> str:
    return f"({', '.join(map(repr, array.axes))}{',' * (len(array.axes) == 1)})"


def _need(holds: bool, why: str) -> None:
    if not holds:
        raise Unfaithful(why)


def _ones(size: Term) -> Array:
    return call("ones", of_term(size), axes=(size,))


def _length(size: Array) -> Term:
    if size.size is None:
        raise Unfaithful("a length must be a number, a size, len(...) or an item of .shape")
    return size.size


def transpose(array: Array) -> Array:
    return _flipped(array) if len(array.axes) == 2 else array


def matmul(left: Array, right: Array) -> Array:
    _need(bool(left.axes and right.axes), "one side is a scalar; declare its shape among the givens")
    _need(left.axes[-1] is right.axes[0], f"the shapes {_shown(left)} and {_shown(right)} do not fit")
    if len(left.axes) == 2:
        return _times(left, right, left.axes[0], *right.axes[1:])
    return (
        _times(_flipped(right), left, right.axes[1])
        if len(right.axes) == 2
        else _times(_flipped(left), right)
    )


def _broadcast(left: Array, right: Array) -> tuple[Term, ...]:
    longest = max(len(left.axes), len(right.axes))
    padded = [(ONE,) * (longest - len(array.axes)) + array.axes for array in (left, right)]
    pairs = list(zip(*padded, strict=True))
    fits = all(a is b or ONE in (a, b) for a, b in pairs)
    _need(fits, f"the shapes {_shown(left)} and {_shown(right)} do not fit")
    return tuple(b if a is ONE else a for a, b in pairs)


def _as_row_if_flat(array: Array, axes: tuple[Term, ...]) -> Array:
    return Array(_flipped(array).node, (ONE, *array.axes)) if len(array.axes) == 1 < len(axes) else array


def _spread(array: Array, axes: tuple[Term, ...]) -> Array:
    """The array repeated to fill the axes."""
    array = _as_row_if_flat(array, axes)
    have = array.axes or (ONE,) * len(axes)
    if axes and have[0] is not axes[0]:
        array = _times(array, _ones(axes[0])) if not array.axes else _times(_ones(axes[0]), array)
    if len(axes) == 2 and have[1] is not axes[1]:
        array = _times(array, _flipped(_ones(axes[1])))
    return Array(array.node, axes)


def _add(left: Array, operator: ast.operator, right: Array) -> Array:
    axes = _broadcast(left, right)
    return _joined(_spread(left, axes), operator, _spread(right, axes), axes)


def multiply(left: Array, right: Array) -> Array:
    axes = _broadcast(left, right)
    if not (left.axes and right.axes):
        return _times(*((right, left) if left.axes else (left, right)), *axes)
    if len(axes) == 1:
        return _times(call("diag", _spread(left, axes)), _spread(right, axes), *axes)
    for weights, other in ((left, right), (right, left)):
        weights, other = _as_row_if_flat(weights, axes), _spread(other, axes)
        if weights.axes == (axes[0], ONE):
            return _times(call("diag", weights), other, *axes)
        if weights.axes == (ONE, axes[1]):
            return _times(other, call("diag", _flipped(weights)), *axes)
    raise Unfaithful("the entrywise product of two matrices is outside the language")


def _divide(left: Array, right: Array) -> Array:
    _need(not right.axes, "entrywise division is outside the language")
    return _joined(left, ast.Div(), right, left.axes)


def _power(base: Array, exponent: Array) -> Array:
    if len(base.axes) == 1 and is_two(exponent):
        return multiply(base, base)
    _need(not (base.axes or exponent.axes), "** is entrywise; for a matrix power, use np.linalg.matrix_power")
    return _joined(base, ast.Pow(), exponent, ())


def is_two(array: Array) -> bool:
    return array.size is not None and array.size.op is Op.NUMBER and array.size.data == 2


def sum_of_products(left: Array, right: Array) -> Array:
    """The sum over all entries of left * right, for two arrays of one shape."""
    if left is right:
        return _joined(_norm(left), ast.Pow(), Array(ast.Constant(2)), ())
    return matmul(left, right) if len(left.axes) == 1 else call("trace", _times(_flipped(left), right))


def total(array: Array, axis: int | None = None) -> Array:
    _need(axis is None or -len(array.axes) <= axis < len(array.axes), f"there is no axis {axis}")
    if axis is None:
        return total(total(array, -1)) if array.axes else array
    ones = _ones(array.axes[axis])
    return matmul(ones, array) if axis % len(array.axes) == 0 else matmul(array, ones)


def averaged(summed: Array, over: tuple[Term, ...]) -> Array:
    for size in over:
        summed = _divide(summed, of_term(size))
    return summed


def _norm(array: Array) -> Array:
    return call("frobenius" if len(array.axes) == 2 else "norm", array)


def _of_square(name: str, keeps_shape: bool = False) -> Callable[..., Array]:
    def apply(matrix: Array, *more: Array) -> Array:
        _need(len(matrix.axes) == 2 and len(set(matrix.axes)) == 1, f"{_shown(matrix)} is not a square shape")
        _need(
            len(more) == (name == "matrix_power") and not any(m.axes for m in more),
            "its options have no translation",
        )
        return call(name, matrix, *more, axes=matrix.axes if keeps_shape else ())

    return apply


def _of_scalars(name: str, count: int = 1) -> Callable[..., Array]:
    def apply(*scalars: Array) -> Array:
        _need(len(scalars) == count, f"{name} is translated with {count} argument{'s' * (count > 1)}")
        _need(not any(scalar.axes for scalar in scalars), f"{name} of an array is outside the language")
        return call(name, *scalars)

    return apply


def _pinv(matrix: Array) -> Array:
    _need(len(matrix.axes) == 2, "pinv needs a matrix")
    return call("pinv", matrix, axes=matrix.axes[::-1])


def _outer(left: Array, right: Array) -> Array:
    _need(len(left.axes) == len(right.axes) == 1, "it is translated for two vectors only")
    return _times(left, _flipped(right), *left.axes, *right.axes)


def _inner(left: Array, right: Array) -> Array:
    return matmul(left, transpose(right))


def _diag(array: Array) -> Array:
    if len(array.axes) == 1:
        return call("diag", array, axes=array.axes * 2)
    return Array(_of_square("diag")(array).node, array.axes[:1])


def _len(array: Array) -> Array:
    _need(bool(array.axes), "a scalar has no length; declare its shape among the givens")
    return of_term(array.axes[0])


def _same(array: Array) -> Array:
    return array


def filled(entry: int, *sizes: Array) -> Array:
    _need(len(sizes) in (1, 2), "an array has one axis or two")
    ones = [_ones(_length(size)) for size in sizes]
    whole = _outer(*ones) if len(ones) == 2 else ones[0]
    return whole if entry else _times(Array(ast.Constant(0)), whole, *whole.axes)


OPERATORS: dict[type, Callable[[Array, Array], Array]] = {
    ast.Add: lambda left, right: _add(left, ast.Add(), right),
    ast.Sub: lambda left, right: _add(left, ast.Sub(), right),
    ast.Mult: multiply,
    ast.MatMult: matmul,
    ast.Div: _divide,
    ast.Pow: _power,
}
FUNCTIONS: dict[str, Callable[..., Array]] = {
    **dict.fromkeys(("array", "asarray", "copy"), _same),
    **dict.fromkeys(("eye", "identity"), lambda size: call("eye", size, axes=(_length(size),) * 2)),
    **{name: _of_scalars(name, row.arity) for name, row in functions.FUNCTIONS.items() if row.numpy},
    **{name: _of_square(name) for name in ("trace", "det")},
    **{name: _of_square(name, keeps_shape=True) for name in ("inv", "matrix_power")},
    "float": lambda scalar: _of_scalars("float")(scalar) and scalar,
    "transpose": transpose,
    "matmul": matmul,
    "dot": lambda left, right: (matmul if left.axes and right.axes else multiply)(left, right),
    "inner": _inner,
    "outer": _outer,
    "solve": lambda matrix, right: matmul(FUNCTIONS["inv"](matrix), right),
    "pinv": _pinv,
    "matrix_rank": lambda matrix: call("matrix_rank", matrix),
    "norm": _norm,
    "diag": _diag,
    "square": lambda array: multiply(array, array),
    "builtin sum": lambda array: total(array, 0),
    "len": _len,
}
