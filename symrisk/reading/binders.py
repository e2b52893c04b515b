"""Operators that bind a variable: sums, derivatives, limits and optima."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symrisk.language import ONE, Domain, Op, Term, build, substitute, subterms
from symrisk.reading import calls, references, statements
from symrisk.reading.context import Names, Template, index_variable, is_integer, is_random
from symrisk.reading.syntax import (
    Name,
    Node,
    Tag,
    indexed,
    items,
    mentions,
    name_of,
    spanning,
    untransposed,
    walk,
)

_MOST_VARIABLES = 6


def reaching(context: Names, terms: Sequence[Node]) -> list[Node]:
    """The terms of a sum. Under `long_reach`, an operator takes in the later ones that use its variable."""
    for position, term in enumerate(terms[:-1]):
        last = term
        while last.kind in (Tag.NEGATE, Tag.TIMES, Tag.ADJACENT):
            last = last.args[-1]
        reaches = last.kind in (Tag.SUM, Tag.DERIVATIVE) and context.readings.long_reach
        if not (last.kind is Tag.LIMIT or reaches) or len(last.args) < 2:
            continue
        keys = set(_keys_below(last))
        later = [k for k in range(position + 1, len(terms)) if keys & _loose(terms[k], last.kind)]
        if later and not context.readings.long_reach:
            raise spanning(Tag.LIST, last, terms[later[-1]]).refused(
                "how far the limit reaches is not clear: add brackets"
            )
        if later:
            body = spanning(Tag.ADD, last.args[0], *terms[position + 1 : later[-1] + 1])
            return [*terms[:position], _with_body(term, body), *reaching(context, terms[later[-1] + 1 :])]
    return list(terms)


def _keys_below(operator: Node) -> list[str]:
    below = operator.args[1]
    while below.args and not name_of(below):
        below = below.args[0]
    return [name.key] if (name := name_of(below)) else []


def _loose(node: Node, binder: Tag) -> set[str]:
    if node.kind is binder:
        return set()
    own = {name.key} if (name := name_of(node)) else set()
    return own.union(*(_loose(arg, binder) for arg in node.args))


def _with_body(term: Node, body: Node) -> Node:
    if term.kind in (Tag.NEGATE, Tag.TIMES, Tag.ADJACENT):
        return term._replace(args=(*term.args[:-1], _with_body(term.args[-1], body)), end=body.end)
    return term._replace(args=(body, *term.args[1:]), end=body.end)


@dataclass
class _Index:
    """One index of a sum. A bound is an expression and an offset."""

    name: Name
    first: list[tuple[Node, int]] = field(default_factory=list)
    last: list[tuple[Node, int]] = field(default_factory=list)
    skipped: list[Node] = field(default_factory=list)


def indexed_sum(context: Names, node: Node) -> Term:
    body, below, *upper = node.args
    indices = _indices(context, below)
    if upper and all(index.last for index in indices):
        raise node.refused("this sum has two upper limits")
    variables = {index.name: index_variable(index.name) for index in indices}
    with context.binding(variables):
        term = whole = context.term(body)
    for position, index in reversed(list(enumerate(indices))):
        variable = variables[index.name]
        with context.binding({outer.name: variables[outer.name] for outer in indices[:position]}):
            first = _bound(context, index.first, below) or ONE
            last = _bound(context, index.last or [(limit, 0) for limit in upper], below)
            skipped = [context.term(side) for side in index.skipped]
        if last is None and not references.index_ranges(whole, variable) and term is not whole:
            last = (
                term.args[3]
                if term.op in (Op.SUM, Op.PRODUCT) and variable not in term.args[3].free
                else None
            )
        last = last or references.index_range(whole, variable, node)
        if variable in term.free and variable in {v for size in term.shape for v in size.free}:
            raise node.refused("the size of a summand cannot depend on the index")
        term = _ranged(node, variable, term, (first, last), skipped)
    return term


def _ranged(node: Node, variable: Term, body: Term, ends: tuple[Term, Term], skipped: list[Term]) -> Term:
    op = Op.SUM if node.text == "sum" else Op.PRODUCT
    if not skipped:
        return build.node(op, variable, body, *ends)
    hole = skipped[0]
    is_index = hole is ONE or hole is ends[1] or (hole.op is Op.SYMBOL and hole.domain is Domain.INTEGER)
    is_whole = ends[0] is ONE and references.index_ranges(body, variable) in ([], [ends[1]])
    if len(skipped) > 1 or not is_index or not is_whole:
        raise node.refused("a sum may skip one index, out of the whole range")
    if op is Op.SUM and not any(_may_be_undefined(part, variable) for part in subterms(body)):
        return build.subtract(build.summation(variable, body, *ends), substitute(body, {variable: hole}))
    before = build.node(op, variable, body, ends[0], build.subtract(hole, ONE))
    after = build.node(op, variable, body, build.add(hole, ONE), ends[1])
    return build.add(before, after) if op is Op.SUM else build.multiply(before, after)


def _may_be_undefined(term: Term, variable: Term) -> bool:
    if term.op is Op.DIVIDE:
        return variable in term.args[1].free
    if term.op is Op.POWER:
        exponent = term.args[1]
        return variable in term.free and not (
            exponent.op is Op.NUMBER and is_integer(exponent) and exponent.data >= 0
        )
    return term.op is Op.FUNCTION and term.data in ("log", "sqrt") and variable in term.free


def _bound(context: Names, bounds: list[tuple[Node, int]], below: Node) -> Term | None:
    if not bounds:
        return None
    if len(bounds) > 1:
        raise below.refused("an index takes one lower and one upper limit")
    (node, offset), value = bounds[0], context.term(bounds[0][0])
    if value is not build.INFINITY and not is_integer(value):
        raise node.refused("a limit of a sum must be an integer")
    if not offset:
        return value
    if value.op is Op.NUMBER:
        return build.number(value.data + offset)
    return build.add(value, ONE) if offset > 0 else build.subtract(value, ONE)


def _indices(context: Names, below: Node) -> list[_Index]:
    found: dict[str, _Index] = {}

    def index(node: Node) -> _Index:
        if node.kind is not Tag.NAME:
            raise node.refused("an index is a single letter")
        if len(found) == _MOST_VARIABLES:
            raise node.refused(f"one sum may have {_MOST_VARIABLES} indices")
        return found.setdefault(node.name.key, _Index(node.name))

    for clause in below.args:
        if span := statements.index_span(clause):
            for subject in span[0]:
                index(subject).first.append((span[1], 0))
                index(subject).last.append((span[2], 0))
        elif clause.kind is not Tag.CHAIN:
            for subject in items(clause, Tag.ADJACENT):
                index(subject)
        elif len(clause.args) == 1 and clause.args[0].text == "=":
            index(clause.args[0].args[0]).first.append((clause.args[0].args[1], 0))
        else:
            sides = [side for link in clause.args for side in link.args if side.kind is Tag.NAME]
            new = [
                side for side in sides if not (context.peek(side.name) or side.name.key in context.domains)
            ]
            for side in new or ([] if found else sides[:1]):
                index(side)
            for link in clause.args:
                _restrict(found, link)
    return list(found.values())


def _restrict(indices: dict[str, _Index], link: Node) -> None:
    """Put a relation on the innermost index that it is about."""
    order = list(indices)
    ranks = [order.index(side.name.key) if side.is_name(*order) else -1 for side in link.args]
    side = int(ranks[1] > ranks[0])
    other = link.args[1 - side]
    if (
        ranks[side] < 0
        or link.text not in ("<", "<=", ">", ">=", "!=")
        or mentions(other) & set(order[ranks[side] :])
    ):
        raise link.refused("this condition on a sum is outside the language")
    index, strict = indices[order[ranks[side]]], int(len(link.text) == 1)
    if link.text == "!=":
        index.skipped.append(other)
    elif link.text.startswith("<") == (side == 0):
        index.last.append((other, -strict))
    else:
        index.first.append((other, strict))


def _variable(context: Names, node: Node) -> tuple[Name, Term]:
    """The declared symbol itself, or one that shadows a defined name."""
    name = name_of(node)
    if name is None:
        raise node.refused("the variable here must be a name")
    if context.peek(name) is None and (name.key in ("e", r"\pi", "I") or context.peek(name.role("()"))):
        return name, context.symbol(name)
    value = context.term(node)
    if value.op is Op.SYMBOL:
        return name, value
    if value.op is Op.NUMBER:
        raise node.refused(f"{name.latex} is a size that a given fixes, so it cannot vary")
    if value.op is Op.NAMED and len(value.args) > 1:
        cause = f"{node.written} is defined member by member; declare {value.name} as a vector"
        raise node.refused(f"{cause}, or give it no index")
    if value.op is not Op.NAMED:
        raise node.refused("the variable here must be a name of its own, not an entry or a member")
    return name, build.symbol(name.latex, *value.shape)


def _body(context: Names, body: Node, variables: dict[Name, Term]) -> Term:
    with context.binding(variables):
        term = context.term(body)
    direct = {variable for name, variable in variables.items() if name.key in mentions(body)}
    for part in subterms(term):
        if part.op is Op.NAMED and len(part.args) == 1 and is_random(part) and part.free & direct:
            cause = (
                f"{part.name} is random and is defined by way of this variable, so it may vary or stay fixed"
            )
            raise body.refused(f"{cause}: use another letter for the variable")
    return term


def derivative(context: Names, node: Node) -> Term:
    if not node.args:
        raise node.refused(r"\nabla needs a variable, as in \nabla_x, or a declared function and a point")
    if node.text == "d" and (context.peek(Name("d", "d")) or "d" in context.domains):
        raise node.refused(r"d is also a variable here: write \partial for a derivative")
    body, *by = node.args
    twice = len(by) == 2 and name_of(by[0]) is not None and name_of(by[0]) == name_of(untransposed(by[1]))
    by = by[:1] if twice else by
    wholes = [_whole(context, target) for target in by]
    variables = dict(_variable(context, whole) for whole in wholes)
    if node.text.startswith("nabla"):
        _check_gradient_reach(body)
    term = _implicit_call(context, body) or _body(context, body, variables)
    for target, whole in reversed(list(zip(by, wholes, strict=True))):
        variable = _variable(context, whole)[1]
        is_entry = whole is not target
        if not variable.is_scalar and (not term.is_scalar or len(by) > 1 and not is_entry):
            raise node.refused("a derivative of a vector by a vector is outside the language")
        if is_entry and (twice or node.text == "nabla2"):
            term = references.entry(context, build.derivative(variable, term), None, target.args[1])
        term = build.derivative(variable, term, 2 if (twice or node.text == "nabla2") and not is_entry else 1)
        term = references.entry(context, term, None, target.args[1]) if is_entry else term
    return term


def _whole(context: Names, target: Node) -> Node:
    """The vector or matrix, when a derivative is by one of its entries."""
    is_entry = target.kind is Tag.SUB and indexed(target) and context.term(target).op is Op.ENTRY
    return target.args[0] if is_entry else target


def _check_gradient_reach(body: Node) -> None:
    factors = items(body, Tag.ADJACENT)
    if len(factors) > 1 and name_of(factors[0]) and untransposed(factors[1]).text == "()" != factors[1].text:
        raise body.refused("the transpose may apply to the function or to its gradient: add brackets")


def _implicit_call(context: Names, body: Node) -> Term | None:
    """In dL/db, a defined function stands for its value at its own parameters."""
    name = name_of(body)
    function = context.lookup(name.role("()")) if name and not context.peek(name) else None
    return (
        calls.apply(context, function, function.template.args[1:]) if isinstance(function, Template) else None
    )


# As exponents that tend to ∞ these count, so that a base may be negative.
_COUNTERS = frozenset("kmntNT")


def limit(context: Names, node: Node) -> Term:
    body, below, target = node.args
    name, variable = _variable(context, below)
    exponents = [
        node.args[1] for node in walk(body) if node.kind is Tag.SUPER and not node.args[0].is_name("e")
    ]
    is_counter = name.key in _COUNTERS and target.is_mark(r"\infty") and name.key in mentions(*exponents)
    if is_counter and context.peek(name) is None and variable.domain is Domain.REAL:
        variable = build.symbol(variable.name, domain=Domain.NATURAL)
    return build.limit(variable, _body(context, body, {name: variable}), context.term(target), node.text)


def optimum(context: Names, node: Node) -> Term:
    body, below, *rest = node.args
    variables: dict[Name, Term] = {}
    for clause in below.args:
        variables |= _chosen(context, clause, bool(variables))
    if len(variables) > (1 if node.text.startswith("arg") else _MOST_VARIABLES):
        raise below.refused(f"{node.text} over this many variables is outside the language: use one vector")
    term = _body(context, body, variables)
    clauses = [clause for sentence in (below, *rest) for clause in sentence.args]
    with context.binding(variables):
        conditions = [clause for clause in clauses if clause not in below.args or not name_of(clause)]
        constraints = [part for clause in conditions for part in statements.constraints(context, clause)]
    for position, variable in reversed(list(enumerate(variables.values()))):
        own = [part for part in constraints if variable in part.free or position == 0]
        constraints = [part for part in constraints if part not in own]
        term = build.optimum(node.text, variable, term, own)
    return term


def _chosen(context: Names, clause: Node, has_variables: bool) -> dict[Name, Term]:
    """The variables that one clause below an optimum brings in."""
    if clause.kind is Tag.IN:
        space = statements.space(context, clause.args[1])
        found = dict(_variable(context, subject) for subject in clause.args[0].args)
        return {name: build.symbol(old.name, *space.shape, space.domain) for name, old in found.items()}
    if clause.kind is Tag.CHAIN:
        sides = [clause.args[0].args[0], *(link.args[1] for link in clause.args)]
        target = sides[len(sides) == 3] if len(sides) <= 3 else clause
        target = sides[1] if target.kind is Tag.NUMBER else target
        while target.kind is Tag.BARS or target.args and target.args[0].kind is Tag.BARS:
            target = target.args[0]
        if not name_of(target):
            if has_variables:
                return {}
            raise clause.refused(r"name the variable before its constraint, as in \min_{b : Xb = y}")
        clause = target
    name, variable = _variable(context, clause)
    if variable.domain is Domain.RANDOM:
        variable = build.symbol(variable.name, *variable.shape)
    return {name: variable}
