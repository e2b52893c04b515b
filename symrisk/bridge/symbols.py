"""The symbols of one problem, on both sides of the bridge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp

from symrisk.bridge.nodes import Templated
from symrisk.bridge.sympy_names import latex_name, plain_name
from symrisk.budget import spend
from symrisk.errors import InputError, LimitError, ShapeError
from symrisk.language import ZERO, Domain, Op, Term, build
from symrisk.language.shapes import size_sum

_NATURAL_ASSUMPTIONS: dict[Domain, dict[str, bool]] = {
    Domain.REAL: {"real": True},
    Domain.RANDOM: {"real": True},
    Domain.INTEGER: {"integer": True},
    Domain.NATURAL: {"integer": True, "nonnegative": True},
    Domain.SIZE: {"integer": True, "positive": True},
}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
_WITHOUT_MEANING = ("odd", "prime", "composite", "irrational", "noninteger", "imaginary", "infinite")
Variable = sp.Symbol | sp.MatrixSymbol | sp.IndexedBase


class Symbols:
    """Pass every SymPy object of the problem, so that sizes are known as sizes throughout."""

    def __init__(self, *objects: Any, random: Iterable[Any] = ()) -> None:
        self.random = set(random)
        self.definitions: dict[Any, Any] = {}
        self.terms: dict[Any, Term] = {}
        self._sizes: set[Any] = set()
        self._settled: dict[Any, Any] = {}  # sizes that an explicit matrix has fixed
        self._counts: dict[Any, Any] = {}
        self._objects: dict[tuple[bool, str], Any] = {}
        self._natural: dict[Term, Any] = {}
        self.notice(*objects)

    def notice(self, *objects: Any) -> None:
        for part in walk(*objects):
            if isinstance(part, Templated):
                self._settled.update(part.settled_sizes())
                self._sizes.update(*(size.free_symbols for size in part.sizes().values()))
            elif isinstance(part, sp.MatrixExpr):
                self._sizes.update(*(sp.sympify(size, strict=True).free_symbols for size in part.shape))
            elif isinstance(part, sp.Sum | sp.Product):
                self._notice_families(part)

    def _notice_families(self, total: Any) -> None:
        for index, first, last in total.limits:
            for member in total.function.atoms(sp.Indexed):
                if member.indices == (index,) and first == 1 and not last.has(*total.variables):
                    self._counts.setdefault(member.base, member.base.shape[0] if member.base.shape else last)
                    self._sizes.update(self._counts[member.base].free_symbols)

    def term(self, symbol: Any) -> Term:
        """The term for a Symbol, MatrixSymbol or IndexedBase."""
        if symbol in self._settled:
            return self.size(symbol)
        if symbol not in self.terms:
            self.terms[symbol] = self._new_term(symbol, self.name(symbol))
        return self.terms[symbol]

    def name(self, symbol: Any) -> str:
        """The LaTeX name that the symbol has in this problem, and that no other symbol has."""
        name, is_family = latex_name(symbol.name), isinstance(symbol, sp.IndexedBase)
        while (other := self._objects.setdefault((is_family, name), symbol)) != symbol:
            if not isinstance(symbol, sp.Dummy) and not isinstance(other, sp.Dummy):
                raise InputError(
                    f"two different symbols have one name: {sp.srepr(other)} and {sp.srepr(symbol)}"
                )
            name += "'"
        return name

    def size(self, size: Any) -> Term:
        parts = sp.Add.make_args(sp.sympify(size, strict=True).xreplace(self._settled))
        if not all(part.is_Integer or part.is_Symbol for part in parts) or size == 0:
            raise ShapeError(f"a size is a positive integer, a symbol, or a sum of those, not {size}")
        return size_sum(build.number(int(part)) if part.is_Integer else self.term(part) for part in parts)

    def object(self, variable: Term) -> Any:
        """The user's own SymPy symbol for a free symbol or family, or else a natural one."""
        own = self._objects.get((variable.op is Op.FAMILY, variable.name))
        if own is not None and (variable.is_scalar or not own.is_Symbol):
            return own
        if variable not in self._natural:
            self._natural[variable] = self._new_object(variable)
        return self._natural[variable]

    def is_size(self, symbol: Any) -> bool:
        return symbol in self._sizes

    def has_own(self, family: Term) -> bool:
        return (True, family.name) in self._objects

    def _new_object(self, variable: Term) -> Any:
        name = plain_name(variable.name)
        if any(other.name == name for other in (*self._objects.values(), *self._natural.values())):
            name = variable.name + ("_" if variable.name == name else "")
        if variable.op is Op.FAMILY:
            return sp.IndexedBase(name, real=True)
        if variable.is_scalar:
            return sp.Symbol(name, **_NATURAL_ASSUMPTIONS[variable.domain])
        return sp.MatrixSymbol(name, *map(self._size_object, variable.shape))

    def _size_object(self, size: Term) -> Any:
        if size.op is Op.ADD:
            return sp.Add(*map(self._size_object, size.args))
        return sp.Integer(size.data) if size.op is Op.NUMBER else self.object(size)

    def _new_term(self, symbol: Any, name: str) -> Term:
        domain = Domain.RANDOM if symbol in self.random else Domain.REAL
        if isinstance(symbol, sp.MatrixSymbol):
            return build.symbol(name, self.size(symbol.rows), self.size(symbol.cols), domain)
        if isinstance(symbol, sp.IndexedBase):
            if symbol not in self._counts or _sign(symbol) or symbol.is_integer:
                raise InputError(f"{symbol} must be a real IndexedBase that a Sum runs over from 1")
            return build.family(name, self.size(self._counts[symbol]), domain=domain)
        _refuse_what_has_no_meaning(symbol)
        if symbol not in self._sizes and not symbol.is_integer:
            return build.symbol(name, domain=domain)
        if domain is Domain.RANDOM:
            raise InputError(f"{symbol} cannot be both random and an integer or a size")
        if symbol in self._sizes or symbol.is_positive:
            return build.size(name)
        return build.symbol(name, domain=Domain.NATURAL if symbol.is_nonnegative else Domain.INTEGER)


def sign_conditions(symbol: Any, term: Term) -> tuple[Term, ...]:
    """What the assumptions on a symbol say, beyond what the domain of its term already does."""
    sign = _sign(symbol) if symbol.is_Symbol else None
    implied = {Domain.SIZE: (">", ">=", "!="), Domain.NATURAL: (">=",)}
    if sign is None or (term.op is Op.SYMBOL and sign in implied.get(term.domain, ())):
        return ()
    return (build.relation(term, sign, ZERO),)


def _sign(symbol: Any) -> str | None:
    found = next((sign for fact, sign in _SIGNS.items() if getattr(symbol, f"is_extended_{fact}")), None)
    return "=" if symbol.is_zero else found or ("!=" if symbol.is_zero is False else None)


def _refuse_what_has_no_meaning(symbol: Any) -> None:
    facts = [fact for fact in _WITHOUT_MEANING if getattr(symbol, f"is_{fact}")]
    facts += ["even"] if symbol.is_even and not symbol.is_zero else []
    facts += ["rational or algebraic"] if symbol.is_algebraic and not symbol.is_integer else []
    facts += ["not real"] if symbol.is_real is False or not symbol.is_commutative else []
    if facts:
        raise InputError(
            f"the symbol {symbol} is declared {facts[0]}; only signs, real and integer are understood"
        )


def walk(*objects: Any) -> Iterator[Any]:
    """Each SymPy object within the objects, and within lists and matrices of them, a level at a time."""
    level = list(objects)
    for _ in range(build.MOST_DEPTH):
        spend(len(level))
        level = list({id(part): part for part in level}.values())
        yield from (part for part in level if isinstance(part, sp.Basic))
        level = [child for part in level for child in _children(part)]
        if not level:
            return
    raise LimitError(f"a formula may nest {build.MOST_DEPTH} levels deep")


def _children(part: Any) -> Iterable[Any]:
    if isinstance(part, sp.MatrixBase):
        return part.values()
    if isinstance(part, sp.Basic):
        return () if isinstance(part, sp.IndexedBase) else part.args
    if getattr(part, "dtype", None) == "object":
        return part.__array__().flat
    return part if isinstance(part, list | tuple) else ()
