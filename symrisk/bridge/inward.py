"""SymPy objects, lists and arrays as terms. Nothing is simplified on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from symrisk.bridge import piecewise
from symrisk.bridge.explicit import CONSTANTS, SYMPY_FUNCTIONS
from symrisk.bridge.nodes import Templated
from symrisk.bridge.numbers import exact, from_numbers
from symrisk.bridge.special_functions import TERMS_OF_CALLS
from symrisk.bridge.symbols import Symbols, Variable, sign_conditions, walk
from symrisk.bridge.sympy_names import latex_name
from symrisk.budget import spend
from symrisk.errors import InputError, ShapeError
from symrisk.language import ONE, ZERO, Domain, Op, Shape, Term, derived, substitute
from symrisk.language import build as b
from symrisk.language.term import STATEMENTS

_ALREADY_DECIDED = (
    "SymPy has already turned this relation into {}; write it with symrisk's Relation(left, sign, right)"
)


def from_sympy(value: Any, symbols: Symbols | None = None, name: str = "the value") -> Term:
    """The term for a SymPy object, a number, a nested list or an array. Errors call a list `name`."""
    symbols = symbols or Symbols()
    symbols.notice(value)
    return Converter(symbols)(value, name)


def assumptions(value: Any, symbols: Symbols | None = None) -> tuple[Term, ...]:
    """The hypotheses that the assumptions on the free symbols come to, such as λ > 0."""
    symbols = symbols or Symbols(value)
    convert = Converter(symbols)
    return tuple(fact for symbol in variables(value) for fact in sign_conditions(symbol, convert(symbol)))


def variables(*values: Any) -> list[Any]:
    """The free symbols, those in shapes included, in a fixed order."""
    parts = list(walk(*values))
    roots = list(_roots(values))
    free = {symbol for root in roots for symbol in root.free_symbols}
    shaped = (part for part in parts if isinstance(part, sp.MatrixSymbol))
    free.update(*(size.free_symbols for part in shaped for size in part.shape))
    found = (part for part in parts if isinstance(part, Variable))
    return list(dict.fromkeys(part for part in found if part in free or isinstance(part, sp.IndexedBase)))


def _roots(value: Any) -> Iterator[Any]:
    if isinstance(value, sp.Basic | sp.MatrixBase):
        yield value
    elif isinstance(value, list | tuple) or getattr(value, "dtype", None) == "object":
        for item in value:
            yield from _roots(item)


class Converter:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self._bound: dict[Any, Term] = {}
        self._ranges: dict[Any, tuple[Any, Any]] = {}  # of the bound indices, from the outside in
        self._defining: list[Any] = []
        self._done: dict[Any, Term] = {}

    def __call__(self, value: Any, name: str = "the value") -> Term:
        if isinstance(value, sp.MatrixBase | sp.NDimArray):
            return from_numbers(value.tolist(), name, self)
        if not isinstance(value, sp.Basic):
            return from_numbers(value, name, self)
        if value not in self._done:
            spend(20)
            rule = next((_RULES[kind] for kind in type(value).__mro__ if kind in _RULES), None)
            if rule is None:
                raise InputError(f"SymPy's {type(value).__name__} is outside the language: {_brief(value)}")
            self._done[value] = self._shaped(rule, value)
        return self._done[value]

    def _shaped(self, rule: Callable[[Converter, Any], Term], value: Any) -> Term:
        try:
            return rule(self, value)
        except ShapeError as error:
            raise (
                error if ", in " in error.cause else ShapeError(f"{error.cause}, in {_brief(value)}")
            ) from None

    def each(self, values: Any) -> list[Term]:
        terms = [self(value) for value in values]
        if any(term.op in STATEMENTS for term in terms):
            raise InputError(f"a relation stands where a value should: {_brief(values)}")
        return terms

    def relation(self, left: Any, sign: str, right: Any) -> Term:
        """A zero takes the shape of the other side."""
        first, second = self.each((left, right))
        return b.relation(fitted(first, second.shape), sign, fitted(second, first.shape))

    def variable(self, symbol: Any) -> Term:
        """A defined name is varied as a letter of its own, and the result is taken at its value."""
        term = self(symbol)
        if term.op is Op.NAMED and term.data[1] == "plain":
            return b.symbol(term.name, *term.shape)
        if term.op is not Op.SYMBOL:
            raise InputError(f"{_brief(symbol)} cannot be varied: it is not a symbol")
        return term

    @contextmanager
    def binding(self, symbol: Any, domain: Domain, ends: tuple[Any, Any] | None = None) -> Iterator[Term]:
        outer, ranges, done = self._bound, self._ranges, self._done
        self._ranges = {**ranges, symbol: ends} if ends else ranges
        name = self.symbols.name(symbol) if isinstance(symbol, sp.Dummy) else latex_name(symbol.name)
        while any(term.name == name for other, term in outer.items() if other != symbol):
            name += "'"
        self._bound, self._done = {**outer, symbol: b.symbol(name, domain=domain)}, {}
        try:
            yield self._bound[symbol]
        finally:
            self._bound, self._ranges, self._done = outer, ranges, done

    def ranged(self, count: Any) -> Any:
        """A lower bound on a number of terms that shows its sign, if there is one; else the number itself."""
        least = count
        for index, (first, last) in reversed(self._ranges.items()):
            slope = least.diff(index) if least.has(index) and index.is_symbol else sp.S.Zero
            if slope.is_number and slope != 0:
                least = sp.expand(least.xreplace({index: first if slope > 0 else last}))
        lows = {Domain.SIZE: 1, Domain.NATURAL: 0}
        for symbol in (s for s in least.free_symbols if s.is_Symbol and s not in self._bound):
            term = self(symbol)
            if term.op is Op.SYMBOL and term.domain in lows:
                least = least.xreplace({symbol: lows[term.domain] + sp.Dummy(integer=True, nonnegative=True)})
        return least if least.is_extended_nonnegative else count

    def _symbol(self, symbol: Any) -> Term:
        if symbol in self._bound:
            return self._bound[symbol]
        if symbol in self.symbols.terms or symbol not in self.symbols.definitions:
            return self.symbols.term(symbol)
        if symbol in self._defining or len(self._defining) > b.MOST_DEPTH:
            raise InputError(f"the definition of {symbol} goes round in a circle")
        inner = Converter(self.symbols)
        inner._defining = [*self._defining, symbol]
        shape = Shape(*map(self.symbols.size, symbol.shape)) if symbol.is_Matrix else ONE.shape
        (value,) = inner.each([self.symbols.definitions[symbol]])
        if fitted(value, shape).shape != shape:
            raise ShapeError(f"{symbol} and its definition differ in shape")
        self.symbols.terms[symbol] = b.named(self.symbols.name(symbol), fitted(value, shape))
        return self.symbols.terms[symbol]


def fitted(term: Term, shape: Shape) -> Term:
    return b.zeros(shape) if term is ZERO else term


def _brief(value: Any) -> str:
    written = str(value)
    return written if len(written) <= 80 else written[:77] + "..."


def _refuse(cause: str) -> Term:
    raise InputError(cause)


def _product(convert: Converter, product: Any) -> Term:
    """Negative powers go below a fraction bar, and a minus sign goes in front."""
    above, below, minus = [], [], False
    for factor in product.args:
        if factor.is_Rational:
            minus ^= factor.p < 0
            above += [b.number(abs(factor.p))] if abs(factor.p) != 1 else []
            below += [b.number(factor.q)] if factor.q != 1 else []
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(_power(convert(factor.base), convert(-factor.exp)))
        else:
            above.append(convert(factor))
    whole = b.multiply(*above or [ONE])
    if below and product.is_Matrix:
        whole = b.multiply(b.divide(ONE, b.multiply(*below)), whole)
    elif below:
        whole = b.divide(whole, b.multiply(*below))
    return b.negate(whole) if minus else whole


def _power(base: Term, exponent: Term) -> Term:
    if base.is_scalar and exponent is b.number(Fraction(1, 2)):
        return b.function("sqrt", base)
    if base.is_scalar and exponent is b.MINUS_ONE:
        return b.divide(ONE, base)
    return base if exponent is ONE else b.power(base, exponent)


def _sum(convert: Converter, total: Any) -> Term:
    """The terms that have no minus sign go first."""
    parts = convert.each(total.args if total.is_Matrix else total.as_ordered_terms())
    return b.add(*sorted(parts, key=lambda part: part.op is Op.NEGATE))


def _function(convert: Converter, call: Any) -> Term:
    name = next(name for name, function in SYMPY_FUNCTIONS.items() if function is call.func)
    first, *rest = convert.each(call.args)
    if name == "log" and rest:
        return b.divide(b.function(name, first), b.function(name, *rest))
    for other in rest:  # Max and Min take any number
        first = b.function(name, first, other)
    return first if rest else b.function(name, first)


def _elementwise(convert: Converter, applied: Any) -> Term:
    (symbol,), array = applied.function.variables, convert(applied.expr)
    with convert.binding(symbol, Domain.REAL) as variable:
        body = convert(applied.function.expr)
    return derived.folded(derived.mapped(lambda entry: substitute(body, {variable: entry}), array))


def _indexed(convert: Converter, total: Any) -> Term:
    """In SymPy a sum from a to b < a - 1 is minus that from b + 1 to a - 1, and a product is the inverse."""
    *inner, (index, first, last) = total.limits
    body = total.func(total.function, *inner) if inner else total.function
    op = Op.SUM if isinstance(total, sp.Sum) else Op.PRODUCT
    count = convert.ranged(last - first + 1)
    forward = _over_range(convert, op, body, index, first, last)
    if count.is_extended_nonnegative:
        return forward
    backward = _over_range(convert, op, body, index, last + 1, first - 1)
    if count.is_extended_negative:
        return b.negate(backward) if op is Op.SUM else b.divide(ONE, backward)
    # One of the two ranges is always empty.
    return b.subtract(forward, backward) if op is Op.SUM else b.divide(forward, backward)


def _over_range(convert: Converter, op: Op, body: Any, index: Any, first: Any, last: Any) -> Term:
    if first == 0 and any(entry.has(index) for entry in body.atoms(MatrixElement)):  # SymPy counts from 0
        body, first, last = body.xreplace({index: index - 1}), first + 1, last + 1
    limits = convert.each((first, last))
    with convert.binding(index, Domain.INTEGER, (first, last)) as variable:
        return b.node(op, variable, convert(body), *limits)


def _integral(convert: Converter, integral: Any) -> Term:
    *inner, (symbol, *ends) = integral.limits
    if len(ends) != 2:
        raise InputError(f"an integral needs both of its limits: {_brief(integral)}")
    body, limits = sp.Integral(integral.function, *inner) if inner else integral.function, convert.each(ends)
    with convert.binding(symbol, Domain.REAL) as variable:
        return b.integral(variable, convert(body), *limits)


def _derivative(convert: Converter, derivative: Any) -> Term:
    term = convert(derivative.expr)
    for symbol, count in derivative.variable_count:
        if not count.is_Integer or count > b.MOST_DEPTH:
            raise InputError(f"the order of a derivative must be a small number, not {count}")
        for order in [2] * (int(count) // 2) + [1] * (int(count) % 2):
            term = b.derivative(convert.variable(symbol), term, order)
    return term


def _limit(convert: Converter, limit: Any) -> Term:
    body, symbol, target, side = limit.args
    goal = convert(target)
    with convert.binding(symbol, Domain.INTEGER if symbol.is_integer else Domain.REAL) as variable:
        return b.limit(
            variable, convert(body), goal, "" if target.is_infinite or str(side) == "+-" else str(side)
        )


def _templated(convert: Converter, node: Any) -> Term:
    sizes = node.sizes()
    values = {
        variable: convert.symbols.size(value) if variable in sizes and not convert._bound else convert(value)
        for variable, value in node.values().items()
    }
    return substitute(node.term, {old: new for old, new in values.items() if old is not new})


def _member(convert: Converter, member: Any) -> Term:
    if len(member.indices) != 1:
        raise InputError(f"{member} has several indices: use a MatrixSymbol")
    return b.member(convert.symbols.term(member.base), convert(member.indices[0]))


def _entry(convert: Converter, entry: Any) -> Term:
    """SymPy counts from 0, and a negative number counts from the end."""
    pairs = zip((entry.i, entry.j), entry.parent.shape, strict=True)
    places = (index + 1 + (size if index.is_Integer and index < 0 else 0) for index, size in pairs)
    return b.entry(*convert.each((entry.parent, *places)))


def _shape(convert: Converter, matrix: Any) -> Shape:
    return Shape(*map(convert.symbols.size, matrix.shape))


def _ones(convert: Converter, matrix: Any) -> Term:
    rows, columns = _shape(convert, matrix)
    return b.ones(rows) if columns is ONE else b.multiply(b.ones(rows), b.transpose(b.ones(columns)))


def _predicate(convert: Converter, applied: Any) -> Term:
    rule = _PREDICATES.get(str(applied.function.name))
    if rule is None or len(applied.arguments) != 1:
        raise InputError(
            f"Q.{applied.function.name} is outside the language; it has Q.{', Q.'.join(_PREDICATES)}"
        )
    return rule(*convert.each(applied.arguments))


def _against_zero(sign: str) -> Callable[[Term], Term]:
    return lambda term: b.relation(term, sign, b.zeros(term.shape))


_PREDICATES: dict[str, Callable[[Term], Term]] = {
    "positive": _against_zero(">"),
    "nonnegative": _against_zero(">="),
    "negative": _against_zero("<"),
    "nonpositive": _against_zero("<="),
    "nonzero": _against_zero("!="),
    "positive_definite": _against_zero("succ"),
    "symmetric": lambda term: b.equation(term, b.transpose(term)),
    "invertible": lambda term: b.relation(b.determinant(term), "!=", ZERO),
}
_RULES: dict[Any, Callable[[Converter, Any], Term]] = {
    sp.Rational: lambda c, v: b.number(Fraction(int(v.p), int(v.q))),
    sp.Float: lambda c, v: b.number(exact(Decimal(str(v)))),
    **{
        type(constant): lambda c, v, name=name: b.node(Op.CONSTANT, data=name)
        for name, constant in CONSTANTS.items()
    },
    type(-sp.oo): lambda c, v: b.negate(b.INFINITY),
    type(sp.nan): lambda c, v: _refuse("a value is NaN"),
    type(sp.I): lambda c, v: _refuse("a value is complex, and everything here is real"),
    sp.Symbol: Converter._symbol,
    sp.MatrixSymbol: Converter._symbol,
    sp.IndexedBase: lambda c, v: c.symbols.term(v),
    sp.Indexed: _member,
    Templated: _templated,
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: lambda c, v: _power(*c.each(v.args)),
    sp.UnevaluatedExpr: lambda c, v: c(v.args[0]),
    **dict.fromkeys(SYMPY_FUNCTIONS.values(), _function),
    sp.Piecewise: piecewise.piecewise,
    sp.Heaviside: piecewise.heaviside,
    **dict.fromkeys(TERMS_OF_CALLS, lambda c, v: TERMS_OF_CALLS[v.func](*c.each(v.args))),
    sp.HadamardProduct: lambda c, v: reduce(derived.hadamard, c.each(v.args)),
    ElementwiseApplyFunction: _elementwise,
    AppliedUndef: lambda c, v: b.node(Op.APPLY, *c.each(v.args), data=latex_name(v.name)),
    sp.Sum: _indexed,
    sp.Product: _indexed,
    sp.Integral: _integral,
    sp.Derivative: _derivative,
    sp.Limit: _limit,
    sp.MatPow: lambda c, v: b.power(*c.each((v.base, v.exp))),
    sp.Transpose: lambda c, v: b.transpose(c(v.arg)),
    sp.Adjoint: lambda c, v: b.transpose(c(v.arg)),
    sp.Trace: lambda c, v: b.trace(c(v.arg)),
    sp.Determinant: lambda c, v: b.determinant(c(v.arg)),
    sp.Identity: lambda c, v: b.identity(_shape(c, v).rows),
    sp.ZeroMatrix: lambda c, v: b.zeros(_shape(c, v)),
    sp.OneMatrix: _ones,
    sp.BlockMatrix: lambda c, v: b.matrix([c.each(row) for row in v.blocks.tolist()]),
    MatrixElement: _entry,
    Relational: lambda c, v: c.relation(v.lhs, v.rel_op.replace("==", "="), v.rhs),
    sp.And: lambda c, v: b.all_of(*map(c, v.args)),
    sp.AppliedPredicate: _predicate,
    BooleanAtom: lambda c, v: _refuse(_ALREADY_DECIDED.format(v)),
}
