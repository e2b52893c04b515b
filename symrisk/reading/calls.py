"""Calls of declared and defined functions, and what the moments of a claim hold fixed."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.errors import ReadError, ShapeError
from symrisk.language import Domain, Op, Term, build, derived, substitute, subterms
from symrisk.language.shapes import describe
from symrisk.reading import references
from symrisk.reading.claim_policy import DeclaredCall
from symrisk.reading.context import Names, Template, UnknownFunction, is_random
from symrisk.reading.resolver import tree
from symrisk.reading.syntax import Node, Tag, indexed, items, name_of, scripts_of, spanning


def call(context: Names, expr: DeclaredCall) -> Term:
    references.check_label(context, expr.head)
    binding = context.lookup(expr.function)
    if not isinstance(binding, Template | UnknownFunction):
        raise expr.head.refused("expected a function here")
    arguments = [context.lowered(argument) for argument in expr.args]
    if not expr.order and (entrywise := _on_entries(context, binding, arguments)):
        return entrywise
    arguments = _fitted(context, binding, arguments, expr.at)
    if not expr.order:
        return apply(context, binding, arguments)
    if len(arguments) != 1:
        raise expr.at.refused("a function of several variables needs the variable of its derivative")
    variable = (
        binding.template.args[1] if isinstance(binding, Template) else build.symbol("u", *arguments[0].shape)
    )
    slope = build.derivative(variable, apply(context, binding, [variable]), expr.order)
    return substitute(slope, {variable: arguments[0]})


def derivative_of_table_function(context: Names, expr: tree.Derivative) -> Term:
    """tanh'(x), at each entry of an array."""
    context.lowered(expr.body.with_args([expr.point]))  # refuses where the function itself is ambiguous
    variable = build.symbol("u")
    value = build.function(expr.body.word, variable)
    return derived.mapped(
        lambda point: build.node(Op.DERIVATIVE, variable, value, point, data=expr.order),
        context.lowered(expr.point),
    )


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


def held_fixed(context: Names, moment: tree.Moment) -> list[Term]:
    given = conditions(context, [condition.at for condition in moment.conditions])
    for script in scripts_of(moment.at.args[0]):
        given += _not_averaged(context, script) if script.kind is Tag.SUB else []
    return list(dict.fromkeys(given))


def conditions(context: Names, nodes: Sequence[Node]) -> list[Term]:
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


def _not_averaged(context: Names, sub: Node) -> list[Term]:
    """For E_D and E_{y|x}: the random variables that are not averaged over."""
    names = list(items(sub.args[1], Tag.LIST))
    given = conditions(context, names.pop().args) if names[-1].kind is Tag.CONDITION else []
    everything, fixed, over = context.random_variables(), {v for c in given for v in c.free}, set()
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
