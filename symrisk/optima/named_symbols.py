"""The symbols that a user names: the variables, and those that get a value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge import from_sympy
from symrisk.bridge.sympy_names import latex_name
from symrisk.code import problem_from
from symrisk.errors import InputError, ShapeError
from symrisk.language import Domain, Op, Term, substitute
from symrisk.language.shapes import describe
from symrisk.linear_algebra.labels import LabelledAxes, labels_of
from symrisk.linear_algebra.numeric_input import MOST_EXACT_FLOATS, read_table
from symrisk.linear_algebra.quantities import ArrayQuantity
from symrisk.printing import text

_WHOLE_NUMBERS = {
    Domain.INTEGER: (-np.inf, ""),
    Domain.NATURAL: (0, " from 0 up"),
    Domain.SIZE: (1, " from 1 up"),
}


def lookup(name: Any, known: Mapping[str, Term]) -> Term:
    """The symbol that a SymPy symbol, or a name in LaTeX or plain letters, stands for."""
    found = find(name, known)
    if found is None:
        choices = ", ".join(map(text, known.values())) or "none"
        raise InputError(f"there is no symbol {str(name).strip()} here; the symbols are: {choices}")
    return found


def find(name: Any, known: Mapping[str, Term]) -> Term | None:
    if not isinstance(name, str | sp.Symbol | sp.MatrixSymbol):
        raise InputError(f"a symbol or its name is needed, not {name!r}")
    word = name.strip() if isinstance(name, str) else name.name
    return known.get(word) or known.get(latex_name(word))


def _value_term(value: Any, name: str) -> Term:
    if isinstance(value, str):
        return problem_from(value).problem.goal
    table = read_table(value, name)
    if table and (table.is_measured or table.numbers.size > MOST_EXACT_FLOATS):
        return ArrayQuantity(name, table).array_term
    return from_sympy(np.asarray(value) if hasattr(value, "to_numpy") else value, name=name)


def assignment(values: Mapping[Any, Any], known: Mapping[str, Term]) -> dict[Term, Term]:
    """A matrix also fixes the sizes in its shape."""
    found: dict[Term, Term] = {}
    axes = LabelledAxes()
    for name, value in values.items():
        symbol = lookup(name, known)
        axes.check(text(symbol), labels_of(value), symbol.shape)
        term = _value_term(value, str(name))
        for part, number in ((symbol, term), *zip(symbol.shape, term.shape, strict=True)):
            if (found.setdefault(part, number) if part.op is Op.SYMBOL else part) is not number:
                raise ShapeError(f"the value of {text(symbol)} is {describe(term.shape)}, which does not fit")
        least, words = _WHOLE_NUMBERS.get(symbol.domain, (None, ""))
        if least is not None and not _is_allowed(term, least):
            raise InputError(f"{text(symbol)} is a whole number{words}, so it cannot be {value}")
    return found


def _is_allowed(term: Term, least: float) -> bool:
    return term.op is Op.NUMBER and term.data.denominator == 1 and term.data >= least


def chosen_variables(
    names: Sequence[Any], known: Mapping[str, Term], fixed: Mapping[Term, Term]
) -> tuple[Term, ...]:
    symbols = [lookup(name, known) for name in names]
    for at, symbol in enumerate(symbols):
        if symbol in fixed or symbol in symbols[:at]:
            trouble = "given a value" if symbol in fixed else "listed twice"
            raise InputError(f"{text(symbol)} is a variable, and is {trouble}")
    return tuple(substitute(symbol, fixed) for symbol in symbols)
