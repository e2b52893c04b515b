"""Terms as SymPy objects."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symrisk.bridge.derivatives import derivative_of
from symrisk.bridge.explicit import Evaluator
from symrisk.bridge.inward import from_sympy
from symrisk.bridge.nodes import Templated, templated
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError, Undecided
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.language import Op, Term, build, subterms, transform, unfold
from symrisk.language.term import SEMIDEFINITE_ORDER, STATEMENTS
from symrisk.printing import text
from symrisk.printing.structure import factors


def to_sympy(term: Term, symbols: Symbols | None = None) -> Any:
    """The term over the user's own symbols. A defined name is kept only for printing, inside a node.

    A 1×1 term becomes a scalar. A family of scalars becomes a column, and a family of columns becomes the
    rows of a matrix. Of the statements, those that SymPy has relations for are converted.
    """
    symbols = symbols or Symbols()
    if term.op is Op.ALL:
        return sp.And(*(to_sympy(part, symbols) for part in term.args))
    if term.op is Op.RELATION and term.data not in SEMIDEFINITE_ORDER:
        left, right = (to_sympy(side, symbols) for side in term.args)
        return sp.Rel(left, right, "==" if term.data == "=" else term.data, evaluate=False)
    if term.op in STATEMENTS:
        raise InputError(f"SymPy has no form for the statement {text(term)}")
    term = transform(term, lambda part: _member_as_entry(part, symbols))
    parts = list(subterms(term))
    ordered = subterms(*parts, *(size for part in parts for size in part.shape))
    values = {variable: symbols.object(variable) for variable in ordered if variable in term.free}
    if (plain := unfold(term)).op is Op.SYMBOL and not term.is_scalar:
        return values[plain]
    try:
        return _Wrapping(values)(term)
    except NotExplicit:
        return templated(term, values)


def differentiate(expression: Any, variable: Any) -> Any:
    """The derivative of a SymPy expression that holds our nodes, or None to leave it unevaluated."""
    if isinstance(variable, MatrixElement):
        whole = None if expression.is_Matrix else differentiate(expression, variable.parent)
        return None if whole is None else whole[variable.i, variable.j] if whole.is_Matrix else whole
    symbols = Symbols(expression, variable)
    try:
        by = from_sympy(variable, symbols)
        return (
            to_sympy(derivative_of(from_sympy(expression, symbols), by), symbols)
            if by.op is Op.SYMBOL
            else None
        )
    except (Undecided, InputError):
        return None


Templated.differentiate = differentiate


class _Wrapping(Evaluator):
    """Ordinary SymPy as far in as it is safe, around the smallest scalars that need a node."""

    def __call__(self, term: Term) -> Any:
        try:
            return super().__call__(term)
        except NotExplicit:
            if not term.is_scalar:
                raise
        scales = [factor for factor in factors(term) if factor.is_scalar]
        matrices = [factor for factor in factors(term) if not factor.is_scalar]
        if not (scales and matrices):
            return templated(term, self.values)
        return sp.Mul(*map(self, scales), self(build.multiply(*matrices)))


def _member_as_entry(term: Term, symbols: Symbols) -> Term:
    if term.op is not Op.MEMBER or not term.is_column or symbols.has_own(term.args[0]):
        return term
    family, index = term.args
    stacked = build.symbol(family.name, family.args[0], family.shape.rows, family.domain)
    return (
        build.entry(stacked, index) if term.is_scalar else build.transpose(build.node(Op.ROW, stacked, index))
    )
