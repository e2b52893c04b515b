"""Densities, entropies, divergences and mutual information in a claim, as terms."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.language import ONE, Op, Shape, Term, build, densities, entropies, events, information
from symrisk.language.conditions import is_false, is_integer
from symrisk.language.densities import Law, Measure
from symrisk.language.laws import LAWS
from symrisk.printing import text
from symrisk.reading import measure_syntax
from symrisk.reading.context import INTEGERS, Names, is_random
from symrisk.reading.discrete import is_discrete
from symrisk.reading.laws import WrittenLaw, law_parts
from symrisk.reading.syntax import Node, Tag, core, items, spanning


def measure(context: Names, head: Node, bracket: Node) -> Term:
    if measure_syntax.is_divergence(head):
        return _divergence(context, bracket)
    if head.is_name("I"):
        return _information(context, bracket)
    if head.is_name(*context.entropy_letters):
        return _entropy(context, head, bracket)
    return _density(context, head, bracket)


def _conditions(bracket: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    """What stands before a bar, and what after it."""
    *before, last = bracket.args
    return (before, last.args) if last.kind is Tag.CONDITION else (bracket.args, ())


def _halves(nodes: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """What stands before the first semicolon, and what after it."""
    at = next((at for at, node in enumerate(nodes) if node.is_mark(";")), len(nodes))
    return nodes[:at], nodes[at + 1 :]


def _density(context: Names, head: Node, bracket: Node) -> Term:
    inside, after_bar = _conditions(bracket)
    points, after_semicolon = _halves(inside)
    if len(points) != 1 or (after_bar and after_semicolon):
        raise bracket.refused("a density takes one point and then the parameters, as in N(x; m, v)")
    point = context.term(points[0])
    parameters = bracket._replace(args=tuple(after_bar or after_semicolon))
    parts = law_parts(context, spanning(Tag.ADJACENT, head, parameters))
    row = LAWS[parts.name]
    if row.is_discrete and point.is_scalar and not (row.outcomes or is_random(point) or _is_whole(point)):
        raise points[0].refused(
            rf"the {row.name} law has its mass at whole numbers: declare this one \in \mathbb{{N}}"
        )
    size = parts.size or _size([point, *parts.parameters], context) or ONE
    if LAWS[parts.name].by_moments:
        point = context.sizes.shaped(point, Shape(size, ONE))
    return densities.density(_law(context, parts, size, bracket), point)


def _is_whole(term: Term) -> bool:
    if term.op is Op.MEMBER:
        return term.args[0].domain in INTEGERS
    if term.op is Op.SUM:
        return _is_whole(term.args[1])
    return all(map(_is_whole, term.args)) if term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY) else is_integer(term)


def _size(terms: Sequence[Term], context: Names) -> Term | None:
    """That of the first array whose size is not left to fit."""
    sizes = (term.shape.rows for term in terms if not term.is_scalar)
    return next((size for size in sizes if size.free.isdisjoint(context.sizes.unknown)), None)


def _law(context: Names, parts: WrittenLaw, size: Term, node: Node) -> Law:
    if not LAWS[parts.name].by_moments:
        return Law(parts.name, tuple(parts.parameters))
    shapes = (Shape(size, ONE), Shape(size, size))
    law = Law(parts.name, tuple(map(context.sizes.shaped, parts.parameters, shapes)), size)
    law.of(build.zeros(shapes[0]))  # checks the shapes
    for condition in filter(is_false, law.ranges):
        raise node.refused(f"a parameter of the {law.name} law is out of range: it needs {text(condition)}")
    return law


def _is_law(context: Names, node: Node) -> bool:
    """A letter that names a function, or a column as t_k may, is not that of a law."""
    letter = core(items(node, Tag.ADJACENT)[0]).name
    roles = ("()",) if node.kind is Tag.ADJACENT else ("", "_")
    return measure_syntax.is_law(node) and all(context.peek(letter.role(role)) is None for role in roles)


def _distributions(context: Names, nodes: Sequence[Node]) -> list[information.Distribution]:
    """Laws of one size, or columns."""
    laws = {at: law_parts(context, node) for at, node in enumerate(nodes) if _is_law(context, node)}
    stated = [parts.size for parts in laws.values() if parts.size]
    parameters = [parameter for parts in laws.values() for parameter in parts.parameters]
    size = stated[0] if stated else _size(parameters, context) or ONE
    return [
        _law(context, laws[at], size, node) if at in laws else _weights(context, node)
        for at, node in enumerate(nodes)
    ]


def _weights(context: Names, node: Node) -> Term:
    term = context.term(node)
    if term.is_scalar:
        raise node.refused(rf"expected a law, or a column of weights: declare {node.written} \in \Delta_K")
    return term


def _divergence(context: Names, bracket: Node) -> Term:
    parts = [part for part in bracket.args if not part.is_mark("||")]
    if len(parts) != 2 or measure_syntax.is_split(bracket):
        raise bracket.refused(r"a divergence takes two laws or two columns of weights, as in KL(p \| q)")
    return information.divergence(*_distributions(context, parts))


def _variables(context: Names, nodes: Sequence[Node]) -> list[Term]:
    terms = [context.term(node) for node in nodes]
    for node, term in zip(nodes, terms, strict=True):
        if events.is_event(term) or not (is_random(term) and term.is_column):
            raise node.refused(f"expected a random scalar or vector, and no given makes {node.written} one")
    return terms


def _entropy(context: Names, head: Node, bracket: Node) -> Term:
    nodes, given = _conditions(bracket)
    is_differential = head.is_name("h")
    if not _is_law(context, nodes[0]):
        first = context.term(nodes[0])
        if is_random(first):
            return (
                _differential_entropy(context, bracket) if is_differential else _of_discrete(context, bracket)
            )
        if first.is_scalar or is_differential:
            raise head.refused(
                f"no given declares or defines {head.written} as a function; if it is a factor, declare it"
            )
    if given or len(nodes) > (1 if is_differential else 2):
        raise bracket.refused("an entropy takes one law or column of weights, and a cross-entropy two")
    distributions = _distributions(context, nodes)
    if is_differential and isinstance(law := distributions[0], Law):
        _require_density(law, bracket)
        return information.entropy(law, measure=Measure.DIFFERENTIAL_ENTROPY)
    return information.entropy(*distributions)


def _require_density(law: Law, node: Node) -> None:
    if LAWS[law.name].is_discrete:
        raise node.refused(f"the {law.name} law has no differential entropy: its entropy is written H")


def _of_discrete(context: Names, bracket: Node) -> Term:
    targets, given = (_variables(context, nodes) for nodes in _conditions(bracket))
    if not all(is_discrete(context, term) for term in (*targets, *given)):
        raise bracket.refused(
            r"H is the entropy of a discrete variable: state “X \text{ is discrete}”, or write h"
        )
    stated = context.laws.get(targets[0]) if len(targets) == 1 and not given else None
    if stated is None or stated.data == "any" or any(map(is_random, stated.args[1:])):
        return entropies.entropy(targets, given)
    return information.entropy(Law(stated.data, stated.args[1:]))


def _differential_entropy(context: Names, bracket: Node) -> Term:
    targets, given = (_variables(context, nodes) for nodes in _conditions(bracket))
    stated = context.laws.get(targets[0]) if len(targets) == 1 and not given else None
    if stated is None or LAWS[stated.data].by_moments or any(map(is_random, stated.args[1:])):
        return information.normal_entropy(targets, given)
    law = Law(stated.data, stated.args[1:])
    _require_density(law, bracket)
    return information.entropy_of_variable(targets[0], law)


def _information(context: Names, bracket: Node) -> Term:
    inside, given = _conditions(bracket)
    first, second = _halves(inside)
    parts = [_variables(context, nodes) for nodes in (first, second, given)]
    are_discrete = all(is_discrete(context, term) for part in parts for term in part)
    return entropies.information(*parts) if are_discrete else information.normal_information(*parts)


def note_law(context: Names, statement: Term) -> None:
    """So that h(X) can be read by the law of X."""
    if statement.op is Op.LAW:
        context.laws[statement.args[0]] = statement
