"""Operators that bind a variable: sums, derivatives, limits and optima."""

from __future__ import annotations

from typing import TypeVar

from symrisk.language import ONE, Domain, Op, Term, build, subterms
from symrisk.reading import calls, references, statements
from symrisk.reading.context import Names, Template, index_variable, is_integer, is_random
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.lowering import index_ranges, ranged
from symrisk.reading.resolver.tree import UNSTATED, Expr
from symrisk.reading.syntax import Name, Node, Tag, indexed, items, mentions, name_of, untransposed, walk

Binder = TypeVar("Binder", bound=tree.Binder)


def _levels(expr: Binder) -> list[Binder]:
    """The nested binders that one sign with several variables stands for, outermost first."""
    is_same_sign = type(expr.body) is type(expr) and expr.body.at is expr.at
    return [expr, *(_levels(expr.body) if is_same_sign else [])]


def indexed_sum(context: Names, expr: tree.Sum) -> Term:
    levels = _levels(expr)
    letters = [level.variable.at for level in levels]
    for letter in letters:
        if letter.kind is not Tag.NAME:
            raise letter.refused("an index is a single letter")
    variables = {letter.name: index_variable(letter.name) for letter in letters}
    with context.binding(variables):
        term = whole = context.lowered(levels[-1].body)
    for position, level in reversed(list(enumerate(levels))):
        variable = variables[letters[position].name]
        with context.binding({outer.name: variables[outer.name] for outer in letters[:position]}):
            first, last = _limit_of_sum(context, level.first) or ONE, _limit_of_sum(context, level.last)
            skipped = [_skipped(context, level, condition) for condition in level.conditions]
        is_nested = term is not whole and term.op in (Op.SUM, Op.PRODUCT)
        if last is None and not index_ranges(whole, variable) and is_nested:
            *_, inner_last = term.args
            last = None if variable in inner_last.free else inner_last
        last = last or references.index_range(whole, variable, expr.at)
        term = ranged(expr.word, variable, term, (first, last), skipped)
    return term


def _limit_of_sum(context: Names, end: Expr) -> Term | None:
    value = None if end is UNSTATED else context.lowered(end)
    if value is not None and value is not build.INFINITY and not is_integer(value):
        raise end.at.refused("a limit of a sum must be an integer")
    return value


def _skipped(context: Names, level: tree.Sum, condition: tree.Relation) -> Term:
    key = level.variable.at.name.key
    if condition.sign != "!=" or not condition.left.at.is_name(key) or key in mentions(condition.right.at):
        raise condition.at.refused("this condition on a sum is outside the language")
    return context.lowered(condition.right)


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


def _body(context: Names, innermost: tree.Binder, variables: dict[Name, Term]) -> Term:
    body = innermost.at.args[0]
    with context.binding(variables):
        term = context.lowered(innermost.body)
    direct = {variable for name, variable in variables.items() if name.key in mentions(body)}
    for part in subterms(term):
        if part.op is Op.NAMED and len(part.args) == 1 and is_random(part) and part.free & direct:
            cause = (
                f"{part.name} is random and is defined by way of this variable, so it may vary or stay fixed"
            )
            raise body.refused(f"{cause}: use another letter for the variable")
    return term


def derivative(context: Names, expr: tree.Derivative) -> Term:
    node, levels = expr.at, _levels(expr)
    if node.text == "d" and (context.peek(Name("d", "d")) or "d" in context.domains):
        raise node.refused(r"d is also a variable here: write \partial for a derivative")
    body, by = node.args[0], [level.variable.at for level in levels]
    wholes = [_whole(context, target) for target in by]
    variables = dict(_variable(context, whole) for whole in wholes)
    if node.text.startswith("nabla"):
        _check_gradient_reach(body)
    term = _implicit_call(context, body) or _body(context, levels[-1], variables)
    for target, whole in reversed(list(zip(by, wholes, strict=True))):
        variable = _variable(context, whole)[1]
        is_entry = whole is not target
        if not variable.is_scalar and (not term.is_scalar or len(by) > 1 and not is_entry):
            raise node.refused("a derivative of a vector by a vector is outside the language")
        if is_entry and expr.order == 2:
            term = references.entry(context, build.derivative(variable, term), None, target.args[1])
        term = build.derivative(variable, term, 1 if is_entry else expr.order)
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


def limit(context: Names, expr: tree.Limit) -> Term:
    body, below, target = expr.at.args
    name, variable = _variable(context, below)
    exponents = [
        node.args[1] for node in walk(body) if node.kind is Tag.SUPER and not node.args[0].is_name("e")
    ]
    is_counter = name.key in _COUNTERS and target.is_mark(r"\infty") and name.key in mentions(*exponents)
    if is_counter and context.peek(name) is None and variable.domain is Domain.REAL:
        variable = build.symbol(variable.name, domain=Domain.NATURAL)
    return build.limit(
        variable, _body(context, expr, {name: variable}), context.lowered(expr.target), expr.side
    )


def optimum(context: Names, expr: tree.Optimum) -> Term:
    levels = _levels(expr)
    if (extreme := _over_members(context, expr)) is not None:
        return extreme
    variables = dict(_chosen(context, level.variable.at, expr.at.args[1]) for level in levels)
    term = _body(context, levels[-1], variables)
    with context.binding(variables):
        clauses = (constraint.at for constraint in levels[-1].constraints)
        constraints = [part for clause in clauses for part in statements.constraints(context, clause)]
    for position, variable in reversed(list(enumerate(variables.values()))):
        own = [part for part in constraints if variable in part.free or position == 0]
        constraints = [part for part in constraints if part not in own]
        term = build.optimum(expr.word, variable, term, own)
    return term


def _over_members(context: Names, expr: tree.Optimum) -> Term | None:
    """max_i x_i, or with 1 ≤ i ≤ n below."""
    letter, body = expr.variable.at, expr.at.args[0]
    is_index = letter.kind is Tag.NAME and context.peek(letter.name) is None
    picks = (parts for node in walk(body) if (parts := indexed(node)) and parts[2].is_name(letter.name.key))
    wholes = (context.peek(stem.role(mark)) or context.peek(stem) for stem, mark, _ in picks)
    if expr.word not in ("max", "min") or not is_index or not any(wholes) or _levels(expr)[1:]:
        return None
    index = index_variable(letter.name)
    with context.binding({letter.name: index}):
        term = context.lowered(expr.body)
        stated = [part for each in expr.constraints for part in statements.constraints(context, each.at)]
    whole = build.extreme(expr.word, index, term, references.index_range(term, index, expr.at))
    return whole if not stated or tuple(stated) == whole.args[2:] else None


def _chosen(context: Names, letter: Node, below: Node) -> tuple[Name, Term]:
    """The variable of an optimum, which is not random, and has the shape of any set given for it there."""
    name, variable = _variable(context, letter)
    for clause in below.args:
        if clause.kind is Tag.IN and letter in clause.args[0].args:
            space = statements.space(context, clause.args[1])
            return name, build.symbol(variable.name, *space.shape, space.domain)
    return name, build.symbol(
        variable.name, *variable.shape
    ) if variable.domain is Domain.RANDOM else variable
