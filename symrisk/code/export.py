"""A result as a plain NumPy function."""

from __future__ import annotations

import inspect
import linecache
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any
from zlib import crc32

from symrisk import bridge
from symrisk.errors import InputError
from symrisk.evaluation.array_names import array_of, is_array
from symrisk.language import Op, Term, subterms
from symrisk.language.conditions import is_integer
from symrisk.language.term import BINDERS, VARIABLES
from symrisk.printing.numerical_forms import decomposed_symbols
from symrisk.printing.numpy_code import (
    HELPERS,
    NumpyWriter,
    array_code,
    dimensions,
    float_array,
    identifier,
    single_valued,
)


def to_numpy(
    result: Any, name: str = "formula", arguments: Sequence[str] | None = None
) -> Callable[..., Any]:
    """A function of the free symbols of a term or a SymPy result. Its text is in `.source`.

    Vectors are 1-D arrays, and sizes are read off the arrays. The arguments come in sorted order,
    unless `arguments` lists their Python names in another.
    """
    for part in ("total", "result"):
        if hasattr(type(result), part):
            raise InputError(f"a {type(result).__name__} is not one formula; pass its .{part}")
    term = result if isinstance(result, Term) else bridge.numerical_from_sympy(result)
    name = identifier(name)
    source = _source(term, name, arguments)
    filename = f"<symrisk {name} {crc32(source.encode()):08x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {}
    exec(
        compile(source, filename, "exec"), namespace
    )  # only our own code: every name went through identifier()
    namespace[name].source = source
    return namespace[name]


def _source(term: Term, name: str, arguments: Sequence[str] | None) -> str:
    parts = list(subterms(term))
    variables = [t for t in subterms(term, *(s for part in parts for s in part.shape)) if t in term.free]
    arrays, variables = [v for v in variables if is_array(v)], [v for v in variables if not is_array(v)]
    names: dict[Term, str] = {}
    for variable in variables:
        names[variable] = identifier(variable.name, [name, *names.values()])
    for at, array in enumerate(arrays, 1):
        names[array] = identifier(f"C_{at}", [name, *names.values()])
    constants = "".join(f"{names[array]} = {array_code(array_of(array).entries)}\n" for array in arrays)
    measured = _measured_sizes(variables, names)
    passed = _ordered({names[v]: v for v in variables if v not in measured}, arguments)
    used = {
        size for part in parts if part.op in (Op.IDENTITY, Op.ZEROS, Op.ONES, Op.SUM) for size in part.shape
    }
    used = {*subterms(*used), *(arg for part in parts if part.op not in VARIABLES for arg in part.args)}
    single, designs = single_valued(term), decomposed_symbols(term)
    swept = [word for word, variable in passed.items() if variable in single and term.is_scalar]
    lines = _for_each_value(name, list(passed), swept) if swept else []
    lines += [
        f"{word} = {_converted(word, variable, variable in single, variable in designs)}"
        for word, variable in passed.items()
    ]
    lines += [f"{names[size]} = {code}" for size, code in measured.items() if size in used]
    writer = NumpyWriter(names)
    for named in _definitions(parts):
        local = identifier(named.name, [name, *writer.names.values()])
        lines.append(f"{local} = {writer.code(named.args[0])}")
        writer.names[named] = local
    shapes = [f"{word}: {_axes(variable, names)}" for word, variable in passed.items() if _lengths(variable)]
    summary = [f'"""Shapes: {"; ".join(shapes)}."""'] if shapes else []
    body = "".join(f"    {line}\n" for line in (*summary, *lines, f"return {writer.code(term)}"))
    head = f"import numpy as np\n\n{constants}\n" + "\n" * bool(arrays)
    return f"{head}{_sources(writer.helpers)}def {name}({', '.join(passed)}):\n{body}"


def _for_each_value(name: str, passed: list[str], swept: list[str]) -> list[str]:
    """A scalar inside a matrix, an index or a sum does not broadcast, so its values take turns."""
    scalars = ", ".join(swept)
    return [
        f"if {' or '.join(f'np.ndim({word})' for word in swept)}:",
        f"    return np.vectorize(lambda {scalars}: {name}({', '.join(passed)}), [float])({scalars})",
    ]


def _converted(word: str, variable: Term, is_single: bool, is_design: bool) -> str:
    """Machine integers overflow without a word. A count becomes a Python integer, and the rest floats."""
    if is_single and is_integer(variable):
        return f"np.asarray({word}).item()"
    return float_array(word, is_design) + (".item()" if is_single else "")


def _sources(called: set[str]) -> str:
    """The text of these helpers, and of those that they call. Their modules import NumPy, so load late."""
    functions = {name: getattr(import_module(module), name) for name, module in HELPERS.items()}
    needed = set(called)
    for name, function in reversed(functions.items()):  # each calls only earlier ones
        needed.update(function.__code__.co_names if name in needed else ())
    return "".join(
        f"{inspect.getsource(function)}\n\n" for name, function in functions.items() if name in needed
    )


def _lengths(variable: Term) -> list[Term]:
    return [*variable.args, *dimensions(variable.shape)]


def _axes(variable: Term, names: dict[Term, str]) -> str:
    lengths = [NumpyWriter(names).code(size) for size in _lengths(variable)]
    return f"({', '.join(lengths)}{',' * (len(lengths) == 1)})"


def _measured_sizes(variables: Sequence[Term], names: dict[Term, str]) -> dict[Term, str]:
    measured: dict[Term, str] = {}
    for variable in variables:
        for axis, size in enumerate(_lengths(variable)):
            if size.op is Op.SYMBOL:
                measured.setdefault(size, f"{names[variable]}.shape[{axis}]")
    return measured


def _ordered(passed: dict[str, Term], arguments: Sequence[str] | None) -> dict[str, Term]:
    if arguments is not None and sorted(arguments) != sorted(passed):
        raise InputError(f"the arguments must be {sorted(passed)} in some order, not {list(arguments)}")
    return {word: passed[word] for word in arguments or sorted(passed)}


def _definitions(parts: Sequence[Term]) -> list[Term]:
    """The defined names that can be worked out ahead, each after those that it uses."""
    bound = {v for part in parts if part.op in BINDERS for v in part.args[: BINDERS[part.op][0]]}
    named = [part for part in parts if part.op is Op.NAMED and part.free.isdisjoint(bound)]
    return sorted(named, key=lambda part: part.depth)
