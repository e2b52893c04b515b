"""Which names are random: as many as can be, while each side still has one value."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.documents.context.symbol_table import Notes
from symrisk.reading import Node, Tag, mentions, walk

_CONSTANTS = (r"\lambda", r"\sigma", r"\eta", "n")
_PARAMETERS = (r"\beta", r"\theta", r"\mu", r"\alpha", "w", "a", "b", "c")


class Chance(NamedTuple):
    random: set[str]  # stems
    presumed_fixed: list[str]  # stems that stand in an expectation, and that nothing said are fixed


def without_shared_conditions(clauses: Sequence[Node], notes: Notes) -> tuple[list[Node], set[str]]:
    """Drop what all expectations are conditioned on, and conditions that are not random anyway.

    An expectation given x is an expectation under which x is fixed. So the names dropped are returned too.
    """
    moments = [node for node in walk(*clauses) if trees.word_of(node) in trees.MOMENTS]
    if not any(node.args[0].args or _conditions(node) for node in moments):
        return list(clauses), set()
    own = [node for node in walk(clauses[0]) if trees.word_of(node) in trees.MOMENTS] or moments
    subscripts = {node.args[0].name.key for node in moments if node.args[0].args}
    is_nested = any(
        _conditions(inner) for node in own if not _conditions(node) for inner in walk(node) if inner in own
    )
    conditions = {key for node in moments for key in trees.keys(*_conditions(node))}
    shared = set.intersection(*(set(trees.keys(*_conditions(node))) for node in own))
    fixed = {key for key in conditions if key in shared or not is_nested and not notes.is_random(key)}

    if len(subscripts) == 1 and own[0].args[0].args:  # E_D leaves alone what does not come from D
        fixed |= Places(clauses[:1], {}).outside - mentions(own[0].args[0].args[1])

    def change(node: Node) -> Node | None:
        if trees.word_of(node) not in trees.MOMENTS:
            return None
        head, kept = (
            node.args[0],
            [item for item in _conditions(node) if not trees.keys(item).keys() <= fixed],
        )
        arguments = [trees.rewritten(a, change) for a in node.args[1].args if a.kind is not Tag.CONDITION]
        arguments += [trees.made(Tag.CONDITION, node, *kept)] if kept else []
        head = head.args[0] if head.args and len(subscripts) == 1 else head
        return node._replace(args=(head, trees.bracketed(*arguments)))

    return [trees.rewritten(clause, change) for clause in clauses], set(map(trees.stem, fixed))


def _conditions(moment: Node) -> tuple[Node, ...]:
    last = moment.args[1].args[-1]
    return last.args if last.kind is Tag.CONDITION else ()


class Places:
    """The stems that stand inside expectations, outside them, and alone in them."""

    def __init__(self, clauses: Sequence[Node], definitions: Mapping[str, Node]) -> None:
        self.inside: dict[str, None] = {}
        self.outside: set[str] = set()
        self.alone: set[str] = set()
        self.varying: set[str] = set()  # has a law, or is conditioned on
        self._definitions, self._seen = definitions, set()  # type: ignore[var-annotated]
        for position, clause in enumerate(clauses):
            if not position or trees.has_moment(clause) or clause.kind is Tag.INDEPENDENT:
                self._visit(clause, False)

    def _visit(self, node: Node, is_inside: bool) -> None:
        if trees.is_variable(node) and node.name.key in self._definitions:
            if (node.name.key, is_inside) not in self._seen:
                self._seen.add((node.name.key, is_inside))
                self._visit(self._definitions[node.name.key], is_inside)
        elif trees.is_variable(node):
            stem = trees.stem(node.name.key)
            self.inside.setdefault(stem) if is_inside else self.outside.add(stem)
        elif node.kind is Tag.LAW:
            self._visit(node.args[0], True)
            self._visit(node.args[1], False)
            self.alone |= _stems(*filter(trees.head_of, node.args[0].args))
        elif node.kind is Tag.SUPER and node.args[1].kind is Tag.NEGATE and not trees.head_of(node.args[0]):
            self._visit(node.args[0], is_inside)
            self._visit(node.args[0], False)  # the X of (XᵀX)⁻¹ is a fixed design
        elif trees.word_of(node) in trees.MOMENTS:
            self.alone |= _stems(*filter(trees.head_of, node.args[1].args))
            self.varying |= _stems(*_conditions(node)) | mentions(*node.args[0].args[1:])
            self._visit(node.args[1], True)
        else:
            for part in node.args:
                self._visit(part, is_inside or node.kind is Tag.INDEPENDENT)


def _stems(*nodes: Node) -> set[str]:
    return set(map(trees.stem, trees.keys(*nodes)))


def chance(places: Places, notes: Notes, fixed: Collection[str], usually_fixed: Collection[str]) -> Chance:
    """A name that also stands outside every expectation has to be fixed, unless the text says otherwise."""
    said = {stem: notes.is_random(stem) for stem in places.inside if stem not in fixed}
    possible = [stem for stem, is_random in said.items() if is_random is not False]
    possible = [stem for stem in possible if stem not in _CONSTANTS or said[stem] or stem in places.alone]
    surely = {stem for stem in possible if said[stem] or stem in places.varying}
    surely |= {
        stem
        for stem in possible
        if stem in places.alone and (trees.is_capital(stem) or stem not in places.outside)
    }
    presumed = [s for s in possible if s not in surely and (s in places.outside or s in usually_fixed)]
    if usually_fixed and surely:
        presumed += [stem for stem in possible if stem in _PARAMETERS and stem not in (*surely, *presumed)]
    if len(presumed) == len(possible):
        presumed = []
    return Chance(set(possible) - set(presumed), presumed)
