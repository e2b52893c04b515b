"""The body of a NumPy function as one expression of matrix algebra, or a refusal that names the cause."""

from __future__ import annotations

import ast
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

from symrisk.bridge import exact
from symrisk.bridge.sympy_names import plain_name
from symrisk.budget import spend
from symrisk.code import arrays
from symrisk.code.arrays import Array, Unfaithful, of_term
from symrisk.code.generator import Written, symbol_name
from symrisk.code.source import MOST_NODES, library_name, outside_value, parameters, refusal
from symrisk.errors import LimitError, ReadError
from symrisk.language import ONE, Domain, Op, Term, build

_METHODS = ("dot", "sum", "mean", "trace", "transpose", "copy")
_CONSTANTS = ("e", r"\pi", "I")
_MOST_DEPTH = 80


class Lowering:
    def __init__(self, function: Callable[..., Any], known: Mapping[str, Term]) -> None:
        """`known` has the symbols and defined names of the givens, by `name_key`."""
        self.function = function
        self.known = known
        self.locals: dict[str, Array] = {}
        self.indices: dict[str, Array] = {}  # loop variables, counted from 1

    def symbol(self, identifier: str) -> Term:
        """What an argument stands for. As in LaTeX, a name that no given declares is a real scalar."""
        name = symbol_name(identifier)
        if name_key(name) not in self.known and name in _CONSTANTS:
            raise ReadError(f"the argument {identifier} would be read as a constant; declare or rename it")
        return self.known.get(name_key(name)) or build.symbol(name)

    def body(self, tree: ast.FunctionDef) -> ast.expr:
        self.locals = {name: of_term(self.symbol(name)) for name in parameters(tree)}
        for statement in tree.body:
            if isinstance(statement, ast.Return) and statement.value is not None:
                return self.value(statement.value).node
            self._assign(statement)
        raise ReadError(f"{tree.name} returns nothing")

    def _assign(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self.locals[name] = self.value(value)
            case ast.Assign([ast.Tuple(targets)], value) if all(isinstance(t, ast.Name) for t in targets):
                values = self._several(value)
                if len(values) != len(targets):
                    raise refusal(statement, f"{len(values)} values are there to unpack")
                self.locals.update(zip(map(ast.unparse, targets), values, strict=True))
            case ast.AugAssign(ast.Name(name), operator, value):
                old = self.value(ast.Name(name))
                is_shared = any(
                    other != name and held.axes and _shares(held, old) for other, held in self.locals.items()
                )
                if old.axes and is_shared:
                    raise refusal(statement, "it changes an array in place that has another name too")
                self.locals[name] = self.value(ast.BinOp(ast.Name(name), operator, value))
            case _:
                raise refusal(statement, "a formula is made of assignments to names and one return")

    def _several(self, node: ast.expr) -> list[Array]:
        if isinstance(node, ast.Attribute) and node.attr == "shape":
            return [of_term(size) for size in self.value(node.value).axes]
        return [self.value(item) for item in (node.elts if isinstance(node, ast.Tuple) else [node])]

    def value(self, node: ast.expr) -> Array:
        try:
            array = self._value(node)
        except Unfaithful as cause:
            raise refusal(node, str(cause)) from None
        _check_size(array.node)
        return array

    def _value(self, node: ast.expr) -> Array:
        match node:
            case ast.Constant(value):
                return of_term(build.number(exact(value, "a constant")))
            case ast.Name(name) if name in self.locals:
                return self.locals[name]
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                inner = self.value(operand)
                return Array(ast.UnaryOp(sign, inner.node), inner.axes)
            case ast.BinOp(left, operator, right) if type(operator) in arrays.OPERATORS:
                return self._binary(left, operator, right)
            case ast.Attribute(owner, "T"):
                array = self.value(owner)
                if isinstance(owner, ast.Name) and not array.axes:
                    raise Unfaithful(f"{owner.id} is a scalar; drop the .T, or declare its shape")
                return arrays.transpose(array)
            case ast.Name() | ast.Attribute():
                return self._outside(node)
            case ast.Subscript(ast.Attribute(_, "shape") as shape, index):
                sizes, axis = self._several(shape), _integer(index)
                if not -len(sizes) <= axis < len(sizes):
                    raise Unfaithful("there is no such axis; declare the shape among the givens")
                return sizes[axis]
            case ast.Subscript(owner, index):
                return self._picked(
                    self.value(owner), index.elts if isinstance(index, ast.Tuple) else [index]
                )
            case ast.Call():
                return self._call(node)
        raise Unfaithful(f"{type(getattr(node, 'op', node)).__name__} is outside the language")

    def _binary(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> Array:
        first, second = self.value(left), self.value(right)
        flips_vector = isinstance(right, ast.Attribute) and right.attr == "T" and len(second.axes) == 1
        if isinstance(operator, ast.MatMult) and flips_vector and len(first.axes) == 1:
            raise Unfaithful(
                "vectors are 1-D here, so this is an inner product; write u @ v or np.outer(u, v)"
            )
        return arrays.OPERATORS[type(operator)](first, second)

    def _outside(self, node: ast.Name | ast.Attribute) -> Array:
        """A global number is its value, except that a size among the givens is that size."""
        value = None if self._is_local(node) else outside_value(self.function, node)
        known = self.known.get(name_key(symbol_name(node.id))) if isinstance(node, ast.Name) else None
        if known is not None and (value is None or (known.op is Op.SYMBOL and known.domain is Domain.SIZE)):
            return of_term(known)
        if isinstance(value, float) and value == math.e:
            return arrays.call("exp", of_term(ONE))
        if isinstance(value, float) and value == math.pi and name_key(r"\pi") not in self.known:
            return of_term(build.PI)
        if isinstance(value, int | float):
            return of_term(build.number(exact(value, ast.unparse(node))))
        raise Unfaithful("it is not an argument, a number, or a size among the givens")

    def _is_local(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return not isinstance(node, ast.Name) or node.id in self.locals

    def _picked(self, array: Array, indices: list[ast.expr]) -> Array:
        written = [ast.unparse(index).replace("np.newaxis", "None") for index in indices]
        if len(array.axes) == 1 and written in ([":", "None"], ["None", ":"]):
            column = Array(array.node, (*array.axes, ONE))
            return column if written[0] == ":" else arrays.transpose(column)
        if len(indices) > len(array.axes):
            raise Unfaithful("it has more indices than axes; declare the shape among the givens")
        picks = [*indices, *[ast.Slice()] * (len(array.axes) - len(indices))]
        is_whole = [ast.unparse(pick) == ":" for pick in picks]
        if all(is_whole):
            return array
        places = [
            p if whole else self._place(p, size)
            for p, whole, size in zip(picks, is_whole, array.axes, strict=True)
        ]
        picked = ast.Subscript(array.node, ast.Tuple(places))
        axes = tuple(size for size, whole in zip(array.axes, is_whole, strict=True) if whole)
        return Array(ast.Attribute(picked, "T") if is_whole == [False, True] else picked, axes)

    def _place(self, index: ast.expr, size: Term) -> ast.expr:
        """The index as mathematics counts it, from 1."""
        if isinstance(index, ast.Name) and index.id in self.indices:
            return self.indices[index.id].node
        place = _integer(index) + 1
        return (
            ast.Constant(place)
            if place > 0
            else ast.BinOp(of_term(size).node, ast.Sub(), ast.Constant(-place))
        )

    def _call(self, node: ast.Call) -> Array:
        arguments = list(node.args)
        if isinstance(node.func, ast.Attribute) and self._is_local(node.func):
            name = node.func.attr if node.func.attr in _METHODS else None
            arguments.insert(0, node.func.value)
        else:
            name = (
                None if self._is_local(node.func) else library_name(outside_value(self.function, node.func))
            )
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if name in ("sum", "mean") and len(arguments) in (1, 2) and options.keys() <= {"axis"}:
            axis = options.get("axis") or (arguments[1] if arguments[1:] else None)
            return self._reduced(arguments[0], None if axis is None else _integer(axis), name == "mean")
        if name is not None and options:
            blamed = min(options, key=lambda keyword: keyword == "axis")
            raise Unfaithful(f"the keyword {blamed} has no translation")
        if name in ("ones", "zeros") and len(arguments) == 1:
            return arrays.filled(name == "ones", *self._several(arguments[0]))
        if name == "builtin sum" and len(arguments) == 1 and isinstance(arguments[0], ast.GeneratorExp):
            return self._indexed_sum(arguments[0])
        if name not in arrays.FUNCTIONS:
            raise Unfaithful(f"{ast.unparse(node.func)} has no translation")
        try:
            inspect.signature(arrays.FUNCTIONS[name]).bind(*arguments)
        except TypeError:
            raise Unfaithful(f"{name} has no translation with {len(arguments)} arguments") from None
        return arrays.FUNCTIONS[name](*map(self.value, arguments))

    def _reduced(self, node: ast.expr, axis: int | None, is_mean: bool) -> Array:
        pair = self._factors(node) if axis is None else None
        array = pair[0] if pair else self.value(node)
        summed = arrays.sum_of_products(*pair) if pair else arrays.total(array, axis)
        return (
            arrays.averaged(summed, array.axes if axis is None else (array.axes[axis],))
            if is_mean
            else summed
        )

    def _factors(self, node: ast.expr) -> tuple[Array, Array] | None:
        """The two arrays of one shape whose entrywise product this is, if it is one."""
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Pow)):
            return None
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(node.op, ast.Pow):
            return (left, left) if left.axes and arrays.is_two(right) else None
        return (left, right) if left.axes and left.axes == right.axes else None

    def _indexed_sum(self, generator: ast.GeneratorExp) -> Array:
        match generator.generators:
            case [ast.comprehension(ast.Name(name), ast.Call(counter, [count], []), [])] if (
                not self._is_local(counter) and outside_value(self.function, counter) is range
            ):
                last = self.value(count)
            case _:
                raise Unfaithful("a sum is translated in the form sum(... for i in range(n))")
        taken = {*self.known, *(name_key(symbol_name(local)) for local in self.locals)}
        taken |= {index.node.latex for index in self.indices.values() if isinstance(index.node, Written)}
        letter = next((letter for letter in "ijklmrsuv" if letter not in taken), None)
        if letter is None:
            raise Unfaithful("no letter is left for its index")
        inner, index = (
            Lowering(self.function, {**self.known, letter: build.symbol(letter)}),
            Array(Written(letter)),
        )
        inner.locals = {**self.locals, name: Array(ast.BinOp(index.node, ast.Sub(), ast.Constant(1)))}
        inner.indices = {**self.indices, name: index}
        each = inner.value(generator.elt)
        return arrays.call("indexed sum", index, of_term(ONE), last, each, axes=each.axes)


def name_key(name: str) -> str:
    """The same for the spellings of a name that Python cannot tell apart."""
    return plain_name(name).replace("varepsilon", "epsilon")


def require_distinct(arguments: list[str]) -> None:
    seen: dict[str, str] = {}
    for argument in arguments:
        if (other := seen.setdefault(name_key(symbol_name(argument)), argument)) != argument:
            raise ReadError(f"the arguments {other} and {argument} would be one symbol; rename one of them")


def _integer(node: ast.expr) -> int:
    match node:
        case ast.Constant(int() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_integer(operand)
    raise Unfaithful(f"{ast.unparse(node)} must be an integer that is written out")


def _shares(held: Array, changed: Array) -> bool:
    """Whether two arrays may be views of the same memory."""

    def base(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "diag":
            return base(node.args[0])
        return base(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else node

    return base(held.node) is base(changed.node)


def _check_size(node: ast.AST) -> None:
    """Writing out each use of a local name can double a formula at every line."""
    level, count = [node], 0
    for _ in range(_MOST_DEPTH):
        level = [child for parent in level for child in ast.iter_child_nodes(parent)]
        count += len(level)
        spend(len(level))
        if not level:
            return
        if count > MOST_NODES:
            break
    raise LimitError(
        f"with its local names written out, a function may have {MOST_NODES} nodes, {_MOST_DEPTH} deep"
    )
