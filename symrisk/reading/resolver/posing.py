"""From a document's trees to a problem. What the language lacks becomes an unknown function.

An abstraction takes as arguments all that it could vary with, so a proof about it holds of the original.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from symrisk import language
from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, Domain, Given, Op, Problem, Term, build
from symrisk.language.conditions import is_integer
from symrisk.language.laws import LAWS
from symrisk.reading.properties import MEASURES, PROPERTY_RULES
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.dependence import Dependence
from symrisk.reading.resolver.lowering import Lowering, index_ranges, picked, ranged
from symrisk.reading.resolver.randomness import Randomness, common_law, is_moment
from symrisk.reading.resolver.shapes import Shapes
from symrisk.reading.resolver.symbols import Form, Symbol
from symrisk.reading.resolver.tree import UNSTATED, Expr
from symrisk.reading.sizes import Sizes, as_size

_COUNTERS = frozenset("kmn")  # as exponents


class Posed(NamedTuple):
    problem: Problem
    abstracted: tuple[Expr, ...]  # if there are any, a counterexample to the problem means nothing
    dropped: tuple[int, ...]  # the positions of the hypotheses that could not be stated
    symbols: dict[Symbol, Term]


def pose(goal: Expr, hypotheses: Sequence[Expr], shapes: Shapes, randomness: Randomness) -> Posed:
    """`shapes` and `randomness` are of the goal and the hypotheses together.

    An index that nothing binds takes every value in its range. Raises `InputError` if the goal has no term.
    """
    poser = _Poser([goal, *hypotheses], shapes, randomness)
    question, givens, dropped = poser.closed(goal, False), [], []
    for position, hypothesis in enumerate(hypotheses):
        try:
            givens.append(Given(hypothesis.at.written, (poser.closed(hypothesis, True),)))
        except InputError:
            dropped.append(position)
    return Posed(Problem(tuple(givens), question), tuple(poser.abstracted), tuple(dropped), poser.symbols)


class _Poser(Lowering):
    def __init__(self, trees: Sequence[Expr], shapes: Shapes, randomness: Randomness) -> None:
        super().__init__(Sizes())
        self.shapes, self.dependence = shapes, Dependence(trees, shapes)
        self.law = common_law(trees, randomness)
        self.random = randomness.random - self.law.held
        self.parts = list(tree.walk(*trees))
        self.domains = _domains(self.parts, shapes)
        self.averaged = set(tree.walk(*filter(is_moment, self.parts)))
        self.varied = {symbol for part in self.parts if isinstance(part, tree.Derivative | tree.Optimum)
                       for symbol in tree.symbols(part.variable)[:1]}  # fmt: skip
        self.symbols: dict[Symbol, Term] = {}
        self.bound: dict[Symbol, Term] = {}
        self.names: dict[object, str] = {}
        self.abstracted: dict[Expr, None] = {}

    # Names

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

    def _variable(self, expr: tree.Variable) -> Term:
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
            return self._call(expr)
        found = self.variable(symbol)
        return (
            build.member(found, self.term(expr.args[0])) if found.op is Op.FAMILY else picked(found, indices)
        )

    def _call(self, expr: tree.Variable | tree.Call) -> Term:
        key = (expr.symbol, expr.separators if isinstance(expr, tree.Call) else None)
        self.abstracted[expr] = None
        arguments = self.terms(expr.args) + (self._bound_in(expr) if expr.symbol.is_macro else [])
        return self._applied(
            key, expr.symbol.latex, arguments, expr.symbol.stem in self.random, self.shape(expr)
        )

    def _applied(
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
        try:
            return super().term(expr)
        except ReadError:
            return self.abstraction(expr)

    def abstraction(self, expr: Expr) -> Term:
        self.abstracted[expr] = None
        shape, latex = self.shape(expr), f"[{' '.join(expr.at.written.split())}]"
        if isinstance(expr, tree.Operation | tree.Norm | tree.Relation | tree.Entry | tree.Unstated):
            try:
                return self._applied((type(expr), expr.data), latex, self.terms(expr.args), False, shape)
            except ReadError:
                pass  # an I in it has no size
        free = [symbol for symbol in tree.free_symbols(expr) if self.domains.get(symbol) is Domain.INTEGER]
        arguments = self._bound_in(expr) + [
            self.variable(symbol) for symbol in free if symbol not in self.bound
        ]
        is_random = any(symbol.stem in self.random for symbol in tree.symbols(expr))
        is_random |= any(isinstance(part, tree.Opaque) and part in self.averaged for part in tree.walk(expr))
        is_random |= isinstance(expr, tree.Moment)
        return self._applied(expr, latex, arguments, is_random, shape)

    def _bound_in(self, expr: Expr) -> list[Term]:
        """The variables of enclosing binders that a tree may vary with. A macro may hide any letter."""
        symbols = tree.symbols(expr) + [
            s for p in tree.walk(expr) if isinstance(p, tree.Moment) for s in p.over
        ]
        letters, hides = {symbol.letter.lower() for symbol in symbols}, any(s.is_macro for s in symbols)
        return [term for symbol, term in self.bound.items() if hides or symbol.letter.lower() in letters]

    def particular(self, expr: Expr) -> Term:
        match expr:
            case tree.Variable() if not expr.symbol.is_macro or not self.bound or expr.symbol in self.bound:
                return self._variable(expr)
            case tree.Call():
                return self._call(expr)
            case tree.Entry():
                return picked(
                    self.term(expr.whole), [None if i == UNSTATED else self.term(i) for i in expr.indices]
                )
            case tree.Sum():
                return self._sum(expr)
            case tree.Derivative() | tree.Limit() | tree.Optimum() if self.dependence.is_plain(expr):
                return self._varying(expr)
        raise ReadError("this is outside the language")

    def given(self, moment: tree.Moment) -> tuple[list[Term], str | None]:
        own = [condition for condition in moment.conditions if condition not in self.law.conditions]
        has_events = any(isinstance(condition, tree.Relation | tree.Opaque) for condition in own)
        if has_events or moment.subscript != self.law.subscript:
            raise ReadError("a moment under another law is outside the language")
        return self.terms(own), None

    # Binders

    @contextmanager
    def binding(self, symbol: Symbol, term: Term) -> Iterator[None]:
        outer, self.bound = self.bound, self.bound | {symbol: term}
        try:
            yield
        finally:
            self.bound = outer

    def _sum(self, expr: tree.Sum) -> Term:
        """A condition becomes an unknown weight, and a letter that is no index runs over unknown values."""
        if not isinstance(expr.variable, tree.Variable):
            raise ReadError("an index is a single letter")
        symbol = expr.variable.symbol
        first = ONE if expr.first == UNSTATED else self.term(expr.first)
        last = self.size(self.shapes.ranges[expr]) if expr.last == UNSTATED else self.term(expr.last)
        if not all(end is build.INFINITY or is_integer(end) for end in (first, last)):
            raise ReadError("a limit of a sum must be an integer")
        index = value = build.symbol(
            self.name((symbol, len(self.bound)), symbol.latex), domain=Domain.INTEGER
        )
        if expr.last == UNSTATED and self.domains.get(symbol) is not Domain.INTEGER:
            self.abstracted[expr] = None
            value = self._applied((symbol, tree.Sum), symbol.latex, [index], False, self.shape(symbol))
        with self.binding(symbol, value):
            holes = [
                c.right for c in expr.conditions if c == tree.Relation((expr.variable, c.args[-1]), "!=")
            ]
            holes = holes if value is index else []
            body, weights = self.term(expr.body), self.terms(expr.conditions) if not holes else []
            if (holes and len(holes) < len(expr.conditions)) or (weights and expr.word != "sum"):
                raise ReadError("this condition is outside the language")
            return ranged(expr.word, index, build.multiply(*weights, body), (first, last), self.terms(holes))

    def _varying(self, expr: tree.Derivative | tree.Limit | tree.Optimum) -> Term:
        """By an entry, a derivative is an entry of the gradient."""
        target = self.term(expr.variable)
        is_entry = target.op is Op.ENTRY and isinstance(expr, tree.Derivative) and expr.order == 1
        variable = target.args[0] if is_entry else target
        is_real = variable.op is Op.SYMBOL and variable.domain is Domain.REAL
        is_counter = (
            isinstance(expr, tree.Limit) and variable.op is Op.SYMBOL and variable.domain is not Domain.RANDOM
        )
        if not (is_real or is_counter) or not isinstance(expr.variable, tree.Variable):
            raise ReadError("this variable is outside the language")
        with self.binding(self.shapes.wholes.get(expr.variable.symbol, expr.variable.symbol), variable):
            body = self.term(expr.body)
            constraints = (
                [self.statement(c) for c in expr.constraints] if isinstance(expr, tree.Optimum) else []
            )
        if isinstance(expr, tree.Optimum):
            return build.optimum(expr.word, variable, body, constraints)
        if isinstance(expr, tree.Limit):
            return build.limit(variable, body, self.term(expr.target), expr.side)
        if not (variable.is_scalar or body.is_scalar) or (is_entry and expr.point != expr.variable):
            raise ReadError("a derivative of a vector by a vector is outside the language")
        if is_entry:
            return build.entry(build.derivative(variable, body), *target.args[1:])
        return build.node(Op.DERIVATIVE, variable, body, self.term(expr.point), data=expr.order)

    # Statements

    def closed(self, root: Expr, is_hypothesis: bool) -> Term:
        """What is assumed of Cov(x_i, x_j) is meant for i ≠ j."""
        is_statement = isinstance(root, tree.Relation | tree.Distributed | tree.Independent | tree.Property)
        term = self.statement(root) if is_statement or is_hypothesis else self.term(root)
        term = self.sizes.settled(term, self.names.values())
        free = [
            s for s in tree.free_symbols(root) if is_statement and s in self.symbols and s.letter in "ijkl"
        ]
        ranges = {self.symbols[symbol]: index_ranges(term, self.symbols[symbol]) for symbol in free}
        indices = [
            i for i, found in ranges.items() if i.domain is Domain.INTEGER and len(found) == 1 and found[0]
        ]
        is_pair = is_hypothesis and len(indices) == 2 and any(map(is_moment, tree.walk(root)))
        guards = [build.relation(indices[0], "!=", indices[1])] if is_pair else []
        for index in reversed(indices):
            term, guards = build.for_all(index, term, ONE, ranges[index][0] or ONE, guards), []
        return term

    def statement(self, expr: Expr) -> Term:
        match expr:
            case tree.Relation() if expr.sign != "in":
                left, right = self.sizes.alike(self.terms(expr.args))
                if expr.sign[0] in "<>" and not left.is_scalar:
                    raise ReadError("between arrays this may be entrywise or the semidefinite order")
                return build.relation(left, expr.sign.removeprefix(":"), right)
            case tree.Property() if expr.word in PROPERTY_RULES:
                return build.all_of(*PROPERTY_RULES[expr.word](self.term(expr.subject)))
            case tree.Property() if expr.word in MEASURES:
                subject, value = self.terms(expr.args)
                return build.equation(*self.sizes.alike([MEASURES[expr.word](subject), value]))
            case tree.Independent():
                return build.independent(
                    *(self.terms(expr.args) if expr.args[1:] else [self._family(expr.args[0])])
                )
            case tree.Distributed():
                return self._law(expr)
        raise ReadError("this statement is outside the language", expr.at.place)

    def _family(self, member: Expr, may_be_array: bool = False) -> Term:
        term = self.term(member)
        is_typical = all(isinstance(index, tree.Variable) for index in member.args)
        if not is_typical or not (term.op is Op.MEMBER or (may_be_array and term.op is Op.ENTRY)):
            raise ReadError("expected the typical member of a family", member.at.place)
        return term.args[0]

    def _law(self, expr: tree.Distributed) -> Term:
        subject, *parameters = self.terms(expr.args)
        if LAWS[expr.law].by_moments and len(parameters) == 2:
            shapes = (subject.shape, language.Shape(subject.shape.rows, subject.shape.rows))
            parameters = list(map(self.sizes.shaped, parameters, shapes))
        law = build.node(Op.LAW, subject, *parameters, data=expr.law)
        if not expr.iid or not expr.subject.args:
            return law
        if set(tree.symbols(*expr.subject.args)) & set(tree.symbols(*expr.parameters)):
            return build.all_of(law, build.independent(self._family(expr.subject)))
        return build.node(Op.IID, self._family(expr.subject, True), *parameters, data=expr.law)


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
        elif isinstance(part, tree.Sum):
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
