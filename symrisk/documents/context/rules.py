"""Equations used from left to right: a definition is unfolded, and an earlier result is put in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from symrisk.budget import spend
from symrisk.documents.context import trees
from symrisk.documents.context.facts import Fact
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    Binder,
    Call,
    Derivative,
    Entry,
    Expr,
    Integral,
    Power,
    Sum,
    Variable,
    walk,
)

Binding = dict[Symbol, Expr]
# p(x) and p(y) are different functions, so a formula for one is not a formula for the other.
DENSITIES = frozenset(
    {"p", "P", "q", r"\mathbb{P}", r"\operatorname{Pr}", r"\mathcal{P}", r"\operatorname{P}"}
)


@dataclass(eq=False)
class Rule:
    """`parameters` match anything: the free indices of the pattern, and the arguments of a function."""

    pattern: Expr
    value: Expr
    fact: Fact
    is_exact: bool = False  # it has no parameters
    parameters: frozenset[Symbol] = field(init=False)
    needed: frozenset[Symbol] = field(init=False)  # by any tree that has an instance in it
    results: dict[Expr, Expr] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        found = {
            index.symbol for index in trees.free_indices(self.pattern) if index.symbol.letter not in "nN"
        }
        found |= {
            s for part in walk(self.pattern) if isinstance(part, Sum) for s in trees.mentioned(part.variable)
        }
        if isinstance(self.pattern, Call) and self.pattern.symbol.letter not in DENSITIES:
            arguments = [a.symbol for a in self.pattern.arguments if isinstance(a, Variable) and not a.args]
            is_general = all(symbol.stem in trees.stems(self.value) for symbol in arguments)
            found |= set(arguments) if is_general else set()
        self.parameters = frozenset(() if self.is_exact else found)
        self.needed = trees.mentioned(self.pattern) - self.parameters

    @property
    def is_backward(self) -> bool:
        return self.pattern is self.fact.statement.args[-1]

    @property
    def is_recurrence(self) -> bool:
        return trees.symbol_of(self.pattern) in trees.mentioned(self.value)

    def instance(self, expr: Expr) -> Expr | None:
        binding: Binding = {}
        if type(expr) is not type(self.pattern) or not self._matches(self.pattern, expr, binding):
            return None
        return substituted(self.value, {s: new for s, new in binding.items() if new != Variable((), s)})

    def _matches(self, pattern: Expr, expr: Expr, binding: Binding) -> bool:
        if isinstance(pattern, Variable) and pattern.symbol in self.parameters and not pattern.args:
            return binding.setdefault(pattern.symbol, expr) == expr
        if (
            type(pattern) is not type(expr)
            or len(pattern.args) != len(expr.args)
            or pattern.data != expr.data
        ):
            return False
        return all(self._matches(p, e, binding) for p, e in zip(pattern.args, expr.args, strict=True))

    def applied(self, expr: Expr) -> Expr:
        """Everywhere, except to a variable that is bound there."""
        if not self.needed <= trees.mentioned(expr):
            return expr
        if expr not in self.results:
            self.results[expr] = self._applied(expr)
        return self.results[expr]

    def _applied(self, expr: Expr) -> Expr:
        spend(10)
        if (new := self.instance(expr)) is not None:
            return new
        if (
            isinstance(expr, Binder)
            and isinstance(self.pattern, Variable | Power)
            and self.needed & trees.mentioned(expr.variable)
        ):
            return expr
        args = tuple(map(self.applied, expr.args))
        return (
            expr
            if all(new is old for new, old in zip(args, expr.args, strict=True))
            else expr.with_args(args)
        )


def rules_of(fact: Fact) -> Iterator[Rule]:
    if not trees.is_equation(fact.statement):
        return
    left, right = fact.statement.args
    is_forward = bool(trees.mentioned(left)) and left not in walk(right)
    if is_forward:
        yield Rule(left, right, fact)
    is_backward = not is_forward or isinstance(right, Variable | Call)
    if is_backward and trees.mentioned(right) and right not in walk(left):
        yield Rule(right, left, fact)
    if is_forward and isinstance(left, Call) and not left.indices and left.symbol.letter not in DENSITIES:
        yield Rule(Variable((), left.symbol._replace(arity=0)), right, fact)  # the L of ∂L/∂w


def substituted(expr: Expr, binding: Mapping[Symbol, Expr]) -> Expr:
    """A member follows its whole: with y for x, x_i becomes y_i.

    A bound variable is renamed out of the way.
    """
    if not any(symbol.stem in trees.stems(expr) for symbol in binding):
        return expr
    if isinstance(expr, Variable) and expr.symbol in binding:
        return binding[expr.symbol]
    if isinstance(expr, Binder) and isinstance(expr.variable, Variable) and not expr.variable.args:
        return _under_binder(expr, expr.variable, binding)
    args = tuple(substituted(arg, binding) for arg in expr.args)
    if isinstance(expr, Variable) and args:
        wholes = (
            binding.get(expr.symbol._replace(indices=(), bold=bold)) for bold in (expr.symbol.bold, True)
        )
        whole = next((found for found in wholes if found is not None), None)
        if isinstance(whole, Variable) and not whole.args:
            symbol = whole.symbol._replace(indices=expr.symbol.indices, bold=expr.symbol.bold)
            return replace(expr, args=args, symbol=symbol)
        if whole is not None:
            return Entry((whole, *args))
    return expr.with_args(args)


def _under_binder(binder: Binder, variable: Variable, binding: Mapping[Symbol, Expr]) -> Expr:
    inside = {symbol: value for symbol, value in binding.items() if symbol != variable.symbol}
    taken = trees.mentioned(*inside.values())
    if variable.symbol in taken and isinstance(binder, Sum | Integral | Derivative):
        fresh = variable.symbol
        while fresh in taken | trees.mentioned(binder):
            fresh = fresh._replace(primes=fresh.primes + 1)
        inside[variable.symbol] = Variable((), fresh)
    return binder.with_args(
        substituted(arg, binding if position in binder.outside else inside)
        for position, arg in enumerate(binder.args)
    )
