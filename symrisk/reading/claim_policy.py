"""The policy for claims: refuse what is ambiguous, and name scripted letters by the givens.

What a name means depends on the terms that binders and definitions give to others, so names stay as they are
written until they are lowered.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from symrisk.errors import ReadError
from symrisk.reading.context import Names
from symrisk.reading.event_syntax import is_event, is_event_call
from symrisk.reading.measure_syntax import is_measure
from symrisk.reading.readings import Choice
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.letter_functions import letter_function
from symrisk.reading.resolver.structure import Pending, Resolver
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.syntax import CALL_BRACKETS, Name, Node, Tag, core, name_of, spanning
from symrisk.reading.vocabulary import OPERATORS

_SIZED_BRACKET = re.compile(r"(?:\s*\\(?:left|[Bb]igg?l?)\s*)?")


class Written(Expr):
    """The syntax in `at`. Its one arg, if it has one, stands for what is under the scripts."""


class Event(Expr):
    """The syntax in `at` is an event that is more than a name."""


class EventCall(Expr):
    """The syntax in `at` is a probability or an indicator, and its bracket."""


@tree.node_class
class DeclaredCall(Expr):
    """A declared or defined function at its `args`; with an order, its derivative there."""

    head: Node
    function: Name
    order: int


class Measured(Expr):
    """A density, an entropy or a divergence. Its `at` holds the name and the bracket."""


class ClaimResolver(Resolver):
    def __init__(self, context: Names) -> None:
        super().__init__(context.readings)
        self.context = context

    def choose(self, choice: Choice, usual: bool, in_claims: bool | ReadError) -> bool:
        chosen = self.readings.at(choice)
        if chosen is not None:
            return chosen
        if isinstance(in_claims, ReadError):
            raise in_claims
        return in_claims

    def expr(self, node: Node) -> Expr:
        is_compound = node.kind in (Tag.CHAIN, Tag.GROUP, Tag.OPERATION)
        return (
            Event((), at=node) if is_compound and is_event(node, self.context.events) else super().expr(node)
        )

    def unresolved(self, node: Node) -> Expr:
        return Written((), at=node) if node.kind in (Tag.DOTTED, Tag.BUILT) else super().unresolved(node)

    def scripted(self, node: Node, base: Expr | None = None) -> Expr:
        return Written((base,) if base else (), at=node)

    def constraints(self, clause: Node) -> list[Expr]:
        return [Written((), at=clause)]

    def moment(
        self, word: str, arguments: Sequence[Expr], conditions: Sequence[Node], sub: Node | None, at: Node
    ) -> Expr:
        given = (Written((), at=node) for node in conditions)
        return tree.Moment((*arguments, *given), word, len(arguments), sub.name.latex if sub else "", at=at)

    def _has(self, name: Name | None) -> bool:
        return name is not None and (name.key in self.bound or self.context.peek(name) is not None)

    def is_known(self, letter: Node) -> bool:
        return self._has(letter.name) or letter.name.key in self.context.domains

    def operator(self, head: Node) -> str | None:
        letter = core(head)
        if letter.kind is not Tag.NAME or letter.name.key not in OPERATORS:
            return None
        is_own = self.is_known(letter) or self._has(name_of(head))
        return None if is_own and letter.text != "E" else OPERATORS[letter.name.key]

    def _function(self, node: Node) -> Name | None:
        name = name_of(node)
        return name.role("()") if name and self.context.peek(name.role("()")) else None

    def _is_measure(self, head: Node, following: Node) -> bool:
        return self._function(head) is None and is_measure(head, following, self.context.entropy_letters)

    def is_applied(self, head: Node, following: Node) -> bool:
        if self._is_measure(head, following):
            return True
        if letter_function(head, self.context.function_letters):
            return True
        is_declared = core(following).text in CALL_BRACKETS and self._function(head) is not None
        return is_declared or is_event_call(head, following, self.context.events)

    def application(self, head: Node, pending: Pending) -> Expr:
        if self._is_measure(head, pending[0]):
            bracket = pending.popleft()
            measured = Measured((), at=spanning(Tag.ADJACENT, head, core(bracket)))
            return measured if bracket is core(bracket) else self.scripted(bracket, measured)
        if is_event_call(head, pending[0], self.context.events):
            bracket = pending.popleft()
            call = EventCall((), at=spanning(Tag.ADJACENT, head, core(bracket)))
            return call if bracket is core(bracket) else self.scripted(bracket, call)
        if named := letter_function(head, self.context.function_letters):
            return self._operation(*named, pending)
        if self.is_applied(head, pending[0]):
            return self._call(head, pending, 0)
        if head.kind is Tag.DERIVATIVE and not head.args:
            return self._call(pending.popleft(), pending, 2 if head.text == "nabla2" else 1)
        if head.kind is Tag.PRIME and self._function(head) is None:
            order = 2 if head.args[0].kind is Tag.PRIME else 1
            if self._function(stem := head.args[0].args[0] if order == 2 else head.args[0]):
                return self._call(stem, pending, order)
        if self._function(head) is None:
            self._check_factor(head, pending[0])
        return self.expr(head)

    def _call(self, head: Node, pending: Pending, order: int) -> Expr:
        function = self._function(head)
        if function is None or not pending or core(pending[0]).text not in CALL_BRACKETS:
            cause = r"a derivative needs a variable, as in \nabla_x, or a declared function and a point"
            raise head.refused(cause)
        bracket = pending.popleft()
        at = spanning(Tag.ADJACENT, head, bracket)
        call = DeclaredCall(self.all(core(bracket).args), head, function, order, at=at)
        return call if bracket is core(bracket) else self.scripted(bracket, call)

    def _check_factor(self, left: Node, right: Node) -> None:
        """Refuse an undeclared name that looks as if it were called."""
        if core(right).text not in CALL_BRACKETS:
            return
        context, letter = self.context, core(left)
        undeclared = left.refused(f"no given declares or defines {left.written} as a function")
        if letter.kind is Tag.NAME and name_of(left) and not self._has(name_of(left)):
            if letter is not left and self._function(letter) and left.kind is not Tag.PRIME:
                hint = "write a derivative with a prime or as a fraction"
                raise left.refused(f"no given defines {left.written}; {hint}")
            is_variance = left.is_name("V") and "V" not in context.domains and context.random
            if is_variance or (right.text == "()" and [arg.kind for arg in right.args] == [Tag.NUMBER]):
                raise undeclared
        if right.text != "()" or not _SIZED_BRACKET.fullmatch(left.source, left.end, right.start):
            return
        callee = left.args[0] if left.kind is Tag.SUPER and left.args[0].kind is Tag.SUB else left
        name = name_of(callee)
        looks_like_call = len(right.args) > 1 or name_of(right.args[0]) is not None
        if name and looks_like_call and not (self._has(name) or self._has(letter.name.role("_"))):
            is_entry = callee.kind is Tag.SUB and self._has(letter.name)
            if not is_entry and name.key not in context.domains and self._function(letter) is None:
                raise undeclared
