"""From the resolved tree to terms: the rules that claims and documents share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from symrisk.budget import spend
from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, Domain, Op, Shape, Term, build, derived, events, substitute, subterms
from symrisk.language.conditions import picks
from symrisk.language.densities import one_norm
from symrisk.language.functions import FUNCTIONS
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.operators import OPERATORS
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.sizes import Sizes

NORMS_IN_LANGUAGE = ("", "1", "2", "F")
_CONSTANTS = {"e": build.E, "pi": build.PI, "infinity": build.INFINITY}
_OF_EVENTS = {"bigcup": events.some, "bigcap": events.every}


class Lowering(ABC):
    """A subclass says what names stand for. Notation outside the language raises `ReadError`."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes

    @abstractmethod
    def particular(self, expr: Expr) -> Term:
        """A name, a call or a binder."""

    @abstractmethod
    def given(self, moment: tree.Moment) -> tuple[list[Term], str | None]:
        """What a moment holds fixed, and the subscript that it prints with."""

    def term(self, expr: Expr) -> Term:
        spend(5)
        rule = _RULES.get(type(expr))
        try:
            return rule(self, expr) if rule else self.particular(expr)
        except InputError as error:
            error.place = error.place or expr.at.place
            raise

    def terms(self, exprs: Iterable[Expr]) -> list[Term]:
        return [self.term(expr) for expr in exprs]

    def constant(self, expr: tree.Constant) -> Term:
        if expr.name in _CONSTANTS:
            return _CONSTANTS[expr.name]
        sizes = [self.sizes.checked(self.term(size), size.at) for size in expr.args]
        return sized_constant(expr.name, sizes or [self.sizes.new_unknown()])

    def add(self, terms: Sequence[Term]) -> Term:
        return build.add(*self.sizes.alike(terms))

    def power(self, expr: tree.Power) -> Term:
        """tanh²(z) squares each entry."""
        base, exponent = self.terms(expr.args)
        is_on_function = (
            isinstance(expr.base, tree.Operation) and expr.base.word in FUNCTIONS and expr.base.at is expr.at
        )
        if is_on_function and base.op is Op.NAMED and not base.is_scalar:
            return derived.mapped(lambda entry: build.power(entry, exponent), base)
        return power(self.sizes, base, exponent)

    def operation(self, expr: tree.Operation) -> Term:
        operator = OPERATORS[expr.word]
        if operator.term is None:
            raise ReadError(f"{expr.at.written} is outside the language")
        arguments = self.terms(expr.args)
        if operator.arity not in (None, len(arguments)):
            raise ReadError(f"{expr.word} does not take {len(arguments)} argument(s)")
        return operator.term(self.sizes, *arguments)

    def product(self, expr: tree.Multiply) -> Term:
        return self.sizes.product(self.terms(expr.args))

    def moment(self, expr: tree.Moment) -> Term:
        first, *second = self.terms(expr.arguments)
        given, subscript = self.given(expr)
        if any(map(events.is_event, given)):
            is_mean = expr.word == "E"
            return (
                events.mean(first, given)
                if is_mean
                else events.covariance(first, [first, *second][-1], given)
            )
        if expr.word == "E":
            return build.expectation(first, given, subscript)
        return (
            build.covariance(first, second[0], given) if second else build.variance(first, given, expr.word)
        )


_RULES: dict[type[Expr], Callable[[Lowering, Any], Term]] = {
    tree.Number: lambda self, expr: build.number(expr.value),
    tree.Constant: Lowering.constant,
    tree.Add: lambda self, expr: self.add(self.terms(expr.args)),
    tree.Negate: lambda self, expr: build.negate(self.term(expr.operand)),
    tree.Multiply: lambda self, expr: self.product(expr),
    tree.Divide: lambda self, expr: build.divide(*self.terms(expr.args)),
    tree.Power: Lowering.power,
    tree.Transpose: lambda self, expr: build.transpose(self.term(expr.operand)),
    tree.Operation: lambda self, expr: self.operation(expr),
    tree.Norm: lambda self, expr: norm(self.term(expr.operand), expr.order),
    tree.Moment: lambda self, expr: self.moment(expr),
    tree.Matrix: lambda self, expr: self.sizes.blocks([self.terms(row) for row in expr.rows]),
}


def sized_constant(name: str, sizes: Sequence[Term]) -> Term:
    if name == "identity" and len(set(sizes)) == 1:
        return build.identity(sizes[0])
    if name == "zeros" and len(sizes) <= 2:
        return build.zeros(Shape(*[*sizes, ONE][:2]))
    if name == "ones" and len(sizes) <= 2:
        return build.multiply(build.ones(sizes[0]), *(build.transpose(build.ones(s)) for s in sizes[1:]))
    raise ReadError("this subscript is not a size that fits")


def power(sizes: Sizes, base: Term, exponent: Term) -> Term:
    is_negative_number = exponent.op is Op.NEGATE and exponent.args[0].op is Op.NUMBER
    return build.power(
        sizes.square(base), build.number(-exponent.args[0].data) if is_negative_number else exponent
    )


def norm(inside: Term, order: str) -> Term:
    if order not in NORMS_IN_LANGUAGE:
        raise ReadError(f"the norm with subscript {order} is outside the language")
    if order == "1":
        return one_norm(inside)
    if ONE not in inside.shape and not order:
        raise ReadError(r"the norm of a matrix needs a subscript: \|A\|_F is the Frobenius norm")
    if ONE not in inside.shape and order == "2":
        raise ReadError(
            r"the spectral norm of a matrix is outside the language; \|A\|_F is the Frobenius norm"
        )
    return build.norm(inside)


def picked(whole: Term, indices: Sequence[Term | None]) -> Term:
    """An entry of a vector or a matrix. With None for one index, a row or a column."""
    match indices:
        case [Term() as index] if ONE in whole.shape:
            return build.entry(whole, index) if whole.is_column else build.entry(whole, ONE, index)
        case [Term() as row, Term() as column]:
            return build.entry(whole, row, column)
        case [Term() as row, None]:
            return build.node(Op.ROW, whole, row)
        case [None, Term() as column]:
            return build.node(Op.COLUMN, whole, column)
    raise ReadError("these indices do not fit")


def index_ranges(root: Term, index: Term) -> list[Term | None]:
    """The sizes that an index runs over in a term. None stands for a use such as x_{i+1}."""
    found: dict[Term | None, None] = {}
    pending, seen = [root], {root}
    while pending:
        term = pending.pop()
        for position, size in picks(term):
            if index in position.free:
                found[size if position is index else None] = None
        fresh = [arg for arg in dict.fromkeys(term.args) if index in arg.free and arg not in seen]
        seen.update(fresh)
        pending += fresh
    return list(found)


def ranged(word: str, index: Term, body: Term, ends: tuple[Term, Term], skipped: Sequence[Term] = ()) -> Term:
    """A sum or a product, which may skip one index."""
    if word in _OF_EVENTS:
        if skipped or not events.is_event(body):
            raise ReadError(rf"\{word} takes an event for each index of a range")
        return _OF_EVENTS[word](index, body, *ends)
    if events.is_event(body):
        raise ReadError(r"an event is no number: its indicator is \mathbf{1}_A")
    op = Op.SUM if word == "sum" else Op.PRODUCT
    if any(index in size.free for size in body.shape):
        raise ReadError("the size of a summand cannot depend on the index")
    if not skipped:
        return build.node(op, index, body, *ends)
    hole = skipped[0]
    is_index = hole is ONE or hole is ends[1] or (hole.op is Op.SYMBOL and hole.domain is Domain.INTEGER)
    is_whole = ends[0] is ONE and index_ranges(body, index) in ([], [ends[1]])
    if len(skipped) > 1 or not is_index or not is_whole:
        raise ReadError("a sum may skip one index, out of the whole range")
    if op is Op.SUM and not any(_may_be_undefined(part, index) for part in subterms(body)):
        return build.subtract(build.summation(index, body, *ends), substitute(body, {index: hole}))
    before = build.node(op, index, body, ends[0], build.subtract(hole, ONE))
    after = build.node(op, index, body, build.add(hole, ONE), ends[1])
    return build.add(before, after) if op is Op.SUM else build.multiply(before, after)


def _may_be_undefined(term: Term, index: Term) -> bool:
    if term.op is Op.DIVIDE:
        return index in term.args[1].free
    if term.op is Op.POWER:
        exponent = term.args[1]
        is_natural = exponent.op is Op.NUMBER and exponent.data.denominator == 1 and exponent.data >= 0
        return index in term.free and not is_natural
    return term.op is Op.FUNCTION and term.data in ("log", "sqrt") and index in term.free
