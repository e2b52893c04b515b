"""The syntax tree of a user's function, and what its outside names refer to. The function is never run."""

from __future__ import annotations

import ast
import builtins
import inspect
import math
from collections.abc import Callable
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np
from latexify import exceptions, parser

from symrisk.errors import InputError, LimitError, ReadError
from symrisk.language.functions import FUNCTIONS

MOST_NODES = 2000
_LIBRARY = {
    np: "array asarray transpose dot matmul inner outer eye identity ones zeros diag trace sum mean square",
    np.linalg: "inv pinv solve det norm matrix_power matrix_rank",
    builtins: "len abs max min float range",
}
_KNOWN = [(getattr(module, name), name) for module, names in _LIBRARY.items() for name in names.split()]
_KNOWN.append((sum, "builtin sum"))
_KNOWN += [
    (getattr(module, row.numpy), row.name)
    for row in FUNCTIONS.values()
    for module in (np, math)
    if row.numpy and hasattr(module, row.numpy)
]


def definition_of(function: Callable[..., Any]) -> ast.FunctionDef:
    """The function's `def`, without its docstring."""
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        raise InputError(f"a function written with def is needed, not {function!r}")
    try:
        tree = parser.parse_function(function).body[0]
    except (OSError, IndexError, SyntaxError, exceptions.LatexifyError):
        raise InputError(
            f"the source of {function.__name__} cannot be read; put it in a file or a notebook"
        ) from None
    if tree.decorator_list or hasattr(function, "__wrapped__"):
        raise ReadError(f"{function.__name__} has a decorator, which may change what it computes")
    if tree.args.vararg or tree.args.kwarg:
        raise ReadError(f"{function.__name__} takes *args or **kwargs, which have no symbols")
    if sum(1 for _ in ast.walk(tree)) > MOST_NODES:
        raise LimitError(f"a function may have {MOST_NODES} nodes of syntax")
    tree.body = tree.body[1:] if ast.get_docstring(tree) is not None else tree.body
    return tree


def parameters(tree: ast.FunctionDef) -> list[str]:
    return [arg.arg for arg in (*tree.args.posonlyargs, *tree.args.args, *tree.args.kwonlyargs)]


def outside_value(function: Callable[..., Any], node: ast.expr) -> Any:
    """What a global name, or a dotted name within a module, refers to; else None."""
    if isinstance(node, ast.Name):
        around = {
            "np": np,
            **vars(builtins),
            **function.__globals__,
            **inspect.getclosurevars(function).nonlocals,
        }
        return around.get(node.id)
    owner = outside_value(function, node.value) if isinstance(node, ast.Attribute) else None
    return (
        getattr(owner, node.attr, None)
        if isinstance(owner, ModuleType) and isinstance(node, ast.Attribute)
        else None
    )


def outside_numbers(function: Callable[..., Any]) -> dict[str, Any]:
    """The global numbers that a function uses, by name."""
    own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    used = (node for node in ast.walk(definition_of(function)) if isinstance(node, ast.Name))
    values = {node.id: outside_value(function, node) for node in used if node.id not in own}
    return {name: value for name, value in values.items() if isinstance(value, Real)}


def library_name(value: Any) -> str | None:
    """The name of a library function that has a translation. A namesake from elsewhere has none."""
    return next((name for known, name in _KNOWN if known is value), None)


def refusal(node: ast.AST, why: str) -> ReadError:
    return ReadError(f"cannot translate `{ast.unparse(node).splitlines()[0][:80]}`: {why}")
