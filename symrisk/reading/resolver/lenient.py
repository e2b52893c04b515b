"""The policy for documents: take the usual reading, report the others, and leave the unreadable opaque."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symrisk.errors import InputError, ReadError
from symrisk.reading.lenient_parser import parse_leniently
from symrisk.reading.readings import Choice, Readings
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.notation import (
    Notation,
    is_argument_list,
    is_transpose_mark,
    looks_like_array,
    symbol_of,
)
from symrisk.reading.resolver.scripts import ScriptReader
from symrisk.reading.resolver.structure import Pending, product
from symrisk.reading.resolver.symbols import Form, Label, Level, Symbol
from symrisk.reading.resolver.tree import NOTHING_DECLARED, Declarations, Expr
from symrisk.reading.syntax import (
    CALL_BRACKETS,
    Name,
    Node,
    Tag,
    core,
    indexed,
    items,
    mentions,
    name_of,
    scripts_of,
    spanning,
    walk,
)
from symrisk.reading.vocabulary import LAW_NAMES, OPERATORS

_USUAL = Readings()


class Resolved(NamedTuple):
    tree: Expr
    alternatives: tuple[Readings, ...]  # each differs from the readings used at one kind of place


def resolve(
    source: str | Node,
    notation: Notation | None = None,
    declared: Declarations = NOTHING_DECLARED,
    readings: Readings = _USUAL,
) -> Resolved:
    """The tree of one side or one clause. Without a notation, that of the text itself is taken."""
    node = parse_leniently(source) if isinstance(source, str) else source
    resolver = _LenientResolver(notation or Notation.of([node]), declared, readings)
    return Resolved(resolver.expr(node), tuple(resolver.alternatives))


class _LenientResolver(ScriptReader):
    def __init__(self, notation: Notation, declared: Declarations, readings: Readings) -> None:
        super().__init__(notation, declared, readings)
        self.alternatives: dict[Readings, None] = {}

    def choose(self, choice: Choice, usual: bool, in_claims: bool | ReadError) -> bool:
        chosen = self.readings.at(choice)
        taken = usual if chosen is None else chosen
        self.alternatives[self.readings.choosing(choice, not taken)] = None
        return taken

    def expr(self, node: Node) -> Expr:
        try:
            return self._read(node)
        except InputError:
            return self.opaque(node)

    def _read(self, node: Node) -> Expr:
        if _has_ellipsis(node):
            raise node.refused("the dots stand for terms that are not written")
        match node.kind:
            case Tag.SENTENCE if len(node.args) == 1:
                return self.expr(node.args[0])
            case Tag.CHAIN if len(node.args) == 1:
                return self.expr(node.args[0])
            case Tag.CHAIN:
                return tree.Operation(self.all(node.args), "and", at=node)
            case Tag.MACRO:
                symbol = symbol_of(node)._replace(arity=len(node.args))
                return tree.Call(self.all(node.args), symbol, at=node)
            case Tag.OPERATION if node.text in ("kron", "hadamard", "circ"):
                return self._loose_product(node)
            case Tag.LAW | Tag.INDEPENDENT | Tag.PROPERTY | Tag.IN:
                return self._statement(node)
            case Tag.GROUP if not (self.notation.transposes_tuples or looks_like_array(node)):
                found = super().expr(node)
                is_tuple = isinstance(found, tree.Matrix) and found.at is node
                return tree.Matrix(found.args, 1, at=node) if is_tuple else found
            case Tag.DOTTED:
                return self.expr(_typical(node))
        return super().expr(node)

    def opaque(self, node: Node) -> Expr:
        letters = dict.fromkeys(part for name in _names(node) for part in self._variables_in(name))
        return tree.Opaque(tuple(letters), _spelling(node), at=node)

    def _variables_in(self, name: Node) -> list[Expr]:
        """As they are free in the opaque part or not, its indices are left off and listed by themselves."""
        letters = [part for part in walk(name) if part.kind is Tag.NAME and not self.operator(part)]
        found: list[Expr] = [tree.Variable((), symbol_of(letter), at=letter) for letter in letters]
        try:
            symbol = self.named(name).symbol._replace(indices=())
        except InputError:
            return found
        return [tree.Variable((), symbol, at=name), *found[1:]] if letters[:1] == [core(name)] else found

    def _loose_product(self, node: Node) -> Expr:
        """AB ⊗ C may be (AB) ⊗ C or A(B ⊗ C), and f ∘ g a composition or an entrywise product."""
        operands = [self.factors(operand) for operand in node.args]
        are_plain = all(sum(not _is_scale(factor) for factor in factors) < 2 for factors in operands)
        if are_plain and (node.text != "circ" or all(self._is_vector(factors[-1]) for factors in operands)):
            word = "kron" if node.text == "kron" else "hadamard"
            return tree.Operation(tuple(map(product, operands, node.args)), word, at=node)
        text = f" {node.text} ".join(" ".join("#" * len(factors)) for factors in operands)
        return tree.Opaque(tuple(factor for factors in operands for factor in factors), text, True, at=node)

    # Calls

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
        if letter.name.key in self.bound or any(_is_transposing(power) for power in powers):
            return False
        if symbol._replace(arity=1) in self.declared:
            return True
        if self.form(symbol) is Form.MATRIX and not (following is bracket and is_argument_list(bracket)):
            return False
        return self._is_called(head, following, bool(powers))

    def _is_called(self, head: Node, following: Node, is_raised: bool) -> bool:
        letter, bracket = core(head), core(following)
        name = name_of(head) or letter.name
        is_function = not self.notation.functions.isdisjoint({name.key, letter.name.key})
        if is_argument_list(bracket):
            is_count = letter.is_name("n", "N") and not is_function
            return (is_function or (following is bracket and not is_raised)) and not is_count
        inside = bracket.args[0]
        if inside.kind is Tag.NUMBER:
            return is_function or following is bracket
        # p(1 - p) and X(XᵀX)⁻¹
        is_factor = letter.name.key in _uncalled(inside) or (
            is_raised and letter.name.key in self.notation.values
        )
        if is_factor or (bracket.text != "()" and letter.name.key in self.notation.values):
            return False
        if letter.name.key not in self.notation.values and name.key in self.notation.functions:
            return True
        is_possible = is_function or (head.end == following.start and not self.form(symbol_of(letter)))
        is_usual = name.key in self.notation.functions or (is_function and head.kind is Tag.PRIME)
        if not is_function and letter.name.key in self.notation.values:
            return False
        return is_possible and self.choose(Choice.BRACKET_IS_ARGUMENT, is_usual, False)

    def factors(self, node: Node) -> list[Expr]:
        if node.kind is not Tag.ADJACENT:
            return [self.expr(node)]
        for position, factor in enumerate(node.args):
            following = core(node.args[position + 1]) if position + 1 < len(node.args) else None
            is_call = following is not None and following.kind is Tag.GROUP
            is_word = bool(core(factor).text) and following is None
            is_unknown = self.may_be_operator(factor) and not (is_call or is_word or self.operator(factor))
            if is_unknown or core(factor).is_mark(r"\partial", r"\dots"):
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
            part for part in (slope, slope.args[1]) if isinstance(part, tree.Derivative) and part.at is node
        ]
        if len(by) == 1 and _is_variance(square := by[0].variable):  # the chain rule
            inner = tree.Derivative((square.args[0], by[0].body, square.args[0]), at=node)
            return tree.Divide((inner, tree.Multiply((tree.TWO, square.args[0]), at=node)), at=node)
        if not all(isinstance(part.variable, tree.Variable) for part in by):
            raise node.refused("the variable of a derivative must be a name")
        return self._oriented(slope) if len(node.args) == 2 else slope

    def _oriented(self, slope: tree.Expr) -> Expr:
        is_first = isinstance(slope, tree.Derivative) and slope.order == 1
        if is_first and self.notation.has_matrices and self.choose(Choice.ROW_GRADIENT, False, False):
            return tree.Transpose((slope,), at=slope.at)
        return slope

    # What the structure asks of a policy

    def is_known(self, letter: Node) -> bool:
        return letter.name.key in self.bound or letter.name.key not in ("i", "j", "k", "l", r"\ell", "s", "t")

    def dot_product(self, left: Expr, right: Expr, node: Node) -> Expr | None:
        are_vectors = self._is_vector(left) and self._is_vector(right)
        if are_vectors and r"\times" in node.written:
            raise node.refused("this may be a cross product")
        return tree.Operation((left, right), "inner", at=node) if are_vectors else None

    def _is_vector(self, expr: Expr) -> bool:
        match expr:
            case tree.Variable(symbol=symbol) if (form := self.form(symbol)) is not None:
                return form is Form.VECTOR
            case tree.Variable(symbol=symbol):
                is_array = (
                    symbol.is_marked or (core(expr.at).name.key, bool(expr.args)) in self.notation.arrays
                )
                return is_array and not symbol.is_capital
            case tree.Add() | tree.Negate():
                return any(map(self._is_vector, expr.args))
            case tree.Multiply():
                return sum(map(self._is_vector, expr.args)) == 1 and not any(
                    isinstance(factor, tree.Transpose) for factor in expr.args
                )
        return isinstance(expr, tree.Derivative) and r"\nabla" in expr.at.written

    def moment(
        self, word: str, arguments: Sequence[Expr], conditions: Sequence[Node], sub: Node | None, at: Node
    ) -> Expr:
        given = [self.expr(node) for node in conditions if not node.is_mark(";")]
        subscript = _spelling(sub.args[1]) if sub else ""
        over = tuple(tree.symbols(self.opaque(sub.args[1]))) if sub else ()
        return tree.Moment((*arguments, *given), word, len(arguments), subscript, over, at=at)

    def constraints(self, clause: Node) -> list[Expr]:
        return list(self.all(items(clause, Tag.CHAIN)))

    def _statement(self, clause: Node) -> Expr:
        if clause.kind is Tag.INDEPENDENT and all(len(items(g, Tag.LIST)) == 1 for g in clause.args):
            return tree.Independent(self.all(items(group, Tag.LIST)[0] for group in clause.args), at=clause)
        subjects = self.all(clause.args[0].args)
        if clause.kind is Tag.PROPERTY and clause.text == "independent":
            return tree.Independent(subjects, at=clause)
        if clause.kind is Tag.INDEPENDENT or len(subjects) > 1:
            raise clause.refused("one subject is read at a time")
        if clause.kind is Tag.PROPERTY:
            return tree.Property((*subjects, *self.all(clause.args[1:])), clause.text, at=clause)
        if clause.kind is Tag.IN:
            return tree.Relation((*subjects, self.opaque(clause.args[1])), "in", at=clause)
        *head, bracket = items(clause.args[1], Tag.ADJACENT)
        law = LAW_NAMES.get(core(head[0]).name.key) if len(head) == 1 else None if head else "any"
        if law is None or bracket.kind is not Tag.GROUP:
            raise clause.refused("this law is outside the language")
        return tree.Distributed((*subjects, *self.all(bracket.args)), law, clause.text == "iid", at=clause)


def _slope(call: tree.Call, order: int, at: Node) -> Expr:
    """The derivative of a function of one argument, at that argument."""
    point = call.args[-1]
    variable = point if isinstance(point, tree.Variable) and not point.args else tree.ARGUMENT
    return tree.Derivative((variable, call.with_args((*call.indices, variable)), point), order, at=at)


def _is_variance(expr: Expr) -> bool:
    """Under any other letter, a 2 may be a loosely written second derivative."""
    return expr == tree.Power((tree.variable(r"\sigma"), tree.TWO))


def _is_transposing(script: Node) -> bool:
    return script.kind is Tag.PRIME or (script.kind is Tag.SUPER and is_transpose_mark(script.args[1]))


def _untransposed(node: Node) -> Node:
    return node.args[0] if node.kind is Tag.SUPER and is_transpose_mark(node.args[1]) else node


def _is_one(node: Node) -> bool:
    return node.is_name("I") or (node.kind is Tag.NUMBER and node.text == "1")


def _is_scale(factor: Expr) -> bool:
    return all(symbol.is_usual_scalar for symbol in tree.symbols(factor)) and not any(
        isinstance(part, tree.Constant | tree.Matrix | tree.Opaque) for part in tree.walk(factor)
    )


def _has_ellipsis(node: Node) -> bool:
    parts = [cell for row in node.args for cell in row.args] if node.kind is Tag.MATRIX else node.args
    return any((part.args[0] if part.kind is Tag.NEGATE else part).is_mark(r"\dots") for part in parts)


def _uncalled(node: Node) -> set[str]:
    """The keys of the letters that no bracket follows."""
    parts = list(walk(node))
    runs = [part.args for part in parts if part.kind is Tag.ADJACENT]
    called = {id(core(run[k])) for run in runs for k in range(len(run) - 1) if core(run[k + 1]).text == "()"}
    return {part.name.key for part in parts if part.kind is Tag.NAME and id(part) not in called}


def _names(node: Node) -> list[Node]:
    """The outermost names, with their scripts."""
    return [node] if core(node).kind is Tag.NAME else [name for arg in node.args for name in _names(arg)]


def _spelling(node: Node) -> str:
    """The same for two ways to type one formula."""
    if node.kind is Tag.OPAQUE:
        return node.text
    own = node.name.latex if node.kind in (Tag.NAME, Tag.MACRO) else node.text + "!" * node.name.bold
    return f"{node.kind.name.lower()} {own}({', '.join(map(_spelling, node.args))})" if node.args else own


def _typical(dotted: Node) -> Node:
    """x_i for x_1, ..., x_n."""
    first = dotted.args[0]
    if not indexed(first):
        raise dotted.refused("this list is outside the language")
    index = dotted._replace(kind=Tag.NAME, args=(), name=Name("i", "i"))
    script = index if first.kind is Tag.SUB else first.args[1]._replace(args=(index,))
    return first._replace(args=(first.args[0], script), name=index.name)
