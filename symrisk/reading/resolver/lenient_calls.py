"""Calls in a document: which brackets hold arguments, and the forms f'(x), ∇f(x), dx and Δx."""

from __future__ import annotations

from abc import ABC
from collections.abc import Sequence

from symrisk.errors import InputError
from symrisk.reading.readings import Choice
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.ellipses import is_dots
from symrisk.reading.resolver.notation import (
    LIKELY_FUNCTIONS,
    is_argument_list,
    is_transpose_mark,
    symbol_of,
)
from symrisk.reading.resolver.opaque import outermost_names, spelling
from symrisk.reading.resolver.scripts import ScriptReader
from symrisk.reading.resolver.structure import Pending, product
from symrisk.reading.resolver.symbols import Form, Label, Level, Symbol
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.syntax import (
    CALL_BRACKETS,
    Node,
    Tag,
    core,
    items,
    mentions,
    name_of,
    scripts_of,
    spanning,
    walk,
)
from symrisk.reading.vocabulary import OPERATORS


class CallReader(ScriptReader, ABC):
    def opaque(self, node: Node) -> Expr:
        letters = dict.fromkeys(part for name in outermost_names(node) for part in self._variables_in(name))
        return tree.Opaque(tuple(letters), spelling(node), at=node)

    def _variables_in(self, name: Node) -> list[Expr]:
        """As they are free in the opaque part or not, its indices are left off and listed by themselves."""
        letters = [part for part in walk(name) if part.kind is Tag.NAME and not self.operator(part)]
        found: list[Expr] = [tree.Variable((), symbol_of(letter), at=letter) for letter in letters]
        try:
            symbol = self.named(name).symbol._replace(indices=())
        except InputError:
            return found
        return [tree.Variable((), symbol, at=name), *found[1:]] if letters[:1] == [core(name)] else found

    def operator(self, head: Node) -> str | None:
        letter = core(head)
        if letter.kind is not Tag.NAME or letter.name.key not in OPERATORS:
            return None
        is_transposed = head.kind is Tag.PRIME or (head.kind is Tag.SUPER and is_transpose_mark(head.args[1]))
        is_variable = letter.name.bold or is_transposed or self.form(symbol_of(letter)) is not None
        return None if is_variable and not letter.text else OPERATORS[letter.name.key]

    def is_applied(self, head: Node, following: Node) -> bool:
        letter, bracket = core(head), core(following)
        if letter.kind is not Tag.NAME or bracket.kind is not Tag.GROUP or bracket.text not in CALL_BRACKETS:
            return False
        symbol, _, powers = self.named(head)
        if len(bracket.args) > 1 or bracket.args[0].kind is Tag.CHAIN:
            is_tuple = following.kind is Tag.SUPER and is_transpose_mark(following.args[1])
            is_known = letter.name.key in self.notation.functions or bracket.args[-1].kind is Tag.CONDITION
            return is_known or not (is_tuple or any(is_transpose_mark(p.args[-1]) for p in powers))
        if self.may_be_operator(letter):
            return True
        is_called_elsewhere = letter.name.key in self.notation.functions and is_argument_list(bracket)
        if (letter.name.key in self.bound and not is_called_elsewhere) or any(
            _is_transposing(power) for power in powers
        ):
            return False
        if symbol._replace(arity=1) in self.declared:
            return True
        if self.form(symbol) is Form.MATRIX and not (following is bracket and is_argument_list(bracket)):
            return False
        return self._is_called(head, following, powers)

    def _is_called(self, head: Node, following: Node, powers: Sequence[Node]) -> bool:
        letter, bracket = core(head), core(following)
        key, name = letter.name.key, name_of(head) or letter.name
        is_function = not self.notation.functions.isdisjoint({name.key, key})
        is_bare, is_value = following is bracket, key in self.notation.values
        if is_argument_list(bracket) or bracket.args[0].kind is Tag.NUMBER:
            if is_bare and not is_function and any(mentions(power.args[-1]) for power in powers):
                raise head.refused("the superscript may be a power, or the label of a function")
            is_inverse = [power.name.key for power in powers] == ["-1"] and (
                key,
                False,
            ) not in self.notation.arrays
            if is_inverse and is_bare and key in LIKELY_FUNCTIONS:
                return True
            return is_function or (is_bare and not powers and key not in ("n", "N"))
        if key in _uncalled(bracket) or (is_value and (powers or bracket.text != "()")):
            return False  # p(1 - p) and X(XᵀX)⁻¹
        if name.key in self.notation.functions and not is_value:
            return True
        is_tight = head.end == following.start and not self.form(symbol_of(letter))
        if is_function:
            is_usual = name.key in self.notation.functions or head.kind is Tag.PRIME
        elif key in LIKELY_FUNCTIONS and is_tight and is_bare and not symbol_of(letter).is_capital:
            is_usual = bracket.args[0].kind is not Tag.ADD  # the brackets of σ(wᵀx) would be idle
        elif is_tight and not is_value:
            is_usual = False
        else:
            return False
        return self.choose(Choice.BRACKET_IS_ARGUMENT, is_usual, False)

    def factors(self, node: Node) -> list[Expr]:
        if node.kind is not Tag.ADJACENT or any(map(is_dots, node.args)):
            return [self.expr(node)]
        for position, factor in enumerate(node.args):
            following = core(node.args[position + 1]) if position + 1 < len(node.args) else None
            is_call = following is not None and following.kind is Tag.GROUP
            is_word = bool(core(factor).text) and following is None
            is_unknown = self.may_be_operator(factor) and not (is_call or is_word or self.operator(factor))
            is_prefix = bool(core(factor).text) and following is not None and following.kind is Tag.NAME
            is_prefix &= core(factor).kind is Tag.NAME and not self.operator(factor)  # vec A
            is_prefix |= core(factor).kind is Tag.MACRO and following is not None
            if is_unknown or is_prefix or core(factor).is_mark(r"\partial"):
                return [self.opaque(node)]
        return super().factors(node)

    def application(self, head: Node, pending: Pending) -> Expr:
        following = pending[0]
        if head.kind is Tag.DERIVATIVE:
            return self._derivative_at(head, pending)
        if core(following).kind is Tag.GROUP and core(following).args[0].kind is Tag.CHAIN and _is_one(head):
            event = self.expr(core(pending.popleft()).args[0])
            if len(core(following).args) > 1:
                raise following.refused("an indicator takes one event")
            indicator = tree.Operation(
                (event,), "indicator", at=spanning(Tag.ADJACENT, head, core(following))
            )
            return self.raised(indicator, scripts_of(following))
        if self._is_increment(head, pending):
            return self._increment(head, pending)
        return self._call(head, pending.popleft()) if self.is_applied(head, following) else self.expr(head)

    def operands(self, bracket: Node) -> Sequence[Node]:
        """diag(d_1, ..., d_p) has one argument, a vector."""
        return [bracket] if any(map(is_dots, bracket.args)) else bracket.args

    def _is_increment(self, head: Node, pending: Pending) -> bool:
        """dx, Δx and δx are no products."""
        following = pending[0]
        if not core(head).is_name("d", r"\Delta", r"\delta") or head.kind is Tag.SUB or head.name.bold:
            return False
        key = core(head).name.key
        if core(following).kind is Tag.GROUP:
            return key == "d" and len(core(following).args) == 1 and not is_argument_list(core(following))
        if key in self.bound or core(following).kind is not Tag.NAME:
            return False
        if key not in self.notation.values and self.form(Symbol(key)) is None:
            return True
        return (
            key != r"\delta" and head.kind is Tag.NAME and not self.operator(following) and len(pending) == 1
        )

    def _increment(self, head: Node, pending: Pending) -> Expr:
        if (
            head.is_name(r"\Delta")
            and not self.operator(pending[0])
            and not is_argument_list(core(pending[-1]))
        ):
            node = pending.popleft()
            symbol, indices, powers = self.named(node)
            changed = symbol._replace(accents=(*symbol.accents, r"\Delta"))
            return self.raised(tree.Variable(indices, changed, at=spanning(Tag.ADJACENT, head, node)), powers)
        before = list(pending)
        self.factor(pending)
        return self.opaque(spanning(Tag.ADJACENT, head, *before[: len(before) - len(pending)]))

    def _call(self, head: Node, following: Node) -> Expr:
        symbol, indices, powers = self.named(head)
        bracket, at = core(following), spanning(Tag.ADJACENT, head, core(following))
        arguments, separators = self._arguments(bracket)
        if [power.args[-1].kind for power in powers] == [Tag.NEGATE]:  # an inverse function or matrix
            label = Label(Level.SUPER, powers.pop().name.latex)
            symbol = symbol._replace(labels=(*symbol.labels, label))
        symbol = symbol._replace(arity=len(arguments))
        call: Expr = tree.Call((*indices, *arguments), symbol, separators, at=at)
        if symbol.primes in (1, 2) and len(arguments) == 1 and self._is_function(head, symbol):
            plain = tree.Call((*indices, *arguments), symbol._replace(primes=0), at=at)
            call = _slope(plain, symbol.primes, at)
        return self.raised(call, [*powers, *scripts_of(following)])

    def _is_function(self, head: Node, primed: Symbol) -> bool:
        return core(head).name.key in self.notation.functions or primed._replace(primes=0) in self.declared

    def _arguments(self, bracket: Node) -> tuple[tuple[Expr, ...], tuple[str, ...]]:
        arguments, separators, upcoming = [], [], ","
        for item in bracket.args:
            upcoming = "|" if item.kind is Tag.CONDITION else upcoming
            for part in items(item, Tag.CONDITION):
                if part.is_mark(";", "||"):
                    upcoming = part.text
                    continue
                arguments.append(self.expr(part))
                separators.append(upcoming)
                upcoming = ","
        return tuple(arguments), tuple(separators[1:]) if set(separators) != {","} else ()

    # Derivatives

    def _derivative_at(self, head: Node, pending: Pending) -> Expr:
        """∇f(x), or df/dx(x), or a derivative that is a mere factor."""
        if head.args:
            is_evaluated = name_of(head.args[0]) and is_argument_list(core(pending[0]))
            if not is_evaluated and pending[0].text != "()" or core(pending[0]).args[0].kind is Tag.ADD:
                return self.expr(head)
            bracket = pending.popleft()
            if not name_of(head.args[0]) or not mentions(*head.args[1:]) <= mentions(bracket):
                return self.opaque(spanning(Tag.ADJACENT, head, bracket))
            body = spanning(Tag.ADJACENT, head.args[0], core(bracket))
            whole = head._replace(args=(body, *head.args[1:]), end=core(bracket).end)
            return self.raised(self.expr(whole), scripts_of(bracket))
        function = pending.popleft()
        if not pending or core(function).kind is not Tag.NAME or core(pending[0]).kind is not Tag.GROUP:
            if core(function).kind is Tag.NAME and not self.operator(function):
                plain = self.opaque(spanning(Tag.ADJACENT, head, _untransposed(function)))
                return plain if function is _untransposed(function) else tree.Transpose((plain,), at=function)
            raise head.refused(r"this \nabla has no variable")
        bracket = pending.popleft()
        call, at = self._call(function, core(bracket)), spanning(Tag.ADJACENT, head, core(bracket))
        if isinstance(call, tree.Call) and len(call.arguments) == 1 and not self.operator(function):
            slope = self._oriented(_slope(call, 2 if head.text == "nabla2" else 1, at))
        elif (
            isinstance(call, tree.Call)
            and head.text == "nabla"
            and not self.operator(function)
            and _is_of_plain_names(call)
        ):
            partials = tuple(tree.Derivative((name, call, name), at=at) for name in call.arguments)
            slope = tree.Matrix(partials, 1, at=at)
        else:
            slope = self.opaque(spanning(Tag.ADJACENT, head, function, core(bracket)))
        return self.raised(slope, scripts_of(bracket))

    def derivative(self, node: Node) -> Expr:
        parts = items(node.args[0], Tag.ADJACENT) if node.text in ("nabla", "nabla2") and node.args else ()
        if len(parts) > 1 and self.is_applied(parts[0], parts[1]):
            bracket, rest = core(parts[1]), parts[2:]
            is_transposed = _is_transposing(parts[1])
            if (rest or is_transposed) and not self.choose(Choice.OPERATOR_TAKES_PRODUCT, False, False):
                body = spanning(Tag.ADJACENT, parts[0], bracket if is_transposed else parts[1])
                slope = self.derivative(node._replace(args=(body, *node.args[1:]), end=body.end))
                after = self.factors(spanning(Tag.ADJACENT, *rest)) if rest else []
                return product(
                    [self.raised(slope, scripts_of(parts[1]) if is_transposed else []), *after], node
                )
        slope = super().derivative(node)
        by = [
            part
            for part in (slope, *slope.args[1:2])
            if isinstance(part, tree.Derivative) and part.at is node
        ]
        if not all(isinstance(part.variable, tree.Variable) for part in by):
            raise node.refused("the variable of a derivative must be a name")
        return self._oriented(slope) if len(node.args) == 2 else slope

    def _oriented(self, slope: tree.Expr) -> Expr:
        is_first = isinstance(slope, tree.Derivative) and slope.order == 1
        if is_first and self.notation.has_matrices and self.choose(Choice.ROW_GRADIENT, False, False):
            return tree.Transpose((slope,), at=slope.at)
        return slope


def _slope(call: tree.Call, order: int, at: Node) -> Expr:
    """The derivative of a function of one argument, at that argument."""
    point = call.args[-1]
    variable = point if isinstance(point, tree.Variable) and not point.args else tree.ARGUMENT
    return tree.Derivative((variable, call.with_args((*call.indices, variable)), point), order, at=at)


def _is_of_plain_names(call: tree.Call) -> bool:
    """Whether it is like g(s, t). In f(x; θ), some arguments may be data."""
    names = [
        argument.symbol
        for argument in call.arguments
        if isinstance(argument, tree.Variable) and not argument.args
    ]
    are_plain = len(set(names)) == len(call.arguments) and not any(name.is_marked for name in names)
    return are_plain and not call.separators


def _is_transposing(script: Node) -> bool:
    return script.kind is Tag.PRIME or (script.kind is Tag.SUPER and is_transpose_mark(script.args[1]))


def _untransposed(node: Node) -> Node:
    return node.args[0] if node.kind is Tag.SUPER and is_transpose_mark(node.args[1]) else node


def _is_one(node: Node) -> bool:
    return node.is_name("I") or (node.kind is Tag.NUMBER and node.text == "1")


def _uncalled(node: Node) -> set[str]:
    """The keys of the letters that no bracket follows."""
    parts = list(walk(node))
    runs = [part.args for part in parts if part.kind is Tag.ADJACENT]
    called = {id(core(run[k])) for run in runs for k in range(len(run) - 1) if core(run[k + 1]).text == "()"}
    return {part.name.key for part in parts if part.kind is Tag.NAME and id(part) not in called}
