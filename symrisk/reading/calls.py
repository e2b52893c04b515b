"""Factors side by side: which of them are products, and which are functions and their arguments."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from symrisk.errors import ReadError, ShapeError
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, derived, substitute, subterms
from symrisk.language.functions import FUNCTIONS
from symrisk.language.shapes import describe
from symrisk.reading import references
from symrisk.reading.context import Names, Template, UnknownFunction, is_random
from symrisk.reading.syntax import Name, Node, Tag, indexed, items, name_of, spanning, walk
from symrisk.reading.vocabulary import OPERATORS

_SCRIPTS = (Tag.SUB, Tag.SUPER, Tag.PRIME)
_SIZED_BRACKET = re.compile(r"(?:\s*\\(?:left|[Bb]igg?l?)\s*)?")
_MOMENTS = ("E", "Var", "Cov")
_CALL_BRACKETS = ("()", "[]", r"\{\}")


def factors(context: Names, node: Node) -> list[Term]:
    pending, found = deque(items(node, Tag.ADJACENT)), []
    while pending:
        head = pending.popleft()
        if pending:
            _check_neighbours(context, head, pending[0])
        found.append(_application(context, head, pending))
    return found


def _check_neighbours(context: Names, left: Node, right: Node) -> None:
    if left.kind is Tag.NUMBER and not left.name.bold:
        digits = right.args if right.kind is Tag.FRACTION else [right]
        if all(part.kind is Tag.NUMBER and not part.name.bold for part in digits):
            raise spanning(Tag.LIST, left, right).refused(r"two numbers side by side: a product needs \cdot")
    stem = _core(left)
    is_new = stem.kind is Tag.NAME and name_of(left) and not references.is_declared(context, left)
    if is_new and _core(right).text in _CALL_BRACKETS and not _is_applied(context, left):
        if stem is not left and _function(context, stem) and left.kind is not Tag.PRIME:
            raise left.refused(
                f"no given defines {left.written}; write a derivative with a prime or as a fraction"
            )
        is_variance = left.is_name("V") and "V" not in context.domains and context.random
        if is_variance or (right.text == "()" and [arg.kind for arg in right.args] == [Tag.NUMBER]):
            raise left.refused(f"no given declares or defines {left.written} as a function")
    if right.text != "()" or not _are_tight(left, right) or _is_applied(context, left):
        return
    callee = left.args[0] if left.kind is Tag.SUPER and left.args[0].kind is Tag.SUB else left
    name, core = name_of(callee), _core(callee).name
    looks_like_call = len(right.args) > 1 or name_of(right.args[0]) is not None
    if name and looks_like_call and not any(map(context.peek, (name, core.role("_")))):
        is_entry = callee.kind is Tag.SUB and context.peek(core) is not None
        if not is_entry and name.key not in context.domains and _function(context, _core(left)) is None:
            raise left.refused(f"no given declares or defines {left.written} as a function")


def _are_tight(left: Node, right: Node) -> bool:
    return _SIZED_BRACKET.fullmatch(left.source, left.end, right.start) is not None


def _application(context: Names, head: Node, pending: deque[Node]) -> Term:
    """The next factor. A function takes its argument from what is pending."""
    if not pending:
        return context.term(head)
    if head.kind is Tag.DERIVATIVE and not head.args:
        return _call(context, pending.popleft(), pending, 2 if head.text == "nabla2" else 1)
    if head.kind is Tag.PRIME and _function(context, head) is None:
        order = 2 if head.args[0].kind is Tag.PRIME else 1
        if _function(context, stem := head.args[0].args[0] if order == 2 else head.args[0]):
            return _call(context, stem, pending, order)
    if _function(context, head) and _core(pending[0]).text in _CALL_BRACKETS:
        return _call(context, head, pending, 0)
    word = _operator(context, head)
    return _operate(context, word, head, pending) if word else context.term(head)


def _function(context: Names, node: Node) -> Name | None:
    name = name_of(node)
    return name.role("()") if name and context.peek(name.role("()")) else None


def _operator(context: Names, node: Node) -> str | None:
    core = _core(node)
    if core.kind is not Tag.NAME or core.name.key not in OPERATORS:
        return None
    is_own = (
        context.peek(core.name) or core.name.key in context.domains or references.is_declared(context, node)
    )
    return None if is_own and core.text != "E" else OPERATORS[core.name.key]


def _is_applied(context: Names, node: Node) -> bool:
    return bool(_operator(context, node) or _function(context, node))


def _core(node: Node) -> Node:
    while node.kind in _SCRIPTS:
        node = node.args[0]
    return node


def _with_scripts(context: Names, value: Term, scripted: Node) -> Term:
    """Move the scripts of f(x)^2 from the bracket to the value of the call."""

    def rebuilt(node: Node) -> Node:
        if node.kind not in _SCRIPTS:
            return context.hold(value, node)
        return node._replace(args=(rebuilt(node.args[0]), *node.args[1:]))

    return context.term(rebuilt(scripted)) if scripted.kind in _SCRIPTS else value


def _call(context: Names, head: Node, pending: deque[Node], order: int) -> Term:
    """f(x), or with an order, the derivative of f at x."""
    name = _function(context, head)
    if name is None or not pending or _core(pending[0]).text not in _CALL_BRACKETS:
        raise head.refused(
            r"a derivative needs a variable, as in \nabla_x, or a declared function and a point"
        )
    references.check_label(context, head)
    binding, bracket = context.lookup(name), pending.popleft()
    where = spanning(Tag.LIST, head, bracket)
    if not isinstance(binding, Template | UnknownFunction):
        raise head.refused("expected a function here")
    arguments = [context.term(item) for item in _core(bracket).args]
    if not order and (entrywise := _on_entries(context, binding, arguments)):
        return _with_scripts(context, entrywise, bracket)
    arguments = _fitted(context, binding, arguments, where)
    if not order:
        return _with_scripts(context, apply(context, binding, arguments), bracket)
    if len(arguments) != 1:
        raise where.refused("a function of several variables needs the variable of its derivative")
    variable = (
        binding.template.args[1] if isinstance(binding, Template) else build.symbol("u", *arguments[0].shape)
    )
    slope = build.derivative(variable, apply(context, binding, [variable]), order)
    return _with_scripts(context, substitute(slope, {variable: arguments[0]}), bracket)


def _on_entries(context: Names, function: Template | UnknownFunction, arguments: list[Term]) -> Term | None:
    """A defined function from scalars to scalars, applied to each entry of a vector or an oblong matrix."""
    if not isinstance(function, Template) or len(arguments) != 1 or arguments[0].is_square:
        return None
    named = function.template
    if len(named.args) != 2 or not all(part.is_scalar for part in subterms(named)):
        return None
    value = derived.mapped(lambda entry: apply(context, function, [entry]), arguments[0])
    return build.named(named.name, value, arguments, "call")


def _fitted(
    context: Names, function: Template | UnknownFunction, arguments: list[Term], where: Node
) -> list[Term]:
    parameters = function.template.args[1:] if isinstance(function, Template) else ()
    shapes = function.arguments if isinstance(function, UnknownFunction) else [p.shape for p in parameters]
    if len(shapes) != len(arguments):
        raise where.refused(f"this function takes {len(shapes)} argument(s), not {len(arguments)}")
    arguments = list(map(context.sizes.shaped, arguments, shapes))
    for position, (argument, shape) in enumerate(zip(arguments, shapes, strict=True)):
        if argument.shape != shape:
            if parameters and parameters[position] in context.undeclared.values():
                raise where.refused(f"declare the shape of the parameter {parameters[position].name}")
            raise ShapeError(
                f"the argument is {describe(argument.shape)}, not {describe(shape)}", where.place
            )
    return arguments


def apply(context: Names, function: Template | UnknownFunction, arguments: Sequence[Term]) -> Term:
    if isinstance(function, UnknownFunction):
        return build.node(Op.APPLY, *arguments, data=function.latex, shape=function.result)
    value, *parameters = function.template.args
    moving = {
        old for old, new in zip(parameters, arguments, strict=True) if is_random(new) and not is_random(old)
    }
    for part in subterms(value) if moving else ():
        averages = part.op is Op.COVARIANCE or (part.op is Op.EXPECTATION and part.data is None)
        if averages and is_random(part) and part.free & moving:
            cause = (
                "a random argument may be averaged over or held fixed by the expectation in this definition"
            )
            raise ReadError(f"{cause}: write the expectation out")
    return references.expand(context, function, arguments)


def _operate(context: Names, word: str, head: Node, pending: deque[Node]) -> Term:
    argument = _argument(context, word, head, pending)
    core = _core(argument)
    is_bracket = core.kind is Tag.GROUP and core.text in _CALL_BRACKETS
    if is_bracket and argument is not core and _scripts_go_inside(context, word, argument):
        is_bracket = False
    parts = list(core.args) if is_bracket else [argument]
    conditions = parts.pop().args if parts[-1].kind is Tag.CONDITION else ()
    scripts = {node.kind: node for node in walk(head) if node.kind in _SCRIPTS and _core(node) is _core(head)}
    primes = sum(node.kind is Tag.PRIME and _core(node) is _core(head) for node in walk(head))
    with spanning(Tag.LIST, head, argument).blamed():
        values = [context.term(part) for part in parts]
        value = _value(context, word, values, conditions, scripts.get(Tag.SUB))
    if primes:
        if word not in FUNCTIONS or len(values) > 1 or len(scripts) > 1 or primes > 2:
            raise head.refused("a prime on an operator is outside the language")
        value = derived.mapped(partial(_derivative_at, word, primes), *values)
    if power := scripts.get(Tag.SUPER):
        if not power.args[1].text.isdigit():
            raise head.refused("only a whole positive power can stand on an operator")
        value = build.power(value, context.term(power.args[1]))
    return _with_scripts(context, value, argument) if is_bracket else value


def _derivative_at(function: str, order: int, point: Term) -> Term:
    variable = build.symbol("u")
    return build.node(Op.DERIVATIVE, variable, build.function(function, variable), point, data=order)


def _argument(context: Names, word: str, head: Node, pending: deque[Node]) -> Node:
    """The factors that an operator applies to, as one node."""
    first, choice = pending.popleft(), context.readings.operator_takes_product
    core = _core(first)
    if core.kind is Tag.GROUP and core.text in _CALL_BRACKETS:
        is_sum = core.text == "()" and core.args[-1].kind is Tag.ADD and len(core.args) == 1
        if not (is_sum and word in ("E", "tr") and pending and _core(pending[0]).text == "()"):
            return first
    elif _is_applied(context, first) and pending:
        if sum(_operator(context, node) is not None for node in pending) > 30:
            raise head.refused("too many operators without brackets")
        return context.hold(_application(context, first, pending), first)
    run = [first]
    while choice is not False and pending and not _ends_argument(context, pending[0]):
        run.append(pending.popleft())
    if len(run) == 1:
        return first
    whole = spanning(Tag.ADJACENT, *run)
    is_plain = all(_core(node).kind in (Tag.NAME, Tag.NUMBER) for node in run)
    if choice is None and (not is_plain or any(space in whole.written for space in (r"\,", r"\;", "\\ "))):
        raise spanning(Tag.LIST, head, whole).refused(f"it is not clear how far {word} reaches: add brackets")
    return whole


def _ends_argument(context: Names, node: Node) -> bool:
    return node.kind in (Tag.SUM, Tag.DERIVATIVE) or _operator(context, node) is not None


def _scripts_go_inside(context: Names, word: str, argument: Node) -> bool:
    core, choice = _core(argument), context.readings.power_inside
    if len(core.args) > 1:
        return False
    if choice is not None:
        return choice
    script = argument.args[-1]
    squares_sum = word == "E" and core.args[0].kind is Tag.ADD and script.kind is Tag.NUMBER
    inverts = word in ("tr", "rank", "diag", "log") and script.kind is Tag.NEGATE
    if core.text == "()" and (squares_sum or inverts):
        raise argument.refused(f"the power may be inside or outside {word}: add brackets")
    return False


def _value(
    context: Names, word: str, values: list[Term], conditions: Sequence[Node], sub: Node | None
) -> Term:
    if word in _MOMENTS:
        given = _conditions(context, conditions) + (_held_fixed(context, sub) if sub else [])
        return _moment(word, values, list(dict.fromkeys(given)), sub.name.latex if sub else None)
    if conditions or (sub and word != "log"):
        raise ReadError(f"{word} takes no condition and no subscript")
    takes_several = word in ("diag", "Corr") or (word in FUNCTIONS and FUNCTIONS[word].arity == 2)
    if takes_several and len(values) > 1:
        return _of_several(context, word, values)
    if len(values) > 1 or word not in _OF_ONE:
        raise ReadError(f"{word} does not take {len(values)} argument(s)")
    value = _OF_ONE[word](context.sizes.square(values[0]) if word in ("tr", "det", "logdet") else values[0])
    return build.divide(value, scalar_function("log", context.term(sub.args[1]))) if sub else value


def _moment(word: str, values: list[Term], given: list[Term], subscript: str | None) -> Term:
    if len(values) == 1:
        if word == "E":
            return build.expectation(values[0], given, subscript)
        return build.variance(values[0], given, word)
    if word != "Cov" or len(values) > 2:
        raise ReadError(f"{word} does not take {len(values)} arguments")
    return build.covariance(values[0], values[1], given)


def _conditions(context: Names, nodes: Sequence[Node]) -> list[Term]:
    if len(nodes) == 3 and nodes[1].is_mark(r"\dots"):
        return [whole_family(context, spanning(Tag.DOTTED, nodes[0], nodes[2]))]
    return [context.term(node) for node in nodes]


def whole_family(context: Names, dotted: Node) -> Term:
    """The family, or the vector, that x_1, ..., x_n lists."""
    first, last = (indexed(end) for end in dotted.args)
    if first and last and first[0].key == last[0].key and first[2].text == "1":
        found = context.lookup(first[0].role(first[1])) or context.lookup(first[0])
        if isinstance(found, Term) and found.op is not Op.ITERATE:
            count = found.args[0] if found.op is Op.FAMILY else found.shape.rows
            if count is context.size(last[2]):
                return found
    raise dotted.refused("this list must be the whole of a declared family or vector")


def _held_fixed(context: Names, sub: Node) -> list[Term]:
    """For E_D and E_{y|x}: the random variables that are not averaged over."""
    names = list(items(sub.args[1], Tag.LIST))
    conditions = _conditions(context, names.pop().args) if names[-1].kind is Tag.CONDITION else []
    everything, fixed, over = context.random_variables(), {v for c in conditions for v in c.free}, set()
    for node in (part for name in names for part in items(name, Tag.ADJACENT)):
        name = name_of(node)
        found = name and (context.lookup(name) or context.lookup(name.role("_")) or context.scalar(name))
        random = (
            {v for v in found.free - fixed if v.domain is Domain.RANDOM} if isinstance(found, Term) else ()
        )
        if len(random) != 1 or not sub.name.key:
            raise node.refused("a subscript of E, Var or Cov must name one random variable to average over")
        over.update(random)
    return [variable for variable in everything if variable not in over]


def _of_several(context: Names, word: str, values: list[Term]) -> Term:
    if word == "diag":
        if not all(value.is_square for value in values):
            raise ReadError("diag of several arguments takes scalars or square blocks")
        if all(value.is_scalar for value in values):
            return _diag(build.matrix([[value] for value in values]))
        return context.sizes.blocks(
            [[v if i == j else ZERO for j in range(len(values))] for i, v in enumerate(values)]
        )
    if word == "Corr":
        if len(values) > 2 or not all(value.is_scalar for value in values):
            raise ReadError("Corr takes two scalars")
        spread = square_root(build.multiply(*map(build.variance, values)))
        return build.named(
            r"\operatorname{Corr}",
            build.divide(build.covariance(values[0], values[1]), spread),
            values,
            "call",
        )
    result = values[0]
    for value in values[1:]:
        result = derived.entrywise_call(word, result, value)
    return result


def scalar_function(name: str, *arguments: Term) -> Term:
    if not all(argument.is_scalar for argument in arguments):
        raise ReadError(f"{name} of a vector or a matrix is outside the language")
    return build.function(name, *arguments)


def square_root(term: Term) -> Term:
    if term.is_square and not term.is_scalar:
        return build.power(term, build.divide(ONE, build.TWO))
    return derived.entrywise_call("sqrt", term)


def _diag(term: Term) -> Term:
    if term.shape.rows is ONE and not term.is_column:
        term = build.transpose(term)
    return build.node(Op.DIAGONAL_MATRIX if term.is_column else Op.DIAGONAL, term)


_OF_ONE: dict[str, Callable[[Term], Term]] = {
    "tr": build.trace,
    "det": build.determinant,
    "logdet": lambda term: build.function("log", build.determinant(term)),
    "rank": build.rank,
    "diag": _diag,
    **{name: partial(derived.entrywise_call, name) for name, row in FUNCTIONS.items() if row.arity == 1},
    "sqrt": square_root,
}
