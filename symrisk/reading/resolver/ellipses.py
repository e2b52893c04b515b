"""Dots between terms, factors or entries, read as an index that runs from the first to the last."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symrisk.reading.resolver.opaque import spelling
from symrisk.reading.syntax import Name, Node, Tag, items, mentions, spanning

_LETTERS = ("i", "j", "k", "l")


class Progression(NamedTuple):
    """The items from `start` up to `stop` are the body at index = first, ..., last."""

    start: int
    stop: int
    letter: Node
    body: Node
    first: Node
    last: Node

    def as_sum(self, word: str, at: Node) -> Node:
        below = spanning(Tag.RELATION, self.letter, self.first, text="=")
        sentence = spanning(Tag.SENTENCE, spanning(Tag.CHAIN, below))
        return at._replace(kind=Tag.SUM, args=(self.body, sentence, self.last), text=word)


def is_dots(node: Node) -> bool:
    """Also true of a row of a matrix that holds nothing else."""
    if node.kind in (Tag.LIST, Tag.NEGATE):
        return bool(node.args) and all(map(is_dots, node.args))
    return node.is_mark(r"\dots")


def in_equal_factors(product: Node) -> Node:
    """p(x_1) … p(x_n), with what stands before the dots cut into runs as long as what stands after them."""
    gap = next(position for position, part in enumerate(product.args) if is_dots(part))
    length = len(product.args) - gap - 1
    if length < 2 or gap % length:
        return product
    runs = [spanning(Tag.ADJACENT, *product.args[k : k + length]) for k in (*range(0, gap, length), gap + 1)]
    return product._replace(args=(*runs[:-1], product.args[gap], runs[-1]))


def progression(parts: Sequence[Node], taken: frozenset[str]) -> Progression | None:
    """The one run around the dots, if the items before them count up by one towards the item after them."""
    gaps = [position for position, part in enumerate(parts) if is_dots(part)]
    free = [letter for letter in _LETTERS if letter not in taken | mentions(*parts)]
    if len(gaps) != 1 or gaps[0] in (0, len(parts) - 1) or not free or parts[gaps[0]].kind is Tag.NEGATE:
        return None
    gap, final = gaps[0], parts[gaps[0] + 1]
    index = final._replace(kind=Tag.NAME, args=(), text="", name=Name(free[0], free[0]), spelling=None)
    found = _generalised(parts[gap - 1], final, index)
    if found is None:
        return None
    body, first, last = found
    start = gap - 1
    while start and (earlier := _generalised(parts[start - 1], final, index)):
        if spelling(earlier[0]) != spelling(body) or int(earlier[1].text) != int(first.text) - 1:
            return None
        start, first = start - 1, earlier[1]
    is_clear = int(first.text) <= 1 or (start == 0 and body.kind is not Tag.NAME and gap > 1)
    return Progression(start, gap + 2, index, body, first, last) if is_clear else None


def _generalised(early: Node, final: Node, index: Node) -> tuple[Node, Node, Node] | None:
    """What both spell with an index, and its two values: one whole number, and one expression."""
    pairs: list[tuple[Node, Node]] = []

    def common(left: Node, right: Node, is_script: bool = False) -> Node:
        if spelling(left) == spelling(right):
            return right
        digits = items(right, Tag.ADJACENT) if right.kind is not Tag.LIST else right.args
        if is_script and left.text.isdigit() and len(left.text) == len(digits) == 2:  # x_{11} and x_{1p}
            left = right._replace(args=tuple(left._replace(text=digit) for digit in left.text))
        if left.args and (left.kind, left.text, len(left.args)) == (right.kind, right.text, len(right.args)):
            scripts = [left.kind is Tag.SUB and position == 1 for position in range(len(left.args))]
            name = Name("", "") if left.kind in (Tag.SUB, Tag.SUPER) else right.name
            return right._replace(args=tuple(map(common, left.args, right.args, scripts)), name=name)
        pairs.append((left, right))
        return index._replace(start=right.start, end=right.end)

    body = common(early, final)
    if len({(spelling(left), spelling(right)) for left, right in pairs}) != 1:
        return None
    first, last = pairs[0]
    is_count = last.kind in (Tag.NAME, Tag.NUMBER) or (last.kind is Tag.ADD and body.kind is not Tag.NAME)
    is_whole = first.kind is Tag.NUMBER and first.text.isdigit() and "." not in last.text
    return (body, first, last) if is_whole and is_count else None
