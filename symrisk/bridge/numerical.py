"""SymPy objects for what was worked out in floating point.

A result without symbols is a Float, or a matrix of them. One that depends on a symbol through an array, as a
ridge risk does on λ, is a node that holds the term. The prover does not read such a node.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge.derivatives import derivative_of
from symrisk.bridge.explicit import Evaluator
from symrisk.bridge.inward import from_sympy
from symrisk.bridge.nodes import Template, float_matrix, lambdify_code
from symrisk.bridge.rational_functions import without_overflow
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError, Undecided
from symrisk.evaluation.array_names import array_of, arrays_in, is_array
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.evaluation.floats import in_floats
from symrisk.evaluation.spectral import reduced
from symrisk.language import ONE, ZERO, Op, Shape, Term, build, rebuild, substitute, subterms

MOST_ENTRIES_WRITTEN = 10_000
_MOST_ENTRIES_IN_A_FORMULA = 500
_SHORT = 1000


def numerical_to_sympy(term: Term, symbols: Symbols | None = None) -> Any:
    """A term that `reduced` has left, over the user's own symbols."""
    symbols = symbols or Symbols()
    values = {unknown: symbols.object(unknown) for unknown in _unknowns(term)}
    is_plain = not any(part.op is Op.ENTRYWISE or _is_matrix_function(part) for part in subterms(term))
    written = _written_out(term, values) if values and is_plain else None
    if written is None:
        return _node(term, values)
    return sp.expand(written) if arrays_in(term) else written


def numerical_from_sympy(value: Any, symbols: Symbols | None = None, name: str = "the value") -> Term:
    """Like `from_sympy`, for an expression that may hold numerical nodes."""
    nodes = value.atoms(Numerical) if isinstance(value, sp.Basic) else ()
    if not nodes:
        return from_sympy(value, symbols, name)
    symbols = symbols or Symbols()
    stand_ins = {node: _stand_in(node.shape if node.is_Matrix else ()) for node in nodes}
    terms = {from_sympy(stand_in, symbols): node.as_term(symbols) for node, stand_in in stand_ins.items()}
    return substitute(from_sympy(value.xreplace(stand_ins), symbols, name), terms)


def rounded(value: Any) -> Any:
    """With a Float for each long fraction."""
    fractions = (n for n in value.atoms(sp.Rational) if n.q > 1 and max(abs(n.p), n.q) > _SHORT)
    return value.xreplace({fraction: sp.Float(fraction, 15) for fraction in fractions})


def _stand_in(shape: tuple[Any, ...]) -> Any:
    name = f"node{sp.Dummy().dummy_index}"
    return sp.MatrixSymbol(name, *shape) if shape else sp.Symbol(name)


def _unknowns(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part in term.free and not is_array(part)]


def _is_matrix_function(term: Term) -> bool:
    return term.op in (Op.POWER, Op.PSEUDOINVERSE, Op.DETERMINANT, Op.RANK) and not term.args[0].is_scalar


def _written_out(term: Term, values: Mapping[Term, Any]) -> Any | None:
    """As ordinary SymPy with Floats, if its arrays are small."""
    arrays = {array: array_of(array).entries for array in arrays_in(term)}
    if sum(entries.size for entries in arrays.values()) > _MOST_ENTRIES_IN_A_FORMULA:
        return None
    try:
        found = Evaluator({**values, **{array: float_matrix(entries) for array, entries in arrays.items()}})(
            term
        )
    except NotExplicit:
        return None
    return without_overflow(rounded(found))


def _node(term: Term, values: Mapping[Term, Any]) -> Any:
    return (NumericalScalar if term.is_scalar else NumericalMatrix)(
        Template(term), *map(values.get, _unknowns(term))
    )


class Numerical(sp.Basic):
    """What the scalar and the matrix share. The `args` are a Template, and a value for each symbol."""

    def __new__(cls, template: Template, *values: Any) -> Any:
        node = sp.Basic.__new__(cls, template, *(sp.sympify(value, strict=True) for value in values))
        is_large = node.is_Matrix and node.rows * node.cols > MOST_ENTRIES_WRITTEN
        if is_large or not all(map(_is_numeric, node.args[1:])):
            return node
        return float_matrix(node.entries())

    @property
    def term(self) -> Term:
        return self.args[0].term

    def values(self) -> dict[Term, Any]:
        return dict(zip(_unknowns(self.term), self.args[1:], strict=True))

    def entries(self) -> np.ndarray:
        values = {unknown: np.array(sp.Matrix([value]), float) for unknown, value in self.values().items()}
        return in_floats(self.term, values)

    def as_term(self, symbols: Symbols) -> Term:
        values = {unknown: numerical_from_sympy(value, symbols) for unknown, value in self.values().items()}
        return substitute(self.term, values)

    def doit(self, **hints: Any) -> Any:
        """Written out, for a small design."""
        found = _written_out(self.term, self.values())
        return self if found is None else found

    def _eval_derivative(self, variable: Any) -> Any:
        symbols = Symbols(variable)
        try:
            slope = _derivative(self.as_term(symbols), from_sympy(variable, symbols))
        except (Undecided, InputError):
            return None
        return numerical_to_sympy(reduced(slope), symbols)

    def _numpycode(self, printer: Any) -> str:
        return lambdify_code(self.term, self.values(), printer)

    _pythoncode = _mpmathcode = _numpycode

    def _sympystr(self, printer: Any) -> str:
        shape = [f"{self.rows}x{self.cols}"] if self.is_Matrix else []
        return f"numerical({', '.join([*shape, *map(printer._print, self.args[1:])])})"

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{numerical}}\left({', '.join(map(printer._print, self.args[1:]))}\right)"

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)


def _derivative(term: Term, variable: Term) -> Term:
    """The normal form would write out the entries of the arrays, and is too slow for that.

    So each size is hidden behind a symbol, and each matrix of entries f behind a + εb, for a = f and b = f′.
    """
    lengths = {size for part in subterms(term) for size in part.shape if size is not ONE}
    sizes = {length: build.size(f"N_{{{length.data}}}") for length in lengths}
    step, meanings = build.symbol(r"\varepsilon_{\text{step}}"), {new: old for old, new in sizes.items()}
    meanings[step] = ZERO

    def shape(part: Term) -> Shape:
        return Shape(*(sizes.get(size, size) for size in part.shape))

    @cache
    def letter(part: Term) -> Term:
        symbol = build.symbol(rf"Z_{{\text{{part {len(meanings)}}}}}", *shape(part))
        meanings[symbol] = part
        return symbol

    def hidden(part: Term) -> Term:
        if part.op is Op.ENTRYWISE and variable in part.free:
            row, column, body, *extent = part.args
            slopes = build.node(Op.ENTRYWISE, row, column, derivative_of(body, variable), *extent)
            return build.add(letter(part), build.multiply(step, letter(slopes)))
        if part is variable or (variable not in part.free and part.op is not Op.NUMBER):
            return letter(part)
        return rebuild(part, list(map(hidden, part.args)))

    outline = hidden(term)
    slopes = [derivative_of(outline, letter(variable))]
    slopes += [derivative_of(outline, step)] if step in outline.free else []
    return substitute(build.add(*slopes), meanings)


def _is_numeric(value: Any) -> bool:
    return (
        all(entry.is_number for entry in value) if isinstance(value, sp.MatrixBase) else bool(value.is_number)
    )


class NumericalScalar(Numerical, sp.Expr):
    is_commutative = True
    is_extended_real = True
    is_number = False


class NumericalMatrix(Numerical, sp.MatrixExpr):
    """Also a matrix of numbers that is too large to write out. `numpy.array` gives its entries."""

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(sp.Integer(size.data) for size in self.term.shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        if self.free_symbols:
            return np.array(self.as_explicit(), dtype)
        return np.array(self.entries(), dtype)

    def _entry(self, row: Any, column: Any, **_: Any) -> Any:
        places = (build.number(int(place) + 1) for place in (row, column))
        return _node(build.entry(self.term, *places), self.values())

    def _eval_transpose(self) -> Any:
        return _node(build.transpose(self.term), self.values())
