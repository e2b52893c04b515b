"""The terms of a document's names, and the unknown functions that stand for what the language lacks.

An abstraction takes as arguments all that it could vary with, so a proof about it holds of the original.
"""

from __future__ import annotations

from abc import ABC
from collections.abc import Iterator, Sequence
from contextlib import suppress

from symrisk import language
from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, Domain, Op, Term, build
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.lowering import Lowering, picked
from symrisk.reading.resolver.randomness import is_moment
from symrisk.reading.resolver.shapes import Shapes
from symrisk.reading.resolver.symbols import Form, Symbol
from symrisk.reading.resolver.tree import UNSTATED, Expr
from symrisk.reading.sizes import Sizes, as_size

GAMMA = Symbol(r"\Gamma", arity=1)
_COUNTERS = frozenset("kmn")  # as exponents


class Abstractor(Lowering, ABC):
    def __init__(self, trees: Sequence[Expr], shapes: Shapes, random: frozenset[Symbol]) -> None:
        super().__init__(Sizes())
        parts = list(tree.walk(*trees))
        varying = [part for part in parts if isinstance(part, tree.Derivative | tree.Optimum)]
        self.shapes, self.random, self.domains = shapes, random, _domains(parts, shapes)
        self.averaged = set(tree.walk(*filter(is_moment, parts)))
        self.varied = {part.variable.symbol for part in varying if isinstance(part.variable, tree.Variable)}
        self.symbols: dict[Symbol, Term] = {}
        self.bound: dict[Symbol, Term] = {}
        self.names: dict[object, str] = {}
        self.abstracted: dict[Expr, None] = {}
        self.abstractions: dict[tuple[object, ...], Term] = {}

    def name(self, key: object, latex: str) -> str:
        """Different things get different names, which may print alike."""
        if key not in self.names:
            while latex in self.names.values():
                latex += "{}"
            self.names[key] = latex
        return self.names[key]

    def size(self, size: Expr) -> Term:
        outer, self.bound = self.bound, {}
        found = as_size(self.term(size))
        self.bound = outer
        return found or build.size(self.name(size, "n"))

    def shape(self, expr: Expr | Symbol) -> language.Shape:
        shape = self.shapes.of.get(expr) if isinstance(expr, Symbol) else self.shapes.parts.get(expr)
        if shape is None and isinstance(expr, Expr):
            raise InputError("the shape of this is not known", expr.at.place)
        return language.Shape(*map(self.size, shape)) if shape else language.SCALAR

    def variable(self, symbol: Symbol) -> Term:
        """A symbol or a family. Scalar members are entries if they have two indices, or are varied."""
        if symbol not in self.symbols:
            domain = Domain.RANDOM if symbol.stem in self.random else Domain.REAL
            name, counts = (
                self.name(symbol, symbol.latex),
                [self.size(c) for c in self.shapes.counts.get(symbol, ())],
            )
            shape = language.SCALAR if symbol in self.domains else self.shape(symbol)
            if counts and self._has_entries(symbol):
                self.symbols[symbol] = build.symbol(name, counts[0], [*counts, ONE][1], domain)
            elif counts:
                self.symbols[symbol] = build.family(name, counts[0], shape, domain)
            else:
                self.symbols[symbol] = build.symbol(name, *shape, self.domains.get(symbol, domain))
        return self.symbols[symbol]

    def _has_entries(self, member: Symbol) -> bool:
        return self.shape(member) == language.SCALAR and (len(member.indices) == 2 or member in self.varied)

    def _is_sequence(self, member: Symbol) -> bool:
        most = 2 if self._has_entries(member) else 1
        return member in self.shapes.sequences or len(member.indices) > most

    def reference(self, expr: tree.Variable) -> Term:
        symbol = expr.symbol
        if not expr.args:
            if pinned := self.shapes.pinned.get(expr):
                return self.term(pinned)
            return self.bound.get(symbol) or self.variable(symbol)
        indices = [None if index == UNSTATED else self.term(index) for index in expr.args]
        if whole := self.shapes.wholes.get(symbol):
            array = self.bound.get(whole) or self.variable(whole)
            is_row = len(indices) == 1 and not array.is_column
            return build.transpose(picked(array, [*indices, None])) if is_row else picked(array, indices)
        if self._is_sequence(symbol):
            return self.call(expr)
        found = self.variable(symbol)
        return (
            build.member(found, self.term(expr.args[0])) if found.op is Op.FAMILY else picked(found, indices)
        )

    def call(self, expr: tree.Variable | tree.Call) -> Term:
        if expr.symbol == GAMMA and self.shape(expr) == self.shape(expr.args[0]) == language.SCALAR:
            return build.function("gamma", self.term(expr.args[0]))
        key = (expr.symbol, expr.separators if isinstance(expr, tree.Call) else None)
        self.abstracted[expr] = None
        arguments = self.terms(expr.args) + (self._bound_in(expr) if expr.symbol.is_macro else [])
        return self.applied(
            key, expr.symbol.latex, arguments, expr.symbol.stem in self.random, self.shape(expr)
        )

    def applied(
        self, key: object, latex: str, arguments: list[Term], is_random: bool, shape: language.Shape
    ) -> Term:
        arguments = [self.sizes.settled(argument, ()) for argument in arguments]
        name = self.name((key, shape, tuple(argument.shape for argument in arguments)), latex)
        if not arguments:
            return build.symbol(name, *shape, Domain.RANDOM if is_random else Domain.REAL)
        chance = (
            [build.symbol(self.name(Domain.RANDOM, r"\omega"), domain=Domain.RANDOM)] if is_random else []
        )
        return build.node(Op.APPLY, *arguments, *chance, data=name, shape=shape)

    # Abstraction

    def term(self, expr: Expr) -> Term:
        key = (expr, *self.bound.items())
        if key not in self.abstractions:
            try:
                return super().term(expr)
            except ReadError:
                self.abstractions[key] = self.abstraction(expr)
        return self.abstractions[key]

    def abstraction(self, expr: Expr) -> Term:
        """A function of its operands if it has some and binds nothing, so that (a + b)! is (b + a)!."""
        self.abstracted[expr] = None
        shape, latex = self.shape(expr), f"[{' '.join(expr.at.written.split())}]"
        is_template = isinstance(expr, tree.Opaque) and expr.is_template and expr not in self.averaged
        if is_template or isinstance(expr, tree.Operation | tree.Norm | tree.Relation | tree.Entry):
            is_symmetric = isinstance(expr, tree.Operation) and expr.word in ("intersection", "union", "and")
            operands = self.terms(sorted(expr.args, key=repr) if is_symmetric else expr.args)
            with suppress(ReadError):  # an I among them may have no size
                return self.applied((type(expr), expr.data), latex, operands, False, shape)
        return self.applied(expr, latex, self.varying_in(expr), self.is_random(expr), shape)

    def varying_in(self, *exprs: Expr) -> list[Term]:
        """The bound variables and the free indices that some trees may vary with."""
        free = dict.fromkeys(s for expr in exprs for s in tree.free_symbols(expr) if s not in self.bound)
        return self._bound_in(*exprs) + [
            self.variable(s) for s in free if self.domains.get(s) is Domain.INTEGER
        ]

    def is_random(self, *exprs: Expr) -> bool:
        """Whether they may be."""
        for part in tree.walk(*exprs):
            if isinstance(part, tree.Variable | tree.Call) and part.symbol.stem in self.random:
                return True
            if isinstance(part, tree.Moment) or (isinstance(part, tree.Opaque) and part in self.averaged):
                return True
        return False

    def _bound_in(self, *exprs: Expr) -> list[Term]:
        """A macro may hide any letter."""
        moments = [part for part in tree.walk(*exprs) if isinstance(part, tree.Moment)]
        symbols = tree.symbols(*exprs) + [symbol for moment in moments for symbol in moment.over]
        letters, hides = {symbol.letter.lower() for symbol in symbols}, any(s.is_macro for s in symbols)
        return [term for symbol, term in self.bound.items() if hides or symbol.letter.lower() in letters]


def _domains(parts: Sequence[Expr], shapes: Shapes) -> dict[Symbol, Domain]:
    """The letters that are whole numbers: indices, sizes, limits of sums, and exponents that count."""
    indices: list[Expr] = []
    sizes: list[Expr] = []
    counters: list[Expr] = []
    for part in parts:
        if isinstance(part, tree.Variable) and part.symbol not in shapes.sequences:
            indices += part.args
        elif isinstance(part, tree.Variable | tree.Call):
            letters = tree.walk(*part.args[: len(part.symbol.indices)])
            indices += [i for i in letters if isinstance(i, tree.Variable) and i.symbol.letter in "ijkl"]
        elif isinstance(part, tree.Entry):
            indices += part.indices
        elif isinstance(part, tree.Sum | tree.Stacked):
            indices += [part.first, *([part.variable] if part.last != UNSTATED else [])]
            sizes.append(part.last)
        elif isinstance(part, tree.Constant):
            sizes += part.args
        elif isinstance(part, tree.Power):
            is_matrix = part in shapes.parts and shapes.parts[part].rows != tree.ONE
            exponents = _letters([part.exponent])
            counters += [
                tree.Variable((), s)
                for s in exponents
                if s.letter in _COUNTERS or (is_matrix and s.letter == "t")
            ]
    found = dict.fromkeys(_letters(counters), Domain.NATURAL) | dict.fromkeys(_letters(sizes), Domain.SIZE)
    found |= dict.fromkeys(_letters(indices), Domain.INTEGER) | dict.fromkeys(shapes.sizes, Domain.SIZE)
    return {
        s: domain for s, domain in found.items() if s not in shapes.of or shapes.of[s].form is Form.SCALAR
    }


def _letters(exprs: Sequence[Expr]) -> Iterator[Symbol]:
    """Those that are terms or factors, as in 2n - 1."""
    for expr in exprs:
        if isinstance(expr, tree.Variable) and not expr.args:
            yield expr.symbol
        elif isinstance(expr, tree.Add | tree.Negate | tree.Multiply):
            yield from _letters(expr.args)
