"""What stands after \\sim: the name of a law in the table with its parameters, or a mixture of such laws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symrisk.language import Op, Shape, Term, build, law_statements, subterms
from symrisk.language.conditions import is_false, is_integer
from symrisk.language.laws import LAWS, Form, LawRow
from symrisk.language.problem import Default
from symrisk.printing import text
from symrisk.reading.context import Names, index_variable, is_random
from symrisk.reading.law_syntax import MixturePart, written_law
from symrisk.reading.syntax import Name, Node, Tag


class WrittenLaw(NamedTuple):
    name: str
    parameters: list[Term]
    size: Term | None  # p, in N_p(m, S)


def law_parts(context: Names, node: Node) -> WrittenLaw:
    found = written_law(node)
    if found is None:
        known = ", ".join(dict.fromkeys(row.text for row in LAWS.values() if row.text))
        raise node.refused(f"this law is outside the language, which has {known}, and (mean, covariance)")
    row, nodes, size = found
    if len(nodes) != len(row.parameters):
        raise node.refused(f"this law takes {len(row.parameters)} parameter(s): {', '.join(row.parameters)}")
    parameters = [context.term(parameter) for parameter in nodes]
    if not row.by_moments:
        parameters = _fitted(context, row, parameters)
        _require_in_range(row, parameters, node)
    return WrittenLaw(row.name, parameters, size and context.size(size))


def _fitted(context: Names, row: LawRow, parameters: list[Term]) -> list[Term]:
    """0 and I take the size of the other parameters."""
    arrays = [p for p, form in zip(parameters, row.parameter_forms, strict=True) if form is not Form.SCALAR]
    sizes = [p.shape.rows for p in arrays if not p.is_scalar and p.free.isdisjoint(context.sizes.unknown)]
    if not sizes:
        return parameters
    return [
        context.sizes.shaped(p, form.shape(sizes[0]))
        for p, form in zip(parameters, row.parameter_forms, strict=True)
    ]


def subject_shape(name: str, parameters: Sequence[Term]) -> Shape:
    """Of a law that is not given by its moments."""
    return LAWS[name].subject.shape(LAWS[name].size(parameters))


def _require_in_range(row: LawRow, parameters: list[Term], node: Node) -> None:
    for role, form, parameter in zip(row.parameters, row.parameter_forms, parameters, strict=True):
        if form is Form.COUNT and not is_integer(parameter) and not is_random(parameter):
            raise node.refused(
                f"the {role} of the {row.name} law must be a whole number, not {text(parameter)}"
            )
        if (
            form is Form.COLUMN
            and row.name != "multivariate t"
            and parameter.op is Op.SYMBOL
            and parameter.is_scalar
        ):
            raise node.refused(
                rf"the {role} of this law are a column: declare {text(parameter)} \in \mathbb{{R}}^K"
            )
    subject = build.symbol("x", *subject_shape(row.name, parameters))
    with node.blamed():
        law = build.node(Op.LAW, subject, *parameters, data=row.name)
    for condition in law_statements.ranges(law):
        if condition.op is Op.RELATION and is_false(condition):
            raise node.refused(
                f"a parameter of the {row.name} law is out of range: it needs {text(condition)}"
            )


def conditional(statement: Term, given: Sequence[Term], clause: Node) -> Term:
    """A LAW or IID statement that holds given some terms, or outright if there are none."""
    if any(term.op is Op.NAMED and term.data[1] == "event" for term in given):
        raise clause.refused("a law is conditional on variables, not on an event")
    if (
        given
        and statement.op is not Op.INDEPENDENT
        and not all(law_statements.is_function_of(part, given) for part in statement.args[1:])
    ):
        raise clause.refused("a parameter of this law is random: condition on all that it depends on")
    return build.conditional(statement, given)


def index_of_part(part: MixturePart) -> dict[Name, Term]:
    """The index of a sum of laws, which runs from k = 1 or the like to an upper limit."""
    if part.indexed is None:
        return {}
    _, below, *upper = part.indexed.args
    link = below.args[0].args[0] if below.args[0].kind is Tag.CHAIN else None
    if link is None or link.text != "=" or link.args[0].kind is not Tag.NAME or not upper or below.args[1:]:
        raise part.indexed.refused(r"the sum of a mixture needs both limits, as in \sum_{k=1}^K")
    return {link.args[0].name: index_variable(link.args[0].name)}


def mixture(context: Names, subject: Term, parts: Sequence[MixturePart]) -> Term:
    summands = []
    for part in parts:
        index = index_of_part(part)
        with context.binding(index):
            name, parameters, _ = law_parts(context, part.law)
            if LAWS[name].by_moments:
                shapes = (subject.shape, Shape(subject.shape.rows, subject.shape.rows))
                parameters = list(map(context.sizes.shaped, parameters, shapes))
            weight = context.term(part.weight)
        if not weight.is_scalar or any(map(is_random, (weight, *parameters))):
            raise part.law.refused("a mixture has fixed parameters, and fixed scalars as weights")
        summand = build.multiply(weight, build.node(Op.LAW, subject, *parameters, data=name))
        if part.indexed:
            _, below, last = part.indexed.args
            first = below.args[0].args[0].args[1]
            summand = build.node(Op.SUM, *index.values(), summand, context.term(first), context.term(last))
        summands.append(summand)
    return build.node(Op.MIXTURE, subject, build.add(*summands))


def conventions(statements: Sequence[Term]) -> list[Default]:
    """What was taken where authors differ."""
    parts = list(subterms(*statements))
    names = [part.data for part in parts if part.op in (Op.LAW, Op.IID)]
    names += [part.name for part in parts if part.op is Op.NAMED and part.data[1] == "law"]
    return [
        Default("", (words,)) for words in dict.fromkeys(LAWS[name].convention for name in names) if words
    ]
