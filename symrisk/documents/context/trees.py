"""Questions about resolved trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps

from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    Binder,
    Call,
    Constant,
    Distributed,
    Entry,
    Expr,
    Independent,
    Integral,
    Moment,
    Negate,
    Opaque,
    Relation,
    Stacked,
    Sum,
    Variable,
    walk,
)

Question = Callable[[Expr], frozenset[Symbol]]


def _kept(question: Question) -> Question:
    """Keep the answer on the node. A table by equality would compare whole trees at each hit."""
    name = question.__name__

    @wraps(question)
    def kept(expr: Expr) -> frozenset[Symbol]:
        answers = vars(expr)
        if name not in answers:
            answers[name] = question(expr)
        found: frozenset[Symbol] = answers[name]
        return found

    return kept


def _union(of_one: Question, roots: tuple[Expr, ...]) -> frozenset[Symbol]:
    return of_one(roots[0]) if len(roots) == 1 else frozenset().union(*map(of_one, roots))


@_kept
def _mentioned(expr: Expr) -> frozenset[Symbol]:
    inner = _union(_mentioned, expr.args)
    return inner | {expr.symbol} if isinstance(expr, Variable | Call) else inner


@_kept
def _stems(expr: Expr) -> frozenset[Symbol]:
    return frozenset(symbol.stem for symbol in _mentioned(expr))


@_kept
def _index_symbols(expr: Expr) -> frozenset[Symbol]:
    inner = _union(_index_symbols, expr.args)
    indices = (
        expr.args if isinstance(expr, Variable) else expr.indices if isinstance(expr, Call | Entry) else ()
    )
    return inner | mentioned(*indices)


@_kept
def _limit_symbols(expr: Expr) -> frozenset[Symbol]:
    inner = _union(_limit_symbols, expr.args)
    return inner | mentioned(expr.first, expr.last) if isinstance(expr, Sum | Stacked) else inner


@_kept
def _names(expr: Expr) -> frozenset[Symbol]:
    if isinstance(expr, Variable):
        return frozenset([expr.symbol.stem])
    if isinstance(expr, Call):
        return _union(_names, expr.arguments) | {expr.symbol.stem}
    if isinstance(expr, Sum | Integral | Stacked):
        limits = _union(_names, expr.args[2:]) if isinstance(expr, Integral) else frozenset()
        return _names(expr.body) - _stems(expr.variable) | limits
    return _names(expr.whole) if isinstance(expr, Entry) else _union(_names, expr.args)


def mentioned(*roots: Expr) -> frozenset[Symbol]:
    return _union(_mentioned, roots)


def stems(*roots: Expr) -> frozenset[Symbol]:
    return _union(_stems, roots)


def index_symbols(*roots: Expr) -> frozenset[Symbol]:
    """Those that stand in a subscript, bound or free."""
    return _union(_index_symbols, roots)


def limit_symbols(*roots: Expr) -> frozenset[Symbol]:
    """Those that stand in a limit of a sum."""
    return _union(_limit_symbols, roots)


def names(*roots: Expr) -> frozenset[Symbol]:
    """The stems that the value is about: no indices, and no variables or limits of sums."""
    return _union(_names, roots)


def size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def is_name(expr: Expr) -> bool:
    """Whether an equation could say what it means: x, x_i or f(x), but not f(2) or f(x + 1)."""
    if isinstance(expr, Call):
        return not any(is_number(argument) or isinstance(argument, Negate) for argument in expr.arguments)
    return isinstance(expr, Variable)


def is_number(expr: Expr) -> bool:
    """Whether it has no names, like 2/3 or a matrix of numbers."""
    parts = (part for part in walk(expr) if isinstance(part, Constant | Opaque))
    return not mentioned(expr) and all(isinstance(p, Constant) and p.name in ("e", "pi") for p in parts)


def is_about_chance(*roots: Expr) -> bool:
    return any(isinstance(part, Moment | Distributed | Independent) for part in walk(*roots))


def is_equation(statement: Expr) -> bool:
    return isinstance(statement, Relation) and statement.sign == "="


def equation(left: Expr, right: Expr) -> Relation:
    return Relation((left, right), "=")


def symbol_of(expr: Expr) -> Symbol | None:
    return expr.symbol if isinstance(expr, Variable | Call) else None


def unsigned(term: Expr) -> Expr:
    return term.operand if isinstance(term, Negate) else term


def free_indices(expr: Expr) -> Iterator[Variable]:
    """Each use of a letter as an index that no binder above it binds."""
    if isinstance(expr, Variable | Call | Entry):
        indices = expr.args if isinstance(expr, Variable) else expr.indices
        yield from (part for part in walk(*indices) if isinstance(part, Variable) and not part.args)
    bound = mentioned(expr.variable) if isinstance(expr, Binder) else ()
    for part in expr.args:
        yield from (index for index in free_indices(part) if index.symbol not in bound)


def span(expr: Expr) -> tuple[int, int]:
    """Where it stands in its source, with all its parts."""
    places = [part.at for part in walk(expr) if part.at.source == expr.at.source]
    return min(place.start for place in places), max(place.end for place in places)
