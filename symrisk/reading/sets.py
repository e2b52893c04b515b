"""How sets and ranges of indices are written."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.reading.syntax import Node, Tag, core, indexed, items, mentions, scripts_of, walk


def set_parts(node: Node) -> tuple[Node, str, Sequence[Node]]:
    """The base, the subscript and the sizes of a set such as R^{n×p} or S^n_+."""
    if core(node).is_name(r"\Delta"):
        scripts = scripts_of(node)
        sign = "".join(script.args[1].text or "?" for script in scripts if script.kind is Tag.SUPER)
        return core(node), sign, [script.args[1] for script in scripts if script.kind is Tag.SUB]
    sign = ""
    sizes: list[Node] = []
    while node.kind in (Tag.SUB, Tag.SUPER):
        if node.kind is Tag.SUB or node.args[1].is_mark("+"):
            sign += node.name.key or "+"
        else:
            sizes += items(node.args[1], Tag.TIMES)
        node = node.args[0]
    return node, sign, sizes


def span(node: Node) -> tuple[Node, Node] | None:
    """The ends of {1, ..., n} or [n]."""
    if node.text == "[]" and len(node.args) == 1:
        return node._replace(kind=Tag.NUMBER, args=(), text="1"), node.args[0]
    if node.text == r"\{\}" and len(node.args) > 2 and node.args[-2].is_mark(r"\dots"):
        texts = [item.text for item in node.args[:-2]]
        if len(texts) == 1 or texts in (["0", "1"], ["1", "2"], ["1", "2", "3"]):
            return node.args[0], node.args[-1]
    return None


def index_span(clause: Node) -> tuple[Sequence[Node], Node, Node] | None:
    """The indices and the ends of i = 1, ..., n or i ∈ {1, ..., n}."""
    if clause.kind is Tag.RANGE:
        indices, first, last = clause.args
        return indices.args, first, last
    ends = span(clause.args[1]) if clause.kind is Tag.IN else None
    return (clause.args[0].args, *ends) if ends else None


def subscript_keys(clause: Node) -> set[str]:
    return mentions(*(parts[2] for node in walk(clause) if (parts := indexed(node)))) | mentions(
        *(node.args[1] for node in walk(clause) if node.kind is Tag.SUB)
    )
