"""The structure of a formula: which factors are calls, what each operator applies to, how far a sum reaches.

This is the same for claims and documents. A policy, which is a subclass, says what scripted letters name, and
what to do where notation is ambiguous.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from symrisk.budget import spend
from symrisk.errors import ReadError, ShapeError
from symrisk.language.functions import FUNCTIONS
from symrisk.reading.readings import Choice, Readings
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.bound_variables import (
    MOST_VARIABLES,
    Bound,
    bound_keys,
    chosen_variables,
    sum_indices,
)
from symrisk.reading.resolver.tree import UNSTATED, Expr
from symrisk.reading.syntax import (
    CALL_BRACKETS,
    SCRIPTS,
    Node,
    Tag,
    core,
    items,
    name_of,
    scripts_of,
    spanning,
    untransposed,
)

MOMENTS = ("E", "Var", "Cov")
_PRODUCTS = (Tag.NEGATE, Tag.TIMES, Tag.ADJACENT)
_BINDERS = (Tag.SUM, Tag.DERIVATIVE, Tag.INTEGRAL)
_MOST_BARE_OPERATORS = 30
_MOST_DOTTED_FACTORS = 8
Pending = deque[Node]


class Resolver(ABC):
    def __init__(self, readings: Readings) -> None:
        self.readings = readings
        self.bound: frozenset[str] = frozenset()  # the keys of the variables of enclosing binders

    @abstractmethod
    def choose(self, choice: Choice, usual: bool, in_claims: bool | ReadError) -> bool:
        """Settle an ambiguous place. Unless `readings` says, a document takes `usual`."""

    @abstractmethod
    def scripted(self, node: Node, base: Expr | None = None) -> Expr:
        """A node with all its scripts. `base` stands for what is under them, if that is resolved already."""

    @abstractmethod
    def operator(self, head: Node) -> str | None:
        """The word of the operator that a factor names, such as "tr"."""

    @abstractmethod
    def is_applied(self, head: Node, following: Node) -> bool:
        """Whether a factor that is no operator takes what follows as its argument."""

    @abstractmethod
    def application(self, head: Node, pending: Pending) -> Expr:
        """The next factor, for a head that is no operator. A function takes its argument from `pending`."""

    @abstractmethod
    def is_known(self, letter: Node) -> bool:
        """Whether a letter below a sum has a meaning already, so that it is not the index."""

    @abstractmethod
    def constraints(self, clause: Node) -> list[Expr]:
        """What a clause below an optimum says of its variables."""

    def expr(self, node: Node) -> Expr:
        spend(5)
        rule = _RULES.get(node.kind)
        return rule(self, node) if rule else self.unresolved(node)

    def unresolved(self, node: Node) -> Expr:
        raise node.refused("expected an expression here")

    def dot_product(self, left: Expr, right: Expr, node: Node) -> Expr | None:
        """What u · v is, unless it is an ordinary product."""
        return None

    def all(self, nodes: Iterable[Node]) -> tuple[Expr, ...]:
        return tuple(map(self.expr, nodes))

    @contextmanager
    def binding(self, variables: Iterable[Node]) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | {name.key for node in variables if (name := name_of(node))}
        try:
            yield
        finally:
            self.bound = outer

    def number(self, node: Node) -> Expr:
        if node.name.bold and node.text == "1":
            return tree.Constant((), "ones", at=node)
        return tree.Number((), Fraction(node.text if "." in node.text else int(node.text)), at=node)

    def mark(self, node: Node) -> Expr:
        if node.text == r"\infty":
            return tree.Constant((), "infinity", at=node)
        if node.text == r"\dots":
            raise node.refused("an ellipsis in a formula is outside the language")
        raise node.refused(f"cannot read “{node.written}” here")

    def root(self, node: Node) -> Expr:
        return tree.Operation(self.all(node.args), "root" if node.args[1:] else "sqrt", at=node)

    def operation(self, node: Node) -> Expr:
        return tree.Operation(self.all(node.args), "hadamard" if node.text == "circ" else node.text, at=node)

    def group(self, node: Node) -> Expr:
        if node.args[-1].kind is Tag.CONDITION:
            cause = "a condition is read only in E, Var and Cov; probabilities are outside the language"
            raise node.refused(cause)
        inside = self.all(node.args)
        if node.text == r"\langle\rangle" and len(inside) == 2:
            return tree.Operation(inside, "inner", at=node)
        if node.text in CALL_BRACKETS and len(inside) == 1:
            return inside[0]
        if node.text in ("()", "[]"):
            return tree.Matrix(inside, len(inside), at=node)
        raise node.refused("these brackets do not make an expression")

    def bars(self, node: Node) -> Expr:
        if node.text == "norm":
            return tree.Norm(self.all(node.args), at=node)
        return tree.Operation(self.all(node.args), "bars" if node.text == "abs" else "det", at=node)

    def matrix(self, node: Node) -> Expr:
        lengths = [len(row.args) for row in node.args]
        if len(set(lengths)) > 1:
            raise ShapeError(f"the rows of a matrix need one length, not {lengths}", node.place)
        return tree.Matrix(self.all(cell for row in node.args for cell in row.args), lengths[0], at=node)

    # Sums and products

    def add(self, node: Node) -> Expr:
        terms = self.all(self._reaching(node.args))
        return terms[0] if len(terms) == 1 else tree.Add(terms, at=node)

    def _reaching(self, terms: Sequence[Node]) -> list[Node]:
        """The terms of a sum, where an operator may take in the later ones that use its variable."""
        found, position = [], 0
        while position < len(terms):
            term, position = terms[position], position + 1
            last = _last_factor(term)
            is_prefix = last.kind is Tag.DERIVATIVE and last.text in ("nabla", "nabla2", "operator")
            if len(last.args) > 1 and (is_prefix or last.kind in (Tag.SUM, Tag.LIMIT)):
                spend(len(terms))
                keys = bound_keys(last) - self.bound
                later = [k for k in range(position, len(terms)) if keys & _loose(terms[k], last.kind)]
                if later and self._reaches(last, terms[later[-1]]):
                    has_rest = last.kind is Tag.SUM and later[-1] < len(terms) - 1
                    if has_rest and self.choose(Choice.SUM_TAKES_ALL, False, False):
                        later.append(len(terms) - 1)
                    body = spanning(Tag.ADD, last.args[0], *terms[position : later[-1] + 1])
                    term, position = _with_body(term, body), later[-1] + 1
            found.append(term)
        return found

    def _reaches(self, binder: Node, term: Node) -> bool:
        doubt = spanning(Tag.LIST, binder, term).refused(
            "how far the limit reaches is not clear: add brackets"
        )
        is_limit = binder.kind is Tag.LIMIT
        return self.choose(Choice.LONG_REACH, binder.kind is not Tag.DERIVATIVE, is_limit and doubt)

    def times(self, node: Node) -> Expr:
        factors: list[Expr] = []
        for part in _with_derivatives(node.args):
            if part.kind is Tag.OVER:
                factors = self._divided(factors, part, node)
                continue
            following, is_short = self.factors(part), 0 < len(factors) <= _MOST_DOTTED_FACTORS
            dot = (
                self.dot_product(product(factors, node), product(following, part), node) if is_short else None
            )
            factors = [dot] if dot else factors + following
        return product(factors, node)

    def _divided(self, factors: list[Expr], over: Node, node: Node) -> list[Expr]:
        if factors[-1] == tree.Operation((tree.ONE,), "log"):
            raise node.refused("the logarithm may be of the whole quotient: add brackets")
        below, *after = self.factors(over.args[0])
        reach = next((k for k, factor in enumerate(after) if isinstance(factor, tree.Binder)), len(after))
        if after:
            is_tight = reach > 0 and below.at.end == after[0].at.start
            is_usual = (
                is_tight
                and isinstance(below, tree.Number)
                and all(core(f.at).kind is Tag.NAME for f in after[:reach])
            )
            doubt = over.refused("the slash may divide by the first factor or by all: add brackets")
            if self.choose(Choice.SLASH_TAKES_PRODUCT, is_usual, doubt):
                below, after = product([below, *after[:reach]], over.args[0]), after[reach:]
        at = node._replace(end=over.end)
        return [tree.Divide((product(factors, at._replace(end=over.start)), below), at=at), *after]

    def factors(self, node: Node) -> list[Expr]:
        if node.kind is not Tag.ADJACENT:
            return [self.expr(node)]
        pending, found = deque(node.args), []
        while pending:
            found.append(self.factor(pending))
        return found

    def factor(self, pending: Pending) -> Expr:
        head = pending.popleft()
        if not pending:
            return self.expr(head)
        _check_numbers(head, pending[0])
        word = self.operator(head)
        return self._operation(word, head, pending) if word else self.application(head, pending)

    # Operators

    def _operation(self, word: str, head: Node, pending: Pending) -> Expr:
        argument = self._argument(word, head, pending)
        bracket = core(argument)
        is_bracket = bracket.kind is Tag.GROUP and bracket.text in CALL_BRACKETS
        if is_bracket and argument is not bracket and self._scripts_go_inside(word, argument):
            is_bracket = False
        at = spanning(Tag.ADJACENT, head, bracket if is_bracket else argument)
        scripts = {script.kind: script for script in reversed(scripts_of(head))}
        value = self._applied(
            word, self.operands(bracket) if is_bracket else (argument,), scripts.get(Tag.SUB), at
        )
        if Tag.PRIME in scripts:
            order = len(scripts_of(head))
            if word not in FUNCTIONS or len(value.args) > 1 or len(scripts) > 1 or order > 2:
                raise head.refused("a prime on an operator is outside the language")
            value = tree.Derivative(
                (tree.ARGUMENT, value.with_args([tree.ARGUMENT]), *value.args), order, at=at
            )
        if power := scripts.get(Tag.SUPER):
            if not power.args[1].text.isdigit():
                raise head.refused("only a whole positive power can stand on an operator")
            value = tree.Power((value, self.expr(power.args[1])), at=at)
        return self.scripted(argument, value) if is_bracket and argument is not bracket else value

    def operands(self, bracket: Node) -> Sequence[Node]:
        return bracket.args

    def _applied(self, word: str, parts: Sequence[Node], sub: Node | None, at: Node) -> Expr:
        conditions = parts[-1].args if parts[-1].kind is Tag.CONDITION else ()
        arguments = self.all(parts[:-1] if conditions else parts)
        if word in MOMENTS:
            if len(arguments) > (2 if word == "Cov" else 1):
                raise at.refused(f"{word} does not take {len(arguments)} arguments")
            return self.moment(word, arguments, conditions, sub, at)
        if conditions or (sub and word != "log"):
            raise at.refused(f"{word} takes no condition and no subscript")
        value = tree.Operation(arguments, word, at=at)
        return (
            tree.Divide((value, tree.Operation(self.all(sub.args[1:]), word, at=sub)), at=at)
            if sub
            else value
        )

    @abstractmethod
    def moment(
        self, word: str, arguments: Sequence[Expr], conditions: Sequence[Node], sub: Node | None, at: Node
    ) -> Expr:
        """E, Var or Cov, with its conditions and its subscript."""

    def _argument(self, word: str, head: Node, pending: Pending) -> Node:
        """The factors that an operator applies to, as one node."""
        first = core(pending[0])
        if first.kind is Tag.GROUP and first.text in CALL_BRACKETS:
            is_sum = first.text == "()" and first.args[-1].kind is Tag.ADD and len(first.args) == 1
            if not (is_sum and word in ("E", "tr") and len(pending) > 1 and core(pending[1]).text == "()"):
                return pending.popleft()
        run = self._first_application(head, pending)
        extra = next((k for k, node in enumerate(pending) if self._ends_argument(node)), len(pending))
        if extra:
            whole = spanning(Tag.ADJACENT, *run, *list(pending)[:extra])
            doubt = spanning(Tag.LIST, head, whole).refused(
                f"it is not clear how far {word} reaches: add brackets"
            )
            is_plain = all(core(node).kind in (Tag.NAME, Tag.NUMBER) for node in whole.args)
            is_spaced = any(space in whole.written for space in (r"\,", r"\;", "\\ "))
            in_claims = False if run[1:] else (is_plain and not is_spaced) or doubt
            if self.choose(Choice.OPERATOR_TAKES_PRODUCT, not is_spaced or word == "E", in_claims):
                run += [pending.popleft() for _ in range(extra)]
        return run[0] if len(run) == 1 else spanning(Tag.ADJACENT, *run)

    def _first_application(self, head: Node, pending: Pending) -> list[Node]:
        """The next factor, with its own argument if it takes one."""
        first = pending.popleft()
        if pending and (word := self.operator(first)):
            if sum(self.operator(node) is not None for node in pending) > _MOST_BARE_OPERATORS:
                raise head.refused("too many operators without brackets")
            return [first, *items(self._argument(word, first, pending), Tag.ADJACENT)]
        return [first, pending.popleft()] if pending and self.is_applied(first, pending[0]) else [first]

    def _ends_argument(self, node: Node) -> bool:
        return node.kind in _BINDERS or self.operator(node) is not None

    def _scripts_go_inside(self, word: str, argument: Node) -> bool:
        bracket, script = core(argument), argument.args[-1]
        if len(bracket.args) > 1:
            return False
        squares_sum = word == "E" and bracket.args[0].kind is Tag.ADD and script.kind is Tag.NUMBER
        inverts = word in ("tr", "rank", "diag", "log") and script.kind is Tag.NEGATE
        if bracket.text != "()" and not squares_sum:
            return bool(self.readings.power_inside)
        is_open = bracket.text == "()" and (squares_sum or inverts)
        doubt = argument.refused(f"the power may be inside or outside {word}: add brackets")
        return self.choose(Choice.POWER_INSIDE, is_open and word in ("E", "tr"), is_open and doubt)

    # Binders

    def indexed_sum(self, node: Node) -> Expr:
        body, below, *upper = node.args
        indices = sum_indices(below, self.is_known)
        if upper and all(index.last for index in indices):
            raise node.refused("this sum has two upper limits")
        letters = [index.letter for index in indices]
        with self.binding(letters):
            expr = self.expr(body)
            for index in reversed(indices):
                first = self._limit_of_sum(index.first, below)
                last = self._limit_of_sum(index.last or list(map(Bound, upper)), below)
                parts = (self.expr(index.letter), expr, first, last, *self.all(index.conditions))
                expr = tree.Sum(parts, node.text, at=node)
        return expr

    def _limit_of_sum(self, bounds: Sequence[Bound], below: Node) -> Expr:
        if len(bounds) > 1:
            raise below.refused("an index takes one lower and one upper limit")
        if not bounds:
            return UNSTATED
        node, offset = bounds[0]
        value = self.expr(node)
        if node.is_mark(r"\infty"):
            return value
        if offset and isinstance(value, tree.Number):
            return tree.number(value.value + offset, node)
        return tree.Add((value, tree.number(offset, node)), at=node) if offset else value

    def integral(self, node: Node) -> Expr:
        body, measure, ends = node.args
        variable = measure.args[1].args[0] if measure.kind is Tag.ADJACENT else measure
        if name_of(variable) is None or (measure is not variable and measure.args[1].args[1:]):
            raise measure.refused("the variable of an integral must be a name")
        limits = (*self.all(ends.args), UNSTATED, UNSTATED)[:2]
        with self.binding([variable]):
            bound, integrand = self.expr(variable), self.expr(body)
        if measure is not variable:  # dP(x) is a weight on dx
            weight = tree.Opaque((bound,), f"d{measure.args[0].name.key}(#)", True, at=measure)
            integrand = tree.Multiply((integrand, weight), at=spanning(Tag.LIST, body, measure))
        return tree.Integral((bound, integrand, *limits), at=node)

    def derivative(self, node: Node) -> Expr:
        if not node.args:
            raise node.refused(r"\nabla needs a variable, as in \nabla_x, or a declared function and a point")
        body, *by = node.args
        if len(by) == 1 and node.text != "nabla2" and _is_variance(by[0]):  # the chain rule
            deviation = by[0].args[0]
            slope = Resolver.derivative(self, node._replace(args=(body, deviation)))
            return tree.Divide((slope, tree.Multiply((tree.TWO, self.expr(deviation)), at=by[0])), at=node)
        twice = len(by) == 2 and name_of(by[0]) is not None and name_of(by[0]) == name_of(untransposed(by[1]))
        order = 2 if twice or node.text == "nabla2" else 1
        by = by[:1] if twice else by
        with self.binding(by):
            expr = self.expr(body)
            for variable in reversed(self.all(by)):
                expr = tree.Derivative((variable, expr, variable), order, at=node)
        return expr

    def limit(self, node: Node) -> Expr:
        body, variable, target = node.args
        with self.binding([variable]):
            inside = self.all([variable, body])
        return tree.Limit((*inside, self.expr(target)), node.text, at=node)

    def optimum(self, node: Node) -> Expr:
        """Several variables nest, and the innermost has the constraints."""
        body, below, *rest = node.args
        variables = chosen_variables(below)
        if len(variables) > (1 if node.text.startswith("arg") else MOST_VARIABLES):
            raise below.refused(
                f"{node.text} over this many variables is outside the language: use one vector"
            )
        clauses = [clause for clause in below.args if not name_of(clause)]
        clauses += [clause for sentence in rest for clause in sentence.args]
        with self.binding(variables):
            expr, conditions = (
                self.expr(body),
                [part for clause in clauses for part in self.constraints(clause)],
            )
            for variable in reversed(self.all(variables)):
                expr, conditions = tree.Optimum((variable, expr, *conditions), node.text, at=node), []
        return expr


def product(factors: Sequence[Expr], at: Node) -> Expr:
    return factors[0] if len(factors) == 1 else tree.Multiply(tuple(factors), at=at)


def _check_numbers(left: Node, right: Node) -> None:
    """2 3 may be a list, and 2½ a mixed number."""
    if left.kind is Tag.NUMBER and not left.name.bold:
        digits = right.args if right.kind is Tag.FRACTION else [right]
        if all(part.kind is Tag.NUMBER and not part.name.bold for part in digits):
            raise spanning(Tag.LIST, left, right).refused(r"two numbers side by side: a product needs \cdot")


def _is_variance(node: Node) -> bool:
    """Under any other letter than σ, a 2 may be a loosely written second derivative."""
    return node.kind is Tag.SUPER and node.args[0].is_name(r"\sigma") and node.args[1].text == "2"


def _with_derivatives(parts: Sequence[Node]) -> list[Node]:
    """The factors of a product, with dy/dx as one."""
    found: list[Node] = []
    for part in parts:
        top = items(found[-1], Tag.ADJACENT) if found and part.kind is Tag.OVER else ()
        bottom = items(part.args[0], Tag.ADJACENT) if top else ()
        is_paired = len(top) == len(bottom) == 2 and name_of(top[1]) and name_of(bottom[1])
        if is_paired and all(sign.is_name("d") or sign.is_mark(r"\partial") for sign in (top[0], bottom[0])):
            whole = spanning(Tag.DERIVATIVE, found.pop(), part, text=top[0].text or "d")
            part = whole._replace(args=(top[1], bottom[1]))
        found.append(part)
    return found


def _last_factor(term: Node) -> Node:
    while term.kind in _PRODUCTS:
        term = term.args[-1]
    return term


def _with_body(term: Node, body: Node) -> Node:
    if term.kind in _PRODUCTS:
        return term._replace(args=(*term.args[:-1], _with_body(term.args[-1], body)), end=body.end)
    return term._replace(args=(body, *term.args[1:]), end=body.end)


def _loose(node: Node, binder: Tag) -> set[str]:
    """The keys of the names outside every binder of one kind."""
    if node.kind is binder:
        return set()
    own = {name.key} if (name := name_of(node)) else set()
    return own.union(*(_loose(arg, binder) for arg in node.args))


_RULES: dict[Tag, Callable[[Resolver, Node], Expr]] = {
    **dict.fromkeys((Tag.NAME, *SCRIPTS), lambda self, node: self.scripted(node)),
    Tag.NUMBER: Resolver.number,
    Tag.MARK: Resolver.mark,
    Tag.ADD: Resolver.add,
    Tag.NEGATE: lambda self, node: tree.Negate(self.all(node.args), at=node),
    Tag.TIMES: Resolver.times,
    Tag.ADJACENT: lambda self, node: product(self.factors(node), node),
    Tag.FRACTION: lambda self, node: tree.Divide(self.all(node.args), at=node),
    Tag.ROOT: Resolver.root,
    Tag.GROUP: Resolver.group,
    Tag.BARS: Resolver.bars,
    Tag.MATRIX: Resolver.matrix,
    Tag.OPERATION: Resolver.operation,
    Tag.RELATION: lambda self, node: tree.Relation(self.all(node.args), node.text, at=node),
    Tag.SUM: Resolver.indexed_sum,
    Tag.INTEGRAL: Resolver.integral,
    Tag.DERIVATIVE: lambda self, node: self.derivative(node),
    Tag.LIMIT: Resolver.limit,
    Tag.OPTIMUM: Resolver.optimum,
}
