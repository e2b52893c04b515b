"""Which pieces of syntax are densities, entropies and divergences."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from symrisk.reading.law_syntax import written_law
from symrisk.reading.resolver.letter_functions import called_letters
from symrisk.reading.syntax import Node, Tag, core, items, spanning, walk

_ENTROPIES = ("H", "h", r"\mathbb{H}", r"\mathcal{H}")
_BRACKETS = ("()", "[]")


def entropy_letters(trees: Sequence[Node], declared: Collection[str]) -> set[str]:
    """The spellings of entropy that no given declares or defines, and that are called wherever they stand."""
    return called_letters(trees, declared, _ENTROPIES)


def is_divergence(head: Node) -> bool:
    if head.kind is Tag.SUB:
        return head.args[0].is_name("D", r"\mathbb{D}", r"\mathcal{D}") and head.name.key == "KL"
    return head.is_name("KL")


def is_law(node: Node) -> bool:
    """N(m, v), where it is not said of a variable."""
    found, last = written_law(node), items(node, Tag.ADJACENT)[-1]
    if found is None or found.row.name == "any" or is_split(last):
        return False
    return found.row.has_subscript == (node.kind is not Tag.ADJACENT) and bool(found.parameters)


def _is_density(head: Node, bracket: Node) -> bool:
    return is_split(bracket) and written_law(spanning(Tag.ADJACENT, head, bracket)) is not None


def is_split(bracket: Node) -> bool:
    """Whether a semicolon or a bar parts what is in it."""
    return any(part.is_mark(";") or part.kind is Tag.CONDITION for part in bracket.args)


def is_measure(head: Node, following: Node, entropies: Collection[str]) -> bool:
    bracket = core(following)
    if bracket.kind is not Tag.GROUP or bracket.text not in _BRACKETS:
        return False
    if head.is_name("I"):
        return any(part.is_mark(";") for part in bracket.args)
    return head.is_name(*entropies) or is_divergence(head) or _is_density(head, bracket)


def heads_of_measures(trees: Sequence[Node], entropies: Collection[str]) -> set[int]:
    """The `id` of each letter that names a measure, or a law inside one."""
    found = set()
    for node in walk(*trees):
        for head, following in pairwise(node.args) if node.kind is Tag.ADJACENT else ():
            if is_measure(head, following, entropies):
                laws = (part.args[0] for part in core(following).args if is_law(part))
                found |= {id(head), *map(id, laws)}
    return found
