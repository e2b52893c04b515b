"""Events, indicators and probabilities in a claim, as terms."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from symrisk.language import ONE, ZERO, Given, Op, Term, build, derived, events
from symrisk.language.problem import Default
from symrisk.language.traverse import fresh
from symrisk.reading import calls, event_syntax, sets
from symrisk.reading.context import Names, index_variable
from symrisk.reading.syntax import Name, Node, Tag, core

_MOST_INDEPENDENT = 6  # events, since independence takes an equation for each subset


def event(context: Names, node: Node) -> Term:
    term = context.term(node)
    if not events.is_event(term):
        raise node.refused(
            rf"{node.written} is no event: compare it with something, or state “A \text{{ is an event}}”"
        )
    return term


def named(context: Names, node: Node, term: Term) -> Term:
    """A name that is declared an event stands for that event, and not for its indicator."""
    if term.op in (Op.SYMBOL, Op.MEMBER) and event_syntax.is_named_event(node, context.events):
        variable = term if term.op is Op.SYMBOL else term.args[0]
        return events.declared(context.event_names[variable.name], term)
    return term


def expression(context: Names, node: Node) -> Term:
    """An event that is more than a name."""
    if node.is_name(event_syntax.EMPTY):
        return events.declared(event_syntax.EMPTY, ZERO)
    if node.kind is Tag.CHAIN:
        return events.intersection(*(part for link in node.args for part in _link(context, link)))
    if node.kind is Tag.GROUP:
        if node.args[-1].kind is Tag.CONDITION:
            raise node.refused("a condition belongs in a probability or a mean")
        return events.intersection(*_listed(context, node.args))
    if event_syntax.is_complement(node):
        return events.complement(event(context, node.args[0]))
    if node.text == "difference":
        left, right = (event(context, part) for part in node.args)
        return events.intersection(left, events.complement(right))
    join = events.union if node.text == "union" else events.intersection
    return join(*(event(context, part) for part in _operands(node)))


def _operands(node: Node) -> list[Node]:
    left, right = node.args
    return [*(_operands(left) if left.kind is node.kind and left.text == node.text else [left]), right]


def _listed(context: Names, nodes: Sequence[Node]) -> list[Term]:
    return [event(context, node) for node in nodes]


def _link(context: Names, link: Node) -> list[Term]:
    left, right = link.args
    with link.blamed():
        if link.text == "in":
            return _membership(context, context.term(left), right)
        sides = context.sizes.alike([_number(context, left), _number(context, right)])
        return [events.holds(build.relation(sides[0], link.text, sides[1]))]


def _number(context: Names, node: Node) -> Term:
    return as_number(context.term(node), node)


def as_number(term: Term, node: Node) -> Term:
    if events.is_event(term):
        raise node.refused(r"an event is no number: its indicator is \mathbf{1}_A")
    return term


def _membership(context: Names, subject: Term, where: Node) -> list[Term]:
    """x ∈ [a, b) and x ∈ {a, b, c}."""
    if where.kind is Tag.GROUP and where.text == r"\{\}" and not sets.span(where):
        equations = (build.equation(subject, _number(context, value)) for value in where.args)
        return [events.union(*map(events.holds, equations))]
    if where.kind is not Tag.GROUP or len(where.args) != 2 or len(where.text) != 2:
        raise where.refused("an event takes an interval or a list of values here")
    low, high = map(context.term, where.args)
    first, second = ("<" if bracket in "()" else "<=" for bracket in where.text)
    links = [] if low is build.negate(build.INFINITY) else [build.relation(low, first, subject)]
    links += [] if high is build.INFINITY else [build.relation(subject, second, high)]
    return [events.holds(link) for link in links or [build.equation(ZERO, ZERO)]]


def call(context: Names, node: Node) -> Term:
    """P(…) or 1{…}."""
    head, bracket = node.args
    if event_syntax.is_indicator_sign(head):
        return indicator(context, bracket)
    *parts, last = bracket.args
    if last.kind is not Tag.CONDITION:
        return events.probability(expression(context, bracket))
    given = calls.conditions(context, last.args)
    return events.probability(events.intersection(*_listed(context, parts)), given)


def indicator(context: Names, node: Node) -> Term:
    """That of a comparison of arrays is taken entry by entry."""
    inner = node
    while inner.kind is Tag.GROUP and len(inner.args) == 1:
        inner = inner.args[0]
    if inner.kind is Tag.CHAIN and len(inner.args) == 1 and (link := inner.args[0]).text != "in":
        left, right = (_number(context, side) for side in link.args)
        if not (left.is_scalar and right.is_scalar):
            with link.blamed():
                return _entrywise(left, link.text, right)
    return events.indicator(event(context, node))


def _entrywise(left: Term, sign: str, right: Term) -> Term:
    events.holds(build.relation(ZERO, sign, ZERO))  # refuses the semidefinite order
    value = derived.mapped(lambda one, other: events.truth_value(one, sign, other), left, right)

    def spread(side: Term) -> Term:
        if not side.is_scalar or side is ZERO:
            return side if side is not ZERO else build.zeros(value.shape)
        rows, columns = map(build.ones, value.shape)
        return build.multiply(side, *(f for f in (rows, build.transpose(columns))[: 2 - value.is_column]))

    return events.written(events.Form.INDICATOR, value, build.relation(spread(left), sign, spread(right)))


def _members(context: Names, node: Node) -> tuple[list[Term], Term | None]:
    """The events that a subject lists. For B_1, …, B_K these are the i-th and the j-th, beside K."""
    if node.kind is not Tag.DOTTED:
        return [event(context, node)], None
    family = calls.whole_family(context, node)
    indices = (fresh(index_variable(Name(letter, letter)), family.free) for letter in "ij")
    name = context.event_names[family.name]
    return [events.declared(name, build.member(family, index)) for index in indices], family.args[0]


def declaration(context: Names, clause: Node) -> list[Term]:
    """What “are events”, “are disjoint” and “are a partition” state."""
    subjects = [_members(context, node) for node in clause.args[0].args]
    found, counts = [], []
    for (first, *_), count in subjects:
        is_declared = first.data[1] == "event" and bool(first.free)
        statement = events.is_zero_or_one(first.args[0])
        found += [_for_each(first, count, statement)] if is_declared else []
        part = events.indicator(first)
        counts.append(part if count is None else build.summation(first.args[1], part, ONE, count))
    if clause.text == "events":
        return found
    if len(subjects) > 1 and any(count for _, count in subjects):
        raise clause.refused("state this of one family, or of single events")
    pairs = combinations([part for members, _ in subjects for part in members], 2)
    for one, other in pairs:
        apart = build.equation(build.multiply(events.indicator(one), events.indicator(other)), ZERO)
        if (count := subjects[0][1]) is not None:
            i, j = one.args[1], other.args[1]
            apart = build.for_all(
                i, build.for_all(j, apart, ONE, count, [build.relation(i, "!=", j)]), ONE, count
            )
        found.append(apart)
    return [*found, build.relation(build.add(*counts), "=" if clause.text == "partition" else "<=", ONE)]


def subset(context: Names, clause: Node) -> list[Term]:
    """A ⊂ B says that A ∩ B is A."""
    subjects, whole = clause.args
    parts, outer = _listed(context, subjects.args), event(context, whole)
    inside = (events.indicator(events.intersection(part, outer)) for part in parts)
    return list(map(build.equation, inside, map(events.indicator, parts)))


def _for_each(member: Term, count: Term | None, statement: Term) -> Term:
    return statement if count is None else build.for_all(member.args[1], statement, ONE, count)


def independence(groups: Sequence[Term], given: Sequence[Term], clause: Node) -> list[Term] | None:
    """The equations that say it, if it is about events that are more than names, or is given an event."""
    is_plain = all(not events.is_event(group) or group.data[1] == "event" for group in groups)
    if is_plain and not any(map(events.is_event, given)):
        return None
    if not all(map(events.is_event, groups)):
        if not any(map(events.is_event, given)):
            return None
        raise clause.refused("independence given an event is stated of events")
    if len(groups) > _MOST_INDEPENDENT:
        raise clause.refused(f"independence is stated of at most {_MOST_INDEPENDENT} such events")
    return events.product_rules(groups, given)


def as_variable(group: Term) -> Term:
    """Events are independent if their indicators are."""
    if group.op is Op.GROUP:
        return build.node(Op.GROUP, *map(as_variable, group.args))
    if not events.is_event(group):
        return group
    return group.args[0] if group.data[1] == "event" else events.indicator(group)


def classifier(context: Names, name: Name, parameters: Sequence[Term], values: Node) -> Term:
    """Any function with two values takes the second where some real function, its score, is positive."""
    first, second = map(partial(_number, context), values.args)
    score = build.node(Op.APPLY, *parameters, data=rf"\mathrm{{score}}_{{{name.latex}}}")
    value = build.function("step", score)
    if (first, second) != (ZERO, ONE):
        value = build.add(first, build.multiply(build.subtract(second, first), value))
    return build.named(name.latex, value, parameters, "call")


def is_two_values(node: Node) -> bool:
    return core(node) is node and node.text == r"\{\}" and len(node.args) == 2


def defaults(sources: Sequence[Node | Given]) -> list[Default]:
    """A capital that stands only where an event would is one."""
    trees = [source for source in sources if isinstance(source, Node)]
    built = [source for source in sources if isinstance(source, Given)]
    taken = {
        symbol.name
        for given in built
        for term in (*given.declares, *given.statements)
        for symbol in term.free
    }
    names = [
        node.name.latex for node in event_syntax.undeclared_events(trees) if node.name.latex not in taken
    ]
    words = [part for name in names for part in (", ", build.symbol(name))][1:]
    verb = " are events" if names[1:] else " is an event"
    return [Default(rf"{', '.join(names)} \text{{{verb}}}", (*words, verb))] if names else []
