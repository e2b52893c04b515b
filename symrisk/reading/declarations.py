"""Givens that say what kind of thing a name is: its shape, whether it is random, or that it is a function."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.errors import ShapeError
from symrisk.language import ONE, SCALAR, Domain, Op, Shape, Term, build
from symrisk.language.laws import LAWS
from symrisk.language.shapes import describe
from symrisk.reading import events, statements
from symrisk.reading.context import Names, Template, UnknownFunction, index_variable
from symrisk.reading.event_syntax import DECLARING
from symrisk.reading.law_syntax import mixture_parts
from symrisk.reading.laws import index_of_part, law_parts, subject_shape
from symrisk.reading.survey import Clause, Survey
from symrisk.reading.syntax import Name, Node, Tag, indexed, items, name_of, untransposed, walk

_NARROWING = (Domain.REAL, Domain.INTEGER, Domain.NATURAL, Domain.SIZE, Domain.RANDOM)
_RANDOM_PROPERTIES = ("random", "independent", "uncorrelated", "mean", "variance", "discrete", *DECLARING)


def target(survey: Survey, subject: Node) -> tuple[Name, Node | None] | None:
    """The name that a subject declares, and the count if that is a family."""
    if subject.kind is Tag.DOTTED:
        first, last = (indexed(end) for end in subject.args)
        if not (first and last and first[2].text == "1"):
            raise subject.refused("a family is counted from 1")
        return first[0].role(first[1]), last[2]
    parts = indexed(subject)
    if parts and parts[2].kind is Tag.NAME and parts[2].name.key not in survey.domains:
        family = parts[0].role(parts[1])
        if (
            family.key in survey.counts
            and parts[2].name.key in "ijkl"
            and parts[0].key not in survey.declared
        ):
            return family, survey.counts[family.key][1]
    name = name_of(subject)
    return (name, None) if name else None


def whole_of(subject: Node, wholes: set[str]) -> Name | None:
    """The declared vector, matrix or family that a subject such as x_i is a part of."""
    parts = indexed(subject.args[0] if subject.kind is Tag.DOTTED else subject)
    if parts is None or parts[2].text == "0":
        return None
    leaves = [node for node in walk(parts[2]) if not node.args]
    is_index = len(leaves) <= 2 and all(n.kind is Tag.NUMBER or len(n.name.key) == 1 for n in leaves)
    names = (parts[0].role(parts[1]), parts[0])
    return next((name for name in names if name.key in wholes), None) if is_index else None


def random_subjects(clause: Clause) -> list[Node]:
    node = clause.node
    if node.kind is Tag.INDEPENDENT:
        groups = (
            part.args if part.kind in (Tag.LIST, Tag.GROUP, Tag.CONDITION) else [part] for part in node.args
        )
        return [subject for group in groups for subject in group]
    is_random = node.kind is Tag.LAW or (node.kind is Tag.PROPERTY and node.text in _RANDOM_PROPERTIES)
    return list(clause.subjects) if is_random else []


def variable(
    context: Names, name: Name, count: Node | None, shape: Shape, domain: Domain = Domain.REAL
) -> Term:
    if count is None:
        return context.symbol(name, shape, domain)
    return build.family(context.spelled(name), context.size(count), shape, context.domain(name, domain))


def narrowest(*domains: Domain) -> Domain:
    return max(domains, key=_NARROWING.index)


def declare(context: Names, name: Name, term: Term, node: Node) -> Term:
    """Bind a name. A second declaration must agree with the first."""
    before = context.table.get(name.key, {}).get(name.bold)
    if not isinstance(before, Term):
        context.declare(name, term)
        return term
    if before.shape != term.shape:
        cause = f"{name.latex} is declared as {describe(before.shape)} and as {describe(term.shape)}"
        raise ShapeError(cause, node.place)
    if before.args != term.args:
        raise node.refused(f"the family {name.latex} is declared with two counts")
    if before.op is Op.SYMBOL is term.op and narrowest(before.domain, term.domain) is not before.domain:
        context.declare(name, term := build.symbol(before.name, *term.shape, term.domain))
        return term
    return before


def declare_functions(context: Names, clause: Clause) -> None:
    _, arguments, values = clause.node.args
    *domain, result = [statements.space(context, part) for part in (*items(arguments, Tag.TIMES), values)]
    for where in domain if events.is_two_values(values) else (*domain, result):
        if where.sign or not where.base.is_name(r"\mathbb{R}", "R"):
            raise where.base.refused(r"an unknown function goes between whole spaces \mathbb{R}^n")
    for subject in clause.subjects:
        name = name_of(subject)
        if name is None:
            raise subject.refused("expected the name of a function")
        if events.is_two_values(values):
            parameters = [build.symbol(f"u_{{{k}}}", *where.shape) for k, where in enumerate(domain, 1)]
            context.declare(name.role("()"), Template(events.classifier(context, name, parameters, values)))
        else:
            shapes = tuple(where.shape for where in domain)
            context.declare(name.role("()"), UnknownFunction(name.latex, shapes, result.shape))


def called(subject: Node) -> tuple[Name, Sequence[Node]] | None:
    """The name and the arguments in h(x) ∈ R^n."""
    if subject.kind is Tag.ADJACENT and len(subject.args) == 2 and subject.args[1].text == "()":
        name = name_of(subject.args[0])
        return name and (name.role("()"), subject.args[1].args)
    return None


def shape_from_law(context: Names, law: Node, name: Name) -> Shape:
    if parts := mixture_parts(law):
        with context.binding(index_of_part(parts[0])):
            return shape_from_law(context, parts[0].law, name)
    kind, parameters, size = law_parts(context, law)
    if not LAWS[kind].by_moments:
        return subject_shape(kind, parameters)
    candidates = [size or ONE, *(parameter.shape.rows for parameter in parameters)]
    rows = next((s for s in candidates if s is not ONE and s.free.isdisjoint(context.sizes.unknown)), ONE)
    if rows is ONE and any(s is not ONE for s in candidates):
        rows = build.size(f"n_{{{name.latex}}}")
        context.sizes.open.add(rows)
        rows = context.sizes.equal.get(rows, rows)
    return SCALAR if rows is ONE else Shape(rows, ONE)


def row_name(clause: Clause) -> tuple[Name, Name, bool]:
    """The family and the index in "X has rows x_i^T", and whether it is written transposed."""
    written = clause.node.args[1]
    is_transposed = untransposed(written) is not written
    parts = indexed(untransposed(written))
    if not parts or parts[2].kind is not Tag.NAME or len(clause.subjects) > 1:
        raise written.refused("name the typical row or column, as in “has rows x_i^T” or “has columns x_j”")
    if is_transposed != (clause.node.text == "rows"):
        raise written.refused("x_i is a column vector: write “has rows x_i^T” or “has columns x_j”")
    return parts[0].role(parts[1]), parts[2].name, is_transposed


def rows_or_columns(context: Names, clause: Clause) -> Template:
    name, letter, is_row = row_name(clause)
    index = index_variable(letter)
    picked = build.node(Op.ROW if is_row else Op.COLUMN, context.term(clause.subjects[0]), index)
    return Template(
        build.named(name.latex, build.transpose(picked) if is_row else picked, [index], "subscript")
    )
