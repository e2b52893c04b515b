"""Givens that define a name, a function, a family or a sequence."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.errors import ShapeError
from symrisk.language import ONE, SCALAR, ZERO, Domain, Op, Shape, Term, build
from symrisk.language.shapes import describe
from symrisk.language.traverse import fresh
from symrisk.reading.context import Binding, Names, Previous, Template, index_variable, is_random
from symrisk.reading.sizes import Resized, is_zero, replace
from symrisk.reading.survey import Clause, Role
from symrisk.reading.syntax import Name, Node, Tag, indexed, mentions, name_of, shifted


def define(context: Names, clause: Clause, declared: Binding | None) -> Term | Template:
    """What a definition binds its name to. `declared` is what a declaration said of that name."""
    _check_conditions(context, clause)
    if clause.role is Role.RECURRENCE:
        return _sequence(context, clause)
    if clause.role is Role.NAME:
        return build.named(
            clause.name.latex, _checked(context, context.term(clause.sides[1]), declared, clause)
        )
    if clause.role is Role.FAMILY:
        parameters = {node.name: index_variable(node.name) for node in clause.parameters}
    else:
        parameters = dict(_parameter(context, node) for node in clause.parameters)
    if len(set(parameters.values())) < len(clause.parameters):
        raise clause.sides[0].refused("each parameter needs a name of its own")
    with context.binding(parameters):
        if clause.role is Role.FAMILY and isinstance(declared, Term) and declared.op is Op.SYMBOL:
            return _array(declared, list(parameters.values()), context.term(clause.sides[1]))
        value = _checked(context, context.term(clause.sides[1]), declared, clause)
    style = "call" if clause.role is Role.FUNCTION else "subscript"
    return Template(build.named(clause.name.latex, value, list(parameters.values()), style))


def defines_array(context: Names, clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Whether r_k := … gives every entry of a declared column or matrix, and no other clause gives any."""
    stem = clause.name._replace(key=clause.name.key[:-1])
    array = context.table.get(stem.key, {}).get(stem.bold)
    if (
        not isinstance(array, Term)
        or array.op is not Op.SYMBOL
        or is_random(array)
        or array.shape.rows is ONE
    ):
        return False
    is_alone = sum(other.name.key in (clause.name.key, stem.key) for other in clauses) == 1
    is_whole = len(mentions(*clause.parameters)) == len(clause.parameters) == (1 if array.is_column else 2)
    is_explicit = clause.node.args[0].text == ":=" and stem.key not in mentions(clause.sides[1])
    return is_alone and is_whole and is_explicit and not clause.conditions


def _array(declared: Term, indices: list[Term], entry: Term) -> Term:
    unused = fresh(build.symbol("j", domain=Domain.INTEGER), {*entry.free, *indices})
    row, column, *_ = *indices, unused
    return build.named(declared.name, build.entrywise(row, column, entry, declared.shape))


def _check_conditions(context: Names, clause: Clause) -> None:
    own = mentions(*clause.parameters)
    for condition in clause.conditions:
        links = condition.args if condition.kind is Tag.CHAIN else ()
        keys = mentions(condition)
        is_range = clause.role is not Role.FUNCTION and len(keys & own) == 1 or condition.kind is Tag.RANGE
        is_whole = is_range and keys <= own | context.domains.keys() | {r"\mathbb{N}"}
        if not (condition.is_name(*own) or is_whole) or any(link.text in ("=", "!=") for link in links):
            raise condition.refused("a definition that holds only under a condition is outside the language")


def _parameter(context: Names, node: Node) -> tuple[Name, Term]:
    name = name_of(node) or node.name
    found = context.lookup(name)
    if not isinstance(found, Term):
        found = context.scalar(name)
    return name, found if found.op is Op.SYMBOL else build.symbol(name.latex, *found.shape)


def _checked(context: Names, value: Term, declared: Binding | None, clause: Clause) -> Term:
    shape = declared.shape if isinstance(declared, Term) else getattr(declared, "result", None)
    if shape is None:
        return value
    value = context.sizes.shaped(value, shape)
    for size, actual in zip(shape, value.shape, strict=True):
        if size.op is Op.SYMBOL and actual.op is Op.NUMBER and not value.is_scalar:
            raise Resized(size, actual)
    if value.shape != shape:
        cause = f"{clause.name.latex} is declared as {describe(shape)} and defined as {describe(value.shape)}"
        raise ShapeError(cause, clause.node.place)
    return value


def start_names(clause: Clause) -> list[Name]:
    """The names b_0 and b_1 of a recurrence for b."""
    base, mark, _ = indexed(clause.sides[0]) or (clause.name, "_", None)
    labels = [_as_script(digit, clause.sides[0]) for digit in "01"]
    return [base.labelled(mark, Name(label, label)) for label in labels]


def _as_script(index: str, member: Node) -> str:
    """An index, in the brackets that a member has around its own."""
    return index.join(member.args[1].text) if member.kind is Tag.SUPER else index


def _sequence(context: Names, clause: Clause) -> Term:
    names = start_names(clause)
    starts = [(k, found) for k, name in enumerate(names) if isinstance(found := context.lookup(name), Term)]
    if len(starts) > 1:
        raise clause.node.refused("a sequence takes one starting value")
    first, start = starts[0] if starts else (0, None)
    is_open = start is None or is_zero(start) or not start.free.isdisjoint(context.sizes.unknown)
    shapes = _possible_shapes(context, clause) if start is None or is_open else [start.shape]
    errors = []
    for shape in shapes:
        try:
            state, counter, following = _step(context, clause, shape)
            opening = context.symbol(names[0], shape) if start is None else context.sizes.shaped(start, shape)
            if is_random(following) or is_random(opening):
                random = build.symbol(state.name, *shape, Domain.RANDOM)
                state, following = random, replace(following, {state: random})
            parts = state, counter, following, opening, build.number(first), counter
            sequence = build.node(Op.ITERATE, *parts, data=clause.name.latex)
        except ShapeError as error:
            errors.append(error)
        else:
            context.table.pop(names[first].key, None)
            context.declare(names[first], opening)
            return sequence
    raise errors[min(1, len(errors) - 1)]


def _possible_shapes(context: Names, clause: Clause) -> list[Shape]:
    stem = context.peek(Name("", clause.name.key[:-1], clause.name.bold))
    known = [stem, *(binding for forms in context.table.values() for binding in forms.values())]
    sizes = [size for binding in known if isinstance(binding, Term) for size in binding.shape]
    sizes = list(dict.fromkeys(size for size in sizes if size.free.isdisjoint(context.sizes.unknown)))[:12]
    first = [stem.shape] if isinstance(stem, Term) else []
    columns = [Shape(size, ONE) for size in sizes]
    return list(dict.fromkeys([*first, SCALAR, *columns, *(Shape(r, c) for r in sizes for c in sizes)]))


def _step(context: Names, clause: Clause, shape: Shape) -> tuple[Term, Term, Term]:
    """The state, the counter, and the state at the next count."""
    left, right = clause.sides
    base, mark, index = indexed(left) or (clause.name, "_", left)
    letter, offset = shifted(index) or (index, 0)
    if clause.name.key not in context.sequences:
        raise left.refused("a recurrence needs a name that is not declared as a family")
    if offset not in (0, 1):
        raise left.refused("a recurrence gives the member t + 1 from t, or the member t from t - 1")
    declared = context.lookup(letter.name)
    is_natural = isinstance(declared, Term) and declared.op is Op.SYMBOL and declared.domain is Domain.NATURAL
    counter = build.symbol(letter.name.latex, domain=Domain.NATURAL)
    counter = declared if isinstance(declared, Term) and is_natural else counter
    label = Name(_as_script(letter.name.latex, left), letter.name.key)
    state = build.symbol(base.labelled(mark, label).latex, *shape)
    waiting = context.table[clause.name.key]
    context.table[clause.name.key] = {clause.name.bold: Previous((letter.name.key, offset - 1), state)}
    try:
        with context.binding({letter.name: counter if offset else build.add(counter, ONE)}):
            following = context.sizes.shaped(context.term(right), shape)
    finally:
        context.table[clause.name.key] = waiting
    if following.shape != shape and following is not ZERO:
        cause = f"a member is {describe(shape)} and the next is {describe(following.shape)}"
        raise ShapeError(cause, clause.node.place)
    return state, counter, following
