"""The shape of each kind of node, or the reason why it has none."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

from symrisk.errors import ShapeError
from symrisk.language.laws import LAWS, Form
from symrisk.language.term import ONE, POINT_OPTIMA, SCALAR, SEMIDEFINITE_ORDER, Op, Shape, Term

Args = tuple[Term, ...]


def size_sum(sizes: Iterable[Term]) -> Term:
    """The sum of sizes, in one fixed order so that equal sums are the same term."""
    parts = [part for size in sizes for part in (size.args if size.op is Op.ADD else (size,))]
    constant = sum((part.data for part in parts if part.op is Op.NUMBER), Fraction(0))
    letters = sorted((part for part in parts if part.op is not Op.NUMBER), key=repr)
    if constant or not letters:
        letters.append(Term(Op.NUMBER, (), constant, SCALAR))
    return letters[0] if len(letters) == 1 else Term(Op.ADD, tuple(letters), None, SCALAR)


def describe(shape: Shape) -> str:
    """A shape as people write it: n×p."""

    def size(term: Term) -> str:
        if term.op is Op.ADD:
            return "(" + "+".join(map(repr, term.args)).replace("+-", "-") + ")"
        return repr(term)

    return f"{size(shape.rows)}×{size(shape.columns)}"


def product_shape(left: Shape, right: Shape) -> Shape:
    if left == SCALAR:
        return right
    if right == SCALAR:
        return left
    if left.columns is not right.rows:
        raise ShapeError(f"cannot multiply {describe(left)} by {describe(right)}")
    return Shape(left.rows, right.columns)


def _common(args: Args, action: str) -> Shape:
    for arg in args[1:]:
        if arg.shape != args[0].shape:
            raise ShapeError(f"cannot {action} {describe(args[0].shape)} and {describe(arg.shape)}")
    return args[0].shape


def _scalars(args: Args, role: str, result: Shape = SCALAR) -> Shape:
    for arg in args:
        if not arg.is_scalar:
            raise ShapeError(f"{role} must be a scalar, not {describe(arg.shape)}")
    return result


def _square(term: Term, role: str, result: Shape = SCALAR) -> Shape:
    if not term.is_square:
        raise ShapeError(f"{role} needs a square matrix, not {describe(term.shape)}")
    return result


def _column_size(term: Term, role: str) -> Term:
    if not term.is_column:
        raise ShapeError(f"{role} needs a scalar or a column, not {describe(term.shape)}")
    return term.shape.rows


def _picked(picks: Iterable[tuple[Term, Term]], result: Shape) -> Shape:
    for index, size in picks:
        _scalars((index,), "an index")
        if index.op is Op.NUMBER:
            past_end = size.op is Op.NUMBER and index.data > size.data
            if past_end or index.data < 1 or index.data.denominator != 1:
                raise ShapeError(f"the index {index!r} is not among 1, …, {size!r}")
    return result


def _blocks(args: Args, width: int) -> Shape:
    for position, block in enumerate(args):
        beside, above = args[position - position % width], args[position % width]
        if block.shape != (beside.shape.rows, above.shape.columns):
            fitting = Shape(beside.shape.rows, above.shape.columns)
            raise ShapeError(f"a block is {describe(block.shape)} where {describe(fitting)} would fit")
    heights = (block.shape.rows for block in args[::width])
    return Shape(size_sum(heights), size_sum(block.shape.columns for block in args[:width]))


def _derivative(args: Args, order: int) -> Shape:
    variable, body, point = args
    _common((variable, point), "identify")
    if variable.is_scalar:
        return body.shape
    _scalars((body,), "what is differentiated by a vector or matrix")
    if order == 1:
        return variable.shape
    size = _column_size(variable, "a Hessian")
    return Shape(size, size)


def _integral(args: Args, _: None) -> Shape:
    variable, body, first, last = args
    _column_size(variable, "an integral")
    is_whole_space = first.op is Op.NEGATE and first.args == (last,) and last.data == "infinity"
    if not variable.is_scalar and not is_whole_space:
        raise ShapeError("a vector is integrated over its whole space")
    return _scalars((first, last), "a limit of an integral", body.shape)


def _named_law(subject: Shape, parameters: Args, name: str) -> Shape:
    """Its columns and square matrices all have one size."""
    row = LAWS[name]
    size = row.size(parameters)
    if subject != row.subject.shape(size):
        wanted = "a scalar" if row.subject is Form.SCALAR else describe(row.subject.shape(size))
        raise ShapeError(f"this {name} law is stated for {wanted}, not {describe(subject)}")
    for role, form, parameter in zip(row.parameters, row.parameter_forms, parameters, strict=True):
        if parameter.shape != form.shape(size):
            found, wanted = describe(parameter.shape), describe(form.shape(size))
            raise ShapeError(f"the {role} of the {name} law is {found} where {wanted} would fit")
    return SCALAR


def _law(subject: Shape, parameters: Args, name: str) -> Shape:
    if not LAWS[name].by_moments:
        return _named_law(subject, parameters, name)
    mean, covariance = parameters
    if subject.columns is not ONE:
        raise ShapeError(f"a law is stated for a scalar or a column, not {describe(subject)}")
    for role, term, needed in (
        ("mean", mean, subject),
        ("covariance", covariance, Shape(subject.rows, subject.rows)),
    ):
        if term.shape != needed:
            raise ShapeError(f"the {role} is {describe(term.shape)} where {describe(needed)} would fit")
    return SCALAR


def _relation(args: Args, sign: str) -> Shape:
    _common(args, "compare")
    return _square(args[0], "the semidefinite order") if sign in SEMIDEFINITE_ORDER else SCALAR


def _power(args: Args, _: None) -> Shape:
    base, exponent = args
    role = "an inverse" if exponent.op is Op.NUMBER and exponent.data < 0 else "a power"
    return _square(base, role, _scalars((exponent,), "an exponent", base.shape))


def _inner(args: Args, _: None) -> Shape:
    _common(args, "take the inner product of")
    return SCALAR


def _flipped(args: Args, _: None) -> Shape:
    return Shape(args[0].shape.columns, args[0].shape.rows)


# Nodes that are missing here are told their shape: symbols, unknown functions and constant matrices.
SHAPE_RULES: dict[Op, Callable[[Args, Any], Shape]] = {
    Op.MEMBER: lambda a, _: _picked([(a[1], a[0].args[0])], a[0].shape),
    Op.NAMED: lambda a, _: a[0].shape,
    Op.MATRIX: _blocks,
    Op.ENTRY: lambda a, _: _picked(zip(a[1:], a[0].shape, strict=True), SCALAR),
    Op.ROW: lambda a, _: _picked([(a[1], a[0].shape.rows)], Shape(ONE, a[0].shape.columns)),
    Op.COLUMN: lambda a, _: _picked([(a[1], a[0].shape.columns)], Shape(a[0].shape.rows, ONE)),
    Op.DIAGONAL_MATRIX: lambda a, _: Shape(_column_size(a[0], "diag"), a[0].shape.rows),
    Op.DIAGONAL: lambda a, _: _square(a[0], "a diagonal", Shape(a[0].shape.rows, ONE)),
    Op.ADD: lambda a, _: _common(a, "add"),
    Op.NEGATE: lambda a, _: a[0].shape,
    Op.MULTIPLY: lambda a, _: reduce(product_shape, (factor.shape for factor in a)),
    Op.DIVIDE: lambda a, _: _scalars(a[1:], "a denominator", a[0].shape),
    Op.POWER: _power,
    Op.TRANSPOSE: _flipped,
    Op.PSEUDOINVERSE: _flipped,
    Op.TRACE: lambda a, _: _square(a[0], "a trace"),
    Op.DETERMINANT: lambda a, _: _square(a[0], "a determinant"),
    Op.INNER: _inner,
    Op.FUNCTION: lambda a, name: _scalars(a, f"the argument of {name}"),
    Op.EXPECTATION: lambda a, _: a[0].shape,
    Op.COVARIANCE: lambda a, _: Shape(_column_size(a[0], "a covariance"), _column_size(a[1], "a covariance")),
    Op.SUM: lambda a, _: _scalars(a[2:], "a limit of a sum", a[1].shape),
    Op.PRODUCT: lambda a, _: _scalars(a[1:], "each part of an indexed product"),
    Op.ENTRYWISE: lambda a, _: _scalars(a[:3], "an entry", Shape(size_sum([a[3]]), size_sum([a[4]]))),
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.LIMIT: lambda a, _: _scalars((a[0], a[2]), "the variable of a limit", a[1].shape),
    Op.OPTIMUM: lambda a, kind: _scalars(
        a[1:2], "an objective", a[0].shape if kind in POINT_OPTIMA else SCALAR
    ),
    Op.ITERATE: lambda a, _: _common((a[0], a[2], a[3]), "put in one sequence"),
    Op.RELATION: _relation,
    Op.LAW: lambda a, name: _law(a[0].shape, a[1:], name),
    Op.IID: lambda a, name: _law(a[0].shape if a[0].op is Op.FAMILY else SCALAR, a[1:], name),
}
