"""Ordinary SymPy expressions whose `lambdify` code does not overflow.

SymPy writes λ⁴ as `lam**4`, which wraps round in an array of integers, and passes the largest float when the
degree is high. The classes here equal SymPy's own, and differ only in the code that they write.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

from symrisk.bridge.inward import from_sympy, variables
from symrisk.bridge.nodes import Template, lambdify_code
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError


def without_overflow(value: Any) -> Any:
    """The same scalar or matrix. Arithmetic, `subs` and `diff` keep the property."""
    if isinstance(value, sp.MatrixBase):
        return value.applyfunc(without_overflow) if value.free_symbols else value
    kind = _KINDS.get(type(value))
    if kind is None or not value.free_symbols:
        return value
    marked = sp.Expr.__new__(kind, *value.args)
    marked.is_commutative = value.is_commutative
    return marked


def _keeping(name: str) -> Callable[..., Any]:
    def method(self: _WithoutOverflow, *arguments: Any, **options: Any) -> Any:
        return without_overflow(getattr(self.plain, name)(*arguments, **options))

    return method


class _WithoutOverflow:
    __slots__ = ()
    args: tuple[Any, ...]
    func: Any
    is_commutative: bool

    @property
    def plain(self) -> Any:
        plain = sp.Expr.__new__(self.func, *self.args)
        plain.is_commutative = self.is_commutative
        return plain

    def __eq__(self, other: object) -> bool:
        return bool(self.plain == (other.plain if isinstance(other, _WithoutOverflow) else other))

    def __hash__(self) -> int:
        return hash(self.plain)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return without_overflow, (self.plain,)

    def _xreplace(self, rule: Any) -> tuple[Any, bool]:
        value, has_changed = self.plain._xreplace(rule)
        return without_overflow(value), has_changed

    def _eval_simplify(self, **options: Any) -> Any:
        return without_overflow(sp.simplify(self.plain, **options))

    def _numpycode(self, printer: Any) -> str:
        symbols = Symbols(self)
        try:
            term = None if self.plain.has(Template) else from_sympy(self.plain, symbols)
        except InputError:  # a part is outside the language, and SymPy may know its code
            term = None
        if term is None:
            return f"({printer._print(self.plain)})"
        return lambdify_code(term, {symbols.term(symbol): symbol for symbol in variables(self)}, printer)

    _pythoncode = _numpycode


_OPERATORS = [f"__{side}{name}__" for name in ("add", "sub", "mul", "truediv") for side in ("", "r")]
_METHODS = ("subs", "_subs", "diff", "_eval_derivative", "doit", "simplify", "factor", "expand", "evalf")
for _name in (*_OPERATORS, "__neg__", "__pow__", *_METHODS):
    setattr(_WithoutOverflow, _name, _keeping(_name))


def _standing_for(kind: type) -> type:
    """SymPy sorts and prints by the name of a class, so the new one has the same name."""
    return type(kind.__name__, (_WithoutOverflow, kind), {"__slots__": (), "func": property(lambda _: kind)})


_KINDS = {kind: _standing_for(kind) for kind in (sp.Add, sp.Mul, sp.Pow)}
