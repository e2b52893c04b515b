"""Which pieces of syntax are events, indicators and probabilities. `names` are the keys of named events."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from symrisk.reading.syntax import CALL_BRACKETS, Node, Tag, core, indexed, name_of, walk

SET_OPERATIONS = ("intersection", "union", "difference")
FAMILY_OPERATIONS = ("bigcap", "bigcup")
DECLARING = ("events", "partition", "disjoint")  # the properties that make their subjects events
EMPTY = r"\emptyset"
_PROBABILITY = ("P", "Pr", "Prob", r"\mathbb{P}")


def is_complement(node: Node) -> bool:
    return node.kind is Tag.SUPER and node.args[1].is_name("c", "C")


def is_named_event(node: Node, names: Collection[str]) -> bool:
    """A, or a member B_k of a family of events."""
    name, parts = name_of(node), indexed(node)
    return bool(name and name.key in names) or bool(parts and parts[0].key + parts[1] in names)


def is_event(node: Node, names: Collection[str]) -> bool:
    if node.kind is Tag.GROUP and node.text in CALL_BRACKETS or is_complement(node):
        return is_event(node.args[0], names)
    if node.kind in (Tag.OPERATION, Tag.SUM):
        return node.text in (*SET_OPERATIONS, *FAMILY_OPERATIONS)
    return node.kind is Tag.CHAIN or node.is_name(EMPTY) or is_named_event(node, names)


def is_indicator_sign(node: Node) -> bool:
    return node.is_name("I") or (node.kind is Tag.NUMBER and node.text == "1")


def is_event_call(head: Node, following: Node, names: Collection[str]) -> bool:
    """P(A) or 1{A}, in any of their spellings."""
    bracket = core(following)
    is_head = head.is_name(*_PROBABILITY) or is_indicator_sign(head)
    return is_head and bracket.kind is Tag.GROUP and is_event(bracket, names)


def is_subscripted_indicator(node: Node, names: Collection[str]) -> bool:
    return node.kind is Tag.SUB and is_indicator_sign(node.args[0]) and is_event(node.args[1], names)


def event_names(clauses: Sequence[Node]) -> set[str]:
    """What the clauses declare or define to be an event."""
    names = set()
    for clause in clauses:
        if clause.kind is Tag.PROPERTY and clause.text in DECLARING:
            names |= {key for subject in clause.args[0].args for key in _keys(subject)}
    links = [c.args[0] for c in clauses if c.kind is Tag.CHAIN and c.args[0].text in ("=", ":=")]
    while (
        new := {key for link in links if is_event(link.args[1], names) for key in _keys(link.args[0])} - names
    ):
        names |= new
    return names


def _keys(subject: Node) -> list[str]:
    parts = indexed(subject.args[0] if subject.kind is Tag.DOTTED else subject)
    if parts and (subject.kind is Tag.DOTTED or parts[2].is_name(*"ijkl")):
        return [parts[0].key + parts[1]]
    name = name_of(subject)
    return [name.key] if name else []


def undeclared_events(roots: Sequence[Node]) -> list[Node]:
    """The capitals that stand only where an event would: the A of P(A ∩ B), if no given mentions it."""
    heads: list[Node] = []
    letters: list[Node] = []
    for node in walk(*roots):
        for head, bracket in pairwise(node.args) if node.kind is Tag.ADJACENT else ():
            if head.is_name(*_PROBABILITY) and core(bracket).kind is Tag.GROUP:
                heads.append(head)
                letters += _in_place_of_events(core(bracket))
    if not letters:
        return []
    groups = [group for node in walk(*roots) if node.kind is Tag.INDEPENDENT for group in node.args]
    places = {id(node) for node in (*heads, *letters, *(n for g in groups for n in _in_place_of_events(g)))}
    elsewhere = {node.name.key for node in walk(*roots) if node.kind is Tag.NAME and id(node) not in places}
    if any(head.name.key in elsewhere for head in heads):
        return []
    free = (letter for letter in letters if letter.name.key.isupper() and letter.name.key not in elsewhere)
    return list({letter.name.key: letter for letter in free}.values())


def _in_place_of_events(node: Node) -> Iterator[Node]:
    if node.kind is Tag.NAME:
        yield node
    elif is_complement(node):
        yield from _in_place_of_events(node.args[0])
    elif node.kind in (Tag.GROUP, Tag.CONDITION) or (
        node.kind is Tag.OPERATION and node.text in SET_OPERATIONS
    ):
        yield from (letter for part in node.args for letter in _in_place_of_events(part))
