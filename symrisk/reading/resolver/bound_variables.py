"""What stands below a sum or an optimum: its variables, and the limits and conditions on each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from symrisk.reading.sets import index_span
from symrisk.reading.syntax import Name, Node, Tag, items, mentions, name_of, spanning

MOST_VARIABLES = 6


class Bound(NamedTuple):
    node: Node
    offset: int = 0  # the lower limit in j > i is i, and one more


@dataclass
class SumIndex:
    letter: Node
    first: list[Bound] = field(default_factory=list)
    last: list[Bound] = field(default_factory=list)
    conditions: list[Node] = field(default_factory=list)  # each a RELATION


def sum_indices(below: Node, is_known: Callable[[Node], bool]) -> list[SumIndex]:
    """Outermost first. In a relation such as j < i, the letters that are not yet known are the indices."""
    found: dict[str, SumIndex] = {}

    def index(node: Node) -> SumIndex:
        name = name_of(node)
        if name is None or node.kind not in (Tag.NAME, Tag.PRIME):
            raise node.refused("an index is a single letter")
        if len(found) == MOST_VARIABLES:
            raise node.refused(f"one sum may have {MOST_VARIABLES} indices")
        return found.setdefault(name.key, SumIndex(node))

    for clause in below.args:
        if span := index_span(clause):
            for subject in span[0]:
                index(subject).first.append(Bound(span[1]))
                index(subject).last.append(Bound(span[2]))
        elif clause.kind is Tag.IN:
            for subject in clause.args[0].args:
                letters = [index(part) for part in items(subject, Tag.GROUP)]
                letters[-1].conditions.append(spanning(Tag.RELATION, subject, clause.args[1], text="in"))
        elif clause.kind is not Tag.CHAIN:
            for subject in items(clause, Tag.ADJACENT):
                index(subject)
        elif len(clause.args) == 1 and clause.args[0].text == "=":
            letter, first = clause.args[0].args
            if found and letter.kind is not Tag.NAME:
                [*found.values()][-1].conditions.append(clause.args[0])
            else:
                index(letter).first.append(Bound(first))
        else:
            sides = [side for link in clause.args for side in link.args if side.kind is Tag.NAME]
            for side in [side for side in sides if not is_known(side)] or ([] if found else sides[:1]):
                index(side)
            for link in clause.args:
                _restrict(found, link)
    return list(found.values())


def _restrict(indices: dict[str, SumIndex], link: Node) -> None:
    """Put a relation on the innermost index that it is about."""
    order = list(indices)
    if not order:
        raise link.refused("this condition on a sum is outside the language")
    ranks = [order.index(side.name.key) if side.is_name(*order) else -1 for side in link.args]
    side = int(ranks[1] > ranks[0])
    other = link.args[1 - side]
    if ranks[side] < 0 or mentions(other) & set(order[ranks[side] :]):
        indices[order[-1]].conditions.append(link)
        return
    index, strict = indices[order[ranks[side]]], int(len(link.text) == 1)
    if link.text not in ("<", "<=", ">", ">="):
        is_symmetric = link.text == "!="
        index.conditions.append(link._replace(args=(link.args[side], other)) if is_symmetric else link)
    elif link.text.startswith("<") == (side == 0):
        index.last.append(Bound(other, -strict))
    else:
        index.first.append(Bound(other, strict))


def bound_keys(binder: Node) -> set[str]:
    """The keys of the names that a sum, an integral, a derivative, a limit or an optimum binds."""
    below = binder.args[1]
    clauses = below.args if below.kind is Tag.SENTENCE else [below]
    found = set()
    for clause in clauses:
        while clause.args and not name_of(clause) and clause.kind not in (Tag.LIST, Tag.ADJACENT):
            is_lower_limit = clause.kind is Tag.RELATION and clause.args[0].kind is Tag.NUMBER
            clause = clause.args[is_lower_limit]
        parts = clause.args if clause.kind in (Tag.LIST, Tag.ADJACENT) else [clause]
        found |= {name.key for part in parts if (name := name_of(part))}
    return found


def chosen_variables(below: Node) -> list[Node]:
    """The variables that the clauses below an optimum bring in."""
    found: dict[Name, Node] = {}
    for clause in below.args:
        target = _constrained(clause) if clause.kind is Tag.CHAIN else clause
        for node in clause.args[0].args if clause.kind is Tag.IN else [target]:
            if name := name_of(node):
                found.setdefault(name, node)
            elif clause.kind is not Tag.CHAIN:
                raise node.refused("the variable here must be a name")
            elif not found:
                raise clause.refused(r"name the variable before its constraint, as in \min_{b : Xb = y}")
    return list(found.values())


def _constrained(chain: Node) -> Node:
    """The x of x > 0, 0 < x < 1 or ‖x‖ = 1."""
    sides = [chain.args[0].args[0], *(link.args[1] for link in chain.args)]
    target = sides[len(sides) == 3] if len(sides) <= 3 else chain
    target = sides[1] if target.kind is Tag.NUMBER else target
    while target.kind is Tag.BARS or (target.args and target.args[0].kind is Tag.BARS):
        target = target.args[0]
    return target
