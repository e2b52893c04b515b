"""Clauses as statements: relations, sets, laws and properties, each for every value of its free indices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symrisk.language import ONE, SCALAR, ZERO, Domain, Op, Shape, Term, build, simplex
from symrisk.language.laws import LAWS
from symrisk.language.problem import conjuncts
from symrisk.language.traverse import fresh
from symrisk.reading import calls, event_syntax, events, laws, references, sets
from symrisk.reading.context import FreeIndex, Names, index_variable, is_integer
from symrisk.reading.intent.domains import is_constraint
from symrisk.reading.law_syntax import mixture_parts
from symrisk.reading.properties import MEASURES, PROPERTY_RULES
from symrisk.reading.proportionality import is_proportionality
from symrisk.reading.sets import index_span, set_parts, subscript_keys
from symrisk.reading.syntax import Name, Node, Tag, indexed, name_of, walk

_MOST_INDICES = 6
_NUMBER_SETS = {
    r"\mathbb{R}": Domain.REAL,
    "R": Domain.REAL,
    r"\mathbb{S}": Domain.REAL,
    r"\mathbb{N}": Domain.NATURAL,
    r"\mathbb{Z}": Domain.INTEGER,
}
_SIMPLEX = r"\Delta"
_SIGNED = {"++": ">", ">0": ">", ">=0": ">="}
_DEFINITE = {"": "symmetric", "+": "positive semidefinite", "++": "positive definite"}


class DeclaredSet(NamedTuple):
    """A set that a name can be declared in."""

    shape: Shape
    domain: Domain
    base: Node  # the set without its power
    sign: str  # its subscript


def space(context: Names, node: Node) -> DeclaredSet:
    base, sign, nodes = set_parts(node)
    if base.is_name(_SIMPLEX) and (len(nodes) != 1 or sign not in ("", r"\circ")):
        raise node.refused(r"the simplex of K weights is \Delta_K, and that of positive ones \Delta_K^\circ")
    if not (base.is_name(*_NUMBER_SETS, _SIMPLEX) or base.kind is Tag.GROUP) or len(nodes) > 2:
        raise node.refused("this set is outside the language")
    sizes = [context.size(size) for size in nodes] * (2 if base.is_name(r"\mathbb{S}") else 1)
    domain = Domain.INTEGER if sets.span(base) else _NUMBER_SETS.get(base.name.key, Domain.REAL)
    if sizes and domain is not Domain.REAL:
        raise node.refused("vectors of integers are outside the language")
    return DeclaredSet(Shape(*[*sizes, ONE, ONE][:2]), domain, base, sign)


def quantified(context: Names, clause: Node, conditions: Sequence[Node] = ()) -> Term | None:
    """What a clause states, for every value of its indices. A mere declaration states nothing."""
    indices = _quantified_indices(context, clause, conditions)
    while len(indices) <= _MOST_INDICES:
        variables = {name: index_variable(name) for name in indices}
        if len(set(variables.values())) < len(variables):
            break
        try:
            with context.binding(variables):
                found = statements(context, clause)
                return (
                    _for_all(context, build.all_of(*found), variables, clause, conditions) if found else None
                )
        except FreeIndex as free:
            indices.append(free.index.name)
            context.free_indices.setdefault(free.index.name.key, free.index)
    raise clause.refused("this statement has too many free indices")


def _quantified_indices(context: Names, clause: Node, conditions: Sequence[Node]) -> list[Name]:
    found: dict[Name, None] = {}
    subscripts = subscript_keys(clause) if conditions else set()
    for condition in conditions:
        span = index_span(condition)
        names = [node.name for node in (span[0] if span else walk(condition)) if node.kind is Tag.NAME]
        if not span:
            names = [n for n in names if n.key in subscripts and context.domains.get(n.key) is None]
        if not names or not (span or condition.kind in (Tag.NAME, Tag.CHAIN)):
            raise condition.refused(
                "a hypothesis can be quantified only over the indices of its entries or members"
            )
        found |= dict.fromkeys(names)
    return list(found)


def _for_all(
    context: Names, statement: Term, variables: dict[Name, Term], clause: Node, conditions: Sequence[Node]
) -> Term:
    guards = [part for node in conditions if node.kind is Tag.CHAIN for part in _chain(context, node)]
    spans = {index.name: span[1:] for node in conditions if (span := index_span(node)) for index in span[0]}
    inner = statement
    for name, variable in reversed(variables.items()):
        if name in spans:
            first, last = map(context.term, spans[name])
            if not (is_integer(first) and is_integer(last)):
                raise spans[name][1].refused("the ends of a range must be integers")
        else:
            first, last = ONE, references.index_range(inner, variable, clause)
        own = [guard for guard in guards if variable in guard.free and not _is_implied(guard, variable, last)]
        guards = [guard for guard in guards if variable not in guard.free]
        statement = build.for_all(variable, statement, first, last, own)
    if guards:
        raise clause.refused("each condition of a quantifier must be about an index")
    return statement


def _is_implied(guard: Term, variable: Term, last: Term) -> bool:
    return guard.data == "<=" and guard.args in ((ONE, variable), (variable, last))


def statements(context: Names, clause: Node) -> list[Term]:
    rule = _RULES.get(clause.kind)
    if rule is None:
        raise clause.refused("this states nothing: expected a relation, a declaration or a law")
    with clause.blamed():
        return rule(context, clause)


def constraints(context: Names, clause: Node) -> list[Term]:
    found = [part for statement in statements(context, clause) for part in conjuncts(statement)]
    if not all(map(is_constraint, found)):
        raise clause.refused("a constraint of an optimum must be a relation")
    return found


def _chain(context: Names, chain: Node) -> list[Term]:
    nodes = list(dict.fromkeys(side for link in chain.args for side in link.args))
    sides = dict(zip(nodes, context.sizes.alike([context.term(node) for node in nodes]), strict=True))
    found = []
    for link in chain.args:
        with link.blamed():
            found.append(_relation(sides[link.args[0]], link.text, sides[link.args[1]], link))
    return found


def _relation(left: Term, sign: str, right: Term, node: Node) -> Term:
    whole = build.relation(left, "=" if sign == ":=" else sign, right)
    if sign[0] not in "<>" or left.is_scalar:
        return whole
    if not left.is_column:
        raise node.refused(
            r"between matrices this may be entrywise or the semidefinite order: write \preceq or entries"
        )
    index = fresh(index_variable(Name("i", "i")), whole.free)
    entries = [ZERO if side.op is Op.ZEROS else build.entry(side, index) for side in (left, right)]
    return build.for_all(index, build.relation(entries[0], sign, entries[1]), ONE, left.shape.rows)


def _membership(context: Names, clause: Node) -> list[Term]:
    where = space(context, clause.args[1])
    subjects = clause.args[0].args
    if where.base.kind is Tag.NAME and not where.sign and not where.base.is_name(r"\mathbb{S}", _SIMPLEX):
        return []
    return [part for subject in subjects for part in _inside(context, context.term(subject), where, clause)]


def _inside(context: Names, subject: Term, where: DeclaredSet, clause: Node) -> list[Term]:
    base = where.base
    build.equation(subject, build.zeros(where.shape))
    if base.is_name(_SIMPLEX):
        return simplex.membership(subject, is_open=bool(where.sign))
    if base.is_name(r"\mathbb{S}") and where.sign in _DEFINITE:
        return PROPERTY_RULES[_DEFINITE[where.sign]](subject)
    if base.kind is Tag.NAME:
        if where.domain is Domain.NATURAL and where.sign == "0":
            return []
        sign = ">" if where.domain is not Domain.REAL and where.sign == "+" else _SIGNED.get(where.sign)
        if sign is None:
            raise clause.args[1].refused(r"authors differ on whether this set holds 0: write > 0 or \ge 0")
        return [_relation(subject, sign, build.zeros(where.shape), clause)]
    ends = sets.span(base)
    if base.text == r"\{\}" and not ends and subject.is_scalar:
        return [
            build.equation(
                build.multiply(*(build.subtract(subject, context.term(v)) for v in base.args)), ZERO
            )
        ]
    if where.sign or not (ends or len(base.args) == 2 and len(base.text) == 2):
        raise base.refused("this set is outside the language")
    low, high = map(context.term, ends or base.args)
    signs = ["<" if bracket in "()" else "<=" for bracket in ("[]" if ends else base.text)]
    links = [(low, signs[0], subject)] * (low is not build.negate(build.INFINITY))
    links += [(subject, signs[1], high)] * (high is not build.INFINITY)
    return [
        _relation(_spread(left, subject), sign, _spread(right, subject), clause)
        for left, sign, right in links
    ]


def _spread(bound: Term, like: Term) -> Term:
    """A scalar bound, as a vector of the subject's size."""
    if bound.shape == like.shape:
        return bound
    return build.zeros(like.shape) if bound is ZERO else build.multiply(bound, build.ones(like.shape.rows))


def _law(context: Names, clause: Node) -> list[Term]:
    if parts := mixture_parts(clause.args[1]):
        if clause.text or len(clause.args) > 2:
            raise clause.refused("a mixture is stated for one variable at a time, with no condition")
        return [laws.mixture(context, _subject(context, node), parts) for node in clause.args[0].args]
    groups = [_group(context, node) for condition in clause.args[2:] for node in condition.args]
    given = [part for group in groups for part in (group.args if group.op is Op.GROUP else [group])]
    return [laws.conditional(statement, given, clause) for statement in _plain_law(context, clause)]


def _plain_law(context: Names, clause: Node) -> list[Term]:
    kind, parameters, size = laws.law_parts(context, clause.args[1])
    found, subjects = [], []
    for node in clause.args[0].args:
        whole = _collection(context, node) if clause.text else None
        subject = whole or _subject(context, node)
        shape = SCALAR if whole and whole.op is not Op.FAMILY else subject.shape
        if size is not None:
            build.equation(build.zeros(shape), build.zeros(Shape(size, ONE)))
        fitted = list(parameters)
        if LAWS[kind].by_moments:
            fitted = list(map(context.sizes.shaped, parameters, (shape, Shape(shape.rows, shape.rows))))
        if whole and clause.text == "iid":
            if any(variable in context.bound.values() for term in fitted for variable in term.free):
                raise clause.refused(
                    "identically distributed variables cannot have a law that depends on the index"
                )
            found.append(build.node(Op.IID, whole, *fitted, data=kind))
        elif whole or not (clause.text and len(clause.args[0].args) == 1 and subject.is_scalar):
            found.append(build.node(Op.LAW, _subject(context, node), *fitted, data=kind))
        else:
            raise node.refused(r"independent copies need a count: write x_1, \dots, x_n, or declare a vector")
        subjects.append(whole or subject)
    if clause.text == "iid" and (kind == "any" and len(subjects) > 1 or len(subjects) == 1 and not whole):
        raise clause.refused(r"write identically distributed variables as a family, x_1, \dots, x_n")
    is_independent = clause.text == "independent" or (clause.text and len(subjects) > 1)
    return found + ([_independent(subjects, clause)] if is_independent else [])


def _subject(context: Names, node: Node) -> Term:
    """The joint law of (u, v) is that of u stacked on v."""
    if node.kind is Tag.GROUP and node.text == "()" and all(map(name_of, node.args)):
        return context.sizes.blocks([[context.term(part)] for part in node.args])
    return context.term(node)


def _collection(context: Names, node: Node) -> Term | None:
    """The family or matrix whose members or entries x_1, ..., x_n or X_{ij} ranges over."""
    if node.kind is Tag.DOTTED:
        return calls.whole_family(context, node)
    parts = indexed(node)
    if parts is None or references.is_declared(context, node):
        return None
    whole = context.lookup(parts[0].role(parts[1])) or context.lookup(parts[0])
    letters = [index.name.key for index in walk(parts[2]) if not index.args]
    if not isinstance(whole, Term) or whole.op not in (Op.FAMILY, Op.SYMBOL) or not all(letters):
        return None
    wanted = 1 if whole.op is Op.FAMILY or ONE in whole.shape else 2
    is_typical = len(set(letters)) == len(letters) == wanted and not context.domains.keys() & set(letters)
    return whole if is_typical else None


def _independent(groups: list[Term], clause: Node) -> Term:
    if len(groups) == 1 and groups[0].op is not Op.FAMILY:
        raise clause.refused(r"independence needs two variables, or a family x_1, \dots, x_n")
    equations = events.independence(groups, (), clause)
    return build.all_of(*equations) if equations else build.independent(*map(events.as_variable, groups))


def _group(context: Names, node: Node) -> Term:
    if node.kind is Tag.DOTTED:
        return calls.whole_family(context, node)
    if node.kind in (Tag.LIST, Tag.GROUP):
        if len(node.args) == 3 and node.args[1].is_mark(r"\dots"):
            return calls.whole_family(context, node._replace(args=node.args[::2]))
        members = [_group(context, item) for item in node.args]
        return members[0] if len(members) == 1 else build.node(Op.GROUP, *members)
    name = name_of(node)
    family = context.lookup(name.role("_")) if name and not context.peek(name) else None
    is_family = isinstance(family, Term) and family.op is Op.FAMILY
    is_own = name is not None and (name.key, name.bold) in context.random
    return family if isinstance(family, Term) and is_family and not is_own else context.term(node)


def _independence(context: Names, clause: Node) -> list[Term]:
    *nodes, last = clause.args
    if last.kind is not Tag.CONDITION:
        return [_independent([_group(context, node) for node in clause.args], clause)]
    groups, given = ([_group(context, node) for node in part] for part in (nodes, last.args))
    stated = build.independent(*map(events.as_variable, groups))
    return events.independence(groups, given, clause) or [build.conditional(stated, given)]


def _property(context: Names, clause: Node) -> list[Term]:
    nodes, meaning = clause.args[0].args, clause.text
    if is_proportionality(clause):
        raise clause.refused(r"\propto is read only as a whole claim: as a given, write the constant out")
    if meaning in ("random", "discrete", "fixed", "rows", "columns"):
        return []
    if meaning in event_syntax.DECLARING:
        return events.declaration(context, clause)
    if meaning == "subset":
        return events.subset(context, clause)
    if meaning == "independent":
        groups = [_collection(context, node) or _group(context, node) for node in nodes]
        families = [build.independent(group) for group in groups if group.op is Op.FAMILY and len(groups) > 1]
        return [*families, _independent(groups, clause)]
    if meaning == "uncorrelated":
        return _uncorrelated(context, clause)
    subjects = [context.term(node) for node in nodes]
    if len(clause.args) > 1:
        measure = MEASURES[meaning]
        value = context.term(clause.args[1])
        return [build.equation(*context.sizes.alike([measure(subject), value])) for subject in subjects]
    return [part for subject in subjects for part in PROPERTY_RULES[meaning](subject)]


def _uncorrelated(context: Names, clause: Node) -> list[Term]:
    def vanishes(left: Term, right: Term) -> Term:
        covariance = build.covariance(left, right)
        return build.equation(covariance, build.zeros(covariance.shape))

    groups = [_collection(context, node) or context.term(node) for node in clause.args[0].args]
    if len(groups) == 1 and groups[0].op is Op.FAMILY:
        i, j = (fresh(index_variable(Name(letter, letter)), groups[0].free) for letter in "ij")
        pair, count = vanishes(build.member(groups[0], i), build.member(groups[0], j)), groups[0].args[0]
        return [
            build.for_all(i, build.for_all(j, pair, ONE, count, [build.relation(i, "!=", j)]), ONE, count)
        ]
    if len(groups) < 2 or any(
        node.kind is Tag.DOTTED or _collection(context, node) for node in clause.args[0].args
    ):
        raise clause.refused("“uncorrelated” is said of one family, or of several single variables")
    return [vanishes(left, right) for k, left in enumerate(groups) for right in groups[k + 1 :]]


_RULES: dict[Tag, Callable[[Names, Node], list[Term]]] = {
    Tag.CHAIN: _chain,
    Tag.IN: _membership,
    Tag.LAW: _law,
    Tag.INDEPENDENT: _independence,
    Tag.PROPERTY: _property,
    Tag.MAP: lambda context, clause: [],
}
