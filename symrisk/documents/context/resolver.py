"""From the parser's tree to a settled one: labels become names, and each operator gets its argument."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from symrisk.budget import spend
from symrisk.documents.context import trees
from symrisk.documents.context.notation import (
    Habits,
    bound_letters,
    core,
    is_argument_list,
    is_transpose_mark,
)
from symrisk.documents.context.scripts import Namer, scripts_of
from symrisk.documents.context.symbol_table import MATRIX, Notes, is_value
from symrisk.documents.context.trees import bracketed, made
from symrisk.reading import Name, Node, Tag, indexed, mentions, name_of, walk
from symrisk.reading.statements import index_span
from symrisk.reading.vocabulary import OPERATORS

# The places where authors differ. A reading is the set of those at which it takes the less usual way.
SCOPE, SLASH, REACH, ROW_GRADIENT = "scope", "slash", "reach", "row gradient"
Reading = frozenset[str]

_BRACKETS = ("()", "[]", r"\{\}")
_USUAL_VARIABLES = (r"\theta", r"\beta", "w", "x")  # of a gradient that names none


class Settler(Namer):
    """Settles trees under one reading, and notes in `choices` where another was possible."""

    def __init__(self, habits: Habits, notes: Notes, reading: Reading = frozenset()) -> None:
        super().__init__(habits, notes)
        self.reading = reading
        self.choices: set[str] = set()

    def settled(self, node: Node) -> Node:
        spend(10)
        if node.kind is Tag.DOTTED:
            return self.settled(_typical(node))
        if core(node).kind is Tag.NAME:
            return self._named(node)
        rule = getattr(self, f"_{node.kind.name.lower()}", None)
        return rule(node) if rule else self._inside(node)

    def _inside(self, node: Node) -> Node:
        return node._replace(args=tuple(map(self.settled, node.args)))

    def _takes(self, choice: str) -> bool:
        self.choices.add(choice)
        return choice in self.reading

    def _scripted(self, node: Node) -> Node:
        base, scripts = core(node), scripts_of(node)
        return self._raised(
            self.settled(base),
            sorted(scripts, key=lambda s: base.kind is Tag.BARS and s.kind is not Tag.SUB),
        )

    _sub = _super = _prime = _scripted

    def _bars(self, node: Node) -> Node:
        is_set = node.text == "abs" and core(node.args[0]).name.key.startswith(r"\mathcal")
        return _size_of(node.args[0]) if is_set else self._inside(node)

    def _add(self, node: Node) -> Node:
        """A sum takes in the later terms that have its index; a derivative may do so too."""
        for position, term in enumerate(node.args[:-1]):
            binder = _last_factor(term)
            if binder.kind not in (Tag.SUM, Tag.DERIVATIVE) or len(binder.args) < 2:
                continue
            own = bound_letters(binder) if binder.kind is Tag.SUM else mentions(binder.args[1])
            later = [
                k for k, other in enumerate(node.args) if k > position and own & _loose(other, binder.kind)
            ]
            if later and (
                binder.kind is Tag.SUM or binder.text in ("nabla", "operator") and self._takes(REACH)
            ):
                if binder.kind is Tag.SUM and later[-1] < len(node.args) - 1 and self._takes(REACH):
                    later.append(len(node.args) - 1)
                body = bracketed(
                    made(Tag.ADD, node, binder.args[0], *node.args[position + 1 : later[-1] + 1])
                )
                terms = (*node.args[:position], _with_body(term, body), *node.args[later[-1] + 1 :])
                return self.settled(node._replace(args=terms) if terms[1:] else terms[0])
        return self._inside(node)

    def _times(self, node: Node) -> Node:
        factors = list(self._inside(node).args)
        for position, factor in enumerate(factors):
            below = factor.args[0] if factor.kind is Tag.OVER else factor
            if factor.kind is Tag.OVER and below.kind is Tag.ADJACENT and not below.text:
                is_whole = (below.args[0].kind is Tag.NUMBER and len(below.args) == 2) != self._takes(SLASH)
                split = [factor._replace(args=below.args[:1]), *below.args[1:]]
                factors[position : position + 1] = (
                    [factor._replace(args=(bracketed(below),))] if is_whole else split
                )
        if len(factors) == 2 and all(map(_is_bold_vector, factors)):
            factors[0] = trees.transposed(factors[0])  # a dot product
        return node._replace(args=tuple(factors))

    def _sum(self, node: Node) -> Node:
        body, below, *upper = node.args
        outer, self.bound = self.bound, self.bound | bound_letters(node)
        body, upper = self.settled(body), [self.settled(limit) for limit in upper]
        self.bound, clause = outer, below.args[0]
        if not upper and clause.kind is Tag.NAME and clause.name.key not in mentions(node.args[0]):
            upper = [self.settled(self.habits.usual_count)] if self.habits.usual_count else []
        if clause.kind is Tag.IN and not index_span(clause) and len(clause.args[0].args) == 1:
            return trees.summed(clause.args[0].args[0], body, _size_of(clause.args[1]))._replace(
                text=node.text
            )
        return node._replace(args=(body, below, *upper))

    def _derivative(self, node: Node) -> Node:
        if not node.args:
            raise node.refused(r"this \nabla has no variable")
        settled = self._inside(node)._replace(text="operator" if node.text == "d" else node.text)
        settled = self._gradient(settled, self._components(settled.args[1:]))
        is_row = len(node.args) == 2 and node.text != "nabla2" and self._takes(ROW_GRADIENT)
        return trees.transposed(bracketed(settled)) if is_row else settled

    def _components(self, nodes: Sequence[Node]) -> Sequence[Node]:
        """The names θ_0 and θ_1 for θ, if it was defined as their list. Otherwise the nodes themselves."""
        forms = self.notes.forms(nodes[0]) if len(nodes) == 1 and trees.is_variable(nodes[0]) else []
        vector = forms[-1].right if forms else nodes[0]
        vector = vector.args[0] if trees.is_transposed(vector) else vector
        rows = vector.args if vector.kind is Tag.MATRIX else [vector] if vector.kind is Tag.GROUP else []
        cells = [cell for row in rows for cell in row.args]
        return cells if cells[1:] and all(map(trees.is_variable, cells)) else nodes

    def _gradient(self, derivative: Node, variables: Sequence[Node]) -> Node:
        if len(variables) == len(derivative.args) - 1 or derivative.text == "nabla2":
            return derivative
        partials = (derivative._replace(args=(derivative.args[0], variable)) for variable in variables)
        return made(Tag.MATRIX, derivative, *(made(Tag.LIST, derivative, partial) for partial in partials))

    def _optimum(self, node: Node) -> Node:
        body, *sentences = node.args
        return node._replace(args=(self.settled(body), *map(self._inside, sentences)))

    def _in(self, node: Node) -> Node:
        return node._replace(args=(self._inside(node.args[0]), node.args[1]))

    def _adjacent(self, node: Node) -> Node:
        pending, factors = deque(node.args), []
        while pending:
            factors.append(self._factor(pending))
        return factors[0] if len(factors) == 1 else made(Tag.TIMES, node, *factors)

    def _factor(self, pending: deque[Node]) -> Node:
        head = pending.popleft()
        if pending and _operator(head):
            return self._operation(head, pending)
        if pending and head.kind is Tag.DERIVATIVE and not head.args:
            call = self._factor(pending)
            usual = [found for key in _USUAL_VARIABLES if (found := _stems(call).get(key))]
            if call.text != trees.CALL and usual:
                return head._replace(args=(call, usual[0]))
            if call.text != trees.CALL or not all(map(trees.is_variable, call.args[1].args)):
                raise head.refused(r"this \nabla has no variable")
            gradient = self._gradient(head._replace(args=(call, call.args[1].args[0])), call.args[1].args)
            return trees.transposed(bracketed(gradient)) if self._takes(ROW_GRADIENT) else gradient
        if not pending or core(head).kind is not Tag.NAME or not self._is_called(head, pending[0]):
            return self.settled(head)
        bracket = pending.popleft()
        arguments = self._inside(core(bracket))._replace(text="()")
        spread, name = self._components(arguments.args), name_of(head) or core(head).name
        if f"{name.key}({len(spread)})" in self.notes.definitions:
            arguments = bracketed(*spread)
        function, powers = self._named(head, len(arguments.args)), scripts_of(bracket)
        while function.kind is Tag.SUPER:
            function, powers = function.args[0], [function, *powers]
        call = Node(
            Tag.ADJACENT, head.source, head.start, core(bracket).end, (function, arguments), trees.CALL
        )
        return self._raised(self._slope(head, call), powers)

    def _slope(self, head: Node, call: Node) -> Node:
        """f'(x) is a derivative if f is defined."""
        name, arguments = head.kind is Tag.PRIME and name_of(head.args[0]), call.args[1].args
        if not name or f"{name.key}(1)" not in self.notes.definitions or arguments[1:]:
            return call
        plain = call._replace(args=(self._named(head.args[0], 1), call.args[1]))
        derivative = made(Tag.DERIVATIVE, call, plain, arguments[0], text="operator")
        return derivative if trees.is_variable(arguments[0]) else call

    def _is_called(self, head: Node, following: Node) -> bool:
        bracket, name = core(following), name_of(head) or core(head).name
        if (
            bracket.kind is not Tag.GROUP
            or bracket.text not in _BRACKETS
            or core(head).is_name("I", *self.bound)
        ):
            return False
        if core(head).text:
            return True
        if self.notes.of(name.key).kind == MATRIX and (following is not bracket or is_value(bracket)):
            return False
        is_function = name.key in self.habits.functions and not (
            self.habits.prime_transposes and head.kind is Tag.PRIME
        )
        is_raised = head.kind is Tag.SUPER and self._label(head, name) is None
        if is_argument_list(bracket, name.key):
            return (not is_raised or is_function and head.args[1].text == "2") and len(bracket.args) + (
                following is bracket or is_function
            ) > 1
        is_complement = bracket.args[0].kind is Tag.ADD and bracket.args[0].args[0].text == "1"
        return is_function and not is_raised and not is_complement

    def _operation(self, head: Node, pending: deque[Node]) -> Node:
        word, first = _operator(head), pending[0]
        bracket, outer = core(first), [script for script in scripts_of(head) if script.kind is Tag.SUPER]
        if bracket.kind is Tag.GROUP and bracket.text in _BRACKETS and not self._reaches_on(word, pending):
            pending.popleft()
            arguments, outer = self._inside(bracket).args, outer + scripts_of(first)
        else:
            run = [self._factor(pending)]
            while (
                pending
                and not _ends_argument(pending[0])
                and (bracket.kind is Tag.GROUP or not self._takes(SCOPE))
            ):
                run.append(self._factor(pending))
            arguments = (run[0] if len(run) == 1 else made(Tag.TIMES, first, *run),)
        operator = core(head)._replace(text=word)
        for script in (script for script in scripts_of(head) if script.kind is Tag.SUB):
            operator = script._replace(args=(operator, script.args[1]))
        return self._raised(
            made(Tag.ADJACENT, head, operator, bracketed(*arguments), text=trees.OPERATOR), outer
        )

    def _reaches_on(self, word: str, pending: deque[Node]) -> bool:
        """Whether the brackets of E(x - m)^2 or E(x - m)(y - n) are only the start of the argument."""
        first, bracket = pending[0], core(pending[0])
        if word not in ("E", "tr") or bracket.text != "()" or len(bracket.args) > 1:
            return False
        is_followed = len(pending) > 1 and core(pending[1]).text == "()"
        is_sum = bracket.args[0].kind is Tag.ADD
        is_open = is_sum and (first is not bracket or is_followed) or word == "tr" and first is not bracket
        return is_open and not self._takes(SCOPE)


def _stems(node: Node) -> dict[str, Node]:
    return {key.removesuffix(trees.BOLD_NAMESAKE): variable for key, variable in trees.keys(node).items()}


def _typical(dotted: Node) -> Node:
    """x_i for x_1, ..., x_n."""
    first, index = dotted.args[0], trees.letter(dotted, "i")
    if not indexed(first):
        raise dotted.refused("this list is outside the language")
    return trees.subscripted(first.args[0], index)


def _size_of(members: Node) -> Node:
    name = name_of(members) or Name(members.written, members.written)
    return trees.letter(members, f"|{name.latex}|", f"|{name.key}|", trees.PLAIN)


def _operator(node: Node) -> str:
    base = core(node)
    is_variable = (
        base.name.bold or node.kind is Tag.PRIME or node.kind is Tag.SUPER and is_transpose_mark(node.args[1])
    )
    return OPERATORS.get(base.name.key, "") if base.kind is Tag.NAME and not is_variable else ""


def _ends_argument(node: Node) -> bool:
    return node.kind in (Tag.SUM, Tag.DERIVATIVE) or bool(_operator(node))


def _is_bold_vector(node: Node) -> bool:
    node = node.args[0] if trees.is_member(node) else node
    return node.text == trees.BOLD and not trees.is_capital(node.name.key)


def _last_factor(term: Node) -> Node:
    return _last_factor(term.args[-1]) if term.kind in (Tag.NEGATE, Tag.TIMES, Tag.ADJACENT) else term


def _with_body(term: Node, body: Node) -> Node:
    if term is _last_factor(term):
        return term._replace(args=(body, *term.args[1:]))
    return term._replace(args=(*term.args[:-1], _with_body(term.args[-1], body)))


def _loose(node: Node, binder: Tag) -> set[str]:
    return set() if any(part.kind is binder for part in walk(node)) else mentions(node)
