"""From a document's trees to a problem. What the language lacks becomes an unknown function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from symrisk import language
from symrisk.budget import spend
from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, Domain, Given, Op, Problem, Term, build, substitute, subterms
from symrisk.language.conditions import is_integer
from symrisk.language.laws import LAWS
from symrisk.language.traverse import fresh, transform
from symrisk.reading.properties import MEASURES, PROPERTY_RULES
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.abstraction import GAMMA, Abstractor
from symrisk.reading.resolver.dependence import Dependence
from symrisk.reading.resolver.lowering import index_ranges, picked, ranged
from symrisk.reading.resolver.operators import OPERATORS, Signature
from symrisk.reading.resolver.randomness import Randomness, common_law, is_moment
from symrisk.reading.resolver.shapes import Shapes
from symrisk.reading.resolver.symbols import Symbol
from symrisk.reading.resolver.tree import UNSTATED, Expr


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


def _gives_value_of_integral(trees: Sequence[Expr], dependence: Dependence) -> bool:
    """Whether one side of the goal has no integral, and every integral is of a formula between two limits.

    Elsewhere integrals are posed as sums, which keeps their linearity where no value is known.
    """
    goal, *_ = trees
    integrals = [part for part in tree.walk(*trees) if isinstance(part, tree.Integral)]
    sides = [any(isinstance(part, tree.Integral) for part in tree.walk(side)) for side in goal.args]
    return any(sides) and not all(sides) and all(_is_explicit(each, dependence) for each in integrals)


def _is_explicit(integral: tree.Integral, dependence: Dependence) -> bool:
    calls = (part for part in tree.walk(integral.body) if isinstance(part, tree.Call | tree.Moment))
    has_unknown = any(isinstance(call, tree.Moment) or call.symbol != GAMMA for call in calls)
    has_limits = UNSTATED not in (integral.first, integral.last)
    return has_limits and not has_unknown and dependence.is_plain(integral)


class _Poser(Abstractor):
    def __init__(self, trees: Sequence[Expr], shapes: Shapes, randomness: Randomness) -> None:
        self.law, self.dependence = common_law(trees, randomness), Dependence(trees, shapes)
        super().__init__(trees, shapes, randomness.random - self.law.held)
        self.evaluates_integrals = _gives_value_of_integral(trees, self.dependence)

    def particular(self, expr: Expr) -> Term:
        match expr:
            case tree.Variable() if not expr.symbol.is_macro or not self.bound or expr.symbol in self.bound:
                return self.reference(expr)
            case tree.Call():
                return self.call(expr)
            case tree.Entry():
                return picked(
                    self.term(expr.whole), [None if i == UNSTATED else self.term(i) for i in expr.indices]
                )
            case tree.Integral(args=(tree.Variable(args=()), *_)):
                return self._explicit_integral(expr) if self.evaluates_integrals else self._integral(expr)
            case tree.Stacked():
                return self._stacked(expr)
            case tree.Sum():
                return self._sum(expr)
            case tree.Derivative() | tree.Limit() | tree.Optimum() if self.dependence.is_plain(expr):
                return self._varying(expr)
        raise ReadError("this is outside the language")

    # Moments

    def given(self, moment: tree.Moment) -> tuple[list[Term], str | None]:
        return self.terms(c for c in self._own_conditions(moment) if not _is_event(c)), None

    def _own_conditions(self, moment: tree.Moment) -> list[Expr]:
        return [condition for condition in moment.conditions if condition not in self.law.conditions]

    def moment(self, expr: tree.Moment) -> Term:
        """Under its own law, a mean has an unknown weight of mean 1, and holds something unknown fixed."""
        events = tuple(filter(_is_event, self._own_conditions(expr)))
        has_subscript = expr.subscript != self.law.subscript
        if not (events or has_subscript):
            return super().moment(expr)
        self.abstracted[expr] = None
        law = (expr.subscript, frozenset(events))
        varying = self.varying_in(*events, *(tree.Variable((), symbol) for symbol in expr.over))
        given = self.given(expr)[0]
        if has_subscript or any(not isinstance(e, tree.Relation) or self.is_random(e.right) for e in events):
            given.append(self.applied((law, "held"), "G", varying, True, language.SCALAR))
        density = self.applied((law, "density"), r"\rho", varying, True, language.SCALAR)
        weight = build.add(ONE, density, build.negate(build.expectation(density, given)))

        def mean(*factors: Term) -> Term:
            return build.expectation(build.multiply(weight, *factors), given)

        values = self.terms(expr.arguments)
        if expr.word == "E":
            return mean(values[0])
        left, right = values[0], build.transpose(values[-1])
        return build.subtract(mean(left, right), build.multiply(mean(left), mean(right)))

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
            value = self.applied((symbol, tree.Sum), symbol.latex, [index], False, self.shape(symbol))
        with self.binding(symbol, value):
            holes = [
                c.right for c in expr.conditions if c == tree.Relation((expr.variable, c.args[-1]), "!=")
            ]
            holes = holes if value is index else []
            body, weights = self.term(expr.body), self.terms(expr.conditions) if not holes else []
            if (holes and len(holes) < len(expr.conditions)) or (weights and expr.word != "sum"):
                raise ReadError("this condition is outside the language")
            if last is build.INFINITY and expr.word == "sum" and _applies_unknown_function(body, index):
                last = build.size(self.name((first, last), "N"))
                weights.append(self.applied((first, last), "w", [index], False, language.SCALAR))
            return ranged(expr.word, index, build.multiply(*weights, body), (first, last), self.terms(holes))

    def _index(self, key: object) -> Term:
        return build.symbol(self.name((key, len(self.bound)), "i"), domain=Domain.INTEGER)

    def _explicit_integral(self, expr: tree.Integral) -> Term:
        symbol = expr.variable.symbol
        variable = build.symbol(self.name((symbol, len(self.bound)), symbol.latex))
        ends = self.terms((expr.first, expr.last))
        with self.binding(symbol, variable):
            return build.integral(variable, self.term(expr.body), *ends)

    def _integral(self, expr: tree.Integral) -> Term:
        """A sum over unknown points with unknown weights, the same for all integrals over one range."""
        self.abstracted[expr] = None
        symbol, ends = expr.variable.symbol, (expr.first, expr.last)
        domain = (ends, symbol if expr.first == UNSTATED else self.shape(symbol))
        index, is_random = self._index(tree.Integral), self.is_random(*ends)
        arguments = [index, *self.varying_in(*ends)]
        point = self.applied((domain, "point"), symbol.latex, arguments, is_random, self.shape(symbol))
        weight = self.applied((domain, "weight"), "w", arguments, is_random, language.SCALAR)
        with self.binding(symbol, point):
            body = build.multiply(weight, self.term(expr.body))
        return build.summation(index, body, ONE, build.size(self.name((domain, "count"), "N")))

    def _stacked(self, expr: tree.Stacked) -> Term:
        index, other = self._index(tree.Stacked), self._index(tree.Matrix)
        with self.binding(expr.variable.symbol, index):
            block = self.term(expr.body)
        along, width = block.shape[::-1] if expr.across else block.shape
        if along is not ONE:
            raise ReadError("a list of blocks is outside the language")
        entry, count = block if width is ONE else picked(block, [other]), self.size(expr.last)
        if expr.across:
            return build.entrywise(other, index, entry, language.Shape(width, count))
        return build.entrywise(index, other, entry, language.Shape(count, width))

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
        if isinstance(expr, tree.Limit):
            return build.limit(variable, body, self.term(expr.target), expr.side)
        is_unknown = _applies_unknown_function(body, variable)
        if isinstance(expr, tree.Optimum):
            if is_unknown:
                raise ReadError("the optimum of an unknown function is outside the language")
            return build.optimum(expr.word, variable, body, constraints)
        if not (variable.is_scalar or body.is_scalar) or (is_entry and expr.point != expr.variable):
            raise ReadError("a derivative of a vector by a vector is outside the language")
        point = variable if is_entry else self.term(expr.point)
        if not is_unknown:
            slope = build.node(Op.DERIVATIVE, variable, body, point, data=expr.order)
        elif expr.order == 1:
            slope = self._first_derivative(variable, body, point)
        elif variable.is_scalar:
            slope = self._first_derivative(variable, self._first_derivative(variable, body, variable), point)
        else:
            raise ReadError("the Hessian of an unknown function is outside the language")
        return build.entry(slope, *target.args[1:]) if is_entry else slope

    def _first_derivative(self, variable: Term, body: Term, point: Term) -> Term:
        """Each unknown function gives way to its tangent at the point, whose slopes are unknown functions."""
        moving = fresh(variable, body.free | point.free | {variable})

        def tangent(call: Term) -> Term:
            spend(20)
            if call.op is not Op.APPLY or moving not in call.free:
                return call
            there = substitute(call, {moving: point})
            changes = [
                self._change(there, position, build.subtract(argument, there.args[position]))
                for position, argument in enumerate(call.args)
                if moving in argument.free
            ]
            return build.add(there, *changes)

        linear = transform(substitute(body, {variable: moving}), tangent)
        return build.node(Op.DERIVATIVE, moving, linear, point, data=1)

    def _change(self, call: Term, position: int, step: Term) -> Term:
        if not (step.is_scalar or call.is_scalar):
            raise ReadError("a derivative of a vector by a vector is outside the language")
        name = self.name((call.data, position, Op.DERIVATIVE), f"{call.data}'")
        slope = build.node(
            Op.APPLY, *call.args, data=name, shape=call.shape if step.is_scalar else step.shape
        )
        return build.multiply(slope, step) if step.is_scalar else build.node(Op.INNER, slope, step)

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
        if any(variable.domain is Domain.RANDOM for parameter in parameters for variable in parameter.free):
            raise ReadError("a conditional law is outside the language")
        law = build.node(Op.LAW, subject, *parameters, data=expr.law)
        if not expr.iid or not expr.subject.args:
            return law
        if set(tree.symbols(*expr.subject.args)) & set(tree.symbols(*expr.parameters)):
            return build.all_of(law, build.independent(self._family(expr.subject)))
        return build.node(Op.IID, self._family(expr.subject, True), *parameters, data=expr.law)


def _applies_unknown_function(term: Term, variable: Term) -> bool:
    return any(part.op is Op.APPLY and variable in part.free for part in subterms(term))


def _is_event(condition: Expr) -> bool:
    is_compound = (
        isinstance(condition, tree.Operation)
        and OPERATORS[condition.word].signature is Signature.ANY_TO_SCALAR
    )
    return is_compound or isinstance(condition, tree.Relation | tree.Opaque)
